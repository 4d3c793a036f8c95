"""Returned feedback, the term's totals and the next steps, against hand calculations."""

import csv
import io
import json
import re
import shlex
import shutil
import subprocess
import sys
import zipfile

import nbformat
import openpyxl
import pytest

from fslib.cli import main
from fslib.errors import InputError
from fslib.grader import (
    Course,
    adjust,
    collect,
    export,
    feedback_zip,
    grade,
    next_steps,
    release,
    term_totals,
)
from tests.grader.helpers import edit_settings
from tests.grader.intake.helpers import make_course, snapshot, work, write, zipped
from tests.grader.outputs.conftest import mark_by_hand
from tests.grader.outputs.test_export import BLACKBOARD, CANVAS, MOODLE

ROSTER = """\
id,first_name,last_name,email,team
a,Ann,Under_Score,a@example.org,A
b,Bo,Two,b@example.org,A
c,Cy,Three,c@example.org,B
"""
WORKSHEET = """\
Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,Last modified (grade)
Participant 7,Cy Three,c@example.org,Submitted,B,,10,-
Participant 8,Ann Under_Score,a@example.org,Submitted,A,,10,-
Participant 9,Bo Two,b@example.org,Submitted,A,,10,-
"""
WRONG = {"square": "def square(x):\n    return -1"}


def graded(tmp_path, files, settings=""):
    """Of 10 points, right work has 6 from the tests, and WRONG has 2."""
    course = make_course(tmp_path / "course", settings, ROSTER)
    release(course, "hw1")
    collect(course, "hw1", write(tmp_path / "download", files))
    grade(course, "hw1", isolate=False)
    return course


def members(done):
    with zipfile.ZipFile(done.path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def points(page):
    return float(re.search(r'class="total">([\d.]+)', page)[1])


def test_without_moodle_or_canvas_the_instructor_is_told_where_the_pages_are(tmp_path):
    course = make_course(tmp_path / "course", roster=ROSTER)
    download = {"HW1_a_attempt_2026-03-01-12-00-00_hw1.ipynb": work()}
    collect(course, "hw1", write(tmp_path / "blackboard.zip", download))
    with pytest.raises(InputError, match=r"feedback/STUDENT/hw1/hw1\.html"):
        feedback_zip(course, "hw1")


@pytest.mark.thorough
def test_moodle_gets_each_finished_page_and_status_leads_there(tmp_path, capsys, monkeypatch):
    files = {
        "Ann Under Score_81_assignsubmission_file/hw1.ipynb": work(),
        "Bo Two_82_assignsubmission_file/hw1.ipynb": work(**WRONG),
    }
    course = graded(tmp_path, files)
    with pytest.raises(InputError, match="No grade of hw1 is finished"):
        feedback_zip(course, "hw1")
    assert next_steps(course, "hw1")[0].command == "jupyter lab"
    mark_by_hand(course, 3)
    before = snapshot(course.root)
    assert main(["course", "status", "--course", str(course.root)]) == 0
    assert "Next: fslib course export hw1 --gradebook FILE" in capsys.readouterr().out
    assert snapshot(course.root) == before

    monkeypatch.chdir(course.root)
    (tmp_path / "sheet.csv").write_text(WORKSHEET)
    typed = []
    while commands := [
        step.command for step in next_steps(course) if step.command and step.homework != "hw2"
    ]:
        typed.append(commands[0].split()[2:4])
        assert len(typed) < 4
        assert main(shlex.split(commands[0].replace("FILE", "../sheet.csv"))[1:]) == 0
    assert typed == [["export", "hw1"], ["feedback", "hw1"], ["export", "--totals"]]
    mark_by_hand(course, 4)
    assert "export hw1" in next_steps(course, "hw1")[0].command

    pages = members(feedback_zip(course, "hw1"))
    assert {name: points(page.decode()) for name, page in pages.items()} == {
        "Ann Under Score_81_assignsubmission_file/hw1-feedback.html": 10,
        "Bo Two_82_assignsubmission_file/hw1-feedback.html": 6,
    }
    (course.submitted("hw1", "b") / "hw1.ipynb").write_bytes(work("changed"))
    assert next_steps(course, "hw1")[0].command == "fslib course grade hw1"
    done = feedback_zip(course, "hw1")
    assert len(members(done)) == 1 and "the grade is not finished: b." in done.warnings[0]


def test_canvas_gets_files_that_open_under_the_names_of_the_uploads(tmp_path):
    files = {
        "underscoreann_51_900_hw1.ipynb": work(),
        "twobo_LATE_52_901_all.zip": zipped({"hw1.ipynb": work(**WRONG)}),
    }
    course = graded(tmp_path, files)
    mark_by_hand(course, 1)
    packed = members(feedback_zip(course, "hw1", to="canvas"))
    assert packed.keys() == files.keys()
    nbformat.validate(book := json.loads(packed["underscoreann_51_900_hw1.ipynb"]))
    assert points(book["cells"][0]["outputs"][0]["data"]["text/html"]) == 7
    inner = zipfile.ZipFile(io.BytesIO(packed["twobo_LATE_52_901_all.zip"]))
    assert points(inner.read("hw1-feedback.html").decode()) == 3
    with pytest.raises(InputError, match="--worksheet"):
        feedback_zip(course, "hw1", to="moodle")


def test_each_member_of_a_moodle_team_gets_a_page_and_a_group_number_is_never_used(tmp_path):
    # The number of Team A's folder is also that of the participant Cy, who is not in it.
    course = graded(tmp_path, {"Team A_7_assignsubmission_file/hw1.ipynb": work()}, "teams = true")
    mark_by_hand(course, 3)
    adjust(course, "hw1", "b", -2, "Absent.")
    with pytest.raises(InputError, match="--worksheet"):
        feedback_zip(course, "hw1")
    (tmp_path / "sheet.csv").write_text(WORKSHEET)
    pages = members(feedback_zip(course, "hw1", worksheet=tmp_path / "sheet.csv"))
    assert {name: points(page.decode()) for name, page in pages.items()} == {
        "Ann Under Score_8_assignsubmission_file/hw1-feedback.html": 9,
        "Bo Two_9_assignsubmission_file/hw1-feedback.html": 7,
    }


@pytest.mark.thorough
def test_a_canvas_group_shares_a_page_without_one_members_adjustment(tmp_path):
    course = graded(tmp_path, {"twobo_52_901_hw1.ipynb": work()}, "teams = true")
    mark_by_hand(course, 3)
    adjust(course, "hw1", "a", -2, "Absent.")
    adjust(course, "hw1", "team-a", 0.5, "Appeal.")
    ((name, raw),) = members(feedback_zip(course, "hw1")).items()
    page = json.loads(raw)["cells"][0]["outputs"][0]["data"]["text/html"]
    assert (name, points(page)) == ("twobo_52_901_hw1.ipynb", 9.5)
    assert "Appeal." in page and "Absent." not in page
    assert [total.percent for total in term_totals(course)] == [75, 95, 0]


@pytest.fixture
def term(course):
    """hw1 with 2 for the written answer: 007 has 18 of 20, s02 has 14 less a quarter, s04 has 2.

    hw2 has three times the weight, and is the same but for s02, who has an extension.
    """
    shutil.rmtree(course.root / "unmatched")
    shutil.copytree(course.source("hw1"), course.source("hw2"))
    (course.source("hw2") / "hw1.ipynb").rename(course.source("hw2") / "hw2.ipynb")
    course = edit_settings(
        course,
        "[homework.hw2]",
        "[homework.hw2]\nweight = 3\ndue = 2026-04-01 12:00:00\n"
        "entry.toy = {baseline = 0.3, full = 0.2}\nextensions.s02 = 2999-01-01 12:00:00",
    )
    release(course, "hw2")
    mark_by_hand(course, 2)
    return course


def percents(course, **options):
    return {t.student: (t.percent, t.status) for t in term_totals(course, **options)}


def test_totals_by_hand(term):
    blank = (None, "unfinished")
    assert percents(term)["007"] == blank  # hw2 is due, and has not been collected
    folder = term.submitted("hw2", "007")
    write(folder, {"timestamp.txt": "2026-03-30 12:00:00 UTC"})
    shutil.copy(term.submitted("hw1", "007") / "entry.zip", folder)
    assert percents(term)["007"] == blank  # not graded
    grade(term, "hw2", isolate=False)  # the entry alone earns 10 of 20
    assert percents(term) == {
        "007": ((90 + 3 * 50) / 4, "final"),
        "s02": (52.5, "so far"),
        "s03": (2.5, "final"),
        "s04": (2.5, "final"),
        "s05": (0, "final"),
    }
    done = export(term, totals=True)
    rows = list(csv.DictReader(io.StringIO(done.path.read_text("utf-8-sig"))))
    keys = ("total_percent", "percent:hw1 (weight 1)", "percent:hw2 (weight 3)", "not_due")
    assert [[row[key] for key in keys] for row in rows[:2]] == [
        ["60", "90", "50", ""],
        ["52.5", "52.5", "", "hw2"],
    ]
    assert "hw1: nothing was handed in, which counts as 0: s05." in done.warnings
    sheet = openpyxl.load_workbook(export(term, totals=True, output=term.root / "t.xlsx").path)
    assert [sheet.active[place].value for place in ("A2", "F2")] == ["007", 60]

    later = edit_settings(term, "due = 2026-04-01", "due = 2998-04-01")
    assert percents(later)["007"] == (90, "so far")
    assert percents(edit_settings(term, "weight = 3", "weight = 0"))["007"] == (90, "final")


def test_a_total_waits_for_marks_and_for_files_without_an_owner(course):
    blank = (None, "unfinished")
    assert [percents(course)[id_] for id_ in ("007", "s03", "s05")] == [blank] * 3
    assert percents(course, missing_as_zero=True)["s05"] == (0, "final")
    assert percents(course, unfinished="provisional")["007"] == (80, "provisional")
    assert percents(course, unfinished="zero")["007"] == (80, "final")
    assert "--assign" in next_steps(course, "hw1")[0].command


@pytest.mark.parametrize(
    ("text", "column", "who", "expected"),
    [
        (CANVAS, "HW 10", "One, Zoë", "4.5"),
        (MOODLE, None, "Zoë One", "90"),
        (BLACKBOARD, "HW1", "Zoë", "18"),
    ],
)
def test_totals_go_into_a_platforms_file(course, tmp_path, text, column, who, expected):
    mark_by_hand(course, 2)
    (theirs := tmp_path / "theirs.csv").write_text(text, encoding="utf-8")
    if column:
        with pytest.raises(InputError, match="--column"):
            export(course, totals=True, gradebook=theirs)
    written = export(course, totals=True, gradebook=theirs, column=column).path
    (row,) = (r for r in csv.reader(io.StringIO(written.read_text("utf-8-sig"))) if who in r)
    assert expected in row


@pytest.mark.parametrize("totals", [False, True])
def test_an_export_brings_formgraders_marks_to_the_feedback(course, totals):
    mark_by_hand(course, 2)
    export(Course(course.root), totals=totals)
    assert points(course.feedback("hw1", "007").read_text("utf-8")) == 18


@pytest.mark.thorough
def test_a_disk_without_room_gives_a_message_and_keeps_the_old_file(course):
    pytest.importorskip("resource")
    (target := course.root / "old.xlsx").write_text("old")
    program = (
        "import resource, sys; from fslib.cli import main; sys.dont_write_bytecode = True; "
        "resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300)); sys.exit(main(sys.argv[1:]))"
    )
    arguments = ["course", "export", "--course", course.root, "-o", target]
    ran = subprocess.run(
        [sys.executable, "-c", program, *arguments], capture_output=True, text=True
    )
    assert ran.returncode == 2 and "Traceback" not in ran.stderr, ran.stderr
    assert target.name in ran.stderr and target.read_text() == "old"
