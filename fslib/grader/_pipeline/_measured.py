"""Tell the measured points of a scale in ``course.toml`` from those that the instructor typed."""

import math
from collections.abc import MutableMapping
from typing import Any

import tomlkit

from fslib._core.files import decode_text, write_text
from fslib.grader._course._folder import Course
from fslib.grader._course._settings import read_settings

_POINTS = ("chance", "baseline", "full")


def rounded_up(ber: float) -> float:
    """Round a BER up to the five decimals that ``course.toml`` keeps."""
    return math.ceil(round(ber * 1e5, 6)) / 1e5


def write_measured(table: Any, values: dict[str, float], basis: str) -> None:
    """Write measured points to a scale's table, with a note of what they were measured on."""
    before = table.get("measured", {})
    kept = {key: before[key] for key in _POINTS if key in before and before.get("on") == basis}
    for key, value in values.items():
        table[key] = value
    note = tomlkit.inline_table()
    note.update({"on": basis} | kept | values)
    table["measured"] = note


def drop_copied(course: Course, homework: str) -> list[str]:
    """Delete the points that came with the format-1 settings of another course, and say so.

    Format 1 does not note what was measured. But a course that measured a scale has kept the
    entries and released the homework, and a measured point has more decimals than people type.
    """
    before = course.root / "backups" / "format-1" / "course.toml"
    is_own = homework in course.released() or course.scale_entry(homework, "baseline").exists()
    if is_own or not before.is_file() or homework not in (old := read_settings(before).homework):
        return []
    document: Any = tomlkit.parse(decode_text(course.settings_file.read_bytes()))
    warnings = []
    for name, scale in course.homework(homework).entries.items():
        points = {"baseline": scale.baseline or 0.0, "full": scale.full or 0.0}
        is_long = any(round(value, 4) != value for value in points.values())
        if is_long and not scale.measured and scale == old[homework].entries.get(name):
            for key in (key for key, value in points.items() if round(value, 3) != value):
                del document["homework"][homework]["entry"][name][key]
            warnings.append(
                f"{name}: the scale in course.toml came from another course, so it was measured "
                f"again on this one's data. The old values are in {before}."
            )
    if warnings:
        write_text(course.settings_file, tomlkit.dumps(document))
        course.reload()
    return warnings


def forget_measured(document: MutableMapping[str, Any], old: Course | None = None) -> None:
    """Delete the measured points from a parsed ``course.toml``. Those that were typed stay.

    Parameters
    ----------
    document : tomlkit document or dict
        It is changed in place.
    old : Course, optional
        The course that the document belongs to. Format 1 does not note which points were measured,
        so they are recognised by the entries that this course has kept.
    """
    for homework, rubric in document.get("homework", {}).items():
        for kind in ("entry", "selection"):
            for name, table in rubric.get(kind, {}).items():
                measured = dict(table.pop("measured", {}))
                if old and kind == "entry":
                    measured = _recognised(old, homework, name, table) | measured
                for key in _POINTS:
                    if key in measured and table.get(key) == measured[key]:
                        del table[key]


def _recognised(course: Course, homework: str, name: str, table: Any) -> dict[str, float]:
    """Return the points that agree with the kept entries, as only a measurement would."""
    from fslib.challenge import Entry

    found: dict[str, Any] = {}
    for point in ("full", "baseline"):
        path, value = course.scale_entry(homework, point), table.get(point)
        if value is None or not path.is_file() or name not in (entry := Entry.read(path)):
            continue
        score = course.score(entry, name)
        if point == "full":
            margins = (score.error_bar, max(0.0, (table.get("baseline", 1) - score.ber) / 2))
            expected = [rounded_up(score.ber + min(margins)), rounded_up(score.ber)]
        else:
            expected = [
                rounded_up(score.ber),
                0.98 * table.get("chance", 0.5),
                found.get("full", -1.0),
            ]
        if value in expected:
            found[point] = value
    return found
