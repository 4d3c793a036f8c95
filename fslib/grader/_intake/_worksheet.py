"""What Moodle's grading worksheet adds to a download: who is who, and when they handed in."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from fslib.errors import InputError
from fslib.grader._course._class_list import id_problem, read_class_list
from fslib.grader._course._people import People, Student, squashed

#: It begins an alias that holds a student's name as Moodle spells it.
MOODLE_NAME = "moodle-name:"
_TIME_FORMATS = ("%A, %d %B %Y, %I:%M %p", "%A, %B %d, %Y, %I:%M %p", "%A, %d %B %Y, %H:%M")


def read_worksheet(
    path: Path, roster: People | None, zone: str, encoding: str | None
) -> tuple[People, dict[str, datetime], list[str]]:
    """Return the class with its numbers and teams in Moodle, the time by number, and warnings."""
    table = read_class_list(path, encoding)
    if table.platform != "moodle":
        raise InputError(f"{path} is not Moodle's grading worksheet, which lists 'Participant 1'.")
    headings = [squashed(heading) for heading in table.sheet.header.cells]
    students = {id_: replace(s, groups=()) for id_, s in roster.students.items()} if roster else {}
    times: dict[str, datetime] = {}
    unread = []
    for row, listed in table.students:
        numbers = [alias for alias in listed.aliases if alias.startswith("moodle:")]
        found = _on_roster(listed, roster) if roster else set()
        if len(found) == 1:
            known = students[found.pop()]
            # A number holds for one assignment, so those that the roster has are replaced.
            aliases = [alias for alias in known.aliases if not alias.startswith("moodle:")]
            aliases += [*numbers, f"{MOODLE_NAME}{squashed(listed.name)}"]
            students[known.id] = replace(known, aliases=tuple(aliases), groups=listed.groups)
        elif not roster:
            students[listed.id] = listed
        text = dict(zip(headings, row.cells, strict=True)).get("lastmodifiedsubmission", "?")
        if time := _time(text, zone):
            times |= dict.fromkeys(numbers, time)
        elif text.strip("-"):
            unread.append(row.line)
    warnings = [table.sheet.encoding_guess] if table.sheet.encoding_guess else []
    if unread:
        warnings.append(
            f"{path}: {len(unread)} times of handing in could not be read, the first on line "
            f"{unread[0]}. Download the worksheet with Moodle set to English."
        )
    return People(_checked(list(students.values()), path)), times, warnings


def _on_roster(listed: Student, roster: People) -> set[str]:
    """Find a student by an id, and only then by a number, which may be another assignment's."""
    ids = tuple(alias for alias in listed.aliases if not alias.startswith("moodle:"))
    return roster.same_as(replace(listed, aliases=ids)) or roster.same_as(listed)


def _checked(students: list[Student], path: Path) -> list[Student]:
    for student in students:
        if problem := id_problem(student.id):
            raise InputError(f"{path}: {problem}")
    return students


def _time(text: str, zone: str) -> datetime | None:
    for spelling in _TIME_FORMATS:
        with suppress(ValueError):
            return datetime.strptime(text, spelling).replace(tzinfo=ZoneInfo(zone)).astimezone(UTC)
    return None
