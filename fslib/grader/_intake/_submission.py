"""Finding the notebooks, the entry and the time in the folder of one hand-in."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from fslib._core.files import decode_text
from fslib._core.reading.archives import list_zip
from fslib.errors import InputError
from fslib.grader._course._times import parse_time, parse_timestamp
from fslib.grader._intake._choosing import (
    MOST_CANDIDATES,
    choose_notebook,
    preference,
    sort_by_release,
)
from fslib.grader._intake._files import LIMITS, open_files, too_much
from fslib.grader._intake._notebook import Unreadable, cells_of, mapping, parse_file, text_of

TIMESTAMP = "timestamp.txt"
RECEIPT = ".collected.json"  # what `collect` has to say about the hand-in
ENTRY = "entry.zip"
_OUR_FILES = (TIMESTAMP, RECEIPT, "submission_secret.txt")  # the last is nbgrader's
_NOTEBOOK = re.compile(r".*\.ipynb(\W.*)?", re.IGNORECASE)  # mail and browsers add ".txt"
_RESULTS = re.compile(r".*\.(resu|select)(\.txt|\.csv)?", re.IGNORECASE)


@dataclass
class Submission:
    """One hand-in, ready to grade.

    ``notebooks`` are repaired, and keyed by their names in the release. Where there is none,
    ``problem`` says why, unless only an entry was handed in. ``notes`` say what was repaired and
    ``flags`` why a person should look.
    """

    notebooks: dict[str, dict[str, Any]] = field(default_factory=dict)
    notebook_file: Path | None = None
    entry_file: Path | None = None
    extras: list[Path] = field(default_factory=list)
    problem: str = ""
    notes: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    timestamp: datetime | None = None
    #: Where ``timestamp`` is unknown: a time by which the hand-in had certainly arrived.
    latest: datetime | None = None
    #: The ``timestamp`` and ``latest`` of the entry, if it came at another time than the rest.
    entry_times: tuple[datetime | None, datetime | None] | None = None


def is_notebook(name: str) -> bool:
    """Decide from its name whether a file is a notebook."""
    return bool(_NOTEBOOK.fullmatch(name))


def is_results(name: str) -> bool:
    """Decide from its name whether a file holds an entry's predictions, or its selection."""
    return bool(_RESULTS.fullmatch(name))


def read_submission(
    folder: Path, releases: Mapping[str, dict[str, Any]], *, zones: Sequence[str] = ()
) -> Submission:
    """Read a hand-in and repair its notebooks. Nothing is written, and no link is followed.

    ``releases`` are the released notebooks by name, and ``zones`` are the time zones that an
    abbreviation in ``timestamp.txt`` may stand for.
    """
    submission = Submission()
    if not folder.is_dir():
        return submission
    paths = _usable_files(folder, submission)
    own = [folder / name for name in _OUR_FILES]
    if folder / TIMESTAMP in paths:
        _read_timestamp(folder / TIMESTAMP, submission, zones)
    if folder / RECEIPT in paths:
        receipt = read_receipt(folder)
        submission.notes += receipt["notes"]
        submission.flags += receipt["flags"]
        with suppress(InputError):
            submission.latest = parse_time(receipt.get("latest"), "UTC")
        with suppress(InputError):
            time, latest = receipt.get("entry_time"), parse_time(receipt.get("entry_latest"), "UTC")
            submission.entry_times = (parse_time(time, "UTC") if time else None), latest
    paths = [path for path in paths if path not in own]
    notebooks = [path for path in paths if is_notebook(path.name)]
    if len(notebooks) < len(releases):
        notebooks += [path for path in paths if path not in notebooks and _holds_cells(path)]
    entries = [p for p in paths if p not in notebooks and is_entry(p.name, p.read_bytes)]
    submission.extras = [path for path in paths if path not in notebooks + entries]
    if entries:
        entries.sort(key=lambda path: preference(path, ENTRY))
        submission.entry_file = entries[0]
        if len({path.read_bytes() for path in entries[:MOST_CANDIDATES]}) > 1:
            submission.flags.append(f"Of several entries, {entries[0].name} was taken.")
    if notebooks:
        _read_notebooks(notebooks, releases, submission)
    elif not entries and not submission.problem:
        held = ", ".join(path.name for path in paths[:5])
        submission.problem = f"there is no notebook, only {held}" if held else "it holds no file"
    return submission


def _usable_files(folder: Path, submission: Submission) -> list[Path]:
    if folder.is_symlink():
        submission.problem = "the hand-in's folder is a link, and those are not followed"
        return []
    try:
        with open_files(folder) as files:
            submission.problem = too_much(files)
    except InputError as error:
        submission.problem = str(error)
    if submission.problem:
        return []
    refused = [file for file in files if file.problem]
    submission.flags += [f"{file.path} was left out: {file.problem}." for file in refused[:5]]
    return [file.location for file in files if file.location and not file.problem]


def read_receipt(folder: Path) -> dict[str, Any]:
    """Read what `collect` left in a folder. Its ``notes`` and ``flags`` are lists of text."""
    try:
        receipt = mapping(json.loads((folder / RECEIPT).read_bytes()))
    except (OSError, ValueError, RecursionError):
        receipt = {}
    for key in ("notes", "flags"):
        texts = receipt.get(key)
        receipt[key] = [text_of(text) for text in texts[:20]] if isinstance(texts, list) else []
    return receipt


def _read_timestamp(path: Path, submission: Submission, zones: Sequence[str]) -> None:
    try:
        submission.timestamp = parse_timestamp(decode_text(path.read_bytes()[:200]), zones)
    except (InputError, OSError) as error:
        submission.flags.append(f"Lateness is unknown: in {TIMESTAMP}, {error}.")


def _holds_cells(path: Path) -> bool:
    if path.suffix.lower() not in ("", ".json", ".txt"):
        return False
    try:
        return bool(cells_of(parse_file(path)[0]))
    except Unreadable:
        return False


def is_entry(name: str, read: Callable[[], bytes]) -> bool:
    """Go by the content, but let a damaged entry.zip through, so that its fault is reported."""
    if name.lower() == ENTRY:
        return True
    if ".zip" not in name.lower():
        return False
    try:
        members = list_zip(read(), name, LIMITS)
    except (InputError, OSError):
        return "entry" in name.lower()
    return any(is_results(member.path.name) for member in members)


def _read_notebooks(
    paths: list[Path], releases: Mapping[str, dict[str, Any]], submission: Submission
) -> None:
    """Choose and repair a file for each released notebook. One that fails costs only itself."""
    groups, absent = sort_by_release(paths, releases), []
    for name, release in releases.items():
        if name not in groups:
            absent.append(f"{name}.ipynb was not handed in")
            continue
        choice = choose_notebook(groups[name], f"{name}.ipynb", release)
        if choice.notebook is None:
            absent.append(choice.problem)
            continue
        submission.notebooks[name] = choice.notebook
        submission.notebook_file = submission.notebook_file or choice.file
        prefix = f"{name}.ipynb: " if len(releases) > 1 else ""
        submission.notes += [prefix + note for note in choice.notes]
        submission.flags += [prefix + flag for flag in choice.flags]
    if absent and (strays := groups.get(None)):
        names = ", ".join(path.name for path in strays[:5])
        absent.append(f"no released notebook fits {names}")
    if not submission.notebooks:
        submission.problem = "; ".join(absent)
    elif absent:
        sentence = f"Not all notebooks could be graded: {'; '.join(absent)}."
        submission.notes.append(sentence)
        submission.flags.append(sentence)
