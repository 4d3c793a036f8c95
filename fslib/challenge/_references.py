"""The best pipelines that we can build for the five data sets.

Each starts from what is known of its data, and leaves the remaining choices to a `Committee`,
which makes them by cross-validation on whatever it is trained on.
"""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.decomposition import FactorAnalysis
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer

from fslib.challenge._committee import Committee
from fslib.construction import Normalize, Standardize
from fslib.errors import InputError
from fslib.filters import Probe, Rank, Relief, Weigh
from fslib.models import SVC, MixtureClassifier, NaiveBayes


def _every(*stages: list[Any]) -> list[Pipeline]:
    """Return a pipeline for every way to take one option, a list of steps, from each stage."""
    return [
        make_pipeline(*(clone(step) for option in choice for step in option))
        for choice in product(*stages)
    ]


def _top(count: int, criterion: str = "s2n") -> Rank:
    return Rank(criterion, n_features_to_select=count)


def _root() -> FunctionTransformer:
    return FunctionTransformer(np.sqrt, feature_names_out="one-to-one")


def _arcene() -> Pipeline:
    """Spectra: many peaks are each a little relevant, and the sources form clusters."""
    scalings = [[], [_root()], [Standardize()]]
    selections = [[_top(1000)], [_top(5000)], [_top(5000), Weigh()]]
    machines = [
        [Normalize(), SVC(degree=0, gamma="median", shrinkage=0.01, balance=True)],
        [Normalize(), SVC(degree=3, shrinkage=0.1, balance=True)],
    ]
    return make_pipeline(Committee(_every(scalings, selections, machines)))


def _dexter() -> Pipeline:
    """Word counts: a repeated word says less each time, and a rare word says more."""
    scalings = [[], [_root()], [_root(), TfidfTransformer()]]
    selections = [[_top(300)], [_top(1500)], [_top(5000), Weigh()]]
    machines = [[Normalize(), SVC(shrinkage=0.5)]]
    return make_pipeline(Committee(_every(scalings, selections, machines)))


def _dorothea() -> Pipeline:
    """Rare actives: the threshold matters most, and it must come from held-out outputs."""
    selections = [[_top(k, by)] for by in ("true_positives", "s2n") for k in (100, 700, 3000)]
    machines = [[NaiveBayes()], [Normalize(), SVC(shrinkage=3, balance=True)]]
    return make_pipeline(Committee(_every(selections, machines)))


def _gisette() -> Pipeline:
    """Pixels and their products: with 6,000 examples, a richer kernel pays."""
    return make_pipeline(_root(), _top(1000), Normalize(), SVC(degree=0, gamma=2, shrinkage=0.03))


def _madelon() -> Pipeline:
    """Clusters in five dimensions: find that space, then model the clusters in it."""
    machines: list[Any] = [SVC(degree=0, gamma=gamma, shrinkage=0.3) for gamma in (0.5, 2)]
    machines += [
        MixtureClassifier(n_clusters=count, shrinkage=shrinkage, random_state=0)
        for count, shrinkage in product((16, 24), (0.003, 0.03))
    ]
    return make_pipeline(
        Probe(Relief(), n_probes=2000, max_p_value=0, random_state=0),
        Standardize(),
        FactorAnalysis(5),
        Committee(machines, n_members=2, cv=3),
    )


_REFERENCES: dict[str, Callable[[], Pipeline]] = {
    "arcene": _arcene,
    "dexter": _dexter,
    "dorothea": _dorothea,
    "gisette": _gisette,
    "madelon": _madelon,
}


def reference(name: str) -> Pipeline:
    """Return our best pipeline for a challenge data set, unfitted.

    Parameters
    ----------
    name : {"arcene", "dexter", "dorothea", "gisette", "madelon"}
        In any letter case.

    Returns
    -------
    Pipeline
        A new pipeline, to fit or to change.

    Notes
    -----
    - ARCENE holds spectra, in which many peaks are each a little relevant. A `Committee` chooses
      among 18 candidates. The data is raw, square-rooted or standardised. S2N keeps the best 1,000
      or 5,000 features, or weights them all. The `SVC` is Gaussian or cubic.
    - DEXTER holds word counts, where a repeated word says less and a rare word says more. There are
      9 candidates. The data is raw, square-rooted or tf-idf. A linear `SVC` gets the best 300 or
      1,500 features, or 5,000 weighted ones.
    - DOROTHEA has few active molecules, so the threshold matters most, and it comes from held-out
      outputs. There are 12 candidates. True positives or S2N keep the best 100, 700 or 3,000
      features for `NaiveBayes` or a balanced `SVC`.
    - GISETTE has many examples of pixels and their products. The pipeline takes square roots, keeps
      the best 1,000 features by S2N, normalises the rows and trains a Gaussian `SVC`.
    - MADELON has clusters in five dimensions. Relief selects against 2,000 probes, and the features
      are reduced to five factors. The best two of six SVMs and Gaussian mixtures then vote.

    Examples
    --------
    >>> list(reference("madelon").named_steps)
    ['probe', 'standardize', 'factoranalysis', 'committee']
    """
    if name.lower() not in _REFERENCES:
        raise InputError(f"There is no reference for {name!r}, only for {', '.join(_REFERENCES)}.")
    return _REFERENCES[name.lower()]()
