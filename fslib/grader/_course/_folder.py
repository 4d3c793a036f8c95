"""A course folder: its paths, its settings and its secret."""

import hashlib
import hmac
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeVar

from fslib.errors import InputError
from fslib.grader._course._data import ensure_data, score_entry, secret_task, website_rows
from fslib.grader._course._final import FinalEntries
from fslib.grader._course._lock import lock_folder, no_access
from fslib.grader._course._migrate import guard_format_1, migrate, with_format_1_rules
from fslib.grader._course._score import EntryScore, SelectionScore
from fslib.grader._course._selections import score_columns
from fslib.grader._course._settings import (
    HOMEWORK_NAME,
    HOMEWORK_NAME_RULE,
    Homework,
    Scale,
    SelectionScale,
    read_settings,
)
from fslib.grader._course._storage import FORMAT, read_versioned
from fslib.grader._course._teams import Teams

if TYPE_CHECKING:
    from fslib._core.types import Array
    from fslib.challenge import Entry
    from fslib.datasets import Task

#: The two parts of a test set: the quarter that the website scores, and the rest, which is graded.
Part = Literal["website", "graded"]
_Scale = TypeVar("_Scale", Scale, SelectionScale)
ENTRY = "entry.zip"
#: In ``secret/``, in place of the seed: the text of `Course.derived_keys`.
KEYS = "keys.json"


def check_student_id(student: str) -> str:
    """Return the id if it can name a folder on every system, and else raise `InputError`."""
    unsafe = re.search(r'[\x00-\x1f<>:"/\\|?*]|^[. ]|[. ]$', student)
    reserved = re.fullmatch(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", student, re.IGNORECASE)
    if unsafe or reserved or not 0 < len(student.encode(errors="replace")) <= 128:
        raise InputError(f"{student!r} cannot be a student's id, which must also name a folder.")
    return student


class Course:
    """A stock nbgrader course folder, with ``course.toml`` and ``secret/`` added.

    Parameters
    ----------
    folder : path
        A folder made by `init_course`. Its settings are read and checked at once.
    """

    def __init__(self, folder: str | os.PathLike[str] = ".") -> None:
        self.root = Path(folder).resolve()
        self.settings_file = self.root / "course.toml"
        self.gradebook = self.root / "gradebook.db"
        self.secret = self.root / "secret"
        if not self.settings_file.is_file():
            raise InputError(
                f"{self.root} is not a course: it has no course.toml. Name one with --course DIR, "
                "or make one with: fslib course init DIR"
            )
        self.reload()
        guard_format_1(self.settings)
        self._tasks: dict[str, Task] = {}

    def __repr__(self) -> str:
        return f"Course({str(self.root)!r})"

    def reload(self) -> None:
        """Read the settings again. A folder in ``source/`` that has no table gets the defaults."""
        self.settings = settings = with_format_1_rules(read_settings(self.settings_file), self.root)
        for rubric in settings.homework.values():
            self._forget_stale(rubric.entries)
            self._forget_stale(rubric.selections)
        folders = sorted(path.name for path in self.root.glob("source/*") if path.is_dir())
        # A table without a folder may be meant for a folder of nearly its name.
        unused = [name.lower() for name in settings.homework if name not in folders]
        for name in filter(HOMEWORK_NAME.fullmatch, folders):
            if not get_close_matches(name.lower(), unused, cutoff=0.8):
                plain = Homework(name, name, settings.limits, settings.late_rules)
                settings.homework.setdefault(name, plain)

    def scale_basis(self, name: str, scale: Scale | SelectionScale) -> str:
        """Name what a scale is measured on: the data, and a selection's size."""
        try:
            card = read_versioned(self.secret / "data" / f"{name}.json") or {}
        except PermissionError:
            raise no_access(self.secret, self.root) from None
        digest = str(card.get("content") or card.get("sha256"))[:12]
        return f"{digest}/{scale.max_features}" if isinstance(scale, SelectionScale) else digest

    def _forget_stale(self, scales: dict[str, _Scale]) -> None:
        """Treat as unmeasured the points that were measured on other data and not changed since."""
        for name, scale in scales.items():
            if scale.measured and scale.measured.get("on") != self.scale_basis(name, scale):
                points = scale.measured.keys() & {"chance", "baseline", "full"}
                stale = [key for key in points if getattr(scale, key) == scale.measured[key]]
                scales[name] = replace(scale, **dict.fromkeys(stale))  # type: ignore[arg-type]

    def homework(self, name: str) -> Homework:
        """Return a homework's rubric."""
        if name in self.settings.homework:
            return self.settings.homework[name]
        if not HOMEWORK_NAME.fullmatch(name):
            raise InputError(f"{name!r} cannot be the name of a homework: {HOMEWORK_NAME_RULE}")
        known = ", ".join(self.settings.homework) or "none"
        raise InputError(f"{self.settings_file} has no [homework.{name}]. It has: {known}.")

    def source(self, homework: str) -> Path:
        """Return the folder of the instructor's version."""
        return self.root / "source" / homework

    def release(self, homework: str) -> Path:
        """Return the folder that students receive."""
        return self.root / "release" / homework

    def submitted(self, homework: str, student: str) -> Path:
        """Return the folder of a student's hand-in."""
        return self.root / "submitted" / student / homework

    def autograded(self, homework: str, student: str) -> Path:
        """Return the folder of the executed notebook, which Formgrader shows."""
        return self.root / "autograded" / student / homework

    def feedback(self, homework: str, student: str) -> Path:
        """Return the path of a student's feedback page."""
        return self.root / "feedback" / student / homework / f"{homework}.html"

    def record(self, homework: str, student: str) -> Path:
        """Return the path of the record of a grade."""
        return self.root / "records" / homework / f"{student}.json"

    def final_entry(self, homework: str, student: str) -> Path:
        """Return where the website keeps the entry that a student marked final."""
        return self.root / "final" / check_student_id(student) / homework / ENTRY

    def scale_entry(self, homework: str, point: Literal["baseline", "full"]) -> Path:
        """Return the path of the entry on which a point of the scale was measured."""
        return self.secret / "entries" / f"{homework}-{point}.zip"

    def released(self) -> list[str]:
        """Return the names of the released homework."""
        names = self.settings.homework
        return [name for name in names if any(self.release(name).glob("*.ipynb"))]

    def submitters(self, homework: str) -> list[str]:
        """Return the ids of the students, and of the teams, with a hand-in or a final entry."""
        teams, finals = Teams(self, homework), FinalEntries(self, homework)
        folders = [path for path in self.root.glob(f"submitted/[!.]*/{homework}") if path.is_dir()]
        marked = [student for student in finals.students() if finals.of(teams.members(student))]
        return sorted(set(map(teams.owner, [*(folder.parent.name for folder in folders), *marked])))

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Be the course's only writer. A course of an earlier format is migrated first."""
        with lock_folder(self.root):
            migrate(self.root)
            yield

    def key(self, purpose: str) -> int:
        """Derive 128 bits from the secret seed. They tell nothing of it or of another key."""
        path = self.secret / "seed"
        try:
            seed = path.read_bytes().strip()
        except PermissionError:
            raise no_access(path, self.root) from None
        except FileNotFoundError:
            seed = b""
            derived = (read_versioned(self.secret / KEYS) or {}).get("keys", {})
            if purpose in derived:
                return int(derived[purpose], 16)
        if not re.fullmatch(rb"[0-9a-f]{32}", seed):
            raise InputError(f"{path} is missing or damaged. Restore it from a backup.")
        return int.from_bytes(hmac.digest(seed, purpose.encode(), hashlib.sha256)[:16])

    def derived_keys(self, homework: str) -> str:
        """Return the text of a ``secret/keys.json`` that stands in for the seed in one homework.

        A copy of the course that holds it, and the homework's files from ``secret/data``, gives the
        same grades. It tells nothing about any other homework's tests or data.
        """
        purposes = [f"tests/{homework}"]
        purposes += [f"website/{name}" for name in self.homework(homework).datasets]
        keys = {purpose: f"{self.key(purpose):032x}" for purpose in purposes}
        return json.dumps({"format": FORMAT, "keys": keys}, indent=1) + "\n"

    def data_digest(self, name: str) -> str:
        """Return the SHA-256 by which a data set is known, generating the data on first use."""
        return str(ensure_data(self, name)["sha256"])

    def task(self, name: str) -> "Task":
        """Return a data set with its hidden labels, generating it on first use."""
        if name not in self._tasks:
            self._tasks[name] = secret_task(self, name)
        return self._tasks[name]

    def test_rows(self, name: str, part: Part = "graded") -> "Array":
        """Return a mask of the test examples that the website scores, or that grades use."""
        if part not in ("website", "graded"):
            raise ValueError(f"part must be 'website' or 'graded', not {part!r}.")
        shown = website_rows(self.task(name), self.key(f"website/{name}"))
        return shown if part == "website" else ~shown

    def score(self, entry: "Entry", name: str, part: Part = "graded") -> EntryScore:
        """Score an entry on one part of a test set; `InputError` if it does not fit the data."""
        return score_entry(entry, self.task(name), self.test_rows(name, part))

    def score_selection(self, entry: "Entry", homework: str, dataset: str) -> SelectionScore:
        """Score an entry's selection on the graded test examples. The score is kept in ``secret/``.

        Raises
        ------
        InputError
            If the list is missing, breaks the homework's rules or does not fit the data.
        """
        scales = self.homework(homework).selections
        if dataset not in scales:
            raise InputError(f"{homework} asks for no selection of the features of {dataset}.")
        columns = entry.selection(self.task(dataset), scales[dataset].max_features)
        return score_columns(self, dataset, columns)
