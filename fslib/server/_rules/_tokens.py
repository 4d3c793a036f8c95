"""Choose the students who get a new token."""

from collections.abc import Iterable

from fslib.errors import InputError
from fslib.grader import People, Student


def named_students(roster: dict[str, Student], texts: Iterable[str]) -> list[Student]:
    """Return the students whom these ids name, each once."""
    people, chosen = People(roster.values()), list[str]()
    for text in texts:
        if len(found := people.with_id(text, loose=False)) != 1:
            raise InputError(f"{text!r} is not the id of one student on the roster.")
        chosen += found
    return [roster[name] for name in dict.fromkeys(chosen)]
