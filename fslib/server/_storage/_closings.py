"""Closings in the database: the final scores, and who has been given one."""

import io
import sqlite3
from collections.abc import Sequence
from contextlib import suppress

from fslib.challenge import Entry
from fslib.errors import InputError
from fslib.grader import Course
from fslib.server._challenge._challenge import Challenge
from fslib.server._storage._entries import read_zip
from fslib.server._storage._history import History
from fslib.server._storage._store import Store


def is_closed(db: sqlite3.Connection, homework: str) -> bool:
    """Tell whether the final ranks are out."""
    return bool(db.execute("SELECT 1 FROM closings WHERE homework = ?", (homework,)).fetchone())


def keep_result(
    db: sqlite3.Connection, challenge: Challenge, members: Sequence[str], history: History
) -> None:
    """Score the entry that is ranked on the graded part, unless that has been done.

    Scoring the others too would tell of labels on which a later homework may be graded.
    """
    if not (receipt := history.ranked):
        return
    homework, id_ = challenge.name, history.id_of(receipt.number)
    db.executemany(
        "INSERT OR IGNORE INTO scored VALUES (?, ?, 0)", [(homework, m) for m in members]
    )
    done = {name for (name,) in db.execute("SELECT dataset FROM results WHERE entry = ?", (id_,))}
    if not (waiting := receipt.answers.keys() - done):
        return
    with suppress(InputError):  # one entry that the grader cannot read must not stop a closing
        entry = Entry.read(io.BytesIO(read_zip(db, id_)))
        for name in waiting:
            data = challenge.sets[name]
            score = data.score(entry, "graded")
            figures = (score.ber, score.error_bar, score.auc, score.probe_fraction)
            row = (homework, id_, name, score.n_features, *figures, data.pack(entry))
            db.execute("INSERT INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)


def has_seen_score(db: sqlite3.Connection, homework: str, members: Sequence[str]) -> bool | None:
    """Tell whether any member has looked at their final score; ``None`` if none was given one."""
    query = "SELECT seen FROM scored WHERE homework = ? AND student = ?"
    seen = [row[0] for student in members for row in db.execute(query, (homework, student))]
    return any(seen) if seen else None


def read_selection_result(db: sqlite3.Connection, entry: int, name: str) -> sqlite3.Row | None:
    """Return the final score of a selection; ``None`` while its classifier is not trained."""
    query = "SELECT * FROM selection_results WHERE entry = ? AND dataset = ?"
    return db.execute(query, (entry, name)).fetchone()


def score_selections(
    store: Store, course: Course, homework: str, name: str, entries: Sequence[int]
) -> None:
    """Train the classifier on each entry's selection for one data set, and keep the scores.

    That takes minutes for a class, so the database is held only to write each score.
    """
    course = Course(course.root)  # its examples are let go at the end
    course.task(name)  # a fault in the course's own data is not the student's
    for id_ in entries:
        with store.read() as db:
            content = read_zip(db, id_)
        figures: tuple[float | str | None, ...]
        try:
            entry = Entry.read(io.BytesIO(content), predictions=False)
            score = course.score_selection(entry, homework, name)
            figures = (score.ber, score.error_bar, score.probe_fraction, "")
        except InputError as error:  # the rubric has changed since the upload
            figures = (None, None, None, str(error))
        with store.write() as db:
            if not is_closed(db, homework):
                return
            insert = "INSERT OR REPLACE INTO selection_results VALUES (?, ?, ?, ?, ?, ?, ?)"
            db.execute(insert, (homework, id_, name, *figures))
