"""Give an extension, and read a homework's deadlines with the extensions from every source."""

import copy
import sqlite3
from collections.abc import Iterator, MutableMapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from fslib._core.files import decode_text, write_text
from fslib.errors import InputError
from fslib.grader._course._deadlines import Deadlines
from fslib.grader._course._folder import Course
from fslib.grader._course._people import fold
from fslib.grader._course._roster import roster_people
from fslib.grader._course._settings import parse_settings
from fslib.grader._course._teams import Teams
from fslib.grader._course._times import parse_time


def _lines(table: Any, prefix: str = "") -> Iterator[tuple[str, Any, str]]:
    """Yield each id, its table and its key. TOML reads an id with a dot as a table in a table."""
    for key, value in list(table.items()):
        if isinstance(value, MutableMapping):
            yield from _lines(value, f"{prefix}{key}.")
        else:
            yield prefix + key, table, key


def _deadlines_with(course: Course, homework: str, extensions: dict[str, Any]) -> Deadlines:
    trial, rubric = copy.copy(course), replace(course.homework(homework), extensions=extensions)
    rubrics = course.settings.homework | {homework: rubric}
    trial.settings = replace(course.settings, homework=rubrics)
    return Deadlines(trial, homework)


def formgrader_extensions(course: Course, homework: str) -> dict[str, timedelta]:
    """Return the extensions in the gradebook, by student or team.

    The website asks this often, and nbgrader's own reader takes seconds to import.
    """
    query = """SELECT student_id, extension FROM submitted_assignment JOIN assignment
        ON assignment.id = assignment_id WHERE name = ? AND extension IS NOT NULL"""
    if not course.gradebook.is_file() or not course.gradebook.stat().st_size:
        return {}
    try:
        with closing(sqlite3.connect(course.gradebook, timeout=30)) as db:
            rows = db.execute(query, (homework,)).fetchall()
    except sqlite3.Error as error:
        raise InputError(f"{course.gradebook} cannot be read: {error}.") from None
    # SQLite has no type for a length of time, so nbgrader stores the moment that long after 1970.
    return {id_: datetime.fromisoformat(end) - datetime(1970, 1, 1) for id_, end in rows}


def usable_deadlines(course: Course, homework: str) -> tuple[Deadlines, list[str]]:
    """Return a homework's deadlines without its faulty extensions, and the fault of each.

    An extension that was granted in Formgrader counts too, if it is the longer one.

    Parameters
    ----------
    course : Course
    homework : str

    Raises
    ------
    InputError
        If the due date itself is faulty.
    """
    deadlines, faults = _from_settings(course, homework)
    try:
        for owner, extension in formgrader_extensions(course, homework).items():
            if deadlines.due and extension > timedelta():
                for id_ in map(fold, (owner, *Teams(course, homework).members(owner))):
                    given = deadlines.extensions.get(id_, deadlines.due)
                    deadlines.extensions[id_] = max(given, deadlines.due + extension)
    except InputError as error:
        faults.append(str(error))
    return deadlines, faults


def _from_settings(course: Course, homework: str) -> tuple[Deadlines, list[str]]:
    with suppress(InputError):
        return Deadlines(course, homework), []
    kept: dict[str, Any] = {}
    deadlines, faults = _deadlines_with(course, homework, kept), []
    for student, table, key in _lines(course.homework(homework).extensions):
        try:
            deadlines = _deadlines_with(course, homework, kept | {student: table[key]})
            kept[student] = table[key]
        except InputError as error:
            faults.append(str(error))
    return deadlines, faults


def give_extension(course: Course, homework: str, students: Sequence[str], until: str) -> None:
    """Write an extension into ``course.toml``, in place of any that these students have.

    Parameters
    ----------
    course : Course
    homework : str
    students : sequence of str
        Their ids on the roster.
    until : str
        The new deadline on the course's clock, such as ``"2026-03-03 17:00"``.
    """
    import tomlkit

    with course.lock():
        course.reload()
        zone, people = ZoneInfo(course.settings.timezone), roster_people(course)
        local = parse_time(until, course.settings.timezone).astimezone(zone)
        moment = datetime.fromisoformat(local.isoformat(timespec="seconds"))
        if (due := _deadlines_with(course, homework, {}).due) and moment < due:
            raise InputError(
                f"{local:%Y-%m-%d %H:%M} is before the deadline of the whole class, "
                f"{due.astimezone(zone):%Y-%m-%d %H:%M}. Choose a later time."
            )
        _deadlines_with(course, homework, dict.fromkeys(students, moment))  # refuses a faulty one
        document: Any = tomlkit.parse(decode_text(course.settings_file.read_bytes()))
        rubric = document["homework"][homework]
        if "extensions" not in rubric:
            # A table with a heading has one line for each student, and is easy to edit by hand.
            # Tomlkit misplaces one under a homework that has no heading of its own.
            has_heading = f"[homework.{homework}]" in document.as_string()
            rubric["extensions"] = tomlkit.table() if has_heading else tomlkit.inline_table()
        for written, table, key in _lines(rubric["extensions"]):
            if (people.with_id(written) if people else {written}) & set(students):
                del table[key]
        for student in students:
            rubric["extensions"][student] = moment
        text = tomlkit.dumps(document)
        parse_settings(text, course.settings_file)
        write_text(course.settings_file, text)
        course.reload()
