import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from fslib.causal import Graph, LinearGaussianNetwork, ges, lingam, plain
from tests.causal.helpers import with_noise

NOISES = {
    "uniform": lambda rng, shape: rng.uniform(-2, 2, shape),
    "laplace": lambda rng, shape: rng.laplace(size=shape),
    "skewed": lambda rng, shape: rng.exponential(size=shape),
}


def problem(noise, seed, m=3000):
    network = LinearGaussianNetwork.random(Graph.random(6, 7, random_state=seed), random_state=seed)
    return network, with_noise(network, NOISES[noise](np.random.default_rng(seed), (m, 6)))


@pytest.mark.parametrize("shape", [lambda u: np.log(np.cosh(u)), lambda u: u * np.exp(-(u**2) / 2)])
def test_non_gaussianity_is_the_gap_in_entropy_for_the_shapes_that_it_measures(shape):
    u, step = np.linspace(-6, 6, 20_001, retstep=True)
    density = stats.norm.pdf(u) * np.exp(0.4 * shape(u))  # a slightly bent Gaussian
    mass = density / density.sum()
    gap = stats.norm(scale=np.sqrt(np.cov(u, aweights=mass, ddof=0))).entropy()
    gap -= stats.entropy(mass) + np.log(step)
    values = np.interp((np.arange(100_000) + 0.5) / 100_000, mass.cumsum(), u)
    assert plain.non_gaussianity(values) == pytest.approx(gap, rel=0.2)


@pytest.mark.parametrize("noise", NOISES)
def test_planted_arrows_and_weights_are_found(noise):
    extra = 0
    for seed in range(4):
        network, data = problem(noise, seed)
        found = lingam(data)
        assert list(found.order) == plain.lingam_order(data)
        assert not found.gaussian
        for edge, weight in network.weights.items():
            assert found.weights[edge] == pytest.approx(weight, abs=0.1)
        extra += len(found.directed_edges) - len(network.weights)
    assert extra <= 2


@pytest.mark.thorough
@pytest.mark.parametrize("noise", NOISES)
def test_equal_to_causal_learn(noise):
    peer = pytest.importorskip("causallearn.search.FCMBased.lingam")
    data = problem(noise, 0)[1].to_numpy()
    theirs, ours = peer.DirectLiNGAM().fit(data), lingam(data)
    assert list(ours.order) == list(theirs.causal_order_)
    matrix = theirs.adjacency_matrix_  # its weights keep the lasso's shrinkage, and ours do not
    shrunk = {(a, b): matrix[b, a] for b, a in np.argwhere(matrix)}
    assert ours.weights == pytest.approx(shrunk, abs=0.01)


@pytest.mark.parametrize("decimals", [0, 10])
def test_gaussian_data_gets_the_right_edges_and_no_direction(decimals):
    network = LinearGaussianNetwork({("a", "c"): 1, ("b", "c"): 1, ("c", "d"): 1})
    data = (5 * network.sample(2000, random_state=0)).round(decimals)
    with pytest.warns(UserWarning, match="cannot be told from Gaussian noise"):
        found = lingam(data)
    assert found == ges(data).skeleton()
    assert found.gaussian == set("abcd")
    assert found.weights == {}


@pytest.mark.thorough
@pytest.mark.parametrize("m", [50, 1000])
def test_arrows_on_gaussian_data_are_as_rare_as_alpha_says(m):
    network = LinearGaussianNetwork.random(Graph.random(5, 6, random_state=0), random_state=0)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        claims = sum(bool(lingam(network.sample(m, seed)).directed_edges) for seed in range(200))
    assert claims <= stats.binom.ppf(0.999, 200, 0.01)


@pytest.mark.parametrize("gaussian", "ab")
def test_one_gaussian_noise_is_allowed(gaussian):
    rng = np.random.default_rng(0)
    noise = {name: rng.uniform(-2, 2, 3000) for name in "ab"} | {gaussian: rng.normal(size=3000)}
    found = lingam({"a": noise["a"], "b": noise["a"] + noise["b"]})
    assert found == Graph([("a", "b")])
    assert found.gaussian == {gaussian}


def test_only_the_gaussian_part_loses_its_direction():
    rng = np.random.default_rng(0)
    network = LinearGaussianNetwork({("a", "b"): 1, ("b", "c"): 1})
    for _ in range(6):  # the order of b and c is a guess, so both orders occur
        noise = np.column_stack([rng.uniform(-2, 2, 3000), rng.normal(size=(3000, 2))])
        with pytest.warns(UserWarning, match="noise of 'b', 'c'"):
            assert lingam(with_noise(network, noise)) == Graph([("a", "b")], [("b", "c")])


def test_no_arrow_ends_in_a_category():
    rng = np.random.default_rng(0)
    dose = rng.laplace(size=2000)
    data = pd.DataFrame({"dose": dose, "ill": dose + rng.normal(size=2000) > 0})
    with pytest.warns(UserWarning, match="look like categories: 'ill'"):
        assert not lingam(data).parents("ill")
