"""The leaderboard. Each student or team stands on it with one entry: the final or the latest."""

import math
import sqlite3
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

import numpy as np

from fslib._core.types import Floats
from fslib.grader import EntryScore, Part
from fslib.server._challenge._challenge import Challenge
from fslib.server._challenge._hidden import HiddenSet
from fslib.server._challenge._ladder import error_bar
from fslib.server._ranking._ties import groups, places
from fslib.server._storage._closings import read_selection_result
from fslib.server._storage._history import History, Receipt


@dataclass(frozen=True)
class Row:
    """One line of a leaderboard. What is not known, or not yet shown, is ``None``."""

    alias: str
    ber: float
    error_bar: float | None = None
    feature_fraction: float | None = None
    auc: float | None = None
    probe_fraction: float | None = None
    #: Data sets without predictions, which count as a constant guess.
    missing: int = 0
    #: The place of the best entry from which McNemar's test cannot tell this one.
    rank: int | None = None
    tied: bool = False
    #: The place by BER alone.
    place: int | None = None
    #: The Ladder hides a BER of this entry, and that of an earlier entry stands in for it.
    borrowed: bool = False


@dataclass(frozen=True)
class Selections:
    """The final scores of the selections for one data set."""

    rows: list[Row]
    #: How many selections have not been scored yet.
    waiting: int = 0


@dataclass(frozen=True)
class Board:
    """The ranking on one data set, or on the mean of several. It names nobody but by alias."""

    datasets: list[str]
    closed: bool
    n_examples: int
    rows: list[Row]
    baseline: Row | None
    #: By data set, and empty until the closing.
    selections: dict[str, Selections] = field(default_factory=dict)


def ranked(standings: Sequence[tuple[Row, Floats]]) -> list[Row]:
    """Sort rows by BER, and find their ties from each example's share of it."""
    order = sorted(standings, key=lambda pair: (round(pair[0].ber, 9), pair[0].alias))
    bers = [row.ber for row, _ in order]
    ranks = groups(bers, [losses for _, losses in order])
    sizes = Counter(ranks)
    return [
        replace(row, place=place, rank=rank, tied=sizes[rank] > 1)
        for (row, _), place, rank in zip(order, places(bers), ranks, strict=True)
    ]


def _mean(alias: str, rows: Sequence[Row], n_sets: int) -> Row:
    def mean(name: str) -> float | None:
        known = [value for row in rows if (value := getattr(row, name)) is not None]
        return fmean(known) if known else None

    missing, auc = n_sets - len(rows), mean("auc")
    bars = [row.error_bar for row in rows if row.error_bar is not None]
    return Row(
        alias,
        (sum(row.ber for row in rows) + missing / 2) / n_sets,
        math.hypot(*bars) / n_sets if len(bars) == len(rows) else None,
        mean("feature_fraction"),
        None if auc is None else (auc * len(rows) + missing / 2) / n_sets,
        mean("probe_fraction"),
        missing,
        borrowed=any(row.borrowed for row in rows),
    )


def _public_row(
    db: sqlite3.Connection, data: HiddenSet, history: History, receipt: Receipt
) -> tuple[Row, bytes] | None:
    """Read only the entry whose BER was shown, so that no other can move a figure or a tie."""
    if not (answer := receipt.answers.get(data.name)):
        return None
    query = "SELECT n_features, predictions FROM measures WHERE entry = ? AND dataset = ?"
    used, predictions = db.execute(query, (history.id_of(answer.ber_of), data.name)).fetchone()
    bar, share = error_bar(answer.ber, data.class_sizes["website"]), used / data.task.n_features
    return Row("", answer.ber, bar, share, borrowed=answer.ber_of != receipt.number), predictions


def _final_row(
    db: sqlite3.Connection, data: HiddenSet, history: History, receipt: Receipt
) -> tuple[Row, bytes] | None:
    query = "SELECT * FROM results WHERE entry = ? AND dataset = ?"
    if not (found := db.execute(query, (history.id_of(receipt.number), data.name)).fetchone()):
        return None
    share = found["n_features"] / data.task.n_features
    row = Row("", found["ber"], found["error_bar"], share, found["auc"], found["probe_fraction"])
    return row, found["predictions"]


def _baseline_row(score: EntryScore | float, data: HiddenSet, closed: bool) -> Row:
    if not isinstance(score, EntryScore):
        return Row("", score)
    share = score.feature_fraction
    if closed:
        return Row("", score.ber, score.error_bar, share, score.auc, score.probe_fraction)
    ber = round(score.ber, 3)
    return Row("", ber, error_bar(ber, data.class_sizes["website"]), share)


def _selections(
    db: sqlite3.Connection, data: HiddenSet, histories: Mapping[str, History]
) -> Selections:
    rows, waiting = [], 0
    for alias, history in histories.items():
        if (receipt := history.ranked) and (size := receipt.selections.get(data.name)):
            found = read_selection_result(db, history.id_of(receipt.number), data.name)
            if found is None:
                waiting += 1
            elif not found["problem"]:
                share, probes = size / data.task.n_features, found["probe_fraction"]
                rows.append(Row(alias, found["ber"], found["error_bar"], share, None, probes))
    rows.sort(key=lambda row: (round(row.ber, 9), row.alias))
    numbered = zip(rows, places([row.ber for row in rows]), strict=True)
    return Selections([replace(row, place=place, rank=place) for row, place in numbered], waiting)


def read_board(
    db: sqlite3.Connection,
    challenge: Challenge,
    names: Sequence[str],
    histories: Mapping[str, History],
    *,
    closed: bool,
) -> Board:
    """Rank the ``histories``, which are given by alias, on the data sets in ``names``."""
    part: Part = "graded" if closed else "website"
    read_row = _final_row if closed else _public_row
    sets = {name: challenge.sets[name] for name in names if name in challenge.sets}
    standings = []
    for alias, history in histories.items():
        if not (receipt := history.ranked):
            continue
        own = {
            n: pair for n, data in sets.items() if (pair := read_row(db, data, history, receipt))
        }
        if own:
            losses = [s.losses(own[n][1] if n in own else None, part) for n, s in sets.items()]
            row = _mean(alias, [row for row, _ in own.values()], len(sets))
            standings.append((row, np.concatenate(losses)))
    scores, baseline = challenge.baseline[part], None
    if sets and sets.keys() <= scores.keys():
        rows = [_baseline_row(scores[name], data, closed) for name, data in sets.items()]
        baseline = _mean("Baseline", rows, len(sets))
    n_examples = sum(sum(data.class_sizes[part]) for data in sets.values())
    selections = {
        name: _selections(db, challenge.data[name], histories)
        for name in names
        if closed and name in challenge.selections
    }
    return Board(list(sets), closed, n_examples, ranked(standings), baseline, selections)
