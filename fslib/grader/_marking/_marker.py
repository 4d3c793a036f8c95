"""Turn a hand-in into jobs, and its finished runs and entry into a result. Nothing is stored."""

import hashlib
import json
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path

from fslib import __version__
from fslib._core.files import file_digest
from fslib.errors import InputError
from fslib.grader._course._data import WEBSITE_SHARE, release_data
from fslib.grader._course._folder import Course
from fslib.grader._course._settings import Scale, SelectionScale
from fslib.grader._course._times import clock_zones
from fslib.grader._intake import Submission, read_submission
from fslib.grader._marking._answers import FINAL_ENTRY
from fslib.grader._marking._attempt import Attempt
from fslib.grader._marking._entries import entry_question, score_entry_file
from fslib.grader._marking._points import Marking
from fslib.grader._marking._records import run_entry
from fslib.grader._marking._result import Question, Result
from fslib.grader._release._assignment import Assignment
from fslib.grader._release._master import dump
from fslib.grader._running._job import Job, Run, run_job
from fslib.grader._running._sandbox import isolation_problem

_EXTRA_BYTES = 20_000_000


@dataclass
class Work:
    """One hand-in while it is graded. ``attempts`` and ``jobs`` are keyed by notebook."""

    student: str
    submission: Submission
    #: The SHA-256 of each file that was handed in.
    files: dict[str, str] = field(default_factory=dict)
    entry: Path | bytes | None = None
    entry_source: str = ""
    #: The student's other files, by their paths from the notebook.
    extras: dict[str, bytes] = field(default_factory=dict)
    attempts: dict[str, Attempt] = field(default_factory=dict)
    jobs: dict[str, Job] = field(default_factory=dict)

    def run(self) -> dict[str, Run]:
        """Run each notebook here and now."""
        return {name: run_job(job) for name, job in self.jobs.items()}


def hashes(folder: Path, final_entry: Path | None) -> dict[str, str]:
    """Return the SHA-256 of each file of a hand-in, and of the entry marked final."""
    paths = [] if folder.is_symlink() else sorted(folder.rglob("*"))
    files = {path.relative_to(folder).as_posix(): path for path in paths}
    if final_entry:
        files[FINAL_ENTRY] = final_entry
    return {name: file_digest(p) for name, p in files.items() if p.is_file() and not p.is_symlink()}


class Marker:
    """Marks one homework of a course.

    Parameters
    ----------
    course : Course
    homework : str
    isolate : bool, optional
        Whether notebooks run in a sandbox. By default they do where one is available, which is
        right only for one's own code. For hand-ins, the caller must decide.
    """

    def __init__(self, course: Course, homework: str, *, isolate: bool | None = None) -> None:
        self.course, self.name, self._isolate = course, homework, isolate
        self.homework = course.homework(homework)
        self.assignment = Assignment.read(course, homework)
        place, rules = f"{course.settings_file}, [homework.{homework}", self.assignment.rules
        for cell in self.homework.points.keys() - rules.keys():
            known = ", ".join(rules)
            raise InputError(f"{place}.points]: no graded cell is called {cell!r}. Known: {known}.")
        scored = [rule for rule in rules.values() if rule.kind == "entry"]
        tables = {"entry": set(self.homework.entries), "selection": set(self.homework.selections)}
        for kind, scales in tables.items():
            cells = {rule.dataset for rule in scored if rule.cell.startswith(kind)}
            for name in cells ^ scales:
                raise InputError(
                    f"{place}.{kind}.{name}] and a test cell called {kind}-{name} in "
                    f"{self.assignment.folder} belong together, but one of them is missing. The "
                    f'cell holds check.{kind}("{name}").'
                )

    @cached_property
    def isolate(self) -> bool:
        """Whether notebooks run in a sandbox."""
        return not isolation_problem() if self._isolate is None else self._isolate

    @cached_property
    def _zones(self) -> list[str]:
        return clock_zones(self.course)

    @cached_property
    def data_digests(self) -> dict[str, str]:
        """The SHA-256 of each secret data set. Asking makes sure that the released copies exist."""
        return release_data(self.course, self.name)

    @cached_property
    def rubric(self) -> dict[str, object]:
        """All that decides a grade, besides the hand-in and the data."""

        def points(scale: Scale | SelectionScale) -> dict[str, object]:
            return {key: value for key, value in asdict(scale).items() if key != "measured"}

        selections = {name: points(scale) for name, scale in self.homework.selections.items()}
        return {
            "source_sha256": self.assignment.digest,
            "points": {rule.id: rule.points for rule in self.assignment.rules.values()},
            "scales": {name: points(scale) for name, scale in self.homework.entries.items()},
            "limits": asdict(self.homework.limits),
            **({"selections": selections} if selections else {}),
        }

    def require_scales(self) -> None:
        """Raise `InputError` unless every scale has been measured on this course's data."""
        for table in self.homework.unmeasured:
            raise InputError(
                f"{self.course.settings_file}, [homework.{self.name}.{table}]: the scale "
                f"is not measured yet. Run: fslib course release {self.name}"
            )

    def read(self, student: str, folder: Path, final_entry: Path | None = None) -> Work:
        """Read a hand-in and plan its runs."""
        releases = {name: master.release for name, master in self.assignment.notebooks.items()}
        submission = read_submission(folder, releases, zones=self._zones)
        work = Work(student, submission, hashes(folder, final_entry))
        if final_entry and final_entry.is_file():
            work.entry, work.entry_source = final_entry, "website"
            submission.entry_times = None  # those are of the entry that was handed in
        elif submission.entry_file:
            work.entry, work.entry_source = submission.entry_file, "handed in"
        self.plan(work, make_entry=work.entry is None)
        return work

    def plan(self, work: Work, *, make_entry: bool, only: Collection[str] | None = None) -> None:
        """Give the work a job for each of its notebooks."""
        entries, limits = self.homework.takes_entry, self.homework.limits
        for name, notebook in work.submission.notebooks.items():
            work.attempts[name] = Attempt(
                self.assignment.notebooks[name],
                notebook,
                skip_long=entries and not make_entry,
                output_mb=limits.output_mb,
                only=only,
            )
        work.submission.notebooks = {}  # with their saved outputs, they may be very large
        work.extras = self._extras(work.submission)
        support = self.assignment.support
        own = {
            k: v
            for k, v in work.extras.items()
            if k in self.assignment.editable or k not in support
        }
        for name, attempt in work.attempts.items():
            # One notebook may import another with %run.
            others = {f"{k}.ipynb": a.code_only() for k, a in work.attempts.items() if k != name}
            has_entry = any(rule.kind == "entry" for rule in attempt.master.rules.values())
            work.jobs[name] = Job(
                cells=tuple(attempt.program.values()),
                limits=limits,
                isolate=self.isolate,
                test_key=self.course.key(f"tests/{self.name}"),
                files=support | own | {file: dump(book).encode() for file, book in others.items()},
                own_files=tuple(own),
                data=self.course.release(self.name) / "data" if self.data_digests else None,
                data_digests=tuple(self.data_digests.values()),
                private=(self.course.root,),
                fetch_entry=has_entry and make_entry,
            )

    def _extras(self, submission: Submission) -> dict[str, bytes]:
        """Return the student's other files, such as a module of helpers, smallest first."""
        if submission.notebook_file is None:
            return {}
        home, files = submission.notebook_file.parent, {}
        given = self.assignment.support.keys() - self.assignment.editable
        room = min(_EXTRA_BYTES, self.homework.limits.disk_mb * 2**19)
        for path in sorted(submission.extras, key=lambda path: path.stat().st_size):
            name = path.relative_to(home).as_posix() if path.is_relative_to(home) else path.name
            if name in given or (self.data_digests and name.lower().split("/")[0] == "data"):
                continue
            room -= path.stat().st_size + 4096
            if room < 0:
                submission.notes.append(f"{name} was too large to be put beside the notebook.")
                break
            files[name] = path.read_bytes()
        return files

    def _begin(self, work: Work) -> Result:
        submission = work.submission
        entry_time, entry_latest = submission.entry_times or (None, None)
        return Result(
            work.student,
            self.name,
            "graded",
            notes=list(submission.notes),
            flags=list(submission.flags),
            files=work.files,
            timestamp=submission.timestamp.isoformat() if submission.timestamp else None,
            latest=submission.latest.isoformat() if submission.latest else None,
            entry_timestamp=entry_time.isoformat() if entry_time else None,
            entry_latest=entry_latest.isoformat() if entry_latest else None,
            provenance={"fslib": __version__, "rubric": self.rubric, "data": self.data_digests},
        )

    def result(self, work: Work, runs: Mapping[str, Run], previous: Result | None = None) -> Result:
        """Mark a hand-in. The entry's scores are taken from ``previous`` if they still hold."""
        if failures := [run["failure"] for run in runs.values() if "failure" in run]:
            return self.failed(work, failures[0])
        result, problem = self._begin(work), work.submission.problem
        marked: dict[str, Question] = {}
        for name, attempt in work.attempts.items():
            marking = Marking(attempt, runs[name])
            marked |= marking.questions
            result.errors += marking.errors
            result.flags += marking.flags
            result.provenance |= {k: runs[name][k] for k in ("isolation", "versions", "run_at")}
        if not work.attempts and (problem or work.entry is None):
            result.status, result.detail = "unreadable", problem or "it holds no file"
        elif not work.attempts:
            result.status, result.detail = "entry only", "no notebook was handed in"
        problems = (
            self._score_entry(work, runs, result, previous) if self.homework.takes_entry else {}
        )
        for name, master in self.assignment.notebooks.items():
            for rule in master.rules.values():
                if rule.kind == "entry":
                    marked[rule.id] = entry_question(rule, self.homework, result, problems)
                elif name not in work.attempts:
                    question = Question(rule.id, rule.title, rule.kind, rule.points, 0.0)
                    question.message, question.outcome = "There is no notebook to mark.", "not run"
                    marked[rule.id] = question
        result.questions = [marked[key] for key in self.assignment.rules if key in marked]
        return result

    def unmarked_questions(self) -> list[Question]:
        """Return the homework's questions, with no marks."""
        return [Question(r.id, r.title, r.kind, r.points) for r in self.assignment.rules.values()]

    def failed(self, work: Work, cause: str) -> Result:
        """Return a result that says that the grader failed, and gives no grade."""
        result = self._begin(work)
        result.status, result.detail, result.questions = "failed", cause, self.unmarked_questions()
        return result

    def _score_entry(
        self, work: Work, runs: Mapping[str, Run], result: Result, previous: Result | None
    ) -> dict[str, str]:
        """Fill in the result's entry scores; return why, for each data set that has none."""
        entry, result.entry_source = work.entry, work.entry_source
        if entry is None and (written := [run for run in runs.values() if run["entry"]]):
            entry, result.entry_source = run_entry(written[0]), "run"
            result.notes.append("No entry was handed in; the one that the notebook wrote counts.")
        if entry is None:
            return {}
        if isinstance(entry, Path) and entry.is_relative_to(self.course.root):
            result.entry_file = entry.relative_to(self.course.root).as_posix()
        digest = (
            file_digest(entry) if isinstance(entry, Path) else hashlib.sha256(entry).hexdigest()
        )
        basis: list[object] = [
            digest,
            self.data_digests,
            list(self.homework.entries),
            WEBSITE_SHARE,
            __version__,
        ]
        basis += [(name, scale.max_features) for name, scale in self.homework.selections.items()]
        key = hashlib.sha256(json.dumps(basis).encode()).hexdigest()
        if previous and previous.provenance.get("entry", {}).get("key") == key:
            result.entries, result.selections = previous.entries, previous.selections
            problems = previous.provenance["entry"]["problems"]
        else:
            problems = score_entry_file(self.course, self.homework, entry, result)
        result.provenance["entry"] = {"sha256": digest, "key": key, "problems": problems}
        of_predictions = {problems.get(name) for name in self.homework.entries}
        for cause in dict.fromkeys(problems.values()):
            part = "Entry" if cause in of_predictions else "Selection"
            result.flags.append(f"{part} not scored. {cause}")
        return dict(problems)
