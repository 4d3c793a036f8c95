"""Grade a practice homework in full, and write feedback with the model answers."""

import hashlib
import json
import os
import re
import shutil
import zipfile
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from markupsafe import Markup

from fslib import __version__
from fslib._core.files import file_digest, write_text
from fslib.errors import InputError
from fslib.grader._course._folder import ENTRY, Course
from fslib.grader._course._storage import read_versioned
from fslib.grader._intake import Submission
from fslib.grader._marking._marker import Marker, Work
from fslib.grader._marking._result import Result
from fslib.grader._pipeline._bundled import bundled_homework
from fslib.grader._pipeline._release import ensure_scales
from fslib.grader._publishing._feedback import FeedbackPages
from fslib.grader._publishing._model_answers import model_html, model_text
from fslib.grader._release._assignment import Assignment
from fslib.grader._release._closing import is_closing
from fslib.grader._release._master import Master, by_id, cell_id
from fslib.grader._running._job import run_job
from fslib.grader._running._outputs import pictures
from fslib.grader._self_study._check import (
    mention_loops,
    neighbours,
    released_version,
    repaired_notebook,
)
from fslib.grader._self_study._entry import entry_warning
from fslib.grader._self_study._install import complete_folder
from fslib.grader._self_study._practice import PRACTICE, SEED, is_practice
from fslib.grader._self_study._versions import SOURCE


class _PracticeCourse(Course):
    """A course of one, on the practice data."""

    seed = SEED

    def key(self, purpose: str) -> int:
        return self.seed if purpose.startswith("data/") else super().key(purpose)


def _practice_course(home: Path, homework: str) -> Course:
    """Return the course that grades this folder. It keeps its measured scale in the folder."""
    import tomlkit

    if not is_practice(home):
        raise InputError(
            f"{home / 'data'} holds a course's data, whose labels only the instructor has. --grade "
            "works on the practice copy that `fslib lab` makes."
        )
    if homework in bundled_homework():
        complete_folder(home, homework)
    if not (home / SOURCE).is_file():
        raise InputError(
            f"{home} holds an older version of {homework}, whose hidden tests this fslib does not "
            "have, so it was not graded. `fslib check` without --grade still runs its visible "
            f"tests. For a grade, copy your answers into the new version: `fslib lab` puts it in "
            f"homework/{homework}-v2, and the start page links to it."
        )
    seed = (read_versioned(home / PRACTICE) or {}).get("seed")
    if type(seed) is not int:
        raise InputError(f'{home / PRACTICE}: expected {{"format": 1, "seed": N}}.')
    basis = json.dumps([__version__, seed, file_digest(home / SOURCE)])
    root = home / "data" / ".grader" / hashlib.sha256(basis.encode()).hexdigest()[:16]
    if not (root / "secret" / "seed").is_file():
        shutil.rmtree(root.parent, ignore_errors=True)  # made for another version
        try:
            shutil.unpack_archive(home / SOURCE, root)
        except (shutil.ReadError, zipfile.BadZipFile) as error:
            raise InputError(f"{home / SOURCE} is damaged. Delete it, and grade again.") from error
        document = tomlkit.parse((root / "course.toml").read_text(encoding="utf-8"))
        document.pop("datasets", None)  # practice data has the replicas' own sizes
        write_text(root / "course.toml", tomlkit.dumps(document))
        # The tests draw their inputs from this seed, so an update of fslib does not change them.
        write_text(root / "secret" / "seed", file_digest(home / SOURCE)[:32])
    course = _PracticeCourse(root)
    course.seed = seed
    return course


def _model_figures(marker: Marker, master: Master) -> dict[str, list[str]]:
    """Return the pictures that each model answer draws, as data URIs. They are drawn only once."""
    kept = marker.course.root / "figures.json"
    if stored := read_versioned(kept):
        return stored["figures"]
    cells = by_id(master.solution)
    written = (key for key, rule in master.rules.items() if rule.kind == "written")
    if not (wanted := [key for key in written if cells[key]["cell_type"] == "code"]):
        return {}
    work = Work("model", Submission({master.name: master.solution}, None))
    marker.plan(work, make_entry=True, only=())
    attempt, job = work.attempts[master.name], work.jobs[master.name]
    keys = [cell_id(attempt.cells[place]) for place in attempt.program]
    needed = 1 + max((place for place, key in enumerate(keys) if key in wanted), default=-1)
    run = run_job(replace(job, cells=job.cells[:needed], fetch_entry=False))
    figures = {
        key: [
            f"data:{kind};base64,{''.join(picture.split())}"
            for output in outcomes[0]["outputs"]
            for kind, picture in pictures(output.get("data")).items()
        ]
        for key, outcomes in zip(keys, run.get("cells", ()), strict=False)
        if key in wanted
    }
    if "failure" not in run:
        write_text(kept, json.dumps({"format": 1, "figures": figures}))
    return figures


def _with_times(page: str, saved: float) -> str:
    """Say on the page when it was made, since a browser goes on showing an old one."""
    line = (
        f'<p class="note info">Graded on {datetime.now():%d %B %Y at %H:%M:%S}, from the notebook '
        f"as it was saved at {datetime.fromtimestamp(saved):%H:%M:%S}. If this page is open in a "
        "tab of its own, reload it after you grade again.</p>"
    )
    return re.sub("</h1>", lambda end: end[0] + line, page, count=1)


def grade_practice(notebook: str | os.PathLike[str]) -> tuple[Result, Path]:
    """Grade a practice homework in full, hidden tests and entry too, and write its feedback.

    The tests are those of the notebook's own version, also after an update of fslib.

    Parameters
    ----------
    notebook : path
        A notebook that `install_homework` wrote. It is not changed.

    Returns
    -------
    result : Result
        Each written answer has the model answer as its comment, to mark oneself against.
    page : Path
        The feedback, beside the notebook.
    """
    path = Path(notebook).absolute()
    released, blank = released_version(path)
    homework, saved = released.homework, path.stat().st_mtime
    course = _practice_course(path.parent, homework)
    assignment = Assignment.read(course, homework)
    assignment.store()  # so that nbgrader need not make the versions again
    master = assignment.notebooks[homework]
    repaired, notes, flags = repaired_notebook(path, blank)
    repaired["cells"] = [cell for cell in repaired["cells"] if not is_closing(cell)]
    ensure_scales(course, homework)
    marker = Marker(course, homework)
    work = Work("you", Submission({homework: repaired}, path, extras=neighbours(path)))
    work.submission.notes += notes + flags
    if marker.homework.takes_entry and (path.parent / ENTRY).is_file():
        work.entry, work.entry_source = path.parent / ENTRY, "handed in"
        work.submission.notes += filter(None, [entry_warning(path, repaired, master)])
    marker.plan(work, make_entry=work.entry is None)
    result = marker.result(work, work.run())
    if result.status == "failed":
        raise InputError(f"{path} could not be run: {result.detail}")
    mention_loops(result.questions)
    cells, figures, models = by_id(master.solution), _model_figures(marker, master), {}
    picture = Markup('<img src="{}" alt="The model answer\'s figure" style="max-width:100%">')
    for question in result.questions:
        if question.kind == "written":
            question.comment = model_text(cells[question.id])
            drawn = Markup().join(map(picture.format, figures.get(question.id, ())))
            models[question.id] = drawn + model_html(cells[question.id])
    page = path.with_name(f"{homework}-feedback.html")
    write_text(page, _with_times(FeedbackPages(course, homework).render(result, models), saved))
    return result, page
