"""A class's questions: what right, wrong and copied answers earn in each alternative."""

import json
from importlib import import_module
from itertools import zip_longest

import nbformat
import numpy as np
import pytest

from fslib._core.content import content_folder
from fslib.errors import InputError
from fslib.grader import init_course, try_homework
from fslib.grader._pipeline._bundled import alternatives, bundled_homework, choose_questions
from fslib.grader._release._master import cell_id, role
from tests.homework.helpers import Trial

NAMES = bundled_homework()
ANSWERS = {name: import_module(f"tests.homework.answers.{name}") for name in NAMES}


def choice(name, number):
    """Take each question's first alternative, or each one's second, and so on."""
    return {key: [*files][number % len(files)] for key, files in alternatives(name).items()}


def answers(name, chosen):
    table = ANSWERS[name].ALTERNATIVES
    return [table[f"{key.partition('/')[2]}/{which}"] for key, which in chosen.items()]


def merged(tables):
    return {cell: value for table in tables for cell, value in (table or {}).items()}


def cells_of(path):
    return json.loads(path.read_bytes())["cells"]


def graded(cells):
    return {cell_id(cell): role(cell)["points"] for cell in cells if role(cell).get("grade")}


COUNTS = {name: max(map(len, alternatives(name).values()), default=0) for name in NAMES}
CLASSES = [(name, number) for name in NAMES for number in range(COUNTS[name])]


@pytest.fixture(scope="module", params=CLASSES, ids=lambda pair: f"{pair[0]}-{pair[1]}")
def trial(request, tmp_path_factory):
    name, chosen = request.param[0], choice(*request.param)
    trial = Trial(tmp_path_factory.mktemp(name), name, ANSWERS[name].SIZES, questions=chosen)
    trial.answers = answers(name, chosen)
    return trial


@pytest.mark.parametrize("name", NAMES)
def test_any_alternatives_fit_together(name):
    practice = cells_of(content_folder("homework") / name / f"{name}.ipynb")
    ids, points, owners = {cell["id"] for cell in practice}, graded(practice), {}
    assert alternatives(name)
    for question, files in alternatives(name).items():
        assert len(files) >= 2, question
        for path in files.values():
            cells = cells_of(path)
            assert cells[0]["id"] in ids, path
            assert all(owners.setdefault(cell["id"], question) == question for cell in cells), path
            assert graded(cells).items() <= points.items(), path


def test_the_seed_picks_the_questions(tmp_path):
    picks = [choose_questions(NAMES, seed, {}) for seed in range(30)]
    assert picks[0] == choose_questions(NAMES, 0, {})
    for name in NAMES:
        for question, files in alternatives(name).items():
            assert {pick[question] for pick in picks} == set(files)
    course = init_course(tmp_path, seed=7)
    for name in NAMES:
        notebook = nbformat.read(course.source(name) / f"{name}.ipynb", 4)
        nbformat.validate(notebook)
        sources = {cell.id: cell.source for cell in notebook.cells}
        for question, files in alternatives(name).items():
            for cell in cells_of(files[picks[7][question]]):
                assert sources[cell["id"]] == "".join(cell["source"])
        assert not (course.source(name) / "alternatives").exists()


def test_an_unknown_alternative_is_refused_before_anything_is_written(tmp_path):
    with pytest.raises(InputError, match="hw1/none has no alternative 'other'"):
        init_course(tmp_path, homework=["hw1"], questions={"hw1/none": "other"})
    assert not list(tmp_path.iterdir())


def test_tied_p_values_do_not_fill_a_list_that_is_cut_by_the_local_fdr():
    """Words that occur once all have the same large p-value, with no gaps between them."""
    names = {"np": np, "null_share": lambda p: 1.0}
    for cell in cells_of(alternatives("hw6")["hw6/fdr"]["local"]):
        if cell["id"] in ("q-values", "kept-at"):
            exec("".join(cell["source"]), names)
    p = np.concatenate([np.linspace(1e-9, 1e-6, 50), np.linspace(0.01, 0.3, 100), [0.32] * 5000])
    # The windows of the first 40 hold only tiny p-values. Four rates of 1 fit in too: 4/44 < 0.1.
    assert np.flatnonzero(names["kept_at"](p, 0.1)).tolist() == list(range(44))


@pytest.mark.thorough
class TestEachAlternative:
    def test_form_and_release(self, trial):
        trial.check_form()
        trial.check_release()

    def test_the_solution_earns_everything(self, trial):
        cells = trial.master.solution["cells"]
        first = next(c for c in cells if c["cell_type"] == "code" and role(c).get("solution"))
        edit = {cell_id(first): f"from numpy import *\n{first['source']}"}
        result = try_homework(trial.course, trial.name, edit)
        assert (result.lost, result.errors) == ({}, [])
        assert all(case.passed for question in result.questions for case in question.cases)

    def test_the_blank_earns_nothing(self, trial):
        assert try_homework(trial.course, trial.name, blank=True).earned == 0

    def test_another_solution_earns_everything(self, trial):
        trial.expect(merged(each["other"] for each in trial.answers), {})

    def test_a_mistake_costs_its_own_points(self, trial):
        assert all(each["mistakes"] for each in trial.answers)
        for mistakes in zip_longest(*(each["mistakes"] for each in trial.answers)):
            trial.check_mistakes(merged(mistakes))

    def test_the_practice_solutions_earn_at_most_half(self, trial):
        """Other choices mix these questions, so each must lose its share whatever the rest do."""
        result = trial.grade(merged(each["copied"] for each in trial.answers))
        assert not result.errors  # they fail because they are wrong, and not by a slip in copying
        changed = [f"test-{cell}" for each in trial.answers for cell in each["copied"]]
        at_stake, everything = trial.points(*changed), sum(trial.points().values())
        print(f"{trial.name}: copying earns {1 - sum(result.lost.values()) / everything:.0%}")
        for cell, points in at_stake.items():
            assert result.lost.get(cell, 0) >= points * everything / 2 / sum(at_stake.values())
