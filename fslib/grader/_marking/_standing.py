"""Where a class stands: the stored records, with today's marks by hand, deadlines and teams."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime

from fslib.grader._course._deadlines import Deadlines, Late
from fslib.grader._course._final import FinalEntries
from fslib.grader._course._folder import Course
from fslib.grader._course._people import fold
from fslib.grader._course._roster import read_roster
from fslib.grader._course._teams import Teams
from fslib.grader._intake._settling import unsettled_owners
from fslib.grader._marking._adjustments import read_adjustments
from fslib.grader._marking._answers import FINAL_ENTRY
from fslib.grader._marking._by_hand import apply_marks
from fslib.grader._marking._due import changed_in_formgrader
from fslib.grader._marking._gradebook import HandMarks, read_marks
from fslib.grader._marking._marker import Marker, hashes
from fslib.grader._marking._records import Records
from fslib.grader._marking._result import Adjustment, Result


def _lateness(deadlines: Deadlines, owner: str, entered: HandMarks, *written: str | None) -> Late:
    """Judge one time. Of an extension in Formgrader and another, the longer one holds."""
    times = [datetime.fromisoformat(time) if time else None for time in written]
    late = deadlines.lateness(owner, *times)
    if not entered.extension or not (late.note or late.unknown):
        return late
    extended = deadlines.lateness("", *(time and time - entered.extension for time in times))
    if extended.share > late.share:
        return late
    days = entered.extension.total_seconds() / 86400
    note = f"{extended.note} Your extension of {days:.3g} days is not counted as late."
    return replace(extended, note=extended.note and note)


def apply_deadline(deadlines: Deadlines, result: Result, entered: HandMarks) -> None:
    """Add the late penalty. The entry has its own time, if it did not come with the notebook."""
    late = entry = _lateness(deadlines, result.owner, entered, result.timestamp, result.latest)
    if result.entry_timestamp or result.entry_latest:
        times = result.entry_timestamp, result.entry_latest
        entry = _lateness(deadlines, result.owner, entered, *times)
    elif result.entry_source == "website":  # which takes no mark after the student's deadline
        entry = Late()
    if result.status == "entry only" and not any(
        question.points for question in result.questions if question.kind != "entry"
    ):
        late = entry
    result.late_share, result.late_note = late.share, late.note
    result.waits_for_time = late.unknown or entry.unknown
    result.entry_late_share = None if entry.share == late.share else entry.share
    if result.entry_late_share is not None:
        rest = f"The notebook: {late.note}" if late.note else "The notebook was in time."
        own = f"The entry: {entry.note}" if entry.note else "The entry was in time."
        result.late_note = f"{rest} {own}"


def _of_members(result: Result, teams: Teams, adjustments: list[Adjustment]) -> list[Result]:
    """Return a hand-in's result for each student who shares it, with their own adjustments."""
    if (team := teams.of(result.student)) and result.status != "missing":
        note = f"This is the work of {team.name}: {', '.join(team.members)}."
        result = replace(result, notes=[note, *result.notes])
    found = []
    for member in teams.members(result.student):
        own = [a for a in adjustments if fold(a.student) in (fold(member), fold(result.student))]
        found.append(replace(result, student=member, team=team.id if team else "", adjustments=own))
    return found


def by_hand_in(results: Iterable[Result]) -> list[Result]:
    """Return one result for each team, under the team's id, and those of all other students."""
    found = {}
    for result in results:
        shared = [each for each in result.adjustments if fold(each.student) == fold(result.owner)]
        found[result.owner] = replace(result, student=result.owner, adjustments=shared)
    return list(found.values())


def standing(
    marker: Marker,
    marks: Mapping[str, HandMarks] | None = None,
    fresh: Iterable[Result] = (),
) -> list[Result]:
    """Return `results` for a homework that has been read.

    A grading passes the ``marks`` that it has read and its ``fresh`` results, to save time.
    """
    course, homework = marker.course, marker.name
    marks = read_marks(course, homework) if marks is None else marks
    deadlines, teams = Deadlines(course, homework), Teams(course, homework)
    finals, adjustments = FinalEntries(course, homework), read_adjustments(course, homework)
    other_due = changed_in_formgrader(course, homework)
    submitters, moved = set(course.submitters(homework)), unsettled_owners(course, homework, teams)

    def files(owner: str) -> dict[str, str]:
        final = finals.of(teams.members(owner))
        on_website = {FINAL_ENTRY: final.sha256} if final else {}
        return hashes(course.submitted(homework, owner), None) | on_website

    def present(owner: str) -> Result:
        record = Records(course, homework, owner).present()
        result = Result(owner, homework, "pending", questions=marker.unmarked_questions())
        if owner in moved:
            result.detail = "the teams have changed since it was collected"
        elif owner not in submitters:
            result.status, result.detail = "missing", "nothing was handed in"
        elif record is None:
            result.detail = "not graded yet"
        elif record.provenance["rubric"] != marker.rubric:
            result.detail = "the rubric has changed since it was graded"
        elif other_due:
            result.detail = "the due date was changed in Formgrader since it was graded"
        elif record.status != "failed" and record.files != files(owner):
            result.detail = "the hand-in has changed since it was graded"
        else:
            result, entered = record, marks.get(owner, HandMarks())
            apply_marks(marker.assignment, result, entered)
            apply_deadline(deadlines, result, entered)
        return result

    known, found = {result.student: result for result in fresh}, []
    # A team that no longer exists keeps its folder until the next grading, but it is no student.
    dissolved = {owner for owner in moved if owner.startswith("team-")} - teams.all.keys()
    enrolled = {teams.owner(student.id) for student in read_roster(course)}
    for owner in (submitters - dissolved) | enrolled:
        found += _of_members(known.get(owner) or present(owner), teams, adjustments)
    return sorted(found, key=lambda result: result.student)


def results(course: Course, homework: str) -> list[Result]:
    """Return the result of every student on the roster or with a hand-in, by id.

    Nothing is run or written. Marks by hand, deadlines and adjustments are read afresh. A student
    whose files or rubric have changed since `grade` has the status ``"pending"`` and no total.
    Each member of a team has a result of their own.

    Parameters
    ----------
    course : Course
    homework : str

    Returns
    -------
    list of Result
    """
    return standing(Marker(course, homework))
