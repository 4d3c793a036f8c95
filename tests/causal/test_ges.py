import numpy as np
import pandas as pd
import pytest

from fslib.causal import Graph, LinearGaussianNetwork, ges, plain, structural_hamming_distance
from tests.causal.helpers import class_by_brute_force, random_graphs


def sample(graph, m, seed):
    return LinearGaussianNetwork.random(graph, random_state=seed).sample(m, random_state=seed)


def test_local_bic_by_hand():
    data = pd.DataFrame({"x": [-1, -1, 1, 1], "y": [-3, -1, 1, 3]})  # the residuals of 2x are ±1
    assert plain.local_bic(data, "y", []) == pytest.approx(-2 * np.log(5) - np.log(4) / 2)
    assert plain.local_bic(data, "y", ["x"]) == pytest.approx(-np.log(4))


def test_equivalent_dags_share_the_arrows_of_their_class():
    for dag in random_graphs(10, largest=5):
        members = plain.equivalent_dags(frozenset(dag.directed_edges))
        assert frozenset.intersection(*members) == class_by_brute_force(dag).directed_edges
    assert len(plain.equivalent_dags(frozenset([("a", "b"), ("b", "c"), ("a", "c")]))) == 6


@pytest.mark.parametrize(
    ("n", "seeds"), [(4, range(3)), pytest.param(5, range(10), marks=pytest.mark.thorough)]
)
def test_the_operators_match_the_plain_search(n, seeds):
    for seed in seeds:
        data = sample(Graph.random(n, n + 1, random_state=seed), 500, seed)
        assert ges(data) == plain.ges_search(data)


def test_the_second_phase_removes_a_false_edge():
    """a and d are the most correlated pair, so the first phase starts by joining them."""
    weights = {("a", middle): 1 for middle in "bce"} | {(middle, "d"): 1 for middle in "bce"}
    network = LinearGaussianNetwork(weights)
    data = network.sample(2000, random_state=0)
    assert (data.corr() - np.eye(5)).stack().idxmax() in {("a", "d"), ("d", "a")}
    assert ges(data) == network.graph.equivalence_class()


def test_planted_classes_are_found():
    wrong = []
    for seed in range(20):
        graph = Graph.random(8, 8, random_state=seed)
        found = ges(sample(graph, 20_000, seed))
        wrong.append(structural_hamming_distance(graph.equivalence_class(), found))
    assert wrong.count(0) >= 15


@pytest.mark.thorough
def test_equal_to_causal_learn_on_dense_graphs():
    peer = pytest.importorskip("causallearn.search.ScoreBased.GES")
    for seed in range(15):
        data = sample(Graph.random(9, 18, random_state=seed), 1000, seed).to_numpy()
        tails = peer.ges(data)["G"].graph == -1
        assert set(ges(data).to_networkx().edges) == set(map(tuple, np.argwhere(tails).tolist()))


@pytest.mark.thorough
def test_a_graph_that_becomes_too_dense_is_refused():
    rng = np.random.default_rng(0)
    with pytest.raises(ValueError, match=r"too dense.*hidden cause"):
        ges(rng.normal(size=(20_000, 1)) + rng.normal(size=(20_000, 14)))


def test_the_penalty_sets_the_weakest_edge():
    data = LinearGaussianNetwork({("a", "b"): 0.2}).sample(500, random_state=0)
    balance = -500 * np.log(1 - data["a"].corr(data["b"]) ** 2) / np.log(500)
    assert ges(data, penalty=0.999 * balance).undirected_edges == {("a", "b")}
    assert ges(data, penalty=1.001 * balance) == Graph(nodes="ab")
    with pytest.raises(ValueError, match="penalty"):
        ges(data, penalty=0)
