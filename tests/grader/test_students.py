"""fslib check, self-study and the demonstration."""

import json
import re
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from fslib._core.content import content_folder
from fslib.challenge import Entry, baseline
from fslib.cli import main
from fslib.datasets import load
from fslib.errors import InputError
from fslib.grader import (
    check_here,
    check_notebook,
    grade,
    grade_here,
    grade_practice,
    install_homework,
    practice_data,
    release,
    results,
)
from fslib.grader._pipeline import _bundled
from fslib.grader._pipeline._trials import variant
from fslib.grader._publishing._model_answers import model_html
from fslib.grader._release._assignment import Assignment
from fslib.grader._release._closing import with_closing_cell
from fslib.grader._release._master import dump
from fslib.grader._running import _sandbox
from fslib.grader._self_study import _here, _versions
from tests.grader.helpers import (
    LIGHT,
    add_homework,
    answered,
    cell,
    code,
    hand_in,
    notebook,
    perfect_entry,
    toy_task,
)

HALVES = """
%% markdown
## Two parts
%% answer a
### BEGIN SOLUTION
a = 1
### END SOLUTION
%% answer b
### BEGIN SOLUTION
b = 2
### END SOLUTION
%% test test-sum 2
assert a + b == 3
%% markdown
## Why?
%% written why 1
Because.
"""


def check(path, capsys, *options):
    status = main(["check", str(path), *options])
    out, err = capsys.readouterr()
    return status, out + err


def test_check_tells_a_half_answered_question_from_a_blank_one(light):
    course = add_homework(light, "halves", HALVES)
    release(course, "halves")
    book = answered(course, blank=True, homework="halves")
    cell(book, "a")["source"] = "a = 1"
    path = course.release("halves") / "halves.ipynb"
    path.write_text(dump(book), encoding="utf-8")
    assert check_notebook(path).problems[:2] == [
        "Not answered: Two parts (1 of its 2 answer cells)",
        "Not answered: Why?",
    ]


def test_check_says_whether_a_hand_in_is_complete(light, tmp_path, capsys):
    folder = shutil.copytree(light.release("light"), tmp_path / "mine")
    path = folder / "light.ipynb"
    status, said = check(path, capsys)
    assert status == 1
    for words in ("Not answered: The mean", "Not answered: Why?", "no entry.zip", "tests fail"):
        assert words in said
    assert "Visible tests fail in “The mean”, “The spread”." in said

    path.write_text(dump(answered(light)), encoding="utf-8")
    other = toy_task()
    other.X_train[0, 0] += 1
    Entry().add_predictions(other, test=other.y_test).write(folder / "entry.zip")
    status, said = check(path, capsys)
    assert status == 1 and "made for other data" in said

    perfect_entry(light).write(folder / "entry.zip")
    status, said = check(path, capsys)
    assert status == 0 and "light is complete" in said and "no claimed BER" in said
    status, said = check(path, capsys, "--grade")
    assert status == 2 and "only the instructor" in said
    status, said = check(shutil.copy(path, tmp_path), capsys)
    assert status == 2 and "beside the data folder" in said
    assert "Name the notebook" in check(folder, capsys)[1]


def checked(course, book, tmp_path):
    folder = shutil.copytree(course.release("light"), tmp_path / "mine", dirs_exist_ok=True)
    (folder / "light.ipynb").write_text(dump(book), encoding="utf-8")
    perfect_entry(course, claimed_ber=0.01).write(folder / "entry.zip")
    return check_notebook(folder / "light.ipynb")


@pytest.mark.slow
def test_a_cell_added_below_a_long_one_is_left_out_with_it(light, tmp_path):
    book, own = answered(light), code("print(signs.mean(), 1 / 0)")
    own["outputs"] = [{"output_type": "stream", "name": "stdout", "text": "what I saw"}]
    book["cells"].insert(book["cells"].index(cell(book, "predict")) + 1, own)
    assert checked(light, book, tmp_path).problems == []

    hand_in(light, "with-entry", book, perfect_entry(light))
    hand_in(light, "without", book)
    grade(light, "light", unfinished="provisional")
    first, second = results(light, "light")
    assert first.total == second.total == 16 and first.errors == []
    assert "ZeroDivisionError" in second.errors[0]  # to make the entry, every cell is run
    shown = light.root / "autograded" / "with-entry" / "light" / "light.ipynb"
    assert "what I saw" in shown.read_text("utf-8")
    assert "are probes" not in light.feedback("light", "with-entry").read_text("utf-8")


@pytest.mark.slow
def test_an_added_cell_runs_if_a_test_may_need_it(light, tmp_path):
    late = "%% answer late\nlate = 2\n%% test test-late 1\nassert late == 2\n"
    course = add_homework(light, "light", LIGHT + late, "")
    release(course, "light")
    book = answered(course, {"late": "late = helper()"})
    book["cells"][-2:-2] = map(code, ["def helper(): return 2", "print(signs)", "1 / 0"])
    book["cells"].insert(2, code("print(unknown)"))
    first, second = checked(course, book, tmp_path).problems
    assert "'unknown' is not defined" in first and "ZeroDivisionError" in second


@pytest.mark.slow
def test_check_warns_of_a_figure_that_the_marker_would_not_see(light, tmp_path):
    text = LIGHT + "%% markdown\n## A curve\n%% answer curve 2 long\nprint(signs)\n"
    course = add_homework(light, "light", text, "")
    source = notebook(text)
    cell(source, "curve")["metadata"]["nbgrader"]["grade"] = True
    (course.source("light") / "light.ipynb").write_text(dump(source), encoding="utf-8")
    release(course, "light")
    book = answered(course)
    (note,) = checked(course, book, tmp_path).notes
    assert "“A curve” has no saved output" in note
    cell(book, "curve")["outputs"] = [{"output_type": "stream", "name": "stdout", "text": "1"}]
    assert checked(course, book, tmp_path).notes == []


def test_a_model_answer_is_typeset_and_escaped():
    source = "1. **If** $H_{ii} < 1$,\n   use `a*b*c`.\n2. <script>"
    html = model_html({"cell_type": "markdown", "source": source})
    for part in ("<strong>If</strong>", "<msub>", "<code>a*b*c</code>", "&lt;script&gt;"):
        assert part in html
    assert model_html({"cell_type": "code", "source": "a < b"}) == "<pre>a &lt; b</pre>"


@pytest.mark.parametrize("name", _bundled.bundled_homework())
def test_no_markup_is_left_in_the_model_answers(name):
    master = Assignment(content_folder("homework") / name).notebooks[name]
    for rule in master.rules.values():
        if (answer := cell(master.solution, rule.id))["cell_type"] == "markdown":
            prose = re.sub("(?s)<code>.*?</code>|<math.*?</math>", "", model_html(answer))
            assert not re.search(r"[\\$`{]|\*\*|\| *--|SOLUTION", prose), rule.id


PLAIN = LIGHT[: LIGHT.index("%% markdown\n## The entry")]
FIGURE = """%% answer picture 2
### BEGIN SOLUTION
import matplotlib.pyplot as plt
plt.plot([1, 2]);
### END SOLUTION
"""
MEAN = "def mean(x): return sum(x) / len(x)"


@pytest.fixture
def ship(tmp_path, monkeypatch):
    """Give a function that makes fslib ship one homework, `light`, with this text."""
    content = tmp_path / "content"
    shutil.copytree(content_folder("grader"), content / "grader")
    (source := content / "homework" / "light").mkdir(parents=True)
    for module in (_bundled, _versions):
        monkeypatch.setattr(module, "content_folder", lambda name: content / name)

    def ship(text, rubric="[homework.light]\n"):
        (content / "grader" / "rubrics" / "light.toml").write_text(rubric, encoding="utf-8")
        book = notebook(text)
        if FIGURE in text:
            cell(book, "picture")["metadata"]["nbgrader"]["grade"] = True
        (source / "light.ipynb").write_text(dump(book), encoding="utf-8")

    return ship


def answer(path, **sources):
    book = json.loads(path.read_bytes())
    for key, source in sources.items():
        cell(book, key)["source"] = source
    path.write_text(dump(book), encoding="utf-8")


def test_installing_never_overwrites(tmp_path):
    written = install_homework(tmp_path)
    assert not any(b"BEGIN SOLUTION" in p.read_bytes() for p in tmp_path.rglob("*.*"))
    assert all("grade_here(" in json.loads(p.read_bytes())["cells"][-1]["source"] for p in written)
    written[0].write_text("my work", encoding="utf-8")
    assert install_homework(tmp_path) == []
    assert written[0].read_text(encoding="utf-8") == "my work"


def test_an_update_reaches_a_homework_that_was_only_opened(ship, tmp_path):
    ship(PLAIN)
    (path,) = install_homework(tmp_path / "lab")
    book = json.loads(path.read_bytes())
    path.write_text(json.dumps(book | {"cells": [*book["cells"], code("")]}))
    ship(PLAIN.replace("The mean", "The average"))
    assert install_homework(tmp_path / "lab") == [path]
    for file in (path, path.parent / "data" / "release.json"):
        assert "The average" in file.read_text("utf-8")


def test_a_copy_with_a_class_s_data_is_left_alone(ship, light, tmp_path):
    ship(PLAIN)
    folder = shutil.copytree(light.release("light"), tmp_path / "lab" / "light")
    before = {path: path.read_bytes() for path in folder.rglob("*.*")}
    assert install_homework(tmp_path / "lab") == []
    with pytest.raises(InputError, match="your class's data"):
        practice_data("light", folder)
    assert {path: path.read_bytes() for path in folder.rglob("*.*")} == before


@pytest.mark.slow
def test_a_notebook_is_graded_by_the_tests_of_its_own_version(ship, tmp_path):
    ship(PLAIN)
    (old,) = install_homework(tmp_path / "lab")
    answer(old, mean=MEAN)
    work = old.read_bytes()
    ship(PLAIN.replace("def mean", "def average").replace("scratch(mean", "scratch(average"))
    (new,) = install_homework(tmp_path / "lab")
    assert new.parent.name == "light-v2" and old.read_bytes() == work
    assert install_homework(tmp_path / "lab") == []
    assert grade_practice(old)[0]["test-mean"].auto == 4

    shutil.copy(old, new)
    for examine in (grade_practice, check_notebook):
        with pytest.raises(InputError, match="another version"):
            examine(new)
    old.unlink()
    new.parent.joinpath("light.ipynb").unlink()
    assert install_homework(tmp_path / "lab") == [new]
    assert "def average" in new.read_text("utf-8")


@pytest.mark.slow
def test_the_closing_cell_grades_a_notebook_that_came_alone(ship, tmp_path, monkeypatch, capsys):
    ship(PLAIN + FIGURE, "[homework.light.limits]\ntest_seconds = 1\n")
    (path,) = install_homework(tmp_path / "lab")
    answer(path, mean=MEAN, spread="def spread(x):\n    while True: pass")
    (alone := tmp_path / "alone").mkdir()
    shutil.copy(path, alone / "mine.ipynb")
    monkeypatch.chdir(alone)
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    grade_here("light")
    check_here("light")
    assert capsys.readouterr().out == "" and not (alone / "data").exists()

    monkeypatch.delenv("NBGRADER_EXECUTION")
    grade_here("light")
    said = capsys.readouterr().out
    assert "4 of 12 points" in said and "loop that never ends" in said and "while True" in said
    page = (alone / "light-feedback.html").read_text("utf-8")
    assert "Graded on" in page and page.count('<img src="data:image/png') == 1


@pytest.mark.slow
def test_a_class_s_closing_cell_checks_and_costs_no_points(light, tmp_path, monkeypatch, capsys):
    book = with_closing_cell(answered(light), "light")
    assert checked(light, book, tmp_path).problems == []
    monkeypatch.chdir(tmp_path / "mine")
    exec(book["cells"][-1]["source"], {})
    said = capsys.readouterr().out
    assert "light is complete" in said and "points" not in said
    assert "word-break:normal" in _here._checked(Path("light.ipynb"))[1]


@pytest.mark.slow
def test_a_self_learner_gets_the_full_grade(ship, tmp_path, monkeypatch, capsys):
    ship(LIGHT.replace("toy", "dexter"), "[homework.light.entry.dexter]\n")
    (path,) = install_homework(tmp_path / "lab" / "homework")
    (tmp_path / "lab" / ".fslib-lab.json").write_text("{}")
    monkeypatch.chdir(tmp_path / "lab")
    task = load("dexter", source="course", folder=path.parent / "data")
    assert task.y_test is None
    model = baseline("dexter").fit(task.X_train, task.y_train)
    Entry().add(task, model).write(path.parent / "entry.zip")
    assert "This notebook did not make entry.zip" in grade_practice(path)[1].read_text("utf-8")

    master = Assignment(tmp_path / "content" / "homework" / "light").notebooks["light"]
    wrong = {"mean": ("len(x)", "max(len(x), 2)"), "why": "My own words."}
    path.write_text(dump(variant(master, wrong)), encoding="utf-8")
    status, said = check("light.ipynb", capsys, "--grade")
    assert status == 0 and "11 of 20 points" in said and "Divide by the length" in said
    assert "entry.zip" not in said
    page = (path.parent / "light-feedback.html").read_text(encoding="utf-8")
    assert "<p>Because the mean is linear.</p>" in page

    answer(path, predict="signs = 'another model'")
    assert "entry.zip may be out of date" in check("light.ipynb", capsys, "--grade")[1]


@pytest.mark.slow
def test_the_demonstration(demo):
    course, printed = demo
    assert "Leaderboard: public BER" in printed  # the challenge is left open, to be tried
    best, base, constant, blank, *others = results(course, "hw5")
    assert best.total > base.total > constant.total > blank.total == 0
    assert best.lost == {} and best.errors == []
    assert [result.status for result in others] == ["graded", "entry only", "unreadable", "missing"]
    assert "selection bias" in course.feedback("hw5", others[0].student).read_text("utf-8")
    assert main(["demo", str(course.root)]) == 2


def test_formgrader_says_that_no_figure_was_saved(light):
    source = notebook(LIGHT + "%% answer figure 3 long\nprint('a figure')\n")
    source["cells"][-1]["metadata"]["nbgrader"]["grade"] = True
    (light.source("light") / "light.ipynb").write_text(dump(source), encoding="utf-8")
    release(light, "light")
    book = answered(light)
    hand_in(light, "cleared", book, perfect_entry(light))
    cell(book, "figure")["outputs"] = [{"output_type": "stream", "name": "stdout", "text": "A"}]
    hand_in(light, "saved", book, perfect_entry(light))
    grade(light, "light")
    for student, words in (("cleared", "no output was saved"), ("saved", "Saved by the student")):
        shown = light.root / "autograded" / student / "light" / "light.ipynb"
        assert words in str(cell(json.loads(shown.read_bytes()), "figure")["outputs"])


def test_on_windows_a_kernel_gets_the_font_list_and_its_own_app_data(tmp_path, monkeypatch):
    (tmp_path / "fontlist-v1.json").write_text("{}")
    monkeypatch.setattr("matplotlib.get_cachedir", lambda: str(tmp_path))
    windows = SimpleNamespace(platform="win32", executable=sys.executable, path=sys.path)
    monkeypatch.setattr(_sandbox, "sys", windows)
    variables = _sandbox.prepare(tmp_path / "scratch", None, (), 1e6, isolate=False).environment
    assert Path(variables["MPLCONFIGDIR"], "fontlist-v1.json").is_file()
    assert Path(variables["LOCALAPPDATA"]).samefile(Path(variables["USERPROFILE"], "AppData/Local"))
