"""Marks by hand. Each belongs to the answer that was marked, and stays only with that answer.

The gradebook holds the marks of the present hand-in, and the records hold all earlier ones. These
keys of a result's ``provenance`` connect the two:

``answers``
    The fingerprint of each answer.
``earlier_marks``
    For an answer that has changed, what its earlier version was given.
``marked_against``
    For a mark by hand, the mark itself, and the automatic mark and the points at that time.
"""

from collections.abc import Iterable
from typing import Any

from fslib.grader._course._folder import Course
from fslib.grader._marking._answers import same_answer, work_digest
from fslib.grader._marking._gradebook import HandMarks, Mark
from fslib.grader._marking._records import Records
from fslib.grader._marking._result import Question, Result
from fslib.grader._release._assignment import Assignment
from fslib.grader._release._master import by_id

_FLAG = "Marked by hand"


def _entered(question: Question) -> tuple[float | None, float, str]:
    return question.manual, question.extra, question.comment


def _is_marked(question: Question) -> bool:
    return _entered(question) != (None, 0.0, "")


def _by_question(result: Result) -> dict[str, Question]:
    return {question.id: question for question in result.questions}


def apply_marks(assignment: Assignment, result: Result, entered: HandMarks) -> None:
    """Add to a result what a person entered in Formgrader."""
    result.flagged, questions = entered.flagged, _by_question(result)
    earlier = result.provenance.get("earlier_marks", {})
    for name, master in assignment.notebooks.items():
        for key, rule in master.rules.items():
            if (question := questions.get(rule.id)) is None:
                continue  # an earlier record was made before this question was added
            mark = entered.marks.get((name, key), Mark())
            question.manual, question.extra, question.comment = mark.score, mark.extra or 0.0, ""
            if mark.score is None:
                has_changed = question.auto is not None and rule.id in earlier
            else:  # format 1 left the old mark on a new hand-in, and asked for another look
                has_changed = bool(result.provenance.get("resubmitted"))
            question.waits = bool(mark.waiting) and has_changed
        for key in by_id(master.graded) if entered.comments else ():
            comment = entered.comments.get((name, key))
            if comment and (question := questions.get(master.question_of(key))):
                question.comment = f"{question.comment}\n{comment}".strip()
    _flag(result)


def _flag(result: Result) -> None:
    """Flag the marks by hand that may not hold any more."""
    result.flags = [flag for flag in result.flags if not flag.startswith(_FLAG)]
    earlier = result.provenance.get("earlier_marks", {})
    for q in result.questions if result.status != "failed" else ():
        if q.is_unmarked and (q.waits or q.id in earlier):
            result.flags.append(f"{_FLAG} before the answer changed: {q.id} needs a new mark.")
        if q.manual is None:
            continue
        mark, auto, points = result.provenance.get("marked_against", {}).get(q.id, [None] * 3)
        if q.manual > q.max_points:
            result.flags.append(f"{_FLAG} above its points: {q.id}.")
        elif mark != q.manual:
            continue  # it was entered after the last grading
        elif auto is not None and max(auto, mark) < (q.auto or 0.0):
            result.flags.append(
                f"{_FLAG} below the automatic mark, which has risen since: {q.id} has {mark:g}, "
                f"and would get {q.auto:g}."
            )
        elif mark and points != q.max_points:
            result.flags.append(
                f"{_FLAG} out of {points:g} points: {q.id} has {mark:g}, and is now worth "
                f"{q.max_points:g}."
            )


def _is_same(question: str, old: Result, new: Result) -> bool:
    """Decide whether two results hold the same answer to a question."""
    before, now = old.provenance.get("answers"), new.provenance["answers"]
    if (before["work"] if before else work_digest(old)) == now["work"]:
        return True
    fingerprint = before["questions"].get(question) if before else None
    return fingerprint is not None and same_answer(fingerprint, now["questions"][question])


def _against(question: Question, old: Result | None) -> list[float | None]:
    """Return a mark by hand, with the automatic mark and the points that its marker saw."""
    known: list[Any] = old.provenance.get("marked_against", {}).get(question.id, []) if old else []
    if known[:1] == [question.manual]:
        return known
    seen = _by_question(old).get(question.id, question) if old else question
    return [question.manual, seen.auto, seen.max_points]


def carry_marks(
    assignment: Assignment,
    records: Records,
    previous: Result | None,
    result: Result,
    entered: HandMarks | None,
) -> set[str]:
    """Give a new result the marks by hand that belong to its answers.

    The marks of answers that have changed go to the history. An answer that was marked before, in
    this very form, gets that mark back. The ids of both kinds of question are returned, since the
    gradebook has to be given their marks.
    """
    kept = ("earlier_marks", "resubmitted", "marked_against", "answers")
    if previous:
        result.provenance = {k: v for k, v in previous.provenance.items() if k in kept} | (
            result.provenance
        )
    apply_marks(assignment, result, entered or HandMarks())
    if result.status == "failed":  # nothing is known of the answers, so nothing changes
        return set()
    if previous and (previous.status != "failed" or "answers" in previous.provenance):
        changed = [q for q in result.questions if not _is_same(q.id, previous, result)]
    else:  # a hand-in that was taken out of submitted/ and put back is known to the history alone
        changed = [] if previous or entered else result.questions
    sources: dict[str, Result | None] = dict.fromkeys(_by_question(result), previous)
    if changed and previous:
        _keep_old_marks(assignment, records, previous, entered or HandMarks())
    history = records.all()[::-1] if changed else []
    earlier = dict(result.provenance.get("earlier_marks", {}))
    for question in changed:
        last = _by_question(previous).get(question.id) if previous else None
        if last and (last.manual is not None or last.extra):
            earlier[question.id] = {"points": last.points, "comment": last.comment}
        question.manual, question.extra, question.comment = None, 0.0, ""
        had_mark = bool(last and (last.manual is not None or last.waits))
        question.waits = had_mark and question.kind != "written"
        same = (r for r in history if r.status != "failed" and _is_same(question.id, r, result))
        source = sources[question.id] = next(same, None)
        if source and (old := _by_question(source).get(question.id)) and not old.waits:
            question.manual, question.extra, question.comment = _entered(old)
            question.waits = False
            if not old.is_unmarked:
                earlier.pop(question.id, None)
    against = {q.id: _against(q, sources[q.id]) for q in result.questions if q.manual is not None}
    for key, value in (("earlier_marks", earlier), ("marked_against", against)):
        result.provenance.pop(key, None)
        result.provenance |= {key: value} if value else {}
    _flag(result)
    return {question.id for question in changed if previous or _is_marked(question)}


def _keep_old_marks(
    assignment: Assignment, records: Records, previous: Result, entered: HandMarks
) -> None:
    """Write the gradebook's marks into the record of the hand-in that they were given to."""
    recorded = {q.id: _entered(q) for q in previous.questions}
    apply_marks(assignment, previous, entered)
    for question in previous.questions:
        # If a grading was killed after it had cleared the gradebook, only the record has the mark.
        if not _is_marked(question):
            question.manual, question.extra, question.comment = recorded[question.id]
    if recorded != {q.id: _entered(q) for q in previous.questions}:
        records.add(previous)


def record_marks(course: Course, homework: str, results: Iterable[Result]) -> None:
    """Put marks by hand on record when they are given out, so that an appeal can refer to them."""
    for owner, result in {r.owner: r for r in results if any(map(_is_marked, r.questions))}.items():
        records = Records(course, homework, owner)
        record = records.present()
        if record and list(map(_entered, record.questions)) != list(
            map(_entered, result.questions)
        ):
            record.questions, record.flags = result.questions, result.flags
            records.add(record)
