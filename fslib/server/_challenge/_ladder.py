"""The Ladder (Blum and Hardt, 2015): an answer changes only for a clear improvement."""

import math
from collections.abc import Sequence


def error_bar(ber: float, class_sizes: Sequence[int]) -> float:
    r"""Return :math:`\tfrac12 \sqrt{b (1 - b) (1/m_+ + 1/m_-)}`, from the BER :math:`b` alone.

    The exact error bar would give away the error rate of each class.

    Examples
    --------
    >>> round(error_bar(0.1, [200, 200]), 3)
    0.015
    """
    return math.sqrt(ber * (1 - ber) * sum(1 / size for size in class_sizes)) / 2


def answer(
    ber: float, best: float | None, class_sizes: Sequence[int], *, ladder: bool = True
) -> tuple[float, bool]:
    """Return the BER to tell a student whose best answer is ``best``, and whether it is a step.

    A step is one error bar of the best. One taken from a paired test would be tiny between near
    copies of an entry, which could then read the labels a few at a time.

    Examples
    --------
    >>> [answer(ber, 0.1, [200, 200]) for ber in (0.3, 0.09, 0.08124)]
    [(0.1, False), (0.1, False), (0.081, True)]
    """
    if not ladder:
        return round(ber, 6), best is None or round(ber, 6) < best
    if best is None or (ber < best - error_bar(best, class_sizes) and round(ber, 3) < best):
        return round(ber, 3), True
    return best, False
