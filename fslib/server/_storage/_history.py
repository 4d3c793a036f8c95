"""Read back the entries of a student or a team, and say only what the Ladder allows."""

import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from fslib.grader import FinalEntries
from fslib.server._challenge._challenge import Challenge
from fslib.server._challenge._ladder import answer
from fslib.server._errors import Refused


@dataclass(frozen=True)
class Answer:
    """What a student is told of one data set."""

    #: Under the Ladder, the best so far, which is this entry's only if ``improved``.
    ber: float
    improved: bool
    n_features: int
    feature_fraction: float
    #: The number of the entry whose BER this is.
    ber_of: int
    #: This entry's BER on the validation labels, if it has predictions for them.
    valid_ber: float | None


@dataclass(frozen=True)
class Receipt:
    """An accepted entry. Those of one student or team are numbered from 1."""

    number: int
    received: float
    name: str
    sha256: str
    final: bool
    answers: dict[str, Answer]
    #: The challenge's data sets for which it has no predictions.
    missing: list[str]
    #: The number of features in each of its selections.
    selections: dict[str, int]
    missing_selections: list[str]
    #: The same file had been accepted before, and nothing new was stored.
    repeated: bool = False

    @property
    def borrows(self) -> bool:
        """Whether one of its BERs is that of an earlier entry, because the Ladder hid its own."""
        return any(each.ber_of != self.number for each in self.answers.values())


@dataclass(frozen=True)
class History:
    """The entries of one student or team in one challenge, oldest first."""

    homework: str
    receipts: list[Receipt]
    ids: list[int]

    @property
    def final(self) -> Receipt | None:
        """The entry that is marked final."""
        return next((receipt for receipt in self.receipts if receipt.final), None)

    @property
    def ranked(self) -> Receipt | None:
        """The entry on the leaderboard: the final one, or else the latest."""
        return self.final or (self.receipts[-1] if self.receipts else None)

    def id_of(self, number: int) -> int:
        """Return the database's id of the entry with this number."""
        if not 0 < number <= len(self.ids):
            raise Refused(f"You have no entry {number} in {self.homework}.", 404)
        return self.ids[number - 1]


def read_history(
    db: sqlite3.Connection,
    challenge: Challenge,
    members: Sequence[str],
    finals: FinalEntries,
    *,
    ladder: bool,
) -> History:
    """Return what the members uploaded, and their final entry even if its sender left the team."""
    final = chosen.id if (chosen := finals.of(members)) else None
    theirs = f"(homework = ? AND student IN ({', '.join('?' * len(members))})) OR id = ?"

    def select(columns: str, tables: str) -> list[sqlite3.Row]:
        query = f"SELECT {columns} FROM {tables} WHERE {theirs} ORDER BY id"
        return db.execute(query, (challenge.name, *members, final)).fetchall()

    measures: dict[int, dict[str, sqlite3.Row]] = defaultdict(dict)
    sizes: dict[int, dict[str, int]] = defaultdict(dict)
    columns = "id, dataset, n_features"
    for row in select(f"{columns}, ber, valid_ber", "entries JOIN measures ON entry = id"):
        measures[row["id"]][row["dataset"]] = row
    for entry, name, size in select(columns, "entries JOIN selections ON entry = id"):
        sizes[entry][name] = size

    entries, receipts = select("id, received, name, sha256", "entries"), []
    best: dict[str, Answer] = {}
    for number, (entry, received, file, sha256) in enumerate(entries, start=1):
        answers = {}
        for name, data in challenge.sets.items():
            if measure := measures[entry].get(name):
                before = best[name].ber if name in best else None
                ber, improved = answer(
                    measure["ber"], before, data.class_sizes["website"], ladder=ladder
                )
                used, ber_of = measure["n_features"], number
                if ladder and not improved:
                    ber_of = best[name].ber_of
                share = used / data.task.n_features
                answers[name] = Answer(ber, improved, used, share, ber_of, measure["valid_ber"])
                if improved:
                    best[name] = answers[name]
        selections = {n: sizes[entry][n] for n in challenge.selections if n in sizes[entry]}
        receipts.append(
            Receipt(
                *(number, received, file, sha256),
                final=entry == final,
                answers=answers,
                missing=[name for name in challenge.sets if name not in answers],
                selections=selections,
                missing_selections=[n for n in challenge.selections if n not in selections],
            )
        )
    return History(challenge.name, receipts, [row["id"] for row in entries])
