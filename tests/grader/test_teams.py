"""A team's work, from the exchange and the website to each member's grade."""

import csv

import pytest

from fslib.grader import adjust, collect, export, grade, results
from fslib.grader._release._master import dump
from fslib.server import Site
from tests.grader.helpers import (
    answered,
    edit_settings,
    gradebook_rows,
    hand_in,
    mark,
    perfect_entry,
    run_files,
)
from tests.grader.stock import Student, buttons, succeeded

pytestmark = [pytest.mark.thorough, pytest.mark.usefixtures("bubblewrap")]
ESSAY = " ".join(f"word{number}" for number in range(80))


@pytest.fixture
def course(light):
    (light.root / "roster.csv").write_text("id,team\nann,A\nbob,A\ncy,B\ndi,B\n", encoding="utf-8")
    return edit_settings(light, 'title = "A light homework"', "teams = true")


def totals(found):
    return {result.student: result.total for result in found}


def test_one_run_one_entry_and_one_mark_serve_all_members(course, tmp_path):
    hand_in(course, "ann", answered(course, {"why": ESSAY}))
    hand_in(
        course,
        "cy",
        answered(course, {"why": ESSAY, "spread": "spread = len"}),
        perfect_entry(course),
    )
    perfect_entry(course).write(tmp_path / "entry.zip")
    Site(course.root).submit("bob", "light", (tmp_path / "entry.zip").read_bytes(), final=True)
    found = grade(course, "light")
    assert [r.entry_source for r in found] == ["website"] * 2 + ["handed in"] * 2
    assert (
        set(run_files(course)) == {row[0] for row in gradebook_rows(course)} == {"team-a", "team-b"}
    )
    overview = (course.root / "overview" / "light.html").read_text(encoding="utf-8")
    leads = overview.partition("Similar work")[2].partition("Every student")[0]
    assert "team-a" in leads and "team-b" in leads and ">ann<" not in leads

    mark(course, "team-a", "why", 4)
    mark(course, "team-b", "why", 1)
    adjust(course, "light", "Team B", 1, "A good talk.")
    adjust(course, "light", "di", -2, "Absent.")
    assert totals(results(course, "light")) == {"ann": 20, "bob": 20, "cy": 16, "di": 14}
    table = csv.DictReader(export(course).path.read_text(encoding="utf-8-sig").splitlines())
    rows = [(row["student_id"], row["team"], row["adjustment"]) for row in table]
    assert rows[1:] == [("bob", "team-a", ""), ("cy", "team-b", "1"), ("di", "team-b", "-1")]

    teams = course.root / "teams" / "light.csv"
    teams.write_text("id,team\nann,A\nbob,A\ncy,C\ndi,A\n", encoding="utf-8")
    assert totals(results(course, "light")) == {"ann": 20, "bob": 20, "cy": None, "di": 18}
    ann, _, cy, _ = grade(course, "light")
    assert (ann.total, cy.team, cy.total, cy.unmarked) == (20, "team-c", 14, 1)
    assert {row[0] for row in gradebook_rows(course)} == {"team-a", "team-c"}


def test_each_member_who_used_the_exchange_fetches_their_own_page(course, tmp_path):
    with (course.root / "nbgrader_config.py").open("a", encoding="utf-8") as file:
        file.write("c.ExchangeCollect.check_owner = False  # all are one account here\n")
    formgrader = buttons(course.root)
    succeeded(formgrader.release_assignment("light"))
    students = [Student(course, tmp_path / name, "light") for name in ("ann", "bob")]
    for student in students:
        student.submit({"light.ipynb": dump(answered(course))})
    assert collect(course, "light", next(course.root.glob("exchange/*/inbound"))).new == ["team-a"]
    succeeded(formgrader.autograde("light", "team-a"))
    mark(course, "team-a", "why", 4)
    adjust(course, "light", "bob", -1, "Absent.")
    succeeded(formgrader.release_feedback("light"))
    assert [b"Absent." in student.feedback() for student in students] == [False, True]
