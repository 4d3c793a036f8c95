"""The list of adjustments of one homework, in ``adjustments/HOMEWORK.json``. It only grows."""

import json
from pathlib import Path

from fslib._core.files import write_text
from fslib.errors import InputError
from fslib.grader._course._folder import Course
from fslib.grader._course._storage import FORMAT, read_versioned
from fslib.grader._marking._result import Adjustment


def _file(course: Course, homework: str) -> Path:
    return course.root / "adjustments" / f"{homework}.json"


def read_adjustments(course: Course, homework: str) -> list[Adjustment]:
    """Return a homework's adjustments, the oldest first."""
    if not (path := _file(course, homework)).exists():
        return []
    try:
        listed = (read_versioned(path) or {})["adjustments"]
        return [Adjustment(**each | {"points": float(each["points"])}) for each in listed]
    except InputError:
        raise
    except (KeyError, TypeError, ValueError):
        raise InputError(f"{path} is damaged. Restore it from a backup.") from None


def add_adjustment(course: Course, homework: str, adjustment: Adjustment) -> None:
    """Add an adjustment to the list. The caller holds the course's lock."""
    listed = [vars(each) for each in (*read_adjustments(course, homework), adjustment)]
    text = json.dumps({"format": FORMAT, "adjustments": listed}, indent=1)
    write_text(_file(course, homework), text + "\n")
