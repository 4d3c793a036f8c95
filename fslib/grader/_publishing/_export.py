"""Exporting grades: as a table, into a platform's own file, or as a Gradescope autograder."""

import os
from collections import defaultdict
from pathlib import Path

from fslib.errors import InputError
from fslib.grader._course._folder import Course
from fslib.grader._course._people import People
from fslib.grader._course._roster import update_roster
from fslib.grader._intake._store import Store
from fslib.grader._marking._result import Result
from fslib.grader._marking._standing import results
from fslib.grader._publishing._gradebooks import Gradebook
from fslib.grader._publishing._people import known_students
from fslib.grader._publishing._publish import publish
from fslib.grader._publishing._readiness import may_change_entry, unfinished_policy
from fslib.grader._publishing._receipts import note_written
from fslib.grader._publishing._tables import exported_score, grade_rows, some, write_table
from fslib.grader._publishing._targets import Export, checked_target
from fslib.grader._publishing._totals import total_rows, total_warnings, totals_of, weighted_results

_TARGETS = ("csv", "canvas", "moodle", "blackboard", "gradescope")
_WHERE = {
    "canvas": "Grades > Export",
    "moodle": "the assignment's Download grading worksheet",
    "blackboard": "Grade Center > Work Offline > Download",
}
_NO_TIME = "no grade, since the hand-in may be late and has no time (collect it with --received)"
_UNMARKED = {
    "wait": "no grade, since written answers are not yet marked (mark them in Formgrader, or add "
    "--provisional or --unmarked-as-zero)",
    "provisional": "PROVISIONAL grades, without the written answers that are not yet marked",
    "zero": "written answers that are not marked count as 0",
}


def export(
    course: Course,
    homework: str | None = None,
    *,
    totals: bool = False,
    to: str | None = None,
    gradebook: str | os.PathLike[str] | None = None,
    column: str | None = None,
    missing_as_zero: bool = False,
    unfinished: str | None = None,
    encoding: str | None = None,
    output: str | os.PathLike[str] | None = None,
) -> Export:
    """Write the grades as they stand, Formgrader's marks included.

    The feedback pages and the overview are brought up to date too, so that all agree.

    Parameters
    ----------
    course : Course
    homework : str, optional
        By default, every released homework.
    totals : bool, default=False
        Write each student's weighted grade for the term, by the rule of `term_totals`.
    to : {"csv", "canvas", "moodle", "blackboard", "gradescope"}, optional
        By default the platform that ``gradebook`` comes from, and else "csv".
    gradebook : path, optional
        The file that the platform exported. Its ids are copied, and our column is filled.
    column : str, optional
        The heading to fill, where the homework's name does not tell. The totals always need it,
        except in Moodle's worksheet.
    missing_as_zero : bool, default=False
        Give 0, not a blank, to those who handed in nothing. A failed run stays blank.
    unfinished : {"wait", "provisional", "zero"}, optional
        While written answers are unmarked: give no grade, give the points so far and call them
        provisional, or count those answers as 0. By default, as ``course.toml`` says.
    encoding : str, optional
        The encoding of ``gradebook`` or the roster, if it is not Unicode, such as ``"cp1250"``.
    output : path, optional
        By default a file in the course's ``exports`` folder. The plain table may be ``.xlsx``.

    Returns
    -------
    Export
        The file's ``path``, a ``summary``, and ``warnings`` that name whoever has no final grade.

    Notes
    -----
    A platform's rows are matched by its number for the student, then by id or email, and then by a
    name that only one student has. The warnings list matches by name, rows that fit nobody, grades
    that fit no row, and old numbers that stay in the cells of students without a grade.

    In the plain table, text that a spreadsheet would run as a formula gets an apostrophe in front.
    The table has these columns:

    ``assignment``, ``student_id``, ``last_name``, ``first_name``, ``email``, ``team``
        Whose grade it is, and for which homework.
    ``status``, ``score``, ``max_score``
        The status of the `Result`, or ``provisional``, and the grade.
    ``raw_score``, ``late_submission_penalty``, ``timestamp``
        The points before the penalty, the points taken off, and the time of handing in.
    ``unmarked``, ``unfinished``
        How many answers have no mark, and why the grade is not final.
    ``adjustment``, ``adjustment_reason``
        The sum of the adjustments, which ``score`` includes, and their reasons.
    ``needs_a_look``, ``comments``
        The flags, and the comments from Formgrader.
    ``points:CELL``
        Each question's points, if the table is of one homework.
    """
    names = _homework_names(course, homework)
    if totals and (homework or to == "gradescope"):
        raise InputError(f"--totals is for the whole term, and not for {homework or to}.")
    _check_options(to, gradebook, column, [] if totals else names)

    def target(default: str, *suffixes: str) -> Path:
        path = course.root / "exports" / default if output is None else Path(output)
        return checked_target(course, path, gradebook, suffixes)

    if to == "gradescope":
        from fslib.grader._publishing._gradescope import WARNING, write_autograder

        path = target(f"{names[0]}-gradescope.zip", ".zip")
        write_autograder(course, names[0], path)
        return Export(path, f"the autograder for {names[0]}", [WARNING])

    policy = unfinished_policy(course, unfinished)
    book = None if gradebook is None else Gradebook(Path(gradebook), to, encoding)
    stem = "totals" if totals else homework or "grades"
    if book is None:
        path = target(f"{stem}.csv", ".csv", ".xlsx", ".txt", "")
    elif book.platform == "moodle" and len(names) > 1 and not totals:
        raise InputError("Moodle's worksheet is for one assignment: name the homework.")
    else:
        path = target(f"{stem}-{book.platform}.csv", ".csv")
    with course.lock():
        warnings = update_roster(course, encoding=encoding)
        if totals:
            summary, more = _write_totals(course, path, book, column, policy, missing_as_zero)
            return Export(path, summary, warnings + more)
        found = _standing(course, names)
        scores = {
            name: {each.student: exported_score(each, policy, missing_as_zero) for each in part}
            for name, part in found.items()
        }
        if book is None:
            every = [result for part in found.values() for result in part]
            students = known_students(course, list(found))
            write_table(path, grade_rows(every, students, policy, missing_as_zero=missing_as_zero))
            count = sum(score is not None for part in scores.values() for score in part.values())
            summary = f"{count} {'grade' if count == 1 else 'grades'} in {len(every)} rows"
            written = list(found)
        else:
            shown = {name: dict(part) for name, part in scores.items()}
            warnings += [text for name in found for text in _withhold(course, name, shown[name])]
            written = _fill(book, course, found, shown, column)
            written = [name for name in written if shown[name] == scores[name]]
            book.write(path)
            summary = f"{book.n_filled} grades for {book.platform.title()}"
            warnings += book.warnings
        for name, part in found.items():
            warnings += _loose_ends(course, name, part, scores[name], policy)
            _refresh_pages(course, name, part, policy)
            if name in written:
                note_written(course, "grades", name, part)
    return Export(path, summary, warnings)


def _refresh_pages(course: Course, name: str, found: list[Result], policy: str) -> None:
    """Make the feedback agree with an export."""
    if not all(result.status in ("missing", "pending") for result in found):
        publish(course, name, found, policy)


def _withhold(course: Course, name: str, scores: dict[str, float | None]) -> list[str]:
    """Blank the grades that a platform must not show yet, and return a warning if there are any."""
    graded = [student for student, score in scores.items() if score is not None]
    if not (waiting := may_change_entry(course, name, graded)):
        return []
    scores |= dict.fromkeys(waiting)
    return [
        f"{name}: no grade yet for {some(waiting)}, because it would reveal the BER of an entry "
        "that can still be changed. Export again after their deadline, and close the website's "
        "challenge first if there is one."
    ]


def _write_totals(
    course: Course,
    path: Path,
    book: Gradebook | None,
    column: str | None,
    policy: str,
    missing_as_zero: bool,
) -> tuple[str, list[str]]:
    """Write the term's grades, and return the summary and the warnings."""
    found = weighted_results(course)
    totals = totals_of(course, found, policy, missing_as_zero)
    names = [name for name in found if any(name in t.parts or name in t.waits_for for t in totals)]
    if not names:
        raise InputError("There are no totals yet: no homework with a weight is released and due.")
    students, warnings = known_students(course, list(found)), total_warnings(course, totals)
    if book is None:
        write_table(path, total_rows(course, names, totals, students))
        count = sum(total.percent is not None for total in totals)
        summary = f"{count} {'total' if count == 1 else 'totals'} in {len(totals)} rows"
    else:
        # A guess could write over a column such as "Mid-term grade".
        place = book.find_column(None, column) if column or book.platform == "moodle" else None
        if place is None:
            raise book.no_column(repr(column) if column else "the totals")
        scores = {total.student: total.percent for total in totals}
        for name in names:
            counted = {
                total.student: scores[total.student] for total in totals if name in total.parts
            }
            warnings += _withhold(course, name, counted)
            scores |= counted
        book.fill(place, "totals", 100, scores, People(students.values()))
        book.write(path)
        summary = f"{book.n_filled} totals for {book.platform.title()}"
        warnings += book.warnings
    for name in names:
        _refresh_pages(course, name, found[name], policy)
    for name, part in found.items():
        note_written(course, "totals", name, part)
    weights = ", ".join(f"{name} × {course.homework(name).weight:g}" for name in names)
    return f"{summary}, from {weights}", warnings


def _standing(course: Course, names: list[str]) -> dict[str, list[Result]]:
    """Return each homework's results. One that nobody has handed in is not a column of zeros."""
    found = {name: results(course, name) for name in names}
    if not any(found.values()):
        raise InputError("There are no grades yet: collect a homework and grade it first.")
    begun = {n: part for n, part in found.items() if any(r.status != "missing" for r in part)}
    return begun or found


def _fill(
    book: Gradebook,
    course: Course,
    found: dict[str, list[Result]],
    scores: dict[str, dict[str, float | None]],
    column: str | None,
) -> list[str]:
    """Fill in each homework that has a column, and return their names."""
    columns = {name: book.find_column(course.homework(name), column) for name in found}
    places = [place for place in columns.values() if place is not None]
    if not places:
        raise book.no_column(repr(column) if column else " or ".join(found))
    if len(set(places)) < len(places):
        raise InputError(
            f"{book.sheet.source}: one column fits two homeworks. Export each by itself."
        )
    for name, place in columns.items():
        if place is None:
            book.warnings.append(f"{name}: NOT exported, since the file has no column for it.")
        elif found[name]:
            people = People(known_students(course, [name]).values())
            out_of = max(result.max_points for result in found[name])
            book.fill(place, name, out_of, scores[name], people)
    return [name for name, place in columns.items() if place is not None]


def _homework_names(course: Course, homework: str | None) -> list[str]:
    released = course.released()
    if homework is not None and course.homework(homework).name not in released:
        raise InputError(f"{homework} has not been released: fslib course release {homework}")
    if not released:
        raise InputError("No homework has been released, so there is nothing to export.")
    return [homework] if homework else released


def _check_options(to: str | None, gradebook: object, column: str | None, names: list[str]) -> None:
    if to not in (None, *_TARGETS):
        raise InputError(f"Cannot export to {to!r}. Choose from {', '.join(_TARGETS)}.")
    if to in _WHERE and gradebook is None:
        raise InputError(
            f"Give the file that {to.title()} exports ({_WHERE[to]}) with --gradebook FILE, so "
            "that it can be filled in."
        )
    if to in ("csv", "gradescope") and gradebook is not None:
        raise InputError(f"--gradebook is for Canvas, Moodle and Blackboard, not for {to}.")
    if column is not None and gradebook is None:
        raise InputError("--column names a column of the file given with --gradebook.")
    if len(names) > 1 and (column is not None or to == "gradescope"):
        raise InputError(f"Name the homework: one of {', '.join(names)}.")


def _loose_ends(
    course: Course, name: str, found: list[Result], scores: dict[str, float | None], policy: str
) -> list[str]:
    """Say who has no grade, or one that is not final."""
    groups = defaultdict(list)
    for result in found:
        if result.waits_for_time:
            groups[_NO_TIME].append(result.student)
        elif result.unmarked:
            groups[_UNMARKED[policy]].append(result.student)
        elif scores[result.student] is None:
            groups[f"no grade ({result.status})"].append(result.student)
        if result.flagged or (result.flags and result.total is not None):
            groups[f"graded, but needing a look (see overview/{name}.html)"].append(result.student)
    if unmatched := list(Store(course, name).unmatched):
        groups["files were given to no student"] = unmatched
    return [f"{name}: {text}: {some(names)}." for text, names in sorted(groups.items())]
