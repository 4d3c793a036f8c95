"""``fslib course collect``, ``export`` and ``feedback``: files in, and grades out."""

import argparse
from pathlib import Path
from typing import Any

from fslib.cli._options import add_course_option
from fslib.errors import InputError

_SHOWN = 20


def register(course_commands: Any) -> None:
    """Add the commands to ``fslib course``."""
    collect = course_commands.add_parser(
        "collect",
        help="copy hand-ins into the course",
        description="Copy hand-ins into the course, from a folder, nbgrader's exchange, or a "
        "download from Canvas, Moodle or Blackboard. Collecting again is harmless.",
    )
    collect.add_argument("homework", help="the homework's name, such as hw1")
    collect.add_argument("source", type=Path, help="a folder, or a zip or tar archive")
    collect.add_argument(
        "--roster", type=Path, metavar="FILE", help="a class list, kept as the course's roster"
    )
    collect.add_argument(
        "--assign",
        action="append",
        default=[],
        metavar="TEXT=ID",
        help="give the files with TEXT in their path to this student or team, or to several "
        "students, as in TEXT=ID,ID; may be repeated",
    )
    collect.add_argument(
        "--received",
        metavar="TIME",
        help="the time of the hand-ins that carry none, such as '2026-03-02 09:00'. From Canvas, "
        "it is the time of those that are marked late",
    )
    collect.add_argument(
        "--worksheet",
        type=Path,
        metavar="FILE",
        help="Moodle's grading worksheet, which gives times and teams, and tells namesakes apart",
    )
    collect.set_defaults(run=_collect)

    export = course_commands.add_parser(
        "export",
        help="write the grades, or a Gradescope autograder",
        description="Write the grades as a table, fill them into the file that a platform "
        "exported, or build a Gradescope autograder. An unfinished grade is left blank.",
    )
    export.add_argument("homework", nargs="?", help="by default, every released homework")
    export.add_argument(
        "--totals", action="store_true", help="write each student's weighted grade for the term"
    )
    export.add_argument(
        "--to",
        choices=("csv", "canvas", "moodle", "blackboard", "gradescope"),
        help="by default the platform that --gradebook comes from, and else csv",
    )
    export.add_argument(
        "--gradebook", type=Path, metavar="FILE", help="the file that the platform exported"
    )
    export.add_argument(
        "--column", metavar="HEADING", help="the column of that file to fill. Moodle needs none"
    )
    export.add_argument(
        "--missing-as-zero", action="store_true", help="give 0 to those who handed in nothing"
    )
    export.set_defaults(run=_export)

    feedback = course_commands.add_parser(
        "feedback",
        help="write the zip of feedback that Moodle or Canvas takes back",
        description="Pack the feedback pages into the zip that Moodle or Canvas takes back. A "
        "student whose grade is unfinished gets no file.",
    )
    feedback.add_argument("homework", help="the homework's name, such as hw1")
    feedback.add_argument(
        "--to", choices=("moodle", "canvas"), help="by default, where the hand-ins came from"
    )
    feedback.add_argument(
        "--worksheet",
        type=Path,
        metavar="FILE",
        help="Moodle's grading worksheet, which gives the numbers of a team's members",
    )
    feedback.set_defaults(run=_feedback)
    for parser in (export, feedback):
        unfinished = parser.add_mutually_exclusive_group()
        for flag, policy, text in (
            ("--provisional", "provisional", "give the points so far where answers are unmarked"),
            ("--unmarked-as-zero", "zero", "count written answers that are not marked as 0"),
        ):
            unfinished.add_argument(
                flag, dest="unfinished", action="store_const", const=policy, help=text
            )
        parser.add_argument(
            "-o",
            "--output",
            type=Path,
            metavar="FILE",
            help="the file to write (default: in exports/)",
        )
    for parser in (collect, export, feedback):
        parser.add_argument(
            "--encoding", help="the encoding of a table that is not Unicode, such as cp1250"
        )
        add_course_option(parser)


def _collect(args: argparse.Namespace) -> None:
    from fslib.grader import Course, collect

    assign: dict[str, list[str]] = {}
    for wish in args.assign:
        pattern, _, student = (part.strip() for part in wish.rpartition("="))
        if not pattern or not student:
            raise InputError(f"--assign takes TEXT=ID, such as 'scan (2)=s007', not {wish!r}.")
        assign.setdefault(pattern, []).extend(student.split(","))
    course = Course(args.course)
    found = collect(
        course,
        args.homework,
        args.source,
        roster=args.roster,
        assign=assign,
        received=args.received,
        worksheet=args.worksheet,
        encoding=args.encoding,
    )
    print(
        f"{args.homework}: {len(found.new)} new, {len(found.changed)} changed, "
        f"{len(found.unchanged)} unchanged."
    )
    if found.missing:
        more = ", ..." if len(found.missing) > _SHOWN else ""
        print(f"Nothing yet from {len(found.missing)}: {', '.join(found.missing[:_SHOWN])}{more}")
    for warning in found.warnings:
        print(warning)
    if found.unmatched:
        print(f"Not collected ({len(found.unmatched)}):")
        for name, reason in found.unmatched.items():
            print(f"  {name}: {reason}")
        if (copies := course.root / "unmatched" / args.homework).is_dir():
            print(f"Copies are in {copies}. To say whose they are, add --assign TEXT=ID.")
    if found.new or found.changed:
        print(f"Next: fslib course grade {args.homework}")


def _export(args: argparse.Namespace) -> None:
    from fslib.grader import Course, export

    done = export(
        Course(args.course),
        args.homework,
        totals=args.totals,
        to=args.to,
        gradebook=args.gradebook,
        column=args.column,
        missing_as_zero=args.missing_as_zero,
        unfinished=args.unfinished,
        encoding=args.encoding,
        output=args.output,
    )
    print(f"Wrote {done.path}: {done.summary}.", *done.warnings, sep="\n")


def _feedback(args: argparse.Namespace) -> None:
    from fslib.grader import Course, feedback_zip

    done = feedback_zip(
        Course(args.course),
        args.homework,
        to=args.to,
        worksheet=args.worksheet,
        unfinished=args.unfinished,
        encoding=args.encoding,
        output=args.output,
    )
    print(f"Wrote {done.path}: {done.summary}.", *done.warnings, sep="\n")
