import dataclasses

import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import balanced_accuracy_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fslib.datasets import Table, make_linear, make_xor
from fslib.errors import InputError
from fslib.metrics import ber_error_bar
from fslib.reports import compare_selectors
from fslib.reports._encoding import as_numbers, encode
from fslib.reports._nested import Study
from fslib.reports._predictors import _gaussian_map, _ridge, predict
from fslib.reports._selectors import METHODS, thin_out

QUICK = {"selectors": ["correlation"], "max_features": 4, "n_folds": 3}


def table(X, y, task="classes", **more):
    return Table(pd.DataFrame(X).add_prefix("x"), pd.Series(y, name="y"), task, **more)


def study(X, y, groups=None, methods=("correlation", "gram_schmidt")):
    return Study(X, np.zeros(X.shape[1], bool), y, groups, methods, (1, 2, 4), 0)


def test_random_labels_give_chance():
    """Selecting before the folds would report about 20% on these tables."""
    rng = np.random.default_rng(0)
    runs = [
        compare_selectors(table(rng.normal(size=(50, 400)), np.resize([0, 1], 50)), **QUICK)
        for _ in range(8)
    ]
    assert np.mean([run.error for run in runs]) == pytest.approx(0.5, abs=0.07)
    assert not any(run.better_than_chance for run in runs)
    assert "No better than chance" in str(runs[0])


def test_a_random_quantity_gives_chance():
    rng = np.random.default_rng(0)
    noise = table(rng.normal(size=(60, 300)), rng.normal(size=60), "regression")
    run = compare_selectors(noise, **QUICK)
    assert run.error > 0.95 and not run.better_than_chance


def test_a_folds_rows_have_no_part_in_its_choices(monkeypatch):
    X, y, _ = make_linear(60, n_features=12, target="continuous", random_state=0)
    held = study(X, y).folds(4) == 2
    other_X, other_y = X.copy(), y.copy()
    other_X[held], other_y[held] = 100 * X[held, ::-1], 50 - y[held]
    seen, choose = [], Study.choose
    monkeypatch.setattr(Study, "choose", lambda *args: seen.append(args[1:]) or choose(*args))
    study(X, y).cross_validate(4, None, False)
    study(other_X, other_y).cross_validate(4, None, False)
    (losses, rows), (other_losses, _) = seen[2], seen[7]
    assert sorted(rows) == np.flatnonzero(~held).tolist()
    assert np.allclose(losses, other_losses)
    assert not np.allclose(seen[1][0], seen[6][0])  # another fold does see the change


def test_the_xor_pair_is_found_by_the_selector_that_can():
    X, y, relevant = make_xor(120, n_features=8, random_state=0)
    run = compare_selectors(table(X, y), max_features=3, n_folds=3)
    assert sorted(run.features) == [f"x{j}" for j in relevant]
    assert (run.selector, run.predictor) == ("relieff", "Gaussian kernel")
    assert run.error < 0.05 and run.better_than_chance
    assert run.results.loc["correlation", "error"] > 0.25
    assert run.ranking["stability"].iloc[:2].min() > 0.9


@pytest.mark.parametrize("task", ["classes", "regression"])
def test_every_selector_copes_with_gaps_text_and_odd_columns(task):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(120, 3)), columns=["dose", "noise", "huge"])
    X["site"] = rng.choice(["a", "b", "c"], 120)
    signal = X["dose"] + 2.5 * (X["site"] == "b")
    y = signal if task == "regression" else pd.qcut(signal, 3, labels=list("pqr"))
    X["huge"] *= 1e200
    X["once"], X["lone"] = np.arange(120) == 0, np.where(np.arange(120) == 1, 3.0, np.nan)
    X.loc[:3, "dose"] = np.nan
    run = compare_selectors(Table(X, y, task), n_features=2, n_folds=3)
    assert set(run.features) == {"dose", "site"}
    assert run.chance == pytest.approx(1 if task == "regression" else 2 / 3)
    assert (run.results.loc[list(METHODS), "error"] < 0.5).all()


def test_the_order_of_columns_and_the_names_of_classes_do_not_matter():
    X, y, _ = make_linear(40, n_features=5, random_state=0)
    first = table(np.column_stack([X, X[:, 0]]), y)
    second = Table(first.X.iloc[:, ::-1], first.y.map({1: "a", -1: "b"}), "classes")
    assert (
        compare_selectors(first, **QUICK).to_dict() == compare_selectors(second, **QUICK).to_dict()
    )


def test_groups_remove_the_leak_between_a_patients_rows():
    rng = np.random.default_rng(0)
    patient = np.repeat(np.arange(20), 6)
    leaky = table(rng.normal(size=(20, 30))[patient], patient % 2)
    careless = compare_selectors(leaky, **QUICK)
    careful = compare_selectors(dataclasses.replace(leaky, groups=pd.Series(patient)), **QUICK)
    assert careless.results.equals(careful.results)
    assert "fall into 20 groups" in careless.warnings[0] and not careful.warnings
    assert careful.results.loc["all_features", "error"] > 0.25
    assert careful.results.loc["automatic", "error_bar"] > 0.08 and not careful.better_than_chance


def test_folds_are_stratified_and_thinning_keeps_a_rare_class():
    y = np.repeat([0, 1], [95, 5])
    fold = study(np.zeros((100, 1)), y).folds(5)
    assert np.bincount(fold).tolist() == [20] * 5 and sorted(fold[95:]) == [0, 1, 2, 3, 4]
    assert np.bincount(y[thin_out(y, 20)]).tolist() == [15, 5]


def test_the_error_is_the_ber_with_its_bar():
    rng = np.random.default_rng(0)
    y, guess = (rng.random((2, 90)) < 0.3).astype(int)
    error, bar = study(np.zeros((90, 1)), y).error(1.0 * (y != guess), np.arange(90))
    assert error == pytest.approx(1 - balanced_accuracy_score(y, guess))
    assert bar == pytest.approx(ber_error_bar(y, guess))


def test_encoding_matches_scikit_learn_on_training_statistics():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(np.where(rng.random((30, 4)) < 0.2, np.nan, rng.normal(size=(30, 4))))
    values, is_text = as_numbers(X.assign(site=[*"abc" * 7, *"z" * 9]))
    data = encode(values[:21], values[21:], is_text)
    peer = make_pipeline(SimpleImputer(strategy="median"), StandardScaler()).fit(X[:21])
    assert np.allclose(data.test[:, :4], peer.transform(X[21:]))
    assert data.owner.tolist() == [0, 1, 2, 3, 4, 4, 4]
    assert np.allclose(data.test[:, 4:], -2 / 3)  # an unseen category is none of the three


@pytest.mark.parametrize("n_features", [5, 80])
def test_predictors_match_scikit_learn(n_features):
    rng = np.random.default_rng(0)
    X, new = rng.normal(size=(2, 50, n_features))
    y = rng.choice(3, 50, p=[0.6, 0.3, 0.1])
    scale = np.sqrt(X.var(axis=0).sum())
    peer = RidgeClassifier(2.0, class_weight="balanced").fit(X / scale, y)
    assert np.array_equal(predict(X, y, new)[0], peer.predict(new / scale))
    seen, unseen = _gaussian_map(X / scale, new / scale)
    ours = KernelRidge(0.1, kernel="linear").fit(seen, y).predict(unseen)
    exact = KernelRidge(0.1, kernel="rbf", gamma=1).fit(X / scale, y).predict(new / scale)
    assert ours == pytest.approx(exact, abs=1e-4)
    assert np.allclose(_ridge(X, np.full((50, 1), 7.0), np.ones(50), new), 7)


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda t: table(t.X[:19], t.y[:19]), {}, "19 usable rows"),
        (lambda t: table(t.X, [7, *t.y[1:]]), {}, "class 7 of 'y' .* in 1 of the rows"),
        (lambda t: table(t.X, t.y, groups=t.y), {}, "2 groups"),
        (lambda t: table(t.X.replace(t.X.iloc[0, 1], np.inf), t.y), {}, "infinity"),
        (lambda t: Table(t.X, None, None), {}, "needs a target"),
        (lambda t: t, {"selectors": ["lasso"]}, "Unknown selector 'lasso'"),
        (lambda t: t, {"n_folds": 2}, "folds must be a whole number from 3 to 10"),
        (lambda t: t, {"n_features": 6}, "has 5 features"),
        (lambda t: table(np.zeros((100_001, 1)), np.arange(100_001) % 2), {}, "take a sample"),
        (lambda t: table(np.arange(300).astype(str), np.arange(300) % 2), {}, "300 categories"),
    ],
)
def test_refusals(change, options, cause):
    good = table(*make_linear(40, n_features=5, random_state=0)[:2])
    with pytest.raises(InputError, match=cause):
        compare_selectors(change(good), **options)


def test_what_is_no_table_is_explained():
    X, y, _ = make_linear(30, n_features=6, random_state=0)
    for given in (pd.DataFrame(X), "trial.csv", Table(X, y, "classes")):
        with pytest.raises(InputError, match="read_table, or Table"):
            compare_selectors(given)
    with pytest.raises(InputError, match="regression needs numbers"):
        compare_selectors(table(X, np.where(y > 0, "ill", "well"), "regression"))


def test_of_two_selectors_with_the_same_error_the_smaller_subset_wins():
    losses = np.ones((3, 3, 1, 40))
    losses[0, 2:], losses[1, 1:] = 0, 0  # the first needs 4 features for no error, the second 2
    choices = study(np.zeros((40, 4)), np.arange(40) % 2).choose(losses, np.arange(40))
    assert (choices.method, choices.size[1]) == (1, 1)


def test_the_order_of_rows_does_not_matter():
    X, y, _ = make_linear(60, n_features=5, random_state=0)
    rows = np.argsort(y)
    first, second = (compare_selectors(table(X[r], y[r]), **QUICK) for r in (slice(None), rows))
    assert first.to_dict() == second.to_dict()


def test_the_headline_and_the_stability_are_about_the_whole_procedure():
    X, y, _ = make_linear(100, n_features=10, weights=[2, 1, 0.7, 0.5, 0.3], random_state=0)
    run = compare_selectors(table(X, y), selectors=["correlation", "rfe"])
    _, headline, rows, *_ = str(run).split("\n\n")
    assert f"{run.error:.1%}" in headline and f"{run.error:.1%}" in rows.splitlines()[1]
    assert "RFE" not in headline and "Correlation" not in headline
    # If every resample kept the final number of features, the shares would add up to that number.
    assert run.ranking["stability"].sum() != pytest.approx(len(run.features))


def test_many_numbered_classes_stay_classes():
    y = np.repeat(np.arange(7), [5, 5, 30, 30, 30, 5, 5])  # they thin out, as a count would
    X = np.random.default_rng(0).normal(size=(110, 4))
    X[:, 2] += 5 * (y % 2)
    assert compare_selectors(table(X, y), n_features=1, n_folds=3).features == ["x2"]


@pytest.mark.parametrize("place", ["feature", "target"])
def test_one_typing_error_does_not_decide_the_result(place):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 8))
    y = 2 * X[:, 0] + X[:, 1] + 0.5 * rng.normal(size=100)  # 5% of the variance is noise
    (X[:, 0] if place == "feature" else y)[5] = 1e4
    run = compare_selectors(table(X, y, "regression", groups=pd.Series(range(100)) // 2), **QUICK)
    assert run.features == ["x0", "x1"]
    assert run.error < 0.35
    assert any("10000, in line 5" in text for text in run.warnings) == (place == "target")
