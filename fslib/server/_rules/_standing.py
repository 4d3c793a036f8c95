"""Where a student or a team stands in a challenge, and what they may still do."""

import sqlite3
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from fslib.grader import FinalEntries
from fslib.server._errors import Refused
from fslib.server._rules._snapshot import Entrant, Snapshot
from fslib.server._storage._closings import has_seen_score, is_closed
from fslib.server._storage._history import History, read_history


@dataclass(frozen=True)
class Standing:
    """One entrant in one challenge, at one moment."""

    entrant: Entrant
    history: History
    closed: bool
    #: A closing gave them a final score, so their choice stays although the challenge is open.
    fixed: bool
    #: They have looked at that score on the website.
    has_seen_score: bool
    #: Their own deadline, on the course's clock.
    due: datetime | None
    has_extension: bool
    #: That deadline and its grace are over.
    late: bool
    #: What remains of today's quota, even if nothing can be uploaded.
    quota: int
    #: When the quota is renewed; ``None`` if that is after the deadline.
    renewal: datetime | None

    @property
    def obstacle(self) -> str:
        """Why they can neither upload nor mark an entry; empty if they can."""
        homework = self.history.homework
        if self.closed:
            return f"The challenge {homework} is closed."
        if self.fixed:
            return (
                f"You were given a final score when {homework} was closed, so your entries and "
                "your choice are fixed. The challenge is open again only for others."
            )
        if self.late:
            return f"Your deadline for {homework} has passed. Ask your instructor for more time."
        return ""

    @property
    def label(self) -> str:
        """The state of the challenge for them, in a word or two."""
        if self.closed or self.fixed:
            return "Closed" if self.closed else "Closed for you"
        return "Deadline passed" if self.late else "Open"

    @property
    def uploads_left(self) -> int:
        """How many more entries they can upload today."""
        return 0 if self.obstacle else self.quota

    @property
    def may_withdraw(self) -> bool:
        """Whether they can unmark. They can after the deadline, so that a late hand-in counts."""
        return not (self.closed or self.fixed)

    @property
    def out_of_uploads(self) -> str:
        """What they are told when today's quota is used up."""
        used = f"You have used today's uploads for {self.history.homework}."
        if self.renewal:
            return f"{used} There are more from midnight ({self.renewal.tzinfo})."
        return f"{used} There are no more before your deadline, but you can still mark one final."

    def require_open(self) -> None:
        """Refuse if they can neither upload nor mark an entry."""
        if self.obstacle:
            raise Refused(self.obstacle, 409)

    def require_quota(self) -> None:
        """Refuse if they cannot upload another entry today."""
        self.require_open()
        if not self.quota:
            wait = int(self.renewal.timestamp() - time.time()) + 1 if self.renewal else None
            raise Refused(self.out_of_uploads, 429, wait)


def read_standing(
    db: sqlite3.Connection,
    snapshot: Snapshot,
    homework: str,
    entrant: Entrant,
    finals: FinalEntries | None = None,
) -> Standing:
    """Return an entrant's standing now. A team's deadline is the latest of its members'."""
    rules, deadlines = snapshot.course.settings.website, snapshot.deadlines[homework]
    finals = finals or FinalEntries(snapshot.course, homework, db)
    challenge, members = snapshot.challenge(homework), entrant.members
    history = read_history(db, challenge, members, finals, ladder=rules.ladder)

    def is_late(moment: datetime) -> bool:
        return all(deadlines.lateness(m, moment.astimezone(UTC)).note for m in members)

    now = snapshot.local_time(time.time())
    today = now.replace(hour=0, minute=0, second=0, microsecond=0)
    used = sum(receipt.received >= today.timestamp() for receipt in history.receipts)
    due = max(filter(None, (deadlines.lateness(m, now).due for m in members)), default=None)
    late, has_extension = is_late(now), due != deadlines.due
    seen = has_seen_score(db, homework, members)
    return Standing(
        entrant=entrant,
        history=history,
        closed=is_closed(db, homework),
        # The final ranks may have been passed on, so not having looked is not enough by itself.
        fixed=seen is not None and (seen or late or not has_extension),
        has_seen_score=bool(seen),
        due=snapshot.local_time(due.timestamp()) if due else None,
        has_extension=has_extension,
        late=late,
        quota=max(0, rules.uploads_per_day - used),
        renewal=None if is_late(midnight := today + timedelta(days=1)) else midnight,
    )


def read_standings(db: sqlite3.Connection, snapshot: Snapshot, homework: str) -> list[Standing]:
    """Return the standings of the whole class."""
    entrants, finals = snapshot.all_entrants(homework), FinalEntries(snapshot.course, homework, db)
    return [read_standing(db, snapshot, homework, entrant, finals) for entrant in entrants]
