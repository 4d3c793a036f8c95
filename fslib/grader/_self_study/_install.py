"""Write the practice copies of the homework, and keep them up to date."""

import json
import os
from pathlib import Path
from typing import Any

from fslib._core.files import file_digest
from fslib._core.lab import places_from_newest
from fslib.grader._pipeline._bundled import bundled_homework
from fslib.grader._pipeline._init import write_files
from fslib.grader._release._manifest import MANIFEST
from fslib.grader._self_study._practice import is_practice, write_practice
from fslib.grader._self_study._versions import SOURCE, Shipped, texts, version_of

_DAMAGE = (OSError, ValueError, KeyError, TypeError, AttributeError)


def install_homework(folder: str | os.PathLike[str]) -> list[Path]:
    """Write the students' version of each homework, with practice data, to ``folder/<name>/``.

    A homework that the learner has not edited is brought up to date. An edited one stays as it is,
    with its own tests. If it is outdated, the new version goes to ``folder/<name>-v2/``.

    Parameters
    ----------
    folder : path

    Returns
    -------
    list of Path
        The notebooks written.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     first, second = install_homework(folder), install_homework(folder)
    >>> "hw5.ipynb" in [path.name for path in first], second
    (True, [])
    """
    written = []
    for name in bundled_homework():
        shipped = Shipped(name)
        for home in places_from_newest(Path(folder) / name):
            notebook, facts = home / f"{name}.ipynb", _facts(home)
            if not is_practice(home) and (facts or any(home.glob("data/*.npz"))):
                break  # a class's copy
            if facts and notebook.exists() and _has_source(home, shipped):
                break
            if _is_untouched(home, facts):
                ours = {notebook.name, f"data/{MANIFEST}", SOURCE, *facts.get("support", ())}
                files = {
                    k: v for k, v in shipped.files.items() if k in ours or not (home / k).exists()
                }
            elif facts and facts["version"] == shipped.version:  # hidden tests may be corrected
                files = {k: v for k, v in shipped.files.items() if not (home / k).exists()}
                files[SOURCE] = shipped.source
            else:
                continue
            write_practice(home)
            write_files(home, files)
            written += [notebook] if notebook.name in files else []
            break
    return written


def complete_folder(home: Path, homework: str) -> None:
    """Give a practice folder the files that it lacks, if this fslib has its version."""
    facts = _facts(home)
    if not (facts and (home / SOURCE).exists()):
        shipped = Shipped(homework)
        if not facts or facts["version"] == shipped.version:
            files = {k: v for k, v in shipped.files.items() if k != f"{homework}.ipynb"}
            write_practice(home)
            write_files(home, {k: v for k, v in files.items() if not (home / k).exists()})


def _facts(home: Path) -> dict[str, Any]:
    """Return the folder's manifest with its ``version``, or nothing if it cannot be read."""
    try:
        facts = json.loads((home / "data" / MANIFEST).read_bytes())
        return facts | {"version": version_of(facts["notebook"])}
    except _DAMAGE:
        return {}


def _has_source(home: Path, shipped: Shipped) -> bool:
    return (home / SOURCE).is_file() and (home / SOURCE).read_bytes() == shipped.source


def _is_untouched(home: Path, facts: dict[str, Any]) -> bool:
    """Tell whether all notebooks in the folder, and the files that came with them, are as given."""
    try:
        books = (json.loads(path.read_bytes()) for path in home.glob("*.ipynb"))
        support = ((home / name, digest) for name, digest in facts.get("support", {}).items())
        return all(texts(book) == texts(facts["notebook"]) for book in books) and all(
            not path.exists() or file_digest(path) == digest for path, digest in support
        )
    except _DAMAGE:
        return False
