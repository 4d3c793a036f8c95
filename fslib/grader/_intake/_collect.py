"""Collecting a homework: from a download to ``submitted/``, with nothing lost on the way."""

import os
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from fslib._core.files import decode_text, file_digest
from fslib._core.reading.archives import File
from fslib._core.reading.cells import some
from fslib.errors import InputError
from fslib.grader._course._class_list import id_problem
from fslib.grader._course._deadlines import Deadlines
from fslib.grader._course._folder import Course
from fslib.grader._course._people import People, Student, fold
from fslib.grader._course._roster import roster_people, update_roster
from fslib.grader._course._teams import Teams
from fslib.grader._course._times import clock_zones, exchange_setting, parse_time, parse_timestamp
from fslib.grader._intake._files import open_files, too_much
from fslib.grader._intake._matching import Match, is_assigned, match_files
from fslib.grader._intake._notebook import read_notebook
from fslib.grader._intake._platforms import Origin, find_origins
from fslib.grader._intake._resubmissions import add_attempt
from fslib.grader._intake._settling import settle
from fslib.grader._intake._store import NOT_COPIED, Attempt, Store
from fslib.grader._intake._submission import TIMESTAMP, read_receipt
from fslib.grader._intake._team_files import TeamFiles
from fslib.grader._intake._unpack import storable
from fslib.grader._intake._worksheet import read_worksheet

StrPath = str | os.PathLike[str]


@dataclass
class Collection:
    """What one call of `collect` found. The first four fields list ids of students or teams."""

    new: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    #: On the roster, and without a hand-in so far.
    missing: list[str] = field(default_factory=list)
    #: The files that were given to no student, each with the reason.
    unmatched: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def collect(
    course: Course,
    homework: str,
    source: StrPath,
    *,
    roster: StrPath | None = None,
    assign: Mapping[str, str | Sequence[str]] | None = None,
    received: datetime | str | None = None,
    worksheet: StrPath | None = None,
    encoding: str | None = None,
) -> Collection:
    """Copy hand-ins into a course. The source is only read, and collecting it again is harmless.

    Parameters
    ----------
    course : Course
    homework : str
    source : path
        A folder, nbgrader's exchange, or a download from Canvas, Moodle or Blackboard.
    roster : path, optional
        A class list, which becomes the course's roster.
    assign : mapping, optional
        From a part of a file's path to the student or the team whose file it is, or to several
        students. It is remembered. In a homework with teams, several students become a team.
    received : datetime or str, optional
        The time of the hand-ins that carry none, apart from those that had been collected before
        that time. From Canvas, it is the time of those that Canvas marks as late.
    worksheet : path, optional
        Moodle's grading worksheet for this assignment: it gives times and teams, and tells
        namesakes apart.
    encoding : str, optional
        The encoding of the roster or the worksheet, if it is not Unicode, such as ``"cp1250"``.

    Returns
    -------
    Collection
        The students whose hand-ins are ``new``, ``changed``, ``unchanged`` or ``missing``, the
        ``unmatched`` files, and ``warnings``.

    Notes
    -----
    **Whose file it is.** Names match in either order, with or without accents. Moodle's numbers
    change with each assignment, and a group may have the same number as a student, so a number
    counts only if the name beside it agrees. In a homework without teams, a group's folder goes to
    nobody, and a file that is assigned to several students is copied for each.

    Without a roster, the id is the folder's name, the user name, Canvas's user number or, on
    Moodle, the student's name. Two students of one name are then told apart only if both are in the
    same download. A path with two readings, such as a lone ``s3/hw1_better.ipynb``, is listed for
    you to assign.

    **Which hand-in is the latest.** Its time decides, or Canvas's order of upload, or else the
    order of collecting. The exchange may write an abbreviation such as ``CST``, which names several
    time zones. Then ``Exchange.timezone`` in ``nbgrader_config.py`` decides, or else the course's
    ``timezone``. If neither does, the time is unknown.

    **Files.** A student's zip that holds a notebook is unpacked, and loose ``.resu`` and
    ``.select`` files are packed into an entry. Canvas calls a second upload ``helpers-1.py``, so if
    the student's code asks for ``helpers``, the file is also saved under that name. The only files
    that are passed over are system files (``.DS_Store``, ``__MACOSX``, checkpoints and ``.git``),
    copies of the released data, and the folders of other homework.

    **Limits.** A source may have 100,000 files and 50,000 MB. One hand-in may have 1,000 files and
    512 MB, zipped or unpacked. One file may have 256 MB, and one notebook 100 MB and 5,000 cells.
    Files past a limit, links, and paths that lead out of an archive are listed and left in the
    source.
    """
    course.homework(homework)
    source, zone = Path(source), course.settings.timezone
    _check_source(course, source)
    time = None if received is None else parse_time(received, zone)
    with course.lock(), open_files(source) as files:
        warnings = update_roster(course, roster, encoding)
        collector = _Collector(course, homework, source, time)
        if worksheet is not None:
            collector.people, collector.times, more = read_worksheet(
                Path(worksheet), collector.people, zone, encoding
            )
            warnings += more + collector.take_teams()
        collector.found.warnings += warnings
        collector.assign(assign or {}, files)
        return collector.run(files)


def _check_source(course: Course, source: Path) -> None:
    place = source.resolve()
    ours = (course.root / name for name in ("submitted", "originals", "secret", "source"))
    if course.root.is_relative_to(place) or any(map(place.is_relative_to, ours)):
        raise InputError(
            f"{source} is the course's own, or holds the course. Name the folder or archive of "
            "the hand-ins. What is in submitted/ already needs no collecting."
        )


class _Collector:
    """One call of `collect`."""

    def __init__(self, course: Course, homework: str, source: Path, time: datetime | None) -> None:
        self.course, self.homework, self.source, self.received = course, homework, source, time
        self.people: People | None = roster_people(course)
        self.teams, self.deadlines = Teams(course, homework), Deadlines(course, homework)
        self._chosen: list[str] = []  # the patterns that this call gives to teams
        self.store = Store(course, homework)
        self.times: dict[str, datetime] = {}
        self.found = Collection()
        self._now, self._zones = datetime.now(UTC), clock_zones(course)
        self._checks_owner = exchange_setting(course, "check_owner", True)
        release = course.release(homework)
        self._notebooks = {path.stem: read_notebook(path) for path in release.glob("*.ipynb")}
        self._data = {(path.name, path.stat().st_size): path for path in release.glob("data/*")}

    def take_teams(self) -> list[str]:
        """Take the teams from Moodle's worksheet, and return warnings."""
        students = self.people.students.values() if self.people else ()
        given = {student.id: student.groups[0] for student in students if student.groups}
        self.teams.fix(given)
        other = [s for s, name in given.items() if self.teams.of(s) != self.teams.named(name)]
        file = f"teams/{self.teams.file.name}"
        text = f"The worksheet and {file} give different teams for {some(other)}. {file} counts."
        return [text] if other else []

    def assign(self, wishes: Mapping[str, str | Sequence[str]], files: list[File]) -> None:
        checked = {}
        for pattern, wish in wishes.items():
            if not any(is_assigned(pattern, file.path) for file in files):
                raise InputError(f"No file in {self.source} has {pattern!r} in its path.")
            names = wish.split(",") if isinstance(wish, str) else wish
            checked[pattern] = sorted({self._id_of(name.strip(), pattern) for name in names})
        for pattern, ids in checked.items():
            if self.teams.enabled and (len(ids) > 1 or ids[0] in self.teams.all):
                ids = [self.teams.join(ids)]
                self._chosen.append(pattern)
            elif len(ids) > 1:
                self.found.warnings.append(
                    f"{', '.join(ids)} each get a copy of {pattern!r}, and each copy is marked "
                    f"separately. To mark it once, set teams = true for {self.homework}."
                )
            self.store.assigned[pattern] = ",".join(ids)

    def _id_of(self, name: str, pattern: str) -> str:
        found = self.people.with_id(name) if self.people else set()
        if not found and (team := self.teams.named(name)):
            return team.id
        if self.people and len(found) != 1:
            raise InputError(f"{name!r} is not the id of one student on the roster.")
        if problem := id_problem(id_ := found.pop() if found else name):
            raise InputError(f"Cannot assign {pattern!r}: {problem}")
        return id_

    def run(self, files: list[File]) -> Collection:
        pairs = self._of_this_homework(files)
        if not pairs:
            raise InputError(f"{self.source} holds no hand-in of {self.homework}.")
        hand_ins = defaultdict(list)
        seen = People(Student(path.parent.name) for path in self.course.root.glob("submitted/*/*"))
        titles = [self.homework, *self._notebooks]
        teams, holders = TeamFiles(self.teams, self.people, self.course), defaultdict(set)
        for match in match_files(pairs, titles, self.people, self.store.assigned, seen, teams):
            if match.student:
                holders[match.file.path].add(match.student.id)
                hand_ins[match.student.id, match.origin.attempt].append(match)
                self.store.names[match.student.id] = match.student.name
            else:
                self._set_aside(match.file, match.doubt)
        repeated, touched = self._seen_before(), set[str]()
        for (student, _), matches in sorted(hand_ins.items()):
            if attempt := self._keep(student, matches):
                partners = holders[matches[0].file.path]
                touched |= add_attempt(
                    self.store, student, attempt, self.received, repeated, partners
                )
        states, warnings = settle(self.course, self.homework, self.store, self.teams, touched)
        self.deadlines = Deadlines(self.course, self.homework)  # the teams may be new
        self.found.warnings += warnings + self.teams.warnings()
        for owner, state in states.items():
            getattr(self.found, state).append(owner)
        self._sum_up(set(states))
        return self.found

    def _of_this_homework(self, files: list[File]) -> list[tuple[File, Origin | None]]:
        """Leave out other homework, the rest of an exchange, and copies of the released data."""
        others = {name.lower() for name in self.course.settings.homework if name != self.homework}
        origins = find_origins(files, self.course.settings.timezone, self._zones)
        is_exchange = any(origin and origin.platform == "exchange" for origin in origins)
        pairs, passed = [], set[str]()
        for file, origin in zip(files, origins, strict=True):
            folders = {part.lower() for part in file.path.parts[:-1]}
            if origin and origin.homework not in ("", self.homework):
                continue
            if not origin and is_exchange and folders & {"outbound", "feedback"}:
                continue
            if not origin and folders & others and self.homework.lower() not in folders:
                passed |= folders & others
            elif not self._is_released_data(file, (origin.file if origin else file.path).name):
                pairs.append((file, origin))
        if passed:
            names = ", ".join(sorted(passed))
            self.found.warnings.append(f"Folders of other homework were not collected: {names}.")
        return pairs

    def _is_released_data(self, file: File, name: str) -> bool:
        ours = self._data.get((name, file.size))
        if ours is None or not ours.is_file():
            return False
        return ours.suffix == ".npz" or self._read(file) == ours.read_bytes()  # those are large

    def _seen_before(self) -> bool:
        """Remember an archive. Unlike a folder, one that comes again holds nothing newer."""
        if not self.source.is_file():
            return False
        digest = file_digest(self.source)
        if digest in self.store.archives:
            return True
        self.store.archives.append(digest)
        return False

    def _read(self, file: File) -> bytes | None:
        try:
            if not (problem := file.problem):
                return file.read()
        except (OSError, InputError) as error:
            problem = f"it cannot be read ({error})"
        self._list(file, f"{problem}; {NOT_COPIED} {self.source.name}")
        return None

    def _list(self, file: File, reason: str) -> None:
        self.found.unmatched[str(file.path)] = self.store.unmatched[str(file.path)] = reason

    def _set_aside(self, file: File, reason: str) -> None:
        if (raw := self._read(file)) is not None:
            self.store.keep_unmatched(file.path, raw)
            self._list(file, reason)

    def _keep(self, student: str, matches: list[Match]) -> Attempt | None:
        """Store the files of one hand-in, and describe it."""
        if problem := too_much([match.file for match in matches]):
            self._list(matches[0].file, f"{student}'s {problem}; {NOT_COPIED} {self.source.name}")
            return None
        matches.sort(key=lambda match: -match.origin.serial)
        origin = matches[0].origin
        flags = [match.doubt for match in matches if match.doubt][:1]
        read = []
        for match in matches:
            if (raw := self._read(match.file)) is None:
                flags.append(f"{match.file.path} could not be collected.")
            else:
                read.append((match, raw))
        files = storable((match.origin.file, raw) for match, raw in read)
        attempt = Attempt(
            self.store.keep(student, files),
            self.source.name,
            min(str(match.file.path) for match in matches),
            origin.sender if origin.platform else "",
            serial=origin.serial,
            late=any(match.origin.late for match in matches),
            flags=flags[:10],
            collected=self._now.isoformat(),
        )
        if origin.platform == "exchange" and self._checks_owner and not matches[0].assigned:
            attempt.account = _other_account(matches[0])
        for match, raw in read:
            self.store.forget_unmatched(match.file.path, raw)
        if any(is_assigned(pattern, matches[0].file.path) for pattern in self._chosen):
            attempt.chosen = attempt.collected
        time = origin.time or self._time_in_worksheet(student, origin)
        if not time and origin.platform in ("", "exchange"):  # elsewhere a student could write it
            time = _stamped(files, attempt, self._zones)
        return replace(attempt, time=time.isoformat()) if time else attempt

    def _time_in_worksheet(self, student: str, origin: Origin) -> datetime | None:
        """Find the time in the student's row. That of a team stands in its members' rows."""
        if origin.platform != "moodle" or not self.people:
            return None
        if not origin.shared and student not in self.teams.all:
            known = self.people.with_id(origin.sender)
            return self.times.get(origin.sender) if known <= {student} else None
        members = (self.people.students.get(id_) for id_ in self.teams.members(student))
        numbers = [alias for member in members if member for alias in member.aliases]
        return max(filter(None, map(self.times.get, numbers)), default=None)

    def _sum_up(self, touched: set[str]) -> None:
        submitters = set(self.course.submitters(self.homework))
        served = submitters.union(*map(self.teams.members, submitters))
        if self.people:
            self.found.missing = sorted(set(self.people.students) - served)
        elif strangers := set(self.deadlines.extensions) - set(map(fold, served)):
            names = ", ".join(sorted(strangers))
            self.found.warnings.append(f"There are extensions, but no hand-ins, for: {names}.")
        if waiting := sorted(filter(self._waits_for_a_time, touched & submitters)):
            self.found.warnings.append(
                f"It is not known whether {len(waiting)} of the hand-ins were late, so their "
                f"grades will wait: {some(waiting)}. Collect them again with --received "
                '"YYYY-MM-DD HH:MM", or with Moodle\'s --worksheet.'
            )

    def _waits_for_a_time(self, student: str) -> bool:
        folder = self.course.submitted(self.homework, student)
        if (folder / TIMESTAMP).exists() or not (latest := read_receipt(folder).get("latest")):
            return False
        return self.deadlines.lateness(student, None, parse_time(latest, "UTC")).unknown


def _other_account(match: Match) -> str:
    """Return the owner of a folder in the exchange, if that is not the student whom it names."""
    if sys.platform == "win32" or match.file.location is None:  # an archive keeps no owner
        return ""
    folder = match.file.location.parents[len(match.origin.file.parts) - 1]
    try:
        owner = folder.owner()
    except KeyError:
        owner = f"number {folder.stat().st_uid}"
    return "" if owner == match.origin.id else owner


def _stamped(
    files: dict[PurePosixPath, bytes], attempt: Attempt, zones: list[str]
) -> datetime | None:
    for path in sorted(files, key=lambda path: len(path.parts)):
        if path.name == TIMESTAMP:
            try:
                return parse_timestamp(decode_text(files[path][:200]), zones)
            except InputError as error:
                attempt.flags.append(f"Lateness is unknown: in {TIMESTAMP}, {error}.")
    return None
