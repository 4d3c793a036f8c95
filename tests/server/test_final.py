"""The website's database decides which entry is final, for the website and for the grader."""

import hashlib
import shutil
from pathlib import Path

import pytest

from fslib.errors import InputError
from fslib.grader import Course, FinalEntries
from tests.server.helpers import STUDENTS

A, B, C = STUDENTS
FORMAT_1 = Path(__file__).parent / "format-1" / "website.db"


def leave_in_final(folder, student, content):
    (path := folder / "final" / student / "project" / "entry.zip").parent.mkdir(parents=True)
    path.write_bytes(content)


def test_the_grader_reads_a_course_of_format_1(folder):
    shutil.copy(FORMAT_1, folder / "secret")
    leave_in_final(folder, A, b"out of date")
    leave_in_final(folder, C, b"only here")
    (folder / "roster.csv").write_text(f"id\n{A.upper()}\n{B}\n{C}\n")
    finals = FinalEntries(Course(folder), "project")
    assert finals.students() == [A.upper(), C]
    entry = finals.of([A.upper()])
    assert entry.sha256 == hashlib.sha256(entry.read()).hexdigest()
    assert entry.sha256.startswith("9a011ab5") and entry.marked.year == 2026
    assert (finals.of([B]), finals.of([B, A])) == (None, entry)
    assert (finals.of([C]).read(), finals.of([C]).marked) == (b"only here", None)


def test_the_grader_does_not_take_a_damaged_database_for_an_empty_one(folder):
    (folder / "secret" / "website.db").write_bytes(b"Some other file. " * 100)
    with pytest.raises(InputError, match="unknown which entries are final"):
        FinalEntries(Course(folder), "project")
