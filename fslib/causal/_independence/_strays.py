"""Leaving out the rows that hold a stray value, such as a typing error or a code like −999.

One such value can decide every correlation of its column. Clipping is no remedy here: a real
extreme passes from a cause to its effects, and clipping only some of them bends a linear relation.
"""

import warnings
from dataclasses import replace

import numpy as np

from fslib._core.reading.cells import some
from fslib._core.strays import ordinary_reach
from fslib._core.types import Array, Floats
from fslib.causal._independence._table import FEW_VALUES, Table


def without_stray_rows(table: Table, n_values: Array) -> Table:
    """Return the table without the rows that `stray_rows` marks."""
    stray = stray_rows(table, n_values)
    return replace(table, values=table.values[~stray]) if stray.any() else table


def stray_rows(table: Table, n_values: Array, environments: Array | None = None) -> Array:
    """Mark up to 5% of the rows, those with the farthest stray values first.

    If most rows of a category or an environment are marked, their values are its real effect, and
    they stay. ``n_values`` says how many different values each column takes.
    """
    m = table.values.shape[0]
    measured = n_values > FEW_VALUES
    measured[list(table.text)] = False
    if m < 20 or not measured.any():
        return np.zeros(m, dtype=bool)
    distances = np.max([_distances(block) for block in table.take(measured).blocks()], axis=0)
    if not distances.any():
        return np.zeros(m, dtype=bool)
    stray = distances > 0
    groupings = [] if environments is None else [environments]
    groupings += [table.column(column) for column in np.flatnonzero(~measured).tolist()]
    for grouping in groupings:
        _, codes, sizes = np.unique(grouping, return_inverse=True, return_counts=True)
        marked = np.bincount(codes, stray)
        distances[((marked > 1) & (2 * marked > sizes))[codes]] = 0
    stray = distances > np.sort(distances)[-1 - m // 20]
    if stray.any():
        named = some(np.flatnonzero(stray).tolist(), 5)
        warnings.warn(
            f"These rows, counted from 0, are left out: {named}. Each holds a value so far from "
            "the others that it would decide the correlations of its column. If such values are "
            "real, take the logarithm of the column or its ranks.",
            stacklevel=4,
        )
    return stray


def _distances(block: Array) -> Floats:
    """Return how far out each example's farthest stray value lies, or 0 if it has none."""
    X = block.T.astype(float, copy=False)
    median, reach = ordinary_reach(X)
    # A row is a high price, and real data has extremes too: Sachs has one at 3.4 times the reach.
    distances = (np.abs(X - median) / (4 * reach)).max(axis=1)
    return np.where(distances > 1, distances, 0)
