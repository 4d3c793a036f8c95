"""Put entries and choices into the database."""

import sqlite3
from collections.abc import Iterable, Mapping
from dataclasses import astuple

from fslib.server._challenge._challenge import Challenge
from fslib.server._challenge._upload import Upload, measure_again
from fslib.server._storage._store import Store


def keep_zip(
    db: sqlite3.Connection, homework: str, student: str, upload: Upload, received: float
) -> int:
    """Store a zip, and return the new entry's id."""
    row = (homework, student, received, upload.name, upload.sha256)
    entry = db.execute("INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, '')", row).lastrowid
    assert entry is not None
    db.execute("INSERT INTO files VALUES (?, ?)", (entry, upload.content))
    return entry


def keep_measures(db: sqlite3.Connection, challenge: Challenge, entry: int, upload: Upload) -> None:
    """Store what was measured of an entry, and on which data."""
    for name in (*upload.measures, *upload.selections):
        digest = challenge.data[name].digest
        db.execute("INSERT OR IGNORE INTO datasets VALUES (?, ?)", (name, digest))
    for name, measure in upload.measures.items():
        row = (entry, name, *astuple(measure))
        db.execute("INSERT OR REPLACE INTO measures VALUES (?, ?, ?, ?, ?, ?)", row)
    db.execute("DELETE FROM selections WHERE entry = ?", (entry,))
    for name, size in upload.selections.items():
        db.execute("INSERT INTO selections VALUES (?, ?, ?)", (entry, name, size))
    db.execute("UPDATE entries SET measured = ? WHERE id = ?", (challenge.asked, entry))


def keep_choice(
    db: sqlite3.Connection,
    homework: str,
    members: Iterable[str],
    entry: int | None,
    marked: float | None,
) -> None:
    """Mark an entry final for each of these students. ``None`` withdraws the mark."""
    rows = [(homework, student, entry, marked) for student in members]
    db.executemany("INSERT OR REPLACE INTO finals VALUES (?, ?, ?, ?)", rows)


def read_zip(db: sqlite3.Connection, entry: int) -> bytes:
    """Return an entry as it was uploaded."""
    return db.execute("SELECT zip FROM files WHERE entry = ?", (entry,)).fetchone()["zip"]


def measure_waiting(store: Store, challenges: Mapping[str, Challenge]) -> None:
    """Measure the entries of format 1, and those from before a change of their rubric."""
    query = "SELECT id FROM entries WHERE homework = ? AND measured != ?"
    for homework, challenge in challenges.items():
        with store.read() as db:
            waiting = db.execute(query, (homework, challenge.asked)).fetchall()
        for (entry,) in waiting:
            with store.write() as db:
                keep_measures(db, challenge, entry, measure_again(challenge, read_zip(db, entry)))
