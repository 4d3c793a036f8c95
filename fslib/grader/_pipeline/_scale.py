"""Measure the scale of a homework's entries and selections on the course's own data."""

import io
from typing import Any

import numpy as np
import tomlkit
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler

from fslib import challenge
from fslib._core.files import decode_text, write_text
from fslib._core.matrices import stack_rows
from fslib.challenge import Entry
from fslib.errors import InputError
from fslib.grader._course._folder import Course
from fslib.grader._marking._marker import Marker
from fslib.grader._marking._records import run_entry
from fslib.grader._pipeline._measured import rounded_up, write_measured
from fslib.grader._pipeline._selection_scale import measure_selection
from fslib.grader._pipeline._trials import run_variant


def _recipe(course: Course, name: str) -> str:
    return course.settings.datasets[name].replica if name in course.settings.datasets else name


def _baseline_model(recipe: str) -> Any:
    try:
        return challenge.baseline(recipe)
    except InputError:  # not one of the challenge's: a linear model on all features
        return make_pipeline(MaxAbsScaler(), RidgeClassifier(class_weight="balanced"))


def _add_reference(course: Course, name: str, entry: Entry, place: str) -> None:
    """Train the reference on the training and validation examples, as a student may."""
    try:
        model = challenge.reference(_recipe(course, name))
    except InputError:
        raise InputError(
            f'{place}: fslib has no reference model for {name}. Set full_from = "solution", or '
            "give the BER for full marks, such as full = 0.05."
        ) from None
    task = course.task(name)
    X, y = task.X_train, task.y_train
    if task.X_valid is not None and task.y_valid is not None:
        X = stack_rows([X, task.X_valid])
        y = np.concatenate([y, task.y_valid])
    entry.add(task, model.fit(X, y))


def _solution_entry(marker: Marker) -> Entry:
    work, runs = run_variant(marker, make_entry=True, only=())
    if not (written := [run for run in runs.values() if run["entry"]]):
        errors = " ".join(marker.result(work, runs).errors)
        raise InputError(f"{marker.assignment.folder}: the solution wrote no entry.zip. {errors}")
    return Entry.read(io.BytesIO(run_entry(written[0])))


def measure_scales(marker: Marker) -> list[str]:
    """Write the scales' missing points to ``course.toml``, and return any warnings."""
    course, homework = marker.course, marker.name
    scales, selections = marker.homework.entries, marker.homework.selections
    unmeasured = [scale for scale in scales.values() if scale.full is None]
    by_solution = any(scale.full_from == "solution" for scale in unmeasured)
    by_solution |= any(scale.full is None for scale in selections.values())
    lower, upper = Entry(), _solution_entry(marker) if by_solution else Entry()
    document: Any = tomlkit.parse(decode_text(course.settings_file.read_bytes()))
    warnings = []
    for name, scale in scales.items():
        if scale.is_complete:
            continue
        place = f"{course.settings_file}, [homework.{homework}.entry.{name}]"
        baseline, full, luck = scale.baseline, scale.full, 0.0
        if baseline is None:
            task = course.task(name)
            lower.add(task, _baseline_model(_recipe(course, name)).fit(task.X_train, task.y_train))
            # A baseline that fails altogether must still leave room between itself and chance.
            baseline = min(rounded_up(course.score(lower, name).ber), 0.98 * scale.chance)
        if full is None:
            if scale.full_from == "reference":
                _add_reference(course, name, upper, place)
            best = course.score(upper, name)
            # An equally good model may be unlucky by an error bar, and still earns full marks.
            margin = min(best.error_bar, max(0.0, (baseline - best.ber) / 2))
            full, luck = rounded_up(best.ber + margin), best.error_bar
        if full >= scale.chance or (scale.baseline is not None and full > baseline):
            raise InputError(
                f"{place}: full marks would need a BER of {full:.4f}, which is no better than "
                "chance or the given baseline. Set both baseline and full yourself."
            )
        if full >= baseline and None in (scale.baseline, scale.full):
            baseline = full
            warnings.append(f"{name}: the baseline is as good as full marks ask, and earns them.")
        elif baseline - full < luck:
            warnings.append(
                f"{name}: the baseline and full marks are less than an error bar ({luck:.2%}) "
                "apart, so luck decides much of the points between them. To give it less say, "
                f"raise baseline_credit under [homework.{homework}.entry.{name}]."
            )
        points = {"baseline": baseline, "full": full}
        if new := {key: value for key, value in points.items() if getattr(scale, key) is None}:
            table = document["homework"][homework]["entry"][name]
            write_measured(table, new, course.scale_basis(name, scale))
    for name, selection in selections.items():
        if not selection.is_complete:
            new, doubts = measure_selection(course, homework, name, upper)
            table = document["homework"][homework]["selection"][name]
            write_measured(table, new, course.scale_basis(name, selection))
            warnings += doubts
    for entry, point in ((lower, "baseline"), (upper, "full")):
        if entry or entry.selected:
            entry.write(course.scale_entry(homework, point))  # type: ignore[arg-type]
    write_text(course.settings_file, tomlkit.dumps(document))
    course.reload()
    return warnings
