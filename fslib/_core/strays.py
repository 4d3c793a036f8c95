"""Stray values, such as typing errors, which lie far beyond all the others in their column."""

import numpy as np

from fslib._core.types import Floats


def ordinary_reach(X: Floats) -> tuple[Floats, Floats]:
    """Return the median of each column, and the distance from it beyond which a value is stray.

    Going outwards, the first stray value is more than twice as far from the median as the value
    before it. It is also farther than twice the width of the column's middle 90%. A heavy tail has
    few such gaps, so nearly all of it counts as ordinary, whereas `clip_outliers` would cut it off.
    A column that is mostly one value, such as a rare word, has no stray values.
    """
    m, rising = len(X), np.sort(X, axis=0)
    median = rising[m // 2] / 2 + rising[(m - 1) // 2] / 2
    if m < 10:  # too few to say what is ordinary
        return median, np.full_like(median, np.inf)
    tail = max(1, m // 20)
    width = np.where(rising[m // 4] < rising[-1 - m // 4], rising[-1 - tail] - rising[tail], np.inf)
    ends = np.abs(np.vstack([rising[: tail + 1], rising[-1 - tail :]]) - median)
    farthest = np.sort(ends, axis=0)[-1 - tail :]
    reach = 2 * np.maximum(farthest, width)
    before_gap = np.vstack([farthest[1:] > reach[:-1], np.ones(X.shape[1], bool)])
    return median, reach[before_gap.argmax(axis=0), np.arange(X.shape[1])]
