"""Deadlines, extensions, closing and reopening, as the students and the instructor see them."""

import re

import pytest

from fslib.errors import InputError
from fslib.grader import Course, Deadlines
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
BEFORE, AFTER = "2026-03-01T12:00+00:00", "2026-03-02T12:00+00:00"


@pytest.fixture(autouse=True)
def _deadline(site, monkeypatch):
    set_clock(monkeypatch, BEFORE)
    set_rubric(site, "due = 2026-03-01 17:00:00")


def test_unmarking_after_the_deadline_asks_first(site, course, first, monkeypatch):
    first.upload(noisy(course, 0.2), final="on")
    set_clock(monkeypatch, AFTER)
    assert "Unmark entry 1 for good?" in first.post("/project/final", withdraw=1).text
    assert graded_zip(site, A)
    first.post("/project/final", withdraw=1, confirmed=1)
    assert graded_zip(site, A) is None


def test_what_is_said_near_and_after_the_deadline_is_true(
    site, course, first, instructor, monkeypatch
):
    configure(site, "uploads_per_day = 5", "uploads_per_day = 1")
    page = words(first.upload(noisy(course, 0.2)))
    assert "no more before your deadline" in page and "midnight" not in page
    site.extend(A, "project", "2026-03-02 06:00")
    assert "more from midnight" in first.get("/").text
    set_clock(monkeypatch, AFTER)
    for page in (first.get("/"), first.get("/project/leaderboard"), instructor.get("/")):
        assert '<span class="tag">Deadline passed</span>' in page.text
        assert not re.search("Open|midnight|Mark final", words(page))


def test_an_extension_from_the_class_page_reaches_the_website_and_the_grader(
    site, course, first, instructor, monkeypatch
):
    configure(site, 'timezone = "UTC"', 'timezone = "Europe/Zurich"')
    set_clock(monkeypatch, AFTER)
    page = words(instructor.get("/"))
    assert "Sun 1 Mar 2026, 17:00 CET" in page and "Nobody has an extension" in page
    for until, cause in (("2026-02-01T10:00", "of the whole class"), ("soon", "is not a time")):
        assert cause in instructor.post("/project/extension", student=A, until=until).text
    for day in (5, 3):  # the second replaces the first
        page = instructor.post("/project/extension", student=A, until=f"2026-03-0{day}T09:30")
    assert f"{A} Runninguntil Tue 3 Mar 2026, 09:30 CET" in words(page)
    extensions = Deadlines(Course(site.course.root), "project").extensions
    assert {s: due.isoformat() for s, due in extensions.items()} == {A: "2026-03-03T08:30:00+00:00"}
    assert f"[homework.project.extensions]\n{A} = 2026" in site.course.settings_file.read_text()
    assert "Entry 1 is saved" in first.upload(noisy(course, 0.2)).text


@pytest.mark.parametrize(
    ("old", "written"),
    [
        ("due =", "extensions = {{ {id} = 1, student-002 = 2 }}\n{old}"),
        ("due =", "extensions.{id} = 1\nextensions.student-002 = 2\n{old}"),
        ("due =", 'extensions.student-002 = 2\nextensions."{id}" = 1\n{old}'),
        ("[datasets.even]", "[homework.project.extensions]\n{id} = 1\nstudent-002 = 2\n{old}"),
    ],
)
def test_an_extension_replaces_one_however_it_was_written(site, old, written):
    (site.course.root / "roster.csv").write_text(f"id\nann.lee\n{B}\n")
    configure(site, f"\n{old}", "\n" + written.format(id="Ann.Lee", old=old))
    site.extend("ann.lee", "project", "2026-03-09 17:00")
    extensions = Deadlines(Course(site.course.root), "project").extensions
    assert {student: due.day for student, due in extensions.items()} == {"ann.lee": 9, B: 3}


def test_closing_names_those_whose_extension_runs(site, instructor, monkeypatch):
    site.extend(B, "project", "2026-03-04 17:00")
    site.extend(C, "project", "2026-03-02 06:00")
    set_clock(monkeypatch, AFTER)
    with pytest.raises(InputError, match=f"still running: {B}\\."):
        site.close("project")
    question = instructor.post("/project/state", state="closed")
    assert f"{B}, until Wed 4 Mar" in words(question) and C not in words(question)
    assert not site.is_closed("project")
    named = re.findall(r'name="cut_off" value="(.*?)"', question.text)
    instructor.post("/project/state", state="closed", cut_off=named)
    assert site.is_closed("project")
    assert "Final ranks" in (site.course.root / "leaderboards" / "project.html").read_text()


@pytest.mark.parametrize("look", ["/project/entries", "/project/leaderboard", "json", None])
def test_reopening_for_one_student_leaves_the_others_choices_fixed(
    site, course, first, instructor, monkeypatch, look
):
    for student in (A, B):
        site.submit(student, "project", noisy(course, 0.3), final=True)
    set_clock(monkeypatch, AFTER)
    site.close("project")
    if look:
        first.api("/leaderboard") if look == "json" else first.get(look)
    page = instructor.post("/project/extension", student=B, until="2026-03-04T17:00").text
    assert "Reopen it" in page
    instructor.post("/project/state", state="open")
    assert site.submit(B, "project", noisy(course, 0.1), final=True).number == 2
    page = words(first.post("/project/final", withdraw=1, confirmed=1))
    assert "Nothing was changed" in page and "Unmark" not in page and graded_zip(site, A)
    site.extend(A, "project", "2026-03-04 17:00")
    site.reopen("project", everyone=True)
    assert first.api("/entries", noisy(course, 0.1)).status_code == (409 if look else 201)


def test_a_fault_in_the_settings_gets_a_banner_and_the_roster_still_holds(site, first, instructor):
    text = site.course.settings_file.read_text(encoding="utf-8")
    site.course.settings_file.write_text(text.replace("ladder = true", "ladder = maybe"), "utf-8")
    assert "fault" not in words(first.get("/"))
    assert re.search("1 fault course.toml: .*ladder = maybe", words(instructor.get("/")))
    (site.course.root / "roster.csv").write_text(f"id\n{B}\n")
    assert "Your token" in first.get("/").text and first.api("/entries").status_code == 401
    site.course.settings_file.write_text(text, encoding="utf-8")
    assert "fault" not in words(instructor.get("/"))


def test_the_extension_of_a_student_who_left_holds_up_nothing_else(site, first, instructor):
    for student in (A, B):
        site.extend(student, "project", "2026-03-04 17:00")
    (site.course.root / "roster.csv").write_text(f"id\n{B}\n{C}\n")
    assert re.search(f"'{A}' is not the id .* ignores that extension", words(instructor.get("/")))
    assert first.api("/entries").status_code == 401
    site.extend(C, "project", "2026-03-05 17:00")
    for each in (site, Site(site.course.root)):  # the server also starts with that fault
        assert [each.deadline(student, "project")[0].day for student in (B, C)] == [4, 5]


def test_a_new_token_is_asked_for_and_survives_a_reload(site, first, instructor):
    def states():
        return re.findall("In use|Not used yet|None", words(instructor.get("/")))

    assert states() == ["In use", "None", "None"]
    assert "stops working for good" in instructor.get(f"/project/token?student={A}").text
    assert site.accounts.by_token(first.token) == A
    page = instructor.post("/project/class", student=A)
    token = re.search(r'"issued">(.*?)<', page.text)[1]
    assert page.request.method == "GET" and token not in page.request.url
    assert token in instructor.get(page.request.full_path).text
    assert site.accounts.by_token(token) == A and states() == ["Not used yet", "None", "None"]


def test_the_final_ranks_have_a_winner_and_an_overall_place(site, course, first):
    for seed, student in enumerate(STUDENTS):  # equally good models
        site.submit(student, "project", noisy(course, 0.2, seed))
    site.close("project")
    rows = site.board("project").rows
    assert [(row.place, row.rank) for row in rows] == [(1, 1), (2, 1), (3, 1)]
    page = words(first.get("/project/leaderboard"))
    assert f"{rows[0].alias} wins. The next 2 entries are so close" in page
    (own,) = (row for row in rows if row.alias == site.members[A].alias)
    assert re.search(
        rf"Overall {own.ber:.2%} \S+ \S+ BER Place {own.place} ", words(first.get("/"))
    )


@pytest.mark.filterwarnings("ignore:Object of type")  # nbgrader's own
def test_an_extension_from_formgrader_holds_on_the_website(site, course, monkeypatch):
    from nbgrader.api import Gradebook

    with Gradebook(f"sqlite:///{site.course.gradebook}") as book:
        book.update_or_create_student(A)
        book.add_submission("project", A)
        book.grant_extension("project", A, days=2)
    site.refresh()
    set_clock(monkeypatch, AFTER)
    site.submit(A, "project", noisy(course, 0.2))
    with pytest.raises(InputError, match="deadline"):
        site.submit(B, "project", noisy(course, 0.2))
