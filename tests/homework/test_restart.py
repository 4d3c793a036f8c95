"""A student who comes back to one part of an entry keeps the other parts."""

import ast
from types import SimpleNamespace

import numpy as np
import pytest

from fslib._core.content import content_folder
from fslib.challenge import Entry
from fslib.datasets import load
from fslib.grader._intake import read_notebook


def cell_that_starts_the_entry(name):
    cells = read_notebook(content_folder("homework") / name / f"{name}.ipynb")["cells"]
    (source,) = (text for c in cells if "Entry()" in (text := "".join(c["source"])))
    return ast.parse(source).body


def run(statements, **names):
    exec(compile(ast.Module(statements, []), "cell", "exec"), names)
    return names


@pytest.fixture
def task(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return load("madelon", source="replica")


@pytest.mark.parametrize("name", ["hw5", "hw6", "hw7", "hw8"])
def test_each_part_survives_a_restart(name, task):
    def restart():
        needed = [
            statement
            for statement in cell_that_starts_the_entry(name)
            if isinstance(statement, ast.ImportFrom) or "Entry()" in ast.unparse(statement)
        ]
        return run(needed)["entry"]

    outputs = np.random.default_rng(0).normal(size=len(task.y_test))
    restart().select(task, [7, 0, 3]).write("entry.zip")
    restart().add_predictions(task, test=outputs, claimed_ber=0.25).write("entry.zip")
    assert sorted(Entry.read("entry.zip").selection(task)) == [0, 3, 7]

    restart().select(task, [1, 2]).write("entry.zip")
    entry = Entry.read("entry.zip")
    assert sorted(entry.selection(task)) == [1, 2]
    part = entry[task.name]
    assert (part.claimed_ber, part.fingerprint) == (0.25, task.fingerprint)
    np.testing.assert_allclose(part.labels["test"] * part.confidences["test"], outputs, rtol=1e-4)


def test_the_project_keeps_every_part_after_a_restart(task):
    tasks = {"madelon": task, "arcene": load("arcene", source="replica")}

    def entry_of(*trials):
        entry = Entry()
        for name, claim in trials:
            entry.add_predictions(tasks[name], test=tasks[name].y_test, claimed_ber=claim)
        return entry

    def write(final, chosen):
        run(
            ast.parse("from pathlib import Path").body + cell_that_starts_the_entry("project"),
            Entry=Entry,
            load=lambda name, source: tasks[name],
            journal=SimpleNamespace(entry=entry_of),
            final={name: (name, claim) for name, claim in final.items()},
            chosen=chosen,
        )
        entry = Entry.read("entry.zip")
        return {name: entry[name].claimed_ber for name in entry}, sorted(entry.selection(task))

    assert write({}, {"madelon": [7, 0]}) == ({}, [0, 7])
    assert write({"madelon": 0.1}, {}) == ({"madelon": 0.1}, [0, 7])
    assert write({"arcene": 0.2}, {"madelon": [2]}) == ({"madelon": 0.1, "arcene": 0.2}, [2])
    assert write({"madelon": 0.3}, {}) == ({"madelon": 0.3, "arcene": 0.2}, [2])
