"""Copy the lectures to a working folder, and keep them up to date, never over the learner's edits.

A notebook counts as edited only if its cells differ from those that were copied. JupyterLab writes
a file again when it is merely opened or run, so the file's bytes do not tell.
"""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from fslib._core.content import content_folder
from fslib._core.files import check_format, write_text
from fslib._core.lab import COPIED, START_PAGE, newest_place, places_from_newest, without_outputs
from fslib._core.live import WIDGET
from fslib.errors import InputError
from fslib.exercises._lectures import lecture_notebooks
from fslib.exercises._map import progress

Notebook = dict[str, Any]
#: The first release recorded the files' bytes only. This file has the digests of their cells.
_FIRST_RELEASE = Path(__file__).parent / "static" / "first-release.json"


def check_folder(folder: Path) -> None:
    """Raise `InputError` unless a learner can work in this folder."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder for the course.")
    is_checkout = (folder / "lectures").resolve() == content_folder("lectures")
    if is_checkout or (folder / "course.toml").exists():
        raise InputError(f"{folder} holds the course's sources. Name another folder to work in.")


def install_lectures(folder: Path) -> list[Path]:
    """Copy the lectures, without their outputs, and the start page to a working folder.

    A notebook that is missing is copied, and one that the learner has not edited is updated. If an
    edited one is outdated, its new version is put beside it, with ``-v2`` at the end of its name.

    Returns
    -------
    list of Path
        The outdated notebooks that the learner has edited. Their cells are left as they are.
    """
    check_folder(folder)
    copied, outdated = _read_copied(folder / COPIED), []
    first_release = json.loads(_FIRST_RELEASE.read_bytes())
    sources = {folder / "lectures" / path.name: path for path in lecture_notebooks().values()}
    sources[folder / START_PAGE] = content_folder("lectures") / START_PAGE
    for first, source in sources.items():
        ours = without_outputs(json.loads(source.read_bytes()))
        current = cells_digest(ours)
        for target in places_from_newest(first):
            theirs, copied_as = _read(target), copied.get(target.name)
            present = cells_digest(theirs) if theirs else "unreadable"
            if theirs:
                _drop_dead_widgets(target, theirs)
            if not target.exists() or present in (
                current,
                copied_as,
                first_release.get(first.name),
            ):
                if present != current:
                    _write(target, ours)
                copied[target.name] = current
                break
            if theirs and (copied_as == current if copied_as else _holds_all(theirs, ours)):
                break  # edited, and up to date
        if target != first and first.exists():
            outdated.append(first)
    write_text(folder / COPIED, json.dumps({"format": 1, "cells": copied}, indent=2))
    refresh_map(folder)
    return outdated


def _cells(notebook: Notebook) -> list[tuple[str, str]]:
    cells = ((cell["cell_type"], "".join(cell["source"]).strip()) for cell in notebook["cells"])
    return [cell for cell in cells if cell[1]]  # Shift+Enter in the last cell adds an empty one


def cells_digest(notebook: Notebook) -> str:
    """Identify the text and the code of a notebook, whatever its outputs and its metadata are."""
    return hashlib.sha256(json.dumps(_cells(notebook)).encode()).hexdigest()[:32]


def _holds_all(theirs: Notebook, ours: Notebook) -> bool:
    """Tell by its text whether a notebook of which there is no record is the current version."""
    return {cell for cell in _cells(ours) if cell[0] == "markdown"} <= set(_cells(theirs))


def _read(path: Path) -> Notebook | None:
    try:
        _cells(notebook := json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return None
    return notebook


def _write(path: Path, notebook: Notebook) -> None:
    write_text(path, json.dumps(notebook, indent=1) + "\n")


def _read_copied(path: Path) -> dict[str, str]:
    try:
        content = json.loads(path.read_bytes())
        found, copied = int(content["format"]), dict(content.get("cells", {}))
    except (OSError, ValueError, KeyError, TypeError):
        return {}  # then every notebook that differs from ours counts as edited
    check_format(found, 1, path)
    return copied


def _drop_dead_widgets(path: Path, notebook: Notebook) -> None:
    """Let a quiz or an experiment that was saved as one output show its still form."""
    bundles = [o.get("data", {}) for cell in notebook["cells"] for o in cell.get("outputs", ())]
    ours = (b for b in bundles if "Run this cell in JupyterLab" in "".join(b.get("text/plain", "")))
    if [bundle.pop(WIDGET) for bundle in ours if WIDGET in bundle]:
        _write(path, notebook)


def refresh_map(folder: Path) -> None:
    """Fill in the map's output, so that the start page shows it before any cell is run."""
    table = progress(folder)
    data = {"text/markdown": table, "text/plain": table}
    for path in {folder / START_PAGE, newest_place(folder / START_PAGE)}:
        with suppress(KeyError, TypeError, StopIteration):  # the page is the learner's own by now
            notebook = _read(path) or {}
            cells = notebook["cells"]
            cell = next(c for c in cells if "course-map" in c["metadata"].get("tags", ()))
            outputs = [{"output_type": "display_data", "data": data, "metadata": {}}]
            if cell.get("outputs") != outputs:
                cell["outputs"] = outputs
                _write(path, notebook)
