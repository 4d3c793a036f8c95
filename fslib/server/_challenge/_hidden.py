"""A data set's hidden labels, and what is measured with them."""

import hashlib
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from fslib._core.types import Array, Floats
from fslib.challenge import Entry, signs
from fslib.datasets import SPLITS, Task, with_fingerprint
from fslib.grader import Course, EntryScore, Part, score_entry
from fslib.metrics import ber

PARTS: tuple[Part, Part] = ("website", "graded")


@dataclass(frozen=True)
class Measure:
    """One data set's predictions, measured on the public part. Only the Ladder may show ``ber``."""

    n_features: int
    ber: float
    #: On the validation labels, which the students have. ``None`` without such predictions.
    valid_ber: float | None
    predictions: bytes


class HiddenSet:
    """What `Course.score` needs of a data set, without the examples, which fill gigabytes."""

    def __init__(self, course: Course, name: str) -> None:
        course = Course(course.root)  # a course keeps every task that it has loaded
        task = course.task(name)
        emptied: dict[str, Any] = {f"images_{split}": None for split in SPLITS}
        for split in SPLITS:
            if (X := getattr(task, f"X_{split}")) is not None:
                emptied[f"X_{split}"] = sparse.csr_array(X.shape)
        self.name = name
        self.task: Task = with_fingerprint(replace(task, **emptied), task.fingerprint)
        self._positive = signs(task, np.asarray(task.y_test)) > 0
        self.n_test = len(self._positive)
        self._rows = {part: course.test_rows(name, part) for part in PARTS}
        #: For each part of the test set, the number of examples of each class.
        self.class_sizes: dict[Part, list[int]] = {
            part: np.bincount(self._positive[rows], minlength=2).tolist()
            for part, rows in self._rows.items()
        }
        facts = task.fingerprint.encode() + self._positive.tobytes()
        self.digest = hashlib.sha256(facts + self._rows["website"].tobytes()).hexdigest()

    def score(self, entry: Entry, part: Part) -> EntryScore:
        """Score an entry as the grader does."""
        return score_entry(entry, self.task, self._rows[part])

    def measure(self, entry: Entry) -> Measure:
        """Measure an entry on the public part, or raise `InputError` if it does not fit."""
        score, truth = self.score(entry, "website"), self.task.y_valid
        guess = entry[self.name].labels.get("valid")
        valid = None if truth is None or guess is None else ber(signs(self.task, truth), guess)
        return Measure(score.n_features or self.task.n_features, score.ber, valid, self.pack(entry))

    def pack(self, entry: Entry) -> bytes:
        """Return a scored entry's test predictions, a bit each."""
        return np.packbits(entry[self.name].labels["test"] > 0).tobytes()

    def losses(self, predictions: bytes | None, part: Part) -> Floats:
        """Return each example's share of the BER. No predictions count as a constant guess."""
        guess: Array = np.zeros_like(self._positive)
        if predictions is not None:
            guess = np.unpackbits(np.frombuffer(predictions, np.uint8), count=len(guess)) > 0
        truth = self._positive[self._rows[part]]
        return (guess[self._rows[part]] != truth) / (2 * np.bincount(truth)[truth.astype(int)])
