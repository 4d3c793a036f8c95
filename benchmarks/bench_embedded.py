"""The embedded methods beside scikit-learn's RFE, a plain linear program and the last release."""

import numpy as np
from scipy import sparse
from scipy.optimize import linprog
from sklearn import feature_selection, linear_model, svm

from benchmarks.harness import Case
from benchmarks.released import RELEASED, released
from fslib import embedded, models
from fslib.construction import Standardize
from fslib.datasets import load, make_linear, make_xor
from fslib.embedded import L0SVM, L1SVM, RFE, ConcaveSVM, ScalingFactors
from fslib.models import SVC


def linear(m, n):
    return make_linear(m, n_features=n, random_state=0)[:2]


def xor(m, n):
    X, y, _ = make_xor(m, n_features=n, random_state=0)
    return Standardize().fit_transform(X), y


def challenge(name):
    def make(m, n):
        task = load(name)
        center = not sparse.issparse(task.X_train)
        return Standardize(center=center).fit_transform(task.X_train), task.y_train

    return make


def whole_program(data):
    X, y = data
    rows = y[:, None] * X
    constraints = sparse.hstack([rows, -rows, sparse.eye(len(y)), y[:, None]])
    costs = np.r_[np.ones(constraints.shape[1] - 1), 0]
    bounds = [(0, None)] * (len(costs) - 1) + [(None, None)]
    return linprog(costs, -constraints, -np.ones(len(y)), bounds=bounds).fun


def rfe_case(name, shape, estimator, target, note, agree=np.array_equal, **options):
    return Case(
        name,
        shape,
        linear,
        lambda data: RFE(estimator, 10).fit(*data).ranking_,
        "scikit-learn",
        lambda data: feature_selection.RFE(estimator, n_features_to_select=10).fit(*data).ranking_,
        agree,
        target=target,
        note=note,
        **options,
    )


def alone(name, shape, make, selector, **options):
    return Case(name, shape, make, lambda data: selector.fit(*data).support_.sum(), **options)


def beside_release(name, shape, select, target, **options):
    """``select(embedded, models, X, y)`` runs once with today's packages, and once with the old."""
    return Case(
        name,
        shape,
        linear,
        lambda data: select(embedded, models, *data),
        RELEASED,
        lambda data: select(released("embedded"), released("models"), *data),
        **{"agree": np.array_equal, "note": SAME, **options},
        target=target,
        max_megabytes=1000,
        scales=False,
    )


def ridge_rfe(embedded, models, X, y):
    return embedded.RFE(models.RidgeClassifier(), 10).fit(X, y).order_


def svm_rfe(embedded, models, X, y):
    return embedded.RFE(models.SVC(), 10).fit(X, y).order_


def l1_weights(embedded, models, X, y):
    return embedded.L1SVM().fit(X, y).coef_


def same_selection(ours, peer):
    return np.array_equal(ours == 1, peer == 1)


def same_as_exact(ours, peer):
    exact = feature_selection.RFE(svm.SVC(kernel="linear", tol=1e-8), n_features_to_select=10)
    return np.array_equal(ours, exact.fit(*linear(*WIDE)).ranking_)


LINEAR_SVM, WIDE = svm.SVC(kernel="linear"), (100, 2000)
SAME = "Every rank is equal."
TIGHT = (
    "The peer's default tolerance changes its ranks. Ours equal those that it gives at `tol=1e-8`, "
    "in a run that is not timed."
)
DEFAULT = (
    "The ten selected features are the same. The peer runs at its default tolerance, at which its "
    "lower ranks are only approximate."
)
REAL = {"arcene": (100, 10_000), "dexter": (300, 20_000)}

CASES = [
    rfe_case("Linear SVM-RFE, wide", WIDE, LINEAR_SVM, 10, TIGHT, same_as_exact, scales=False),
    rfe_case("Linear SVM-RFE, tall", (400, 100), LINEAR_SVM, 1.5, DEFAULT, same_selection),
    rfe_case("Ridge RFE", (100, 2000), linear_model.RidgeClassifier(), 5, SAME),
    beside_release("Ridge RFE, 20,000 features", (100, 20_000), ridge_rfe, 4),
    beside_release("Ridge RFE, 1,000 examples", (1000, 2000), ridge_rfe, 7),
    beside_release("SVM-RFE, 20,000 features", (100, 20_000), svm_rfe, 2),
    beside_release("SVM-RFE, 1,000 examples", (1000, 2000), svm_rfe, 3),
    beside_release(
        "L1SVM, 1,000 examples",
        (1000, 5000),
        l1_weights,
        4,
        agree=lambda ours, peer: np.array_equal(ours != 0, peer != 0) and np.allclose(ours, peer),
        note="The same features have a weight, and the weights are equal.",
    ),
    Case(
        "L1SVM",
        (100, 5000),
        linear,
        lambda data: L1SVM().fit(*data).objective_,
        "SciPy, the whole program",
        whole_program,
        lambda ours, peer: np.isclose(ours, peer, rtol=1e-6),
        target=3,
        note="The objectives are equal to six digits.",
    ),
    *(
        alone(f"{kind.__name__}, {name.upper()}", shape, challenge(name), kind(), **limits)
        for kind in (L1SVM, L0SVM, ConcaveSVM)
        for name, shape in REAL.items()
        for limits in [{"max_seconds": 10, "scales": False}]
    ),
    alone(
        "Gaussian kernel RFE, halving",
        (1000, 500),
        xor,
        RFE(SVC(degree=0, gamma="median", shrinkage=0.1), 2, step="halve"),
        max_seconds=10,
    ),
    alone("ScalingFactors", (500, 100), xor, ScalingFactors(), max_seconds=10),
]
