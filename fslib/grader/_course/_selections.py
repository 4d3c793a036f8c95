"""Train the fixed classifier on a selection of features, and keep the score."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from typing import TYPE_CHECKING, Protocol

from fslib import __version__
from fslib._core.files import write_text
from fslib.grader._course._data import DataOwner, ensure_data, website_rows
from fslib.grader._course._score import SelectionScore
from fslib.grader._course._storage import FORMAT, read_versioned

if TYPE_CHECKING:
    from fslib.datasets import Task


class TaskOwner(DataOwner, Protocol):
    """What scoring needs to know of the course."""

    def task(self, name: str) -> "Task":
        """Return a data set with its hidden labels."""


def score_columns(course: TaskOwner, name: str, columns: Iterable[int]) -> SelectionScore:
    """Score valid columns on the graded test examples. The same set is trained on only once."""
    chosen, split = sorted(map(int, columns)), course.key(f"website/{name}")
    basis = json.dumps([__version__, ensure_data(course, name)["sha256"], split, chosen])
    digest = hashlib.sha256(basis.encode()).hexdigest()
    path = course.secret / "selections" / name / f"{digest[:32]}.json"
    with suppress(TypeError):  # absent or damaged
        return SelectionScore(**read_versioned(path) or {})
    score = _train_and_test(course.task(name), chosen, split)
    with suppress(OSError):  # a score that cannot be kept is computed again
        write_text(path, json.dumps({"format": FORMAT, **asdict(score)}))
    return score


def _train_and_test(task: "Task", columns: list[int], split: int) -> SelectionScore:
    import numpy as np

    from fslib.challenge import selection_classifier, signs
    from fslib.metrics import ber, ber_error_bar

    assert task.X_test is not None
    model = selection_classifier().fit(task.X_train[:, columns], signs(task, task.y_train))
    rows = np.flatnonzero(~website_rows(task, split))
    truth = signs(task, np.asarray(task.y_test))[rows]
    guess = model.predict(task.X_test[:, columns][rows])
    probes = None if task.is_probe is None else float(np.mean(task.is_probe[columns]))
    return SelectionScore(ber(truth, guess), ber_error_bar(truth, guess), len(columns), probes)
