import itertools
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from sklearn import feature_selection, metrics

from fslib.filters import CRITERIA, Rank, Weigh, discretize, group_correlation, s2n, score
from tests.filters.criteria_table import PAGE, renewed
from tests.filters.helpers import mixed_data

WORKED = {
    "bayesian_accuracy": 0.85,
    "bayesian_relevance": 0.625,
    "balanced_accuracy": 0.833333,
    "bi_normal_separation": 2.057484,
    "f_measure": 0.8,
    "odds_ratio": 33,
    "means_separation": 0.939764,
    "s2n": 0.939764,
    "fisher": 1.684211,
    "t_statistic": 3.986183,
    "welch_t": 3.629941,
    "pearson": 0.684737,
    "group_correlation": 0.684737,
    "fisher_regression": 3.986183**2 / 18,
    "f_statistic": 3.986183**2,
    "chi2": 9.377289,
    "relief": 0.487179,
    "separability_split_value": 133,
    "kolmogorov_distance": 0.64,
    "bayesian_measure": 0.745055,
    "gini": 0.225055,
    "kullback_leibler": 0.361267,
    "jeffreys_matusita": 0.136410,
    "value_difference_metric": 0.989253,
    "mutual_information": 0.361267,
    "gain_ratio": 0.386767,
    "symmetrical_uncertainty": 0.379279,
    "j_measure": 0.226341,
    "weight_of_evidence": 2.327879,
    "mdl": 0.271746,
    "auc": 0.833333,
    "true_positives": 6,
    # Two kernel values, 1 and exp(−1 / 2σ²), and the squared gap between the classes' shares of 1.
    "hsic": 2 * (1 - math.exp(-0.5 / (0.35 * 0.65))) * (8 * 12 / 20) * (6 / 8 - 1 / 12) ** 2 / 400,
}


@pytest.mark.parametrize("name", CRITERIA)
def test_worked_table(name, worked_table):
    X, y = worked_table
    for form in (X, sparse.csr_array(X), 7.5 * X):
        assert score(form, y, name) == pytest.approx([WORKED[name]], abs=1e-6, rel=1e-6)


def columns(function, X):
    return [function(x) for x in X.T]


def test_moments_agree_with_scipy_and_scikit_learn():
    X, y = mixed_data(0, m=61)
    pos, neg = X[y == 1], X[y == 0]
    expected = {
        "t_statistic": stats.ttest_ind(pos, neg).statistic,
        "welch_t": stats.ttest_ind(pos, neg, equal_var=False).statistic,
        "pearson": feature_selection.r_regression(X, y),
        "auc": columns(lambda x: metrics.roc_auc_score(y, x), X),
        "s2n": (pos.mean(0) - neg.mean(0)) / (pos.std(0) + neg.std(0)),
    }
    for name, values in expected.items():
        assert_allclose(score(X, y, name, signed=True), values, rtol=1e-8)
        middle = 0.5 * (name == "auc")
        assert_allclose(score(X, y, name), middle + np.abs(np.subtract(values, middle)), rtol=1e-8)


def test_f_is_anova_for_classes_and_regression_for_a_measurement(rng):
    X, y = mixed_data(1, n_classes=4)
    anova = feature_selection.f_classif(X, y)[0]
    assert_allclose(score(X, y, "f_statistic"), anova)
    assert_allclose(score(X, y, "pearson", target="classes") ** 2, 1 / (1 + 56 / 3 / anova))
    assert_allclose(score(X, y, "pearson", signed=True), feature_selection.r_regression(X, y))
    measured = X[:, 3] + rng.normal(size=60)
    assert_allclose(
        score(X, measured, "f_statistic"), feature_selection.f_regression(X, measured)[0]
    )


@pytest.mark.parametrize("n_levels", [4, 10, 40])
def test_counts_agree_with_scipy_and_scikit_learn(n_levels, rng):
    X, y = rng.integers(n_levels, size=(300, 4)) * 3 - 6, rng.integers(3, size=300)
    expected = {
        "chi2": lambda x: stats.chi2_contingency(stats.contingency.crosstab(x, y).count)[0],
        "mutual_information": lambda x: metrics.mutual_info_score(x, y) / np.log(2),
        "symmetrical_uncertainty": lambda x: metrics.normalized_mutual_info_score(x, y),
        "gain_ratio": lambda x: metrics.homogeneity_score(x, y),
    }
    for name, function in expected.items():
        ours = score(X, y, name, n_bins=10 if n_levels <= 10 else None)
        assert_allclose(ours, columns(function, X), rtol=1e-9)


def test_binary_rules_agree_with_scipy_and_scikit_learn(rng):
    X, y = rng.integers(2, size=(80, 6)), rng.integers(2, size=80)
    expected = {
        "balanced_accuracy": lambda x: metrics.balanced_accuracy_score(y, x),
        "f_measure": lambda x: metrics.f1_score(y, x),
        "odds_ratio": lambda x: stats.fisher_exact(metrics.confusion_matrix(y, x)).statistic,
    }
    for name, function in expected.items():
        assert_allclose(score(X, y, name, signed=True), columns(function, X))
    odds = score(X, y, "odds_ratio", signed=True)
    assert_allclose(score(X, y, "odds_ratio"), np.maximum(odds, 1 / odds))


def test_rarer_criteria_follow_their_definitions_on_a_larger_table():
    table = np.array([[5, 1, 2], [1, 7, 3], [2, 2, 9], [4, 3, 1]])
    x, y = np.repeat(np.indices(table.shape).reshape(2, -1), table.ravel(), axis=1)
    p, given = table / len(x), table / table.sum(axis=1, keepdims=True)
    p_y, q = p.sum(axis=0), np.outer(p.sum(axis=1), p.sum(axis=0))
    differs, unlike = x[:, None] != x, y[:, None] != y

    def length(counts):
        orders = math.factorial(sum(counts)) // math.prod(map(math.factorial, counts))
        return math.log2(orders * math.comb(sum(counts) + 2, 2))

    def split(cut):
        low = x < cut
        return (
            2 * unlike[low][:, ~low].sum()
            - np.minimum(table[:cut].sum(0), table[cut:].sum(0)).sum()
        )

    expected = {
        "bayesian_accuracy": (5 + 7 + 9 + 4) / 40,
        "relief": differs[unlike].mean() - differs[~unlike].mean(),
        "bayesian_measure": np.sum(p * given),
        "gini": np.sum(p * given) - p_y @ p_y,
        "separability_split_value": max(map(split, (1, 2, 3))),
        "kolmogorov_distance": np.abs(p - q).sum(),
        "jeffreys_matusita": 2 - 2 * np.sqrt(p * q).sum(),
        "value_difference_metric": sum(
            np.sum((a - b) ** 2) for a, b in itertools.combinations(given, 2)
        ),
        "j_measure": max(row.sum() * stats.entropy(row, p_y, base=2) for row in p),
        "weight_of_evidence": np.sum(q * np.abs(np.log2(given / (1 - given) * (1 - p_y) / p_y))),
        "mdl": (length(table.sum(axis=0).tolist()) - sum(map(length, table.tolist()))) / 40,
    }
    for name, value in expected.items():
        assert score(2 * x[:, None], y, name) == pytest.approx([value]), (
            name
        )  # empty levels between


@pytest.mark.parametrize("name", ["s2n", "t_statistic", "auc", "balanced_accuracy", "odds_ratio"])
def test_several_classes_take_the_best_one_against_the_rest(name):
    X, y = mixed_data(2, n_classes=3)
    each = [score(X, y == c, name) for c in range(3)]
    assert_allclose(score(X, y, name), np.max(each, axis=0))
    assert_allclose(score(X, y, name, pos_label=2), each[2])


def test_the_positive_class_is_one_or_else_the_rarer(worked_table):
    X, y = worked_table
    assert score(X, -y, "true_positives") == [1]
    assert score(X, np.where(y > 0, "active", "inert"), "true_positives") == [6]
    assert score(X, y, "true_positives", pos_label=-1) == [1]
    assert score(X, np.where(y > 0, "active", "inert"), "pearson", signed=True) > 0
    with pytest.raises(ValueError, match="pos_label='x' is not a label"):
        score(X, y, "f_measure", pos_label="x")


def test_bins_have_equal_frequencies_and_keep_ties_together(rng):
    assert_array_equal(np.bincount(discretize(rng.exponential(size=(100, 1)), 4).ravel()), [25] * 4)
    rare = np.r_[np.zeros(80), np.arange(1, 21)][:, None]
    assert_array_equal(discretize(rare, 2), rare > 0)
    X, y = mixed_data(3)
    codes = discretize(X, 5)
    assert_allclose(score(X, y, "chi2", n_bins=5), score(codes, y, "chi2", n_bins=None))
    assert not np.ptp(discretize(sparse.csr_array(X), 5).toarray() - codes, axis=0).any()


def test_a_continuous_target_is_binned_or_refused(rng):
    X = rng.normal(size=(200, 3))
    y = X[:, 1] ** 2
    bins = discretize(y[:, None])[:, 0]
    assert_allclose(score(X, y, "mutual_information"), score(X, bins, "mutual_information"))
    for measured in (y, np.round(100 * y).astype(int)):
        with pytest.raises(ValueError, match="s2n compares classes, but y looks continuous"):
            s2n(X, measured)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("name", ["s2n", "pearson", "auc", "chi2"])
def test_units_do_not_matter(name, form):
    X, y = mixed_data(4)
    X = np.round(X * 64)
    for changed in (X + 1e12, X * 1e200, X * 1e-200):
        assert_allclose(score(form(changed), y, name), score(X, y, name), rtol=1e-9)


@pytest.mark.parametrize("name", ["s2n", "fisher", "t_statistic", "welch_t", "f_statistic"])
def test_a_noiseless_split_is_infinitely_good(name):
    y = np.arange(21) % 2
    assert score(np.where(y, 0.1, 0.7)[:, None], y, name) == [np.inf]


def test_group_correlation_follows_its_formula(worked_table):
    X, y = mixed_data(5)
    r = np.abs(np.corrcoef(np.c_[X, y].T))
    r_xy, r_xx = r[-1, :-1].mean(), r[:-1, :-1][np.triu_indices(7, 1)].mean()
    for form in (X, sparse.csr_array(X)):
        assert group_correlation(form, y) == pytest.approx(7 * r_xy / np.sqrt(7 + 42 * r_xx))
    x, y = worked_table
    assert group_correlation(np.tile(x, 3), y) == pytest.approx(0.684737, abs=1e-6)


@pytest.mark.parametrize("name", ["s2n", "auc", "mutual_information", "f_measure"])
def test_blocks_join_up(name, rng):
    X, y = mixed_data(6, m=2100)
    picks = rng.integers(7, size=520)  # more than one block
    assert_allclose(score(X[:, picks], y, name), score(X, y, name)[picks])


def test_rank_keeps_a_count_a_share_or_those_above_a_score():
    X, y = mixed_data(0)
    order = np.argsort(-s2n(X, y))
    third = s2n(X, y)[order[2]]
    for options, count in [
        ({}, 3),
        ({"n_features_to_select": 0.7}, 5),
        ({"min_score": third}, 2),
        ({"min_score": 0, "n_features_to_select": 4}, 4),
    ]:
        assert_array_equal(Rank(**options).fit(X, y).get_support(True), np.sort(order[:count]))


@pytest.mark.filterwarnings("ignore:Features .* are constant", "ignore:invalid value")
def test_a_function_can_be_the_criterion():
    X, y = mixed_data(0)
    X[:, 2] = 0
    assert_allclose(
        Rank(feature_selection.f_classif).fit(X, y).scores_, score(X, y, "f_statistic"), atol=1e-9
    )
    with pytest.raises(ValueError, match="one number for each of the 7 features"):
        score(X, y, lambda X, y: 1.0)
    with pytest.raises(ValueError, match="NaN for column 0"):
        score(X, y, lambda X, y: np.full(7, np.nan))


def test_a_misspelt_name_gets_a_suggestion(worked_table):
    with pytest.raises(ValueError, match="Did you mean 'pearson'"):
        score(*worked_table, "Pearsons")


def test_weigh_scales_by_a_power_of_the_score():
    X, y = mixed_data(0)
    expected = X * (s2n(X, y) / s2n(X, y).max()) ** 2
    assert_allclose(Weigh(power=2).fit_transform(X, y), expected)
    assert_allclose(Weigh(power=2).fit_transform(sparse.csr_array(X), y).toarray(), expected)


def test_the_manual_shows_the_current_table():
    page = PAGE.read_text(encoding="utf-8")
    assert page == renewed(page), "run: python -m tests.filters.criteria_table"
