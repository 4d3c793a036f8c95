"""The project: what right and wrong answers earn."""

import numpy as np

from fslib.construction import Standardize
from fslib.datasets import CHALLENGE
from fslib.embedded import RFE
from fslib.filters import GramSchmidt
from fslib.models import SVC
from tests.homework.answers._copying import copied

SIZES = {name: {"n_train": 60, "n_valid": 20, "n_test": 20} for name in CHALLENGE}


OTHER = {
    "paired": """
def paired_difference(y, first, second):
    gap = variance = 0
    for label in (-1, 1):
        a, b = first[y == label] != label, second[y == label] != label
        gap += (a.mean() - b.mean()) / 2
        variance += (np.mean(a != b) - (a.mean() - b.mean()) ** 2) / len(a) / 4
    return [gap, variance**0.5]
""",
    "corrected": """
def corrected_ber(y, predictions, draws):
    def error(guesses, rows):
        return 1 - np.mean([np.mean(guesses[rows][y[rows] == c] == c) for c in (-1, 1)])
    results = []
    for drawn in draws:
        others = [i for i in range(len(y)) if i not in drawn]
        if all(c in y[rows] for c in (-1, 1) for rows in (drawn, others)):
            winner = min(predictions[::-1], key=lambda guesses: error(guesses, drawn))
            results.append(error(winner, others))
    return sum(results) / len(results)
""",
}
# In a solution, what is replaced, by what, and the points that this costs.
MISTAKES = [
    {
        "paired": ("part.var()", "part.var(ddof=1)", 3),
        "corrected": ("bers(drawn)", "bers(np.unique(drawn))", 1),
    },
    {
        "paired": ("np.mean([part.mean() for part in classes])", "d.mean()", 1),
        "corrected": ("bers(drawn)", "bers(np.arange(len(y)))", 4),
    },
    {"corrected": ("len(set(y[drawn])) == len(set(y[others])) == 2", "True", 1)},
]
LIBRARY = {
    "paired": ("np.mean([part.mean() for part in classes])", "ber(y, first) - ber(y, second)"),
    "corrected": (
        "bers(others)[np.argmin(bers(drawn))]",
        "ber(y[others], predictions[np.argmin(bers(drawn)), others])",
    ),
}
VISIBLE = {
    "paired": "def paired_difference(y, first, second):\n    return 0.25, 32**-0.5",
    "corrected": "def corrected_ber(y, predictions, draws):\n    return 0.5",
}


_BER = """
def balanced(y, guesses):
    return 1 - np.mean([np.mean(guesses[y == c] == c) for c in (-1, 1)])
"""
# The nearest that the practice function comes to folds: each draw is all the folds but one.
_DRAWS = "[np.flatnonzero(folds != fold) for fold in np.unique(folds)]"
ALTERNATIVES = {
    "comparison/jackknife": {
        "other": {
            "paired": _BER
            + """
def jackknife_error_bar(y, first, second, batches):
    def gap(rows):
        return balanced(y[rows], first[rows]) - balanced(y[rows], second[rows])
    count = len(set(batches))
    pseudo = [count * gap(y != 0) - (count - 1) * gap(batches != g) for g in set(batches)]
    return np.std(pseudo, ddof=1) / count**0.5
"""
        },
        "mistakes": [
            {"paired": ("np.unique(batches)", "range(batches.max() + 1)", 2)},
            {
                "paired": (
                    "(d[rest & (y == 1)].mean() + d[rest & (y == -1)].mean()) / 2",
                    "d[rest].mean()",
                    1,
                )
            },
        ],
        "copied": copied(
            "project",
            "paired",
            "def jackknife_error_bar(y, first, second, batches):\n"
            "    return paired_difference(y, first, second)[1]",
        ),
    },
    "comparison/swaps": {
        "other": {
            "paired": _BER
            + """
def swap_p_value(y, first, second, swaps):
    sizes = []
    for row in [np.zeros(len(y), dtype=bool), *swaps]:
        a, b = first.copy(), second.copy()
        a[row], b[row] = second[row], first[row]
        sizes.append(abs(balanced(y, a) - balanced(y, b)))
    return np.mean([size > sizes[0] - 1e-9 for size in sizes])
"""
        },
        "mistakes": [
            {"paired": ("np.abs(parts.sum())", "parts.sum()", 1)},
            {"paired": ("(2 * np.where(y == 1, np.sum(y == 1), np.sum(y == -1)))", "len(y)", 2)},
        ],
        "copied": copied(
            "project",
            "paired",
            "import math\n"
            "def swap_p_value(y, first, second, swaps):\n"
            "    gap, bar = paired_difference(y, first, second)\n"
            "    return math.erfc(abs(gap / bar) / 2**0.5)",
        ),
    },
    "curse/regret": {
        "other": {
            "corrected": _BER
            + """
def regret_corrected_ber(y, predictions, folds):
    winner = min(predictions, key=lambda guesses: balanced(y, guesses))
    parts = [folds == g for g in set(folds[y == 1]) & set(folds[y == -1])]
    ours = sum(balanced(y[part], winner[part]) for part in parts)
    best = sum(min(balanced(y[part], row[part]) for row in predictions) for part in parts)
    return balanced(y, winner) + (ours - best) / len(parts)
"""
        },
        "mistakes": [
            {"corrected": ("len(set(y[folds == fold])) == 2", "True", 2)},
            {"corrected": ("np.mean(regrets)", "np.sum(regrets)", 7)},
        ],
        "copied": copied(
            "project",
            "corrected",
            "def regret_corrected_ber(y, predictions, folds):\n"
            f"    return corrected_ber(y, predictions, {_DRAWS})",
        ),
    },
    "curse/replay": {
        "other": {
            "corrected": _BER
            + """
def replayed_ber(y, predictions, folds, n_voters):
    guesses = y.copy()
    for fold in set(folds):
        rest = folds != fold
        ranked = sorted(predictions[::-1], key=lambda row: balanced(y[rest], row[rest]))
        guesses = np.where(rest, guesses, np.median(ranked[:n_voters], axis=0))
    return balanced(y, guesses)
"""
        },
        "mistakes": [
            {"corrected": ("return bers(voted, y)", "return np.mean(voted != y)", 2)},
            {"corrected": ("bers(predictions[:, ~out], y[~out])", "bers(predictions, y)", 7)},
        ],
        "copied": copied(
            "project",
            "corrected",
            "def replayed_ber(y, predictions, folds, n_voters):\n"
            f"    return corrected_ber(y, predictions, {_DRAWS})",
        ),
    },
}


def _slow_rfe(task):
    """Another shrinkage and step than the solution's."""
    X, y = np.vstack([task.X_train, task.X_valid]), np.r_[task.y_train, task.y_valid]
    rfe = RFE(SVC(shrinkage=150), 8, step=0.07)
    return rfe.fit(Standardize().fit_transform(X), y).get_support(indices=True)


def _gram_schmidt_then_kernel_rfe(task):
    """Other examples, a longer list, another kernel and another step than the solution's."""
    short_list = GramSchmidt(50).fit(task.X_train, task.y_train).get_support(indices=True)
    X, y = Standardize().fit_transform(task.X_train[-2000:, short_list]), task.y_train[-2000:]
    rfe = RFE(SVC(degree=0, gamma=0.05, shrinkage=0.3), 15, step=3)
    return short_list[rfe.fit(X, y).get_support()]


SELECTIONS = {"arcene": _slow_rfe, "gisette": _gram_schmidt_then_kernel_rfe}
NOT_FOR_SELECTIONS = ["curse-figure", *(f"model-{name}" for name in CHALLENGE)]
