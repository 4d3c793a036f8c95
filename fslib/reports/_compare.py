"""Comparing selectors on a table."""

import numbers
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from fslib._core.types import Array, Floats
from fslib.datasets import Table
from fslib.errors import InputError
from fslib.reports._checks import (
    check_values,
    checked_target,
    groups_for_folds,
    without_stray_targets,
)
from fslib.reports._comparison import Comparison
from fslib.reports._encoding import as_numbers
from fslib.reports._findings import ALL, BEST
from fslib.reports._nested import Choices, Study
from fslib.reports._predictors import PREDICTORS, example_weights
from fslib.reports._selectors import METHODS
from fslib.reports._subjects import find_subjects
from fslib.search import Stability

_SIZES = (1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50, 100, 200, 500)


def compare_selectors(
    table: Table,
    *,
    selectors: Sequence[str] | None = None,
    n_features: int | None = None,
    max_features: int = 50,
    n_folds: int = 5,
    random_state: int = 0,
    n_jobs: int | None = None,
    progress: bool = False,
) -> Comparison:
    """Compare selectors by nested cross-validation, and select with the best of them.

    The inner folds choose the number of features, the predictor and the selector. The outer folds
    then test those choices on rows that had no part in them. Rows that are near-copies of each
    other stay in one fold, as do the rows of each of the table's groups.

    Parameters
    ----------
    table : Table
        From `fslib.datasets.read_table`, or ``Table(X, y, "classes")`` for a DataFrame and a
        Series that you already have.
    selectors : sequence of str, optional
        Some of correlation, information, mrmr, gram_schmidt, relieff and rfe; by default all.
    n_features : int, optional
        Select exactly this many. By default, the fewest within one standard error of the best.
    max_features : int
        The largest subset to try.
    n_folds : int
        The number of outer folds, from 3 to 10. The time grows with its square.
    random_state, n_jobs, progress
        The seed of the folds, the number of processes, and whether to show a progress bar.

    Notes
    -----
    The six selectors are:

    - ``correlation``: the F statistic, or Pearson's R. It finds features that shift with the
      target.
    - ``information``: mutual information in bins, which also finds curved effects.
    - ``mrmr``: informative features that differ from each other.
    - ``gram_schmidt``: forward least squares, for features that help a linear model together.
    - ``relieff``: ReliefF, which finds interactions such as XOR.
    - ``rfe``: recursive elimination with ridge regression.

    Each subset, and the set of all features, is judged by linear and by Gaussian-kernel ridge
    regression, at two shrinkages each and with the classes weighted equally. If two selectors reach
    the same error, the one with fewer features wins. To measure stability, each resample makes its
    own choice from the errors that its rows had in one of the inner cross-validations, and then
    ranks the features again.

    Everything is learnt from training rows alone. A missing number becomes the median, numbers are
    standardised, and each category, "missing" included, becomes an indicator. A column of
    categories is chosen or dropped whole. A stray number, which lies far beyond all others in its
    column, becomes the nearest ordinary one.

    The search for near-copies looks at the features, and never at the target. It looks for four
    signs, in this order. Only the second depends on the order of the rows.

    - When each row is linked to its nearest neighbours, most rows lie on small islands. Each island
      then stays together, joined with others close by.
    - For 40% of the rows, the most similar row is at most 15 lines away. Runs of consecutive rows
      then stay together. This needs 100 rows and 4 columns.
    - A tenth of the rows have a neighbour that is far too close to be a stranger.
    - Rows are equal, although the columns have enough values to tell them apart.

    The same search repairs groups that are too fine, such as ``309_1`` and ``309_2`` for the rows
    of mouse 309. If it finds nothing and every row is its own group, the table is refused. So is a
    table with too few subjects to fill the folds. If each class is a single clump, the data cannot
    tell classes from subjects, and you get the ordinary folds with a warning.

    Examples
    --------
    >>> from fslib.datasets import make_linear
    >>> X, y, relevant = make_linear(80, n_features=6, weights=[3, 2], noise=0.3, random_state=0)
    >>> table = Table(pd.DataFrame(X, columns=list("abcdef")), pd.Series(y), "classes")
    >>> compare_selectors(table, selectors=["rfe"], n_features=2).features, relevant.tolist()
    (['b', 'e'], [1, 4])
    """
    methods = _methods(selectors)
    for name, value, low, high in (
        ("The number of features", 1 if n_features is None else n_features, 1, 10**7),
        ("The largest number of features", max_features, 1, 10**7),
        ("The number of folds", n_folds, 3, 10),
        ("The seed", random_state, 0, 2**32 - 1),
    ):
        if not isinstance(value, numbers.Integral) or not low <= value <= high:
            raise InputError(
                f"{name} must be a whole number from {low} to {high:,}, not {value!r}."
            )
    if n_jobs == 0:
        raise InputError("The number of jobs must not be 0; -1 means one for each core.")
    y, groups = checked_target(table, n_folds)
    if table.task == "regression" and (kept := without_stray_targets(table, y)) is not table:
        table = kept
        y, groups = checked_target(table, n_folds)
    if n_features and n_features > table.X.shape[1]:
        raise InputError(f"{table.source} has {table.X.shape[1]} features, not {n_features}.")
    # In order of name, so that ties do not depend on the order of the columns.
    X = table.X.iloc[:, np.argsort([str(c).casefold() for c in table.X.columns], kind="stable")]
    largest = min(max_features, X.shape[1])
    sizes = (n_features,) if n_features else (*(n for n in _SIZES if n < largest), largest)
    # The rows are sorted too, so that the folds do not depend on the order of the file.
    rows = _sorted_rows(X, table.y)
    X, y = X.iloc[rows], pd.factorize(y[rows])[0] if table.task == "classes" else y[rows]
    groups = None if groups is None else pd.factorize(groups[rows])[0]
    values, is_text = as_numbers(X)
    check_values(values, is_text, X, table.source)
    subjects = find_subjects(values, is_text, rows)
    groups, notes = groups_for_folds(subjects, y, groups, n_folds, table.source)
    study = Study(values, is_text, y, groups, methods, sizes, random_state)

    with threadpool_limits(1):  # on thousands of small matrices, threads only wait for each other
        outcomes, tested, final, inner = study.cross_validate(n_folds, n_jobs, progress)
        method, size = methods[final.method], final.size[final.method]
        resampled = Stability(study.resample(inner, n_jobs), [str(name) for name in X.columns])
        order = study.rank(final.method)[: sizes[-1]]
    results, curves, losses = _summarise(study, outcomes, tested)
    ranking = pd.DataFrame(
        {"chosen": np.arange(len(order)) < sizes[size], "stability": resampled.frequencies[order]},
        index=pd.Index(X.columns[order], name="feature"),
    )
    chosen = X.columns[order[: sizes[size]]]
    chance = 1 - 1 / (y.max() + 1) if table.task == "classes" else 1.0
    return Comparison(
        table=table,
        selector=method,
        predictor=PREDICTORS[final.predictor[final.method, size]],
        ranking=ranking,
        stability_index=resampled.index,
        results=results,
        curves=curves,
        chance=float(chance),
        better_than_chance=_beats_chance(study, losses, tested, chance),
        n_folds=n_folds,
        random_state=random_state,
        warnings=(*table.warnings, *notes),
        suspects={name: table.suspects[name] for name in chosen if name in table.suspects},
        fold_sizes=tuple(sizes[choices.size[choices.method]] for choices, _ in outcomes),
        n_groups=None if groups is None else int(groups.max()) + 1,
    )


def _methods(selectors: Sequence[str] | None) -> tuple[str, ...]:
    given = [selectors] if isinstance(selectors, str) else selectors or METHODS
    names = [name.strip().lower().replace("-", "_") for name in given]
    for name in names:
        if name not in METHODS:
            raise InputError(f"Unknown selector {name!r}. Choose from: {', '.join(METHODS)}.")
    return tuple(name for name in METHODS if name in names)


def _sorted_rows(X: pd.DataFrame, y: Any) -> Array:
    """Return the order of the rows by their first column, then by the second, and so on."""
    keys = [
        column.to_numpy(float, na_value=np.nan)
        if pd.api.types.is_numeric_dtype(column)
        else pd.factorize(column.astype(str), sort=True)[0]
        for column in [*(column for _, column in X.items()), y]
    ]
    return np.lexsort(keys[::-1])


def _summarise(
    study: Study, outcomes: list[tuple[Choices, Floats]], tested: Array
) -> tuple[pd.DataFrame, pd.DataFrame, Floats]:
    """Pool the outer folds into the table of results, the curves, and the first row's losses."""
    picks = {BEST: [choices.method for choices, _ in outcomes]}
    picks |= {name: [m] * len(outcomes) for m, name in enumerate([*study.methods, ALL])}
    results, pooled = {}, {}
    for name, methods in picks.items():
        picked = [(c.size[m], losses[m]) for m, (c, losses) in zip(methods, outcomes, strict=True)]
        pooled[name] = np.concatenate([losses[size] for size, losses in picked])
        counts = sorted(study.sizes[size] for size, _ in picked)
        error, bar = study.error(pooled[name], tested)
        count = len(study.is_text) if name == ALL else counts[len(counts) // 2]
        results[name] = {"error": error, "error_bar": bar, "n_features": count}
    everything = np.concatenate([losses[:-1] for _, losses in outcomes], axis=-1)
    curves = pd.DataFrame(
        (everything @ example_weights(study.y[tested]) / len(tested)).T,
        index=pd.Index(study.sizes, name="n_features"),
        columns=study.methods,
    )
    return pd.DataFrame.from_dict(results, orient="index"), curves, pooled[BEST]


def _beats_chance(study: Study, losses: Floats, tested: Array, chance: float) -> bool:
    """Tell whether the error is three standard errors below chance.

    Two would be too few: folds share training rows, so their errors vary more than the bar says.
    """
    y = study.y[tested]
    if y.dtype.kind == "i":
        error, bar = study.error(losses, tested)
        weights = example_weights(y) / len(y)
        # The bar of a coin that is tossed for each row. For groups, `bar` is the larger one.
        guessing = float(np.sqrt(chance * (1 - chance) * (weights @ weights)))
        return bool(error + 3 * max(bar, guessing) < chance)
    excess, bar = study.error(losses - y**2, tested)  # row by row, against predicting the mean
    return bool(excess + 3 * bar < 0)
