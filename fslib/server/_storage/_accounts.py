"""Accounts, their tokens and their browser sessions. Only hashes are stored."""

import hashlib
import os
import re
import secrets
import sqlite3
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from fslib._core.reading.csv_text import csv_bytes
from fslib.errors import InputError
from fslib.grader import Student, fold
from fslib.server._storage._aliases import new_alias
from fslib.server._storage._store import Store

INSTRUCTOR = ":instructor"  # no student's id has a colon
SESSION_SECONDS = 14 * 24 * 3600
_LETTERS = "23456789abcdefghjkmnpqrstuvwxyz"  # none that is mistaken for another


@dataclass(frozen=True)
class Account:
    """Somebody who may sign in."""

    id: str
    alias: str

    @property
    def is_instructor(self) -> bool:
        """Whether this is the instructor's account."""
        return self.id == INSTRUCTOR


def _new_token() -> str:
    """Draw 123 bits: too many to guess, so a fast hash without salt is enough."""
    return "-".join("".join(secrets.choice(_LETTERS) for _ in range(5)) for _ in range(5))


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _token_hash(token: str) -> str:
    """Overlook case, and the spaces, quotes and dashes that copying from a letter brings."""
    return _hash(re.sub(r"[^a-z0-9]", "", token.lower()))


def add_account(db: sqlite3.Connection, name: str) -> None:
    """Make an account without a token, unless it exists."""
    aliases = dict(db.execute("SELECT id, alias FROM accounts").fetchall())
    if name not in aliases:
        alias = "Instructor" if name == INSTRUCTOR else new_alias(aliases.values())
        db.execute("INSERT INTO accounts (id, alias) VALUES (?, ?)", (name, alias))


def _respell(db: sqlite3.Connection, old: str, new: str) -> None:
    """Move an account to another spelling of its id. If both exist, they become one."""
    ids = {"old": old, "new": new}
    db.execute("PRAGMA defer_foreign_keys = ON")
    query = "SELECT alias, token_sha256, token_used FROM accounts WHERE id = :old"
    account = db.execute(query, ids).fetchone()
    db.execute("DELETE FROM accounts WHERE id = :old", ids)
    db.execute(
        """INSERT INTO accounts VALUES (?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET
        alias = excluded.alias, token_sha256 = COALESCE(token_sha256, excluded.token_sha256)""",
        (new, *account),
    )
    db.execute("UPDATE sessions SET account = :new WHERE account = :old", ids)
    db.execute(  # of two choices for one homework, the later one stays
        """DELETE FROM finals WHERE student = :old AND homework IN (SELECT homework
        FROM finals AS other WHERE student = :new AND marked >= COALESCE(finals.marked, 0))""",
        ids,
    )
    for table in ("entries", "finals", "scored"):
        db.execute(f"UPDATE OR REPLACE {table} SET student = :new WHERE student = :old", ids)


class Accounts:
    """The accounts of one website."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def enrol(self, names: Iterable[str]) -> dict[str, Account]:
        """Return the accounts with these ids, and make those that are new.

        An id that differs from a stored one only in its letter case is the same account.
        """
        wanted = {fold(name): name for name in names}
        with self._store.write() as db:
            known = {name for (name,) in db.execute("SELECT id FROM accounts")}
            for old in sorted(known):
                if (new := wanted.get(fold(old), old)) != old:
                    _respell(db, old, new)
            for name in set(wanted.values()) - known:
                add_account(db, name)
            aliases = dict(db.execute("SELECT id, alias FROM accounts").fetchall())
        return {name: Account(name, aliases[name]) for name in wanted.values()}

    def with_token(self) -> dict[str, bool]:
        """Return the ids of those who have been given a token, and whether each has used it."""
        with self._store.read() as db:
            query = "SELECT id, token_used FROM accounts WHERE token_sha256 IS NOT NULL"
            return {name: bool(used) for name, used in db.execute(query)}

    def _set_tokens(self, tokens: dict[str, str]) -> None:
        with self._store.write() as db:
            for name, token in tokens.items():
                change = "UPDATE accounts SET token_sha256 = ?, token_used = 0 WHERE id = ?"
                db.execute(change, (_token_hash(token), name))
                db.execute("DELETE FROM sessions WHERE account = ?", (name,))

    def issue(self, account: str) -> str:
        """Return a new token. The old one, and every session opened with it, ends."""
        token = _new_token()
        self._set_tokens({account: token})
        return token

    def hand_out(self, students: Sequence[Student], path: Path) -> None:
        """Issue tokens into a new file for a mail merge. They hold only once it is on the disk."""
        tokens = {student.id: _new_token() for student in students}
        rows = [[s.id, s.name, s.email, tokens[s.id]] for s in students]
        try:
            descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        except FileExistsError:
            raise InputError(f"{path} exists and would be lost. Name another file.") from None
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(csv_bytes([["id", "name", "email", "token"], *rows]))
                file.flush()
                os.fsync(file.fileno())
            self._set_tokens(tokens)
        except Exception:
            path.unlink()
            raise

    def by_token(self, token: str) -> str:
        """Return the id of the token's owner; empty if it has none."""
        with self._store.read() as db:
            query = "SELECT id FROM accounts WHERE token_sha256 = ?"
            row = db.execute(query, (_token_hash(token),)).fetchone()
        return row["id"] if row else ""

    def by_session(self, session: str) -> str:
        """Return the id of whoever opened the session; empty if it has ended."""
        with self._store.read() as db:
            query = "SELECT account FROM sessions WHERE sha256 = ? AND expires > ?"
            row = db.execute(query, (_hash(session), time.time())).fetchone()
        return row["account"] if row else ""

    def sign_in(self, account: str) -> str:
        """Open a session, and return its secret for the browser's cookie."""
        session, now = secrets.token_urlsafe(32), time.time()
        with self._store.write() as db:
            db.execute("DELETE FROM sessions WHERE expires <= ?", (now,))
            row = (_hash(session), account, now + SESSION_SECONDS)
            db.execute("INSERT INTO sessions VALUES (?, ?, ?)", row)
            db.execute("UPDATE accounts SET token_used = 1 WHERE id = ?", (account,))
        return session

    def sign_out(self, session: str) -> None:
        """End a session."""
        with self._store.write() as db:
            db.execute("DELETE FROM sessions WHERE sha256 = ?", (_hash(session),))
