"""Notebooks from plain text, and a light homework on a tiny data set."""

import json
import re
import shlex
import sqlite3
from contextlib import closing

import numpy as np

from fslib.challenge import Entry
from fslib.datasets import Task, save_task
from fslib.grader import Course, init_course
from fslib.grader._pipeline._trials import variant
from fslib.grader._release._assignment import Assignment
from fslib.grader._release._master import cell_id, dump

KINDS = {  # the cell's type, and which of nbgrader's flags are set
    "markdown": ("markdown", ""),
    "code": ("code", ""),
    "locked": ("code", "locked"),
    "answer": ("code", "solution"),
    "test": ("code", "grade locked"),
    "written": ("markdown", "grade solution"),
    "task": ("markdown", "task locked"),
}


def notebook(text):
    """Build a source notebook. A cell begins with ``%% KIND [ID [POINTS]] [long]``."""
    cells = []
    parts = re.split(r"^%% (.*)\n", text, flags=re.MULTILINE)[1:]
    for number, (head, source) in enumerate(zip(parts[::2], parts[1::2], strict=True)):
        kind, *words = shlex.split(head)
        cell_type, flags = KINDS[kind]
        metadata = {"tags": [words.pop()]} if words[-1:] == ["long"] else {}
        if flags:
            marks = {flag: flag in flags for flag in ("grade", "solution", "locked", "task")}
            metadata["nbgrader"] = {**marks, "grade_id": words[0], "schema_version": 3}
            if words[1:]:
                metadata["nbgrader"]["points"] = json.loads(words[1])
        cell = {"cell_type": cell_type, "metadata": metadata, "source": source.strip("\n")}
        cell["id"] = words[0] if flags else f"cell-{number}"
        cells.append(
            cell | ({"outputs": [], "execution_count": None} if cell_type == "code" else {})
        )
    kernel = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
    metadata = {"kernelspec": kernel, "language_info": {"name": "python"}}
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


LIGHT = """
%% markdown
# A light homework
%% locked setup
import numpy as np

from fslib.grader import check
%% markdown
## The mean
%% answer mean
def mean(x):
    ### BEGIN SOLUTION
    return sum(x) / len(x)
    ### END SOLUTION
%% test test-mean 4
own_mean = check.from_scratch(mean, forbid=[np.mean])
with check.case("the worked example", weight=0):
    check.close(own_mean([1, 2, 6]), 3, "mean([1, 2, 6])")
### BEGIN HIDDEN TESTS
with check.case("random numbers", weight=3) as rng:
    secret_sample = rng.normal(size=9)
    check.close(own_mean(secret_sample), secret_sample.mean(), "mean(x)")
with check.case("one number", hint="Divide by the length.") as rng:
    check.close(own_mean([7.5]), 7.5, "mean([7.5])")
### END HIDDEN TESTS
%% markdown
## The spread
%% answer spread
def spread(x):
    ### BEGIN SOLUTION
    return max(x) - min(x)
    ### END SOLUTION
%% test test-spread 2
assert spread([1, 4]) == 3
### BEGIN HIDDEN TESTS
assert spread([-20, 5, 11, 3]) == 31
### END HIDDEN TESTS
%% markdown
## Why?
%% written why 4
Because the mean is linear.
%% markdown
## The entry
%% answer predict long
### BEGIN SOLUTION
import zipfile

stored = np.load("data/toy.npz")
signs = np.where(stored["X_test"][:, :3].sum(axis=1) > 0, 1, -1)
with zipfile.ZipFile("entry.zip", "w") as archive:
    archive.writestr("toy_test.resu", "\\n".join(map(str, signs)))
### END SOLUTION
%% test entry-toy 10
check.entry("toy")
"""

POSTER = """
%% markdown
## The poster
%% task poster 10
Hand in your poster as `poster.pdf`.

=== BEGIN MARK SCHEME ===
Give **five** points for one clear message.
=== END MARK SCHEME ===
"""

RUBRIC = """
[datasets.toy]
file = "secret/toy.npz"

[homework.light]
title = "A light homework"

[homework.light.limits]
cell_seconds = 20
test_seconds = 1
memory_mb = 600
disk_mb = 20
output_mb = 1

[homework.light.entry.toy]
baseline = 0.25
full = 0.05
"""


def toy_task():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 6))
    y = np.where(X[:, :3].sum(axis=1) > 0, 1, -1)
    splits = {"X_test": X[200:], "y_test": y[200:], "is_probe": np.arange(6) >= 3}
    return Task("toy", "replica", X[:200], y[:200], **splits)


def add_homework(course, name, text, rubric=None):
    """Add a homework as an instructor would, and return the course read afresh."""
    course.source(name).mkdir(parents=True, exist_ok=True)
    (course.source(name) / f"{name}.ipynb").write_text(dump(notebook(text)), encoding="utf-8")
    return add_settings(course, f"[homework.{name}]" if rubric is None else rubric)


def add_settings(course, text):
    with course.settings_file.open("a", encoding="utf-8") as file:
        file.write(f"\n{text}\n")
    return Course(course.root)


def edit_settings(course, old, new):
    text = course.settings_file.read_text(encoding="utf-8")
    assert old in text
    course.settings_file.write_text(text.replace(old, new), encoding="utf-8")
    return Course(course.root)


def light_course(folder, seed=1):
    course = init_course(folder, homework=[], seed=seed)
    save_task(toy_task(), course.secret)
    return add_homework(course, "light", LIGHT, RUBRIC)


def answered(course, answers=None, *, blank=False, homework="light"):
    """Return a student's notebook, as a dict that may be edited."""
    master = Assignment.read(course, homework).notebooks[homework]
    return json.loads(dump(variant(master, answers, blank=blank)))


def cell(book, name):
    return next(each for each in book["cells"] if cell_id(each) == name)


def code(source):
    return notebook(f"%% code\n{source}")["cells"][0] | {"id": f"own-{len(source)}"}


def perfect_entry(course, **options):
    task = course.task("toy")
    return Entry().add_predictions(task, test=task.y_test, **options)


def hand_in(course, student, book=None, entry=None, *, name="light.ipynb", homework="light"):
    folder = course.submitted(homework, student)
    folder.mkdir(parents=True, exist_ok=True)
    if book is not None:
        (folder / name).write_text(book if isinstance(book, str) else dump(book), encoding="utf-8")
    if entry is not None:
        entry.write(folder / "entry.zip")
    return folder


def gradebook_rows(course):
    """Return every grade in the gradebook, without the random ids."""
    query = """SELECT s.student_id, c.name, g.auto_score, g.manual_score, g.needs_manual_grade
        FROM grade g JOIN base_cell c ON c.id = g.cell_id
        JOIN submitted_notebook n ON n.id = g.notebook_id
        JOIN submitted_assignment s ON s.id = n.assignment_id ORDER BY 1, 2"""
    with closing(sqlite3.connect(course.gradebook)) as db:
        return db.execute(query).fetchall()


def mark(course, student, name, score, comment=None, *, homework="light"):
    """Do to the gradebook what Formgrader does. A comment goes with the cell of this name."""
    where = """WHERE cell_id IN (SELECT id FROM base_cell WHERE name = ?) AND notebook_id IN (
        SELECT n.id FROM submitted_notebook n JOIN submitted_assignment s ON s.id = n.assignment_id
        JOIN assignment a ON a.id = s.assignment_id WHERE s.student_id = ? AND a.name = ?)"""
    with closing(sqlite3.connect(course.gradebook)) as db, db:
        update = f"UPDATE grade SET manual_score = ?, needs_manual_grade = 0 {where}"
        assert db.execute(update, [score, name, student, homework]).rowcount == 1
        update = f"UPDATE comment SET manual_comment = ? {where}"
        db.execute(update, [comment, name, student, homework])


def run_files(course, homework="light"):
    """Return when each stored run was written."""
    paths = (course.root / "records" / homework / "runs").glob("*/*.json")
    return {path.parent.name: path.stat().st_mtime_ns for path in sorted(paths)}
