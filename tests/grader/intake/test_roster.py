import openpyxl
import pytest

from fslib.cli import main
from fslib.errors import InputError
from fslib.grader._course._class_list import read_students
from fslib.grader._course._people import People, Student
from fslib.grader._course._roster import read_roster
from tests.grader.intake.helpers import ROSTER, make_course, work, write


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "list.csv").write_bytes(text.encode(encoding))
    return read_students(tmp_path / "list.csv")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (ROSTER, "utf-8-sig"),
        (ROSTER.replace(",", ";").replace("\n", "\r\n"), "cp1252"),
        (ROSTER.replace(",", "\t"), "utf-16"),
        ("Class list,,,\n,,,\n" + ROSTER + ",,,\nTotal,4,,\n", "utf-8"),
        (ROSTER.replace("id,first_name,last_name", " Student ID ,First Name,SURNAME"), "utf-8"),
        (ROSTER.replace("007", '="007"').replace("ë", "e\u0308"), "utf-8"),
        (ROSTER + ROSTER, "utf-8"),
    ],
    ids=["mark", "european", "unicode-text", "title-total", "headings", "zeros", "repeated"],
)
def test_ways_of_saving_read_alike(tmp_path, text, encoding):
    students = read(tmp_path, text, encoding)
    assert [student.id for student in students] == ["007", "s_02", "s03", "s04"]
    assert (students[0].name, students[0].email) == ("Zoë Student-Å", "zoe@example.org")


def test_a_workbook_keeps_the_zeros_that_it_shows(tmp_path):
    course = make_course(tmp_path, roster=None)
    assert read_roster(course) == []
    book = openpyxl.Workbook()
    book.active.append(["Name", "Student number"])
    book.active.append(["One, Student", 42])
    book.active["B2"].number_format = "00000"
    book.save(tmp_path / "roster.xlsx")
    assert read_roster(course) == [Student("00042", "Student", "One")]
    (tmp_path / "roster.csv").write_text(ROSTER, encoding="utf-8")
    with pytest.raises(InputError, match="Keep one"):
        read_roster(course)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Student,ID,SIS User ID,SIS Login ID,Section,hw1 (9)\n,,,,,Manual Posting\n"
            '    Points Possible,,,,,10\n"One, Student",51,0001,s1,A,\n"Two, Student",52,,,A,\n'
            '"Student, Test",99,,9f3c,A,\n',
            [
                Student("s1", "Student", "One", "", ("0001", "canvas:51")),
                Student("52", "Student", "Two", "", ("canvas:52",)),
            ],
        ),
        (
            "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung\n"
            "Teilnehmer/in71,Student One,s1@example.org,,\n",
            [Student("s1@example.org", "", "Student One", "s1@example.org", ("moodle:71",))],
        ),
        (
            "Last Name,First Name,Username,Student ID,Last Access\nOne,Student,s1,0001,\n",
            [Student("s1", "Student", "One", "", ("0001",))],
        ),
        (
            "First name,Last name,ID number,Email address\nStudent,One,,s1@example.org\n",
            [Student("s1@example.org", "Student", "One", "s1@example.org")],
        ),
        ("Student,ID,Section\nStudent One,0001,A\n", [Student("0001", "", "Student One")]),
        ("name,id,role\nSum,a,Student\nStaff,b,Teacher\n", [Student("a", "", "Sum")]),
        ("id\nsum\nmean\n", [Student("sum"), Student("mean")]),
    ],
    ids=["canvas", "moodle", "blackboard", "no-numbers", "not-canvas", "roles", "ids-like-totals"],
)
def test_the_platforms_own_lists(tmp_path, text, expected):
    assert read(tmp_path, text) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,name\n../up,A\n", "line 2: the id '../up' cannot name a folder"),
        ("id,name\nNUL,A\n", "cannot name a folder"),
        ("id,name\ns1,A\nS1,B\n", "line 3: the id 'S1' is also on line 2"),
        ("id,name\ns1,A\n,B\n", "line 3: the student has no id"),
        ("ID number,Email\n1,a@b.org\n,c@b.org\n", "line 3.*'ID number', or delete it.*'Email'"),
        ("id,name\n1.23457E+11,A\n", "rounded the id"),
        ("s1,A\ns2,B\n", "no column is headed id"),
        ("id,id\na,b\n", "two columns"),
        ("id,name\n", "lists no students"),
    ],
)
def test_a_doubtful_roster_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("id,name\ns1,A\ntotal,T. Otal\n", ["s1", "total"]),
        ("id,name\nTotal,Tom Otal\ns1,A\n", ["Total", "s1"]),
        ("id\ns1\ntotal\n", ["s1", "total"]),
        ("id,section\ns1,1\ntotal,2\n", ["s1", "total"]),
        ("name,id\nA,4711\nSum,4712\n", ["4711", "4712"]),
        ("id,name\ns1,A\ntotal,1\n", ["s1"]),
        ("name,id\nA,s1\nTotal,1\n", ["s1"]),
        ("id,name,hw1\ns1,A,3\nTotal,,3\nMean,,3.0\n", ["s1"]),
    ],
)
def test_a_student_called_total_is_not_a_summary(tmp_path, text, ids):
    assert [student.id for student in read(tmp_path, text)] == ids


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Dvořák", "cp1250"), ("Иванов", "cp1251"), ("王芳", "gbk"), ("Zoë", "mac_roman")],
)
def test_another_code_page_is_a_stated_guess_until_it_is_named(tmp_path, capsys, name, encoding):
    course = make_course(tmp_path / "course", roster=f"id,name\ns1,{name}\n".encode(encoding))
    download = write(tmp_path / "in", {f"{name}_7_assignsubmission_file/hw1.ipynb": work()})
    command = ["course", "collect", "hw1", str(download), "--course", str(course.root)]
    main(command)
    assert "--encoding" in "".join(capsys.readouterr())
    for options in (["--encoding", encoding], ["--encoding", encoding], []):
        assert main(command + options) == 0 and "--encoding" not in capsys.readouterr().out
        assert read_roster(course)[0].name == name and course.submitters("hw1") == ["s1"]


def test_finding_people():
    people = People(
        [Student("001", "Jörg", "Ødegård"), Student("s-1", "A", "B"), Student("s-10", "A", "B")]
    )
    for spelling in ("Jörg Ødegård", "odegardjorg", "Joerg_Odegard", "degrdjrg"):
        assert people.with_name(spelling) == {"001"}
    assert people.with_id("1") == {"001"}
    assert people.mentioned_in("version 1") == set()
    assert people.mentioned_in("from S-10 again") == {"s-10"}
    assert people.mentioned_in("a b") == {"s-1", "s-10"}
    assert people.mentioned_in("a b s-1") == {"s-1"}
