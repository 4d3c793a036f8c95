"""The page of all settings: names and defaults from the grader, and words from settings.toml."""

import dataclasses
import json
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from fslib.grader._course._settings import _File

_HEAD = """# Settings of course.toml

A setting that is left out has its default. One that is unknown, or has a doubtful value, is refused
with a message that names its place. After a change, run `fslib course grade` again.
"""
#: What stands for the name of a table of which there can be many.
_ANY_NAME = {"homework": "NAME", "datasets": "DATASET", "entry": "DATASET", "selection": "DATASET"}


def tables(kind: Any = _File, place: str = "") -> Iterator[tuple[str, list[dataclasses.Field]]]:
    """Yield the heading and the settings of each table."""
    own, inner = [], []
    for field in dataclasses.fields(kind):
        name, parts = f"{place}.{field.name}".lstrip("."), get_args(field.type)
        if dataclasses.is_dataclass(field.type):
            inner.append((field.type, name))
        elif get_origin(field.type) is dict and dataclasses.is_dataclass(parts[1]):
            inner.append((parts[1], f"{name}.{_ANY_NAME[field.name]}"))
        else:
            own.append(field)
    yield place, own
    for table in inner:
        yield from tables(*table)


def _default(field: dataclasses.Field) -> str:
    if field.default is dataclasses.MISSING and field.default_factory is dataclasses.MISSING:
        return "must be given"
    if field.default in (dataclasses.MISSING, None, "", ()):
        return ""
    return f"`{json.dumps(field.default)}`"


def page() -> str:
    """Return the page as Markdown. Each setting must have its words, and no words may be left."""
    words = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    parts = [_HEAD]
    for place, fields in tables():
        told = words.pop(place or "top")
        parts += [f"## [{place}]\n" if place else "## The first line\n", f"{told.pop('_')}\n"]
        if told.pop("_same_as_above", False):
            continue
        if differing := told.keys() ^ {field.name for field in fields}:
            raise LookupError(f"settings.toml and the grader differ in [{place}]: {differing}")
        parts += ["| Setting | Default | Meaning |", "| --- | --- | --- |"]
        for field in fields:
            text = told[field.name]
            choices = get_args(field.type) if get_origin(field.type) is Literal else ()
            if missing := [choice for choice in choices if f'"{choice}"' not in text]:
                raise LookupError(f"settings.toml does not explain {field.name} = {missing}")
            parts.append(f"| `{field.name}` | {_default(field)} | {text} |")
        parts.append("")
    if words:
        raise LookupError(f"settings.toml describes tables that do not exist: {[*words]}")
    return "\n".join(parts)
