"""``fslib submit``: upload an entry to the class's website."""

import argparse
import getpass
import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fslib.errors import InputError


def register(commands: Any) -> None:
    """Add ``submit``."""
    parser = commands.add_parser(
        "submit",
        help="upload an entry to the class's challenge website",
        description="Upload an entry, and print its BER on the public part of the test set. "
        "Sending the same file again is harmless.",
    )
    parser.add_argument("entry", type=Path, metavar="ENTRY.zip", help="the entry, a zip file")
    parser.add_argument("--url", help="the website's address (default: $FSLIB_URL)")
    parser.add_argument(
        "--token",
        help="your token. On a shared machine it is safer to set $FSLIB_TOKEN, or to be asked",
    )
    parser.add_argument(
        "--homework", metavar="NAME", help="needed if the entry fits several challenges"
    )
    parser.add_argument("--final", action="store_true", help="mark it as the entry to be graded")
    parser.add_argument("--json", action="store_true", help="print the receipt as JSON")
    parser.add_argument(
        "--allow-http", action="store_true", help="send the token unencrypted to another machine"
    )
    parser.set_defaults(run=_run)


def _token(args: argparse.Namespace) -> str:
    if token := args.token or os.environ.get("FSLIB_TOKEN"):
        return token
    try:
        if sys.stdin and sys.stdin.isatty():
            return getpass.getpass("Your token: ")
    except EOFError:
        pass
    raise InputError("Your token is needed. Set FSLIB_TOKEN, or give --token.")


def _run(args: argparse.Namespace) -> None:
    from fslib.server import submit

    if not (url := args.url or os.environ.get("FSLIB_URL")):
        raise InputError("The website's address is needed. Give --url, or set FSLIB_URL.")
    options = {"homework": args.homework, "final": args.final, "allow_http": args.allow_http}
    receipt = submit(args.entry, url, _token(args), **options)
    if args.json:
        return print(json.dumps(receipt, indent=1))
    print("\n".join(_receipt_lines(receipt)))


def _receipt_lines(receipt: dict[str, Any]) -> Iterator[str]:
    state = "was saved before" if receipt["repeated"] else "is saved"
    public = " On the public part:" if receipt["answers"] else ""
    yield f"Entry {receipt['number']} of {receipt['homework']} {state}.{public}"
    width, is_hidden = max(map(len, receipt["answers"]), default=0), False
    for name, answer in receipt["answers"].items():
        shown = "BER"
        if receipt["ladder"] and not answer["improved"]:
            shown, is_hidden = "no clear gain, best stays", True
        used = f"{answer['n_features']:,} features ({100 * answer['feature_fraction']:.3g}%)"
        valid = "" if answer["valid_ber"] is None else f", validation BER {answer['valid_ber']:.1%}"
        yield f"  {name.upper():{width}}  {shown} {answer['ber']:.1%}, {used}{valid}"
    if is_hidden:
        yield '"No clear gain" can mean nearly as good as your best, or far worse.'
    for name, size in receipt["selections"].items():
        yield f"Its selection for {name.upper()} has {size:,} features. Its score comes later."
    for key, what in (("missing", "predictions"), ("missing_selections", "selection")):
        if receipt[key]:
            yield f"It has no {what} for {', '.join(receipt[key]).upper()}."
    if receipt["final"]:
        yield "It is your final entry."
    elif receipt["final_number"]:
        yield f"It is not final: entry {receipt['final_number']} is your final entry."
    else:
        yield "You have marked no entry final, so the one that you hand in is graded."
    if receipt["obstacle"]:
        yield receipt["obstacle"]
        return
    if not receipt["final"]:
        yield "To have this one graded, send it again with --final."
    yield f"Uploads left today: {receipt['uploads_left']}."
