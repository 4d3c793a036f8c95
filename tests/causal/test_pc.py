import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from fslib.causal import (
    BayesianNetwork,
    Graph,
    LinearGaussianNetwork,
    Oracle,
    lucas,
    pc,
    structural_hamming_distance,
)
from tests.causal.helpers import class_by_brute_force, gaussian_chain, peer_graph, random_graphs

CHAIN = Graph([], [("x", "y"), ("y", "z")])


def test_the_oracle_gives_the_equivalence_class_of_random_graphs():
    for graph in random_graphs(300):
        assert pc(Oracle(graph)) == graph.equivalence_class()


def test_the_oracle_gives_the_equivalence_class_of_known_graphs(known_graph):
    assert pc(Oracle(known_graph)) == known_graph.equivalence_class()


def test_knowledge_orients_all_that_follows_from_it():
    reasons = set()
    for graph in random_graphs(250, 4, 5):
        required = sorted(graph.equivalence_class().undirected_edges)[::3]
        required = [edge if edge in graph.directed_edges else edge[::-1] for edge in required]
        found = pc(Oracle(graph), required=required)
        assert found == class_by_brute_force(graph, required)
        reasons |= {step.reason for step in found.steps}
        assert all(str(step).endswith(".") for step in found.steps)
    assert reasons >= {"meek1", "meek2", "meek3", "meek4", "knowledge"}


def test_forbidding_an_edge_invents_no_collider():
    both = [("x", "z"), ("z", "x")]
    assert pc(gaussian_chain(), forbidden=both) == CHAIN
    assert pc(gaussian_chain(), forbidden=both, max_depth=0) == CHAIN
    true_collider = Graph([("x", "y"), ("z", "y")])
    assert pc(Oracle(true_collider), forbidden=both) == true_collider


def test_tiers_required_and_forbidden_arrows():
    data, directed = gaussian_chain(), Graph([("x", "y"), ("y", "z")])
    assert pc(data, tiers=[["x"], ["y", "z"]]) == pc(data, forbidden=[("y", "x")]) == directed
    assert ("x", "z") in pc(data, required=[("x", "z")]).directed_edges
    with pytest.raises(ValueError, match="z → x is required, but"):
        pc(data, tiers=[["x"], ["z"]], required=[("z", "x")])
    with pytest.raises(ValueError, match="no variable 'w'"):
        pc(data, forbidden=[("w", "x")])


def test_the_depth_limit():
    assert len(pc(gaussian_chain(), max_depth=0).undirected_edges) == 3
    assert pc(gaussian_chain(), max_depth=1) == CHAIN


@pytest.mark.parametrize("kind", [BayesianNetwork, LinearGaussianNetwork])
@pytest.mark.parametrize("conflicts", ["strongest", "undirected"])
def test_noisy_results_are_acyclic_and_ignore_the_order_of_columns(kind, conflicts):
    for seed in range(8):
        net = kind.random(Graph.random(12, 22, random_state=seed), random_state=seed)
        data = net.sample(300, random_state=seed)
        found = pc(data, conflicts=conflicts)
        assert (
            pc(data.sample(frac=1, axis=1, random_state=0), conflicts=conflicts).steps
            == found.steps
        )
        assert nx.is_directed_acyclic_graph(nx.DiGraph(list(found.directed_edges)))
        assert found.graph_after(len(found.steps)) == found


def test_a_hidden_cause_makes_colliders_conflict():
    weights = {("a", "b"): 0.4, ("h", "b"): 1, ("h", "c"): 1, ("d", "c"): 1.5}
    data = LinearGaussianNetwork(weights).sample(5000, random_state=0).drop(columns="h")
    cautious = pc(data, alpha=0.001, conflicts="undirected")
    assert cautious == Graph([("a", "b"), ("d", "c")], [("b", "c")])
    assert "Leave" in cautious.explain("b", "c")
    bold = pc(data, alpha=0.001)
    assert bold.directed_edges == {("b", "c"), ("d", "c")}
    assert "Reject the collider a → b ← c" in bold.explain("a", "b")


def test_the_record(lucas_data):
    found = pickle.loads(pickle.dumps(pc(lucas_data, alpha=0.01)))
    assert len(found.graph_after(0).undirected_edges) == 66
    assert "independent given Smoking" in found.explain("Yellow_Fingers", "Lung_Cancer")
    assert "Keep" in found.explain("Genetics", "Attention_Disorder")
    assert found.steps_table()["action"].value_counts().to_dict() == {"remove": 54, "orient": 11}


def test_a_constant_column_has_no_edges(lucas_data):
    for data in (gaussian_chain(), lucas_data):
        plain = pc(data)
        expected = Graph(plain.directed_edges, plain.undirected_edges, nodes=[*data, "same"])
        assert pc(data.assign(same=0.1)) == expected


def test_repeated_columns_are_named(lucas_data):
    data = gaussian_chain()
    with pytest.raises(ValueError, match="'x2' is a copy of 'x'; column 'x3' is a copy of 'x'"):
        pc(data.assign(x2=0.5 * data.x, x3=3 - 0.8 * data.x))
    with pytest.raises(ValueError, match="'z' is a linear combination of 'total', 'x'"):
        pc(data.assign(total=data.x + data.z))
    with pytest.raises(ValueError, match="'smoker' is a copy of 'Smoking'"):
        pc(lucas_data.assign(smoker=lucas_data.Smoking.map({0: "no", 1: "yes"})))
    with pytest.warns(UserWarning, match="is an exact function of"):
        pc(lucas_data.assign(total=lucas_data.Smoking + lucas_data.Genetics))


def test_limits():
    with pytest.raises(ValueError, match="up to 2000 variables"):
        pc(np.zeros((6, 2001)))
    with pytest.raises(ValueError, match="alpha must be"):
        pc(gaussian_chain(), alpha=5)
    with pytest.raises(TypeError, match="Oracle"):
        pc(lucas())
    assert pc(gaussian_chain()[["x"]]) == Graph(nodes=["x"])


@pytest.mark.parametrize("name", ["lucas", pytest.param("alarm", marks=pytest.mark.slow)])
def test_beside_causal_learn_on_categories(name, real_data):
    if name == "lucas":
        net, data = lucas(), pd.read_csv(real_data / "causal" / "lucas0_train.csv")
    else:
        net = BayesianNetwork.read_bif(real_data / "causal" / "alarm.bif")
        data = net.sample(20_000, random_state=0).apply(lambda column: column.cat.codes)
    ours, theirs = pc(data), peer_graph(data, "gsq")
    assert ours.skeleton() == theirs.skeleton()
    for truth in (net.graph, net.graph.equivalence_class()):
        assert structural_hamming_distance(truth, ours) <= structural_hamming_distance(
            truth, theirs
        )


@pytest.mark.slow
def test_beside_causal_learn_on_sachs(real_data):
    """The peer's arrows depend on the order of the columns, so compare with its average."""
    data = pd.read_csv(real_data / "causal" / "sachs.csv")
    truth = Graph(pd.read_csv(real_data / "causal" / "sachs_edges.csv").to_numpy().tolist())
    orders = [data, *(data.sample(frac=1, axis=1, random_state=seed) for seed in range(4))]
    ours, peers = pc(data), [peer_graph(order, "fisherz") for order in orders]
    assert all(peer.skeleton() == ours.skeleton() for peer in peers)
    distances = [structural_hamming_distance(truth, peer) for peer in peers]
    assert structural_hamming_distance(truth, ours) <= np.mean(distances)
