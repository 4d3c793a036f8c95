"""Selection questions, from the release to the feedback, and scales that are tied to their data."""

import io
import json
import shutil
import zipfile

import numpy as np
import pytest
import tomlkit
from scipy import sparse
from sklearn.metrics import balanced_accuracy_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import StandardScaler

from fslib import models
from fslib.challenge import Entry, selection_classifier
from fslib.datasets import Task, save_task
from fslib.errors import InputError
from fslib.grader import (
    Course,
    check,
    check_notebook,
    grade,
    init_course,
    release,
    try_homework,
)
from fslib.grader._pipeline._measured import forget_measured
from fslib.grader._publishing._autograder import gradescope_results
from tests.grader.helpers import add_homework, answered, edit_settings, hand_in

NOTEBOOK = """
%% locked setup
from fslib.grader import check
%% answer choose long
### BEGIN SOLUTION
import zipfile

import numpy as np

X = np.load("data/xor.npz")["X_test"]
with zipfile.ZipFile("entry.zip", "w") as archive:
    archive.writestr("xor.select", "1\\n2\\n3\\n")
    archive.writestr("xor_test.resu", "\\n".join(map(str, np.sign(X[:, 0] * X[:, 1] + X[:, 2]))))
### END SOLUTION
%% test entry-xor 4
check.entry("xor")
%% test selection-xor 10
check.selection("xor")
"""
RUBRIC = """
[datasets.xor]
file = "secret/xor.npz"
[homework.pick.entry.xor]
full = 0.04
[homework.pick.selection.xor]
max_features = 3
"""


def xor_task(seed):
    """Features 0 and 1 count only together, feature 2 counts alone, and the others are probes."""
    X = np.random.default_rng(seed).normal(size=(1200, 150))
    y = np.where(X[:, 0] * X[:, 1] + X[:, 2] > 0, 1, -1)
    test = {"X_test": X[200:], "y_test": y[200:], "is_probe": np.arange(150) >= 3}
    return Task("xor", "replica", X[:200], y[:200], **test)


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    course = init_course(tmp_path_factory.mktemp("pick") / "course", homework=[], seed=1)
    save_task(xor_task(0), course.secret)
    course = add_homework(course, "pick", NOTEBOOK, RUBRIC)
    release(course, "pick")
    return course


@pytest.fixture
def course(released, tmp_path):
    return Course(shutil.copytree(released.root, tmp_path / "course"))


def entry_of(course, columns):
    task = course.task("xor")
    return Entry().add_predictions(task, test=task.y_test).select(task, columns)


def with_file(entry, name, text):
    entry.write(before := io.BytesIO())
    with zipfile.ZipFile(before) as old, zipfile.ZipFile(after := io.BytesIO(), "w") as new:
        for member, raw in ({n: old.read(n) for n in old.namelist()} | {name: text}).items():
            new.writestr(member, raw)
    return after.getvalue()


def test_the_score_is_that_of_the_stated_classifier_on_the_graded_examples(course):
    task, rows, columns = course.task("xor"), course.test_rows("xor"), [2, 0, 77]
    scaler = StandardScaler().fit(task.X_train[:, columns])
    train, test = (scaler.transform(X[:, columns]) for X in (task.X_train, task.X_test[rows]))
    svc = models.SVC(degree=0, gamma=1 / 3, shrinkage=0.5, balance=True).fit(train, task.y_train)
    outputs = (
        rbf_kernel(test, train[svc.support_], gamma=1 / 3) @ svc.dual_coef_[0] + svc.intercept_
    )
    score = course.score_selection(entry_of(course, columns), "pick", "xor")
    expected = 1 - balanced_accuracy_score(task.y_test[rows], np.sign(outputs))
    assert (score.ber, score.n_features, score.probe_fraction) == pytest.approx(
        (expected, 3, 1 / 3)
    )


def test_the_classifier_takes_sparse_data_and_the_first_thousand_of_each_class():
    rng = np.random.default_rng(0)
    y = np.repeat([-1, 1], [1300, 60])
    X = (rng.random((1360, 3)) < np.where(y > 0, 0.6, 0.1)[:, None]) * np.array([1, 5, 0])
    kept = np.r_[:1000, 1300:1360]
    expected = selection_classifier().fit(X[kept], y[kept]).decision_function(X)
    model = selection_classifier().fit(sparse.csr_array(X), y)
    assert model.decision_function(sparse.csr_array(X)) == pytest.approx(expected)
    # One active feature is far more common in the rare class, so a balanced classifier picks it.
    assert model.predict([[0, 0, 0], [1, 0, 0], [0, 5, 0]]).tolist() == [-1, 1, 1]


def test_the_solution_earns_all_a_ranking_part_and_probes_nothing(course):
    scale = course.homework("pick").selections["xor"]

    def credit(columns):
        return scale.credit(course.score_selection(entry_of(course, columns), "pick", "xor").ber)

    assert credit([0, 1, 2]) == 1 and credit([10, 11, 12]) < 0.05
    assert scale.full < scale.baseline < scale.chance
    assert 0.1 < scale.credit(scale.baseline) <= 0.5 + 1e-9
    assert try_homework(course, "pick", entry=True).earned == 14


def test_a_fault_in_one_part_spares_the_other_and_a_regrade_does_not_train(course, monkeypatch):
    good = entry_of(course, [0, 1, 2])
    files = {
        "long": with_file(good, "xor.select", "1\n2\n3\n4\n"),
        "twice": with_file(good, "xor (1).select", "1\n"),
        "labels": with_file(good, "xor_test.resu", "1\nmaybe\n"),
        "stray": with_file(good, "predictions.resu", "1\n"),
    }
    for student, raw in files.items():
        (hand_in(course, student, homework="pick") / "entry.zip").write_bytes(raw)
    hand_in(course, "probe", entry=entry_of(course, [0, 2, 9]), homework="pick")
    first = {result.student: result for result in grade(course, "pick")}
    points = {name: [q.points for q in first[name].questions] for name in files}
    assert points == {"long": [4, 0], "twice": [4, 0], "labels": [0, 10], "stray": [0, 10]}
    assert first["labels"].total == 10
    flagged = [[flag.split(".")[0] for flag in first[name].flags] for name in ("long", "labels")]
    assert flagged == [["Selection not scored"], ["Entry not scored"]]
    assert "4 features, but at most 3" in first["long"]["selection-xor"].message
    assert "Probes among them: 1 (33%)" in course.feedback("pick", "probe").read_text("utf-8")
    shown = gradescope_results(first["probe"])["output"]
    assert "selection-xor: received" in shown and "BER" not in shown

    monkeypatch.setattr(models.SVC, "fit", lambda *_: pytest.fail("trained again"))
    assert {result.student: result for result in grade(Course(course.root), "pick")} == first
    shutil.rmtree(course.root / "records")
    again = {result.student: result.selections for result in grade(Course(course.root), "pick")}
    assert again == {student: result.selections for student, result in first.items()}


def test_points_and_probes_wait_with_the_ber(course):
    course = edit_settings(
        course,
        "[homework.pick.entry",
        "[homework.pick]\ndue = 2999-01-01 12:00:00\n[homework.pick.entry",
    )
    for student, columns in (("good", [0, 1, 2]), ("poor", [0, 2, 9])):
        book = answered(course, homework="pick")
        folder = hand_in(
            course, student, book, entry_of(course, columns), name="pick.ipynb", homework="pick"
        )
        (folder / "timestamp.txt").write_text("2020-01-01 00:00:00 UTC")
    grade(course, "pick")
    good, poor = (
        course.feedback("pick", s).read_text("utf-8").replace(s, "") for s in ("good", "poor")
    )
    assert "its points (up to 14) follow" in good
    assert (
        good.split("SHA-256")[0].split("<body>")[1] == poor.split("SHA-256")[0].split("<body>")[1]
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1\n2\n3\n4\n", "lists 4 features, but at most 3 are allowed"),
        ("\n", "is empty"),
        ("1\n151\n", "line 2: 151 is not a feature"),
        ("0\n1\n", "there is no feature 0"),
        ("5\n7\n5\n", "line 3: 5 is listed twice"),
    ],
)
def test_the_test_cell_explains_a_faulty_list(course, monkeypatch, capsys, text, message):
    monkeypatch.chdir(folder := course.release("pick"))
    (folder / "entry.zip").write_bytes(with_file(entry_of(course, [1]), "xor.select", text))
    check.selection("xor")
    assert message in capsys.readouterr().err


def test_fslib_check_knows_the_limit(course):
    folder = course.release("pick")
    (folder / "pick.ipynb").write_text(json.dumps(answered(course, homework="pick")))
    entry_of(course, [1, 2, 3, 4]).write(folder / "entry.zip")
    (problem,) = check_notebook(folder / "pick.ipynb").problems
    assert "lists 4 features, but at most 3 are allowed" in problem
    Entry().select(course.task("xor"), [1]).write(folder / "entry.zip")  # as after a restart
    assert any("After a restart" in note for note in check_notebook(folder / "pick.ipynb").notes)


def test_select_takes_columns_or_a_mask_and_refuses_a_faulty_list():
    task = xor_task(0)
    for columns in ([4, 9], {9, 4}, np.isin(np.arange(150), [4, 9])):
        Entry().select(task, columns).write(file := io.BytesIO())
        assert zipfile.ZipFile(file).read("xor.select") == b"5\n10\n"
        file.seek(0)
        assert Entry.read(file).selection(task).tolist() == [4, 9]
    faulty = {
        "empty": [],
        "column 150": [150],
        "column -1": [-1],
        "3 twice": [3, 3],
        "whole": [0.5],
    }
    for message, columns in faulty.items():
        with pytest.raises(InputError, match=message):
            Entry().select(task, columns)
    with pytest.raises(InputError, match="selected on other data"):
        Entry().select(task, [1]).selection(xor_task(1))


def test_copied_settings_are_measured_again_but_typed_points_stay(course, tmp_path):
    old = course.homework("pick")
    course = edit_settings(course, f"\nfull = {old.selections['xor'].full}\n", "\nfull = 0.11\n")
    new = init_course(tmp_path / "new", homework=[], seed=2)
    save_task(xor_task(1), new.secret)
    add_homework(new, "pick", NOTEBOOK)
    shutil.copy(course.settings_file, new.settings_file)
    new = Course(new.root)
    assert new.homework("pick").unmeasured == ["entry.xor", "selection.xor"]
    release(new, "pick")
    now = Course(new.root).homework("pick")
    assert (now.entries["xor"].full, now.selections["xor"].full) == (0.04, 0.11)
    assert now.entries["xor"].baseline not in (None, old.entries["xor"].baseline)
    assert now.selections["xor"].chance not in (None, old.selections["xor"].chance)


def test_settings_copied_from_format_1_are_measured_again(course):
    text = "format = 1\n" + RUBRIC.replace("full = 0.04", "baseline = 0.31234\nfull = 0.04")
    course.settings_file.write_text(text + "chance = 0.4\nbaseline = 0.2\nfull = 0.1\n")
    assert release(Course(course.root), "pick") == []
    assert Course(course.root).homework("pick").entries["xor"].baseline == 0.31234  # its own
    for folder in ("release", "secret/entries"):
        shutil.rmtree(course.root / folder)
    assert "came from another course" in release(Course(course.root), "pick")[0]
    scale = Course(course.root).homework("pick").entries["xor"]
    assert scale.full == 0.04 and scale.baseline not in (None, 0.31234)


def test_another_size_needs_another_scale(course):
    course = edit_settings(course, "max_features = 3", "max_features = 4")
    assert course.homework("pick").unmeasured == ["selection.xor"]


@pytest.mark.parametrize("noted", [True, False])
def test_forgetting_keeps_what_was_typed(course, noted):
    document = tomlkit.parse(course.settings_file.read_text("utf-8"))
    if not noted:  # as in format 1
        del document["homework"]["pick"]["entry"]["xor"]["measured"]
    forget_measured(document, None if noted else course)
    left = {"entry": {"xor": {"full": 0.04}}, "selection": {"xor": {"max_features": 3}}}
    assert tomlkit.parse(tomlkit.dumps(document))["homework"]["pick"] == left
