"""The support vector classifier of the challenge baselines."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from fslib._core.learning.classifier import (
    Classifier,
    example_weights,
    one_against_rest,
    weighted_examples,
)
from fslib._core.learning.kernel import Kernel
from fslib._core.learning.scales import dominant_columns, few_features, move_origin
from fslib._core.types import Array, Floats, Matrix
from fslib._core.validation import check_number, validate_fit
from fslib.models._fast.kernel_svm import solve_with_kernel
from fslib.models._fast.primal_svm import solve_primal


def support_vector_machine(K: Floats, y: Floats, shrinkage: float) -> tuple[Floats, float]:
    """Train an SVM by improving the weights of two examples at a time.

    Parameters
    ----------
    K : ndarray of shape (n_samples, n_samples)
        The kernel matrix. For a linear SVM it is ``X @ X.T``.
    y : ndarray of shape (n_samples,)
        The labels, −1 or +1.
    shrinkage : float
        λ, above 0. The smaller it is, the harder the margin, and the more steps are needed.

    Returns
    -------
    alpha, b : ndarray of shape (n_samples,), and float
        The output is f(x) = Σᵢ αᵢ yᵢ k(xᵢ, x) + b. The support vectors have αᵢ > 0.

    Examples
    --------
    >>> x, y = np.array([0.0, 1, 3, 9]), np.array([-1, -1, 1, 1])
    >>> alpha, b = support_vector_machine(np.outer(x, x), y, shrinkage=1e-6)
    >>> alpha.round(3), round(b, 3)
    (array([0. , 0.5, 0.5, 0. ]), -2.0)
    """
    K = K + shrinkage * np.eye(len(y))  # the shrinkage softens the margin
    alpha = np.zeros(len(y))
    while True:
        # This intercept would put each example exactly on its margin.
        b = y - K @ (alpha * y)
        # A positive example needs at least its b, and a negative one at most its b.
        # A support vector needs exactly its b. Find the two examples that disagree most.
        i = np.where((y > 0) | (alpha > 0), b, -np.inf).argmax()
        j = np.where((y < 0) | (alpha > 0), b, np.inf).argmin()
        if b[i] - b[j] < 1e-10:
            return alpha, float(b[i])  # one intercept suits all, so this is the optimum
        # This step makes the two agree. It is cut short where an α would become negative.
        step = (b[i] - b[j]) / (K[i, i] + K[j, j] - 2 * K[i, j])
        step = min(step, alpha[i] if y[i] < 0 else step, alpha[j] if y[j] > 0 else step)
        alpha[i] += y[i] * step
        alpha[j] -= y[j] * step


class SVC(Classifier):
    r"""Support vector classifier with a ridge on the kernel, as in CLOP.

    :math:`f(x) = \sum_i \alpha_i y_i k(x_i, x) + b`, with the kernel
    :math:`k(x, z) = (c_0 + x \cdot z)^q \exp(-\gamma \|x - z\|^2)`. Training minimises

    .. math:: \tfrac12 \|w\|^2 + \frac1{2\lambda} \sum_i \max(0, 1 - y_i f(x_i))^2,

    which is a hard margin with :math:`\lambda` added to the diagonal of the training kernel. The
    solution is exact. With more than two classes, each is trained against the rest.
    `fslib.models.plain.support_vector_machine` shows the method in a few lines.

    Parameters
    ----------
    coef0, degree : float and int, default=1 and 1
        :math:`c_0` and :math:`q`. Degree 0 leaves the Gaussian kernel alone.
    gamma : float or "median", default=0
        :math:`\gamma`. ``"median"`` is 1 over the median squared distance between examples.
    shrinkage : float, default=0.001
        :math:`\lambda`. A larger value gives a softer margin.
    balance : bool, default=False
        Weight the errors so that both classes count equally, as they do in the BER.
    warm_start : bool, default=False
        Start from the support vectors of the last fit. The answer is the same, and comes sooner.

    Attributes
    ----------
    support_ : ndarray of shape (n_support,)
        The rows of the training data that are support vectors.
    support_vectors_ : array or sparse matrix of shape (n_support, n_features)
        Those rows.
    dual_coef_ : ndarray of shape (n_outputs, n_support)
        :math:`\alpha_i y_i`. Two classes have one output. More classes have one each.
    intercept_ : ndarray of shape (n_outputs,)
        :math:`b`.
    coef_ : ndarray of shape (n_outputs, n_features)
        :math:`w`, for the linear kernel only (``degree=1``, ``gamma=0``).
    kernel_ : callable
        ``kernel_(X, Z)`` is the kernel matrix, and ``kernel_.gamma`` the :math:`\gamma` used.

    Notes
    -----
    The solver guesses the support vectors, solves one linear system for them, and corrects the
    guess until the optimality conditions hold to rounding. So there is no tolerance to set. With
    more than 2,000 examples, it may look for the support vectors in single precision. It then
    solves for them in double precision, and checks every other example.

    The memory grows with the number of examples times the number of support vectors, and the time
    can grow with the cube of the number of support vectors. With unscaled features and little
    shrinkage the margin is nearly hard, and training takes longer.

    The shrinkage is raised to at least 10⁻¹¹ of the kernel's diagonal, to which very large columns
    do not count. So ``shrinkage=0`` also works on data that cannot be separated, although the
    result then has few correct digits.

    Examples
    --------
    >>> model = SVC(shrinkage=0).fit([[0], [1], [3], [9]], ["no", "no", "yes", "yes"])
    >>> model.support_, model.coef_.round(6), model.intercept_.round(6)
    (array([1, 2]), array([[1.]]), array([-2.]))
    """

    def __init__(
        self,
        *,
        coef0: float = 1.0,
        degree: int = 1,
        gamma: float | str = 0.0,
        shrinkage: float = 0.001,
        balance: bool = False,
        warm_start: bool = False,
    ) -> None:
        self.coef0 = coef0
        self.degree = degree
        self.gamma = gamma
        self.shrinkage = shrinkage
        self.balance = balance
        self.warm_start = warm_start

    def fit(self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Find the support vectors and their weights. ``sample_weight`` multiplies each error."""
        check_number("shrinkage", self.shrinkage, low=0)
        X, labels, weights, rows = weighted_examples(*validate_fit(self, X, y), sample_weight)
        self.classes_, targets = one_against_rest(labels)
        self.kernel_ = Kernel.of(self, X, weights)
        # An example that counts twice as much has half the shrinkage.
        shrinkages = self.shrinkage / np.array(
            [example_weights(signs, self.balance, weights) for signs in targets]
        )
        starts = self._last_solution(len(targets), rows)

        if self.kernel_.is_linear:
            dual, self.coef_, self.intercept_ = _solve_linear(X, targets, shrinkages, starts)
        else:
            self.kernel_.check_columns(self, X)
            solutions = solve_with_kernel(self.kernel_, X, targets, shrinkages, starts)
            dual, self.intercept_ = map(np.array, zip(*solutions, strict=True))
            self.__dict__.pop("coef_", None)

        support = np.flatnonzero(dual.any(axis=0))
        self.support_, self.support_vectors_ = rows[support], X[support]
        self.dual_coef_ = dual[:, support]
        return self

    def _last_solution(self, n_outputs: int, rows: Array) -> Floats:
        dual = np.zeros((n_outputs, rows[-1] + 1))
        if self.warm_start and len(getattr(self, "dual_coef_", ())) == n_outputs:
            present = self.support_ < dual.shape[1]
            dual[:, self.support_[present]] = self.dual_coef_[:, present]
        return dual[:, rows]

    def _outputs(self, X: Matrix) -> Floats:
        if self.kernel_.is_linear:
            return super()._outputs(X)
        return self.kernel_.expand(X, self.support_vectors_, self.dual_coef_) + self.intercept_


def _solve_linear(
    X: Matrix, targets: Floats, shrinkages: Floats, starts: Floats
) -> tuple[Floats, Floats, Floats]:
    """Return α ∘ y, w and b, each with one row for each output."""
    # A hyperplane does not depend on the origin, and centred data loses fewer digits.
    X, origin = move_origin(X)
    if (dominant := dominant_columns(X, shrinkages.min())).any():
        features, to_weights = few_features(X, dominant)
        found = [solve_primal(features, *pair) for pair in zip(targets, shrinkages, strict=True)]
        w, b, dual = map(np.array, zip(*found, strict=True))
        w = to_weights(w.T).T
    else:
        solutions = solve_with_kernel(Kernel(0, 1, 0), X, targets, shrinkages, starts)
        dual, b = map(np.array, zip(*solutions, strict=True))
        w = dual @ X
    return dual, w, b - w @ origin
