"""The data as a selector that rests on a lasso needs it: dense, standardised and without copies."""

import numpy as np
from scipy import sparse

from fslib._core.matrices import dense
from fslib._core.types import Array, Floats, Matrix

#: A sparse matrix is filled in only if it has at most this many entries, which take 240 MB.
MOST_ENTRIES = 30_000_000
FEWEST_ROWS = 10


def require_rows(n_rows: int, who: str, reason: str) -> None:
    """Refuse data that has too few rows to be split."""
    if n_rows < FEWEST_ROWS:
        raise ValueError(
            f"There are too few examples: X has {n_rows} sample(s). {who} needs at least "
            f"{FEWEST_ROWS} rows, because {reason}."
        )


def as_dense(X: Matrix, who: str) -> Floats:
    """Return ``X`` as an array, unless it is a sparse matrix that would fill the memory."""
    if sparse.issparse(X) and X.shape[0] * X.shape[1] > MOST_ENTRIES:
        raise ValueError(
            f"{who} needs X as a dense array, and this sparse matrix of {X.shape[0]:,} × "
            f"{X.shape[1]:,} is too large for that: the limit is {MOST_ENTRIES:,} entries. First "
            "drop columns by a rule that does not look at y, such as VarianceThreshold."
        )
    return dense(X)


def clip_outliers(X: Floats) -> Floats:
    """Replace each wild value by the nearest ordinary one, so that one row cannot decide a fit.

    A value is wild if it lies outside the middle 90% of its column by more than 1.5 times the width
    of that middle. For Normal data this is 6.6 standard deviations from the mean. A column whose
    middle is constant, such as a rare word, stays as it is.
    """
    if len(X) < 2 * FEWEST_ROWS:  # too few to say what is ordinary
        return X
    tail = len(X) // 20
    rising = np.sort(X, axis=0)
    low, high = rising[[tail, -1 - tail]]
    reach = np.where(high > low, 1.5 * (high - low), np.inf)
    least = np.where(rising[:tail] >= low - reach, rising[:tail], low).min(axis=0)
    greatest = np.where(rising[-tail:] <= high + reach, rising[-tail:], high).max(axis=0)
    clipped = np.maximum(X, least)  # np.clip is slow when each column has its own bounds
    return np.minimum(clipped, greatest, out=clipped)


def standardised(X: Floats) -> Floats:
    """Give each column the mean 0 and the variance 1. A constant column becomes exactly 0."""
    Z = X - X.min(axis=0)
    span = Z.max(axis=0)
    Z /= np.where(span > 0, span, 1)  # so that the squares neither overflow nor vanish
    Z -= Z.mean(axis=0)
    Z /= np.where(span > 0, np.sqrt(np.einsum("ij,ij->j", Z, Z) / len(Z)), 1)
    return Z


def distinct_columns(Z: Floats) -> Array:
    """Return the indices of the standardised columns that are not 0 and repeat no earlier one.

    A copy in another unit, or with the opposite sign, counts as a repetition.
    """
    # Copies have the same projections on random directions. Other columns almost surely do not.
    directions = np.random.default_rng(20070).normal(size=(2, len(Z))) / np.sqrt(len(Z))
    group = np.zeros(Z.shape[1], dtype=np.intp)
    for projection in np.abs(directions @ Z):
        order = np.lexsort((projection, group))
        new = (np.diff(projection[order]) > 1e-7) | (np.diff(group[order]) != 0)
        group[order] = np.r_[0, np.cumsum(new)]
    first = np.sort(np.unique(group, return_index=True)[1])
    return np.intersect1d(first, np.flatnonzero(Z.any(axis=0)))


def target_columns(y: Array, *, quantity: bool) -> Floats:
    """Return what a lasso is to predict: the quantity, or a column of 0 and 1 for each class.

    Two classes need only one column. All columns are centred, and share one scale.
    """
    if quantity:
        return standardised(clip_outliers(y.astype(float)[:, None]))
    classes, codes = np.unique(y, return_inverse=True)
    columns = codes[:, None] == np.arange(int(len(classes) == 2), len(classes))
    return (columns - columns.mean(axis=0)) / columns.std(axis=0).max()
