"""HSIC Lasso: explain the target's kernel matrix by a few of the features' kernel matrices."""

import numbers
from collections.abc import Callable
from functools import cache
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.linear_model import lars_path
from sklearn.utils import check_random_state

from fslib._core.selector import best_first, resolve_count
from fslib._core.types import Array, Floats, Matrix, Seed
from fslib._core.validation import check_number, validate_fit
from fslib.filters._criteria.hsic import centred, class_kernel, gaussian_kernel
from fslib.filters._forward.greedy import GreedyRanker
from fslib.filters._kernels.blocks import BlockKernels, draw_blocks
from fslib.filters._shared.columns import slices, varies
from fslib.filters._shared.target import Target, kind_of_target

#: How many numbers the stored kernels may hold. They take 4 bytes each.
STORED = 2**26
LARGEST_BLOCK = 2000
#: Dot products of kernels are at most 1, and are computed in single precision.
NOISE = 1e-5


def hsic_lasso(X: Floats, y: Array, k: int, classes: bool = True) -> list[int]:
    """Return the ``k`` features whose kernels best add up to the target's, largest weight first."""

    def as_vector(K: Floats) -> Floats:
        return centred(K).ravel() / np.linalg.norm(centred(K))

    # Each pair of examples is one row of a regression, and each feature's kernel is one column.
    kernels = np.column_stack([as_vector(gaussian_kernel(x)) for x in X.T])
    wanted = as_vector(class_kernel(y) if classes else gaussian_kernel(y))
    # Lower the penalty of a lasso without negative weights, until one feature too many enters.
    path = lars_path(kernels, len(wanted) * wanted, method="lasso", positive=True)[2]
    too_many = np.flatnonzero(np.sum(path > 0, axis=0) > k)
    weights = path[:, too_many[0] - 1 if len(too_many) else -1]
    return [int(j) for j in np.argsort(-weights)[:k] if weights[j] > 0]


class HSICLasso(GreedyRanker):
    r"""Keep features on which the target depends, in any shape, and which do not repeat each other.

    The method minimises :math:`\frac12 \|L - \sum_j \beta_j K_j\|^2 + \lambda \sum_j \beta_j` over
    :math:`\beta \ge 0` (Yamada et al., 2014). :math:`K_j` and :math:`L` are the kernel matrices of
    feature j and of the target, as in the criterion "hsic", centred and scaled to the norm 1. The
    penalty is lowered until one feature too many would enter. Each kernel sees one feature, so the
    method misses features that matter only together. Wild values are clipped, because they
    would widen the kernel. `fslib.filters.plain.hsic_lasso` is the version to read.

    Parameters
    ----------
    n_features_to_select : int, float or None, default None
        A count or a share. ``None`` keeps half.
    block_size : int or None, default 20
        Compare examples only within random blocks of about this size, so that the cost grows with
        the number of examples and not with its square. ``None`` compares all pairs.
    n_shuffles : int, default 3
        How many times the examples are divided into blocks. More give a steadier result.
    target : {"auto", "classes", "continuous"}, default "auto"
        How to read ``y``, as in `score`.
    random_state : int, RandomState or None, default 0
        Decides the blocks.

    Attributes
    ----------
    weights_ : ndarray of shape (n_features,)
        The weights :math:`\beta`.
    order_ : ndarray of shape (n_features,)
        The features by falling weight, and then the others by ``relevance_``. If too few features
        get a weight even without a penalty, those others fill up the count.
    relevance_ : ndarray of shape (n_features,)
        The normalised HSIC of each feature with the target, from 0 to 1.
    scores_ : ndarray of shape (n_features,)
        1 / rank, or 0 for a constant.
    support_ : ndarray of bool, shape (n_features,)

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(200, 8))
    >>> X[:, 7] = X[:, 2]  # a copy adds nothing
    >>> HSICLasso(2).fit(X, X[:, 2] ** 2 + np.sin(2 * X[:, 5])).get_support(indices=True)
    array([2, 5])
    """

    def __init__(
        self,
        n_features_to_select: int | float | None = None,
        *,
        block_size: int | None = 20,
        n_shuffles: int = 3,
        target: str = "auto",
        random_state: Seed = 0,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.block_size = block_size
        self.n_shuffles = n_shuffles
        self.target = target
        self.random_state = random_state

    def fit(self, X: Matrix, y: ArrayLike) -> Self:
        """Weigh the columns of ``X``."""
        X, labels = validate_fit(self, X, y)
        count = resolve_count(self.n_features_to_select, X.shape[1])
        target = Target.read(labels, kind_of_target(y, self.target))
        kernels = BlockKernels(X, self._blocks(X.shape[0]))
        if target.continuous:
            wanted = kernels.of_quantity(target.values[:, None])
        else:
            wanted = kernels.of_classes(target.codes)
        relevance, self.weights_ = _solve(kernels, wanted, count)
        picks = best_first(self.weights_)[: np.count_nonzero(self.weights_)].tolist()
        self._record(picks, self.weights_[picks].tolist(), relevance, varies(X), count)
        return self

    def _blocks(self, m: int) -> Array:
        check_number("n_shuffles", self.n_shuffles, low=1, integer=True)
        if self.block_size is not None:
            check_number("block_size", self.block_size, low=4, integer=True)
        size = min(self.block_size or m, m)
        if size > LARGEST_BLOCK:
            raise ValueError(
                f"HSICLasso stores a number for each pair of examples in a block, so a block of "
                f"{size:,} examples is too large. Set block_size to at most {LARGEST_BLOCK:,}."
            )
        seed = self.random_state
        if not isinstance(seed, numbers.Integral):
            seed = check_random_state(seed).randint(2**31)
        return draw_blocks(m, size, self.n_shuffles, int(seed))  # type: ignore[arg-type]


def _solve(kernels: BlockKernels, wanted: Array, count: int) -> tuple[Floats, Floats]:
    """Return the relevance and the weight of each feature.

    If not all kernels fit in memory, follow the path among the most relevant features. Then look
    for others that would have entered it on the way, add them, and repeat until there is none.
    """
    n, room = kernels.X.shape[1], max(1, STORED // kernels.length)
    everything = np.arange(n)

    def products(vectors: Array) -> Floats:
        parts = slices(n, kernels.length, STORED // 8)
        return np.concatenate([kernels.raw(everything[part]) @ vectors for part in parts])

    def follow(candidates: Array) -> tuple[Floats, Floats, Floats]:
        stored = kernels.raw(candidates)
        overlap = cache(lambda j: (stored @ kernels.of_feature(int(candidates[j]))).astype(float))
        relevance = (stored @ wanted).astype(float)
        return relevance, *_positive_path(relevance, overlap, count)

    if n <= room:
        relevance, _, path = follow(everything)
        return np.where(relevance > NOISE, relevance, 0), path[-1]
    relevance = products(wanted).astype(float)
    candidates = np.sort(best_first(relevance)[: max(room // 2, count + 1)])
    while True:
        _, penalties, path = follow(candidates)
        used = np.flatnonzero(path.any(axis=0))
        partners = np.column_stack([wanted, *map(kernels.of_feature, candidates[used])])
        # Between two bends of the path everything is linear, so the bends are enough to check.
        left = relevance[:, None] - products(partners)[:, 1:] @ path[:, used].T
        excess = (left - penalties).max(axis=1)
        excess[candidates] = 0
        if excess.max() <= NOISE:
            weights = np.zeros(n)
            weights[candidates] = path[-1]
            return np.where(relevance > NOISE, relevance, 0), weights
        missing = best_first(excess)[: min(np.sum(excess > NOISE), room // 4 + 1)]
        candidates = np.union1d(candidates, missing)


def _positive_path(
    relevance: Floats, overlap: Callable[[int], Floats], count: int
) -> tuple[Floats, Floats]:
    """Follow the lasso's path by least angle regression. Return λ and the weights at each bend.

    ``overlap(j)`` gives the dot products of kernel j with all kernels.
    """
    weights, left, penalty = np.zeros(len(relevance)), relevance.copy(), relevance.max()
    penalties, path = [penalty], [weights.copy()]
    active = [int(np.argmax(left >= penalty - NOISE / 10))]  # of several copies, the first
    while penalty > NOISE and len(active) <= count and len(path) < 10 * count + 10:
        overlaps = np.column_stack([overlap(j) for j in active])
        # Move so that the dot products of all active kernels with the residual fall equally.
        direction = np.linalg.lstsq(overlaps[active], np.ones(len(active)))[0]
        slope = overlaps @ direction
        with np.errstate(divide="ignore", invalid="ignore"):
            # A copy of an active kernel has the slope 1, and so it never catches up.
            enters = np.where(slope < 1 - 10 * NOISE, (penalty - left) / (1 - slope), np.inf)
            leaves = np.where(direction < 0, -weights[active] / direction, np.inf)
        enters[active] = np.inf
        step = max(0, min(enters.min(), leaves.min(), penalty))
        weights[active] += step * direction
        left, penalty = left - step * slope, penalty - step
        if leaves.min() <= step:
            weights[active.pop(leaves.argmin())] = 0
        else:
            active.append(int(np.argmax(enters <= step + NOISE / 10)))
        penalties.append(penalty)
        path.append(weights.copy())
    return np.array(penalties), np.maximum(path, 0)
