"""Starting a course and releasing homework."""

import numpy as np
import pytest

from fslib.challenge import Entry, baseline
from fslib.cli import main
from fslib.datasets import load
from fslib.errors import InputError
from fslib.grader import Course, init_course, release, try_homework
from fslib.grader._release._assignment import Assignment
from tests.grader.helpers import add_homework, edit_settings, toy_task


def test_each_course_has_its_own_seed_and_is_never_overwritten(tmp_path):
    first, second = (init_course(tmp_path / name, homework=["hw5"]) for name in "ab")
    assert first.key("x") != second.key("x") and first.key("x") != first.key("y")
    assert len((first.secret / "seed").read_text(encoding="utf-8").strip()) == 32
    with pytest.raises(InputError, match="a course already"):
        init_course(first.root)


def test_nothing_secret_is_released(light):
    (light.source("light") / "table.csv").write_bytes(b"1,2")
    assert release(light, "light") == []
    folder = light.release("light")
    files = {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*.*")}
    assert set(files) == {"light.ipynb", "table.csv", "data/toy.npz", "data/release.json"}
    seed, key = (light.secret / "seed").read_bytes().strip(), str(light.key("tests/light"))
    for secret in (b"sum(x)", b"secret_sample", b"is linear", b"y_test", seed, key.encode()):
        assert not any(secret in content for content in files.values()), secret
    task = load("toy", source="course", folder=folder / "data")
    assert task.y_test is None and task.is_probe is None
    assert not np.array_equal(task.X_test, toy_task().X_test)
    assert np.array_equal(np.sign(task.X_test[:, :3].sum(axis=1)), light.task("toy").y_test)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("%% code\n### BEGIN SOLUTION\n1\n### END SOLUTION", "cell 1: .*not an answer cell"),
        ("%% locked a\n### BEGIN HIDDEN TESTS\n1\n### END HIDDEN TESTS", "not a test cell"),
        ("%% test a 1\n### Begin hidden tests\n1\n### End hidden tests", "must read"),
        ("%% test a 1\n### BEGIN HIDDEN TEST\n1\n### END HIDDEN TEST", "must read"),
        ("%% answer a\n1\n%% answer a\n2", "two cells have this id"),
        ("%% test a 1\nwith check.case('x', weight=0):\n    pass", "weight 0"),
        ("%% test entry-toy 1\n1", "belong together"),
    ],
)
def test_a_source_that_would_leak_or_misgrade_is_refused(light, text, words):
    course = add_homework(light, "faulty", text + "\n")
    with pytest.raises(InputError, match=words):
        release(course, "faulty")
    assert not course.release("faulty").exists()


def test_the_website_and_the_grades_use_different_examples(light):
    shown, labels = light.test_rows("toy", "website"), light.task("toy").y_test
    assert np.array_equal(shown, ~Course(light.root).test_rows("toy", "graded"))
    assert [shown[labels == y].mean() for y in (-1, 1)] == pytest.approx([0.25, 0.25], abs=0.01)
    entry = Entry().add_predictions(light.task("toy"), test=np.where(shown, labels, -labels))
    assert (light.score(entry, "toy", "website").ber, light.score(entry, "toy").ber) == (0, 1)


def test_released_data_cannot_change_in_silence(light):
    course = edit_settings(light, "[datasets.toy]", "[datasets.toy]\nn_train = 100")
    with pytest.raises(InputError, match="was generated with"):
        release(course, "light")


@pytest.mark.slow
def test_the_scale_is_measured_on_the_courses_own_data(light):
    rubric = "[datasets.exam]\nreplica = 'dexter'\nn_test = 800\n[homework.mine.entry.exam] # kept"
    course = add_homework(light, "mine", "%% test entry-exam 10\ncheck.entry('exam')\n", rubric)
    release(course, "mine")
    scale, task = Course(course.root).homework("mine").entries["exam"], course.task("exam")
    guess = baseline("dexter").fit(task.X_train, task.y_train).predict(task.X_test)
    rows = course.test_rows("exam")
    errors = [np.mean(guess[rows & (task.y_test == y)] != y) for y in (-1, 1)]
    assert scale.baseline == pytest.approx(np.mean(errors), abs=1e-5)
    assert 0 < scale.full < scale.baseline
    assert "# kept" in course.settings_file.read_text(encoding="utf-8")
    for point, earned in (("baseline", 6), ("full", 10)):
        assert (
            try_homework(course, "mine", entry=course.scale_entry("mine", point)).earned == earned
        )


def test_the_scale_may_come_from_the_solution(light, capsys):
    course = edit_settings(light, "baseline = 0.25\nfull = 0.05", "")
    with pytest.raises(InputError, match="no reference model for toy"):
        release(course, "light")
    course = edit_settings(course, "entry.toy]", "entry.toy]\nfull_from = 'solution'")
    assert main(["course", "release", "light", "--course", str(course.root)]) == 0
    assert Course(course.root).homework("light").entries["toy"].full == 0
    assert main(["course", "verify", "light", "--course", str(course.root)]) == 0
    assert "all 16 automatic points" in capsys.readouterr().out


def test_verify_finds_a_test_that_the_blank_passes(light, capsys):
    text = "%% answer a\nx = 1\n%% test free 2\nassert 1\n%% test hard 3\nassert x == 2\n"
    add_homework(light, "faulty", text)
    assert main(["course", "verify", "faulty", "--course", str(light.root)]) == 1
    out = capsys.readouterr().out
    assert "The blank earns 2 in free" in out and "The solution loses 3 in hard" in out


def test_a_question_is_named_without_the_points_that_a_rubric_may_change(light):
    text = "%% markdown\n## 1. The mean (7 points)\n%% test a 7\nassert 1\n"
    course = add_homework(light, "x", text, "[homework.x.points]\na = 9")
    rule = Assignment.read(course, "x").rules["a"]
    assert (rule.title, rule.points) == ("1. The mean", 9)
    assert not (course.secret / "versions" / "x.json").exists()


def test_a_scale_narrower_than_its_error_bar_is_pointed_out(light):
    course = edit_settings(light, "baseline = 0.25\nfull = 0.05", "full_from = 'solution'")
    source = course.source("light") / "light.ipynb"
    text = source.read_text(encoding="utf-8")
    source.write_text(text.replace("[:, :3]", "[:, :2]"), encoding="utf-8")  # a weaker solution
    course = edit_settings(course, "full_from", "baseline = 0.45\nfull_from")
    assert release(course, "light") == []
    ber = course.score(Entry.read(course.scale_entry("light", "full")), "toy").ber
    full = f"full = {Course(course.root).homework('light').entries['toy'].full}"
    edit_settings(course, f"\n{full}", "")
    (warning,) = release(edit_settings(course, "0.45", f"{ber + 0.01:.4f}"), "light")
    assert "less than an error bar" in warning
