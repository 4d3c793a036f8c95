"""The instructor's page for one homework: scores, hard questions, loose ends and leads."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean, median
from urllib.parse import quote

import jinja2

from fslib._core.pages import environment, package_templates
from fslib.grader._course._folder import Course
from fslib.grader._course._roster import roster_warnings
from fslib.grader._course._storage import update_text
from fslib.grader._course._teams import Teams
from fslib.grader._intake._store import Store
from fslib.grader._marking._answers import attached_files
from fslib.grader._marking._result import Case, Question, Result
from fslib.grader._marking._standing import by_hand_in
from fslib.grader._publishing._feedback import with_code
from fslib.grader._publishing._people import known_students
from fslib.grader._publishing._tables import number_text
from fslib.grader._publishing._work import abridged, given_texts, read_work

_BINS = 20
_URGENCY = ("failed", "unreadable", "pending", "entry only", "graded", "missing")
# The overview holds copies of the work. Past the first size they lose their pictures.
_ROOM_WITH_PICTURES, _ROOM = 10_000_000, 20_000_000


@dataclass(frozen=True)
class Histogram:
    """Counts in equal bins from 0 to ``top``, how many lie beyond, and places on the axis."""

    title: str
    unit: str
    top: float
    counts: list[int]
    marks: dict[str, float]
    beyond: int = 0


@dataclass(frozen=True)
class Difficulty:
    """How the class did on one question. ``share`` is of the points, over those with a mark."""

    question: Question
    share: float | None
    short: int
    marked: int
    waiting: int
    worst_case: tuple[str, int] | None


@dataclass(frozen=True)
class _WorkLink:
    """The address of a student's own page, and the copy of it that the overview holds."""

    student: str
    number: int
    address: str
    copy: str


def _histogram(
    title: str, unit: str, values: list[float], top: float, marks: dict[str, float]
) -> Histogram:
    bins = Counter(min(_BINS - 1, max(0, math.floor(_BINS * v / top + 1e-9))) for v in values)
    return Histogram(title, unit, top, [bins[place] for place in range(_BINS)], marks)


def histograms(course: Course, homework: str, results: list[Result]) -> list[Histogram]:
    """Return the distribution of the grades, then that of each data set's BER."""
    charts = []
    if totals := [result.total for result in results if result.total is not None]:
        top = max(result.max_points for result in results) or 1
        charts.append(_histogram("Grades", "points", totals, top, {"median": median(totals)}))
    entries = [result.entries for result in by_hand_in(results)]
    for name, scale in course.homework(homework).entries.items():
        if bers := [100 * entry[name].ber for entry in entries if name in entry]:
            places = {"full marks": scale.full, "baseline": scale.baseline}
            marks = {label: 100 * ber for label, ber in places.items() if ber is not None}
            # A few constant guesses must not squeeze the rest of the class into one bar.
            reach = 1.5 * max(median(bers), *marks.values(), 1)
            top = next((top for top in (2, 5, 10, 20, 30, 40, 50) if reach <= top), 100)
            shown = [ber for ber in bers if ber <= top]
            chart = _histogram(f"{name.upper()} entries", "test BER, %", shown, top, marks)
            charts.append(replace(chart, beyond=len(bers) - len(shown)))
    return charts


def _ran_and_failed(case: Case) -> bool:
    return not case.passed and case.outcome not in ("unanswered", "not run")


def difficulties(results: list[Result]) -> list[Difficulty]:
    """Return the questions, the most missed first. Only notebooks that ran count."""
    answers = defaultdict(list)
    for result in results:
        for question in result.questions if result.status == "graded" else []:
            answers[question.id].append(question)
    rows = []
    for given in answers.values():
        marked = [q for q in given if q.auto is not None or q.manual is not None]
        waiting = len(given) - len(marked)
        if waiting and all(q.manual is None for q in given):
            marked = []  # only the blanks have their mark so far, and they are no sample
        worth = given[0].max_points
        failed = [case for q in given for case in q.cases if _ran_and_failed(case)]
        failed.sort(key=lambda case: -case.weight)
        failures = Counter(case.title for case in failed)  # a tie goes to the costliest
        rows.append(
            Difficulty(
                given[0],
                share=fmean(q.points for q in marked) / worth if marked and worth else None,
                short=sum(q.points < worth - 0.005 for q in marked),
                marked=len(marked),
                waiting=waiting,
                worst_case=next(iter(failures.most_common(1)), None),
            )
        )
    return sorted(rows, key=lambda row: math.inf if row.share is None else row.share)


def reasons_to_look(result: Result) -> list[str]:
    """Say why a person should look at a submission; nothing if all is well."""
    if result.status == "missing":
        return []
    reasons = ["It is flagged in Formgrader."] * result.flagged + result.flags
    if result.waits_for_time:
        reasons.insert(0, "It may have been late, and its time is not known. The grade waits.")
    if result.status != "graded":
        reasons.insert(0, result.detail or f"The status is: {result.status}.")
    elif not result.earned and not reasons:
        reasons.append("It ran, but earned no points.")
    return reasons


def _write_work(
    pages: jinja2.Environment,
    course: Course,
    homework: str,
    results: list[Result],
    names: dict[str, str],
    teams: Teams,
) -> dict[str, _WorkLink]:
    """Write a page of each student's work. The first results get the fullest copies."""
    folder, given = course.root / "overview" / homework, given_texts(course, homework)
    show = pages.get_template("_work.html").module.work  # type: ignore[attr-defined]
    links, size = dict[str, _WorkLink](), 0
    for result in results:
        student = result.student
        if result.status in ("missing", "pending"):  # what the grader ran is not this hand-in
            continue
        blocks = read_work(course, homework, student, given) if result.status == "graded" else []
        facts = {
            "result": result,
            "name": names.get(student, ""),
            "reasons": reasons_to_look(result),
        }
        feedback = course.feedback(homework, teams.members(student)[0]).relative_to(course.root)
        home = f"../../submitted/{student}/{homework}"
        files = {name: quote(f"{home}/{name}") for name in attached_files(result)[:50]}
        page = pages.get_template("work.html").render(
            **facts, blocks=blocks, files=files, feedback=quote(f"../../{feedback.as_posix()}")
        )
        update_text(folder / f"{student}.html", page.encode(errors="replace").decode())
        copy = ""
        for room, pictures in ((_ROOM_WITH_PICTURES, True), (_ROOM, False)):
            short = abridged(blocks, pictures=pictures)
            if size + sum(len(block.content) for block in short) <= room:
                copy = show(**facts, blocks=short)
                break
        size += len(copy)
        links[student] = _WorkLink(student, len(links), quote(f"{homework}/{student}.html"), copy)
    for path in folder.glob("*.html"):
        if path.stem not in links:
            path.unlink()
    return links


def write_overview(
    course: Course, homework: str, results: list[Result], notices: Sequence[str] = ()
) -> Path:
    """Write ``overview/<homework>.html`` and a page of each student's work; return the first."""
    from fslib.grader._publishing._leads import find_leads  # it needs NumPy and SciPy

    pages = environment(package_templates("fslib.grader._publishing"))
    pages.filters |= {"number": number_text, "with_code": with_code}
    teams, hand_ins = Teams(course, homework), by_hand_in(results)
    urgent = sorted(hand_ins, key=lambda result: (_URGENCY.index(result.status), result.student))
    names = {id_: student.name for id_, student in known_students(course, [homework]).items()}
    names |= {team.id: ", ".join(team.members) for team in teams.all.values()}
    doubtful_first = sorted(hand_ins, key=lambda result: not reasons_to_look(result))
    page = pages.get_template("overview.html").render(
        course=course.settings.title,
        homework=course.homework(homework),
        results=results,
        hand_ins=hand_ins,
        statuses=Counter(result.status for result in urgent),
        unisolated=sum(result.provenance.get("isolation") == "none" for result in hand_ins),
        notices=[*notices, *roster_warnings(course), *teams.warnings()],
        names=names,
        works=_write_work(pages, course, homework, doubtful_first, names, teams),
        charts=histograms(course, homework, results),
        questions=difficulties(hand_ins),
        looks=[(result, reasons) for result in urgent if (reasons := reasons_to_look(result))],
        unmatched=Store(course, homework).unmatched,
        leads=find_leads(course, homework, hand_ins),
    )
    path = course.root / "overview" / f"{homework}.html"
    update_text(path, page.encode(errors="replace").decode())
    return path
