"""Which of the hand-ins of a student, or of a team, counts."""

import heapq
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from functools import partial
from pathlib import PurePosixPath

from fslib.grader._course._deadlines import Deadlines
from fslib.grader._course._times import IN_TIME
from fslib.grader._intake._choosing import Notebook, Recogniser
from fslib.grader._intake._store import Attempt, Store
from fslib.grader._intake._submission import is_entry, is_notebook
from fslib.grader._intake._unpack import Files, storable, unpack

_POSTER_FORMATS = (".pdf", ".png", ".svg", ".jpg", ".jpeg", ".pptx", ".odp", ".key")


def add_attempt(
    store: Store,
    student: str,
    attempt: Attempt,
    received: datetime | None,
    repeated: bool,
    partners: Collection[str] = (),
) -> set[str]:
    """List a hand-in under its student, and return the students whose lists it touches.

    ``partners`` were given the same files, and keep them.
    """
    touched = {student}
    for other, theirs in store.attempts.items():
        # The same files from the same place: they had been given to the wrong student.
        moved = [a for a in theirs if other != student and _same(a, attempt)]
        if moved and other in partners:
            attempt.time, attempt.collected = attempt.time or moved[0].time, moved[0].collected
        elif moved:
            theirs[:] = [a for a in theirs if a not in moved]
            attempt.time, attempt.collected = attempt.time or moved[0].time, moved[0].collected
            touched.add(other)
    attempts = store.attempts.setdefault(student, [])
    for index, known in enumerate(attempts):
        if known.digest == attempt.digest and (
            known.time == attempt.time or not known.time or not attempt.time
        ):
            attempt.time = attempt.time or known.time
            attempt.source, attempt.collected = known.source, known.collected
            attempt.chosen = attempt.chosen or known.chosen
            # Work cannot have arrived after it was first collected, so such a time is not its own.
            if not attempt.time and received and (attempt.late or received <= attempt.latest):
                attempt.time = received.isoformat()
            attempts[index] = attempt
            if not repeated:  # a folder shows what is current, even if that is an older version
                attempts.append(attempts.pop(index))
            return touched
    if not attempt.time and received and attempt.latest != IN_TIME:
        attempt.time = received.isoformat()
    attempts.append(attempt)
    return touched


def _same(first: Attempt, second: Attempt) -> bool:
    """Tell one sending from a copy: a path such as ``hw1.ipynb`` could be anybody's."""
    distinctive = first.source == second.source or bool(first.sender)
    return distinctive and (first.digest, first.place) == (second.digest, second.place)


def _in_order(attempts: list[Attempt]) -> list[Attempt]:
    """Sort by Canvas's numbers or by time where both of a pair have one, else as collected."""

    def precedes(first: Attempt, second: Attempt) -> bool:
        if first.serial and second.serial:
            return first.serial < second.serial
        return bool(first.timestamp and second.timestamp and first.timestamp < second.timestamp)

    ordered: list[Attempt] = []
    for attempt in attempts:
        later = (index for index, other in enumerate(ordered) if precedes(attempt, other))
        ordered.insert(next(later, len(ordered)), attempt)
    return ordered


def _of_all(store: Store, senders: Sequence[str]) -> list[Attempt]:
    """Return the hand-ins of a team's members in one order, with the one that counts last."""
    lists = (store.attempts[sender] for sender in senders)
    attempts = _in_order(list(heapq.merge(*lists, key=lambda attempt: attempt.collected)))
    chosen = max(attempts, key=lambda attempt: attempt.chosen)
    if not chosen.chosen:
        return attempts
    # What the instructor chose goes after all that had been collected when they chose it.
    return sorted(attempts, key=lambda a: 1 if a is chosen else 2 * (a.collected > chosen.chosen))


def submit_latest(
    store: Store,
    owner: str,
    senders: Sequence[str],
    deadlines: Deadlines,
    releases: Mapping[str, Notebook],
    *,
    takes_entry: bool,
) -> tuple[str, list[str]]:
    """Put the hand-in that counts in place. Return what `Store.submit` did, and warnings.

    ``senders`` are those who handed in for ``owner``, which is a student or a team. ``releases``
    are the homework's released notebooks, by name.
    """
    attempts = _of_all(store, senders)
    sender = {id(attempt): name for name in senders for attempt in store.attempts[name]}
    # Anybody can submit under a classmate's name, and that must not replace the classmate's work.
    strangers = [attempt for attempt in attempts if attempt.account]
    attempts = [attempt for attempt in attempts if not attempt.account] or strangers

    def cost(attempt: Attempt) -> float:
        return deadlines.lateness(owner, attempt.timestamp).share

    eligible = [attempt for attempt in attempts if cost(attempt) < 1] or attempts
    latest = eligible[-1]
    files, notes, flags = unpack(store.original(sender[id(latest)], latest))
    flags = latest.flags + flags
    for account in sorted({attempt.account for attempt in strangers}):
        fate = "It is graded" if latest.account == account else "It is in originals/, not graded"
        flags.append(f"The account {account} handed in work under this student's id. {fate}.")
    earlier = [(a, unpack(store.original(sender[id(a)], a))[0]) for a in eligible[:-1]]
    sent = [*earlier, (latest, files)]
    files, more_notes, more_flags = _with_earlier_parts(sent, sender, owner, releases)
    notes, flags = notes + more_notes, flags + more_flags

    def first_sent(part: Files) -> Attempt:
        """Return the hand-in that dates some files. Work sent twice is as early as it can be."""
        same = [*(a for a, theirs in earlier if _work(part) <= _work(theirs)), latest]
        timed = next((a for a in same if a.time), None)
        untimed = min((a for a in same if not a.time), key=lambda a: a.latest, default=latest)
        in_time = not deadlines.lateness(owner, None, untimed.latest).unknown
        return untimed if not timed or (cost(timed) and not untimed.time and in_time) else timed

    def completed(part: Files) -> Attempt:
        """Return the hand-in that dates files which may have come one by one: the last of them."""
        dates = [first_sent(piece) for piece in _pieces(part, [theirs for _, theirs in sent])]
        unknown = (a for a in dates if deadlines.lateness(owner, a.timestamp, a.latest).unknown)
        order = [id(attempt) for attempt in eligible]
        return next(unknown, None) or max(
            dates, key=lambda a: (cost(a), order.index(id(a))), default=latest
        )

    entry = _entries(files) if takes_entry else {}
    timed = completed({path: raw for path, raw in files.items() if path not in entry} or files)
    entered = completed(entry) if entry else timed
    replaced = [a for a, theirs in earlier if not _work(theirs) <= _work(files)]
    with_notebook = [a for a, theirs in sent if _notebooks(theirs)]
    with_entry = [a for a, theirs in sent if entry and _entries(theirs)]
    if latest is not attempts[-1]:
        notes.append("A later hand-in came too late to earn points, so this one counts.")
    if any(cost(a) < cost(timed) for a in replaced + with_notebook) or any(
        cost(a) < cost(entered) for a in with_entry
    ):
        flags.append("A late hand-in replaced an earlier one, which is in originals/.")
    if latest.late and not deadlines.due:
        flags.append("Canvas marks this as late, but course.toml gives the homework no due date.")
    if replaced and not latest.time and latest.latest != IN_TIME and deadlines.due:
        flags.append("This replaced an earlier hand-in, at an unknown time.")
    receipt = {"original": latest.digest, "time": timed.time, "notes": notes, "flags": flags}
    if not timed.time:
        receipt["latest"] = timed.latest.isoformat()
    if entered is not timed:
        receipt |= {"entry_time": entered.time, "entry_latest": entered.latest.isoformat()}
    return store.submit(owner, files, timed.timestamp, receipt), flags


def _with_earlier_parts(
    sent: list[tuple[Attempt, Files]],
    sender: Mapping[int, str],
    owner: str,
    releases: Mapping[str, Notebook],
) -> tuple[Files, list[str], list[str]]:
    """Complete the last hand-in from the earlier ones. Return its files, notes and flags.

    ``sender`` gives the student who sent a hand-in, by the ``id`` of its `Attempt`.
    """
    *earlier, (latest, files) = sent
    notes, flags = [], []
    written = latest  # the hand-in that the notebook comes from
    for attempt, theirs in reversed(earlier):
        if _notebooks(files):
            break
        files = _joined(files, theirs)  # the later hand-ins only added an entry or a poster
        if _notebooks(theirs):
            written = attempt
            notes.append("The last hand-in has no notebook, so the one before was used.")
    if len(releases) > 1 and earlier:
        older = _not_sent_again(files, [theirs for _, theirs in earlier], Recogniser(releases))
        files = storable([*files.items(), *older])
        notes += [f"{path.name} was taken from an earlier hand-in." for path, _ in older]
    author = sender[id(written)]
    partners = [(sender[id(a)], theirs) for a, theirs in earlier if sender[id(a)] != author]
    for _, theirs in reversed(partners):
        if not _notebooks(theirs):  # one member sent the notebook, and another the poster
            files = _joined(files, theirs)
    versions = {name: theirs for name, theirs in partners if _notebooks(theirs)}
    for name, theirs in reversed(versions.items()):
        differs = not {theirs[path] for path in _notebooks(theirs)} <= _work(files)
        if differs and not (latest.chosen or written.chosen):
            flags.append(
                f"{name} and {author} handed in different work, and that of {author} "
                f"counts. To grade the other, collect it again with --assign TEXT={owner}."
            )
    for kind in (_entries, _posters):  # a corrected notebook does not withdraw the other parts
        if not kind(files):
            part = next(filter(None, (kind(theirs) for _, theirs in reversed(earlier))), {})
            files = _joined(files, part)
            notes += [f"{path.name} was taken from an earlier hand-in." for path in part]
    return files, notes, flags


def _joined(files: Files, older: Files) -> Files:
    """Add the files of an older hand-in, except those that ``files`` have a newer version of."""
    outdated = {*files, *(_entries(older) if _entries(files) else ())}
    return storable([*files.items(), *(item for item in older.items() if item[0] not in outdated)])


def _pieces(files: Files, hand_ins: list[Files]) -> list[Files]:
    """Group files by the last of the hand-ins that held each of them."""
    pieces = []
    for theirs in reversed(hand_ins):
        work = _work(theirs)
        if piece := {path: raw for path, raw in files.items() if raw in work}:
            pieces.append(piece)
            files = {path: raw for path, raw in files.items() if path not in piece}
    return pieces


def _not_sent_again(
    files: Files, earlier: list[Files], recogniser: Recogniser
) -> list[tuple[PurePosixPath, bytes]]:
    """Of an assignment's several notebooks, return the newest of each that ``files`` lack."""
    present = {None, *(recogniser.name_of(path, files[path]) for path in _notebooks(files))}
    found = []
    for theirs in reversed(earlier):
        names = {path: recogniser.name_of(path, theirs[path]) for path in _notebooks(theirs)}
        found += [(path, theirs[path]) for path, name in names.items() if name not in present]
        present |= set(names.values())
    return found


def _notebooks(files: Files) -> list[PurePosixPath]:
    return [path for path in files if is_notebook(path.name)]


def _entries(files: Files) -> Files:
    """Return the files that the grader would take for an entry."""
    return {path: raw for path, raw in files.items() if is_entry(path.name, partial(bytes, raw))}


def _posters(files: Files) -> Files:
    return {
        path: raw
        for path, raw in files.items()
        if "poster" in path.stem.lower() and path.suffix.lower() in _POSTER_FORMATS
    }


def _work(files: Files) -> set[bytes]:
    """Return the contents without the receipts, which differ each time."""
    receipts = ("blackboard-receipt.txt", "submission_secret.txt")
    return {raw for path, raw in files.items() if path.name not in receipts}
