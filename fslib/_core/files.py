"""Read text as people save it, and write files so that a crash loses nothing."""

import hashlib
import itertools
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, cast

from fslib._core.text import decode
from fslib.errors import InputError


def decode_text(raw: bytes, encoding: str | None = None) -> str:
    r"""Return the text of `fslib._core.text.decode`, for files that hold no names.

    Examples
    --------
    >>> decode_text("1\r\n-1\r\n".encode("utf-16"))
    '1\n-1\n'
    """
    return decode(raw, encoding).text


def check_format(found: object, newest: int, source: object) -> int:
    """Return a stored file's format number, or refuse a format that this fslib cannot read.

    Examples
    --------
    >>> check_format(1, 2, "course.toml")
    1
    """
    if not isinstance(found, int | float) or not (found >= 1 and found % 1 == 0):
        raise InputError(f"{source}: 'format' must be {newest}, not {found!r}.")
    if found > newest:
        raise InputError(
            f"{source}: format {found} is newer than this fslib reads ({newest}), so a newer "
            "fslib wrote it. Upgrade fslib."
        )
    return int(found)


@contextmanager
def atomic_write(path: str | os.PathLike[str], *, private: bool = False) -> Iterator[BinaryIO]:
    """Open a binary file that replaces ``path`` only once it is complete and on disk.

    After an error, a crash or a full disk, the old file is as it was. A ``private`` file can be
    read by its owner alone, from the moment it is created.
    """
    target = Path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}.part")
    try:
        with _open_durably(draft, "wb", private, known_as=target) as file:
            yield file
        try:
            draft.replace(target)
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(target)) from error
    finally:
        draft.unlink(missing_ok=True)


def write_bytes(path: str | os.PathLike[str], content: bytes, *, private: bool = False) -> None:
    """Write a whole file with `atomic_write`."""
    with atomic_write(path, private=private) as file:
        file.write(content)


def write_text(path: str | os.PathLike[str], text: str, *, private: bool = False) -> None:
    """Write UTF-8 text with `atomic_write`."""
    write_bytes(path, text.encode(), private=private)


def append_bytes(path: str | os.PathLike[str], content: bytes, *, private: bool = False) -> None:
    """Add to the end of a file, and wait until it is on disk. Earlier bytes are not touched."""
    target = Path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    with _open_durably(target, "ab", private, known_as=target) as file:
        file.write(content)


def remove_drafts(folder: Path) -> None:
    """Delete what a killed `atomic_write` left under ``folder``. Nobody may be writing there."""
    for draft in folder.rglob(f".*.{'[0-9a-f]' * 8}.part"):
        with suppress(FileNotFoundError):
            draft.unlink()


@contextmanager
def _open_durably(path: Path, mode: str, private: bool, known_as: Path) -> Iterator[BinaryIO]:
    def opener(name: str, flags: int) -> int:
        return os.open(name, flags, 0o600 if private else 0o666)

    try:
        with open(path, mode, opener=opener) as file:
            yield cast(BinaryIO, file)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        if error.errno and error.filename in (None, str(path)):  # name the file the user knows
            raise OSError(error.errno, error.strerror, str(known_as)) from error
        raise


def file_digest(path: Path) -> str:
    """Return a file's SHA-256, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def first_free(path: Path) -> Path:
    """Return ``path``, with a number after its stem if that name is taken: ``tokens-2.csv``."""
    numbered = (path.with_stem(f"{path.stem}-{n}") for n in itertools.count(2))
    return next(each for each in itertools.chain([path], numbered) if not each.exists())
