"""Homework 9: what right and wrong answers earn."""

from tests.homework.answers._copying import copied

SIZES = {"intervention": {"n_train": 60, "n_valid": 20, "n_test": 20}}


OTHER = {
    "separated": """
def d_separated(edges, x, y, given):
    def opened(node):
        return node in given or any(opened(b) for a, b in edges if a == node)
    def reaches(path):
        if len(path) > 2:
            a, b, c = path[-3:]
            collider = (a, b) in edges and (c, b) in edges
            if not (opened(b) if collider else b not in given):
                return False
        steps = {v for edge in edges if path[-1] in edge for v in edge} - set(path)
        return path[-1] == y or any(reaches(path + [v]) for v in steps)
    return not reaches([x])
""",
    "g-test": """
from collections import Counter
def g_test(x, y, Z):
    G = dof = 0
    for z in set(map(tuple, Z)):
        rows = (Z == z).all(axis=1)
        xs, ys = Counter(x[rows]), Counter(y[rows])
        for (a, b), n in Counter(zip(x[rows], y[rows])).items():
            G += 2 * n * np.log(n * rows.sum() / xs[a] / ys[b])
        dof += (len(xs) - 1) * (len(ys) - 1)
    return G, dof, 1 - stats.chi2(dof).cdf(G) if dof else 1
""",
    "blanket": """
def grow_shrink(p_value, target, variables, alpha):
    found = []
    for v in variables * len(variables):
        if v not in found and not p_value(target, v, found) > alpha:
            found = found + [v]
    kept = set(found)
    for v in found:
        if p_value(target, v, list(kept - {v})) > alpha:
            kept -= {v}
    return kept
""",
    "neighbours": """
def neighbours(p_value, target, variables, alpha, max_given):
    kept = set(variables)
    for size in range(max_given + 1):
        for v in variables:
            for given in combinations(kept - {v}, size):
                if v in kept and p_value(target, v, given) > alpha:
                    kept = kept - {v}
    return kept
""",
    "causes": """
def causes(p_value, target, near, alpha, max_given):
    return {
        a
        for a in near
        for b in near - {a}
        for size in range(max_given + 1)
        for S in combinations(near - {a, b}, size)
        if p_value(a, b, [target, *S]) <= alpha < p_value(a, b, list(S))
    }
""",
}
# In a solution, what is replaced, by what, and the points that this costs.
MISTAKES = [
    {
        "separated": ("spread([x, y, *given], parents)", "spread([x, y], parents) | set(given)", 3),
        "g-test": ("np.sum((r - 1) * (c - 1))", "len(N) * x.max() * y.max()", 1),
        "blanket": ("growing = True\n", "pass\n", 3),
        "neighbours": ("range(max_given + 1)", "range(max_given)", 2),
        "causes": (" >= p_value(a, b, [*S, target])", "", 2),
    },
    {
        "separated": ("spread([x, y, *given], parents)", "{effect for _, effect in edges}", 9),
        "g-test": (" if dof else 1.0", "", 1),
        "blanket": ("for v in list(blanket):", "for v in blanket:", 3),
        "neighbours": ("range(max_given + 1)", "range(1, max_given + 1)", 2),
        "causes": ("range(max_given + 1)", "[0]", 2),
    },
    {
        "g-test": ("np.log(", "np.log2(", 7),
        "blanket": ("<= alpha", "< alpha", 1),
        "neighbours": ("for other in kept", "for other in variables", 1),
    },
]
LIBRARY = {
    "separated": """
def d_separated(edges, x, y, given):
    return causal.Graph(edges, nodes=[x, y, *given]).d_separated(x, y, given)
""",
    "g-test": """
def g_test(x, y, Z):
    G = dof = 0
    for z in set(map(tuple, Z)):
        rows = (Z == z).all(axis=1)
        table = stats.contingency.crosstab(x[rows], y[rows]).count
        result = stats.chi2_contingency(table, correction=False, lambda_=0)
        G, dof = G + result.statistic, dof + result.dof
    return G, dof, stats.chi2.sf(G, dof) if dof else 1
""",
    # The tests' own p_value uses fslib's graphs, which must not open the door to its searches.
    "blanket": """
def grow_shrink(p_value, target, variables, alpha):
    return causal.iamb(causal.Oracle(causal.Graph(nodes=[target, *variables])), target)
""",
}
VISIBLE = {
    "separated": "def d_separated(edges, x, y, given):\n    return not given",
    "g-test": "def g_test(x, y, Z):\n    return 8 * np.log(2), 1, stats.chi2.sf(8 * np.log(2), 1)",
    "blanket": "def grow_shrink(*arguments):\n    return {'allergy', 'cough', 'genes', 'smoking'}",
    "neighbours": "def neighbours(*arguments):\n    return {'cough', 'genes', 'smoking'}",
    "causes": "def causes(*arguments):\n    return {'genes', 'smoking'}",
}
ALTERNATIVES = {
    "graph/back-door": {
        "other": {
            "separated": """
def safe_to_adjust(edges, x, y, given):
    def opened(node):
        return node in given or True in [opened(b) for a, b in edges if a == node]
    def reaches(path):
        if len(path) > 2:
            a, b, c = path[-3:]
            if not (opened(b) if (a, b) in edges and (c, b) in edges else b not in given):
                return False
        steps = {v for edge in edges if path[-1] in edge for v in edge} - set(path)
        return path[-1] == y or True in [reaches(path + [v]) for v in steps]
    return not opened(x) and True not in [reaches([x, a]) for a, b in edges if b == x]
"""
        },
        "mistakes": [
            {"separated": ("spread([x], children) & set(given)", "children(x) & set(given)", 3)},
            {
                "separated": (
                    "spread([x, y, *given], parents)",
                    "spread([x, y], parents) | set(given)",
                    3,
                )
            },
        ],
        "copied": copied("hw9", "separated", "safe_to_adjust = d_separated"),
    },
    "graph/hidden": {
        "other": {
            "separated": """
def hide(edges, hidden):
    paths = set(edges)
    for h in hidden:
        paths |= {(a, d) for a, b in paths for c, d in paths if b == c == h}
    paths = {(a, b) for a, b in paths if b not in hidden}
    pairs = {(b, d) for a, b in paths for c, d in paths if a == c and a in hidden and b != d}
    return {(a, b) for a, b in paths if a not in hidden}, pairs
"""
        },
        "mistakes": [
            {"separated": ("if a != b", "if a < b", 9)},
            {"separated": ("if v in hidden]", "if v in hidden and node == start]", 6)},
        ],
        "copied": copied(
            "hw9",
            "separated",
            """
def hide(edges, hidden):
    seen = {v for edge in edges for v in edge} - set(hidden)
    pairs = {(a, b) for a in seen for b in seen - {a} if not d_separated(edges, a, b, [])}
    return pairs & set(edges), pairs - set(edges)
""",
        ),
    },
    "test/trend": {
        "other": {
            "g-test": """
def trend_test(x, y, Z):
    C = V = 0
    for z in set(map(tuple, Z)):
        a, b = x[(Z == z).all(axis=1)], y[(Z == z).all(axis=1)]
        if len(a) > 1:
            C += a @ b - a.sum() * b.mean()
            V += len(a) ** 2 * a.var() * b.var() / (len(a) - 1)
    return C, V, 1 - stats.chi2(1).cdf(C * C / V) if V else 1
"""
        },
        "mistakes": [
            {"g-test": ("np.maximum(sizes - 1, 1)", "sizes", 4)},
            {"g-test": (" if V > 0 else 1.0", "", 1)},
        ],
        "copied": copied("hw9", "g-test", "trend_test = g_test"),
    },
    "test/evidence": {
        "other": {
            "g-test": """
from collections import Counter
def evidence_test(x, y, Z):
    def evidence(rows):
        seen, sizes, total = Counter(), Counter(), 0
        for row, value in zip(map(tuple, rows), y):
            total += np.log((seen[row, value] + 1) / (sizes[row] + y.max() + 1))
            seen[row, value] += 1
            sizes[row] += 1
        return total
    L0, L1 = evidence(Z), evidence(np.c_[Z, x])
    return L0, L1, np.exp(L0 - np.logaddexp(L0, L1))
"""
        },
        "mistakes": [
            {"g-test": ("gammaln(r) + ", "", 2)},
            {"g-test": ("expit(L0 - L1)", "expit(L1 - L0)", 2)},
        ],
        "copied": copied("hw9", "g-test", "evidence_test = g_test"),
    },
    "blanket/early-dropping": {
        "other": {
            "blanket": """
def early_dropping(p_value, target, variables, alpha, runs):
    def run(found, left):
        left = [v for v in left if v not in found and p_value(target, v, found) <= alpha]
        strongest = sorted(left, key=lambda v: p_value(target, v, found))[:1]
        return run(found + strongest, left) if left else found
    found = []
    for _ in range(runs):
        found = run(found, variables)
    for v in found:
        rest = [u for u in found if u != v]
        found = rest if p_value(target, v, rest) > alpha else found
    return found
"""
        },
        "mistakes": [
            {"blanket": ("range(runs)", "range(1)", 3)},
            {"blanket": ("for v in list(blanket):", "for v in blanket:", 3)},
        ],
        "copied": {
            "blanket": copied("hw9", "blanket")["blanket"]
            .replace("return set(", "return list(")
            .replace(
                "grow_shrink(p_value, target, variables, alpha",
                "early_dropping(p_value, target, variables, alpha, runs",
            )
        },
    },
    "blanket/in-turns": {
        "other": {
            "blanket": """
def grow_in_turns(p_value, target, variables, alpha):
    history, now = [], ()
    while set(now) not in history:
        history.append(set(now))
        p = {v: p_value(target, v, list(now)) for v in variables if v not in now}
        if best := sorted((v for v in p if p[v] <= alpha), key=p.get)[:1]:
            now = (*now, *best)
            for v in now:
                rest = [u for u in now if u != v]
                now = rest if p_value(target, v, rest) > alpha else now
    return history
"""
        },
        "mistakes": [
            {"blanket": ("np.min(p) > alpha", "np.min(p) >= alpha", 1)},
            {"blanket": ("set(blanket) in history:", "set(blanket) == history[-1]:", 2)},
        ],
        "copied": copied(
            "hw9", "blanket", "def grow_in_turns(*given): return [set(), grow_shrink(*given)]"
        ),
    },
}
