"""The Hilbert-Schmidt independence criterion (HSIC), in plain form and in linear time.

The fast form never builds an m × m kernel matrix. A Gaussian is a weighted sum of waves,
exp(−d²/2) = Σₖ wₖ cos(kωd), so the kernel matrix of a feature x is Σₖ wₖ zᵏ (zᵏ)* with
z = exp(iωx). If the target's centred kernel matrix is FFᵀ, then HSIC = Σₖ wₖ ‖Fᵀzᵏ‖² / m².
About 16 waves give the first nine or ten digits.
"""

import numpy as np
from scipy import sparse

from fslib._core.design import clip_outliers
from fslib._core.matrices import column_moments
from fslib._core.types import Array, Floats, Matrix
from fslib.filters._shared.columns import by_column, shifted, slices
from fslib.filters._shared.target import Target

#: Terms that are smaller than this share of the largest are left out.
NEGLIGIBLE = 1e-12
#: Beyond this many standard deviations, a Gaussian is about that small.
REACH = 7.2


def gaussian_kernel(x: Floats) -> Floats:
    """Return how similar each pair of examples is in the standardised feature ``x``."""
    z = x / x.std()
    return np.exp(-((z[:, None] - z) ** 2) / 2)


def class_kernel(y: Array) -> Floats:
    """Return 1 / (size of the class) for two examples of the same class, and else 0."""
    same = y[:, None] == y
    return same / same.sum(axis=0)


def centred(K: Floats) -> Floats:
    """Subtract the mean of each row and then of each column. This is HKH, for H = I − 11ᵀ/m."""
    K = K - K.mean(axis=-1, keepdims=True)
    return K - K.mean(axis=-2, keepdims=True)


def hsic(x: Floats, y: Array, classes: bool = True) -> float:
    """Return tr(KHLH) / m². It is large if examples that are alike in ``x`` are alike in ``y``."""
    K = gaussian_kernel(x)
    L = class_kernel(y) if classes else gaussian_kernel(y)
    return float(np.mean(centred(K) * centred(L)))  # a covariance, taken over pairs of examples


def without_wild_values(X: Matrix) -> Matrix:
    """Apply `clip_outliers`, because one wild value would widen the kernel of its whole column."""
    if not sparse.issparse(X):
        return clip_outliers(X.astype(float, copy=False))
    X, column = by_column(X)
    # The middle 90% of an emptier column is constant, so nothing in it is wild.
    crowded = np.flatnonzero(np.diff(X.indptr) > X.shape[0] // 20)
    low, high = np.full(X.shape[1], -np.inf), np.full(X.shape[1], np.inf)
    for part in slices(len(crowded), X.shape[0]):
        clipped = clip_outliers(X[:, crowded[part]].toarray())
        low[crowded[part]], high[crowded[part]] = clipped.min(axis=0), clipped.max(axis=0)
    X.data = np.clip(X.data, low[column], high[column])
    # If even 0 is wild, the few zeros of that column have to be stored.
    moved = np.flatnonzero((low > 0) | (high < 0))
    rows, places = np.nonzero(X[:, moved].toarray() == 0)
    nearest = np.clip(0, low, high)[moved[places]]
    return X + sparse.csc_array((nearest, (rows, moved[places])), shape=X.shape)


def _waves(variances: Floats) -> tuple[Floats, Floats]:
    """Return ω per unit of each column, and the weights w of shape (waves, columns).

    The columns have a range of length 1, or are 0. The sum of waves repeats itself, so its period
    must be longer than that range by the reach of the Gaussian.
    """
    spread = np.sqrt(variances)
    length = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 0)
    step = 2 * np.pi / (length + REACH)
    frequencies = np.arange(1, REACH / step.min() + 1)[:, None] * step
    weights = step * np.sqrt(2 / np.pi) * np.exp(-(frequencies**2) / 2)
    return step * length, weights * (frequencies < REACH) * (spread > 0)


def target_factor(target: Target) -> Floats:
    """Return a row for each level of the target. The examples' rows form an F with FFᵀ = HLH."""
    if not target.continuous:
        factor = np.diag(target.sizes**-0.5)
        return factor - factor[target.codes].mean(axis=0)
    levels = target.levels.astype(float)[:, None]
    ordinary = clip_outliers(levels[target.codes])
    levels = shifted(np.clip(levels, ordinary.min(), ordinary.max()), scale=True)
    omega, weights = _waves(levels[target.codes].var(axis=0))
    angles = levels * omega * np.arange(1, len(weights) + 1)
    factor = np.hstack([wave(angles) * np.sqrt(weights.T) for wave in (np.cos, np.sin)])
    factor -= target.sizes @ factor / len(target.codes)
    strengths, directions = np.linalg.eigh(factor.T @ factor)
    return factor @ directions[:, strengths > NEGLIGIBLE * strengths[-1]][:, ::-1]


def _on_circle(angles: Floats) -> Array:
    """Return exp(i · angles), from one tangent, which is quicker than a sine and a cosine."""
    t = np.tan(angles / 2)
    z, scale = np.empty(angles.shape, complex), 2 / (1 + t * t)
    z.real, z.imag = scale - 1, scale * t
    return z


def fast_hsic(X: Matrix, F: Floats) -> Floats:
    """Return the HSIC of each column with several targets, whose factors are stacked in ``F``.

    ``X`` comes from `shifted`, and ``F`` has the shape (rank, targets, examples).
    """
    (m, n), n_targets = X.shape, F.shape[1]
    rows, strengths = F.reshape(-1, m), np.sum(F[:, 0] ** 2, axis=1)
    result, variances = np.zeros((n_targets, n)), column_moments(X)[1]
    # Pieces that fit in the processor's cache. An outlier adds waves only to its own piece.
    for part in slices(n, max(len(rows), X.nnz // n if sparse.issparse(X) else m), 2**15):
        piece = X[:, part]
        omega, weights = _waves(variances[part])
        if sparse.issparse(X):
            z = _on_circle(piece.data * np.repeat(omega, np.diff(piece.indptr)))
        else:
            z = _on_circle(piece * omega)
        power = z.copy()
        # A weak wave needs only the strong directions of the target, which come first. Each column
        # decides this alone, so that two copies of a feature get the same score in any piece.
        matters = strengths[:, None] * weights[:, None] > NEGLIGIBLE * strengths.max()
        ranks = np.max(matters.any(axis=2) * np.arange(1, len(strengths) + 1), axis=1)
        for weight, rank in zip(weights[:, None] * matters, ranks, strict=True):
            if not rank:
                break
            needed = rows[: rank * n_targets]
            if sparse.issparse(X):  # F is centred, so subtracting 1 changes only the storage
                piece.data = power - 1
                sums = np.ascontiguousarray(needed @ piece).view(float)
            else:
                sums = needed @ power.view(float)
            squares = (sums[:, ::2] ** 2 + sums[:, 1::2] ** 2).reshape(rank, n_targets, -1)
            result[:, part] += np.einsum("rtj,rj->tj", squares, weight[:rank])
            power *= z
    return result / m**2
