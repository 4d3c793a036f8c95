"""Causal discovery beside its peers, and HITON-MB on the real DOROTHEA."""

import warnings
from functools import partial
from importlib.util import find_spec

import numpy as np

from benchmarks.harness import Case
from fslib.causal import (
    BayesianNetwork,
    Graph,
    LinearGaussianNetwork,
    MarkovBlanket,
    ges,
    invariant_prediction,
    lingam,
    pc,
)


def sample(kind, n_samples, n_features):
    graph = Graph.random(n_features, 3 * n_features // 2, random_state=0)
    return kind.random(graph, random_state=0).sample(n_samples, random_state=0).to_numpy()


def our_skeleton(data, test):
    return sorted(pc(data, test=test, alpha=0.05).skeleton().undirected_edges)


def peer_skeleton(data, test):
    from causallearn.search.ConstraintBased.PC import pc as peer_pc

    marks = peer_pc(data, 0.05, test, show_progress=False).G.graph
    return [(int(a), int(b)) for a, b in np.argwhere(np.triu(marks))]


def dorothea(n_samples, n_features):
    from fslib.datasets import load

    task = load("dorothea", source="original")
    return task.X_train, task.y_train


def blanket(data):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # DOROTHEA has many equal columns
        return MarkovBlanket().fit(*data).get_support(indices=True).tolist()


def our_class(data):
    found = ges(data)
    return sorted(found.to_networkx().edges)  # an undirected edge appears in both directions


def peer_class(data):
    from causallearn.search.ScoreBased.GES import ges as peer_ges

    tails = peer_ges(data)["G"].graph == -1
    return [(int(a), int(b)) for a, b in np.argwhere(tails)]


def xges_class(data):
    from xges import XGES

    search = XGES()
    search.fit(data)
    return [(int(a), int(b)) for a, b in np.argwhere(search.get_adjacency_matrix())]


def mostly_same_pairs(ours, theirs):
    ours, theirs = ({frozenset(edge) for edge in edges} for edges in (ours, theirs))
    return len(ours & theirs) >= 0.9 * len(theirs)


def uniform_noise(n_samples, n_features):
    graph = Graph.random(n_features, 3 * n_features // 2, random_state=0)
    weights = np.zeros((n_features, n_features))
    for (a, b), weight in LinearGaussianNetwork.random(graph, random_state=0).weights.items():
        weights[graph.nodes.index(a), graph.nodes.index(b)] = weight
    noise = np.random.default_rng(0).uniform(-1, 1, (n_samples, n_features))
    return noise @ np.linalg.inv(np.eye(n_features) - weights)


def our_order(data):
    return list(lingam(data).order)


def peer_order(data):
    from causallearn.search.FCMBased.lingam import DirectLiNGAM

    return [int(column) for column in DirectLiNGAM().fit(data).causal_order_]


def three_environments(n_samples, n_features):
    """The target has the most parents. Two environments each set half of the other variables."""
    graph = Graph.random(n_features, 3 * n_features // 2, random_state=0)
    network = LinearGaussianNetwork.random(graph, random_state=0)
    target = max(graph.nodes, key=lambda node: len(graph.parents(node)))
    others = [node for node in graph.nodes if node != target]
    worlds = [
        network.intervene(dict.fromkeys(nodes, (1, 2))) for nodes in ([], others[::2], others[1::2])
    ]
    parts = [world.sample(n_samples // 3, seed).to_numpy() for seed, world in enumerate(worlds)]
    return parts, graph.nodes.index(target)


def our_subsets(data):
    parts, target = data
    labels = np.repeat(range(3), len(parts[0]))
    # causalicp multiplies the least of six p-values by 4 and fslib by 6, so its 0.05 is our 0.075.
    found = invariant_prediction(np.vstack(parts), target, labels, alpha=0.075)
    return sorted(map(sorted, found.accepted))


def peer_subsets(data):
    import causalicp

    return sorted(map(sorted, causalicp.fit(*data).accepted_sets))


CASES = [
    Case(
        f"PC, {title}",
        (5000, 40),
        partial(sample, kind),
        partial(our_skeleton, test=ours),
        "causal-learn",
        partial(peer_skeleton, test=theirs),
        lambda a, b: a == b,
        target=20,
        note="The skeletons are equal. Both times include orientation.",
    )
    for title, kind, ours, theirs in [
        ("Fisher z", LinearGaussianNetwork, "fisher_z", "fisherz"),
        ("G²", BayesianNetwork, "g2", "gsq"),
    ]
] + [
    Case(
        "GES",
        (5000, 40),
        partial(sample, LinearGaussianNetwork),
        our_class,
        "causal-learn",
        peer_class,
        lambda a, b: a == b,
        target=20,
        max_megabytes=1000,
        note="The graphs are equal, with their directions.",
    ),
    Case(
        "DirectLiNGAM",
        (2000, 20),
        uniform_noise,
        our_order,
        "causal-learn",
        peer_order,
        lambda a, b: a == b,
        target=5,
        max_megabytes=1000,
        note="The causal orders are equal. Both times include choosing the parents.",
    ),
    Case(
        "Invariant prediction",
        (1500, 10),
        three_environments,
        our_subsets,
        "causalicp",
        peer_subsets,
        lambda a, b: bool(a) and a == b,
        target=100,
        max_megabytes=1000,
        scales=False,
        note="The accepted subsets are equal when each single test has the same level.",
    ),
    Case(
        "HITON-MB, DOROTHEA",
        (800, 100_000),
        dorothea,
        blanket,
        max_seconds=60,
        max_megabytes=1000,
        scales=False,
        note="The real training set, with the default settings and the symmetry correction.",
    ),
]

# xges asks for NumPy 1, so no extra can list it. It does run with NumPy 2, after
# `pip install --no-deps xges`.
if find_spec("xges"):
    CASES.append(
        Case(
            "GES, beside XGES",
            (5000, 40),
            partial(sample, LinearGaussianNetwork),
            our_class,
            "xges",
            xges_class,
            mostly_same_pairs,
            max_megabytes=1000,
            note="XGES searches further and charges more for an edge, so its graph differs. "
            "GES finds at least 90% of its edges.",
        )
    )
