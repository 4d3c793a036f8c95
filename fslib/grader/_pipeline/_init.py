"""Start a course, in a new folder or in that of an nbgrader course."""

import os
import secrets
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal

from fslib._core.content import content_folder
from fslib._core.files import write_bytes, write_text
from fslib.errors import InputError
from fslib.grader._course._folder import Course
from fslib.grader._course._migrate import back_up
from fslib.grader._course._nbgrader_config import install_hooks, read_config, setting
from fslib.grader._course._settings import parse_settings
from fslib.grader._marking._gradebook import create_gradebook
from fslib.grader._pipeline._bundled import (
    bundled_homework,
    choose_questions,
    class_files,
    require_bundled,
    settings_text,
)

CONFIG = "nbgrader_config.py"
STOCK_EXCHANGE = Path("/usr/local/share/nbgrader/exchange")
_OWN_EXCHANGE = """
# The folder through which Formgrader releases, collects and returns homework. This one serves for
# a trial. For a class, name a folder outside the course that the students' accounts can write to.
c.Exchange.root = str(course.root / "exchange")
"""


def write_files(folder: Path, files: dict[str, bytes]) -> None:
    """Write files below a folder, each whole or not at all. An unchanged file is left alone."""
    for name, content in files.items():
        if not (folder / name).is_file() or (folder / name).read_bytes() != content:
            write_bytes(folder / name, content)


def _is_nbgrader_course(root: Path, template: bytes) -> bool:
    """Tell an instructor's own course from an empty folder, or from an `init` that was killed."""
    if (root / "gradebook.db").exists():
        return True
    if (root / CONFIG).exists():
        return not (root / CONFIG).read_bytes().startswith(template)
    return any(root.glob("source/*/*.ipynb"))


def _seed(root: Path, given: int | None) -> int:
    path = root / "secret" / "seed"
    if not path.exists():
        return secrets.randbits(128) if given is None else given
    try:
        return int(path.read_bytes(), 16)
    except ValueError:
        raise InputError(f"{path} is damaged. Restore it from a backup, or delete it.") from None


def write_secret(root: Path, seed: int) -> None:
    """Make the folder ``secret`` with this seed, unless it has one."""
    root.mkdir(parents=True, exist_ok=True)
    is_shared = root.stat().st_mode & 0o2020 == 0o2020  # set up for a group, by `chmod g+ws`
    (root / "secret").mkdir(mode=0o700, exist_ok=True)
    if is_shared:
        (root / "secret").chmod(0o2770)
    if not (root / "secret" / "seed").exists():
        write_text(root / "secret" / "seed", f"{seed:032x}\n")
    write_text(root / "secret" / ".gitignore", "*\n")


def make_exchange(root: Path) -> None:
    """Make the folder of the trial exchange, if the course's settings name it."""
    if _OWN_EXCHANGE.encode() in (root / CONFIG).read_bytes():
        (root / "exchange").mkdir(exist_ok=True)


def init_course(
    folder: str | os.PathLike[str],
    *,
    homework: Iterable[str] | None = None,
    seed: int | None = None,
    questions: Mapping[str, str] | Literal["practice"] | None = None,
) -> Course:
    """Make a course folder with its own secret seed. Data is generated later, by `release`.

    An nbgrader course in the folder is taken over, with its settings and its gradebook. If fslib
    cannot take all of it, the error names each obstacle, and nothing is changed.

    Parameters
    ----------
    folder : path
        It may exist, but no file in it is ever replaced.
    homework : iterable of str, optional
        Which of fslib's homework to copy. By default, a new course gets all of it, and a course
        that is taken over gets none.
    seed : int, optional
        For tests and demonstrations only: whoever knows it knows the hidden labels.
    questions : mapping or "practice", optional
        The main code questions have alternatives, for which the practice solutions are wrong. By
        default, the seed picks among them. A mapping from ``"HOMEWORK/QUESTION"`` to the name of an
        alternative fixes some of the choices. ``"practice"`` keeps the practice questions, whose
        solutions every self-learner has.

    Returns
    -------
    Course

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     list(init_course(folder, homework=["hw5"]).settings.homework)
    ['hw5']
    """
    root, known = Path(folder).resolve(), bundled_homework()
    if not (content_folder("grader") / CONFIG).exists():
        require_bundled([])
    template = (content_folder("grader") / CONFIG).read_bytes()
    if (root / "course.toml").exists():
        raise InputError(f"{root} is a course already.")
    is_taken_over = _is_nbgrader_course(root, template)
    default = [] if is_taken_over else known
    names = default if homework is None else list(dict.fromkeys(homework))
    if names:
        require_bundled(names)
    if seed is not None and not 0 <= seed < 2**128:
        raise InputError("The seed must be a whole number from 0 to 2**128 - 1.")

    config, files, settings = read_config(root), {}, settings_text(names)
    has_exchange = setting(config, "Exchange.root", "") or STOCK_EXCHANGE.is_dir()
    if not (root / CONFIG).exists():
        files[CONFIG] = template + (b"" if has_exchange else _OWN_EXCHANGE.encode())
    number = _seed(root, seed)
    if isinstance(questions, str) and questions != "practice":
        raise InputError(f'questions must be a mapping or "practice", not {questions!r}.')
    chosen = {} if isinstance(questions, str) else choose_questions(names, number, questions or {})
    for name in names:
        files |= class_files(name, chosen)
    for name, content in files.items():
        if (root / name).exists() and (root / name).read_bytes() != content:
            raise InputError(f"{root / name} exists and would be lost. Choose another folder.")
    if is_taken_over:
        from fslib.grader._pipeline._takeover import take_over

        settings, roster = take_over(root, config, settings)
        parse_settings(settings, root / "course.toml")
        files |= roster
        back_up(root, "nbgrader")

    write_secret(root, number)  # first, so that an `init` that was killed picks the same questions
    write_files(root, files)
    make_exchange(root)
    exporter = str(setting(config, "ExportApp.plugin_class", "fslib."))
    install_hooks(root, keep=() if exporter.startswith("fslib.") else ["ExportApp"])
    write_text(root / "course.toml", settings)  # this makes the folder a course
    course = Course(root)
    create_gradebook(course)
    return course
