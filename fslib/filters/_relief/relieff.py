"""ReliefF: Relief for any number of classes, and for a quantity."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from fslib._core.matrices import dense
from fslib._core.selector import Ranker, resolve_count
from fslib._core.types import Array, Floats, Matrix
from fslib._core.validation import check_number, validate_fit
from fslib.filters._relief.distances import Distances
from fslib.filters._relief.neighbours import misses_and_hits, nearest_pairs
from fslib.filters._relief.rounded import manhattan
from fslib.filters._shared.categories import encode_categories
from fslib.filters._shared.columns import by_row, shifted
from fslib.filters._shared.target import Target, kind_of_target
from fslib.filters._shared.ties import restore_ties


def relieff(X: Floats, y: Array, k: int = 10) -> Floats:
    """Score each feature by its distance to near misses, minus its distance to near hits."""
    X = X / np.ptp(X, axis=0)  # give every feature a range of 1
    scores = np.zeros(X.shape[1])
    for i in range(len(X)):
        # Sort the other examples by their Manhattan distance to example i.
        differences = np.abs(X - X[i])
        neighbours = [j for j in np.argsort(differences.sum(axis=1)) if j != i]
        for label in np.unique(y):
            nearest = [j for j in neighbours if y[j] == label][:k]
            if label == y[i]:  # hits: a feature loses by differing from them
                scores -= differences[nearest].mean(axis=0)
            else:  # misses: a feature gains, and a larger class counts for more
                share = np.sum(y == label) / np.sum(y != y[i])
                scores += share * differences[nearest].mean(axis=0)
    return scores / len(X)


class ReliefF(Ranker):
    r"""Rank features by Kononenko's ReliefF, for any number of classes or a continuous target.

    Each feature is divided by its range, and neighbours are nearest by Manhattan distance. The
    score is the mean over all examples of

    .. math:: \sum_{c \ne y} \frac{P(c)}{1 - P(y)} \overline{|x_j - \text{miss}_{c,j}|}
              - \overline{|x_j - \text{hit}_j|}

    It lies between −1 and 1, and is about 0 for noise. With ``n_neighbors=1`` and two classes it
    is Kira and Rendell's difference. For a continuous target it is RReliefF, with equal weights
    for the neighbours: P(x differs | y differs) − P(x differs | y is the same).

    `fslib.filters.plain.relieff` computes the same scores in a dozen lines, and is the one to read.

    Parameters
    ----------
    n_features_to_select : int, float or None, default None
        A count, a share, or ``None`` for half.
    n_neighbors : int, default 10
        How many from each class. Ties share the last places.
    categorical : bool or array-like, default False
        The columns whose values are unordered codes, so that any two differ by 1: ``True`` for
        all, or indices, names or a mask. Binary columns need no marking, and neither do the
        ``category`` columns of a DataFrame.
    target : {"auto", "classes", "continuous"}, default "auto"
        How to read ``y``, as in `score`.
    balance : bool or "auto", default "auto"
        Whether all classes count the same, as in `Relief`.

    Attributes
    ----------
    scores_, order_, support_ : ndarray of shape (n_features,)

    Notes
    -----
    Ties, and a class with one member, are treated as in `Relief`. On dense data, neighbours are
    shortlisted on 12-bit integers and close calls are settled exactly, so the result is that of the
    plain algorithm. Up to 4096 examples, all distances are held in memory. With more, the method
    works through strips of 64 examples, and keeps only the distances that a later strip may need.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(200, 6))
    >>> ReliefF(2).fit(X, X[:, 1] * X[:, 4]).get_support(indices=True)
    array([1, 4])
    """

    def __init__(
        self,
        n_features_to_select: int | float | None = None,
        *,
        n_neighbors: int = 10,
        categorical: bool | ArrayLike = False,
        target: str = "auto",
        balance: bool | str = "auto",
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.n_neighbors = n_neighbors
        self.categorical = categorical
        self.target = target
        self.balance = balance

    def fit(self, X: Matrix, y: ArrayLike) -> Self:
        """Score and rank the columns of ``X``."""
        check_number("n_neighbors", self.n_neighbors, low=1, integer=True)
        X, unordered = encode_categories(X)
        X, labels = validate_fit(self, X, y)
        n = X.shape[1]
        count = resolve_count(self.n_features_to_select, n)
        target = Target.read(labels, kind_of_target(y, self.target))
        shares = target.class_weights(self.balance)
        X = shifted(X[np.argsort(target.codes, kind="stable")], scale=True)
        categorical = self._categorical_mask()
        categorical[unordered] = True
        X, source = _one_hot(X, categorical)
        distances = manhattan(by_row(X))
        if target.continuous:
            scores = _regression_scores(distances, np.sort(target.values), self.n_neighbors)
        else:
            scores = _class_scores(distances, target.sizes, shares, self.n_neighbors)
        self._rank(restore_ties(np.bincount(source, scores, n).astype(float)), count)
        return self

    def _categorical_mask(self) -> Array:
        mask, given = np.zeros(self.n_features_in_, dtype=bool), np.asarray(self.categorical)
        names = list(getattr(self, "feature_names_in_", []))
        try:
            if given.dtype == bool:
                mask[:] = given
            else:
                mask[
                    [names.index(c) if isinstance(c, str) else c for c in np.ravel(given).tolist()]
                ] = True
        except (IndexError, ValueError) as error:
            raise ValueError(
                f"categorical must be True, False, or a mask, indices or names of the {len(mask)} "
                f"columns of X; got {self.categorical!r}."
            ) from error
        return mask


def _one_hot(X: Matrix, categorical: Array) -> tuple[Matrix, Array]:
    """Give each category a column of its own, and say which feature each column stands for.

    The columns hold 0 or ½, so the Manhattan distance between two categories is 1.
    """
    source = np.flatnonzero(~categorical)
    if not categorical.any():
        return X, source
    blocks, sources = [X[:, source]], [source]
    for feature in np.flatnonzero(categorical):
        values = dense(X[:, [feature]])
        blocks.append((values == np.unique(values)) / 2)
        sources.append(np.full(blocks[-1].shape[1], feature))
    if sparse.issparse(X):
        return sparse.hstack([sparse.csr_array(b) for b in blocks], format="csr"), np.concatenate(
            sources
        )
    return np.hstack(blocks), np.concatenate(sources)


def _class_scores(distances: Distances, sizes: Array, shares: Floats, n_neighbors: int) -> Floats:
    """Return the mean difference to the misses, minus the mean difference to the hits."""
    scores = np.zeros(distances.X.shape[1])
    for i, j, as_miss, as_hit in misses_and_hits(distances, sizes, shares, n_neighbors):
        scores += distances.sum_differences(i, j, (as_miss - as_hit)[None])[0]
    return scores


def _regression_scores(distances: Distances, y: Floats, n_neighbors: int) -> Floats:
    """Treat each neighbour as a miss as far as its target differs, and as a hit for the rest."""
    sums, totals = np.zeros((2, distances.X.shape[1])), np.zeros((2, 1))
    for i, j, weights in nearest_pairs(distances, np.array([len(y)]), n_neighbors):
        differs = np.abs(y[i] - y[j]) / np.ptp(y)
        shares = np.array([differs, 1 - differs]) * weights
        sums += distances.sum_differences(i, j, shares)
        totals += shares.sum(axis=1, keepdims=True)
    misses, hits = np.divide(sums, totals, out=np.zeros_like(sums), where=totals > 0)
    return misses - hits
