"""Where a file for the instructor may be written."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from fslib.errors import InputError
from fslib.grader._course._folder import Course
from fslib.grader._course._roster import roster_file


@dataclass(frozen=True)
class Export:
    """A file that was written, what is in it, and what to know before using it."""

    path: Path
    summary: str
    warnings: list[str] = field(default_factory=list)


def checked_target(
    course: Course, path: Path, read: str | os.PathLike[str] | None, suffixes: tuple[str, ...]
) -> Path:
    """Return ``path``, unless it has another ending, is being ``read``, or reaches students."""
    if path.is_dir() or path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: name a file that ends in {' or '.join(suffixes[:2])}.")
    for kept in (read, roster_file(course)):
        if kept and path.exists() and path.samefile(kept):
            raise InputError(f"{path} is being read, so it is not written over. Name another file.")
    place = path.resolve()
    if any(place.is_relative_to(course.root / name) for name in ("release", "source", "feedback")):
        raise InputError(f"{path}: students receive what is in that folder. Name another.")
    return path
