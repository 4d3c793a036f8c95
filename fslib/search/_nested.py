"""Choosing how many features to keep along a ranking."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn import get_config
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import has_fit_parameter

from fslib import filters
from fslib._core.folds import weight_parameter
from fslib._core.matrices import dense
from fslib._core.selector import Ranker, best_first, require_evidence
from fslib._core.types import Array, Matrix, Seed
from fslib._core.validation import accepts_nan, check_choice, check_number
from fslib.search._base import Columns, CrossValidating, Size
from fslib.search._scoring._criterion import Criterion
from fslib.search._scoring._examples import Examples, fill_gaps
from fslib.search._scoring._refit import refit_each, warn_of_failures
from fslib.search._walk import clearly_above, standard_errors


@dataclass(repr=False, eq=False)
class NestedSubsets(CrossValidating, Ranker):
    """Choose the number of features along a ranking, by cross-validation.

    The ranking is made again in every training part, because a ranking of all the data has seen
    the validation labels. The one-standard-error rule then takes the smallest size whose score
    is within one standard error of the best.

    Parameters
    ----------
    estimator : estimator
        Any classifier, regressor or pipeline.
    ranking : str, callable, estimator or list of int, optional
        The name of a criterion of `fslib.filters`; a function from ``X, y`` to scores; an
        estimator or pipeline that gives ``order_``, ``ranking_``, ``scores_``,
        ``feature_importances_`` or ``coef_``; or fixed indices, best first. By default
        ``"f_statistic"`` for classes and ``"pearson"`` for regression.
    sizes : list of int, optional
        The sizes to try. By default 1 to 10, then steps of about √2, and the largest allowed.
    n_features_to_select : "best", (int, int), int or float, default="best"
        Limits the sizes: any, a range, or just one.
    rule : {"one_se", "best"}, default="one_se"
        With a single validation part there is no standard error, and both take the best.
    always, cv, scoring, n_jobs, random_state
        As for `Search`. The features of ``always`` go to the front of the ranking.

    Attributes
    ----------
    n_features_ : int
        The size chosen.
    score_ : float
        Its mean validation score.
    support_, order_ : ndarray
        The mask of the selected features, and the ranking on all the data.
    scores_ : ndarray of shape (n_features,)
        The number of features that each one is ranked ahead of.
    history_ : DataFrame
        A row for each size tried: ``size``, ``score``, ``std_error``.
    fold_scores_ : ndarray of shape (n_sizes, n_folds)
        The scores behind ``history_``.

    Notes
    -----
    A greedy ranker that orders only some features limits the sizes to those. If a fixed list of
    indices came from the same labels, the scores are optimistic. If the estimator accepts NaN and
    the ranking does not, the ranking sees the median of the training part in its place. Weights
    need the default ranking, or a ranking estimator that takes them.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.naive_bayes import GaussianNB
    >>> nested = NestedSubsets(GaussianNB(), [3, 2, 0, 1]).fit(*load_iris(return_X_y=True))
    >>> nested.n_features_
    1
    """

    estimator: BaseEstimator
    ranking: Any = None
    _: KW_ONLY
    sizes: ArrayLike | None = None
    n_features_to_select: Size = "best"
    always: Columns = None
    rule: str = "one_se"
    cv: Any = 5
    scoring: Any = None
    n_jobs: int | None = None
    random_state: Seed = None

    def fit(
        self,
        X: Matrix,
        y: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        **params: Any,
    ) -> Self:
        """Score each size, choose one, and keep that many features of the final ranking.

        The arguments are those of `Search.fit`.
        """
        check_choice("rule", self.rule, ("one_se", "best"))
        criterion, limits = self._set_up(X, y, groups, sample_weight, params)
        n, groups = self.n_features_in_, None if groups is None else np.asarray(groups)
        ranking = _Ranking(self.ranking, criterion.examples, groups, self._always)
        order = ranking.of(np.arange(len(criterion.y)), is_final=limits[0] < n)
        sizes = self._sizes(*(min(limit, len(order)) for limit in limits))
        results = Parallel(n_jobs=self.n_jobs)(
            delayed(_score_sizes)(criterion, ranking, sizes, fold)
            for fold in range(len(criterion.folds))
        )
        errors = [r for row in results for r in row if isinstance(r, Exception)]
        scores = np.array(
            [[np.nan if isinstance(r, Exception) else r for r in row] for row in results]
        ).T
        means, spreads = scores.mean(axis=1), standard_errors(scores)
        if failed := int(np.isnan(means).sum()):
            if failed == len(sizes):
                raise errors[0] if errors else ValueError("The scorer gave NaN for every size.")
            warn_of_failures(failed, repr(errors[0]) if errors else "the scorer gave nan")
        best = np.nanargmax(means)
        enough = means[best] - (np.nan_to_num(spreads[best]) if self.rule == "one_se" else 0)
        chosen = next(
            i
            for i in np.flatnonzero(~np.isnan(means))
            if not clearly_above(enough, means[i], criterion.scale)
        )
        self.n_features_, self.score_ = sizes[chosen], float(means[chosen])
        self.fold_scores_ = scores
        self.history_ = pd.DataFrame({"size": sizes, "score": means, "std_error": spreads})
        order = np.concatenate([order, np.setdiff1d(np.arange(n), order)])
        self._rank((n - 1 - np.argsort(order)).astype(np.float64), self.n_features_, order)
        return self

    def _sizes(self, low: int, high: int) -> list[int]:
        if self.sizes is None:
            steps = [round(2 ** (i / 2)) for i in range(8, 2 * high.bit_length())]
            wanted = [low, *range(1, 11), *steps, high]
        else:
            wanted = np.ravel(self.sizes).tolist()
            if not wanted:
                raise ValueError("sizes is empty.")
            for size in wanted:
                check_number("Each of sizes", size, low=1, integer=True)
        return sorted({min(max(size, low), high) for size in wanted})


@dataclass
class _Ranking:
    """The user's ``ranking``, ready to be made on any part of the examples."""

    method: Any
    examples: Examples
    groups: Array | None
    always: tuple[int, ...]

    def of(self, rows: Array, *, is_final: bool = False) -> Array:
        """Return feature indices, best first. A greedy method may rank only some features."""
        n = self.examples.X.shape[1]
        if hasattr(self.method, "fit"):
            model = self._fitted(rows)
            if hasattr(model, "order_"):
                return self._after_always(model.order_)
            scores = _scores_of(model)
        elif self.method is None or isinstance(self.method, str) or callable(self.method):
            scores = self._scores(rows)
        else:
            return self._after_always(_fixed_order(self.method, n))
        values = np.asarray(scores, dtype=np.float64)
        if values.shape != (n,):
            raise ValueError(f"The ranking gave scores of shape {values.shape}, not ({n},).")
        values = np.where(np.isnan(values), -np.inf, values)
        if is_final:
            require_evidence(values, 1, "NestedSubsets", advice="Try another ranking.")
        return self._after_always(best_first(values))

    def _after_always(self, order: ArrayLike) -> Array:
        return pd.unique(np.concatenate([self.always, np.asarray(order)]).astype(np.intp))

    def _scores(self, rows: Array) -> Any:
        """Score the features by the default criterion, a named one, or the user's function."""
        data = self.examples
        X, y = data.X[rows], data.y[rows]
        weights = None if data.weights is None else data.weights[rows]
        if self.method is None:
            return Examples(X, y, data.classify, weights).relevance
        if weights is not None:
            raise ValueError(
                f"sample_weight was given, but the ranking {self.method!r} cannot use it. Leave "
                "the ranking out, or give an estimator whose fit takes sample_weight."
            )
        if isinstance(self.method, str):
            target = "classes" if data.classify else "continuous"
            rank = filters.Rank(self.method, n_features_to_select=X.shape[1], target=target)
            return rank.fit(fill_gaps(X), y).scores_
        scores = self.method(fill_gaps(X), y)
        return scores[0] if isinstance(scores, tuple) else scores  # (scores, p-values)

    def _fitted(self, rows: Array) -> Any:
        """Fit the ranking estimator, and return it or the last step of its pipeline."""
        data, model, params = self.examples, clone(self.method), {}
        if data.weights is not None:
            is_routed = get_config()["enable_metadata_routing"]
            params["sample_weight" if is_routed else weight_parameter(model)] = data.weights[rows]
        if self.groups is not None and has_fit_parameter(model, "groups"):
            params["groups"] = self.groups[rows]
        X = data.X[rows] if accepts_nan(model) else fill_gaps(data.X[rows])
        model.fit(X, data.y[rows], **params)
        while isinstance(model, Pipeline):
            model = model[-1]
        if (seen := getattr(model, "n_features_in_", X.shape[1])) != X.shape[1]:
            raise ValueError(
                f"The ranking's last step sees {seen} features, but X has {X.shape[1]}."
            )
        return model


def _score_sizes(
    criterion: Criterion, ranking: _Ranking, sizes: list[int], fold: int
) -> list[float | Exception]:
    order = ranking.of(criterion.folds[fold][0]).tolist()
    return refit_each(criterion, [(tuple(sorted(order[:size])), fold) for size in sizes])


def _fixed_order(ranking: Any, n: int) -> Array:
    order = np.asarray(ranking)
    are_indices = order.ndim == 1 and order.size > 0 and order.dtype.kind in "iu"
    if not are_indices or len(set(order)) < len(order) or order.min() < 0 or order.max() >= n:
        raise ValueError(
            f"A fixed ranking lists distinct feature indices from 0 to {n - 1}; got {ranking!r}."
        )
    return order


def _scores_of(model: Any) -> Any:
    """Return a score for each feature from a fitted estimator. Higher is better."""
    if hasattr(model, "ranking_"):
        return -model.ranking_
    for name in ("scores_", "feature_importances_"):
        if hasattr(model, name):
            return getattr(model, name)
    if hasattr(model, "coef_"):
        return np.sum(np.atleast_2d(dense(model.coef_)) ** 2, axis=0)
    raise ValueError(
        f"{type(model).__name__} ranks no features: it has no order_, ranking_, scores_, "
        "feature_importances_ or coef_."
    )
