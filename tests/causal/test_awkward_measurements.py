"""GES, LiNGAM and invariant prediction on the awkward tables that people really have."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from fslib.causal import (
    Graph,
    LinearGaussianNetwork,
    MarkovBlanket,
    ges,
    invariant_prediction,
    lingam,
    lucas,
    pc,
)
from tests.causal.helpers import with_noise

NETWORK = LinearGaussianNetwork({("a", "y"): 1, ("b", "y"): -1, ("y", "z"): 1})
NOISE = np.random.default_rng(0).uniform(-2, 2, (3000, 4))
LABELS = np.repeat([0, 1, 2], 1000)
DATA = with_noise(NETWORK, NOISE + 0.5 * (LABELS[:, None] == [1, -1, 2, -1]))


def invariant_arrows(data):
    rows = data.index if isinstance(data, pd.DataFrame) else np.arange(data.shape[0])
    target = "y" if isinstance(data, pd.DataFrame) else 1
    found = invariant_prediction(data, target, LABELS[rows])
    return Graph((cause, target) for cause in found.causes)


@pytest.fixture(params=[ges, lingam, invariant_arrows])
def method(request):
    return request.param


CHANGES = {
    "ordinary": lambda data: data,
    "scales": lambda data: data * [1e-9, 1e9, -1, 1e4],
    "extreme_scales": lambda data: data * [1e-200, 1e200, 1, 1],
    "offset": lambda data: data + np.array([1.7e9, -1.7e9, 0, 0]),
    "unix_times": lambda data: data.assign(t=1.7e9 + 1.6e8 * np.random.default_rng(1).random(3000)),
    "constant": lambda data: data.assign(c=0.1, zero=0),
    "sorted_rows": lambda data: data.sort_values("y"),
    "column_order": lambda data: data[["z", "b", "y", "a"]],
    "whole_numbers": lambda data: (10 * data).round().astype("int8"),
    "wild_cause": lambda data: data.assign(a=data["a"].where(data.index != 7, 1e4)),
    "wild_target": lambda data: data.assign(y=data["y"].where(data.index != 7, -100)),
    "missing_codes": lambda data: data.assign(b=data["b"].where(data.index % 40 != 7, -999)),
    "nullable": lambda data: data.astype("Float64"),
    "single_precision": lambda data: data.astype("float32"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_the_planted_arrows_are_found(method, change):
    data = CHANGES[change](DATA)
    before = data.copy()
    found = method(data)
    assert found.parents("y") == {"a", "b"}
    if method is not invariant_arrows:
        assert found == Graph(NETWORK.weights, nodes=data)
        assert found.nodes == tuple(data)
    pd.testing.assert_frame_equal(data, before)


@pytest.mark.parametrize("kind", [np.array, sparse.csr_array])
def test_arrays_have_numbers_as_names(method, kind):
    assert method(kind(DATA.to_numpy())).parents(1) == {0, 2}


def test_lingam_gives_weights_in_the_units_of_the_table():
    assert lingam(DATA * [100, 1, 1, 1] + 7).weights["a", "y"] == pytest.approx(0.01, rel=0.05)


@pytest.mark.parametrize("search", [ges, lingam])
def test_one_column_or_only_constants_give_no_edge(search):
    assert search(DATA[["a"]]) == Graph(nodes="a")
    assert search(np.ones((20, 2))) == Graph(nodes=[0, 1])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (DATA.assign(copy=3 - 2 * DATA["a"]), "'copy' is a copy of 'a'"),
        (DATA.assign(total=DATA["a"] + DATA["b"]), "'total' is a linear combination of 'a', 'b'"),
        (DATA.assign(town="Bern"), "text, dates or categories: 'town'"),
        (DATA.assign(day=pd.Timestamp(0)), "text, dates or categories: 'day'"),
        (DATA.assign(b=DATA["b"].where(DATA.index != 7)), "column 'b', first in row 7"),
        (DATA.assign(b=np.inf), "infinity in column 'b'"),
        (DATA.rename(columns={"b": "a"}), "2 columns called 'a'"),
        (DATA[:3], "too few examples"),
        (DATA[:8], "too few examples"),
        (sparse.csr_array((3000, 100_000)), r"takes up to \d+ columns; got 100,000"),
    ],
)
def test_refusals_name_the_cause(method, data, message):
    with pytest.raises(ValueError, match=message):
        method(data)


@pytest.mark.parametrize("search", [ges, lingam])
def test_coded_categories_are_refused(search):
    with pytest.raises(ValueError, match=r"looks like categories\. Use pc"):
        search(lucas().sample(200, random_state=0))


def test_a_wild_value_does_not_mislead_the_independence_tests():
    data = CHANGES["wild_cause"](DATA)
    with pytest.warns(UserWarning, match="counted from 0, are left out: 7. "):
        assert pc(data) == Graph(NETWORK.weights)
    blanket = MarkovBlanket().fit(data[["a", "b"]], data["y"] > 0)
    assert blanket.get_feature_names_out().tolist() == ["a", "b"]


def test_the_large_effect_of_a_rare_category_is_not_left_out():
    mutant = DATA.index % 100 == 0
    data = pd.DataFrame({"mutant": mutant, "level": DATA["a"] + 100 * mutant})
    assert pc(data) == Graph([], [("level", "mutant")])


def test_lingam_keeps_its_arrows_under_heavy_tails():
    data = with_noise(NETWORK, np.random.default_rng(0).standard_t(2, (1000, 4)))
    assert lingam(data) == Graph(NETWORK.weights)
