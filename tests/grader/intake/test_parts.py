"""A notebook, an entry and a poster that arrive in separate hand-ins."""

from datetime import datetime

import pytest

from fslib.grader import collect
from fslib.grader._intake._submission import read_receipt
from tests.grader.intake.helpers import ENTRY, make_course, work, write, zipped

ROSTER = "id,Team\nann,A\nbob,A\ncy,A\n"
SETTINGS = """\
teams = true
due = 2026-03-05 17:00:00
[homework.hw1.entry.madelon]
[late]
per_day = 0.1
"""
BETTER = zipped({"madelon_test.resu": "1\n1\n"})
NOTEBOOK, POSTER = {"hw1.ipynb": work("a")}, {"poster.pdf": b"%PDF"}
FIRST_ENTRY, SECOND_ENTRY = {"entry.zip": ENTRY}, {"entry.zip": BETTER}


def collected(tmp_path, *hand_ins):
    """Collect (student, day, files), and return the team's folder, its receipt and the flags."""
    course = make_course(tmp_path / "course", SETTINGS, ROSTER)
    download = {
        f"HW1_{student}_attempt_2026-03-{day:02}-12-00-00_{name}": content
        for student, day, files in hand_ins
        for name, content in files.items()
    }
    found = collect(course, "hw1", write(tmp_path / "download.zip", download))
    folder = course.submitted("hw1", "team-a")
    return folder, read_receipt(folder), " ".join(found.warnings)


def day_of(time):
    return datetime.fromisoformat(time).day


@pytest.mark.parametrize("senders", ["ann ann ann", "ann bob bob", "ann bob cy", "ann bob ann"])
@pytest.mark.parametrize("first", [NOTEBOOK, NOTEBOOK | FIRST_ENTRY], ids=["alone", "with-entry"])
def test_a_poster_does_not_push_out_the_entry_that_came_before_it(tmp_path, senders, first):
    hand_ins = zip(senders.split(), (1, 2, 3), (first, SECOND_ENTRY, POSTER), strict=True)
    folder, _, flags = collected(tmp_path, *hand_ins)
    for name, content in (NOTEBOOK | SECOND_ENTRY | POSTER).items():
        assert (folder / name).read_bytes() == content
    assert not flags


@pytest.mark.parametrize("sender", ["ann", "bob"])
@pytest.mark.parametrize("first", [{}, NOTEBOOK], ids=["without-notebook", "with-notebook"])
def test_a_corrected_notebook_keeps_the_latest_entry_and_the_poster(tmp_path, sender, first):
    hand_ins = ("ann", 1, first | FIRST_ENTRY | POSTER), ("ann", 2, first | SECOND_ENTRY)
    corrected = {"hw1.ipynb": work("b")}
    folder, receipt, _ = collected(tmp_path, *hand_ins, (sender, 7, corrected))
    for name, content in (corrected | SECOND_ENTRY | POSTER).items():
        assert (folder / name).read_bytes() == content
    assert (day_of(receipt["time"]), day_of(receipt["entry_time"])) == (7, 2)


def test_a_new_poster_replaces_the_old_one_whatever_its_name(tmp_path):
    new = NOTEBOOK | {"Poster_final.png": b"PNG"}
    folder, _, _ = collected(tmp_path, ("ann", 1, NOTEBOOK | POSTER), ("ann", 2, new))
    assert (folder / "Poster_final.png").exists() and not (folder / "poster.pdf").exists()


def test_all_that_a_partner_sent_is_joined_to_the_notebook(tmp_path):
    hand_ins = ("bob", 1, FIRST_ENTRY), ("bob", 2, SECOND_ENTRY), ("bob", 3, POSTER)
    folder, _, flags = collected(tmp_path, *hand_ins, ("ann", 4, NOTEBOOK))
    assert (folder / "entry.zip").read_bytes() == BETTER
    assert (folder / "poster.pdf").exists() and not flags


def test_a_late_entry_does_not_make_the_notebook_and_the_poster_late(tmp_path):
    hand_ins = ("ann", 1, NOTEBOOK), ("bob", 2, POSTER), ("ann", 7, FIRST_ENTRY)
    _, receipt, flags = collected(tmp_path, *hand_ins)
    assert (day_of(receipt["time"]), day_of(receipt["entry_time"])) == (2, 7)
    assert not flags


def test_a_late_notebook_replaces_no_entry(tmp_path):
    _, receipt, flags = collected(tmp_path, ("bob", 1, FIRST_ENTRY), ("ann", 7, NOTEBOOK))
    assert (day_of(receipt["time"]), day_of(receipt["entry_time"])) == (7, 1)
    assert not flags


@pytest.mark.parametrize(("late", "key"), [(POSTER, "time"), (SECOND_ENTRY, "entry_time")])
def test_a_late_part_that_costs_punctual_work_its_points_is_flagged(tmp_path, late, key):
    _, receipt, flags = collected(tmp_path, ("ann", 1, NOTEBOOK | FIRST_ENTRY), ("bob", 7, late))
    assert day_of(receipt[key]) == 7
    assert "A late hand-in replaced an earlier one" in flags


@pytest.mark.parametrize(("sender", "day"), [("bob", 2), ("cy", 4)])
def test_a_poster_does_not_hide_who_sent_different_notebooks(tmp_path, sender, day):
    hand_ins = ("bob", 1, {"hw1.ipynb": work("b")}), ("ann", 3, NOTEBOOK), (sender, day, POSTER)
    folder, _, flags = collected(tmp_path, *hand_ins)
    assert (folder / "hw1.ipynb").read_bytes() == work("a")
    assert "bob and ann handed in different work, and that of ann counts" in flags


@pytest.mark.parametrize(("early", "late"), [("time", "entry_time"), ("entry_time", "time")])
def test_an_entry_has_its_own_time_whatever_its_name(tmp_path, early, late):
    parts = {"time": NOTEBOOK, "entry_time": {"madelon.zip": ENTRY}}
    _, receipt, _ = collected(tmp_path, ("ann", 1, parts[early]), ("bob", 7, parts[late]))
    assert (day_of(receipt[early]), day_of(receipt[late])) == (1, 7)


def test_a_zip_of_figures_does_not_push_out_the_entry(tmp_path):
    figures = {"figures.zip": zipped({"curve.png": b"PNG"})}
    folder, _, flags = collected(tmp_path, ("ann", 1, NOTEBOOK | FIRST_ENTRY), ("ann", 2, figures))
    assert (folder / "entry.zip").read_bytes() == ENTRY
    assert (folder / "figures.zip").exists() and not flags
