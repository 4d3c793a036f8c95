"""Tell which entries of a ranking are too close to tell apart."""

import math
from collections.abc import Sequence

import numpy as np

from fslib._core.types import Floats

_CRITICAL_Z = 1.96  # two-sided, at 5%


def mcnemar_z(first: Floats, second: Floats) -> float:
    r"""McNemar's statistic on the examples' shares of the BER: :math:`\sum d / \sqrt{\sum d^2}`.

    With classes of equal size it is `fslib.metrics.mcnemar`'s :math:`(b - c)/\sqrt{b + c}`. With
    others, that would compare error rates, and the ranks are by BER.

    Examples
    --------
    >>> mcnemar_z(np.zeros(9), np.ones(9))
    3.0
    """
    gaps = second - first
    return float(gaps.sum() / np.sqrt(gaps @ gaps)) if gaps.any() else 0.0


def places(bers: Sequence[float]) -> list[int]:
    """Give each of the sorted BERs its place, from 1. Only equal ones share a place.

    Examples
    --------
    >>> places([0.1, 0.2, 0.2, 0.3])
    [1, 2, 2, 4]
    """
    found: list[int] = []
    for at, ber in enumerate(bers):
        found.append(found[-1] if at and math.isclose(ber, bers[at - 1]) else at + 1)
    return found


def groups(bers: Sequence[float], losses: Sequence[Floats]) -> list[int]:
    """Return for each of the sorted entries the place of its group's best.

    An entry joins the group above it, unless it is significantly worse than that group's best.
    """
    heads: list[int] = []
    for at, place in enumerate(places(bers)):
        joins = at > 0 and (
            place <= at or mcnemar_z(losses[heads[-1] - 1], losses[at]) < _CRITICAL_Z
        )
        heads.append(heads[-1] if joins else place)
    return heads
