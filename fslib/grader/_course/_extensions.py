"""Give an extension, and read a homework's deadlines when some of its extensions are faulty."""

import copy
from collections.abc import Iterator, MutableMapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from fslib._core.files import decode_text, write_text
from fslib.errors import InputError
from fslib.grader._course._deadlines import Deadlines
from fslib.grader._course._folder import Course
from fslib.grader._course._roster import roster_people
from fslib.grader._course._settings import parse_settings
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


def usable_deadlines(course: Course, homework: str) -> tuple[Deadlines, list[str]]:
    """Return a homework's deadlines without its faulty extensions, and the fault of each.

    Parameters
    ----------
    course : Course
    homework : str

    Raises
    ------
    InputError
        If the due date itself is faulty.
    """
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
        _deadlines_with(course, homework, dict.fromkeys(students, moment))  # refuses a faulty one
        document: Any = tomlkit.parse(decode_text(course.settings_file.read_bytes()))
        rubric = document["homework"][homework]
        if "extensions" not in rubric:
            rubric["extensions"] = tomlkit.inline_table()
        for written, table, key in _lines(rubric["extensions"]):
            if (people.with_id(written) if people else {written}) & set(students):
                del table[key]
        for student in students:
            rubric["extensions"][student] = moment
        text = tomlkit.dumps(document)
        parse_settings(text, course.settings_file)
        write_text(course.settings_file, text)
        course.reload()
