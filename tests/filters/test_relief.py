import numpy as np
import pandas as pd
import pytest
import skrebate
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from fslib.filters import Rank, Relief, ReliefF, Simba, plain
from tests.filters.helpers import mixed_data, neighbour_mean, plain_misses_and_hits


def example(kind, rng):
    if kind == "mixed":
        return mixed_data(0, n_classes=3)
    if kind == "small classes":
        return rng.normal(size=(30, 4)), np.repeat([0, 1, 2, 3], [1, 2, 3, 24])
    if kind == "many ties":
        return rng.integers(3, size=(80, 3)) / 10, rng.integers(2, size=80)
    if kind == "bits":
        return (rng.random((80, 12)) < 0.2) * 1.0, rng.integers(2, size=80)
    if kind == "bits, several blocks":
        return (rng.random((1100, 20)) < 0.2) * 1.0, rng.integers(2, size=1100)
    if kind == "rounded, several blocks":
        return rng.normal(size=(1101, 20)), rng.integers(2, size=1101)
    if kind == "rounded, ties":
        return rng.integers(5, size=(520, 17)), rng.integers(3, size=520)
    X = rng.normal(size=(520, 17))
    X[0] = 2000  # squeezes all other values into a few rounding steps
    return X, rng.integers(2, size=520)


SMALL = ["mixed", "small classes", "many ties", "bits"]
LARGE = ["bits, several blocks", "rounded, several blocks", "rounded, ties", "rounded, outlier"]


@pytest.mark.parametrize("kind", [*SMALL, "rounded, several blocks"])
def test_relief_is_the_plain_ratio_of_sums(kind, rng):
    X, y = example(kind, rng)
    misses, hits = plain_misses_and_hits(X, y, 4, power=2)
    added = np.zeros(X.shape[1])
    if kind == "mixed":  # measurements beside columns with few values
        few = np.array([len(set(column)) <= 10 for column in X.T])
        spread = np.abs(X - X.mean(axis=0)).mean(axis=0)
        usual = spread * np.median((hits / spread)[~few])
        added = (usual - hits) * few * (hits < 0.75 * usual)
    for form in (X, sparse.csr_array(X)):
        assert_allclose(Relief().fit(form, y).scores_, (misses + added) / (hits + added))


@pytest.mark.parametrize("kind", SMALL + LARGE)
def test_relieff_is_the_plain_difference(kind, rng):
    X, y = example(kind, rng)
    misses, hits = plain_misses_and_hits(X / np.ptp(X, axis=0), y, 10, power=1)
    for form in (X, sparse.csr_array(X)):
        assert_allclose(ReliefF().fit(form, y).scores_, misses - hits, atol=1e-12)


def test_relief_by_hand():
    # Each corner's hit is 1 away in the second feature; its miss is 3 and 0.5 away.
    X = [[0, 0], [0, 1], [3, 0.5], [3, 1.5]]
    assert_allclose(Relief(n_neighbors=1).fit(X, [0, 0, 1, 1]).scores_, [np.inf, 0.5])


def test_relieff_agrees_with_skrebate(rng):
    X = rng.normal(size=(60, 5))
    y = (X[:, 0] * X[:, 1] > 0).astype(int)
    assert_allclose(
        ReliefF().fit(X, y).scores_,
        skrebate.ReliefF(n_neighbors=10).fit(X, y).feature_importances_,
        atol=1e-9,
    )


def test_categories_differ_by_one(rng):
    X, y = np.c_[rng.integers(4, size=(50, 2)), rng.random(50)], rng.integers(2, size=50)

    def differ(X, x):
        return np.c_[X[:, :2] != x[:2], np.abs(X[:, 2] - x[2]) / np.ptp(X[:, 2])]

    misses, hits = plain_misses_and_hits(X, y, 10, 1, differ)
    frame = pd.DataFrame(X, columns=list("abc"))
    for form, marked in (
        (frame, ["a", "b"]),
        (X, [True, True, False]),
        (sparse.csr_array(X), [0, 1]),
    ):
        assert_allclose(ReliefF(categorical=marked).fit(form, y).scores_, misses - hits)
    with pytest.raises(ValueError, match=r"categorical must be.*got \['z'\]"):
        ReliefF(categorical=["z"]).fit(frame, y)


def test_relieff_for_regression_follows_the_published_formula(rng):
    X = rng.normal(size=(70, 4))
    y = X[:, 0] * X[:, 2]
    Z, m, sums = X / np.ptp(X, axis=0), 70, 0
    for i in range(m):
        dx, dy = np.delete(np.abs(Z - Z[i]), i, axis=0), np.delete(np.abs(y - y[i]), i) / np.ptp(y)
        sums += neighbour_mean(np.c_[dy, dx, dx * dy[:, None]], dx.sum(axis=1), 10)
    n_dc, n_da, n_both = sums[0], sums[1:5], sums[5:]
    assert_allclose(ReliefF().fit(X, y).scores_, n_both / n_dc - (n_da - n_both) / (m - n_dc))
    for selector in (Relief(), Simba()):
        with pytest.raises(ValueError, match=r"looks continuous.*Use ReliefF"):
            selector.fit(X, y)


@pytest.mark.parametrize("most_kept", [2**23, 5000])
@pytest.mark.parametrize(("m", "k"), [(513, 3), (640, 300), (2200, 10)])
def test_strips_and_shortlists_give_the_result_without_rounding(m, k, most_kept, rng, monkeypatch):
    monkeypatch.setattr("fslib.filters._relief.rounded.MOST_KEPT", most_kept)
    monkeypatch.setattr("fslib.filters._relief.rounded.MOST_AT_ONCE", 0)
    X = rng.normal(size=(m, 18))
    for y in (rng.choice(3, size=m, p=[0.02, 0.38, 0.6]), X[:, 0] * X[:, 1]):
        unrounded = ReliefF(n_neighbors=k).fit(sparse.csr_array(X), y).scores_
        assert_allclose(ReliefF(n_neighbors=k).fit(X, y).scores_, unrounded, atol=1e-12)


@pytest.mark.parametrize("selector", [Relief(2), ReliefF(2)], ids=repr)
def test_a_rare_class_does_not_make_noise_of_another_shape_look_relevant(selector, rng):
    y = rng.permutation(800) < 40
    X = np.c_[rng.random((800, 2)), rng.normal(size=(800, 4))]
    X[:, [3, 4]] += 1.5 * y[:, None]
    X[:, :2] *= 3.5  # uniform noise, with the variance of the others
    assert_array_equal(selector.fit(X, y).get_support(True), [3, 4])


def test_a_column_of_unix_times_does_not_hide_xor_from_relief(rng):
    X = rng.normal(size=(300, 6))
    y = X[:, 2] * X[:, 4] > 0
    assert not Relief(2).fit(X, y).standardized_
    X[:, :2] = 1.7e9 + 1.6e8 * rng.random((300, 2))
    expected = plain.relief(X / X.std(axis=0), y)
    for form in (X, sparse.csr_array(X)):
        assert_allclose(Relief(2).fit(form, y).scores_, expected)
    assert_array_equal(Relief(2).fit(X, y).get_support(True), [2, 4])
    assert_allclose(Relief(standardize=False).fit(X, y).scores_, plain.relief(X, y), rtol=1e-6)


@pytest.mark.parametrize("selector", [Relief(2), ReliefF(2), Simba(2, random_state=0)], ids=repr)
def test_xor_is_found_where_a_ranking_fails(selector, rng):
    X = rng.uniform(-1, 1, size=(400, 12))
    y = X[:, 3] * X[:, 8] > 0
    assert_array_equal(selector.fit(X, y).get_support(True), [3, 8])
    assert Rank("s2n", 2).fit(X, y).get_support(True).tolist() != [3, 8]


@pytest.mark.parametrize("levels", [2, 3, 5])
@pytest.mark.parametrize("width", [1, 5])
def test_noise_with_few_values_does_not_beat_useful_features(levels, width):
    """Two useful measurements and one useful yes-or-no column, among noise of both kinds."""
    right = 0
    for seed in range(100, 110):
        rng = np.random.default_rng(seed)
        y = rng.integers(2, size=300)
        measured, few = rng.normal(size=(300, 5)), rng.integers(levels, size=(300, 3))
        measured[:, :2] += 1.2 * y[:, None]
        useful = np.where(rng.random(300) < 0.8, y, 1 - y)
        X = np.column_stack([measured, width * few / few.std(axis=0)])
        right += set(Relief(2).fit(X, y).get_support(True)) == {0, 1}
        right += set(Relief(3).fit(np.column_stack([X, useful]), y).get_support(True)) == {0, 1, 8}
    assert right >= 18
