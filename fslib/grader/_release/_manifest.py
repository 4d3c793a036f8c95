"""``data/release.json``: what ``fslib check`` compares a student's notebook with."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from fslib.errors import InputError
from fslib.grader._course._settings import Homework, Limits
from fslib.grader._course._storage import FORMAT, read_versioned
from fslib.grader._release._assignment import Assignment
from fslib.grader._release._master import Master, Versions, dump

MANIFEST = "release.json"


class Released(NamedTuple):
    """A homework as its student knows it."""

    homework: str
    limits: Limits
    notebooks: dict[str, Master]
    #: How many features each selection may have, by data set.
    max_features: dict[str, int]


def manifest(assignment: Assignment, homework: Homework) -> str:
    """Return what a student's copy needs to know of the release. It holds nothing hidden."""
    facts = {"format": FORMAT, "homework": assignment.name, "limits": asdict(homework.limits)}
    if scales := homework.selections:
        facts["max_features"] = {name: scale.max_features for name, scale in scales.items()}
    notebooks = {name: master.release for name, master in assignment.notebooks.items()}
    if list(notebooks) == [assignment.name]:
        return json.dumps(facts | {"notebook": notebooks[assignment.name]})
    return json.dumps(facts | {"notebooks": notebooks})


def released_files(assignment: Assignment, homework: Homework) -> dict[str, bytes]:
    """Return all that students receive but the data sets, by the files' paths in their folder."""
    files = assignment.support | {f"data/{MANIFEST}": manifest(assignment, homework).encode()}
    for name, master in assignment.notebooks.items():  # last, since they mark it as released
        files[f"{name}.ipynb"] = dump(master.release).encode()
    return files


def read_manifest(data: Path) -> Released:
    """Read the manifest in a released ``data`` folder."""
    origin = data / MANIFEST
    try:
        facts = read_versioned(origin) or {}
        notebooks = facts.get("notebooks") or {facts["homework"]: facts["notebook"]}
        masters = {k: Master(origin, k, Versions(v, v, v)) for k, v in notebooks.items()}
        sizes = dict(facts.get("max_features", {}))
        return Released(facts["homework"], Limits(**facts["limits"]), masters, sizes)
    except (KeyError, TypeError, AttributeError):
        raise InputError(
            f"{origin} is missing or damaged. Keep the notebook beside the data folder that came "
            "with it."
        ) from None
