"""The course map, with the learner's progress."""

import json
import re
from pathlib import Path

from fslib._core.content import content_folder
from fslib._core.lab import find_lab, newest_place
from fslib.exercises._lectures import lecture_notebooks
from fslib.exercises._record import QUIZ, read_record

_PARTS: dict[int | str, str] = {
    0: "Foundations",
    5: "Filters",
    10: "Wrappers and embedded methods",
    13: "Causality",
    15: "The challenge",
    16: "Newer methods",
}
_HOMEWORK: dict[int | str, str] = {1: "hw1", 2: "hw2", 3: "hw3", 4: "hw4", 7: "hw5", 8: "hw6"}
_HOMEWORK |= {10: "hw7", 12: "hw8", 14: "hw9", 15: "project"}


class Markdown(str):
    """Text that a notebook renders."""

    def _repr_markdown_(self) -> str:
        return str(self)


def progress(folder: str | Path | None = None) -> Markdown:
    """Return the course map as a Markdown table, with what you have passed.

    Parameters
    ----------
    folder : path, optional
        The folder made by ``fslib lab``, or one inside it. By default the current one.

    Examples
    --------
    >>> "Why select features" in progress()
    True
    """
    lab = find_lab(None if folder is None else Path(folder))
    record, outdated = read_record(lab), list[str]()
    passed = record["passed"]

    def link_to(title: str, place: str, file: str = "") -> str:
        """Link to the learner's copy, and to a newer version beside it."""
        link = f"[{title}]({place}{file})"
        if lab and (newest := newest_place(lab / place)) != lab / place:
            new = f"[new version]({newest.relative_to(lab).as_posix()}{file})"
            if not (lab / place).exists():
                return new.replace("new version", title, 1)
            outdated.append(title)
            return f"{link} ({new})"
        return link

    def homework(name: str) -> str:
        """Link to a homework, unless it is a class's that the student has not received yet."""
        place = f"homework/{name}"
        is_here = (content_folder("homework") / name).exists() or (lab and (lab / place).exists())
        return link_to(name, place, f"/{name}.ipynb") if is_here else name

    rows: list[str] = []
    done, total, upcoming = 0, 0, ""
    for number, path in lecture_notebooks().items():
        title, names = _outline(path)
        is_primer = isinstance(number, str)
        part = "Primers, if you need them" if is_primer and not rows else _PARTS.get(number)
        mine = set(passed.get(str(number), ()))
        count = len(names & mine)
        done, total = done + count, total + len(names)
        link = link_to(title, f"lectures/{path.name}")
        if not upcoming and not is_primer and not mine >= {*names, QUIZ}:
            upcoming = f" Next: {link}."
        name, quiz = _HOMEWORK.get(number), record["quizzes"].get(str(number))
        cells = (
            f"**{part}**" if part else "",
            link,
            f"{'●' * count}{'○' * (len(names) - count)} {count} of {len(names)}".replace(
                " ", "\xa0"
            ),
            "✓" if QUIZ in mine else f"{quiz['right']}\xa0of\xa0{quiz['of']}" if quiz else "",
            homework(name) if name else "",
        )
        rows.append(f"| {' | '.join(cells)} |")
    head = ["| Part | Lecture | Exercises | Quiz | Homework |", "|:--|:--|:--|:-:|:--|"]
    summary = f"You have passed **{done} of {total}** exercises.{upcoming}"
    if outdated:
        summary += (
            f"\n\n**Outdated:** {'; '.join(outdated)}. Your copies hold your work, so they were "
            "left as they are. The table also links to the new versions."
        )
    return Markdown("\n".join([summary, "", *head, *rows]))


def _outline(path: Path) -> tuple[str, set[str]]:
    """Return a lecture's title and the names of its exercises."""
    cells = ["".join(c["source"]) for c in json.loads(path.read_bytes())["cells"]]
    names = re.findall(r'lesson\.check\(\s*"(\w+)"', "\n".join(cells))
    return cells[0].splitlines()[0].lstrip("# "), set(names)
