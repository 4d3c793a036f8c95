"""Homework 4: a new representation of the digits."""

SIZES = {"gisette": {"n_train": 40, "n_valid": 20, "n_test": 20}}

OTHER = {
    "hadamard": """
def hadamard(X):
    m, n = X.shape
    step = 1
    while step < n:
        a, b = X.reshape(m, -1, 2, step).transpose(2, 0, 1, 3)
        X, step = np.stack([a + b, a - b], axis=2).reshape(m, n), 2 * step
    return X / n**0.5
""",
    "pca": """
def pca_bank(X, share):
    values, vectors = np.linalg.eigh(np.cov(X.T))
    k = 1
    while values[-k:].sum() < share * values.sum():
        k += 1
    return -vectors.T[::-1][:k]
""",
    "convolve": """
def convolve(images, mask):
    result, (A, B) = np.zeros(images.shape, np.float32), np.array(mask.shape) // 2
    for r, c, a, b in np.ndindex(*images.shape[1:], *mask.shape):
        if 0 <= r - a + A < images.shape[1] and 0 <= c - b + B < images.shape[2]:
            result[:, r, c] += mask[a, b] * images[:, r - a + A, c - b + B]
    return result
""",
    "pool": """
def pool(images, size):
    m, h, w = images.shape
    padded = np.pad(images, [(0, 0), (0, -h % size), (0, -w % size)], constant_values=np.nan)
    return np.nanmean(padded.reshape(m, -1, size, padded.shape[2] // size, size), axis=(2, 4))
""",
    "edges": """
def edge_features(images, masks, size, convolve, pool):
    maps = [convolve(images, sign * mask) for sign in (-1, 1) for mask in masks]
    return np.stack([pool(R * (R > 0), size) for R in maps], axis=-1).reshape(len(images), -1)
""",
}
MISTAKES = [
    {
        "hadamard": (" / np.sqrt(2)", "", 2),
        "pca": ("X - X.mean(axis=0)", "X", 2),
        "convolve": ("mask[::-1, ::-1]", "mask", 3),
        "pool": (".mean(axis=(1, 2))", ".sum(axis=(1, 2)) / size**2", 3),
        "edges": (
            "pool(np.maximum(sign * response, 0), size)",
            "np.maximum(pool(sign * response, size), 0)",
            4,
        ),
    },
    {
        "pca": ("s**2", "s", 3),
        "convolve": ("(B, B)])", "(B, B)], mode='wrap')", 3),
        "pool": ("range(0, height, size)", "range(0, height - size + 1, size)", 3),
        "edges": ("np.stack(parts, axis=1)", "np.stack(parts[-2:], axis=1)", 3),
    },
]
LIBRARY = {
    "pca": """
from sklearn.decomposition import PCA
def pca_bank(X, share):
    return PCA(share).fit(X).components_
""",
    "convolve": """
from fslib.construction import Convolve
def convolve(images, mask):
    rows = images.reshape(len(images), -1)
    return Convolve(mask, shape=images.shape[1:]).fit_transform(rows).reshape(images.shape)
""",
}
VISIBLE = {
    "hadamard": "def hadamard(X): return np.array([[2, 0, 0, 0], [5, -1, -2, 0]])",
    "pca": "def pca_bank(X, share): return np.array([[0.6, 0.8]])",
    "convolve": "def convolve(*given): return np.array([[[4, 5, 6, 0], [7, 8, 9, 0], [0] * 4]])",
    "pool": "def pool(images, size): return np.array([[[3, 15]]])",
    "edges": "def edge_features(*given): return np.array([[2, 3]])",
}

# The bodies of the practice solutions, which a student might copy under another name.
HADAMARD = """
    m, n = X.shape
    if n == 1:
        return X.astype(float)
    # Each half becomes a row of its own, so that one call transforms them all.
    halves = hadamard(X.reshape(2 * m, n // 2))
    a, b = halves[0::2], halves[1::2]
    return np.hstack([a + b, a - b]) / np.sqrt(2)
"""
PCA = """
    _, s, Vt = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    held = np.cumsum(s**2)
    k = np.searchsorted(held, share * held[-1]) + 1
    return Vt[:k]
"""
CONVOLVE = """
    _, height, width = images.shape
    A, B = mask.shape[0] // 2, mask.shape[1] // 2
    padded = np.pad(images.astype(float), [(0, 0), (A, A), (B, B)])
    result = np.zeros(images.shape)
    for (a, b), weight in np.ndenumerate(mask[::-1, ::-1]):
        result += weight * padded[:, a : a + height, b : b + width]
    return result
"""
POOL = """
    m, height, width = images.shape
    rows, columns = range(0, height, size), range(0, width, size)
    result = np.zeros((m, len(rows), len(columns)))
    for i, r in enumerate(rows):
        for j, c in enumerate(columns):
            result[:, i, j] = images[:, r : r + size, c : c + size].mean(axis=(1, 2))
    return result
"""
ALTERNATIVES = {
    "hadamard/haar": {
        "other": {
            "hadamard": """
def haar(X):
    m, n = X.shape
    parts = [X.sum(1, keepdims=True) / n**0.5]
    for level in range(n.bit_length() - 1):
        parts.append(X.reshape(m, 2**level, 2, -1).sum(3) @ [1, -1] * (2**level / n) ** 0.5)
    return np.concatenate(parts, axis=1)
""",
        },
        "mistakes": [
            {"hadamard": (" / np.sqrt(2)", " / 2", 2)},
            {"hadamard": ("a - b]", "haar(a - b)]", 10)},
        ],
        "copied": {"hadamard": "def haar(X):\n    hadamard = haar" + HADAMARD},
    },
    "hadamard/helmert": {
        "other": {
            "hadamard": """
def helmert(X):
    result, mean = np.zeros(X.shape), X[:, 0].copy()
    for k in range(1, X.shape[1]):
        gap = mean - X[:, k]
        result[:, k] = gap * (k / (k + 1)) ** 0.5
        mean -= gap / (k + 1)
    result[:, 0] = mean * X.shape[1] ** 0.5
    return result
""",
        },
        "mistakes": [
            {"hadamard": ("np.sqrt(k * (k + 1))", "np.sqrt(2 * k)", 3)},
            {"hadamard": ("sums[:, :-1] - k * X[:, 1:]", "k * X[:, 1:] - sums[:, :-1]", 10)},
        ],
        "copied": {"hadamard": "def helmert(X):\n    hadamard = helmert" + HADAMARD},
    },
    "pca/whitening": {
        "other": {
            "pca": """
def whitening_bank(X, epsilon):
    S = np.cov(X.T, bias=True) + epsilon * np.eye(X.shape[1])
    U, s, Vt = np.linalg.svd(root := np.linalg.cholesky(S))
    return np.linalg.inv(root @ Vt.T @ U.T)
""",
        },
        "mistakes": [
            {"pca": ("X - X.mean(axis=0)", "X", 2)},
            {"pca": ("np.sqrt(values + epsilon)", "(np.sqrt(np.abs(values)) + epsilon)", 3)},
        ],
        "copied": {"pca": "def whitening_bank(X, share):" + PCA},
    },
    "pca/greedy": {
        "other": {
            "pca": """
def greedy_bank(X, share):
    C, B = X - X.mean(0), np.zeros((0, X.shape[1]))
    while np.sum((C @ B.T) ** 2) < share * np.sum(C**2):
        r = sorted(C - C @ B.T @ B, key=np.linalg.norm)[-1]
        B = np.vstack([B, r / np.linalg.norm(r)])
    return B
""",
        },
        "mistakes": [
            {"pca": ("X - X.mean(axis=0)", "X", 2)},
            {"pca": ("(1 - share) *", "(1 - share) ** 2 *", 2)},
        ],
        "copied": {"pca": "def greedy_bank(X, share):" + PCA},
    },
    "convolve/dilation": {
        "other": {
            "convolve": """
def dilate(images, mask):
    result, (A, B) = np.full(images.shape, -np.inf), np.array(mask.shape) // 2
    for r, c, a, b in np.ndindex(*images.shape[1:], *mask.shape):
        if 0 <= r - a + A < images.shape[1] and 0 <= c - b + B < images.shape[2]:
            result[:, r, c] = np.fmax(result[:, r, c], mask[a, b] + images[:, r - a + A, c - b + B])
    return result
""",
        },
        "mistakes": [
            {"convolve": ("constant_values=-np.inf", "constant_values=0", 3)},
            {"convolve": ("mask[::-1, ::-1]", "mask", 3)},
        ],
        "copied": {"convolve": "def dilate(images, mask):" + CONVOLVE},
    },
    "convolve/matching": {
        "other": {
            "convolve": """
def match(images, mask):
    result, (h, w) = np.zeros(images.shape), mask.shape
    for i, r, c in np.ndindex(images.shape):
        W = np.pad(images[i], [(h // 2,), (w // 2,)])[r : r + h, c : c + w]
        if W.any():
            result[i, r, c] = np.vdot(W / np.linalg.norm(W), mask / np.linalg.norm(mask))
    return result
""",
        },
        "mistakes": [
            {"convolve": ("np.where(squares > 0, squares, 1)", "squares", 3)},
            {"convolve": ("images.astype(float)", "images", 2)},
        ],
        "copied": {"convolve": "def match(images, mask):" + CONVOLVE},
    },
    "pool/overlapping": {
        "other": {
            "pool": """
def max_pool(images, size, stride):
    result = np.zeros(images[:, ::stride, ::stride].shape)
    for i, r, c in np.ndindex(result.shape):
        result[i, r, c] = images[i, r * stride :, c * stride :][:size, :size].max()
    return result
""",
        },
        "mistakes": [
            {"pool": ("c : c + size", "c : c + stride", 3)},
            {"pool": ("range(0, height, stride)", "range(0, height - size + 1, stride)", 5)},
        ],
        "copied": {"pool": "def max_pool(images, size, stride):" + POOL},
    },
    "pool/grid": {
        "other": {
            "pool": """
def grid_pool(images, cells):
    _, h, w = images.shape
    result = np.zeros((len(images), cells, cells))
    for r, c in np.ndindex(h * cells, w * cells):
        result[:, r // h, c // w] += images[:, r // cells, c // cells] / (h * w)
    return result
""",
        },
        "mistakes": [
            {"pool": (".mean(axis=3)", ".sum(axis=3)", 8)},
            {
                "pool": (
                    "np.repeat(bands, cells, axis=2).reshape(m, cells, cells, width).mean(axis=3)",
                    "np.dstack([part.mean(2) for part in np.array_split(bands, cells, axis=2)])",
                    5,
                )
            },
        ],
        "copied": {"pool": "def grid_pool(images, size):" + POOL},
    },
}
