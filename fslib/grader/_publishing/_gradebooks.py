"""Filling grades into the file that Canvas, Moodle or Blackboard exported."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from fslib._core.reading.cells import Row, clean
from fslib.errors import InputError
from fslib.grader._course._class_list import heading_role, read_class_list
from fslib.grader._course._people import People, Student, fold, squashed, words
from fslib.grader._course._settings import Homework
from fslib.grader._publishing._tables import number_text, some, write_table

_GRADE_COLUMN = {"canvas": r"(.*?) *\(\d+\)", "blackboard": r"(.*?) *(\[[^\[]*\])? *\|\d+"}
_MOODLE_GRADE = ("grade", "bewertung", "note", "calificacion", "cijfer", "valutazione", "nota")
_MOODLE_SCALE = ("scale", "skala", "bareme", "escala", "schaal", "scala")
_EXCUSED = ("ex", "excused", "exempt")
_CANVAS_IDS = ("section", "integrationid", "rootaccount")  # besides those that a roster has


class Gradebook:
    """A platform's export. Only its ids and the columns that are filled go back.

    Any other column would, when it is imported, undo what was changed there since the export.
    """

    def __init__(self, path: Path, platform: str | None, encoding: str | None = None) -> None:
        table = read_class_list(path, encoding)
        self.sheet, self.platform, self._students = table.sheet, table.platform, table.students
        if platform == "blackboard" and not self.platform:  # the newer export has no column ids
            self.platform = platform * ("username" in map(squashed, self.sheet.header.cells))
        if not self.platform:
            raise InputError(
                f"{path} is not Canvas's gradebook (Student, ID, Section), Moodle's grading "
                "worksheet (Identifier, Grade) or Blackboard's Grade Center (Username)."
            )
        if platform not in (None, self.platform):
            raise InputError(f"{path} is a file of {self.platform}, not of {platform}.")
        self._cells = {row.line: list(row.cells) for row in (self.sheet.header, *self.sheet.rows)}
        self._filled: set[int] = set()
        self.warnings = [self.sheet.encoding_guess] if self.sheet.encoding_guess else []
        self.n_filled = 0
        #: The students whose row was found by their name alone.
        self.by_name: list[str] = []

    def find_column(self, homework: Homework | None, wanted: str | None) -> int | None:
        """Return a homework's column; ``None`` if there is none, and an error if it is unclear."""
        headings = self.sheet.header.cells
        titles = self._titles()
        if wanted is not None:
            key = fold(clean(wanted))
            found = [j for j in titles if fold(headings[j]) == key]
            found = found or [j for j, title in titles.items() if fold(title) == key]
        elif self.platform == "moodle":
            found = [j for j, heading in enumerate(headings) if squashed(heading) in _MOODLE_GRADE]
        else:
            assert homework is not None
            names = {squashed(homework.name), squashed(homework.title)}
            names.add(re.sub(r"^hw", "homework", squashed(homework.name)))
            found = [j for j, title in titles.items() if squashed(title) in names]
            found = found or [j for j, title in titles.items() if names & _phrases(title)]
        if len(found) > 1:
            options = some([repr(headings[j]) for j in found])
            raise InputError(
                f"{self.sheet.source}: {homework.name if homework else 'the totals'} could be any "
                f"of {options}. Export it by itself, with --column."
            )
        return found[0] if found else None

    def no_column(self, name: str) -> InputError:
        """Return the error for a column that is not there."""
        headings = self.sheet.header.cells
        options = some([repr(headings[j]) for j in self._titles()]) or "there are none"
        return InputError(
            f"{self.sheet.source} has no column for {name}. Create the assignment and export "
            f"again, or name one of these with --column: {options}."
        )

    def _titles(self) -> dict[int, str]:
        """Return the columns that take grades, without their ids and points."""
        pattern, headings = _GRADE_COLUMN.get(self.platform), self.sheet.header.cells
        matches = {j: re.fullmatch(pattern, h) for j, h in enumerate(headings) if pattern}
        titles = {j: found[1] for j, found in matches.items() if found}
        if titles or self.platform == "canvas":
            return titles
        return {j: heading for j, heading in enumerate(headings) if j and not heading_role(heading)}

    def _out_of(self, row: Row, column: int) -> str:
        """Return the platform's own maximum as it is written; empty if it gives none."""
        headings = self.sheet.header.cells
        if self.platform == "canvas":
            rows = (r for r in self.sheet.rows if fold(r.cells[0]) == "points possible")
            return next((r.cells[column] for r in rows), "")
        if self.platform == "blackboard":
            found = re.search(r"\[[^\[]*: *(?:[^\W\d]+ +)*([\d.,]+)([^\[]*)\]", headings[column])
            if found and re.search("letter|complete|text", found[2], re.IGNORECASE):
                raise InputError(f"{self.sheet.source}: set {headings[column]!r} to show a score.")
            return "" if not found else "100" if "percent" in found[2].lower() else found[1]
        if column + 1 < len(headings) and squashed(headings[column + 1]) in _MOODLE_SCALE:
            raise InputError(f"{self.sheet.source}: the assignment has a scale. Set it to points.")
        return row.cells[column + 1] if column + 1 < len(headings) else ""

    def _maximum(self, row: Row, column: int) -> float:
        text = self._out_of(row, column)
        if not re.fullmatch(r"(\d+([.,]\d{1,2}|[.,]\d{4,})?|\d+(,\d{3})+\.\d+)?", text):
            raise InputError(
                f"{self.sheet.source}: the maximum for line {row.line}, {text!r}, is not a plain "
                "number. Write it like 100 or 100.00."
            )
        return float(text.replace(",", "" if "." in text else ".") or 0)

    def _owners(self, people: People) -> dict[int, str]:
        """Map lines to students: by the platform's number, else by another id, else by name."""

        def by_number(listed: Student) -> set[str]:
            numbers = tuple(alias for alias in listed.aliases if ":" in alias)
            return people.same_as(replace(listed, id="", aliases=numbers))

        def by_name(listed: Student) -> set[str]:
            found = people.with_name(listed.name)
            if self.platform == "canvas":  # who has a number there would have been found by it
                return {s for s in found if "canvas:" not in " ".join(people.students[s].aliases)}
            return found

        owners: dict[int, str] = {}
        for find in (by_number, people.same_as, by_name):
            taken = set(owners.values())
            fits = {r.line: find(s) - taken for r, s in self._students if r.line not in owners}
            claims = Counter(id_ for found in fits.values() for id_ in found)
            sure = {
                line: id_
                for line, found in fits.items()
                for id_ in found
                if len(found) == claims[id_] == 1
            }
            owners |= sure
            if sure and find is by_name:
                self.by_name = sorted(sure.values())
                self._warn("Matched by name alone", self.by_name)
        return owners

    def participants(self, people: People) -> dict[str, str]:
        """Return the number that Moodle's worksheet gives each student."""
        owners = self._owners(people)
        return {
            owners[row.line]: alias.removeprefix("moodle:")
            for row, listed in self._students
            for alias in listed.aliases
            if row.line in owners and alias.startswith("moodle:")
        }

    def _warn(self, text: str, names: list[str]) -> None:
        if names and (warning := f"{text}: {some(names)}.") not in self.warnings:
            self.warnings.append(warning)

    def fill(
        self,
        column: int,
        name: str,
        ours: float,
        scores: Mapping[str, float | None],
        people: People,
    ) -> None:
        """Write ``scores`` that are out of ``ours``. A student without one keeps the old cell."""
        self._filled.add(column)
        owners = self._owners(people)
        strangers, stale, excused, capped, scaled = [], [], [], [], set[float]()
        for row, listed in self._students:
            student, old = owners.get(row.line, ""), row.cells[column]
            score = scores.get(student)
            if student not in scores:
                strangers.append(listed.name or listed.id)
            elif fold(old) in _EXCUSED:
                excused.append(student)
            elif score is None:
                stale += [f"{student} ({old})"] * any(map(str.isdigit, old))
            else:
                theirs = self._maximum(row, column)
                if theirs and ours and abs(theirs - ours) > 0.005:
                    score *= theirs / ours
                    scaled.add(theirs)
                if self.platform == "moodle" and theirs and not 0 <= round(score, 2) <= theirs:
                    score = min(max(score, 0), theirs)  # Moodle refuses anything else
                    capped.append(student)
                comma = re.search(r",\d{1,2}$", self._out_of(row, column))
                self._cells[row.line][column] = number_text(score).replace(
                    ".", "," if comma else "."
                )
                self.n_filled += 1
        placed = set(owners.values())
        left = [id_ for id_, score in scores.items() if score is not None and id_ not in placed]
        self._warn(
            f"{name}: scaled from {ours:g} points to the platform's maximum",
            [f"{x:g}" for x in sorted(scaled)],
        )
        self._warn(f"{name}: NOT exported, since the file has no row, or several, for", left)
        self._warn(f"{name}: these rows fit no student, or several, and were left alone", strangers)
        self._warn(f"{name}: no grade here, so the platform's old value stays", stale)
        self._warn(f"{name}: excused, and left so", excused)
        self._warn(f"{name}: cut to Moodle's range", capped)

    def _needed_columns(self) -> set[int]:
        """Return the columns without which the platform cannot import the file."""
        headings = dict(enumerate(self.sheet.header.cells))
        needed = {0, *(j for j, heading in headings.items() if heading_role(heading))}
        if self.platform == "moodle":  # "Last modified (grade)", in the language of the site
            return needed | {j for j, heading in headings.items() if heading.endswith(")")}
        needed |= {j for j, heading in headings.items() if squashed(heading) in _CANVAS_IDS}
        return needed - self._titles().keys()

    def write(self, path: Path) -> None:
        """Write CSV: with commas, but for a Canvas file that came with semicolons."""
        semicolons = self.platform == "canvas" and self.sheet.delimiter == ";"
        columns = sorted(self._needed_columns() | self._filled)
        write_table(
            path,
            [[cells[j] for j in columns] for cells in self._cells.values()],
            delimiter=";" if semicolons else ",",
            quote_all=self.platform == "blackboard",
        )


def _phrases(title: str) -> set[str]:
    """Return every run of a title's words, so that "HW 1: ridge" holds hw1 and "HW 10" not."""
    parts = re.findall(r"\d+|[^\d ]+", " ".join(words(title)))[:30]
    parts = [part.lstrip("0") or "0" for part in parts]
    return {"".join(parts[a:b]) for a in range(len(parts)) for b in range(a + 1, len(parts) + 1)}
