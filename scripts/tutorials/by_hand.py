"""What a tutorial asks its reader to do in an editor or a browser."""

import json
import re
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


def _with_mistake(cells: list[dict[str, Any]]) -> None:
    """Make the first typical mistake that fits the questions that the seed has picked."""
    from tests.homework.answers import hw1

    mistakes = [m for each in hw1.ALTERNATIVES.values() for m in each["mistakes"]]
    for cell in cells:
        for old, new, _ in (each[cell_id(cell)] for each in mistakes if cell_id(cell) in each):
            if old in cell["source"]:
                cell["source"] = cell["source"].replace(old, new)
                return
    raise LookupError("None of the known mistakes fits this homework.")


def answer_as_two_students(course: Path) -> None:
    """Paste the model code and the start of each model answer. The second student makes a slip."""
    source = json.loads((course / "source" / "hw1" / "hw1.ipynb").read_bytes())
    models = {cell_id(cell): "".join(cell["source"]) for cell in source["cells"]}
    for path in sorted(course.parent.glob("download/*/hw1.ipynb")):
        book = json.loads(path.read_bytes())
        answers = [cell for cell in book["cells"] if role(cell).get("solution")]
        for cell in answers:
            model = models[cell_id(cell)]
            start = " ".join(re.split(r"(?<=[a-z]\.)\s", model)[:2])
            cell["source"] = model if cell["cell_type"] == "code" else start
        if path.parent.name == "student-002":
            _with_mistake(answers)
        path.write_text(dump(book), encoding="utf-8")


def mark_the_answers(course: Path) -> None:
    """Give each figure all its points and each text half, through the API that Formgrader uses."""
    from nbgrader.api import Gradebook

    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as book:
        for submission in book.notebook_submissions("hw1", "hw1"):
            for grade in submission.grades:
                if grade.needs_manual_grade:
                    share = 1 if grade.cell_type == "code" else 0.5
                    grade.manual_score, grade.needs_manual_grade = share * grade.max_score, False
        book.db.commit()


#: What each comment ``<!-- step: ... -->`` of a tutorial stands for.
STEPS = {
    "answer one question": answer_one_question,
    "answer as two students": answer_as_two_students,
    "mark the answers": mark_the_answers,
}
