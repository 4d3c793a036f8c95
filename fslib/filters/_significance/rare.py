"""A safe test for rare features, on which the classical tests give far too small p-values.

A feature is rare if one value, usually 0, fills at least four fifths of its column. We then ask
only whether the examples with another value differ in their target from the rest.
"""

import numpy as np
from scipy import sparse, stats

from fslib._core.matrices import dense
from fslib._core.types import Array, Floats, Matrix
from fslib.filters._shared.columns import slices
from fslib.filters._shared.target import Target

_MOST_UNUSUAL = 0.2


def rare_p_values(X: Matrix, target: Target) -> Floats:
    """Return a p-value for each rare feature, and 0 for every other one."""
    m, n = X.shape
    if target.continuous:
        summands = stats.rankdata(target.codes)[:, None]
    else:
        summands = np.eye(len(target.levels))[target.codes]
    counts, sums = _sums_over_unusual(X, summands)
    p, rare = np.zeros(n), (counts > 0) & (counts <= _MOST_UNUSUAL * m)
    if target.continuous:
        p[rare] = _rank_test(counts[rare], sums[rare, 0], summands[:, 0])
    else:
        sizes = target.sizes[:1] if len(target.sizes) == 2 else target.sizes
        each = [_exact_test(counts[rare], sums[rare, c], size, m) for c, size in enumerate(sizes)]
        p[rare] = len(each) * np.min(each, axis=0)  # Bonferroni over the classes tried
    return np.minimum(p, 1.0)


def _sums_over_unusual(X: Matrix, summands: Floats) -> tuple[Floats, Floats]:
    """Count the examples that differ from each column's median, and add up their ``summands``."""
    m, n = X.shape
    summands = np.column_stack([np.ones(m), summands])
    sums, unknown = np.zeros((n, summands.shape[1])), np.arange(n)
    if sparse.issparse(X):  # the median of most columns is 0
        X = X.tocsc()
        sums = (X != 0).T @ summands
        unknown = np.flatnonzero(sums[:, 0] > m / 2)
    for part in slices(len(unknown), m):
        columns = unknown[part]
        block = dense(X[:, columns])
        sums[columns] = (block != np.partition(block, m // 2, axis=0)[m // 2]).T @ summands
    return sums[:, 0], sums[:, 1:]


def _exact_test(counts: Floats, in_class: Floats, size: int, m: int) -> Floats:
    """Return twice the smaller tail of Fisher's exact test. Equal tables are computed once."""
    tables, which = np.unique([counts, in_class], axis=1, return_inverse=True)
    law = stats.hypergeom(m, size, tables[0].astype(int))
    return 2 * np.minimum(law.cdf(tables[1]), law.sf(tables[1] - 1))[which.ravel()]


def _rank_test(counts: Floats, sums: Floats, ranks: Array) -> Floats:
    """Return the Mann-Whitney p-value of the target, between the unusual examples and the rest."""
    m = len(ranks)
    spread = np.sqrt(ranks.var() * counts * (m - counts) / (m - 1))
    return 2 * stats.norm.sf((np.abs(sums - counts * ranks.mean()) - 0.5) / spread)
