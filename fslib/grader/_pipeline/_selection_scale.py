"""Measure the scale of a selection question on the course's own data."""

import math
import statistics

import numpy as np

from fslib.challenge import Entry
from fslib.errors import InputError
from fslib.filters import Rank
from fslib.grader._course._folder import Course
from fslib.grader._course._selections import score_columns
from fslib.grader._pipeline._measured import rounded_up

_RANDOM_LISTS = 20


def _random_bers(course: Course, name: str, count: int) -> list[float]:
    """Return the BERs of random lists, the best first. They are the same at each measurement."""
    rng, width = np.random.default_rng(course.key(f"random/{name}")), course.task(name).n_features
    lists = (rng.choice(width, count, replace=False) for _ in range(_RANDOM_LISTS))
    return sorted(score_columns(course, name, columns).ber for columns in lists)


def measure_selection(
    course: Course, homework: str, name: str, solution: Entry
) -> tuple[dict[str, float], list[str]]:
    """Return the points that a selection's scale lacks, and any warnings."""
    scale, task = course.homework(homework).selections[name], course.task(name)
    place = f"{course.settings_file}, [homework.{homework}.selection.{name}]"
    if scale.max_features >= task.n_features:
        raise InputError(f"{place}: max_features must be below the {task.n_features} of the data.")
    chance, baseline, full, warnings = scale.chance, scale.baseline, scale.full, []
    try:
        best = course.score_selection(solution, homework, name) if full is None else None
    except InputError as error:
        raise InputError(f"{place}: the solution's selection cannot be scored. {error}") from None
    goal, luck = (best.ber, best.error_bar) if best else (full or 0.0, 0.0)
    if chance is None:
        bers = _random_bers(course, name, scale.max_features)
        chance = bers[1]  # about one random list in ten is as lucky as the second best
        if chance - goal <= 2 * luck:
            chance = statistics.median(bers)
            warnings.append(
                f"{name}: a lucky random selection is about as good as full marks ask, so the "
                "scale starts at a typical one. A smaller max_features may tell them apart."
            )
        chance = min(rounded_up(chance), 0.5)
    if full is None:  # an equally good selection may be unlucky by an error bar
        full = rounded_up(goal + min(luck, max(0.0, (chance - goal) / 2)))
    if full >= chance:
        raise InputError(
            f"{place}: full marks would need a BER of {full:.4f}, which is no better than the "
            f"{chance:.4f} of random features. Change max_features or the solution, or set both "
            "chance and full yourself."
        )
    if baseline is None:
        ranking = Rank("s2n", n_features_to_select=scale.max_features)
        ranking.fit(task.X_train, task.y_train)
        plain = score_columns(course, name, ranking.get_support(indices=True))
        is_beaten = plain.ber - goal > 2 * math.hypot(plain.error_bar, luck)
        # Where luck could explain the gap, the ranking must not become a step in the scale.
        baseline = rounded_up(plain.ber) if is_beaten else full
    points = {"chance": chance, "baseline": baseline, "full": full}
    return {key: value for key, value in points.items() if getattr(scale, key) is None}, warnings
