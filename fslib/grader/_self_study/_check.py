"""Run a student's own notebook as the grader will, with the visible tests."""

import os
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from fslib.errors import InputError
from fslib.grader._course._folder import ENTRY
from fslib.grader._intake import read_notebook, repair
from fslib.grader._marking._attempt import Attempt
from fslib.grader._marking._points import Marking
from fslib.grader._marking._result import Case, Question
from fslib.grader._release._manifest import Released, read_manifest
from fslib.grader._release._master import Master, Notebook, Rule, cell_id, role
from fslib.grader._running._job import Job, run_job
from fslib.grader._running._sandbox import isolation_problem
from fslib.grader._self_study._entry import entry_warning
from fslib.grader._self_study._practice import is_practice
from fslib.grader._self_study._versions import require_same_version

_NOT_NEEDED = (".ipynb", ".zip", ".html")
_MOST_NEIGHBOURS = 200


@dataclass
class Check:
    """What the grader will see of a hand-in. It is complete if there are no ``problems``."""

    homework: str
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    #: The visible tests.
    questions: list[Question] = field(default_factory=list)


def released_version(path: Path) -> tuple[Released, Master]:
    """Return the homework of a notebook, and the released version of the notebook itself."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name the notebook in it.")
    if not path.is_file():
        raise InputError(f"{path}: no such file.")
    released = read_manifest(path.parent / "data")
    names = [path.stem] if path.stem in released.notebooks else list(released.notebooks)
    if len(names) > 1:
        known = ", ".join(f"{name}.ipynb" for name in names)
        raise InputError(f"{path}: give the notebook the name that it came with, one of {known}.")
    master = released.notebooks[names[0]]
    if is_practice(path.parent):
        require_same_version(path, master.release)
    return released, master


def repaired_notebook(path: Path, master: Master) -> tuple[Notebook, list[str], list[str]]:
    """Read a notebook, and return it fit to grade, with the notes and flags of the repair."""
    notebook, notes, flags = repair(read_notebook(path), master.release)
    return notebook, list(notes), list(flags)


def neighbours(path: Path) -> list[Path]:
    """Return the files beside a notebook, which it may import or read."""
    found = []
    for folder, subfolders, names in os.walk(path.parent):
        subfolders[:] = [name for name in subfolders if name != "data" and name[0] not in "._"]
        files = (Path(folder, name) for name in names if not name.endswith(_NOT_NEEDED))
        found += [file for file in files if file.is_file() and file.stat().st_size < 20_000_000]
        if len(found) > _MOST_NEIGHBOURS:  # the notebook lies in a folder of other things
            break
    return found[:_MOST_NEIGHBOURS]


def mention_loops(questions: list[Question]) -> None:
    """Add the usual cause to each message about a test that ran out of time."""
    for question in questions:
        parts: list[Question | Case] = [question, *question.cases]
        for part in parts:
            if part.message.startswith("It ran for more than") and "loop" not in part.message:
                part.message += " Is there a loop that never ends?"


def _check_entry(path: Path, rules: list[Rule], released: Released, report: Check) -> None:
    from fslib.challenge import Entry
    from fslib.datasets import load

    if not (path.parent / ENTRY).is_file():
        report.problems.append(f"There is no {ENTRY} beside the notebook.")
        return
    problems_before = len(report.problems)
    for rule in rules:
        name = rule.dataset
        try:
            entry = Entry.read(path.parent / ENTRY, predictions=not rule.is_selection)
            task = load(name, source="course", folder=path.parent / "data")
            if rule.is_selection:
                entry.selection(task, released.max_features.get(name))
                continue
            entry.check(task)
        except InputError as error:
            report.problems += [] if str(error) in report.problems else [str(error)]
            continue
        if "test" not in entry[name].labels:
            report.problems.append(f"{ENTRY} has no test predictions for {name}.")
        elif entry[name].claimed_ber is None:
            report.notes.append(f"{ENTRY} states no claimed BER for {name}.")
    if len(rules) > 1 and len(report.problems) > problems_before:
        report.notes.append(
            f"{ENTRY} has several parts. To add or change one, run the cell that writes it. After "
            "a restart, first run the cells that it needs."
        )


def _unanswered(attempt: Attempt, master: Master) -> list[str]:
    """Return a line for each heading under which an answer is missing."""
    answers = [cell_id(cell) for cell in master.release["cells"] if role(cell).get("solution")]
    asked = Counter(master.headings[key] for key in answers)
    blank = Counter(master.headings[key] for key in attempt.unanswered)
    return [
        f"Not answered: {heading}"
        + (f" ({count} of its {asked[heading]} answer cells)" if count < asked[heading] else "")
        for heading, count in blank.items()
    ]


def check_notebook(notebook: str | os.PathLike[str]) -> Check:
    """Run a homework as the grader will, with the visible tests, and check its entry's form.

    Parameters
    ----------
    notebook : path
        Beside the ``data`` folder that came with it. It is not changed.

    Returns
    -------
    Check
    """
    path = Path(notebook).absolute()
    released, master = released_version(path)
    repaired, notes, flags = repaired_notebook(path, master)
    report = Check(released.homework, problems=flags, notes=notes)
    entries = [rule for rule in master.rules.values() if rule.kind == "entry"]
    attempt = Attempt(master, repaired, skip_long=bool(entries))
    files = {f.relative_to(path.parent).as_posix(): f.read_bytes() for f in neighbours(path)}
    job = Job(
        cells=tuple(attempt.program.values()),
        limits=released.limits,
        isolate=not isolation_problem(),
        files=files,
        own_files=tuple(files),
        data=path.parent / "data",
    )
    run = run_job(job)
    if "failure" in run:
        raise InputError(f"{path} could not be run: {run['failure']}")
    report.problems += _unanswered(attempt, master)
    for key in attempt.unsaved():
        report.notes.append(
            f"“{master.headings[key]}” has no saved output, and the grader will not run it. Run "
            "the cell and save the notebook."
        )
    marking = Marking(attempt, run)
    report.problems += marking.errors
    report.questions = [q for q in marking.questions.values() if q.kind == "test"]
    mention_loops(report.questions)
    failing = [q for q in report.questions if q.message or not all(c.passed for c in q.cases)]
    if failing:
        titles = dict.fromkeys(f"“{question.title}”" for question in failing)
        report.problems.append(f"Visible tests fail in {', '.join(titles)}.")
    if entries:
        _check_entry(path, entries, released, report)
        report.notes += filter(None, [entry_warning(path, repaired, master)])
    if entries and is_practice(path.parent):
        report.notes.append("This is practice data. A course scores only entries for its own data.")
    if modules := sorted(name for name in files if name.endswith(".py")):
        report.notes.append(f"If the notebook imports {', '.join(modules)}, hand that in too.")
    return report
