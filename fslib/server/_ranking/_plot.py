"""Lay out the leaderboard's figure. Positions are percentages, so it fits any screen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from fslib.server._ranking._board import Board, Row

# In pixels, as in site.css: the figure's height, and the room that an alias needs.
_HEIGHT, _LINE, _LETTER, _GAP = 272, 12, 6.6, 9


@dataclass(frozen=True)
class Axes:
    """BER from 0 to ``top``, against the share of features on a logarithmic scale."""

    top: float
    step: float
    decades: int

    def along(self, ber: float) -> float:
        """Return how far a BER lies along its axis. One beyond the axis stops at its end."""
        return round(100 * min(max(ber / self.top, 0), 1), 2)

    def y(self, ber: float) -> float:
        """Return a BER's distance from the top."""
        return round(100 - self.along(ber), 2)

    def x(self, share: float) -> float:
        """Return a share of features' distance from the left."""
        return round(100 * (1 + math.log10(share) / self.decades), 2)

    @property
    def ber_ticks(self) -> list[float]:
        """The BERs to label."""
        return [n * self.step for n in range(round(self.top / self.step) + 1)]

    @property
    def share_ticks(self) -> list[float]:
        """The shares to label."""
        return [10.0**-n for n in range(self.decades + 1)]


def axes_for(board: Board) -> Axes:
    """Choose axes on which a few entries near chance do not squeeze all the others together."""

    def reach(row: Row) -> float:
        return row.ber + (row.error_bar or 0)

    baseline = [board.baseline] if board.baseline else []
    rows = board.rows + baseline
    usual = max(map(reach, [*board.rows[len(board.rows) // 2 :][:1], *baseline]), default=0.5)
    highest = max([0.004, *(reach(row) for row in rows if row.ber <= 2.5 * usual)])
    steps = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5)
    step = next(step for step in steps if highest <= 6 * step)
    least = min((row.feature_fraction or 1 for row in rows), default=1)
    return Axes(step * math.ceil(highest / step), step, max(1, math.ceil(-math.log10(least))))


def name_sides(axes: Axes, rows: Sequence[Row], width: float) -> dict[str, str]:
    """Choose the side of each point on which its alias fits into a figure of ``width`` pixels.

    Earlier rows choose first. An alias that would cover a point or another alias is left out.
    """
    centres = {
        row.alias: (
            axes.x(row.feature_fraction or 1) * width / 100,
            axes.y(row.ber) * _HEIGHT / 100,
        )
        for row in rows
    }
    taken = {alias: (x - 4, x + 4, y) for alias, (x, y) in centres.items()}
    names: list[tuple[float, float, float]] = []
    sides = {}
    for alias, (x, y) in centres.items():
        length = _LETTER * len(alias)
        others = [*names, *(box for other, box in taken.items() if other != alias)]
        for side, left in (("right", x + _GAP), ("left", x - _GAP - length)):
            right = left + length
            covers = any(a < right and left < b and abs(y - at) < _LINE for a, b, at in others)
            if left >= 0 and right <= width and not covers:
                sides[alias] = side
                names.append((left, right, y))
                break
    return sides
