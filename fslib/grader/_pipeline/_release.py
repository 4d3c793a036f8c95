"""Release a homework."""

from pathlib import Path

from fslib._core.files import remove_drafts
from fslib.grader._course._folder import Course
from fslib.grader._marking._due import remember_due, settle_due
from fslib.grader._marking._gradebook import write_gradebook
from fslib.grader._marking._marker import Marker
from fslib.grader._pipeline._init import write_files
from fslib.grader._pipeline._measured import drop_copied
from fslib.grader._release._assignment import Assignment
from fslib.grader._release._manifest import released_files


def ensure_scales(course: Course, homework: str) -> list[str]:
    """Measure the scales that ``course.toml`` lacks for this data, and return any warnings."""
    if not course.homework(homework).unmeasured:
        return []
    from fslib.grader._pipeline._scale import measure_scales

    return measure_scales(Marker(course, homework))


def release(course: Course, homework: str) -> list[str]:
    """Write the students' version of a homework to ``course.release(homework)``.

    Its data is generated, and its scale measured, unless that has been done. Releasing again
    after a correction is safe: the data and all grades stay.

    Parameters
    ----------
    course : Course
    homework : str

    Returns
    -------
    list of str
        Warnings for the instructor. They name each file of the source that is not released.

    Notes
    -----
    nbgrader's own preprocessors make the students' notebooks, so its settings hold: the markers,
    the stubs, a header and a footer, AUTOTEST, ``GenerateAssignment.preprocessors``,
    ``CourseDirectory.ignore`` and ``Autograde.exclude_overwriting``. They are read from nbgrader's
    configuration files, and not from its command line. The result is kept in ``secret/versions``
    until one of its inputs changes. Pictures that are attached to a model answer or to a mark
    scheme are removed.

    These files of the source are left out:

    - A file whose text holds a solution, a hidden test or a mark scheme, also in HTML or JSON, or
      inside a zip, tar or gzip archive.
    - A stray copy of a notebook, such as ``hw1-Copy1.ipynb``.
    - A notebook that is named ``Untitled…``, or that defines a function that students must write.
    - A document or program with ``solution``, ``solved`` or ``answer key`` in its name, unless the
      students' notebook mentions it.
    - A PDF that is named after a notebook, and an archive that cannot be opened.
    - An entry, a journal, or a copy of the course's data.
    - Hidden files, and notebooks in subfolders.

    If a notebook's code imports or opens such a file, the release stops and asks you to decide. If
    such a file was released before, it is moved to ``backups/withdrawn``.
    """
    marker, folder = Marker(course, homework), course.release(homework)
    assignment = marker.assignment
    files = released_files(assignment, marker.homework)
    with course.lock():
        remove_drafts(folder)
        assignment.store()
        data = {f"data/{name}.npz" for name in marker.data_digests}
        warnings = drop_copied(course, homework) + ensure_scales(course, homework)
        due = settle_due(course, homework)
        write_gradebook(course, assignment, due=due)
        remember_due(course, homework, due)
        warnings += _clear_strays(course, assignment, {*data, *files})
        write_files(folder, files)
    for name, reason in assignment.left_out.items():
        warnings.append(f"{name} is not released, because {reason}.")
    return warnings


def _clear_strays(course: Course, assignment: Assignment, ours: set[str]) -> list[str]:
    """Take back what an earlier release or a person left there, if students must not see it."""
    folder, warnings, harmless = course.release(assignment.name), [], []
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        if name in ours or not path.is_file():
            continue
        if reason := assignment.left_out.get(name) or assignment.reason_to_withhold(name, path):
            kept = _free_name(course.root / "backups" / "withdrawn" / assignment.name / name)
            kept.parent.mkdir(parents=True, exist_ok=True)
            path.replace(kept)
            warnings.append(
                f"{path} was moved to {kept}, because {reason}. If you have given out that folder "
                "or put it in the exchange, replace it there too."
            )
        else:
            harmless.append(name)
    if harmless:
        names = ", ".join(harmless)
        warnings.append(f"{folder} also holds files that are not in the source: {names}")
    return warnings


def _free_name(path: Path) -> Path:
    while path.exists():
        path = path.with_name(f"{path.name}~")
    return path
