"""Rescale the rows, the columns or the whole matrix."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags

from fslib._core.matrices import FLOATS, column_moments, dense, squared_norms
from fslib._core.types import Floats, Matrix
from fslib._core.validation import check_number, check_weights, validate_features


def normalize(X: Floats) -> Floats:
    """Give each example a length of 1."""
    lengths = np.sqrt(np.sum(X**2, axis=1, keepdims=True))  # one number for each row
    return X / lengths


def standardize(X: Floats) -> Floats:
    """Give each feature a mean of 0 and a variance of 1."""
    centred = X - X.mean(axis=0)  # one mean for each column
    return centred / X.std(axis=0)  # the unit becomes one standard deviation


class _Scaler(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class Normalize(_Scaler):
    r"""Divide each *row* by its Euclidean norm, :math:`x \leftarrow x / \|x\|`.

    Dot products then are cosines. A row of zeros stays as it is.
    `fslib.construction.plain.normalize` shows the computation in two lines.

    Parameters
    ----------
    center : bool, default=False
        First subtract the row's own mean. This makes sparse data dense.

    Examples
    --------
    >>> Normalize().fit_transform([[3, 4], [0, 0]])
    array([[0.6, 0.8],
           [0. , 0. ]])
    """

    def __init__(self, *, center: bool = False) -> None:
        self.center = center

    def fit(self, X: Matrix, y: Any = None) -> Self:
        """Record the number of columns and their names; there is nothing to learn."""
        validate_features(self, X, reset=True, dtype=FLOATS)
        return self

    def transform(self, X: Matrix) -> Matrix:
        """Return ``X`` with rows of length 1."""
        X = validate_features(self, X, dtype=FLOATS)
        if self.center:
            X = dense(X)
            X = X - X[:, :1]  # a constant row becomes exactly 0
            X -= X.mean(axis=1, keepdims=True)
        norms = np.sqrt(squared_norms(X)).astype(X.dtype)
        norms[norms == 0] = 1
        if not sparse.issparse(X):
            return X / norms[:, None]
        X = X.copy()
        X.data /= np.repeat(norms, np.diff(X.indptr))
        return X


class Standardize(_Scaler):
    r"""Give each *column* mean 0 and variance 1, :math:`x_j \leftarrow (x_j - \mu_j) / \sigma_j`.

    `fslib.construction.plain.standardize` shows the computation in two lines.

    Parameters
    ----------
    center : bool, default=True
        Subtract the mean. This makes sparse data dense; with ``False`` it stays sparse.

    Attributes
    ----------
    mean_, scale_ : ndarray of shape (n_features,)
        :math:`\mu` and :math:`\sigma` (divisor :math:`m`) of the training data. The scale of a
        constant column is 1.

    Examples
    --------
    >>> Standardize().fit_transform([[0, 7], [4, 7]])
    array([[-1.,  0.],
           [ 1.,  0.]])
    """

    def __init__(self, *, center: bool = True) -> None:
        self.center = center

    def fit(self, X: Matrix, y: Any = None, sample_weight: ArrayLike | None = None) -> Self:
        """Measure each column's mean and standard deviation. A weight of 2 counts a row twice."""
        X = validate_features(self, X, reset=True, dtype=FLOATS)
        self.mean_, variance = column_moments(X, check_weights(sample_weight, X.shape[0]))
        self.scale_ = np.where(variance > 0, np.sqrt(variance), 1.0)
        return self

    def transform(self, X: Matrix) -> Matrix:
        """Return ``X`` in units of the training data's standard deviations."""
        X = validate_features(self, X, dtype=FLOATS)
        if sparse.issparse(X) and not self.center:
            X = X.copy()
            X.data /= self.scale_[X.indices]
            return X
        X = X.toarray() if sparse.issparse(X) else X.copy()
        if self.center:
            X -= self.mean_
        X /= self.scale_
        return X


class ShiftScale(_Scaler):
    r"""Shift and scale the whole matrix by two numbers, :math:`(X - \text{offset})/\text{factor}`.

    By default the training data then spans [0, 1], and the columns keep their relative sizes.

    Parameters
    ----------
    offset : float, optional
        By default the least training value. Sparse data stays sparse only if it is 0.
    factor : float, optional
        By default the range of the training values, or 1 if they are all equal.
    take_log : bool, default=False
        Then take the natural logarithm; values up to 0 count as machine epsilon. This makes
        sparse data dense.

    Attributes
    ----------
    offset_, factor_ : float
        The two numbers used.

    Examples
    --------
    >>> ShiftScale().fit_transform([[10, 20], [30, 50]])
    array([[0.  , 0.25],
           [0.5 , 1.  ]])
    """

    def __init__(
        self, *, offset: float | None = None, factor: float | None = None, take_log: bool = False
    ) -> None:
        self.offset = offset
        self.factor = factor
        self.take_log = take_log

    def fit(self, X: Matrix, y: Any = None) -> Self:
        """Find the offset and the factor, where they were not given."""
        if self.offset is not None:
            check_number("offset", self.offset)
        if self.factor is not None:
            check_number("factor", self.factor, low=0, open_low=True)
        X = validate_features(self, X, reset=True, dtype=FLOATS)
        low, high = float(X.min()), float(X.max())
        self.offset_ = low if self.offset is None else float(self.offset)
        self.factor_ = (high - low or 1.0) if self.factor is None else float(self.factor)
        return self

    def transform(self, X: Matrix) -> Matrix:
        """Return the shifted and scaled ``X``."""
        X = validate_features(self, X, dtype=FLOATS)
        if sparse.issparse(X) and self.offset_ == 0 and not self.take_log:
            return (X / self.factor_).astype(X.dtype, copy=False)
        X = (dense(X) - self.offset_) / self.factor_
        return np.log(np.where(X > 0, X, np.finfo(float).eps.item())) if self.take_log else X
