"""Recursive feature elimination."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn import config_context, get_config
from sklearn.base import MetaEstimatorMixin, clone, is_classifier
from sklearn.utils import Tags, get_tags
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping, process_routing
from tqdm.auto import tqdm

from fslib._core.always import resolve_always
from fslib._core.learning.classifier import numeric_target, one_against_rest, weighted_examples
from fslib._core.selector import require_evidence, resolve_count
from fslib._core.target import is_quantity
from fslib._core.types import Array, Floats, Matrix
from fslib._core.validation import accepts_nan, validate_fit
from fslib.embedded._base import (
    EmbeddedRanker,
    Trainer,
    column_format,
    require_linear_evidence,
    squared_correlations,
    varying_columns,
)
from fslib.embedded._elimination import Elimination, schedule
from fslib.embedded._fast.shortcuts import shortcut_for
from fslib.embedded._importance import importances_from
from fslib.models import SVC, Ridge


def recursive_feature_elimination(X: Floats, y: Floats, train: Trainer) -> list[int]:
    """Return all features, best first, by removing the one with the smallest weight in each round.

    ``train(X, y)`` trains a linear model, and returns its weights, one for each column.

    Examples
    --------
    >>> X, y = np.eye(3), np.array([2.0, -5.0, 1.0])
    >>> recursive_feature_elimination(X, y, lambda X, y: np.linalg.lstsq(X, y)[0])
    [1, 0, 2]
    """
    remaining = list(range(X.shape[1]))
    removed = []
    while remaining:
        # 1. Train on the features that remain.
        w = train(X[:, remaining], y)
        # 2. We estimate that removing feature j raises the cost by ½ wⱼ², so the feature with
        #    the smallest wⱼ² matters least. We get its position in `remaining`, not its column.
        position = int(np.argmin(w**2))
        # Remove only that one. The other weights will change when we train again.
        removed.append(remaining.pop(position))
    # The feature that was removed last is the best.
    return removed[::-1]


class RFE(MetaEstimatorMixin, EmbeddedRanker):
    r"""Recursive feature elimination: train, remove the features that matter least, repeat.

    To learn the method of lecture 11, read `fslib.embedded.plain.recursive_feature_elimination`
    first. This class adds other models, larger steps, checks and faster ways to the same result.
    The importance of a feature is estimated from the trained model, without training again:

    - linear models, including linear discriminant analysis: :math:`w_j^2`;
    - kernel machines: the change in the cost, :math:`\frac12 a^T (K - K^{(-j)}) a`, with
      :math:`a_i = \alpha_i y_i` and :math:`K^{(-j)}` the kernel matrix without feature :math:`j`
      (see `fslib.embedded.plain.cost_of_removal`);
    - neural nets: the sensitivity, :math:`\sum_i (\partial f / \partial x_j)^2 (x_i)`, which is the
      sum of the squared slopes at the training examples;
    - trees and forests: their ``feature_importances_``.

    With several classes, the model has one output for each class, and their importances are added.
    Of equally important features, the one that is less correlated with ``y`` is removed first.
    Elimination goes on down to one feature, so ``order_[:k]`` gives the last ``k`` features to
    remain, for any ``k``. Give the features a common scale first.

    Parameters
    ----------
    estimator : estimator, optional
        A model from fslib or scikit-learn. The default is the linear `fslib.models.SVC` if ``y``
        holds classes, and `fslib.models.Ridge` if it is a quantity. ``X`` may hold NaN if the
        estimator accepts it.
    n_features_to_select : int or float, optional
        How many features to keep, as a count or a share. By default half of them are kept.
    step : int, float or "halve", default=1
        How many features each round removes. A float is a share of the features that are *left*.
        With ``"halve"``, each round goes down to the next power of two.
    always : list of int or str, optional
        Columns that always stay in, by index or by name. They count towards
        ``n_features_to_select``.
    importance_getter : "auto", str or callable, default="auto"
        Where to find the weights of a trained estimator: an attribute such as
        ``"regressor_.coef_"``, or a function of the estimator. As in scikit-learn, the values are
        squared. ``"auto"`` follows the list above.
    progress : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    support_ : ndarray of shape (n_features,)
        True for the selected features.
    order_ : ndarray of shape (n_features,)
        All features, starting with the one that was removed last. Constant features come last.
    scores_ : ndarray of shape (n_features,)
        1 for the feature that was removed first, 2 for the next, and so on. Constant features
        score 0.
    ranking_ : ndarray of shape (n_features,)
        As in scikit-learn: 1 if selected, 2 if removed in the last round before that, and so on.
    sizes_ : ndarray of shape (n_rounds,)
        The number of features in each round. That round trained on ``order_[:size]``.
    importances_ : ndarray of shape (n_features,)
        What each feature was worth in the round that removed it.
    estimator_ : estimator
        A copy trained on the selected features.

    Notes
    -----
    With an ``SVC``, or a ridge model with one shrinkage, each round starts from the last solution.
    With a non-linear kernel, the dot products are updated too, and one number is stored for each
    pair of examples. Other models are trained again in each round.

    scikit-learn's ``SVC`` is solved exactly, whatever its ``tol``, so the ranking equals that of
    scikit-learn's ``RFE`` at ``tol=1e-8``. If a rare class makes all its weights 0, it is trained
    again with both classes counting equally. A float ``step`` differs from scikit-learn's, which is
    a share of *all* features.

    Examples
    --------
    Feature 1 alone says nothing about the class, but it cancels the noise in feature 0.

    >>> rng = np.random.default_rng(0)
    >>> y, X = np.repeat([-1, 1], 30), rng.normal(size=(60, 20))
    >>> X[:, 0] = X[:, 1] + 0.5 * y
    >>> RFE(n_features_to_select=2).fit(X, y).get_support(indices=True)
    array([0, 1])
    """

    def __init__(
        self,
        estimator: Any = None,
        n_features_to_select: int | float | None = None,
        *,
        step: int | float | str = 1,
        always: Any = None,
        importance_getter: str | Callable[[Any], Any] = "auto",
        progress: bool = False,
    ) -> None:
        self.estimator = estimator
        self.n_features_to_select = n_features_to_select
        self.step = step
        self.always = always
        self.importance_getter = importance_getter
        self.progress = progress

    def fit(self, X: Matrix, y: ArrayLike, **fit_params: Any) -> Self:
        """Eliminate the features. ``fit_params``, such as ``sample_weight``, go to the model."""
        self._check_settings()
        if get_config()["enable_metadata_routing"]:
            fit_params = process_routing(self, "fit", **fit_params).estimator.fit
        X, target = validate_fit(self, X, y, allow_nan=accepts_nan(self.estimator))
        X, estimator = column_format(X), self.estimator
        if estimator is None:
            estimator = Ridge() if is_quantity(y) else SVC()
        always = resolve_always(self.always, self)
        count = self._count(len(always))

        # Prepare. Constant features take no part. The correlation of each feature with y is
        # needed to decide between features that are equally important.
        examples = weighted_examples(X, target, fit_params.get("sample_weight"))
        columns = np.union1d(varying_columns(examples.X), always).astype(np.intp)
        classify = is_classifier(estimator) or target.dtype.kind not in "iuf"
        targets = one_against_rest(examples.y)[1] if classify else numeric_target(examples.y)[None]
        correlations = squared_correlations(examples.X, targets, examples.weights)

        # Eliminate. `sizes` lists how many features each round starts with, and `run` keeps
        # track of which features remain and which have been removed.
        sizes = schedule(len(columns), count, self.step)
        with tqdm(total=len(sizes), unit="round", disable=not self.progress) as bar:
            run = Elimination(columns, sizes, always, correlations, bar.update)
            self._eliminate(run, estimator, X, target, fit_params, count)

        # Store the results. The feature that was removed last is the best.
        self._rank_in_order(np.array(run.removed[::-1]), count)
        self.sizes_, self.importances_ = np.array(sizes), run.importances
        rounds_until_selected = np.count_nonzero(self.sizes_ > count)
        self.ranking_ = rounds_until_selected + 1 - run.round_of  # constant features have round −1
        self.ranking_[self.support_] = 1
        self.estimator_ = clone(estimator).fit(X[:, self.support_], target, **fit_params)
        return self

    def _eliminate(
        self,
        run: Elimination,
        estimator: Any,
        X: Matrix,
        y: Array,
        params: dict[str, Any],
        count: int,
    ) -> None:
        """Run all the rounds of the elimination.

        For some models there is a shortcut, which gives the same order with less work than a new
        training in each round. It removes every feature, so the loop below has nothing left to do.
        """
        auto = self.importance_getter == "auto"
        shortcut = shortcut_for(self, estimator, X, y, params) if auto else None
        if shortcut is not None:
            if shortcut.is_linear:
                require_linear_evidence(self, run.correlations[run.active], count)
            run.finish_with(shortcut)
        while len(remaining := run.active):
            # 1. Train on the features that remain, and find what each is worth to the model.
            model = clone(estimator).fit(X[:, remaining], y, **params)
            importances = importances_from(model, X[:, remaining], self.importance_getter)
            if not importances.any():  # all are 0, so the model prefers no feature to another
                advice = (
                    "Give the estimator a weaker penalty, or balance the classes if one is rare."
                )
                require_evidence(importances, count, "RFE", what="importance", advice=advice)
            # 2. Remove the least important feature, or several if `step` says so.
            run.remove_weakest(importances)

    def _check_settings(self) -> None:
        if self.estimator is not None and not _is_estimator(self.estimator):
            raise ValueError(
                "estimator must be a predictor, as in RFE(SVC(), n_features_to_select=5); "
                f"got {self.estimator!r}."
            )
        if not (isinstance(self.importance_getter, str) or callable(self.importance_getter)):
            raise ValueError(
                "importance_getter must be 'auto', the name of an attribute such as "
                f"'regressor_.coef_', or a function; got {self.importance_getter!r}."
            )

    def _count(self, n_always: int) -> int:
        count = resolve_count(self.n_features_to_select, self.n_features_in_)
        if self.n_features_to_select is not None and count < n_always:
            raise ValueError(
                f"always lists {n_always} features, but n_features_to_select allows only {count}. "
                "The features that always stay in count towards that number."
            )
        return max(count, n_always)

    def get_metadata_routing(self) -> MetadataRouter:
        """Tell scikit-learn that metadata goes to the estimator. The default one takes weights."""
        estimator = self.estimator
        if estimator is None:
            with config_context(enable_metadata_routing=True):
                estimator = SVC().set_fit_request(sample_weight=True)
        mapping = MethodMapping().add(caller="fit", callee="fit")
        return MetadataRouter(owner=type(self).__name__).add(
            estimator=estimator, method_mapping=mapping
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if _is_estimator(self.estimator):
            tags.input_tags.sparse = get_tags(self.estimator).input_tags.sparse
            tags.input_tags.allow_nan = accepts_nan(self.estimator)
        return tags


def _is_estimator(value: object) -> bool:
    return hasattr(value, "fit") and not isinstance(value, type)
