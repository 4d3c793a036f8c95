"""Knockoffs: the sampler's covariance, the plain steps, and the FDR over repeated draws."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg, optimize, sparse
from sklearn.preprocessing import scale

from fslib.filters import Knockoffs, plain
from fslib.filters._significance import knockoff_sampler


def correlation(n, rho):
    return linalg.toeplitz(rho ** np.arange(n))


def planted(seed, m=200, n=60, rho=0.5, change=np.asarray, k=15):
    """Neighbouring features are correlated, and k features at random places decide y."""
    rng = np.random.default_rng(seed)
    X = scale(change(rng.normal(size=(m, n)) @ np.linalg.cholesky(correlation(n, rho)).T))
    truth = rng.permutation(n) < k
    return X, X @ (truth * rng.choice([-1, 1], n)) + 1.5 * rng.normal(size=m), truth


def test_features_and_knockoffs_have_the_promised_covariance(rng):
    C, s = correlation(4, 0.6), np.array([0.5, 0.2, 0.3, 0.4])
    X = rng.multivariate_normal(np.zeros(4), C, size=100_000)
    twins = plain.gaussian_knockoffs(X, C, s, rng.normal(size=X.shape))
    between = C - np.diag(s)
    assert_allclose(np.cov(X.T, twins.T), np.block([[C, between], [between, C]]), atol=0.02)


def test_newton_finds_the_minimum_of_the_mvr_cost():
    C = correlation(4, 0.8)

    def cost(s):
        joint = np.block([[C, C - np.diag(s)], [C - np.diag(s), C]])
        eigenvalues = np.linalg.eigvalsh(joint)
        return np.sum(1 / eigenvalues) if eigenvalues[0] > 0 else np.inf

    best = optimize.minimize(cost, np.full(4, 0.1), method="Nelder-Mead").x
    assert_allclose(knockoff_sampler.least_reconstructable(C), best, rtol=0.01)


@pytest.mark.parametrize("shape", [(20, 50), (50, 20)])
def test_the_sampler_for_many_features_is_the_plain_formula(shape, monkeypatch):
    monkeypatch.setattr(knockoff_sampler, "MOST_SEPARATE", 0)
    (m, n), Z = shape, planted(0, *shape)[0]
    delta = knockoff_sampler.shrinkage(Z)
    inverse = np.linalg.inv((1 - delta) * Z.T @ Z / m + delta * np.eye(n))
    mean = knockoff_sampler.estimated_knockoffs(Z, np.zeros(shape))
    s = (Z - mean)[0, 0] / (Z @ inverse)[0, 0]
    assert_allclose(mean, Z - s * Z @ inverse, atol=1e-10)
    rows = knockoff_sampler.estimated_knockoffs(Z, np.eye(m, n)) - mean
    expected = 2 * s * np.eye(n) - s**2 * inverse
    assert_allclose((rows @ rows.T)[:20, :20], expected[:20, :20], atol=1e-10)


def test_the_threshold_by_hand():
    W = np.array([9, 8, 7, 6, 5, -4, 3, 2, -1.5, -1, 0])
    assert [plain.knockoff_threshold(W, fdr) for fdr in (0.1, 0.2, 0.3)] == [np.inf, 5, 2]


def test_the_selector_is_its_plain_functions():
    X, y, _ = planted(0)
    noise = np.random.default_rng(1).normal(size=X.shape)  # not the seed of the data
    twins = scale(plain.gaussian_knockoffs(X, correlation(60, 0.5), np.full(60, 0.4), noise))
    fitted = Knockoffs(random_state=0).fit(X, y, knockoffs=twins)
    W = plain.knockoff_statistics(X, twins, scale(y), fitted.penalties_[0])
    assert_allclose(fitted.scores_, W, atol=1e-4)
    assert_array_equal(fitted.support_, plain.knockoff_threshold(W, 0.1) <= W)
    assert fitted.support_.sum() >= 15


SETTINGS = {
    "known covariance": ({}, {"covariance": correlation(60, 0.5)}, np.asarray, 0.9),
    "estimated covariance": ({}, {}, np.asarray, 0.9),
    "two classes": ({"m": 400}, {}, np.sign, 0.8),
    "three classes": ({"m": 400}, {}, lambda y: np.digitize(y, [-2, 2]), 0.8),
    "strong correlations": ({"rho": 0.85, "m": 300}, {}, np.asarray, 0.6),
    "more features than rows": ({"m": 150, "n": 200}, {}, np.asarray, 0.6),
    "skewed features": ({"change": np.exp, "m": 300}, {}, np.asarray, 0.8),
    "binary features": ({"change": lambda X: 1.0 * (X > 1)}, {}, np.asarray, 0.8),
    "nothing to find": ({"k": 0}, {}, np.asarray, 0),
}


IN_CI = ["estimated covariance", "two classes", "more features than rows", "nothing to find"]


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(n, marks=pytest.mark.thorough if n in IN_CI else pytest.mark.release)
        for n in SETTINGS
    ],
)
def test_the_fdr_holds_with_useful_power(name):
    data, options, observe, least_power = SETTINGS[name]
    false_shares, powers = [], []
    for seed in range(60):
        X, y, truth = planted(seed, **data)
        kept = Knockoffs(0.1, random_state=seed, **options).fit(X, observe(y)).support_
        false_shares.append(np.sum(kept & ~truth) / max(1, kept.sum()))
        powers.append(np.sum(kept & truth) / 15)
    error = np.std(false_shares) / np.sqrt(60)
    print(f"{name}: FDR {np.mean(false_shares):.3f} ± {error:.3f}, power {np.mean(powers):.2f}")
    assert np.mean(false_shares) <= 0.1 + 2 * error
    assert np.mean(powers) >= least_power


@pytest.mark.parametrize("generator", [np.random.RandomState, np.random.default_rng])
def test_the_seed_of_the_data_is_a_safe_seed(generator):
    X = generator(0).normal(size=(200, 40))
    assert Knockoffs(random_state=0).fit(X, X[:, :12].sum(axis=1)).support_[:12].all()


def test_wild_values_constants_copies_and_a_sum_of_columns():
    X, y, truth = planted(1, m=400)
    first, noise = np.flatnonzero(truth)[0], np.flatnonzero(~truth)
    X[0, truth], y[1] = 1e9, -1e9
    X = np.c_[X, np.ones(400), 3 - 2 * X[:, first], X[:, noise[:2]].sum(axis=1)]
    fitted = Knockoffs(random_state=0).fit(pd.DataFrame(X).add_prefix("c"), y)
    names = set(fitted.get_feature_names_out())
    assert {f"c{j}" for j in np.flatnonzero(truth)} <= names
    assert not names & {"c60", "c61"}
    assert len(names) <= 20


def test_too_few_features_for_the_fdr_give_an_empty_selection_and_the_reason():
    X, y, _ = planted(0, n=6, k=3)
    with pytest.warns(UserWarning, match="at least 1 / fdr = 10 features, but X has only 6"):
        assert not Knockoffs().fit(X, y).support_.any()
    with pytest.warns(UserWarning, match="only 0"):
        assert not Knockoffs().fit(np.ones_like(X), y).support_.any()


def test_refusals_name_the_cause():
    X, y, _ = planted(0)
    wide = sparse.csr_array((200, 200_000))
    for selector, features, target, message in [
        (Knockoffs(), X[:8], y[:8], "at least 10 rows"),
        (Knockoffs(), pd.DataFrame(X).rename(columns=str).assign(town="Bern"), y, "text.*'town'"),
        (Knockoffs(), X, np.ones(200), "1 class"),
        (Knockoffs(), wide, y, "too large"),
        (Knockoffs(fdr=10), X, y, "fdr must be"),
        (Knockoffs(covariance=np.eye(3)), X, y, r"shape \(60, 60\)"),
        (Knockoffs(covariance=np.cov(X[:30].T)), X, y, "positive definite"),
    ]:
        with pytest.raises(ValueError, match=message):
            selector.fit(features, target)
