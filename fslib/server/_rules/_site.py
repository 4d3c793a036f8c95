"""The website without HTTP. `Site` joins the course's snapshot, the database and the rules."""

import os
import threading
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from fslib._core.files import first_free, write_text
from fslib.grader import Course, Student, give_extension
from fslib.server._challenge._challenge import Challenge
from fslib.server._challenge._upload import check_upload
from fslib.server._errors import Refused
from fslib.server._ranking._board import Board, read_board
from fslib.server._rules import _choosing, _closing, _tokens
from fslib.server._rules._snapshot import Snapshot, Watcher
from fslib.server._rules._standing import Standing, read_standing, read_standings
from fslib.server._storage._accounts import INSTRUCTOR, Account, Accounts
from fslib.server._storage._closings import is_closed
from fslib.server._storage._entries import read_zip
from fslib.server._storage._history import Receipt
from fslib.server._storage._store import Store
from fslib.server._views._render import render


@dataclass(frozen=True)
class Progress:
    """What the instructor sees of one student in one challenge."""

    student: Student
    alias: str
    uploads: int
    latest: float | None
    has_final: bool
    standing: Standing


class Site:
    """A course's challenges: one for each released homework that asks for an entry.

    All is kept in ``secret/website.db``, so several processes may work on one course at once.
    Where a method takes a student, it acts for that student's team if there is one.

    Parameters
    ----------
    folder : path
        A course folder.

    Examples
    --------
    >>> import tempfile
    >>> from fslib.grader import init_course
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     Site(init_course(folder, homework=[]).root).challenges
    {}
    """

    def __init__(self, folder: str | os.PathLike[str] = ".") -> None:
        course = Course(folder)
        course.key("website")  # a course without its seed is refused before anything is made
        self._store = Store(course.secret / "website.db")
        self.accounts = Accounts(self._store)
        self._watcher = Watcher(course.root, self._store)
        self._training = threading.Lock()
        self._complete_final_scores()

    # The course, as it was last read

    @property
    def snapshot(self) -> Snapshot:
        """The settings, roster, deadlines and teams in force, and the faults found in them."""
        return self._watcher.snapshot

    @property
    def course(self) -> Course:
        """The course with the settings in force."""
        return self.snapshot.course

    @property
    def roster(self) -> dict[str, Student]:
        """The students, by id."""
        return self.snapshot.roster

    @property
    def members(self) -> dict[str, Account]:
        """The accounts that may sign in, by id."""
        return self.snapshot.members

    @property
    def challenges(self) -> dict[str, Challenge]:
        """The challenges, by the name of their homework."""
        return self.snapshot.challenges

    def refresh(self) -> None:
        """Follow changes to the settings, the roster, the teams and the releases."""
        if self._watcher.refresh():
            self._complete_final_scores()

    def challenge(self, homework: str) -> Challenge:
        """Return a challenge, or say which there are."""
        return self.snapshot.challenge(homework)

    def local_time(self, moment: float) -> datetime:
        """Turn seconds since 1970 into the time in the course's zone."""
        return self.snapshot.local_time(moment)

    # Tokens

    def has_instructor_token(self) -> bool:
        """Tell whether the instructor has been given a token."""
        return INSTRUCTOR in self.accounts.with_token()

    def issue_instructor_token(self) -> str:
        """Return a new token for the instructor. The old one stops working."""
        return self.accounts.issue(INSTRUCTOR)

    def without_token(self) -> list[str]:
        """Return the ids of the students on the roster who have not been given a token."""
        served = self.accounts.with_token()
        return [name for name in self.roster if name not in served]

    def issue_tokens(
        self, students: Iterable[str] | None = None, path: str | os.PathLike[str] | None = None
    ) -> Path | None:
        """Write new tokens to a CSV file, the only place where they can ever be read.

        Parameters
        ----------
        students : iterable of str, optional
            Whose tokens to replace. By default, those on the roster who have none get one.
        path : path, optional
            A new file. By default ``secret/tokens.csv``, with a number if that is taken.

        Returns
        -------
        Path or None
            The file, if there was a token to issue.
        """
        names = self.without_token() if students is None else students
        if not (chosen := _tokens.named_students(self.roster, names)):
            return None
        file = first_free(self.course.secret / "tokens.csv") if path is None else Path(path)
        self.accounts.hand_out(chosen, file)
        return file

    # A student's entries

    def standing(self, student: str, homework: str) -> Standing:
        """Return a student's entries, deadline and quota, and what they may still do."""
        now = self.snapshot
        with self._store.read() as db:
            return read_standing(db, now, homework, now.entrant(student, homework))

    def deadline(self, student: str, homework: str) -> tuple[datetime | None, bool]:
        """Return a student's deadline, if there is one, and whether it and its grace are over."""
        standing = self.standing(student, homework)
        return standing.due, standing.late

    def uploads_left(self, student: str, homework: str) -> int:
        """Return how many more entries a student may upload today."""
        return self.standing(student, homework).uploads_left

    def receipts(self, student: str, homework: str) -> list[Receipt]:
        """Return a student's entries, oldest first."""
        return self.standing(student, homework).history.receipts

    def download(self, student: str, homework: str, number: int) -> bytes:
        """Return one of a student's entries as it was uploaded."""
        entry = self.standing(student, homework).history.id_of(number)
        with self._store.read() as db:
            return read_zip(db, entry)

    def submit(
        self,
        student: str,
        homework: str,
        content: bytes,
        *,
        name: str = "entry.zip",
        final: bool = False,
    ) -> Receipt:
        """Score an entry on the public part, and keep it. When this returns, it is on the disk.

        Parameters
        ----------
        student, homework : str
        content : bytes
            The zip. One that was accepted before gets its old receipt, and uses no quota.
        name : str
            Its file name, for messages and the student's list.
        final : bool, default=False
            Also mark it final.

        Raises
        ------
        InputError
            With the cause, if the entry is refused. It then uses no quota.
        """
        now = self.snapshot
        now.entrant(student, homework)
        if len(content) > now.course.settings.website.upload_mb * 2**20:
            raise self.too_large()
        upload = check_upload(now.challenge(homework), content, name)
        with self._store.write() as db:
            return _choosing.accept(db, now, student, homework, upload, final=final)

    def too_large(self) -> Refused:
        """Return the refusal of a file above the limit."""
        return Refused(
            f"The file is larger than {self.course.settings.website.upload_mb:g} MB. An entry is "
            "far smaller, so leave the data and the notebook out of the zip.",
            413,
        )

    def mark_final(self, student: str, homework: str, number: int | None) -> None:
        """Choose the entry that is graded. With ``None``, the one handed in counts again."""
        now = self.snapshot
        with self._store.write() as db:
            standing = read_standing(db, now, homework, now.entrant(student, homework))
            _choosing.choose(db, standing, number)

    # The class

    def standings(self, homework: str) -> list[Standing]:
        """Return the standing of each team, and of each student who works alone."""
        with self._store.read() as db:
            return read_standings(db, self.snapshot, homework)

    def progress(self, homework: str) -> list[Progress]:
        """Return each student's alias and activity, for the instructor."""
        standings = {m: each for each in self.standings(homework) for m in each.entrant.members}
        found = []
        for name, student in self.roster.items():
            if each := standings.get(name):
                times = [receipt.received for receipt in each.history.receipts]
                facts = (len(times), max(times, default=None), bool(each.history.final))
                found.append(Progress(student, each.entrant.alias, *facts, each))
        return found

    def extend(self, student: str, homework: str, until: str) -> None:
        """Write an extension to ``course.toml``. ``until`` is a time on the course's clock."""
        members = self.snapshot.entrant(student, homework).members
        give_extension(Course(self.course.root), homework, members, until)
        self._watcher.refresh(wait=True)

    def board(self, homework: str, dataset: str | None = None) -> Board:
        """Return the leaderboard of one data set, or by default of the mean over all."""
        return self._boards(homework, [dataset])[dataset]

    def boards_for(
        self, viewer: str, homework: str, datasets: Sequence[str | None]
    ) -> dict[str | None, Board]:
        """Return several leaderboards, and remember it if they show the viewer a final score."""
        boards = self._boards(homework, datasets)
        if any(board.closed for board in boards.values()):
            _closing.note_seen(self._store, homework, viewer)
        waiting = (each.waiting for board in boards.values() for each in board.selections.values())
        if any(waiting) and not self._training.locked():
            self._finish_in_background(homework)  # the process that closed it may have been stopped
        return boards

    def _boards(self, homework: str, datasets: Sequence[str | None]) -> dict[str | None, Board]:
        now = self.snapshot
        challenge = now.challenge(homework)
        if not set(datasets) <= {None, *challenge.data}:
            raise Refused(f"The data sets of {homework} are {', '.join(challenge.data)}.", 404)
        names = {key: [key] if key else list(challenge.data) for key in datasets}
        with self._store.read() as db:
            histories = {s.entrant.alias: s.history for s in read_standings(db, now, homework)}
            closed = is_closed(db, homework)
            return {k: read_board(db, challenge, names[k], histories, closed=closed) for k in names}

    def write_leaderboard(self, homework: str) -> Path:
        """Write the leaderboard as one page that needs no server, and return its path."""
        path = self.course.root / "leaderboards" / f"{homework}.html"
        facts = {"challenge": self.challenge(homework), "board": self.board(homework)}
        page = render("leaderboard.html", site=self, account=None, own_alias=None, **facts)
        write_text(path, page)
        return path

    # Closing

    def is_closed(self, homework: str) -> bool:
        """Tell whether the final ranks are out."""
        with self._store.read() as db:
            return is_closed(db, self.challenge(homework).name)

    def state(self, homework: str, student: str | None = None) -> str:
        """Return the state of a challenge in a word or two, for a student or for the class."""
        if student in self.roster:
            return self.standing(student, homework).label
        if self.is_closed(homework):
            return "Closed"
        last = self.snapshot.deadlines[homework].last()
        return "Deadline passed" if last and last.timestamp() < time.time() else "Open"

    def close(self, homework: str, *, cut_off: bool = False, wait: bool = True) -> None:
        """Take no more entries, rank those that count, and write ``leaderboards/HOMEWORK.html``.

        Parameters
        ----------
        homework : str
        cut_off : bool, default=False
            Close even though an extension is still running.
        wait : bool, default=True
            Return only once the selections are scored, which takes minutes for a large class.
        """
        with self._store.write() as db:
            _closing.close(db, self.snapshot, homework, cut_off=cut_off)
        self.write_leaderboard(homework)
        if self.challenge(homework).selections:
            (self._finish if wait else self._finish_in_background)(homework)

    def reopen(self, homework: str, *, everyone: bool = False) -> None:
        """Withdraw the final ranks, and take entries from those whose choice is not fixed.

        Parameters
        ----------
        homework : str
        everyone : bool, default=False
            By default, a student who was given a final score can go on only with an extension.
            With ``True`` none is needed. Whoever has seen that score can never go on.
        """
        with self._store.write() as db:
            _closing.reopen(db, self.challenge(homework).name, everyone=everyone)

    def _complete_final_scores(self) -> None:
        now = self.snapshot
        with self._store.write() as db:
            for homework in now.challenges:
                _closing.score_predictions(db, now, homework)

    def _finish(self, homework: str) -> None:
        with self._training:
            _closing.score_selections(self._store, self.snapshot, homework)
            self.write_leaderboard(homework)

    def _finish_in_background(self, homework: str) -> None:
        threading.Thread(target=self._finish, args=[homework], daemon=True).start()
