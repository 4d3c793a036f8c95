"""Stability selection: keep the features that are chosen on most halves of the data."""

import warnings
from collections.abc import Callable
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.linear_model import lars_path
from sklearn.preprocessing import scale
from sklearn.utils import Tags, check_random_state, get_tags
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import check_consistent_length

from fslib._core.design import (
    as_dense,
    clip_outliers,
    distinct_columns,
    require_rows,
    standardised,
    target_columns,
)
from fslib._core.matrices import dense
from fslib._core.selector import Ranker, best_first
from fslib._core.target import is_quantity
from fslib._core.types import Array, Floats, Matrix, Seed
from fslib._core.validation import (
    accepts_nan,
    check_choice,
    check_number,
    class_sizes,
    validate_fit,
)
from fslib.search._lasso_paths import first_to_enter
from fslib.search._stability import require_selector, select_on

#: The thresholds that Meinshausen and Bühlmann recommend.
LOWEST, HIGHEST = 0.6, 0.9


def first_of_lasso(X: Floats, y: Floats, q: int) -> list[int]:
    """Lower the lasso's penalty, and return the first ``q`` features that get a weight."""
    path = lars_path(scale(X), y - y.mean(), method="lasso")[2]  # a column for each penalty
    entered = [int(j) for weights in path.T for j in np.flatnonzero(weights)]
    return list(dict.fromkeys(entered))[:q]  # a feature counts even if it leaves again


def stability_selection(
    X: Floats, y: Array, select: Callable[..., list[int]], halves: Array, threshold: float
) -> list[int]:
    """Keep the features that ``select(X, y)`` returns on a large enough share of the halves."""
    votes = np.zeros(X.shape[1])
    for rows in halves:
        votes[select(X[rows], y[rows])] += 1
    return np.flatnonzero(votes / len(halves) >= threshold).tolist()


class StabilitySelection(Ranker):
    r"""Select on many random halves of the examples, and keep what is chosen most of the time.

    If q of the n features are chosen on each half, and those that reach the share π are kept, then
    the expected number of false selections is at most :math:`q^2 / ((2\pi - 1) n)` (Meinshausen and
    Bühlmann, 2010). This holds if all useless features are equally likely to be chosen, and the
    selector is no worse than guessing. The halves come in complementary pairs (Shah and Samworth,
    2013), and each gets half of each class. The result may be empty.
    `fslib.search.plain.stability_selection` is the version to read.

    Parameters
    ----------
    selector : estimator, optional
        Anything with ``get_support``, or a pipeline that holds such steps. It should keep few
        features. By default, each half chooses the first q features that enter the path of a lasso
        on standardised columns, whose wild values are clipped. Of exact copies it uses the first.
    max_false : float, default 1.0
        The bound that is wanted on the expected number of false selections. It decides
        ``threshold`` and ``n_per_half``, unless you give them. If it is not met, you get a warning.
        It also limits what can be found: k relevant features need about 2k² / n. With much less,
        they share the votes and most are lost, however strong they are.
    threshold : float, optional
        The share π, above 0.5. By default it is the lowest from 0.6 to 0.9 that meets the bound.
    n_per_half : int, optional
        The q of the default lasso. By default it leads to a threshold near 0.75. It should be
        larger than the number of features that you hope to find.
    n_pairs : int, default 50
        How many times the examples are split in two.
    target : {"auto", "classes", "continuous"}, default "auto"
        Whether ``y`` holds classes or a quantity.
    random_state, n_jobs
        As in scikit-learn. Only a ``selector`` of your own runs in parallel.

    Attributes
    ----------
    scores_ : ndarray of shape (n_features,)
        The share of the halves that chose each feature.
    threshold_, n_per_half_, bound_ : float
        π, the mean of q over the halves, and the bound. Its n leaves out constant columns.
    halves_ : ndarray of bool, shape (2 * n_pairs, n_samples)
        The examples of each half.
    supports_ : ndarray of bool, shape (2 * n_pairs, n_features)
        The features that each half chose.
    order_ : ndarray of shape (n_features,)
    support_ : ndarray of bool, shape (n_features,)

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(100, 200))
    >>> y = X[:, 3] - X[:, 7] + 0.5 * rng.normal(size=100)
    >>> stable = StabilitySelection(random_state=0).fit(X, y)
    >>> stable.get_support(indices=True), stable.threshold_, stable.bound_
    (array([3, 7]), 0.75, 1.0)
    """

    def __init__(
        self,
        selector: Any = None,
        *,
        max_false: float = 1.0,
        threshold: float | None = None,
        n_per_half: int | None = None,
        n_pairs: int = 50,
        target: str = "auto",
        random_state: Seed = None,
        n_jobs: int | None = None,
    ) -> None:
        self.selector = selector
        self.max_false = max_false
        self.threshold = threshold
        self.n_per_half = n_per_half
        self.n_pairs = n_pairs
        self.target = target
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Matrix, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Count the choices. Examples with the same value in ``groups`` stay in the same half."""
        self._check_parameters()
        values, labels = validate_fit(self, X, y, allow_nan=get_tags(self).input_tags.allow_nan)
        require_rows(len(labels), "StabilitySelection", "it selects on halves of them")
        quantity = is_quantity(y) if self.target == "auto" else self.target == "continuous"
        strata = _strata(labels, quantity)
        check_consistent_length(labels, groups)
        groups = None if groups is None else np.asarray(groups)
        rng = check_random_state(self.random_state)
        self.halves_ = np.vstack([_split(strata, groups, rng) for _ in range(self.n_pairs)])

        if self.selector is None:
            Z = standardised(clip_outliers(as_dense(values, "StabilitySelection's lasso")))
            usable = distinct_columns(Z)
            self.supports_ = np.zeros((len(self.halves_), Z.shape[1]), dtype=bool)
            if n := len(usable):
                Y, q = target_columns(labels, quantity=quantity), self._count(n)
                self.supports_[:, usable] = first_to_enter(Z[:, usable], Y, self.halves_, q)
        else:
            table = X if isinstance(X, pd.DataFrame) else values
            target = y if isinstance(y, pd.Series) else labels  # a category stays one
            supports = Parallel(n_jobs=self.n_jobs)(
                delayed(select_on)(self.selector, table, target, groups, np.flatnonzero(half))
                for half in self.halves_
            )
            varies = dense(values.min(axis=0)).ravel() != dense(values.max(axis=0)).ravel()
            self.supports_, n = np.array(supports) & varies, int(varies.sum())

        self._set_bound(max(n, 1))
        shares = self.supports_.mean(axis=0)
        self._rank(shares, int(np.sum(shares >= self.threshold_ - 1e-12)), best_first(shares))
        return self

    def _check_parameters(self) -> None:
        check_number("max_false", self.max_false, low=0, open_low=True)
        check_number("n_pairs", self.n_pairs, low=1, integer=True)
        check_choice("target", self.target, ["auto", "classes", "continuous"])
        if self.threshold is not None:
            check_number("threshold", self.threshold, low=0.5, high=1, open_low=True)
        if self.n_per_half is not None:
            check_number("n_per_half", self.n_per_half, low=1, integer=True)
        if self.selector is not None:
            require_selector(self.selector)
            if self.n_per_half is not None:
                raise ValueError(
                    "n_per_half applies only to the default lasso. Tell your selector itself how "
                    "many features to keep."
                )

    def _count(self, n: int) -> int:
        """Return q: solve the bound for it, at the given threshold or near 0.75."""
        if self.n_per_half is not None:
            return min(self.n_per_half, n)
        q = int(np.sqrt((2 * (self.threshold or HIGHEST) - 1) * n * self.max_false) + 1e-9)
        if self.threshold is None:
            q = min(q, round(np.sqrt(n * self.max_false / 2)))
        # Long before a lasso has as many features as examples, it only adds noise.
        return max(1, min(q, n - 1, int(self.halves_.sum(axis=1).min()) // 2))

    def _set_bound(self, n: int) -> None:
        q = self.n_per_half_ = float(self.supports_.sum(axis=1).mean())
        needed = (1 + q**2 / (n * self.max_false)) / 2
        self.threshold_ = self.threshold or min(max(needed, LOWEST), HIGHEST)
        self.bound_ = min(q**2 / ((2 * self.threshold_ - 1) * n), float(n))
        if self.bound_ > self.max_false * (1 + 1e-9):
            warnings.warn(
                f"Each half chooses {q:.3g} of the {n} features. At the threshold "
                f"{self.threshold_:.3g}, the bound on false selections is therefore "
                f"{self.bound_:.3g}, and not max_false={self.max_false:g}. Choose fewer features "
                "on each half, or raise max_false.",
                stacklevel=3,
            )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = accepts_nan(self.selector)
        return tags


def _strata(y: Array, quantity: bool) -> Array:
    """Give each example the number of its class. A quantity is one large class."""
    if y.dtype == object and len({isinstance(label, str) for label in y}) > 1:
        raise ValueError("y mixes text and numbers. Convert it to one or the other.")
    codes = pd.factorize(y)[0]
    if not codes.any():
        raise ValueError(f"y needs at least 2 classes or values, but has 1 class ({y[0]!r}).")
    if quantity and y.dtype.kind not in "biuf":
        raise ValueError(f"target='continuous' needs numbers, but y holds {class_sizes(y)}.")
    if not quantity and np.sum(np.bincount(codes) > 1) < 2:
        raise ValueError(
            "Both halves need examples of at least two classes, but there are too few examples "
            f"for that: the class sizes are {class_sizes(y)}."
        )
    return np.zeros_like(codes) if quantity else codes


def _split(strata: Array, groups: Array | None, rng: np.random.RandomState) -> Array:
    """Return the masks of two halves of equal size, which have no example or group in common."""
    unit = np.arange(len(strata))
    if groups is not None:
        unit = pd.factorize(groups, use_na_sentinel=False)[0]
        if unit.max() < 3:
            raise ValueError(f"Random halves need at least 4 groups, but got {unit.max() + 1}.")
        strata = strata[np.unique(unit, return_index=True)[1]]
    # Shuffle, sort by class, and deal out like cards. One of an odd number is left out.
    order = rng.permutation(len(strata))
    order = order[np.argsort(strata[order], kind="stable")]
    if len(order) % 2:
        order = np.delete(order, np.argmax(strata[order] == np.bincount(strata).argmax()))
    return np.array([np.isin(unit, order[side::2]) for side in (0, 1)])
