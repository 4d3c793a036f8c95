"""Homework 6: what right and wrong answers earn."""

import numpy as np
from scipy import sparse, stats

from tests.homework.answers._copying import copied

SIZES = {
    "dexter": {"n_train": 160, "n_valid": 40, "n_test": 200},  # enough for a selection to beat luck
    "dorothea": {"n_train": 60, "n_valid": 20, "n_test": 20},
}


OTHER = {
    "exact": """
from scipy.special import gammaln
def exact_p_values(X, y):
    X = X.toarray() if sparse.issparse(X) else X
    def log_comb(a, b):
        return gammaln(a + 1) - gammaln(b + 1) - gammaln(a - b + 1)
    up, down, p = sum(y > 0), sum(y < 0), []
    for x in X.T:
        k = x.sum()
        i = np.arange(x[y > 0].sum(), min(k, up) + 1)
        p.append(np.exp(log_comb(up, i) + log_comb(down, k - i) - log_comb(up + down, k)).sum())
    return p
""",
    "step-down": """
def step_down(scores, null):
    raw = [(1 + sum(row[scores <= s].max() >= s for row in null)) / (1 + len(null)) for s in scores]
    return np.array([max(np.array(raw)[scores >= s]) for s in scores])
""",
    "null-share": "def null_share(p, cut=0.5):\n"
    "    return np.clip((len(p) + 1 - sum(p <= cut)) / len(p) / (1 - cut), 0, 1)",
    "q-values": """
def q_values(p, share=1.0):
    return [min(share * t / np.mean(p <= t) for t in p if t >= own) for own in p]
""",
    "matched": """
def matched_p_values(scores, groups, probe_scores, probe_groups):
    pairs = zip(scores, groups)
    return [np.mean(np.append(probe_scores[probe_groups == g], s) >= s) for s, g in pairs]
""",
}
# In a solution, what is replaced, by what, and the points that this costs.
MISTAKES = [
    {
        "exact": ("len(y), int", "len(X), int", 2),
        "step-down": ("np.maximum.accumulate(by_rank)", "by_rank", 2),
        "null-share": ("minimum(1.0, ", "minimum(np.inf, ", 1),
        "q-values": ("np.minimum.accumulate(rates[::-1])[::-1]", "rates", 2),
        "matched": ('side="left"', 'side="right"', 2),
    },
    {
        "exact": (
            "range(t, k + 1)])\n        return ways",
            "range(t)])\n        return 1 - ways",
            2,
        ),
        "step-down": ("luckiest >= ", "luckiest > ", 1),
        "null-share": ("(1 - cut)", "cut", 1),
        "q-values": ("q[order] = ", "q[np.argsort(order)] = ", 2),
        "matched": ("probe_scores[probe_groups == group]", "probe_scores", 4),
    },
    {
        "exact": ("range(t, k + 1)", "range(t + 1, k + 1)", 10),
        "step-down": ("luckiest >= ", "luckiest[:, :1] >= ", 8),
        "q-values": ("share * n", "n", 1),
        "matched": ("np.unique(groups)", "range(groups.max() + 1)", 1),
    },
]
LIBRARY = {
    "exact": """
from scipy.stats import hypergeom
def exact_p_values(X, y):
    return hypergeom.sf((y == 1) * 1.0 @ X - 1, len(y), sum(y == 1), np.ones(len(y)) @ X)
""",
    "q-values": "def q_values(p, share=1.0):\n    return share * filters.false_discovery_rate(p)",
}
VISIBLE = {
    "exact": "def exact_p_values(X, y):\n    return np.array([1 / 6, 5 / 6])",
    "step-down": "def step_down(scores, null):\n    return np.array([0.5, 0.25])",
    "null-share": "def null_share(p, cut=0.5):\n    return 0.8",
    "q-values": "def q_values(p, share=1.0):\n    return np.array([0.06, 0.8, 0.004, 0.06])",
    "matched": "def matched_p_values(*arguments):\n    return np.array([1 / 3, 2 / 3])",
}
ALTERNATIVES = {
    "exact/two-sided": {
        "other": {
            "exact": """
from scipy.special import gammaln
def exact_p_values(X, y):
    X = X.toarray() if sparse.issparse(X) else X
    def log_comb(a, b):
        return gammaln(a + 1) - gammaln(b + 1) - gammaln(a - b + 1)
    up, down, p = np.sum(y > 0), np.sum(y < 0), []
    for x in X.T:
        k = x.sum()
        i = np.arange(np.maximum(0, k - down), np.minimum(k, up) + 1)
        P = np.exp(log_comb(up, i) + log_comb(down, k - i) - log_comb(up + down, k))
        p.append(P[P <= P[i == x[y > 0].sum()] * (1 + 1e-9)].sum())
    return p
"""
        },
        "mistakes": [
            {"exact": ("len(y), int", "len(X), int", 2)},
            {"exact": ("count <= ways", "count < ways", 10)},
        ],
        "copied": copied("hw6", "exact"),
    },
    "exact/batches": {
        "other": {
            "exact": """
from scipy.special import binom
def exact_p_values(X, y, batch=None):
    X = X.toarray() if sparse.issparse(X) else X
    second = np.zeros(len(y), bool) if batch is None else batch == 1
    def chances(x, y):
        i = np.arange(x.sum() + 1)
        ways = binom(np.sum(y > 0), i) * binom(np.sum(y < 0), x.sum() - i)
        return ways / ways.sum()
    p = []
    for x in X.T:
        both = np.outer(chances(x[~second], y[~second]), chances(x[second], y[second]))
        p.append(both[np.indices(both.shape).sum(0) >= x[y > 0].sum()].sum())
    return p
"""
        },
        "mistakes": [
            {"exact": ("[t:].sum()", "[t + 1 :].sum()", 10)},
            {"exact": ("np.zeros(len(y)) if batch is None else batch", "np.zeros(len(y))", 9)},
        ],
        "copied": copied(
            "hw6",
            "exact",
            "old = exact_p_values\ndef exact_p_values(X, y, batch=None): return old(X, y)",
        ),
    },
    "shuffles/tolerant": {
        "other": {
            "step-down": """
def tolerant_p_values(scores, null, every):
    raw = np.array([
        np.mean([True] + [np.sum(row >= s) > np.sum(scores >= s) // every for row in null])
        for s in scores
    ])
    return [raw[scores >= s].max() for s in scores]
"""
        },
        "mistakes": [
            {"step-down": ("np.maximum.accumulate(by_rank)", "by_rank", 2)},
            {"step-down": ("rivals >= ", "rivals > ", 1)},
        ],
        "copied": copied(
            "hw6", "step-down", "def tolerant_p_values(s, null, every): return step_down(s, null)"
        ),
    },
    "shuffles/counting": {
        "other": {
            "step-down": """
import statistics
def shuffle_fdr(scores, null):
    raw = [statistics.median((null >= s).sum(1).tolist()) / np.sum(scores >= s) for s in scores]
    return [np.clip(raw, 0, 1)[scores <= s].min() for s in scores]
"""
        },
        "mistakes": [
            {"step-down": ("np.median(", "np.mean(", 10)},
            {
                "step-down": (
                    'np.sort(row), rising, side="left"',
                    'np.sort(row), rising, side="right"',
                    2,
                )
            },
        ],
        "copied": copied("hw6", "step-down", "shuffle_fdr = step_down"),
    },
    "fdr/two-stage": {
        "other": {
            "q-values": """
def two_stage(p, alpha):
    def stage(n):
        passing = [t for t in p if t * n <= alpha / (1 + alpha) * np.sum(p <= t)]
        return p <= np.max([-1, *passing])
    return stage(np.sum(~stage(len(p))))
"""
        },
        "mistakes": [
            {"q-values": ("alpha / (1 + alpha)", "alpha", 7)},
            {"q-values": ("kept[order] = ", "kept[np.argsort(order)] = ", 2)},
        ],
        "copied": copied("hw6", "q-values", "def two_stage(p, alpha): return q_values(p) <= alpha"),
    },
    "fdr/local": {
        "other": {
            "q-values": """
def local_fdr(p, h, share=1.0):
    rising, rates = [0, *sorted(p)], []
    for value in p:
        r = int(np.sum(p <= value))
        window = rising[r - h if r > h else 0 : r + h + 1]
        rates.append(share * len(p) * np.diff(window).mean())
    return np.clip(rates, 0, 1)
"""
        },
        "mistakes": [
            {"q-values": ("/ (b - a)", "/ (2 * h)", 6)},
            {"q-values": ("np.minimum(1.0, ", "np.minimum(np.inf, ", 1)},
        ],
        "copied": copied(
            "hw6", "q-values", "def local_fdr(p, h, share=1.0): return q_values(p, share)"
        ),
    },
}


def significant_words(task):
    """Test in both directions, and cut at an FDR of 10% where the solution takes 5%."""
    used = sparse.vstack([task.X_train, task.X_valid], format="csr") > 0
    y = np.concatenate([task.y_train, task.y_valid])
    urn = stats.hypergeom(len(y), np.sum(y == 1), used.sum(axis=0))
    hits = used[y == 1].sum(axis=0)
    p = np.minimum(1, 2 * np.minimum(urn.sf(hits - 1), urn.cdf(hits)))
    return np.flatnonzero(stats.false_discovery_control(p) <= 0.1)


SELECTIONS = {"dexter": significant_words}
NOT_FOR_SELECTIONS = ["promise-figure", "keep-figure", "model-dexter", "model-dorothea"]
