import json
import signal

import nbformat
import numpy as np
import pytest

from fslib.errors import InputError
from fslib.exercises import Analysis, Calculation, Lesson, install_lectures, progress

RIGHT = Lesson(0).exercises["balanced_error"].solution


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (lambda y, guess: 100 * RIGHT(y, guess) * np.ones(2), "one number"),
        (lambda y, guess: -RIGHT(y, guess), "sign"),
        (lambda y, guess: np.nan, "NaN"),
        (lambda y, guess: "low", "Return numbers"),
        (lambda y, guess: y[99], "IndexError in the line"),
        (lambda y: 0, "TypeError"),
        (0.25, "function itself"),
    ],
)
def test_a_wrong_answer_is_explained_and_raises_nothing(answer, said):
    feedback = Lesson(0).check("balanced_error", answer)
    assert feedback.status == "failed"
    assert said in feedback.message


def test_another_right_answer_passes_even_if_it_changes_its_input():
    def top(scores, k):
        scores *= -1
        return sorted(range(len(scores)), key=scores.__getitem__)[:k]

    assert Lesson(0).check("top_features", top)


def test_hints_come_one_at_a_time_and_then_the_solution():
    lesson = Lesson(0)
    said = [repr(lesson.hint("top_features")) for _ in range(3)]
    assert [text[:6] for text in said] == ["Hint 1", "Hint 2", "Soluti"]
    assert "def top_features" in said[2]


def test_a_result_stays_text():
    page = Lesson(0).check("balanced_error", lambda y, guess: "<script>")._repr_html_()
    assert "<script>" not in page


def test_a_long_line_is_not_broken_inside_a_number():
    page = Lesson(0).check("balanced_error", lambda y, guess: 2.0)._repr_html_()
    assert page.count("<pre") == page.count("word-break:normal") > 0


def test_unknown_names():
    with pytest.raises(InputError, match=r"only .*top_features"):
        Lesson(0).check("top", len)
    with pytest.raises(InputError, match="no lecture 99"):
        Lesson(99)


def buttons(lesson):
    return lesson.quiz()._widget().children[2::3]


def test_the_quiz_shows_what_is_recorded(tmp_path, monkeypatch):
    install_lectures(tmp_path)
    (tmp_path / "start.ipynb").rename(tmp_path / "my start.ipynb")
    monkeypatch.chdir(tmp_path / "lectures")
    questions = Lesson(0).questions
    right = [next(iter(question.right)) for question in questions]
    for button, choice in zip(buttons(Lesson(0)), right[:-1], strict=False):
        button.value = choice
    assert f"| {len(right) - 1} of {len(right)} |" in progress().replace("\xa0", " ")

    again = buttons(Lesson(0))  # as after a restart
    assert [button.value for button in again] == [*right[:-1], None]
    again[-1].value = right[-1]
    assert "✓" in progress()
    again[0].value = next(iter(questions[0].wrong))
    assert "✓" not in progress()


@pytest.mark.parametrize("damage", ["", "[]", '{"format": 1, "passed": 3}', '{"format": "1"}'])
def test_a_damaged_record_is_kept_and_a_new_one_begun(damage, tmp_path, monkeypatch):
    (tmp_path / "progress.json").write_text(damage)
    install_lectures(tmp_path)
    monkeypatch.chdir(tmp_path)
    assert Lesson(0).check("balanced_error", RIGHT)
    assert (tmp_path / "progress-damaged.json").read_text() == damage
    assert "passed **1 of" in progress()


@pytest.mark.parametrize(
    "handler", [signal.default_int_handler, signal.SIG_IGN], ids=["", "ignored"]
)
def test_an_endless_loop_is_stopped_and_its_line_shown(handler, request, monkeypatch, capsys):
    before = signal.signal(signal.SIGINT, handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))

    def endless(y, guess):
        while True:
            print("again")

    monkeypatch.setattr("fslib.exercises._watching.SECONDS", 0.2)
    message = Lesson(0).check("balanced_error", endless).message
    assert "loop that never ends" in message
    assert "`while True:`" in message or '`print("again")`' in message
    assert 0 < len(capsys.readouterr().out) <= 20_000


def test_printing_in_place_of_returning_is_named():
    feedback = Lesson(0).check("balanced_error", lambda y, guess: print(RIGHT(y, guess)))
    assert feedback.status == "failed" and "use `return`" in feedback.message


def test_passes_reach_the_start_page(tmp_path, monkeypatch):
    install_lectures(tmp_path)
    monkeypatch.chdir(tmp_path / "lectures")
    lesson = Lesson(0)
    lesson.check("balanced_error", RIGHT)
    lesson.check("top_features", RIGHT)
    for button, question in zip(buttons(lesson), lesson.questions, strict=True):
        assert "✓" not in progress()
        button.value = next(iter(question.right))
    assert f"○ 1 of {len(lesson.exercises)} | ✓" in progress().replace("\xa0", " ")
    install_lectures(tmp_path)
    page = nbformat.read(tmp_path / "start.ipynb", as_version=4)
    nbformat.validate(page)
    assert "●○○" in page.cells[1].outputs[0].data["text/markdown"]


def test_a_newer_record_is_left_alone(tmp_path, monkeypatch):
    install_lectures(tmp_path)
    monkeypatch.chdir(tmp_path)
    (record := tmp_path / "progress.json").write_text('{"format": 2}')
    feedback = Lesson(0).check("balanced_error", RIGHT)
    assert feedback and "could not be recorded" in feedback.message
    assert json.loads(record.read_text()) == {"format": 2}
    with pytest.raises(InputError, match="newer fslib"):
        progress()


def test_a_record_of_the_first_release_is_shown_and_added_to(tmp_path, monkeypatch):
    install_lectures(tmp_path)
    monkeypatch.chdir(tmp_path)
    (record := tmp_path / "progress.json").write_text(
        '{"format": 1, "passed": {"0": ["quiz", "top_features"]}}'
    )
    assert "passed **1 of" in progress()
    Lesson(0).check("balanced_error", RIGHT)
    passed = {"0": ["balanced_error", "quiz", "top_features"]}
    assert json.loads(record.read_text()) == {"format": 1, "passed": passed}


def check(exercise, answer):
    lesson = Lesson(0)
    lesson.exercises = {exercise.name: exercise}
    feedback = lesson.check(exercise.name, answer)
    return f"{feedback.status}: {feedback.message}"


@pytest.mark.parametrize(
    ("right", "answer", "said"),
    [
        (1 / 3, ..., "blank"),
        (1 / 3, 0.33, "passed"),
        (1 / 3, 0.35, "failed: 0.35 is not the answer"),
        (1 / 3, 0.5, "failed: Divide by three"),
        (1 / 3, 33.3, "failed: That looks like a percentage"),
        (1 / 3, "a third", "failed: Give one number"),
        (1 / 3, (0, 33), "failed: Give one number, not (0, 33). Python writes decimals with a"),
        (1 / 3, np.nan, "failed"),
        ([1, 2], [..., ...], "blank"),
        ([1, 2], (1, 2.001), "passed"),
        ([1, 2], [1, ...], "failed: Give an array or a list"),
        ({"a", "b"}, ["b", "a"], "passed"),
        ({"a", "b"}, {"a"}, "failed: {'a'} is not the answer"),
        ("collider", " Collider", "passed"),
        (False, False, "passed"),
        (False, True, "failed"),
    ],
)
def test_a_question_on_paper(right, answer, said):
    question = Calculation("A third", "third", right, (), {"Divide by three.": 0.5})
    assert check(question, answer).startswith(said)


def test_the_advice_on_percentages_holds_no_number_that_could_be_the_answer():
    said = check(Calculation("A quarter", "quarter", 0.25, (), {}), 25)
    assert "percentage" in said and "0.25" not in said


@pytest.mark.parametrize(
    ("findings", "said"),
    [
        ({"size": ..., "error": ...}, "blank"),
        ({"size": 62, "error": ...}, "failed: Everything so far is correct. Go on with `error`"),
        ({"size": 61, "error": 0.2}, "failed: `size`: 61 is not the answer. Count the rows"),
        ({"size": 62, "error": 0.1}, "failed: `error`: The selection leaked"),
        ({"size": 62, "error": 0.2004}, "passed"),
        (0.2, "failed: Pass a dictionary"),
    ],
)
def test_an_analysis_is_checked_step_by_step(findings, said):
    def study():
        return {"size": 62, "error": 0.2}

    steps = {"size": "Count the rows.", "error": "Cross-validate."}
    mistakes = {"The selection leaked.": lambda: {"error": 0.1}}
    assert check(Analysis("A study", study, steps, (), mistakes), findings).startswith(said)


def test_the_note_names_the_stand_ins(tmp_path, monkeypatch):
    monkeypatch.setenv("FSLIB_CACHE", str(tmp_path))
    note = Lesson(0).data_note("leukemia", "colon").message
    assert "stand-ins are in use for: leukemia, colon" in note
    assert "will differ" in note
    with pytest.raises(InputError, match="lukemia"):
        Lesson(0).data_note("lukemia")


def test_the_note_on_the_real_data(real_data, monkeypatch):
    monkeypatch.setenv("FSLIB_DATA", str(real_data))
    assert Lesson(0).data_note("colon").message == "This notebook uses the real data: colon."
