"""Ranking features one at a time: the main criteria in plain form, and the selector.

In the plain functions, ``x`` is one feature, or a matrix with one feature in each column. The
greater of the two labels in ``y`` is the positive class. The criteria that count, such as mutual
information, are in ``plain_tables.py``.
"""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from fslib._core.selector import Ranker, best_first, require_evidence, resolve_count
from fslib._core.types import Array, Floats, Matrix
from fslib._core.validation import check_number, column_label
from fslib.filters._criteria.score import (
    CriterionLike,
    NamedScorer,
    make_scorer,
    second_opinion,
)
from fslib.filters._shared.columns import extremes


def s2n(x: Floats, y: Array) -> Floats:
    """Return the signal-to-noise ratio (S2N) of lecture 00, |μ₊ − μ₋| / (σ₊ + σ₋).

    μ₊ and σ₊ are the mean and the standard deviation in class +1, and μ₋ and σ₋ in class −1.
    ``y`` holds the labels. ``x`` is one feature, or a data matrix, which gives one score for each
    column. A constant feature gives 0 / 0 here, while `fslib.filters.score` gives it the score 0.
    """
    # Split the examples by class. y.max() is the larger label, so 0 and 1 work like −1 and +1.
    positives, negatives = x[y == y.max()], x[y != y.max()]
    # axis=0 runs over the examples, so each feature gets its own mean and standard deviation.
    signal = np.abs(positives.mean(axis=0) - negatives.mean(axis=0))  # the gap between the means
    noise = positives.std(axis=0) + negatives.std(axis=0)  # the spread within the classes
    return signal / noise


def fisher(x: Floats, y: Array) -> Floats:
    """Return Fisher's criterion, (μ₊ − μ₋)² / (σ₊² + σ₋²)."""
    positives, negatives = x[y == y.max()], x[y != y.max()]
    gap = positives.mean(axis=0) - negatives.mean(axis=0)
    return gap**2 / (positives.var(axis=0) + negatives.var(axis=0))  # like S2N, but with squares


def t_statistic(x: Floats, y: Array) -> Floats:
    """Return Student's t: the gap between the class means, divided by its standard error."""
    positives, negatives = x[y == y.max()], x[y != y.max()]
    m_pos, m_neg = len(positives), len(negatives)
    gap = positives.mean(axis=0) - negatives.mean(axis=0)
    # Both classes are taken to have the same variance, so estimate it from both together.
    variance = (m_pos * positives.var(axis=0) + m_neg * negatives.var(axis=0)) / (len(y) - 2)
    # The mean of m examples has the variance σ² / m, and the variances of the two means add up.
    return gap / np.sqrt(variance / m_pos + variance / m_neg)


def welch_t(x: Floats, y: Array) -> Floats:
    """Return Welch's t, in which each class has a variance of its own."""
    positives, negatives = x[y == y.max()], x[y != y.max()]
    gap = positives.mean(axis=0) - negatives.mean(axis=0)
    variance_of_gap = sum(c.var(axis=0, ddof=1) / len(c) for c in (positives, negatives))
    return gap / np.sqrt(variance_of_gap)


def pearson(x: Floats, y: Floats) -> Floats:
    """Return Pearson's correlation, R = cov(x, y) / (σₓ σᵧ). Here ``y`` may be any numbers."""
    x, y = x - x.mean(axis=0), y - y.mean()  # centre both
    covariance = y @ x / len(y)
    return covariance / (x.std(axis=0) * y.std())  # without units, it lies from −1 to 1


def f_statistic(x: Floats, y: Array) -> Floats:
    """Return the F of the analysis of variance, for two or more classes."""
    classes = [x[y == label] for label in np.unique(y)]
    between = sum(len(c) * (c.mean(axis=0) - x.mean(axis=0)) ** 2 for c in classes)
    within = sum(len(c) * c.var(axis=0) for c in classes)
    # Divide each sum of squares by its degrees of freedom. Noise then scores about 1.
    return np.divide(between / (len(classes) - 1), within / (len(y) - len(classes)))


def auc(x: Floats, y: Array) -> Floats:
    """Return the area under the ROC curve: the chance that a positive exceeds a negative."""
    positives, negatives = x[y == y.max()], x[y != y.max()]
    differences = positives[:, None] - negatives  # every positive against every negative
    points: Floats = (differences > 0) + 0.5 * (differences == 0)  # a tie counts as half a win
    return points.mean(axis=0).mean(axis=0)  # the mean over all pairs


class Rank(Ranker):
    """Keep the features that score highest on a univariate criterion.

    A univariate criterion judges each feature alone. This class only sorts the scores and cuts
    the list. To see how a score is computed, read `s2n`, `pearson`, `t_statistic`, `auc` or
    `mutual_information` in `fslib.filters.plain`. In a notebook, run
    ``from fslib.filters import plain``, and then ``plain.s2n??``.

    Parameters
    ----------
    criterion : str or callable, default "s2n"
        A name in `CRITERIA`, or a function of ``(X, y)`` that returns a score for each column.
    n_features_to_select : int, float or None, default None
        A count or a share. ``None`` keeps half, or all above ``min_score`` if that is given.
    min_score : float, optional
        Keep only features that score strictly more.
    n_bins, target, pos_label
        As in `score`.

    Attributes
    ----------
    scores_ : ndarray of shape (n_features,)
    order_ : ndarray of shape (n_features,)
        Feature indices, best first. Equal scores go to the lower index. But if some of the
        features that share the lowest score must be kept, their F statistic decides. If all
        features score as a constant would, ``fit`` refuses to choose.
    support_ : ndarray of bool, shape (n_features,)

    Notes
    -----
    With "bayesian_accuracy" and a rare class, all features often score as a constant would. With
    "true_positives", ``fit`` refuses to keep a column that is above 0 in every example, because the
    labels play no part in its score.

    Examples
    --------
    >>> X, y = [[1, 0, 3], [2, 1, 3], [1, 8, 3], [3, 9, 3]], [-1, -1, 1, 1]
    >>> rank = Rank("s2n", n_features_to_select=1).fit(X, y)
    >>> rank.order_, rank.transform([[5, 6, 7]])
    (array([1, 0, 2]), array([[6]]))
    """

    _if_all_tie = (
        "If one class is rare, try the criterion 'auc'. If features matter only together, try "
        "Relief. To look at the scores without choosing, call fslib.filters.score."
    )

    def __init__(
        self,
        criterion: CriterionLike = "s2n",
        n_features_to_select: int | float | None = None,
        *,
        min_score: float | None = None,
        n_bins: int | None = 10,
        target: str = "auto",
        pos_label: Any = None,
    ) -> None:
        self.criterion = criterion
        self.n_features_to_select = n_features_to_select
        self.min_score = min_score
        self.n_bins = n_bins
        self.target = target
        self.pos_label = pos_label

    def fit(self, X: Matrix, y: ArrayLike) -> Self:
        """Score and rank the columns of ``X``."""
        scorer = make_scorer(X, y, self.criterion, self.n_bins, self.target, self.pos_label, self)
        count = resolve_count(self.n_features_to_select, self.n_features_in_)
        scores = scorer.scores()
        if self.min_score is not None:
            check_number("min_score", self.min_score)
            above = int(np.sum(scores > self.min_score))
            count = above if self.n_features_to_select is None else min(count, above)
        order = best_first(scores)
        if not isinstance(scorer, NamedScorer):
            require_evidence(scores, count, "Rank", advice=self._if_all_tie)
        elif 0 < count < len(scores):
            if scores[order[count - 1]] == scores.min():
                order = self._break_lowest_tie(scorer, scores, count)
            if self.criterion == "true_positives":
                _refuse_ever_present(scorer.X, order[:count], X)
        self._rank(scores, count, order)
        return self

    def _break_lowest_tie(self, scorer: NamedScorer, scores: Floats, count: int) -> Array:
        """Rank by ``scores``, but let the F statistic order the features that share the lowest."""
        if scores.max() <= scorer.of_a_constant() + 1e-12:
            require_evidence(scores, count, "Rank", advice=self._if_all_tie)
        second = second_opinion(scorer.X, scorer.target)
        return np.lexsort((np.where(scores == scores.min(), -second, 0.0), -scores))


def _refuse_ever_present(X: Matrix, kept: Array, original: Matrix) -> None:
    """Refuse a feature that has the most true positives only because it is never absent."""
    low, high = extremes(X[:, kept])
    if len(always := kept[(low > 0) & (low < high)]):
        raise ValueError(
            f"true_positives counts the positive examples in which a feature is above 0, but "
            f"{column_label(original, always[0])} is above 0 in every example. It would be kept "
            "whatever the labels are. Drop it, or use a criterion for measurements such as 's2n'."
        )
