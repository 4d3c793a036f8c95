"""Recognise a homework's solutions and hidden tests in any file, whatever it is called."""

import html
import io
import json
import re
import string
import tarfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from fslib._core.reading.archives import MEGABYTE, Limits, decompress, list_zip
from fslib.errors import InputError
from fslib.grader._release._master import Versions, by_id, cell_id, role

_NOT_KEPT = bytes(set(range(256)) - set((string.ascii_letters + string.digits + "=").encode()))
_MOST = 1000 * MEGABYTE
_LIMITS = Limits(total_bytes=_MOST, file_bytes=_MOST)
_DEEPEST = 4
LEFT_BY_A_RUN = "which running the solution leaves behind"
# A line with fewer letters and digits than this could stand in anybody's file.
_TELLING = 10
_DEFINITION = r"\bdef\s+(\w{3,})\s*\("
_NAMED_AS_SOLVED = re.compile(r"(?<![a-z])(solutions?|solved|answer.?key)(?![a-z])")
_PICTURES_OF_TEXT = (".pdf", ".ps", ".png", ".jpg", ".jpeg")


def _squeezed(text: str | bytes) -> bytes:
    """Keep only letters, digits and ``=``, which survive any export, quoting and encoding."""
    raw = text.encode("ascii", "ignore") if isinstance(text, str) else text
    return raw.translate(None, _NOT_KEPT)


def _readings(raw: bytes) -> list[bytes]:
    """Return a file's text as it stands, without JSON's escapes, and without HTML's tags."""
    raw = raw.replace(b"\0", b"")  # UTF-16
    texts = [raw]
    if b"\\n" in raw:
        texts.append(re.sub(rb"\\(?:[nrt\\]|u[0-9a-fA-F]{4})", b"", raw))
    if b"</" in raw:
        texts.append(html.unescape(re.sub(rb"<[^<>]*>", b"", raw).decode("latin-1")).encode())
    return list(map(_squeezed, texts))


def _members(raw: bytes, name: str) -> Iterator[tuple[str, bytes]]:
    """Unpack one level of an archive or a compressed file, told by its first bytes."""
    if raw.startswith(b"PK\x03\x04"):
        for file in list_zip(raw, name, _LIMITS):
            if file.path.suffix != ".npy":  # an array holds no code, and may be large
                yield str(file.path), file.read()
    elif raw[257:262] == b"ustar":
        with tarfile.open(fileobj=io.BytesIO(raw)) as archive:
            for member in archive:
                if member.isfile() and (content := archive.extractfile(member)):
                    yield member.name, content.read()
    elif (unpacked := decompress(raw, name, _MOST)) is not raw:
        yield PurePosixPath(name).stem, unpacked


def _is_journal(name: str, raw: bytes) -> bool:
    try:
        first = json.loads(raw[:100_000].split(b"\n")[0]) if name.endswith(".jsonl") else None
    except ValueError:
        first = None
    return name.endswith("journal.jsonl") or (isinstance(first, dict) and "format" in first)


class _Secret(NamedTuple):
    """What the release removes from one cell."""

    what: str
    lines: frozenset[bytes]
    whole: bytes

    def is_in(self, text: bytes) -> bool:
        found = [line for line in self.lines if line in text]
        if any(line.startswith(b"assert") and len(line) >= 2 * _TELLING for line in found):
            return True
        if found and 2 * sum(map(len, found)) >= sum(map(len, self.lines)):
            return True
        return bool(self.whole) and self.whole in text


class Secrets:
    """All that the release removes from a homework's notebooks.

    Parameters
    ----------
    notebooks : dict
        Each notebook's `Versions`, by its name.
    markers : list of pairs
        The markers that begin and end each kind of secret region.
    """

    def __init__(self, notebooks: dict[str, Versions], markers: Sequence[tuple[str, str]]) -> None:
        self._names, self._markers = [name.lower() for name in notebooks], markers
        shown = [cell["source"] for each in notebooks.values() for cell in each.release["cells"]]
        self._public = _squeezed("".join(shown))
        self._secrets: list[_Secret] = []
        self._asked = set[str]()
        for versions in notebooks.values():
            released = by_id(versions.release)
            for cell in versions.solution["cells"]:
                marks, key = role(cell), cell_id(cell)
                if key in released and cell["source"] == released[key]["source"]:
                    continue
                kind = "hidden tests" if marks.get("grade") else "mark scheme"
                kind = "solution" if marks.get("solution") else kind
                if marks.get("solution"):
                    self._asked.update(re.findall(r"(?m)^" + _DEFINITION, cell["source"]))
                if key or any(begin in cell["source"] for begin, _ in markers):
                    what = f"the {kind} of cell {key}" if key else "a hidden part of a cell"
                    self._secrets.append(self._secret(what, cell["source"].split("\n")))

    def _secret(self, what: str, lines: Iterable[str]) -> _Secret:
        lines = [x for x in lines if not any(m in x for pair in self._markers for m in pair)]
        own = [_squeezed(x) for x in lines if not re.match(r"\s*(import|from \S+ import) ", x)]
        whole = _squeezed("".join(lines))
        return _Secret(
            what, frozenset(filter(self._is_telling, own)), whole * self._is_telling(whole)
        )

    def _is_telling(self, text: bytes) -> bool:
        letters = len(text.translate(None, string.digits.encode()))
        return len(text) >= _TELLING and letters >= 4 and text not in self._public

    def found_in(self, name: str, raw: bytes, depth: int = 0) -> str:
        """Say why a file must not reach the students, or return an empty string."""
        if reason := self._by_name(name, raw) or self._by_text(name, raw):
            return reason
        try:
            for inner, content in _members(raw, name):
                if depth == _DEEPEST:
                    return "it holds too many archives within archives to be checked"
                if reason := self.found_in(inner, content, depth + 1):
                    return f"it holds {inner}, and {reason}"
        except (InputError, tarfile.TarError):
            return "it is an archive that cannot be opened, so it could not be checked"
        return ""

    def _by_name(self, name: str, raw: bytes) -> str:
        path = PurePosixPath(name.lower())
        if path.suffix in (".resu", ".select") or path.name.endswith("entry.zip"):
            return f"it is an entry, {LEFT_BY_A_RUN}"
        if _is_journal(path.name, raw):
            return f"it is a journal, {LEFT_BY_A_RUN}"
        is_text = path.suffix in (".py", ".ipynb", ".html", ".md", ".tex", ".docx")
        is_picture = path.suffix in _PICTURES_OF_TEXT
        is_suspect = _squeezed(PurePosixPath(name).name) not in self._public  # or it is cited
        if is_suspect and (is_text or is_picture) and _NAMED_AS_SOLVED.search(str(path)):
            return "its name says that it is a solution"
        if is_suspect and path.suffix == ".pdf" and path.name.startswith(tuple(self._names)):
            return "it may be an export of the source notebook, and a PDF cannot be checked"
        if path.suffix in (".7z", ".rar", ".zst"):
            return "it is an archive that cannot be opened, so it could not be checked"
        return ""

    def _by_text(self, name: str, raw: bytes) -> str:
        for text in _readings(raw):
            for secret in self._secrets:
                if secret.is_in(text):
                    return f"it holds {secret.what}"
            for begin, end in self._markers:
                if all(_squeezed(m) and _squeezed(m) in text for m in (begin, end)):
                    return f"it holds a region that begins with {begin}"
        if ".ipynb" in name:  # a scratch notebook may solve a question in other words
            defined = re.findall(_DEFINITION, raw.decode("utf-8", "replace").replace("\\n", "\n"))
            for function in sorted(self._asked.intersection(defined)):
                return f"it defines {function}, which the students are asked to write"
        return ""
