"""Relief: a good feature differs more from near misses than from near hits."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from fslib._core.matrices import column_moments
from fslib._core.selector import Ranker, resolve_count
from fslib._core.types import Array, Floats, Matrix
from fslib._core.validation import check_choice, check_number, validate_fit
from fslib.filters._criteria.moment_formulas import signal_over
from fslib.filters._relief.distances import SquaredEuclidean
from fslib.filters._relief.neighbours import misses_and_hits
from fslib.filters._shared.columns import by_row, shifted
from fslib.filters._shared.target import Target, kind_of_target
from fslib.filters._shared.ties import restore_ties


def relief(X: Floats, y: Array, k: int = 4) -> Floats:
    """Score each feature by its distance to near misses, divided by its distance to near hits.

    ``y`` has two classes. A hit is a neighbour of the same class, and a miss is a neighbour of
    the other class. Each example uses its ``k`` nearest hits and its ``k`` nearest misses.
    """
    to_hits, to_misses = np.zeros(X.shape[1]), np.zeros(X.shape[1])
    for i in range(len(X)):
        # Sort the other examples by their distance to example i, in all features at once.
        distances = np.linalg.norm(X - X[i], axis=1)
        neighbours = [row for row in np.argsort(distances) if row != i]
        # Take the k nearest of the same class, and the k nearest of the other class.
        hits = [row for row in neighbours if y[row] == y[i]][:k]
        misses = [row for row in neighbours if y[row] != y[i]][:k]
        # Measure, feature by feature, how far away they are. Adding up the k differences
        # would give the same scores as taking their mean, because k cancels in the ratio.
        to_hits += np.abs(X[hits] - X[i]).mean(axis=0)
        to_misses += np.abs(X[misses] - X[i]).mean(axis=0)
    # A relevant feature keeps the misses far and the hits close. Noise scores about 1.
    return to_misses / to_hits


class Relief(Ranker):
    r"""Rank features by their distance to near misses, divided by their distance to near hits.

    An example's hits are its nearest neighbours in its own class. Its misses are its nearest
    neighbours in another class. The score of feature j is a ratio of two sums, which run over all
    the examples and their neighbours:

    .. math:: \frac{\sum |x_j - \text{miss}_j|}{\sum |x_j - \text{hit}_j|}

    A noise feature scores about 1, and a constant feature scores 0. Neighbours are found in all
    features at once, so Relief sees interactions such as XOR. It does not remove redundancy. The
    distance is Euclidean, on the features as given, so standardise them first if their units
    differ. The ratio comes from CLOP, the MATLAB toolbox of the original course. Kira and Rendell
    subtract the two sums, and so does `ReliefF`.

    In a table that mixes measurements with features of at most ten values, near neighbours nearly
    always agree on the latter. If such a feature's distance to hits is below three quarters of what
    is usual for the measurements, the missing distance is added to both sums. Otherwise a ratio of
    two tiny sums would put noise first.

    This class is written for speed. To learn the method, read `fslib.filters.plain.relief`, which
    has ten lines. In a notebook, run ``from fslib.filters import plain``, and then
    ``plain.relief??``. It gives the same scores, unless neighbours tie, that distance is added, or
    ``standardize`` or ``balance`` takes effect.

    Parameters
    ----------
    n_features_to_select : int, float or None, default None
        How many features to keep: a count, a share such as 0.1, or ``None`` for half of them.
    n_neighbors : int, default 4
        How many hits each example uses, and how many misses from each other class. Neighbours
        at the same distance share the last places equally.
    target : {"auto", "classes"}, default "auto"
        Relief needs classes, so "auto" refuses a ``y`` that looks like a measurement. Pass
        "classes" to treat each of its values as a class.
    standardize : bool or "auto", default "auto"
        Whether to give all features the same variance first. "auto" does so only if a few columns,
        such as times in seconds, are so wide that they alone would decide who is a neighbour: each
        has 100 times the variance of all narrower columns together.
    balance : bool or "auto", default "auto"
        Whether all classes count the same, however many examples they have. Without this, the
        misses from a rare class are far away in every feature, and noise scores high. "auto"
        balances if one class is more than four times as large as another, provided that the
        smaller one has at least five examples.

    Attributes
    ----------
    scores_ : ndarray of shape (n_features,)
        The score of each feature.
    order_ : ndarray of shape (n_features,)
        The column numbers, from the best feature to the worst.
    support_ : ndarray of bool, shape (n_features,)
        True for each feature that is kept.
    standardized_ : bool
        Whether the features were standardised.

    Notes
    -----
    The slide's mean of ratios could divide by 0, which is why the score is a ratio of sums. Because
    tied neighbours share their places, the order of the rows has no effect. Other libraries take
    the first of them, and so differ a little on discrete data. The only member of a class has no
    hit. It serves as a miss for the others, and is otherwise skipped. ``balance=False`` gives the
    published algorithm.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(200, 6))
    >>> Relief(2).fit(X, X[:, 1] * X[:, 4] > 0).get_support(indices=True)
    array([1, 4])
    """

    def __init__(
        self,
        n_features_to_select: int | float | None = None,
        *,
        n_neighbors: int = 4,
        target: str = "auto",
        standardize: bool | str = "auto",
        balance: bool | str = "auto",
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.n_neighbors = n_neighbors
        self.target = target
        self.standardize = standardize
        self.balance = balance

    def fit(self, X: Matrix, y: ArrayLike) -> Self:
        """Score and rank the columns of ``X``."""
        # Check the input, and find out which class each example belongs to.
        check_number("n_neighbors", self.n_neighbors, low=1, integer=True)
        X, labels = validate_fit(self, X, y)
        count = resolve_count(self.n_features_to_select, X.shape[1])
        target = Target.read(labels, kind_of_target(y, self.target))
        target.require_classes("Relief", "ReliefF")
        class_weights = target.class_weights(self.balance)

        # The search for neighbours needs the rows sorted by class.
        X = self._rescaled(X[np.argsort(target.codes, kind="stable")])
        distances = SquaredEuclidean(X)

        # Each turn of the loop handles many pairs of an example and one of its neighbours.
        # A pair has a weight as a miss and a weight as a hit, and one of the two is 0.
        sums = np.zeros((2, X.shape[1]))  # one row for the misses, and one for the hits
        for examples, neighbours, as_miss, as_hit in misses_and_hits(
            distances, target.sizes, class_weights, self.n_neighbors
        ):
            sums += distances.sum_differences(examples, neighbours, np.array([as_miss, as_hit]))
        to_misses, to_hits = sums

        # Near neighbours nearly always agree on a feature with few values. Both sums are then
        # tiny and their ratio is chance, so we add the same amount to both.
        added = _missing_distance(X, to_hits)
        scores = signal_over(to_misses + added, to_hits + added)  # the denominator may be 0
        self._rank(restore_ties(scores), count)  # scores that differ only by rounding are equal
        return self

    def _rescaled(self, X: Matrix) -> Matrix:
        """Return ``X`` in the units in which distances are measured, as ``standardize`` asks."""
        check_choice("standardize", self.standardize, ["auto", True, False])
        X = by_row(shifted(X, scale=False))
        X /= max(X.max(), -X.min()) or 1.0  # one factor for all, so that squares cannot overflow
        variances = column_moments(X)[1]
        self.standardized_ = (
            _few_columns_dominate(variances)
            if self.standardize == "auto"
            else bool(self.standardize)
        )
        if not self.standardized_:
            return X
        return by_row(X * (1 / np.sqrt(np.where(variances > 0, variances, 1.0))))


def _missing_distance(X: Matrix, to_hits: Floats) -> Floats:
    """Return what each feature with few values lacks of the usual distance to hits."""
    spread, values = _spread_and_values(X)
    is_measurement = values > 10
    if is_measurement.all() or not is_measurement.any():
        return np.zeros(len(to_hits))
    usual = spread * np.median(to_hits[is_measurement] / spread[is_measurement])
    return np.where(~is_measurement & (to_hits < 0.75 * usual), usual - to_hits, 0.0)


def _spread_and_values(X: Matrix) -> tuple[Floats, Array]:
    """Return each column's mean absolute deviation, and its number of different values."""
    spread, values = np.zeros(X.shape[1]), np.zeros(X.shape[1], dtype=int)
    X = X.tocsc() if sparse.issparse(X) else X
    for start in range(0, X.shape[1], 256):  # a few columns at a time, to save memory
        part = slice(start, start + 256)
        block = np.sort(X[:, part].toarray() if sparse.issparse(X) else X[:, part], axis=0)
        spread[part] = np.abs(block - block.mean(axis=0)).mean(axis=0)
        values[part] = 1 + np.count_nonzero(np.diff(block, axis=0), axis=0)
    return spread, values


def _few_columns_dominate(variances: Floats) -> bool:
    """Tell whether a few columns each vary 100 times as much as all narrower ones together."""
    falling = np.sort(variances[variances > 0])[::-1]
    narrower = np.cumsum(falling[::-1])[::-1][1:]  # for each variance, the sum of all after it
    few = len(falling) // 2
    return bool(np.any(falling[:few] > 100 * narrower[:few]))
