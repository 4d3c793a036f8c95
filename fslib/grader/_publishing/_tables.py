"""Writing tables in which text stays text, and the plain table of grades."""

import io
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from fslib._core.files import write_bytes
from fslib._core.reading.csv_text import csv_bytes
from fslib.grader._course._people import Student
from fslib.grader._marking._result import Result
from fslib.grader._publishing._readiness import as_published, is_held_back

Value = str | float | None

_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Where nbgrader's own export has the column, the name is the same.
_HEADINGS = (
    *("assignment", "student_id", "last_name", "first_name", "email", "status", "score"),
    *("max_score", "raw_score", "late_submission_penalty", "unmarked", "timestamp"),
    *("needs_a_look", "comments", "unfinished", "team", "adjustment", "adjustment_reason"),
)


def number_text(value: float) -> str:
    """Write a number with at most two decimals.

    Examples
    --------
    >>> [number_text(value) for value in (10.0, 7.5, 2 / 3, -0.001)]
    ['10', '7.5', '0.67', '0']
    """
    return f"{round(value, 2) + 0.0:.2f}".rstrip("0").rstrip(".")


def some(names: list[str]) -> str:
    """List names in a message, cut short if they are many."""
    return ", ".join(names[:12]) + (f" and {len(names) - 12} more" if len(names) > 12 else "")


def write_table(
    path: Path, rows: Sequence[Sequence[Value]], *, delimiter: str = ",", quote_all: bool = False
) -> None:
    """Write an Excel workbook if the path ends in .xlsx, and else CSV."""
    rows = [[_CONTROLS.sub(" ", v) if isinstance(v, str) else v for v in row] for row in rows]
    if path.suffix.lower() == ".xlsx":
        return _write_workbook(path, rows)
    lines = [
        [v if isinstance(v, str) else "" if v is None else number_text(v) for v in row]
        for row in rows
    ]
    write_bytes(path, csv_bytes(lines, delimiter=delimiter, quote_all=quote_all))


def _write_workbook(path: Path, rows: Sequence[Sequence[Value]]) -> None:
    import openpyxl

    book = openpyxl.Workbook()
    page = book.active
    page.title, page.freeze_panes = "grades", "A2"
    for line, row in enumerate(rows, 1):
        for column, value in enumerate(row, 1):
            cell = page.cell(line, column, None if value == "" else value)
            if value and isinstance(value, str):
                cell.data_type, cell.number_format = "s", "@"
    content = io.BytesIO()  # a zip that fails half-way on a full disk cannot be closed cleanly
    try:
        book.save(content)
    except OSError as error:  # openpyxl makes each sheet in a temporary file
        cause = f"{error.strerror} (in the temporary folder, {tempfile.gettempdir()})"
        raise OSError(error.errno, cause, str(path)) from error
    write_bytes(path, content.getvalue())


def exported_score(result: Result, policy: str, missing_as_zero: bool) -> float | None:
    """Return the grade. Only a hand-in that is missing, never one that failed, can become 0."""
    if missing_as_zero and result.status == "missing":
        return 0.0
    return None if is_held_back(as_published(result, policy), policy) else result.total


def grade_rows(
    results: list[Result], students: dict[str, Student], policy: str, *, missing_as_zero: bool
) -> list[list[Value]]:
    """Return the headings and a row for each result. One homework's table has its questions too."""
    single = len({result.homework for result in results}) == 1
    questions = list(dict.fromkeys(q.id for r in results for q in r.questions)) if single else []
    rows: list[list[Value]] = [[*_HEADINGS, *(f"points:{name}" for name in questions)]]
    for result in results:
        student = students.get(result.student, Student(result.student))
        score = exported_score(result, policy, missing_as_zero)
        shown = as_published(result, policy)
        graded = score is not None and result.status != "missing"
        marks = {
            q.id: q.points
            for q in (shown.questions if graded else [])
            if q.auto is not None or q.manual is not None or q.extra
        }
        flags = [result.detail, "Flagged in Formgrader." * result.flagged, *result.flags]
        rows.append(
            [
                *(result.homework, student.id, student.last_name, student.first_name),
                student.email,
                "provisional" if graded and shown.unfinished else result.status,
                score,
                result.max_points if result.questions else None,
                *((result.earned, result.late_penalty) if graded else (None, None)),
                result.unmarked if graded or result.unmarked else None,
                result.timestamp,
                " ".join(filter(None, flags)),
                " | ".join(f"{q.id}: {q.comment}" for q in result.questions if q.comment),
                "; ".join(shown.unfinished),
                result.team,
                result.adjustment if result.adjustments else None,
                " | ".join(each.reason for each in result.adjustments),
                *(marks.get(name) for name in questions),
            ]
        )
    return rows
