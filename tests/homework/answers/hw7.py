"""Homework 7: what right and wrong answers earn."""

from sklearn.neighbors import KNeighborsClassifier

from fslib import filters, search
from fslib.construction import Standardize
from tests.homework.answers._copying import copied

SIZES = {"madelon": {"n_train": 60, "n_valid": 20, "n_test": 20}}


OTHER = {
    "hits": """
def hits_and_misses(X, y, k):
    hits, misses = [], []
    for i, gaps in enumerate(cdist(X, X)):
        others = sorted(set(range(len(X))) - {i}, key=lambda row: gaps[row])
        hits.append([row for row in others if y[row] == y[i]][:k])
        misses.append([row for row in others if y[row] != y[i]][:k])
    return hits, misses
""",
    "relief": """
def relief_scores(X, hits, misses):
    scores = []
    for x in X.T:
        top, bottom = np.abs(x[misses].T - x).mean(), np.abs(x[hits].T - x).mean()
        scores.append(top / bottom if bottom else np.inf if top else 0)
    return scores
""",
    "loo": """
def loo_ber(X, y, k):
    total = 0
    for i in range(len(y)):
        gaps = np.delete(((X - X[i]) ** 2).sum(axis=1), i)
        voters = np.delete(y, i)[gaps.argsort()[:k]]
        total += (np.median(voters) != y[i]) / sum(y == y[i]) / 2
    return total
""",
    "floating": """
def floating_search(error, n, max_size):
    seen, records, k = {}, [frozenset()], 0
    def cost(subset):
        if subset not in seen:
            seen[subset] = error(tuple(sorted(subset)))
        return seen[subset]
    while k < max_size:
        steps = [records[k] | {j} for j in set(range(n)) - records[k]]
        k += 1
        records[k : k + 1] = [min(records[k : k + 1] + steps, key=cost)]
        while k > 1:
            smaller = sorted((records[k] - {j} for j in records[k]), key=cost)[0]
            if not cost(smaller) < cost(records[k - 1]):
                break
            k -= 1
            records[k] = smaller
    return [tuple(sorted(subset)) for subset in records[1:]]
""",
    "held-out": """
def held_out(select, predict, X, y, folds):
    guesses = []
    for i, fold in enumerate(folds):
        rest = np.flatnonzero(folds != fold)
        columns = select(X[rest], y[rest])
        guesses.append(float(predict(X[rest][:, columns], y[rest], X[[i]][:, columns])[0]))
    return guesses
""",
}
# In a solution, what is replaced, by what, and the points that this costs.
MISTAKES = [
    {
        "hits": ("np.fill_diagonal(distances, np.inf)", "distances[distances < 1e-9] = np.inf", 1),
        "relief": ("np.where(apart > 0, np.inf, 0)", "np.zeros(len(apart))", 1),
        "loo": ("(wrong[y == 1].mean() + wrong[y == -1].mean()) / 2", "wrong.mean()", 2),
        "floating": ("error = cache(error)", "pass", 3),
        "held-out": ("select(X[~out], y[~out])", "select(X, y)", 4),
    },
    {
        "hits": ("np.fill_diagonal(distances, np.inf)", "pass", 4),
        "relief": ("X[rows] - X[:, None]", "X[rows[:, :1]] - X[:, None]", 2),
        "loo": ("np.fill_diagonal(gaps, np.inf)", "pass", 7),
        "floating": ("while k > 1:", "while False:", 7),
        "held-out": ("return guesses", "return guesses[np.argsort(folds, kind='stable')]", 2),
    },
    {
        "hits": ("return hits, misses", "return np.sort(hits), np.sort(misses)", 1),
        "floating": ("while k > 1:", "for _ in range(k > 1):", 3),
    },
]
LIBRARY = {
    "hits": """
from sklearn.metrics import pairwise_distances
def hits_and_misses(X, y, k):
    gaps = pairwise_distances(X) + np.diag(np.full(len(y), 1e9))
    return [np.argsort(gaps + 1e9 * (y[:, None] == side * y))[:, :k] for side in (-1, 1)]
""",
    "loo": """
def loo_ber(X, y, k):
    voters = KNeighborsClassifier(k).fit(X, y).kneighbors(return_distance=False)
    return ber(y, np.sign(y[voters].sum(axis=1)))
""",
    "floating": """
def floating_search(error, n, max_size):
    finder = search.FloatingForward(
        models.Ridge(),
        n_features_to_select=max_size,
        scoring=lambda model, X, y: -error(tuple(X[0].astype(int))),
    )
    return list(finder.fit(np.tile(np.arange(n), (10, 1)), np.arange(10) % 2).best_by_size_.subset)
""",
}
VISIBLE = {
    "hits": "def hits_and_misses(X, y, k):\n"
    "    return np.c_[[2, 3, 0, 1, 2]], np.c_[[1, 0, 1, 2, 3]]",
    "relief": "def relief_scores(X, hits, misses):\n    return np.array([5, 0.25])",
    "loo": "def loo_ber(X, y, k):\n    return 1 / 6",
    "floating": "def floating_search(error, n, max_size):\n    return [(0,), (1, 2), (0, 1, 2)]",
    "held-out": "def held_out(*arguments):\n    return np.array([-1, 1, -1, 1])",
}

# The practice solutions, for a student who copies them into a class's notebook.
_HITS = """
def practice_neighbours(X, y, k):
    distances = cdist(X, X)
    np.fill_diagonal(distances, np.inf)
    same = y[:, None] == y
    hits = np.argsort(np.where(same, distances, np.inf), axis=1)[:, :k]
    misses = np.argsort(np.where(same, np.inf, distances), axis=1)[:, :k]
    return [np.eye(len(y))[rows].mean(axis=1) for rows in (hits, misses)]
"""
_RATIO = """(X, hits, misses):
    apart, together = (np.einsum("il,ilj->j", w, np.abs(X[:, None] - X)) for w in (misses, hits))
    return np.divide(apart, together, out=np.where(apart > 0, np.inf, 0), where=together > 0)
"""
ALTERNATIVES = {
    "relief/radius": {
        "other": {
            "hits": """
def within_radius(X, y, depth):
    d, result = cdist(X, X), []
    for sign in (1, -1):
        inside = (np.outer(y, y) == sign) & (np.eye(len(y)) == 0)
        mean = (d * inside).sum(axis=1) / inside.sum(axis=1)
        limit = mean - depth * np.sqrt((d**2 * inside).sum(axis=1) / inside.sum(axis=1) - mean**2)
        result.append(inside & (d.T < limit).T)
    return result
""",
            "relief": """
def radius_scores(X, hits, misses):
    scores = []
    for x in X.T:
        means = [
            (abs(x[far] - own).mean(), abs(x[near] - own).mean())
            for own, near, far in zip(x, hits, misses) if sum(near) and sum(far)
        ]
        scores.append(np.mean([2 * M / (M + H) - 1 if M + H else 0 for M, H in means]))
    return scores
""",
        },
        "mistakes": [
            {
                "hits": (
                    "np.fill_diagonal(distances, np.nan)",
                    "distances[distances == 0] = np.nan",
                    1,
                ),
                "relief": ("total / len(voters)", "total / len(X)", 2),
            },
            {
                "hits": ("np.fill_diagonal(distances, np.nan)", "pass", 4),
                "relief": ("np.where(both > 0, both, 1)", "both", 1),
            },
        ],
        "copied": {
            "hits": _HITS + "def within_radius(X, y, depth):\n"
            "    return [part > 0 for part in practice_neighbours(X, y, 4)]",
            "relief": "def radius_scores" + _RATIO,
        },
    },
    "relief/soft": {
        "other": {
            "hits": """
def soft_neighbours(X, y, width):
    result = np.zeros((2, len(y), len(y)))
    for i in range(len(y)):
        for part, label in enumerate((y[i], -y[i])):
            rows = [r for r in range(len(y)) if r != i and y[r] == label]
            logs = -np.sqrt(((X[rows] - X[i]) ** 2).sum(axis=1)) / width
            result[part, i, rows] = np.exp(logs - np.logaddexp.reduce(logs))
    return result
""",
            "relief": """
def soft_scores(X, hits, misses):
    H = sum(weights @ (X - x) ** 2 for x, weights in zip(X, hits))
    M = sum(weights @ (X - x) ** 2 for x, weights in zip(X, misses))
    return [1 - 2 * h / (h + m) if h + m else 0 for h, m in zip(H, M)]
""",
        },
        "mistakes": [
            {
                "hits": ("gaps.min(axis=1, keepdims=True) - gaps", "-gaps", 1),
                "relief": ("weights.sum(axis=1) + weights.sum(axis=0)", "np.full(len(X), 2)", 2),
            },
            {
                "hits": ("np.fill_diagonal(distances, np.inf)", "pass", 4),
                "relief": ("np.where(both > 0, both, 1)", "both", 1),
            },
        ],
        "copied": {
            "hits": _HITS + "def soft_neighbours(X, y, width):\n"
            "    return practice_neighbours(X, y, 4)",
            "relief": "def soft_scores" + _RATIO,
        },
    },
    "search/oscillating": {
        "other": {
            "floating": """
def oscillating_search(error, n, start, max_depth):
    seen = {}
    def cost(subset):
        key = tuple(sorted(subset))
        if key not in seen:
            seen[key] = error(key)
        return seen[key]
    def resize(subset, size):
        while len(subset) != size:
            choices = subset if len(subset) > size else set(range(n)) - subset
            subset = min((subset ^ {j} for j in choices), key=cost)
        return subset
    for depth in range(1, max_depth + 1):
        for size in (len(start) - depth, len(start) + depth):
            result = resize(resize(set(start), size), len(start))
            if cost(result) < cost(start):
                return [start] + oscillating_search(cost, n, tuple(sorted(result)), max_depth)
    return [start]
"""
        },
        "mistakes": [
            {"floating": ("error = cache(error)", "pass", 3)},
            {"floating": ("append(subset)\n                depth = 1", "append(subset)", 3)},
        ],
        "copied": copied(
            "hw7",
            "floating",
            "def oscillating_search(error, n, start, max_depth):\n"
            "    return floating_search(error, n, len(start))",
        ),
    },
    "search/best-first": {
        "other": {
            "floating": """
import heapq
def best_first_search(error, n, max_size, patience):
    heap, seen, visits, subset = [], set(), [], ()
    while True:
        larger = [tuple(sorted(subset + (j,))) for j in range(n) if j not in subset]
        smaller = [subset[:i] + subset[i + 1 :] for i in range(len(subset))]
        for other in set(larger + smaller) - seen:
            if 0 < len(other) <= max_size:
                seen.add(other)
                heapq.heappush(heap, (error(other), other))
        if not heap or (visits and visits.index(min(visits)) + patience < len(visits)):
            return [visited for _, visited in visits]
        visits.append(heapq.heappop(heap))
        subset = visits[-1][1]
"""
        },
        "mistakes": [
            {"floating": ("set(subset) ^ {j}", "set(subset) | {j}", 3)},
            {"floating": ("lowest, failures = errors[subset], 0", "lowest = errors[subset]", 7)},
        ],
        "copied": copied(
            "hw7",
            "floating",
            "def best_first_search(error, n, max_size, patience):\n"
            "    return floating_search(error, n, max_size)",
        ),
    },
    "estimate/splits": {
        "other": {
            "held-out": """
def error_shares(select, predict, X, y, splits):
    outcomes = [[] for _ in y]
    for split in splits:
        rows = np.flatnonzero(split)
        columns = select(X[rows], y[rows])
        for i in set(range(len(y))) - set(rows):
            guess = predict(X[np.ix_(rows, columns)], y[rows], X[np.ix_([i], columns)])[0]
            outcomes[i].append(guess == y[i])
    return [1 - np.mean(right) if right else np.nan for right in outcomes]
"""
        },
        "mistakes": [
            {"held-out": ("select(X[train], y[train])", "select(X, y)", 4)},
            {"held-out": ("tests, np.nan)", "tests, 1)", 2)},
        ],
        "copied": copied(
            "hw7",
            "held-out",
            "def error_shares(select, predict, X, y, splits):\n"
            "    return 1.0 * (held_out(select, predict, X, y, splits.argmin(axis=0)) != y)",
        ),
    },
    "estimate/ahead": {
        "other": {
            "held-out": """
def predict_ahead(select, predict, X, y, days, memory):
    guesses = []
    for i, day in enumerate(days):
        rows = np.flatnonzero(np.isin(days, range(day - memory, day)))
        if len(rows) == 0:
            guesses.append(0)
            continue
        columns = select(X[rows], y[rows])
        guesses.append(predict(X[np.ix_(rows, columns)], y[rows], X[np.ix_([i], columns)])[0])
    return guesses
"""
        },
        "mistakes": [
            {"held-out": ("select(X[past], y[past])", "select(X, y)", 4)},
            {"held-out": ("days >= day - memory", "days > day - memory", 2)},
        ],
        "copied": copied(
            "hw7",
            "held-out",
            "def predict_ahead(select, predict, X, y, days, memory):\n"
            "    return held_out(select, predict, X, y, days)",
        ),
    },
}


def _relief_then_backward(task):
    """Another search and another judge than the solution's, on the training examples alone."""
    X, y = task.X_train, task.y_train
    short_list = filters.Relief(20).fit(X, y).get_support(indices=True)
    finder = search.Backward(KNeighborsClassifier(7), 5, cv=5)
    return short_list[finder.fit(Standardize().fit_transform(X[:, short_list]), y).get_support()]


SELECTIONS = {"madelon": _relief_then_backward}
NOT_FOR_SELECTIONS = ["relief-figure", "bias-figure", "model"]
