"""What the instructor has to do next. Nothing here writes or runs anything."""

import shlex
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from fslib.errors import InputError
from fslib.grader._course._deadlines import Deadlines
from fslib.grader._course._folder import Course
from fslib.grader._intake._store import Store
from fslib.grader._marking._result import Result
from fslib.grader._marking._standing import results
from fslib.grader._publishing._readiness import is_open_on_website, last_deadline
from fslib.grader._publishing._receipts import is_written
from fslib.grader._publishing._returning import platforms_of
from fslib.grader._publishing._tables import some


@dataclass(frozen=True)
class NextStep:
    """Where a homework stands, and what to do about it.

    Attributes
    ----------
    homework : str
        It is empty for the step that concerns the whole term.
    state : str
        Such as "12 graded, 1 missing".
    advice : str
        What to do, in a sentence.
    command : str
        What to type in the course folder. Words in capitals stand for your own files and values.
        It is empty if nothing is left to do.
    """

    homework: str
    state: str
    advice: str
    command: str = ""


def next_steps(course: Course, homework: str | None = None) -> list[NextStep]:
    """Return the next step of each homework, and of the term once all that is released is done.

    Parameters
    ----------
    course : Course
    homework : str, optional
        Return only the step of this homework.

    Returns
    -------
    list of NextStep
    """
    steps, found, released = [], {}, course.released()
    for name in [course.homework(homework).name] if homework else course.settings.homework:
        if name not in released:
            command = f"fslib course release {shlex.quote(name)}"
            steps.append(NextStep(name, "not released", "Release it when it is time.", command))
            continue
        try:
            found[name] = results(course, name)
            steps.append(NextStep(name, _counts(found[name]), *_next(course, name, found[name])))
        except InputError as error:  # a fault in one homework must not hide the others
            steps.append(NextStep(name, "faulty", f"Mend this: {error}", "fslib course status"))
    weighted = {name: part for name, part in found.items() if course.homework(name).weight}
    is_done = not any(step.command for step in steps if step.homework in released)
    if weighted and is_done and homework is None:
        if all(is_written(course, "totals", name, part) for name, part in weighted.items()):
            return [*steps, NextStep("", "totals exported", "Nothing is left to do.")]
        command = "fslib course export --totals"
        steps.append(NextStep("", "all released homework is done", "Export the totals.", command))
    return steps


def _counts(found: list[Result]) -> str:
    counts = Counter(result.status for result in found)
    parts = [f"{count} {status}" for status, count in counts.most_common()]
    return ", ".join(parts) if set(counts) - {"missing"} else "no hand-ins"


def _next(course: Course, homework: str, found: list[Result]) -> tuple[str, str]:
    """Return the advice and the command for a released homework."""

    def step(advice: str, verb: str, rest: str = "") -> tuple[str, str]:
        return advice, f"fslib course {verb} {shlex.quote(homework)} {rest}".rstrip()

    def local(time: datetime) -> str:
        return f"{time.astimezone(ZoneInfo(course.settings.timezone)):%Y-%m-%d %H:%M %Z}"

    rubric, store, now = course.homework(homework), Store(course, homework), datetime.now(UTC)
    due, last = Deadlines(course, homework).due, last_deadline(course, homework)
    if rubric.unmeasured:
        return step("Release it again, since its scale is not measured on this data.", "release")
    if due and now <= due:
        return step(
            f"Collect the hand-ins after the deadline, {local(due)}.", "collect", "DOWNLOAD"
        )
    is_running = last is not None and now <= last
    if not is_running and rubric.takes_entry and is_open_on_website(course, homework):
        return step("Close the challenge on the website.", "close")
    if all(result.status == "missing" for result in found):
        return step("Collect the hand-ins.", "collect", "DOWNLOAD")
    if files := list(store.unmatched):
        advice = (
            f"Say whose these files are, or delete their copies in unmatched/{homework}: "
            f"{some(files)}."
        )
        return step(advice, "collect", "DOWNLOAD --assign TEXT=ID")
    if reasons := {result.detail for result in found if result.status == "pending"}:
        return step(f"Grade it ({'; '.join(sorted(reasons))}).", "grade")
    if failed := [result.student for result in found if result.status == "failed"]:
        return step(f"Grade it again, since the grader failed for {some(failed)}.", "grade")
    if untimed := [result.student for result in found if result.waits_for_time]:
        advice = f"Say when these were handed in, since they may be late: {some(untimed)}."
        return step(advice, "collect", 'DOWNLOAD --received "YYYY-MM-DD HH:MM"')
    unmarked = [result.student for result in found if result.unmarked]
    if unmarked and course.settings.grading.unfinished != "zero":
        advice = f"Mark the written answers in Formgrader, under Manual Grading: {some(unmarked)}."
        return advice, "jupyter lab"
    if unread := [r.student for r in found if r.total is None and r.status != "missing"]:
        advice = (
            f"These have no grade, since their work could not be read: {some(unread)}. Collect "
            "another copy, or give a mark in Formgrader."
        )
        return advice, "jupyter lab"
    if last and is_running:
        advice = f"Collect again after the last extension has ended, {local(last)}."
        return step(advice, "collect", "DOWNLOAD")
    platforms = platforms_of(store)
    if not is_written(course, "grades", homework, found):
        advice = "Export the grades. This also brings the pages in feedback/ up to date."
        if late := [result.student for result in found if result.status == "missing"]:
            advice += f" If late work may have come from {some(late)}, collect again first."
        return step(advice, "export", "--gradebook FILE" if platforms else "")
    if platforms and not is_written(course, "feedback", homework, found):
        sheet = " --worksheet FILE" if platforms[0] == "moodle" and rubric.teams else ""
        return step("Return the feedback.", "feedback", f"--to {platforms[0]}{sheet}")
    return "Done." if platforms else "Done. Each student's page is in feedback/.", ""
