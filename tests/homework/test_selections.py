"""What random lists, a plain ranking and each homework's own method earn for a selection.

A homework's answers give ``SELECTIONS = {DATASET: method}``. ``method(task)`` returns the columns
of a right answer, which must not be the very run that set the scale. ``NOT_FOR_SELECTIONS`` may
name the cells that the selections do not need. These are left out, with the entries, to save time.
"""

from dataclasses import replace
from importlib import import_module

import nbformat
import numpy as np
import pytest

from fslib.challenge import Entry
from fslib.filters import score
from fslib.grader._pipeline._bundled import bundled_homework
from tests.homework.helpers import SEED, Trial

ANSWERS = {name: import_module(f"tests.homework.answers.{name}") for name in bundled_homework()}
NAMES = [name for name, answers in ANSWERS.items() if hasattr(answers, "SELECTIONS")]
#: No method, data set or length of a list was chosen on these courses.
SEEDS = [SEED + 101 * number for number in range(1, 6)]
RANDOM_LISTS = 5


class SelectionTrial(Trial):
    """A course whose homework asks for its selections, and for no predictions."""

    def __init__(self, folder, name, seed):
        super().__init__(folder, name, seed=seed)
        path = self.course.source(name) / f"{name}.ipynb"
        notebook = nbformat.read(path, 4)
        entries = [f"entry-{dataset}" for dataset in self.course.homework(name).entries]
        left_out = {*entries, *getattr(ANSWERS[name], "NOT_FOR_SELECTIONS", ())}
        notebook.cells = [cell for cell in notebook.cells if cell.id not in left_out]
        nbformat.write(notebook, path)
        self._configure(lambda document: document["homework"][name].pop("entry", None))
        self.release()

    def outcomes(self, dataset, rng):
        """Return the BER and the credit of random lists, of the S2N ranking and of the method."""
        task = replace(self.course.task(dataset), y_test=None)
        scale = self.course.homework(self.name).selections[dataset]
        n, k = task.X_train.shape[1], scale.max_features

        def outcome(columns):
            ber = self.course.score_selection(Entry().select(task, columns), self.name, dataset).ber
            return ber, scale.credit(ber)

        return (
            np.mean(
                [outcome(rng.choice(n, k, replace=False)) for _ in range(RANDOM_LISTS)], axis=0
            ),
            outcome(np.argsort(-score(task.X_train, task.y_train, "s2n"))[:k]),
            outcome(ANSWERS[self.name].SELECTIONS[dataset](task)),
        )


@pytest.mark.release
@pytest.mark.parametrize("name", NAMES)
def test_a_selection_earns_what_its_method_deserves(name, tmp_path):
    found, rng = {dataset: [] for dataset in ANSWERS[name].SELECTIONS}, np.random.default_rng(0)
    for seed in SEEDS:
        trial = SelectionTrial(tmp_path / f"{seed:x}", name, seed)
        assert set(trial.course.homework(name).selections) == set(found)
        for dataset, rows in found.items():
            rows.append(trial.outcomes(dataset, rng))

    tables = {dataset: np.transpose(rows) for dataset, rows in found.items()}
    for dataset, (bers, credits) in tables.items():
        for who, ber, credit in zip(("random", "S2N", "method"), bers, credits, strict=True):
            each = " ".join(f"{share:.0%}" for share in credit)
            print(f"{name}, {dataset}, {who}: BER {ber.mean():.1%}, {credit.mean():.0%} ({each})")
    for dataset, (bers, credits) in tables.items():
        random, ranking, method = credits.mean(axis=1)
        assert random < 0.1 and method >= 0.9, dataset
        lead = bers[1] - bers[2]
        if lead.mean() > 2 * lead.std(ddof=1) / np.sqrt(len(lead)):
            assert ranking < 0.8, dataset
