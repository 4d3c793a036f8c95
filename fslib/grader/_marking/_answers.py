"""What belongs to each answer, so that a mark by hand can be tied to the answer that was marked.

An answer is the student's cells from the question before it down to its own cell, with the cells
that the student added right below. If its question names a document in backticks, such as
`poster.pdf`, that file belongs to it too. A fingerprint holds a short hash of each of these parts.
"""

import hashlib
import json
import re
from collections.abc import Collection, Mapping
from itertools import takewhile
from pathlib import PurePosixPath
from typing import Any

from fslib.grader._intake._notebook import text_of
from fslib.grader._intake._submission import RECEIPT, TIMESTAMP, is_notebook
from fslib.grader._marking._result import Result
from fslib.grader._release._assignment import Assignment
from fslib.grader._release._master import Cell, Master, Notebook, cell_id, role

Fingerprint = dict[str, str]

#: The name of the entry marked final, among the files of a result.
FINAL_ENTRY = "(website) entry.zip"
_RECEIPTS = (TIMESTAMP, RECEIPT, "submission_secret.txt", "blackboard-receipt.txt")
_DOCUMENTS = (".pdf", ".pptx", ".docx", ".xlsx", ".odp", ".odt", ".key")
_PICTURES = (".png", ".jpg", ".jpeg", ".svg")
_EMPTY_FILE = hashlib.sha256().hexdigest()


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def work_digest(result: Result) -> str:
    """Return a hash of a hand-in's files, apart from its time: a corrected time is no new work."""
    return _digest({name: sha for name, sha in result.files.items() if name not in _RECEIPTS})


def attached_files(result: Result) -> list[str]:
    """Return the files that came with the notebooks, by their paths in the hand-in."""
    names = (name for name in result.files if name not in (*_RECEIPTS, FINAL_ENTRY))
    return [name for name in names if not is_notebook(name)]


def files_for(wanted: str, result: Result) -> list[str]:
    """Find a document among a hand-in's files, also under a name such as ``Our Poster 2.PDF``."""
    names = [name for name in attached_files(result) if result.files[name] != _EMPTY_FILE]
    paths, model = [PurePosixPath(name.lower()) for name in names], PurePosixPath(wanted.lower())
    for fits in (
        lambda path: model.stem in path.stem and path.suffix in _DOCUMENTS + _PICTURES,
        lambda path: path.suffix == model.suffix,
    ):
        if found := [name for name, path in zip(names, paths, strict=True) if fits(path)]:
            return found
    return []


def same_answer(first: Fingerprint, second: Fingerprint) -> bool:
    """Compare two fingerprints by the parts that both of them have."""
    return all(first[part] == second[part] for part in first.keys() & second.keys())


def _wanted_documents(master: Master, given: Collection[str]) -> dict[str, list[str]]:
    """Return the documents that each written question names, from its heading on."""
    wanted, text = {}, ""
    for cell in master.release["cells"]:
        if cell["cell_type"] == "markdown":
            text = re.split(r"(?m)^#{1,6} ", f"{text}\n{cell['source']}")[-1]
        if rule := master.rules.get(cell_id(cell)):
            names = re.findall(r"`([\w.-]+)`", text) if rule.kind == "written" else []
            documents = (n for n in names if n.lower().endswith(_DOCUMENTS) and n not in given)
            wanted[rule.id], text = list(dict.fromkeys(documents)), ""
    return wanted


def _text(cell: Cell) -> list[Any]:
    """Return what a cell says. Blank lines, and spaces at the ends of lines, say nothing."""
    lines = [line.rstrip() for line in text_of(cell["source"]).splitlines()]
    return [line for line in lines if line]


def _shown(cell: Cell) -> list[Any]:
    """Return a cell's pictures and printed text."""
    outputs = [output.get("data") or output.get("text") for output in cell.get("outputs") or []]
    return [cell.get("attachments") or None, outputs]


class Answers:
    """Finds the answers in the hand-ins of one homework.

    Attributes
    ----------
    wanted : dict
        The names of the documents that each question asks for, by the question's id.
    """

    def __init__(self, assignment: Assignment) -> None:
        self._masters = assignment.notebooks
        self.wanted: dict[str, list[str]] = {}
        self._given = set[str]()
        for master in self._masters.values():
            self.wanted |= _wanted_documents(master, assignment.support)
            cells = master.release["cells"] + master.graded["cells"]
            self._given |= {"".join(cell["source"].split()) for cell in cells}

    def missing(self, result: Result) -> list[str]:
        """Return a sentence for each document that is asked for and was not handed in."""
        return [
            f"The question {question} asks for {name}, which was not handed in."
            for question, names in self.wanted.items()
            for name in names
            if not files_for(name, result)
        ]

    def _is_added(self, cell: Cell) -> bool:
        return not cell_id(cell) and "".join(text_of(cell["source"]).split()) not in self._given

    def _cells(self, master: Master, notebook: Notebook) -> dict[str, list[Cell]]:
        """Return the student's cells for each graded cell, by its id."""
        cells = [
            cell for cell in notebook["cells"] if text_of(cell["source"]).strip() or role(cell)
        ]
        own = [role(cell).get("solution") or self._is_added(cell) for cell in cells]
        found: dict[str, list[Cell]] = {}
        above, before = list[Cell](), list[Cell]()
        for place, cell in enumerate(cells):
            above += [cell] if own[place] else []
            if not (rule := master.rules.get(cell_id(cell))):
                continue
            if role(cell).get("task"):  # without a document, the work may be anywhere
                everywhere = [each for each, is_own in zip(cells, own, strict=True) if is_own]
                found[rule.cell] = [] if self.wanted[rule.id] else everywhere
            elif rule.kind == "written":
                found[rule.cell] = [*above, *takewhile(self._is_added, cells[place + 1 :])]
            else:  # several tests may follow one answer
                has_answer = any(map(cell_id, above))
                found[rule.cell] = before = above if has_answer else before + above
            above = []
        return found

    def fingerprints(
        self, result: Result, notebooks: Mapping[str, Notebook], *, outputs: bool = True
    ) -> dict[str, Any]:
        """Return the hash of the ``work`` and the fingerprints of its ``questions``, by id.

        ``notebooks`` are those that the marker sees. Outputs are left out for notebooks that
        another version of fslib wrote, since it may have shown them in another form.
        """
        found: dict[str, Fingerprint] = {}
        autos = {question.id: question.auto for question in result.questions}
        # Points can be compared only under one rubric, so the rubric is in the part's name.
        points = f"points {_digest(result.provenance['rubric'])}"
        for name, notebook in notebooks.items():
            master = self._masters[name]
            for key, cells in self._cells(master, notebook).items():
                rule, text = master.rules[key], [_text(cell) for cell in cells]
                if rule.kind == "entry":
                    entry = result.provenance.get("entry", {}).get("sha256")
                    found[rule.id] = {"entry": _digest(entry)}
                elif rule.kind == "test":
                    found[rule.id] = {"text": _digest(text), points: _digest(autos.get(rule.id))}
                else:
                    files = self.files_of(rule.id, result, str(text))
                    hashes = sorted({result.files[name] for name in files})
                    found[rule.id] = {"text": _digest(text), "files": _digest(hashes)}
                    if outputs:
                        found[rule.id]["outputs"] = _digest([_shown(cell) for cell in cells])
        return {"work": work_digest(result), "questions": found}

    def files_of(self, question: str, result: Result, text: str = "") -> list[str]:
        """Return the files that a question asks for, and those that the answer's text names."""
        asked = [name for wanted in self.wanted[question] for name in files_for(wanted, result)]
        shown = (n for n in attached_files(result) if n.lower().endswith(_DOCUMENTS + _PICTURES))
        return list(dict.fromkeys([*asked, *(n for n in shown if PurePosixPath(n).name in text)]))
