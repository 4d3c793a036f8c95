"""Making ``submitted/`` agree with what was collected, and with the teams as they are now.

A hand-in is stored under whoever sent it. So when a student turns out to be in another team, the
folders of both teams can be made again, and nothing has to be collected a second time.
"""

from collections import defaultdict
from collections.abc import Iterable

from fslib.grader._course._deadlines import Deadlines
from fslib.grader._course._folder import Course
from fslib.grader._course._teams import Teams
from fslib.grader._intake._notebook import read_notebook
from fslib.grader._intake._resubmissions import submit_latest
from fslib.grader._intake._store import Store
from fslib.grader._intake._submission import RECEIPT


def settle(
    course: Course, homework: str, store: Store, teams: Teams, touched: Iterable[str] = ()
) -> tuple[dict[str, str], list[str]]:
    """Put the hand-ins that count in place. The caller holds the course's lock.

    ``touched`` are those whose hand-ins have changed. The result says for each student or team
    whether the folder is "new", "changed" or "unchanged", and gives warnings.
    """
    teams.fix()
    touched = set(touched) | store.unsettled
    for team in teams.all.values():
        for member in team.members:
            if course.submitted(homework, member).is_dir():
                store.adopt(member)
                touched.add(member)
    senders = defaultdict(list)
    for sender in sorted(store.attempts):
        if (before := store.teams.get(sender, sender)) != teams.owner(sender):
            touched |= {sender, before}
        if store.attempts[sender]:
            senders[teams.owner(sender)].append(sender)
    touched |= set(map(teams.owner, touched))
    # If this call is killed from here on, the next one finishes its work.
    store.teams = {s: teams.owner(s) for s in store.attempts if teams.owner(s) != s}
    store.unsettled = touched
    store.save()
    deadlines, takes_entry = Deadlines(course, homework), course.homework(homework).takes_entry
    releases = {path.stem: read_notebook(path) for path in course.release(homework).glob("*.ipynb")}
    states, warnings = {}, []
    for owner in sorted(touched):
        if owner in senders:
            states[owner], flags = submit_latest(
                store, owner, senders[owner], deadlines, releases, takes_entry=takes_entry
            )
            warnings += [f"{owner}: {flag}" for flag in flags]
            continue
        folder = course.submitted(homework, owner)
        if owner in teams.all and not (folder / RECEIPT).exists():
            continue  # what was put there by hand stays
        if teams.owner(owner) == owner and folder.exists():
            other = "student's" if owner in store.attempts else "team's"
            warnings.append(
                f"{owner}: The hand-in turned out to be another {other}, and was moved there."
            )
        store.withdraw(owner)
    store.unsettled = set()
    store.save()
    return states, warnings


def settle_teams(course: Course, homework: str, teams: Teams) -> list[str]:
    """Follow a change of the teams since the work was collected, and return warnings."""
    store = Store(course, homework)
    if not teams.enabled and not store.teams:
        return []
    return settle(course, homework, store, teams)[1] + teams.warnings()


def unsettled_owners(course: Course, homework: str, teams: Teams) -> set[str]:
    """Return the teams and students whose folders `settle_teams` would change."""
    if not teams.enabled and not teams.file.exists():
        return set()
    store = Store(course, homework)
    owners = ({store.teams.get(s, s), teams.owner(s)} for s in store.attempts if store.attempts[s])
    found = set[str]().union(*(both for both in owners if len(both) > 1))
    for team in teams.all.values():
        if any(course.submitted(homework, member).is_dir() for member in team.members):
            found.add(team.id)
    return found
