"""Reading a class list: the instructor's own, or the gradebook that a platform exported."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

from fslib._core.reading.archives import decompress
from fslib._core.reading.cells import Row
from fslib._core.reading.sheet import MAX_BYTES, Sheet, read_sheet
from fslib._core.text import decode
from fslib.errors import InputError
from fslib.grader._course._people import Student, fold, squashed
from fslib.grader._course._storage import is_reserved

# Headings by role, without case, accents, spaces or punctuation.
_HEADINGS = {
    "id": "id studentid",
    "login": "username login loginid sisloginid netid userid user benutzername anmeldename "
    "nomdutilisateur nombredeusuario",
    "number": "idnumber sisuserid studentnumber studentno sid number matriculationnumber "
    "matrikelnummer idnummer numerodidentification numeroetudiant numerodeid matricule",
    "email": "email emailaddress mail studentemail emailadresse adressedecourriel courriel "
    "adressemail direcciondecorreo correo correoelectronico",
    "first": "firstname first givenname givennames forename vorname prenom nombre",
    "last": "lastname last surname familyname nachname nomdefamille apellido apellidos",
    "name": "name fullname student studentname nom nomcomplet vollstandigername nombrecompleto",
    "participant": "identifier identifiant identificador",
    "role": "role roles",
}
_ROLES = {heading: role for role, text in _HEADINGS.items() for heading in text.split()}
_TEAM_HEADINGS = (  # the first that is there gives the teams
    "team teamname teamid teamnumber projectteam projectgroup equipe equipo groupname group "
    "groupnumber gruppe groupe grupo teams groups gruppen groupes grupos"
)
_NO_TEAM = re.compile(r"[-–—?]*|n/?a|none|no (team|group)s?|default group|not a member of any.*")
_IDENTIFYING = ("id", "login", "number", "email")  # the first that is there gives the id
_SAFE_ID = re.compile(r"\w([\w.@+&'’-]{0,78}\w)?")
_PARTICIPANT = re.compile(r"[^\W\d][^\d]*?\s?(\d+)")
_NEVER_A_STUDENT = re.compile(r"#\D.*|[-=_: ]{3,}|points possible|(grand |sub)?totals?[: ].*")
_SUMMARY = re.compile(r"((grand |sub)?totals?|sum|summe|count|average|mean):?")
_STAFF = {"teacher", "instructor", "ta", "teachingassistant", "designer", "observer", "grader"}


@dataclass(frozen=True)
class ClassList:
    """A table of students. ``platform`` is canvas, moodle, blackboard or empty."""

    sheet: Sheet
    platform: str
    students: list[tuple[Row, Student]]
    has_teams: bool = False
    #: The headings of the columns that could give the ids, beginning with the one that does.
    id_headings: tuple[str, ...] = ()


def read_students(path: str | os.PathLike[str], encoding: str | None = None) -> list[Student]:
    """Read the students of a CSV, TSV or Excel file.

    Raises
    ------
    InputError
        If a student has no id, or one that is another's or cannot name a folder.
    """
    return checked_students(read_class_list(path, encoding))


def checked_students(table: ClassList) -> list[Student]:
    """Return the students of a table, once each, after checking their ids."""
    seen: dict[str, tuple[Row, Student]] = {}
    for row, student in table.students:
        if problem := id_problem(student.id):
            if not student.id and len(table.id_headings) > 1:
                used, other = table.id_headings[:2]
                problem += f" Fill in the column {used!r}, or delete it to use {other!r}."
            raise InputError(f"{table.sheet.place(row)}: {problem}")
        # Folders ignore case on Windows and macOS. A row that is merely repeated does no harm.
        first_row, first = seen.setdefault(fold(student.id), (row, student))
        if first != student:
            raise InputError(
                f"{table.sheet.place(row)}: the id {student.id!r} is also on line "
                f"{first_row.line}. Give each student an id of their own."
            )
        groups = tuple(dict.fromkeys(first.groups + student.groups))
        seen[fold(student.id)] = first_row, replace(first, groups=groups)
    if not seen:
        raise InputError(f"{table.sheet.source} lists no students.")
    return [student for _, student in seen.values()]


def id_problem(text: str) -> str:
    """Say why a text cannot be a student's id, which names folders; empty if it can."""
    if not text:
        return "the student has no id."
    if re.fullmatch(r"\d[.,]\d+E\+?\d+", text, re.IGNORECASE):
        return f"a spreadsheet has rounded the id to {text}. Format the column as text."
    if not _SAFE_ID.fullmatch(text) or is_reserved(text):
        return (
            f"the id {text!r} cannot name a folder. Use up to 80 letters and digits, "
            "with . _ - + & ' or @ between them."
        )
    return ""


def heading_role(heading: str) -> str | None:
    """Say what a column tells of a student, such as "email"; ``None`` if nothing."""
    return _ROLES.get(squashed(re.sub(r"\s*[(\[].*[)\]]$", "", heading)))


def recoded(path: Path, encoding: str | None) -> bytes | None:
    """Return a text file as UTF-8; ``None`` if no ``encoding`` is named or the file needs none.

    One option serves all the files of a command, so a file that is Unicode is left alone.
    """
    if encoding is None or not path.is_file() or path.stat().st_size > MAX_BYTES:
        return None
    raw = decompress(path.read_bytes(), path, MAX_BYTES)
    if raw.startswith((b"PK\x03\x04", b"\xd0\xcf")) or not decode(raw).is_guess:  # a workbook
        return None
    return decode(raw, encoding, source=path).text.encode("utf-8-sig")


def read_class_list(path: str | os.PathLike[str], encoding: str | None = None) -> ClassList:
    """Find the students' rows in a table. Their ids are not checked."""
    sheet = read_sheet(
        path,
        is_heading=lambda cell: heading_role(cell) is not None,
        encoding=encoding if recoded(Path(path), encoding) else None,
    )
    if sheet.other_sheets:
        raise InputError(
            f"{sheet.source} lists students, and so does {sheet.other_sheets[0]!r}. "
            "Put the class on one worksheet."
        )
    platform, columns = _columns(sheet)
    headings = [fold(cell) for cell in sheet.header.cells]
    students: list[tuple[Row, Student]] = []
    keys = [squashed(heading) for heading in headings]
    teams = next((keys.index(key) for key in _TEAM_HEADINGS.split() if key in keys), None)
    for row in sheet.rows:
        cells = {role: _plain(row.cells[column]) for role, column in columns.items()}
        if [fold(cell) for cell in row.cells] != headings and _is_student(row, cells):
            student = _student(cells, platform)
            if teams is not None:
                student = replace(student, groups=_groups(row.cells[teams], keys[teams]))
            if not _is_summary(row, student, len(students)):
                students.append((row, student))
    id_headings = [sheet.header.cells[columns[role]] for role in _IDENTIFYING if role in columns]
    return ClassList(sheet, platform, students, teams is not None, tuple(id_headings))


def _groups(cell: str, heading: str) -> tuple[str, ...]:
    """Read a student's teams. Under a heading in the plural, Moodle lists all their groups."""
    names = _plain(cell).split(",") if heading.endswith(("s", "en")) else [_plain(cell)]
    return tuple(name.strip() for name in names if not _NO_TEAM.fullmatch(fold(name)))


def _columns(sheet: Sheet) -> tuple[str, dict[str, int]]:
    headings = sheet.header.cells
    keys = [squashed(heading) for heading in headings]
    columns: dict[str, int] = {}
    for column, role in enumerate(map(heading_role, headings)):
        if role is None:
            continue
        first = columns.setdefault(role, column)
        if keys[first] == keys[column] and any(
            r.cells[first] != r.cells[column] for r in sheet.rows
        ):
            raise InputError(f"{sheet.place(sheet.header)}: two columns are {headings[column]!r}.")
        if first != column and role in _IDENTIFYING:
            columns[f"alias {column}"] = column
    platform = ""
    if "section" in keys and (
        keys[:2] == ["student", "id"] or keys[:3] == ["lastname", "firstname", "id"]
    ):
        if _looks_like_canvas(sheet, keys):
            platform, columns["canvas"] = "canvas", columns.pop("id")
    elif _looks_like_moodle(sheet, keys):
        platform, columns["moodle"] = "moodle", 0
        columns = {role: at for role, at in columns.items() if at or role == "moodle"}
        columns.setdefault("name", 1)
    elif "login" in columns and (
        "lastaccess" in keys or any(re.search(r"\|\d+$", heading) for heading in headings)
    ):
        platform = "blackboard"  # which knows students by user name, in files and in imports
        if "id" in columns:
            columns["number"] = columns.pop("id")
    if "participant" in columns:
        columns.setdefault("id", columns.pop("participant"))
    # Moodle exports the column "ID number" even where the site has no such numbers.
    present = [role for role in _IDENTIFYING if role in columns]
    for role in present[:-1]:
        if not any(row.cells[columns[role]] for row in sheet.rows):
            del columns[role]
    if not platform and not present:
        raise InputError(
            f"{sheet.place(sheet.header)}: no column is headed id, username or email. The "
            f"headings are {', '.join(repr(heading[:30]) for heading in headings[:8])}."
        )
    return platform, columns


def _looks_like_canvas(sheet: Sheet, keys: list[str]) -> bool:
    """Tell Canvas's gradebook from a list that merely has the columns Student, ID, Section."""
    return (
        any(key.startswith("sis") for key in keys)
        or any(re.search(r"\(\d+\)$", heading) for heading in sheet.header.cells)
        or any(fold(row.cells[0]) == "points possible" for row in sheet.rows)
    )


def _looks_like_moodle(sheet: Sheet, keys: list[str]) -> bool:
    """Recognise the grading worksheet by its first column, since headings are translated."""
    firsts = [row.cells[0] for row in sheet.rows if all(row.cells[:2])]
    numbered = [cell for cell in firsts if _PARTICIPANT.fullmatch(cell)]
    if len(keys) < 4 or 2 * len(numbered) <= len(firsts):
        return False
    return numbered[0].startswith(("Participant", "Teilnehmer", "Deelnemer")) or (
        len(keys) >= 7 and sum(heading.endswith(")") for heading in sheet.header.cells) >= 2
    )


def _plain(cell: str) -> str:
    """Undo the ways of keeping leading zeros in a spreadsheet, and a float's ``.0``."""
    found = re.fullmatch(r"""="(.*)"|'(\d+)|(\d+)\.0""", cell)
    return next(part for part in found.groups() if part is not None) if found else str(cell)


def _is_student(row: Row, cells: dict[str, str]) -> bool:
    if squashed(cells.get("role", "")) in _STAFF or not any(cells.values()):
        return False  # staff, or Canvas's row of posting policies
    first = fold(next(cell for cell in row.cells if cell))
    if first in ("student, test", "test student") or (
        "canvas" in cells and (cells.get("last"), cells.get("first")) == ("Student", "Test")
    ):
        return False
    return not _NEVER_A_STUDENT.fullmatch(first)


def _is_summary(row: Row, student: Student, n_above: int) -> bool:
    """Tell a row such as ``Total, 31`` from a student whose id is total or whose name is Sum."""
    word, *rest = (cell for cell in row.cells if cell)
    if not _SUMMARY.fullmatch(fold(word)) or len(row.cells) == 1:
        return False
    if any("@" in cell or re.match(r"[^\W\d]", cell) for cell in rest):
        return False  # a summary has only figures beside it
    if student.id == word:  # a spreadsheet's label has a capital, and a user name has none
        return not word.islower() or bool(re.search(r"\d", student.name + student.email))
    return bool(id_problem(student.id)) or student.id == str(n_above) or word not in student.name


def _student(cells: dict[str, str], platform: str) -> Student:
    first, last, name = (cells.get(role, "") for role in ("first", "last", "name"))
    if first and not last:  # "Name" beside "First name" is the family name, or the whole
        first, last = ("", name) if first in name.split() else (first, name)
    elif last and not first and name:
        first = name.removesuffix(last).strip()
    elif not last:
        last, _, first = (part.strip() for part in name.partition(","))
    ids = [cells[role] for role in _IDENTIFYING if role in cells]
    aliases = ids + [text for role, text in cells.items() if role.startswith("alias")]
    if platform:  # platforms leave some of these columns empty
        ids = [text for text in ids if text]
    if cells.get("canvas"):
        ids.append(cells["canvas"])
        aliases.append(f"canvas:{cells['canvas']}")
    if participant := _PARTICIPANT.fullmatch(cells.get("moodle", "")):
        ids.append(f"participant-{participant[1]}")
        aliases.append(f"moodle:{participant[1]}")
    own = ids[0] if ids else ""
    others = tuple(dict.fromkeys(text for text in aliases if text and text != own))
    return Student(own, first, last, cells.get("email", ""), others)
