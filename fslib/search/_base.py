"""What all wrappers share: ``fit`` puts a strategy, the folds and a criterion together."""

import math
import time
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_random_state
from sklearn.utils.metadata_routing import MetadataRouter
from sklearn.utils.validation import check_is_fitted
from tqdm.auto import tqdm

from fslib._core.always import resolve_always
from fslib._core.selector import NoEvidenceError, Selector, resolve_count
from fslib._core.types import Matrix, Seed
from fslib._core.validation import accepts_nan, check_number
from fslib.search._assessor import Assessor
from fslib.search._scoring._criterion import Criterion, check_scoring
from fslib.search._scoring._examples import read_examples
from fslib.search._scoring._folds import make_folds
from fslib.search._scoring._metadata import route, router
from fslib.search._scoring._refit import warn_of_failures
from fslib.search._walk import TIE, OutOfBudget, Walk

Size: TypeAlias = int | float | str | tuple[int, int] | None
Columns: TypeAlias = Sequence[int | str] | int | str | None


def resolve_sizes(wanted: Any, n_features: int, n_always: int) -> tuple[int, int]:
    """Turn ``n_features_to_select`` into the least and the greatest size allowed."""
    if isinstance(wanted, str) and wanted == "best":
        return max(1, n_always), n_features
    if wanted is None:
        wanted = max(resolve_count(None, n_features), n_always)
    ends = wanted if isinstance(wanted, tuple | list) and len(wanted) == 2 else [wanted]
    try:
        counts = [resolve_count(end, n_features) for end in ends]
    except ValueError:
        counts = []
    if not counts or counts[0] > counts[-1]:
        raise ValueError(
            "n_features_to_select must be a count from 1, a share in (0, 1], a pair (low, high), "
            f"'best' or None; got {wanted!r}."
        )
    if counts[-1] < n_always:
        raise ValueError(
            f"always lists {n_always} features, but n_features_to_select allows only "
            f"{counts[-1]}. The features that always stay in count towards that number."
        )
    return max(counts[0], n_always), counts[-1]


class CrossValidating(Selector):
    """A selector that scores subsets by cross-validating its ``estimator``."""

    estimator: BaseEstimator
    _always: tuple[int, ...]
    # With metadata routing on, these two arrive without a call of ``set_fit_request``.
    __metadata_request__fit: ClassVar = {"groups": True, "sample_weight": True}

    def _set_up(
        self: Any,
        X: Matrix,
        y: ArrayLike | None,
        groups: ArrayLike | None,
        sample_weight: ArrayLike | None,
        params: dict[str, Any],
    ) -> tuple[Criterion, tuple[int, int]]:
        """Check the arguments of ``fit``, and return the criterion and the allowed sizes."""
        check_scoring(self.scoring)
        examples = read_examples(self, X, y, sample_weight)
        self._always = resolve_always(self.always, self)
        sizes = resolve_sizes(self.n_features_to_select, self.n_features_in_, len(self._always))
        metadata = route(self, groups, examples.weights, params)
        folds = make_folds(self.cv, examples, metadata.split, self.random_state)
        criterion = Criterion(self.scoring, self.estimator, examples, folds, metadata)
        self.scoring_ = criterion.name or self.scoring
        return criterion, sizes

    def get_metadata_routing(self) -> MetadataRouter:
        """Tell scikit-learn that ``fit`` passes metadata to the estimator, splitter and scorer."""
        return router(self)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = not isinstance(self.estimator, type) and accepts_nan(
            self.estimator
        )
        return tags


# A dataclass writes the ``__init__`` that scikit-learn wants, so that a subclass lists only the
# parameters that it adds.
@dataclass(repr=False, eq=False)
class Wrapper(CrossValidating):
    """A search over subsets. `Search` documents the parameters; a subclass supplies ``_walk``."""

    estimator: BaseEstimator
    n_features_to_select: Size = None
    _: KW_ONLY
    always: Columns = None
    cv: Any = 5
    scoring: Any = None
    n_jobs: int | None = None
    max_evaluations: int | None = None
    max_time: float | None = None
    fast: bool = True
    random_state: Seed = None
    progress: bool = False

    def _check_settings(self, n_features: int, sizes: tuple[int, int]) -> None:
        """Refuse the subclass's own bad parameters. The counts leave out the ``always``."""

    def _walk(self, walk: Walk) -> None:
        raise NotImplementedError

    def fit(
        self,
        X: Matrix,
        y: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        **params: Any,
    ) -> Self:
        """Search for the best subset.

        If you interrupt the search, the program stops as usual. This object then holds the best
        subset so far.

        Parameters
        ----------
        X, y : array-like of shapes (n_samples, n_features) and (n_samples,)
            The examples. ``X`` may hold NaN or text if the estimator accepts that.
        groups : array-like of shape (n_samples,), optional
            Examples of one group, such as a patient, stay in the same fold.
        sample_weight : array-like of shape (n_samples,), optional
            Weights for both the training and the score.
        **params
            With scikit-learn's metadata routing on, anything that the estimator, the splitter or
            the scorer has requested.
        """
        began = time.monotonic()
        if self.max_evaluations is not None:
            check_number("max_evaluations", self.max_evaluations, low=1, integer=True)
        if self.max_time is not None:
            check_number("max_time", self.max_time, low=0, open_low=True)
        criterion, sizes = self._set_up(X, y, groups, sample_weight, params)
        n_always = len(self._always)
        self._check_settings(
            self.n_features_in_ - n_always, (sizes[0] - n_always, sizes[1] - n_always)
        )
        assessor = Assessor(criterion, fast=self.fast, n_jobs=self.n_jobs)
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        bar = tqdm(desc=type(self).__name__, unit=" subsets") if self.progress else None
        walk = Walk(
            assessor,
            sizes,
            np.random.default_rng(seed),
            always=self._always,
            max_evaluations=self.max_evaluations or math.inf,
            deadline=began + (self.max_time or math.inf),
            on_progress=(lambda count: None) if bar is None else bar.update,
        )
        try:
            if n_always == walk.min_size:  # adding nothing is one of the allowed answers
                walk.score(self._always)
            self._walk(walk)
            self.stop_reason_ = "finished"
        except OutOfBudget as stop:
            self.stop_reason_ = str(stop)
        except KeyboardInterrupt:
            # The interrupt must go on: a loop around this search would otherwise report a score.
            self.stop_reason_ = "interrupt"
            with suppress(ValueError), warnings.catch_warnings(action="ignore"):
                self._conclude(walk, assessor)
            raise
        finally:
            if bar is not None:
                bar.close()
        self._conclude(walk, assessor)
        return self

    def _conclude(self, walk: Walk, assessor: Assessor) -> None:
        """Choose the best subset of an allowed size, the smallest in a tie, and keep the log."""
        records = [walk._records[size] for size in sorted(walk._records)]
        scored = [record for record in records if record[1] > -math.inf]
        if not scored:
            cause = assessor.first_failure or "the strategy assessed none"
            raise ValueError(f"No subset has a score: {cause}.")
        allowed = [r for r in scored if walk.min_size <= len(r[0]) <= walk.max_size]
        self.subset_, self.score_ = (allowed or scored)[0]
        for subset, score in allowed or scored:
            if walk.beats(score, self.score_):
                self.subset_, self.score_ = subset, score
        if not allowed:
            warnings.warn(
                f"The search ended ({self.stop_reason_}) with no scored subset of the size asked "
                f"for. The best so far is kept, of size {len(self.subset_)}.",
                stacklevel=3,
            )
        if assessor.first_failure:
            failures = sum(score == -math.inf for score, _ in walk._ledger.entries.values())
            warn_of_failures(failures, assessor.first_failure)
        self._check_evidence(walk, assessor)
        self._keep(list(self.subset_))
        self._ledger = walk._ledger
        self.history_ = walk._history()
        self.best_by_size_ = self._ledger.table(subset for subset, _ in records).set_index("size")
        self.n_evaluations_, self.n_refits_ = len(self._ledger.entries), assessor.n_refits
        self.assessor_ = assessor.shortcut.name if assessor.shortcut else "refit"

    def _check_evidence(self, walk: Walk, assessor: Assessor) -> None:
        """Speak up if every subset tied, and refuse if the tie could not be broken either."""
        scores = [score for score, _ in walk._ledger.entries.values()]
        had_a_choice = len(scores) > 1 and len(walk.always) < walk.min_size < walk.n_features
        if not had_a_choice or walk.beats(max(scores), min(scores)):
            return
        tie = f"all {len(scores):,} subsets tie, with a score of {self.score_ + 0:.3g}"
        if assessor.criterion.examples.relevance[list(walk.free)].max() <= TIE:
            raise NoEvidenceError(
                f"{type(self).__name__} has no evidence to choose by: {tie}, and no feature is "
                "related to the target on its own. Only their position would decide which are "
                "kept. Check that the features and the target vary, or try another estimator."
            )
        warnings.warn(
            f"The estimator cannot tell the subsets apart: {tie}. The tie went to the features "
            "that are most strongly related to the target on their own. For a real search, "
            "change the estimator or the scoring.",
            stacklevel=4,
        )

    @property
    def assessed_(self) -> pd.DataFrame:
        """Every subset assessed, in that order: ``subset``, ``size``, ``score``, ``std_error``."""
        check_is_fitted(self)
        return self._ledger.table()


@dataclass(repr=False, eq=False)
class Search(Wrapper):
    """Select features with a strategy of your own.

    The strategy decides which subsets to try, and cross-validation gives each one a score. The
    answer is the best subset of an allowed size among all that were tried. The other searches
    take the same parameters, without ``strategy``, and give the same attributes.

    Parameters
    ----------
    estimator : estimator
        Any classifier, regressor or pipeline.
    strategy : callable
        A function of one argument, a `Walk`. What it returns is ignored.
    n_features_to_select : int, float, (int, int), "best" or None, default=None
        How many features to keep: a number, a share of all features, a range, ``"best"`` for
        whatever number scores best, or ``None`` for half of them.
    always : list of int or str, optional
        Columns that are in every subset, by index or by name. They count towards
        ``n_features_to_select``.
    cv : int, float, splitter or list of splits, default=5
        A number of folds, or the share of examples in one validation part. These are drawn at
        random, keep the classes in proportion, and do not depend on the order of the rows.
    scoring : str or scorer, optional
        By default :math:`R^2` for a quantity, and minus the BER (``"ber"``) for classes. If one
        class is more than three times as large as another, the default is the AUC minus 1,
        because a classifier may then predict the large class whatever the features are.
    n_jobs : int, optional
        Number of joblib workers that share the refits.
    max_evaluations : int, optional
        Stop after this many subsets.
    max_time : float, optional
        Stop after this many seconds, once the subsets in hand are assessed.
    fast : bool, default=True
        Use an exact shortcut if the estimator has one. ``False`` always refits.
    random_state : int or RandomState, optional
        Seeds the folds, and the random generator that the strategy draws from. Without it, the
        folds are the same in every run.
    progress : bool, default=False
        Show a count of the subsets assessed.

    Attributes
    ----------
    support_ : ndarray of bool
        Mask of the selected features.
    subset_ : tuple of int
        Their indices.
    score_ : float
        Their mean validation score. It is optimistic, since it was the best of many.
    scoring_ : str or scorer
        The criterion that was used, such as ``"ber"``, ``"auc_minus_one"`` or ``"r2"``.
    history_ : DataFrame
        One row for each step: ``subset``, ``parent``, ``size``, ``added``, ``removed``, ``score``,
        ``std_error``, and ``n_evaluations`` so far.
    best_by_size_ : DataFrame
        The best subset assessed of each size.
    n_evaluations_, n_refits_ : int
        The number of subsets that were scored, and of models that were trained to do so.
    assessor_ : str
        The shortcut in use: ``"refit"`` for none, ``"ridge"``, ``"lda"``,
        ``"naive_bayes"`` or ``"neighbors"``.
    stop_reason_ : str
        ``"finished"``, ``"max_evaluations"``, ``"max_time"`` or ``"interrupt"``.

    Notes
    -----
    **Ties.** Scores that agree to nine digits are a tie, and the smaller subset wins. Between
    subsets of one size, the one with the larger sum of squared correlations with the target wins.
    For classes these are correlation ratios. If that ties too, the first one wins. If *all* subsets
    tie, you get a warning. If, in addition, no feature is related to the target, the search refuses
    to choose.

    **Scores.** The splits are drawn once, and a score is the mean over them. If a validation part
    lacks a class, the BER is taken over the predictions of all folds together. So is :math:`R^2`,
    if a part has fewer than four examples or a constant target. With several classes, the AUC is
    the mean over the classes, each against the rest. Leave-one-out uses the BER even for a rare
    class, because one example has no AUC.

    **Budgets.** If the budget runs out before the walk has reached an allowed size, the search
    warns and keeps the best subset of any size. The clock is read between fits, so one long fit can
    overrun ``max_time``.

    **The record.** ``assessed_`` has a row for each subset that was scored, and none is scored
    twice. To draw a search, mark those rows, and join each ``parent`` in ``history_`` to its
    ``subset``. A ``parent`` of ``None`` marks a start or a jump. `Exhaustive` steps to the best
    subset of each size, and `Genetic` to the best of each generation.

    **Shortcuts.** There are four, and they run in the calling process:

    - ``"ridge"`` is for the ``Ridge`` and ``RidgeClassifier`` of fslib and scikit-learn, and for
      ``LinearRegression``. It makes one Cholesky factorisation for each step, and a rank-one update
      for each candidate. It does not apply to iterative solvers, ``positive`` or several
      shrinkages.
    - ``"lda"`` does the same on the within-class covariance. It does not apply with ``shrinkage``,
      ``covariance_estimator`` or ``n_components``.
    - ``"naive_bayes"`` adds log-likelihoods over the features, for fslib's ``NaiveBayes`` and for
      ``GaussianNB``, ``BernoulliNB`` and ``MultinomialNB``. It does not apply with an ``alpha`` for
      each feature, or to ``BernoulliNB`` after a scaler.
    - ``"neighbors"`` adds Euclidean or Manhattan distances over the features, for
      ``KNeighborsClassifier`` and ``KNeighborsRegressor``. It does not apply if the weights are a
      function. Nor does it for up to 5 features and over 2,000 training examples, where the
      estimator's own tree suits the problem.

    The estimator may stand behind ``Standardize``, ``StandardScaler``, ``MinMaxScaler`` or
    ``MaxAbsScaler``. The scorer may be any named one, or any from ``make_scorer``. A plain function
    ``scorer(model, X, y)`` may look inside the model, so it always gets a refitted one. Subclasses
    of the estimators are refitted too, and so is a search with weights, NaN or column names. Before
    each search one subset is scored both ways, and a disagreement turns the shortcut off.

    A shortcut also hands a subset back to be refitted, fold by fold, wherever rounding could change
    its score. So data with few distinct values gains less, and ``n_refits_`` shows how much was
    handed back. That happens in these cases:

    - The columns are nearly dependent, with variance inflation factors that sum to over 10⁶, or one
      of them varies by less than a thousandth of its size.
    - An example lies on the decision boundary, or two of different classes tie under a ranking
      scorer.
    - Neighbours with different targets tie for the last place.
    - A regression fits perfectly.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.naive_bayes import GaussianNB
    >>> def climb(walk):
    ...     subset = ()
    ...     while True:
    ...         step = walk.best(walk.additions(subset) + walk.removals(subset))
    ...         if not walk.is_better(step, subset):
    ...             return
    ...         subset = walk.move(step)
    >>> search = Search(GaussianNB(), climb, n_features_to_select="best")
    >>> search.fit(*load_iris(return_X_y=True)).subset_
    (3,)
    """

    strategy: Callable[[Walk], object]
    n_features_to_select: Size = field(default=None, kw_only=True)

    def _check_settings(self, n_features: int, sizes: tuple[int, int]) -> None:
        if not callable(self.strategy):
            raise ValueError(f"strategy must be a function of a Walk; got {self.strategy!r}.")

    def _walk(self, walk: Walk) -> None:
        self.strategy(walk)
