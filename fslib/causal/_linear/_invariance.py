"""Invariant causal prediction: first in its plain form, and then as the library runs it."""

import warnings
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats

from fslib._core.names import as_names, unknown_name
from fslib._core.types import Array, Floats, Matrix
from fslib.causal._discovery._checks import check_alpha
from fslib.causal._independence._table import Table, as_table
from fslib.causal._linear._measurements import Measurements, as_measurements, check_table
from fslib.causal._steps import Name, listed

METHOD = "Invariant prediction"
MAX_FEATURES = 20
#: The most residuals that are computed: the number of rows times the number of subsets.
MAX_RESIDUALS = 2**33
MIN_PER_ENVIRONMENT = 5


def invariance_test(
    data: pd.DataFrame, target: Name, environments: Array, subset: Sequence[Name]
) -> float:
    """Return the p-value of "given ``subset``, the target behaves alike in all environments"."""
    # Fit one linear model to all environments together.
    design = np.column_stack([np.ones(len(data)), *(data[name] for name in subset)])
    y = data[target].to_numpy()
    residual = y - design @ np.linalg.lstsq(design, y)[0]
    labels = np.unique(environments)

    # Heavy tails make a variance less certain than the F test assumes. If the kurtosis is clearly
    # above a Gaussian's 3, the test gets only a share of its degrees of freedom.
    fourth = [stats.zscore(residual[environments == label]) ** 4 for label in labels]
    kurtosis = np.concatenate(fourth).mean()
    share = 2 / (kurtosis - 1) if kurtosis > 3 + 2 * np.sqrt(24 / len(y)) else 1

    # Compare each environment with the rest. With only two, one comparison is enough.
    p_values = []
    for label in labels if len(labels) > 2 else labels[:1]:
        inside, outside = residual[environments == label], residual[environments != label]
        p_values.append(stats.ttest_ind(inside, outside, equal_var=False).pvalue)  # the means
        ratio = inside.var(ddof=1) / outside.var(ddof=1)  # the variances
        freedom = share * (len(inside) - 1), share * (len(outside) - 1)
        p_values.append(2 * min(stats.f.cdf(ratio, *freedom), stats.f.sf(ratio, *freedom)))
    return float(min(1, len(p_values) * min(p_values)))  # Bonferroni's correction


def invariant_causes(
    data: pd.DataFrame, target: Name, environments: Array, alpha: float = 0.05
) -> set[Name] | None:
    """Return the features that all invariant subsets share, or None if no subset is invariant."""
    features = [name for name in data if name != target]
    subsets = [S for size in range(len(features) + 1) for S in combinations(features, size)]
    accepted = [set(S) for S in subsets if invariance_test(data, target, environments, S) > alpha]
    # The true parents are one of the accepted subsets, so what all of these share are parents.
    return set.intersection(*accepted) if accepted else None


class InvariantResult:
    """What `invariant_prediction` found. Printing it gives the conclusion in words.

    Attributes
    ----------
    causes : set of names
        The features that are in every accepted subset. A feature outside it may still be a cause.
    rejected : bool
        True if no subset was accepted. The data then contradicts the method's assumptions, and
        ``causes`` is empty because nothing can be concluded.
    target : str or int
    features : tuple of names
        The columns that were tried. Constant columns are not among them.
    alpha : float
    """

    def __init__(self, target: Name, features: list[Name], p_values: Floats, alpha: float) -> None:
        self.target, self.features, self.alpha = target, tuple(features), alpha
        # A subset's position in p_values has bit j set if the subset holds feature j.
        self._p_values = p_values
        self._accepted = np.flatnonzero(p_values > alpha)
        self.rejected = not len(self._accepted)
        self.causes = self._subset(0 if self.rejected else np.bitwise_and.reduce(self._accepted))

    @property
    def accepted(self) -> list[set[Name]]:
        """The subsets whose invariance was not rejected, with the smallest first."""
        return sorted(map(self._subset, self._accepted.tolist()), key=len)

    def p_value(self, subset: Iterable[Name] = ()) -> float:
        """Return the p-value of the test that one subset of the features is invariant."""
        names = set(as_names(subset))
        for name in names.difference(self.features):
            raise unknown_name(name, self.features)
        return float(self._p_values[sum(1 << self.features.index(name) for name in names)])

    def _subset(self, bits: int) -> set[Name]:
        return {name for j, name in enumerate(self.features) if bits >> j & 1}

    def __str__(self) -> str:
        if self.rejected:
            return (
                f"The model is rejected: no subset of the features predicts {self.target!r} in the "
                "same way in all environments, so nothing follows about its causes. An environment "
                "may act on the target itself, a cause may be hidden, or a relation may not be "
                "linear."
            )
        count = f"Accepted subsets: {len(self._accepted):,} of {len(self._p_values):,}."
        if self.causes:
            causes = listed(repr(name) for name in self.features if name in self.causes)
            return f"Causes of {self.target!r} at the level {self.alpha:g}: {causes}. {count}"
        return (
            f"No cause of {self.target!r} is identified, because no feature is in every accepted "
            f"subset. It may still have causes. {count}"
        )

    def __repr__(self) -> str:
        return f"InvariantResult({self})"


def invariant_prediction(
    data: Matrix, target: Name, environments: Any, *, alpha: float = 0.05
) -> InvariantResult:
    """Find direct causes of a target, from data that was collected in several environments.

    For each subset of the features, one linear model is fitted to all rows. The subset is accepted
    if its residuals have the same mean and the same variance in every environment. The result
    holds the features that all accepted subsets share (Peters, Bühlmann and Meinshausen, 2016).
    `fslib.causal.plain` shows this as ``invariance_test`` and ``invariant_causes``.

    Suppose that the target is a linear function of its parents plus independent noise, that all
    its parents are in the table, and that no environment changes this function or this noise.
    Then the chance of naming any feature that is not a parent is at most about ``alpha``.

    Parameters
    ----------
    data : DataFrame, array or sparse matrix
        The target, and up to 20 features. The time doubles with each feature.
    target : str or int
        The target's column, which must hold a measurement. For an array, this is its index.
    environments : str, int, or array of shape (n_examples,)
        The column that says where each row comes from, or one label for each row. Labels may be
        text. There must be at least two environments, each with at least 5 rows.
    alpha : float
        The level of the test of each subset.

    Returns
    -------
    InvariantResult
        Its ``causes`` are a set of names. If no subset is accepted, ``rejected`` is True and a
        warning is given.

    Examples
    --------
    >>> from fslib.causal import LinearGaussianNetwork
    >>> usual = LinearGaussianNetwork({("dose", "level"): 1, ("level", "relief"): 1})
    >>> trial = usual.intervene(dose=(2, 1))
    >>> data = pd.concat([usual.sample(300, random_state=0), trial.sample(300, random_state=1)])
    >>> invariant_prediction(data, "level", ["usual"] * 300 + ["trial"] * 300).causes
    {'dose'}
    """
    check_alpha(alpha)
    table, labels = _split_labels(data, target, environments)
    check_table(table, METHOD, MAX_FEATURES + 1)
    codes = _number_environments(labels, table.values.shape[0])
    columns = as_measurements(table, METHOD, codes)
    codes = codes[columns.used]
    if target not in columns.names:
        raise ValueError(f"The target {target!r} is constant, so there is nothing to explain.")
    if target in columns.coded:
        raise ValueError(
            f"{METHOD} needs a target that is a measurement, but {target!r} has so few different "
            "values that it looks like classes."
        )
    features = [name for name in columns.names if name != target]
    if len(codes) << len(features) > MAX_RESIDUALS:
        most = (MAX_RESIDUALS // len(codes)).bit_length() - 1
        raise ValueError(
            f"{METHOD} tests every subset of the features. With {len(codes):,} rows it takes up "
            f"to {most} features; got {len(features)}. Keep fewer features or fewer rows."
        )
    result = InvariantResult(target, features, _test_subsets(columns, target, codes), alpha)
    if result.rejected:
        warnings.warn(str(result), stacklevel=2)
    return result


def _split_labels(data: Matrix, target: Name, environments: Any) -> tuple[Table, Any]:
    """Return the target and the features, and the label of each row's environment."""
    if not isinstance(target, Hashable):
        raise ValueError("target must be the name or the index of a column of the data.")
    table = as_table(data)
    if target not in table.names:
        raise unknown_name(target, table.names)
    if pd.api.types.is_list_like(environments):
        return table, environments
    if environments not in table.names:
        raise unknown_name(environments, table.names)
    if environments == target:
        raise ValueError(f"{target!r} cannot be both the target and the environments.")
    column = table.names.index(environments)
    others = np.arange(len(table.names)) != column
    text = frozenset(j - (j > column) for j in table.text - {column})
    labels = data[environments] if isinstance(data, pd.DataFrame | dict) else table.column(column)
    return replace(table.take(others), text=text), labels


def _number_environments(labels: Any, m: int) -> Array:
    """Check the labels, and replace them by the numbers 0, 1, …."""
    if np.shape(labels) != (m,):
        raise ValueError(
            f"environments must name a column, or have one label for each of the {m} rows; got "
            f"the shape {np.shape(labels)}."
        )
    codes, names = pd.factorize(pd.Series(labels))
    if codes.min() < 0:
        raise ValueError(f"The environment of row {codes.argmin()} is missing.")
    if len(names) < 2:
        raise ValueError(f"{METHOD} compares environments, so it needs at least two; got one.")
    sizes = np.bincount(codes)
    if sizes.min() < MIN_PER_ENVIRONMENT:
        raise ValueError(
            f"There are too few examples in the environment {names.tolist()[sizes.argmin()]!r}: "
            f"{sizes.min()}, where at least {MIN_PER_ENVIRONMENT} rows are needed. The labels "
            f"name {len(names):,} environments. Merge the small ones, or drop their rows."
        )
    return codes


def _test_subsets(columns: Measurements, target: Name, codes: Array) -> Floats:
    """Return the p-value of `invariance_test` for each subset, numbered by its bits."""
    position = columns.names.index(target)
    order = [j for j in range(len(columns.names)) if j != position] + [position]
    n, r = len(order) - 1, columns.correlations()[np.ix_(order, order)]
    sizes, rows = np.bincount(codes), columns.rows[order]
    groups = [rows[:, codes == code] for code in range(len(sizes))]
    centres = np.array([group.mean(axis=1) for group in groups])
    groups = [group - centre[:, None] for group, centre in zip(groups, centres, strict=True)]

    p_values = []
    step = int(np.clip(2**16 // sizes.max(), 1, 2**10))  # so that the residuals stay in the cache
    for start in range(0, 2**n, step):
        member = np.arange(start, min(start + step, 2**n))[:, None] >> np.arange(n) & 1
        # Solve the normal equations. A feature outside the subset gets the equation "weight = 0".
        equations = np.where(member[:, :, None] & member[:, None, :], r[:n, :n], np.eye(n))
        slopes = np.linalg.solve(equations, (member * r[n, :n])[..., None])[..., 0]
        weights = np.column_stack([-slopes, np.ones(len(member))])  # these give the residual
        second, fourth = np.empty((2, len(groups), len(member)))
        for index, group in enumerate(groups):
            squares = weights @ group
            squares *= squares
            second[index], fourth[index] = squares.sum(axis=1), np.vecdot(squares, squares)
        p_values.append(_compare(sizes[:, None], centres @ weights.T, second, fourth))
    return np.concatenate(p_values)


@np.errstate(divide="ignore", invalid="ignore")
def _compare(sizes: Array, means: Floats, second: Floats, fourth: Floats) -> Floats:
    """Test residuals from their summaries, which are arrays of environments × subsets.

    ``second`` and ``fourth`` are the sums of those powers of the deviations from ``means``.
    """
    m = sizes.sum()
    kurtosis = (sizes**2 * fourth / second**2).sum(axis=0) / m
    share = np.where(kurtosis > 3 + 2 * np.sqrt(24 / m), 2 / (kurtosis - 1), 1)

    # The residuals of all rows add up to 0, which gives the mean of the rest.
    rest = m - sizes
    rest_means = -sizes * means / rest
    total = second + sizes * means**2
    rest_second = np.maximum(total.sum(axis=0) - total - rest * rest_means**2, 0)
    inside, outside = second / (sizes - 1), rest_second / (rest - 1)

    a, b = inside / sizes, outside / rest  # the squared standard errors of Welch's test
    freedom = (a + b) ** 2 / (a**2 / (sizes - 1) + b**2 / (rest - 1))
    same_mean = 2 * special.stdtr(freedom, -abs(means - rest_means) / np.sqrt(a + b))
    # The smaller variance goes on top, so that a tiny p-value is not lost in a subtraction.
    top = np.where(inside < outside, sizes, rest)
    ratio = np.minimum(inside, outside) / np.maximum(inside, outside)
    tail = special.fdtr(share * (top - 1), share * (m - top - 1), ratio)
    same_variance = 2 * np.minimum(tail, 1 - tail)

    n_tests = 2 * len(sizes) if len(sizes) > 2 else 2
    # There is no p-value if the residuals differ only between environments. That is not invariant.
    return np.nan_to_num(np.minimum(1, n_tests * np.minimum(same_mean, same_variance).min(axis=0)))
