from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from fslib.causal import Graph, LinearGaussianNetwork, invariant_prediction, plain
from fslib.datasets import load, load_network
from fslib.exercises import Lesson

EXERCISES = Lesson(17).exercises


def test_gains_on_paper():
    """Score tables whose correlation is exactly 0.2."""
    gains = []
    for m in (100, 1000):
        x, noise = np.tile([[1, 1, -1, -1], [1, -1, 1, -1]], m // 4)
        data = pd.DataFrame({"x": x, "y": 0.2 * x + np.sqrt(0.96) * noise})
        gains.append(plain.local_bic(data, "y", ["x"]) - plain.local_bic(data, "y", []))
    assert EXERCISES["gains_on_paper"].answer == pytest.approx(gains, abs=0.005)


def test_greedy_parents():
    weights = {("sun", name): 1 for name in "abc"} | {(name, "y"): 1 for name in "abc"}
    names, planted = ["sun", "a", "b", "c"], 0
    for seed in range(10):
        score = partial(plain.local_bic, LinearGaussianNetwork(weights).sample(2000, seed), "y")
        assert score(["sun"]) > max(map(score, "abc"))  # so the second phase is needed
        best = set(max((S for size in range(5) for S in combinations(names, size)), key=score))
        assert EXERCISES["greedy_parents"].solution(names, score) == best
        planted += best == set("abc")
    assert planted >= 9  # BIC keeps a useless parent in about 0.6% of such samples


def test_causal_order():
    exercise = EXERCISES["causal_order"]
    orders = [exercise.solution(*case) for case in exercise.inputs(np.random.default_rng(1))]
    assert ["".join(order) for order in orders] == ["ba", "cab", "bdac", "dcba"]  # as planted


def test_shared_causes():
    search = EXERCISES["shared_causes"].solution
    assert search(list("abc"), lambda S: float({"a", "c"} <= set(S)), 0.05) == {"a", "c"}
    assert search(list("abc"), lambda S: float(len(S) == 1), 0.05) == set()
    assert search(list("abc"), lambda S: 0.0, 0.05) == "rejected"


def peer_pag(arrows, hidden=()):
    """Return causal-learn's PAG, as the mark at b of each edge (a, b): - or > or o."""
    module = pytest.importorskip("causallearn.search.ConstraintBased.FCI")
    data = LinearGaussianNetwork(dict.fromkeys(Graph(arrows).directed_edges, 1))
    data = data.sample(5000, random_state=0).drop(columns=list(hidden))
    marks = module.fci(data.to_numpy(), alpha=1e-4, show_progress=False)[0].graph
    signs = {-1: "-", 1: ">", 2: "o"}
    return {data.columns[a] + data.columns[b]: signs[marks[b, a]] for b, a in np.argwhere(marks)}


def test_certain_arrows():
    pag = peer_pag([("A", "C"), ("B", "C"), ("C", "D"), ("D", "E")])
    arrows = {edge for edge in pag if pag[edge] == ">" and pag[edge[::-1]] == "-"}
    assert EXERCISES["certain_arrows"].answer == arrows
    assert pag["CA"] == pag["CB"] == "o"


@pytest.mark.thorough
def test_the_lectures_hidden_soil_gives_an_edge_with_two_heads():
    pag = peer_pag([("A", "B"), ("S", "B"), ("S", "C"), ("D", "C")], hidden="S")
    assert pag == {"AB": ">", "BA": "o", "BC": ">", "CB": ">", "DC": ">", "CD": "o"}


@pytest.mark.filterwarnings("ignore:The model is rejected")
def test_two_experiments():
    """Count from the accepted subsets, and confirm some verdicts with the plain test."""
    sachs = load("sachs")
    kept = np.isin(sachs.groups_train, [0, 4])
    cells = pd.DataFrame(np.log(sachs.X_train[kept]), columns=sachs.feature_names)
    labels, claims, n_rejected = sachs.groups_train[kept], set(), 0
    for target in cells:
        accepted = invariant_prediction(cells, target, labels).accepted
        for subset in [set(), set(cells) - {target}, *accepted[:2]]:
            p_value = plain.invariance_test(cells, target, labels, subset)
            assert (p_value > 0.05) == (subset in accepted)
        n_rejected += not accepted
        claims |= {(c, target) for c in cells if accepted and all(c in S for S in accepted)}
    assert EXERCISES["two_experiments"].solution() == {
        "n_rejected": n_rejected,
        "n_claims": len(claims),
        "n_published": len(claims & load_network("sachs").network.graph.directed_edges),
    }
