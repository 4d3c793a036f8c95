"""The website's database decides which entry is final, for the website and for the grader."""

import hashlib
import io
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from fslib.challenge import Entry
from fslib.errors import InputError
from fslib.grader import Course, FinalEntries
from fslib.server import Site
from tests.server.helpers import (
    STUDENTS,
    configure,
    graded_zip,
    noisy,
    set_clock,
    set_rubric,
    words,
)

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


def test_a_database_of_format_1_opens_whole(folder, course):
    """The fixture was written by the first release, for `small_course`. Never regenerate it."""
    with closing(sqlite3.connect(shutil.copy(FORMAT_1, folder / "secret"))) as db:
        aliases = dict(db.execute("SELECT id, alias FROM accounts"))
        owned = "SELECT student, number, {} FROM entries JOIN {} ON entry = id"
        zips = db.execute(owned.format("received, name, zip", "files")).fetchall()
        told = db.execute(owned.format("dataset, ber, improved, n_features", "answers")).fetchall()
        results = db.execute(owned.format("dataset, ber, auc", "results")).fetchall()
    assert (len(zips), len(told), len(results)) == (3, 5, 4)
    site = Site(folder)
    assert site.accounts.by_token("vfsg7-8t9d8-y5pmu-6haan-mwubd") == A
    assert {name: account.alias for name, account in site.members.items()} == aliases
    for student, number, *stored in zips:
        receipt = site.receipts(student, "project")[number - 1]
        assert [receipt.received, receipt.name, site.download(student, "project", number)] == stored
    for student, number, name, *stored in told:
        answer = site.receipts(student, "project")[number - 1].answers[name]
        assert [answer.ber, answer.improved, answer.n_features] == stored
    for student, _, name, *stored in results:
        rows = {row.alias: [row.ber, row.auc] for row in site.board("project", name).rows}
        assert rows[aliases[student]] == stored
    assert site.is_closed("project") and graded_zip(site, A) == site.download(A, "project", 2)
    with closing(sqlite3.connect(folder / "secret" / "website.db")) as db:
        assert db.execute("PRAGMA foreign_key_check").fetchall() == []

    site.reopen("project", everyone=True)  # format 1 does not say who has seen their score
    with pytest.raises(InputError, match="fixed"):
        site.mark_final(A, "project", 1)
    assert site.submit(C, "project", noisy(course, 0.0)).number == 1
    configure(site, "ladder = true", "ladder = false")  # format 1 kept the BER rounded
    exact = course.score(Entry.read(io.BytesIO(graded_zip(site, A))), "rare", "website").ber
    assert site.receipts(A, "project")[1].answers["rare"].ber == round(exact, 6) != round(exact, 3)


@pytest.mark.parametrize("has_database", [True, False])
def test_nothing_in_the_folder_final_is_lost(folder, course, has_database):
    if has_database:
        shutil.copy(FORMAT_1, folder / "secret")
    left = {A: b"not a zip", C.upper(): noisy(course, 0.0), "left-the-class": noisy(course, 0.1)}
    for student, content in left.items():
        leave_in_final(folder, student, content)
    finals = FinalEntries(Course(folder), "project")
    before = {student: finals.of([student]).read() for student in finals.students()}
    site = Site(folder)
    assert {student: graded_zip(site, student) for student in before} == before and len(before) == 3
    assert (before[A] == left[A]) != has_database
    (receipt,) = site.receipts(C, "project")
    assert receipt.final and site.board("project").rows[0].ber == 0
    kept = folder.glob("backups/format-1/final/*/project/entry.zip")
    assert {path.parts[-3]: path.read_bytes() for path in kept} == left
    assert not (folder / "final").exists()


def test_the_page_and_the_grader_agree_after_a_backup_is_restored(site, course, first, tmp_path):
    first.upload(noisy(course, 0.2))
    backup = shutil.copy(database := site.course.secret / "website.db", tmp_path)
    first.upload(noisy(course, 0.1), final="on")
    assert graded_zip(site, A) == noisy(course, 0.1)
    shutil.copy(backup, database)
    assert "marked no entry final" in first.get("/").text and graded_zip(site, A) is None


def test_the_grader_is_told_when_the_entry_was_marked(site, course, monkeypatch):
    set_clock(monkeypatch, "2026-03-01T10:00+00:00")
    site.submit(A, "project", noisy(course, 0.2))
    for hour in (11, 12):  # marking it a second time changes nothing
        set_clock(monkeypatch, f"2026-03-01T{hour}:00+00:00")
        site.mark_final(A, "project", 1)
        assert FinalEntries(site.course, "project").of([A]).marked.hour == 11


def test_an_id_in_another_letter_case_is_the_same_account(site, course, first):
    first.upload(noisy(course, 0.2), final="on")
    alias = site.members[A].alias
    (site.course.root / "roster.csv").write_text(f"id\n{A.upper()}\n{B}\n")
    assert FinalEntries(site.course, "project").students() == [A.upper()]
    page = words(first.get("/"))
    assert f"You are {alias}" in page and "Entry 1 is your final entry" in page
    assert first.api("/entries", noisy(course, 0.1)).json["number"] == 2


def test_two_spellings_of_an_id_in_format_1_become_one_account(folder):
    with closing(sqlite3.connect(shutil.copy(FORMAT_1, folder / "secret"))) as db, db:
        db.execute("INSERT INTO accounts VALUES (?, 'Teal Heron', NULL)", [A.upper()])
        db.execute("UPDATE entries SET student = ?, number = 1 WHERE id = 3", [A.upper()])
        db.execute("INSERT INTO finals VALUES ('project', ?, 3)", [A.upper()])
    (folder / "roster.csv").write_text(f"id\n{A.upper()}\n")
    before = FinalEntries(Course(folder), "project").of([A])
    site = Site(folder)
    assert [r.final for r in site.receipts(A.upper(), "project")] == [False, False, True]
    assert graded_zip(site, A) == before.read()
    assert site.accounts.by_token("vfsg7-8t9d8-y5pmu-6haan-mwubd") == A.upper()


def test_a_team_shares_its_entries_its_quota_and_its_choice(site, course, first, second):
    (site.course.root / "roster.csv").write_text(f"id,team\n{A},red\n{B},red\n{C},\n")
    set_rubric(site, "teams = true")
    first.upload(noisy(course, 0.1), final="on")
    page = words(second.upload(noisy(course, 0.3)))
    assert "Entry 2 is saved" in page and "No clear gain" in page and "3 of 5 uploads" in page
    assert "Entry 1 is your final entry" in page and f"Team red ({A}, {B})" in page
    assert site.submit(B, "project", noisy(course, 0.1)).repeated
    second.post("/project/final", number=2)
    assert graded_zip(site, A, B) == first.get("/project/entries/2.zip").data == noisy(course, 0.3)
    (row,) = site.board("project").rows
    assert row.alias not in [account.alias for account in site.members.values()]
    assert f"{row.alias} (you)" in words(first.get("/project/leaderboard"))
    assert (site.receipts(C, "project"), site.uploads_left(C, "project")) == ([], 5)

    site.submit(C, "project", noisy(course, 0.0), final=True)  # later, and then C joins them
    (site.course.root / "roster.csv").write_text(f"id,team\n{A},red\n{B},red\n{C},red\n")
    assert "Entry 2 is your final entry" in first.get("/").text
    assert graded_zip(site, A, B, C) == noisy(course, 0.3)
    site.close("project")
    second.get("/")
    site.reopen("project", everyone=True)
    with pytest.raises(InputError, match="fixed"):  # a teammate has seen the score
        site.mark_final(A, "project", 1)
