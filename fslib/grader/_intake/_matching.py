"""Deciding whose each file is. A file that could be two students' is given to neither."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from fslib._core.reading.archives import File
from fslib.grader._course._class_list import id_problem
from fslib.grader._course._people import People, Student, fold, words
from fslib.grader._intake._platforms import Origin
from fslib.grader._intake._submission import is_notebook
from fslib.grader._intake._team_files import TeamFiles, is_participant

_FILLER = (
    "entry|results?|(re)?submissions?|solutions?|notebook|homework|final|copy|untitled|timestamp"
    r"|fixed|corrected|revised|updated|resubmitted|v\d"
)
_CONTAINER = re.compile(
    r"(?<![^\W_])(all|downloads?|uploads?|hand-?ins?|inbound|submitted|students|section|class|late"
    r"|assignments?|files|archive|export)(?![^\W\d_])",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Match:
    """A file and its student. Without a student, ``doubt`` says why there is none."""

    file: File
    origin: Origin
    student: Student | None
    doubt: str = ""
    by_name: bool = False
    assigned: bool = False  #: the instructor said whose it is


def is_assigned(pattern: str, path: PurePosixPath) -> bool:
    """Tell whether a path holds the text of ``--assign``, as whole words."""
    text = re.escape(fold(pattern).replace("\\", "/").strip("/"))
    return bool(re.search(rf"(?<![^\W_]){text}(?![^\W_])", fold(str(path))))


def match_files(
    files: list[tuple[File, Origin | None]],
    titles: Sequence[str],
    people: People | None,
    assigned: dict[str, str],
    seen: People,
    teams: TeamFiles,
) -> list[Match]:
    """Give each file to a student on the roster or, without one, to whoever it names.

    ``titles`` are the names of the homework and its notebooks, which name no student. ``seen``
    are those who have handed in anything before. A file that names a team goes to that team.
    """
    wrappers = _wrappers([file.path for file, origin in files if not origin], titles, seen)
    matches = []
    for file, origin in files:
        if of_team := _by_team(file, origin, titles, teams):
            match = of_team
        elif origin:
            match = _by_origin(file, origin, people) if people else _new_by_origin(file, origin)
        elif people:
            match = _by_path(file, titles, people)
        else:
            match = _new_by_path(file, titles, wrappers, seen)
        patterns = [pattern for pattern in assigned if is_assigned(pattern, file.path)]
        if not patterns:
            matches.append(match)
            continue
        ids = assigned[max(patterns, key=len)].split(",")
        # Exports find students by a platform's number, and this one is not each student's own.
        origin = match.origin
        if origin.platform and len(ids) > 1:
            origin = replace(origin, shared=True)
        for id_ in ids:
            student = teams.with_id(id_) or (people.students.get(id_) if people else Student(id_))
            doubt = "" if student else _why_not(set())
            matches.append(Match(file, origin, student, doubt, assigned=True))
    return _without_namesakes(matches) if people else _settle_new_students(matches, seen)


def _by_team(
    file: File, origin: Origin | None, titles: Sequence[str], teams: TeamFiles
) -> Match | None:
    """Match a file that is a team's, and return ``None`` for any other."""
    if origin is None:
        parts = file.path.parts
        labels = [_label(part, titles, is_file=n == len(parts)) for n, part in enumerate(parts, 1)]
        found = teams.in_path(labels)
        return found and Match(file, _place(file.path, found[0]), found[1])
    if not teams.is_sender(origin):
        return None
    team, doubt = teams.sender(origin)
    return Match(file, replace(origin, shared=origin.platform == "moodle"), team, doubt, True)


def _why_not(found: set[str]) -> str:
    if not found:
        return "it names nobody on the roster"
    return f"it could be {' or '.join(sorted(found)[:4])}"


def _only(people: People, file: File, origin: Origin, found: set[str], doubt: str = "") -> Match:
    if len(found) != 1:
        return Match(file, origin, None, _why_not(found))
    return Match(file, origin, people.students[next(iter(found))], doubt)


def _by_origin(file: File, origin: Origin, people: People) -> Match:
    found = people.with_id(origin.sender)
    if origin.platform == "moodle":
        found = {id_ for id_ in found if is_participant(origin, people.students[id_], people)}
    if found:
        return _only(people, file, origin, found)
    if origin.platform in ("exchange", "blackboard"):
        readings = (people.with_id(text, loose=False) for text in (*origin.longer_ids, origin.id))
        found = next(filter(None, readings), set())
        if found or origin.platform == "exchange":
            return _only(people, file, origin, found)
    named = people.with_name(origin.name) or people.with_id(origin.name)
    named = named or _after_own_group(origin.name, people)
    if origin.platform == "canvas":
        # Whoever has another Canvas id on the roster is somebody else, whatever their name.
        free = {s.id for s in people.students.values() if "canvas:" not in " ".join(s.aliases)}
        named, numbered = named & free, people.with_id(origin.id) & free
        if numbered and named:
            return _only(people, file, origin, numbered & named or numbered | named)
        if numbered:
            has_name = any(people.students[id_].name for id_ in numbered)
            doubt = f"Matched by the number {origin.id}, though the name is {origin.name!r}."
            return _only(people, file, origin, numbered, doubt if has_name else "")
    else:
        free = set(people.students)
    doubt = ""
    if len(named) != 1:  # a group's name in front, or the student's id in the file's own name
        mentioned = people.mentioned_in(f"{origin.name} {origin.file.stem}") & free
        mentioned = mentioned or people.mentioned_in(file.path.stem) & free - _numbers(
            people, origin
        )
        if len(mentioned) == 1 and (not named or mentioned <= named):
            named, doubt = mentioned, f"Matched by only a part of the name {file.path}."
    return replace(_only(people, file, origin, named, doubt), by_name=True)


def _after_own_group(text: str, people: People) -> set[str]:
    """Return the students who are named after their own group, as in "Team A-Ann Lee"."""
    return {
        id_
        for hyphen in re.finditer("-", text)
        for id_ in people.with_name(text[hyphen.end() :])
        if words(text[: hyphen.start()]) in map(words, people.students[id_].groups)
    }


def _numbers(people: People, origin: Origin) -> set[str]:
    """Return the students whose id merely equals one of the platform's own numbers."""
    return people.with_id(origin.id) | people.with_id(str(origin.serial))


def _without_namesakes(matches: list[Match]) -> list[Match]:
    """Withdraw matches by name where a platform has two people and the roster only one."""
    senders = defaultdict(set)
    for match in matches:
        if match.student and match.origin.platform:
            senders[match.student.id, match.origin.platform].add(match.origin.id)
    return [
        Match(match.file, match.origin, None, f"two people in the download fit {match.student.id}")
        if match.student
        and match.by_name
        and len(senders[match.student.id, match.origin.platform]) > 1
        else match
        for match in matches
    ]


def _label(part: str, titles: Sequence[str], *, is_file: bool) -> str:
    """Return a name without its extension, the homework's name and words that name nobody."""
    if is_file:
        part = re.sub(r"\.ipynb\W.*|\.\w{1,5}$", "", part, flags=re.IGNORECASE)
    spellings = "|".join(
        r"[ _.-]?".join(map(re.escape, re.findall(r"[^\W\d_]+|\d+", title)))
        for title in sorted(titles, key=len, reverse=True)
    )
    filler = rf"(?<![^\W_])({spellings}|{_FILLER})(?![^\W_])|\(\d+\)"
    return re.sub(filler, "", part, flags=re.IGNORECASE).strip(" _-.")


def _place(path: PurePosixPath, depth: int) -> Origin:
    """Describe a file in a plain folder, where the part at ``depth`` names the student."""
    return Origin("", "", PurePosixPath(*path.parts[depth + 1 :] or path.parts[-1:]))


def _by_path(file: File, titles: Sequence[str], people: People) -> Match:
    parts = file.path.parts
    labels = [_label(part, titles, is_file=n == len(parts)) for n, part in enumerate(parts, 1)]

    def whole(text: str) -> set[str]:
        return people.with_id(text) or people.with_name(text)

    for find, texts in ((people.with_id, parts), (whole, labels), (people.mentioned_in, labels)):
        for depth, text in enumerate(texts):
            if text and (found := find(text)):
                if len(found) > 1:  # namesakes: an id further down may settle it
                    found = found & people.mentioned_in(" ".join(labels[depth + 1 :])) or found
                doubt = ""
                if find == people.mentioned_in and not _holds_id(text, found, people):
                    doubt = f"Matched by only a part of the name {parts[depth]}."
                return _only(people, file, _place(file.path, depth), found, doubt)
    return Match(file, _place(file.path, 0 if len(parts) > 1 else -1), None, _why_not(set()))


def _holds_id(text: str, found: set[str], people: People) -> bool:
    spaced = f" {' '.join(words(text))} "
    ids = [id_ for key in found for id_ in (key, *people.students[key].aliases)]
    return any(f" {' '.join(words(id_))} " in spaced for id_ in ids)


def _wrappers(
    paths: list[PurePosixPath], titles: Sequence[str], seen: People
) -> dict[PurePosixPath, str]:
    """Find the folders, such as ``downloads/`` or ``section-a/``, that hold students.

    Each comes with a doubt, which is empty unless the folder could as well be a student's own.
    """
    children = defaultdict(set)  # of each folder: those that lead to a notebook or an archive
    for path in paths:
        if is_notebook(path.name) or path.suffix.lower() == ".zip":
            for child in (path, *path.parents[:-1]):
                label = _label(child.name, titles, is_file=child == path)
                children[child.parent].add((child.name, label, child == path))
    wrappers = {PurePosixPath(): ""}
    for folder in sorted(children, key=lambda folder: len(folder.parts)):
        own, labels = _label(folder.name, titles, is_file=False), [c[1] for c in children[folder]]
        if not folder.name or folder.parent not in wrappers or not all(labels):
            continue
        if own and _seen(own, seen):
            continue
        siblings = [name for name, label, _ in children[folder.parent] if label]
        subfolders = sum(not is_file for *_, is_file in children[folder])
        if siblings in ([], [folder.name]) or subfolders > 1:
            unsure = own and len(labels) == 1 and not subfolders and not _CONTAINER.search(own)
            unsure = unsure and not _seen(labels[0], seen)
            wrappers[folder] = f"the student could be {own} or {labels[0]}" if unsure else ""
    return wrappers


def _seen(label: str, seen: People) -> bool:
    student = _new_student(label)
    return bool(student and seen.with_id(student.id, loose=False))


def _new_student(text: str, name: str = "") -> Student | None:
    id_ = text if not id_problem(text) else "-".join(words(text))[:80].strip("-")
    return (
        None if id_problem(id_) else Student(id_, last_name=name or ("" if id_ == text else text))
    )


def _new_by_origin(file: File, origin: Origin) -> Match:
    # Moodle's number changes with every assignment, so the name must serve.
    student = _new_student(origin.name if origin.platform == "moodle" else origin.id, origin.name)
    return Match(file, origin, student, "" if student else "its name says nothing of a student")


def _new_by_path(
    file: File, titles: Sequence[str], wrappers: dict[PurePosixPath, str], seen: People
) -> Match:
    parts = file.path.parts
    depth = sum(folder in wrappers for folder in file.path.parents[:-1])
    label = _label(parts[depth], titles, is_file=depth == len(parts) - 1)
    student, doubt = _new_student(label), wrappers.get(PurePosixPath(*parts[:depth]), "")
    if not student:
        doubt = "its name says nothing of a student"
    elif not _seen(label, seen):
        # A name such as s1_hw1_better.ipynb: the homework's name ends the id.
        known = seen.with_id(re.split(r"[ _.-]{2,}", label)[0], loose=False)
        doubt = f"the student could be {min(known)} or {student.id}" if known else doubt
    return Match(file, _place(file.path, depth), None if doubt else student, doubt)


def _settle_new_students(matches: list[Match], seen: People) -> list[Match]:
    """Keep Moodle's namesakes apart, join spellings of one id, and make no student of a README."""
    participants, spellings = defaultdict(set), dict[str, Student]()
    earlier = {fold(id_): id_ for id_ in seen.students}
    real = set(earlier)
    for match in matches:
        if match.student:
            key = fold(match.student.id)
            spellings.setdefault(key, replace(match.student, id=earlier.get(key, match.student.id)))
            if match.origin.platform == "moodle":
                participants[key].add(match.origin.id)
            name = match.file.path.name
            if match.origin.platform or is_notebook(name) or name.lower().endswith(".zip"):
                real.add(key)
    settled = []
    for match in matches:
        if match.student:
            key = fold(match.student.id)
            student = spellings[key]
            if key not in real:
                match = replace(match, student=None, doubt="no notebook or entry goes with it")
            elif len(participants[key]) > 1 and match.origin.platform == "moodle":
                id_ = f"{student.id}-{match.origin.id}"
                match = replace(match, student=replace(student, id=id_))
            else:
                match = replace(match, student=student)
        settled.append(match)
    return settled
