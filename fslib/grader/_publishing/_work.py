"""A student's notebooks as the instructor reads them: with their outputs, and with no script."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from markupsafe import Markup

from fslib._core.pages import data_uri, markdown
from fslib.grader._course._folder import Course
from fslib.grader._intake._notebook import cells_of, mapping, text_of

_MOST_CHARACTERS = 20_000  # of one output or text
_EMBEDDED = re.compile(r";base64,[\w+/=]+")
_COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


@dataclass(frozen=True)
class Block:
    """A part of a page. ``kind`` is notebook, prose, code, output, error or picture."""

    kind: str
    content: str
    #: Whether it came with the release, and so is the same for the whole class.
    is_given: bool = False


def given_texts(course: Course, homework: str) -> set[str]:
    """Return the sources of the released cells."""
    paths = course.release(homework).glob("*.ipynb")
    return {cell.source for path in paths for cell in cells_of(json.loads(path.read_bytes()))}


def read_work(course: Course, homework: str, student: str, given: set[str]) -> list[Block]:
    """Turn the notebooks that the grader ran, which Formgrader also shows, into blocks."""
    paths, blocks = sorted(course.autograded(homework, student).glob("*.ipynb")), []
    for path in paths:
        if len(paths) > 1:
            blocks.append(Block("notebook", path.name))
        notebook = json.loads(path.read_bytes())
        for cell, raw in zip(cells_of(notebook, repaired=True), notebook["cells"], strict=True):
            role = mapping(mapping(raw.get("metadata")).get("nbgrader"))
            is_given = not role.get("solution") and bool(cell.grade_id or cell.source in given)
            if cell.kind == "code":
                blocks.append(Block("code", cell.source, is_given))
                blocks += [block for output in cell.outputs for block in _output(output)]
            elif len(_EMBEDDED.sub("", cell.source)) > _MOST_CHARACTERS:  # typesetting is slow
                blocks.append(Block("code", _plain(cell.source), is_given))
            else:
                blocks.append(Block("prose", prose(cell.source, cell.attachments), is_given))
    return blocks


def abridged(blocks: list[Block], *, pictures: bool) -> list[Block]:
    """Keep the student's own cells, all outputs and, of the release, only the headings."""
    kept = []
    for block in blocks:
        if block.is_given:
            headings = re.findall(r"<h\d>.*?</h\d>", block.content) if block.kind == "prose" else []
            kept += [Block("prose", Markup(heading), True) for heading in headings]
        elif pictures or "data:image/" not in block.content:
            kept.append(block)
        else:
            if block.kind == "prose":
                kept.append(Block("prose", Markup(re.sub("<img[^>]*>", "", block.content))))
            kept.append(Block("output", "[A picture, which the complete page shows.]"))
    return kept


@lru_cache(maxsize=256)
def _repeated_prose(text: str) -> Markup:
    return markdown(text)


def prose(text: str, attachments: dict[str, Any]) -> Markup:
    """Typeset the text of a cell, with the pictures that are attached to it."""

    def image(address: str) -> str | None:
        return _picture(attachments.get(address.removeprefix("attachment:"), {}))

    if attachments or len(text) > _MOST_CHARACTERS:
        return markdown(text, image)
    return _repeated_prose(text)


def _picture(bundle: dict[str, Any]) -> str | None:
    """Return a data URI. An SVG is safe this way, since a picture can run no script."""
    for kind in ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml"):
        if content := text_of(bundle.get(kind)).strip():
            if content.startswith("<"):
                return data_uri(content.encode(), kind)
            return f"data:{kind};base64,{''.join(content.split())}"
    return None


def _output(output: dict[str, Any]) -> Iterator[Block]:
    bundle = mapping(output.get("data"))
    if picture := _picture(bundle):
        yield Block("picture", picture)
    elif source := text_of(bundle.get("text/markdown") or bundle.get("text/latex")):
        yield Block("prose", markdown(source[:_MOST_CHARACTERS]))
    elif output["output_type"] == "error":
        yield Block("error", _plain(f"{output.get('ename')}: {output.get('evalue')}"))
    elif text := text_of(output.get("text") or bundle.get("text/plain")):
        yield Block("error" if output.get("name") == "stderr" else "output", _plain(text))


def _plain(text: str) -> str:
    if (more := len(text) - _MOST_CHARACTERS) > 0:
        text = f"{text[:_MOST_CHARACTERS]}\n[{more:,} more characters]"
    return _COLOURS.sub("", text).rstrip()
