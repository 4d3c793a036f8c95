"""Gaussian knockoffs: false features that have the same correlations as the real ones."""

import numpy as np
from scipy import linalg, optimize

from fslib._core.types import Floats

#: Up to this many features, each gets an s of its own. That takes several n × n matrices.
MOST_SEPARATE = 1500


def gaussian_knockoffs(X: Floats, covariance: Floats, s: Floats, noise: Floats) -> Floats:
    """Return a knockoff for each column of the centred ``X``, from standard Normal ``noise``.

    A knockoff has the same covariances with all other features as its original. With the original
    itself, its covariance is lower than the variance by ``s``.
    """
    S = np.diag(s)
    pull = np.linalg.solve(covariance, S)
    mean = X - X @ pull  # take away some of what is particular to each feature
    L = np.linalg.cholesky(2 * S - S @ pull)
    return mean + noise @ L.T  # and put fresh noise in its place


def least_reconstructable(correlation: Floats) -> Floats:
    """Return the s that makes it hardest to rebuild a feature from all other columns.

    This is the MVR rule of Spector and Janson (2022). It minimises tr (2Σ − S)⁻¹ + Σⱼ 1/sⱼ, here by
    Newton's method.
    """

    def cost(s: Floats) -> tuple[float, Floats]:
        factor, failed = linalg.lapack.dpotrf(2 * correlation - np.diag(s), lower=True)
        if failed or s.min() <= 0:
            return np.inf, factor
        lower = linalg.lapack.dpotri(factor, lower=True)[0]
        return np.trace(lower) + np.sum(1 / s), lower + np.tril(lower, -1).T

    s = 1 / np.diag(linalg.inv(correlation))  # the variance that the other features leave
    while (now := cost(s))[0] == np.inf:
        s = s / 2
    for _ in range(50):
        value, A = now
        square = A @ A.T
        # In these units, the Hessian is well scaled even if some s are tiny.
        unit = s**1.5
        gradient = (np.diag(square) - s**-2) * unit
        hessian = 2 * A * square * np.outer(unit, unit) + 2 * np.eye(len(s))
        step = unit * linalg.cho_solve(linalg.cho_factor(hessian), gradient)
        while np.abs(step / s).max() > 1e-3 and (now := cost(s - step))[0] >= value:
            step /= 2
        if np.abs(step / s).max() <= 1e-3:
            break
        s = s - step
    return s


def shrinkage(Z: Floats) -> float:
    """Return how far to move the correlations of the standardised ``Z`` towards 0.

    This is a third of Ledoit and Wolf's amount. Theirs gives the closest estimate, but it makes
    correlations too weak. A useless neighbour of a relevant feature then beats its knockoff more
    often than not, and the false discovery rate rises above its bound.
    """
    m, n = Z.shape
    gram = (Z.T @ Z if n <= m else Z @ Z.T) / m
    total = np.sum(gram**2)
    by_chance = (np.mean(np.sum(Z**2, axis=1) ** 2) - total) / m
    ledoit_wolf = by_chance / max(total - n, by_chance, 1e-12)
    return max(ledoit_wolf / 3, 1e-6)


def estimated_knockoffs(Z: Floats, noise: Floats) -> Floats:
    """Return knockoffs for the standardised ``Z``, whose correlations have to be estimated."""
    (m, n), delta = Z.shape, shrinkage(Z)
    if n <= MOST_SEPARATE:
        correlation = (1 - delta) * (Z.T @ Z) / m + delta * np.eye(n)
        return gaussian_knockoffs(Z, correlation, least_reconstructable(correlation), noise)
    # With one s for all features, the same formula acts on each principal direction alone. The
    # directions that the examples do not span all have the variance delta.
    _, singular, V = np.linalg.svd(Z, full_matrices=False)
    variances = (1 - delta) * singular**2 / m + delta
    every = np.r_[variances, np.full(n - len(variances), delta)]
    s = every.min() * optimize.fminbound(
        lambda t: np.mean(1 / (2 * every / every.min() - t)) + 1 / t, 0, 2
    )
    inside, outside = np.sqrt(2 * s - s**2 / variances), np.sqrt(2 * s - s**2 / every[-1])
    along = (noise @ V.T) * (inside - outside) - (Z @ V.T) * (s / variances)
    return Z + along @ V + outside * noise
