"""Pack the feedback pages into the zip that Moodle or Canvas takes back."""

import io
import json
import os
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath

from fslib._core.files import write_bytes
from fslib.errors import InputError
from fslib.grader._course._folder import Course
from fslib.grader._course._people import People
from fslib.grader._course._roster import read_roster
from fslib.grader._course._teams import Teams, sounds_like_a_team
from fslib.grader._intake._store import Attempt, Store
from fslib.grader._intake._submission import read_receipt
from fslib.grader._marking._result import Result
from fslib.grader._marking._standing import by_hand_in, results
from fslib.grader._publishing._feedback import FeedbackPages
from fslib.grader._publishing._gradebooks import Gradebook
from fslib.grader._publishing._people import known_students
from fslib.grader._publishing._publish import publish
from fslib.grader._publishing._readiness import (
    as_published,
    is_held_back,
    unfinished_policy,
    withheld_until,
    without_secrets,
)
from fslib.grader._publishing._receipts import note_written
from fslib.grader._publishing._tables import some
from fslib.grader._publishing._targets import Export, checked_target

_PLATFORMS = ("moodle", "canvas")
_UPLOAD = {
    "moodle": "In the assignment, choose “Upload multiple feedback files in a zip”",
    "canvas": "On the assignment's page, choose “Re-Upload Submissions”",
}
_MOODLE_FOLDER = re.compile(r"([^/]*)_\d+_assignsubmission_[a-z]+(_?)")
_SHARED = "This is the team's grade. It leaves out any adjustment for one member."


def platforms_of(store: Store) -> list[str]:
    """Return those of Moodle and Canvas from which hand-ins were collected."""
    seen = {a.sender.partition(":")[0] for attempts in store.attempts.values() for a in attempts}
    return [platform for platform in _PLATFORMS if platform in seen]


def feedback_zip(
    course: Course,
    homework: str,
    *,
    to: str | None = None,
    worksheet: str | os.PathLike[str] | None = None,
    unfinished: str | None = None,
    encoding: str | None = None,
    output: str | os.PathLike[str] | None = None,
) -> Export:
    """Write the zip by which Moodle or Canvas gives each student their feedback.

    The pages are brought up to date first. A student whose grade is unfinished gets no file.

    Parameters
    ----------
    course : Course
    homework : str
    to : {"moodle", "canvas"}, optional
        By default, the platform from which the hand-ins were collected.
    worksheet : path, optional
        Moodle's grading worksheet for this assignment. It is needed for teams, and for students
        whose work did not come from Moodle, since the download does not give their numbers.
    unfinished : {"wait", "provisional", "zero"}, optional
        What becomes of unmarked written answers, as in `export`.
    encoding : str, optional
        The encoding of the worksheet, if it is not Unicode.
    output : path, optional
        By default a file in the course's ``exports`` folder.

    Returns
    -------
    Export
        The zip's ``path``, a ``summary``, and ``warnings`` that name whoever is left out.

    Notes
    -----
    For Moodle, a page is called ``NAME_NUMBER_assignsubmission_file/HOMEWORK-feedback.html``. For
    Canvas, it has the name of one of the student's files in the download.
    """
    policy, store = unfinished_policy(course, unfinished), Store(course, homework)
    platform = _platform(course, homework, store, to, worksheet)
    default = course.root / "exports" / f"{homework}-feedback-{platform}.zip"
    path = checked_target(course, default if output is None else Path(output), None, (".zip",))
    with course.lock():
        found = results(course, homework)
        handed_in = [as_published(r, policy) for r in found if r.status != "missing"]
        ready = [result for result in handed_in if not is_held_back(result, policy)]
        if not ready:
            reason = next((r.unfinished[0] for r in handed_in), "nothing was handed in")
            raise InputError(
                f"No grade of {homework} is finished ({reason}), so there is no feedback to "
                "return. To see what is left to do, run: fslib course status"
            )
        packer = _Packer(course, homework, store)
        notices = publish(course, homework, found, policy)
        if platform == "moodle":
            book = None if worksheet is None else Gradebook(Path(worksheet), "moodle", encoding)
            packer.for_moodle(ready, book)
        else:
            packer.for_canvas(ready, found)
        if waiting := [result.student for result in handed_in if is_held_back(result, policy)]:
            packer.notes["left out, since the grade is not finished"] = waiting
        warnings = [f"{homework}: {text}: {some(ids)}." for text, ids in packer.notes.items()]
        if not packer.files:
            raise InputError(" ".join([f"No feedback can go to {platform.title()}.", *warnings]))
        write_bytes(path, _zipped(packer.files))
        note_written(course, "feedback", homework, found)
    count = "1 feedback file" if len(packer.files) == 1 else f"{len(packer.files)} feedback files"
    return Export(path, f"{count} for {platform.title()}. {_UPLOAD[platform]}", warnings + notices)


def _platform(
    course: Course, homework: str, store: Store, to: str | None, worksheet: object
) -> str:
    rubric, seen = course.homework(homework), platforms_of(store)
    platform = to or ("moodle" if worksheet else seen[0] if len(seen) == 1 else None)
    if platform not in _PLATFORMS:
        raise InputError(
            "Say which platform takes the feedback: --to moodle or --to canvas. If you use "
            f"neither, send each student their own page, feedback/STUDENT/{homework}/"
            f"{homework}.html. To bring those pages up to date, run: fslib course export {homework}"
        )
    if platform == "canvas" and worksheet:
        raise InputError("--worksheet is for Moodle, not for Canvas.")
    if platform == "moodle" and not worksheet and (rubric.teams or "moodle" not in seen):
        raise InputError(
            "Moodle takes feedback by each student's participant number, which the hand-ins of "
            f"{homework} do not give. Download the assignment's grading worksheet, and add "
            "--worksheet FILE."
        )
    return platform


class _Packer:
    """Names each page as a platform wants it. ``notes`` lists students by what befell them."""

    def __init__(self, course: Course, homework: str, store: Store) -> None:
        self._course, self._homework, self._store = course, homework, store
        self._teams = Teams(course, homework)
        self.files: dict[str, bytes] = {}
        self.notes: dict[str, list[str]] = defaultdict(list)
        claims = {
            (attempt.sender, self._teams.owner(student))
            for student, attempts in store.attempts.items()
            for attempt in attempts
        }
        self._claims = Counter(sender for sender, _ in claims)

    def _attempt(self, student: str, platform: str) -> Attempt | None:
        """Return the hand-in that counts, or else the last that came from the platform."""
        owner = self._teams.owner(student)
        senders = dict.fromkeys([owner, *self._teams.members(student)])
        attempts = [
            attempt
            for sender in senders
            for attempt in self._store.attempts.get(sender, [])
            # An account whose files went to two students must not receive the page of either.
            if attempt.sender.startswith(f"{platform}:") and self._claims[attempt.sender] == 1
        ]
        graded = read_receipt(self._course.submitted(self._homework, owner)).get("original")
        return max(attempts, key=lambda a: (a.digest == graded, a.collected), default=None)

    def for_moodle(self, ready: list[Result], worksheet: Gradebook | None) -> None:
        """Put each student's page in the folder that has their participant number."""
        students = known_students(self._course, [self._homework])
        places = (a.place for attempts in self._store.attempts.values() for a in attempts)
        # Before version 4.1, Moodle ends the folder's name in an underscore, and requires it.
        end = "_" * any(
            found[2] and place[found.end() :].startswith("/")
            for place in places
            if (found := _MOODLE_FOLDER.search(place))
        )
        # A number in a team's download is the group's, and must not be looked up in the worksheet.
        people = (read_roster(self._course) if self._teams.enabled else []) or students.values()
        listed = worksheet.participants(People(people)) if worksheet else {}
        for student in (result.student for result in ready):
            number = listed.get(student) if worksheet else self._participant(student)
            if not number:
                where = "the worksheet has no single row for them"
                cause = where if worksheet else "their number is unknown (add --worksheet FILE)"
                self.notes[f"left out, since {cause}"].append(student)
                continue
            # Moodle reads the number after the first underscore, and ignores the name.
            name = re.sub(r'[\x00-\x1f_<>:"/\\|?*]', " ", students[student].name or student)
            folder = f"{name.strip(' .~')[:80]}_{number}_assignsubmission_file{end}"
            page = self._course.feedback(self._homework, student).read_bytes()
            self.files[f"{folder}/{self._homework}-feedback.html"] = page
        if worksheet and worksheet.by_name:
            self.notes["matched by name alone"] = worksheet.by_name

    def _participant(self, student: str) -> str:
        attempt = self._attempt(student, "moodle")
        folder = attempt and _MOODLE_FOLDER.search(attempt.place)
        # A group's folder has the group's number, which may be some other student's too.
        if not attempt or not folder or sounds_like_a_team(folder[1]):
            return ""
        return attempt.sender.removeprefix("moodle:")

    def for_canvas(self, ready: list[Result], everyone: list[Result]) -> None:
        """Name each page like a file of the download. A group shares one."""
        course, homework, done = self._course, self._homework, set[str]()
        pages = FeedbackPages(course, homework, by_hand_in(everyone), read_roster(course))
        is_withheld = bool(withheld_until(course, homework))
        for result in ready:
            attempt, team = self._attempt(result.student, "canvas"), self._teams.of(result.student)
            if attempt is None:
                cause = "no file in Canvas's download is theirs alone"
                self.notes[f"left out, since {cause}"].append(result.student)
                continue
            if (name := PurePosixPath(attempt.place).name) in done:
                continue
            done.add(name)
            if team:
                shared = replace(
                    by_hand_in([result])[0], student=team.name, notes=[*result.notes, _SHARED]
                )
                shown = without_secrets(shared) if is_withheld else shared
                page = pages.render(shown, provisional=bool(result.unfinished))
            else:
                page = course.feedback(homework, result.student).read_text(encoding="utf-8")
            self.files[name] = self._in_the_form_of(name, page, result.student)

    def _in_the_form_of(self, name: str, page: str, student: str) -> bytes:
        """Canvas shows the file under the name of the student's upload, so it must open as one."""
        suffix = PurePosixPath(name).suffix.lower()
        if suffix == ".zip":
            return _zipped({f"{self._homework}-feedback.html": page.encode()})
        if suffix == ".ipynb":
            return _notebook(page)
        if suffix not in (".html", ".htm"):
            advice = "these must rename the file that they receive, so that it ends in .html"
            self.notes[advice].append(student)
        return page.encode()


def _notebook(page: str) -> bytes:
    """Return a notebook that shows a page's content. It needs neither trust nor a kernel."""
    body = re.sub(r"(?is)<(head|svg)\b.*?</\1>|<!doctype[^>]*>|</?(html|body)\b[^>]*>", "", page)
    output: dict[str, object] = {
        "output_type": "display_data",
        "metadata": {},
        "data": {"text/html": body.strip()},
    }
    cell: dict[str, object] = {
        "cell_type": "code",
        "metadata": {},
        "execution_count": None,
        "outputs": [output],
        "source": "# This notebook holds your feedback. Do not run it.",
    }
    return json.dumps(
        {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    ).encode()


def _zipped(files: Mapping[str, bytes]) -> bytes:
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, raw in sorted(files.items()):
            archive.writestr(name, raw)
    return content.getvalue()
