"""Near-identical answers and predictions: leads for a person to follow, never penalties.

Answers are compared cell by cell, as sets of shingles (runs of tokens) from which comments,
layout, the names of variables and whatever the release gave are gone. Two answers are alike when

    shared shingles / all their shingles >= 0.8.

Honest answers to a short exercise are often alike, so likeness alone is no lead. The evidence is
the number of shared shingles that few others have, or all of them where the answers are long.

A shingle has 8 tokens of code, or 5 words of a written answer. Predictions of good models agree on
most examples, so two entries are compared on the scale of the better one's errors. The entry on
which full marks were measured stands for the published solution, and the baseline's predictions are
ignored. The constants below are the thresholds.
"""

import builtins
import keyword
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from fslib._core.types import Array
from fslib.grader._intake._notebook import cells_of

SOLUTION = "the published solution"  # no student's id has a space in it

ALIKE = 0.8
RARE_SHARE = 0.05  # a shingle is rare if no more of the class have it; three students always are
SHORT_ANSWER = 25  # about a line of code: so much of any answer may agree by chance
ENOUGH_RARE = 40  # this many rare shingles beyond that make a lead
LONG_ANSWER = 100  # so does one answer that shares this many, rare or not
MANY_ANSWERS = 200  # and so do this many over all answers
WORD_WEIGHT = 3  # a run of words is less likely to be chance than a run of code
DIFFERENT_SHARE = 0.05  # predictions that differ on fewer than this share of their errors
FEW_ERRORS = 20  # with fewer errors than this, agreement means nothing
RECIPE_SIZE = 6  # this many with the same predictions have followed one recipe

_CODE_RUN, _WORD_RUN, _MOST_CHARACTERS = 8, 5, 50_000
_TOKEN = re.compile(
    r"""(?P<skip>\#[^\n]*|\"\"\".*?\"\"\"|'''.*?''')|(?P<text>"[^"\n]*"|'[^'\n]*')"""
    r"|(?P<fixed>\.[^\W\d]\w*|\d[\w.]*)|(?P<name>\w+)|\S",
    re.DOTALL,
)
_LANGUAGE = {*keyword.kwlist, *vars(builtins)}

Notebook = dict[str, Any]
Shingles = set[tuple[str, ...]]


@dataclass(frozen=True)
class Lead:
    """Some students whose work is alike, where, and how much."""

    students: tuple[str, ...]
    kind: str
    where: str
    detail: str


def _shingles(source: str, kind: str) -> Shingles:
    source = source[:_MOST_CHARACTERS]
    if kind == "code":
        tokens = [
            "name" if t["name"] and t[0] not in _LANGUAGE else "text" if t["text"] else t[0]
            for t in _TOKEN.finditer(source)
            if not t["skip"]
        ]
    else:
        tokens = re.findall(r"\w+", source.casefold())
    run = _CODE_RUN if kind == "code" else _WORD_RUN
    return set(zip(*(tokens[start:] for start in range(run)), strict=False))


def _overlap(answers: list[Shingles], rare: int) -> tuple[Array, Array]:
    """Count, for each pair whose answers are alike, their shared shingles: all, and the rare."""
    numbers: dict[tuple[str, ...], int] = {}
    columns = [numbers.setdefault(shingle, len(numbers)) for a in answers for shingle in a]
    sizes = np.array([len(answer) for answer in answers])
    has = sparse.csr_array(
        (np.ones(len(columns), dtype=np.int32), columns, np.r_[0, sizes.cumsum()]),
        shape=(len(answers), len(numbers)),
    )
    has_rare = has[:, np.flatnonzero(has.sum(axis=0) <= rare)]
    shared = (has @ has.T).toarray()
    alike = shared >= ALIKE * (sizes[:, None] + sizes - shared)
    return shared * alike, (has_rare @ has_rare.T).toarray() * alike


def answer_leads(
    notebooks: Mapping[str, Notebook], release: Notebook, solution: Notebook
) -> list[Lead]:
    """Compare the students' repaired notebooks with each other and with the solution."""
    if not notebooks:
        return []
    names = [*notebooks, SOLUTION]
    given = cells_of(release)
    known = {s for cell in given for s in _shingles(cell.source, cell.kind)}
    kinds = {
        cell.grade_id: cell.kind
        for cell, raw in zip(given, release["cells"], strict=True)
        if raw.get("metadata", {}).get("nbgrader", {}).get("solution")
    }
    kinds[""] = "code"  # the cells that the student added, as one
    sources = []
    for notebook in (*notebooks.values(), solution):
        cells = cells_of(notebook, repaired=True)
        own = "\n".join(c.source for c in cells if c.kind == "code" and not c.grade_id)
        sources.append({cell.grade_id: cell.source for cell in cells} | {"": own})

    rare = max(3, round(RARE_SHARE * len(notebooks)))
    every, unusual, longest = np.zeros((3, len(names), len(names)), dtype=int)
    alike_in = {}
    for cell, kind in kinds.items():
        shingles = {
            text: _shingles(text, kind) - known for text in {s.get(cell, "") for s in sources}
        }
        shared, shared_rare = _overlap([shingles[s.get(cell, "")] for s in sources], rare)
        weight = 1 if kind == "code" else WORD_WEIGHT
        shared = np.where(weight * shared > SHORT_ANSWER, weight * shared, 0)
        every += shared
        unusual += np.maximum(0, weight * shared_rare - SHORT_ANSWER)
        longest = np.maximum(longest, shared)
        alike_in[cell or "added cells"] = shared > 0
    linked = (unusual >= ENOUGH_RARE) | (longest >= LONG_ANSWER) | (every >= MANY_ANSWERS)
    np.fill_diagonal(linked, False)

    leads = []
    for group, links in _groups(linked, last_is_solution=True):
        where = [cell for cell, alike in alike_in.items() if (alike & links).any()]
        detail = f"up to {every[links].max():,} shared phrases"
        leads.append(Lead(tuple(names[i] for i in group), "answers", ", ".join(where), detail))
    return leads


def _groups(linked: Array, *, last_is_solution: bool) -> list[tuple[Array, Array]]:
    """Return each group's members and links. All who match the solution are one group."""
    linked, groups = linked.copy(), []
    if last_is_solution and linked[-1].any():
        links = np.zeros_like(linked)
        links[-1] = linked[-1]
        members = np.r_[np.flatnonzero(linked[-1]), len(linked) - 1]
        groups.append((members, links))
        linked[np.ix_(members, members)] = False
    _, labels = connected_components(sparse.csr_array(linked), directed=False)
    for label in np.flatnonzero(np.bincount(labels) > 1):
        inside = labels == label
        groups.append((np.flatnonzero(inside), linked & inside[:, None]))
    return groups


def prediction_leads(
    dataset: str, predictions: Mapping[str, Array], bers: Mapping[str, float]
) -> list[Lead]:
    """Compare predicted labels (±1). Good models agree, so the yardstick is their errors.

    ``predictions`` may end with `SOLUTION`, which needs no BER.
    """
    names = list(predictions)
    if len(names) < 2:
        return []
    signs = np.array([predictions[name] for name in names], dtype=np.float32)
    n = signs.shape[1]
    different = np.rint((n - signs @ signs.T) / 2)
    # A BER of b is at least 2 b m errors, where m is the size of the smaller class.
    smaller = (n - np.abs(signs.sum(axis=1))) / 2
    errors = 2 * smaller * np.array([bers.get(name, 0.5) for name in names])
    fewest = np.minimum.outer(errors, errors)
    linked = (fewest >= FEW_ERRORS) & (different <= DIFFERENT_SHARE * fewest)
    np.fill_diagonal(linked, False)
    leads = []
    for group, links in _groups(linked, last_is_solution=names[-1] == SOLUTION):
        most = int(different[links].max())
        detail = f"at most {most} of {n:,} differ" if most else f"all {n:,} are the same"
        students = tuple(names[i] for i in group)
        common = len(group) >= RECIPE_SIZE and SOLUTION not in students
        leads.append(Lead(students, "common recipe" if common else "predictions", dataset, detail))
    return leads
