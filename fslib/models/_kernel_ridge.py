"""Kernel ridge regression, with leave-one-out errors that need no refitting."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg, sparse
from sklearn.base import RegressorMixin

from fslib._core.learning.classifier import (
    AcceptsSparse,
    Classifier,
    numeric_target,
    one_against_rest,
    weighted_examples,
)
from fslib._core.learning.kernel import Kernel
from fslib._core.learning.least_squares import (
    LeastSquares,
    check_shrinkages,
    decompose,
    dual_path,
    solve_kernel_ridge,
)
from fslib._core.learning.scales import dominant_columns
from fslib._core.types import Floats, Matrix
from fslib._core.validation import validate_features, validate_fit
from fslib.models._ridge import ChoosesShrinkage, Shrinkage

#: CLOP's candidates for the shrinkage.
POWERS_OF_TEN = tuple(10.0**-k for k in range(11))


def kernel_ridge(K: Floats, y: Floats, shrinkage: float) -> Floats:
    """Return the weights α of the examples, from the kernel matrix ``K`` of the training data.

    The prediction for a new example x is f(x) = Σᵢ αᵢ k(xᵢ, x).

    Examples
    --------
    >>> kernel_ridge(np.eye(2), np.array([2.0, -4.0]), shrinkage=1)
    array([ 1., -2.])
    """
    # Add λ to the diagonal, and solve (K + λI) α = y.
    return linalg.solve(K + shrinkage * np.eye(len(y)), y)


def leave_one_out_residuals(K: Floats, y: Floats, shrinkage: float) -> Floats:
    """Return the error that kernel ridge would make on each example if trained without it.

    Examples
    --------
    Each of these examples is unlike the other, so without it the prediction would be 0.

    >>> leave_one_out_residuals(np.eye(2), np.array([2.0, -4.0]), shrinkage=1)
    array([ 2., -4.])
    """
    # The hat matrix H turns the targets into the fitted values.
    H = K @ np.linalg.inv(K + shrinkage * np.eye(len(y)))
    residuals = y - H @ y
    # Hᵢᵢ says how much example i pulls its own fitted value. The division undoes that pull.
    return residuals / (1 - H.diagonal())


class _DualRidge(ChoosesShrinkage):
    dual_coef_: Floats
    coef_: Floats
    intercept_: Any

    def __init__(
        self,
        *,
        coef0: float = 1.0,
        degree: int = 1,
        gamma: float | str = 0.0,
        shrinkage: Shrinkage = POWERS_OF_TEN,
    ) -> None:
        self.coef0 = coef0
        self.degree = degree
        self.gamma = gamma
        self.shrinkage = shrinkage

    def _fit(self, X: Matrix, Y: Floats, weights: Floats | None) -> Floats:
        """Return α, with one row for each column of ``Y``."""
        kernel = self.kernel_ = Kernel.of(self, X, weights)
        self.X_fit_, shrinkages = X.copy(), check_shrinkages(self.shrinkage)
        if not kernel.is_linear:
            kernel.check_columns(self, X)
            for name in ("coef_", "intercept_"):
                self.__dict__.pop(name, None)
            return self._choose(solve_kernel_ridge(kernel(X, X), Y, self.shrinkage, weights))

        # The linear kernel is the dot product of the features with one more, constant, feature.
        constant = np.full((len(Y), 1), np.sqrt(kernel.coef0))
        X = sparse.hstack([X, constant], format="csr") if sparse.issparse(X) else np.c_[X, constant]
        if dominant_columns(X, shrinkages.min() / len(Y)).any():
            problem = LeastSquares(X, Y, fit_intercept=False, weights=weights)
            spectrum, Y = decompose(problem, shrinkages.min()), problem.Y
            dual = self._choose(dual_path(spectrum.U, spectrum.eigenvalues, Y, shrinkages, weights))
            w = spectrum.to_weights(spectrum.coefficients(Y, self.shrinkage_)).T
        else:
            dual = self._choose(
                solve_kernel_ridge(Kernel(0, 1, 0)(X, X), Y, self.shrinkage, weights)
            )
            w = dual @ X
        self.coef_, self.intercept_ = w[:, :-1], w[:, -1] * constant[0]
        return dual

    def _outputs(self, X: Matrix) -> Floats:
        if self.kernel_.is_linear:
            return X @ np.atleast_2d(self.coef_).T + self.intercept_
        return self.kernel_.expand(X, self.X_fit_, np.atleast_2d(self.dual_coef_))


class KernelRidge(_DualRidge, RegressorMixin, AcceptsSparse):
    r"""Ridge regression in a kernel's feature space, :math:`\alpha = (K + \lambda I)^{-1} y`.

    :math:`f(x) = \sum_i \alpha_i k(x_i, x)`. As in CLOP, the only intercept is the penalised one
    that ``coef0`` brings. `fslib.models.plain.kernel_ridge` shows the method in one line, and
    `fslib.models.plain.leave_one_out_residuals` shows how the shrinkage is chosen.

    Parameters
    ----------
    coef0, degree, gamma
        The kernel, as in `SVC`.
    shrinkage : float or sequence of float, default=(1, 0.1, …, 1e-10)
        :math:`\lambda`. If you give several values, the model keeps the one with the lowest
        leave-one-out error.

    Attributes
    ----------
    dual_coef_ : ndarray of shape (n_samples,)
        :math:`\alpha`.
    X_fit_, kernel_
        The training examples, and the kernel as a function of two matrices.
    coef_, intercept_ : ndarray of shape (n_features,), and float
        The hyperplane, for the linear kernel only (``degree=1``, ``gamma=0``).
    shrinkage_, shrinkages_, loo_errors_
        As in `Ridge`.

    Notes
    -----
    Training stores the whole kernel matrix, which has one number for each pair of examples.

    Examples
    --------
    >>> model = KernelRidge(degree=2, shrinkage=0).fit([[-1], [0], [1]], [1, 0, 1])
    >>> model.predict([[3]]).round(6)
    array([9.])
    """

    def fit(self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Solve for α. ``sample_weight`` multiplies each squared error."""
        X, target, weights, _ = weighted_examples(*validate_fit(self, X, y), sample_weight)
        self.dual_coef_ = self._fit(X, numeric_target(target)[:, None], weights)[0]
        if self.kernel_.is_linear:
            self.coef_, self.intercept_ = self.coef_[0], float(self.intercept_[0])
        return self

    def predict(self, X: Matrix) -> Floats:
        """Return Σᵢ αᵢ k(xᵢ, x)."""
        return self._outputs(validate_features(self, X))[:, 0]


class KernelRidgeClassifier(_DualRidge, Classifier):
    """`KernelRidge` on targets of ±1. With many classes, each is trained against the rest.

    Parameters
    ----------
    coef0, degree, gamma, shrinkage
        As in `KernelRidge`.

    Attributes
    ----------
    dual_coef_ : ndarray of shape (n_outputs, n_samples)
        Two classes have one output. More classes have one each.
    X_fit_, kernel_, coef_, intercept_, shrinkage_, shrinkages_, loo_errors_
        As in `KernelRidge`.

    Examples
    --------
    >>> X, xor = [[-1, -1], [-1, 1], [1, -1], [1, 1]], [0, 1, 1, 0]
    >>> KernelRidgeClassifier(degree=2).fit(X, xor).predict(X)
    array([0, 1, 1, 0])
    """

    def fit(self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Solve for α. ``sample_weight`` multiplies each squared error."""
        X, labels, weights, _ = weighted_examples(*validate_fit(self, X, y), sample_weight)
        self.classes_, targets = one_against_rest(labels)
        self.dual_coef_ = self._fit(X, targets.T, weights)
        return self
