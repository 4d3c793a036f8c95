"""A selection of features in an entry: the file ``NAME.select``, and what is asked of it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fslib._core.types import Array
from fslib.challenge._columns import read_column
from fslib.challenge._predictions import advice_on_data
from fslib.datasets import Task
from fslib.errors import InputError


@dataclass(frozen=True)
class Selection:
    """One data set's file. It is parsed only when asked for, so that a fault costs nothing else."""

    file: str
    raw: bytes
    #: Why the file could not be taken from the zip.
    problem: str = ""
    #: The data that the features were chosen on, where the entry says so.
    fingerprint: str | None = None
    source: str | None = None

    @classmethod
    def of(cls, task: Task, columns: Any) -> "Selection":
        """Make the file from indices that count from 0, or from a Boolean mask."""
        try:
            chosen = np.ravel(sorted(columns) if isinstance(columns, set) else columns)
        except ValueError:  # lists of unequal length within a list
            chosen = np.array([None])
        if chosen.dtype == bool and len(chosen) == task.n_features:
            chosen = np.flatnonzero(chosen)
        about = f"The selection for {task.name}"
        if not len(chosen):
            raise InputError(f"{about} is empty. Name at least one column.")
        if chosen.dtype.kind not in "iu":
            raise InputError(
                f"{about} must be a list of whole numbers, or a Boolean mask over all "
                f"{task.n_features:,} columns. For a fitted selector, use its get_support()."
            )
        for column in chosen[(chosen < 0) | (chosen >= task.n_features)]:
            raise InputError(
                f"{about} names column {column}, but the columns run from 0 to "
                f"{task.n_features - 1}."
            )
        for column in chosen[_repeats(chosen)]:
            raise InputError(f"{about} names column {column} twice. Name each column once.")
        text = "".join(f"{column + 1}\n" for column in chosen.tolist())
        return cls(f"{task.name}.select", text.encode(), "", task.fingerprint, task.source)

    def columns(self, task: Task, max_features: int | None) -> Array:
        """Return the columns, counted from 0, or say why they do not fit."""
        if self.problem:
            raise InputError(self.problem)
        if self.fingerprint not in (None, task.fingerprint):
            raise InputError(
                f"The entry's {task.name} features were selected on other data than {task.label}, "
                f"so they cannot be scored on it. {advice_on_data(self.source, task)}"
            )
        if not self.raw.strip():
            raise InputError(f"{self.file} is empty. Select at least one feature.")
        column = read_column(self.file, self.raw)
        if column.starts_with_zero:
            raise InputError(
                f"{self.file}, line {column.lines[0]}: there is no feature 0. This file counts "
                "from 1 and has no header. entry.select(task, columns) writes it for you."
            )
        numbers = column.values
        column.refuse(
            (numbers < 1) | (numbers > task.n_features) | (numbers % 1 != 0),
            f"is not a feature of {task.label}. In this file they are numbered from 1 to "
            f"{task.n_features}.",
        )
        column.refuse(_repeats(numbers), "is listed twice. Name each feature once.")
        if max_features is not None and len(numbers) > max_features:
            raise InputError(
                f"{self.file} lists {len(numbers):,} features, but at most {max_features:,} are "
                "allowed. Select fewer, and write the entry again."
            )
        return numbers.astype(np.intp) - 1


def _repeats(values: Array) -> Array:
    """Mark each value that has occurred before."""
    repeated = np.ones(len(values), dtype=bool)
    repeated[np.unique(values, return_index=True)[1]] = False
    return repeated
