"""Floating search: step back for as long as that pays."""

from dataclasses import dataclass

from fslib._core.validation import check_choice
from fslib.search._base import Wrapper
from fslib.search._scoring._refit import Subset
from fslib.search._walk import Walk


def floating_forward(walk: Walk) -> None:
    """Add a feature, and then remove features for as long as that sets a new record.

    A subset is a tuple of column numbers. ``walk.additions`` and ``walk.removals`` list its
    neighbours, and ``walk.best`` picks the one with the best validation score. ``walk.move``
    writes a step into the history, and returns the subset. The steps are those of lecture 10.
    """
    record: dict[int, Subset] = {}  # for each size, the best subset that we have visited
    subset = walk.always  # empty, unless the user wants some features to stay in
    while len(subset) < walk.max_size:  # 3. Repeat, up to the largest size that is allowed.
        # 1. Add. Take the feature that helps most, as forward selection does.
        subset = walk.move(walk.best(walk.additions(subset)))
        #    If the record for this size is better, jump to it. Otherwise we have a new record.
        if len(subset) in record and walk.is_better(record[len(subset)], subset):
            subset = walk.move(record[len(subset)], parent=None)  # no parent: a jump, not a step
        record[len(subset)] = subset
        # 2. Look back. Remove the feature that is missed least, for as long as the result beats
        #    the record for its size. We stop at two features, because the very first step tried
        #    every single feature, so the record for that size cannot be beaten.
        while len(subset) > len(walk.always) + 2:
            smaller = walk.best(walk.removals(subset))
            if not walk.is_better(smaller, record[len(smaller)]):
                break
            subset = walk.move(smaller)
            record[len(subset)] = subset


def floating_backward(walk: Walk) -> None:
    """Remove a feature, and then add features for as long as that sets a new record."""
    record: dict[int, Subset] = {}  # for each size, the best subset that we have visited
    subset = walk.move(range(walk.n_features))
    while len(subset) > walk.min_size:  # 3. Repeat, down to the smallest size that is allowed.
        # 1. Remove the feature that is missed least, as backward elimination does.
        subset = walk.move(walk.best(walk.removals(subset)))
        #    If the record for this size is better, jump to it. Otherwise we have a new record.
        if len(subset) in record and walk.is_better(record[len(subset)], subset):
            subset = walk.move(record[len(subset)], parent=None)  # no parent: a jump, not a step
        record[len(subset)] = subset
        # 2. Look back. Add the feature that helps most, for as long as the result beats the
        #    record for its size. We stop when only two features are missing, because the very
        #    first step tried every subset that lacks one, so that record cannot be beaten.
        while len(subset) < walk.n_features - 2:
            larger = walk.best(walk.additions(subset))
            if not walk.is_better(larger, record[len(larger)]):
                break
            subset = walk.move(larger)
            record[len(subset)] = subset


@dataclass(repr=False, eq=False, kw_only=True)
class FloatingForward(Wrapper):
    r"""Sequential floating forward selection (SFFS).

    After each addition it removes features, for as long as the result beats the record: the best
    subset of that size so far. So, unlike `Forward`, it can drop an early choice that later ones
    made redundant.

    The method is the short function `fslib.search.plain.floating_forward`.
    `Search` describes the shared parameters and the attributes.

    Parameters
    ----------
    variant : {"slides", "mlxtend"}, default="slides"
        ``"slides"`` is the method of lecture 10 and of Guyon's slides. It removes a feature
        whenever the result beats the record for the smaller size. If an addition gives a worse
        subset than the record for its size, it jumps to that record. ``"mlxtend"`` follows the
        package mlxtend: it never jumps, and a removal must also beat the current subset.

    Notes
    -----
    With ``variant="mlxtend"``, the search also never undoes its newest step.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.naive_bayes import GaussianNB
    >>> search = FloatingForward(GaussianNB(), n_features_to_select=2)
    >>> search.fit(*load_iris(return_X_y=True)).subset_
    (2, 3)
    """

    variant: str = "slides"

    def _walk(self, walk: Walk) -> None:
        check_choice("variant", self.variant, ("slides", "mlxtend"))
        if self.variant == "slides":
            floating_forward(walk)
        else:
            _floating_as_mlxtend(walk, grow=True)


@dataclass(repr=False, eq=False, kw_only=True)
class FloatingBackward(Wrapper):
    r"""Sequential backward floating selection (SBFS).

    After each removal it adds features, for as long as the result beats the record: the best
    subset of that size so far. So, unlike `Backward`, it can take back a feature that it removed
    too early.

    The method is the short function `fslib.search.plain.floating_backward`.
    `Search` describes the shared parameters and the attributes.

    Parameters
    ----------
    variant : {"slides", "mlxtend"}, default="slides"
        As for `FloatingForward`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.naive_bayes import GaussianNB
    >>> search = FloatingBackward(GaussianNB(), n_features_to_select=2)
    >>> search.fit(*load_iris(return_X_y=True)).subset_
    (2, 3)
    """

    variant: str = "slides"

    def _walk(self, walk: Walk) -> None:
        check_choice("variant", self.variant, ("slides", "mlxtend"))
        if self.variant == "slides":
            floating_backward(walk)
        else:
            _floating_as_mlxtend(walk, grow=False)


def _floating_as_mlxtend(walk: Walk, *, grow: bool) -> None:
    """Walk as mlxtend does: never switch to the record, and never undo the newest step."""
    onward, back = (walk.additions, walk.removals) if grow else (walk.removals, walk.additions)
    subset = start = walk.always if grow else walk.move(range(walk.n_features))
    record: dict[int, Subset] = {}
    while len(subset) != (walk.max_size if grow else walk.min_size):
        before, subset = subset, walk.move(walk.best(onward(subset)))
        (newest,) = set(subset) ^ set(before)
        if len(subset) not in record or walk.is_better(subset, record[len(subset)]):
            record[len(subset)] = subset
        while abs(len(subset) - len(start)) > 2:
            step = walk.best(s for s in back(subset) if (newest in s) == grow)
            if not (walk.is_better(step, record[len(step)]) and walk.is_better(step, subset)):
                break
            subset = record[len(step)] = walk.move(step)
