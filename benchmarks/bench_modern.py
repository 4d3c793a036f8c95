"""HSIC, HSIC Lasso and knockoffs beside the plain formula, pyHSICLasso and knockpy."""

import contextlib
import io

import joblib
import numpy as np

from benchmarks.harness import Case
from fslib.filters import HSICLasso, Knockoffs, plain, score

KNOCKOFFS_SHAPE, N_PLANTED = (1000, 500), 50


def curved(m, n):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(m, n))
    effects = np.sin(2 * X[:, :3]).sum(axis=1) + np.abs(X[:, 3:6]).sum(axis=1)
    return X, effects + X[:, 6:10] @ [0.8, 0.7, 0.6, 0.5] + 0.5 * rng.normal(size=m)


def plain_hsic_order(data):
    X, y = data
    L = plain.centred(plain.gaussian_kernel(y))  # once, and then K needs no centring
    return np.argsort([np.vdot(plain.gaussian_kernel(x), L) for x in X.T]).tolist()


def py_hsic_lasso(data):
    import pyHSICLasso

    model = pyHSICLasso.HSICLasso()
    model.input(*data)
    # Its workers would be other processes, whose CPU time is not counted.
    with contextlib.redirect_stdout(io.StringIO()), joblib.parallel_config(backend="sequential"):
        model.regression(10)
    return [int(j) for j in model.get_index()]


def chain(m, n):
    """Neighbours have the correlation 0.5, and every tenth feature is relevant."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(m, n)) @ np.linalg.cholesky(chain_correlation(n)).T
    weights = 0.2 * rng.choice([-1, 1], n) * (np.arange(n) % 10 == 0)
    return X, X @ weights + rng.normal(size=m)


def chain_correlation(n):
    return 0.5 ** np.abs(np.subtract.outer(np.arange(n), np.arange(n)))


def knockpy_filter(data, **options):
    from knockpy import KnockoffFilter

    np.random.seed(1)  # noqa: NPY002 (it has no other seed)
    return np.flatnonzero(KnockoffFilter().forward(*data, **options))


def knockoffs_agree(ours, peer):
    """Each side draws its own knockoffs, so compare them again on shared ones, untimed."""
    X, y = chain(*KNOCKOFFS_SHAPE)
    noise, n = np.random.default_rng(1).normal(size=X.shape), X.shape[1]
    twins = plain.gaussian_knockoffs(X, chain_correlation(n), np.full(n, 0.4), noise)
    X, twins, y = ((A - A.mean(axis=0)) / A.std(axis=0) for A in (X, twins, y))
    shared = Knockoffs(random_state=0).fit(X, y, knockoffs=twins)
    theirs = knockpy_filter((X, y), Xk=twins, fstat_kwargs={"alphas": shared.penalties_})
    powerful = all(np.sum(kept % 10 == 0) >= 0.9 * N_PLANTED for kept in (ours, peer))
    return powerful and np.array_equal(shared.get_support(indices=True), theirs)


CASES = [
    Case(
        "HSIC ranking",
        (1000, 500),
        curved,
        lambda data: np.argsort(score(*data, "hsic")).tolist(),
        "The plain formula",
        plain_hsic_order,
        lambda ours, peer: ours == peer,
        target=30,
        max_megabytes=1000,
        note="The same order of all features.",
    ),
    Case(
        "HSIC Lasso, in blocks",
        (500, 1000),
        curved,
        lambda data: HSICLasso(10).fit(*data).order_[:10].tolist(),
        "pyHSICLasso",
        py_hsic_lasso,
        lambda ours, peer: ours == peer,
        target=20,
        max_megabytes=1000,
        note="The same 10 features, in order.",
    ),
    Case(
        "Knockoffs",
        KNOCKOFFS_SHAPE,
        chain,
        lambda data: Knockoffs(random_state=0).fit(*data).get_support(indices=True),
        "knockpy",
        knockpy_filter,
        knockoffs_agree,
        target=5,
        max_megabytes=1000,
        note="Both find at least 45 of the 50 planted features. Given the same knockoffs and "
        "penalty, they keep the same features.",
    ),
]
