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
    entry = db.execute("INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, 0)", row).lastrowid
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
    for name, size in upload.selections.items():
        db.execute("INSERT OR REPLACE INTO selections VALUES (?, ?, ?)", (entry, name, size))
    db.execute("UPDATE entries SET measured = 1 WHERE id = ?", (entry,))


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
    """Measure the entries that came from format 1, which kept only what the Ladder had shown."""
    with store.read() as db:
        waiting = db.execute("SELECT id, homework FROM entries WHERE NOT measured").fetchall()
    for entry, homework in waiting:
        if challenge := challenges.get(homework):
            with store.write() as db:
                keep_measures(db, challenge, entry, measure_again(challenge, read_zip(db, entry)))
