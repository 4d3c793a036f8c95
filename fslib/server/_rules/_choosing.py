"""The two things that a student can change: upload an entry, and choose the final one."""

import sqlite3
import time
from dataclasses import replace

from fslib.server._challenge._upload import Upload
from fslib.server._errors import Refused
from fslib.server._rules._snapshot import Snapshot
from fslib.server._rules._standing import Standing, read_standing
from fslib.server._storage._entries import keep_choice, keep_measures, keep_zip
from fslib.server._storage._history import Receipt


def accept(
    db: sqlite3.Connection,
    snapshot: Snapshot,
    student: str,
    homework: str,
    upload: Upload,
    *,
    final: bool,
) -> Receipt:
    """Keep a checked upload within the rules. A zip that is already there gets its old receipt."""
    entrant, digest = snapshot.entrant(student, homework), upload.sha256
    standing = read_standing(db, snapshot, homework, entrant)
    receipt = next((each for each in standing.history.receipts if each.sha256 == digest), None)
    repeated = receipt is not None
    if receipt is None:
        standing.require_quota()
        entry = keep_zip(db, homework, student, upload, time.time())
        keep_measures(db, snapshot.challenge(homework), entry, upload)
        db.execute("UPDATE accounts SET token_used = 1 WHERE id = ?", (student,))
        standing = read_standing(db, snapshot, homework, entrant)
        receipt = standing.history.receipts[-1]
    if final and not receipt.final:
        standing.require_open()
        _refuse_a_smaller_final(standing, receipt)
        choose(db, standing, receipt.number)
    return replace(receipt, final=final or receipt.final, repeated=repeated)


def _refuse_a_smaller_final(standing: Standing, new: Receipt) -> None:
    """Keep a zip that was meant for another homework from replacing a complete final entry."""
    if not (old := standing.history.final):
        return
    lost = [f"predictions for {name.upper()}" for name in new.missing if name in old.answers]
    lost += [f"a selection for {n.upper()}" for n in new.missing_selections if n in old.selections]
    if lost:
        raise Refused(
            f"{new.name} would replace your final entry for {standing.history.homework}, but it "
            f"lacks what entry {old.number} has: {', '.join(lost)}. Check that it is meant for "
            "this homework, and add the missing files. If you want it as it is, upload it without "
            "marking it, and then press Mark final on the website.",
            409,
        )


def choose(db: sqlite3.Connection, standing: Standing, number: int | None) -> None:
    """Mark an entry final for all members, or withdraw the mark with ``None``."""
    if number is not None or not standing.may_withdraw:
        standing.require_open()
    history = standing.history
    if history.final is None or history.final.number != number:
        entry = None if number is None else history.id_of(number)
        keep_choice(db, history.homework, standing.entrant.members, entry, time.time())
