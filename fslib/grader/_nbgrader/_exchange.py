"""``nbgrader submit``, ``collect``, ``release_feedback`` and ``fetch_feedback``."""

import filecmp
import glob
import os
import shutil
from pathlib import Path
from typing import Any

from nbgrader.exchange import ExchangeError, default
from nbgrader.utils import ignore_patterns, notebook_hash

from fslib import grader
from fslib._core.files import write_bytes
from fslib.errors import InputError
from fslib.grader._intake._store import Store
from fslib.grader._nbgrader._converters import fresh_feedback
from fslib.grader._nbgrader._request import chosen_homework, open_course, reporting

_SECRET = "submission_secret.txt"


class Submit(default.ExchangeSubmit):
    """Hand in a homework without the released data, which the grader has already."""

    def do_copy(self, src: str, dest: str, log: Any = None) -> None:
        """Copy the student's folder as nbgrader does, less the unchanged files of ``data``."""
        limits, released = self.coursedir, Path(self.release_path)
        by_settings = ignore_patterns(limits.ignore, limits.include, limits.max_file_size, self.log)
        size = 0

        def left_out(folder: str, names: list[str]) -> set[str]:
            nonlocal size
            skipped = set(by_settings(folder, names))
            for path in (Path(folder, name) for name in set(names) - skipped):
                original = released / path.relative_to(src)
                if not path.is_file():
                    continue
                is_data = original.is_file() and original.is_relative_to(released / "data")
                if is_data and filecmp.cmp(path, original, shallow=False):
                    skipped.add(path.name)
                else:
                    size += path.stat().st_size
            return skipped

        plan = {}
        for folder, folders, files in os.walk(src, followlinks=True):
            plan[folder] = left_out(folder, folders + files)
            folders[:] = set(folders) - plan[folder]
        if size > 1000 * limits.max_dir_size:
            self.fail(f"{src} holds {size // 1000} kB, and the limit is {limits.max_dir_size} kB.")
        shutil.copytree(src, dest, ignore=lambda folder, _: plan[folder])


class Collect(default.ExchangeCollect):
    """Collect with `fslib.grader.collect`, which keeps every version of every hand-in."""

    def init_src(self) -> None:
        """Find the exchange's folder of hand-ins."""
        self.inbound_path = Path(self.root, self.coursedir.course_id, "inbound")
        if not self.coursedir.course_id or not self.inbound_path.is_dir():
            self.fail(f"{self.inbound_path} does not exist. Release the homework first.")

    def copy_files(self) -> None:
        """Collect the hand-ins of the whole class. One that has not changed is left alone."""
        with reporting(self.log, ExchangeError):
            course = open_course(self.coursedir)
            for homework in chosen_homework(course, self.coursedir):
                if not any(self.inbound_path.glob(f"*+{homework}+*")):
                    self.log.warning("Nobody has handed in %s.", homework)
                    continue
                found = grader.collect(course, homework, self.inbound_path)
                for state in ("new", "changed", "unchanged", "missing"):
                    if students := getattr(found, state):
                        self.log.info("%s, %s: %s", homework, state, ", ".join(students))
                for warning in found.warnings:
                    self.log.warning("%s", warning)
                for name, reason in found.unmatched.items():
                    self.log.warning("%s was given to no student: %s", name, reason)


class ReleaseFeedback(default.ExchangeReleaseFeedback):
    """Return fslib's feedback, with the latest marks, to those who used the exchange."""

    def copy_files(self) -> None:
        """Put each page where that student's ``nbgrader fetch_feedback`` looks for it."""
        with reporting(self.log, ExchangeError):
            course = open_course(self.coursedir)
            for homework in chosen_homework(course, self.coursedir):
                students = fresh_feedback(course, homework, self.coursedir, self.log)
                sent = [student for student in students if self._send(course, homework, student)]
                if sent:
                    self.log.info("Returned the feedback on %s to: %s", homework, ", ".join(sent))
                if others := [student for student in students if student not in sent]:
                    message = (
                        f"The work of {', '.join(others)} did not come through the exchange. "
                        f"Send them feedback/STUDENT/{homework}/{homework}.html yourself."
                    )
                    if not sent:
                        raise InputError(message)
                    self.log.warning("%s", message)

    def _send(self, course: "grader.Course", homework: str, student: str) -> bool:
        # The student's side hashes the hand-in's secret with the name of each of its notebooks.
        folder = course.submitted(homework, student)
        if grader.Teams(course, homework).of(student):  # each member has a secret of their own
            store = Store(course, homework)
            own = [a for a in store.attempts.get(student, []) if a.sender and not a.account]
            folder = store.folder / student / own[-1].digest if own else folder
        if not (folder / _SECRET).is_file() or not (secret := (folder / _SECRET).read_bytes()):
            return False
        inbound = Path(self.course_path, "inbound").glob(f"{glob.escape(student)}+{homework}+*")
        as_sent = [
            sent
            for sent in inbound
            if (sent / _SECRET).is_file() and (sent / _SECRET).read_bytes() == secret
        ]
        names = {path.stem for each in (folder, *as_sent) for path in each.glob("*.ipynb")}
        if not names:
            self.log.warning("%s sent no notebook, so needs fslib's FetchFeedback plugin.", student)
        for name in names or [homework]:
            checksum = notebook_hash(secret=secret.decode(errors="replace"), notebook_id=name)
            page = Path(self.dest_path, f"{checksum}.html")
            write_bytes(page, course.feedback(homework, student).read_bytes())
            page.chmod(0o664 if self.coursedir.groupshared else 0o644)
        return True


class FetchFeedback(default.ExchangeFetchFeedback):
    """Fetch feedback as nbgrader does, and also that on a hand-in that held only an entry."""

    def init_src(self) -> None:
        """List the pages that have been returned."""
        super().init_src()
        for sent in Path(self.cache_path).glob(f"*+{self.coursedir.assignment_id or '*'}+*"):
            if (sent / _SECRET).is_file() and not any(sent.glob("*.ipynb")):
                _, homework, time = sent.name.split("+", 2)
                secret = (sent / _SECRET).read_text(encoding="utf-8")
                checksum = notebook_hash(secret=secret, notebook_id=homework)
                if (page := Path(self.outbound_path, f"{checksum}.html")).exists():
                    self.feedback_files.append((homework, time, str(page)))
