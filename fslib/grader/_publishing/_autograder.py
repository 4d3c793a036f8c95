"""What ``run_autograder`` does on Gradescope: grade one hand-in and write ``results.json``."""

import json
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from fslib._core.files import write_text
from fslib.errors import InputError
from fslib.grader._course._folder import Course
from fslib.grader._intake._files import open_files, too_much
from fslib.grader._intake._unpack import storable, unpack
from fslib.grader._marking._marker import Marker
from fslib.grader._marking._result import Case, Question, Result
from fslib.grader._running._job import Job, Run, run_job
from fslib.grader._running._sandbox import isolation_problem

_NOBODY = 65534


def run_autograder(root: Path, homework: str) -> int:
    """Grade ``root/submission``, and return the exit status.

    If the grader itself fails, no results are written: Gradescope then reports a failed
    autograder, where any score would pass for a real one.
    """
    target = root / "results" / "results.json"
    target.unlink(missing_ok=True)
    course = Course(root / "source" / "course")
    marker = Marker(course, homework)
    with tempfile.TemporaryDirectory() as folder:
        notes = _stage(root / "submission", Path(folder))
        work = marker.read("student", Path(folder))
        release = course.release(homework)
        runs = {name: _run(job, root.resolve(), release) for name, job in work.jobs.items()}
        result = marker.result(work, runs)
        leaderboard = _leaderboard(course, work.submission.entry_file, result)
    if result.status == "failed":
        print(f"The grader failed: {result.detail}", file=sys.stderr)
        return 1
    result.notes[:0] = notes
    write_text(target, json.dumps(gradescope_results(result) | leaderboard, indent=1))
    return 0


def _run(job: Job, root: Path, release: Path) -> Run:
    """Run in the sandbox; where a container allows none, as an account that owns nothing."""
    if job.isolate or sys.platform == "win32" or os.geteuid() != 0:
        return run_job(job)
    print(f"No sandbox, so the notebook runs as nobody: {isolation_problem()}.")
    _close_all_but(root, [release, root / "source" / "library"])
    # A fresh process, which never holds the seed or a label.
    with ProcessPoolExecutor(1, get_context("spawn"), initializer=_become_nobody) as pool:
        return pool.submit(run_job, job).result()


def _become_nobody() -> None:
    if sys.platform != "win32":
        os.environ |= dict.fromkeys(("HOME", "XDG_CACHE_HOME", "MPLCONFIGDIR"), "/nonexistent")
        os.setgroups([])
        os.setgid(_NOBODY)
        os.setuid(_NOBODY)


def _close_all_but(root: Path, public: list[Path]) -> None:
    """Leave other accounts only the way from ``root`` down to the public folders."""
    way = {folder for path in public for folder in path.parents if folder.is_relative_to(root)}
    for folder in way:
        folder.chmod(0o711)
        for child in folder.iterdir():
            if child not in (*way, *public) and not child.is_symlink():
                child.chmod(child.stat().st_mode & 0o700)


def _stage(submission: Path, folder: Path) -> list[str]:
    """Copy the hand-in as `collect` would. Gradescope may have unpacked the entry's zip."""
    with open_files(submission) as listed:
        if problem := too_much(listed):
            return [f"{problem}."]
        sent = storable((file.path, file.read()) for file in listed if not file.problem)
    files, notes, flags = unpack(sent)
    for path, raw in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(raw)
    return notes + flags


def _leaderboard(course: Course, entry_file: Path | None, result: Result) -> dict[str, Any]:
    """Rank on the website's part of the test set, which is not the part that is graded."""
    if entry_file is None or not result.entries:
        return {}
    from fslib.challenge import Entry

    entry = Entry.read(entry_file)
    bers = {name: course.score(entry, name, "website").ber for name in result.entries}
    return {
        "leaderboard": [
            {"name": f"{name.upper()} BER (%)", "value": round(100 * ber, 2), "order": "asc"}
            for name, ber in bers.items()
        ]
    }


def _case_line(case: Case) -> str:
    line = f"{'passed' if case.passed else 'FAILED'}: {case.title}. {case.message}".strip()
    return f"{line} (In {case.where})" if case.where else line


def _test(question: Question) -> dict[str, Any]:
    lines = [question.message, question.where, *map(_case_line, question.cases)]
    return {
        "name": f"{question.title} ({question.id})",
        "score": question.points,
        "max_score": question.max_points,
        "output": "\n".join(filter(None, lines)),
        "output_format": "text",
        # Seen at each upload, a hidden score would give the hidden labels away bit by bit.
        "visibility": "after_published",
    }


def gradescope_results(result: Result) -> dict[str, Any]:
    """Describe a result as Gradescope reads it. Written answers are marked there by hand."""
    automatic = [question for question in result.questions if question.kind != "written"]
    lines = list(result.notes)
    if result.status != "graded":
        lines.insert(0, f"Your notebook was NOT graded: {result.detail}. Please upload it again.")
    for question in automatic:
        if question.kind == "entry":
            read = result.score_of(question) is not None
            lines.append(f"{question.id}: {'received' if read else question.message}")
        lines += [_case_line(case) for case in question.cases if not case.hidden]
    tests = list(map(_test, automatic))
    if result.flags:
        output = "\n".join(result.flags)
        hidden = {"score": 0, "max_score": 0, "visibility": "hidden", "output_format": "text"}
        tests.append({"name": "Needs a look", "output": output, **hidden})
    return {
        "score": round(sum(question.points for question in automatic), 2),
        "output": "\n".join(lines),
        "output_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "tests": tests,
        "extra_data": {"status": result.status, "files": result.files},
    }


if __name__ == "__main__":
    try:
        sys.exit(run_autograder(Path(sys.argv[1]), sys.argv[2]))
    except InputError as error:
        sys.exit(f"fslib: {error}")
