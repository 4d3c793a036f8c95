"""The records from which a grade can be defended. They are only ever added to.

Under ``records/HOMEWORK/``, ``STUDENT.json`` is a student's present result, ``history/STUDENT/``
holds the earlier ones, and ``runs/STUDENT/`` holds each run of each notebook, and each entry
from the website that was graded. A team's records stand under the team's id.
"""

import base64
import json
from pathlib import Path
from typing import Any

from fslib._core.files import write_bytes, write_text
from fslib.grader._course._final import FinalEntry
from fslib.grader._course._folder import ENTRY, Course
from fslib.grader._course._score import EntryScore, SelectionScore
from fslib.grader._course._storage import FORMAT, read_versioned
from fslib.grader._marking._result import Case, Question, Result
from fslib.grader._running._job import Job, Run


def _case(stored: dict[str, Any]) -> Case:
    """Read a case. The first records of format 1 have no ``outcome``, only the message."""
    outcomes = {"Not answered yet.": "unanswered", "Not reached.": "not run"}
    outcome: Any = "passed" if stored["passed"] else outcomes.get(stored["message"], "wrong")
    return Case(**{"outcome": outcome, **stored})


def read_record(path: Path) -> Result | None:
    """Read a stored result; ``None`` when it is absent or damaged, so that it is made again."""
    if (stored := read_versioned(path)) is None:
        return None
    try:
        stored["entries"] = {name: EntryScore(**s) for name, s in stored["entries"].items()}
        selections = stored.get("selections", {}).items()
        stored["selections"] = {name: SelectionScore(**s) for name, s in selections}
        stored["questions"] = [
            Question(**{**question, "cases": list(map(_case, question["cases"]))})
            for question in stored["questions"]
        ]
        return Result(**stored)
    except (KeyError, TypeError):
        return None


def run_entry(run: Run) -> bytes:
    """Return the bytes of the entry that a run wrote."""
    try:
        return base64.b64decode(run["entry"])
    except ValueError:
        return b""


def _numbered(folder: Path, pattern: str) -> list[Path]:
    """Return the files that begin with their serial number, the oldest first."""
    return sorted(folder.glob(f"[0-9][0-9][0-9][0-9]{pattern}"))


def _next_number(folder: Path) -> str:
    last = _numbered(folder, "*.json")[-1:]
    return f"{int(last[0].name[:4]) + 1 if last else 1:04}"


class Records:
    """The records of one student for one homework."""

    def __init__(self, course: Course, homework: str, student: str) -> None:
        self._path = course.record(homework, student)
        self._history = self._path.parent / "history" / student
        self._runs = self._path.parent / "runs" / student

    def present(self) -> Result | None:
        """Return the result of the last grading, if the hand-in has not been withdrawn since."""
        return read_record(self._path)

    def all(self) -> list[Result]:
        """Return every result that can be read, the oldest first."""
        paths = [*_numbered(self._history, ".json"), self._path]
        return [result for result in map(read_record, paths) if result]

    def add_final(self, entry: FinalEntry) -> Path:
        """Keep a copy of the entry that was marked final on the website, and return its file."""
        path = self._runs / f"final-{entry.sha256[:16]}" / ENTRY
        if not path.is_file():
            write_bytes(path, entry.read())
        return path

    def _keep_present(self) -> None:
        raw, last = self._path.read_bytes(), _numbered(self._history, ".json")[-1:]
        if not last or last[0].read_bytes() != raw:
            write_bytes(self._history / f"{_next_number(self._history)}.json", raw)

    def add(self, result: Result) -> None:
        """Make a result the present one. The one that it replaces goes to the history."""
        text = json.dumps({"format": FORMAT, **vars(result)}, indent=1, default=vars) + "\n"
        if self._path.is_file():
            if self._path.read_bytes() == text.encode():
                return
            self._keep_present()
        write_text(self._path, text)

    def withdraw(self) -> None:
        """Move the present result to the history, because the hand-in is gone."""
        if self._path.is_file():
            self._keep_present()
            self._path.unlink()

    def find_run(self, job: Job) -> tuple[Run, Path] | None:
        """Return the newest stored run of this very job, and its file."""
        for path in reversed(_numbered(self._runs, f"-{job.digest[:16]}.json")):
            if (run := read_versioned(path)) and run.get("digest") == job.digest:
                return run, path
        return None

    def add_run(self, run: Run) -> Path:
        """Store a run, with the entry that it wrote beside it, and return its file."""
        path = self._runs / f"{_next_number(self._runs)}-{run['digest'][:16]}.json"
        if run["entry"]:
            write_bytes(path.with_suffix(".zip"), run_entry(run))
        write_text(path, json.dumps({"format": FORMAT, **run}))
        return path
