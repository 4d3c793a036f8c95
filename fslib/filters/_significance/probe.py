"""The probe method: features that are irrelevant by construction show what luck can score."""

from collections.abc import Callable, Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import clone
from sklearn.utils import Tags, check_random_state, get_tags

from fslib._core.selector import Ranker, require_evidence, resolve_count
from fslib._core.target import is_category
from fslib._core.types import Array, Floats, Matrix, Seed
from fslib._core.validation import (
    accepts_nan,
    check_choice,
    check_features,
    check_number,
    validate_fit,
)
from fslib.filters._criteria.rank import Rank
from fslib.filters._criteria.score import AS_GIVEN
from fslib.filters._relief.relief import Relief
from fslib.filters._relief.relieff import ReliefF
from fslib.filters._shared.columns import by_column, varies
from fslib.filters._shared.ties import within_rounding
from fslib.filters._significance.p_values import false_discovery_rate

N_PROBES = 2000  # drawn at a time, unless the user gives a number
MAX_PROBES_PER_FEATURE = 100


def probe_method(
    X: Floats, y: Array, criterion: Callable[[Floats, Array], Floats], probes: Floats
) -> tuple[Floats, Floats]:
    """Return the false positive and the false discovery rate of cutting the list at each feature.

    The ``probes`` are columns that are known to be irrelevant, such as shuffled columns of ``X``.
    """
    scores, probe_scores = criterion(X, y), criterion(probes, y)
    # The share of probes that do as well estimates the share of irrelevant features that do.
    false_positive_rate = np.array([np.mean(probe_scores >= s) for s in scores])
    # At most all features are irrelevant, so at most this many get so far by luck.
    expected_false = false_positive_rate * len(scores)
    kept = np.array([np.sum(scores >= s) for s in scores])  # the length of the list at this cut
    return false_positive_rate, expected_false / kept


def make_probes(X: Matrix, n_probes: int | None = None, *, random_state: Seed = None) -> Matrix:
    """Return copies of the columns of ``X``, each with its rows shuffled in its own way.

    A probe has the values of a real feature and no link to the target or to any other feature.
    The columns that are not constant take turns, in random order.

    Parameters
    ----------
    X : array, sparse matrix or DataFrame of shape (n_samples, n_features)
    n_probes : int, optional
        By default as many as there are features.
    random_state : int, RandomState or None

    Returns
    -------
    array or sparse array of shape (n_samples, n_probes)

    Examples
    --------
    >>> np.sort(make_probes([[1, 7], [2, 7], [3, 7]], 2), axis=0)
    array([[1, 1],
           [2, 2],
           [3, 3]])
    """
    X = check_features(X, allow_nan=True, **AS_GIVEN)
    m, n = X.shape
    n_probes = n if n_probes is None else n_probes
    check_number("n_probes", n_probes, low=1, integer=True)
    rng = np.random.default_rng(check_random_state(random_state).randint(2**31 - 1))
    sources = np.flatnonzero(varies(X))
    sources = np.resize(rng.permutation(sources), n_probes)  # all constant: column 0 throughout
    # Only the non-zero values are moved, so dense and sparse data get the same probes.
    if sparse.issparse(X):
        probes = by_column(X.tocsc()[:, sources])[0]
        for start, stop in zip(probes.indptr[:-1], probes.indptr[1:], strict=True):
            probes.indices[start:stop] = rng.choice(m, stop - start, replace=False)
        return probes.tocsr()
    rows = np.ascontiguousarray(X.T[sources])
    for row in rows:
        values = row[row != 0]
        row[:] = 0
        row[rng.choice(m, len(values), replace=False)] = values
    return rows.T


def _importances(fitted: Any, n_features: int) -> Floats:
    """Return the score that a fitted estimator gives each feature. Higher is more relevant."""
    readers: dict[str, Callable[[Any], Any]] = {
        "scores_": lambda scores: scores,
        "ranking_": np.negative,
        "feature_importances_": lambda importances: importances,
        "coef_": lambda weights: np.linalg.norm(np.atleast_2d(weights), axis=0),
    }
    for attribute, read in readers.items():
        if hasattr(fitted, attribute):
            values = getattr(fitted, attribute)
            scores = np.array(
                read(values.toarray() if sparse.issparse(values) else values), dtype=float
            )
            if scores.shape == (n_features,):
                return np.where(np.isnan(scores), -np.inf, scores)
    raise ValueError(
        f"Probe needs a ranker that scores every feature, but a fitted {type(fitted).__name__} "
        f"does so in none of {', '.join(readers)}."
    )


class Probe(Ranker):
    r"""Keep the features that few probes can match, under any ranker.

    If :math:`n_{sp}` of :math:`n_p` probes score at least as high as the feature of rank
    :math:`n_{sc}`, then cutting the list there has a false positive rate of about
    :math:`n_{sp} / n_p` and a false discovery rate of at most that times :math:`n / n_{sc}`.
    `fslib.filters.plain.probe_method` shows this in a few lines.

    Parameters
    ----------
    ranker : estimator, str or callable, optional
        Any estimator that gives ``scores_``, ``ranking_``, ``feature_importances_`` or ``coef_``;
        or a criterion for `Rank`. The default is ``Rank("s2n")``.
    n_probes : int, optional
        The p-values come in steps of ``1 / n_probes``, so take more probes than features. By
        default 2,000 are drawn. If that is too few to show that the kept features are within
        ``max_fdr``, further sets of 2,000 follow, up to 100 probes for each feature.
    max_p_value, max_fdr : float, optional
        Keep the features at or below both. ``max_p_value=0`` keeps those that beat every probe.
        If no limit and no count is given, ``max_fdr`` is 0.05.
    n_features_to_select : int, float or None, default None
        Keep no more than this count or share.
    together : bool or "auto", default "auto"
        Whether the ranker sees the probes beside the features, or in a second fit on their own.
        Scores that depend on the competition, such as ranks and weights, can be compared only
        within one fit. "auto" keeps them apart for `Rank`, where it makes no difference, and for
        `Relief`, whose neighbours would drown in the probes' noise.
    random_state : int, RandomState or None
        Draws the probes, and seeds a ranker that has no seed of its own.

    Attributes
    ----------
    p_values_ : ndarray of shape (n_features,)
        The share of probes that score at least as high: the estimated false positive rate.
    fdr_ : ndarray of shape (n_features,)
        The least estimated false discovery rate at which the feature is kept.
    scores_ : ndarray of shape (n_features,)
    probe_scores_ : ndarray of shape (n_probes,)
    order_, support_ : ndarray of shape (n_features,)

    Notes
    -----
    The method assumes that irrelevant features behave like shuffled columns. If the ranker sees the
    probes beside the features, they are noise that it must cope with, and a wrapper or a greedy
    method takes time for each of them. Lower ``n_probes`` for such rankers.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(300, 10))
    >>> y = np.sign(X[:, 0] * X[:, 1])
    >>> probe = Probe(Relief(), n_probes=10, max_p_value=0, random_state=0).fit(X, y)
    >>> probe.p_values_[:2]
    array([0., 0.])
    """

    def __init__(
        self,
        ranker: Any = None,
        *,
        n_probes: int | None = None,
        max_p_value: float | None = None,
        max_fdr: float | None = None,
        n_features_to_select: int | float | None = None,
        together: bool | str = "auto",
        random_state: Seed = None,
    ) -> None:
        self.ranker = ranker
        self.n_probes = n_probes
        self.max_p_value = max_p_value
        self.max_fdr = max_fdr
        self.n_features_to_select = n_features_to_select
        self.together = together
        self.random_state = random_state

    def fit(self, X: Matrix, y: ArrayLike, **fit_params: Any) -> Self:
        """Score the columns of ``X`` and the probes, and compare them.

        Further arguments, such as ``sample_weight``, go to the ranker's ``fit``.
        """
        check_choice("together", self.together, ["auto", True, False])
        max_p_value, max_fdr = self._limits()
        X, labels = validate_fit(self, X, y, allow_nan=accepts_nan(self._ranker()), **AS_GIVEN)
        n, wanted = X.shape[1], self.n_features_to_select
        most = n if wanted is None else resolve_count(wanted, n)
        varying = varies(X)
        for scores, probe_scores in self._draws(X, y if is_category(y) else labels, fit_params):
            self.probe_scores_, n_probes = probe_scores, len(probe_scores)
            beaten = np.searchsorted(np.sort(probe_scores), within_rounding(scores))
            self.p_values_ = np.where(varying, (n_probes - beaten) / n_probes, 1.0)
            self.fdr_ = false_discovery_rate(self.p_values_)
            count = int(np.sum((self.p_values_ <= max_p_value) & (self.fdr_ <= max_fdr)))
            # About n / n_probes irrelevant features beat every probe, and so seem to have an FDR
            # of 0. More probes are needed until they are a small enough share of those kept.
            if max_fdr == 1 or count == 0 or n / n_probes <= max_fdr * count:
                break
        require_evidence(scores, min(count, most), "Probe", advice=self._if_all_tie)
        self._rank(scores, min(count, most), np.lexsort((-scores, self.p_values_)))
        return self

    def _limits(self) -> tuple[float, float]:
        if self.max_p_value is None and self.max_fdr is None and self.n_features_to_select is None:
            return 1.0, 0.05
        max_p_value = 1.0 if self.max_p_value is None else self.max_p_value
        max_fdr = 1.0 if self.max_fdr is None else self.max_fdr
        check_number("max_p_value", max_p_value, low=0, high=1)
        check_number("max_fdr", max_fdr, low=0, high=1)
        return max_p_value, max_fdr

    def _ranker(self) -> Any:
        if hasattr(self.ranker, "fit"):
            return clone(self.ranker)
        return Rank() if self.ranker is None else Rank(self.ranker)

    def _draws(
        self, X: Matrix, y: Any, fit_params: dict[str, Any]
    ) -> Iterator[tuple[Floats, Floats]]:
        """Yield the features' scores and those of all probes so far, after each set of probes."""
        ranker, rng = self._ranker(), check_random_state(self.random_state)
        n, size = X.shape[1], N_PROBES if self.n_probes is None else self.n_probes
        probes = make_probes(X, size, random_state=rng)
        if ranker.get_params().get("random_state", 0) is None:
            ranker.set_params(random_state=rng.randint(2**31 - 1))
        if isinstance(ranker, Rank | Relief | ReliefF):
            ranker.set_params(n_features_to_select=1.0)  # only scores are needed, so ties are fine

        def fit(columns: Matrix) -> Floats:
            return _importances(clone(ranker).fit(columns, y, **fit_params), columns.shape[1])

        def fit_beside(probes: Matrix) -> Floats:
            if sparse.issparse(X):
                return fit(sparse.hstack([X, probes], format="csr"))
            return fit(np.hstack([X, probes]))

        apart = self.together is False or (
            self.together == "auto" and isinstance(ranker, Rank | Relief)
        )
        scores = np.r_[fit(X), fit(probes)] if apart else fit_beside(probes)
        yield scores[:n], scores[n:]
        while self.n_probes is None and len(scores) - n < MAX_PROBES_PER_FEATURE * n:
            probes = make_probes(X, size, random_state=rng)
            scores = np.r_[scores, fit(probes) if apart else fit_beside(probes)[n:]]
            yield scores[:n], scores[n:]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = get_tags(self._ranker()).input_tags.sparse
        tags.input_tags.allow_nan = accepts_nan(self._ranker())
        return tags
