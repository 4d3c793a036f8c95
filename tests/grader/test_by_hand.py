"""Marks by hand stay with the answers that were marked, and each part has its own time."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from fslib.errors import InputError
from fslib.grader import Course, adjust, collect, grade, history, release, results
from fslib.grader._pipeline import _grade
from fslib.grader._release._master import dump
from tests.grader.helpers import (
    LIGHT,
    POSTER,
    add_homework,
    add_settings,
    answered,
    cell,
    edit_settings,
    gradebook_rows,
    hand_in,
    light_course,
    mark,
    perfect_entry,
)

FORMAT_1 = Path(__file__).parent / "fixtures" / "format-1"


@pytest.fixture
def project(tmp_path):
    """The light homework with a poster."""
    course = add_homework(light_course(tmp_path / "course"), "light", LIGHT + POSTER, rubric="")
    release(course, "light")
    return course


def send(course, poster=b"%PDF one", name="poster.pdf", **answers):
    """Hand in a's work, grade it, and return the result."""
    shutil.rmtree(course.submitted("light", "a"), ignore_errors=True)
    folder = hand_in(course, "a", answered(course, answers), perfect_entry(course))
    if poster:
        (folder / name).write_bytes(poster)
    return grade(course, "light")[0]


def by_hand(result):
    return {q.id: q.manual for q in result.questions if q.manual is not None}


def test_a_changed_answer_waits_and_the_others_keep_their_marks(project):
    first = send(project, poster=None, why="First.")
    assert first.flags == ["The question poster asks for poster.pdf, which was not handed in."]
    assert not send(project, why="First.").flags
    mark(project, "a", "why", 3, "Nearly.")
    mark(project, "a", "poster", 8)

    result = send(project, name="Our Poster.PDF", why="Second.")
    assert (by_hand(result), result.unmarked, result["why"].comment) == ({"poster": 8}, 1, "")
    assert ("a", "why", None, None, 1) in gradebook_rows(project)
    assert (
        result.flags == results(project, "light")[0].flags and "why needs a new" in result.flags[0]
    )
    assert "Nearly" not in project.feedback("light", "a").read_text(encoding="utf-8")
    assert '  why: 3 of 4, by hand, "Nearly."' in history(project, "light", "a")

    mark(project, "a", "why", 1)
    result = send(project, poster=b"%PDF two", why="Second.  \n")
    assert (by_hand(result), result.unmarked) == ({"why": 1}, 1)

    result = send(project, why="First.")  # both are as they were, and get their marks back
    assert (by_hand(result), result["why"].comment) == ({"why": 3, "poster": 8}, "Nearly.")
    assert results(project, "light") == [result] and (result.total, result.flags) == (27, [])


def test_a_mark_on_a_test_is_questioned_when_the_points_or_the_code_change(light):
    send(light)
    mark(light, "a", "why", 3)
    mark(light, "a", "test-mean", 4)
    mark(light, "a", "test-spread", 1)  # below the automatic 2, on purpose
    assert not grade(light, "light")[0].flags
    course = add_settings(light, "[homework.light.points]\ntest-mean = 8\nwhy = 6")
    release(course, "light")
    for _ in range(2):
        low, rescaled = grade(course, "light")[0].flags
        assert "test-mean has 4, and would get 8" in low and "out of 4 points: why" in rescaled
    mark(course, "a", "test-mean", 7)
    mark(course, "a", "why", 5)
    assert not results(course, "light")[0].flags

    result = send(course, spread="def spread(x):\n    return -min(x) + max(x)")
    assert by_hand(result) == {"test-mean": 7, "why": 5} and result.unfinished
    assert grade(course, "light")[0].unmarked == 1
    mark(course, "a", "test-spread", 2)
    assert [(r.total, r.unfinished, r.flags) for r in results(course, "light")] == [(24, [], [])]


def test_a_grading_that_is_killed_loses_no_old_mark(light, monkeypatch):
    send(light, why="First.")
    mark(light, "a", "why", 3)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(_grade, "remember_due", lambda *_: 1 / 0)  # just after the gradebook
        send(light, why="Second.")
    assert grade(light, "light")[0].unmarked == 1
    assert by_hand(send(light, why="First.")) == {"why": 3}


@pytest.mark.parametrize(("changed", "expected"), [("mean", 3), ("why", None)])
def test_a_mark_of_format_1_stays_with_its_answer(tmp_path, changed, expected):
    course = Course(shutil.copytree(FORMAT_1, tmp_path / "course"))
    path = course.submitted("light", "student-001") / "light.ipynb"
    book = json.loads(path.read_bytes())
    cell(book, changed)["source"] = "".join(cell(book, changed)["source"]) + "\n# more"
    path.write_text(dump(book), encoding="utf-8")
    assert grade(course, "light", students=["student-001"])[0]["why"].manual == expected
    assert '  why: 3 of 4, by hand, "Say why it is linear."' in history(
        course, "light", "student-001"
    )


def test_the_entry_and_the_notebook_each_have_their_own_time(light, tmp_path):
    edit_settings(light, 'title = "A light homework"', "due = 2026-03-01 12:00:00")
    course = add_settings(light, "[homework.light.late]\nper_day = 0.1")
    for number, (time, notebooks, entries) in enumerate(
        [("2026-03-01 11:00", "b", "c"), ("2026-03-04 11:00", "ac", "bc")]
    ):
        for student in {*notebooks, *entries}:
            (folder := tmp_path / f"day-{number}" / student).mkdir(parents=True)
            if student in notebooks:
                (folder / "light.ipynb").write_text(dump(answered(course)), encoding="utf-8")
            if student in entries:
                if not (tmp_path / "entry.zip").exists():
                    perfect_entry(course).write(tmp_path / "entry.zip")
                shutil.copy(tmp_path / "entry.zip", folder)
        collect(course, "light", tmp_path / f"day-{number}", received=time)
    for student in "ad":
        perfect_entry(course).write(course.final_entry("light", student))
    found = grade(course, "light")
    # The notebook earns 6 and the entry 10. Three days cost 30% of whichever is late.
    assert {r.student: r.total for r in found} == {"a": 14.2, "b": 13, "c": 14.2, "d": 10}
    assert found == results(course, "light") and "The entry was in time." in found[0].late_note
    with closing(sqlite3.connect(course.gradebook)) as db:
        penalties = db.execute("SELECT late_submission_penalty FROM submitted_notebook").fetchall()
    assert sorted(penalty or 0 for (penalty,) in penalties) == [0, 1.8, 1.8, 3]


def test_an_adjustment_needs_a_student_a_reason_and_a_sound_number(light):
    (light.root / "roster.csv").write_text("id\na\nb\n", encoding="utf-8")
    hand_in(light, "a", None, perfect_entry(light))
    grade(light, "light")
    for student, points, reason, cause in [
        ("z", 1, "Why not.", "not the id of one student"),
        ("b", 1, "Why not.", "has not handed in"),
        ("a", 1, " ", "needs a reason"),
        ("a", float("nan"), "Why not.", "out of range"),
        ("a", 200, "Why not.", "out of range"),
    ]:
        with pytest.raises(InputError, match=cause):
            adjust(light, "light", student, points, reason)
    totals = [adjust(light, "light", "A", points, "<b>So.")[0].total for points in (2, 2, -1, -15)]
    assert totals == [12, 12, 11, 0]
    assert "+2 points: &lt;b&gt;So." in light.feedback("light", "a").read_text(encoding="utf-8")
    (light.root / "adjustments" / "light.json").write_text("{", encoding="utf-8")
    with pytest.raises(InputError, match=r"light\.json is damaged"):
        results(light, "light")
