"""Check or grade a homework from its own last cell, and show the outcome there.

The grader runs that cell too, so this module imports nothing heavy until it is needed.
"""

import os
import time
import uuid
from collections.abc import Callable
from datetime import datetime
from html import escape
from pathlib import Path

from fslib._core.live import is_live
from fslib.errors import InputError

_SECONDS_TO_SAVE = 5
_NEEDED_TO_GRADE = ("nbgrader", "tomlkit", "psutil", "nbformat", "jupyter_client", "traitlets")
# JupyterLab runs the command that a clicked button names. Other editors ignore this.
_SAVE = (
    '<button id="{0}" data-commandlinker-command="docmanager:save" hidden></button>'
    '<script>document.getElementById("{0}")?.click()</script>'
)
_FIT = (
    "const page = this.contentDocument.documentElement; new ResizeObserver(() => "
    "this.style.height = page.offsetHeight + 20 + 'px').observe(page)"
)


def check_here(name: str) -> None:
    """Save the running notebook, check it as ``fslib check`` does, and show the outcome.

    It does nothing while a grader runs the notebook.

    Parameters
    ----------
    name : str
        The notebook's name as it was released, without ``.ipynb``.
    """
    _show(name, _checked)


def grade_here(name: str) -> None:
    """Save the running practice notebook, grade it in full, and show the feedback.

    It does nothing while a grader runs the notebook. With a class's data it is `check_here`.

    Parameters
    ----------
    name : str
        The homework's name, such as ``"hw1"``.
    """
    _show(name, lambda path: _graded(path, name))


def _show(name: str, examine: Callable[[Path], tuple[str, str]]) -> None:
    if os.environ.get("NBGRADER_EXECUTION"):
        return
    from IPython.display import display

    def bundle(text: str, html: str = "") -> dict[str, str]:
        return {"text/plain": text, "text/html": html or f"<p>{escape(text)}</p>"}

    path, asked = _running_notebook(name), time.time()
    in_lab = is_live() and "JPY_SESSION_NAME" in os.environ
    saving = _SAVE.format(f"fslib-{uuid.uuid4().hex}") if in_lab else ""
    place = display(bundle("Saving.", f"<p>Saving.</p>{saving}"), raw=True, display_id=True)

    def show(text: str, html: str = "") -> None:
        if place:
            place.update(bundle(text, html), raw=True)
        else:  # Python without Jupyter
            print(text)

    if not path.is_file():
        show(
            f"There is no file {path.name} in {path.parent}. Save the notebook under that name. On "
            "Colab, download it (File → Download), and upload it with the folder icon on the left."
        )
        return
    while in_lab and path.stat().st_mtime < asked and time.time() < asked + _SECONDS_TO_SAVE:
        time.sleep(0.1)
    saved, warning = path.stat().st_mtime, ""
    if saved < asked:
        warning = (
            f"This is {path.name} as it was saved at {datetime.fromtimestamp(saved):%H:%M:%S}. If "
            "you have changed it since, save it and run this cell again. "
        )
    show("Running your notebook from the top. The first time, this can take some minutes.")
    try:
        text, html = examine(path)
    except InputError as error:
        show(str(error))
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in _NEEDED_TO_GRADE:
            raise
        show(
            f"This cell needs {error.name}. Install fslib with its `course` extra, as the first "
            "cell of this notebook shows."
        )
    else:
        show(warning + text, f"<p>{escape(warning)}</p>{html}")


def _running_notebook(name: str) -> Path:
    """Return the file of this kernel's notebook, which the student may have renamed."""
    from IPython import get_ipython

    names = getattr(get_ipython(), "user_ns", {})
    for known in (names.get("__vsc_ipynb_file__"), os.environ.get("JPY_SESSION_NAME")):
        if known and known.endswith(".ipynb") and Path(known).is_file():
            return Path(known).absolute()
    expected, others = Path(f"{name}.ipynb"), list(Path().glob("*.ipynb"))
    return (others[0] if len(others) == 1 else expected).absolute()


def _checked(path: Path) -> tuple[str, str]:
    from fslib.grader._self_study._check import check_notebook
    from fslib.grader._self_study._report import check_lines

    *lines, verdict = check_lines(check_notebook(path))
    text = "\n".join(lines)
    style = "white-space:pre-wrap;word-break:normal"  # JupyterLab would break inside words
    html = f'<p><b>{escape(verdict)}</b></p><pre style="{style}">{escape(text)}</pre>'
    return f"{text}\n{verdict}", html


def _graded(path: Path, name: str) -> tuple[str, str]:
    from fslib.grader._self_study._alone import practice_data
    from fslib.grader._self_study._grade import grade_practice
    from fslib.grader._self_study._install import complete_folder
    from fslib.grader._self_study._practice import is_practice
    from fslib.grader._self_study._report import grade_lines

    if not (path.parent / "data" / "release.json").exists():  # the notebook came alone
        practice_data(name, path.parent)
        complete_folder(path.parent, name)
    if not is_practice(path.parent):
        return _checked(path)
    result, page = grade_practice(path)
    # A frame keeps the page's style apart from Jupyter's. A notebook that is not trusted shows no
    # frame, so the total and the link stand outside it.
    html = (
        f"<p><b>{result.earned:g} of {result.max_points:g} points.</b> This feedback is also in "
        f'<a href="{escape(page.name)}">{escape(page.name)}</a>.</p>'
        f'<iframe title="Your feedback" sandbox="allow-same-origin" onload="{escape(_FIT)}" '
        'style="width:100%;height:40em;border:0" '
        f'srcdoc="{escape(page.read_text(encoding="utf-8"))}"></iframe>'
    )
    return "\n".join(grade_lines(result)), html
