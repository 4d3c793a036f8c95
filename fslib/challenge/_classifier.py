"""The fixed classifier by which a selection of features is judged."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.pipeline import make_pipeline
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from fslib._core.types import Array, Floats, Matrix
from fslib.construction import Standardize
from fslib.models import SVC

_PER_CLASS = 1000


class SelectionClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The classifier that `selection_classifier` describes. It has no settings."""

    def fit(self, X: Matrix, y: ArrayLike) -> Self:
        """Train on the first 1,000 examples of each class."""
        X, labels = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64)
        self.classes_ = np.unique(labels)
        first = [np.flatnonzero(labels == label)[:_PER_CLASS] for label in self.classes_]
        rows = np.sort(np.concatenate(first))
        machine = SVC(degree=0, gamma=1 / X.shape[1], shrinkage=0.5, balance=True)
        self.model_ = make_pipeline(Standardize(), machine).fit(X[rows], labels[rows])
        return self

    def decision_function(self, X: Matrix) -> Floats:
        """Return the discriminant. Above 0 means the second class."""
        check_is_fitted(self)
        return np.asarray(self.model_.decision_function(X))

    def predict(self, X: Matrix) -> Array:
        """Return the predicted labels."""
        check_is_fitted(self)
        return np.asarray(self.model_.predict(X))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def selection_classifier() -> SelectionClassifier:
    """Return the classifier that the grader trains on a selection of features, unfitted.

    It standardises its k columns, and then trains
    ``SVC(degree=0, gamma=1 / k, shrinkage=0.5, balance=True)``: a Gaussian kernel, with both
    classes counting equally. It learns from the first 1,000 examples of each class, or from all
    of them if there are fewer. The grader gives it the training set, without the validation set.

    Returns
    -------
    classifier
        To estimate what a method of selection will score, put the method before this classifier
        in a pipeline, and give the pipeline to `cv_ber`.

    Examples
    --------
    >>> selection_classifier().fit([[0], [1], [8], [9]], [-1, -1, 1, 1]).predict([[2], [7]])
    array([-1,  1])
    """
    return SelectionClassifier()
