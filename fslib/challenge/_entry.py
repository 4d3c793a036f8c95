"""A challenge entry: predictions and selections for one or more data sets, in one zip."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fslib._core.types import Array, Floats
from fslib.challenge._archive import NAME, Source, write_members
from fslib.challenge._features import selected_features
from fslib.challenge._format import format_entry, read_entry
from fslib.challenge._predictions import (
    Predictions,
    Score,
    fit_to_task,
    score_predictions,
    signs,
    two_classes,
)
from fslib.challenge._selection import Selection
from fslib.datasets import SPLITS, Task
from fslib.errors import InputError


class Entry(Mapping[str, Predictions]):
    """Predictions by data set, read from and written to the zip of the NIPS 2003 challenge.

    An entry may also hold selections of features, beside the predictions or alone: see `select`.

    Examples
    --------
    >>> from fslib.challenge import baseline
    >>> from fslib.datasets import load
    >>> task = load("dexter", source="replica")
    >>> model = baseline("dexter").fit(task.X_train, task.y_train)
    >>> entry = Entry().add(task, model)
    >>> entry.score(task).n_features
    300
    >>> entry.write("entry.zip")  # doctest: +SKIP
    """

    def __init__(self) -> None:
        self._parts: dict[str, Predictions] = {}
        self._selections: dict[str, Selection] = {}

    def __getitem__(self, name: str) -> Predictions:
        return self._parts[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._parts)

    def __len__(self) -> int:
        return len(self._parts)

    def __repr__(self) -> str:
        parts = [f"{name}: {', '.join(part.labels)}" for name, part in self.items()]
        parts += [f"{name}: selection" for name in self.selected]
        return f"Entry({'; '.join(parts)})"

    @classmethod
    def read(cls, source: Source, *, predictions: bool = True) -> "Entry":
        """Read a zip from a path or a binary file. Nothing is unpacked to disk.

        A faulty selection raises nothing here, but only when `selection` asks for it.

        Parameters
        ----------
        source : path or binary file
        predictions : bool, default=True
            With ``False``, read the selections alone, whatever is wrong with the predictions.

        Raises
        ------
        InputError
            With the file, the line and the cause, if the entry cannot be read for certain.

        Notes
        -----
        The following are all read like a clean entry:

        - folders inside the zip, ``__MACOSX`` and other files;
        - names in upper case, an added ``.txt`` or ``(1)``, and ``NAME_feat.txt`` for
          ``NAME.feat``;
        - CRLF, a byte-order mark, UTF-16, blank lines, ``#`` comments, and all values on one line;
        - ``+1``, ``1.0``, ``1.000000e+00``, a decimal comma, quotation marks, the labels 0 and 1,
          and confidences with a sign;
        - a header line, and an index column that counts upwards, as pandas and R write them. pandas
          heads an unnamed column with a bare ``0``. That line is taken for a header if the labels
          or the number of lines show it to be one.

        An entry is refused if it has NaN, a label out of range, a feature 0, a feature listed
        twice, a shuffled index column, or two candidates for one file. `check` and `score` also
        refuse a wrong number of lines.
        """
        entry = cls()
        entry._parts, entry._selections = read_entry(source, predictions=predictions)
        return entry

    def write(self, target: Source) -> None:
        """Write the zip to a path or a binary file."""
        if not self and not self.selected:
            raise InputError("The entry is empty: add a model, predictions or a selection first.")
        write_members(target, format_entry(self._parts, self._selections))

    def add(
        self, task: Task, model: Any, *, claimed_ber: float | None = None, images: bool = False
    ) -> "Entry":
        """Add a fitted model's predictions on every split of ``task``, and its features.

        Parameters
        ----------
        task : Task
            The data set. Earlier predictions for it are replaced.
        model : fitted classifier or pipeline
            Its discriminant, or else its probabilities, give the confidences.
        claimed_ber : float, optional
            The BER that you expect on the test set, as a fraction.
        images : bool, default=False
            The model takes the task's images (``images_train`` and so on), not ``X``.

        Returns
        -------
        Entry
            This entry.
        """
        prefix = "images" if images else "X"
        inputs = {split: getattr(task, f"{prefix}_{split}") for split in SPLITS}
        if inputs["train"] is None:
            raise InputError(f"{task.label} has no images.")
        outputs = {s: _predict(task, model, X) for s, X in inputs.items() if X is not None}
        used = np.empty(0, int) if images else selected_features(model, task.n_features)
        features = used if 0 < len(used) < task.n_features else None
        return self._store(task, outputs, features, claimed_ber)

    def add_predictions(
        self,
        task: Task,
        *,
        train: ArrayLike | None = None,
        valid: ArrayLike | None = None,
        test: ArrayLike | None = None,
        features: ArrayLike | None = None,
        claimed_ber: float | None = None,
    ) -> "Entry":
        """Add predictions that you made yourself.

        Parameters
        ----------
        task : Task
            The data set. Earlier predictions for it are replaced.
        train, valid, test : array-like, optional
            Labels, or discriminant values: above 0 means the class +1.
        features : array-like, optional
            The features used, as indices from 0 or as a Boolean mask. By default all.
        claimed_ber : float, optional
            The BER that you expect on the test set, as a fraction.

        Returns
        -------
        Entry
            This entry.
        """
        given = {"train": train, "valid": valid, "test": test}
        outputs = {s: _as_outputs(task, s, v) for s, v in given.items() if v is not None}
        if not outputs:
            raise InputError("Give predictions for at least one of train, valid and test.")
        return self._store(task, outputs, features, claimed_ber)

    def select(self, task: Task, columns: ArrayLike) -> "Entry":
        """Name the features that you select. The grader trains `selection_classifier` on them.

        Parameters
        ----------
        task : Task
            The data set. An earlier selection for it is replaced, and its predictions stay.
        columns : array-like
            Columns of ``task.X_train``, counted from 0, or a Boolean mask over all of them.

        Returns
        -------
        Entry
            This entry.
        """
        _check_name(task)
        self._selections[task.name] = Selection.of(task, columns)
        return self

    def update(self, other: "Entry") -> "Entry":
        """Take over the predictions and the selections of another entry.

        Parameters
        ----------
        other : Entry
            Each of its parts replaces the same part of this entry. All other parts stay.

        Returns
        -------
        Entry
            This entry.
        """
        self._parts |= other._parts
        self._selections |= other._selections
        return self

    @property
    def selected(self) -> list[str]:
        """The data sets for which the entry has a selection."""
        return list(self._selections)

    def selection(self, task: Task, max_features: int | None = None) -> Array:
        """Return the selected columns of ``task``, counted from 0.

        Raises
        ------
        InputError
            If the list is missing, empty, longer than ``max_features`` or made for other data, or
            if it has an unknown or a repeated feature.
        """
        if task.name not in self._selections:
            raise InputError(
                f"The entry has no selection for {task.name}. Call entry.select(task, columns) "
                "before you write it."
            )
        return self._selections[task.name].columns(task, max_features)

    def check(self, task: Task) -> None:
        """Raise `InputError` unless the entry has predictions that fit ``task``."""
        if task.name not in self:
            others = ", ".join(self) or "a selection of features"
            raise InputError(f"The entry has no predictions for {task.name}, only {others}.")
        self._parts[task.name] = fit_to_task(self[task.name], task)

    def score(self, task: Task) -> Score:
        """Check the predictions for ``task``, and score each split whose labels are known."""
        self.check(task)
        return score_predictions(self[task.name], task)

    def _store(
        self,
        task: Task,
        outputs: dict[str, tuple[Array, Floats | None]],
        features: ArrayLike | None,
        claim: float | None,
    ) -> "Entry":
        _check_name(task)
        if claim is not None and not 0 <= claim <= 1:
            raise InputError(f"claimed_ber is a fraction (0.05 for 5%), but got {claim!r}.")
        confidences = {split: conf for split, (_, conf) in outputs.items() if conf is not None}
        for split, values in confidences.items():
            if (bad := ~np.isfinite(values)).any():
                raise InputError(f"The {split} output in row {bad.argmax()} is NaN or infinite.")
        part = Predictions(
            {split: labels for split, (labels, _) in outputs.items()},
            confidences,
            None if features is None else _as_indices(task, features),
            task.fingerprint,
            task.source,
            None if claim is None else float(claim),
        )
        self._parts[task.name] = fit_to_task(part, task)
        return self


def _check_name(task: Task) -> None:
    if not re.fullmatch(NAME, task.name):
        raise InputError(f"Name the task in lower-case letters and digits, not {task.name!r}.")


def _predict(task: Task, model: Any, X: Any) -> tuple[Array, Floats | None]:
    labels, confidences = _as_outputs(task, "model's", model.predict(X))
    if hasattr(model, "decision_function"):
        confidences = np.abs(np.ravel(model.decision_function(X)), dtype=np.float64)
    elif hasattr(model, "predict_proba"):
        confidences = np.abs(model.predict_proba(X)[:, -1] - 0.5, dtype=np.float64)
    return labels, confidences


def _as_outputs(task: Task, split: str, given: ArrayLike) -> tuple[Array, Floats | None]:
    """Turn labels or discriminant values into signs and confidences."""
    values = np.asarray(given)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1:
        raise InputError(
            f"The {split} predictions have shape {values.shape}: give one per example."
        )
    if np.isin(values, two_classes(task)).all():
        return signs(task, values), None
    if values.dtype.kind not in "biuf":
        raise InputError(f"The {split} predictions are neither labels of {task.label} nor numbers.")
    if np.isin(values, (-1, 0, 1)).all():
        return np.where(values > 0, 1, -1), None
    if values.min() >= 0 and values.max() <= 1 and values.min() < 0.5 < values.max():
        raise InputError(f"The {split} predictions look like probabilities: subtract 0.5 first.")
    return np.where(values > 0, 1, -1), np.abs(values, dtype=np.float64)


def _as_indices(task: Task, features: ArrayLike) -> Array:
    used = np.ravel(features)
    if used.dtype == bool and len(used) == task.n_features:
        used = np.flatnonzero(used)
    valid = used.dtype.kind in "iu" and 0 < len(used) == len(np.unique(used))
    if not valid or used.min() < 0 or used.max() >= task.n_features:
        raise InputError(
            f"features must be distinct indices from 0 to {task.n_features - 1}, or a Boolean mask "
            "over all features, and keep at least one."
        )
    return used.astype(np.intp)
