import csv
import io

import openpyxl
import pytest

from fslib.cli import main
from fslib.errors import InputError
from fslib.grader import collect, export, grade, release
from fslib.grader._running import _job
from tests.grader import helpers
from tests.grader.intake.helpers import write
from tests.grader.outputs.conftest import mark_by_hand

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,HW 10 (71),Homework 1: powers (72),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,20.00,(read only)
"One, Zoë",51,007,,A,4.00,,80
"Two, Student",52,,s02,A,,,
"Twin, Student",53,,s03,A,,,
"Twin, Student",54,,s04,A,,,
"Five, Student",55,,s05,A,,,
"Student, Test",59,,9f3c,A,,,
"""
MOODLE = """\
Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (grade),Feedback
Participant 81,Student Twin,twin.b@example.org,Submitted,,100.00,-,
Participant 82,Student Twin,twin.a@example.org,Submitted,,100.00,-,
Participant 83,Zoë One,zoe@example.org,Submitted,,100.00,-,"Well  done.
See me."
Participant 84,Student Two,two@example.org,Submitted,,100.00,-,
"""
BLACKBOARD = """\
"Last Name"\t"First Name"\t"Username"\t"Last Access"\t"HW1 [Total Pts: 20 Score] |123456"
"One"\t"Zoë"\t"007"\t""\t"Needs Grading"
"Twin"\t"Student"\t"s03"\t""\t"Needs Grading"
"Twin"\t"Student"\t"s04"\t""\t""
"""


def rows(text, delimiter=","):
    return list(csv.reader(io.StringIO(text), delimiter=delimiter))


def table(course, unfinished="zero", **options):
    text = export(course, unfinished=unfinished, **options).path.read_text(encoding="utf-8-sig")
    return {row["student_id"]: row for row in csv.DictReader(io.StringIO(text))}


def fill(course, text, saved_as="utf-8", delimiter=",", unfinished="zero", **options):
    path = course.root.parent / "theirs.csv"
    path.write_bytes(text.encode(saved_as))
    done = export(course, "hw1", gradebook=path, unfinished=unfinished, **options)
    assert path.read_bytes() == text.encode(saved_as)
    return rows(done.path.read_text(encoding="utf-8-sig"), delimiter), "\n".join(done.warnings)


def with_column(table, kept, column, values):
    for row, value in zip(table[-len(values) :], values, strict=True):
        row[column] = value
    return [[row[j] for j in sorted({*kept, column})] for row in table]


def test_an_unmarked_answer_leaves_the_grade_blank_by_default(course):
    row = table(course, None)["007"]
    assert [row[key] for key in ("score", "raw_score", "points:test-square")] == ["", "", ""]
    assert (row["unmarked"], row["unfinished"]) == ("1", "1 written answer is not marked yet")
    filled, warnings = fill(course, CANVAS, unfinished=None)
    assert [row[5] for row in filled[3:7]] == ["", "", "", "0"] and "--provisional" in warnings
    row = table(course, "provisional")["007"]
    assert (row["status"], row["score"], row["points:why"]) == ("provisional", "16", "")


@pytest.mark.parametrize("unfinished", ["wait", "provisional", "zero"])
def test_a_grade_that_waits_for_a_time_is_never_exported(course, tmp_path, unfinished):
    book = (course.submitted("hw1", "s04") / "hw1.ipynb").read_bytes()
    collect(course, "hw1", write(tmp_path / "late", {"fivestudent_LATE_55_901_hw1.ipynb": book}))
    grade(course, "hw1", isolate=False, students=["s05"])
    assert table(course, unfinished, missing_as_zero=True)["s05"]["score"] == ""
    assert "--received): s05" in fill(course, CANVAS, unfinished=unfinished)[1]


def test_only_a_real_zero_is_a_zero(course):
    assert {id_: (row["status"], row["score"]) for id_, row in table(course).items()} == {
        "007": ("graded", "16"),
        "s02": ("graded", "9"),
        "s03": ("unreadable", ""),
        "s04": ("graded", "0"),
        "s05": ("missing", ""),
    }
    found = table(course, missing_as_zero=True)
    assert (found["s03"]["score"], found["s05"]["score"]) == ("", "0")
    assert (found["s02"]["raw_score"], found["s02"]["late_submission_penalty"]) == ("12", "3")
    assert (found["s02"]["points:test-square"], found["s02"]["points:why"]) == ("0", "0")


def test_a_changed_or_failed_run_does_not_export_its_old_score(course, monkeypatch):
    (course.submitted("hw1", "007") / "util.py").write_text("x = 1", encoding="utf-8")
    assert [table(course)["007"][key] for key in ("status", "score")] == ["pending", ""]

    def fail(*_, **__):
        raise OSError("the machine broke")

    monkeypatch.setattr(_job, "Session", fail)
    grade(course, "hw1", isolate=False)
    row = table(course, missing_as_zero=True)["007"]
    assert (row["status"], row["score"]) == ("failed", "") and "broke" in row["needs_a_look"]


def test_manual_marks_count_and_text_stays_text(course, tmp_path):
    mark_by_hand(course, 2.5, comment="Good;=2+2\nsee me")
    row = table(course)["007"]
    assert (row["score"], row["first_name"], row["last_name"]) == ("18.5", "Zoë", "'=1+1")
    assert row["comments"] == "why: Good;=2+2\nsee me"
    page = openpyxl.load_workbook(export(course, output=tmp_path / "g.xlsx").path).active
    assert [(page[at].value, page[at].data_type) for at in ("B2", "C2", "G2")] == [
        ("007", "s"),
        ("=1+1", "s"),
        (18.5, "n"),
    ]


def test_canvas_gets_only_the_ids_and_our_column(course):
    filled, warnings = fill(course, CANVAS)
    expected = with_column(rows(CANVAS), range(5), 6, ["16", "9", "", "0", "", ""])
    expected[2][0] = "Points Possible"
    assert filled == expected
    assert "no grade (unreadable): s03" in warnings and "count as 0" in warnings
    assert "files were given to no student: scan.pdf" in warnings


def test_canvas_with_semicolons_an_excuse_and_an_old_value(course):
    text = (
        "Student;ID;SIS Login ID;Section;hw1 (72)\nPoints Possible;;;;10,00\n"
        "A;51;007;A;EX\nB;52;s02;A;\nC;53;s03;A;0,00\nD;54;new;A;\n"
    )
    filled, warnings = fill(course, text, delimiter=";")
    assert [row[4] for row in filled[2:]] == ["EX", "4,5", "0,00", ""]
    assert "old value stays: s03 (0,00)" in warnings and "left alone: D." in warnings
    assert "NOT exported, since the file has no row, or several, for: s04" in warnings


def test_moodle_is_scaled_and_its_comments_are_not_sent_back(course):
    filled, warnings = fill(course, MOODLE, "utf-8-sig", to="moodle")
    assert filled == with_column(rows(MOODLE), (0, 1, 2, 6), 4, ["0", "", "80", "45"])
    assert "scaled from 20 points to the platform's maximum: 100" in warnings


def test_namesakes_are_filled_only_by_the_number_that_they_were_collected_under(course):
    text = "ID,Name,Bewertung,Bestwertung\n" + "".join(
        f'Teilnehmer/in{number},Student Twin,,"20,00"\n' for number in (81, 82)
    )
    assert [row[2] for row in fill(course, text)[0][1:]] == ["", ""]
    notebook = (course.submitted("hw1", "s04") / "hw1.ipynb").read_bytes()
    download = {"Student Twin_82_assignsubmission_file/hw1.ipynb": notebook}
    collect(course, "hw1", write(course.root.parent / "m", download), assign={"82": "s04"})
    grade(course, "hw1", isolate=False)
    assert [row[2] for row in fill(course, text)[0][1:]] == ["", "0"]


def test_blackboard_from_its_tab_separated_file(course):
    filled, _ = fill(course, BLACKBOARD, "utf-16")
    assert filled == with_column(rows(BLACKBOARD, "\t"), range(3), 4, ["16", "Needs Grading", "0"])


def test_a_gradebook_in_another_code_page(course):
    text = CANVAS.replace("Two, Student", "Dvořák, Student")
    assert "--encoding" in fill(course, text, "cp1250")[1]
    filled, warnings = fill(course, text, "cp1250", encoding="cp1250")
    assert filled[4][0] == "Dvořák, Student" and "--encoding" not in warnings


def test_the_column_can_be_named(course):
    text = CANVAS.replace("Homework 1: powers", "Powers")
    with pytest.raises(InputError, match=r"no column for hw1.*'Powers \(72\)'"):
        fill(course, text)
    assert fill(course, text, column="powers")[0][3][5:] == ["16"]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (CANVAS.replace("HW 10", "HW 1 retry"), {}, "could be any of"),
        (CANVAS, {"to": "moodle"}, "a file of canvas"),
        (CANVAS.replace("20.00", "1.000"), {}, "not a plain number"),
        (CANVAS, {"column": "ID"}, "no column for 'ID'"),
        (MOODLE.replace("Maximum Grade", "Scale"), {}, "has a scale"),
        ("id,hw1\n007,\n", {}, "is not Canvas's gradebook"),
    ],
    ids=range(6),
)
def test_a_doubtful_gradebook_is_refused(course, text, options, message):
    with pytest.raises(InputError, match=message):
        fill(course, text, **options)


def test_the_command(course, capsys):
    def command(*more):
        status = main(["course", "export", *map(str, more), "--course", str(course.root)])
        return status, "".join(capsys.readouterr())

    status, text = command()
    assert status == 0 and "grades.csv: 1 grade in 5 rows" in text
    assert "PROVISIONAL grades" in command("--provisional")[1]
    assert "grades.csv: 3 grades in 5 rows" in command("--unmarked-as-zero")[1]
    for arguments, message in [
        (("--to", "canvas"), "--gradebook FILE"),
        (("hw2",), "has not been released"),
        (("-o", course.root / "roster.csv"), "not written over"),
        (("-o", course.settings_file), "ends in .csv or .xlsx"),
        (("-o", course.release("hw1") / "grades.csv"), "students receive"),
    ]:
        status, text = command(*arguments)
        assert status == 2 and message in text


def test_a_platform_gets_no_grade_of_a_student_who_can_still_change_their_entry(tmp_path):
    course = helpers.light_course(tmp_path / "course")
    due = "due = 2026-03-01 17:00:00\nextensions = { longer = 2099-01-01 12:00:00 }\n"
    course = helpers.edit_settings(course, "[homework.light]\n", f"[homework.light]\n{due}")
    release(course, "light")
    for student in ("done", "longer"):
        helpers.hand_in(course, student, entry=helpers.perfect_entry(course))
    grade(course, "light")
    rows = "Student,ID,SIS Login ID,Section,light (17)\nOne,1,done,A,\nTwo,2,longer,A,\n"
    (canvas := tmp_path / "canvas.csv").write_text(rows, encoding="utf-8")
    for options in ({"homework": "light"}, {"totals": True, "column": "light (17)"}):
        written = export(course, gradebook=canvas, unfinished="zero", **options)
        done, longer = written.path.read_text("utf-8").splitlines()[-2:]
        assert float(done.split(",")[-1]) > 0 and longer.endswith(",")
        assert any("no grade yet for longer" in warning for warning in written.warnings)
