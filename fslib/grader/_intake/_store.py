"""Every version of every hand-in, kept unchanged in ``originals/``, and the one to be graded."""

import hashlib
import json
import shutil
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

from fslib._core.files import decode_text, write_bytes
from fslib.errors import InputError
from fslib.grader._course._people import Student
from fslib.grader._course._storage import FORMAT, read_versioned, update_text
from fslib.grader._course._times import IN_TIME, clock_zones, parse_timestamp
from fslib.grader._intake._files import open_files, safe_path
from fslib.grader._intake._submission import RECEIPT, TIMESTAMP, read_receipt
from fslib.grader._intake._unpack import Files

if TYPE_CHECKING:
    from fslib.grader._course._folder import Course

NOT_COPIED = "left in"


@dataclass
class Attempt:
    """One hand-in. Its files are in the folder named by ``digest``."""

    digest: str
    source: str  #: the folder or archive that it was collected from
    place: str  #: the path of its first file in there
    sender: str = ""  #: the platform's id for the student
    time: str = ""
    serial: int = 0
    late: bool = False  #: Canvas says that it is late, but not by how much
    flags: list[str] = field(default_factory=list)
    collected: str = ""  #: when it was first collected, so it had certainly arrived by then
    account: str = ""  #: who put it into the exchange, if that was not the student
    chosen: str = ""  #: when the instructor gave it to a team, in place of what it had by then

    @property
    def timestamp(self) -> datetime | None:
        """When it was handed in, if that is known."""
        return datetime.fromisoformat(self.time) if self.time else None

    @property
    def latest(self) -> datetime:
        """A time by which it had certainly been handed in."""
        if self.sender.startswith("canvas:") and not self.late:
            return IN_TIME
        return datetime.fromisoformat(self.collected)


def digest_of(files: Files) -> str:
    """Return a short hash of files and their names."""
    hashes = sorted((str(path), hashlib.sha256(raw).hexdigest()) for path, raw in files.items())
    return hashlib.sha256(json.dumps(hashes).encode()).hexdigest()[:16]


class Store:
    """What has been collected for one homework. ``.index.json`` lists it."""

    def __init__(self, course: "Course", homework: str) -> None:
        self._course, self._homework = course, homework
        self.folder = course.root / "originals" / homework
        self.unmatched_folder = course.root / "unmatched" / homework
        self._index = self.folder / ".index.json"
        stored = read_versioned(self._index) if self._index.exists() else {}
        if stored is None:
            raise InputError(
                f"{self._index} is damaged. Delete it and collect every download again."
            )
        self.attempts = {
            student: [Attempt(**attempt) for attempt in attempts]
            for student, attempts in stored.get("attempts", {}).items()
        }
        for student, attempts in self.attempts.items():
            for attempt in attempts:
                attempt.collected = attempt.collected or self._stored_at(student, attempt)
        self.names: dict[str, str] = stored.get("names", {})
        self.assigned: dict[str, str] = stored.get("assigned", {})
        # Deleting a copy dismisses it. A file that could not be copied stays on the list.
        self.unmatched: dict[str, str] = {
            name: reason
            for name, reason in stored.get("unmatched", {}).items()
            if NOT_COPIED in reason
            or (self.unmatched_folder / safe_path(PurePosixPath(name))).exists()
        }
        #: For each student whose hand-ins were last put in a team's folder, that team.
        self.teams: dict[str, str] = stored.get("teams", {})
        self.archives: list[str] = stored.get("archives", [])
        #: Students whose folders in ``submitted/`` may not agree with the index yet.
        self.unsettled: set[str] = set(stored.get("unsettled", []))

    def _stored_at(self, student: str, attempt: Attempt) -> str:
        """Return the date of a hand-in's folder, since format 1 does not list when it came."""
        folder = self.folder / student / attempt.digest
        seconds = (folder if folder.exists() else self._index).stat().st_mtime
        return datetime.fromtimestamp(seconds, UTC).isoformat()

    def save(self) -> None:
        """Write the index, once the files that it lists are on disk."""
        index = {
            "format": FORMAT,
            "attempts": {key: list(map(asdict, value)) for key, value in self.attempts.items()},
            "names": self.names,
            "assigned": self.assigned,
            "teams": self.teams,
            "unmatched": self.unmatched,
            "archives": self.archives,
            "unsettled": sorted(self.unsettled),
        }
        update_text(self._index, json.dumps(index, indent=1) + "\n")

    def senders(self) -> list[Student]:
        """Return those who handed in, each with the ids by which platforms know them."""
        return [
            Student(
                student,
                last_name=self.names.get(student, ""),
                aliases=tuple(sorted({attempt.sender for attempt in attempts} - {""})),
            )
            for student, attempts in self.attempts.items()
            if attempts
        ]

    def adopt(self, student: str) -> None:
        """List as a hand-in what was put into a student's folder by hand, or mended there."""
        folder = self._course.submitted(self._homework, student)
        files = _read_folder(folder)
        work = {path: raw for path, raw in files.items() if str(path) not in (RECEIPT, TIMESTAMP)}
        attempts, digest = self.attempts.setdefault(student, []), digest_of(work)
        known = {read_receipt(folder).get("digest"), *(attempt.digest for attempt in attempts)}
        if work and digest not in known:
            attempt = Attempt(self.keep(student, work), "submitted", f"{student}/{self._homework}")
            attempt.collected = datetime.now(UTC).isoformat()
            if stamp := files.get(PurePosixPath(TIMESTAMP)):
                with suppress(InputError):  # then the time is unknown, and the grade may wait
                    zones = clock_zones(self._course)
                    attempt.time = parse_timestamp(decode_text(stamp[:200]), zones).isoformat()
            attempts.append(attempt)

    def keep(self, student: str, files: Files) -> str:
        """Store a hand-in as it came, and return its digest."""
        digest = digest_of(files)
        if not (folder := self.folder / student / digest).is_dir():
            _draft(folder, files).rename(folder)
        return digest

    def original(self, student: str, attempt: Attempt) -> Files:
        """Read a stored hand-in."""
        return _read_folder(self.folder / student / attempt.digest)

    def keep_unmatched(self, path: PurePosixPath, raw: bytes) -> None:
        """Copy a file that fits no student, beside any other of its name."""
        target = self.unmatched_folder / safe_path(path)
        blocked = any(parent.is_file() for parent in target.parents)
        if blocked or target.is_dir() or (target.exists() and target.read_bytes() != raw):
            target = self.unmatched_folder / digest_of({path: raw}) / safe_path(path)
        if not target.exists():
            write_bytes(target, raw)

    def forget_unmatched(self, path: PurePosixPath, raw: bytes) -> None:
        """Strike a file from the list, now that it is stored under its student."""
        copy = self.unmatched_folder / safe_path(path)
        if copy.is_file() and copy.read_bytes() == raw:
            copy.unlink()
            for name in list(self.unmatched):
                if safe_path(PurePosixPath(name)) == safe_path(path):
                    del self.unmatched[name]
        elif not copy.exists():
            self.unmatched.pop(str(path), None)

    def submit(
        self, student: str, files: Files, timestamp: datetime | None, receipt: dict[str, Any]
    ) -> str:
        """Put a hand-in where the grader looks. Return "new", "changed" or "unchanged"."""
        folder, digest = self._course.submitted(self._homework, student), digest_of(files)
        texts = {RECEIPT: json.dumps({"format": FORMAT, "digest": digest, **receipt}, indent=1)}
        if timestamp:
            texts[TIMESTAMP] = f"{timestamp:%Y-%m-%d %H:%M:%S.%f} UTC"
        before = read_receipt(folder)
        if before.get("digest") == digest and before.get("time") == receipt["time"]:
            # The same hand-in: what the instructor has mended in it by hand stays.
            return "changed" if update_text(folder / RECEIPT, texts[RECEIPT]) else "unchanged"
        state = "changed" if folder.exists() else "new"
        ours = {PurePosixPath(name): text.encode() for name, text in texts.items()}
        draft = _draft(folder, files | ours)
        self.withdraw(student)
        draft.rename(folder)
        return state

    def withdraw(self, student: str) -> None:
        """Clear a student's folder. What ``collect`` did not put there moves to the originals."""
        folder = self._course.submitted(self._homework, student)
        if not folder.exists():
            return
        files = _read_folder(folder)
        work = {path: raw for path, raw in files.items() if str(path) not in (RECEIPT, TIMESTAMP)}
        kept = self.folder / student / f"replaced-{digest_of(files)}"
        if digest_of(work) != read_receipt(folder).get("digest") and not kept.exists():
            kept.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(folder, kept)
        else:  # renamed first, so that a crash cannot leave half a hand-in to be graded
            old = folder.with_name(f".{folder.name}.old")
            shutil.rmtree(old, ignore_errors=True)
            shutil.rmtree(folder.rename(old), ignore_errors=True)


def _read_folder(folder: Path) -> Files:
    with open_files(folder) as files:
        return {file.path: file.read() for file in files if not file.problem}


def _draft(folder: Path, files: Files) -> Path:
    """Write files beside ``folder``, to be renamed to it once they are all on disk."""
    draft = folder.with_name(f".{folder.name}.part")
    shutil.rmtree(draft, ignore_errors=True)
    try:
        draft.mkdir(parents=True)
        for path, raw in files.items():
            write_bytes(draft / path, raw)
    except BaseException:
        shutil.rmtree(draft, ignore_errors=True)
        raise
    return draft
