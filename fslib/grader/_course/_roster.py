"""The course's roster: where it is kept, and who is on it."""

import hashlib
import os
from functools import lru_cache
from pathlib import Path
from typing import Protocol

from fslib._core.files import write_bytes
from fslib.errors import InputError
from fslib.grader._course._class_list import (
    checked_students,
    read_class_list,
    read_students,
    recoded,
)
from fslib.grader._course._people import People, Student
from fslib.grader._course._settings import Homework

_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods", ".numbers")


class CourseFolder(Protocol):
    """What the roster, the teams and the final entries need to know of their `Course`."""

    root: Path
    secret: Path

    def homework(self, name: str) -> Homework:
        """Return a homework's rubric."""


def roster_file(course: CourseFolder) -> Path | None:
    """Return the course's roster. One that cannot be read is found too, so that it is refused."""
    names = {f"roster{one}{two}" for one in _SUFFIXES for two in ("", *_SUFFIXES)}
    found = sorted(path for path in course.root.iterdir() if path.name.lower() in names)
    if len(found) > 1:
        raise InputError(f"{course.root} has both {found[0].name} and {found[1].name}. Keep one.")
    return found[0] if found else None


def read_roster(course: CourseFolder) -> list[Student]:
    """Return the students on the course's roster.

    Parameters
    ----------
    course : Course

    Returns
    -------
    list of Student
        Empty if the course has no roster.

    Notes
    -----
    A roster may have any delimiter that a spreadsheet writes, and a title above its headings. One
    that was read with another encoding is stored as UTF-8. These columns are used:

    - The id names the student's folders. It is taken from ``id`` or ``Student ID``, else from
      ``Username``, else from ``Student number``, else from ``Email``. The others serve to match
      files.
    - ``First name`` and ``Last name``, or ``Name``, match files and appear in reports.
    - ``Role`` leaves out teachers and assistants.
    - ``Team``, or else ``Group``, gives the teams.

    Ids are text, so ``007`` stays ``007``. An id has up to 80 letters and digits, with ``. _ - + &
    ' @`` between them. An id that is missing, repeated in any letter case, or rounded by a
    spreadsheet to ``1.2E+11`` is refused with its line. A row of totals, such as ``Total, 31``, is
    left out.
    """
    people = roster_people(course)
    return list(people.students.values()) if people else []


def roster_people(course: CourseFolder) -> People | None:
    """Return the roster, indexed; ``None`` if the course has none."""
    path = roster_file(course)
    return _read(path, path.read_bytes())[0] if path else None


def roster_warnings(course: CourseFolder) -> list[str]:
    """Return a warning if the roster is not Unicode, so that its names may have been misread."""
    path = roster_file(course)
    guess = _read(path, path.read_bytes())[1] if path else ""
    return [guess] if guess else []


@lru_cache(maxsize=1)
def _read(path: Path, content: bytes) -> tuple[People, str]:
    """Read a roster once for as long as its content stays the same."""
    table = read_class_list(path)
    return People(checked_students(table)), table.sheet.encoding_guess


def update_roster(
    course: CourseFolder, path: str | os.PathLike[str] | None = None, encoding: str | None = None
) -> list[str]:
    """Check a class list and make it the roster. The one before is kept in ``originals/``.

    Parameters
    ----------
    course : Course
    path : path, optional
        By default the roster that the course has, which changes only if it needs ``encoding``.
    encoding : str, optional
        The encoding of a text file that is not Unicode. The roster is then stored as UTF-8, so
        the encoding has to be named only once.

    Returns
    -------
    list of str
        A warning, if the roster's encoding had to be guessed.
    """
    old = roster_file(course)
    source = old if path is None else Path(path)
    converted = recoded(source, encoding) if source else None
    if source and (path is not None or converted):
        read_students(source, encoding)
        _replace(course, old, converted or source.read_bytes())
    return roster_warnings(course)


def _replace(course: CourseFolder, old: Path | None, raw: bytes) -> None:
    if old and (before := old.read_bytes()) != raw:
        name = f"roster-{hashlib.sha256(before).hexdigest()[:8]}{old.suffix}"
        write_bytes(course.root / "originals" / name, before)
    new = course.root / ("roster.xlsx" if raw.startswith(b"PK\x03\x04") else "roster.csv")
    write_bytes(new, raw)
    if old and not old.samefile(new):
        old.unlink()
