"""Choosing the independence test that suits a table."""

from fslib._core.types import Array, Matrix
from fslib._core.validation import check_choice, check_number
from fslib.causal._graph import Graph
from fslib.causal._independence._base import IndependenceTest
from fslib.causal._independence._counts import CountTest
from fslib.causal._independence._fisher import FisherZ
from fslib.causal._independence._mixed_fast import MixedTest
from fslib.causal._independence._strays import without_stray_rows
from fslib.causal._independence._table import FEW_VALUES, Table, as_table
from fslib.causal._steps import Name

TESTS = ("auto", "g2", "chi2", "fisher_z", "mixed")
MAX_CATEGORIES = 255


def independence_test(
    data: Matrix, *, test: str = "auto", min_per_cell: float | None = None
) -> IndependenceTest:
    """Prepare a test of conditional independence on ``data``.

    Each test is written out in a few lines in `fslib.causal.plain`: see ``g2_test``,
    ``chi2_test``, ``fisher_z_test`` and ``mixed_test``.

    Parameters
    ----------
    data : DataFrame, array or sparse matrix
        One row for each example, and one column for each variable. If the columns have no labels,
        the variables are called 0, 1, and so on.
    test : {"auto", "g2", "chi2", "fisher_z", "mixed"}
        "g2" and "chi2" are for categories. They compare the counts in a table with the counts
        that independence would give. "fisher_z" is for measurements, and tests their partial
        correlation. "mixed" is for a table with both, such as measurements and a class label.
        "auto" chooses among "g2", "fisher_z" and "mixed" by looking at the columns.
    min_per_cell : float, optional
        A conditional test on categories needs enough examples in each cell of its table. By
        default such a test is run however few there are, and a search marks what it decided with
        fewer than 5 examples per cell on average. If you give a number, a test with fewer
        examples per cell is not run: its p-value is NaN, and a search keeps the edge and marks it.

    Notes
    -----
    "auto" chooses "g2" if no numeric column has more than 10 different values. Otherwise it chooses
    "fisher_z" if all columns are measurements, and "mixed" if some hold categories. Text and
    ``category`` columns always hold categories. For the target of a search, and for other numeric
    columns with up to 10 values, the library's rule for classes or a quantity decides. Numeric
    columns with more values are measurements, and so is a column in which only one row differs from
    the rest. "auto" also leaves out the few rows in which a measurement lies very far from all the
    others. A test that you name uses every row.

    "g2" and "chi2" take up to 255 categories in a column. Empty groups, rows and columns add no
    degree of freedom. "fisher_z" assumes linear relations with Gaussian noise, and with k given
    variables it needs k + 4 examples.

    "mixed" gives the same answer however the classes are named or numbered. Its regressions assume
    that the effects of the given variables are linear and add up. What it does depends on the two
    variables:

    - If at least one is a measurement, an F test asks whether the other improves its least-squares
      prediction. This sees a class that shifts the mean, but not one that only changes the spread.
      If the other has a class with fewer than 30 examples, the same test on ranks must agree. For
      two measurements, F is corrected if the given classes differ in their spread.
    - For two categories given a measurement, each is predicted by logistic regression, and the test
      asks whether their errors go together.
    - For two categories given only categories, the larger p-value of G² and χ² counts.

    With ``min_per_cell=0``, every test is run and trusted. The default runs every test because that
    gave the smallest total distance to the true graphs, among limits of 0, 0.5, 1, 2 and 5 examples
    per cell. This was measured on samples of 100 to 500 rows from ALARM, ASIA, Sachs, LUCAS and
    three random networks. CHILD, on which the manual reports, was not among them.

    Examples
    --------
    >>> from fslib.causal import lucas
    >>> test = independence_test(lucas().sample(2000, random_state=0))
    >>> test.p_value("Yellow_Fingers", "Lung_Cancer") < 1e-10
    True
    >>> test.p_value("Yellow_Fingers", "Lung_Cancer", given=["Smoking"]) > 0.05
    True
    """
    check_choice("test", test, TESTS)
    if min_per_cell is not None:
        check_number("min_per_cell", min_per_cell, low=0)
    if isinstance(data, IndependenceTest):
        if test not in ("auto", data.kind):
            raise ValueError(f"test={test!r}, but the data is a prepared {data.kind!r} test.")
        return data
    table = _checked(data)
    if test == "fisher_z":
        return _fisher(table)
    if test in ("g2", "chi2"):
        return CountTest(table.names, *_categories(table), test, min_per_cell)
    if test == "auto" and not table.quantities:
        # A shortcut for very wide tables: code the categories in the pass that counts them.
        coded = table.categories(table.few_values)
        if not isinstance(coded, int):
            return CountTest(table.names, *coded, "g2", min_per_cell)
    n_values = table.count_values()
    if test == "auto" and not table.has_measurements(n_values):
        return CountTest(table.names, *_categories(table), "g2", min_per_cell)
    categorical = table.categorical(n_values)
    if test == "auto":
        table = without_stray_rows(table, n_values)
    if test == "auto" and not categorical.any():
        return FisherZ(table)
    categories = _categories(table.take(categorical)) if categorical.any() else None
    return MixedTest(table, categorical, categories, min_per_cell)


def prepare_for_target(data: Matrix, target: Name, test: str) -> IndependenceTest:
    """Prepare a test, with the library's rule for whether a target is classes or a quantity."""
    if test in ("auto", "mixed") and not isinstance(data, IndependenceTest):
        data = _checked(data).with_target(target)
    return independence_test(data, test=test)


def _checked(data: Matrix) -> Table:
    if isinstance(getattr(data, "graph", data), Graph):
        raise TypeError("This needs data: pass network.sample(n), or Oracle(network.graph).")
    return as_table(data)


def _categories(table: Table) -> tuple[Array, Array]:
    """Return the codes and the number of categories of each column, or refuse a column."""
    n_examples = table.values.shape[0]
    limit = min(MAX_CATEGORIES, max(FEW_VALUES, n_examples // 5))
    coded = table.categories(limit)
    if isinstance(coded, int):
        raise ValueError(
            f"Column {table.names[coded]!r} takes {table.count_values()[coded]} different values "
            f"in {n_examples} examples, but with so few examples a test can handle only {limit} "
            "categories. If the column is an identifier, drop it. If it is a measurement, store "
            "it as numbers and use test='auto', or cut it into a few bins with pandas.qcut."
        )
    return coded


def _fisher(table: Table) -> FisherZ:
    n_values = table.count_values()
    for column in sorted(table.text):
        if n_values[column] > 2:  # two categories are as good as the numbers 0 and 1
            raise ValueError(
                f"Column {table.names[column]!r} holds {n_values[column]} categories, but Fisher's "
                "z test needs numbers. Use test='mixed', which takes both."
            )
    return FisherZ(table)
