"""How much a selection depends on the draw of the examples."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline
from sklearn.utils import check_random_state
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import check_array, check_consistent_length, has_fit_parameter

from fslib._core.folds import naming_the_users_row
from fslib._core.target import is_quantity
from fslib._core.types import Array, Floats, Matrix, Seed
from fslib._core.validation import check_number, check_target
from fslib.search._scoring._examples import as_numbers
from fslib.search._scoring._folds import order_by_content

_SHOWN = 20


@dataclass(frozen=True, eq=False, repr=False)
class Stability:
    """The outcome of `stability`. Print it for the features that were chosen most often."""

    #: Resamples × features: which features each resample chose.
    supports: Array
    #: The columns of a DataFrame; else ``x0``, ``x1``, …
    feature_names: list[str]

    @property
    def frequencies(self) -> Floats:
        """The share of resamples that chose each feature."""
        return self.supports.mean(axis=0)

    @property
    def index(self) -> float:
        r"""The index of Nogueira, Sechidis and Brown, :math:`1 - \bar{s^2} / (q (1 - q))`.

        :math:`\bar{s^2}` is the mean over features of the sample variance of being chosen, and
        :math:`q` the mean share chosen. Equal selections give 1, and random ones 0 on average.
        """
        share, variance = self.supports.mean(), self.supports.var(axis=0, ddof=1).mean()
        return float(1 - variance / (share * (1 - share))) if variance else 1.0

    def __repr__(self) -> str:
        shares, (n_resamples, n_features) = self.frequencies, self.supports.shape
        chosen = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)]
        lines = [
            f"Stability index {self.index:.2f} over {n_resamples} resamples; "
            f"{len(chosen):,} of {n_features:,} features were ever chosen."
        ]
        lines += [f"{shares[j]:>5.0%}  {self.feature_names[j]}" for j in chosen[:_SHOWN]]
        if len(chosen) > _SHOWN:
            lines.append(f"and {len(chosen) - _SHOWN:,} more: see .frequencies")
        return "\n".join(lines)


def stability(
    selector: BaseEstimator,
    X: Matrix,
    y: ArrayLike,
    *,
    n_resamples: int = 50,
    fraction: float = 0.8,
    groups: ArrayLike | None = None,
    random_state: Seed = None,
    n_jobs: int | None = None,
) -> Stability:
    """Repeat a selection on random parts of the data, and count how often each feature is chosen.

    The parts are drawn without replacement: a bootstrap would put copies of one example on both
    sides of a wrapper's cross-validation.

    Parameters
    ----------
    selector : estimator
        Anything with ``get_support``, or a pipeline that holds such steps.
    X, y : array-like of shapes (n_samples, n_features) and (n_samples,)
        The data.
    n_resamples : int, default=50
        Number of parts.
    fraction : float, default=0.8
        The share of each class in a part. Larger parts overlap more, and so agree more.
    groups : array-like of shape (n_samples,), optional
        Draw whole groups instead. They are passed on to a selector whose ``fit`` takes them.
    random_state, n_jobs
        As in scikit-learn.

    Returns
    -------
    Stability
        ``frequencies``, ``index``, ``supports`` and ``feature_names``.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.feature_selection import SelectKBest
    >>> stability(SelectKBest(k=2), *load_iris(return_X_y=True), random_state=0).frequencies
    array([0., 0., 1., 1.])
    """
    check_number("n_resamples", n_resamples, low=2, integer=True)
    check_number("fraction", fraction, low=0, high=1, open_low=True)
    require_selector(selector)
    target = check_target(y)
    if isinstance(X, pd.DataFrame):  # as it is: a pipeline may impute
        names = [str(name) for name in X.columns]
    else:
        X = check_array(X, accept_sparse="csr", dtype=None, ensure_all_finite=False)
        names = [f"x{j}" for j in range(X.shape[1])]
    check_consistent_length(X, target, groups)
    labels = None if groups is None else np.asarray(groups)
    rng = check_random_state(random_state)
    is_numeric = not isinstance(X, pd.DataFrame) and X.dtype.kind in "biuf"
    order = order_by_content(X if is_numeric else as_numbers(pd.DataFrame(X)), target)
    # Each row gets the number of its group, or of its class. A quantity is one large class.
    if labels is not None:
        codes = pd.factorize(labels[order], use_na_sentinel=False)[0]
    else:
        codes = np.zeros(len(order), int) if is_quantity(y) else pd.factorize(target[order])[0]
    parts = [  # the rows of a part keep their order, for a selector that splits them by time
        np.sort(order[_draw(codes, fraction, rng, whole_groups=labels is not None)])
        for _ in range(n_resamples)
    ]
    with naming_the_users_row(selector, X, target):
        supports = Parallel(n_jobs=n_jobs)(
            delayed(select_on)(selector, X, target, labels, rows) for rows in parts
        )
    return Stability(np.array(supports), names)


def _draw(
    codes: Array, fraction: float, rng: np.random.RandomState, *, whole_groups: bool
) -> Array:
    """Draw the rows of a share of the groups, or a share of the rows of each class."""

    def some(items: Array) -> Array:
        count = max(1, min(round(fraction * len(items)), len(items) - (fraction < 1)))
        return rng.choice(items, count, replace=False)

    if whole_groups:
        return np.flatnonzero(np.isin(codes, some(np.unique(codes))))
    return np.concatenate([some(np.flatnonzero(codes == c)) for c in np.unique(codes)])


def _steps(model: Any) -> list[Any]:
    if isinstance(model, Pipeline):
        return [inner for _, step in model.steps for inner in _steps(step)]
    return [] if model is None or isinstance(model, str) else [model]


def require_selector(selector: Any) -> None:
    """Refuse an estimator that has no step with ``get_support``."""
    if not any(hasattr(step, "get_support") for step in _steps(selector)):
        raise ValueError(f"{selector!r} selects no features: it has no get_support.")


def select_on(selector: Any, X: Matrix, y: Any, groups: Array | None, rows: Array) -> Array:
    """Fit the steps up to the last selector, and trace its choice back to the columns of X."""
    steps = _steps(clone(selector))
    while not hasattr(steps[-1], "get_support"):
        steps.pop()
    part = X.iloc[rows] if isinstance(X, pd.DataFrame) else X[rows]
    target = y.iloc[rows] if isinstance(y, pd.Series) else y[rows]
    kept = np.arange(X.shape[1])
    for step in steps:
        if groups is not None and has_fit_parameter(step, "groups"):
            step.fit(part, target, groups=groups[rows])
        else:
            step.fit(part, target)
        if hasattr(step, "get_support"):
            kept = kept[step.get_support()]
        if step is not steps[-1]:
            part = step.transform(part)
            if part.shape[1] != len(kept):
                raise ValueError(
                    f"{type(step).__name__} changes the columns, so the selection cannot be "
                    "traced back to those of X. Apply that step to X first."
                )
    return np.isin(np.arange(X.shape[1]), kept)
