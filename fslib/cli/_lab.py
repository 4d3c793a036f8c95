"""``fslib lab``."""

import argparse
import os
import sys
from pathlib import Path
from typing import Any

from fslib.errors import InputError


def register(commands: Any) -> None:
    """Add the command."""
    parser = commands.add_parser(
        "lab",
        help="copy the course to a working folder and open JupyterLab",
        description="Copy the lectures and the homework to DIR, never over your edits, download "
        "the real data, and open the start page in JupyterLab.",
    )
    parser.add_argument(
        "folder",
        nargs="?",
        type=Path,
        metavar="DIR",
        help="your copy of the course (default: the one that you are in, or else fslib-lab)",
    )
    parser.add_argument(
        "--copy-only", action="store_true", help="do not download, and do not start JupyterLab"
    )
    parser.add_argument("--no-browser", action="store_true", help="only print JupyterLab's address")
    parser.add_argument(
        "--port", type=int, default=8888, help="the port (default: 8888, or the next free one)"
    )
    parser.add_argument("--hub", action="store_true", help="run as a user's server on a JupyterHub")
    parser.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> None:
    from fslib.exercises import Lab, find_lab
    from fslib.grader import install_homework

    on_hub = "JUPYTERHUB_USER" in os.environ
    if args.hub and not on_hub:
        raise InputError("--hub is for JupyterHub, which runs this command when a user signs in.")
    lab = Lab(args.folder or find_lab() or (Path.home() if on_hub else Path()) / "fslib-lab")
    downloads = None if args.copy_only or on_hub else lab.download()
    try:
        lab.prepare(install_homework)
    except (InputError, OSError) as error:
        if not args.hub or not lab.folder.is_dir():
            raise
        print(f"fslib: {error}", file=sys.stderr)  # the user needs the server to mend this

    if args.hub:
        options = [*lab.jupyter_options(), "--ServerApp.default_url=/lab/tree/start.ipynb"]
        os.execv(sys.executable, [sys.executable, "-m", "jupyterhub.singleuser", *options])
    elif downloads:
        from jupyterlab.labapp import main as jupyterlab

        downloads.wait_briefly()
        options = [
            *lab.jupyter_options(),
            f"--port={args.port}",
            *(["--no-browser"] if args.no_browser else []),
            *(["--allow-root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
        ]
        jupyterlab(options)
    elif not args.copy_only:
        lab.point_to_hub()
