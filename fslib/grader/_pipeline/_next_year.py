"""Start a course from an earlier one, with the instructor's own work and nothing of a student's."""

import os
import re
import secrets
from pathlib import Path
from typing import Any

import tomlkit

from fslib._core.files import decode_text, write_text
from fslib.errors import InputError
from fslib.grader._course._folder import ENTRY, Course
from fslib.grader._course._nbgrader_config import HOOKS_FILE, install_hooks, read_config, setting
from fslib.grader._course._settings import FORMAT, parse_settings
from fslib.grader._marking._gradebook import create_gradebook
from fslib.grader._pipeline._bundled import CLASS_WHEEL
from fslib.grader._pipeline._init import (
    CONFIG,
    STOCK_EXCHANGE,
    make_exchange,
    write_files,
    write_secret,
)
from fslib.grader._pipeline._measured import forget_measured

_WHEEL = re.compile(rb"fslib_course-[\w.]+\+class-py3-none-any\.whl")
_LITTER = {".ipynb_checkpoints", "__pycache__", ".git"}
#: What running a source notebook on the earlier course's data leaves beside it.
_LEFT_BY_A_RUN = {ENTRY, "journal.jsonl", "data/release.json", "data/practice.json"}
#: The settings of a homework that hold for one class only.
_OF_ONE_CLASS = ("due", "extensions", "adjustments")


def _own_files(old: Course) -> dict[str, bytes]:
    """Return the sources, nbgrader's settings, and the modules and headers that they may name."""
    datasets = {name for each in old.settings.homework.values() for name in each.datasets}
    outdated = _LEFT_BY_A_RUN | {f"data/{name}.npz" for name in datasets}
    paths = [*old.root.glob("*.py"), *old.root.glob(HOOKS_FILE)]
    for folder, _, names in os.walk(old.root / "source", followlinks=True):
        paths += [Path(folder, name) for name in names]
    config = read_config(old.root, shared=False)
    for name in ("header", "footer"):
        paths += [old.root / setting(config, f"IncludeHeaderFooter.{name}", "")]
    files = {}
    for path in sorted(path for path in paths if path.is_file() and path.is_relative_to(old.root)):
        parts = path.relative_to(old.root).parts
        if _LITTER.isdisjoint(parts) and ".." not in parts and "/".join(parts[2:]) not in outdated:
            content = path.read_bytes()
            if path.suffix == ".ipynb":
                content = _WHEEL.sub(CLASS_WHEEL.encode(), content)
            files["/".join(parts)] = content
    return files


def _own_data(old: Course, document: Any) -> dict[str, bytes]:
    """Return the instructor's own data files. One outside the course is named by its full path."""
    files = {}
    for name, table in old.settings.datasets.items():
        if table.file:
            path = Path(os.path.normpath(old.root / table.file))
            if not path.is_file():
                raise InputError(f"{old.settings_file}, [datasets.{name}]: {path} is missing.")
            if path.is_relative_to(old.root):
                path = path.relative_to(old.root)
                files[path.as_posix()] = (old.root / path).read_bytes()
            document["datasets"][name]["file"] = path.as_posix()
    return files


def _settings(old: Course) -> Any:
    document: Any = tomlkit.parse(decode_text(old.settings_file.read_bytes()))
    forget_measured(document, old)
    document["format"] = FORMAT
    for name, table in document.get("homework", {}).items():
        for key in _OF_ONE_CLASS:
            table.pop(key, None)
        if never := old.homework(name).never_release:  # format 1 implies some of these
            table["never_release"] = list(never)
    return document


def _overrides(old: Course, root: Path) -> list[str]:
    """Return the lines that keep nbgrader away from the earlier course's folder and exchange."""
    config, lines = read_config(old.root), []
    text = decode_text((old.root / CONFIG).read_bytes())
    if "c.CourseDirectory.root = str(course.root)" not in text or str(old.root) in text:
        lines += ["c.CourseDirectory.root = str(Path(__file__).parent)"]
    if setting(config, "CourseDirectory.db_url", ""):
        lines += ['c.CourseDirectory.db_url = f"sqlite:///{Path(__file__).parent}/gradebook.db"']
    exchange = old.root / setting(config, "Exchange.root", STOCK_EXCHANGE)
    taken = setting(config, "CourseDirectory.course_id", old.settings.id)
    if exchange.is_relative_to(old.root):
        if 'c.Exchange.root = str(course.root / "exchange")' not in text or str(old.root) in text:
            place = exchange.relative_to(old.root).as_posix()
            lines += [f"c.Exchange.root = str(Path(__file__).parent / {place!r})"]
    elif (exchange / taken).exists():  # it holds the earlier students' hand-ins
        name = re.sub(r"[^\w-]+", "-", root.name)
        fresh = name if name.startswith(f"{taken}-") else f"{taken}-{name}"
        while (exchange / fresh).exists():
            fresh += "-new"
        lines += [f"c.CourseDirectory.course_id = {fresh!r}"]
    return lines


def next_course(folder: str | os.PathLike[str], old: str | os.PathLike[str]) -> Course:
    """Make a new course with the questions and the settings of an earlier one.

    The new course has a new secret seed, and so new data, and `release` measures its scales anew.
    It has no roster, hand-in, mark, due date or extension. The earlier course is not changed.

    Parameters
    ----------
    folder : path
        A new or empty folder.
    old : path
        The folder of the earlier course.

    Returns
    -------
    Course

    Notes
    -----
    A data file of your own is copied. Its test examples are released in a new order, but they are
    the same examples.
    """
    root, earlier = Path(folder).resolve(), Course(old)
    if root.exists() and (not root.is_dir() or any(p.name != ".git" for p in root.iterdir())):
        raise InputError(f"{root} is not an empty folder. Name a new one for the new course.")
    if root.is_relative_to(earlier.root):
        raise InputError(f"{root} is inside the earlier course. Name a folder beside that one.")
    document = _settings(earlier)
    files = _own_files(earlier) | _own_data(earlier, document)
    if CONFIG in files and (lines := _overrides(earlier, root)):
        head = ["", "# These lines keep this course apart from the one that it was made from."]
        head += ["from pathlib import Path", ""]
        files[CONFIG] += "\n".join([*head, *lines, ""]).encode()
    settings = tomlkit.dumps(document)
    parse_settings(settings, root / "course.toml")

    write_secret(root, secrets.randbits(128))
    write_files(root, files)
    if CONFIG in files:
        make_exchange(root)
    if HOOKS_FILE not in files:
        install_hooks(root)
    write_text(root / "course.toml", settings)  # this makes the folder a course
    course = Course(root)
    create_gradebook(course)
    return course
