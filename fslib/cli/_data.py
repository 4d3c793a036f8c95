"""``fslib data list`` and ``fslib data fetch``."""

import argparse
import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from fslib.errors import InputError


def register(commands: Any) -> None:
    """Add the command and its two actions."""
    data = commands.add_parser("data", help="show and download data sets")
    actions = data.add_subparsers(title="actions", metavar="ACTION", required=True)

    parser = actions.add_parser("list", help="show the data sets, and which originals are here")
    parser.add_argument("--data", type=Path, metavar="DIR", help="also look in this data folder")
    parser.add_argument("--json", action="store_true", help="print JSON, with credit and licence")
    parser.set_defaults(run=_list)

    parser = actions.add_parser("fetch", help="download originals and verify their checksums")
    parser.add_argument("names", nargs="*", metavar="NAME", help="a name from 'fslib data list'")
    parser.add_argument("--all", action="store_true", help="every data set (about 135 MB)")
    parser.add_argument(
        "--data", type=Path, metavar="DIR", help="the folder to download into (default: the cache)"
    )
    parser.add_argument(
        "--mirror", metavar="URL", help="download from URL/NAME/FILE (default: $FSLIB_MIRROR)"
    )
    parser.set_defaults(run=_fetch)


def _list(args: argparse.Namespace) -> None:
    from fslib.datasets import catalogue

    listings = catalogue(args.data)
    if args.json:
        print(json.dumps([asdict(listing) for listing in listings], indent=2))
        return
    width = max(len(listing.name) for listing in listings)
    print(f"{'Name':<{width}}  Features  Original    Task")
    for one in listings:
        size = f"{one.n_features:,}" if one.n_features else ""
        print(f"{one.name:<{width}}  {size:>8}  {one.original:<10}  {one.title}")
    print()
    for one in listings:
        if one.original == "incomplete":
            print(one.detail)
    print("Without its original, a data set loads as a generated replica.")
    print("To download an original: fslib data fetch NAME, or --all for all of them")


def _fetch(args: argparse.Namespace) -> int:
    from fslib.datasets import catalogue, fetch

    names = [name.lower() for name in args.names]
    if args.all:
        names += [listing.name for listing in catalogue() if listing.original != "none"]
    if not names:
        raise InputError("Name a data set from 'fslib data list', or give --all.")
    status = 0
    for name in dict.fromkeys(names):
        try:
            folder = fetch(name, folder=args.data, mirror=args.mirror, progress=sys.stderr.isatty())
        except InputError as error:  # go on with the other sets
            print(f"fslib: {error}", file=sys.stderr)
            status = 2
        else:
            (about,) = catalogue(args.data, names=[name])
            print(f"{name.upper()} is in {folder}.")
            print(f"  {about.credit}\n  Cite: {about.citation}\n  Licence: {about.licence}")
    return status
