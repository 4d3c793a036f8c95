"""DirectLiNGAM: first in its plain form, and then as the library runs it."""

import math
import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.linear_model import LassoLarsIC

from fslib._core.reading.cells import some
from fslib._core.types import Floats, Matrix
from fslib.causal._discovery._checks import check_alpha
from fslib.causal._graph import Edge, Graph, line
from fslib.causal._independence._table import as_table
from fslib.causal._linear._ges import best_class
from fslib.causal._linear._measurements import as_measurements, check_coded, check_table
from fslib.causal._steps import Name, name_key

MAX_VARIABLES = 100


def non_gaussianity(values: Floats) -> float:
    """Estimate how far the entropy of some values lies below that of a Gaussian, in nats.

    The Gaussian has the same variance. The approximation is that of Hyvärinen (1998).
    """
    u = (values - values.mean()) / values.std()
    tails = np.mean(np.logaddexp(u, -u) - np.log(2)) - 0.37457  # log cosh u, beside a Gaussian's
    skew = np.mean(u * np.exp(-(u**2) / 2))
    return float(79.047 * tails**2 + 7.4129 * skew**2)


def lingam_order(data: pd.DataFrame) -> list[Name]:
    """Return the variables in the causal order that DirectLiNGAM finds, with causes first."""
    rest = {name: data[name].to_numpy() - data[name].mean() for name in data}

    def residual(b: Name, a: Name) -> Floats:
        return rest[b] - (rest[a] @ rest[b]) / (rest[a] @ rest[a]) * rest[a]

    def fit(a: Name, b: Name) -> float:
        """Judge a → b. A wrong direction mixes the two noises, which makes them more Gaussian."""
        return non_gaussianity(rest[a]) + non_gaussianity(residual(b, a))

    def objections(a: Name) -> float:
        """Add up the evidence that some other variable comes before a."""
        return sum(min(0, fit(a, b) - fit(b, a)) ** 2 for b in rest if b != a)

    order = []
    while rest:
        # Take the variable that looks most like a first cause, and remove its effect on the rest.
        first = min(rest, key=objections)
        order.append(first)
        rest = {b: residual(b, first) for b in rest if b != first}
    return order


def lingam_parents(earlier: Floats, values: Floats) -> dict[int, float]:
    """Choose a variable's parents among the earlier ones by the adaptive lasso.

    Both arguments are centred. The result maps each chosen column of ``earlier`` to its weight.
    """
    weights = np.linalg.lstsq(earlier, values)[0]
    noise = np.std(values - earlier @ weights)
    # Shrink each column by its least-squares weight, so that the lasso drops the weak ones first.
    # BIC chooses the strength of the penalty.
    lasso = LassoLarsIC("bic", noise_variance=1).fit(earlier * abs(weights) / noise, values / noise)
    kept = np.flatnonzero(lasso.coef_)
    # Fit the weights of the parents again, without a penalty.
    refitted = np.linalg.lstsq(earlier[:, kept], values)[0]
    return dict(zip(kept.tolist(), refitted.tolist(), strict=True))


class LingamResult(Graph):
    """The `Graph` that `lingam` found, with its causal order and its weights.

    Attributes
    ----------
    order : tuple of names
        The variables that are not constant, with causes before their effects. Between variables
        that no path of arrows joins, the order means nothing.
    weights : dict of (cause, effect) to float
        For each arrow, the change of the effect per unit of the cause, in the table's units.
    gaussian : set of names
        The variables whose noise could not be told from Gaussian noise.
    """

    order: tuple[Name, ...]
    weights: dict[Edge, float]
    gaussian: set[Name]


def lingam(data: Matrix, *, alpha: float = 0.01) -> LingamResult:
    """Find the direction of each edge from the shape of the noise, by DirectLiNGAM.

    1. Find the variable that looks most like a first cause, regress it out of the others, and
       repeat. This gives a causal order (Shimizu et al., 2011; Hyvärinen and Smith, 2013).
    2. Choose each variable's parents among the earlier ones, by the adaptive lasso.
    3. Test whether each variable's noise is Gaussian. Between two variables with Gaussian noise,
       step 1 can only guess. Such an edge is returned without a direction, with a warning. A wrong
       guess also adds edges, so the edges of these variables stay only if `ges` finds them too.

    `fslib.causal.plain` has the first two steps as ``lingam_order`` and ``lingam_parents``.

    The method assumes linear relations, independent noises that are not Gaussian, no cycle and no
    hidden common cause. Only the shape of the noise is tested. The graph does not depend on the
    units of the columns or on their order.

    Parameters
    ----------
    data : DataFrame, array or sparse matrix
        Measurements, with one column for each of up to 100 variables.
    alpha : float
        The level of step 3, for all variables together: on Gaussian data, it is about the chance
        that any arrow is drawn.

    Returns
    -------
    LingamResult
        A `Graph` that also holds the ``order`` and the ``weights``.

    Examples
    --------
    >>> rain, noise = np.random.default_rng(0).uniform(size=(2, 1000))
    >>> found = lingam(pd.DataFrame({"harvest": 2 * rain + noise, "rain": rain}))
    >>> found
    LingamResult(2 nodes: rain → harvest)
    >>> round(found.weights["rain", "harvest"], 1)
    2.0
    """
    check_alpha(alpha)
    table = as_table(data)
    check_table(table, "LiNGAM", MAX_VARIABLES)
    columns = as_measurements(table, "LiNGAM")
    check_coded(columns, "LiNGAM")

    order, shapes = _find_order(columns.rows)
    names = [columns.names[column] for column in order]
    weights = _find_weights(names, columns.rows[order], columns.spreads[order])

    p_values = _gaussian_p_values(shapes, columns.rows.shape[1])
    gaussian = {name for name, p in zip(names, p_values, strict=True) if p > alpha}
    guessed = {edge for edge in weights if gaussian.issuperset(edge)}
    if doubtful := {name for edge in guessed for name in edge}:
        warnings.warn(
            f"The noise of {some(sorted(doubtful, key=name_key), 5)} cannot be told from "
            "Gaussian noise, so LiNGAM leaves the edges between them without a direction. More "
            "examples may help. For Gaussian data, use ges or pc.",
            stacklevel=2,
        )
        confirmed = best_class(columns).skeleton().undirected_edges
        weights = {
            edge: weight
            for edge, weight in weights.items()
            if doubtful.isdisjoint(edge) or line(*edge) in confirmed
        }
    # A category cannot be a weighted sum plus independent noise, so no arrow may end in one.
    lines = {edge for edge in weights if edge in guessed or edge[1] in columns.coded}

    result = LingamResult(weights.keys() - lines, lines, nodes=table.names)
    result.order, result.gaussian = tuple(names), gaussian
    result.weights = {edge: weight for edge, weight in weights.items() if edge not in lines}
    return result


def _find_order(rows: Floats) -> tuple[list[int], Floats]:
    """Order standardised rows as `lingam_order` does, and give each noise's non-Gaussianity."""
    m = rows.shape[1]
    left, order, shapes = list(range(len(rows))), [], []
    while left:
        r = rows @ rows.T / m
        np.fill_diagonal(r, 0)
        stretch = 1 / np.sqrt(1 - r**2)  # gives a residual the standard deviation 1
        own = _non_gaussianities(rows)
        fits = own[:, None] + [
            _non_gaussianities((rows - r[a, :, None] * rows[a]) * stretch[a, :, None])
            for a in range(len(rows))
        ]
        first = int((np.minimum(0, fits - fits.T) ** 2).sum(axis=1).argmin())
        order.append(left.pop(first))
        shapes.append(own[first])
        rows = np.delete(rows - r[first, :, None] * rows[first], first, axis=0)
        rows /= np.sqrt(np.vecdot(rows, rows) / m)[:, None]
    return order, np.array(shapes)


def _non_gaussianities(rows: Floats) -> Floats:
    """Return `non_gaussianity` of each standardised row."""
    m = rows.shape[1]
    work = np.abs(rows)
    total = work.sum(axis=1)
    # log cosh u = |u| + log(1 + exp(−2|u|)) − log 2. A product of 1,000 numbers between 1 and 2
    # cannot overflow, so one logarithm serves for all of them.
    work *= -2
    np.exp(work, out=work)
    work += 1
    total += np.log(np.multiply.reduceat(work, np.arange(0, m, 1000), axis=1)).sum(axis=1)
    np.square(rows, out=work)
    work *= -0.5
    skew = np.vecdot(rows, np.exp(work, out=work)) / m
    return 79.047 * (total / m - math.log(2) - 0.37457) ** 2 + 7.4129 * skew**2


def _gaussian_p_values(shapes: Floats, m: int) -> Floats:
    """Test whether each noise is Gaussian, from its non-Gaussianity J in m examples.

    For many Gaussian values, 2mJ follows a χ² law with two degrees of freedom, whose tail is
    exp(−mJ). With few values the tail is longer. The factor m / (m + 30), which was set by
    simulation, allows for that. The order was chosen to make the n noises look non-Gaussian, so
    Bonferroni's correction counts the n² residuals of a round, and not only the n that won.
    """
    return np.exp(-m * shapes * m / (m + 30)) * len(shapes) ** 2


def _find_weights(names: Sequence[Name], rows: Floats, spreads: Floats) -> dict[Edge, float]:
    """Return the arrows among standardised rows in causal order, with weights in their units."""
    return {
        (names[a], names[b]): weight * spreads.item(b) / spreads.item(a)
        for b in range(1, len(names))
        for a, weight in lingam_parents(rows[:b].T, rows[b]).items()
    }
