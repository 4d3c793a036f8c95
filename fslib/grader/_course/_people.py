"""Students, and finding one from an id or a name as file names spell it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

# Letters that Unicode does not split into a plain letter and an accent.
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_GERMAN = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_LONGEST_NAME = 8  # words


@dataclass(frozen=True)
class Student:
    """A student on the roster.

    Attributes
    ----------
    id : str
        It names the student's folders.
    first_name, last_name, email : str
        A name that the roster does not split is all in ``last_name``.
    aliases : tuple of str
        The other ids that the roster gives. A platform's own numbers carry its name, as in
        ``canvas:4711``, since they could be mistaken for a student number.
    groups : tuple of str
        What the roster's column of teams says. `Teams` decides who works with whom.
    """

    id: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    aliases: tuple[str, ...] = ()
    groups: tuple[str, ...] = field(default=(), compare=False, repr=False)

    @property
    def name(self) -> str:
        """The whole name; empty if the roster gives none."""
        return f"{self.first_name} {self.last_name}".strip()


def fold(text: str) -> str:
    """Return a key under which spellings that differ only in case or encoding are equal."""
    return unicodedata.normalize("NFKC", text).replace("’", "'").strip().casefold()


def words(text: str) -> list[str]:
    """Split a text into words without case or accents.

    Examples
    --------
    >>> words("Größe_Ångström-07")
    ['grosse', 'angstrom', '07']
    """
    letters = unicodedata.normalize("NFKD", fold(text).translate(_PLAIN))
    plain = "".join(c for c in letters if not unicodedata.category(c).startswith("M"))
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFC", plain))


def squashed(text: str) -> str:
    """Return only the letters and digits of a text, without case or accents."""
    return "".join(words(text))


class People:
    """A class, in which students can be looked up by id or name.

    Each look-up returns the ids of all who fit, so that the caller sees when it is ambiguous.

    Parameters
    ----------
    students : iterable of Student
    """

    def __init__(self, students: Iterable[Student]) -> None:
        self.students = {student.id: student for student in students}
        self._ids = {fold(key): key for key in self.students}
        self._aliases: dict[str, set[str]] = defaultdict(set)
        self._loose_ids: dict[str, set[str]] = defaultdict(set)
        self._names: dict[str, set[str]] = defaultdict(set)
        for student in self.students.values():
            for alias in filter(None, (student.id, student.email, *student.aliases)):
                self._aliases[fold(alias)].add(student.id)
                if ":" not in alias:
                    for form in (alias, alias.partition("@")[0]):
                        self._loose_ids[_loose(squashed(form))].add(student.id)
            name = fold(student.name)
            for spelling in (name, name.translate(_GERMAN), re.sub(r"[^\x00-\x7f]", "", name)):
                parts = words(spelling)
                for turn in range(len(parts)):  # the family name first or last
                    self._names["".join(parts[turn:] + parts[:turn])].add(student.id)

    def with_id(self, text: str, *, loose: bool = True) -> set[str]:
        """Find students by id, alias or email, or the part of an email before the @.

        Case and lost leading zeros never matter, and punctuation only if not ``loose``.
        """
        key = fold(text)
        if key in self._ids:
            return {self._ids[key]}
        if key in self._aliases or ":" in key or "@" in key:
            return set(self._aliases.get(key, ()))
        found = self._loose_ids.get(_loose(squashed(key)), set())
        if loose or key.isdigit():
            return set(found)
        return {id_ for id_ in found if fold(self.students[id_].email).startswith(f"{key}@")}

    def same_as(self, other: Student) -> set[str]:
        """Find a student of another list: by an id that they share, a platform's own first."""
        ids = sorted(filter(None, (other.id, *other.aliases)), key=lambda text: ":" not in text)
        for text in ids:
            if found := self.with_id(text, loose=False):
                return found
        return set()

    def with_name(self, text: str) -> set[str]:
        """Find students by their whole name, in either order, with or without accents."""
        return set(self._names.get(squashed(text), ()))

    def mentioned_in(self, text: str) -> set[str]:
        """Find the students whose id or whole name is among the words of a file's name."""
        if found := self.with_id(text):
            return found
        parts = words(text)
        hits = {}
        for start in range(len(parts)):
            for stop in range(start + 1, min(start + _LONGEST_NAME, len(parts)) + 1):
                key = "".join(parts[start:stop])
                if key.isdigit() and (len(key) < 3 or stop > start + 1):
                    continue  # a version number or a date
                if found := self._loose_ids.get(_loose(key)) or self._names.get(key, set()):
                    hits[start, stop] = found
        longest = [
            found
            for (start, stop), found in hits.items()
            if not any(a <= start and stop <= b and (a, b) != (start, stop) for a, b in hits)
        ]
        if not longest:
            return set()
        # An id beside a shared name settles it; two different students do not.
        return set.intersection(*longest) or set.union(*longest)


def _loose(key: str) -> str:
    return (key.lstrip("0") or "0") if key.isdigit() else key
