"""Set up the folder of a homework's notebook that was opened alone."""

import os
from pathlib import Path

from fslib.errors import InputError
from fslib.grader._pipeline._bundled import practice_files, require_bundled
from fslib.grader._self_study._practice import is_practice, write_practice


def practice_data(homework: str, folder: str | os.PathLike[str] = ".") -> None:
    """Give a homework's notebook that was opened alone the files that it needs for self-study.

    Parameters
    ----------
    homework : str
        Its name, such as ``"hw5"``.
    folder : path, optional
        The folder of the notebook. Nothing in it is replaced.

    Raises
    ------
    InputError
        If the folder holds a class's data.
    """
    home = Path(folder)
    require_bundled([homework])
    if not is_practice(home) and (
        any(home.glob("data/*.npz")) or (home / "data/release.json").exists()
    ):
        raise InputError(f"{(home / 'data').absolute()} holds your class's data. Use that.")
    write_practice(home)
    if len(practice_files(homework)) > 1:
        # Only the release knows which of the other files are for students. It needs nbgrader.
        from fslib.grader._self_study._install import complete_folder

        complete_folder(home, homework)
