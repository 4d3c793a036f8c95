"""What a table must satisfy before selectors can be compared on it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fslib._core.strays import ordinary_reach
from fslib._core.types import Array, Floats
from fslib._core.validation import class_sizes
from fslib.datasets import Table
from fslib.errors import InputError
from fslib.reports._subjects import connected_parts

_MIN_ROWS, _MIN_CLASS = 20, 5
_MAX_ROWS, _MAX_LEVELS = 100_000, 200


def checked_target(table: Table, n_folds: int) -> tuple[Array, Array | None]:
    """Return class indices or a standardised quantity, and group indices; refuse too little."""
    if not (
        isinstance(table, Table)
        and isinstance(table.X, pd.DataFrame)
        and isinstance(table.y, pd.Series | None)
    ):
        raise InputError(
            "Give the result of read_table, or Table(X, y, 'classes') with a DataFrame X and a "
            "Series y. Both are in fslib.datasets."
        )
    y, where = table.y, table.source
    if y is None or table.task not in ("classes", "regression"):
        raise InputError(f"{where} needs a target, and 'classes' or 'regression' as its task.")
    if len(y) != len(table.X) or y.isna().any() or y.nunique() < 2:
        raise InputError(f"{where}: the target must vary, and have a value in every row.")
    if not table.X.shape[1] or not table.X.columns.is_unique:
        raise InputError(f"{where} needs features, each with a name of its own.")
    if len(y) < _MIN_ROWS:
        raise InputError(f"{where} has {len(y)} usable rows; cross-validation needs {_MIN_ROWS}.")
    if len(y) > _MAX_ROWS:
        raise InputError(f"{where} has {len(y):,} rows; take a sample of at most {_MAX_ROWS:,}.")
    groups = None if table.groups is None else pd.factorize(table.groups, use_na_sentinel=False)[0]
    if groups is not None and groups.max() + 1 < max(_MIN_CLASS, n_folds):
        raise InputError(
            f"{where} has {groups.max() + 1} groups; the folds need {max(_MIN_CLASS, n_folds)}."
        )
    if table.task == "regression":
        if not pd.api.types.is_numeric_dtype(y):
            raise InputError(f"{where}: a regression needs numbers as its target, not {y.dtype}.")
        values = y.to_numpy(float) / y.abs().max()
        return (values - values.mean()) / values.std(), groups
    codes, classes = pd.factorize(y)
    for code, label in enumerate(classes.tolist()):
        members = np.flatnonzero(codes == code)
        count = len(members if groups is None else set(groups[members]))
        if count < _MIN_CLASS:
            raise InputError(
                f"{where}: class {label!r} of {y.name!r} (first in line {y.index[members[0]]}) is "
                f"in {count} of the {'rows' if groups is None else 'groups'}, and "
                f"cross-validation needs {_MIN_CLASS}. Correct it, merge it with another or leave "
                f"it out with --missing; for a quantity, use --task regression. The classes are "
                f"{class_sizes(y.astype(str).to_numpy(str))}."
            )
    return codes.astype(np.int64), groups


def without_stray_targets(table: Table, y: Floats) -> Table:
    """Leave out the rows with a stray quantity, if they hold most of its variance.

    The error would otherwise measure those few rows and nothing else. ``y`` is standardised.
    """
    median, reach = ordinary_reach(y[:, None])
    stray = np.abs(y - median) > reach
    if table.y is None or y[~stray].var() > 0.5:
        return table
    first = int(stray.argmax())
    warning = (
        f"Left out {stray.sum():,} of the rows, because {table.y.name!r} lies so far from all "
        "other values there that it would decide the result alone. The first is "
        f"{table.y.iloc[first]:g}, in line {table.y.index[first]}. If such values are real, "
        "predict their logarithm instead."
    )
    return replace(
        table,
        X=table.X.iloc[~stray],
        y=table.y.iloc[~stray],
        groups=None if table.groups is None else table.groups[~stray],
        warnings=(*table.warnings, warning),
    )


def check_values(values: Floats, is_text: Array, X: pd.DataFrame, source: str) -> None:
    """Refuse infinity, and a column with too many categories to encode."""
    if (infinite := np.isinf(values).any(axis=0)).any():
        raise InputError(f"{source}: column {X.columns[infinite.argmax()]!r} holds infinity.")
    for j in np.flatnonzero(is_text):
        if (count := X.iloc[:, j].nunique()) > _MAX_LEVELS:
            raise InputError(
                f"{source}: column {X.columns[j]!r} has {count:,} categories, and the limit "
                f"is {_MAX_LEVELS}. Leave it out with --drop."
            )


def groups_for_folds(
    subjects: Array | None, y: Array, given: Array | None, n_folds: int, source: str
) -> tuple[Array | None, list[str]]:
    """Return the groups that the folds must keep whole, and warnings that explain them.

    These are the user's groups. If they are missing or too fine, they are joined with the
    ``subjects``, which are the groups of near-copies.
    """
    warnings = []
    if given is not None and given.max() + 1 == len(y):
        useless = (
            "Every row has its own value in the column of --groups, so it keeps no rows together. "
            "All rows of one subject need the same value."
        )
        if subjects is None or subjects.max() + 1 > 0.8 * len(y):
            raise InputError(
                f"{source}: {useless} If each subject has one row, leave --groups out."
            )
        given, warnings = None, [useless]
    if subjects is None:
        return given, warnings
    groups = subjects if given is None else _merge(given, subjects)
    if given is not None and not _are_too_fine(given, subjects):
        return given, warnings
    found = f"The {len(y):,} rows fall into {groups.max() + 1:,} groups of very similar rows"
    advice = "If several rows come from one subject, name the subject's column with --groups."
    fewest = min(len(set(groups[y == c])) for c in set(y)) if y.dtype.kind == "i" else len(y)
    if fewest >= 2 and groups.max() + 1 >= n_folds:
        warnings.append(
            f"{found}, as repeated measurements do. Each group was kept in one fold, so that no "
            f"row is tested on a model that has seen its near-copy. {advice}"
        )
        return groups, warnings
    if given is not None:
        warnings.append(
            "Very similar rows lie in different groups of --groups, and so in different folds. If "
            "they repeat one subject, the errors are too low: group by the subject instead."
        )
    elif y.dtype.kind == "i" and groups.max() + 1 < 2 * (y.max() + 1):
        warnings.append(
            f"{found}, about one for each class. If each of them is a single subject, the result "
            "shows only that these subjects differ, and says nothing about new ones."
        )
    else:
        raise InputError(
            f"{source}: {found.lower()}, as repeated measurements do. That is too few to test on "
            f"new subjects: there must be {n_folds} groups, and 2 for each class. {advice}"
        )
    return given, warnings


def _merge(first: Array, second: Array) -> Array:
    """Return the finest groups that split neither a group of ``first`` nor one of ``second``."""
    offset = first.max() + 1
    return pd.factorize(connected_parts(first, offset + second, offset + second.max() + 1)[first])[
        0
    ]


def _are_too_fine(given: Array, subjects: Array) -> bool:
    """Tell whether the user's groups cut the groups of near-copies into many small pieces."""
    pieces = len(set(zip(given.tolist(), subjects.tolist(), strict=True)))
    n_subjects = int(subjects.max()) + 1
    # A found group may hold a few subjects, so a few pieces of it are no fault.
    return pieces > 4 * n_subjects or pieces > 0.9 * len(given) > n_subjects
