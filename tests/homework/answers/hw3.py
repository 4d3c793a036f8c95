"""Homework 3: Hebb's rule, gradient descent and a small net."""

SIZES = {}

OTHER = {
    "standardise": """
def standardise(X_new, X):
    result = np.zeros(X_new.shape)
    for j, column in enumerate(X.T):
        if column.std() > 1e-12:
            result[:, j] = (X_new[:, j] - column.mean()) / column.std()
    return result
""",
    "hebb": """
def hebb(X, y):
    w = sum(label * x / list(y).count(label) for x, label in zip(X, y))
    return w, -(np.mean(X[y > 0] @ w) + np.mean(X[y < 0] @ w)) / 2
""",
    "logistic": """
def logistic_loss(w, b, X, y, shrinkage):
    z = y * (X @ w + b)
    losses = np.maximum(-z, 0) + np.log1p(np.exp(-abs(z)))
    d = -y / (1 + np.exp(z))  # overflows, with a warning, to the right value
    return losses.mean() + shrinkage * sum(w**2) / 2, d @ X / len(y) + shrinkage * w, d.mean()
""",
    "descend": """
def descend(objective, start, rate, n_steps):
    losses = np.zeros(n_steps + 1)
    for step in range(n_steps):
        (losses[step], g), t = objective(start), rate
        while objective(start - t * g)[0] > losses[step] - 0.5 * t * np.linalg.norm(g) ** 2:
            t *= 0.5
        start -= t * g
    losses[-1] = objective(start)[0]
    return start, losses
""",
    "forward": """
def forward(net, X):
    return [net[2] @ np.tanh(net[0].T @ x + net[1]) + net[3] for x in X]
""",
    "backward": """
def backward(net, X, delta):
    W, c, v, b = net
    dW, dc, dv = 0 * W, 0 * c, 0 * v
    for x, d in zip(X, delta):
        dv += d * np.tanh(x @ W + c)
        dc += d * v / np.cosh(x @ W + c) ** 2
        dW += np.outer(x, d * v / np.cosh(x @ W + c) ** 2)
    return [dW, dc, dv, sum(delta)]
""",
}
MISTAKES = [
    {
        "standardise": ("X.max(axis=0) > X.min(axis=0)", "X.std(axis=0) > 0", 2),
        "hebb": ("-w @ (positive + negative) / 2", "-w @ X.mean(axis=0)", 3),
        "logistic": ("np.logaddexp(0, -z)", "np.log(1 + np.exp(-z))", 3),
        "descend": ("loss - t * (g @ g) / 2", "loss", 4),
        "forward": (" @ v + b", " @ v", 3),
        "backward": (" * (1 - hidden**2)", "", 5),
    },
    {
        "standardise": ("X_new - X.mean(axis=0)", "X_new - X_new.mean(axis=0)", 3),
        "hebb": ("positive - negative", "2 * y @ X / len(y)", 3),
        "logistic": ("shrinkage / 2 * w @ w", "shrinkage * w @ w", 4),
        "descend": ("t = rate", "t = t if len(losses) > 1 else rate", 3),
        "backward": ("delta.sum()", "delta.mean()", 5),
    },
    {
        "logistic": ("slopes = -y", "slopes = y", 6),
        "descend": ("losses = [loss]", "losses = []", 3),
        "backward": ("1 - hidden**2", "1 - np.tanh(hidden) ** 2", 5),
    },
]
LIBRARY = {
    "standardise": """
from fslib.construction import Standardize
def standardise(X_new, X):
    return Standardize().fit(X).transform(X_new)
""",
    "hebb": """
from fslib.models import Hebb
def hebb(X, y):
    model = Hebb(balance=True).fit(X, y)
    return model.coef_.ravel(), model.intercept_
""",
}
VISIBLE = {
    "standardise": "def standardise(X_new, X): return np.array([[3, 0]])",
    "hebb": "def hebb(X, y): return np.array([3, -1]), -6",
    "logistic": "def logistic_loss(*given): return np.log(2) + 0.25, np.array([1 / 6]), -1 / 6",
    "descend": "def descend(*given): return np.array([0.5]), [64, 4, 0.25]",
    "forward": "def forward(net, X): return np.array([1, -1, -1, 1])",
    "backward": "def backward(net, X, delta): return [[6], [30]], [6], [1], 2",
}

# The bodies of the practice solutions, which a student might copy under another name.
LOGISTIC = """
    z = y * (X @ w + b)
    loss = np.logaddexp(0, -z).mean() + shrinkage / 2 * w @ w
    slopes = -y * np.exp(-np.logaddexp(0, z)) / len(y)
    return loss, X.T @ slopes + shrinkage * w, slopes.sum()
"""
DESCEND = """
    theta = start
    loss, g = objective(theta)
    losses = [loss]
    for _ in range(n_steps):
        t = rate
        while (tried := objective(theta - t * g))[0] > loss - t * (g @ g) / 2:
            t /= 2
        theta, (loss, g) = theta - t * g, tried
        losses.append(loss)
    return theta, losses
"""
FORWARD = """
    W, c, v, b = net
    return np.tanh(X @ W + c) @ v + b
"""
BACKWARD = """
    W, c, v, _ = net
    hidden = np.tanh(X @ W + c)
    inner = np.outer(delta, v) * (1 - hidden**2)
    return X.T @ inner, inner.sum(axis=0), hidden.T @ delta, delta.sum()
"""
ALTERNATIVES = {
    "loss/smooth-hinge": {
        "other": {
            "logistic": """
def smooth_hinge_loss(w, b, X, y, shrinkage):
    J, dw, db = 0, 0 * w, 0
    for x, label in zip(X, y):
        z = label * (x @ w + b)
        if z < 1:
            L, slope = (0.5 - z, -1) if z <= 0 else ((1 - z) ** 2 / 2, z - 1)
            J, dw, db = J + L, dw + slope * label * x, db + slope * label
    return J / len(y) + shrinkage * (w @ w) / 2, dw / len(y) + shrinkage * w, db / len(y)
""",
        },
        "mistakes": [
            {"logistic": ("np.clip(1 - z, 0, 1)", "np.maximum(1 - z, 0)", 3)},
            {"logistic": ("shrinkage / 2 * w @ w", "shrinkage * w @ w", 4)},
        ],
        "copied": {"logistic": "def smooth_hinge_loss(w, b, X, y, shrinkage):" + LOGISTIC},
    },
    "loss/exponential": {
        "other": {
            "logistic": """
from scipy.special import logsumexp, softmax
def exponential_loss(w, b, X, y, shrinkage):
    t = -y * (X @ w + b)
    p = softmax(t) * y
    return logsumexp(t, b=1 / len(y)) + shrinkage * (w @ w) / 2, shrinkage * w - p @ X, -p.sum()
""",
        },
        "mistakes": [
            {"logistic": ("z.min()", "0", 3)},
            {"logistic": ("terms / terms.sum()", "terms / len(y)", 13)},
        ],
        "copied": {"logistic": "def exponential_loss(w, b, X, y, shrinkage):" + LOGISTIC},
    },
    "descend/momentum": {
        "other": {
            "descend": """
def descend(objective, start, rate, n_steps):
    path = [start, start]
    for _ in range(n_steps):
        J, g = objective(path[-1])
        new = 1.8 * path[-1] - 0.8 * path[-2] - rate * g
        if objective(new)[0] > J:
            new, rate = path[-1], rate / 2
        path.append(new)
    return path[-1], np.array([objective(theta)[0] for theta in path[1:]])
""",
        },
        "mistakes": [
            {"descend": ("velocity, t = 0.0, t / 2", "t = t / 2", 7)},
            {"descend": ("losses = [loss]", "losses = []", 3)},
        ],
        "copied": {"descend": "def descend(objective, start, rate, n_steps):" + DESCEND},
    },
    "descend/parabola": {
        "other": {
            "descend": """
def descend(objective, start, rate, n_steps):
    def step(theta, t):
        J, g = objective(theta)
        excess = objective(theta - t * g)[0] / t - J / t + g @ g
        t *= 2 if 4 * excess <= g @ g else g @ g / excess / 2
        return step(theta, t) if objective(theta - t * g)[0] > J else theta - t * g

    path = [start]
    for _ in range(n_steps):
        path.append(step(path[-1], rate))
    return path[-1], [objective(theta)[0] for theta in path]
""",
        },
        "mistakes": [
            {"descend": ("if tried[0] <= loss:", "if True:", 3)},
            {
                "descend": (
                    "np.minimum(g @ g / (2 * c), 2 * t) if c > 0",
                    "g @ g / (2 * c) if c > 1e-9",
                    3,
                )
            },
        ],
        "copied": {"descend": "def descend(objective, start, rate, n_steps):" + DESCEND},
    },
    "net/cascade": {
        "other": {
            "forward": """
def forward(net, X):
    def unit(k):
        return np.tanh(X @ net[0][:, k] + net[1][k] + unit(k - 1)) if k >= 0 else 0

    return net[2] @ [unit(k) for k in range(len(net[2]))] + net[3]
""",
            "backward": """
def backward(net, X, delta):
    W, c, v, b = net
    dW, dc, dv, h = 0 * W, 0 * c, 0 * v, len(v)
    for x, d in zip(X, delta):
        a, slopes = 0, np.zeros(h)  # the derivatives of a, carried forwards
        for k in range(h):
            a = np.tanh(x @ W[:, k] + c[k] + a)
            slopes = (1 - a * a) * (slopes + np.eye(h)[k])
            dv[k] += d * a
            dc += d * v[k] * slopes
            dW += d * v[k] * np.outer(x, slopes)
    return dW, dc, dv, sum(delta)
""",
        },
        "mistakes": [
            {"backward": ("(delta * v[k] + following)", "delta * v[k]", 11)},
            {"forward": ("0, b", "0, 0", 3)},
        ],
        "copied": {
            "forward": "def forward(net, X):" + FORWARD,
            "backward": "def backward(net, X, delta):" + BACKWARD,
        },
    },
    "net/normalised": {
        "other": {
            "forward": """
def forward(net, X):
    return [net[2] @ s / (1 + s @ s) ** 0.5 + net[3] for s in X @ net[0] + net[1]]
""",
            "backward": """
def backward(net, X, delta):
    W, c, v, b = net
    dW, dc, dv = 0 * W, 0 * c, 0 * v
    for x, d in zip(X, delta):
        s = x @ W + c
        r = (1 + s @ s) ** 0.5
        ds = d * v @ (np.eye(len(v)) / r - np.outer(s, s) / r**3)
        dW, dc, dv = dW + np.outer(x, ds), dc + ds, dv + d * s / r
    return dW, dc, dv, sum(delta)
""",
        },
        "mistakes": [
            {"backward": ("(hidden @ v)[:, None] * hidden", "v * hidden**2", 6)},
            {"forward": (".sum(axis=1)", ".sum()", 3)},
        ],
        "copied": {
            "forward": "def forward(net, X):" + FORWARD,
            "backward": "def backward(net, X, delta):" + BACKWARD,
        },
    },
}
