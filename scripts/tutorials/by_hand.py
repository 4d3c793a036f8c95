"""What a tutorial asks its reader to do in an editor or a browser."""

import json
from pathlib import Path
from typing import Any

import tomlkit

from fslib._core.content import content_folder
from fslib.grader._release._master import cell_id, dump, role


def _merge(table: Any, changes: dict[str, Any]) -> None:
    for key, value in changes.items():
        if isinstance(value, dict) and key in table:
            _merge(table[key], value)
        else:
            table[key] = value


def edit_settings(course: Path, changes: dict[str, Any]) -> None:
    """Add or change these settings in ``course.toml``."""
    document = tomlkit.parse((course / "course.toml").read_text(encoding="utf-8"))
    _merge(document, changes)
    (course / "course.toml").write_text(tomlkit.dumps(document), encoding="utf-8")


def answer_one_question(lab: Path) -> None:
    """Write the first answer of the practice homework."""
    path = lab / "homework" / "hw1" / "hw1.ipynb"
    source = json.loads((content_folder("homework") / "hw1" / "hw1.ipynb").read_bytes())
    answer = next(cell for cell in source["cells"] if role(cell).get("solution"))
    book = json.loads(path.read_bytes())
    next(c for c in book["cells"] if cell_id(c) == cell_id(answer))["source"] = answer["source"]
    path.write_text(dump(book), encoding="utf-8")


def make_a_mistake(course: Path) -> None:
    """Make a typical mistake in the second student's copy, whichever questions the seed picked."""
    from tests.homework.answers import hw1

    path = course.parent / "download" / "student-002" / "hw1.ipynb"
    book = json.loads(path.read_bytes())
    mistakes = [m for each in hw1.ALTERNATIVES.values() for m in each["mistakes"]]
    for cell in book["cells"]:
        source = "".join(cell["source"])
        for old, new, _ in (each[cell_id(cell)] for each in mistakes if cell_id(cell) in each):
            if old in source:
                cell["source"] = source.replace(old, new)
                path.write_text(dump(book), encoding="utf-8")
                return
    raise LookupError("None of the known mistakes fits this homework.")


def mark_the_answers(course: Path) -> None:
    """Give full marks for the written answers, through nbgrader's API as Formgrader does."""
    from nbgrader.api import Gradebook

    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as book:
        for submission in book.notebook_submissions("hw1", "hw1"):
            for grade in submission.grades:
                if grade.needs_manual_grade:
                    grade.manual_score, grade.needs_manual_grade = grade.max_score, False
        book.db.commit()


#: What each comment ``<!-- step: ... -->`` of a tutorial stands for.
STEPS = {
    "answer one question": answer_one_question,
    "make a mistake": make_a_mistake,
    "mark the answers": mark_the_answers,
}
