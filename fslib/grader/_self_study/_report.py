"""The outcome of a check or of a practice grade, as lines of plain text."""

from collections.abc import Iterator

from fslib.grader._marking._result import Question, Result
from fslib.grader._self_study._check import Check


def _question_lines(question: Question, mark: str) -> Iterator[str]:
    yield f"{mark:>12}  {question.title} ({question.id})"
    failures = [(f"{c.title}: {c.message}", c.where) for c in question.cases if not c.passed]
    if len(failures) == len(question.cases) > 1 and len({c.message for c in question.cases}) == 1:
        failures = [(question.cases[0].message, question.cases[0].where)]  # such as "Not answered"
    for line, where in [(question.message, question.where)] if question.message else failures:
        yield f"{'':14}{line}" + (f" (in {where})" if where else "")


def check_lines(report: Check) -> Iterator[str]:
    """Yield each question's outcome, the notes and the problems, and last the verdict."""
    for question in report.questions:
        passed = not question.message and all(case.passed for case in question.cases)
        yield from _question_lines(question, "passed" if passed else "FAILED")
    yield from (f"Note: {note}" for note in report.notes)
    yield from (f"Problem: {problem}" for problem in report.problems)
    if report.problems:
        yield (
            f"{report.homework} is not complete yet. Solve the problems that are listed, "
            "or hand in what you have for a part of the points."
        )
    else:
        yield (
            f"{report.homework} is complete. This is not your grade, because the grader also uses "
            "hidden tests."
        )


def grade_lines(result: Result) -> Iterator[str]:
    """Yield each question's points, the notes and the total."""
    for question in result.questions:
        points = "?" if question.auto is None else f"{round(question.auto, 2):g}"
        yield from _question_lines(question, f"{points} / {question.max_points:g}")
    yield from (*result.notes, *result.errors)
    yield f"{result.earned:g} of {result.max_points:g} points."
    if left := sum(q.max_points for q in result.questions if q.auto is None):
        yield f"Up to {left:g} more (?) are yours to mark, by the model answers in the feedback."
