"""Every selector and model finds two planted features in data that is awkward in ordinary ways.

A selector must keep exactly the planted features. A model must predict fresh examples nearly as
well as the true formula does. The exceptions are listed in ``refusals.py``.
"""

import inspect
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import is_classifier, is_regressor
from sklearn.metrics import r2_score, roc_auc_score

from fslib import causal, embedded, filters, models, search
from tests.awkward.methods import methods
from tests.awkward.problems import PLANTED, RECIPES, problem
from tests.awkward.refusals import REFUSALS, refusal

#: How far a model's AUC or R² may fall below that of the true formula.
SHORTFALL = 0.1


def applies(name, method, case):
    """A user who picks a classifier has declared the target to be classes, and so on."""
    if not name.startswith("models."):
        return True
    return is_regressor(method) or not problem(case).quantity


CASES = [
    (name, case)
    for name, method in methods(quantity=False).items()
    for case in RECIPES
    if applies(name, method, case)
]


@cache
def fitted(name, case):
    p = problem(case)
    return methods(p.quantity)[name].fit(p.X, p.y)


def output(model, X):
    if not is_classifier(model):
        return model.predict(X)
    if hasattr(model, "decision_function"):
        return model.decision_function(X)
    return model.predict_proba(X)[:, 1]


def chosen(selector):
    if isinstance(selector, filters.Weigh):
        return sorted(np.argsort(-selector.weights_)[: len(PLANTED)].tolist())
    if isinstance(selector, filters.Knockoffs):  # at an FDR of one half, it may keep noise too
        return sorted(j for j in selector.order_[: len(PLANTED)] if selector.support_[j])
    return selector.get_support(indices=True).tolist()


@pytest.mark.parametrize(("name", "case"), CASES)
def test_planted(name, case):
    if listed := refusal(name, case):
        with pytest.raises(ValueError, match=listed.message):
            fitted(name, case)
        return
    p, method = problem(case), fitted(name, case)
    assert_same_as_its_twin(name, case)
    if not name.startswith("models."):
        assert chosen(method) == PLANTED
        return
    measure = r2_score if p.quantity else roc_auc_score
    reached, ideal = measure(p.y_test, output(method, p.X_test)), measure(p.y_test, p.ideal)
    assert reached > ideal - SHORTFALL


def assert_same_as_its_twin(name, case):
    p, method = problem(case), fitted(name, case)
    # A method that draws examples at random meets others when the rows are in another order.
    draws_rows = case.startswith("sorted") and "random_state" in method.get_params()
    if p.same_as is None or draws_rows:
        return
    twin = fitted(name, p.same_as)
    if name.startswith("models."):
        expected = output(twin, problem(p.same_as).X_test)
        assert_allclose(output(method, p.X_test), expected, atol=0.01 * expected.std())
    elif hasattr(method, "scores_"):
        assert_allclose(method.scores_, twin.scores_, rtol=1e-3, atol=1e-6)


def test_no_public_estimator_is_left_out():
    covered = {type(method) for method in methods(quantity=False).values()}
    public = [
        getattr(package, name)
        for package in (causal, embedded, filters, models, search)
        for name in package.__all__
    ]
    estimators = {item for item in public if inspect.isclass(item) and hasattr(item, "get_params")}
    assert estimators - covered == set(), "add these to tests/awkward/methods.py"


def test_each_refusal_names_real_cases():
    for listed in REFUSALS:
        assert {(m, p) for m in listed.methods for p in listed.problems} <= set(CASES)
