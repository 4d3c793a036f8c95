"""Homework 1: polynomial regression, the pseudo-inverse and ridge."""

SIZES = {}

OTHER = {
    "monomials": """
import itertools
def monomials(X, degree):
    powers = itertools.product(range(degree + 1), repeat=X.shape[1])
    return np.array([(X ** np.array(p)).prod(1) for p in powers if 0 < sum(p) <= degree]).T
""",
    "pseudo-inverse": """
import scipy.linalg
def pseudo_inverse(X, tol=1e-10):
    U, s, Vt = scipy.linalg.svd(X)
    S = np.zeros(X.shape[::-1])
    for k, value in enumerate(s):
        S[k, k] = 1 / value if value > tol * s[0] else 0
    return Vt.T @ S @ U.T
""",
    "ridge": """
def ridge(X, y, shrinkage):
    centre, level = X.mean(0), y.mean()
    X -= centre
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    w = Vt.T @ (s / (s * s + shrinkage) * (U.T @ y))
    return [w, float(level - centre @ w)]
""",
    "leverages": """
def leverages(X, shrinkage):
    (m, n), C = X.shape, X - X.mean(0)
    if n > m:
        return np.diag(C @ C.T @ np.linalg.inv(C @ C.T + shrinkage * np.eye(m))) + 1 / m
    return ((C @ np.linalg.inv(C.T @ C + shrinkage * np.eye(n))) * C).sum(1) + 1 / m
""",
}
MISTAKES = [
    {
        "monomials": ("length)\n", "length) if len(set(factors)) == 1\n", 9),  # powers alone
        "pseudo-inverse": ("tol * s.max()", "0", 6),
        "ridge": ("y.mean() - X.mean(axis=0) @ w", "y.mean()", 6),
        "leverages": ("1 / len(X) + ", "", 4),
    },
    {
        "monomials": ("length)\n", "length) if len(set(factors)) < 3\n", 5),  # pairs alone
        "pseudo-inverse": ("tol * s.max()", "tol", 3),
        "ridge": ("if n <= m:", "if True:", 3),  # an n × n matrix
        "leverages": ("X - X.mean(axis=0)", "X", 4),
    },
]
LIBRARY = {
    "monomials": """
from sklearn.preprocessing import PolynomialFeatures
def monomials(X, degree):
    return PolynomialFeatures(degree, include_bias=False).fit_transform(X)
""",
    "pseudo-inverse": "def pseudo_inverse(X, tol=1e-10): return np.linalg.pinv(X, tol)",
    "ridge": """
from fslib.models import Ridge
def ridge(X, y, shrinkage):
    model = Ridge(shrinkage=shrinkage).fit(X, y)
    return model.coef_, model.intercept_
""",
}
VISIBLE = {
    "monomials": "def monomials(X, degree): return np.array([[2, 3, 4, 6, 9]])",
    "pseudo-inverse": "def pseudo_inverse(X, tol=0): return np.array([[0.12], [0.16]])",
    "ridge": "def ridge(X, y, shrinkage): return np.ones(1), 2",
    "leverages": "def leverages(X, shrinkage): return np.array([7, 4, 7]) / 12",
}

# The bodies of the practice solutions, which a student might copy under another name.
PSEUDO_INVERSE = """
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    kept = s > tol * s.max()
    return (Vt[kept].T / s[kept]) @ U[:, kept].T
"""
RIDGE = """
    m, n = X.shape
    Xc, yc = X - X.mean(axis=0), y - y.mean()
    if n <= m:
        w = np.linalg.solve(Xc.T @ Xc + shrinkage * np.eye(n), Xc.T @ yc)
    else:
        w = Xc.T @ np.linalg.solve(Xc @ Xc.T + shrinkage * np.eye(m), yc)
    return w, y.mean() - X.mean(axis=0) @ w
"""
LEVERAGES = """
    U, s, _ = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    return 1 / len(X) + U**2 @ (s**2 / (s**2 + shrinkage))
"""
ALTERNATIVES = {
    "pseudo-inverse/null-space": {
        "other": {
            "pseudo-inverse": """
def null_space(X, tol=1e-10):
    _, s, Vt = np.linalg.svd(X, full_matrices=False)
    seen = Vt[s / s[0] > tol]
    values, vectors = np.linalg.eigh(seen.T @ seen)
    return vectors[:, values < 0.5].T
""",
        },
        "mistakes": [
            {"pseudo-inverse": ("full_matrices=True", "full_matrices=False", 4)},
            {"pseudo-inverse": ("tol * s.max()", "tol", 3)},
        ],
        "copied": {"pseudo-inverse": "def null_space(X, tol=1e-10):" + PSEUDO_INVERSE},
    },
    "pseudo-inverse/total-least-squares": {
        "other": {
            "pseudo-inverse": """
def total_least_squares(X, y, tol=1e-10):
    C = np.cov(X.T, y)
    values, vectors = np.linalg.eigh(C)
    if abs(vectors[-1, 0]) > tol:
        w = np.linalg.solve(C[:-1, :-1] - values[0] * np.eye(X.shape[1]), C[:-1, -1])
        return w, np.mean(y - X @ w)
""",
        },
        "mistakes": [
            {"pseudo-inverse": ("points - points.mean(axis=0)", "points", 4)},
            {"pseudo-inverse": ("<= tol", "== 0", 3)},
        ],
        "copied": {"pseudo-inverse": "def total_least_squares(X, y, tol=1e-10):" + PSEUDO_INVERSE},
    },
    "ridge/weighted": {
        "other": {
            "ridge": """
def weighted_ridge(X, y, counts, shrinkage):
    C = X - np.average(X, axis=0, weights=counts)
    U, s, Vt = np.linalg.svd((C.T * counts**0.5).T, full_matrices=False)
    w = Vt.T @ (s / (s * s + shrinkage) * (U.T @ (y * counts**0.5)))
    return w, np.average(y - X @ w, weights=counts)
""",
        },
        "mistakes": [
            {"ridge": ("shares @ X, shares @ y", "X.mean(axis=0), y.mean()", 5)},
            {"ridge": ("if n <= m:", "if True:", 3)},
        ],
        "copied": {"ridge": "def weighted_ridge(X, y, counts, shrinkage):" + RIDGE},
    },
    "ridge/smooth": {
        "other": {
            "ridge": """
def smooth_ridge(X, y, shrinkage):
    C = X - X.mean(0)
    U, s, Vt = np.linalg.svd(C.sum(1)[:, None] - C.cumsum(1) + C, full_matrices=False)
    w = (Vt.T @ (s / (s * s + shrinkage) * (U.T @ y))).cumsum()
    return w, np.mean(y - X @ w)
""",
        },
        "mistakes": [
            {"ridge": ("y.mean() - X.mean(axis=0) @ w", "y.mean()", 6)},
            {"ridge": ("if n <= m:", "if True:", 3)},
        ],
        "copied": {"ridge": "def smooth_ridge(X, y, shrinkage):" + RIDGE},
    },
    "leverages/weight-variances": {
        "other": {
            "leverages": """
def weight_variances(X, shrinkage):
    (m, n), C = X.shape, X - X.mean(0)
    if n > m:
        return np.square(np.linalg.inv(C @ C.T + shrinkage * np.eye(m)) @ C).sum(0)
    G = np.linalg.inv(C.T @ C + shrinkage * np.eye(n))
    return np.diag(G - shrinkage * G @ G)
""",
        },
        "mistakes": [
            {"leverages": ("X - X.mean(axis=0)", "X", 4)},
            {"leverages": ("@ Vt**2", "@ Vt", 13)},
        ],
        "copied": {"leverages": "def weight_variances(X, shrinkage):" + LEVERAGES},
    },
    "leverages/generalised-cv": {
        "other": {
            "leverages": """
def gcv(X, y, shrinkage):
    m, C = len(y), X - X.mean(0)
    if C.shape[1] > m:
        C = np.linalg.qr(C.T)[1].T
    M = np.linalg.solve(C.T @ C + shrinkage * np.eye(C.shape[1]), C.T)
    return np.var(y - C @ (M @ y)) * (m / (m - 1 - np.sum(C * M.T))) ** 2
""",
        },
        "mistakes": [
            {"leverages": ("yc - U @ (kept * (U.T @ yc))", "(1 - kept) * (U.T @ yc)", 5)},
            {"leverages": ("X - X.mean(axis=0)", "X", 3)},
        ],
        "copied": {"leverages": "def gcv(X, y, shrinkage):" + LEVERAGES},
    },
}
