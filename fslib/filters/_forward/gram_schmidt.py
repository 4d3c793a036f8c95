"""Forward selection by Gram-Schmidt orthogonalisation."""

from collections.abc import Iterator
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse, special

from fslib._core.matrices import dense
from fslib._core.selector import resolve_count
from fslib._core.types import Floats, Matrix
from fslib._core.validation import check_number, validate_fit
from fslib.filters._forward.greedy import GreedyRanker
from fslib.filters._shared.columns import shifted, varies
from fslib.filters._shared.target import Target, kind_of_target

#: A vector with less than this share of its squared length left lies in the span of the picks.
NULL = 1e-11


def gram_schmidt(X: Floats, y: Floats, k: int) -> list[int]:
    """Pick ``k`` features, each the best match for what the earlier picks leave unexplained."""
    X, y = X - X.mean(axis=0), y - y.mean()  # centre, so that a cosine is a correlation
    picks: list[int] = []
    for _ in range(k):
        left = [j for j in range(X.shape[1]) if j not in picks]
        # Take the feature that points most nearly along the target, or against it.
        cos2 = [(X[:, j] @ y) ** 2 / ((X[:, j] @ X[:, j]) * (y @ y)) for j in left]
        picks.append(left[np.argmax(cos2)])
        # Remove that direction from the target and from all features. What remains is new.
        direction = X[:, picks[-1]] / np.linalg.norm(X[:, picks[-1]])
        y = y - direction * (direction @ y)
        X = X - np.outer(direction, direction @ X)
    return picks


class GramSchmidt(GreedyRanker):
    r"""Pick the feature most aligned with what the earlier picks leave unexplained.

    After centring, each step takes the greatest :math:`\cos^2 = (x \cdot y)^2 / \|x\|^2 \|y\|^2`,
    then projects the target and all other features orthogonally to that pick (Stoppiglia et al.,
    2003). Each pick is the best addition to a least-squares fit. With several classes, the cosine
    is to the space that the class indicators span. `fslib.filters.plain.gram_schmidt` makes the
    same picks in a dozen lines, and is the one to read.

    The stopping rule needs no drawn probes. In the v dimensions that are left, a Gaussian probe
    has :math:`\cos^2 \sim \text{Beta}(1/2, (v - 1)/2)`. With :math:`p_k` its chance to beat pick
    k, the risk that it has beaten any is :math:`G_k = G_{k-1} + p_k (1 - G_{k-1})`, if the steps
    are taken as independent. That is a false positive *rate*: among thousands of candidates, a
    risk of 5% admits many by luck.

    Parameters
    ----------
    n_features_to_select : int, float or None, default None
        A count or a share. ``None`` leaves the number to ``max_risk``.
    max_risk : float, optional
        Stop before the risk passes this. If no count is given either, it is 0.05 divided by the
        number of features that are not constant. The chance of keeping any noise feature is then
        about 5%, however many there are.
    target : {"auto", "classes", "continuous"}, default "auto"
        How to read ``y``, as in `score`.

    Attributes
    ----------
    order_ : ndarray of shape (n_features,)
        The picks in turn, and then the other features by ``relevance_``. These fill up a count
        that goes beyond a perfect fit or the rank of ``X``, with gain 0 and risk 1.
    gains_, risks_ : ndarray of shape (n_selected,)
        Each pick's squared cosine, and :math:`G_k`.
    relevance_ : ndarray of shape (n_features,)
        The squared cosines of the first step.
    scores_ : ndarray of shape (n_features,)
        1 / rank, or 0 for a constant.
    support_ : ndarray of bool, shape (n_features,)

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(100, 8))
    >>> y = 3 * X[:, 5] - X[:, 2] + rng.normal(size=100)
    >>> GramSchmidt(max_risk=0.01).fit(X, y).get_support(indices=True)
    array([2, 5])
    """

    def __init__(
        self,
        n_features_to_select: int | float | None = None,
        *,
        max_risk: float | None = None,
        target: str = "auto",
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.max_risk = max_risk
        self.target = target

    def fit(self, X: Matrix, y: ArrayLike) -> Self:
        """Pick columns of ``X`` one at a time."""
        X, labels = validate_fit(self, X, y)
        n, wanted = X.shape[1], self.n_features_to_select
        most = n if wanted is None else resolve_count(wanted, n)
        varying, max_risk = varies(X), self.max_risk
        if max_risk is None:
            max_risk = 0.05 / max(int(varying.sum()), 1) if wanted is None else 1.0
        check_number("max_risk", max_risk, low=0, high=1)
        target = Target.read(labels, kind_of_target(y, self.target))
        columns = (
            target.values[:, None]
            if target.continuous
            else target.codes[:, None] == np.arange(1, len(target.sizes))
        )

        relevance, risk = np.zeros(n), 0.0
        picks: list[int] = []
        gains: list[float] = []
        risks: list[float] = []
        for pick, cosines, p in _steps(X, columns):
            relevance = relevance if picks else cosines
            risk += p * (1 - risk)
            if risk > max_risk:
                break
            picks.append(pick)
            gains.append(cosines[pick])
            risks.append(risk)
            if len(picks) == most:
                break
        count = most if max_risk == 1 else len(picks)
        self.risks_ = np.r_[risks, np.ones(count - len(picks))]
        self._record(picks, gains, relevance, varying, count)
        return self


def _steps(X: Matrix, Y: Matrix) -> Iterator[tuple[int, Floats, float]]:
    """Yield each pick, the squared cosines of all features, and a probe's chance to do better.

    The features are never projected, so a sparse matrix stays sparse. The target's residual is
    already orthogonal to the picks, so its dot product with a feature is that with the feature's
    residual; and by Pythagoras the residual's squared length falls by (x·q)² for each new axis q.
    """
    m = X.shape[0]
    X, Y = shifted(X, scale=True), shifted(Y, scale=True)
    axes = np.full((1, m), m**-0.5)  # projecting out the constant vector is centring
    lengths = (X * X).sum(axis=0) if sparse.issparse(X) else np.einsum("ij,ij->j", X, X)
    null_x, null_y = NULL * lengths, NULL * np.sum(Y**2)
    for k in range(1, m):
        axis = axes[k - 1]
        lengths -= (axis @ X) ** 2
        Y -= np.outer(axis, axis @ Y)
        directions, spread, _ = np.linalg.svd(Y, full_matrices=False)
        directions, alive = directions[:, spread**2 > null_y], lengths > null_x
        if not directions.size or not alive.any():
            return
        aligned = np.sum((directions.T @ X) ** 2, axis=0)
        cosines = np.minimum(
            np.divide(aligned, lengths, out=np.zeros_like(aligned), where=alive), 1
        )
        pick = int(np.argmax(alive & (cosines >= cosines.max() * (1 - 1e-10))))
        d, v = directions.shape[1], m - k
        yield (
            pick,
            cosines,
            float(special.betaincc(d / 2, (v - d) / 2, cosines[pick])) if v > d else 1.0,
        )

        residual = dense(X[:, [pick]])[:, 0]
        for _ in range(2):  # the second pass removes what rounding left of the first
            residual = residual - (axes[:k] @ residual) @ axes[:k]
        if k == len(axes):
            axes = np.concatenate([axes, axes])  # room for as many again
        axes[k] = residual / np.linalg.norm(residual)
        null_x[pick] = np.inf
