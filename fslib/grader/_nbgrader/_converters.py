"""``nbgrader generate_assignment``, ``autograde`` and ``generate_feedback``.

nbgrader has no setting that replaces a whole converter. Its hooks swallow errors, and it stops
before it builds the exporter if a student has no notebook. So importing this module wraps
``BaseConverter.start``, and in a course of fslib these three converters hand their work over.
Every other converter, and every other course, runs as in stock nbgrader.
"""

import functools
import textwrap
from logging import Logger
from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter
from nbgrader.converters import (
    Autograde,
    BaseConverter,
    GenerateAssignment,
    GenerateFeedback,
    NbGraderException,
)
from nbgrader.coursedir import CourseDirectory

from fslib import grader
from fslib.errors import InputError
from fslib.grader._nbgrader._request import (
    chosen_homework,
    chosen_students,
    open_course,
    reporting,
)

# The sections of settings that may come from the command line. The pipeline reads all others from
# the course's files, so that the fslib command gives the same result.
_ON_THE_COMMAND_LINE = ("Application", "NbGrader", "JupyterApp", "CourseDirectory", "BaseConverter")
_HARMLESS = ("create_assignment", "create_student", "force")


class Pipeline(Exporter):
    """As a converter's ``exporter_class``, this makes fslib do that converter's work."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        # Only nbgrader's own loop builds the exporter, and that loop has no sandbox.
        raise NbGraderException("This version of nbgrader cannot hand its work to fslib.")


def _refuse_options(converter: BaseConverter) -> None:
    for section, values in getattr(converter.parent, "cli_config", {}).items():
        if isinstance(values, dict) and section not in _ON_THE_COMMAND_LINE:
            for key in values.keys() - _HARMLESS:
                raise InputError(
                    f"The command line sets {section}.{key}, which this course does not take from "
                    "there. Settings go in course.toml or nbgrader_config.py."
                )


def _handed_in(course: "grader.Course", homework: str, coursedir: CourseDirectory) -> list[str]:
    """Return the chosen students who have a hand-in. A team stands for all its members."""
    teams, owners = grader.Teams(course, homework), course.submitters(homework)
    members = [member for owner in owners for member in teams.members(owner)]
    of_teams = (
        chosen_students(teams.all.keys() & owners, coursedir) if coursedir.student_id != "*" else []
    )
    students = [m for team in of_teams for m in teams.members(team)]
    if students := sorted({*students, *chosen_students(members, coursedir)}):
        return students
    who = "Nobody has" if coursedir.student_id == "*" else f"{coursedir.student_id} has not"
    raise InputError(f"{who} handed in {homework}.")


def _autograde(course: "grader.Course", homework: str, converter: BaseConverter) -> None:
    students, log = _handed_in(course, homework, converter.coursedir), converter.log
    found = grader.grade(course, homework, students=students, rerun=converter.force)
    results = [result for result in found if result.student in students]
    for result in results:
        points = f"{result.earned:g} of {result.max_points:g} points"
        late = result.late_note if result.late_share or result.entry_late_share else ""
        log.info("%s: %s, %s.", result.student, result.status, points)
        for remark in filter(None, [result.detail, late, *result.flags]):
            log.info("  %s", textwrap.fill(remark, 70))  # Formgrader's dialog does not wrap
    if failed := [result.student for result in results if result.status == "failed"]:
        raise InputError(f"{homework} could not be graded for: {', '.join(failed)}.")


def fresh_feedback(
    course: "grader.Course", homework: str, coursedir: CourseDirectory, log: Logger
) -> list[str]:
    """Write the feedback with the latest marks, and return the chosen students who have a page."""
    from fslib.grader._publishing import publish

    students = _handed_in(course, homework, coursedir)
    with course.lock():
        results = grader.results(course, homework)
        notices = publish(course, homework, results)
    ungraded = [r.student for r in results if r.student in students and r.status == "pending"]
    ready = [s for s in students if s not in ungraded and course.feedback(homework, s).is_file()]
    if waiting := [student for student in students if student not in ready]:
        notices.append(f"There is no feedback yet for {', '.join(waiting)}: run Autograde first.")
    if not ready:
        raise InputError(notices[-1])
    for notice in notices:
        log.warning("%s", notice)
    return ready


def _hand_over(converter: BaseConverter) -> None:
    log, coursedir = converter.log, converter.coursedir
    with reporting(log, NbGraderException):
        _refuse_options(converter)
        course = open_course(coursedir)
        for homework in chosen_homework(course, coursedir):
            if isinstance(converter, GenerateAssignment):
                for warning in grader.release(course, homework):
                    log.warning("%s", warning)
                log.info("The students' version is in %s", course.release(homework))
            elif isinstance(converter, Autograde):
                _autograde(course, homework, converter)
            else:
                for student in fresh_feedback(course, homework, coursedir, log):
                    log.info("Wrote %s", course.feedback(homework, student))


_stock_start = BaseConverter.start


@functools.wraps(_stock_start)
def _start(converter: BaseConverter) -> None:
    # A course of format 1 has no hooks until it is migrated, which the pipeline then does.
    is_ours = Path(converter.coursedir.root, "course.toml").is_file()
    is_step = isinstance(converter, GenerateAssignment | Autograde | GenerateFeedback)
    if issubclass(converter.exporter_class, Pipeline) or (is_ours and is_step):
        _hand_over(converter)
    else:
        _stock_start(converter)


BaseConverter.start = _start  # type: ignore[method-assign,assignment]
