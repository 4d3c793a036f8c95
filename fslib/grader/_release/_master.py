"""The master copy of one notebook: its versions, and the rule by which each cell earns points."""

import hashlib
import json
import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from fslib.errors import InputError
from fslib.grader._release._names import definitions, globals_of_functions
from fslib.grader._release._steps import Step, secret_phrases, split_test

Notebook = dict[str, Any]
Cell = dict[str, Any]


class Versions(NamedTuple):
    """A notebook at three points on its way to the students. Each cell's source is one string."""

    #: With the solutions, and with the points that the instructor gave in the notebook.
    solution: Notebook
    #: Without the solutions but with the hidden tests, and with the rubric's points.
    graded: Notebook
    #: What the students receive.
    release: Notebook


@dataclass(frozen=True)
class Rule:
    """How one graded cell earns its points."""

    #: The cell's id, after ``NOTEBOOK/`` in an assignment of several notebooks.
    id: str
    cell: str
    title: str
    kind: Literal["test", "entry", "written"]
    points: float
    #: A number that an ordinary test returns is out of these points, whatever the rubric says.
    source_points: float = 0.0
    #: The cases and their set-up. An ordinary nbgrader test has none.
    steps: tuple[Step, ...] = ()
    #: The names that the answers above this test should define, each with the id of its cell.
    asked: tuple[tuple[str, str], ...] = ()

    @property
    def dataset(self) -> str:
        """The data set of a cell whose id is ``entry-<data set>`` or ``selection-<data set>``."""
        return self.cell.partition("-")[2]

    @property
    def is_selection(self) -> bool:
        """Whether the cell scores the entry's selection of features, and not its predictions."""
        return self.kind == "entry" and self.cell.startswith("selection-")


def role(cell: Cell) -> dict[str, Any]:
    """Return a cell's nbgrader metadata."""
    return dict(cell.get("metadata", {}).get("nbgrader") or {})


def cell_id(cell: Cell) -> str:
    """Return a cell's nbgrader id, or an empty string."""
    return str(role(cell).get("grade_id", ""))


def is_locked(cell: Cell) -> bool:
    """Return whether the grader restores the cell's source."""
    marks = role(cell)
    return not marks.get("solution") and bool(marks.get("grade") or marks.get("locked"))


def by_id(notebook: Notebook) -> dict[str, Cell]:
    """Return the cells that have an nbgrader id."""
    return {cell_id(cell): cell for cell in notebook["cells"] if cell_id(cell)}


def dump(notebook: Notebook) -> str:
    """Return a notebook's text."""
    return json.dumps(notebook, indent=1, sort_keys=True) + "\n"


def _headings(notebook: Notebook, first: str) -> dict[str, str]:
    """Return the nearest heading above each cell that has an id."""
    found, heading = {}, first
    for cell in notebook["cells"]:
        if cell["cell_type"] == "markdown" and not role(cell).get("solution"):
            text = re.sub(r"```.*?```", "", cell["source"], flags=re.DOTALL)
            heading = [heading, *re.findall(r"^#{1,6} +(.+)", text, re.MULTILINE)][-1]
            heading = re.sub(r"\s*\([\d.]+ points?\)\s*$", "", heading)  # a rubric may differ
        if cell_id(cell):
            found[cell_id(cell)] = heading.strip()
    return found


def _asked_names(solution: Notebook) -> dict[str, dict[str, str]]:
    """For each cell with an id, find the names whose last definition above it is in an answer."""
    found: dict[str, dict[str, str]] = {}
    asked: dict[str, str] = {}
    given = set[str]()
    for cell in solution["cells"]:
        found[cell_id(cell)] = dict(asked)
        if cell["cell_type"] != "code":
            continue
        for name, how in definitions(cell["source"]).items():
            if role(cell).get("solution"):
                if how != "import" or name not in given:  # `import numpy as np` is no answer
                    asked[name] = cell_id(cell)
            elif not role(cell).get("grade"):
                asked.pop(name, None)
                given.add(name)
    return found


class Master:
    """One notebook as the grader knows it.

    Parameters
    ----------
    origin : Path
        The file that messages name.
    name : str
        The notebook's name, without ``.ipynb``.
    versions : Versions
    prefix : str
        It stands before a cell's id in the id of a question.

    Attributes
    ----------
    solution, graded, release : dict
        The three `Versions`.
    rules : dict
        The `Rule` of each graded cell, by the cell's id.
    headings : dict
        The heading above each cell, by its id. Students see headings, and no ids.
    """

    def __init__(self, origin: Path, name: str, versions: Versions, prefix: str = "") -> None:
        self.origin, self.name, self.prefix = origin, name, prefix
        self.solution, self.graded, self.release = versions
        self.headings = _headings(self.release, name)
        self.rules: dict[str, Rule] = {}
        asked, solved, public = _asked_names(self.solution), *map(by_id, versions[::2])
        for key, cell in by_id(self.graded).items():
            if role(cell).get("grade") or role(cell).get("task"):
                try:
                    rule = self._rule(cell, solved[key], public[key])
                except ValueError as error:
                    raise InputError(f"{origin}, cell {key}: {error}.") from None
                self.rules[key] = replace(rule, asked=tuple(asked[key].items()))

    def _rule(self, cell: Cell, solved: Cell, public: Cell) -> Rule:
        key, marks = cell_id(cell), role(cell)
        rule = Rule(self.prefix + key, key, self.headings[key], "test", float(marks["points"]))
        if marks.get("solution") or marks.get("task") or cell["cell_type"] != "code":
            return replace(rule, kind="written")
        # An ordinary test of a course on feature selection may well be called selection-something.
        is_selection = key.startswith("selection-") and "check.selection" in cell["source"]
        if key.startswith("entry-") or is_selection:
            return replace(rule, kind="entry")
        steps = tuple(split_test(cell["source"], public["source"]))
        weights = [step.weight for step in steps if step.title]
        # A student's copy has only the release, whose visible cases may all be examples.
        if weights and not sum(weights) and rule.points and self.graded is not self.release:
            raise ValueError("it has points, but all its cases have weight 0")
        return replace(rule, steps=steps, source_points=float(role(solved).get("points") or 0))

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of the questions, tests and points."""
        cells = [(cell["source"], role(cell)) for cell in self.graded["cells"]]
        return hashlib.sha256(json.dumps(cells, sort_keys=True).encode()).hexdigest()

    @cached_property
    def shared_names(self) -> tuple[str, ...]:
        """The notebook's global names that the solution's functions read.

        A hidden case may replace one of these to see how the student's function responds.
        """
        code = [cell for cell in self.solution["cells"] if cell["cell_type"] == "code"]
        answers = (cell["source"] for cell in code if role(cell).get("solution"))
        return tuple(sorted({name for source in answers for name in globals_of_functions(source)}))

    @cached_property
    def changing_names(self) -> tuple[str, ...]:
        """The global names that the given functions assign, such as a counter of calls."""
        code = (cell["source"] for cell in self.graded["cells"] if cell["cell_type"] == "code")
        names = {name for source in code for name in globals_of_functions(source, written=True)}
        return tuple(sorted(names))

    @cached_property
    def _secrets(self) -> set[str]:
        cells, hidden, visible = by_id(self.graded), list[str](), list[str]()
        for key, rule in self.rules.items():
            if rule.kind == "test" and not rule.steps:
                hidden.append(cells[key]["source"])
            for step in rule.steps:
                (hidden if step.hidden else visible).append(step.code)
        public = "".join([*visible, *(cell["source"] for cell in self.release["cells"])])
        quoted = re.findall(r"""'[^'\n]*'|"[^"\n]*\"""", "\n".join(hidden))
        return secret_phrases(hidden, public + "".join(quoted))

    def question_of(self, cell: str) -> str:
        """Return the id of the question that marks this cell: its own, or the next one."""
        ids = list(by_id(self.graded))
        later = ids[ids.index(cell) :] if cell in ids else []
        keys = (key for key in [*later, *reversed(self.rules)] if key in self.rules)
        return next((self.rules[key].id for key in keys), "")

    def safe_message(self, text: str) -> str:
        """Shorten a message from a student's process, or withhold it if it quotes a hidden test."""
        text = " ".join(text.split())
        text = text if len(text) <= 300 else text[:300] + "…"
        squeezed = text.replace(" ", "")
        if any(phrase in squeezed for phrase in self._secrets):
            return "The message is withheld, since it quotes a hidden test."
        return text
