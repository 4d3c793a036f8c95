import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_selection import RFE, f_classif
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

from fslib.filters import (
    CMIM,
    CRITERIA,
    GramSchmidt,
    Probe,
    Relief,
    ReliefF,
    Significant,
    bonferroni,
    false_discovery_rate,
    make_probes,
    null_distribution,
    p_values,
    score,
)
from tests.filters.helpers import mixed_data


def planted(rng, m=60, n=100, n_relevant=20, shift=1.0):
    y = np.arange(m) % 2
    X = rng.normal(size=(m, n))
    X[:, :n_relevant] += shift * y[:, None]
    return X, y


def test_worked_table(worked_table):
    assert p_values(*worked_table, "t_statistic") == pytest.approx([0.000866], abs=1e-6)
    assert p_values(*worked_table, "chi2") == pytest.approx([0.002197], abs=1e-6)


def test_tabulated_tests_agree_with_scipy(rng):
    X, y = mixed_data(0, m=61)
    pos, neg = X[y == 1], X[y == 0]
    assert_allclose(p_values(X, y), stats.ttest_ind(pos, neg).pvalue)
    assert_allclose(p_values(X, y, "t_statistic"), stats.ttest_ind(pos, neg).pvalue)
    assert_allclose(p_values(X, y, "welch_t"), stats.ttest_ind(pos, neg, equal_var=False).pvalue)
    for form in (X, sparse.csr_array(X)):
        assert_allclose(p_values(form, y, "auc"), stats.mannwhitneyu(pos, neg).pvalue)
    measured = rng.normal(size=61)
    assert_allclose(p_values(X, measured, "pearson"), [stats.pearsonr(x, measured)[1] for x in X.T])
    X, y = mixed_data(1, n_classes=3)
    assert_allclose(p_values(X, y), p_values(X, y, f_classif))
    each = [p_values(X, y == c, "t_statistic") for c in range(3)]
    assert_allclose(p_values(X, y, "t_statistic"), np.minimum(3 * np.min(each, axis=0), 1))
    tables = [stats.contingency.crosstab(x, y).count for x in X.T[:3]]
    for name, power in (("chi2", 1), ("mutual_information", 0)):
        expected = [stats.chi2_contingency(table, lambda_=power).pvalue for table in tables]
        assert_allclose(p_values(X[:, :3], y, name), expected)


@pytest.mark.parametrize("name", [name for name in CRITERIA if CRITERIA[name].test])
def test_tabulated_p_values_are_uniform_under_the_null(name, rng):
    X, y = rng.normal(size=(600, 1000)), rng.integers(2, size=600)
    assert stats.kstest(p_values(X, y, name, n_bins=5), "uniform").statistic < 0.06


@pytest.mark.parametrize("name", ["s2n", "auc", "pearson", "gain_ratio", "bi_normal_separation"])
def test_permutation_p_values_are_uniform_under_a_skewed_null(name, rng):
    X, y = rng.lognormal(size=(60, 1000)), rng.random(60) < 0.3
    p = p_values(X, y, name, method="permutation", n_permutations=199, random_state=0)
    if name == "bi_normal_separation":  # few distinct scores: ties may only make p too large
        assert all(np.mean(p <= level) <= level + 0.03 for level in (0.01, 0.05, 0.2, 0.5))
    else:
        assert stats.kstest(p, "uniform").statistic < 0.06


def test_permutations_approach_fishers_exact_test(worked_table):
    p = p_values(*worked_table, "true_positives", n_permutations=9999, random_state=0)
    assert p == pytest.approx([stats.hypergeom.sf(5, 20, 8, 7)], abs=0.002)


@pytest.mark.parametrize("name", ["s2n", "auc", "f_statistic", "chi2", "f_measure"])
def test_the_shortcut_equals_scoring_each_shuffle_afresh(name):
    X, y = mixed_data(2, n_classes=3)
    options = {"n_permutations": 15, "random_state": 1}
    null = null_distribution(X, y, lambda X, y: score(X, y, name), **options)
    assert_allclose(null_distribution(sparse.csr_array(X), y, name, **options), null, atol=1e-12)
    reached = np.sum(null >= score(X, y, name) - 1e-10, axis=0)
    assert_allclose(p_values(X, y, name, method="permutation", **options), (1 + reached) / 16)


def test_corrections_agree_with_scipy(rng):
    p = np.round(rng.random(200) ** 3, 3)
    assert_allclose(false_discovery_rate(p), stats.false_discovery_control(p))
    assert_allclose(
        false_discovery_rate(p, dependent=True), stats.false_discovery_control(p, method="by")
    )
    assert_allclose(bonferroni([0.001, 0.2, 0.3, 0]), [0.004, 0.8, 1, 0])
    with pytest.raises(ValueError, match="column 1 is nan"):
        bonferroni([0.1, np.nan])


@pytest.mark.slow
def test_the_error_rates_hold_over_repeated_draws(rng):
    false, kept = np.zeros((2, 3, 200))
    for draw in range(200):
        X, y = planted(rng)
        selectors = (
            Significant(alpha=0.2),
            Probe("t_statistic", n_probes=300, max_fdr=0.2, random_state=draw),
            Significant(alpha=0.2, correction="bonferroni"),
        )
        for i, selector in enumerate(selectors):
            support = selector.fit(X, y).support_
            false[i, draw], kept[i, draw] = support[20:].sum(), support.sum()
    # With 80% of the features irrelevant, theory gives 0.8 × 0.2.
    assert_allclose(np.mean(false / kept, axis=1)[:2], 0.16, atol=0.03)
    assert 0.07 < np.mean(false[2] > 0) < 0.2
    assert kept[0].mean() > kept[2].mean() > 10


def test_too_few_permutations_are_pointed_out(rng):
    X, y = planted(rng, shift=3)
    with pytest.warns(UserWarning, match="cannot give a p-value below 0.01"):
        Significant("s2n", correction="bonferroni", n_permutations=99).fit(X, y)
    with pytest.raises(ValueError, match="no tabulated test"):
        p_values(X, y, "s2n", method="tabulated")


def test_a_progress_bar_shows_on_request(worked_table, capsys):
    p_values(*worked_table, "s2n")
    assert not capsys.readouterr().err
    p_values(*worked_table, "s2n", progress=True)
    assert "100%" in capsys.readouterr().err


def test_probes_are_shuffled_copies_of_the_columns_that_vary():
    X = np.c_[np.arange(50), np.full(50, 3), np.arange(50) % 2 * -1]
    probes = make_probes(X, 6, random_state=0)
    assert sorted(probes.sum(axis=0)) == [-25] * 3 + [1225] * 3
    assert len(np.unique(probes, axis=1).T) == 6
    assert_array_equal(make_probes(sparse.csr_array(X), 6, random_state=0).toarray(), probes)


def test_probe_counts_ties_and_estimates_the_tabulated_p_value(rng):
    X, y = planted(rng, n=300)
    probe = Probe("t_statistic", n_probes=4000, random_state=0).fit(X, y)
    assert_allclose(probe.p_values_, p_values(X, y), atol=0.03)
    assert_array_equal(probe.support_, stats.false_discovery_control(probe.p_values_) <= 0.05)
    probe = Probe("true_positives", n_probes=100, max_p_value=0.1, random_state=0).fit(X, y)
    assert_allclose(probe.p_values_, (probe.probe_scores_ >= probe.scores_[:, None]).mean(axis=1))
    assert_array_equal(probe.support_, probe.p_values_ <= 0.1)


@pytest.mark.parametrize(
    "ranker",
    [
        Relief(),
        ReliefF(),
        CMIM(n_bins=2),
        GramSchmidt(20),
        f_classif,
        LogisticRegression(),
        RFE(LogisticRegression(), n_features_to_select=1),
        ExtraTreesClassifier(20),
    ],
    ids=lambda ranker: type(ranker).__name__,
)
def test_probe_takes_any_ranker(ranker, rng):
    X, y = planted(rng, m=200, n=15, n_relevant=3, shift=1.5)
    probe = Probe(ranker, n_probes=30, max_p_value=0, random_state=0).fit(X, y)
    assert probe.support_[:3].all()
    assert probe.support_[3:].sum() <= 3
    assert_array_equal(probe.scores_.copy(), probe.fit(X, y).scores_)


def test_probe_refuses_an_estimator_that_ranks_nothing(rng):
    with pytest.raises(ValueError, match="KNeighborsClassifier does so in none of"):
        Probe(KNeighborsClassifier(), n_probes=5).fit(*planted(rng))


@pytest.mark.parametrize("selector", [Probe(random_state=0), GramSchmidt()], ids=repr)
def test_the_default_stopping_rules_keep_no_noise_from_wide_data(selector):
    y, kept = np.repeat([-1, 1], 30), []
    for seed in range(5):
        X = np.random.default_rng(seed).normal(size=(60, 6000))
        kept.append(selector.fit(X, y).support_.sum())
    assert sum(kept) <= 1  # each table has a chance of about 5% to let one in


@pytest.mark.parametrize(
    "selector",
    [Probe(random_state=0), Probe(together=True, random_state=0), GramSchmidt()],
    ids=repr,
)
def test_the_default_stopping_rules_find_a_few_features_in_wide_data(selector):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 4000))
    y = X[:, :3].sum(axis=1) + rng.normal(size=200) > 0
    kept = set(selector.fit(X, y).get_support(indices=True))
    assert {0, 1, 2} <= kept and len(kept) <= 4


@pytest.mark.parametrize("values", ["bits", "counts", "mostly ones"])
@pytest.mark.parametrize("target", ["two classes", "three classes", "a skewed quantity"])
def test_rare_noise_is_not_significant(values, target, rng):
    present = rng.random((400, 3000)) < rng.choice([0.005, 0.02, 0.1], size=3000)
    X = {"bits": present, "counts": present * rng.geometric(0.3, present.shape)}.get(
        values, ~present
    )
    y = {
        "two classes": np.repeat([0, 1], [360, 40]),
        "three classes": np.repeat([0, 1, 2], [340, 30, 30]),
        "a skewed quantity": np.sort(rng.lognormal(size=400)),
    }[target]
    X = X.astype(float)
    X[:, 0] = np.arange(400) >= 385  # rare, and relevant
    kept = Significant().fit(X, y)
    assert kept.support_[0] and kept.support_.sum() <= 2
    assert Significant(method="tabulated").fit(X, y).support_.sum() > kept.support_.sum()
    assert_allclose(p_values(sparse.csr_array(X), y), kept.p_values_, rtol=1e-6)


def test_a_rare_feature_gets_fisher_s_exact_p_value():
    x, y = np.arange(400)[:, None] >= 398, np.repeat([0, 1], [380, 20])
    assert p_values(x, y)[0] == pytest.approx(2 * 20 / 400 * 19 / 399)
