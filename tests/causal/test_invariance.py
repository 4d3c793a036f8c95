import warnings
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from fslib.causal import LinearGaussianNetwork, invariant_prediction, plain
from tests.causal.helpers import with_noise

NETWORK = LinearGaussianNetwork(
    {("a", "y"): 1, ("b", "y"): -0.7, ("y", "child"): 1, ("a", "sibling"): 1}
)
NOISES = {
    "gaussian": lambda rng, shape: rng.normal(size=shape),
    "laplace": lambda rng, shape: rng.laplace(scale=0.7, size=shape),
    "skewed": lambda rng, shape: rng.exponential(size=shape),
}


def draw(seed, shifts=("a", "b"), noise="gaussian", m=200, by=1.5):
    """One usual environment, and one more for each variable that is shifted."""
    rng = np.random.default_rng(seed)
    labels = np.repeat(["usual", *shifts], m)
    moved = labels[:, None] == np.array(NETWORK.graph.nodes)
    return with_noise(NETWORK, NOISES[noise](rng, moved.shape) + by * moved), labels


def subsets(names):
    return [S for size in range(len(names) + 1) for S in combinations(names, size)]


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("shifts", [["a"], ["a", "b", "child"]])
def test_each_p_value_matches_the_plain_test(noise, shifts):
    data, labels = draw(0, shifts, noise, by=0.5)
    data, labels = data[70:], labels[70:]  # environments of different sizes
    found = invariant_prediction(data, "y", labels)
    for S in subsets(found.features):
        assert found.p_value(S) == pytest.approx(plain.invariance_test(data, "y", labels, S), 1e-6)
    assert found.causes == plain.invariant_causes(data, "y", labels)
    assert all(found.p_value(S) > 0.05 for S in found.accepted)


def test_the_same_subsets_as_causalicp():
    peer = pytest.importorskip("causalicp")
    data, labels = draw(0, ["a"])
    values = data.to_numpy()
    theirs = peer.fit([values[labels == label] for label in ("usual", "a")], 1)
    ours = invariant_prediction(values, 1, labels)
    assert sorted(map(sorted, ours.accepted)) == sorted(map(sorted, theirs.accepted_sets))


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("draws", [60, pytest.param(1000, marks=pytest.mark.thorough)])
def test_coverage_and_power(noise, draws):
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        results = [
            invariant_prediction(data, "y", labels)
            for data, labels in (draw(seed, noise=noise, m=400) for seed in range(draws))
        ]
    most = stats.binom.ppf(0.999, draws, 0.05)
    assert sum(not found.causes <= {"a", "b"} for found in results) <= most
    # Coverage rests on this: the true parents are rejected no more often than alpha.
    assert sum(found.p_value(["a", "b"]) <= 0.05 for found in results) <= most
    assert sum(found.causes == {"a", "b"} for found in results) >= 0.8 * draws


def test_a_changed_target_is_reported_as_a_rejected_model():
    data, labels = draw(0, ["y"], by=3)
    with pytest.warns(UserWarning, match="model is rejected"):
        found = invariant_prediction(data, "y", labels)
    assert (found.rejected, found.causes, found.accepted) == (True, set(), [])
    assert "rejected" in repr(found)


def test_equal_environments_identify_nothing_and_reject_nothing():
    data, labels = draw(0, by=0)
    found = invariant_prediction(data, "y", labels)
    assert (found.rejected, found.causes, found.accepted[0]) == (False, set(), set())
    assert "may still have causes" in str(found)


def test_a_target_that_is_set_to_a_constant_is_rejected():
    data, labels = draw(0)
    data.loc[labels == "a", "y"] = 1.0
    with pytest.warns(UserWarning, match="model is rejected"):
        assert invariant_prediction(data, "y", labels).rejected


def test_environments_may_be_a_column_of_any_kind():
    data, labels = draw(0)
    expected = invariant_prediction(data, "y", labels)
    assert str(expected).startswith("Causes of 'y' at the level 0.05: 'a', 'b'.")
    codes = pd.factorize(labels)[0]
    for column in (labels, codes, pd.Categorical(labels), pd.to_datetime(codes, unit="D")):
        table = data.assign(site=column)[["site", *data]]
        assert invariant_prediction(table, "y", "site").accepted == expected.accepted
    assert invariant_prediction(np.column_stack([data, codes]), 1, 5).causes == {0, 2}


def test_a_feature_may_be_binary():
    rng = np.random.default_rng(0)
    labels = np.repeat([0, 1], 300)
    treated = rng.random(600) < 0.2 + 0.6 * labels
    data = pd.DataFrame({"treated": treated, "y": 2 * treated + rng.normal(size=600)})
    assert invariant_prediction(data, "y", labels).causes == {"treated"}


DATA, LABELS = draw(0)


@pytest.mark.parametrize(
    ("data", "target", "environments", "message"),
    [
        (DATA, "Y", LABELS, "Did you mean 'y'"),
        (DATA, DATA["y"], LABELS, "name or the index"),
        (DATA, "y", "site", "no variable 'site'"),
        (DATA, "y", "y", "both the target and"),
        (DATA, "y", LABELS[1:], "one label for each of the 600 rows"),
        (DATA, "y", [DATA[:300], DATA[300:]], "one label for each of the 600 rows"),
        (DATA, "y", [0] * 600, "at least two"),
        (DATA, "y", [*LABELS[:-1], None], "row 599 is missing"),
        (DATA, "y", [*LABELS[:-2], "x", "x"], "environment 'x': 2"),
        (DATA, "y", "a", "600 environments"),
        (DATA.assign(y=1), "y", LABELS, "constant"),
        (DATA.assign(y=DATA["y"] > 0), "y", LABELS, "looks like classes"),
        (DATA.assign(site=LABELS, note="x")[["site", "note", "y"]], "y", "site", ": 'note'"),
        (np.random.default_rng(0).normal(size=(9000, 21)), 0, [0, 1] * 4500, "up to 19 features"),
    ],
)
def test_refusals_name_the_cause(data, target, environments, message):
    with pytest.raises(ValueError, match=message):
        invariant_prediction(data, target, environments)
