"""Grade a class. Each hand-in is read, run and marked once, and then the results are published.

Each run is stored as it ends, and all else is derived from the stored runs. So a grading that is
killed, or that fills the disk, ends the same when it is started again.
"""

import json
import os
import threading
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from importlib import import_module
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Literal

from fslib.errors import InputError
from fslib.grader._course._deadlines import Deadlines
from fslib.grader._course._final import FinalEntries
from fslib.grader._course._folder import Course, check_student_id
from fslib.grader._course._people import Student
from fslib.grader._course._roster import read_roster
from fslib.grader._course._storage import update_text
from fslib.grader._course._teams import Teams
from fslib.grader._intake import Submission
from fslib.grader._intake._settling import settle_teams
from fslib.grader._marking._adjustments import read_adjustments
from fslib.grader._marking._answers import Answers, work_digest
from fslib.grader._marking._attempt import Attempt
from fslib.grader._marking._by_hand import apply_marks, carry_marks
from fslib.grader._marking._due import remember_due, settle_due
from fslib.grader._marking._gradebook import HandMarks, read_marks, write_gradebook
from fslib.grader._marking._marker import Marker, Work
from fslib.grader._marking._records import Records
from fslib.grader._marking._result import Result
from fslib.grader._marking._shown import shown_notebook
from fslib.grader._marking._standing import apply_deadline, standing
from fslib.grader._publishing import publish
from fslib.grader._release._master import dump
from fslib.grader._running._job import Run
from fslib.grader._running._sandbox import require_isolation
from fslib.grader._running._workers import Workers, workers

#: A new result, and the one that it replaces.
_Graded = tuple[Result, Result | None]


class _Line:
    """Takes hand-ins from their folders to their results, several at a time.

    The threads only wait for their kernels side by side. They take turns at everything else, so
    that one notebook at a time is in memory in full.
    """

    def __init__(self, marker: Marker, teams: Teams, pool: Workers, again: Collection[str]) -> None:
        self._marker, self._teams, self._workers, self._again = marker, teams, pool, again
        self._finals = FinalEntries(marker.course, marker.name)
        self._answers = Answers(marker.assignment)
        self._turn, self._closed = threading.Lock(), False

    def close(self) -> None:
        """Let no thread write from now on, since the course's lock is about to be released."""
        with self._turn:
            self._closed = True

    def grade(self, student: str) -> _Graded | None:
        """Read, run and mark one hand-in. A fault in doing so costs this student only."""
        course, homework = self._marker.course, self._marker.name
        records, runs, files = Records(course, homework, student), {}, {}
        with self._turn:
            if self._closed:
                return None
            final = self._finals.of(self._teams.members(student))
            entry = records.add_final(final) if final else None
            try:
                folder = course.submitted(homework, check_student_id(student))
                work = self._marker.read(student, folder, entry)
                if final and final.marked:
                    work.submission.entry_times = final.marked, None
            except Exception as error:
                work = Work(student, Submission())
                runs[""] = {"failure": f"{type(error).__name__}: {error}"}
        for name, job in work.jobs.items():
            if student not in self._again and (stored := records.find_run(job)):
                runs[name], files[name] = stored
                continue
            runs[name] = self._workers.run(job)
            with self._turn:
                if "failure" not in runs[name] and not self._closed:
                    files[name] = records.add_run(runs[name])
        with self._turn:
            return None if self._closed else self._mark(work, runs, files, records)

    def _mark(
        self, work: Work, runs: dict[str, Run], files: dict[str, Path], records: Records
    ) -> _Graded:
        marker, course, previous = self._marker, self._marker.course, records.present()
        try:
            result = marker.result(work, runs, previous)
        except (InputError, OSError):
            raise  # the course's own files are at fault
        except Exception as error:
            result = marker.failed(work, f"{type(error).__name__}: {error}")
        stored = {name: path.relative_to(course.root) for name, path in files.items()}
        result.provenance["runs"] = [path.as_posix() for path in stored.values()]
        if result.entry_source == "run":
            name = next(name for name, run in runs.items() if run["entry"])
            result.entry_file = stored[name].with_suffix(".zip").as_posix()
        if previous and previous.status != "failed" and "answers" not in previous.provenance:
            self._note_old_answers(records, previous, result)
        # Formgrader needs each notebook for each student, even where none could be read.
        questions, shown = {question.id: question for question in result.questions}, {}
        for name, master in marker.assignment.notebooks.items():
            attempt = work.attempts.get(name) or Attempt(master, master.release, skip_long=True)
            run = runs.get(name) if result.status == "graded" else None
            shown[name] = shown_notebook(attempt, run, questions, work.extras)
            path = course.autograded(marker.name, work.student) / f"{name}.ipynb"
            update_text(path, dump(shown[name]))
        if result.status != "failed":
            result.provenance["answers"] = self._answers.fingerprints(result, shown)
        if result.status == "graded":
            missing = self._answers.missing(result)
            result.flags += missing
            result.notes += missing
        return result, previous

    def _note_old_answers(self, records: Records, previous: Result, result: Result) -> None:
        """Give a record of format 1 its fingerprints, from the notebooks that were marked."""
        if result.status != "failed" and work_digest(previous) == work_digest(result):
            return
        folder, marked = self._marker.course.autograded(previous.homework, previous.student), {}
        for name in self._marker.assignment.notebooks:
            with suppress(OSError, ValueError):  # then its answers count as changed
                marked[name] = json.loads((folder / f"{name}.ipynb").read_bytes())
        previous.provenance["answers"] = self._answers.fingerprints(previous, marked, outputs=False)
        records.add(previous)


def _flag_other_marks(previous: Result, result: Result) -> None:
    """Tell the instructor if the same work, under the same rubric, has earned other points."""
    same_rubric = previous.provenance["rubric"] == result.provenance["rubric"]
    if not same_rubric or {previous.status, result.status} != {"graded"}:
        return
    first = previous.provenance.get("first_marks") or {q.id: q.auto for q in previous.questions}
    tests = [q for q in result.questions if q.kind == "test" and q.auto != first[q.id]]
    if tests:
        result.provenance["first_marks"] = first
        changes = ", ".join(f"{q.id} from {first[q.id]:g} to {q.auto:g}" for q in tests)
        result.flags.append(f"A new run of the same work changed its marks: {changes}.")


def _store(marker: Marker, teams: Teams, graded: list[_Graded]) -> dict[str, HandMarks]:
    """Bring the gradebook and the records up to date, and return the marks that were read."""
    course, homework, assignment = marker.course, marker.name, marker.assignment
    due, marks = settle_due(course, homework), read_marks(course, homework)
    deadlines, rewritten = Deadlines(course, homework), {}
    for result, previous in graded:
        records, entered = Records(course, homework, result.student), marks.get(result.student)
        if previous and work_digest(previous) == work_digest(result):
            _flag_other_marks(previous, result)
        rewritten[result.student] = carry_marks(assignment, records, previous, result, entered)
        apply_deadline(deadlines, result, entered or HandMarks())

    recorded = {path.stem for path in (course.root / "records" / homework).glob("*.json")}
    withdrawn = recorded - set(course.submitters(homework))
    for student in withdrawn & marks.keys():  # the record keeps the marks that the gradebook loses
        records = Records(course, homework, student)
        if last := records.present():
            apply_marks(assignment, last, marks[student])
            records.add(last)
    people = [Student(team.id, ", ".join(team.members), team.name) for team in teams.all.values()]
    people += read_roster(course)
    new = [result for result, _ in graded]
    write_gradebook(
        course, assignment, new, people, due=due, withdrawn=withdrawn, rewritten=rewritten
    )
    remember_due(course, homework, due)
    for result in new:
        Records(course, homework, result.student).add(result)
    for student in withdrawn:
        course.feedback(homework, student).unlink(missing_ok=True)
        for path in course.autograded(homework, student).glob("*.ipynb"):
            path.unlink()
        Records(course, homework, student).withdraw()
    return marks


def _wants_sandbox(course: Course, isolate: bool | None) -> bool:
    return course.settings.grading.isolation != "off" if isolate is None else isolate


def grade(
    course: Course,
    homework: str,
    *,
    students: Iterable[str] | None = None,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    isolate: bool | None = None,
    rerun: bool | list[str] = False,
    unfinished: Literal["wait", "provisional", "zero"] | None = None,
    progress: bool = False,
    notify: Callable[[str], object] | None = None,
) -> list[Result]:
    """Grade a homework, and write the gradebook, the records, the feedback and the overview.

    A notebook is run only if its code, the tests, the data or the limits have changed. Marks and
    comments made in Formgrader stay with every answer that has not changed.

    Parameters
    ----------
    course : Course
    homework : str
    students : iterable of str, optional
        Grade only these students, or their teams. By default, everyone who has handed in.
    n_jobs : int, optional
        How many hand-ins run at once. By default one per core, as far as the memory allows.
    scheduler : str, optional
        The address of a Dask scheduler, whose workers then do the running.
    isolate : bool, optional
        Whether hand-ins run in a sandbox. By default they do, unless ``course.toml`` turns
        isolation off. Where a sandbox is wanted and none works, `InputError` is raised.
    rerun : bool or list of str
        Run every notebook again, or those of these students.
    unfinished : {"wait", "provisional", "zero"}, optional
        What the feedback shows while written answers are unmarked: no marks, the automatic marks
        labelled as provisional, or a grade in which they count as 0. By default, as
        ``course.toml`` says.
    progress : bool
        Show a progress bar.
    notify : callable, optional
        It is given each sentence about the teams, and about what the feedback leaves out for now.

    Returns
    -------
    list of Result
        The results of the whole class, as `results` gives them.

    Notes
    -----
    Notebooks run in ipykernel, as in JupyterLab, with a few differences. ``input()`` fails, and
    numerical libraries get one thread. Code that draws random numbers without a seed gets the same
    numbers in every run. If a new run of the same work still earns other points, it is flagged.

    Text, pictures, Markdown and tables are kept from the output. Scripts are removed, so a
    student's HTML never runs in Formgrader, and widgets are shown as text.

    Each run is stored as it ends, each file is replaced whole, and the gradebook is written in one
    transaction. So after an interruption, the same call finishes the job.
    """
    from tqdm import tqdm

    marker = Marker(course, homework, isolate=_wants_sandbox(course, isolate))
    if homework not in course.released():
        raise InputError(f"{homework} is not released. Run: fslib course release {homework}")
    if marker.isolate and not scheduler:  # on a cluster, it is the workers that need a sandbox
        require_isolation()
    marker.require_scales()
    with course.lock():
        # Faults of the course itself must stop the command, not fail each student in turn.
        _ = marker.data_digests, course.key(f"tests/{homework}"), read_roster(course)
        _ = Deadlines(course, homework), marker.assignment.support
        marker.assignment.store()
        teams = Teams(course, homework)
        notices = settle_teams(course, homework, teams)
        read_adjustments(course, homework)
        submitters = course.submitters(homework)
        chosen = submitters if students is None else list(dict.fromkeys(map(teams.owner, students)))
        again = chosen if rerun is True else list(map(teams.owner, rerun or []))
        for unknown in {*chosen, *again} - set(submitters):
            raise InputError(f"{unknown} has not handed in {homework}.")
        limit = marker.homework.limits.memory_mb
        with workers(n_jobs, scheduler, limit) as pool, ThreadPool(pool.count) as threads:
            line = _Line(marker, teams, pool, again)
            try:
                ended = threads.imap_unordered(line.grade, chosen)
                import_module("nbgrader.api")  # this takes seconds, so do it while the kernels run
                graded = list(tqdm(ended, homework, len(chosen), unit="nb", disable=not progress))
            finally:
                line.close()
        done = sorted(filter(None, graded), key=lambda pair: pair[0].student)
        marks = _store(marker, teams, done)
        found = standing(marker, marks, (result for result, _ in done))
        notices += publish(course, homework, found, unfinished)
    if notify:
        for notice in notices:
            notify(notice)
    return found


def grade_submission(
    course: Course,
    homework: str,
    folder: str | os.PathLike[str],
    *,
    student: str = "student",
    isolate: bool | None = None,
) -> Result:
    """Grade the hand-in in one folder, with no gradebook, record or late penalty.

    Parameters
    ----------
    course : Course
    homework : str
        It must have been released.
    folder : path
    student : str
        The id that the result carries.
    isolate : bool, optional
        As for `grade`.

    Returns
    -------
    Result
    """
    marker = Marker(course, homework, isolate=_wants_sandbox(course, isolate))
    if marker.isolate:
        require_isolation()
    marker.require_scales()
    work = marker.read(student, Path(folder))
    return marker.result(work, work.run())
