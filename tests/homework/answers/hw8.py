"""Homework 8: what right and wrong answers earn."""

import numpy as np

from fslib.construction import Standardize
from fslib.embedded import RFE
from fslib.models import RidgeClassifier
from tests.homework.answers._copying import copied

SIZES = {"arcene": {"n_train": 60, "n_valid": 20, "n_test": 20}}


OTHER = {
    "eliminate": """
def eliminate(worth, n, share):
    order, size = np.arange(n), n
    while size > 1:
        active = np.sort(order[:size])
        order[:size] = active[np.argsort(-worth(active))]
        size -= max(1, int(share * size))
    return list(order)
""",
    "ridge-worth": """
def ridge_worth(X, y, shrinkage):
    _, s, Vt = np.linalg.svd(X, full_matrices=False)
    w = Vt.T @ (Vt @ (X.T @ y) / (s**2 + shrinkage))
    return w**2 / (1 / shrinkage + (1 / (s**2 + shrinkage) - 1 / shrinkage) @ Vt**2)
""",
    "group": """
def group_svm(X, y, groups, C):
    # The unknowns, all positive, are the two parts of w and of b, the slacks, and t.
    (m, n), members = X.shape, groups[:, None] == np.unique(groups)
    signed, count = y[:, None] * np.c_[X, np.ones(m)], members.shape[1]
    A = np.block([
        [-signed, signed, -np.eye(m), np.zeros((m, count))],
        [np.eye(n, n + 1), np.eye(n, n + 1), np.zeros((n, m)), -1.0 * members],
    ])
    cost = np.r_[np.zeros(2 * n + 2), np.ones(m), np.ones(count) / C]
    z = linprog(cost, A, np.r_[-np.ones(m), np.zeros(n)], method="highs-ipm").x
    *w, b = z[: n + 1] - z[n + 1 : 2 * n + 2]
    return np.array(w), b
""",
    "net": """
def elastic_net(X, y, l1, l2, sweeps):
    gram, pull, w = X.T @ X / len(y), y @ X / len(y), np.zeros(X.shape[1])
    for j in list(range(len(w))) * sweeps:
        w[j] = 0
        z = pull[j] - gram[j] @ w
        w[j] = (z - np.clip(z, -l1, l1)) / (gram[j, j] + l2)
    return w
""",
}
# In a solution, what is replaced, by what, and the points that this costs.
MISTAKES = [
    {
        "eliminate": ("share * len(active)", "share * n", 3),
        "ridge-worth": ("np.sum(X * solved, axis=0)", "np.diag(X.T @ solved)", 3),
        "group": ("+ [(None, None)]", "+ [(0, None)]", 2),
        "net": ("np.sign(z) * np.maximum(0, abs(z) - l1)", "max(0, z - l1)", 2),
    },
    {
        "eliminate": ("extend(worst_first[:count])", "extend(np.sort(worst_first[:count]))", 2),
        "ridge-worth": (" / shrinkage", "", 2),
        "group": ("[(None, None)] * n", "[(0, None)] * n", 2),
        "net": ("(squares[j] + l2)", "squares[j]", 2),
    },
    {
        "eliminate": ("worth(active))", "worth(np.arange(n))[active])", 6),
        "ridge-worth": (" / diagonal", "", 7),
        "group": ("np.full(m, C)", "np.full(m, 1 / C)", 2),
        "net": ("np.mean(X**2, axis=0)", "np.ones(n)", 2),
    },
]
LIBRARY = {
    "ridge-worth": """
from sklearn.linear_model import ridge_regression
def ridge_worth(X, y, shrinkage):
    return ridge_regression(X, y, shrinkage) ** 2
""",
    "group": """
def group_svm(X, y, groups, C):
    svm = embedded.L1SVM(C=C).fit(X, y)
    return svm.coef_[0], svm.intercept_[0]
""",
    "net": """
from sklearn.linear_model import ElasticNet
def elastic_net(X, y, l1, l2, sweeps):
    return ElasticNet(l1 + l2, l1_ratio=l1 / (l1 + l2), fit_intercept=False).fit(X, y).coef_
""",
}
VISIBLE = {
    "eliminate": "def eliminate(worth, n, share):\n    return np.array([1, 3, 0, 2])",
    "ridge-worth": "def ridge_worth(X, y, shrinkage):\n    return np.array([4 / 3, 0])",
    "group": "def group_svm(X, y, groups, C):\n    return np.array([0.5, 0.5]), -2.0",
    "net": "def elastic_net(*arguments):\n    return np.array([0.4, 0.2])",
}

ALTERNATIVES = {
    "elimination/apart": {
        "other": {
            "eliminate": """
def eliminate_apart(worth, twin, share):
    n = len(twin)
    order, alive = [], np.ones(n, dtype=bool)
    while alive.any():
        values = np.full(n, np.inf)
        values[alive] = worth(np.flatnonzero(alive))
        for _ in range(max(1, int(share * alive.sum()))):
            if np.isfinite(values).any():
                j = values.argmin()
                values[j], values[twin == j], alive[j] = np.inf, np.inf, False
                order.insert(0, j)
    return order
"""
        },
        "mistakes": [
            {"eliminate": ("worth(active))", "worth(np.arange(n))[active])", 2)},
            {"eliminate": ("share * len(active)", "share * n", 5)},
        ],
        "copied": copied(
            "hw8",
            "eliminate",
            "def eliminate_apart(worth, twin, share):\n"
            "    return eliminate(worth, len(twin), share)",
        ),
    },
    "elimination/budget": {
        "other": {
            "eliminate": """
def eliminate_by_budget(worth, n, budget):
    order, size = np.arange(n), n
    while size > 1:
        values = worth(order[:size].copy())
        order[:size] = order[:size][np.argsort(-values)]
        kept = np.cumsum(np.sort(values)[::-1]) / values.sum()
        size = min(size - 1, 1 + np.searchsorted(kept, 1 - budget))
    return list(order)
"""
        },
        "mistakes": [
            {
                "eliminate": (
                    "extend(active[places[:count]])",
                    "extend(np.sort(active[places[:count]]))",
                    2,
                )
            },
            {"eliminate": ("np.cumsum(values[places])", "values[places]", 8)},
        ],
        "copied": copied("hw8", "eliminate", "eliminate_by_budget = eliminate"),
    },
    "svm/fused": {
        "other": {
            "group": """
def fused_svm(X, y, fusion, C):
    # The unknowns, all positive, are the two parts of w and of b, the slacks, and the jumps' sizes.
    m, n = X.shape
    signed = y[:, None] * np.c_[X, np.ones(m)]
    D = np.eye(n - 1, n + 1, 1) - np.eye(n - 1, n + 1)
    A = np.block([
        [-signed, signed, -np.eye(m), np.zeros((m, n - 1))],
        [D, -D, np.zeros((n - 1, m)), -np.eye(n - 1)],
        [-D, D, np.zeros((n - 1, m)), -np.eye(n - 1)],
    ])
    cost = ([1] * n + [0]) * 2 + [C] * m + [fusion] * (n - 1)
    z = linprog(cost, A, [-1] * m + [0] * (2 * n - 2), method="highs-ipm").x
    *w, b = z[: n + 1] - z[n + 1 : 2 * n + 2]
    return np.array(w), b
"""
        },
        "mistakes": [
            {"group": ("+ [(None, None)]", "+ [(0, None)]", 2)},
            {"group": ("np.full(n - 1, fusion)", "np.ones(n - 1)", 2)},
        ],
        "copied": copied(
            "hw8",
            "group",
            "def fused_svm(X, y, fusion, C):\n    return group_svm(X, y, np.arange(X.shape[1]), C)",
        ),
    },
    "svm/shared": {
        "other": {
            "group": """
def shared_svm(X, y, groups, C):
    # The l1 SVM on the columns and on each group's sum, solved through its dual.
    sums = np.column_stack([X[:, groups == g].sum(axis=1) for g in np.unique(groups)])
    pulls = (y[:, None] * np.c_[X, sums]).T
    A = np.r_[pulls, -pulls]
    dual = linprog(-np.ones(len(y)), A, np.ones(len(A)), [y], [0], (0, C))
    up, down = np.split(-dual.ineqlin.marginals, 2)
    own, common = np.split(up - down, [X.shape[1]])
    return own + common[groups], -dual.eqlin.marginals[0]
"""
        },
        "mistakes": [
            {"group": ("[(None, None)] * count", "[(0, None)] * count", 2)},
            {"group": ("np.full(m, C)", "np.full(m, 1 / C)", 2)},
        ],
        "copied": copied("hw8", "group", "shared_svm = group_svm"),
    },
    "regression/group-lasso": {
        "other": {
            "net": """
def group_lasso(X, y, groups, strength, rate, n_steps):
    same, w = groups[:, None] == groups, np.zeros(X.shape[1])
    for _ in range(n_steps):
        w = w + rate * np.mean(X.T * (y - X @ w), axis=1)
        w = w - rate * strength * w / np.maximum(np.sqrt(same @ w**2), rate * strength)
    return w
"""
        },
        "mistakes": [
            {"net": ("lengths - rate * strength", "lengths - strength", 2)},
            {"net": ("np.where(lengths > 0, lengths, 1)", "lengths", 2)},
        ],
        "copied": copied(
            "hw8",
            "net",
            "def group_lasso(X, y, groups, strength, rate, n_steps):\n"
            "    return elastic_net(X, y, strength, 0, n_steps)",
        ),
    },
    "regression/smooth-lasso": {
        "other": {
            "net": """
def smooth_lasso(X, y, l1, l2, rate, n_steps):
    w = [0.0] * X.shape[1]
    for _ in range(n_steps):
        v = w + rate * X.T @ (y - X @ w) / len(y)
        for j in range(len(w) - 1):
            v[j] += rate * l2 * (w[j + 1] - w[j])
            v[j + 1] -= rate * l2 * (w[j + 1] - w[j])
        w = [max(0, z - rate * l1) + min(0, z + rate * l1) for z in v]
    return w
"""
        },
        "mistakes": [
            {"net": ('mode="edge"', 'mode="wrap"', 2)},
            {"net": ("np.sign(v) * np.maximum(0, np.abs(v)", "np.maximum(0, v", 2)},
        ],
        "copied": copied(
            "hw8",
            "net",
            "def smooth_lasso(X, y, l1, l2, rate, n_steps):\n"
            "    return elastic_net(X, y, l1, l2, n_steps)",
        ),
    },
}


def _rfe_with_ridge(task):
    """Another model, shrinkage and step than the solution's."""
    X, y = np.vstack([task.X_train, task.X_valid]), np.r_[task.y_train, task.y_valid]
    rfe = RFE(RidgeClassifier(shrinkage=500), 20, step=0.07)
    return rfe.fit(Standardize().fit_transform(X), y).get_support(indices=True)


SELECTIONS = {"arcene": _rfe_with_ridge}
NOT_FOR_SELECTIONS = ["rfe-figure", "sparse-figure", "model"]
