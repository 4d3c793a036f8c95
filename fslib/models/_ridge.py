"""Ridge regression, with leave-one-out errors that need no refitting."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from fslib._core.learning.classifier import (
    AcceptsSparse,
    Classifier,
    numeric_target,
    one_against_rest,
    weighted_examples,
)
from fslib._core.learning.least_squares import LeastSquares, Path, check_shrinkages, solve_ridge
from fslib._core.types import Floats, Matrix
from fslib._core.validation import validate_features, validate_fit

Shrinkage = float | Sequence[float] | Floats


def ridge_regression(X: Floats, y: Floats, shrinkage: float) -> tuple[Floats, float]:
    """Return the w and b that minimise ‖Xw + b − y‖² + λ‖w‖², where λ is the ``shrinkage``.

    Examples
    --------
    >>> ridge_regression(np.array([[0.0], [2.0]]), np.array([0.0, 4.0]), shrinkage=2)
    (array([1.]), 1.0)
    """
    # Centre the data. The intercept then drops out of the problem.
    centred = X - X.mean(axis=0)
    # The gradient is 0 where (XᵀX + λI) w = Xᵀy.
    w = np.linalg.solve(centred.T @ centred + shrinkage * np.eye(X.shape[1]), centred.T @ y)
    # Choose the intercept so that the mean example gets the mean target.
    return w, float(y.mean() - X.mean(axis=0) @ w)


class ChoosesShrinkage:
    """A model that keeps the best of several shrinkages."""

    shrinkage: Shrinkage

    def _choose(self, path: Path) -> Floats:
        """Record the choice, and return its solution."""
        shrinkages = check_shrinkages(self.shrinkage)
        self.shrinkage_ = float(shrinkages[path.best])
        for name in ("shrinkages_", "loo_errors_", "coef_path_"):
            vars(self).pop(name, None)
        if np.ndim(self.shrinkage):
            self.shrinkages_, self.loo_errors_ = shrinkages, path.errors
        return path.solutions[path.best]


class _LinearRidge(ChoosesShrinkage):
    def __init__(self, *, shrinkage: Shrinkage = 1.0, fit_intercept: bool = True) -> None:
        self.shrinkage = shrinkage
        self.fit_intercept = fit_intercept

    def _fit(self, X: Matrix, Y: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
        """Return w and b, with one row for each column of ``Y``."""
        problem = LeastSquares(X, Y, self.fit_intercept, weights)
        path = solve_ridge(problem, self.shrinkage)
        coef = self._choose(path)
        if np.ndim(self.shrinkage):
            solutions = np.array(path.solutions)
            self.coef_path_ = solutions[:, 0] if len(coef) == 1 else solutions
        return coef, problem.y_mean - coef @ problem.x_mean


class Ridge(_LinearRidge, RegressorMixin, AcceptsSparse):
    r"""Least squares with a penalty: minimise :math:`\|Xw + b - y\|^2 + \lambda \|w\|^2`.

    It solves the primal system, :math:`w = (X^T X + \lambda I)^{-1} X^T y`, or the dual one,
    :math:`w = X^T (X X^T + \lambda I)^{-1} y`, whichever is smaller.
    `fslib.models.plain.ridge_regression` shows the method in three lines.

    Parameters
    ----------
    shrinkage : float or sequence of float, default=1
        :math:`\lambda`. The value 0 gives the pseudo-inverse, which is the shortest of the
        least-squares solutions. If you give several values, the model keeps the one with the
        lowest leave-one-out error. That costs little more than a single fit.
    fit_intercept : bool, default=True
        Learn :math:`b`, which is not penalised.

    Attributes
    ----------
    coef_, intercept_ : ndarray of shape (n_features,), and float
        :math:`w` and :math:`b`.
    shrinkage_ : float
        The :math:`\lambda` used.
    shrinkages_, loo_errors_, coef_path_ : ndarray
        If ``shrinkage`` is a sequence: its values, and for each the mean squared leave-one-out
        error and the weights.

    Notes
    -----
    The leave-one-out errors need no refitting. If example :math:`i` were left out, its residual
    would be :math:`r_i / (1 - H_{ii})`, and one decomposition gives the hat matrix :math:`H` for
    every :math:`\lambda`.

    If every ``sample_weight`` is a whole number, the weights count copies of a row, and one copy is
    left out at a time. As with repeated rows, the other copies then make the error look too small.
    With any other weights, the whole row is left out.

    Examples
    --------
    One equation, :math:`w_1 + w_2 = 2`, has many solutions. The pseudo-inverse takes the shortest.

    >>> Ridge(shrinkage=0, fit_intercept=False).fit([[1, 1]], [2]).coef_
    array([1., 1.])
    """

    def fit(self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Solve for w and b. ``sample_weight`` multiplies each squared error."""
        X, target, weights, _ = weighted_examples(*validate_fit(self, X, y), sample_weight)
        coef, intercept = self._fit(X, numeric_target(target)[:, None], weights)
        self.coef_, self.intercept_ = coef[0], float(intercept[0])
        return self

    def predict(self, X: Matrix) -> Floats:
        """Return w·x + b."""
        return validate_features(self, X) @ self.coef_ + self.intercept_


class RidgeClassifier(_LinearRidge, Classifier):
    r"""`Ridge` regression on targets of ±1; the sign of :math:`w \cdot x + b` gives the class.

    With more than two classes, each is trained against the rest, and the largest output wins.

    Parameters
    ----------
    shrinkage, fit_intercept
        As in `Ridge`.

    Attributes
    ----------
    coef_, intercept_ : ndarray of shapes (n_outputs, n_features) and (n_outputs,)
        Two classes have one output. More classes have one each.
    shrinkage_, shrinkages_, loo_errors_, coef_path_
        As in `Ridge`.

    Examples
    --------
    >>> RidgeClassifier().fit([[0], [1], [3], [4]], ["a", "a", "b", "b"]).predict([[2.5]])
    array(['b'], dtype='<U1')
    """

    def fit(self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Solve for w and b. ``sample_weight`` multiplies each squared error."""
        X, labels, weights, _ = weighted_examples(*validate_fit(self, X, y), sample_weight)
        self.classes_, targets = one_against_rest(labels)
        self.coef_, self.intercept_ = self._fit(X, targets.T, weights)
        return self
