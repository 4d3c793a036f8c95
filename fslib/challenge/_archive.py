"""Find an entry's files in a zip, within limits and without unpacking it to disk."""

import io
import os
import re
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import BinaryIO

from fslib._core.files import write_bytes
from fslib._core.reading.archives import File, Limits, list_zip
from fslib.errors import InputError

MAX_ZIP_BYTES = 20 * 2**20
MAX_MEMBERS = 200
_LIMITS = Limits(MAX_MEMBERS, total_bytes=20 * 2**20, advice="Leave the data out.")
MANIFEST = "fslib.json"
NAME = r"[a-z0-9][a-z0-9_-]*"

# Browsers and file managers add " (1)" or " copy" to a name, and Notepad adds ".txt".
# A file such as "gisette_feat.txt" can only mean "gisette.feat".
_FILE = re.compile(r"(.*?)(?: \(\d+\)|(?: -)? copy(?: \d+)?)?[._](resu|conf|feat)(?:\.txt|\.csv)?")
_SELECTION = re.compile(rf"({NAME}?)(?: \(\d+\)|(?: -)? copy(?: \d+)?)?\.select(?:\.txt|\.csv)?")
_STEMS = {
    "resu": rf"{NAME}_(train|valid|test)",
    "conf": rf"{NAME}_(train|valid|test)",
    "feat": NAME,
}

Source = str | os.PathLike[str] | BinaryIO


def list_members(source: Source) -> tuple[str, list[File]]:
    """Return what messages call the zip, and its files."""
    title, raw = _read_zip(source)
    if b"PK" not in raw:
        raise InputError(
            f"{title} is not a zip file. An entry is a zip that holds the .resu files, even if "
            "there is only one. Entry.write makes such a zip."
        )
    return title, list_zip(raw, title, _LIMITS)


def read_members(
    title: str, files: list[File], *, predictions: bool
) -> dict[str, tuple[str, bytes]]:
    """Map the standard names of the manifest and the predictions to their places and bytes."""
    wanted = [file for file in files if predictions or file.path.name.lower() == MANIFEST]
    found = _find(title, wanted)
    if predictions and not any(name.endswith(".resu") for name in found) and not selections(files):
        held = ", ".join(str(file.path) for file in files[:6]) or "nothing"
        raise InputError(
            f"{title} has no file like NAME_test.resu or NAME_valid.resu, where NAME is the data "
            f"set's name. The predictions must be in such a file. It holds: {held}."
        )
    return {name: (f"{title}: {file.path}", file.read()) for name, file in found.items()}


def selections(files: list[File]) -> dict[str, list[File]]:
    """Return the files that may hold each data set's selection."""
    found: dict[str, list[File]] = {}
    for file in files:
        if match := _SELECTION.fullmatch(file.path.name.lower().strip()):
            found.setdefault(match[1], []).append(file)
    return found


def write_members(target: Source, members: Mapping[str, str | bytes]) -> None:
    """Write a flat zip. The same members give the same bytes, and so the same hash."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in sorted(members.items()):
            info = zipfile.ZipInfo(name)
            info.create_system, info.external_attr = 3, 0o100644 << 16
            archive.writestr(info, text, zipfile.ZIP_DEFLATED)
    if isinstance(target, str | os.PathLike):
        write_bytes(target, buffer.getvalue())
    else:
        target.write(buffer.getvalue())


def _read_zip(source: Source) -> tuple[str, bytes]:
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        if not path.is_file():
            cause = "is a folder: zip it first" if path.is_dir() else "does not exist"
            raise InputError(f"{path} {cause}.")
        with path.open("rb") as file:
            title, raw = path.name, file.read(MAX_ZIP_BYTES + 1)
    else:
        name = getattr(source, "name", None)
        title = Path(name).name if isinstance(name, str) else "The entry"
        raw = source.read(MAX_ZIP_BYTES + 1)
    if len(raw) > MAX_ZIP_BYTES:
        raise InputError(f"{title} is larger than {MAX_ZIP_BYTES >> 20} MB. Leave the data out.")
    if raw.count(b"PK\x01\x02") > MAX_MEMBERS:  # each member's mark in the table of contents
        raise InputError(f"{title} holds more than {MAX_MEMBERS} files. Zip the results alone.")
    return title, raw


def _find(title: str, files: list[File]) -> dict[str, File]:
    found: dict[str, File] = {}
    for file in files:
        name = _standard_name(title, str(file.path))
        if name in found:
            raise InputError(
                f"{title} has two candidates for {name}: {found[name].path} and {file.path}. "
                "Keep one."
            )
        if name:
            found[name] = file
    return found


def _standard_name(title: str, filename: str) -> str | None:
    """Return a member's name in the 2003 format, or ``None`` if it is no part of the entry."""
    name = filename.lower().strip().rpartition("/")[2]
    if name.startswith("."):
        return None
    if name == MANIFEST:
        return name
    if not (match := _FILE.fullmatch(name)):
        return None
    stem, kind = match.groups()
    stem = re.sub(r"_val(idation)?$", "_valid", stem)
    if kind == "feat":
        stem = re.sub(r"_(train|valid|test)$", "", stem)
    if re.fullmatch(_STEMS[kind], stem):
        return f"{stem}.{kind}"
    if kind == "conf":  # some program's settings
        return None
    example = "NAME.feat" if kind == "feat" else "NAME_test.resu"
    raise InputError(
        f"{title}: {filename} does not say what it is for. Call it {example}, where NAME is the "
        "data set's name."
    )
