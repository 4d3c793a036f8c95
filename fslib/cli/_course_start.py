"""``fslib course init`` and ``kit``: what an instructor does before the term."""

import argparse
from pathlib import Path
from typing import Any

from fslib.cli._options import add_course_option


def register(steps: Any) -> None:
    """Add the commands."""
    text = "make a course folder, start it from an earlier one, or take over an nbgrader course"
    init = steps.add_parser("init", help=text, description=f"{text.capitalize()}.")
    init.add_argument("folder", type=Path, metavar="DIR", help="the folder of the course")
    origin = init.add_mutually_exclusive_group()
    origin.add_argument(
        "--homework",
        nargs="+",
        metavar="NAME",
        help="copy only these (default: all, or none into an existing nbgrader course)",
    )
    origin.add_argument(
        "--from",
        dest="old",
        type=Path,
        metavar="OLD",
        help="take the questions and settings of this earlier course, and none of its students",
    )
    init.set_defaults(run=_init)

    text = "write the folder or zip that students get: lectures, homework, and fslib for them"
    kit = steps.add_parser("kit", help=text, description=f"{text.capitalize()}.")
    kit.add_argument(
        "-o", "--output", type=Path, required=True, metavar="DIR", help="a new folder, or a .zip"
    )
    kit.add_argument(
        "--homework", nargs="*", metavar="NAME", help="put in only these (default: all released)"
    )
    add_course_option(kit)
    kit.set_defaults(run=_kit)


def _init(args: argparse.Namespace) -> None:
    from fslib import grader

    if args.old:
        course = grader.next_course(args.folder, args.old)
    else:
        course = grader.init_course(args.folder, homework=args.homework)
    names = list(course.settings.homework)
    listed = f", with {', '.join(names)}" if names else ""
    taken_over = (course.root / "backups" / "nbgrader").exists()
    print(
        f"{'Took over the nbgrader' if taken_over else 'Made a'} course in {course.root}{listed}."
    )
    if args.old:
        print("It has a new secret, and no student, due date or extension of the earlier course.")
    print("Back up secret/seed, and show it to nobody: the hidden labels follow from it.")
    step = (
        f"grade {course.released()[0]}" if course.released() else f"release {[*names, 'NAME'][0]}"
    )
    print(f"Next, set the due dates in course.toml, and in that folder run: fslib course {step}")


def _kit(args: argparse.Namespace) -> None:
    from fslib.grader import Course, make_kit

    names = make_kit(Course(args.course), args.output, args.homework)
    listed = ", ".join(names) or "no homework"
    print(f"Wrote {args.output}, with the lectures, fslib, and {listed}.")
    print("Post it for your students. Its README.txt tells them how to install it.")
