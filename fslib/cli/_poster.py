"""``fslib poster``."""

import argparse
from pathlib import Path
from typing import Any

_TEMPLATE = """\
# Five data sets, a few good features
<!-- Your name goes on the line below. Comments like this one do not appear on the poster. -->

## The question
<!-- What did you set out to learn? Two or three sentences. -->

## What I did
<!-- What you knew of each data set, and the pipeline that this suggested. Lists work: "- item".
A picture of your own goes on a line by itself: ![A caption](figure.png) -->

## What I found
<!-- What helped and what did not? Which differences are larger than their error bars? -->

## What I would try next
"""


def register(commands: Any) -> None:
    """Add the command."""
    parser = commands.add_parser("poster", help="make an A1 poster from a journal of experiments")
    parser.add_argument(
        "journal", type=Path, metavar="JOURNAL", help="the journal, such as journal.jsonl"
    )
    parser.add_argument(
        "--text",
        type=Path,
        metavar="FILE",
        help="your words, in Markdown (default: poster.md beside the journal, started if absent)",
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FILE",
        help="a PDF, or a PNG or SVG picture (default: poster.pdf beside the journal)",
    )
    parser.add_argument(
        "--encoding", help="the encoding of your text, if it is not Unicode, such as cp1250"
    )
    parser.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> None:
    from fslib._core.files import write_text
    from fslib.challenge import Journal
    from fslib.reports import make_poster

    journal, text = Journal(args.journal), args.text or args.journal.parent / "poster.md"
    if args.text is None and not text.exists() and len(journal):
        write_text(text, _TEMPLATE)
        print(f"Started {text}. Write your text there, and run this again.")
    output = make_poster(
        journal,
        args.output or args.journal.parent / "poster.pdf",
        text=text,
        encoding=args.encoding,
    )
    print(f"Wrote {output}.")
