"""The learner's folder, which ``fslib lab`` makes, and the names of newer copies inside it."""

import re
from collections.abc import Iterator
from itertools import count, dropwhile
from pathlib import Path
from typing import Any

#: The file name of the page that opens first, with the course map.
START_PAGE = "start.ipynb"
#: The record of what was copied. It also marks the folder as a learner's.
COPIED = ".fslib-lab.json"


def find_lab(start: Path | None = None) -> Path | None:
    """Return the folder made by ``fslib lab`` that holds ``start``, or else ``None``.

    By default the search starts in the current folder.
    """
    folder = (start or Path()).resolve()
    for lab in (folder, *folder.parents):
        if (lab / COPIED).is_file() or (
            (lab / START_PAGE).is_file() and (lab / "lectures").is_dir()
        ):
            return lab
    return None


def places(first: Path) -> Iterator[Path]:
    """Yield a path, and then the paths for newer versions beside it, without end.

    Examples
    --------
    >>> from itertools import islice
    >>> [path.name for path in islice(places(Path("01_a.ipynb")), 3)]
    ['01_a.ipynb', '01_a-v2.ipynb', '01_a-v3.ipynb']
    """
    yield first
    for number in count(2):
        yield first.with_stem(f"{first.stem}-v{number}")


def newest_place(first: Path) -> Path:
    """Return the last of the `places` that exists, or ``first`` if there is no newer version."""
    newer = {}
    for path in first.parent.glob(f"{first.stem}-v*{first.suffix}"):
        if number := re.fullmatch(r"-v([2-9]|[1-9][0-9])", path.stem.removeprefix(first.stem)):
            newer[int(number[1])] = path
    return newer[max(newer)] if newer else first


def places_from_newest(first: Path) -> Iterator[Path]:
    """Yield the `newest_place`, and then the free ones after it."""
    newest = newest_place(first)
    return dropwhile(lambda path: path != newest, places(first))


def without_outputs(notebook: dict[str, Any]) -> dict[str, Any]:
    """Return a notebook as the learner starts it, so that every result is the learner's own."""
    notebook["metadata"].pop("fslib", None)  # it describes the saved outputs
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    return notebook
