"""What an entry holds for one data set, and how that is scored."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from fslib._core.types import Array, Floats
from fslib.datasets import SPLITS, Task
from fslib.errors import InputError
from fslib.metrics import auc, ber, ber_error_bar


@dataclass(frozen=True, eq=False)
class Predictions:
    """One data set's part of an `Entry`."""

    #: For each split that was predicted, −1 or +1 for each example.
    labels: dict[str, Array]
    #: For some or all of those splits, the absolute discriminant.
    confidences: dict[str, Floats] = field(default_factory=dict)
    #: The features used, counted from 0; ``None`` means all.
    features: Array | None = None
    #: The data that was trained on; ``None`` in an entry of the plain 2003 format.
    fingerprint: str | None = None
    source: str | None = None
    #: The BER that the author expects, from cross-validation.
    claimed_ber: float | None = None
    # For messages: the file of each split and of "features", and each feature's line.
    _files: dict[str, str] = field(default_factory=dict, repr=False)
    _feature_lines: Array | None = field(default=None, repr=False)
    # The splits whose first line, a bare 0, is a label or a header: only the count can tell.
    _maybe_header: frozenset[str] = field(default=frozenset(), repr=False)


@dataclass(frozen=True)
class SplitScore:
    """The measures on one split, as fractions."""

    ber: float
    error_bar: float
    auc: float


@dataclass(frozen=True)
class Score:
    """The measures of one data set's predictions."""

    #: The splits that were predicted and whose labels are known.
    splits: dict[str, SplitScore]
    n_features: int
    #: Features used, over all features.
    feature_fraction: float
    #: Probes used, over features used; ``None`` where the probes are unknown.
    probe_fraction: float | None
    #: Whether the data is the original, a replica or a course's.
    source: str

    def to_dict(self) -> dict[str, Any]:
        """Return the score as ``fslib score --json`` prints it.

        The command prints one such object under the name of each data set. It has ``n_features``,
        ``feature_fraction``, ``probe_fraction`` and ``source``. Under the name of each split it has
        ``ber``, ``error_bar`` and ``auc``, as fractions. A split whose labels are hidden is checked
        for its length, and is not listed. ``probe_fraction`` is ``None`` where the probes are
        unknown, as in the originals.
        """
        fields = dict(vars(self))
        return {split: dict(vars(s)) for split, s in fields.pop("splits").items()} | fields


def fit_to_task(part: Predictions, task: Task) -> Predictions:
    """Return ``part`` with one label for each example of ``task``, or say why it does not fit."""
    if part.fingerprint not in (None, task.fingerprint):
        raise InputError(
            f"The entry's {task.name} predictions were made for other data than {task.label}, so "
            f"they cannot be scored on it. {advice_on_data(part.source, task)}"
        )
    labels, confidences = dict(part.labels), dict(part.confidences)
    undecided = set(part._maybe_header)
    for split, values in part.labels.items():
        if (X := getattr(task, f"X_{split}")) is None:
            continue
        if split in undecided and len(values) == X.shape[0] + 1:
            labels[split] = values[1:]
            if split in confidences:
                confidences[split] = confidences[split][1:]
        elif len(values) != X.shape[0]:
            file = part._files.get(split, f"{task.name}_{split}.resu")
            raise InputError(
                f"{file} has {len(values)} lines of predictions, but the {split} split of "
                f"{task.label} has {X.shape[0]} examples."
            )
        undecided.discard(split)
    if part.features is not None and (beyond := part.features >= task.n_features).any():
        at = int(beyond.argmax())
        line = at + 1 if part._feature_lines is None else part._feature_lines[at]
        raise InputError(
            f"{part._files.get('features', f'{task.name}.feat')}, line {line}: there is no feature "
            f"{part.features[at] + 1}, since {task.label} has {task.n_features}."
        )
    return replace(part, labels=labels, confidences=confidences, _maybe_header=frozenset(undecided))


def advice_on_data(source: str | None, task: Task) -> str:
    """Say what to do about work that was done on data from ``source``, and not on ``task``."""
    used = {
        "original": "the original data",
        "replica": "a generated replica, such as the practice data",
        "course": "the data of another course, or of another year",
    }.get(source or "", "data of an unknown source")
    if task.source != "course":
        return f"They were made for {used}. Score them on the data that they were made for."
    return (
        f"They were made for {used}. Put the 'data' folder that came with this homework beside "
        "your notebook, run the whole notebook again, and hand in the new entry."
    )


def score_predictions(part: Predictions, task: Task) -> Score:
    """Score predictions that `fit_to_task` has passed."""
    splits = {}
    for split in SPLITS:
        if split in part.labels and (truth := getattr(task, f"y_{split}")) is not None:
            truth, labels = signs(task, truth), part.labels[split]
            outputs = labels * part.confidences.get(split, 1.0)
            splits[split] = SplitScore(
                ber(truth, labels), ber_error_bar(truth, labels), auc(truth, outputs)
            )
    used = np.arange(task.n_features) if part.features is None else part.features
    probes = None if task.is_probe is None else float(np.mean(task.is_probe[used]))
    return Score(splits, len(used), len(used) / task.n_features, probes, task.source)


def two_classes(task: Task) -> Array:
    """Return the task's two labels in sorted order: an entry writes them as −1 and +1."""
    classes = np.unique(task.y_train)
    if len(classes) != 2:
        raise InputError(f"An entry needs 2 classes, but {task.label} has {len(classes)}.")
    return classes


def signs(task: Task, labels: Array) -> Array:
    """Recode the task's labels as −1 and +1."""
    return np.where(labels == two_classes(task)[1], 1, -1)
