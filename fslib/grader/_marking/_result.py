"""A student's result for one homework, with its questions and their cases."""

from dataclasses import dataclass, field
from typing import Any, Literal

from fslib.grader._course._score import EntryScore, SelectionScore

Status = Literal["graded", "entry only", "unreadable", "missing", "failed", "pending"]


#: What came of a check. Only "wrong" means that the answer ran and gave a wrong value.
Verdict = Literal["passed", "wrong", "error", "forbidden", "unanswered", "not run"]


@dataclass
class Case:
    """One named check of a test cell. ``where`` quotes the student's line that failed."""

    title: str
    weight: float = 1.0
    hidden: bool = False
    passed: bool = False
    message: str = ""
    outcome: Verdict = "wrong"
    where: str = ""


@dataclass
class Question:
    """One graded cell. ``auto`` is ``None`` for a written answer, which a person marks.

    ``message``, ``outcome`` and ``where`` describe a failure of the whole cell, as those of a
    `Case` describe that case's.
    """

    id: str
    title: str
    kind: Literal["test", "entry", "written"]
    max_points: float
    auto: float | None = None
    manual: float | None = None
    extra: float = 0.0
    comment: str = ""
    cases: list[Case] = field(default_factory=list)
    message: str = ""
    outcome: Verdict = "passed"
    where: str = ""
    #: Whether it had a mark by hand and has changed since, so that a person must look again.
    waits: bool = False

    @property
    def is_unmarked(self) -> bool:
        """Whether a person has yet to mark it."""
        return self.waits or (self.auto is None and self.manual is None)

    @property
    def points(self) -> float:
        """The manual mark where there is one, else the automatic one; plus extra credit."""
        mark = self.auto if self.manual is None else self.manual
        return (mark or 0.0) + self.extra


@dataclass(frozen=True)
class Adjustment:
    """Points that the instructor has added to a grade or taken off. ``student`` may be a team."""

    student: str
    points: float
    reason: str
    time: str

    @property
    def sentence(self) -> str:
        """What the student is told."""
        if not self.points:
            return f"The grade was reviewed, and it stays as it is: {self.reason}"
        unit = "point" if abs(self.points) == 1 else "points"
        return f"The grade is adjusted by {self.points:+g} {unit}: {self.reason}"


@dataclass
class Result:
    """One student's result for one homework.

    ``fslib course status --json`` prints these fields, and ``records/HOMEWORK/STUDENT.json`` stores
    them. A team has one record, under its id, and the adjustments are stored apart.

    Attributes
    ----------
    status, detail : str
        Whether it was graded, and if not, why.
    questions : list
        For each graded cell: ``max_points``, ``auto``, ``manual``, ``extra``, ``comment``, and its
        ``cases``, each with its ``outcome`` and the student's line that failed.
    entries : dict
        For each data set, an `EntryScore`.
    files : dict
        The SHA-256 of each file that was handed in.
    timestamp : str or None
        When it was handed in.
    late_share : float
        The share of the points that lateness costs.
    notes, flags : list of str
        The repairs, for the student, and the reasons to look, for the instructor.
    provenance : dict
        The ``rubric``, ``data``, ``versions``, ``isolation`` and ``run_at`` of the grading, the
        files of the ``runs``, and the fingerprints of the ``answers``.
    """

    student: str
    homework: str
    status: Status
    detail: str = ""
    questions: list[Question] = field(default_factory=list)
    entries: dict[str, EntryScore] = field(default_factory=dict)
    entry_source: str = ""
    entry_file: str = ""
    #: Why cells of the student's own failed.
    errors: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    timestamp: str | None = None
    late_share: float = 0.0
    late_note: str = ""
    provenance: dict[str, Any] = field(default_factory=dict)
    #: Where the time is unknown: a time by which the hand-in had certainly arrived.
    latest: str | None = None
    #: Whether lateness would cost points, and nobody knows if the hand-in was late.
    waits_for_time: bool = False
    #: Whether a person has flagged it in Formgrader.
    flagged: bool = False
    selections: dict[str, SelectionScore] = field(default_factory=dict)

    #: The id of the team whose work this is, if any.
    team: str = ""
    adjustments: list[Adjustment] = field(default_factory=list)
    #: As ``timestamp``, ``latest`` and ``late_share``, for an entry that has a time of its own.
    entry_timestamp: str | None = None
    entry_latest: str | None = None
    entry_late_share: float | None = None

    def __getitem__(self, cell: str) -> Question:
        for question in self.questions:
            if question.id == cell:
                return question
        raise KeyError(cell)

    def score_of(self, question: Question) -> EntryScore | SelectionScore | None:
        """Return the score behind the points of an entry or a selection, if there is one."""
        if question.kind != "entry":
            return None
        kind, _, name = question.id.rpartition("/")[2].partition("-")
        return self.selections.get(name) if kind == "selection" else self.entries.get(name)

    @property
    def owner(self) -> str:
        """The id under which the work is kept and marked: the team's, or else the student's."""
        return self.team or self.student

    def late_share_of(self, question: Question) -> float:
        """Return the share of a question's points that lateness costs."""
        own = self.entry_late_share if question.kind == "entry" else None
        return self.late_share if own is None else own

    @property
    def max_points(self) -> float:
        """The homework's points, written answers included."""
        return sum(question.max_points for question in self.questions)

    @property
    def earned(self) -> float:
        """The points before any late penalty."""
        return round(sum(question.points for question in self.questions), 2)

    @property
    def late_penalty(self) -> float:
        """The points taken off for lateness."""
        if self.entry_late_share is None:
            return round(self.late_share * self.earned, 2)
        return round(sum(self.late_share_of(q) * q.points for q in self.questions), 2)

    @property
    def adjustment(self) -> float:
        """The sum of the adjustments."""
        return round(sum((each.points for each in self.adjustments), 0.0), 2)

    @property
    def total(self) -> float | None:
        """The points so far, or ``None`` when there are none: a failed run is not a zero.

        It is the final grade only if `unfinished` is empty.
        """
        if self.waits_for_time:
            return None
        scored = bool(self.entries or self.selections)
        marked = scored or self.adjustment or any(q.manual is not None for q in self.questions)
        if self.status == "graded" or (self.status in ("entry only", "unreadable") and marked):
            return max(0.0, round(self.earned - self.late_penalty + self.adjustment, 2))
        return None

    @property
    def unmarked(self) -> int:
        """How many answers still wait for a mark by hand."""
        if self.status != "graded":
            return sum(question.waits for question in self.questions if self.status != "failed")
        return sum(question.is_unmarked for question in self.questions)

    @property
    def unfinished(self) -> list[str]:
        """The reasons why the grade is not final yet. A finished grade has none."""
        reasons = []
        if self.status in ("pending", "failed"):
            reasons.append(self.detail if self.status == "pending" else "the grader failed")
        if count := self.unmarked:
            answers = "1 written answer is" if count == 1 else f"{count} written answers are"
            reasons.append(f"{answers} not marked yet")
        if self.waits_for_time:
            reasons.append("the time of the hand-in is not known, and lateness costs points")
        return reasons

    @property
    def lost(self) -> dict[str, float]:
        """The automatic points lost, by cell, for the tests and entries that lost any."""
        automatic = (q for q in self.questions if q.kind != "written")
        losses = {q.id: round(q.max_points - (q.auto or 0.0), 2) for q in automatic}
        return {cell: loss for cell, loss in losses.items() if loss > 0}
