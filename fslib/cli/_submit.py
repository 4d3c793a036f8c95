"""``fslib submit``: upload an entry to the class's website."""

import argparse
import getpass
import json
import os
import sys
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
        help="default: $FSLIB_TOKEN, or else you are asked; either is safer on a shared machine",
    )
    parser.add_argument("--homework", metavar="NAME", help="needed if several challenges are open")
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
    state = "was saved before" if receipt["repeated"] else "is saved"
    print(f"Entry {receipt['number']} of {receipt['homework']} {state}. On the public part:")
    width = max(map(len, receipt["answers"]), default=0)
    for name, answer in receipt["answers"].items():
        shown = (
            "BER" if answer["improved"] or not receipt["ladder"] else "no clear gain, best stays"
        )
        used = f"{answer['n_features']:,} features ({100 * answer['feature_fraction']:.3g}%)"
        print(f"  {name.upper():{width}}  {shown} {answer['ber']:.1%}, {used}")
    if receipt["missing"]:
        print(f"It has no predictions for {', '.join(receipt['missing']).upper()}.")
    advice = "To have it graded, send it again with --final."
    print("It is your final entry." if receipt["final"] else advice)
    print(f"Uploads left today: {receipt['uploads_left']}.")
