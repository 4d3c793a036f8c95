"""``fslib check``: what the grader will see, before handing in."""

import argparse
import os
from pathlib import Path
from typing import Any

from fslib._core.lab import find_lab
from fslib.errors import InputError


def register(commands: Any) -> None:
    """Add ``check``."""
    parser = commands.add_parser(
        "check",
        help="see whether a homework is complete, before handing it in",
        description="Run a homework from the top as the grader will, with its visible tests, and "
        "check its entry's form. The exit status is 1 if something is missing.",
    )
    parser.add_argument("notebook", type=Path, help="the homework notebook")
    parser.add_argument(
        "--grade",
        action="store_true",
        help="for self-study: grade a practice homework in full and write its feedback",
    )
    parser.set_defaults(run=_run)


def _find(given: Path) -> Path:
    """Return the notebook. Anywhere in a lab's folder, the name of its homework is enough."""
    if given.exists() or given.is_absolute() or not (lab := find_lab()):
        return given
    inside = [lab / given, lab / "homework" / given]
    if found := next((path for path in inside if path.is_file()), None):
        return found
    name = f"{given.stem}.ipynb"
    copies = [*lab.glob(f"*/{name}"), *lab.glob(f"homework/*/{name}")]
    if len(given.parts) == 1 and len(copies) > 1:
        paths = ", ".join(sorted(os.path.relpath(path) for path in copies))
        raise InputError(f"There are several copies of {name}. Name one of them: {paths}")
    return copies[0] if copies and len(given.parts) == 1 else given


def _run(args: argparse.Namespace) -> int:
    from fslib.grader import check_lines, check_notebook, grade_lines, grade_practice

    notebook = _find(args.notebook)
    if args.grade:
        print("Grading. The first time may take some minutes.", flush=True)
        result, page = grade_practice(notebook)
        print(*grade_lines(result), f"Feedback: {page}", sep="\n")
        return 0
    report = check_notebook(notebook)
    print(*check_lines(report), sep="\n")
    return 1 if report.problems else 0
