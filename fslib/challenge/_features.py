"""Follow a fitted model's selections back to the original columns."""

from typing import Any

import numpy as np
from sklearn.base import OneToOneFeatureMixin
from sklearn.ensemble import VotingClassifier
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.preprocessing import FunctionTransformer

from fslib._core.types import Array
from fslib.challenge._committee import Committee
from fslib.models import Bias


def selected_features(model: Any, n_features: int) -> Array:
    """Return the original columns that a fitted model selects, as CLOP's ``chain`` does.

    Selections are followed through steps that turn each input into one output, such as scaling.
    Once a step constructs new features, every column that enters it counts as used.

    Parameters
    ----------
    model : fitted estimator
        A selector or a predictor, or a pipeline, grid search, vote or `Bias` of them.
    n_features : int
        The width of the data that it was fitted on.

    Returns
    -------
    ndarray of int
        Sorted indices, from 0.

    Notes
    -----
    A ``FunctionTransformer`` that keeps the number of columns is taken to keep the columns
    themselves.

    Examples
    --------
    >>> from sklearn.feature_selection import VarianceThreshold
    >>> selected_features(VarianceThreshold().fit([[0, 1, 5], [0, 2, 6]]), 3)
    array([1, 2])
    """
    return _follow(model, np.arange(n_features))[0]


def _follow(step: Any, columns: Array) -> tuple[Array, bool]:
    """Return the columns that ``step`` uses, and whether its outputs still are those columns."""
    if step is None or isinstance(step, str | OneToOneFeatureMixin | FunctionTransformer):
        return columns, True
    if isinstance(step, Pipeline):
        for _, inner in step.steps:
            columns, traceable = _follow(inner, columns)
            if not traceable:
                return columns, False
        return columns, True
    if getattr(step, "n_features_in_", len(columns)) != len(columns):
        return columns, False  # a FunctionTransformer changed the width
    if hasattr(step, "get_support"):
        return columns[step.get_support()], True
    if hasattr(step, "best_estimator_"):
        return _follow(step.best_estimator_, columns)
    if isinstance(step, Bias):
        return _follow(step.estimator_, columns)
    if isinstance(step, FeatureUnion):
        branches = [inner for _, inner in step.transformer_list if inner != "drop"]
    elif isinstance(step, VotingClassifier | Committee):
        branches = step.estimators_
    else:
        return columns, False
    return np.unique(np.concatenate([_follow(inner, columns)[0] for inner in branches])), False
