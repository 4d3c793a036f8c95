"""Remember which grades were last exported or packed, so that a later change is noticed."""

import hashlib
import json
from typing import Literal

from fslib.grader._course._folder import Course
from fslib.grader._course._storage import FORMAT, read_versioned, update_text
from fslib.grader._marking._result import Result
from fslib.grader._publishing._readiness import withheld_until

Output = Literal["grades", "feedback", "totals"]
_FILE = "records/.exported.json"


def _state(course: Course, output: Output, homework: str, results: list[Result]) -> str:
    marks = [
        (r.student, r.total, r.unfinished, [(q.points, q.comment) for q in r.questions])
        for r in results
    ]
    reasons = [each.reason for result in results for each in result.adjustments]
    weight = course.homework(homework).weight if output == "totals" else None
    facts = json.dumps([marks, reasons, weight, bool(withheld_until(course, homework))])
    return hashlib.sha256(facts.encode()).hexdigest()[:16]


def note_written(course: Course, output: Output, homework: str, results: list[Result]) -> None:
    """Note that these results have gone into a file. The caller holds the course's lock."""
    stored = read_versioned(course.root / _FILE) or {}
    stored[f"{output}/{homework}"] = _state(course, output, homework, results)
    update_text(course.root / _FILE, json.dumps({"format": FORMAT, **stored}, indent=1))


def is_written(course: Course, output: Output, homework: str, results: list[Result]) -> bool:
    """Tell whether the last such file was made from these very results."""
    stored = read_versioned(course.root / _FILE) or {}
    return stored.get(f"{output}/{homework}") == _state(course, output, homework, results)
