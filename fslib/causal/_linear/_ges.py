"""Greedy equivalence search (GES): first in its plain form, and then as the library runs it."""

import heapq
import math
from collections.abc import Iterable, Iterator
from itertools import combinations, permutations

import numpy as np
import pandas as pd

from fslib._core.types import Array, Floats, Matrix
from fslib._core.validation import check_number
from fslib.causal._graph import Edge, Graph
from fslib.causal._independence._correlations import EXACT
from fslib.causal._independence._table import as_table
from fslib.causal._linear._measurements import (
    Measurements,
    as_measurements,
    check_coded,
    check_table,
)
from fslib.causal._steps import Name

MAX_VARIABLES = 200
#: The most sets of undirected neighbours that are tried as further parents of one variable.
MAX_CLIQUES = 2**10

Dag = frozenset[Edge]
#: A change to the edge from x to y, as (minus its gain, x, y, the neighbours that y keeps as
#: parents). Sorting puts the best change first.
Move = tuple[float, int, int, tuple[int, ...]]


def local_bic(data: pd.DataFrame, variable: Name, parents: Iterable[Name]) -> float:
    """Return one variable's part of the BIC score. A DAG's score is the sum of these parts."""
    m = len(data)
    # Predict the variable from its parents by least squares, with an intercept.
    design = np.column_stack([np.ones(m), *(data[parent] for parent in parents)])
    values = data[variable].to_numpy()
    residual = values - design @ np.linalg.lstsq(design, values)[0]
    # Reward a small residual, and charge (log m) / 2 for each fitted number.
    return float(-m / 2 * np.log(np.mean(residual**2)) - design.shape[1] / 2 * np.log(m))


def equivalent_dags(dag: Dag) -> set[Dag]:
    """Return all the DAGs that imply the same independences as a set of arrows (cause, effect)."""
    found, pending = {dag}, [dag]
    while pending:
        current = pending.pop()
        for a, b in current:
            # An arrow may be turned round if its two ends have the same other parents.
            # Such turns lead to every DAG of the class (Chickering, 1995).
            if {c for c, d in current if d == a} == {c for c, d in current if d == b} - {a}:
                turned = current - {(a, b)} | {(b, a)}
                if turned not in found:
                    found.add(turned)
                    pending.append(turned)
    return found


def ges_search(data: pd.DataFrame) -> Graph:
    """Return the CPDAG that GES finds, by listing the DAGs of each class that it visits."""

    def score(dag: Dag) -> float:
        return sum(local_bic(data, y, [a for a, b in dag if b == y]) for y in data)

    def with_one_more(dag: Dag) -> list[Dag]:
        graph = Graph(dag, nodes=data)
        new = [(a, b) for a, b in permutations(data, 2) if (a, b) not in dag]
        return [dag | {(a, b)} for a, b in new if b not in graph.ancestors(a)]  # no cycle

    def with_one_less(dag: Dag) -> list[Dag]:
        return [dag - {arrow} for arrow in dag]

    # Start without edges. Add arrows while the score rises, and then remove arrows while it rises.
    current: Dag = frozenset()
    for changes in (with_one_more, with_one_less):
        while True:
            # A change may start from any DAG of the current class.
            candidates = [new for dag in equivalent_dags(current) for new in changes(dag)]
            best = max(candidates, key=score, default=current)
            if score(best) <= score(current):
                break
            current = best
    return Graph(current, nodes=data).equivalence_class()


def ges(data: Matrix, *, penalty: float = 1.0) -> Graph:
    """Find the causal graph with a high BIC score, by greedy equivalence search.

    Each variable is predicted from its parents by least squares. With m examples and the mean
    squared residual σ², it adds −(m/2) log σ² − ½ (number of parents + 1) log m to the score.
    The search starts without edges. It adds the best edge while that raises the score, and then
    removes edges in the same way. It moves between classes of equivalent DAGs (Chickering, 2002).
    `fslib.causal.plain.ges_search` shows the same search as a short function.

    The method assumes linear relations with Gaussian noise, faithfulness, no cycle and no hidden
    common cause. The result does not depend on the units of the columns or on their order.

    Parameters
    ----------
    data : DataFrame, array or sparse matrix
        Measurements, with one column for each of up to 200 variables.
    penalty : float
        Multiplies the cost of an edge. With 1 the score is BIC, and a larger value gives fewer
        edges.

    Returns
    -------
    Graph
        A CPDAG: an edge has no direction if both directions give the same score.

    Examples
    --------
    >>> from fslib.causal import LinearGaussianNetwork
    >>> network = LinearGaussianNetwork({("a", "c"): 1, ("b", "c"): 1, ("b", "d"): 1})
    >>> ges(network.sample(1000, random_state=0))
    Graph(4 nodes: a → c, b → c, b – d)
    """
    check_number("penalty", penalty, low=0, open_low=True)
    table = as_table(data)
    check_table(table, "GES", MAX_VARIABLES)
    columns = as_measurements(table, "GES")
    check_coded(columns, "GES")
    found = best_class(columns, penalty)
    return Graph(found.directed_edges, found.undirected_edges, nodes=table.names)


def best_class(columns: Measurements, penalty: float = 1.0) -> Graph:
    """Run both phases of GES on checked columns."""
    search = _Search(columns.correlations(), columns.rows.shape[1], penalty)
    while search.insert():
        pass
    while search.delete():
        pass
    arrows, lines = (
        [(columns.names[a], columns.names[b]) for a, b in np.argwhere(marks)]
        for marks in (search.arrows, search.lines)
    )
    return Graph(arrows, lines)


class _Search:
    """A CPDAG, and Chickering's two operators, which change it without listing its DAGs.

    ``arrows[a, b]`` marks a → b, and both ``lines[a, b]`` and ``lines[b, a]`` mark a – b. In any
    DAG of the class, the parents of y are those of the CPDAG together with a clique of its
    undirected neighbours. So a move is an edge and such a clique.
    """

    def __init__(self, correlations: Floats, m: int, penalty: float) -> None:
        self._correlations, self._m = correlations, m
        self._cost = penalty * math.log(m) / 2
        self.arrows = np.zeros(correlations.shape, dtype=bool)
        self.lines = self.arrows.copy()
        self._adjacent = self.arrows.copy()
        #: For each variable, its surroundings when its insertions were last scored, and those.
        self._known: dict[int, tuple[bytes, list[Move]]] = {}

    def insert(self) -> bool:
        """Add the edge that raises the score most, and say whether there was one."""
        onward = self.arrows | self.lines
        for _, x, y, clique in heapq.merge(*map(self._insertions, range(len(onward)))):
            if not _leads_to(onward, y, x, clique):  # otherwise x → y would close a cycle
                for parent in (x, *clique):
                    self._direct(parent, y)
                self._complete()
                return True
        return False

    def delete(self) -> bool:
        """Remove the edge whose removal raises the score most, and say whether there was one."""
        best = min(self._deletions(), default=None)
        if best is None or best[0] >= 0:
            return False
        _, x, y, clique = best
        # The shared neighbours outside the clique become common effects of x and y.
        for child in set(_marked(self.lines[y] & self._adjacent[x])) - set(clique):
            self._direct(y, child)
            if self.lines[x, child]:
                self._direct(x, child)
        self.arrows[x, y] = self.lines[x, y] = self.lines[y, x] = False
        self._complete()
        return True

    def _insertions(self, y: int) -> list[Move]:
        """Return the arrows into y that would raise the score, the best first."""
        around = _marked(self.lines[y])
        parts = (self.arrows[:, y], self.lines[y], self._adjacent[[y, *around]])
        surroundings = b"".join(part.tobytes() for part in parts)
        if y not in self._known or self._known[y][0] != surroundings:
            moves: list[Move] = []
            for clique in self._cliques(around):
                # The clique must hold every undirected neighbour of y that is joined to x.
                barred = self._adjacent[[y, *set(around) - set(clique)]].max(axis=0)
                barred[y] = True
                if not barred.all():
                    gains = self._gains(y, [*_marked(self.arrows[:, y]), *clique])
                    moves += [
                        (-gains.item(x), x, y, clique) for x in _marked(~barred & (gains > 0))
                    ]
            self._known[y] = surroundings, sorted(moves)
        return self._known[y][1]

    def _deletions(self) -> Iterator[Move]:
        for x, y in np.argwhere(self.arrows | self.lines).tolist():
            others = [parent for parent in _marked(self.arrows[:, y]) if parent != x]
            for clique in self._cliques(_marked(self.lines[y] & self._adjacent[x])):
                yield self._gains(y, [*others, *clique]).item(x), x, y, clique

    def _gains(self, y: int, parents: list[int]) -> Floats:
        """Return, for every x at once, what the score gains if x joins these parents of y."""
        shared = self._correlations[parents]
        slopes = np.linalg.solve(shared[:, parents], shared)
        variances = np.maximum(1 - (shared * slopes).sum(axis=0), EXACT**2)
        covariances = self._correlations[y] - shared[:, y] @ slopes
        r_squared = covariances**2 / (variances * variances[y])  # of the partial correlation
        return -self._m / 2 * np.log(np.maximum(1 - r_squared, EXACT)) - self._cost

    def _cliques(self, nodes: list[int]) -> list[tuple[int, ...]]:
        """Return the subsets of ``nodes`` in which every pair is joined, with the empty one."""
        found: list[tuple[int, ...]] = [()]
        for node in nodes:
            joined = set(_marked(self._adjacent[node]))
            found += [(*clique, node) for clique in found if joined.issuperset(clique)]
            if len(found) > MAX_CLIQUES:
                raise ValueError(
                    "The graph has become too dense for GES: many columns are all joined to each "
                    "other, as they are when they share a hidden cause. Keep fewer of the "
                    "columns that measure the same thing, or raise penalty."
                )
        return found

    def _direct(self, a: int, b: int) -> None:
        self.lines[a, b] = self.lines[b, a] = False
        self.arrows[a, b] = True

    def _complete(self) -> None:
        """Make the graph a CPDAG again: keep its v-structures, and apply Meek's rules."""
        adjacent = self._adjacent = self.arrows | self.arrows.T | self.lines
        apart = ~adjacent & ~np.eye(len(adjacent), dtype=bool)
        a, b = np.nonzero(self.arrows)
        self.arrows[a, b] = (self.arrows.T[b] & apart[a]).any(axis=1)
        while True:
            self.lines = adjacent & ~self.arrows & ~self.arrows.T
            a, b = np.nonzero(self.lines)
            parents = self.arrows.T
            # Rules 1 and 2, for each undirected edge a – b.
            forced = (parents[a] & apart[b] | self.arrows[a] & parents[b]).max(
                axis=1, initial=False
            )
            middles = self.lines[a] & parents[b]
            for edge in _marked(middles.sum(axis=1) > 1):  # rule 3
                pairs = combinations(_marked(middles[edge]), 2)
                forced[edge] |= any(apart[c, d] for c, d in pairs)
            if not forced.any():
                return
            self.arrows[a[forced], b[forced]] = True


def _marked(marks: Array) -> list[int]:
    return marks.nonzero()[0].tolist()


def _leads_to(onward: Array, start: int, end: int, avoided: tuple[int, ...]) -> bool:
    """Say whether a path leads from start to end without passing the avoided nodes."""
    seen = np.zeros(len(onward), dtype=bool)
    seen[[start, *avoided]] = True
    front = onward[start] & ~seen
    while front.any() and not front[end]:
        seen |= front
        front = onward[front].any(axis=0) & ~seen
    return bool(front[end])
