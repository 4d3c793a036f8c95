"""CMIM: pick features that each add information to every earlier pick."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from fslib._core.selector import resolve_count
from fslib._core.types import Array, Matrix
from fslib._core.validation import check_choice
from fslib.filters._criteria.plain_tables import conditional_mutual_information, mutual_information
from fslib.filters._forward.discretised import Discretised
from fslib.filters._forward.greedy import GreedyRanker


def cmim(X: Array, y: Array, k: int) -> list[int]:
    """Pick ``k`` discrete features, each of which adds information to every earlier pick."""
    # Start with the feature that tells the most about the target on its own.
    relevance = [mutual_information(X[:, j], y) for j in range(X.shape[1])]
    picks = [int(np.argmax(relevance))]
    while len(picks) < k:
        scores = {}  # the score of each feature that is not yet picked
        for j in range(X.shape[1]):
            if j not in picks:
                # What does feature j tell about y to someone who already knows the pick s?
                added = [conditional_mutual_information(X[:, j], y, X[:, s]) for s in picks]
                scores[j] = min(added)  # one earlier pick is enough to make it redundant
        picks.append(max(scores, key=lambda j: scores[j]))  # the feature with the highest score
    return picks


class CMIM(GreedyRanker):
    r"""Conditional mutual information maximisation (Fleuret, 2004).

    The first pick has the most information about the target. With the set S already picked, the
    next pick is the feature j with the highest score

    .. math:: \min_{s \in S} I(X_j; Y \mid X_s)

    So a feature must add something to *every* earlier pick. Once no feature does, the rest follow
    in the order of their own information about the target.

    This class is written for speed. To learn the method, read `fslib.filters.plain.cmim`, which
    makes the same picks in a dozen lines. In a notebook, run ``from fslib.filters import plain``,
    and then ``plain.cmim??``.

    Parameters
    ----------
    n_features_to_select : int, float or None, default None
        How many features to pick: a count, a share such as 0.1, or ``None`` for half of them.
        More picks take more time.
    capped : bool, default False
        Whether to include :math:`I(X_j; Y)` in the minimum, as Fleuret's own algorithm does. No
        feature can then score more than it does alone, so a feature that helps only together
        with a pick, as in XOR, is missed.
    n_bins, target
        The number of bins into which a measurement is cut, and how to read ``y``, as in `score`.
        The table of a candidate and a pick has ``n_bins**2`` cells for each class, so with few
        examples take 2 or 3 bins.

    Attributes
    ----------
    order_ : ndarray of shape (n_features,)
        The picks in turn, and then the other features by ``relevance_``.
    gains_ : ndarray of shape (n_selected,)
        The score that each pick had when it was picked, in bits.
    relevance_ : ndarray of shape (n_features,)
        The information that each feature has alone, :math:`I(X_j; Y)`.
    scores_ : ndarray of shape (n_features,)
        1 for the first feature of ``order_``, 1/2 for the second, and so on, and 0 for a constant.
        For the scores of the formula above, see ``gains_``.
    support_ : ndarray of bool, shape (n_features,)
        True for each feature that is kept.

    Notes
    -----
    A later pick can gain more than an earlier one, which is why ``scores_`` holds ranks and not
    gains. Dense data is counted on packed bits, and sparse data from its non-zero entries. Each
    round updates only the features that could still win it.

    Examples
    --------
    >>> a, b = np.array([[0, 0, 1, 1] * 2, [0, 1, 0, 1] * 2])
    >>> cmim = CMIM(n_features_to_select=2).fit(np.c_[a, a, b], 2 * a + b)
    >>> cmim.order_, cmim.gains_
    (array([0, 2, 1]), array([1., 1.]))
    """

    def __init__(
        self,
        n_features_to_select: int | float | None = None,
        *,
        capped: bool = False,
        n_bins: int | None = 10,
        target: str = "auto",
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.capped = capped
        self.n_bins = n_bins
        self.target = target

    def fit(self, X: Matrix, y: ArrayLike) -> Self:
        """Pick columns of ``X`` one at a time. A DataFrame may have ``category`` columns."""
        check_choice("capped", self.capped, [False, True])
        # Cut measurements into bins, and compute each feature's information about the target.
        data = Discretised(self, X, y, self.n_bins, self.target)
        count = resolve_count(self.n_features_to_select, self.n_features_in_)
        # Make the picks, which are never constant features. Then rank the rest behind them.
        picks, gains = _lazy_cmim(data, min(count, int(data.varies.sum())), self.capped)
        self._record(picks, gains, data.relevance, data.varies, count, data.tie_break)
        return self


def _lazy_cmim(data: Discretised, count: int, capped: bool) -> tuple[list[int], list[float]]:
    """Make the picks of `cmim`, but skip most of its conditional informations.

    A feature's score is a minimum, so each further pick can only lower it. The minimum over the
    first few picks is therefore an upper bound. If that bound is already below the finished score
    of another feature, this feature cannot win the round, and its other terms can wait.
    """
    bounds = np.where(data.varies, data.relevance, -np.inf)
    applied = np.zeros(len(bounds), dtype=np.intp)  # how many picks each bound takes into account
    partners = data.with_target(0)[None]  # row k will hold the target together with pick k
    picks: list[int] = []
    gains: list[float] = []
    for k in range(count):
        batch_size = 32
        # The leader has the highest bound. It wins once its bound includes all k earlier picks.
        while applied[leader := data.best(bounds)] < k and bounds[leader] > 0:
            # Update only features that could still beat the best finished score, highest first.
            finished = bounds[applied == k].max(initial=0.0)
            batch = np.flatnonzero((applied < k) & (bounds >= finished - 1e-12) & (bounds > 0))
            if len(batch) > batch_size:
                batch = batch[np.argpartition(-bounds[batch], batch_size)[:batch_size]]
            # Apply up to 16 more picks to each: one call for all pairs of a feature and a pick.
            steps = np.minimum(k - applied[batch], 16)
            starts = np.cumsum(steps) - steps
            which = np.arange(steps.sum()) + np.repeat(applied[batch] - starts, steps)
            bits = data.conditional(np.repeat(batch, steps), partners, which)
            bounds[batch] = np.minimum(bounds[batch], np.minimum.reduceat(bits, starts))
            applied[batch] += steps
            batch_size *= 2
        if bounds[leader] <= 0:
            break  # nothing adds information, so only its position would make this one the leader
        picks.append(leader)
        gains.append(bounds[leader])
        if k == 0 and not capped:
            bounds[data.varies] = np.inf  # from here on, the information alone is no bound
        bounds[leader] = -np.inf  # never pick it again
        if k == len(partners):
            partners = np.concatenate([partners, partners])  # room for as many again
        partners[k] = data.with_target(leader)
    return picks, gains
