"""Close a challenge, give out its final scores, and open it again."""

import sqlite3
import time
from collections.abc import Iterable

from fslib.server._errors import Refused
from fslib.server._rules._snapshot import Snapshot
from fslib.server._rules._standing import Standing, read_standings
from fslib.server._storage import _closings
from fslib.server._storage._store import Store


def running_extensions(standings: Iterable[Standing]) -> list[Standing]:
    """Return those whose extension a closing would cut off."""
    return [each for each in standings if each.has_extension and not each.obstacle]


def close(db: sqlite3.Connection, snapshot: Snapshot, homework: str, *, cut_off: bool) -> None:
    """Take no more entries, and score the predictions that count."""
    if not cut_off and (running := running_extensions(read_standings(db, snapshot, homework))):
        names = ", ".join(student for each in running for student in each.entrant.members)
        raise Refused(
            f"{homework} was not closed, because these students have an extension that is still "
            f"running: {names}. Closing would cut them off and show them the final scores.",
            409,
        )
    db.execute("INSERT OR IGNORE INTO closings VALUES (?, ?)", (homework, time.time()))
    score_predictions(db, snapshot, homework)


def score_predictions(db: sqlite3.Connection, snapshot: Snapshot, homework: str) -> None:
    """Give a final score to all who lack one in a closed challenge, as after a change of teams."""
    if _closings.is_closed(db, homework):
        challenge = snapshot.challenge(homework)
        for each in read_standings(db, snapshot, homework):
            _closings.keep_result(db, challenge, each.entrant.members, each.history)


def score_selections(store: Store, snapshot: Snapshot, homework: str) -> None:
    """Score the selections that count in a closed challenge, and that have no score yet."""
    for name in snapshot.challenge(homework).selections:
        with store.read() as db:
            entries = [
                each.history.id_of(receipt.number)
                for each in read_standings(db, snapshot, homework)
                if each.closed and (receipt := each.history.ranked) and name in receipt.selections
            ]
            waiting = [id_ for id_ in entries if not _closings.read_selection_result(db, id_, name)]
        if waiting:
            _closings.score_selections(store, snapshot.course, homework, name, waiting)


def reopen(db: sqlite3.Connection, homework: str, *, everyone: bool) -> None:
    """Withdraw the final ranks. With ``everyone``, free all who have not seen their score."""
    db.execute("DELETE FROM closings WHERE homework = ?", (homework,))
    if everyone:
        db.execute("DELETE FROM scored WHERE homework = ? AND NOT seen", (homework,))


def note_seen(store: Store, homework: str, student: str) -> None:
    """Remember that a student is about to see their final score."""
    unseen = "homework = ? AND student = ? AND NOT seen"
    with store.read() as db:
        if not db.execute(f"SELECT 1 FROM scored WHERE {unseen}", (homework, student)).fetchone():
            return
    with store.write() as db:
        db.execute(f"UPDATE scored SET seen = 1 WHERE {unseen}", (homework, student))
