"""Score a challenge entry on the hidden labels. This happens outside the student's process."""

import io
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from fslib.errors import InputError
from fslib.grader._course._folder import Course
from fslib.grader._course._score import EntryScore, SelectionScore
from fslib.grader._course._settings import Homework, Scale
from fslib.grader._marking._result import Question, Result
from fslib.grader._release._master import Rule

_NONE = "No entry was handed in or written."


def score_entry_file(
    course: Course, homework: Homework, source: Path | bytes, result: Result
) -> dict[str, str]:
    """Put an entry's scores into the result, and return the causes where there is none.

    The predictions and the selections are read apart, so that a fault in one spares the other.
    """
    from fslib.challenge import Entry

    @cache
    def read(*, predictions: bool) -> Entry:
        file = source if isinstance(source, Path) else io.BytesIO(source)
        return Entry.read(file, predictions=predictions)

    def cause(error: InputError) -> str:  # a student is not shown the instructor's folders
        if isinstance(source, Path):
            return str(error).replace(str(source), source.name)
        return str(error)

    for name in (*homework.entries, *homework.selections):
        course.task(name)  # a fault in the course's own data is not the student's
    problems = {}
    for name in homework.entries:
        try:
            result.entries[name] = course.score(read(predictions=True), name)
        except InputError as error:
            problems[name] = cause(error)
    for name in homework.selections:
        try:
            entry = read(predictions=False)
            result.selections[name] = course.score_selection(entry, homework.name, name)
        except InputError as error:
            problems[f"selection {name}"] = cause(error)
    return problems


def entry_question(
    rule: Rule, homework: Homework, result: Result, problems: Mapping[str, str]
) -> Question:
    """Turn a score into points. Without a score, ``problems`` says why there is none."""
    question, name = Question(rule.id, rule.title, "entry", rule.points, 0.0), rule.dataset
    score = result.score_of(question)
    if score is None:
        question.message = problems.get(f"selection {name}" if rule.is_selection else name, _NONE)
        question.outcome = "not run"
        return question
    if isinstance(score, SelectionScore):
        credit, question.message = homework.selections[name].credit(score.ber), _selected(score)
    else:
        credit, question.message = _predicted(score, homework.entries[name])
    question.auto = round(rule.points * credit, 2)
    return question


def _selected(score: SelectionScore) -> str:
    features = "1 feature" if score.n_features == 1 else f"{score.n_features} features"
    message = f"Test BER {score.ber:.2%} ± {100 * score.error_bar:.2f} with your {features}."
    if score.probe_fraction is None:
        return message
    probes = round(score.probe_fraction * score.n_features)
    return f"{message} Probes among them: {probes} ({score.probe_fraction:.0%})."


def _predicted(score: EntryScore, scale: Scale) -> tuple[float, str]:
    """Return the share of the points that predictions earn, and what to say about them."""
    credit = scale.credit(score.ber)
    message = f"Test BER {score.ber:.2%} ± {100 * score.error_bar:.2f}."
    if score.ber > scale.chance + 3 * score.error_bar:
        message += " That is worse than guessing: are the two classes swapped?"
    if score.overclaimed:
        credit *= 1 - scale.overclaim_penalty
        message += (
            f" You claimed {score.claimed_ber:.2%}, and chance does not explain the gap. The "
            "usual cause is selection bias: features or settings were chosen with the examples "
            "that then tested them. Put every such choice inside the cross-validation."
        )
        if scale.overclaim_penalty:
            message += f" This costs {scale.overclaim_penalty:.0%} of these points."
    return credit, message
