"""The course as the website last read it. A fault in one file does not hold up the others."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TypeVar
from zoneinfo import ZoneInfo

from fslib.errors import InputError
from fslib.grader import Course, Deadlines, Student, Teams, read_roster, usable_deadlines
from fslib.server._challenge._challenge import Challenge, read_challenge
from fslib.server._challenge._hidden import HiddenSet
from fslib.server._errors import Refused
from fslib.server._storage._accounts import INSTRUCTOR, Account, Accounts
from fslib.server._storage._entries import measure_waiting
from fslib.server._storage._final_folder import FINAL_FILES, take_in_final_folder
from fslib.server._storage._store import Store

log = logging.getLogger("fslib.server")
_WATCHED = (
    *("course.toml", "gradebook.db", "[Rr]oster.*", "teams/*.csv", "release/*/*.ipynb"),
    *("secret/data/*.json", "secret/entries/*.zip", FINAL_FILES),
)
_Part = TypeVar("_Part")


@dataclass(frozen=True)
class Entrant:
    """A team, or a student who works alone. Its members share entries, quota and choice."""

    members: tuple[str, ...]
    alias: str
    #: The team's name; empty for a student alone.
    team: str = ""


@dataclass(frozen=True)
class Snapshot:
    """The settings, the roster and the challenges at one moment."""

    course: Course
    roster: dict[str, Student]
    #: Who may sign in: the students on the roster, and the instructor.
    members: dict[str, Account]
    challenges: dict[str, Challenge]
    deadlines: dict[str, Deadlines]
    #: By homework and student.
    entrants: dict[str, dict[str, Entrant]]
    #: What could not be read, for the instructor's eyes only.
    faults: list[str]

    def challenge(self, homework: str) -> Challenge:
        """Return a challenge, or say which there are."""
        if homework not in self.challenges:
            known = ", ".join(self.challenges) or "none"
            raise Refused(
                f"There is no challenge called {homework[:64]!r}. Released: {known}.", 404
            )
        return self.challenges[homework]

    def entrant(self, student: str, homework: str) -> Entrant:
        """Return a student's team in a challenge, or the student alone."""
        if not (found := self.entrants[self.challenge(homework).name].get(student)):
            raise Refused("Only a student on the roster can have entries.", 403)
        return found

    def all_entrants(self, homework: str) -> list[Entrant]:
        """Return the teams and the single students of a challenge, in the roster's order."""
        return list(dict.fromkeys(self.entrants[self.challenge(homework).name].values()))

    def local_time(self, moment: float) -> datetime:
        """Turn seconds since 1970 into the time in the course's zone."""
        return datetime.fromtimestamp(moment, ZoneInfo(self.course.settings.timezone))


class Watcher:
    """Keeps a `Snapshot` up to date. At the start a fault is an error, since nothing is known."""

    def __init__(self, root: Path, store: Store) -> None:
        self._root, self._store = root, store
        self._sets: dict[str, HiddenSet] = {}
        self._loading = threading.Lock()
        self._stamp = self._read_stamp()
        self.snapshot = self._load(None)

    def refresh(self, *, wait: bool = False) -> bool:
        """Read the course again if a file has changed, and return whether it was read."""
        if not self._loading.acquire(blocking=wait):
            return False
        try:
            if (stamp := self._read_stamp()) == self._stamp:
                return False
            self.snapshot = self._load(self.snapshot)
            self._stamp = stamp
        except OSError as error:  # such as a file in the middle of being replaced
            log.error("The website goes on as it was. %s", error)
            return False
        finally:
            self._loading.release()
        return True

    def _read_stamp(self) -> list[tuple[Path, int, int]]:
        paths = sorted(path for pattern in _WATCHED for path in self._root.glob(pattern))
        return [(path, path.stat().st_mtime_ns, path.stat().st_size) for path in paths]

    def _load(self, old: Snapshot | None) -> Snapshot:
        faults: list[str] = []

        def attempt(read: Callable[[], _Part], before: _Part | None, what: str) -> _Part:
            try:
                return read()
            except (InputError, OSError) as error:
                if before is None:
                    raise
                faults.append(f"{error} Until that is mended, the website keeps {what}.")
                return before

        course = attempt(
            partial(Course, self._root), old.course if old else None, "the earlier settings"
        )
        roster = attempt(
            lambda: {student.id: student for student in read_roster(course)},
            old.roster if old else None,
            "the earlier roster",
        )
        take_in_final_folder(self._store, self._root)
        members = Accounts(self._store).enrol([INSTRUCTOR, *roster])
        new = Snapshot(course, roster, members, {}, {}, {}, faults)
        for name in (name for name in course.released() if course.homework(name).takes_entry):
            try:
                challenge = attempt(
                    partial(read_challenge, course, name, partial(self._hidden_set, course)),
                    old.challenges.get(name) if old else None,
                    f"the earlier data of {name}",
                )
                deadlines, ignored = attempt(
                    partial(usable_deadlines, course, name),
                    (old.deadlines[name], list[str]()) if old and name in old.deadlines else None,
                    f"the earlier deadlines of {name}",
                )
                entrants = attempt(
                    partial(self._entrants, new, name),
                    old.entrants.get(name) if old else None,
                    f"the earlier teams of {name}",
                )
            except (InputError, OSError) as error:
                if old is None:
                    raise
                faults.append(f"{error} Until that is mended, {name} is not on the website.")
                continue
            faults += [f"{fault} The website ignores that extension." for fault in ignored]
            new.challenges[name], new.deadlines[name] = challenge, deadlines
            # Earlier teams may lack a student who has joined, or hold one who has left.
            alone = {s: Entrant((s,), members[s].alias) for s in roster}
            new.entrants[name] = {s: entrants.get(s, alone[s]) for s in roster}
        measure_waiting(self._store, new.challenges)
        for fault in faults:
            log.error("%s", fault)
        return new

    def _entrants(self, new: Snapshot, homework: str) -> dict[str, Entrant]:
        """Give each team an alias of its own, so that it gives away no member's."""
        teams = Teams(new.course, homework).all.values() if new.roster else ()
        accounts = Accounts(self._store).enrol(f":{team.id}" for team in teams)
        return {
            student: Entrant(team.members, accounts[f":{team.id}"].alias, team.name)
            for team in teams
            for student in team.members
        }

    def _hidden_set(self, course: Course, name: str) -> HiddenSet:
        key = course.data_digest(name)
        if key not in self._sets:
            self._sets[key] = HiddenSet(course, name)
        with self._store.read() as db:
            known = db.execute("SELECT digest FROM datasets WHERE name = ?", (name,)).fetchone()
        if known and known["digest"] != self._sets[key].digest:
            raise InputError(
                f"{self._store.path} holds entries for other {name} data than the course has now. "
                "Restore that data, or move this file away to start the website afresh."
            )
        return self._sets[key]
