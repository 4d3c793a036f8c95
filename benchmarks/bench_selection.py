"""Scoring the selections of a class of 200."""

import tempfile
from typing import Any

from benchmarks.harness import Case

RUBRIC = "\n[homework.pick.selection.madelon]\nmax_features = 5\n"


def random_selections(n_students: int, _: int) -> Any:
    """Return a course with MADELON at its default size, and a different list for each student."""
    import numpy as np

    from fslib.challenge import Entry
    from fslib.grader import Course, init_course

    folder = tempfile.TemporaryDirectory()
    made = init_course(f"{folder.name}/course", homework=[], seed=0)
    with made.settings_file.open("a", encoding="utf-8") as file:
        file.write(RUBRIC)
    course, rng = Course(made.root), np.random.default_rng(0)
    task = course.task("madelon")
    lists = (rng.choice(task.n_features, 5, replace=False) for _ in range(n_students))
    return folder, course, [Entry().select(task, columns) for columns in lists]


def score_all(data: Any) -> int:
    """Score each selection."""
    _, course, entries = data
    return len([course.score_selection(entry, "pick", "madelon") for entry in entries])


CASES = [
    Case(
        "Scoring 200 selections of MADELON features",
        (200, 5),
        random_selections,
        score_all,
        max_seconds=180,
        scales=False,
        cold=True,
        note="MADELON is the slowest of the five sets. The lists are random, so nearly every "
        "training example becomes a support vector.",
    )
]
