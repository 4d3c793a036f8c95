"""The l0 SVM: multiplicative updates that approach the fewest features."""

import warnings
from collections.abc import Callable, Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from fslib._core.learning.classifier import Classifier, weighted_examples
from fslib._core.matrices import dense
from fslib._core.selector import require_evidence
from fslib._core.types import Floats, Matrix
from fslib._core.validation import check_number, validate_fit
from fslib.embedded._base import (
    EmbeddedRanker,
    Trainer,
    class_targets,
    column_format,
    descending,
    require_linear_evidence,
    scale_columns,
    squared_correlations,
    varying_columns,
)
from fslib.models import SVC


def multiplicative_updates(X: Floats, y: Floats, train: Trainer) -> Iterator[Floats]:
    """Yield the scaling factors σ of the l0 SVM after each round.

    ``train(X, y)`` trains a linear SVM, and returns its weights, one for each column.

    This is a generator: each call of ``next`` runs one more round. It never stops by itself, so
    take as many rounds as you want, as in the example.

    Examples
    --------
    These are the two examples of lecture 12. The second feature is a weaker copy of the first, and
    it fades away. Least squares stands in for the SVM, because here both give the same weights.

    >>> X, y = np.array([[-2.0, -1], [2, 1]]), np.array([-1.0, 1])
    >>> rounds = multiplicative_updates(X, y, lambda X, y: np.linalg.lstsq(X, y)[0])
    >>> [next(rounds).round(2).tolist() for _ in range(3)]
    [[0.4, 0.2], [0.47, 0.06], [0.5, 0.0]]
    """
    sigma = np.ones(X.shape[1])  # at first, all features count equally
    while True:
        # Train on the scaled examples σ ∘ x: each column is multiplied by its factor.
        w = train(X * sigma, y)
        # Update the factors. A feature with a small weight is scaled down. It would then need a
        # larger weight to have the same effect, so the next SVM uses it even less.
        sigma = sigma * np.abs(w)
        # The factors become tiny but not 0, so we drop those below a thousandth of the largest.
        sigma[sigma <= sigma.max() / 1000] = 0
        yield sigma


class L0SVM(Classifier, EmbeddedRanker):
    r"""The l0 SVM: a linear SVM that seeks the fewest features. It classifies, and it selects.

    It is also called AROM, for approximation of the zero-norm minimisation.

    The number of non-zero weights is replaced by :math:`\sum_j \log(\epsilon + |w_j|)`, which
    leads to the loop of lecture 12. Each feature has a scaling factor :math:`\sigma_j`, which
    starts at 1. The sign :math:`\circ` means multiplying entry by entry. In each round, we:

    1. train a linear SVM on the rescaled data :math:`\sigma \circ x`;
    2. set :math:`\sigma \leftarrow \sigma \circ |w|`;
    3. drop the features whose :math:`\sigma_j` is below a thousandth of the largest.

    The loop ends when every remaining :math:`|w_j|` is 1, because step 2 then changes nothing.
    Give the features a common scale first. With several classes, a feature has one weight for each
    class, and :math:`|w_j|` is the length of that vector of weights.
    To learn the method, read `fslib.embedded.plain.multiplicative_updates` first.

    Parameters
    ----------
    n_features_to_select : int or float, optional
        How many features to keep, as a count or a share. By default those that survive are kept.
        If you give a number, the classifier is trained again on the first features of ``order_``.
    estimator : linear classifier, optional
        The SVM of step 1. The derivation leads to `L1SVM`. The default, `fslib.models.SVC`, is a
        quicker approximation. On noisy data, give the SVC a shrinkage of about 1. With less, it
        keeps features only to fit the noise.
    max_iter : int, default=50
        The largest number of rounds.
    tol : float, default=1e-3
        How close to 1 the weights must be.

    Attributes
    ----------
    coef_, intercept_ : ndarray of shapes (n_outputs, n_features) and (n_outputs,)
        The classifier, for the data as given.
    support_, order_, scores_ : ndarray of shape (n_features,)
        Features are ordered by how long they lasted, then by their last factor. The score is the
        place in that order counted from its end, and 0 for a constant feature.
    sigma_path_ : ndarray of shape (n_iter + 1, n_features)
        :math:`\sigma` at the start and after each round.
    n_iter_ : int
        The number of rounds.

    Notes
    -----
    The loop ends in a local minimum, so an even smaller set of features may exist.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(60, 100))
    >>> L0SVM(2).fit(X, X[:, 4] + X[:, 9] > 0).get_support(indices=True)
    array([4, 9])
    """

    def __init__(
        self,
        n_features_to_select: int | float | None = None,
        *,
        estimator: Any = None,
        max_iter: int = 50,
        tol: float = 1e-3,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.estimator = estimator
        self.max_iter = max_iter
        self.tol = tol

    def fit(self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Train, and select the features. ``sample_weight`` goes to the estimator."""
        check_number("max_iter", self.max_iter, low=1, integer=True)
        check_number("tol", self.tol, low=0)
        X, labels, weights, _ = weighted_examples(*validate_fit(self, X, y), sample_weight)
        self.classes_, targets = class_targets("L0SVM", y, labels)
        X, wanted, columns = column_format(X), self._wanted(), varying_columns(X)
        correlations = squared_correlations(X, targets, weights)
        require_linear_evidence(self, correlations[columns], wanted or 1)
        model = SVC(warm_start=True) if self.estimator is None else clone(self.estimator)
        params = {} if weights is None else {"sample_weight": weights}

        def train(sigma: Floats) -> tuple[Floats, Floats]:
            """Train on σ ∘ x. Return σ ∘ w, the weights for the unscaled data, and the biases."""
            used = np.flatnonzero(sigma)
            model.fit(scale_columns(X[:, used], sigma[used]), labels, **params)
            # `_spread` makes a row for all the features, with 0 for those that were not used.
            coef = self._spread(_coefficients(model, len(targets)) * sigma[used], used)
            return coef, np.zeros(len(coef)) + model.intercept_

        # Every factor starts at 1, except that constant features start at 0.
        start = self._spread(np.ones(len(columns)), columns)
        path, coef, intercept, first_weights = self._update_factors(X, train, start)
        self.sigma_path_, self.n_iter_ = np.array(path), len(path) - 1
        if not first_weights.any():
            advice = "Give the estimator a harder margin, or balance the classes if one is rare."
            require_evidence(
                first_weights[columns], wanted or 1, "L0SVM", what="weight", advice=advice
            )

        # Order by the number of rounds survived, then by the last factor, then by the first weight.
        lifetimes = np.count_nonzero(self.sigma_path_, axis=0)
        last_factors = self.sigma_path_[lifetimes - 1, np.arange(len(lifetimes))]
        sort_keys = (lifetimes, last_factors, first_weights, correlations)
        order = descending(*(key[columns] for key in sort_keys))
        self._rank_in_order(columns[order], wanted or int(np.count_nonzero(path[-1])))
        # The final classifier may use only the selected features, so train it again if needed.
        if wanted or coef[:, ~self.support_].any():
            coef, intercept = train(self.support_.astype(float))
        self.coef_, self.intercept_ = coef, intercept
        return self

    def _update_factors(
        self, X: Matrix, train: Callable[[Floats], tuple[Floats, Floats]], sigma: Floats
    ) -> tuple[list[Floats], Floats, Floats, Floats]:
        """Run the loop of `multiplicative_updates` until the factors stop changing.

        Return the factors of each round, the last weights and intercepts, and the first |w|.
        """
        path = [sigma]
        for _ in range(self.max_iter):
            coef, intercept = train(sigma)
            updated = np.linalg.norm(coef, axis=0)  # coef is σ ∘ w, so this is σ ∘ |w|
            if len(path) == 1:
                first_weights = updated
            if np.ptp(X @ coef.T, axis=0).max() < 1e-6:  # the output is the same for every x
                message = (
                    "Every weight fell to 0, so the features are ranked by the rounds before that. "
                    "Give the estimator a harder margin, or standardize the features."
                )
                warnings.warn(message, stacklevel=3)
                break
            # Drop the features whose factor is below a thousandth of the largest.
            updated = np.where(updated > updated.max() / 1000, updated, 0)
            path.append(updated)
            # Stop if no feature was dropped and no factor changed by more than the share `tol`.
            if np.array_equal(updated > 0, sigma > 0) and np.allclose(updated, sigma, self.tol, 0):
                break
            sigma = updated
        return path, coef, intercept, first_weights


def _coefficients(model: Any, n_outputs: int) -> Floats:
    """Return the weights of a trained linear classifier, with one row for each output."""
    if not hasattr(model, "coef_"):
        raise ValueError(f"L0SVM needs a linear classifier with coef_; got {model!r}.")
    coef = np.atleast_2d(dense(model.coef_))
    if len(coef) != n_outputs or (n_outputs > 1 and hasattr(model, "decision_function_shape")):
        raise ValueError(
            f"L0SVM needs one output for each class, but {model!r} has one for each pair."
        )
    return coef
