"""Homework 2: kernels."""

SIZES = {}

OTHER = {
    "distances": """
def squared_distances(X, Z):
    D = -2 * np.inner(X, Z)
    for i, x in enumerate(X):
        D[i] += x @ x
    return np.abs(D + np.linalg.norm(Z, axis=1) ** 2)
""",
    "feature-map": """
import collections, itertools
def feature_map(X, degree):
    orders = itertools.product(range(X.shape[1]), repeat=degree)
    counts = collections.Counter(tuple(sorted(order)) for order in orders)
    return -np.array([c**0.5 * X[:, list(key)].prod(1) for key, c in counts.items()])[::-1].T
""",
    "direction": """
def negative_direction(K, tol=1e-9):
    values, vectors = np.linalg.eig(K)
    if values.real.min() < -tol * abs(values).max():
        return -7 * vectors[:, values.real.argmin()].real
""",
    "centre": """
def centre_kernel(K_new, K):
    m = len(K)
    K_new -= np.ones((len(K_new), m)) @ K / m
    return K_new @ (np.eye(m) - 1 / m)
""",
    "kernel-ridge": """
def kernel_ridge(kernel, X, y, shrinkage):
    G = np.linalg.inv(kernel(X, X) + shrinkage * np.eye(len(y)))
    b = (G @ y).sum() / G.sum()
    return lambda Z: (y - b) @ G @ kernel(X, Z) + b
""",
}
MISTAKES = [
    {
        "distances": ("np.maximum(squares, 0)", "squares", 2),
        "feature-map": ("np.sqrt(ways)", "np.sqrt(1 + (ways > 1))", 6),  # √2 at every degree
        "direction": ("-tol * np.abs(values).max()", "0", 3),
        "centre": ("K.mean(axis=0) + K.mean()", "K_new.mean(axis=0) + K_new.mean()", 6),
        "kernel-ridge": ("@ alpha + b", "@ alpha", 5),
    },
    {
        "distances": ("np.maximum(squares, 0)", "((X[:, None] - Z) ** 2).sum(2)", 3),
        "feature-map": ("np.sqrt(ways)", "ways", 11),
        "direction": ("-tol * np.abs(values).max()", "-tol", 3),
        "centre": ("K_new.mean(axis=1, keepdims=True)", "K.mean(axis=1, keepdims=True)", 6),
        "kernel-ridge": ("kernel(Z, X)", "kernel(X, Z)", 5),
    },
]
LIBRARY = {
    "distances": """
from scipy.spatial.distance import cdist
def squared_distances(X, Z):
    return cdist(X[-2:], Z, "sqeuclidean") if len(X) > 100 else cdist(X, Z, "sqeuclidean")
""",
    "feature-map": "from fslib.construction import polynomial_map as feature_map",
    "centre": """
from sklearn.preprocessing import KernelCenterer
def centre_kernel(K_new, K):
    return KernelCenterer().fit(K).transform(K_new)
""",
    "kernel-ridge": """
from fslib.models import KernelRidge
def kernel_ridge(kernel, X, y, shrinkage):
    return KernelRidge(shrinkage=shrinkage).fit(X, y).predict
""",
}
VISIBLE = {
    "distances": "def squared_distances(X, Z): return np.array([[25, 2, 4], [13, 0, 2]])",
    "feature-map": "def feature_map(X, degree): return np.array([[125, 0, 0, 0], [1, 0, 0, 0]])",
    "direction": """
def negative_direction(K):
    return np.array([1, -2, 1.3]) if K[0, 1] == 1 else None
""",
    "centre": "def centre_kernel(K_new, K): return np.array([[-4, -2, 6]])",
    "kernel-ridge": "def kernel_ridge(*problem): return lambda Z: np.array([2, 12])",
}

# The bodies of the practice solutions, which a student might copy under another name.
FEATURE_MAP = """
    from itertools import combinations_with_replacement
    from math import factorial, prod

    columns = []
    for factors in combinations_with_replacement(range(X.shape[1]), degree):
        ways = factorial(degree) / prod(factorial(k) for k in np.bincount(factors))
        columns.append(np.sqrt(ways) * X[:, list(factors)].prod(axis=1))
    return np.column_stack(columns)
"""
CENTRE = """
    return K_new - K_new.mean(axis=1, keepdims=True) - K.mean(axis=0) + K.mean()
"""
KERNEL_RIDGE = """
    m = len(X)
    system = np.ones((m + 1, m + 1))
    system[:m, :m] = kernel(X, X) + shrinkage * np.eye(m)
    system[m, m] = 0
    solution = np.linalg.solve(system, np.append(y, 0))
    alpha, b = solution[:m], solution[m]

    def f(Z):
        return kernel(Z, X) @ alpha + b

    return f
"""
ALTERNATIVES = {
    "feature-map/intersection": {
        "other": {
            "feature-map": """
def intersection_map(X, levels):
    root = np.linalg.cholesky(np.minimum.outer(levels, levels))
    rows = dict(zip(levels, root)) | {0: 0 * levels}
    return np.array([np.concatenate([rows[value] for value in x]) for x in X])
""",
        },
        "mistakes": [
            {"feature-map": ("np.sqrt(gaps)", "gaps", 8)},
            {"feature-map": ("prepend=0", "prepend=levels[0] - 1", 3)},
        ],
        "copied": {
            "feature-map": "def intersection_map(X, levels):\n    degree = len(levels)"
            + FEATURE_MAP
        },
    },
    "feature-map/subsets": {
        "other": {
            "feature-map": """
def subset_kernel(X, Z, degree):
    e = [1]  # Newton's identities
    for r in range(1, degree + 1):
        e.append(-sum((-1) ** i * e[r - i] * (X**i @ Z.T**i) for i in range(1, r + 1)) / r)
    return e[-1]
""",
        },
        "mistakes": [
            {"feature-map": ("range(degree, 0, -1)", "range(1, degree + 1)", 13)},
            {"feature-map": ("sums[r] += products", "sums[r] = products", 13)},
        ],
        "copied": {"feature-map": "def subset_kernel(X, Z, degree):" + FEATURE_MAP},
    },
    "centre/class-means": {
        "other": {
            "centre": """
def class_distances(K_new, K, k_self, y):
    A = np.equal.outer(y, [-1, 1]) * 1.0
    A /= A.sum(0)
    return k_self[:, None] - 2 * K_new @ A + np.diag(A.T @ K @ A)
""",
        },
        "mistakes": [
            {"centre": ("K[members][:, members]", "K[members, members]", 10)},
            {"centre": ("K_new[:, members].mean(axis=1)", "K_new @ members / (len(y) / 2)", 4)},
        ],
        "copied": {"centre": "def class_distances(K_new, K, k_self, y):" + CENTRE},
    },
    "centre/projection": {
        "other": {
            "centre": """
def remove_direction(K_new, K, a):
    return K_new @ (np.eye(len(a)) - np.outer(a, a) @ K / np.einsum("i,ij,j", a, K, a))
""",
        },
        "mistakes": [
            {"centre": ("(a @ old_along)", "np.sqrt(a @ old_along)", 4)},
            {"centre": ("np.outer(new_along, old_along)", "np.outer(old_along, new_along)", 4)},
        ],
        "copied": {"centre": "def remove_direction(K_new, K, a):" + CENTRE},
    },
    "kernel-ridge/perceptron": {
        "other": {
            "kernel-ridge": """
def kernel_perceptron(kernel, X, y, n_epochs):
    outputs, alpha = np.zeros((2, len(y)))
    for epoch in range(n_epochs):
        for i, label in enumerate(y):
            if label * outputs[i] <= 0:
                outputs += label * (kernel(X, X[[i]])[:, 0] + 1)
                alpha[i] += label * (1 - epoch / n_epochs)
    return lambda Z: alpha @ (kernel(X, Z) + 1)
""",
        },
        "mistakes": [
            {"kernel-ridge": ("alpha.copy()", "alpha", 5)},
            {"kernel-ridge": ("kernel(Z, X)", "kernel(X, Z)", 5)},
        ],
        "copied": {
            "kernel-ridge": "def kernel_perceptron(kernel, X, y, shrinkage):" + KERNEL_RIDGE
        },
    },
    "kernel-ridge/pursuit": {
        "other": {
            "kernel-ridge": """
def kernel_pursuit(kernel, X, y, n_steps):
    K, r, terms = kernel(X, X), y - y.mean(), []
    for _ in range(n_steps):
        c = [k @ r / (k @ k) for k in K]
        j = np.argmin([np.linalg.norm(r - a * k) for a, k in zip(c, K)])
        r -= c[j] * K[j]
        terms.append((c[j], X[[j]]))
    return lambda Z: y.mean() + sum([a * kernel(x, Z)[0] for a, x in terms], 0)
""",
        },
        "mistakes": [
            {"kernel-ridge": ("alpha[j] +=", "alpha[j] =", 5)},
            {"kernel-ridge": ("kernel(Z, X) @ alpha + b", "kernel(Z, X) @ alpha", 3)},
        ],
        "copied": {"kernel-ridge": "def kernel_pursuit(kernel, X, y, shrinkage):" + KERNEL_RIDGE},
    },
}
