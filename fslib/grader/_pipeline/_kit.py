"""The students' kit: the one folder or zip that an instructor posts."""

import os
from collections.abc import Iterable
from pathlib import Path

from fslib._core.content import content_folder
from fslib._core.files import write_bytes
from fslib._core.lab import START_PAGE, without_outputs
from fslib.errors import InputError
from fslib.grader._course._folder import Course
from fslib.grader._pipeline._bundled import CLASS_WHEEL
from fslib.grader._pipeline._init import write_files
from fslib.grader._pipeline._wheel import class_lectures, class_wheel, zipped
from fslib.grader._release._assignment import Assignment
from fslib.grader._release._manifest import released_files
from fslib.grader._release._master import dump


def _released(course: Course, homework: str) -> dict[str, bytes]:
    """Return what `release` wrote, and nothing that was saved in its folder since."""
    assignment, rubric = Assignment.read(course, homework), course.homework(homework)
    folder, command = course.release(homework), f"fslib course release {homework}"
    if homework not in course.released():
        raise InputError(f"{homework} is not released. First run: {command}")
    files = released_files(assignment, rubric)
    data = [f"data/{name}.npz" for name in rubric.datasets]
    for name in [*reversed(files), *data]:
        path = folder / name
        if not path.is_file() or (name in files and path.read_bytes() != files[name]):
            raise InputError(
                f"{path} is not what the source of {homework} gives today, since one of the two "
                f"was changed after the release. First run: {command}"
            )
    return files | {name: (folder / name).read_bytes() for name in data}


def make_kit(
    course: Course, output: str | os.PathLike[str], homework: Iterable[str] | None = None
) -> list[str]:
    """Write all that a student needs: the lectures, the released homework, and fslib itself.

    The kit's fslib has no homework of its own, and so no solution and no hidden test.

    Parameters
    ----------
    course : Course
    output : path
        A new or empty folder, or a file whose name ends in ``.zip``.
    homework : iterable of str, optional
        Which homework to put in. By default, all that is released.

    Returns
    -------
    list of str
        The names of the homework in the kit.
    """
    target = Path(output)
    is_zip = target.suffix.lower() == ".zip"
    if not is_zip and target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"{target} is not an empty folder. Name a new one, or a .zip file.")
    names = course.released() if homework is None else list(dict.fromkeys(homework))
    files: dict[str, bytes] = {}
    for name in names:
        files |= {f"homework/{name}/{k}": v for k, v in _released(course, name).items()}
    for name, notebook in class_lectures().items():
        place = name if name == START_PAGE else f"lectures/{name}"
        files[place] = dump(without_outputs(notebook)).encode()
    guide = (content_folder("grader") / "kit.md").read_text(encoding="utf-8")
    files["README.txt"] = guide.format(title=course.settings.title, wheel=CLASS_WHEEL).encode()
    files[CLASS_WHEEL] = class_wheel()
    if is_zip:
        write_bytes(target, zipped({f"{target.stem}/{k}": v for k, v in files.items()}))
    else:
        write_files(target, files)
    return names
