"""Deadlines, extensions and late penalties, from ``course.toml``."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from fslib.errors import InputError
from fslib.grader._course._people import fold
from fslib.grader._course._roster import roster_people
from fslib.grader._course._teams import Teams
from fslib.grader._course._times import parse_time

if TYPE_CHECKING:
    from fslib.grader._course._folder import Course

_HOUR, _DAY = timedelta(hours=1), timedelta(days=1)


@dataclass(frozen=True)
class Late:
    """The share of the earned points that lateness costs, why, and the student's deadline."""

    share: float = 0.0
    note: str = ""
    due: datetime | None = None
    #: Whether lateness would cost points, and nobody knows if the hand-in was late.
    unknown: bool = False


class Deadlines:
    """One homework's deadline, extensions and late penalties.

    Parameters
    ----------
    course : Course
    homework : str

    Attributes
    ----------
    due : datetime or None
        The deadline of those who have no extension.
    extensions : dict
        The other students' deadlines, by id in lower case. The longest extension in a team is
        listed for the team and for each of its members.
    """

    def __init__(self, course: "Course", homework: str) -> None:
        settings = course.homework(homework)
        self._file, self._zone = course.settings_file, course.settings.timezone
        self._rules = settings.late_rules
        self._grace = timedelta(minutes=self._rules.grace_minutes)
        place = f"homework.{homework}"
        self.due = None if settings.due is None else self._time(place, "due", settings.due)
        self.extensions: dict[str, datetime] = {}
        people = roster_people(course) if settings.extensions else None
        place += ".extensions"
        teams = Teams(course, homework) if settings.extensions else None
        for key, value in _flattened(settings.extensions):
            students = people.with_id(key) if people else {key}
            if teams and not (people and students) and (team := teams.named(key)):
                students = {team.id}
            if len(students) != 1:
                raise self._error(place, f"{key!r} is not the id of one student on the roster")
            if (student := fold(students.pop())) in self.extensions:
                raise self._error(place, f"{key!r} has a second extension")
            self.extensions[student] = self._extension(place, key, value)
        for team in teams.all.values() if teams else ():
            ids = [fold(id_) for id_ in (team.id, *team.members)]
            if given := [self.extensions[id_] for id_ in ids if id_ in self.extensions]:
                self.extensions |= dict.fromkeys(ids, max(given))

    def _error(self, place: str, cause: str) -> InputError:
        return InputError(f"{self._file}, [{place}]: {cause}.")

    def _time(self, place: str, key: str, value: object) -> datetime:
        try:
            return parse_time(value, self._zone)
        except InputError as error:
            raise self._error(place, f"{key}: {error}") from None

    def _extension(self, place: str, key: str, value: Any) -> datetime:
        if self.due is None:
            raise self._error(place, "there are extensions, but the homework has no due date")
        if type(value) in (int, float):
            if not 0 <= value <= 1000:
                raise self._error(place, f"{key} must be 0 to 1000 days or a date, not {value!r}")
            # On the course's clock, so that 17:00 stays 17:00 when summer time begins.
            return (self.due.astimezone(ZoneInfo(self._zone)) + value * _DAY).astimezone(UTC)
        if (due := self._time(place, key, value)) < self.due:
            raise self._error(place, f"the extension of {key} ends before the deadline")
        return due

    def last(self, other_extensions: Iterable[timedelta] = ()) -> datetime | None:
        """Return the last moment at which anyone's work is still on time."""
        if self.due is None:
            return None
        extended = (self.due + extension for extension in other_extensions)
        return max([self.due, *self.extensions.values(), *extended]) + self._grace

    def lateness(
        self, student: str, timestamp: datetime | None, latest: datetime | None = None
    ) -> Late:
        """Charge each day or hour begun since the deadline, once the grace has run out.

        Without a ``timestamp``, ``latest`` is a time by which the work had certainly arrived. If
        even that time costs nothing, neither does the true one. Otherwise the cost is unknown.
        """
        due, rules = self.extensions.get(fold(student), self.due), self._rules
        if due is None:
            return Late()
        if timestamp is None:
            worst = self.lateness(student, latest or datetime.now(UTC))
            return Late(due=due, unknown=worst.share > 0)
        delay = timestamp.astimezone(UTC) - due
        if delay <= self._grace:
            return Late(due=due)
        # When the clocks change, a day has 23 or 25 hours. The student gets the kinder count.
        deadline = due.astimezone(ZoneInfo(self._zone))
        on_the_clock = timestamp.astimezone(deadline.tzinfo) - deadline
        days = min(delay, on_the_clock if on_the_clock > timedelta() else delay) / _DAY
        share = rules.per_day * math.ceil(days) + rules.per_hour * math.ceil(delay / _HOUR)
        too_late = rules.cutoff_days is not None and days > rules.cutoff_days
        share = 1.0 if too_late else min(rules.maximum, share)
        cost = f"{100 * share:.4g}% of the points are taken off" if share else "no penalty"
        note = f"Handed in {_span(delay)} after {deadline:%Y-%m-%d %H:%M %Z}: {cost}."
        return Late(round(share, 6), note, due)


def _flattened(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Undo TOML's reading of an id with a dot in it as a table within a table."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _span(delay: timedelta) -> str:
    hours, minutes = divmod(math.ceil(delay / timedelta(minutes=1)), 60)
    days, hours = divmod(hours, 24)
    return " ".join(f"{n} {unit}" for n, unit in ((days, "d"), (hours, "h"), (minutes, "min")) if n)
