"""Which entry a student or a team has marked final. The website's database decides.

The website and the grader both ask `FinalEntries`, so they cannot disagree.
"""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from fslib._core.files import check_format, file_digest
from fslib.errors import InputError
from fslib.grader._course._people import fold
from fslib.grader._course._roster import CourseFolder, read_roster

#: The newest format of ``secret/website.db``.
WEBSITE_FORMAT = 2
_NEVER = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class FinalEntry:
    """An entry that was marked final.

    Attributes
    ----------
    sha256 : str
        The digest of the zip.
    marked : datetime or None
        When it was marked. Without a time it counts as on time, because the website takes no
        mark after the student's deadline.
    source : Path
        The database, or the zip itself if the website has not taken it in yet.
    id : int or None
        The entry's id in the database.
    """

    sha256: str
    marked: datetime | None
    source: Path
    id: int | None = None

    def read(self) -> bytes:
        """Return the zip as it was uploaded."""
        if self.id is None:
            return self.source.read_bytes()
        with _reading(self.source) as db:
            return db.execute("SELECT zip FROM files WHERE entry = ?", (self.id,)).fetchone()[0]


@dataclass(frozen=True)
class _Choice:
    student: str
    entry: FinalEntry | None  # None once the mark is withdrawn
    time: datetime


class FinalEntries:
    """The choices that were made for one homework, as they are at this moment.

    A course of format 1 also kept each final entry as ``final/STUDENT/HOMEWORK/entry.zip``. Such
    a file counts if the database has no choice of that student. The website takes it in when it
    next opens the course.

    Parameters
    ----------
    course : Course
    homework : str
    db : sqlite3.Connection, optional
        An open transaction on the website's database. The folder ``final/`` is then not read.
    """

    def __init__(
        self, course: CourseFolder, homework: str, db: sqlite3.Connection | None = None
    ) -> None:
        self._course, path = course, course.secret / "website.db"
        if db is not None:
            choices = _in_database(db, path, homework)
        else:
            choices = _in_folder(course.root, homework)
            if path.is_file():
                with _reading(path) as own:
                    choices += _in_database(own, path, homework)
        # A later item replaces an earlier one. The letter case of an id does not matter.
        self._choices = {fold(choice.student): choice for choice in choices}

    def of(self, members: Iterable[str]) -> FinalEntry | None:
        """Return the final entry of a team, or of one student as a team of one.

        A mark on the website holds for all members. Their choices differ only if the team has
        changed since. Then the choice of most members holds, and among equals the latest.
        """
        found = [self._choices[key] for key in sorted(map(fold, members)) if key in self._choices]
        votes = Counter(choice.entry for choice in found)
        return max(found, key=lambda c: (votes[c.entry], c.time)).entry if found else None

    def students(self) -> list[str]:
        """Return those who have marked an entry final, as the roster spells their ids."""
        spelling = {fold(student.id): student.id for student in read_roster(self._course)}
        return sorted(spelling.get(key, c.student) for key, c in self._choices.items() if c.entry)


@contextmanager
def _reading(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path, timeout=120)) as db:
            yield db
    except sqlite3.Error as error:
        raise InputError(
            f"{path} cannot be read ({error}), so it is unknown which entries are final. If the "
            "file is damaged, restore it from a backup."
        ) from None


def _in_folder(root: Path, homework: str) -> list[_Choice]:
    paths = (folder / homework / "entry.zip" for folder in sorted(root.glob("final/[!.]*")))
    return [
        _Choice(path.parents[1].name, FinalEntry(file_digest(path), None, path), _NEVER)
        for path in paths
        if path.is_file()
    ]


def _in_database(db: sqlite3.Connection, path: Path, homework: str) -> list[_Choice]:
    if not (version := db.execute("PRAGMA user_version").fetchone()[0]):
        return []  # the website was stopped before it had made its tables
    # Format 1 has only the time of the upload.
    time = "received" if check_format(version, WEBSITE_FORMAT, path) == 1 else "marked"
    query = f"""SELECT finals.student, entry, sha256, {time} FROM finals
        LEFT JOIN entries ON id = entry WHERE finals.homework = ? ORDER BY {time}"""
    choices = []
    for student, entry, sha256, seconds in db.execute(query, (homework,)):
        marked = None if seconds is None else datetime.fromtimestamp(seconds, UTC)
        final = None if entry is None else FinalEntry(sha256, marked, path, entry)
        choices.append(_Choice(student, final, marked or _NEVER))
    return choices
