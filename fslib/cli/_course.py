"""``fslib course``: the instructor's cycle."""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fslib.cli._options import add_course_option

if TYPE_CHECKING:
    from fslib.grader import Course, Result

_LISTED = 30
_UNPROTECTED = (
    "isolation is turned off, so the hand-ins run with your rights. Their code can read the hidden "
    "labels, the solutions and other students' work, change any file of yours, and use the network."
)


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number of at least 1, not {text!r}")
    return int(text)


def register(commands: Any) -> None:
    """Add ``course`` and its commands."""
    parser = commands.add_parser("course", help="release, collect and grade homework")
    steps = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def add(name: str, run: Any, text: str, nargs: str | None = None) -> Any:
        step = steps.add_parser(name, help=text, description=f"{text.capitalize()}.")
        step.add_argument("homework", nargs=nargs, help="the homework's name, such as hw5")
        add_course_option(step)
        step.set_defaults(run=run)
        return step

    import_module("fslib.cli._course_start").register(steps)
    add("release", _release, "write the students' version of a homework, with its data")
    add("verify", _verify, "see that the solution earns all automatic points and the blank none")
    grade = add("grade", _grade, "grade what has changed, and write the feedback")
    grade.description += " The exit status is 1 if the grader failed on a hand-in."
    grade.add_argument(
        "-j",
        "--jobs",
        type=_positive,
        help="how many hand-ins run at once (default: one per core, as far as the memory allows)",
    )
    grade.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    grade.add_argument(
        "--rerun",
        nargs="*",
        metavar="STUDENT",
        help="run these students' notebooks again, or all if you name none, even if unchanged",
    )
    grade.add_argument(
        "--isolation",
        choices=("auto", "require", "off"),
        default="auto",
        help="auto (the default) follows course.toml. With require, hand-ins run only in a "
        "sandbox. With off, they run with your own rights",
    )
    unmarked = grade.add_mutually_exclusive_group()
    for flag, value, text in (
        ("--provisional", "provisional", "show automatic marks before the marking is finished"),
        ("--unmarked-as-zero", "zero", "count written answers that have no mark as 0"),
    ):
        unmarked.add_argument(flag, dest="unfinished", action="store_const", const=value, help=text)
    grade.add_argument("--student", nargs="+", metavar="ID", help="grade only these students")
    status = add("status", _status, "show where each homework stands, and what to do next", "?")
    status.add_argument("--json", action="store_true", help="print each student's result as JSON")
    for name in ("files", "marks", "serve"):
        import_module(f"fslib.cli._course_{name}").register(steps)


def printable(text: str) -> str:
    """Keep a student's text from sending commands to the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def _release(args: argparse.Namespace) -> None:
    from fslib.grader import Course, release

    course = Course(args.course)
    if course.homework(args.homework).unmeasured:
        print("Generating the data and measuring the scale. This is done once.", flush=True)
    for warning in release(course, args.homework):
        print(f"Warning: {warning}", file=sys.stderr)
    for line in course.homework(args.homework).scale_lines():
        print(line)
    print(f"Give students this folder, and nothing else: {course.release(args.homework)}")


def _verify(args: argparse.Namespace) -> int:
    from fslib.grader import Course, try_homework

    course = Course(args.course)
    entry = course.homework(args.homework).takes_entry
    print("Running the solution, then the blank.", file=sys.stderr)
    solution = try_homework(course, args.homework, entry=entry)
    blank = try_homework(course, args.homework, blank=True, entry=entry)
    faults = [f"In the solution: {error}" for error in solution.errors]
    for cell, loss in solution.lost.items():
        reasons = [solution[cell].message, *(case.message for case in solution[cell].cases)]
        faults.append(f"The solution loses {loss:g} in {cell}: {next(filter(None, reasons), '')}")
    faults += [f"The blank earns {q.points:g} in {q.id}." for q in blank.questions if q.points]
    sound = f"The solution earns all {solution.earned:g} automatic points, and the blank none."
    print("\n".join(faults) or sound)
    return 1 if faults else 0


def _counts(results: Sequence["Result"]) -> str:
    counts = Counter(result.status for result in results)
    parts = [f"{count} {status}" for status, count in counts.most_common()]
    if unmarked := sum({result.owner: result.unmarked for result in results}.values()):
        parts.append(f"{unmarked} written answers to mark")
    return ", ".join(parts) or "no hand-ins"


def _print_table(results: Sequence["Result"]) -> None:
    width = max([len("Student"), *(len(result.student) for result in results)])
    print(f"{'Student':{width}}  {'Status':10}  {'Points':>12}  Remarks")
    for result in results:
        total = "–" if result.total is None else f"{result.total:g}"
        late = result.late_note if result.late_share or result.entry_late_share else ""
        team = result.team and f"({result.team})"
        adjusted = f"Adjusted by {result.adjustment:+g}." if result.adjustment else ""
        remarks = " ".join(filter(None, [team, result.detail, adjusted, late, *result.flags]))
        points = f"{total} / {result.max_points:g}"
        line = f"{result.student:{width}}  {result.status:10}  {points:>12}  {remarks[:160]}"
        print(printable(line).rstrip())


def _grade(args: argparse.Namespace) -> int:
    from fslib.grader import Course, grade

    # nbformat would spend over a second on this parser of addresses, which no notebook needs.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    # The threads that wait for kernels should get their turn quickly while another computes.
    sys.setswitchinterval(0.0005)
    course = Course(args.course)
    course.homework(args.homework)
    isolate = {"auto": None, "require": True, "off": False}[args.isolation]
    if isolate is False or (isolate is None and course.settings.grading.isolation == "off"):
        print(f"Warning: {_UNPROTECTED}", file=sys.stderr)
    notices: list[str] = []
    results = grade(
        course,
        args.homework,
        students=args.student,
        n_jobs=args.jobs,
        scheduler=args.scheduler,
        isolate=isolate,
        rerun=args.rerun or args.rerun is not None,
        unfinished=args.unfinished,
        progress=sys.stderr.isatty(),
        notify=notices.append,
    )
    print(f"{args.homework}: {_counts(results)}.")
    odd = [result for result in results if result.status != "graded" or result.flags]
    if shown := results if len(results) <= _LISTED else odd[:_LISTED]:
        _print_table(shown)
    if len(shown) < len(results):
        print(f"For every student: fslib course status {args.homework}")
    print(f"Feedback: {course.root / 'feedback'}")
    print(f"Overview: {course.root / 'overview' / f'{args.homework}.html'}")
    for notice in notices:
        print(notice)
    return 1 if any(result.status == "failed" for result in results) else 0


def _as_json(course: "Course", homework: str) -> list[dict[str, Any]]:
    from dataclasses import asdict

    from fslib.grader import results

    derived = ("total", "max_points", "late_penalty", "adjustment", "unmarked", "unfinished")
    found = results(course, homework)
    return [asdict(result) | {key: getattr(result, key) for key in derived} for result in found]


def _print_steps(course: "Course", only: str | None = None) -> None:
    from fslib.grader import next_steps

    for step in next_steps(course, only):
        if only is None:
            print(f"  {step.homework or 'Term':8} {step.state}")
        indent = "" if only else " " * 11
        if only or step.homework in course.released() or not step.homework:
            print(printable(indent + step.advice))
        if step.command:
            print(f"{indent}Next: {step.command}")
    if course.root != Path.cwd():
        print(f"Type these commands in {course.root}")


def _status(args: argparse.Namespace) -> None:
    from fslib.grader import Course, isolation_problem, results

    course = Course(args.course)
    if args.json:
        names = [args.homework] if args.homework else course.released()
        print(json.dumps({name: _as_json(course, name) for name in names}, indent=1))
    elif args.homework:
        found = results(course, args.homework)
        print(f"{args.homework}: {_counts(found)}.")
        if found:
            _print_table(found)
        _print_steps(course, args.homework)
    else:
        print(course.settings.title)
        _print_steps(course)
        if course.settings.grading.isolation == "off":
            print("Isolation: turned off in course.toml.")
        elif problem := isolation_problem():
            print(f"Isolation: not available, so `grade` will refuse to run: {problem}.")
        else:
            print("Isolation: bubblewrap.")
