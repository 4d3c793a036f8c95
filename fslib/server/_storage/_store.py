"""The website's SQLite database. It holds no token and no label."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from fslib._core.files import check_format
from fslib.errors import InputError
from fslib.grader import WEBSITE_FORMAT
from fslib.server._storage._schema import STEPS

_APPLICATION = int.from_bytes(b"fslw")


class Store:
    """One database file, which several threads and processes may use at once."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._writer = threading.Lock()  # threads queue here, where SQLite would have them poll
        path.touch(mode=0o600)
        try:
            # SQLite can replace a table only while it does not check the references to it.
            with self._transaction("IMMEDIATE", check_references=False) as db:
                self._prepare(db)
        except sqlite3.OperationalError as error:
            raise InputError(f"{path} cannot be opened: {error}.") from None
        except sqlite3.DatabaseError as error:
            raise InputError(f"{path} is damaged ({error}). Restore it from a backup.") from None

    def _prepare(self, db: sqlite3.Connection) -> None:
        """Make or migrate the tables. If that is interrupted, the file stays as it was."""
        version = 0
        if db.execute("SELECT 1 FROM sqlite_master").fetchone():
            if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
                raise InputError(f"{self.path} is not the database of an fslib website.")
            found = db.execute("PRAGMA user_version").fetchone()[0]
            version = check_format(found, WEBSITE_FORMAT, self.path)
        for reached, statements in enumerate(STEPS[version:], start=version + 1):
            for statement in statements:
                db.execute(statement)
            db.execute(f"PRAGMA application_id = {_APPLICATION}")
            db.execute(f"PRAGMA user_version = {reached}")

    @contextmanager
    def _transaction(
        self, mode: str, *, check_references: bool = True
    ) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self.path, timeout=120, isolation_level=None)) as db:
            db.row_factory = sqlite3.Row
            db.execute(f"PRAGMA foreign_keys = {int(check_references)}")
            db.execute("PRAGMA synchronous = EXTRA")
            db.execute(f"BEGIN {mode}")
            yield db  # after an error, closing rolls back
            db.execute("COMMIT")

    @contextmanager
    def read(self) -> Iterator[sqlite3.Connection]:
        """See one consistent state."""
        with self._transaction("DEFERRED") as db:
            yield db

    @contextmanager
    def write(self) -> Iterator[sqlite3.Connection]:
        """Change all or nothing. When the block has ended, the change is on the disk."""
        with self._writer, self._transaction("IMMEDIATE") as db:
            yield db
