"""What the names in a platform's download say about who sent each file, and when."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import takewhile
from pathlib import PurePosixPath
from zoneinfo import ZoneInfo

from fslib._core.files import decode_text
from fslib._core.reading.archives import File
from fslib.errors import InputError
from fslib.grader._course._times import parse_timestamp

# The time ends in its zone, which may be +03 or +0530. A random text may follow.
_EXCHANGE = re.compile(
    r"(?P<id>.+?)\+(?P<homework>[^+]+)\+"
    r"(?P<time>\d{4}-\d\d-\d\d[^+]*((?<= )\+\d+|\+\d\d:?\d\d(?=\+|$))?)(\+.*)?"
)
_MOODLE = re.compile(r"(?P<name>.*)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)")
# The word before the time is "attempt" in the language of the site.
_BLACKBOARD = re.compile(
    r"(?P<head>.+?_.+?)_[^\W\d_]+_(?P<time>\d{4}(-\d\d){5})(\.txt|_(?P<file>.+))"
)
_CANVAS = re.compile(
    r"(?P<name>.*?)(?P<late>_(LATE|late))?_(?P<id>\d{1,20})_(?P<serial>\d{1,20})_(?P<file>.+)"
)
_CANVAS_ANONYMOUS = re.compile(
    r"(?P<late>LATE_)?anon_(?P<id>\w+?)_(?P<serial>\d{1,20})_(?P<file>.+)"
)


@dataclass(frozen=True)
class Origin:
    """Who sent a file, as a platform knows them, and the file's own name."""

    platform: str
    id: str
    file: PurePosixPath
    name: str = ""
    homework: str = ""  #: only the exchange says
    time: datetime | None = None
    attempt: str = ""  #: tells one student's attempts apart, where the download has several
    serial: int = 0  #: Canvas numbers uploads in order
    late: bool = False
    longer_ids: tuple[str, ...] = ()  #: other readings of a Blackboard name
    shared: bool = False  #: the id stands for several students, and is not one student's own

    @property
    def sender(self) -> str:
        """The platform and its id for the student, such as ``canvas:4711``."""
        return f"{self.platform}:{'team-' if self.shared else ''}{self.id}"


def find_origins(files: list[File], zone: str, zones: Sequence[str]) -> list[Origin | None]:
    """Read each file's path; ``None`` where it is not a platform's.

    ``zone`` is the course's time zone, and ``zones`` are those that the exchange may write.
    """
    usernames = _blackboard_usernames(files)
    canvas = [_canvas(file.path.name) for file in files]
    # A student's own file could be named like Canvas's. Most files of a download would not be.
    is_canvas = 2 * sum(map(bool, canvas)) > len(files)
    return [
        _exchange(file.path, zones)
        or _moodle(file.path)
        or _blackboard(file.path.name, usernames, zone)
        or (guess if is_canvas or len(file.path.parts) == 1 else None)
        for file, guess in zip(files, canvas, strict=True)
    ]


def _exchange(path: PurePosixPath, zones: Sequence[str]) -> Origin | None:
    for depth, part in enumerate(path.parts[:-1]):
        if found := _EXCHANGE.fullmatch(part):
            time = None
            with suppress(InputError):  # then timestamp.txt is read
                time = parse_timestamp(found["time"], zones)
            file = PurePosixPath(*path.parts[depth + 1 :])
            homework = found["homework"]
            return Origin("exchange", found["id"], file, homework=homework, time=time, attempt=part)
    return None


def _moodle(path: PurePosixPath) -> Origin | None:
    for depth, part in enumerate(path.parts):
        if found := _MOODLE.fullmatch(part):
            file = PurePosixPath(*path.parts[depth + 1 :] or [found["file"] or "file"])
            return Origin("moodle", found["id"], file, name=found["name"].replace("_", " "))
    return None


def _canvas(name: str) -> Origin | None:
    if found := _CANVAS_ANONYMOUS.fullmatch(name):
        id_, student = f"anon-{found['id']}", ""
    elif found := _CANVAS.fullmatch(name):
        id_, student = found["id"], found["name"]
    else:
        return None
    file, serial = PurePosixPath(found["file"]), int(found["serial"])
    return Origin("canvas", id_, file, name=student, serial=serial, late=bool(found["late"]))


def _blackboard_usernames(files: list[File]) -> dict[str, tuple[str, str]]:
    """Map each ``<assignment>_<username>`` to the user name and the student's name.

    Both halves may hold underscores. The receipt settles where they meet; without one, the
    assignment is what all the names begin with.
    """
    matches = [(file, found) for file in files if (found := _BLACKBOARD.fullmatch(file.path.name))]
    heads = {found["head"] for _, found in matches}
    columns = zip(*(head.split("_")[:-1] for head in heads), strict=False)
    shared = "_".join(column[0] for column in takewhile(lambda c: len(set(c)) == 1, columns))
    usernames = {
        head: (head[len(shared) + 1 :] if shared else head.rpartition("_")[2], "") for head in heads
    }
    for file, found in matches:
        if not found["file"] and not file.problem:
            with suppress(OSError, InputError):
                first_line = decode_text(file.read()[:500]).strip().partition("\n")[0]
                named = re.fullmatch(r"[^:]+: *(.*?) *\(([^()]+)\) *", first_line)
                if named and found["head"].endswith(f"_{named[2]}"):
                    usernames[found["head"]] = named[2], named[1]
    return usernames


def _blackboard(name: str, usernames: dict[str, tuple[str, str]], zone: str) -> Origin | None:
    if not (found := _BLACKBOARD.fullmatch(name)):
        return None
    try:
        time = datetime.strptime(found["time"], "%Y-%m-%d-%H-%M-%S")
        time = time.replace(tzinfo=ZoneInfo(zone)).astimezone(UTC)
    except (ValueError, OverflowError):
        return None
    username, student = usernames[found["head"]]
    parts = found["head"].split("_")
    endings = ("_".join(parts[start:]) for start in range(1, len(parts)))
    return Origin(
        "blackboard",
        username,
        PurePosixPath(found["file"] or "blackboard-receipt.txt"),
        name=student,
        time=time,
        attempt=found["time"],
        longer_ids=() if student else tuple(e for e in endings if len(e) > len(username)),
    )
