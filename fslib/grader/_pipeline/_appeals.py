"""Appeals: show what a grade rests on, and put a decision about it on record."""

import math
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from fslib.errors import InputError
from fslib.grader._course._folder import Course
from fslib.grader._course._people import People, Student
from fslib.grader._course._roster import roster_people
from fslib.grader._course._teams import Teams
from fslib.grader._marking._adjustments import add_adjustment, read_adjustments
from fslib.grader._marking._answers import work_digest
from fslib.grader._marking._records import Records
from fslib.grader._marking._result import Adjustment, Question, Result
from fslib.grader._marking._standing import results
from fslib.grader._publishing import publish


def _find(course: Course, homework: str, name: str) -> tuple[str, list[Result]]:
    """Return the id of a student or a team, and the results of those whom it stands for."""
    found = results(course, homework)
    people = roster_people(course) or People(Student(result.student) for result in found)
    ids = people.with_id(name, loose=False) or {r.student for r in found if r.student == name}
    if not ids and (team := Teams(course, homework).named(name)):
        ids = {team.id}
    if len(ids) != 1:
        raise InputError(f"{name!r} is not the id of one student or team of {homework}.")
    id_ = ids.pop()
    return id_, [result for result in found if id_ in (result.student, result.team)]


def adjust(course: Course, homework: str, student: str, points: float, reason: str) -> list[Result]:
    """Add points to one grade or take some off, and put the reason on record.

    An adjustment is applied after the late penalty, and it stays through every regrade. Several
    adjustments add up, but repeating the last one changes nothing. The feedback is written again.

    Parameters
    ----------
    course : Course
    homework : str
    student : str
        A student's id, or a team's id or name to adjust the grades of all its members.
    points : float
        Negative to take points off. With 0, only the decision is recorded.
    reason : str
        The student reads it in the feedback.

    Returns
    -------
    list of Result
        The results that were adjusted.
    """
    if not (reason := " ".join(reason.split())):
        raise InputError("An adjustment needs a reason. The student reads it in the feedback.")
    with course.lock():
        id_, (first, *_) = _find(course, homework, student)
        if first.status == "missing":
            raise InputError(f"{id_} has not handed in {homework}, so there is no grade to adjust.")
        if not math.isfinite(points) or abs(points) > first.max_points:
            raise InputError(
                f"{homework} has {first.max_points:g} points, so {points:g} is out of range."
            )
        last = [
            (a.points, a.reason) for a in read_adjustments(course, homework) if a.student == id_
        ]
        if last[-1:] != [(points, reason)]:
            now = datetime.now(UTC).isoformat(timespec="seconds")
            add_adjustment(course, homework, Adjustment(id_, float(points), reason, now))
        found = results(course, homework)
        publish(course, homework, found)
    return [result for result in found if id_ in (result.student, result.team)]


def _mark(question: Question) -> str:
    """Describe the mark of one question."""
    if question.is_unmarked:
        return "not marked"
    text = f"{question.points:g} of {question.max_points:g}"
    if question.manual is not None:
        text += ", by hand" + ("" if question.auto is None else f" in place of {question.auto:g}")
    return f'{text}, "{question.comment}"' if question.comment else text


def _clock(time: str, zone: str) -> str:
    """Show a stored time on the course's clock, as the deadlines are shown."""
    return f"{datetime.fromisoformat(time).astimezone(ZoneInfo(zone)):%Y-%m-%d %H:%M:%S %Z}"


def _changes(record: Result, before: Result | None, zone: str) -> list[str]:
    """Say what a record has that the one before it had not."""
    lines = []
    if not before or work_digest(before) != work_digest(record):
        lines.append(f"{'Another' if before else 'The first'} hand-in was graded.")
    if not before or (before.status, before.timestamp) != (record.status, record.timestamp):
        time = _clock(record.timestamp, zone) if record.timestamp else "time unknown"
        lines.append(f"Status: {record.status}. Handed in: {time}.")
    if before and before.provenance["rubric"] != record.provenance["rubric"]:
        lines.append("The rubric has changed.")
    if record.late_note != (before.late_note if before else ""):
        lines.append(record.late_note or "It is not late.")
    old = {question.id: _mark(question) for question in before.questions} if before else {}
    return lines + [f"{q.id}: {_mark(q)}" for q in record.questions if _mark(q) != old.get(q.id)]


def history(course: Course, homework: str, student: str) -> list[str]:
    """Tell how a grade came about: each hand-in, each change of a mark, and each adjustment.

    Parameters
    ----------
    course : Course
    homework : str
    student : str
        A student's id, or a team's id or name.

    Returns
    -------
    list of str
        Lines of text, the oldest events first.
    """
    _, found = _find(course, homework, student)
    now, lines, before = found[0], [], None
    zone = course.settings.timezone
    records = Records(course, homework, now.owner).all()
    steps = [(f"Record {number}", record) for number, record in enumerate(records, 1)]
    steps += [] if now.status in ("missing", "pending") else [("Since the last record", now)]
    for title, record in steps:
        if changes := _changes(record, before, zone):
            lines += [f"{title}:", *(f"  {change}" for change in changes)]
        before = record
    for each in dict.fromkeys(each for result in found for each in result.adjustments):
        lines.append(f"{_clock(each.time, zone)}, for {each.student}: {each.sentence}")
    for result in found:
        grade = "no grade" if result.total is None else f"{result.total:g} of {result.max_points:g}"
        remark = "; ".join(result.unfinished) or result.detail
        lines.append(f"{result.student} has {grade}{f' ({remark})' if remark else ''}.")
    return lines
