"""Feature selection by gradient descent on one scaling factor for each feature."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import MetaEstimatorMixin

from fslib._core.learning.classifier import numeric_target, weighted_examples
from fslib._core.learning.scales import refuse_huge_columns
from fslib._core.selector import all_tied, require_evidence
from fslib._core.target import is_quantity
from fslib._core.types import Array, Floats, Matrix
from fslib._core.validation import check_number, validate_fit
from fslib.embedded._base import EmbeddedRanker, column_format, descending, varying_columns
from fslib.embedded._fast.machines import Machine, machine_for
from fslib.embedded._fast.scaling_objective import Objective
from fslib.models import SVC, KernelRidge


def descend_on_factors(
    objective: Callable[[Floats], tuple[float, Floats]],
    n_features: int,
    learning_rate: float = 0.2,
    tol: float = 1e-3,
) -> Iterator[tuple[Floats, float, Floats]]:
    """Yield the factors σ, the objective and its gradient, at the start and after each step.

    ``objective(sigma)`` trains a model on the rescaled data σ ∘ x. It returns the cost of that
    model plus the penalty μ Σ σⱼ, and the gradient of this sum with respect to σ.

    Examples
    --------
    Here the best factors are 1 and 0.

    >>> def objective(sigma):
    ...     return np.sum((sigma - [1, 0]) ** 2), 2 * (sigma - [1, 0])
    >>> [sigma.tolist() for sigma, _, _ in descend_on_factors(objective, 2, learning_rate=0.5)]
    [[1.0, 1.0], [1.0, 0.5], [1.0, 0.0]]
    """
    sigma, rate = np.ones(n_features), learning_rate  # at first, all features count fully
    value, gradient = objective(sigma)
    yield sigma, value, gradient
    while rate >= tol:
        # A factor at 0 cannot fall, and a factor at 1 cannot rise. Find the steepest of the others.
        movable = np.where(gradient > 0, sigma > 0, sigma < 1)
        steepest = np.abs(gradient[movable]).max(initial=0)
        if steepest == 0:
            return
        # Step against the gradient, so that no factor moves by more than the rate.
        trial = np.clip(sigma - rate * gradient / steepest, 0, 1)
        trial = trial.round(12)  # so that 1 − 5 × 0.2 is exactly 0
        new_value, new_gradient = objective(trial) if trial.any() else (np.inf, gradient)
        if new_value < value:  # keep a step that helps, and try a longer one next
            sigma, value, gradient = trial, new_value, new_gradient
            rate = min(1.5 * rate, learning_rate)
            yield sigma, value, gradient
        else:  # try again with a shorter step
            rate /= 2


class ScalingFactors(MetaEstimatorMixin, EmbeddedRanker):
    r"""Give each feature a factor :math:`\sigma_j \in [0, 1]`, and learn those by gradient descent.

    Let :math:`J(\sigma)` be the cost of the kernel machine trained on :math:`\sigma \circ x`. From
    :math:`\sigma = 1`, training alternates with a step down

    .. math:: G(\sigma) = J(\sigma) + \mu \sum_j \sigma_j,

    clipped to [0, 1]. A step that does not lower :math:`G` is halved. The result is a local
    minimum. Give the features a common scale first. The descent is the function
    `fslib.embedded.plain.descend_on_factors`.

    Parameters
    ----------
    estimator : SVC, KernelRidge or KernelRidgeClassifier, optional
        scikit-learn's ``SVC`` works too. The default is ``SVC(degree=0, gamma="median",
        shrinkage=0.1)`` for classes, and ``KernelRidge`` with those settings for a quantity. If
        the estimator chooses its own width or shrinkage, it does so once, at the start.
    n_features_to_select : int or float, optional
        How many features to keep, as a count or a share. By default those whose factor stays
        above 0 are kept.
    penalty : float, default=2
        :math:`\mu`, as a multiple of the mean :math:`|\partial J / \partial \sigma_j|` at the
        start. A larger value lets fewer factors survive. With a value up to 1, most stay at 1.
    learning_rate : float, default=0.2
        The most that a factor moves in one step.
    max_iter : int, default=100
        The largest number of steps.
    tol : float, default=1e-3
        Stop when no step that moves a factor by this much lowers :math:`G`.

    Attributes
    ----------
    scores_ : ndarray of shape (n_features,)
        The final :math:`\sigma`.
    support_, order_ : ndarray of shape (n_features,)
        Among equal factors, the one that was larger along the way comes first.
    sigma_path_, objectives_ : ndarray of shapes (n_steps + 1, n_features) and (n_steps + 1,)
        :math:`\sigma` and :math:`G` at the start and after each step.
    n_iter_ : int
        The number of steps taken, ``n_steps``.

    Notes
    -----
    Training stores one number for each pair of examples.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(100, 10))
    >>> xor = X[:, 3] * X[:, 7] > 0
    >>> ScalingFactors(n_features_to_select=2).fit(X, xor).get_support(indices=True)
    array([3, 7])
    """

    def __init__(
        self,
        estimator: Any = None,
        n_features_to_select: int | float | None = None,
        *,
        penalty: float = 2.0,
        learning_rate: float = 0.2,
        max_iter: int = 100,
        tol: float = 1e-3,
    ) -> None:
        self.estimator = estimator
        self.n_features_to_select = n_features_to_select
        self.penalty = penalty
        self.learning_rate = learning_rate
        self.max_iter = max_iter
        self.tol = tol

    def fit(self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn the factors. ``sample_weight`` multiplies each error of the kernel machine."""
        check_number("penalty", self.penalty, low=0)
        check_number("learning_rate", self.learning_rate, low=0, high=1, open_low=True)
        check_number("max_iter", self.max_iter, low=1, integer=True)
        check_number("tol", self.tol, low=0, high=self.learning_rate, open_low=True)
        X, target, weights, _ = weighted_examples(*validate_fit(self, X, y), sample_weight)
        wanted, columns = self._wanted(), varying_columns(X)
        machine = self._machine(target, weights, quantity=is_quantity(y))
        kernel = machine.kernel(X)
        centred = not kernel.degree or (kernel.is_linear and machine.has_intercept)
        refuse_huge_columns(self, X, "that column alone decides the kernel", centred=centred)

        objective = Objective(machine, column_format(X)[:, columns], self.penalty)
        steps = descend_on_factors(objective, len(columns), self.learning_rate, self.tol)
        path, values, gradients = zip(*islice(steps, self.max_iter + 1), strict=True)
        self.sigma_path_, self.objectives_ = self._spread(path, columns), np.array(values)
        self.n_iter_, sigma = len(path) - 1, path[-1]
        count = wanted or int(np.count_nonzero(sigma))
        if all_tied(sigma):
            require_evidence(gradients[-1], count, "ScalingFactors", what="gradient")
        order = columns[descending(sigma, np.sum(path, axis=0), -gradients[-1])]
        self._rank_in_order(order, count, self._spread(sigma, columns))
        return self

    def _machine(self, y: Array, weights: Floats | None, *, quantity: bool) -> Machine:
        estimator = self.estimator
        if estimator is None:
            estimator = (KernelRidge if quantity else SVC)(degree=0, gamma="median", shrinkage=0.1)
            if quantity:  # kernel ridge has no intercept, so it gets a centred target
                y = numeric_target(y) - np.average(y, weights=weights)
        if machine := machine_for(estimator, y, weights):
            return machine
        raise ValueError(
            "ScalingFactors needs a kernel machine: SVC (from fslib or scikit-learn), KernelRidge "
            f"or KernelRidgeClassifier; got {estimator!r}."
        )
