"""Check an uploaded zip. Nothing in it that could be meant to count is passed over in silence."""

import hashlib
import io
import re
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import PurePosixPath

from fslib.challenge import Entry
from fslib.errors import InputError
from fslib.server._challenge._challenge import Challenge
from fslib.server._challenge._hidden import Measure
from fslib.server._errors import FaultyEntry

_PART_OF_AN_ENTRY = re.compile(r".*[._](resu|conf|feat|select)(\.txt|\.csv)?")
_COLUMN_OF_NUMBERS = re.compile(
    r"|\.(txt|csv|tsv|dat|xlsx?|npy|out|labels?|(res|feat|sel|pred)\w*)"
)
_NOTES = re.compile(r"read_?me|notes?|licen[cs]e|requirements|timestamp")


@dataclass(frozen=True)
class Upload:
    """A zip, and what it holds for one challenge."""

    name: str
    content: bytes
    measures: dict[str, Measure] = field(default_factory=dict)
    #: For each selection, the number of features in it.
    selections: dict[str, int] = field(default_factory=dict)

    @property
    def sha256(self) -> str:
        """The digest of the zip."""
        return hashlib.sha256(self.content).hexdigest()


def check_upload(challenge: Challenge, content: bytes, name: str) -> Upload:
    """Read and measure a new upload, or raise `FaultyEntry`. No classifier is trained."""
    base = "".join(filter(str.isprintable, re.split(r"[/\\]", name)[-1])).strip()
    source = io.BytesIO(content)
    source.name = name = base[-80:] or "entry.zip"
    try:
        entry = Entry.read(source)
        _refuse_other_data_sets(challenge, entry, name)
        _refuse_unread_files(challenge, content, name)
        measures = {key: s.measure(entry) for key, s in challenge.sets.items() if key in entry}
        selections = {key: _count(challenge, entry, key) for key in _selected(challenge, entry)}
        if not measures and not selections:
            raise InputError(f"{name} has none of the files that {challenge.name} asks for.")
    except InputError as error:
        cause = str(error)[:700].encode(errors="replace").decode()
        raise FaultyEntry(cause, challenge.name, challenge.needs()) from None
    return Upload(name, content, measures, selections)


def measure_again(challenge: Challenge, content: bytes) -> Upload:
    """Measure all that can be read of an entry that is already stored."""
    upload, entry = Upload("", content), Entry()
    with suppress(InputError):
        entry = Entry.read(io.BytesIO(content))
    for key, data in challenge.sets.items():
        with suppress(InputError):
            upload.measures[key] = data.measure(entry)
    for key in _selected(challenge, entry):
        with suppress(InputError):
            upload.selections[key] = _count(challenge, entry, key)
    return upload


def _selected(challenge: Challenge, entry: Entry) -> list[str]:
    return [key for key in challenge.selections if key in entry.selected]


def _count(challenge: Challenge, entry: Entry, key: str) -> int:
    return len(entry.selection(challenge.data[key].task, challenge.selections[key]))


def _listed(names: Iterable[str]) -> str:
    return ", ".join(names).upper()[:200]


def _refuse_other_data_sets(challenge: Challenge, entry: Entry, title: str) -> None:
    held = dict.fromkeys([*entry, *entry.selected])
    if not (others := [key for key in held if key not in challenge.released]):
        return
    found = f"{title} has files for {_listed(others)}, but {challenge.name} asks for"
    if near := get_close_matches(others[0], challenge.data.keys() - held.keys(), 1, cutoff=0.75):
        ending = "_test.resu" if others[0] in entry else ".select"
        advice = (
            f"Rename the files that begin with {others[0][:64]}, so that they begin with "
            f"{near[0]}, as in {near[0]}{ending}."
        )
    else:
        advice = "If this is the entry of another homework, upload it there. If not, remove them."
    raise InputError(f"{found} {_listed(challenge.data)}. {advice}")


def _refuse_unread_files(challenge: Challenge, content: bytes, title: str) -> None:
    """Refuse a file that may hold predictions or features under a name that is not read."""
    for member in zipfile.ZipFile(io.BytesIO(content)).namelist():
        path = PurePosixPath(member.replace("\\", "/").lower().strip())
        if member.endswith(("/", "\\")) or path.name.startswith("."):
            continue
        is_read = _PART_OF_AN_ENTRY.fullmatch(path.name)
        if is_read or _NOTES.fullmatch(path.stem) or not _COLUMN_OF_NUMBERS.fullmatch(path.suffix):
            continue
        raise InputError(
            f"{title}: {member[-80:]} would not be read under that name. Rename it to "
            f"{_name_needed(challenge, path.name)}. If it is no part of your entry, remove it."
        )


def _name_needed(challenge: Challenge, file: str) -> str:
    word = re.split(r"[\W_]", file)[0]
    near = [key for key in challenge.data if key in file] or get_close_matches(word, challenge.data)
    key = near[0] if near else next(iter(challenge.data))
    choices = []
    if key in challenge.sets and not re.search("feat|sel", file):
        split = "valid" if "val" in file else "train" if "train" in file else "test"
        choices.append(f"{key}_{split}.resu if it holds the predictions for {key.upper()}")
    if key in challenge.selections:
        choices.append(f"{key}.select if it holds your selection")
    if key in challenge.sets and re.search("feat|sel", file):
        choices.append(f"{key}.feat if it lists the features that your model uses")
    return ", or to ".join(choices)
