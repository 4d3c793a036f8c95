"""A small generated class, taken through a real homework from release to feedback."""

import os
from pathlib import Path

import numpy as np
import tomlkit

from fslib._core.files import write_text
from fslib.challenge import Entry
from fslib.errors import InputError
from fslib.filters import Rank
from fslib.grader._course._folder import ENTRY, Course
from fslib.grader._pipeline._init import init_course
from fslib.grader._pipeline._release import release
from fslib.grader._pipeline._trials import variant
from fslib.grader._release._assignment import Assignment
from fslib.grader._release._master import dump

__all__ = ["HOMEWORK", "STUDENTS", "make_demo"]

HOMEWORK, DATA = "hw5", "gisette"
SIZES = {"n_train": 1000, "n_valid": 200, "n_test": 2000}
_SEED = 2003
#: What each generated student hands in.
STUDENTS = {
    "student-001": "beats the baseline",
    "student-002": "the baseline",
    "student-003": "a constant guess",
    "student-004": "an untouched notebook",
    "student-005": "the baseline, an unlikely claim, a renamed notebook",
    "student-006": "an entry and no notebook",
    "student-007": "a notebook cut off half-way",
    "student-008": "nothing",
}


def _small_course(folder: Path) -> Course:
    course = init_course(folder, homework=[HOMEWORK], seed=_SEED)
    document = tomlkit.parse(course.settings_file.read_text(encoding="utf-8"))
    document["course"]["title"] = "A generated class"  # type: ignore[index]
    document["grading"]["unfinished"] = "provisional"  # type: ignore[index]
    document.setdefault("datasets", {}).update({DATA: SIZES})
    write_text(course.settings_file, tomlkit.dumps(document))
    write_text(folder / "roster.csv", "\n".join(["id", *STUDENTS]) + "\n")
    return Course(folder)


def make_demo(folder: str | os.PathLike[str]) -> Course:
    """Make a course with small data, release one homework, and generate a class's hand-ins."""
    root = Path(folder)
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise InputError(f"{root} is not an empty folder. Name a new one for the demonstration.")
    course = _small_course(root)
    release(course, HOMEWORK)
    master = Assignment.read(course, HOMEWORK).notebooks[HOMEWORK]
    solved, blank = dump(variant(master)), dump(master.release)
    best, baseline = (Entry.read(course.scale_entry(HOMEWORK, p)) for p in ("full", "baseline"))
    constant, boastful = Entry(), Entry()
    for name, part in baseline.items():
        task, guess = course.task(name), part.labels["test"]
        constant.add_predictions(task, test=np.ones_like(guess))
        boastful.add_predictions(task, test=guess, features=part.features, claimed_ber=0.001)
    for name, scale in course.homework(HOMEWORK).selections.items():
        task, ranking = course.task(name), Rank("s2n", n_features_to_select=scale.max_features)
        columns = ranking.fit(task.X_train, task.y_train).get_support(indices=True)
        for plain in (baseline, boastful):
            plain.select(task, columns)
    notebook = f"{HOMEWORK}.ipynb"
    hand_ins: list[tuple[dict[str, str], Entry | None]] = [
        ({notebook: solved}, best),
        ({notebook: solved}, baseline),
        ({notebook: solved}, constant),
        ({notebook: blank}, None),
        ({f"{HOMEWORK} (1).ipynb": solved}, boastful),
        ({}, best),
        ({notebook: solved[: len(solved) // 2]}, None),
    ]
    for student, (texts, entry) in zip(STUDENTS, hand_ins, strict=False):
        for name, text in texts.items():
            write_text(course.submitted(HOMEWORK, student) / name, text)
        if entry:
            entry.write(course.submitted(HOMEWORK, student) / ENTRY)
    return course
