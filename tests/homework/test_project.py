"""What the public references earn in the project, and that full marks can be reached."""

import nbformat
import numpy as np
import pytest

from fslib.challenge import Committee, Entry, reference
from fslib.datasets import CHALLENGE
from fslib.filters import Rank
from tests.homework.answers.project import NOT_FOR_SELECTIONS
from tests.homework.helpers import Trial

pytestmark = pytest.mark.release


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    """Release at full size. That trains the references, so the notebook need not do it too."""
    trial = Trial(tmp_path_factory.mktemp("project"), "project")
    path = trial.course.source("project") / "project.ipynb"
    notebook = nbformat.read(path, 4)
    for cell in notebook.cells:
        if cell.id in NOT_FOR_SELECTIONS:
            cell.source = "pass"
    nbformat.write(notebook, path)
    trial.release()
    trial.course.reload()
    return trial


def best_entry(trial):
    """Return the predictions of the references, with the two lists of the solution."""
    return Entry.read(trial.course.scale_entry("project", "full"))


def lost_with(trial, entry):
    result = trial.grade({}, entry=entry)
    assert not result.errors
    return result.lost


def rankings(task):
    """Yield the order of the features in each pipeline that the reference may use."""
    X, y = np.vstack([task.X_train, task.X_valid]), np.r_[task.y_train, task.y_valid]
    model = reference(task.name)
    for pipeline in model[-1].candidates if isinstance(model[-1], Committee) else [model]:
        place = next(i for i, step in enumerate(pipeline) if isinstance(step, Rank))
        yield pipeline[: place + 1].fit(X, y)[-1].order_


def test_full_marks_can_be_reached(trial):
    assert lost_with(trial, best_entry(trial)) == {}
    scales = trial.course.homework("project").entries
    assert set(scales) == set(CHALLENGE)
    assert all(s.full_from == "reference" and s.full < s.baseline for s in scales.values())


def test_the_references_alone_earn_at_most_70_percent(trial):
    """The student hands in the luckiest way to read "the reference's first k features"."""
    course, entry = trial.course, best_entry(trial)
    for name, scale in course.homework("project").selections.items():
        task, k, bers = course.task(name), scale.max_features, {}
        for order in [entry[name].features, *rankings(task)]:
            entry.select(task, order[:k])
            bers[tuple(order[:k])] = course.score_selection(entry, "project", name).ber
        entry.select(task, min(bers, key=bers.get))
        print(f"{name}: the reference's first {k} have a BER of {min(bers.values()):.1%}; {scale}")

    points = {rule.id: rule.points for rule in trial.master.rules.values() if rule.kind == "entry"}
    lost = lost_with(trial, entry)
    assert all(cell.startswith("selection-") for cell in lost)  # the predictions lose nothing
    share = 1 - sum(lost.values()) / sum(points.values())
    print(f"The references earn {share:.0%} of {sum(points.values()):g} points, and lose {lost}.")
    assert share <= 0.7
