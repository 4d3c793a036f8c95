"""Exercises and quiz of lecture 16, Selection today."""

from itertools import permutations

import numpy as np
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LassoCV

from fslib.construction import Standardize
from fslib.exercises import Analysis, Calculation, Exercise, Question
from fslib.filters import Knockoffs
from fslib.search import StabilitySelection


def shapley_values(value, n):
    orders = list(permutations(range(n)))
    totals = np.zeros(n)
    for order in orders:
        present = set()
        for j in order:
            totals[j] += value(present | {j}) - value(present)  # the gain when j joins
            present = present | {j}
    return totals / len(orders)


def hsic_of_kernels(K, L):
    m = len(K)
    H = np.eye(m) - 1 / m
    return np.mean((H @ K @ H) * (H @ L @ H))


def selection_shares(select, X, y, orders):
    half = len(y) // 2
    votes = np.zeros(X.shape[1])
    for order in orders:
        for rows in [order[:half], order[half : 2 * half]]:
            votes[select(X[rows], y[rows])] += 1
    return votes / (2 * len(orders))


def knockoff_filter(W, fdr):
    for t in np.sort(np.abs(W[W != 0])):  # the lowest threshold comes first
        kept = np.flatnonzero(t <= W)
        mirrored = np.sum(-t >= W)
        if (1 + mirrored) / max(1, len(kept)) <= fdr:
            return kept
    return np.array([], dtype=int)


def trust_study():
    # Step 1
    diabetes = load_diabetes()
    probes = np.random.default_rng(0).normal(size=(442, 200))
    X = np.column_stack([Standardize().fit_transform(diabetes.data), probes])
    X, y = X[:300], diabetes.target[:300]

    # Steps 2 to 4
    by_lasso = LassoCV(cv=5).fit(X, y).coef_ != 0
    by_stability = StabilitySelection(random_state=0).fit(X, y).support_
    by_knockoffs = Knockoffs(fdr=0.1, random_state=0).fit(X, y).support_
    return {
        "lasso_probes": by_lasso[10:].sum(),
        "stable_real": by_stability[:10].sum(),
        "stable_probes": by_stability[10:].sum(),
        "knockoffs_kept": by_knockoffs.sum(),
    }


def _games(rng):
    def lecture(subset):
        return 40 * bool({0, 1} & set(subset)) + 20 * (2 in subset)

    def game(n):
        table = np.r_[0, rng.integers(100, size=2**n - 1)]
        return lambda subset: table[sum(2**j for j in subset)]

    return [(lecture, 3), (game(2), 2), (game(3), 3), (game(4), 4)]


def _mean_over_subsets(value, n):
    subsets = [{j for j in range(n) if bits >> j & 1} for bits in range(2**n)]
    return [np.mean([value(S | {j}) - value(S) for S in subsets if j not in S]) for j in range(n)]


def _kernel_pairs(rng):
    def kernel(x):
        return np.exp(-((x[:, None] - x) ** 2) / 2)

    x, y = np.sqrt(2) * np.array([-1, 0, 0, 1]), np.array([1, -1, -1, 1])
    drawn = [(kernel(rng.normal(size=m)), kernel(rng.normal(size=m))) for m in (5, 8, 20)]
    return [(kernel(x), (y[:, None] == y) / 2), *drawn]


def _splits(rng):
    def best_two(X, y):
        return np.argsort(-np.abs(y @ X))[:2]

    cases = []
    for m, n, n_orders in [(6, 4, 2), (21, 6, 5), (40, 10, 10)]:
        X = rng.normal(size=(m, n))
        orders = np.array([rng.permutation(m) for _ in range(n_orders)])
        cases.append((best_two, X, X[:, 0] + rng.normal(size=m), orders))
    return cases


def _first_halves_only(select, X, y, orders):
    chosen = [select(X[rows], y[rows]) for rows in orders[:, : len(y) // 2]]
    return np.bincount(np.concatenate(chosen), minlength=X.shape[1]) / len(orders)


def _statistics(rng):
    W = np.array([9, 8, 7, 6, 5, -4, 3, 2, -1.5, -1, 0])
    drawn = np.r_[rng.normal(size=40), rng.normal(3, 1, size=20), np.zeros(5)]
    return [(W, 0.2), (W, 0.3), (W, 0.1), (drawn, 0.1), (rng.permutation(drawn), 0.25)]


def _wrong_filter(extra, direction):
    def wrong(W, fdr):
        for t in np.sort(np.abs(W[W != 0]))[::direction]:
            if (extra + np.sum(-t >= W)) / max(1, np.sum(t <= W)) <= fdr:
                return np.flatnonzero(t <= W)
        return np.array([], dtype=int)

    return wrong


EXERCISES = (
    Exercise(
        "Shapley values",
        shapley_values,
        inputs=_games,
        hints=(
            "Loop over `permutations(range(n))`. Start each order with an empty set.",
            "When feature j joins, add `value(present | {j}) - value(present)` to its total. At "
            "the end, divide the totals by the number of orders.",
        ),
        mistakes={
            "That is the value of each feature alone. Average its gain over all the orders.": (
                lambda value, n: [value({j}) for j in range(n)]
            ),
            "That is the gain of each feature when it joins last. Use all the orders.": (
                lambda value, n: [
                    value(set(range(n))) - value(set(range(n)) - {j}) for j in range(n)
                ]
            ),
            "You averaged over the subsets. Each order must count equally, not each subset.": (
                _mean_over_subsets
            ),
        },
    ),
    Exercise(
        "HSIC",
        hsic_of_kernels,
        inputs=_kernel_pairs,
        hints=(
            "`H = np.eye(m) - 1 / m` is the centring matrix, and `H @ K @ H` is K centred.",
            "Multiply the two centred matrices entry by entry with `*`, and take the mean.",
        ),
        mistakes={
            "You did not centre the matrices.": lambda K, L: np.mean(K * L),
            "You subtracted only the overall mean. Centre each row and each column.": (
                lambda K, L: np.mean((K - K.mean()) * (L - L.mean()))
            ),
            "That is the sum. Divide it by the number of pairs, which is m squared.": (
                lambda K, L: hsic_of_kernels(K, L) * K.size
            ),
        },
    ),
    Calculation(
        "How many features may each half choose?",
        "q_on_paper",
        answer=80,
        hints=(
            "Set the bound equal to 2, and solve for q.",
            "With a threshold of 0.9, the factor 2π − 1 is 0.8. So q² = 2 × 0.8 × 4,000.",
        ),
        mistakes={
            "That is q squared. Take its square root.": 6400,
            "That allows one false selection, but you may have two.": 56.57,
            "You divided by the threshold itself. The bound has 2π − 1.": 84.85,
        },
        within=0.9,
    ),
    Exercise(
        "Stability selection",
        selection_shares,
        inputs=_splits,
        hints=(
            "With `half = len(y) // 2`, the two halves of an order are `order[:half]` and "
            "`order[half : 2 * half]`.",
            "`votes[select(X[rows], y[rows])] += 1` gives a vote to each chosen feature. There are "
            "twice as many halves as orders.",
        ),
        mistakes={
            "You used only the first half of each order. Use the second half too.": (
                _first_halves_only
            ),
            "You divided by the number of orders, but each order gives two halves.": (
                lambda *arguments: 2 * selection_shares(*arguments)
            ),
        },
    ),
    Exercise(
        "The knockoff filter",
        knockoff_filter,
        inputs=_statistics,
        hints=(
            "The candidates are `np.sort(np.abs(W[W != 0]))`. Try them from the lowest upwards.",
            "Return `np.flatnonzero(W >= t)` at the first t that is safe. If the loop ends without "
            "one, return an empty array.",
        ),
        mistakes={
            "You left out the 1 that is added to the count on the left.": _wrong_filter(0, 1),
            "You took the highest safe threshold. The lowest keeps more features.": (
                _wrong_filter(1, -1)
            ),
        },
    ),
    Analysis(
        "Which list would you give the doctor?",
        trust_study,
        steps={
            "lasso_probes": "Fit `LassoCV(cv=5)` to the first 300 rows, and count the weights from "
            "column 10 onwards that are not 0.",
            "stable_real": "Add up the first 10 entries of the mask `support_`.",
            "stable_probes": "Add up the other 200 entries of `support_`.",
            "knockoffs_kept": "Use `fdr=0.1` and `random_state=0`, and add up all of `support_`.",
        },
        hints=(
            "`np.column_stack([Standardize().fit_transform(diabetes.data), probes])` is the data. "
            "Keep its first 300 rows.",
            "Each selector has a mask `support_` after `fit(X, y)`. Its sum is a count.",
        ),
        mistakes={
            "That is the number of probes that were dropped. Count those that were kept.": (
                lambda: {"stable_probes": 200}
            ),
        },
    ),
)

QUIZ = (
    Question(
        "A forest predicts well, but shuffling the feature 'height in cm' does not raise its test "
        "error. What can you conclude?",
        right={"This forest can do without it": "A copy, such as height in inches, may stand in."},
        wrong={
            "Height is independent of the target": "The forest may get it from another column.",
            "No other model would gain anything from height": (
                "Permutation importance describes one trained model only."
            ),
        },
    ),
    Question(
        "A feature has the largest Shapley value of all. Must the best small subset contain it?",
        right={
            "No, because the others may make it useless": (
                "The value averages over all subsets, also over poor ones that it helps a lot."
            )
        },
        wrong={
            "Yes, because the values add up to the whole gain": (
                "They do, but a fair share of the credit does not make a feature necessary."
            ),
            "Yes, unless it has an exact copy": "The rough guess in section 2 has no copy.",
        },
    ),
    Question(
        "Two features are useless alone and perfect together, as in XOR. Which method can find "
        "them?",
        right={"Boruta": "A tree can split on one of them, and then on the other."},
        wrong={
            "Ranking by HSIC": "It sees any shape, but only one feature at a time.",
            "HSIC Lasso": "It adds up kernels, and each kernel sees only one feature.",
        },
    ),
    Question(
        "Stability selection keeps none of 30 genes that are nearly copies of each other. Why "
        "might they still be relevant?",
        right={
            "They share the votes": "Each half picks a few of them, so none reaches the threshold."
        },
        wrong={
            "The lasso always gives copies the weight 0": "It usually keeps one or a few of them.",
            "The bound allows one false selection": "The bound says nothing on what is missed.",
        },
    ),
    Question(
        "Why is a shuffled column a poor control for a useless feature that is correlated with a "
        "relevant one?",
        right={
            "It loses that correlation": (
                "The useless feature then beats it too often. A knockoff keeps the correlation."
            )
        },
        wrong={
            "It has another mean and variance": "Shuffling keeps all the values of a column.",
            "It still depends on the target": "Shuffling breaks the link with the target.",
        },
    ),
    Question(
        "Knockoffs at an FDR of 10% keep 20 features. What does the guarantee say?",
        right={
            "Over many such studies, at most 10% are false on average": (
                "It bounds the mean share. One study can have more."
            )
        },
        wrong={
            "At most 2 of these 20 are false": "The bound holds on average, not in each study.",
            "At least 90% of all the relevant features have been found": (
                "That would be the power, for which there is no guarantee."
            ),
        },
    ),
)
