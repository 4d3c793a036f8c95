"""The 2003 entry format (``.resu``, ``.conf``, ``.feat``) and the files that fslib adds."""

import json
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, Field

from fslib._core.files import check_format, decode_text
from fslib._core.reading.archives import File
from fslib._core.reading.schema import matching, validate
from fslib._core.types import Array, Floats
from fslib.challenge._archive import MANIFEST, Source, list_members, read_members, selections
from fslib.challenge._columns import Column, read_column
from fslib.challenge._predictions import Predictions
from fslib.challenge._selection import Selection
from fslib.datasets import SPLITS
from fslib.errors import InputError

FORMAT = 1
MAX_VALUES = 1_000_000
_Word = Annotated[str, matching(r"[^\W_]{1,199}", "must be letters and digits")]


class _Recorded(BaseModel):
    """What the manifest says about one data set."""

    fingerprint: _Word | None = None
    source: _Word | None = None
    claimed_ber: float | None = Field(None, ge=0, le=1)


def format_entry(
    parts: dict[str, Predictions], chosen: dict[str, Selection]
) -> dict[str, str | bytes]:
    """Return the text of each file."""
    columns: dict[str, Array] = {}
    for name, part in parts.items():
        for split, labels in part.labels.items():
            # A first line that may yet prove to be a header stays as it was read.
            undecided = split in part._maybe_header
            columns[f"{name}_{split}.resu"] = np.maximum(labels, 0) if undecided else labels
        columns |= {f"{name}_{split}.conf": conf for split, conf in part.confidences.items()}
        if part.features is not None:
            columns[f"{name}.feat"] = part.features + 1
    files: dict[str, str | bytes] = {
        file: "".join(f"{v!r}\n" for v in values.tolist()) for file, values in columns.items()
    }
    sets = {
        name: {key: getattr(part, key) for key in _Recorded.model_fields}
        for name, part in parts.items()
    }
    manifest: dict[str, Any] = {"format": FORMAT, "sets": sets}
    for name, selection in chosen.items():
        files[f"{name}.select"] = selection.raw
        origin = {"fingerprint": selection.fingerprint, "source": selection.source}
        manifest.setdefault("selections", {})[name] = origin
    return files | {MANIFEST: json.dumps(manifest, indent=2, sort_keys=True)}


def read_entry(
    source: Source, *, predictions: bool
) -> tuple[dict[str, Predictions], dict[str, Selection]]:
    """Return a zip's predictions and its selections, each by data set."""
    title, files = list_members(source)
    members = read_members(title, files, predictions=predictions)
    sets, origins = _manifest(*members[MANIFEST]) if MANIFEST in members else ({}, {})
    chosen = {
        name: _selection(title, candidates, origins.get(name, {}))
        for name, candidates in selections(files).items()
    }
    return _predictions(members, sets), chosen


def _selection(title: str, candidates: list[File], recorded: dict[str, Any]) -> Selection:
    place, raw, problem = f"{title}: {candidates[0].path}", b"", ""
    if len(candidates) > 1:
        problem = f"{place} and {candidates[1].path} are two selections for one data set. Keep one."
    try:
        raw = candidates[0].read()
    except InputError as error:
        problem = str(error)
    return Selection(place, raw, problem, recorded.get("fingerprint"), recorded.get("source"))


def _predictions(
    members: dict[str, tuple[str, bytes]], manifest: dict[str, Any]
) -> dict[str, Predictions]:
    columns: dict[str, Column] = {}
    for name, (file, raw) in members.items():
        if name != MANIFEST:
            columns[name] = read_column(file, raw)
            if sum(map(len, columns.values())) > MAX_VALUES:
                raise InputError(f"{file}: an entry may hold {MAX_VALUES:,} numbers in all.")
    names = sorted({name.rpartition("_")[0] for name in columns if name.endswith(".resu")})
    parts = {name: _part(name, columns, manifest.get(name, {})) for name in names}
    for column in columns.values():  # whatever no data set has claimed
        raise InputError(f"{column.file} has no .resu file of predictions to go with it.")
    return parts


def _part(name: str, columns: dict[str, Column], recorded: dict[str, Any]) -> Predictions:
    """Take one data set's files out of ``columns``."""
    labels, confidences, files, maybe_header = {}, {}, {}, set()
    zero_headers = False
    for split in SPLITS:
        if (resu := columns.pop(f"{name}_{split}.resu", None)) is None:
            continue
        conf = columns.pop(f"{name}_{split}.conf", None)
        one_too_many = conf is not None and len(resu) == len(conf) + 1
        if resu.starts_with_zero and (one_too_many or np.any(resu.values == -1)):
            resu, zero_headers = resu.without_first(), True
        labels[split], files[split] = _labels(resu), resu.file
        if conf is not None:
            if conf.starts_with_zero and len(conf) == len(resu) + 1:
                conf = conf.without_first()
            confidences[split] = _confidences(conf, labels[split], resu.file)
        if resu.starts_with_zero and (conf is None or conf.starts_with_zero):
            maybe_header.add(split)
    features = lines = None
    if (feat := columns.pop(f"{name}.feat", None)) is not None:
        if feat.starts_with_zero and zero_headers and len(feat) > 1:
            feat = feat.without_first()
        features, lines, files["features"] = _features(feat), feat.lines, feat.file
    return Predictions(
        labels,
        confidences,
        features,
        **recorded,
        _files=files,
        _feature_lines=lines,
        _maybe_header=frozenset(maybe_header),
    )


def _labels(column: Column) -> Array:
    values = column.values
    negative = -1 if np.any(values == -1) else 0
    column.refuse(
        (values != 1) & (values != negative),
        "is not a label. Write -1 and 1, or 0 and 1; real-valued outputs go in the .conf file.",
    )
    return np.where(values == 1, 1, -1)


def _confidences(column: Column, labels: Array, labels_file: str) -> Floats:
    values = column.values
    if len(values) != len(labels):
        shorter = ".resu" if len(labels) < len(values) else ".conf"
        raise InputError(
            f"{labels_file} has {len(labels)} lines of predictions, but {column.file} has "
            f"{len(values)} lines of confidences. Each needs one line for every example, so "
            f"look for missing lines in the {shorter} file."
        )
    if np.any(values < 0):  # the discriminant itself, which is as good if its signs agree
        column.refuse(values * labels < 0, "has the opposite sign of the predicted label.")
    return np.abs(values)


def _features(column: Column) -> Array:
    values = column.values
    column.refuse(
        (values < 1) | (values > 2**31) | (values % 1 != 0),
        "is not a feature's number. Features are counted from 1: add 1 to NumPy's indices, "
        "and write no header.",
    )
    repeated = np.ones(len(values), dtype=bool)
    repeated[np.unique(values, return_index=True)[1]] = False
    column.refuse(repeated, "is listed twice.")
    return values.astype(np.intp) - 1


def _manifest(file: str, raw: bytes) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return what is recorded of the predictions and of the selections, by data set."""
    try:
        content = json.loads(decode_text(raw))
        version = content["format"]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f"{file} is damaged ({error}). Write the entry again.") from error
    check_format(version, FORMAT, file)

    def checked(table: Any) -> dict[str, Any]:
        sets = validate(dict[str, _Recorded], table, f"{file} is damaged")
        return {name: recorded.model_dump() for name, recorded in sets.items()}

    return checked(content.get("sets")), checked(content.get("selections", {}))
