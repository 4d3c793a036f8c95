from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest

from fslib.causal import Graph, LinearGaussianNetwork


def random_graphs(count, smallest=3, largest=10):
    for seed in range(count):
        rng = np.random.RandomState(seed)
        n = rng.randint(smallest, largest + 1)
        yield Graph.random(n, rng.randint(min(2 * n, n * (n - 1) // 2) + 1), random_state=rng)


def colliders(graph):
    return {
        (frozenset((a, b)), node)
        for node in graph.nodes
        for a, b in combinations(graph.parents(node), 2)
        if b not in graph.neighbors(a)
    }


def class_by_brute_force(dag, required=()):
    """Try every causal order, and keep the arrows on which all equivalent DAGs agree."""
    edges, members = dag.directed_edges, []
    orientations = {
        frozenset((a, b) if order.index(a) < order.index(b) else (b, a) for a, b in edges)
        for order in permutations(dag.nodes)
    }
    for arrows in orientations:
        if arrows >= set(required) and colliders(Graph(arrows)) == colliders(dag):
            members.append(arrows)
    agreed = frozenset.intersection(*members)
    return Graph(agreed, edges - agreed, nodes=dag.nodes)


def gaussian_chain(n=2000):
    return LinearGaussianNetwork({("x", "y"): 0.8, ("y", "z"): 0.8}).sample(n, random_state=0)


def peer_graph(data, test):
    module = pytest.importorskip("causallearn.search.ConstraintBased.PC")
    marks = module.pc(data.to_numpy(), 0.05, test, show_progress=False).G.graph
    pairs = {(data.columns[i], data.columns[j]): (i, j) for i, j in np.argwhere(marks)}
    arrows = [pair for pair, (i, j) in pairs.items() if marks[i, j] < marks[j, i]]
    lines = [pair for pair, (i, j) in pairs.items() if marks[i, j] == marks[j, i]]
    return Graph(arrows, lines, nodes=data.columns)


def with_noise(network, noise):
    """Pass any noise, with one column for each node, through a linear network's weights."""
    names = list(network.graph.nodes)
    weights = np.zeros((len(names), len(names)))
    for (cause, effect), weight in network.weights.items():
        weights[names.index(cause), names.index(effect)] = weight
    return pd.DataFrame(noise @ np.linalg.inv(np.eye(len(names)) - weights), columns=names)
