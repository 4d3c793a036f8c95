"""The knockoff filter: keep the features that clearly beat a false twin."""

import math
import warnings
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Lasso, lasso_path
from sklearn.utils import check_random_state

from fslib._core.design import (
    as_dense,
    clip_outliers,
    distinct_columns,
    require_rows,
    standardised,
    target_columns,
)
from fslib._core.selector import Ranker
from fslib._core.types import Array, Floats, Matrix, Seed
from fslib._core.validation import check_number, validate_fit
from fslib.filters._shared.target import Target, kind_of_target
from fslib.filters._significance.knockoff_sampler import (
    estimated_knockoffs,
    gaussian_knockoffs,
    least_reconstructable,
)

N_FOLDS = 5


def knockoff_statistics(X: Floats, knockoffs: Floats, y: Floats, penalty: float) -> Floats:
    """Return W: by how much a lasso prefers each standardised feature to its knockoff."""
    weights = np.abs(Lasso(penalty, tol=1e-6).fit(np.hstack([X, knockoffs]), y).coef_)
    return weights[: X.shape[1]] - weights[X.shape[1] :]


def knockoff_threshold(W: Floats, fdr: float) -> float:
    """Return the lowest threshold at which the estimated share of false discoveries is ``fdr``."""
    for t in np.sort(np.abs(W[W != 0])):
        # A useless feature is as likely to reach −t as +t. So the one count estimates the other.
        if (1 + np.sum(-t >= W)) / max(1, np.sum(t <= W)) <= fdr:
            return float(t)
    return np.inf  # no threshold is safe, and nothing is kept


class Knockoffs(Ranker):
    r"""Keep the features that add to all the others, with a bound on the false discovery rate.

    Each feature gets a knockoff: a false twin that has the same correlations with the other
    features, but is drawn without looking at ``y``. A cross-validated lasso sees both, and
    :math:`W_j = |\beta_j| - |\tilde\beta_j|`. The filter keeps :math:`W_j \ge t`, for the least t
    with :math:`(1 + \#\{W \le -t\}) / \#\{W \ge t\} \le` ``fdr`` (Candès et al., 2018).
    So it keeps either nothing or at least 1 / ``fdr`` features. To read the three steps, see
    ``gaussian_knockoffs``, ``knockoff_statistics`` and ``knockoff_threshold`` in
    `fslib.filters.plain`.

    The bound is exact, for any kind of target, if the rows are independent and Gaussian with a
    known ``covariance``. Otherwise it is approximate. Wild values are clipped. Constant columns,
    and copies of an earlier column, are never kept.

    Parameters
    ----------
    fdr : float, default 0.1
        The bound on the expected share of false discoveries among the kept features. A feature is
        false if it tells nothing about ``y`` once all the other features are known.
    covariance : array-like of shape (n_features, n_features), optional
        The covariance of the features, if it is known or was estimated from many more examples,
        which need no labels. By default it is estimated from ``X``.
    target : {"auto", "classes", "continuous"}, default "auto"
        How to read ``y``, as in `score`. With several classes, the W of one lasso for each class
        are added.
    random_state : int, RandomState or None, default None
        Decides the knockoffs and the folds. Fix it before you look at the result: trying seeds
        until you like the selection breaks the bound.

    Attributes
    ----------
    scores_ : ndarray of shape (n_features,)
        The statistics W.
    threshold_ : float
        The least W that is kept. It is infinite if nothing is kept.
    penalties_ : ndarray
        The penalty that cross-validation chose for each lasso, on standardised data.
    order_ : ndarray of shape (n_features,)
        The features by falling W. Ties go to the stronger correlation with the target.
    support_ : ndarray of bool, shape (n_features,)

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(300, 60))
    >>> y = X[:, :12].sum(axis=1) + rng.normal(size=300)
    >>> bool(Knockoffs(fdr=0.1, random_state=0).fit(X, y).support_[:12].all())
    True
    """

    def __init__(
        self,
        fdr: float = 0.1,
        *,
        covariance: ArrayLike | None = None,
        target: str = "auto",
        random_state: Seed = None,
    ) -> None:
        self.fdr = fdr
        self.covariance = covariance
        self.target = target
        self.random_state = random_state

    def fit(self, X: Matrix, y: ArrayLike, knockoffs: Matrix = None) -> Self:
        """Let each column of ``X`` compete with its knockoff.

        If you know how ``X`` is distributed, you can pass ``knockoffs`` of your own, shaped like
        ``X``. They must be drawn without looking at ``y``.
        """
        check_number("fdr", self.fdr, low=0, high=1, open_low=True)
        X, labels = validate_fit(self, X, y)
        require_rows(X.shape[0], "Knockoffs", "it tunes a lasso by cross-validation")
        target = Target.read(labels, kind_of_target(y, self.target))
        # A stream of its own: if X was generated from the same seed, the noise must not repeat it.
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31, size=4))
        Z = standardised(clip_outliers(as_dense(X, "Knockoffs")))
        usable = distinct_columns(Z)
        if len(usable) * self.fdr < 1:
            warnings.warn(
                f"Knockoffs keeps either nothing or at least 1 / fdr = {math.ceil(1 / self.fdr)} "
                f"features, but X has only {len(usable)} that vary and are no copies. So nothing "
                "can be kept. Raise fdr, or use Significant or StabilitySelection.",
                stacklevel=2,
            )
        W, alone, self.penalties_ = np.zeros(X.shape[1]), np.zeros(X.shape[1]), np.empty(0)
        if len(usable):
            twins = standardised(clip_outliers(self._twins(Z, usable, knockoffs, rng)))
            Y = target_columns(target.levels[target.codes], quantity=target.continuous)
            W[usable], self.penalties_ = _compete(Z[:, usable], twins, Y, rng)
            alone[usable] = np.abs(Y.T @ Z).max(axis=0)[usable]
        self.threshold_ = knockoff_threshold(W, self.fdr)
        self._rank(W, int(np.sum(self.threshold_ <= W)), np.lexsort((-alone, -W)))
        return self

    def _twins(self, Z: Floats, usable: Array, given: Matrix, rng: np.random.Generator) -> Floats:
        if given is not None:
            given = np.asarray(given, dtype=float)
            if given.shape != Z.shape or not np.isfinite(given).all():
                raise ValueError(f"knockoffs must be finite and have the shape of X, {Z.shape}.")
            return given[:, usable]
        noise = rng.standard_normal((len(Z), len(usable)))
        if self.covariance is None:
            return estimated_knockoffs(Z[:, usable], noise)
        correlation = _as_correlation(self.covariance, Z.shape[1], usable)
        s = least_reconstructable(correlation)
        return gaussian_knockoffs(Z[:, usable], correlation, s, noise)


def _as_correlation(covariance: ArrayLike, n: int, usable: Array) -> Floats:
    matrix = np.asarray(covariance, dtype=float)
    if matrix.shape != (n, n):
        raise ValueError(
            f"covariance must have the shape {(n, n)}, for {n} features; got {matrix.shape}."
        )
    matrix = matrix[np.ix_(usable, usable)]
    if np.isfinite(matrix).all() and np.diag(matrix).min() > 0:
        matrix = matrix / np.sqrt(np.outer(np.diag(matrix), np.diag(matrix)))
        if np.allclose(matrix, matrix.T) and np.linalg.eigvalsh(matrix)[0] > 1e-10:
            return matrix
    raise ValueError(
        "covariance must be finite, symmetric and positive definite. An estimate from fewer "
        "examples than features is not. Leave it out, and Knockoffs makes its own estimate."
    )


def _compete(
    Z: Floats, twins: Floats, Y: Floats, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Return W, and the penalty for each column of ``Y``."""
    # The solver favours the earlier of two similar columns, so a coin decides which comes first.
    swapped = rng.random(Z.shape[1]) < 0.5
    both = np.hstack([np.where(swapped, twins, Z), np.where(swapped, Z, twins)])
    fits = [_tuned_lasso(both, y, rng) for y in Y.T]
    first, second = np.split(sum(np.abs(weights) for weights, _ in fits), 2)
    return np.where(swapped, second - first, first - second), np.array([p for _, p in fits])


def _tuned_lasso(X: Floats, y: Floats, rng: np.random.Generator) -> tuple[Floats, float]:
    """Return the weights and the penalty of a cross-validated lasso on centred data.

    Small penalties cost the most time, so all folds go down the penalties together, and stop when
    the validation error has not improved twice in a row.
    """
    m, n = X.shape
    fold = np.empty(m, dtype=np.intp)
    fold[np.lexsort((rng.permutation(m), y))] = np.arange(m) % N_FOLDS  # each class is dealt out
    penalties = max(np.abs(y @ X).max() / m, 1e-12) * np.geomspace(1, 1e-3, 25)
    weights, errors = np.zeros((N_FOLDS, n)), []
    start = np.zeros(n)
    for k, penalty in enumerate(penalties):
        error = 0.0
        for f in range(N_FOLDS):
            weights[f] = _lasso(X, y, fold != f, penalty, weights[f], 1e-3)
            residual = y - X @ weights[f]
            error += np.sum((residual[fold == f] - residual[fold != f].mean()) ** 2)
        errors.append(error)
        best = int(np.argmin(errors))
        if best == k:
            start = weights.mean(axis=0)
        elif k >= max(best + 2, 4):
            break
    return _lasso(X, y, np.ones(m, bool), penalties[best], start, 1e-6), penalties[best]


def _lasso(X: Floats, y: Floats, rows: Array, penalty: float, start: Floats, tol: float) -> Floats:
    """Fit a lasso to some rows. Solve it only for the columns that show a need for a weight."""
    weights, working = start.copy(), np.zeros(len(start), bool)
    while True:
        residual = y - X @ weights
        pull = np.abs(np.where(rows, residual - residual[rows].mean(), 0) @ X) / rows.sum()
        needed = (pull > penalty) | (weights != 0)
        if not np.any(needed & ~working):
            return weights
        working |= needed
        part = X[:, working][rows]
        with warnings.catch_warnings(), config_context(skip_parameter_validation=True):
            # The bound does not need the exact minimum, only the same rules for both twins.
            warnings.simplefilter("ignore", ConvergenceWarning)
            weights[working] = lasso_path(
                np.asfortranarray(part - part.mean(axis=0)),
                y[rows] - y[rows].mean(),
                alphas=[penalty],
                coef_init=weights[working],
                precompute=False,
                check_input=False,
                tol=tol,
            )[1][:, 0]
