"""The homework that comes with fslib: its practice version, and the versions for a class.

``homework/NAME/NAME.ipynb`` is the practice version. Beside it, ``alternatives/QUESTION`` holds one
small notebook for each other way to ask that question. Such a notebook's cells replace the cells
that have the same id, and a cell with a new id follows the cell before it.
"""

import hashlib
import hmac
import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from fslib import __version__
from fslib._core.content import content_folder
from fslib.errors import InputError
from fslib.grader._release._closing import with_closing_cell
from fslib.grader._release._master import Cell, Notebook, dump

ALTERNATIVES = "alternatives"
#: The students' fslib has a version of its own, so that pip tells it from the full one.
CLASS_VERSION = f"{__version__}+class"
CLASS_WHEEL = f"fslib_course-{CLASS_VERSION}-py3-none-any.whl"
#: The fold in a notebook's first cell that says how to install fslib.
ADVICE = re.compile(r"<details>\s*<summary>Did you open this notebook alone.*?</details>", re.S)
#: What that fold says to a class instead.
_CLASS_ADVICE = {
    r"run one of these two lines.*?`ADDRESS`\.": "put the wheel file from your class's kit beside "
    "the notebook. Run this line in a new cell, and then restart the kernel.",
    r"fslib_course-[\w.]+-py3-none-any\.whl": CLASS_WHEEL,
    r'%pip install "fslib-course[^\n]*\n': "",
    r"In a class, put (.*? beside it\.) If you study alone.*?```\n\n": r"Put \1\n\n",
}


def bundled_homework() -> list[str]:
    """Return the names of the homework that comes with fslib. A students' kit has none."""
    names = sorted(path.stem for path in (content_folder("grader") / "rubrics").glob("*.toml"))
    return [n for n in names if (content_folder("homework") / n / f"{n}.ipynb").is_file()]


def require_bundled(names: Iterable[str]) -> None:
    """Raise `InputError` unless this installation has the sources of this homework."""
    if not (known := bundled_homework()):
        raise InputError(
            "This is the students' version of fslib, which has no homework of its own. Work on "
            "the homework that your instructor gives you."
        )
    for name in sorted(set(names) - set(known)):
        raise InputError(f"fslib has no homework called {name!r}, only {', '.join(known)}.")


def settings_text(names: Iterable[str]) -> str:
    """Return the first ``course.toml`` of a course with this homework."""
    folder = content_folder("grader")
    paths = [folder / "course.toml", *(folder / "rubrics" / f"{name}.toml" for name in names)]
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)


def practice_files(name: str) -> dict[str, bytes]:
    """Return the source of a homework's practice version, by the files' paths in a course."""
    folder, files = content_folder("homework") / name, {}
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        # In a checkout, running the notebook leaves data, an entry and a journal beside it.
        is_left_over = parts[0] == "data" or path.suffix in (".zip", ".jsonl", ".pyc")
        is_hidden = parts[0] == ALTERNATIVES or any(part.startswith(".") for part in parts)
        if path.is_file() and not is_left_over and not is_hidden:
            files["/".join(["source", name, *parts])] = path.read_bytes()
    return files


def alternatives(name: str) -> dict[str, dict[str, Path]]:
    """Return a homework's alternatives: for each ``HOMEWORK/QUESTION``, their files by name."""
    found: dict[str, dict[str, Path]] = {}
    for path in sorted((content_folder("homework") / name).glob(f"{ALTERNATIVES}/[!.]*/*.ipynb")):
        found.setdefault(f"{name}/{path.parent.name}", {})[path.stem] = path
    return found


def choose_questions(names: Iterable[str], seed: int, forced: Mapping[str, str]) -> dict[str, str]:
    """Pick one alternative for each question. The choice tells nothing else about the seed."""
    offered = {key: [*files] for name in names for key, files in alternatives(name).items()}
    for key, wanted in forced.items():
        if wanted not in offered.get(key, ()):
            known = ", ".join(offered.get(key, offered)) or "none"
            raise InputError(f"The question {key} has no alternative {wanted!r}. We have: {known}.")

    def draw(key: str) -> str:
        digest = hmac.digest(f"{seed:032x}".encode(), f"questions/{key}".encode(), hashlib.sha256)
        return offered[key][int.from_bytes(digest) % len(offered[key])]

    return {key: forced.get(key) or draw(key) for key in offered}


def class_files(name: str, chosen: Mapping[str, str]) -> dict[str, bytes]:
    """Return a homework's source for a class, with these alternatives in place."""
    files, path = practice_files(name), f"source/{name}/{name}.ipynb"
    notebook, offered = for_a_class(json.loads(files[path])), alternatives(name)
    for key in offered.keys() & chosen.keys():
        _put_in(notebook["cells"], json.loads(offered[key][chosen[key]].read_bytes())["cells"])
    # The cell is part of the source, so that the instructor can edit it or delete it.
    return files | {path: dump(with_closing_cell(notebook, name)).encode()}


def _put_in(cells: list[Cell], others: list[Cell]) -> None:
    place = -1
    for cell in others:
        ids = [each["id"] for each in cells]
        if cell["id"] in ids:
            place = ids.index(cell["id"])
            cells[place] = cell
        else:
            place += 1
            cells.insert(place, cell)


def for_a_class(notebook: Notebook) -> Notebook:
    """Return a copy that names the kit's wheel, and lacks the cells that are tagged `practice`."""

    def rewritten(fold: re.Match[str]) -> str:
        text = fold[0]
        for old, new in _CLASS_ADVICE.items():
            text = re.sub(old, new, text, flags=re.S)
        return text

    cells = notebook["cells"]
    first, *rest = (cell for cell in cells if "practice" not in cell["metadata"].get("tags", ()))
    source = ADVICE.sub(rewritten, "".join(first["source"]))
    return notebook | {"cells": [first | {"source": source}, *rest]}
