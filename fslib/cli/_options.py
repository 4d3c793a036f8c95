"""Options that several commands share."""

import argparse
from pathlib import Path


def add_course_option(parser: argparse.ArgumentParser) -> None:
    """Let a command work on a course folder other than the current one."""
    parser.add_argument(
        "--course", type=Path, default=".", metavar="DIR", help="the course folder (default: here)"
    )
