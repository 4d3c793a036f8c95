"""``fslib course history`` and ``fslib course adjust``: an appeal, or one member's own share."""

import argparse
from typing import Any

from fslib.cli._options import add_course_option


def register(course_commands: Any) -> None:
    """Add the two commands to ``fslib course``."""
    history = course_commands.add_parser(
        "history",
        help="show how one grade came about",
        description="Show each hand-in of a student or a team, each change of a mark, and each "
        "adjustment, the oldest first. Marks by hand go on record whenever you grade, export or "
        "return feedback.",
    )
    adjust = course_commands.add_parser(
        "adjust",
        help="change one grade, and record the reason",
        description="Add points to one grade or take some off, for example after an appeal or for "
        "one member of a team. Adjustments add up, and they stay through every regrade. "
        "Repeating the last one changes nothing.",
    )
    for parser, run in ((history, _history), (adjust, _adjust)):
        parser.add_argument("homework", help="the homework's name, such as hw1")
        parser.add_argument("student", help="the id of a student or a team")
        add_course_option(parser)
        parser.set_defaults(run=run)
    adjust.add_argument(
        "points", type=float, help="such as 2 or -1.5. With 0, only the decision is recorded"
    )
    adjust.add_argument(
        "--reason", required=True, metavar="TEXT", help="the student reads it in the feedback"
    )


def _history(args: argparse.Namespace) -> None:
    from fslib.grader import Course, history

    for line in history(Course(args.course), args.homework, args.student):
        print("".join(character if character.isprintable() else " " for character in line))


def _adjust(args: argparse.Namespace) -> None:
    from fslib.grader import Course, adjust

    for result in adjust(
        Course(args.course), args.homework, args.student, args.points, args.reason
    ):
        grade = "no grade yet" if result.total is None else f"{result.total:g}"
        print(
            f"{result.student} has {grade}{', so far' if result.unmarked else ''}. The adjustments "
            f"come to {result.adjustment:+g} of {result.max_points:g} points."
        )
    print("The feedback has the reason. Export the grades and return the feedback again.")
