"""What is graded again, what is kept, and what each result says."""

import hashlib
import json
import shutil
import sqlite3
import sys
from contextlib import closing

import numpy as np
import pytest

from fslib.challenge import Entry
from fslib.cli import main
from fslib.errors import InputError
from fslib.grader import grade, grade_submission, results
from fslib.grader._publishing._leads import find_leads
from fslib.grader._running import _job as _run
from fslib.grader._running import _sandbox
from tests.grader.helpers import (
    add_settings,
    answered,
    cell,
    code,
    edit_settings,
    gradebook_rows,
    hand_in,
    perfect_entry,
    run_files,
)


def mark(course, name, score, comment=None):
    """Do to the gradebook what Formgrader does."""
    where = "WHERE cell_id IN (SELECT id FROM base_cell WHERE name = ?)"
    with closing(sqlite3.connect(course.gradebook)) as db, db:
        db.execute(
            f"UPDATE grade SET manual_score = ?, needs_manual_grade = 0 {where}", [score, name]
        )
        db.execute(f"UPDATE comment SET manual_comment = ? {where}", [comment, name])


def entry_with_errors(course, share, **options):
    """Return an entry that is wrong on this share of each class of the graded examples."""
    task = course.task("toy")
    guess = task.y_test.copy()
    for label in (-1, 1):
        rows = np.flatnonzero(course.test_rows("toy") & (task.y_test == label))
        guess[rows[: round(share * len(rows))]] *= -1
    return Entry().add_predictions(task, test=guess, **options)


def page(course, student):
    return course.feedback("light", student).read_text(encoding="utf-8")


def test_only_a_changed_hand_in_runs_again_and_manual_marks_survive(light):
    wrong = answered(light, {"spread": "def spread(x):\n    return 3"})
    for student in "ab":
        hand_in(light, student, wrong, perfect_entry(light))
    assert [(r.total, r.unmarked) for r in grade(light, "light")] == [(14, 1), (14, 1)]
    before = run_files(light)
    mark(light, "why", 3, "Good, **but** <script>brief.")
    assert [(r.total, r.unmarked) for r in results(light, "light")] == [(17, 0), (17, 0)]

    (light.submitted("light", "a") / "timestamp.txt").write_text("2026-03-02 09:00+01:00")
    hand_in(light, "b", answered(light))
    assert [(r.status, r.total) for r in results(light, "light")][1] == ("pending", None)
    first, second = grade(light, "light")
    after = run_files(light)
    assert (first.total, second.total) == (17, 19)
    assert after["a"] == before["a"] and after["b"] != before["b"]
    assert not first.flags and not second.flags  # the answer that was marked has not changed
    assert "Good, <strong>but</strong> &lt;script&gt;brief." in page(light, "b")

    source = light.source("light") / "light.ipynb"
    source.write_text(source.read_text("utf-8").replace('"why"', '"because"'), "utf-8")
    for student in "ab":
        (light.submitted("light", student) / "light.ipynb").unlink()
    rows = gradebook_rows(light)
    with pytest.raises(InputError, match="made by hand"):
        grade(light, "light")
    assert gradebook_rows(light) == rows


def test_a_failed_run_is_no_zero_and_no_old_score(light, monkeypatch, capsys):
    hand_in(light, "a", answered(light), perfect_entry(light))
    grade(light, "light")
    good = run_files(light)
    with monkeypatch.context() as patch:
        patch.setattr(_sandbox, "_START", "raise SystemExit('no Python today')")
        assert main(["course", "grade", "light", "--rerun", "--course", str(light.root)]) == 1
    (result,) = results(light, "light")
    assert (result.status, result.total) == ("failed", None) and "no Python today" in result.detail
    assert {row[2] for row in gradebook_rows(light)} == {None}
    assert "not a zero" in page(light, "a")
    assert run_files(light) == good and grade(light, "light")[0].total == 16
    history = sorted((light.root / "records" / "light" / "history" / "a").iterdir())
    assert [json.loads(path.read_bytes())["status"] for path in history] == ["graded", "failed"]


def test_the_record_can_reproduce_the_grade(light):
    folder = hand_in(light, "a", answered(light), entry_with_errors(light, 0.15))
    (result,) = grade(light, "light")
    record = json.loads(light.record("light", "a").read_bytes())
    digest = hashlib.sha256((folder / "light.ipynb").read_bytes()).hexdigest()
    assert record["files"]["light.ipynb"] == digest
    assert record["provenance"]["rubric"]["scales"]["toy"]["baseline"] == 0.25
    assert record["provenance"]["versions"] == _run.versions()
    assert result["entry-toy"].auto == pytest.approx(8, abs=0.1)  # half-way from 6 to 10
    assert grade_submission(light, "light", folder).questions == result.questions

    light.record("light", "a").write_text('{"format": 99}', encoding="utf-8")
    with pytest.raises(InputError, match="newer"):
        results(light, "light")


def test_the_final_entry_of_the_website_counts_first(light):
    hand_in(light, "a", None, entry_with_errors(light, 0.5))
    for student in "ab":
        perfect_entry(light).write(light.final_entry("light", student))
    assert [(r.total, r.entry_source) for r in grade(light, "light")] == [(10, "website")] * 2


def test_an_unlikely_claim_gets_a_remark_that_costs_nothing_by_default(light):
    for student, claim in (("honest", 0.21), ("hopeful", 0.02)):
        hand_in(light, student, None, entry_with_errors(light, 0.25, claimed_ber=claim))
    honest, hopeful = grade(light, "light")
    assert honest.total == hopeful.total
    assert "selection bias" in page(light, "hopeful") and "bias" not in page(light, "honest")
    course = edit_settings(light, "full = 0.05", "full = 0.05\noverclaim_penalty = 0.5")
    assert grade(course, "light")[1].total == pytest.approx(honest.total / 2, abs=0.01)


def test_a_late_penalty_is_in_the_total_and_the_page(light):
    edit_settings(light, 'title = "A light homework"', "due = 2026-03-01 12:00:00")
    course = add_settings(light, "[homework.light.late]\nper_day = 0.1")
    folder = hand_in(course, "a", None, perfect_entry(course))
    (folder / "timestamp.txt").write_text("2026-03-02 13:00:00 UTC", encoding="utf-8")
    assert grade(course, "light")[0].total == 8
    assert "takes 2 from the 10" in page(course, "a")


def test_a_helper_module_is_found_and_a_students_html_stays_text(light):
    book = answered(light, {"spread": "from mine import spread", "why": "<img src=x onerror=go()>"})
    saved = {"text/html": "<script>go()</script>", "text/plain": "saved table"}
    cell(book, "predict")["outputs"] = [{"output_type": "display_data", "data": saved}]
    book["cells"].insert(2, code("raise ValueError('<script>go()</script>')"))
    folder = hand_in(light, "a", book, perfect_entry(light))
    (folder / "mine.py").write_text("spread = lambda x: max(x) - min(x)", encoding="utf-8")
    assert grade(light, "light", unfinished="provisional")[0].total == 16
    shown = json.loads((light.autograded("light", "a") / "light.ipynb").read_bytes())
    assert "<img" not in cell(shown, "why")["source"]
    assert cell(shown, "predict")["outputs"][1]["data"] == {"text/plain": "saved table"}
    assert "<script>" not in page(light, "a") and "&lt;script&gt;" in page(light, "a")


def test_a_hand_in_that_changes_owner_leaves_no_page_behind(light):
    folder = hand_in(light, "a", None, perfect_entry(light))
    grade(light, "light")
    shutil.move(folder.parent, folder.parent.with_name("b"))
    assert [(r.student, r.total) for r in grade(light, "light")] == [("b", 10)]
    assert not light.feedback("light", "a").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="no folder can have this name")
def test_a_folder_that_is_no_id_fails_alone(light):
    for student in ("a", "who?"):
        hand_in(light, student, None, perfect_entry(light))
    good, odd = grade(light, "light")
    assert (good.total, odd.status) == (10, "failed") and "cannot be a student's id" in odd.detail


def test_there_is_one_writer(light):
    with light.lock(), pytest.raises(InputError, match="another fslib command"):
        grade(light, "light")


def test_without_a_sandbox_nothing_runs_until_isolation_is_turned_off(light, monkeypatch, capsys):
    monkeypatch.setattr(_sandbox.shutil, "which", lambda name: None)
    folder = hand_in(light, "a", answered(light))
    command = ["course", "grade", "light", "--course", str(light.root)]
    assert main(command) == 2 and not run_files(light)
    assert "--isolation off" in capsys.readouterr().err
    with pytest.raises(InputError, match="cannot run in a sandbox"):
        grade_submission(light, "light", folder)
    assert main([*command, "--isolation", "off"]) == 0
    assert "can read the hidden labels" in capsys.readouterr().err
    (result,) = results(light, "light")
    assert (result.total, result.provenance["isolation"]) == (16, "none")

    edit_settings(light, 'isolation = "require"', 'isolation = "off"')
    assert main([*command, "--rerun"]) == 0
    assert main([*command, "--isolation", "require"]) == 2


def test_one_student_can_be_graded_alone(light):
    for student in "ab":
        hand_in(light, student, None, perfect_entry(light))
    found = grade(light, "light", students=["b"])
    assert [(r.status, r.total) for r in found] == [("pending", None), ("entry only", 10)]


def test_a_hand_in_that_is_removed_leaves_the_gradebook_and_loses_no_mark(light, tmp_path):
    folder = hand_in(light, "a", answered(light), perfect_entry(light))
    grade(light, "light")
    mark(light, "why", 3, "Good.")
    shutil.move(folder, tmp_path / "aside")
    assert grade(light, "light") == [] and gradebook_rows(light) == []
    shutil.move(tmp_path / "aside", folder)
    (result,) = grade(light, "light")
    assert (result.total, result["why"].comment, result.unfinished) == (19, "Good.", [])


def change(course, statement):
    with closing(sqlite3.connect(course.gradebook)) as db, db:
        db.execute(statement)


def test_what_is_changed_in_formgrader_holds(light):
    edit_settings(light, 'title = "A light homework"', "due = 2026-03-01 12:00:00")
    course = add_settings(light, "[homework.light.late]\nper_day = 0.1")
    folder = hand_in(course, "a", None, perfect_entry(course))
    (folder / "timestamp.txt").write_text("2026-03-04 11:00:00 UTC", encoding="utf-8")
    assert grade(course, "light")[0].total == 7

    change(course, "UPDATE assignment SET duedate = '2026-03-02 12:00:00.000000'")
    assert results(course, "light")[0].status == "pending"
    assert grade(course, "light")[0].total == 8
    assert "due = 2026-03-02T12:00:00" in course.settings_file.read_text(encoding="utf-8")

    change(course, "UPDATE submitted_assignment SET extension = '1970-01-02 00:00:00.000000'")
    change(course, "UPDATE submitted_notebook SET flagged = 1")
    assert [(r.total, r.flagged) for r in results(course, "light")] == [(9, True)]

    change(course, "UPDATE assignment SET duedate = '2026-03-09 12:00:00.000000'")
    course = edit_settings(course, "2026-03-02T12", "2026-03-03T12")
    with pytest.raises(InputError, match="changed both"):
        grade(course, "light")


def test_extra_credit_on_an_unmarked_answer_counts(light):
    hand_in(light, "a", answered(light), perfect_entry(light))
    grade(light, "light")
    change(light, "UPDATE grade SET extra_credit = 1.5 WHERE auto_score IS NULL")
    (result,) = results(light, "light")
    assert (result.total, result.unfinished) == (17.5, ["1 written answer is not marked yet"])


def test_the_marker_sees_the_pictures_that_an_answer_shows(light):
    text = '![](fig%201.png) <img src="attachment:b.png" width=50> ![](../../secret/seed)'
    book = answered(light, {"why": text})
    cell(book, "why")["attachments"] = {"b.png": {"image/png": "QkI="}}
    (hand_in(light, "a", book, perfect_entry(light)) / "fig 1.png").write_bytes(b"AA")
    grade(light, "light")
    shown = cell(json.loads((light.autograded("light", "a") / "light.ipynb").read_bytes()), "why")
    assert shown["source"].startswith("![](attachment:image0) ![](attachment:image1) ![](../")
    assert shown["attachments"] == {
        "image0": {"image/png": "QUE="},
        "image1": {"image/png": "QkI="},
    }


def test_status(light, capsys):
    hand_in(light, "a", None, perfect_entry(light))
    (light.root / "roster.csv").write_text("id\na\nb\n", encoding="utf-8")
    command = ["course", "status", "--course", str(light.root)]
    assert main(command) == 0
    assert "1 pending, 1 missing" in capsys.readouterr().out
    grade(light, "light")
    assert main([*command, "light", "--json"]) == 0
    shown = json.loads(capsys.readouterr().out)["light"]
    assert [(r["status"], r["total"]) for r in shown] == [("entry only", 10), ("missing", None)]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["grade", "hw0"], "has no [homework.hw0]"),
        (["grade", "light", "--rerun", "nobody"], "nobody has not handed in"),
        (["status", "--course", "nowhere"], "is not a course"),
        (["init", "new", "--homework", "hw0"], "no homework called"),
    ],
)
def test_a_mistake_gets_a_message(light, monkeypatch, capsys, arguments, words):
    monkeypatch.chdir(light.root)
    assert main(["course", *arguments]) == 2
    assert words in capsys.readouterr().err


def test_a_copied_answer_is_a_lead_and_costs_nothing(light):
    essay = " ".join(f"word{number}" for number in range(60))
    for student, text in (("a", essay), ("b", essay), ("c", "My own words.")):
        hand_in(light, student, answered(light, {"why": text}), perfect_entry(light))
    found = grade(light, "light")
    assert [lead.students for lead in find_leads(light, "light", found)] == [("a", "b")]
    assert [result.total for result in found] == [16] * 3
