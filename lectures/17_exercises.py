"""Exercises and quiz of lecture 17, Causal discovery today."""

import warnings
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd

from fslib.causal import LinearGaussianNetwork, invariant_prediction, plain
from fslib.datasets import load, load_network
from fslib.exercises import Analysis, Calculation, Exercise, Question


def greedy_parents(candidates, score):
    parents = set()
    while True:  # the forward phase
        larger = [parents | {name} for name in candidates if name not in parents]
        best = max(larger, key=score, default=parents)
        if score(best) <= score(parents):
            break
        parents = best
    while True:  # the backward phase
        smaller = [parents - {name} for name in parents]
        best = max(smaller, key=score, default=parents)
        if score(best) <= score(parents):
            return parents
        parents = best


def causal_order(data, objections):
    order = []
    rest = data
    while len(rest.columns) > 0:
        sums = {name: objections(rest, name) for name in rest}
        first = min(sums, key=sums.get)
        order.append(first)
        residuals = {}
        for name in rest.columns.drop(first):
            slope, intercept = np.polyfit(rest[first], rest[name], 1)
            residuals[name] = rest[name] - (slope * rest[first] + intercept)
        rest = pd.DataFrame(residuals)
    return order


def shared_causes(features, p_value, alpha):
    accepted = []
    for size in range(len(features) + 1):
        for subset in combinations(features, size):
            if p_value(subset) > alpha:
                accepted.append(set(subset))
    if not accepted:
        return "rejected"
    return set.intersection(*accepted)


def two_experiments():
    sachs = load("sachs")
    cells = pd.DataFrame(np.log(sachs.X_train), columns=sachs.feature_names)
    published = load_network("sachs").network.graph

    # Steps 1 and 2
    kept = np.isin(sachs.groups_train, [0, 4])
    labels = sachs.groups_train[kept]
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        results = {name: invariant_prediction(cells[kept], name, labels) for name in cells}

    # Steps 3 and 4
    claims = {(cause, target) for target in results for cause in results[target].causes}
    return {
        "n_rejected": sum(result.rejected for result in results.values()),
        "n_claims": len(claims),
        "n_published": len(claims & published.directed_edges),
    }


def _looked_up(table, otherwise):
    """Return a function of a set of one-letter names, from a table with keys such as "ab"."""

    def look_up(names):
        return table.get("".join(sorted(names)), otherwise)

    return look_up


def _scores(rng):
    crowds = {("sun", name): 1 for name in "abc"} | {(name, "y"): 1 for name in "abc"}
    days = LinearGaussianNetwork(crowds).sample(1000, random_state=0)
    two_removals = {"": 0, "a": 1, "ab": 2, "abc": 3, "abcd": 4, "bcd": 5, "cd": 6}
    return [
        (["a", "b"], _looked_up({"": 0, "a": 2, "b": 5, "ab": 4}, -9)),
        (["a", "b"], _looked_up({"": 0, "a": -1, "b": -2, "ab": 7}, -9)),
        (["sun", "a", "b", "c"], partial(plain.local_bic, days, "y")),
        (["a", "b", "c", "d"], _looked_up(two_removals, -9)),
        (["a", "b"], _looked_up({"": -8, "a": -5, "b": -6, "ab": -1}, -9)),
    ]


def _forward_only(candidates, score):
    parents = set()
    for _ in candidates:
        parents = max([parents, *(parents | {name} for name in candidates)], key=score)
    return parents


def _one_removal(candidates, score):
    parents = _forward_only(candidates, score)
    return max([parents, *(parents - {name} for name in parents)], key=score)


def _subsets(names):
    return [subset for size in range(len(names) + 1) for subset in combinations(names, size)]


def _objections(table, a):
    def fit(cause, effect):
        x, y = np.asarray(table[cause]), np.asarray(table[effect])
        return plain.non_gaussianity(x) + plain.non_gaussianity(y - np.polyfit(x, y, 1)[0] * x)

    return sum(min(0, fit(a, b) - fit(b, a)) ** 2 for b in table if b != a)


def _chains(rng):
    """Tables with one possible order. In the later ones, the first cause hides the others."""
    cases = []
    for order, strength in [("ba", 1), ("cab", 1), ("bdac", 4), ("dcba", 4)]:
        noise = rng.uniform(-1, 1, (len(order), 2000))
        noise[0] *= strength
        noise[1] += noise[0] * (strength - 1)
        columns = dict(zip(order, noise.cumsum(axis=0), strict=True))
        if strength > 1:
            columns[order[-1]] = columns[order[-1]] - strength * noise[0]
        cases.append((pd.DataFrame(columns)[sorted(order)], _objections))
    return cases


def _tests_of_subsets(rng):
    return [
        (["a", "b"], _looked_up({"a": 0.4, "ab": 0.7}, 0.001), 0.05),
        (["a", "b", "c"], _looked_up({"ab": 0.3, "ac": 0.2, "abc": 0.6}, 0.001), 0.05),
        (["a", "b"], _looked_up({}, 0.001), 0.05),
        (["a", "b"], _looked_up({"": 0.5, "a": 0.6}, 0.001), 0.05),
        (["a", "b", "c"], _looked_up({"abc": 0.3, "b": 0.07}, 0.001), 0.1),
    ]


def _never_rejected(features, p_value, alpha):
    found = shared_causes(features, p_value, alpha)
    return set() if found == "rejected" else found


def _among(keep):
    def search(features, p_value, alpha):
        return shared_causes(features, lambda S: p_value(S) if keep(S, features) else 0, alpha)

    return search


EXERCISES = (
    Calculation(
        "Is the arrow worth its price?",
        "gains_on_paper",
        answer=[-0.26, 16.96],
        within=0.05,
        hints=(
            "The gain is −(m/2) ln(1 − r²) − ½ ln m, with natural logarithms. Here 1 − r² = 0.96.",
            "With m = 100, the first term is 50 × 0.04082. A gain can be negative.",
        ),
        mistakes={
            "That is only the better fit. Subtract the price of ½ ln m.": [2.04, 20.41],
            "The price of one arrow is half of ln m.": [-2.56, 13.50],
            "Square the correlation before you subtract it from 1.": [8.85, 108.12],
        },
    ),
    Exercise(
        "The two phases",
        greedy_parents,
        inputs=_scores,
        hints=(
            "`[parents | {name} for name in candidates if name not in parents]` lists the sets "
            "with one more member. `parents - {name}` is a set with one member fewer.",
            "`max(sets, key=score, default=parents)` gives the best set, even if the list is "
            "empty. Use one `while` loop for each phase, and leave it when the best set does not "
            "beat the current one.",
        ),
        mistakes={
            "You stopped after the forward phase. Go on to remove parents.": _forward_only,
            "You removed only one parent. Repeat while the score rises.": _one_removal,
            "You tried every subset. A greedy search changes one parent at a time.": (
                lambda names, score: set(max(_subsets(names), key=score))
            ),
        },
    ),
    Exercise(
        "DirectLiNGAM's order",
        causal_order,
        inputs=_chains,
        hints=(
            "Keep a table `rest`, which is `data` at first. In each round, compute "
            "`objections(rest, name)` for each of its columns, and choose the smallest.",
            "The next table is `pd.DataFrame({b: residual(rest, b, [first]) for b in rest if b != "
            "first})`. Stop when it has no columns.",
        ),
        mistakes={
            "You sorted by the objections of the first round. After each choice, regress the "
            "chosen variable out of the others, and compute the objections again.": (
                lambda data, objections: sorted(data, key=partial(objections, data))
            ),
            "Your order is backwards. The first cause comes first.": (
                lambda data, objections: causal_order(data, objections)[::-1]
            ),
        },
    ),
    Exercise(
        "Invariant prediction",
        shared_causes,
        inputs=_tests_of_subsets,
        hints=(
            "Loop over `size in range(len(features) + 1)`, and over `combinations(features, "
            "size)`. Collect `set(subset)` whenever its p-value is above alpha.",
            "`set.intersection(*accepted)` gives what all the sets of a list share. Check first "
            "whether the list is empty.",
        ),
        mistakes={
            "If no subset is accepted, return 'rejected'. An empty set means something else.": (
                _never_rejected
            ),
            "Test the empty subset too.": _among(lambda S, features: len(S) > 0),
            "Test the subset of all features too.": _among(lambda S, names: len(S) < len(names)),
        },
    ),
    Calculation(
        "Run FCI",
        "certain_arrows",
        answer={"CD", "DE"},
        hints=(
            "Only one triple has a middle that is not in its separating set. Step 2 puts "
            "arrowheads at that middle, but it leaves the circles at the two ends.",
            "Each new arrow of step 3 has an arrowhead, so the rule may apply again.",
        ),
        mistakes={
            "That is the answer of PC. In FCI, a collider leaves circles at its two ends.": (
                {"AC", "BC", "CD", "DE"}
            ),
            "C → D puts an arrowhead at D. Apply the rule once more.": {"CD"},
        },
    ),
    Analysis(
        "Two experiments instead of nine",
        two_experiments,
        steps={
            "n_rejected": "Count the results whose `rejected` is True. A result without causes "
            "is not always a rejected model.",
            "n_claims": "Count one claim for each member of each result's `causes`.",
            "n_published": "Write each claim as (cause, target), in this order, and count those "
            "that are in `published.directed_edges`.",
        },
        hints=(
            "With `kept = np.isin(experiment, [0, 4])`, one result is "
            "`quietly(invariant_prediction, cells[kept], name, experiment[kept])`.",
            "Keep the results in a dictionary by target. The claims are `{(cause, target) for "
            "target in two_results for cause in two_results[target].causes}`.",
        ),
        mistakes={
            "You counted the models that were not rejected.": (
                lambda: {"n_rejected": 11 - two_experiments()["n_rejected"]}
            )
        },
    ),
)

QUIZ = (
    Question(
        "Why does the score of a graph charge a price for each arrow?",
        right={"A further parent never makes the fit worse": "So the fullest graph would win."},
        wrong={
            "To keep the search from closing a cycle": "Cycles are ruled out separately.",
            "To tell A → B from B → A": "Both have one arrow, so they pay the same price.",
        },
    ),
    Question(
        "GES returns the undirected edge A – B from a table with two columns. What would a "
        "million more examples change?",
        right={"Nothing": "The two directions are equivalent, so their scores are always equal."},
        wrong={
            "The true direction would get the higher score": "The gain depends only on r² and m.",
            "The backward phase would remove the edge": "A true edge gains more as m grows.",
        },
    ),
    Question(
        "B is A plus noise, and both A and the noise are uniform. You predict A from B by least "
        "squares. What is true of the residual?",
        right={"It is uncorrelated with B, but depends on it": "This reveals the wrong direction."},
        wrong={
            "It is independent of B, as every residual is": "Only the correlation must be 0.",
            "It is correlated with B, because the direction is wrong": (
                "A least-squares residual is never correlated with the predictor."
            ),
        },
    ),
    Question(
        "LiNGAM finds A → B in each of ten large samples. What could still make it wrong?",
        right={"A is measured with a large error": "That can reverse the arrow in every sample."},
        wrong={
            "A and B are measured in different units": "The variables are standardised first.",
            "Nothing, because the result is stable": "A wrong assumption gives stable errors.",
        },
    ),
    Question(
        "Invariant prediction accepts {A}, {B} and {A, B}, and nothing else. What does it report?",
        right={"No cause is identified": "No feature is in all three sets."},
        wrong={
            "A and B are both causes": "The true set of parents could be {A} alone, or {B} alone.",
            "The model is rejected": "That happens only if no set is accepted.",
            "The target has no causes": "The empty set was rejected, which suggests that it has.",
        },
    ),
    Question(
        "Which difference between two hospitals breaks the assumption of invariant prediction?",
        right={
            "An unrecorded treatment in one changes the target": (
                "Then not even the recorded parents are invariant."
            )
        },
        wrong={
            "One gives higher doses of a drug that is in the table": (
                "That changes a cause, which is just what the method needs."
            ),
            "One measures an effect of the target differently": (
                "That helps, because it rules out the sets that hold this effect."
            ),
        },
    ),
    Question(
        "FCI returns A ○→ B. What do we know?",
        right={"B is not a cause of A": "That is what the arrowhead at B says."},
        wrong={
            "A is a cause of B": "The circle leaves that open. The cause may be hidden.",
            "A and B have a hidden common cause": "They may. A ↔ B would say that they do.",
        },
    ),
)
