"""Take in the folder ``final/``, in which a course of format 1 kept copies of final entries."""

import sqlite3
from pathlib import Path

from fslib._core.files import first_free
from fslib.grader import fold
from fslib.server._challenge._upload import Upload
from fslib.server._storage._accounts import add_account
from fslib.server._storage._entries import keep_choice, keep_zip
from fslib.server._storage._store import Store

FINAL_FILES = "final/[!.]*/*/entry.zip"


def take_in_final_folder(store: Store, root: Path) -> None:
    """Mark each file final for a student who has no choice in the database.

    The whole folder then moves to ``backups/``, so a file that lost to the database is kept too.
    """
    if not any(root.glob(FINAL_FILES)):
        return
    with store.write() as db:
        for path in sorted(root.glob(FINAL_FILES)):
            _take_in(db, path)
    with store.write():  # another process may be at the same step
        if (root / "final").is_dir():
            backup = first_free(root / "backups/format-1/final")
            backup.parent.mkdir(parents=True, exist_ok=True)
            (root / "final").rename(backup)


def _take_in(db: sqlite3.Connection, path: Path) -> None:
    student, homework = path.parts[-3:-1]
    decided = db.execute("SELECT student FROM finals WHERE homework = ?", (homework,))
    if fold(student) in {fold(name) for (name,) in decided}:
        return
    add_account(db, student)
    upload = Upload(path.name, path.read_bytes())
    query = "SELECT id FROM entries WHERE homework = ? AND student = ? AND sha256 = ?"
    same = db.execute(query, (homework, student, upload.sha256)).fetchone()
    entry = same["id"] if same else keep_zip(db, homework, student, upload, path.stat().st_mtime)
    keep_choice(db, homework, [student], entry, marked=None)
