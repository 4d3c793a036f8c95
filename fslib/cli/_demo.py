"""``fslib demo``: a whole generated class in one go."""

import argparse
from pathlib import Path
from typing import Any


def register(commands: Any) -> None:
    """Add ``demo``."""
    parser = commands.add_parser(
        "demo",
        help="grade a small generated class, from release to feedback",
        description="Make a course with small data, release a homework, generate hand-ins, and "
        "grade them.",
    )
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")
    parser.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> int:
    from fslib.cli._course_serve import print_board
    from fslib.grader import demo, export, grade, isolation_problem
    from fslib.server import Site

    print(f"Releasing {demo.HOMEWORK} on small generated data, and generating a class.", flush=True)
    course = demo.make_demo(args.folder)
    # The hand-ins are our own, so they may run where there is no sandbox.
    results = grade(course, demo.HOMEWORK, isolate=not isolation_problem(), progress=True)
    print(f"\nGrades of {results[0].max_points:g} points, before the written answers are marked")
    for result in results:
        total = "–" if result.total is None else f"{result.total:.2f}"
        print(
            f"  {result.student}  {total:>6}  {result.status:10}  {demo.STUDENTS[result.student]}"
        )
    # An export renews the feedback, which would leave out the BERs once the challenge is open.
    grades = export(course, demo.HOMEWORK).path
    site = Site(course.root)
    for student in demo.STUDENTS:
        if (entry := course.submitted(demo.HOMEWORK, student) / "entry.zip").is_file():
            site.submit(student, demo.HOMEWORK, entry.read_bytes())
    print()
    print_board(site, demo.HOMEWORK)
    print(f"\nFeedback:   {course.feedback(demo.HOMEWORK, results[0].student)}")
    print(f"Overview:   {course.root / 'overview' / f'{demo.HOMEWORK}.html'}")
    print(f"Grades:     {grades}")
    print(f"Ranks:      {site.write_leaderboard(demo.HOMEWORK)}")
    print(f"Website:    fslib course serve --course {course.root}")
    print(f"Tokens:     fslib course tokens --course {course.root}")
    print(f"Formgrader: in {course.root}, run `jupyter lab` and open the Nbgrader menu")
    print(
        "\nThe challenge is open, so that you can try the website. If you grade again, the "
        f"feedback leaves out the graded BER until you run: fslib course close {demo.HOMEWORK}"
    )
    return 1 if any(result.status == "failed" for result in results) else 0
