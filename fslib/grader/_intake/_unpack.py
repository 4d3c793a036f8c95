"""Turning the files as they were sent into the files that are graded."""

import io
import re
import zipfile
from collections.abc import Iterable
from itertools import count
from pathlib import PurePosixPath

from fslib.errors import InputError
from fslib.grader._intake._files import safe_path, too_much, zip_contents
from fslib.grader._intake._submission import ENTRY, RECEIPT, TIMESTAMP, is_notebook, is_results

Files = dict[PurePosixPath, bytes]

_ENTRY_PART = re.compile(r".*\.(resu|conf|feat|select)(\.txt|\.csv)?|fslib\.json", re.IGNORECASE)
# Canvas calls a second upload helpers-1.py, and a browser calls a second download helpers (1).py.
_NUMBERED = re.compile(r"(?P<stem>.+?)(?:-| ?\()(?P<number>\d{1,2})\)?(?P<suffix>\.\w+)")


def storable(files: Iterable[tuple[PurePosixPath, bytes]]) -> Files:
    """Give files safe names that differ even where case is ignored. The first keeps its name."""
    stored: Files = {}
    names, folders = set[str](), set[str]()
    for path, raw in files:
        path = wanted = safe_path(path)
        for number in count(2):
            key, parents = str(path).casefold(), {str(p).casefold() for p in path.parents}
            if key not in names and key not in folders and not parents & names:
                break
            path = f"other-{number}" / wanted
        names.add(key)
        folders |= parents
        stored[path] = raw
    return stored


def unpack(originals: Files) -> tuple[Files, list[str], list[str]]:
    """Open zipped hand-ins and zip loose predictions. Return the files, notes and flags."""
    files, notes, flags = [], [], []
    for path, raw in originals.items():
        members = zip_contents(raw, path.name) if path.suffix.lower() == ".zip" else None
        names = [member.path.name for member in members or []]
        if not members or not any(is_notebook(name) or name.endswith(".zip") for name in names):
            files.append((path, raw))
        elif problem := too_much(members):
            flags.append(f"{path.name} was not unpacked: {problem}.")
        else:
            notes.append(f"{path.name} was unpacked.")
            inside = []
            for member in members:
                if member.path.match("data/*.npz"):  # the released data, which the grader supplies
                    continue
                try:
                    inside.append((member.path, member.read()))
                except InputError as error:
                    flags.append(f"A file was left out. {error}")
            files += _lifted(inside)
    files = [file for file in _lifted(files) if file[0].name.lower() not in (TIMESTAMP, RECEIPT)]
    has_entry = any(path.name.lower() == ENTRY for path, _ in files)
    if not has_entry and any(is_results(path.name) for path, _ in files):
        parts = [file for file in files if _ENTRY_PART.fullmatch(file[0].name)]
        files = [file for file in files if not _ENTRY_PART.fullmatch(file[0].name)]
        files.append((PurePosixPath(ENTRY), _zipped(storable(parts))))
        notes.append(f"The loose files of the entry were packed into {ENTRY}.")
    stored = storable(files)
    for plain, numbered in _renumbered(stored).items():
        stored[plain] = stored[numbered]
        notes.append(f"{numbered} was also saved as {plain.name}, the name that the code uses.")
    return storable(stored.items()), notes, flags[:10]


def _renumbered(files: Files) -> dict[PurePosixPath, PurePosixPath]:
    """Map each missing file that the code asks for to its numbered copy, the latest of several."""
    code = [raw for path, raw in files.items() if is_notebook(path.name) or path.suffix == ".py"]
    matches = [(path, found) for path in files if (found := _NUMBERED.fullmatch(path.name))]
    copies = {}
    for path, found in sorted(matches, key=lambda pair: int(pair[1]["number"])):
        plain = path.with_name(found["stem"] + found["suffix"])
        if plain in files or plain.suffix.lower() in (".ipynb", ".zip"):
            continue
        asked_for = (plain.stem if plain.suffix == ".py" else plain.name).encode()
        if any(asked_for in raw for raw in code):
            copies[plain] = path
    return copies


def _lifted(files: list[tuple[PurePosixPath, bytes]]) -> list[tuple[PurePosixPath, bytes]]:
    """Drop the folders that hold all the files."""
    while len({path.parts[0] for path, _ in files}) == 1 and all(p.parts[1:] for p, _ in files):
        files = [(PurePosixPath(*path.parts[1:]), raw) for path, raw in files]
    return files


def _zipped(files: Files) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, raw in sorted(files.items()):  # without a date, so the hash stays the same
            archive.writestr(zipfile.ZipInfo(str(path)), raw, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
