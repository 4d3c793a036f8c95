"""Repairing a handed-in notebook against the release, and saying what was done."""

import copy
from collections import defaultdict
from dataclasses import replace
from typing import Any, NamedTuple

from fslib.grader._intake._additions import find_additions
from fslib.grader._intake._align import Alignment, Slot, defined_names, squeezed
from fslib.grader._intake._notebook import Cell, cells_of, mapping

# What can be found, in the order in which it is reported. The cells' names follow each.
_NOTES = {
    "unmarked": "Cells had lost their marks and were matched to the release",
    "copied": "Cells had been copied; one of each is graded",
    "joined": "Written answers had been copied; their texts were joined",
    "retyped": "Cells had been changed to another type and were changed back",
    "edited": "Read-only cells had been edited and were restored",
    "kept": "What had been added to read-only cells was moved to cells of its own",
    "moved": "Tests stood above their answers and were moved back",
    "deleted": "Read-only cells were missing and were restored",
    "elsewhere": "Answer cells were missing, but their code is in other cells",
}
_FLAGS = {
    "undone": "Code in read-only cells was changed, and the answers may depend on that",
    "written": "Text that may be an answer was added to read-only cells",
    "guessed": "Several cells could be these answers; the first was taken",
    "lost": "Answer cells were missing and count as blank",
    "beside": "Written answers are blank, but there is added text just below",
}


class Repair(NamedTuple):
    """A notebook that is fit to grade.

    Attributes
    ----------
    notebook : dict
        In format 4. Each graded or read-only cell of the release is there once,
        with the release's metadata. The student's own cells keep their places.
    notes : list of str
        What was repaired.
    flags : list of str
        Why a person should look at the original.
    """

    notebook: dict[str, Any]
    notes: list[str]
    flags: list[str]


def repair(notebook: dict[str, Any], release: dict[str, Any]) -> Repair:
    """Make a student's notebook fit the release. Neither argument is changed.

    Raises
    ------
    Unreadable
        If ``notebook`` has no list of cells.

    Examples
    --------
    >>> marks = {"nbgrader": {"grade_id": "double", "solution": True}}
    >>> release = {"cells": [{"cell_type": "code", "source": "def f(x): ...", "metadata": marks}]}
    >>> stripped = {"cells": [{"cell_type": "code", "source": "def f(x): return 2 * x"}]}
    >>> repair(stripped, release).notes
    ['Cells had lost their marks and were matched to the release: double.']
    """
    notes = []
    work = _Work(_slots(release), cells_of(notebook))
    if "cells" not in notebook:
        notes.append("The notebook was converted from the old format 3.")
    theirs, ours = _kernel(notebook), _kernel(release)
    if theirs and ours and theirs != ours:
        notes.append(f"The kernel {theirs[:40]!r} was replaced by {ours!r}.")
    notes += work.report(_NOTES)
    flags = work.report(_FLAGS)
    if work.recognised < 0.5:
        flags.insert(0, "Most cells of the release are not there. Is this the right homework?")
    return Repair(_build(work.cells, release), notes, flags)


def recognised_share(notebook: dict[str, Any], release: dict[str, Any]) -> float:
    """Return the share of the release's given cells that a notebook still holds."""
    return _recognised(_slots(release), cells_of(notebook))


def answered_count(repaired: dict[str, Any], release: dict[str, Any]) -> int:
    """Count the answer cells of a repaired notebook that are no longer blank."""
    blanks = {slot.name: squeezed(slot.cell.source) for slot in _slots(release) if slot.is_answer}
    answers = (cell for cell in cells_of(repaired, repaired=True) if cell.grade_id in blanks)
    return sum(squeezed(cell.source) not in ("", blanks[cell.grade_id]) for cell in answers)


def _recognised(slots: list[Slot], cells: list[Cell]) -> float:
    # Text, not grade ids: two homeworks may well use the same ids.
    given = [squeezed(slot.cell.source) for slot in slots if not slot.is_answer]
    present = {squeezed(cell.source) for cell in cells}
    return sum(source in present for source in given) / len(given) if given else 1.0


def _kernel(notebook: dict[str, Any]) -> str:
    return str(mapping(mapping(notebook.get("metadata")).get("kernelspec")).get("name", ""))


def _slots(release: dict[str, Any]) -> list[Slot]:
    slots = []
    for cell, raw in zip(cells_of(release), release["cells"], strict=True):
        marks = raw.get("metadata", {}).get("nbgrader", {})
        is_answer = bool(marks.get("solution"))
        slots.append(Slot(cell, is_answer, bool(marks.get("grade")) and not is_answer))
    return slots


class _Work:
    """One repair. Cells are (index in the release or None, cell) until the notebook is built."""

    def __init__(self, slots: list[Slot], cells: list[Cell]) -> None:
        self.slots = slots
        self.recognised = _recognised(slots, cells)
        self._findings: dict[str, list[str]] = defaultdict(list)
        alignment = Alignment(slots, cells)
        places = {c: s for s, c in alignment.found.items()}
        kept = dict(enumerate(cells))
        for s, copies in alignment.copies.items():
            self._settle_copies(s, alignment.found[s], [c for c in copies if c not in places], kept)
        for s in sorted(alignment.guessed):
            self._note("guessed", s)
        self.cells: list[tuple[int | None, Cell]] = []
        for c, cell in kept.items():
            if c in places:
                self._add_released(places[c], cell)
            else:
                self.cells.append((None, cell))
        for s, slot in enumerate(slots):
            if slot.name and s not in alignment.found:
                self._insert(s, self._stand_in(s))
        self._order_tests()
        self._look_beside_blanks()

    def _note(self, finding: str, s: int) -> None:
        self._findings[finding].append(self.slots[s].name)

    def report(self, texts: dict[str, str]) -> list[str]:
        """Return a sentence for each kind of finding."""
        sentences = []
        for finding, text in texts.items():
            if names := self._findings.get(finding):
                more = f" and {len(names) - 6} more" if len(names) > 6 else ""
                sentences.append(f"{text}: {', '.join(names[:6])}{more}.")
        return sentences

    def _settle_copies(self, s: int, chosen: int, copies: list[int], kept: dict[int, Cell]) -> None:
        """Drop copies that add nothing. Other code stays, and runs where the student put it."""
        slot, answer = self.slots[s], kept[chosen]
        for c in copies:
            source = squeezed(kept[c].source)
            repeats = source == squeezed(answer.source) and slot.cell.kind != "code"
            if repeats or source == squeezed(slot.cell.source):
                del kept[c]
        texts = [c for c in copies if c in kept and kept[c].kind == "markdown"]
        if slot.is_answer and slot.cell.kind == "markdown" and texts:
            parts = [kept[c] for c in sorted([chosen, *texts])]
            kept[chosen] = replace(
                answer,
                source="\n\n".join(part.source for part in parts),
                attachments={k: v for part in parts for k, v in part.attachments.items()},
            )
            for c in texts:
                del kept[c]
            self._note("joined", s)
        else:
            self._note("copied", s)

    def _add_released(self, s: int, cell: Cell) -> None:
        """Add a cell of the release. What a student added to a read-only one stays beside it."""
        slot, restored = self.slots[s], self._restored(s, cell)
        if squeezed(restored.source) == squeezed(cell.source):
            self.cells.append((s, restored))
            return
        added = find_additions(slot, cell.source)
        above, below = (
            [(None, Cell(slot.cell.kind, text, attachments=cell.attachments)) for text in texts]
            for texts in (added.above, added.below)
        )
        self.cells += [*above, (s, restored), *below]
        if above or below:
            self._note("kept" if slot.cell.kind == "code" else "written", s)
        if added.some_lost and not slot.is_test:  # no answer can depend on a test
            self._note("undone", s)

    def _restored(self, s: int, cell: Cell) -> Cell:
        slot = self.slots[s]
        if not slot.name:
            return cell
        if cell.grade_id != slot.name:
            self._note("unmarked", s)
        if cell.kind != slot.cell.kind:
            self._note("retyped", s)
        if slot.is_answer:
            return replace(cell, kind=slot.cell.kind)
        if squeezed(cell.source) != squeezed(slot.cell.source):
            self._note("edited", s)
            return slot.cell
        return replace(slot.cell, outputs=cell.outputs, execution_count=cell.execution_count)

    def _stand_in(self, s: int) -> Cell:
        slot = self.slots[s]
        if not slot.is_answer:
            self._note("deleted", s)
            return slot.cell
        names = defined_names(slot.cell.source) if slot.cell.kind == "code" else set()
        theirs = (
            cell.source
            for t, cell in self.cells
            if cell.kind == "code" and (t is None or self.slots[t].is_answer)
        )
        if any(names & defined_names(source) for source in theirs):
            self._note("elsewhere", s)  # the blank would overwrite the student's definition
            return replace(slot.cell, source="# This answer is in another cell.")
        self._note("lost", s)
        return slot.cell

    def _insert(self, s: int, cell: Cell) -> None:
        """Put a cell after all that precede it in the release; a test, after added cells too."""
        earlier = [i for i, (t, _) in enumerate(self.cells) if t is not None and t < s]
        place = max(earlier, default=-1) + 1
        while self.slots[s].is_test and place < len(self.cells) and self.cells[place][0] is None:
            place += 1
        self.cells.insert(place, (s, cell))

    def _order_tests(self) -> None:
        answer = None
        for s, slot in enumerate(self.slots):
            if slot.is_answer and slot.cell.kind == "code":
                answer = s
            elif slot.is_test and slot.cell.kind == "code" and answer is not None:
                order = [t for t, _ in self.cells]
                if order.index(s) < order.index(answer):
                    self._insert(s, self.cells.pop(order.index(s))[1])
                    self._note("moved", s)

    def _look_beside_blanks(self) -> None:
        for (s, cell), (t, below) in zip(self.cells, self.cells[1:], strict=False):
            if s is None or t is not None or not self.slots[s].is_answer:
                continue
            blank = squeezed(cell.source) in ("", squeezed(self.slots[s].cell.source))
            if blank and cell.kind == below.kind == "markdown" and below.source.strip():
                self._note("beside", s)


def _build(cells: list[tuple[int | None, Cell]], release: dict[str, Any]) -> dict[str, Any]:
    """Write the cells out. All metadata is the release's, so a tag cannot steer the run."""
    built = []
    for number, (s, cell) in enumerate(cells):
        given = {} if s is None else release["cells"][s]
        node = {
            "cell_type": cell.kind,
            "id": given.get("id", f"repaired-{number}"),
            "metadata": copy.deepcopy(given.get("metadata", {})),
            "source": cell.source,
        }
        if cell.kind == "code":
            node |= {"execution_count": cell.execution_count, "outputs": list(cell.outputs)}
        elif cell.attachments:
            node["attachments"] = cell.attachments
        built.append(node)
    return {
        "cells": built,
        "metadata": copy.deepcopy(release.get("metadata", {})),
        "nbformat": 4,
        "nbformat_minor": 5,
    }
