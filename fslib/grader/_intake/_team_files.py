"""Telling a team's files from a student's.

Moodle names a team's folder like a student's, but its number is the group's. Some participant may
have the same number, so a number counts only where the name beside it agrees.
"""

import re
from collections.abc import Sequence

from fslib.grader._course._folder import Course
from fslib.grader._course._people import People, Student, squashed, words
from fslib.grader._course._roster import read_roster
from fslib.grader._course._teams import Team, Teams, sounds_like_a_team, team_id
from fslib.grader._intake._platforms import Origin
from fslib.grader._intake._worksheet import MOODLE_NAME

_HIDDEN_NAME = re.compile(r"(participante?|teilnehmer(in)?|deelnemer)\d*")


def is_participant(origin: Origin, student: Student, people: People) -> bool:
    """Decide whether the name on a Moodle folder agrees with the student who has its number."""
    spelt = [a.removeprefix(MOODLE_NAME) for a in student.aliases if a.startswith(MOODLE_NAME)]
    names, on_folder = [squashed(student.name), *spelt], squashed(origin.name)
    if not any(names) or _HIDDEN_NAME.fullmatch(on_folder):
        return True
    own, given = set(words(student.name)), set(words(origin.name))
    lacks_a_middle_name = len(own & given) > 1 and (own <= given or given <= own)
    return (
        lacks_a_middle_name or on_folder in names or student.id in people.mentioned_in(origin.name)
    )


def _as_sender(team: Team | None) -> Student | None:
    return Student(team.id, last_name=team.name) if team else None


class TeamFiles:
    """Finds the team that a file's path names. A team is returned as a `Student` with its id."""

    def __init__(self, teams: Teams, people: People | None, course: Course) -> None:
        self._teams, self._has_roster = teams, people is not None
        self._people = people or People([])
        students = [*read_roster(course), *self._people.students.values()]
        self._groups = {team_id(name) for student in students for name in student.groups}

    def with_id(self, id_: str) -> Student | None:
        """Return the team that has this id."""
        return _as_sender(self._teams.all.get(id_))

    def is_sender(self, origin: Origin) -> bool:
        """Decide whether a platform names a team as the sender, known to the course or not."""
        if origin.platform not in ("moodle", "canvas") or self._people.with_name(origin.name):
            return False
        if origin.platform == "canvas":  # its number is a member's, and that is the better guide
            return not self._people.with_id(origin.sender) and bool(self._teams.named(origin.name))
        if self._teams.named(origin.name) or team_id(origin.name) in self._groups:
            return True
        # Older versions of Moodle make a folder for each member, such as "Team A-Ann Lee".
        names_a_member = self._people.mentioned_in(origin.name.partition("-")[2])
        return self._has_roster and sounds_like_a_team(origin.name) and not names_a_member

    def sender(self, origin: Origin) -> tuple[Student | None, str]:
        """Return the team that sent a file, or else ``None`` and the reason."""
        if team := self._teams.named(origin.name):
            return _as_sender(team), ""
        if self._teams.enabled:
            return None, (
                f"it is the work of {origin.name}, whose members are not known. Add --worksheet, "
                f'or name them: --assign "{origin.name}=ID,ID"'
            )
        return None, (
            f"it is the work of {origin.name}, but this homework has no teams. Set teams = true "
            "for it in course.toml, and collect again"
        )

    def in_path(self, labels: Sequence[str]) -> tuple[int, Student] | None:
        """Find the part of a plain path that names a team, unless a student is named before."""
        for depth, label in enumerate(labels if self._teams.all else ()):
            if not label:
                continue
            if self._people.with_id(label) or self._people.with_name(label):
                break
            # A folder called "2" or "b" may be anything.
            if len(label) > 2 and (team := _as_sender(self._teams.named(label))):
                return depth, team
        return None
