"""Keep a practice notebook together with the tests that were written for it.

A practice folder holds one version of its homework. ``data/release.json`` has the blank notebook,
and ``data/.source.zip`` the source and the settings from which it was made. An update of fslib
therefore changes nothing about the grade of work that is under way.
"""

import hashlib
import io
import json
import tempfile
import zipfile
from functools import cached_property
from pathlib import Path

from fslib._core.content import content_folder
from fslib.errors import InputError
from fslib.grader._course._settings import parse_settings
from fslib.grader._intake import read_notebook
from fslib.grader._pipeline._bundled import ADVICE, practice_files, settings_text
from fslib.grader._pipeline._wheel import zipped
from fslib.grader._release._assignment import Assignment
from fslib.grader._release._closing import is_closing, stated_version, with_closing_cell
from fslib.grader._release._manifest import MANIFEST, manifest
from fslib.grader._release._master import Notebook, dump, role

SOURCE = "data/.source.zip"


def texts(notebook: Notebook, *, answers: bool = True) -> list[str]:
    """Return the text of each cell, but no empty cell, closing cell or advice on installing."""
    cells = (c for c in notebook["cells"] if answers or not role(c).get("solution"))
    found = (ADVICE.sub("", "".join(c["source"])).strip() for c in cells if not is_closing(c))
    return [text for text in found if text]


def version_of(release: Notebook) -> str:
    """Identify a blank notebook by all that the student reads and runs."""
    return hashlib.sha256(json.dumps(texts(release)).encode()).hexdigest()[:12]


def require_same_version(path: Path, release: Notebook) -> None:
    """Raise `InputError` if the notebook was made from another version than ``release``."""
    notebook = read_notebook(path)
    if stated := stated_version(notebook):
        fits = stated == version_of(release)
    elif not stated_version(release):  # the first release stated no version in either
        fits = True
    else:
        try:
            fits = set(texts(release, answers=False)) <= set(texts(notebook))
        except (KeyError, TypeError, AttributeError):
            fits = False
    if not fits:
        raise InputError(
            f"{path} is another version of the homework than the tests in its folder, so it was "
            "not graded. Move it back to the folder that it came from. Or copy your answers into "
            "the current version, which `fslib lab` puts in its homework folder."
        )


class Shipped:
    """A homework as this fslib ships it. Only `files` and `version` take seconds to make."""

    def __init__(self, name: str) -> None:
        self.name, self._settings = name, settings_text([name])

    @cached_property
    def source(self) -> bytes:
        """The source folder and the settings, as a zip whose bytes depend on nothing else."""
        # They are packed, so that no search through the learner's folder shows a solution.
        return zipped({"course.toml": self._settings.encode(), **practice_files(self.name)})

    @cached_property
    def files(self) -> dict[str, bytes]:
        """The files of a fresh practice folder, by their paths in it. The notebook is last."""
        name = self.name
        settings = parse_settings(self._settings, content_folder("grader") / "course.toml")
        homework = settings.homework[name]
        with tempfile.TemporaryDirectory() as root:
            zipfile.ZipFile(io.BytesIO(self.source)).extractall(root)
            assignment = Assignment(Path(root, "source", name), homework.points)
            support = assignment.support
        release = assignment.notebooks[name].release
        notebook = with_closing_cell(release, name, version_of(release))
        facts = json.loads(manifest(assignment, homework)) | {"notebook": notebook}
        facts["support"] = {k: hashlib.sha256(v).hexdigest() for k, v in support.items()}
        return support | {
            f"data/{MANIFEST}": json.dumps(facts).encode(),
            SOURCE: self.source,
            f"{name}.ipynb": dump(notebook).encode(),
        }

    @property
    def version(self) -> str:
        """The `version_of` the blank notebook."""
        return version_of(json.loads(self.files[f"{self.name}.ipynb"]))
