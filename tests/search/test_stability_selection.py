"""Stability selection: the plain functions, the halves, and the bound over repeated draws."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from fslib.filters import Rank
from fslib.search import StabilitySelection, plain


def planted(seed, m=120, n=200, rho=0.0, strength=1.0):
    """The features 0, 10, 20 and 30 decide y. Neighbours have the correlation rho."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(m, n))
    for j in range(1, n):
        X[:, j] = rho * X[:, j - 1] + np.sqrt(1 - rho**2) * X[:, j]
    return X, strength * X[:, :40:10].sum(axis=1) + rng.normal(size=m)


@pytest.mark.parametrize(("rho", "observe"), [(0, np.asarray), (0.9, np.asarray), (0.7, np.sign)])
def test_the_selector_is_its_plain_functions(rho, observe):
    X, y = planted(0, m=61, n=40, rho=rho)
    y = observe(y)
    fitted = StabilitySelection(n_per_half=15, max_false=9, n_pairs=8, random_state=0).fit(X, y)
    for half, chosen in zip(fitted.halves_, fitted.supports_, strict=True):
        assert set(np.flatnonzero(chosen)) == set(plain.first_of_lasso(X[half], y[half], 15))
    expected = plain.stability_selection(
        X, y, lambda X, y: plain.first_of_lasso(X, y, 15), fitted.halves_, fitted.threshold_
    )
    assert fitted.get_support(indices=True).tolist() == expected
    assert fitted.bound_ == pytest.approx(15**2 / ((2 * fitted.threshold_ - 1) * 40))


def test_halves_are_complementary_and_share_out_each_class_and_no_group():
    X, y = planted(0, m=41)[0], np.repeat(["a", "b", "c"], [31, 8, 2])
    halves = StabilitySelection(random_state=0).fit(X, y).halves_
    assert not np.any(halves[::2] & halves[1::2])
    assert_array_equal(halves @ (y[:, None] == ["a", "b", "c"]).astype(int), [[15, 4, 1]] * 100)
    groups = np.arange(40) // 4
    halves = StabilitySelection(random_state=0).fit(X[:40], X[:40, 0], groups).halves_
    assert set(halves.reshape(100, 10, 4).sum(axis=2).ravel()) == {0, 4}


SETTINGS = {
    "a quantity": ({}, np.asarray, None, 0.95),
    "correlated features": ({"rho": 0.5}, np.asarray, None, 0.9),
    "two classes": ({"m": 200}, np.sign, None, 0.9),
    "three classes": ({"m": 200}, lambda y: np.digitize(y, [-1, 1]), None, 0.8),
    "a ranking": ({}, np.asarray, Rank("pearson", 10), 0.8),
    "nothing to find": ({"strength": 0}, np.asarray, None, 0),
}


@pytest.mark.thorough
@pytest.mark.parametrize("name", SETTINGS)
def test_the_bound_holds_with_useful_power(name):
    data, observe, selector, least_power = SETTINGS[name]
    false, powers = [], []
    for seed in range(30):
        X, y = planted(seed, **data)
        fitted = StabilitySelection(selector, n_pairs=15 if selector else 50, random_state=seed)
        fitted.fit(X, observe(y))
        found = fitted.support_[:40:10].sum() * data.get("strength", 1)
        false.append(fitted.support_.sum() - found)
        powers.append(found / 4)
        assert fitted.bound_ <= 1 + 1e-9
    print(f"{name}: {np.mean(false):.2f} false selections, power {np.mean(powers):.2f}")
    assert np.mean(false) <= 1
    assert np.mean(powers) >= least_power


def test_wild_values_constants_and_copies():
    X, y = planted(0)
    X[0, 10], y[1] = 1e9, -1e9
    X = np.c_[X, 3 - 2 * X[:, 20], np.ones((120, 500))]
    fitted = StabilitySelection(random_state=0).fit(pd.DataFrame(X).add_prefix("c"), y)
    assert fitted.get_feature_names_out().tolist() == ["c0", "c10", "c20", "c30"]
    assert fitted.n_per_half_ == 10  # as for 200 features: the others must not flatter the bound
    assert not StabilitySelection().fit(np.ones_like(X), y).support_.any()


def test_rare_binary_features_and_a_perfect_fit():
    X = planted(0)[0] > 1.3
    fitted = StabilitySelection(random_state=0).fit(X, X[:, 5] + 2.5 * X[:, 9])
    assert fitted.get_support(indices=True).tolist() == [5, 9]


def test_a_pipeline_as_the_selector_and_a_bound_that_it_cannot_meet():
    X, y = planted(0, n=40)
    X[0, 0] = np.nan
    selector = make_pipeline(SimpleImputer(), Rank("pearson", 10))
    with pytest.warns(UserWarning, match="chooses 10 of the 40 features.*3.12"):
        fitted = StabilitySelection(selector, n_pairs=5, random_state=0).fit(X, y)
    assert fitted.support_[::10].all()


def test_refusals_name_the_cause():
    X, y = planted(0)
    for options, features, target, message in [
        ({}, X[:8], y[:8], "at least 10 rows"),
        ({}, pd.DataFrame(X).rename(columns=str).assign(town="Bern"), y, "text.*'town'"),
        ({}, X, np.ones(120), "1 class"),
        ({}, X, np.arange(120) == 0, "too few examples"),
        ({"threshold": 0.5}, X, y, "above 0.5"),
        ({"selector": SimpleImputer()}, X, y, "no get_support"),
        ({"selector": Rank(), "n_per_half": 3}, X, y, "only to the default lasso"),
    ]:
        with pytest.raises(ValueError, match=message):
            StabilitySelection(**options).fit(features, target)


@pytest.mark.filterwarnings("ignore:No features were selected", "ignore:Each half chooses")
@pytest.mark.parametrize("selector", [None, Rank("f_statistic", 1)], ids=repr)
def test_check_estimator(selector):
    check_estimator(StabilitySelection(selector, n_pairs=3), on_skip=None)
