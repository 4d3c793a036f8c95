"""What right and wrong answers earn in each homework. The answers are in ``answers``."""

from importlib import import_module

import pytest

from fslib._core.content import content_folder
from fslib.grader import try_homework
from fslib.grader._release._master import cell_id, role
from tests.homework.helpers import Trial

pytestmark = pytest.mark.slow
NAMES = sorted(path.stem for path in content_folder("grader").glob("rubrics/*.toml"))
ANSWERS = {name: import_module(f"tests.homework.answers.{name}") for name in NAMES}


@pytest.fixture(scope="module", params=NAMES)
def trial(request, tmp_path_factory):
    name = request.param
    return Trial(tmp_path_factory.mktemp(name), name, ANSWERS[name].SIZES)


def test_form_and_release(trial):
    trial.check_form()
    trial.check_release()


def test_the_solution_earns_everything(trial):
    trial.check_solution()


def test_the_blank_earns_nothing(trial):
    result = try_homework(trial.course, trial.name, blank=True)
    assert result.earned == 0
    assert not any(case.passed for question in result.questions for case in question.cases)
    waiting = [question.id for question in result.questions if question.auto is None]
    assert waiting == (["poster"] if trial.name == "project" else [])


def test_another_solution_earns_everything(trial):
    trial.expect(ANSWERS[trial.name].OTHER, {})


def test_no_name_that_a_student_imports_changes_a_test(trial):
    cells = trial.master.solution["cells"]
    first = next(c for c in cells if c["cell_type"] == "code" and role(c).get("solution"))
    trial.expect({cell_id(first): f"from numpy import *\n{first['source']}"}, {})


def test_a_mistake_costs_its_own_points(trial):
    for mistakes in ANSWERS[trial.name].MISTAKES:
        trial.check_mistakes(mistakes)


def test_a_library_earns_nothing(trial):
    trial.check_library(ANSWERS[trial.name].LIBRARY)


def test_the_visible_value_earns_nothing(trial):
    trial.check_memorised(ANSWERS[trial.name].VISIBLE)


@pytest.mark.release
@pytest.mark.parametrize("name", ["hw4", "hw5", "hw6", "hw7", "hw8"])
def test_the_entry_beats_the_baseline(name, tmp_path):
    Trial(tmp_path, name).check_entry(paired=name == "hw6")


@pytest.mark.release
def test_causes_win_under_intervention(tmp_path):
    ours, baseline = Trial(tmp_path, "hw9").check_entry()["intervention"]
    assert ours.probe_fraction == 0
    assert ours.ber < 0.2 < 0.3 < baseline.ber
