"""A short term on Moodle, through the commands of the manual. The grades were worked out by hand.

Each homework has a test of the mean (4 points), a test of the spread (2) and a written answer (4).
hw1 also has an entry (10), and the project has an entry and a poster (10). A late day costs 10%.
"""

import csv
import io
import shlex
import zipfile
from contextlib import redirect_stdout
from datetime import datetime
from pathlib import Path

import pytest

from fslib.cli import main
from fslib.datasets import save_task
from fslib.grader import Course, init_course
from fslib.grader._release._master import dump
from tests.grader.helpers import (
    LIGHT,
    POSTER,
    add_homework,
    answered,
    edit_settings,
    mark,
    perfect_entry,
    toy_task,
)
from tests.grader.intake.helpers import write

pytestmark = [pytest.mark.thorough, pytest.mark.usefixtures("bubblewrap")]

GRADES = {
    "hw1": {
        "ann": 20,  # 4 + 2 + 4 + 10
        "bob": 15.2,  # (4 + 2 + 3 + 10) less 20%, for two late days
        "cy": 16,  # 4 + 0 + 2 + 10; as late as bob, but with an extension
        "di": 19,  # (4 + 2 + 4) less 10% for a late resubmission, + 10 for the entry sent in time
        "eve": None,  # nothing was handed in
    },
    "hw2": {
        "ann": 9,  # 4 + 2 + 3
        "bob": 10,  # 4 + 2 + 4
        "cy": 9,  # 4 + 2 + 1, and 2 after an appeal
        "di": 8,  # 4 + 0 + 4; the appeal is turned down
        "eve": 8,  # 4 + 2 + 2
    },
    "project": {
        "ann": 28,  # Team A: 4 + 2 + 4 + 10 + 8
        "bob": 25,  # the same, less an adjustment of 3
        "cy": 22.5,  # Team B: (4 + 2 + 3 + 10 + 6) less 10%: two late days, less di's extension
        "di": 22.5,
        "eve": 20,  # alone, and with no poster: 4 + 2 + 4 + 10 + 0
    },
}
TOTALS = {  # the percentages of hw1, hw2 and the project, with the weights 1, 1 and 2
    "ann": 94.17,  # (100 + 90 + 2 * 93.33) / 4
    "bob": 85.67,  # (76 + 100 + 2 * 83.33) / 4
    "cy": 80,  # (80 + 90 + 2 * 75) / 4
    "di": 81.25,  # (95 + 80 + 2 * 75) / 4
    "eve": 53.33,  # (0 + 80 + 2 * 66.67) / 4
}
NAMES = {"ann": "Ann Lee", "bob": "Bob Ray", "cy": "Cy Fox", "di": "Di Orr", "eve": "Eve Poe"}
TEAMS = {"ann": "Team A", "bob": "Team A", "cy": "Team B", "di": "Team B"}
WRONG = {"spread": "def spread(x):\n    return 3"}
RUBRICS = {
    "hw1": """
[datasets.toy]
file = "secret/toy.npz"
[homework.hw1]
due = 2026-03-01 12:00:00
entry.toy = {baseline = 0.25, full = 0.05}
extensions = {cy = 2}
""",
    "hw2": "[homework.hw2]\ndue = 2026-04-01 12:00:00",
    "project": """
[homework.project]
due = 2026-05-01 12:00:00
teams = true
weight = 2
entry.toy = {baseline = 0.25, full = 0.05}
extensions = {di = 1}
""",
}


def fslib(line):
    with redirect_stdout(io.StringIO()) as printed:
        assert main(["course", *shlex.split(line)]) == 0, printed.getvalue()
    return printed.getvalue()


def rows(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


class Moodle:
    """One assignment. Its participants have numbers from ``first`` on."""

    def __init__(self, course, homework, first):
        self.course, self.homework, self.work, self.times = course, homework, {}, {}
        self.numbers = dict(zip(NAMES, range(first, first + 5), strict=True))
        # As it may be in Moodle, each group's number is also that of someone in the other group.
        self.numbers |= {"Team A": self.numbers["cy"], "Team B": self.numbers["ann"]}

    def hand_in(self, sender, time, answers=None, **files):
        book = dump(answered(self.course, answers, homework=self.homework))
        folder = f"{NAMES.get(sender, sender)}_{self.numbers[sender]}_assignsubmission_file"
        files = {name.replace("_", "."): raw for name, raw in files.items()}
        for name, raw in (files | {f"{self.homework}.ipynb": book}).items():
            self.work[f"{folder}/{name}"] = raw
        self.times[sender] = f"{datetime.fromisoformat(time):%A, %d %B %Y, %I:%M %p}"

    def collect(self):
        lines = [
            "Identifier,Full name,Email address,Group,Grade,Maximum Grade,"
            "Last modified (submission),Last modified (grade)"
        ]
        top = {"hw1": 20, "hw2": 10, "project": 30}[self.homework]
        for id_, name in NAMES.items():
            team = TEAMS.get(id_, "") if self.homework == "project" else ""
            time = self.times.get(team or id_, "-")
            lines.append(
                f'Participant {self.numbers[id_]},{name},{id_}@example.org,{team},,{top},"{time}",-'
            )
        write(self.course.root.parent, {"worksheet.csv": "\n".join(lines)})
        write(self.course.root.parent / "download.zip", self.work)
        return fslib(f"collect {self.homework} ../download.zip --worksheet ../worksheet.csv")

    def give_back(self):
        """Return the grades and the feedback, check the grades, and return each student's page."""
        name, expected = self.homework, GRADES[self.homework]
        fslib(f"export {name} --gradebook ../worksheet.csv")
        assert f"course feedback {name}" in fslib("status")
        fslib(f"feedback {name} --worksheet ../worksheet.csv")
        filled = {row["Identifier"]: row["Grade"] for row in rows(f"exports/{name}-moodle.csv")}
        found = {id_: filled.get(f"Participant {self.numbers[id_]}") for id_ in NAMES}
        assert {id_: float(grade) if grade else None for id_, grade in found.items()} == expected
        pages = {}
        with zipfile.ZipFile(f"exports/{name}-feedback-moodle.zip") as archive:
            for id_ in (id_ for id_ in NAMES if expected[id_] is not None):
                folder = f"{NAMES[id_]}_{self.numbers[id_]}_assignsubmission_file"
                pages[id_] = archive.read(f"{folder}/{name}-feedback.html").decode()
                assert f'class="total">{expected[id_]:g} ' in pages[id_]
            assert len(archive.namelist()) == len(pages)
        return pages


def first_homework(course, entry):
    moodle = Moodle(course, "hw1", 11)
    moodle.hand_in("ann", "2026-03-01 11:00", entry_zip=entry)
    moodle.hand_in("di", "2026-03-01 11:30", WRONG | {"why": "I am not sure."}, entry_zip=entry)
    assert "Nothing yet from 3" in moodle.collect() and "course grade hw1" in fslib("status")
    fslib("grade hw1")
    mark(course, "ann", "why", 4, homework="hw1")
    mark(course, "di", "why", 1, "Say more.", homework="hw1")

    moodle.hand_in("di", "2026-03-02 09:00", entry_zip=entry)
    moodle.hand_in("bob", "2026-03-03 09:00", entry_zip=entry)
    moodle.hand_in("cy", "2026-03-03 09:00", WRONG, entry_zip=entry)
    assert "2 new, 1 changed, 1 unchanged" in moodle.collect()
    fslib("grade hw1")
    assert "under Manual Grading: bob, cy, di." in fslib("status")
    for student, points in {"bob": 3, "cy": 2, "di": 4}.items():
        mark(course, student, "why", points, homework="hw1")
    assert "Say more." not in moodle.give_back()["di"]
    assert 'why: 1 of 4, by hand, "Say more."' in fslib("history hw1 di")
    assert "Handed in: 2026-03-02 09:00:00 UTC." in fslib("history hw1 di")


def second_homework(course):
    moodle = Moodle(course, "hw2", 21)
    for student in NAMES:
        moodle.hand_in(student, "2026-04-01 10:00", WRONG if student == "di" else None)
    moodle.collect()
    fslib("grade hw2")
    for student, points in {"ann": 3, "bob": 4, "cy": 1, "di": 4, "eve": 2}.items():
        mark(course, student, "why", points, homework="hw2")
    fslib("export hw2 --gradebook ../worksheet.csv")

    assert fslib("history hw2 cy").endswith("why: 1 of 4, by hand\ncy has 7 of 10.\n")
    fslib('adjust hw2 cy 2 --reason "Appeal: your second sentence does give the reason."')
    fslib('adjust hw2 di 0 --reason "Appeal: the function returns 3 for every list."')
    assert "course export hw2" in fslib("status")
    fslib("grade hw2")
    pages = moodle.give_back()
    assert "+2 points: Appeal: your second" in pages["cy"] and "returns 3 for every" in pages["di"]
    assert "for cy: The grade is adjusted by +2 points" in fslib("history hw2 cy")


def project(course, entry):
    moodle = Moodle(course, "project", 31)
    moodle.hand_in("Team A", "2026-05-01 11:59", entry_zip=entry, poster_pdf=b"%PDF A")
    moodle.hand_in("Team B", "2026-05-02 18:00", entry_zip=entry, poster_pdf=b"%PDF B")
    moodle.hand_in("eve", "2026-04-30 09:00", entry_zip=entry)
    assert "graded alone: 'eve'" in moodle.collect()
    assert "asks for poster.pdf" in fslib("grade project")
    assert len(list(course.root.glob("records/project/runs/*/*.json"))) == 3
    for owner, why, poster in (("team-a", 4, 8), ("team-b", 3, 6), ("eve", 4, 0)):
        mark(course, owner, "why", why, homework="project")
        mark(course, owner, "poster", poster, homework="project")
    fslib('adjust project bob -3 --reason "You took no part in the poster."')
    pages = moodle.give_back()
    assert "no part" in pages["bob"] and "no part" not in pages["ann"]
    assert "the work of Team A: ann, bob" in pages["ann"]


def test_a_short_term(tmp_path, monkeypatch):
    course = init_course(tmp_path / "term", homework=[])
    monkeypatch.chdir(course.root)
    save_task(toy_task(), course.secret)
    people = "".join(f"{id_},{name},{id_}@example.org\n" for id_, name in NAMES.items())
    write(course.root, {"roster.csv": f"id,name,email\n{people}"})
    no_entry = LIGHT.partition("%% markdown\n## The entry")[0]
    for name, text in {"hw1": LIGHT, "hw2": no_entry, "project": LIGHT + POSTER}.items():
        add_homework(course, name, text, RUBRICS[name])
    course = edit_settings(course, "per_day = 0.0", "per_day = 0.1")
    assert "course release hw1" in fslib("status")
    for name in GRADES:
        fslib(f"release {name}")
    perfect_entry(course).write(tmp_path / "entry.zip")
    entry = (tmp_path / "entry.zip").read_bytes()

    first_homework(course, entry)
    second_homework(course)
    project(course, entry)

    assert "course export --totals" in fslib("status")
    fslib("export --totals")
    assert {
        r["student_id"]: float(r["total_percent"]) for r in rows("exports/totals.csv")
    } == TOTALS
    assert "Nothing is left to do." in fslib("status")

    fslib("init ../next-year --from .")
    new = Course(tmp_path / "next-year")
    again = new.homework("project")
    assert (again.teams, again.weight, again.late_rules.per_day) == (True, 2, 0.1)
    assert (again.due, again.extensions) == (None, {})
    assert (new.secret / "seed").read_bytes() != (course.secret / "seed").read_bytes()
    own = "source/hw2/hw2.ipynb"
    assert (new.root / own).read_bytes() == (course.root / own).read_bytes()
    kept = b"".join(path.read_bytes() for path in new.root.rglob("*") if path.is_file())
    assert not any(text in kept for text in (b"Ann Lee", b"ann@", b"Team A", b"Appeal"))
    fslib("release hw2 --course ../next-year")
