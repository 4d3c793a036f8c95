"""Who works with whom on a homework that has ``teams = true``.

The roster's column of teams applies to every such homework, and ``teams/HOMEWORK.csv`` overrules
it for one. That file is written when the first work arrives, so that a student who changes teams
later in the term does not change a grade that was already earned.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from fslib._core.files import write_bytes
from fslib._core.reading.cells import some
from fslib._core.reading.csv_text import csv_bytes
from fslib.errors import InputError
from fslib.grader._course._class_list import ClassList, id_problem, read_class_list
from fslib.grader._course._people import People, fold, squashed, words
from fslib.grader._course._roster import CourseFolder, roster_file, roster_people

_TEAM_WORD = re.compile(r"^(team|gr(oupe?|uppe|upo|oep)|[eé]quip[eo])(?![^\W\d_])[\s_.#-]*")


@dataclass(frozen=True)
class Team:
    """Students who hand in together.

    Attributes
    ----------
    id : str
        Such as ``team-a``. It names the team's folders, and it is no student's id.
    name : str
    members : tuple of str
        The students' ids, sorted.
    """

    id: str
    name: str
    members: tuple[str, ...]


def _own_part(name: str) -> str:
    """Return a team's name without the word "team", and without the quote that guards a CSV."""
    return _TEAM_WORD.sub("", fold(name).lstrip("'")) or fold(name)


def team_id(name: str) -> str:
    """Return the id of the team that has this name.

    Examples
    --------
    >>> [team_id(name) for name in ("Team A", "a", "Group 03", "Les Étoiles")]
    ['team-a', 'team-a', 'team-3', 'team-les-etoiles']
    """
    own = _own_part(name)
    slug = "-".join(re.sub(r"^0+(?=\d+$)", "", word) for word in words(own))
    if not 0 < len(slug) <= 30:
        slug = f"{slug[:22]}{hashlib.sha256(own.encode()).hexdigest()[:8]}"
    return f"team-{slug}"


def sounds_like_a_team(name: str) -> bool:
    """Decide whether a name begins with a word such as "Team" or "Group"."""
    return bool(_TEAM_WORD.match(fold(name)))


@lru_cache(maxsize=4)
def _read(path: Path, content: bytes) -> ClassList:
    """Read a file of teams once for as long as its content stays the same."""
    table = read_class_list(path)
    if not table.has_teams:
        raise InputError(f"{table.sheet.place(table.sheet.header)}: no column is headed Team.")
    return table


class Teams:
    """The teams of one homework. A student who is in none of them works alone.

    Parameters
    ----------
    course : Course
    homework : str
        If it does not have ``teams = true``, there are no teams.

    Attributes
    ----------
    all : dict
        Each `Team`, by its id.
    enabled : bool
        Whether the homework has ``teams = true``.
    file : Path
        The file that overrules the roster for this homework. It need not exist.
    """

    def __init__(self, course: CourseFolder, homework: str) -> None:
        self._course, self._homework = course, homework
        self.enabled = course.homework(homework).teams
        self.file = course.root / "teams" / f"{homework}.csv"
        self._load()

    def _load(self) -> None:
        self.all: dict[str, Team] = {}
        self._of: dict[str, Team] = {}
        if not self.enabled:
            return
        people = roster_people(self._course)
        self._roster = {s.id: s.groups for s in people.students.values()} if people else {}
        self._listed = self._read_file(people) if self.file.is_file() else {}
        members, names = defaultdict(list), dict[str, str]()
        for student, groups in (self._roster | self._listed).items():
            source = self.file if student in self._listed else roster_file(self._course)
            if len({team_id(name) for name in groups}) > 1:
                raise InputError(
                    f"{source}: {student} is in several teams ({', '.join(groups)}). Give each "
                    "student one team, in a column headed Team."
                )
            for name in groups[:1]:
                first = names.setdefault(id_ := team_id(name), name)
                if _symbols(first) != _symbols(name) or (people and people.with_id(id_) & {id_}):
                    other = f"the team {first!r}" if first != name else f"the student {id_}"
                    raise InputError(
                        f"{source}: the team {name!r} would share its folder with {other}. "
                        "Give it another name."
                    )
                members[id_].append(student)
        for id_, students in sorted(members.items()):
            name = names[id_].lstrip("'")
            name = name if sounds_like_a_team(name) else f"Team {name}"
            # A student who has left the course gets no grade, but what they sent stays the team's.
            if present := sorted(s for s in students if not people or s in people.students):
                team = self.all[id_] = Team(id_, name, tuple(present))
                self._of |= dict.fromkeys([id_, *map(fold, students)], team)

    def _read_file(self, people: People | None) -> dict[str, tuple[str, ...]]:
        table, listed = _read(self.file, self.file.read_bytes()), dict[str, tuple[str, ...]]()
        for row, student in table.students:
            found = people.same_as(student) if people else set()
            id_ = found.pop() if len(found) == 1 else student.id
            if problem := id_problem(id_):
                raise InputError(f"{table.sheet.place(row)}: {problem}")
            listed[id_] = listed.get(id_, ()) + student.groups
        return listed

    def of(self, student: str) -> Team | None:
        """Return the team of a student, or the team that has this id."""
        return self._of.get(fold(student))

    def owner(self, student: str) -> str:
        """Return the id under which a student's work is graded: the team's, or else their own."""
        return team.id if (team := self.of(student)) else student

    def members(self, student: str) -> tuple[str, ...]:
        """Return all who share the work of this student or team. Alone, that is the student."""
        return team.members if (team := self.of(student)) else (student,)

    def named(self, text: str) -> Team | None:
        """Find a team by its id or its name, also as a file's name spells it."""
        if team := self.all.get(team_id(text)):
            return team
        key = squashed(text)
        spellings = ((team, (team.name, _own_part(team.name))) for team in self.all.values())
        found = [team for team, names in spellings if key and key in map(squashed, names)]
        return found[0] if len(found) == 1 else None

    def fix(self, more: Mapping[str, str] | None = None) -> None:
        """Write the teams down for this homework. The caller holds the course's lock.

        ``more`` gives the name of a team for some students. It goes before what the roster says,
        but not before a team that the file has already.
        """
        if not self.enabled or not (self.all or more):
            return
        listed = self._roster | self._listed
        for student, name in (more or {}).items():
            if not self._listed.get(student):
                listed[student] = (name,)
        if listed == self._listed:
            return
        if self.file.is_file():  # it may be the instructor's own, with other columns
            before = self.file.read_bytes()
            copy = f"teams-{self._homework}-{hashlib.sha256(before).hexdigest()[:8]}.csv"
            write_bytes(self._course.root / "originals" / copy, before)
        rows = [[student, "".join(groups[:1])] for student, groups in sorted(listed.items())]
        write_bytes(self.file, csv_bytes([["id", "team"], *rows]))
        self._load()

    def join(self, ids: Sequence[str]) -> str:
        """Return the id of these students' team. Those who have no team are put into it."""
        teams = {team for team in map(self.of, ids) if team}
        if len(teams) > 1:
            names = " and ".join(sorted(team.name for team in teams))
            raise InputError(
                f"{', '.join(ids)} cannot share a hand-in, because they are in {names}. To move a "
                f"student, edit {self.file if self.file.exists() else 'the roster'}."
            )
        name = teams.pop().name if teams else f"Team of {min(ids)}"
        self.fix({student: name for student in ids if not self.of(student)})
        return team_id(name)

    def warnings(self) -> list[str]:
        """Return sentences on what the instructor may not expect about these teams."""
        if not self.enabled:
            return []
        file, found = f"teams/{self.file.name}", []
        if not self.all:
            return [
                f"{self._homework} has teams = true, but nobody has a team, so everyone is graded "
                f"alone. Add a column headed Team to the roster, or list the teams in {file}."
            ]
        if alone := [student for student in self._roster if not self.of(student)]:
            found.append(f"These students have no team, and are graded alone: {some(alone)}.")
        moved = [s for s, names in self._roster.items() if names and not self._is_in(s, names[0])]
        if moved:
            found.append(
                f"The roster and {file} give different teams for {some(moved)}. For this "
                f"homework {file} counts, so correct that file if it is wrong."
            )
        if self._roster and (gone := [s for s in self._listed if s not in self._roster]):
            found.append(f"{file} lists students who are not on the roster: {some(gone)}.")
        return found

    def _is_in(self, student: str, name: str) -> bool:
        return self.owner(student) == team_id(name)


def _symbols(name: str) -> list[str]:
    """Return what an id leaves out of a name, and what tells "C++" from "C#"."""
    return re.findall(r"[^\w\s.,'-]", _own_part(name))
