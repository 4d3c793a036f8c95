"""A user's table as the linear methods need it: measurements, of which none repeats the others."""

import math
import warnings
from dataclasses import dataclass, replace

import numpy as np

from fslib._core.reading.cells import some
from fslib._core.types import Array, Floats
from fslib.causal._discovery._checks import describe_redundant
from fslib.causal._independence._correlations import Correlations
from fslib.causal._independence._strays import stray_rows
from fslib.causal._independence._table import Table
from fslib.causal._steps import Name, name_key


@dataclass(frozen=True)
class Measurements:
    """The columns that vary, sorted by name so that their order in the table decides nothing."""

    names: list[Name]
    #: One row for each name, with the mean 0 and the standard deviation 1.
    rows: Floats
    #: The standard deviations in the table's own units.
    spreads: Floats
    #: The columns that hold numbers, but so few different ones that they look like categories.
    coded: list[Name]
    #: Marks the examples of the table that are used. The others hold a stray value.
    used: Array

    def correlations(self) -> Floats:
        """Return the correlation matrix."""
        return self.rows @ self.rows.T / self.rows.shape[1]


def check_table(table: Table, method: str, max_columns: int) -> None:
    """Refuse a table with text, too many columns or too few rows."""
    m, n = table.values.shape
    if n > max_columns:
        raise ValueError(
            f"{method} takes up to {max_columns} columns; got {n:,}. Keep only those that may "
            "matter. hiton_mb finds the columns around one target, even among thousands."
        )
    if text := [table.names[column] for column in sorted(table.text)]:
        raise ValueError(
            f"{method} needs numbers, but these columns hold text, dates or categories: "
            f"{some(text, 5)}. Convert or drop them, or use pc, which accepts categories."
        )
    if m < (needed := max(10, 2 * n)):
        raise ValueError(
            f"There are too few examples: {method} needs at least {needed} rows for {n} columns, "
            f"and hundreds are usual; got {m}."
        )


def as_measurements(table: Table, method: str, environments: Array | None = None) -> Measurements:
    """Standardise a checked table without its stray rows, and refuse columns that repeat others."""
    n_values = table.count_values()
    used = ~stray_rows(table, n_values, environments)
    if not used.all():
        table = replace(table, values=table.values[used])
        n_values = table.count_values()
    m, n = table.values.shape
    by_name = sorted(range(n), key=lambda column: name_key(table.names[column]))
    linear = Correlations(table.blocks(), np.array(by_name))
    if redundant := linear.redundant(by_name):
        raise ValueError(
            f"Some columns repeat others: {describe_redundant(table.names, redundant)}. {method} "
            "cannot tell which of them an edge belongs to, so drop the repeats."
        )
    varying = [column for column in by_name if n_values[column] > 1]
    rows = linear.rows(np.array(varying, dtype=int)) * math.sqrt(m)
    # Ranges give the change of units without squaring, which could overflow.
    ranges = np.concatenate([np.ptp(block.astype(float), axis=1) for block in table.blocks()])
    categorical = table.categorical(n_values)
    return Measurements(
        [table.names[column] for column in varying],
        rows,
        ranges[varying] / np.ptp(rows, axis=1),
        [table.names[column] for column in varying if categorical[column]],
        used,
    )


def check_coded(columns: Measurements, method: str) -> None:
    """Refuse a table of coded categories, and warn if only some columns look like them."""
    if not columns.coded:
        return
    if columns.coded == columns.names:
        raise ValueError(
            f"{method} needs measurements, but every column has so few different values that it "
            "looks like categories. Use pc, which has tests for categories."
        )
    warnings.warn(
        f"These columns look like categories: {some(columns.coded, 5)}. {method} reads their "
        "values as measurements, so their edges may be wrong. pc has tests for categories.",
        stacklevel=3,
    )
