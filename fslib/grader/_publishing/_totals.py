"""The term's grade: the weighted mean of each student's homework."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

from fslib.grader._course._deadlines import Deadlines
from fslib.grader._course._folder import Course
from fslib.grader._course._people import Student
from fslib.grader._intake._store import Store
from fslib.grader._marking._result import Result
from fslib.grader._marking._standing import results
from fslib.grader._publishing._readiness import as_published, unfinished_policy
from fslib.grader._publishing._tables import Value, exported_score, some


@dataclass
class Total:
    """One student's grade for the term.

    Attributes
    ----------
    student : str
    percent : float or None
        The weighted mean of ``parts``. It is ``None`` while a grade is unfinished, or if no
        homework counts yet.
    parts : dict
        The percentage of each homework that counts and has a grade.
    missing, not_due, provisional : list of str
        The homework that counts as 0, that is left out, and that has unmarked answers.
    waits_for : dict
        For each homework that keeps the total blank, the reason.
    """

    student: str
    percent: float | None = None
    parts: dict[str, float] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)
    not_due: list[str] = field(default_factory=list)
    provisional: list[str] = field(default_factory=list)
    waits_for: dict[str, str] = field(default_factory=dict)

    @property
    def status(self) -> Literal["final", "so far", "provisional", "unfinished"]:
        """Say whether the total can still change, and why."""
        if self.waits_for:
            return "unfinished"
        return "provisional" if self.provisional else "so far" if self.not_due else "final"


def weighted_results(course: Course) -> dict[str, list[Result]]:
    """Return the results of each released homework that has a weight."""
    names = (name for name in course.released() if course.homework(name).weight)
    return {name: results(course, name) for name in names}


def term_totals(
    course: Course, *, unfinished: str | None = None, missing_as_zero: bool = False
) -> list[Total]:
    """Return each student's weighted grade for the term, as a percentage. Nothing is written.

    Each released homework counts by its ``weight`` in ``course.toml``, once its deadline has
    passed. One without a deadline counts once somebody has handed it in. Missing work counts as
    0, unless the student's extension is still running. A student with an unfinished grade has no
    total.

    Parameters
    ----------
    course : Course
    unfinished : {"wait", "provisional", "zero"}, optional
        What becomes of unmarked written answers, as in `export`.
    missing_as_zero : bool, default=False
        Count missing work as 0 even if nothing of that homework has been collected, or if there
        are files that fit no student. By default such a total waits.

    Returns
    -------
    list of Total
        Sorted by the students' ids.
    """
    policy = unfinished_policy(course, unfinished)
    return totals_of(course, weighted_results(course), policy, missing_as_zero)


def totals_of(
    course: Course, found: dict[str, list[Result]], policy: str, missing_as_zero: bool
) -> list[Total]:
    """Return `term_totals` for results that have been read."""
    totals = [Total(id_) for id_ in sorted({r.student for part in found.values() for r in part})]
    for name, part in found.items():
        _add_homework(course, name, part, totals, policy, missing_as_zero)
    for total in totals:
        if total.parts and not total.waits_for:
            weights = {name: course.homework(name).weight for name in total.parts}
            weighted = sum(weights[name] * percent for name, percent in total.parts.items())
            total.percent = round(weighted / sum(weights.values()), 2)
    return totals


def _add_homework(
    course: Course,
    name: str,
    found: list[Result],
    totals: list[Total],
    policy: str,
    missing_as_zero: bool,
) -> None:
    deadlines, now = Deadlines(course, name), datetime.now(UTC)
    handed_in = {result.student: result for result in found if result.status != "missing"}
    if found and not max(result.max_points for result in found):
        return  # a homework without points has no percentage
    is_due = deadlines.due < now if deadlines.due else bool(handed_in)
    doubt = "" if handed_in else "nothing has been collected"
    if Store(course, name).unmatched:
        doubt = "nothing was handed in, but some collected files fit no student"
    for total in totals:
        result = handed_in.get(total.student)
        own_due = deadlines.lateness(total.student, now).due
        if not is_due or (result is None and own_due and now <= own_due):
            total.not_due.append(name)
        elif result is None and doubt and not missing_as_zero:
            total.waits_for[name] = doubt
        elif result is None:
            total.parts[name] = 0.0
            total.missing.append(name)
        elif (score := exported_score(result, policy, missing_as_zero=False)) is None:
            total.waits_for[name] = ", and ".join(result.unfinished) or f"it is {result.status}"
        else:
            total.parts[name] = 100 * score / result.max_points
            total.provisional += [name] if as_published(result, policy).unfinished else []


def total_rows(
    course: Course, names: list[str], totals: list[Total], students: dict[str, Student]
) -> list[list[Value]]:
    """Return the headings and a row for each student."""
    parts = [f"percent:{name} (weight {course.homework(name).weight:g})" for name in names]
    who = ("student_id", "last_name", "first_name", "email")
    rows: list[list[Value]] = [
        [*who, "status", "total_percent", *parts, "missing", "not_due", "unfinished"]
    ]
    for total in totals:
        student = students.get(total.student, Student(total.student))
        shares = [round(total.parts[n], 2) if n in total.parts else None for n in names]
        rows.append(
            [
                *(student.id, student.last_name, student.first_name, student.email),
                *(total.status, total.percent, *shares),
                *(", ".join(total.missing), ", ".join(total.not_due)),
                "; ".join(f"{name}: {reason}" for name, reason in total.waits_for.items()),
            ]
        )
    return rows


def total_warnings(course: Course, totals: list[Total]) -> list[str]:
    """Say what the totals leave out, and whose total is blank or holds a zero for missing work."""
    groups = defaultdict(list)
    for total in totals:
        texts = [f"{name}: no total, since {why}" for name, why in total.waits_for.items()]
        texts += [f"{name}: nothing was handed in, which counts as 0" for name in total.missing]
        texts += [f"{name}: PROVISIONAL, since answers are unmarked" for name in total.provisional]
        texts += [f"{name}: left out, since it is not due yet" for name in total.not_due]
        for text in texts:
            groups[text].append(total.student)
    warnings = [
        f"{text}: {'everyone' if len(ids) == len(totals) else some(ids)}."
        for text, ids in sorted(groups.items())
    ]
    released = course.released()
    if others := [n for n, h in course.settings.homework.items() if h.weight and n not in released]:
        warnings.append(f"Not released, and so not in the totals: {some(others)}.")
    return warnings
