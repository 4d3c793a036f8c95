"""Could luck alone give this score? P-values, and corrections for testing many features."""

import warnings
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state
from tqdm import tqdm

from fslib._core.selector import Ranker, require_evidence, resolve_count
from fslib._core.types import Array, Floats, Matrix, Seed
from fslib._core.validation import check_choice, check_number
from fslib.filters._criteria.score import CriterionLike, NamedScorer, Scorer, make_scorer
from fslib.filters._criteria.table import CRITERIA
from fslib.filters._shared.ties import restore_ties, within_rounding
from fslib.filters._significance.rare import rare_p_values


def permutation_test(
    X: Floats,
    y: Array,
    criterion: Callable[[Floats, Array], Floats],
    n_permutations: int = 999,
    seed: int = 0,
) -> Floats:
    """Return each feature's p-value: how often shuffled labels score as high as the true ones."""
    rng = np.random.RandomState(seed)
    observed = criterion(X, y)
    reached = np.zeros(X.shape[1])
    for _ in range(n_permutations):
        shuffled = rng.permutation(y)  # this breaks every link between the features and the labels
        reached += criterion(X, shuffled) >= observed
    # The true order counts as one more shuffle, so a p-value is never 0.
    return (1 + reached) / (1 + n_permutations)


def benjamini_hochberg(p: Floats, alpha: float = 0.05) -> Array:
    """Return the features to keep, so that the expected share of false ones is at most alpha."""
    order = np.argsort(p, kind="stable")  # the smallest p-value first
    for k in range(len(p), 0, -1):  # try the longest list first
        expected_false = len(p) * p[order[k - 1]]  # so many get this far by luck, at most
        if expected_false / k <= alpha:  # the false discovery rate of the best k features
            return order[:k]
    return order[:0]


def _orders(m: int, n_permutations: int, random_state: Seed) -> Array:
    check_number("n_permutations", n_permutations, low=1, integer=True)
    rng = check_random_state(random_state)
    orders = np.empty((n_permutations, m), dtype=np.min_scalar_type(m))
    for order in orders:
        order[:] = rng.permutation(m)
    return orders


def null_distribution(
    X: Matrix,
    y: ArrayLike,
    criterion: CriterionLike = "f_statistic",
    *,
    n_permutations: int = 999,
    random_state: Seed = None,
    n_bins: int | None = 10,
    target: str = "auto",
    pos_label: Any = None,
) -> Floats:
    """Score the features against shuffled labels, to see what luck alone can score.

    The parameters are those of `p_values`. With the same ``random_state``, that function uses
    exactly these scores, but does not store them.

    Returns
    -------
    ndarray of shape (n_permutations, n_features)

    Examples
    --------
    >>> null = null_distribution([[1], [2], [3], [4]], [0, 0, 1, 1], "auc", random_state=0)
    >>> np.unique(null)
    array([0.5 , 0.75, 1.  ])
    """
    scorer = make_scorer(X, y, criterion, n_bins, target, pos_label)
    m, n = scorer.X.shape
    orders = _orders(m, n_permutations, random_state)
    null = np.empty((n_permutations, n))
    for rows, columns, scores in scorer.shuffled(orders):
        null[rows, columns] = scores
    return null


def _test(
    scorer: Scorer, method: str, n_permutations: int, random_state: Seed, progress: bool
) -> tuple[Floats, float]:
    """Return the p-values, and the least that the method could have given."""
    check_choice("method", method, ["auto", "tabulated", "permutation"])
    if method != "permutation" and (p := scorer.tabulated()) is not None:
        if method == "auto" and isinstance(scorer, NamedScorer):
            p = np.maximum(p, rare_p_values(scorer.X, scorer.target))
        return p, 0.0
    if method == "tabulated":
        known = ", ".join(name for name, criterion in CRITERIA.items() if criterion.test)
        raise ValueError(
            f"This criterion has no tabulated test. Use method='permutation', or one of: {known}."
        )
    m, n = scorer.X.shape
    orders = _orders(m, n_permutations, random_state)
    to_reach, reached = within_rounding(scorer.scores()), np.zeros(n)
    with tqdm(total=n * n_permutations, unit="score", unit_scale=True, disable=not progress) as bar:
        for _, columns, null in scorer.shuffled(orders):
            reached[columns] += (null >= to_reach[columns]).sum(axis=0)
            bar.update(null.size)
    # Under the null hypothesis the true order is one more permutation, hence the ones.
    return (1 + reached) / (1 + n_permutations), 1 / (1 + n_permutations)


def p_values(
    X: Matrix,
    y: ArrayLike,
    criterion: CriterionLike = "f_statistic",
    *,
    method: str = "auto",
    n_permutations: int = 999,
    random_state: Seed = None,
    n_bins: int | None = 10,
    target: str = "auto",
    pos_label: Any = None,
    progress: bool = False,
) -> Floats:
    """Return, for each feature, the chance of so high a score if it were independent of ``y``.

    `fslib.filters.plain.permutation_test` shows the permutation method in a few lines.

    Parameters
    ----------
    X, y, n_bins, target, pos_label
        As in `score`.
    criterion : str or callable, default "f_statistic"
        The test statistic. The default is the two-sided t-test for two classes, the analysis of
        variance for more, and the test of Pearson's correlation for a continuous target.
    method : {"auto", "tabulated", "permutation"}, default "auto"
        "auto" takes the tabulated test if ``CRITERIA[criterion].test`` names one, and guards rare
        features as the notes say. "tabulated" takes that test as it is.
    n_permutations : int, default 999
        With b of B shuffles reaching the score, p = (1 + b) / (1 + B).
    random_state : int, RandomState or None
    progress : bool, default False
        Show a progress bar over the permutations.

    Returns
    -------
    ndarray of shape (n_features,)
        Not corrected for multiple testing. A constant feature gets 1.

    Notes
    -----
    Student's test and the F test assume Normal classes or residuals of equal variance, or else many
    examples. Welch's test allows unequal variances. The Mann-Whitney test needs enough examples for
    its Normal approximation, and is corrected for ties and continuity. The chi-squared and G tests
    need about five expected examples in each cell, and have no continuity correction. With several
    classes, a two-class test is run for each class against the rest, and the least p-value is
    multiplied by the number of tests.

    None of these assumptions holds for a rare feature, in which one value fills at least four
    fifths of the column. Its tabulated p-value can be far too small. So "auto" also tests whether
    the examples with another value differ from the rest, and returns the larger p-value. That test
    is Fisher's exact test for classes, and the Mann-Whitney test for a quantity.

    Permutations assume only that the examples are exchangeable. A tie counts as reaching the score,
    so a criterion with few distinct values gives p-values that are too large rather than too small.
    The features are binned or ranked once, and for criteria of means and ranks a whole batch of
    shuffles is one matrix product.

    Examples
    --------
    >>> X = [[1, 4], [2, 6], [3, 5], [7, 6], [8, 3], [9, 5]]
    >>> p_values(X, [0, 0, 0, 1, 1, 1], "t_statistic").round(3)
    array([0.002, 0.768])
    """
    scorer = make_scorer(X, y, criterion, n_bins, target, pos_label)
    return _test(scorer, method, n_permutations, random_state, progress)[0]


def _check_p(p: ArrayLike) -> Floats:
    values = np.asarray(p, dtype=float)
    if values.ndim != 1:
        raise ValueError(
            f"Give one p-value for each feature, not an array of shape {values.shape}."
        )
    bad = np.flatnonzero(~((values >= 0) & (values <= 1)))
    if bad.size:
        raise ValueError(
            f"P-values lie from 0 to 1, but that of column {bad[0]} is {values[bad[0]]}."
        )
    return values


def bonferroni(p: ArrayLike) -> Floats:
    """Correct n p-values to min(1, n·p).

    If the features at or below α are kept, the chance that any is irrelevant is at most α.

    Examples
    --------
    >>> bonferroni([0.01, 0.02, 0.6])
    array([0.03, 0.06, 1.  ])
    """
    values = _check_p(p)
    return np.minimum(len(values) * values, 1.0)


def false_discovery_rate(p: ArrayLike, *, dependent: bool = False) -> Floats:
    """Return for each feature the least false discovery rate at which it is kept.

    Keeping the k best of n features has FDR ≤ p·n/k, where p is the k-th smallest p-value.
    Benjamini and Hochberg's procedure lowers each bound to the least one further down the list.
    If the features at or below α are kept, the expected share of irrelevant ones is at most α.
    `fslib.filters.plain.benjamini_hochberg` shows the procedure as a loop.

    Parameters
    ----------
    p : array-like of shape (n_features,)
    dependent : bool, default False
        The bound is proved for independent or positively dependent tests. ``True`` multiplies it
        by 1 + 1/2 + … + 1/n, which covers any dependence (Benjamini and Yekutieli).

    Examples
    --------
    >>> false_discovery_rate([0.01, 0.02, 0.6])
    array([0.03, 0.03, 0.6 ])
    """
    values = _check_p(p)
    order, ranks = np.argsort(values), np.arange(1, len(values) + 1)
    bounds = values[order] * len(values) / ranks * (np.sum(1 / ranks) if dependent else 1)
    rates = np.empty(len(values))
    rates[order] = np.minimum.accumulate(bounds[::-1])[::-1]
    return np.minimum(rates, 1.0)


class Significant(Ranker):
    """Keep the features whose corrected p-value is at most ``alpha``.

    The two steps are written out for reading as `fslib.filters.plain.permutation_test` and
    `fslib.filters.plain.benjamini_hochberg`.

    Parameters
    ----------
    criterion : str or callable, default "f_statistic"
        The test statistic, as in `p_values`.
    alpha : float, default 0.05
    correction : {"fdr", "bonferroni", None}, default "fdr"
        What ``alpha`` bounds: the expected share of irrelevant features among those kept, the
        chance of keeping any, or the chance of keeping a given one.
    n_features_to_select : int, float or None, default None
        Keep no more than this count or share.
    method, n_permutations, random_state, n_bins, target, pos_label, progress
        As in `p_values`.

    Attributes
    ----------
    p_values_, adjusted_p_values_ : ndarray of shape (n_features,)
        Before and after the correction.
    scores_ : ndarray of shape (n_features,)
        The criterion's values.
    order_ : ndarray of shape (n_features,)
        Feature indices by rising p-value, and then by falling score.
    support_ : ndarray of bool, shape (n_features,)

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X, y = rng.normal(size=(100, 500)), np.repeat([-1, 1], 50)
    >>> X[:, :3] += y[:, None]
    >>> Significant(alpha=0.01, correction="bonferroni").fit(X, y).get_support(indices=True)
    array([0, 1, 2])
    """

    def __init__(
        self,
        criterion: CriterionLike = "f_statistic",
        *,
        alpha: float = 0.05,
        correction: str | None = "fdr",
        n_features_to_select: int | float | None = None,
        method: str = "auto",
        n_permutations: int = 999,
        random_state: Seed = None,
        n_bins: int | None = 10,
        target: str = "auto",
        pos_label: Any = None,
        progress: bool = False,
    ) -> None:
        self.criterion = criterion
        self.alpha = alpha
        self.correction = correction
        self.n_features_to_select = n_features_to_select
        self.method = method
        self.n_permutations = n_permutations
        self.random_state = random_state
        self.n_bins = n_bins
        self.target = target
        self.pos_label = pos_label
        self.progress = progress

    def fit(self, X: Matrix, y: ArrayLike) -> Self:
        """Test each column of ``X``."""
        check_number("alpha", self.alpha, low=0, high=1)
        check_choice("correction", self.correction, ["fdr", "bonferroni", None])
        scorer = make_scorer(X, y, self.criterion, self.n_bins, self.target, self.pos_label, self)
        n, wanted = self.n_features_in_, self.n_features_to_select
        most = n if wanted is None else resolve_count(wanted, n)
        p, floor = _test(scorer, self.method, self.n_permutations, self.random_state, self.progress)
        correct: dict[str | None, Any] = {
            "fdr": false_discovery_rate,
            "bonferroni": bonferroni,
            None: np.copy,
        }
        self.p_values_, self.adjusted_p_values_ = p, correct[self.correction](p)
        count = int(np.sum(self.adjusted_p_values_ <= self.alpha))
        if count == 0 and p.min() == floor > 0:
            warnings.warn(
                f"No feature is kept, but {self.n_permutations} permutations cannot give a p-value "
                f"below {floor:.2g}, which is too coarse for {n} features at alpha={self.alpha}. "
                "Raise n_permutations, or use a tabulated test or Probe.",
                stacklevel=2,
            )
        scores = scorer.scores()
        require_evidence(scores, min(count, most), "Significant", advice=self._if_all_tie)
        log_p = restore_ties(np.log(np.maximum(p, np.finfo(float).tiny)))
        self._rank(scores, min(count, most), np.lexsort((-scores, log_p)))
        return self
