"""Filling in, scaling and encoding a table's columns, with statistics from training rows alone."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fslib._core.strays import ordinary_reach
from fslib._core.types import Array, Floats


def as_numbers(X: pd.DataFrame) -> tuple[Floats, Array]:
    """Return the table as floats, a category as its code, and a mask of the columns of categories.

    A missing number is NaN. A missing category is a category of its own.
    """
    is_text = np.array([not pd.api.types.is_numeric_dtype(dtype) for dtype in X.dtypes], bool)
    values = np.empty(X.shape)
    values[:, ~is_text] = X.loc[:, ~is_text].to_numpy(float, na_value=np.nan)
    for j in np.flatnonzero(is_text):
        values[:, j] = pd.factorize(X.iloc[:, j])[0]  # by first appearance, whatever the spelling
    return values, is_text


@dataclass(frozen=True)
class Encoded:
    """Training and test rows ready for a model, and the table's column behind each of theirs."""

    train: Floats
    test: Floats
    owner: Array


def encode(train: Floats, test: Floats, is_text: Array) -> Encoded:
    """Standardise numbers, with the median for a gap, and give each category an indicator."""
    numbers, rest = train[:, ~is_text], test[:, ~is_text]
    gappy = np.flatnonzero(np.isnan(numbers).any(axis=0) | np.isnan(rest).any(axis=0))
    if gappy.size:
        known = np.sort(numbers[:, gappy], axis=0)  # NaN goes last
        count, each = (~np.isnan(known)).sum(axis=0), np.arange(gappy.size)
        median = np.nan_to_num(known[(count - 1) // 2, each] / 2 + known[count // 2, each] / 2)
        for part in (numbers, rest):
            part[:, gappy] = np.where(np.isnan(part[:, gappy]), median, part[:, gappy])
    _pull_in_strays(numbers, rest)
    # First into [0, 1], so that no square overflows and a constant column is exactly 0.
    low, span = numbers.min(axis=0), np.ptp(numbers, axis=0)
    span[span == 0] = np.inf
    numbers, rest = (numbers - low) / span, (rest - low) / span
    mean, spread = numbers.mean(axis=0), numbers.std(axis=0)
    spread[spread == 0] = 1
    blocks = [((numbers - mean) / spread, (rest - mean) / spread, np.flatnonzero(~is_text))]
    for j in np.flatnonzero(is_text):
        levels = np.unique(train[:, j])
        levels = levels[:1] if len(levels) == 2 else levels
        ones, others = train[:, [j]] == levels, test[:, [j]] == levels
        share = ones.mean(axis=0)
        # Doubled, not standardised: an even split has variance 1, and a rare category stays small.
        blocks.append((2 * (ones - share), 2 * (others - share), np.full(len(levels), j)))
    if len(blocks) == 1:
        return Encoded(*blocks[0])
    return Encoded(*(np.hstack(parts) for parts in zip(*blocks, strict=True)))


def _pull_in_strays(train: Floats, test: Floats) -> None:
    """Replace each stray value by the nearest ordinary value of the training rows, in place."""
    median, reach = ordinary_reach(train)
    ordinary = np.where(np.abs(train - median) <= reach, train, median)
    low, high = ordinary.min(axis=0), ordinary.max(axis=0)
    for part in (train, test):
        rows, columns = np.nonzero(np.abs(part - median) > reach)
        part[rows, columns] = np.clip(part[rows, columns], low[columns], high[columns])
