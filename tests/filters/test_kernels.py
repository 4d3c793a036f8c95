"""HSIC and HSIC Lasso, against the formula with whole kernel matrices and against planted truth."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import scale

from fslib.filters import HSICLasso, null_distribution, p_values, plain, score


def curved(m, n, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(m, n))
    return X, np.abs(2 * X[:, 2]) + np.sin(2 * X[:, 4]) + 0.2 * rng.normal(size=m)


def test_plain_hsic_is_the_trace_formula():
    X, y = curved(30, 5)
    K, L = (rbf_kernel(scale(v)[:, None], gamma=0.5) for v in (X[:, 2], y))
    H = np.eye(30) - 1 / 30
    assert plain.hsic(X[:, 2], y, classes=False) == pytest.approx(np.trace(K @ H @ L @ H) / 900)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("classes", [True, False])
def test_hsic_is_exact_with_outliers_offsets_and_zeros(form, classes):
    X, y = curved(300, 6)
    X[0, 0], X[:, 1], X[:, 3], y[5] = 1e4, X[:, 1] > 2, np.round(1e3 * X[:, 3]) + 2**30, 40
    X[7, 3], X[8, 5] = 0, -1e9  # in column 3, it is the zero that is wild
    y = np.digitize(y, [1, 2]) if classes else y
    found = score(form(X), y, "hsic")
    X[0, 0], X[7, 3], X[8, 5] = np.sort(X[:, 0])[-2], np.sort(X[:, 3])[1], np.sort(X[:, 5])[1]
    y[5] = np.sort(y)[-2]
    expected = [plain.hsic(x - x.min(), y, classes) for x in X.T]
    assert_allclose(found, expected, rtol=1e-6, atol=1e-14)


@pytest.mark.parametrize("place", ["feature", "target"])
def test_one_wild_value_hardly_changes_hsic(place):
    X, y = curved(200, 40)
    clean = score(X, y, "hsic")
    (X[:, 2] if place == "feature" else y)[0] = 1e4
    assert_allclose(score(X, y, "hsic")[[2, 4]], clean[[2, 4]], rtol=0.1)


def test_hsic_under_permutations():
    X, y = curved(80, 6)
    order = np.random.RandomState(0).permutation(80)
    null = null_distribution(X, y, "hsic", n_permutations=3, random_state=0)
    assert_allclose(null[0], score(X, y[order], "hsic"))
    p = p_values(X, y, "hsic", n_permutations=199, random_state=0)
    assert np.flatnonzero(p < 0.01).tolist() == [2, 4]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("classes", [True, False])
def test_hsic_lasso_is_its_plain_function(seed, classes):
    X, y = curved(50, 20, seed)
    X[:, 10:] += 2 * X[:, :10]
    y = np.digitize(y, [1, 2]) if classes else y
    fitted = HSICLasso(6, block_size=None).fit(X, y)
    picks = fitted.order_[: np.count_nonzero(fitted.weights_)]
    assert picks.tolist() == plain.hsic_lasso(X, y, 6, classes)


def test_hsic_lasso_skips_copies_and_constants_and_survives_a_wild_value():
    X, y = curved(210, 40)
    X[:, 0], X[:, 7], X[:, 8], X[3, 4] = 1, 5 - 3 * X[:, 2], X[:, 2], 1e9
    frame = pd.DataFrame(X).add_prefix("c")
    assert HSICLasso(2).fit(frame, y).get_feature_names_out().tolist() == ["c2", "c4"]
    assert not HSICLasso(10).fit(X, y).weights_[[0, 7, 8]].any()


def test_a_wild_target_value_does_not_hide_the_features():
    X, y = curved(200, 40)
    y[0] = 1e6
    assert HSICLasso(2).fit(X, y).get_support(indices=True).tolist() == [2, 4]


def test_hsic_lasso_is_the_same_when_the_kernels_do_not_fit_in_memory(monkeypatch):
    X, y = curved(100, 120)
    X[:, 60:] = X[:, [2]] + 0.3 * X[:, 60:]  # the most relevant features are all alike
    whole = HSICLasso(8).fit(X, y)
    monkeypatch.setattr("fslib.filters._kernels.hsic_lasso.STORED", 60_000)
    in_pieces = HSICLasso(8).fit(sparse.csr_array(X), y)
    assert_array_equal(in_pieces.support_, whole.support_)
    assert_allclose(in_pieces.weights_, whole.weights_, atol=1e-4)


def test_too_large_a_block_is_refused():
    with pytest.raises(ValueError, match="block_size to at most 2,000"):
        HSICLasso(1, block_size=None).fit(*curved(2001, 5))
