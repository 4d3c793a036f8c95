"""A user's table as the independence tests need it: named, numeric and without gaps."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from fslib._core.names import unknown_name
from fslib._core.target import is_quantity
from fslib._core.types import Array, Matrix
from fslib._core.validation import check_features
from fslib.causal._steps import Name

MIN_EXAMPLES = 5
#: A numeric column with more values than this is a measurement, unless it is a target.
FEW_VALUES = 10
#: The tests hold every cell, zeros too, so a sparse matrix may not be larger than this.
MAX_CELLS = 10**9


@dataclass(frozen=True)
class Table:
    """Examples × variables as numbers.

    The columns in ``text`` are known to hold categories, and those in ``quantities`` are known
    to hold measurements. The kind of any other column is decided from its values.
    """

    names: tuple[Name, ...]
    values: Matrix
    text: frozenset[int] = frozenset()
    quantities: frozenset[int] = frozenset()

    @property
    def few_values(self) -> int:
        """The most values that a numeric column may take and still be read as categories."""
        return min(FEW_VALUES, self.values.shape[0] // 2)

    def blocks(self) -> Iterator[Array]:
        """Yield the columns a few at a time, as the rows of small dense arrays."""
        n_examples, n_variables = self.values.shape
        width = max(1, 2**19 // n_examples)
        for start in range(0, n_variables, width):
            block = self.values[:, start : start + width].T
            yield block.toarray() if sparse.issparse(block) else np.ascontiguousarray(block)

    def with_column(self, other: "Table") -> "Table":
        """Return this table with the single column of ``other`` added as the last."""
        parts = [self.values, other.values]
        if sparse.issparse(self.values):
            values = sparse.hstack([self.values, sparse.csc_matrix(other.values)], format="csc")
        else:
            values = np.hstack(parts)
        text = self.text | {len(self.names)} if other.text else self.text
        return Table(self.names + other.names, values, text)

    def categories(self, limit: int) -> tuple[Array, Array] | int:
        """Code each column's values 0, 1, … in order of first appearance.

        Return the codes (variables × examples) and how many values each column takes, or else
        the index of the first column that takes more than ``limit``.
        """
        codes = np.zeros(self.values.shape[::-1], dtype=np.uint8)
        start = 0
        for block in self.blocks():
            out, rows = codes[start : start + len(block)], np.arange(len(block))
            unseen = block != block[:, :1]
            for _ in range(1, limit):  # each pass sets aside one more value of every column
                if not unseen.any():
                    break
                out += unseen
                unseen &= block != block[rows, unseen.argmax(axis=1), None]
            if unseen.any():
                return start + int(unseen.any(axis=1).argmax())
            start += len(block)
        return codes, codes.max(axis=1).astype(np.intp) + 1

    def count_values(self) -> Array:
        """Return how many different values each column takes."""
        ordered = (np.sort(block, axis=1) for block in self.blocks())
        return np.concatenate([1 + (rows[:, 1:] != rows[:, :-1]).sum(axis=1) for rows in ordered])

    def has_measurements(self, n_values: Array) -> bool:
        """Say whether some column is a quantity, or has too many values to be categories."""
        return bool(self.quantities) or bool(
            (np.delete(n_values, list(self.text)) > self.few_values).any()
        )

    def categorical(self, n_values: Array) -> Array:
        """Mark the columns that hold categories. A constant column is not among them."""
        # A column in which a single row differs, such as the count of a very rare word, has no
        # second category. A measurement is much quicker to test.
        differing = np.concatenate([(rows != rows[:, :1]).sum(axis=1) for rows in self.blocks()])
        marks = (n_values == 2) & (differing > 1) & (differing < self.values.shape[0] - 1)
        for column in np.flatnonzero((n_values > 2) & (n_values <= self.few_values)).tolist():
            marks[column] = not is_quantity(self.column(column))
        marks[list(self.text)] = True
        return marks & (n_values > 1)

    def with_target(self, name: Name) -> "Table":
        """Return this table with the target's kind decided, however many values it takes."""
        if name not in self.names:
            raise unknown_name(name, self.names)
        column = self.names.index(name)
        if column not in self.text and is_quantity(self.column(column)):
            return replace(self, quantities=self.quantities | {column})
        return replace(self, text=self.text | {column})

    def take(self, marks: Array) -> "Table":
        """Return the names and values of the marked columns."""
        columns = np.flatnonzero(marks)
        return Table(tuple(self.names[column] for column in columns), self.values[:, columns])

    def column(self, column: int) -> Array:
        """Return the values of the column at one position."""
        values = self.values[:, [column]]
        return (values.toarray() if sparse.issparse(values) else values).ravel()


def as_table(data: Matrix) -> Table:
    """Check a DataFrame, array or sparse matrix. Without labels, the names are 0, 1, …."""
    if isinstance(data, Table):
        return data
    if isinstance(data, dict) or (has_text(data) and not isinstance(data, pd.DataFrame)):
        data = pd.DataFrame(data)
    if isinstance(data, pd.DataFrame):
        table = _from_frame(data)
    else:
        values = check_features(data, accept_sparse="csc", dtype="numeric")
        table = Table(tuple(getattr(data, "columns", range(values.shape[1]))), values)
    n_examples, n_variables = table.values.shape
    if n_examples < MIN_EXAMPLES:
        raise ValueError(
            f"There are too few examples to test independence: {n_examples} sample(s), where at "
            f"least {MIN_EXAMPLES} are needed and hundreds are usual."
        )
    if n_examples * n_variables > MAX_CELLS:
        raise ValueError(
            f"The data has {n_examples:,} × {n_variables:,} cells; the limit is {MAX_CELLS:,}. "
            "Rank the features first and keep fewer."
        )
    return table


def has_text(data: Matrix) -> bool:
    """Say whether a DataFrame or 2-D array may hold something other than numbers."""
    if isinstance(data, pd.DataFrame):
        return not all(map(pd.api.types.is_numeric_dtype, set(data.dtypes)))
    if not isinstance(data, np.ndarray) or data.ndim != 2:
        return False
    kind = data.dtype.kind
    return kind in "US" or (kind == "O" and any(isinstance(cell, str) for cell in data.flat))


def _from_frame(frame: pd.DataFrame) -> Table:
    names = tuple(frame.columns)
    if not names:
        raise ValueError("The data has no columns.")
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"The data has {count} columns called {name!r}; rename them.")
    text = set()
    if has_text(frame):
        values = np.empty(frame.shape, order="F")
        for index, (_, column) in enumerate(frame.infer_objects().items()):
            if pd.api.types.is_numeric_dtype(column):
                values[:, index] = column.to_numpy(dtype=float, na_value=np.nan)
            else:
                codes, _ = pd.factorize(column)
                values[:, index] = np.where(codes < 0, np.nan, codes)
                text.add(index)
    elif all(isinstance(dtype, np.dtype) for dtype in set(frame.dtypes)):
        values = frame.to_numpy(dtype=np.result_type(*set(frame.dtypes)))
    else:  # nullable columns
        values = frame.to_numpy(dtype=float, na_value=np.nan)
    gaps = ~np.isfinite(values)
    if gaps.any():
        index = int(gaps.any(axis=0).argmax())
        row = gaps[:, index].argmax()
        what = "infinity" if np.isinf(values[row, index]) else "a missing value (NaN)"
        raise ValueError(
            f"The data has {what} in column {names[index]!r}, first in row {row}. Drop such rows "
            "with dropna(), or fill them."
        )
    return Table(names, values, frozenset(text))
