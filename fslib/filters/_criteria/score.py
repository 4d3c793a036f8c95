"""Scoring each feature on its own."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator

from fslib._core.matrices import dense
from fslib._core.types import Array, Floats, Matrix
from fslib._core.validation import check_examples, validate_fit
from fslib.filters._criteria.summaries import FitSummary, Summary, TableSummary
from fslib.filters._criteria.table import look_up
from fslib.filters._shared.categories import encode_categories, keep_categories
from fslib.filters._shared.columns import check_bins, shifted, slices, varies
from fslib.filters._shared.target import Target, is_numeric, kind_of_target
from fslib.filters._shared.ties import restore_ties

#: A name in `CRITERIA`, or a function of (X, y) that returns scores, or scores and p-values.
CriterionLike: TypeAlias = str | Callable[..., Any]

#: How the univariate filters take ``X``: without a copy, since they work through it in blocks.
AS_GIVEN: dict[str, Any] = {"accept_sparse": ["csr", "csc"], "dtype": "numeric"}


class NamedScorer:
    """A criterion of `CRITERIA`, bound to checked data."""

    def __init__(
        self,
        X: Matrix,
        y: Array,
        criterion: str,
        n_bins: int | None,
        target: str,
        pos_label: Any,
        unordered: Array,
    ) -> None:
        check_bins(n_bins)
        self.X, self.n_bins = keep_categories(X, unordered, n_bins)
        self.criterion = look_up(criterion)
        self.target = Target.read(y, target, pos_label)
        family = self.criterion._summary
        correlates = family is FitSummary and criterion != "f_statistic"
        if family.two_class:
            self.target.require_classes(criterion, "'pearson' or 'mutual_information'")
        elif family is TableSummary:
            self.target = self.target.binned(n_bins)
        elif correlates and target == "auto" and is_numeric(self.target.levels):
            self.target = replace(self.target, continuous=True)  # a correlation with the numbers

    def summaries(self) -> Iterator[tuple[slice, Summary]]:
        """Yield the columns in blocks, so that memory does not grow with their number."""
        m, n = self.X.shape
        X = self.X.tocsc() if sparse.issparse(self.X) else self.X
        n_classes = 1 if self.target.continuous else len(self.target.sizes)
        for part in slices(n, max(X.nnz // n if sparse.issparse(X) else m, 4 * n_classes)):
            block = X if part == slice(0, n) else X[:, part]
            yield part, self.criterion._summary(block, self.target, self.n_bins)

    def _sides(self, *, positive_only: bool = False) -> Array:
        """Return a row for each comparison of one class with the rest, which marks that class."""
        classes = np.arange(len(self.target.sizes))
        if positive_only or len(classes) == 2 or not self.criterion._summary.two_class:
            return (classes == self.target.positive)[None]
        # A lone example has no spread, so some noise feature would always set it apart.
        return classes[self.target.sizes > 1, None] == classes

    def _evaluate(self, summary: Summary, labellings: Array, signed: bool = False) -> Floats:
        directed = signed or not self.criterion.symmetric
        sides = self._sides(positive_only=directed)
        values = summary.evaluate(
            self.criterion._value, labellings, sides if directed else np.vstack([sides, ~sides])
        )
        if signed:
            return values[0]
        if summary.two_class:  # the best contrast, in the better direction
            return np.maximum(values.max(axis=0), self.criterion._neutral)
        return np.abs(values[0]) if isinstance(summary, FitSummary) else values[0]

    def scores(self, signed: bool = False) -> Floats:
        """Score the features against the true target."""
        truth = self.target.codes[None]
        blocks = [self._evaluate(summary, truth, signed)[0] for _, summary in self.summaries()]
        return restore_ties(np.concatenate(blocks))

    def of_a_constant(self) -> float:
        """Return the score of a feature that tells nothing."""
        constant = np.zeros((self.X.shape[0], 1))
        summary = self.criterion._summary(constant, self.target, self.n_bins)
        return float(self._evaluate(summary, self.target.codes[None])[0, 0])

    def shuffled(self, orders: Array) -> Iterator[tuple[slice, slice, Floats]]:
        """Score against each ``y[order]``. Yield which orders, which columns, and the scores."""
        n_classes = 1 if self.target.continuous else len(self.target.sizes)
        for columns, summary in self.summaries():
            for rows in slices(
                len(orders), n_classes * (columns.stop - columns.start + orders.shape[1])
            ):
                yield rows, columns, self._evaluate(summary, self.target.codes[orders[rows]])

    def tabulated(self) -> Floats | None:
        """Return the p-values of the criterion's classical test, if it has one."""
        test, truth = self.criterion._p_value, self.target.codes[None]
        if test is None:
            return None
        sides = self._sides()
        p = np.hstack([s.evaluate(test, truth, sides)[:, 0] for _, s in self.summaries()])
        return np.minimum(len(p) * p.min(axis=0), 1.0)  # Bonferroni over the classes tried


class FunctionScorer:
    """The user's own criterion, bound to checked data."""

    def __init__(self, X: Matrix, y: Array, function: Callable[..., Any]) -> None:
        self.X, self.y, self.function = X.astype(np.float64, copy=False), y, function

    def _checked(self, result: Any, for_constants: float | None = None) -> Floats:
        values, n = np.array(result, dtype=float), self.X.shape[1]
        if values.shape != (n,):
            raise ValueError(
                f"The criterion must return one number for each of the {n} features, but "
                f"returned shape {values.shape}."
            )
        missing = np.isnan(values)
        if missing.any():
            unexplained = np.flatnonzero(missing & varies(self.X))
            if unexplained.size:
                raise ValueError(f"The criterion returned NaN for column {unexplained[0]}.")
            values[missing] = for_constants or values[~missing].min(initial=0.0)
        return values

    def _call(self, y: Array) -> tuple[Any, Any]:
        result = self.function(self.X, y)
        paired = isinstance(result, tuple) and len(result) == 2 and np.ndim(result[0]) > 0
        return result if paired else (result, None)

    def scores(self, signed: bool = False) -> Floats:
        """Score the features against the true target."""
        return self._checked(self._call(self.y)[0])

    def shuffled(self, orders: Array) -> Iterator[tuple[slice, slice, Floats]]:
        """Score against each ``y[order]``. Yield which orders, which columns, and the scores."""
        for i, order in enumerate(orders):
            yield (
                slice(i, i + 1),
                slice(0, self.X.shape[1]),
                self._checked(self._call(self.y[order])[0])[None],
            )

    def tabulated(self) -> Floats | None:
        """Return the function's own p-values, if it gives any."""
        p = self._call(self.y)[1]
        return None if p is None else self._checked(p, for_constants=1.0)


Scorer: TypeAlias = NamedScorer | FunctionScorer


def make_scorer(
    X: Matrix,
    y: ArrayLike,
    criterion: CriterionLike,
    n_bins: int | None,
    target: str,
    pos_label: Any,
    selector: BaseEstimator | None = None,
) -> Scorer:
    """Check the data and bind a criterion to it. A ``selector`` records the column names."""
    unordered = np.empty(0, dtype=np.intp)
    if not callable(criterion) and "categorical" in look_up(criterion).features:
        X, unordered = encode_categories(X)
    if selector is None:
        X, labels = check_examples(X, y, **AS_GIVEN)
    else:
        X, labels = validate_fit(selector, X, y, **AS_GIVEN)
    if callable(criterion):
        return FunctionScorer(X, labels, criterion)
    target = kind_of_target(y, target)
    return NamedScorer(X, labels, criterion, n_bins, target, pos_label, unordered)


def score(
    X: Matrix,
    y: ArrayLike,
    criterion: CriterionLike = "s2n",
    *,
    n_bins: int | None = 10,
    target: str = "auto",
    pos_label: Any = None,
    signed: bool = False,
) -> Floats:
    """Score each feature on its own. Higher is more relevant.

    This function is built for speed. To read how a criterion is defined, open the function of
    the same name in `fslib.filters.plain`, such as `fslib.filters.plain.s2n`.

    Parameters
    ----------
    X : array, sparse matrix or DataFrame of shape (n_samples, n_features)
        The criteria that count, such as "mutual_information", also take ``category`` columns.
    y : array-like of shape (n_samples,)
        Classes or a measurement. With several classes, a two-class criterion sets each against
        the rest and gives the best result.
    criterion : str or callable, default "s2n"
        A name in `CRITERIA`, or a function of ``(X, y)`` that returns a score for each column.
        scikit-learn's score functions fit. The other options apply to names only.
    n_bins : int or None, default 10
        For criteria that count: a feature or continuous target with more distinct values is cut
        into this many bins, as by `discretize`. ``None`` makes every value a category.
    target : {"auto", "classes", "continuous"}, default "auto"
        Whether ``y`` holds classes or a quantity. With "auto", text and whole numbers that repeat
        as labels do are classes. Fractions, counts and rounded measurements are a quantity.
    pos_label : optional
        The class to set against all others. Where a criterion needs one, the default is 1 or
        ``True`` if that is a label, and else the rarest class.
    signed : bool, default False
        Keep the direction: a negative t or correlation, or an AUC under one half, then means
        that the feature is lower in the positive class. A ranking by such scores finds only the
        features that are higher in the positive class.

    Returns
    -------
    ndarray of shape (n_features,)
        Never NaN. A ratio to a spread of 0 is infinite.

    Notes
    -----
    A symmetric criterion gives the score of the better direction: the absolute value of t or R, an
    AUC of at least one half, or an odds ratio of at least 1. "f_measure" and "true_positives"
    always speak of the positive class.

    A two-class criterion refuses a measurement as the target. When it sets each class against the
    rest, a class with one member counts only among the rest. With several classes, "f_statistic" is
    the analysis of variance. The other criteria that allow a continuous target correlate with the
    labels if these are numbers. For text, or with ``target="classes"``, their R is the correlation
    ratio.

    A constant feature gets the value of independence, which is one half for "auc". It gets 0 for
    "f_measure", "true_positives", "separability_split_value" and "mdl". Scores that differ only by
    rounding are made equal, so that ties go to the lower index.

    Examples
    --------
    >>> X, y = [[0, 5, 1], [0, 6, 1], [1, 2, 1], [1, 7, 1]], ["no", "no", "yes", "yes"]
    >>> score(X, y, "auc")
    array([1. , 0.5, 0.5])
    >>> score(X, y, "pearson", signed=True).round(2)
    array([ 1.  , -0.27,  0.  ])
    """
    return make_scorer(X, y, criterion, n_bins, target, pos_label).scores(signed)


def s2n(X: Matrix, y: ArrayLike) -> Floats:
    r"""Return Golub's signal-to-noise ratio, :math:`|\mu_+ - \mu_-| / (\sigma_+ + \sigma_-)`.

    For each column of ``X``, this is the gap between the two class means, divided by the sum of
    the two standard deviations. Each variance divides by the size of its class (``ddof=0``).

    The call is short for ``score(X, y, "s2n")``. `fslib.filters.plain.s2n` shows the formula in
    four lines of code. To read them in a notebook, run ``from fslib.filters import plain``, and
    then ``plain.s2n??``.

    Examples
    --------
    >>> s2n([[0, 7], [2, 7], [4, 7], [6, 7]], [0, 0, 1, 1])
    array([2., 0.])
    """
    return score(X, y, "s2n")


def second_opinion(X: Matrix, target: Target) -> Floats:
    """Return the F statistics, and −1 for a constant: evidence where a criterion cannot decide."""
    y, kind = (target.values, "continuous") if target.continuous else (target.codes, "classes")
    return np.where(varies(X), score(X, y, "f_statistic", target=kind), -1.0)


def group_correlation(X: Matrix, y: ArrayLike) -> float:
    r"""Score the k columns of ``X`` together: :math:`k r_{xy} / \sqrt{k + k(k-1) r_{xx}}`.

    :math:`r_{xy}` is the mean absolute correlation with the target, and :math:`r_{xx}` that
    between two features. So a relevant feature raises the score only if it is no mere copy.

    Examples
    --------
    >>> a, b, y = [0, 0, 1, 1], [0, 1, 0, 1], [0, 1, 1, 2]
    >>> [round(group_correlation(np.transpose(X), y), 3) for X in ([a], [a, a], [a, b])]
    [0.707, 0.707, 1.0]
    """
    X, _ = check_examples(X, y, **AS_GIVEN)
    relevance = score(X, y, "pearson")
    m, k = X.shape
    X = shifted(X, scale=True)
    means = dense(X.sum(axis=0)).ravel() / m
    spreads = np.sqrt(dense((X * X).sum(axis=0)).ravel() / m - means**2)
    redundancy = float(np.sum(spreads == 0))  # a constant counts as correlated with itself only
    spreads[spreads == 0] = np.inf
    for part in slices(k, k):
        covariances = dense(X[:, part].T @ X) / m - np.outer(means[part], means)
        redundancy += np.abs(covariances / np.outer(spreads[part], spreads)).sum()
    return float(relevance.sum() / np.sqrt(redundancy))
