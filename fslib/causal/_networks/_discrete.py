"""Discrete Bayesian networks: probabilities, samples and interventions."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from fslib._core.names import as_names, unknown_name
from fslib._core.types import Array, Floats, Seed
from fslib._core.validation import check_number
from fslib.causal._graph import Graph
from fslib.causal._networks._bif import MAX_CELLS, ROUNDING, read_bif, write_bif
from fslib.causal._steps import Name

Factor = tuple[tuple[Name, ...], Floats]


class BayesianNetwork:
    """A causal network of discrete variables: P(x₁, …, xₙ) = Π P(xᵢ | parents of xᵢ).

    Parameters
    ----------
    parents : mapping of str to sequence of names
        The direct causes of each variable. A variable without any may be left out.
    tables : mapping of str to array
        P(variable | parents), with one axis for each parent in order and a last for the variable.
        The order of this mapping is the order of the columns in a sample.
    states : mapping of str to sequence, optional
        The values of each variable; 0, 1, … by default.

    Attributes
    ----------
    graph : Graph
    parents, tables, states : dict
        The arguments, with the defaults filled in for every variable.

    Examples
    --------
    Seeing wet grass says something about rain; making the grass wet does not.

    >>> net = BayesianNetwork.binary({"rain": ([], 0.2), "wet": (["rain"], [0.1, 0.9])})
    >>> round(net.probability({"rain": 1}, given={"wet": 1}), 3)
    0.692
    >>> round(net.intervene({"wet": 1}).probability({"rain": 1}), 3)
    0.2
    >>> net.sample(1000, random_state=0).shape
    (1000, 2)
    """

    def __init__(
        self,
        parents: Mapping[Name, Sequence[Name]],
        tables: Mapping[Name, ArrayLike],
        states: Mapping[Name, Sequence[Any]] | None = None,
    ) -> None:
        states = states or {}
        self.parents = {node: tuple(as_names(parents.get(node, ()))) for node in tables}
        for name in (*parents, *states, *(p for causes in self.parents.values() for p in causes)):
            if name not in tables:
                raise ValueError(f"{name!r} has no probability table.")
        arrays = {node: np.array(table, dtype=float, ndmin=1) for node, table in tables.items()}
        self.states = {
            node: tuple(states.get(node, range(table.shape[-1]))) for node, table in arrays.items()
        }
        self.tables = {node: self._checked(node, table) for node, table in arrays.items()}
        edges = [(cause, node) for node, causes in self.parents.items() for cause in causes]
        self.graph = Graph(edges, nodes=tables)
        self._order = self.graph.topological_order()

    def _checked(self, node: Name, table: Floats) -> Floats:
        for what, items in (("state", self.states[node]), ("parent", self.parents[node])):
            if len(set(items)) < len(items):
                raise ValueError(f"{node!r} lists a {what} twice: {items}.")
        shape = tuple(len(self.states[name]) for name in (*self.parents[node], node))
        if table.shape != shape:
            raise ValueError(
                f"The table of {node!r} must have the shape {shape}, one axis for each parent and "
                f"a last for itself; got {table.shape}."
            )
        sums = table.sum(axis=-1, keepdims=True)
        if not ((table >= 0).all() and (abs(sums - 1) <= ROUNDING).all()):
            raise ValueError(
                f"The probabilities of {node!r} must not be negative, and must sum to 1 for each "
                "combination of its parents."
            )
        return table / sums

    @classmethod
    def binary(cls, variables: Mapping[Name, tuple[Sequence[Name], ArrayLike]]) -> Self:
        """Build a network of 0/1 variables from ``{name: (parents, P(name = 1))}``.

        The probabilities count through the parents' values in binary: 00, 01, 10, 11.
        """
        parents = {node: as_names(causes) for node, (causes, _) in variables.items()}
        tables = {}
        for node, (_, chances) in variables.items():
            true, count = np.asarray(chances, dtype=float), len(parents[node])
            if true.size != 2**count:
                raise ValueError(
                    f"{node!r} has {count} parents and so needs {2**count} probabilities; "
                    f"got {true.size}."
                )
            tables[node] = np.stack([1 - true, true], axis=-1).reshape((2,) * (count + 1))
        return cls(parents, tables)

    @classmethod
    def random(cls, graph: Graph, *, n_states: int = 2, random_state: Seed = None) -> Self:
        """Give a DAG random tables, each row drawn uniformly from all distributions."""
        check_number("n_states", n_states, low=2, integer=True)
        rng = check_random_state(random_state)
        order = graph.topological_order()
        parents = {node: sorted(graph.parents(node), key=order.index) for node in graph.nodes}
        tables = {}
        for node, causes in parents.items():
            _require_room(n_states ** (len(causes) + 1), f"The table of {node!r}")
            tables[node] = rng.dirichlet(np.ones(n_states), size=(n_states,) * len(causes))
        return cls(parents, tables)

    def table(self, node: Name) -> pd.DataFrame:
        """Return P(node | parents): parents' values label the rows, and states the columns."""
        columns = pd.Index(self._states_of(node), name=node)
        index = self._combinations(self.parents[node]) if self.parents[node] else None
        rows = self.tables[node].reshape(-1, len(columns))
        return pd.DataFrame(rows, index=index, columns=columns, copy=True)

    def sample(self, n: int, random_state: Seed = None) -> pd.DataFrame:
        """Draw ``n`` examples, causes before effects. Text states give categorical columns."""
        check_number("n", n, low=0, integer=True)
        rng = check_random_state(random_state)
        codes: dict[Name, Array] = {}
        for node in self._order:
            thresholds = self.tables[node].cumsum(axis=-1)[..., :-1]
            rows = thresholds[tuple(codes[parent] for parent in self.parents[node])]
            codes[node] = (rng.random_sample((n, 1)) >= rows).sum(axis=1)
        return pd.DataFrame({node: self._column(node, codes[node]) for node in self.tables})

    def _column(self, node: Name, codes: Array) -> Any:
        if any(isinstance(state, str) for state in self.states[node]):
            return pd.Categorical.from_codes(codes, categories=list(self.states[node]))
        return np.array(self.states[node])[codes]

    def intervene(self, settings: Mapping[Name, Any] | None = None, /, **more: Any) -> Self:
        """Return the network after do(settings): the arrows into each set variable are cut.

        A setting is a state, or a distribution ``{state: probability}`` to draw the state from.
        ``intervene(Smoking=1)`` is short for ``intervene({"Smoking": 1})``.
        """
        parents, tables = dict(self.parents), dict(self.tables)
        for node, setting in {**(settings or {}), **more}.items():
            parents[node], tables[node] = (), np.zeros(len(self._states_of(node)))
            chances = setting if isinstance(setting, Mapping) else {self._state(node, setting): 1}
            for state, chance in chances.items():
                tables[node][self._code(node, state)] = chance
        return type(self)(parents, tables, self.states)

    def randomize(self, nodes: Iterable[Name]) -> Self:
        """Return the network in which ``nodes`` are set at random, every state equally often."""
        states = {node: self._states_of(node) for node in as_names(nodes)}
        return self.intervene({node: dict.fromkeys(s, 1 / len(s)) for node, s in states.items()})

    def probability(
        self, event: Mapping[Name, Any], given: Mapping[Name, Any] | None = None
    ) -> float:
        """Return P(event | given) exactly. Both map variables to states; the rest is summed out."""
        event, given = dict(event), dict(given or {})
        evidence = float(self._eliminate((), given))
        if evidence == 0:
            raise ValueError(f"The condition {given} has probability 0.")
        if any(self._state(node, state) != given.get(node, state) for node, state in event.items()):
            return 0.0
        return float(self._eliminate((), {**given, **event})) / evidence

    def joint(self, nodes: Iterable[Name] | None = None) -> pd.Series:
        """Return the probability of every combination of ``nodes``, by default of all."""
        names = tuple(dict.fromkeys(self.tables if nodes is None else as_names(nodes)))
        _require_room(math.prod(len(self._states_of(node)) for node in names), "The joint table")
        values = self._eliminate(names, {}).ravel()
        return pd.Series(values, index=self._combinations(names), name="probability")

    def _eliminate(self, keep: tuple[Name, ...], fixed: Mapping[Name, Any]) -> Floats:
        """Return P(keep, fixed), summing out one variable at a time."""
        at = {node: self._code(node, state) for node, state in fixed.items()}
        # A variable with no descendant in the question sums to 1 and can be left out.
        needed = {*keep, *at}.union(*(self.graph.ancestors(node) for node in (*keep, *at)))
        factors: list[Factor] = []
        for node in (node for node in self._order if node in needed):
            axes = (*self.parents[node], node)
            table = self.tables[node][tuple(at.get(name, slice(None)) for name in axes)]
            factors.append((tuple(name for name in axes if name not in at), table))

        def scope(node: Name) -> tuple[Name, ...]:
            return tuple(dict.fromkeys(n for axes, _ in factors if node in axes for n in axes))

        def cells(node: Name) -> int:
            return math.prod(len(self.states[name]) for name in scope(node))

        hidden = [node for node in self._order if node in needed - {*keep, *at}]
        while hidden:
            node = min(hidden, key=cells)  # the smallest product first
            hidden.remove(node)
            _require_room(cells(node), "An intermediate table of this query")
            axes = scope(node)
            product = _multiply([factor for factor in factors if node in factor[0]], axes)
            factors = [factor for factor in factors if node not in factor[0]]
            factors.append((tuple(n for n in axes if n != node), product.sum(axes.index(node))))
        return _multiply(factors, keep)

    @classmethod
    def read_bif(cls, path: str | os.PathLike[str]) -> Self:
        """Read a file in the Bayesian Interchange Format, plain or compressed.

        Raises
        ------
        InputError
            With the file, the line and the cause.

        Notes
        -----
        The file may have up to 100 MB. A state may be an interval such as ``(0,5]``, with or
        without quotation marks. Published tables are rounded, so a row whose sum is within 0.02 of
        1 is rescaled.
        """
        return cls(*read_bif(path))

    def write_bif(self, path: str | os.PathLike[str]) -> None:
        """Write the network in the Bayesian Interchange Format, gzipped if the name ends in .gz."""
        write_bif(path, self.parents, self.tables, self.states)

    def to_networkx(self) -> Any:
        """Return the graph as a networkx DiGraph."""
        return self.graph.to_networkx()

    def _states_of(self, node: Name) -> tuple[Any, ...]:
        if node not in self.states:
            raise unknown_name(node, self.states)
        return self.states[node]

    def _state(self, node: Name, state: Any) -> Any:
        if np.ndim(state) or state not in self._states_of(node):
            raise ValueError(f"{node!r} has no state {state!r}, only {self._states_of(node)}.")
        return state

    def _code(self, node: Name, state: Any) -> int:
        return self._states_of(node).index(self._state(node, state))

    def _combinations(self, nodes: tuple[Name, ...]) -> pd.Index:
        if len(nodes) == 1:
            return pd.Index(self.states[nodes[0]], name=nodes[0])
        return pd.MultiIndex.from_product([self.states[node] for node in nodes], names=nodes)

    def __repr__(self) -> str:
        edges = len(self.graph.directed_edges)
        return f"BayesianNetwork({len(self.tables)} variables, {edges} edges)"


def _multiply(factors: list[Factor], axes: tuple[Name, ...]) -> Floats:
    """Multiply tables into one with the given axes, by broadcasting."""
    product = np.ones(())
    for names, table in factors:
        aligned = np.transpose(table, [names.index(name) for name in axes if name in names])
        product = product * aligned[tuple(slice(None) if n in names else None for n in axes)]
    return product


def _require_room(cells: int, what: str) -> None:
    if cells > MAX_CELLS:
        raise ValueError(f"{what} would have {cells:,} cells; the limit is {MAX_CELLS:,}.")
