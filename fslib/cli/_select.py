"""``fslib select``: compare selectors on the user's own table."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from fslib.errors import InputError


def register(commands: Any) -> None:
    """Add the ``select`` command."""
    parser = commands.add_parser(
        "select",
        help="compare feature selectors on your own table",
        description="Find the columns of a table that predict its target. Selectors are compared "
        "by nested cross-validation, beside the result with all features.",
    )
    add = parser.add_argument
    add(
        "table",
        metavar="TABLE",
        type=Path,
        help="a CSV, TSV or .xlsx file, with one example in each row",
    )
    add("--target", required=True, metavar="COLUMN", help="the column to predict")
    add("--json", action="store_true", help="print JSON, and write a report only if -o is given")
    add(
        "-o",
        "--output",
        "--report",
        metavar="FILE",
        type=Path,
        help="the HTML report (default: <table>-select.html in the current folder)",
    )

    add = parser.add_argument_group("reading the table").add_argument
    add(
        "--task",
        choices=("classes", "regression"),
        help="the kind of target (default: judged from its values)",
    )
    add("--groups", metavar="COLUMN", help="rows with the same value stay in one fold")
    for option, metavar, purpose in (
        ("--drop", "COLUMN", "leave this column out"),
        ("--keep", "COLUMN", "this column is a real feature, although it looks suspect"),
        ("--text", "COLUMN", "read this column as categories"),
        ("--missing", "TEXT", "a further text that means a missing value, such as -999"),
    ):
        add(option, metavar=metavar, action="append", default=[], help=f"{purpose} (repeatable)")
    add(
        "--decimal",
        choices=(".", ","),
        metavar="MARK",
        help="the decimal mark, which is a point or a comma",
    )
    add("--encoding", metavar="NAME", help="the encoding of a text file, such as cp1250 or gbk")
    add(
        "--sheet",
        metavar="NAME",
        help="the worksheet to read (default: the largest that has the target)",
    )

    add = parser.add_argument_group("the comparison").add_argument
    add(
        "--selectors",
        metavar="A,B",
        help="some of correlation, information, mrmr, gram_schmidt, relieff, rfe (default: all)",
    )
    add("--n-features", metavar="N", type=int, help="select exactly N features")
    add(
        "--max-features",
        metavar="N",
        type=int,
        default=50,
        help="try at most N features (default: 50)",
    )
    add(
        "--folds",
        metavar="N",
        type=int,
        default=5,
        help="the number of outer folds, from 3 to 10 (default: 5)",
    )
    add("--seed", metavar="N", type=int, default=0, help="the seed of the folds (default: 0)")
    add(
        "--jobs",
        metavar="N",
        type=int,
        help="the number of processes, or -1 for one on each core (default: 1)",
    )
    parser.set_defaults(run=run)


def _report_path(args: argparse.Namespace) -> Path | None:
    """Settle the report's place before the work starts; replace nothing but a page."""
    if args.json and not args.output:
        return None
    path = args.output or Path(f"{args.table.stem}-select.html")
    if path.is_dir() or path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{path}: the report needs a file name that ends in .html.")
    if not args.output and path.exists() and b'"fslib select"' not in path.read_bytes()[:300]:
        raise InputError(f"{path} exists and is no report of fslib. Name another file with -o.")
    return path


def run(args: argparse.Namespace) -> None:
    """Read the table, compare the selectors, and print and write the result."""
    report = _report_path(args)
    from fslib.datasets import read_table
    from fslib.reports import compare_selectors

    reading = ("task", "groups", "drop", "keep", "text", "missing", "decimal", "sheet", "encoding")
    table = read_table(args.table, args.target, **{name: getattr(args, name) for name in reading})
    _warn(table.warnings)  # now, since they may explain a refusal or be a reason to interrupt
    comparison = compare_selectors(
        table,
        selectors=args.selectors and args.selectors.split(","),
        n_features=args.n_features,
        max_features=args.max_features,
        n_folds=args.folds,
        random_state=args.seed,
        n_jobs=args.jobs,
        progress=sys.stderr.isatty(),
    )
    _warn(comparison.warnings[len(table.warnings) :])
    print(json.dumps(comparison.to_dict(), indent=2) if args.json else comparison)
    if report:
        comparison.write_html(report)
        print(f"\nReport: {report}", file=sys.stderr if args.json else sys.stdout)


def _warn(warnings: tuple[str, ...]) -> None:
    for warning in warnings:
        print(f"Warning: {warning}", file=sys.stderr)
