"""``fslib slides``."""

import argparse
from pathlib import Path
from typing import Any

from fslib.errors import InputError


def register(commands: Any) -> None:
    """Add the command."""
    parser = commands.add_parser("slides", help="make the lectures' slides, to project or print")
    parser.add_argument(
        "lectures",
        nargs="*",
        metavar="NUMBER",
        help="a lecture, such as 3 or P1, or the path of your own notebook (default: all lectures)",
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path("slides"),
        metavar="DIR",
        help="the folder to write (default: slides)",
    )
    parser.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> None:
    from fslib.exercises import lecture_notebooks
    from fslib.reports import make_slides

    course = {path.name[:2]: path for path in lecture_notebooks().values()}
    notebooks = []
    for name in args.lectures or course:
        if name.lower().endswith(".ipynb"):
            notebooks.append(Path(name))
        elif (number := name.upper().zfill(2)) in course:
            notebooks.append(course[number])
        else:
            raise InputError(f"There is no lecture {name}. The lectures are {', '.join(course)}.")
    decks = make_slides(dict.fromkeys(notebooks), args.output)
    count = "1 deck" if len(decks) == 1 else f"{len(decks)} decks"
    print(f"Wrote {count}. Open {args.output / 'index.html'} in a browser.")
