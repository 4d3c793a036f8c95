"""A homework as a challenge: what it asks for, and its baseline."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass

from fslib.challenge import Entry
from fslib.grader import Course, EntryScore, Part
from fslib.server._challenge._hidden import PARTS, HiddenSet

_ROUNDING = 2e-5  # course.toml holds a measured BER with five digits


@dataclass(frozen=True)
class Challenge:
    """A released homework that asks for an entry."""

    name: str
    title: str
    #: The data sets for which it asks for predictions.
    sets: dict[str, HiddenSet]
    #: The data sets for which it asks for a selection, and the most features that each may list.
    selections: dict[str, int]
    #: The data sets of both kinds.
    data: dict[str, HiddenSet]
    #: All data sets that came with the homework, also those that earn no points.
    released: tuple[str, ...]
    #: By part and data set: the measured score, or else only the BER that ``course.toml`` gives.
    baseline: dict[Part, dict[str, EntryScore | float]]

    @property
    def asked(self) -> str:
        """A text that changes when the homework asks for other predictions or selections."""
        return json.dumps([sorted(self.sets), self.selections], sort_keys=True)

    def needs(self) -> dict[str, str]:
        """Return the name of each file that a complete entry has, and what it must hold."""
        files = {
            f"{name}_test.resu": f"{data.n_test:,} lines, each with the label -1 or 1"
            for name, data in self.sets.items()
        }
        for name, most in self.selections.items():
            files[f"{name}.select"] = (
                f"at most {most:,} lines, each with a different feature from 1 to "
                f"{self.data[name].task.n_features:,}"
            )
        return files


def read_challenge(course: Course, homework: str, hidden: Callable[[str], HiddenSet]) -> Challenge:
    """Gather a homework's data sets from ``hidden``, and score its baseline on both parts."""
    rubric, path = course.homework(homework), course.scale_entry(homework, "baseline")
    data = {name: hidden(name) for name in (*rubric.entries, *rubric.selections)}
    entry = Entry.read(path) if path.is_file() else Entry()
    baseline: dict[Part, dict[str, EntryScore | float]] = {part: {} for part in PARTS}
    for name, scale in rubric.entries.items():
        if scale.baseline is None:
            continue
        # Grades use the figure in course.toml. The measured entry stands for it until it is edited.
        is_measured = (
            name in entry
            and entry[name].fingerprint == data[name].task.fingerprint
            and math.isclose(
                data[name].score(entry, "graded").ber, scale.baseline, abs_tol=_ROUNDING
            )
        )
        for part in PARTS:
            baseline[part][name] = data[name].score(entry, part) if is_measured else scale.baseline
    return Challenge(
        name=homework,
        title=rubric.title,
        sets={name: data[name] for name in rubric.entries},
        selections={name: scale.max_features for name, scale in rubric.selections.items()},
        data=data,
        released=rubric.datasets,
        baseline=baseline,
    )
