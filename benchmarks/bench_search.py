"""Wrappers beside scikit-learn's and mlxtend's, with the same estimator, folds and scorer."""

from functools import partial

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import Ridge, RidgeClassifier, lars_path
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from benchmarks.harness import Case
from fslib import search


def regression(n_samples, n_features):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_samples, n_features))
    X[:, 1:] += 0.5 * X[:, :-1]  # neighbouring features are correlated
    return X, X[:, :20:2] @ np.linspace(1, 0.3, 10) + rng.normal(size=n_samples)


def classification(n_samples, n_features):
    X, y = regression(n_samples, n_features)
    return X, np.where(y > 0, 1, -1)


def scoring(model):
    return "r2" if isinstance(model, Ridge) else "balanced_accuracy"


def ours(kind, model, size, data, **options):
    folds = KFold() if isinstance(model, Ridge) else StratifiedKFold()  # the peers' default
    selector = kind(model, size, cv=folds, scoring=scoring(model), **options)
    return list(selector.fit(*data).subset_)


def scikit_learn(model, size, data, direction="forward"):
    selector = SequentialFeatureSelector(
        model, n_features_to_select=size, scoring=scoring(model), direction=direction
    )
    return selector.fit(*data).get_support(indices=True).tolist()


def mlxtend():
    from mlxtend import feature_selection

    # mlxtend compares versions as text, and so takes scikit-learn 1.10 for older than 1.4.
    feature_selection.utilities.sklearn_version = "1.6"
    return feature_selection


def mlxtend_floating(model, size, data):
    selector = mlxtend().SequentialFeatureSelector(
        model, k_features=size, floating=True, scoring=scoring(model)
    )
    return sorted(selector.fit(*data).k_feature_idx_)


def mlxtend_exhaustive(model, size, data):
    selector = mlxtend().ExhaustiveFeatureSelector(
        model, min_features=size, max_features=size, scoring=scoring(model), print_progress=False
    )
    return sorted(selector.fit(*data).best_idx_)


def case(name, shape, model, size, target, *, kind=search.Forward, peer=scikit_learn, **options):
    return Case(
        name=name,
        shape=shape,
        make=regression if isinstance(model, Ridge) else classification,
        ours=partial(ours, kind, model, size, **options),
        peer_name="mlxtend" if peer in (mlxtend_floating, mlxtend_exhaustive) else "scikit-learn",
        peer=partial(peer, model, size),
        agree=lambda first, second: first == second,
        target=target,
        note=f"The same {size} features, by 5-fold cross-validation.",
    )


def with_halves(n_samples, n_features):
    """The data, and the halves and q of the default settings, so that the peer can use them too."""
    X, y = regression(n_samples, n_features)
    stable = search.StabilitySelection(random_state=0).fit(X, y)
    return X, y, stable.halves_, round(stable.n_per_half_)


def stability_selection(data):
    supports = search.StabilitySelection(random_state=0).fit(*data[:2]).supports_
    return [set(np.flatnonzero(support)) for support in supports]


def lars_loop(data):
    X, y, halves, q = data
    subsets = []
    for half in halves:
        Z, entered, steps = (X[half] - X[half].mean(axis=0)) / X[half].std(axis=0), [], q + 3
        while len(entered) < q:  # a feature that leaves the path takes up a step
            path = lars_path(Z, y[half] - y[half].mean(), method="lasso", max_iter=steps)[2]
            entered, steps = list(dict.fromkeys(np.nonzero(path.T)[1])), 2 * steps
        subsets.append(set(entered[:q]))
    return subsets


FLOATING = {"kind": search.FloatingForward, "peer": mlxtend_floating, "variant": "mlxtend"}
BACKWARD = {"kind": search.Backward, "peer": partial(scikit_learn, direction="backward")}
EXHAUSTIVE = {"kind": search.Exhaustive, "peer": mlxtend_exhaustive}

CASES = [
    case("Forward search, ridge", (2000, 100), Ridge(), 10, 200),
    case("Forward search, ridge classifier", (2000, 100), RidgeClassifier(), 5, 200),
    case("Floating search, ridge", (2000, 100), Ridge(), 10, 200, **FLOATING),
    case("Backward search, ridge", (1000, 30), Ridge(), 10, 20, **BACKWARD),
    case("Exhaustive search, ridge", (1000, 20), Ridge(), 2, 20, **EXHAUSTIVE),
    case("Forward search, LDA", (1000, 50), LinearDiscriminantAnalysis(), 4, 50),
    case("Forward search, naive Bayes", (1000, 50), GaussianNB(), 4, 20),
    case("Forward search, nearest neighbours", (500, 50), KNeighborsClassifier(), 4, 3),
    Case(
        "Stability selection, 100 halves",
        (200, 2000),
        with_halves,
        stability_selection,
        "scikit-learn",
        lars_loop,
        lambda first, second: first == second,
        target=2,
        max_megabytes=1000,
        note="The same subset on every half as a loop over `lars_path`.",
    ),
]
