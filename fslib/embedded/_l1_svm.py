"""The l1 SVM, whose penalty sets most weights to exactly 0."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linprog

from fslib._core.learning.classifier import Classifier, example_weights, weighted_examples
from fslib._core.learning.scales import move_origin
from fslib._core.selector import require_evidence
from fslib._core.types import Array, Floats, Matrix
from fslib._core.validation import check_choice, check_examples, check_number, validate_fit
from fslib.embedded._base import (
    EmbeddedRanker,
    class_targets,
    column_format,
    descending,
    varying_columns,
)
from fslib.embedded._fast.linear_program import L1Program, Solution


def l1_svm(X: Floats, y: Floats, C: float, costs: Floats | float = 1.0) -> tuple[Floats, float]:
    """Return the w and b that minimise Σⱼ |wⱼ| + C Σᵢ max(0, 1 − yᵢ (w·xᵢ + b)), for labels of ±1.

    With ``costs``, each |wⱼ| is multiplied by a cost of its own.

    Examples
    --------
    >>> l1_svm(np.array([[-2.0, -1], [2, 1]]), np.array([-1, 1]), C=1)[0]
    array([0.5, 0. ])
    """
    m, n = X.shape
    # A linear program cannot hold |w|. So write w = u − v, with u ≥ 0 and v ≥ 0; then |w| = u + v.
    # The unknowns are u, v, one slack ξᵢ ≥ 0 for each example, and b, which may have any sign.
    bounds = [(0, None)] * (2 * n + m) + [(None, None)]
    prices = np.r_[costs * np.ones(n), costs * np.ones(n), C * np.ones(m), 0]
    # Each example must reach the margin, with the help of its slack: yᵢ (w·xᵢ + b) + ξᵢ ≥ 1.
    margins = np.c_[y[:, None] * X, -y[:, None] * X, np.eye(m), y]
    # The solver takes constraints with ≤, so both sides change their sign.
    best = linprog(prices, A_ub=-margins, b_ub=-np.ones(m), bounds=bounds).x
    return best[:n] - best[n : 2 * n], float(best[-1])


class LinearProgramSVM(Classifier, EmbeddedRanker):
    """A classifier and selector that is trained by the linear program of the l1 SVM."""

    C: float
    balance: bool | str

    def _first_cost(self) -> float:
        """Return the cost of each |wⱼ| in the first program."""
        return 1.0

    def _finish(
        self, programs: list[L1Program], bounds: list[Floats], first: list[Solution], columns: Array
    ) -> list[Solution]:
        """Go on from each output's first solution to its final one, and record the objective."""
        raise NotImplementedError

    def fit(self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Train, and select the features. ``sample_weight`` multiplies each error."""
        check_number("C", self.C, low=0, open_low=True)
        check_choice("balance", self.balance, ["auto", True, False])
        X, labels, weights, _ = weighted_examples(*validate_fit(self, X, y), sample_weight)
        self.classes_, targets = class_targets(type(self).__name__, y, labels)
        X, wanted, columns = column_format(X), self._wanted(), varying_columns(X)

        self.balanced_ = np.full(len(targets), self.balance not in ("auto", False))
        solutions = self._train(X, columns, targets, weights)
        sizes = np.abs([s.w for s in solutions]).sum(axis=0)
        used = int(np.count_nonzero(sizes))
        if wanted and not used:
            advice = "Raise C or standardize the features. If a class is rare, use balance=True."
            require_evidence(sizes, wanted, type(self).__name__, what="weight", advice=advice)
        # A feature enters when its pull reaches its cost, so the pull orders those left out.
        order = columns[descending(sizes, np.abs([s.pull for s in solutions]).max(axis=0))]
        self._rank_in_order(order, wanted or used, self._spread(sizes, columns))
        if wanted and wanted < used:
            columns = np.flatnonzero(self.support_)
            solutions = self._train(X, columns, targets, weights)
        self.coef_ = self._spread([s.w for s in solutions], columns)
        self.intercept_ = np.array([s.b for s in solutions])
        return self

    def _train(
        self, X: Matrix, columns: Array, targets: Floats, weights: Floats | None
    ) -> list[Solution]:
        programs = [L1Program(X[:, columns], signs) for signs in targets]
        bounds, first = [], []
        for k, program in enumerate(programs):
            C = self.C * example_weights(program.y, self.balanced_[k], weights)
            solution = program.solve(self._first_cost(), C)
            if self.balance == "auto" and not solution.w.any():
                # It is cheapest to get the whole rare class wrong, so make that class count more.
                even = example_weights(program.y, True, C)
                if (other := program.solve(self._first_cost(), even)).w.any():
                    C, solution, self.balanced_[k] = even, other, True
            bounds.append(C)
            first.append(solution)
        return self._finish(programs, bounds, first, columns)


class L1SVM(LinearProgramSVM):
    r"""Linear SVM with the l1 norm for a penalty. It classifies, and it selects.

    .. math:: \min_{w, b} \sum_j |w_j| + C \sum_i \max(0, 1 - y_i (w \cdot x_i + b))

    This is a linear program, and its solution has no more non-zero weights than there are
    examples. Of two redundant features it tends to keep one, where the usual SVM keeps both. Give
    the features a common scale first. With more than two classes, each is trained against the rest.
    `fslib.embedded.plain.l1_svm` writes the program out in a few lines.

    Parameters
    ----------
    n_features_to_select : int or float, optional
        How many features to keep, as a count or a share. By default those with a non-zero weight
        are kept. If you ask for fewer, the classifier is trained again on the selected ones.
    C : float, default=1
        The price of an error. A smaller value leaves fewer features; see `l1_svm_path`.
    balance : "auto" or bool, default="auto"
        Whether to weight the errors so that both classes count equally. When one class is rare,
        the best unweighted solution is often to set every weight to 0 and always predict the
        other class. ``"auto"`` balances the classes only when that happens.

    Attributes
    ----------
    coef_, intercept_ : ndarray of shapes (n_outputs, n_features) and (n_outputs,)
        The classifier.
    objective_ : float
        Its value of the expression above, summed over the outputs.
    balanced_ : ndarray of shape (n_outputs,)
        Whether the classes were balanced.
    support_, order_, scores_ : ndarray of shape (n_features,)
        The score is :math:`|w_j|`, before any second training. Features of weight 0 are ordered by
        how close they are to entering.

    Notes
    -----
    A small or sparse program is solved on a few features at a time, adding those that would lower
    the cost until none is left. A large dense one is solved by an interior-point method. Both give
    the exact solution of the whole program.

    Examples
    --------
    >>> model = L1SVM().fit([[-2, -1], [-4, -1], [2, 1], [4, 1]], [0, 0, 1, 1])
    >>> model.coef_, model.get_support()
    (array([[0.5, 0. ]]), array([ True, False]))
    """

    def __init__(
        self,
        n_features_to_select: int | float | None = None,
        *,
        C: float = 1.0,
        balance: bool | str = "auto",
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.C = C
        self.balance = balance

    def _finish(
        self, programs: list[L1Program], bounds: list[Floats], first: list[Solution], columns: Array
    ) -> list[Solution]:
        self.objective_ = float(sum(np.abs(s.w).sum() + s.loss for s in first))
        return first


class L1Path(NamedTuple):
    """The outcome of `l1_svm_path`, with one row for each value of C."""

    Cs: Floats
    #: Of shape (n_Cs, n_features), or with more than two classes (n_Cs, n_classes, n_features).
    coefs: Floats
    intercepts: Floats
    #: The number of features with a non-zero weight.
    sizes: Array


def l1_svm_path(
    X: Matrix, y: ArrayLike, *, Cs: int | ArrayLike = 20, balance: bool | str = "auto"
) -> L1Path:
    """Solve the `L1SVM` for many values of C, each starting from the features of the one before.

    Parameters
    ----------
    X, y : array-like of shapes (n_samples, n_features) and (n_samples,)
        Dense or sparse data, and class labels.
    Cs : int or array-like, default=20
        The values of C, or their number. A number spreads them geometrically, from a value at
        which every weight is 0 to a thousand times that value.
    balance : "auto" or bool, default="auto"
        As in `L1SVM`. ``"auto"`` balances the classes if every weight would be 0 for every C.

    Returns
    -------
    L1Path
        ``Cs``, ``coefs``, ``intercepts`` and ``sizes``.

    Examples
    --------
    >>> l1_svm_path([[-2, -1], [-4, -1], [2, 1], [4, 1]], [0, 0, 1, 1], Cs=[0.01, 0.1, 1]).coefs
    array([[0.  , 0.  ],
           [0.25, 0.  ],
           [0.5 , 0.  ]])
    """
    check_choice("balance", balance, ["auto", True, False])
    X, labels = check_examples(X, y)
    targets, columns = class_targets("l1_svm_path", y, labels)[1], varying_columns(X)
    data = column_format(X)[:, columns]
    weights = np.array(
        [example_weights(signs, balance not in ("auto", False)) for signs in targets]
    )
    if np.ndim(Cs) == 0:
        check_number("Cs", Cs, low=1, integer=True)
        # With w = 0, these α (over C) solve the dual; they stay feasible while no pull exceeds 1.
        even = np.array([example_weights(signs, True) for signs in targets])
        alphas = even * (weights / even).min(axis=1, keepdims=True)
        least = 0.99 / (np.abs((alphas * targets) @ move_origin(data)[0]).max() or 1)
        values = np.geomspace(least, 1000 * least, np.asarray(Cs).item())
    else:
        values = np.array(Cs, dtype=np.float64)
        for value in values:
            check_number("Cs", value, low=0, open_low=True)

    coefs = np.zeros((len(values), len(targets), X.shape[1]))
    intercepts = np.zeros(coefs.shape[:2])
    for k, signs in enumerate(targets):
        program = L1Program(data, signs)
        path = [program.solve(1.0, C * weights[k]) for C in values]
        if balance == "auto" and not any(solution.w.any() for solution in path):
            balanced = [program.solve(1.0, C * example_weights(signs, True)) for C in values]
            path = balanced if any(solution.w.any() for solution in balanced) else path
        for i, solution in enumerate(path):
            coefs[i, k, columns], intercepts[i, k] = solution.w, solution.b
    sizes = coefs.any(axis=1).sum(axis=1)
    if len(targets) == 1:
        coefs, intercepts = coefs[:, 0], intercepts[:, 0]
    return L1Path(values, coefs, intercepts, sizes)
