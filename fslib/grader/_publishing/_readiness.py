"""What may be given out yet: unfinished grades, and what would help those who still hand in."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from typing import TypeVar
from zoneinfo import ZoneInfo

from fslib.errors import InputError
from fslib.grader._course._deadlines import Deadlines
from fslib.grader._course._extensions import formgrader_extensions, usable_deadlines
from fslib.grader._course._folder import Course
from fslib.grader._marking._result import Case, Question, Result

_CHOICES = ("wait", "provisional", "zero")
_WRONG = "The result is not the expected one. The details follow once nobody can hand in any more."
_SCORED = (
    "Your entry was scored for {}. Its error rate and its points (up to {:g}) follow once nobody "
    "can hand in any more. They are not in the total above."
)

_Check = TypeVar("_Check", Case, Question)


def unfinished_policy(course: Course, unfinished: str | None) -> str:
    """Return what is done with an unfinished grade: the caller's choice, or else the course's."""
    if unfinished not in (None, *_CHOICES):
        raise InputError(f"unfinished must be one of {', '.join(_CHOICES)}, not {unfinished!r}.")
    return unfinished or course.settings.grading.unfinished


def as_published(result: Result, policy: str) -> Result:
    """Return the result to publish. With the policy "zero", its unmarked answers count as 0."""
    if policy != "zero" or not result.unmarked:
        return result
    message = "This answer was not marked, and counts as 0."
    questions = [
        replace(q, auto=0.0, message=message) if q.auto is None and q.manual is None else q
        for q in result.questions
    ]
    return replace(result, questions=[replace(q, waits=False) for q in questions])


def is_held_back(result: Result, policy: str) -> bool:
    """Tell whether nothing of a result may be given out."""
    has_marks = result.status not in ("pending", "failed")
    return bool(result.unfinished) and not (policy == "provisional" and has_marks)


def last_deadline(course: Course, homework: str) -> datetime | None:
    """Return the end of the longest extension, in Formgrader or elsewhere, or the deadline."""
    return Deadlines(course, homework).last(formgrader_extensions(course, homework).values())


def withheld_until(course: Course, homework: str) -> str:
    """Say what expected values and the graded BER wait for; empty if they may be shown."""
    last, events = last_deadline(course, homework), []
    if last and datetime.now(UTC) <= last:
        local = last.astimezone(ZoneInfo(course.settings.timezone))
        events.append(f"the last deadline has passed ({local:%Y-%m-%d %H:%M %Z})")
    if course.homework(homework).takes_entry and is_open_on_website(course, homework):
        events.append(f"the challenge is closed (fslib course close {homework})")
    return " and ".join(events)


def may_change_entry(course: Course, homework: str, students: Iterable[str]) -> list[str]:
    """Return the students who could still act on their entry's score, if they were told it."""
    if not course.homework(homework).takes_entry:
        return []
    if is_open_on_website(course, homework):
        return list(students)
    deadlines, now = usable_deadlines(course, homework)[0], datetime.now(UTC)
    judged = {student: deadlines.lateness(student, now) for student in students}
    return [student for student, late in judged.items() if late.due and not late.note]


def is_open_on_website(course: Course, homework: str) -> bool:
    """Ask the website's database, which exists once the course has been served."""
    path = course.secret / "website.db"
    if not path.is_file() or not path.stat().st_size:
        return False
    try:
        with closing(sqlite3.connect(path, timeout=30)) as db:
            query = "SELECT 1 FROM closings WHERE homework = ?"
            return db.execute(query, (homework,)).fetchone() is None
    except sqlite3.Error:
        return True  # what cannot be shown to be closed may be open


def without_secrets(result: Result) -> Result:
    """Return a result without the hidden tests' expected values and the graded BER.

    The questions that a BER decides are left out, since their points would reveal it.
    A template is given only this copy, so a course's own template cannot show them either.
    """
    questions, scored = list[Question](), list[Question]()
    for question in result.questions:
        if question.kind == "test":
            cases = [_without_values(case) if case.hidden else case for case in question.cases]
            question = replace(_without_values(question), cases=cases)
        (scored if result.score_of(question) else questions).append(question)
    notes = list(result.notes)
    if scored:
        names, points = ", ".join(q.id for q in scored), sum(q.max_points for q in scored)
        notes.append(_SCORED.format(names, points))
    return replace(result, questions=questions, notes=notes, entries={}, selections={}, flags=[])


def _without_values(check: _Check) -> _Check:
    """Keep a message only if it is about the student's own line, or about a missing answer."""
    is_own_error = check.where and check.outcome == "error"
    is_harmless = is_own_error or check.outcome in ("unanswered", "not run", "forbidden")
    return check if is_harmless or not check.message else replace(check, message=_WRONG)
