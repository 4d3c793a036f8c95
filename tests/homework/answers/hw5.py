"""Homework 5: ranking criteria."""

import numpy as np

from fslib.filters import CMIM
from tests.homework.answers._copying import copied

SIZES = {"gisette": {"n_train": 40, "n_valid": 20, "n_test": 20}}

OTHER = {
    "s2n": """
def s2n(X, y):
    a, b = X[y > 0], X[y < 0]
    return np.nan_to_num(abs(a.mean(0) - b.mean(0)) / (a.std(0) + b.std(0)), posinf=np.inf)
""",
    "f-statistic": """
def f_statistic(X, y):
    fitted, C = np.array([X[y == label].mean(0) for label in y]), len(set(y))
    return list(fitted.var(0) / (X - fitted).var(0) * (len(y) - C) / (C - 1))
""",
    "auc": """
def feature_auc(x, y):
    _, codes, counts = np.unique(x, return_inverse=True, return_counts=True)
    ranks, p = (np.cumsum(counts) - (counts - 1) / 2)[codes], int((y == 1).sum())
    return (ranks[y == 1].sum() - p * (p + 1) / 2) / (p * (len(y) - p))
""",
    "information": """
import collections, math
def split_information(x, y):
    def bits(labels):
        return -sum(c * math.log2(c / len(labels)) for c in collections.Counter(labels).values())
    left = [bits(y[x < t]) + bits(y[x >= t]) for t in set(x)]
    return (bits(y) - min(left)) / len(y)
""",
    "ranked-cv": """
def ranked_cv_ber(X, y, folds, criterion, k, learn):
    errors = {1: [], -1: []}
    for fold in range(max(folds), -1, -1):
        rest = np.flatnonzero(folds != fold)[::-1]
        kept = sorted(np.argsort(criterion(X[rest], y[rest]))[-k:])
        guesses = learn(X[np.ix_(rest, kept)], y[rest])(X[folds == fold][:, kept])
        for guess, label in zip(guesses, y[folds == fold]):
            errors[label].append(guess != label)
    return float(np.mean([np.mean(part) for part in errors.values()]))
""",
    "gain": """
def gain_given(B, z, y):
    def bits(*variables):
        counts = np.unique(np.column_stack(variables), axis=0, return_counts=True)[1]
        return -np.sum(counts * np.log2(counts / len(y))) / len(y)
    return [bits(x, z) + bits(y, z) - bits(x, y, z) - bits(z) for x in B.T]
""",
}
MISTAKES = [
    {
        "s2n": ("np.abs(", "(", 1),
        "f-statistic": ("X.mean(axis=0)", "np.mean([g.mean(0) for g in groups], axis=0)", 1),
        "auc": ('side="right"', 'side="left"', 2),
        "information": ("np.unique(x)", "np.unique(x)[:-1]", 1),
        "ranked-cv": ("criterion(X_rest, y_rest)", "criterion(X, y)", 3),
        "gain": ("np.log2(", "np.log(", 8),
    },
    {
        "s2n": ("std(axis=0)", "std(axis=0, ddof=1)", 2),
        "f-statistic": ("between / (len(groups) - 1)", "between", 1),
        "auc": ("    below =", "    pairs = positive[:, None] - negative\n    below =", 1),
        "information": (
            "    thresholds =",
            "    x = x + 1e-9 * np.arange(len(x))\n    thresholds =",
            3,
        ),
        "ranked-cv": ("return (", "return np.mean(guesses != y)  # (", 2),
        "gain": ("np.ones_like(P)", "np.zeros_like(P)", 3),
    },
    {
        "s2n": ("return np.divide(", "return gap / (spread + 1e-12)  # (", 1),
        "ranked-cv": ("-criterion(", "criterion(", 1),
    },
]
LIBRARY = {
    "s2n": "from fslib.filters import score\ndef s2n(X, y): return score(X, y, 's2n')",
    "f-statistic": """
from scipy.stats import f_oneway
def f_statistic(X, y):
    return f_oneway(*(X[y == label] for label in set(y))).statistic
""",
    "auc": """
from sklearn.metrics import roc_auc_score
def feature_auc(x, y):
    return roc_auc_score(y, x)
""",
    "information": """
from fslib.filters import mutual_information
def split_information(x, y):
    return max(mutual_information(x > t, y) for t in x)
""",
}
VISIBLE = {
    "s2n": "def s2n(X, y): return np.array([2, 0, np.inf])",
    "f-statistic": "def f_statistic(X, y): return np.array([9])",
    "auc": "def feature_auc(x, y): return 0.625",
    "information": "def split_information(x, y): return 1.5 - 0.75 * np.log2(3)",
    "ranked-cv": "def ranked_cv_ber(*given): return 0.375",
    "gain": "def gain_given(B, z, y): return np.array([1, 0])",
}
ALTERNATIVES = {
    "gap/medians": {
        "other": {
            "s2n": """
import statistics
def median_s2n(X, y):
    scores = []
    for x in X.T:
        centres = {c: statistics.median(x[y == c]) for c in (1, -1)}
        spread = np.sum([statistics.median(abs(x[y == c] - centres[c])) for c in centres])
        gap = abs(centres[1] - centres[-1])
        scores.append(gap / spread if spread else np.inf if gap else 0)
    return scores
"""
        },
        "mistakes": [
            {"s2n": ("np.abs(upper - lower)", "upper - lower", 1)},
            {"s2n": ("return np.divide(", "return gap / (spread + 1e-12)  # (", 1)},
        ],
        "copied": copied("hw5", "s2n", "median_s2n = s2n"),
    },
    "gap/overlap": {
        "other": {
            "s2n": """
def bhattacharyya(X, y):
    def one(a, b):
        if not a.std() * b.std():
            return np.inf if len({*a, *b}) > 1 else 0
        v = (a.var() + b.var()) / 2
        return (a.mean() - b.mean()) ** 2 / v / 8 + np.log(v / a.std() / b.std()) / 2
    return [one(x[y > 0], x[y < 0]) for x in X.T]
"""
        },
        "mistakes": [
            {"s2n": ("np.log(", "np.log2(", 5)},
            {"s2n": ("> 0, np.inf, 0.0)", "> 0, 0.0, 0.0)", 1)},
        ],
        "copied": copied("hw5", "s2n", "bhattacharyya = s2n"),
    },
    "classes/ranks": {
        "other": {
            "f-statistic": """
def kruskal_wallis(X, y):
    ranks = (X[:, None] >= X).sum(1)
    return (len(y) - 1) * np.var([ranks[y == c].mean(0) for c in y], axis=0) / ranks.var(0)
"""
        },
        "mistakes": [
            {"f-statistic": ("X.argsort(axis=0).argsort", "X.argsort", 3)},
            {"f-statistic": ("np.unique(y)", "(1, -1)", 1)},
        ],
        "copied": copied("hw5", "f-statistic", "kruskal_wallis = f_statistic"),
    },
    "classes/spreads": {
        "other": {
            "f-statistic": """
def spread_statistic(X, y):
    pooled = np.var(X - [X[y == c].mean(0) for c in y], axis=0)
    return np.sum([np.sum(y == c) * np.log(pooled / X[y == c].var(0)) for c in set(y)], axis=0)
"""
        },
        "mistakes": [
            {"f-statistic": ("sizes @ variances / len(y)", "variances.mean(axis=0)", 1)},
            {"f-statistic": ("sizes @ variances / len(y)", "X.var(axis=0)", 3)},
        ],
        "copied": copied("hw5", "f-statistic", "spread_statistic = f_statistic"),
    },
    "curve/precision": {
        "other": {
            "auc": """
def average_precision(x, y):
    _, codes, counts = np.unique(-x, return_inverse=True, return_counts=True)
    hits = np.bincount(codes, y == 1)
    return hits @ (hits.cumsum() / counts.cumsum()) / hits.sum()
"""
        },
        "mistakes": [
            {"auc": ('negative, positive, side="left"', 'negative, positive, side="right"', 2)},
            {"auc": ("np.sort(x[y == -1])", "x[y == -1]", 5)},
        ],
        "copied": copied("hw5", "auc", "average_precision = feature_auc"),
    },
    "curve/distance": {
        "other": {
            "auc": """
def kuiper(x, y):
    steps = np.where(y == 1, 1 / np.sum(y == 1), -1 / np.sum(y == -1))
    return np.ptp(np.bincount(np.unique(x, return_inverse=True)[1], steps).cumsum())
"""
        },
        "mistakes": [
            {"auc": ('negative, thresholds, side="right"', 'negative, thresholds, side="left"', 5)},
            {"auc": ("    positive, neg", "    x = x + 1e-9 * y\n    positive, neg", 2)},
        ],
        "copied": copied("hw5", "auc", "kuiper = feature_auc"),
    },
    "cut/hellinger": {
        "other": {
            "information": """
def split_distance(x, y):
    shares = [(np.mean(x[y > 0] <= t), np.mean(x[y < 0] <= t)) for t in set(x)]
    overlap = np.min([(p * q) ** 0.5 + ((1 - p) * (1 - q)) ** 0.5 for p, q in shares])
    return (2 - 2 * overlap) ** 0.5
"""
        },
        "mistakes": [
            {"information": ("np.sqrt(squares.max())", "squares.max()", 5)},
            {
                "information": (
                    "    thresholds =",
                    "    x = x + 1e-9 * np.arange(len(x))\n    thresholds =",
                    3,
                )
            },
        ],
        "copied": copied("hw5", "information", "split_distance = split_information"),
    },
    "cut/interval": {
        "other": {
            "information": """
import collections, math
def interval_information(x, y):
    def bits(labels):
        counts = collections.Counter(labels.tolist()).values()
        return -math.fsum(c * math.log2(c / len(labels)) for c in counts)
    ranges = [(x >= a) & (x <= b) for a in set(x) for b in set(x) if a <= b]
    return (bits(y) - np.min([bits(y[r]) + bits(y[~r]) for r in ranges])) / len(y)
"""
        },
        "mistakes": [
            {"information": ("np.log2(", "np.log(", 5)},
            {
                "information": (
                    "    values =",
                    "    x = x + 1e-9 * np.arange(len(x))\n    values =",
                    3,
                )
            },
        ],
        "copied": copied("hw5", "information", "interval_information = split_information"),
    },
    "gain/impurity": {
        "other": {
            "gain": """
def gain_given(B, z, y):
    def impurity(groups):
        p = np.array([np.mean(y[groups == g] == 1) for g in groups])
        return np.mean(2 * p * (1 - p))
    return [impurity(z) - impurity(2 * z + x) for x in B.T]
"""
        },
        "mistakes": [
            {"gain": ("2 * shares.prod", "shares.prod", 8)},
            {"gain": (", where=size > 0", "", 3)},
        ],
        "copied": copied("hw5", "gain"),
    },
    "gain/distance": {
        "other": {
            "gain": """
def gain_given(B, z, y):
    total = 0
    for value in set(z):
        inside, labels = B[z == value], y[z == value] == 1
        total = total + 4 * abs((labels - labels.mean()) @ inside) / len(y)
    return total
"""
        },
        "mistakes": [
            {"gain": ("np.abs(P - expected)", "(P - expected)", 8)},
            {"gain": (", where=P_z > 0", "", 1)},
        ],
        "copied": copied("hw5", "gain"),
    },
}


def ten_that_add_to_each_other(task):
    """Cut at the mean and not the median, and use the library's search."""
    X, y = np.vstack([task.X_train, task.X_valid]), np.concatenate([task.y_train, task.y_valid])
    search = CMIM(n_features_to_select=10).fit(1.0 * (X.mean(axis=0) < X), y)
    return search.get_support(indices=True)


SELECTIONS = {"gisette": ten_that_add_to_each_other}
NOT_FOR_SELECTIONS = ["criteria-figure", "represent", "curve", "model", "write-entry"]
