"""What must hold for every criterion and every selector, on ordinary and on awkward input."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from fslib import filters
from fslib.filters import CRITERIA, p_values, score
from tests.filters.helpers import mixed_data

SELECTORS = [
    filters.Rank("s2n", 3),
    filters.Rank("mutual_information", 3),
    filters.Significant(alpha=0.5),
    filters.Relief(3),
    filters.ReliefF(3),
    filters.CMIM(3),
    filters.MRMR(3),
    filters.GramSchmidt(3),
    filters.EliminateDistracters(3, method="normal"),
    filters.HSICLasso(3, block_size=None),
    filters.Simba(3, n_iter=30, random_state=0),
    filters.Probe(n_probes=30, max_p_value=0.5, random_state=0),
]
every_selector = pytest.mark.parametrize("selector", SELECTORS, ids=repr)
deterministic = pytest.mark.parametrize("selector", SELECTORS[:-2], ids=repr)
awkward = arrays(
    float,
    (14, 5),
    elements=st.sampled_from([0, 0, 0, 1, 1, -2, 0.1, 0.3, 7.5]),
    fill=st.sampled_from([0.0, 1.0]),
)


def fit(selector, X, y):
    return clone(selector).fit(X, y)


@pytest.mark.slow
@given(awkward, st.integers(2, 3), st.integers(0, 99))
def test_criteria_ignore_storage_order_and_label_names(X, n_classes, seed):
    rng = np.random.default_rng(seed)
    y, rows, columns = np.arange(14) % n_classes, rng.permutation(14), rng.permutation(5)
    for name, criterion in CRITERIA.items():
        scores = score(X, y, name, n_bins=3, target="classes")
        moved = score(
            sparse.csr_array(X[rows][:, columns]), y[rows], name, n_bins=3, target="classes"
        )
        assert not np.isnan(scores).any(), name
        assert_allclose(moved, scores[columns], atol=1e-10, err_msg=name)
        if criterion.symmetric:
            swapped = score(X, (y + 1) % n_classes, name, n_bins=3, target="classes")
            assert_allclose(swapped, scores, atol=1e-10, err_msg=name)


@pytest.mark.parametrize("selector", SELECTORS[3:5], ids=repr)
@given(awkward, st.integers(0, 99))
def test_tied_neighbours_do_not_let_the_row_order_in(selector, X, seed):
    y, rows = np.arange(14) % 2, np.random.default_rng(seed).permutation(14)
    selector = clone(selector).set_params(n_features_to_select=1.0)  # all scores may tie
    moved = fit(selector, sparse.csr_array(X[rows]), y[rows])
    assert_allclose(moved.scores_, fit(selector, X, y).scores_, atol=1e-10)


@deterministic
@settings(max_examples=5)
@given(st.integers(0, 999))
def test_selectors_ignore_order_and_swapped_labels(selector, seed):
    X, y = mixed_data(seed)
    rng = np.random.default_rng(seed)
    rows, columns = rng.permutation(60), rng.permutation(7)
    original, moved = fit(selector, X, y), fit(selector, X[rows][:, columns], 1 - y[rows])
    assert_allclose(moved.scores_, original.scores_[columns], atol=1e-10)


@every_selector
def test_every_form_of_the_same_data_gives_the_same_result(selector):
    X, y = mixed_data(0)
    X = np.round(4 * X).astype(int)
    expected = fit(selector, X.astype(float), y)
    entries = sparse.coo_array(X)
    halves = sparse.coo_array((np.tile(entries.data / 2, 2), np.tile(entries.coords, 2)), X.shape)
    stored_zeros = sparse.csr_matrix(X + 0.5)
    stored_zeros.data -= 0.5
    words = np.array(["no", "yes"], dtype=object)[y]
    forms = [
        X,
        X.astype(np.float32),
        X.tolist(),
        np.asfortranarray(X),
        pd.DataFrame(X).astype("Int64"),
        sparse.csc_array(X),
        halves,
        stored_zeros,
    ]
    targets = [
        y.astype(float),
        y.astype(object),
        y == 1,
        words,
        pd.Series(words, dtype="category"),
        y + 0.5,
    ]
    for data in [(form, y) for form in forms] + [(X, target) for target in targets]:
        fitted = fit(selector, *data)
        assert_allclose(fitted.scores_, expected.scores_, atol=1e-10)
        assert_array_equal(fitted.order_, expected.order_)
        assert_array_equal(fitted.support_, expected.support_)
    assert stored_zeros.nnz == X.size  # the caller's matrix is left alone


@pytest.mark.parametrize("name", CRITERIA)
def test_narrow_types_do_not_overflow_and_copies_tie(name):
    X, y = mixed_data(0)
    small = np.clip(60 * X, -128, 127).astype(np.int8)
    for narrow in (
        small,
        small.view(np.uint8),
        small > 0,
        sparse.csr_array(small),
        sparse.csr_array(small > 0),
    ):
        assert_allclose(score(narrow, y, name), score(narrow.astype(float), y, name))
    assert len(set(score(np.tile(X[:, [3]], 11), y, name))) == 1


@pytest.mark.parametrize("name", CRITERIA)
def test_a_constant_scores_as_an_independent_feature_or_lower(name):
    y = np.arange(40) % 2
    X = np.c_[y, np.arange(40) // 20, np.zeros(40), np.full(40, 0.1), np.ones(40)]
    for form in (X, sparse.csr_array(X)):
        perfect, independent, *constants = score(form, y, name)
        assert len(set(constants)) == 1
        assert constants[0] <= max(independent, 0) < perfect
        assert_allclose(p_values(form, y, name, n_permutations=9)[2:], 1)


@every_selector
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_constant_column_changes_nothing(selector, form):
    X, y = mixed_data(0)
    padded = fit(selector, form(np.c_[np.full(60, 0.3), X]), y)
    assert_allclose(padded.scores_, [0, *fit(selector, X, y).scores_], atol=1e-10)
    assert not padded.support_[0]
    if isinstance(selector, filters.Significant | filters.Probe):
        assert not fit(selector, form(np.ones((60, 4))), y).support_.any()
    else:
        with pytest.raises(ValueError, match="no evidence"):
            fit(selector, form(np.ones((60, 4))), y)


@every_selector
def test_a_class_with_one_member_is_handled(selector):
    X, y = mixed_data(0)
    y[0] = 2
    fitted = fit(selector, X, y)
    assert np.isfinite(fitted.scores_).all()
    assert fitted.order_[0] in (0, 1, 3, 5)  # the columns that depend on y


def test_welch_names_the_class_sizes():
    with pytest.raises(ValueError, match="class sizes are 1 and 3"):
        score([[1], [2], [3], [9]], [0, 0, 0, 1], "welch_t")


@every_selector
def test_bad_data_get_a_clear_error(selector):
    X, y = mixed_data(0)
    frame = pd.DataFrame(X, columns=list("abcdefg"))
    with pytest.raises(ValueError, match=r"y \(column 'label'\) contains NaN.*row 0"):
        fit(selector, frame, pd.Series([np.nan, *y[1:]], name="label"))
    with pytest.raises(ValueError, match="1 class"):
        fit(selector, X, np.ones(60))
    with pytest.raises(ValueError, match="mixes text and numbers"):
        fit(selector, X, np.array([1, "a"] * 30, dtype=object))
    for m in (2, 3):
        with pytest.raises(ValueError, match="too few examples"):
            fit(selector, X[:m], np.arange(m))
    frame.loc[4, "c"] = np.nan
    with pytest.raises(ValueError, match="NaN in column 'c'"):
        fit(selector, frame, y)


@every_selector
def test_asking_for_too_many_keeps_all_with_a_warning(selector):
    lenient = {"alpha": 1, "max_p_value": 1}
    lenient = {key: value for key, value in lenient.items() if key in selector.get_params()}
    with pytest.warns(UserWarning, match="X has 7 features"):
        fitted = clone(selector).set_params(n_features_to_select=9, **lenient).fit(*mixed_data(0))
    assert fitted.support_.all()
    assert sorted(fitted.order_) == list(range(7))


@every_selector
def test_pipelines_keep_the_column_names_and_pickle(selector):
    X, y = mixed_data(0)
    frame = pd.DataFrame(X, columns=list("abcdefg"))
    pipeline = make_pipeline(StandardScaler(), clone(selector)).set_output(transform="pandas")
    fitted = pipeline.fit(frame, y)[-1]
    kept = pickle.loads(pickle.dumps(pipeline)).transform(frame).columns
    assert list(kept) == list(frame.columns[np.sort(fitted.order_[: len(kept)])])
    assert np.all(np.diff(fitted.scores_[fitted.order_]) <= 0)


@pytest.mark.filterwarnings("ignore:No features were selected", "ignore:Knockoffs keeps either")
@pytest.mark.parametrize(
    "estimator",
    [
        filters.Rank(),
        filters.Rank("chi2"),
        filters.Weigh(),
        filters.Significant(),
        filters.Probe(n_probes=20),
        filters.Probe(filters.Relief(), n_probes=10, max_p_value=0.5),
        filters.Relief(),
        filters.ReliefF(),
        filters.Simba(n_iter=10),
        filters.CMIM(),
        filters.MRMR(),
        filters.GramSchmidt(),
        filters.Rank("hsic"),
        filters.HSICLasso(),
        filters.Knockoffs(fdr=0.5),
        filters.EliminateDistracters(method="histogram"),
    ],
    ids=repr,
)
def test_check_estimator(estimator):
    check_estimator(estimator, on_skip=None)
