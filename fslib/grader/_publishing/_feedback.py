"""A self-contained HTML page for each student. It shows no test code, output or label."""

import re
import statistics
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup, escape

from fslib._core.content import content_folder
from fslib._core.pages import environment, package_templates
from fslib.errors import InputError
from fslib.grader._course._folder import Course
from fslib.grader._course._people import Student
from fslib.grader._course._score import EntryScore
from fslib.grader._course._settings import Scale
from fslib.grader._marking._result import Case, Question, Result
from fslib.grader._publishing._tables import number_text

#: With fewer entries, the class's scores would tell a student another's.
_LEAST_CLASS = 5
_LEFT, _WIDTH = 110, 560


class Group(NamedTuple):
    """Cases that ended alike, with the reason and the student's line that they share."""

    cases: list[Case]
    reason: str
    where: str


def grouped_cases(question: Question) -> list[Group]:
    """Put together the cases that failed for one reason, so that it is said once."""
    groups: dict[object, Group] = {}
    for number, case in enumerate(question.cases):
        key = (case.message, case.where)
        if key == (question.message, question.where):
            key = ("", "")  # it has been said for the whole question
        group = Group([], *key)
        groups.setdefault(key if any(key) else number, group).cases.append(case)
    return list(groups.values())


def with_code(message: str) -> Markup:
    """Show what a message has between backticks as code. All else stays plain text."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(message))))


def _labelled(page: str) -> str:
    """Mark a page as provisional if its template, being the course's own, has not done so."""
    if "<b>provisional" in page.lower():
        return page
    label = "<p><b>Provisional.</b> These are the automatic results, and not your final grade.</p>"
    body = re.search(r"<body[^>]*>", page, re.IGNORECASE)
    place = body.end() if body else 0
    return page[:place] + label + page[place:]


def _chart(score: EntryScore, scale: Scale, others: Sequence[float]) -> dict[str, Any]:
    """Lay out a BER axis that holds the student, the scale and most of the class."""
    assert scale.baseline is not None and scale.full is not None
    upper_quartile = others[3 * len(others) // 4] if others else 0.0
    reach = 1.15 * max(score.ber + score.error_bar, scale.baseline, upper_quartile, 0.004)
    step = next(s for s in (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2) if reach <= 7 * s)
    n_steps = int(reach / step) + 1

    def x(ber: float) -> float:
        return round(_LEFT + _WIDTH * min(1.0, max(0.0, ber / (n_steps * step))), 1)

    return {
        "ticks": [(x(i * step), f"{100 * i * step:g}%") for i in range(n_steps + 1)],
        "you": (x(score.ber - score.error_bar), x(score.ber), x(score.ber + score.error_bar)),
        "baseline": x(scale.baseline),
        "full": x(scale.full),
        "others": [x(ber) for ber in others if ber <= n_steps * step],
        "beyond": sum(ber > n_steps * step for ber in others),
    }


class FeedbackPages:
    """Renders a homework's feedback. A course's ``templates/feedback.html.j2`` replaces ours."""

    def __init__(
        self,
        course: Course,
        homework: str,
        results: Iterable[Result] = (),
        roster: Iterable[Student] = (),
    ) -> None:
        self._course, self._homework = course, course.homework(homework)
        self._names = {student.id: student.name for student in roster}
        self._class: dict[str, list[float]] = {name: [] for name in self._homework.entries}
        for result in results:
            for name, score in result.entries.items():
                self._class[name].append(score.ber)
        pages = environment(
            course.root / "templates",
            content_folder("grader") / "templates",
            package_templates("fslib.grader._publishing"),
        )
        pages.filters |= {"points": number_text, "percent": lambda share: f"{share:.2%}"}
        pages.filters |= {"grouped": grouped_cases, "with_code": with_code}
        self._waiting = pages.get_template("waiting.html")
        try:
            self._template = pages.get_template("feedback.html.j2")
        except jinja2.TemplateSyntaxError as error:
            raise InputError(f"{error.filename}, line {error.lineno}: {error.message}") from None

    def _entry(self, name: str, score: EntryScore) -> dict[str, Any]:
        scale, others = self._homework.entries[name], sorted(self._class[name])
        others = others if len(others) >= _LEAST_CLASS else []
        data = self._course.settings.datasets.get(name)
        return {
            "label": f"{name.upper()} ({'course data' if data and data.file else 'generated'})",
            "score": score,
            "scale": scale,
            "chart": _chart(score, scale, others),
            "class_size": len(others),
            "median": statistics.median(others) if others else None,
            "rank": 1 + sum(ber < score.ber for ber in others),
        }

    def _fill(self, template: jinja2.Template, student: str, /, **facts: Any) -> str:
        try:
            page = template.render(
                course=self._course.settings.title,
                title=self._homework.title,
                name=self._names.get(student) or student,
                **facts,
            )
        except jinja2.TemplateError as error:
            raise InputError(f"{template.filename}: {error}") from None
        return page.encode(errors="replace").decode()

    def render(
        self,
        result: Result,
        models: Mapping[str, str] | None = None,
        *,
        provisional: bool = False,
    ) -> str:
        """Return a student's page. A self-learner's has ``models``, HTML answers by cell id."""
        entries = {
            question.id: self._entry(name, score)
            for name, score in result.entries.items()
            for question in result.questions
            if question.id.rpartition("/")[2] == f"entry-{name}"
        }
        selections = {
            question.id: self._homework.selections[name]
            for name in result.selections
            for question in result.questions
            if question.id.rpartition("/")[2] == f"selection-{name}"
        }
        # The adjustments go with the notes, so that a course's own template shows them too.
        notes = [*(each.sentence for each in result.adjustments), *result.notes]
        facts = {
            "result": replace(result, notes=notes),
            "entries": entries,
            "selections": selections,
        }
        facts["models"] = models or {}
        page = self._fill(self._template, result.student, provisional=provisional, **facts)
        return _labelled(page) if provisional else page

    def render_waiting(self, result: Result) -> str:
        """Return a page that shows no points, and says why the grade is not finished."""
        return self._fill(self._waiting, result.student, reasons=result.unfinished)
