"""From a block of features to the few numbers that a formula needs, under many labellings.

Each class does once the work that does not depend on the labels. Then `evaluate` takes a formula
and the class codes of shape (labellings, examples), so a permutation test repeats only the rest.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from fslib._core.matrices import squared_norms
from fslib._core.types import Array, Floats, Matrix
from fslib.filters._criteria.count_formulas import Confusion, Tables, ratio
from fslib.filters._criteria.hsic import fast_hsic, target_factor, without_wild_values
from fslib.filters._criteria.moment_formulas import LinearFit, TwoGroups
from fslib.filters._shared.columns import rank_transform, shifted, slices, varies
from fslib.filters._shared.counting import Information, make_counter
from fslib.filters._shared.target import Target

Formula = Callable[[Any], Floats]

#: A sum of squares that is this small a share of what it was subtracted from is rounding noise.
NOISE = 1e-13


class Summary(ABC):
    """Features and a target, ready for the formulas of one family."""

    #: Whether the formulas set one class against the rest.
    two_class = False

    def __init__(self, X: Matrix, target: Target, n_bins: int | None) -> None:
        self.target = target

    @abstractmethod
    def evaluate(self, formula: Formula, labellings: Array, sides: Array) -> Floats:
        """Return an array of shape (sides or 1, labellings, features).

        A two-class formula is applied once for each row of ``sides``, a mask of the classes that
        count as positive.
        """


class TableSummary(Summary):
    """Contingency tables of the discretised features."""

    def __init__(self, X: Matrix, target: Target, n_bins: int | None) -> None:
        self.target, self.counter = target, make_counter(X, n_bins)
        self.information = Information(X.shape[0])

    def evaluate(self, formula: Formula, labellings: Array, sides: Array) -> Floats:
        def read(counts: Array) -> Floats:
            return formula(Tables(counts, len(self.target.codes), self.information))

        return np.array([[self.counter.apply(read, y, len(self.target.sizes)) for y in labellings]])


class ConfusionSummary(Summary):
    """2 × 2 tables, with each feature cut at its median."""

    two_class = True

    def __init__(self, X: Matrix, target: Target, n_bins: int | None) -> None:
        self.target, self.counter = target, make_counter(X, 2)

    def evaluate(self, formula: Formula, labellings: Array, sides: Array) -> Floats:
        def read(counts: Array) -> Floats:
            low, high = counts
            cells = ((high[side], high[~side], low[side], low[~side]) for side in sides)
            return np.array([formula(Confusion(*(c.sum(axis=0) for c in four))) for four in cells])

        return np.stack(
            [self.counter.apply(read, y, len(self.target.sizes)) for y in labellings], axis=1
        )


class PresenceSummary(ConfusionSummary):
    """2 × 2 tables, with each feature cut at 0. A constant feature counts as absent."""

    def __init__(self, X: Matrix, target: Target, n_bins: int | None) -> None:
        present, keep = X > 0, varies(X)
        present = present.multiply(keep) if sparse.issparse(X) else present & keep
        super().__init__(present, target, n_bins)


def _centred(X: Matrix) -> tuple[Matrix, Matrix]:
    """Return the columns on a scale that is safe for sums of squares, and their squares."""
    values = shifted(X, scale=True)
    return values, values.power(2) if sparse.issparse(values) else values**2


def _class_sums(values: Matrix, labellings: Array, n_classes: int) -> Floats:
    """Return sums of shape (classes, labellings, features), all from one matrix product."""
    members = labellings == np.arange(n_classes)[:, None, None]
    sums = members.reshape(-1, values.shape[0]).astype(float) @ values
    return sums.reshape(n_classes, len(labellings), -1)


class GroupSummary(Summary):
    """Means and variances within one class and within the rest."""

    two_class = True

    def __init__(self, X: Matrix, target: Target, n_bins: int | None) -> None:
        self.target = target
        self.values, self.squares = _centred(X)

    def evaluate(self, formula: Formula, labellings: Array, sides: Array) -> Floats:
        sizes = self.target.sizes
        sums = _class_sums(self.values, labellings, len(sizes))
        squares = _class_sums(self.squares, labellings, len(sizes))

        def group(side: Array) -> tuple[int, Floats, Floats]:
            m = int(sizes[side].sum())
            mean, mean_square = sums[side].sum(axis=0) / m, squares[side].sum(axis=0) / m
            variance = mean_square - mean**2
            return m, mean, np.where(variance > NOISE * mean_square, variance, 0.0)

        results = []
        for side in sides:
            (m_pos, mean_pos, var_pos), (m_neg, mean_neg, var_neg) = group(side), group(~side)
            results.append(formula(TwoGroups(m_pos, m_neg, mean_pos - mean_neg, var_pos, var_neg)))
        return np.array(results)


class RankSummary(GroupSummary):
    """The same, for ranks."""

    def __init__(self, X: Matrix, target: Target, n_bins: int | None) -> None:
        self.target, self.values = target, rank_transform(X)
        self.squares = self.values * self.values


class FitSummary(Summary):
    """The correlation with a measurement or two classes; the correlation ratio for more classes."""

    def __init__(self, X: Matrix, target: Target, n_bins: int | None) -> None:
        self.target = target
        self.values = shifted(X, scale=True)
        self.means = np.ones(X.shape[0]) @ self.values / X.shape[0]
        self.variances = squared_norms(self.values.T) / X.shape[0] - self.means**2

    def evaluate(self, formula: Formula, labellings: Array, sides: Array) -> Floats:
        target, m, k = self.target, len(self.target.codes), len(self.target.sizes)
        if target.continuous or k == 2:
            level = target.levels if target.continuous else np.arange(2) == target.positive
            y = shifted(level.astype(float)[:, None], scale=True)[:, 0][labellings]
            y = (y - y[0].mean()) / y[0].std()
            r, freedom = ratio(y @ self.values / m, np.sqrt(self.variances)), 1
        else:
            means = _class_sums(self.values, labellings, k) / target.sizes[:, None, None]
            between = np.tensordot(target.sizes / m, (means - self.means) ** 2, 1)
            r, freedom = np.sqrt(ratio(between, self.variances)), k - 1
        r = np.where(np.abs(r) > 1 - NOISE, np.sign(r), r)
        return formula(LinearFit(r, m, freedom))[None]


class KernelSummary(Summary):
    """The HSIC of each feature with the target."""

    def __init__(self, X: Matrix, target: Target, n_bins: int | None) -> None:
        self.values = shifted(without_wild_values(X), scale=True)
        self.factor = target_factor(target)

    def evaluate(self, formula: Formula, labellings: Array, sides: Array) -> Floats:
        parts = slices(len(labellings), labellings.shape[1] * self.factor.shape[1])
        factors = (self.factor[labellings[part]].transpose(2, 0, 1) for part in parts)
        return formula(np.vstack([fast_hsic(self.values, F) for F in factors]))[None]
