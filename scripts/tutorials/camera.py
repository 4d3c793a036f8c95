"""Take the tutorials' screenshots, in a real browser."""

import io
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from PIL import Image

from scripts.tutorials.walk import environment
from tests.helpers import free_port, wait_until_listening

LECTURE = "lectures/00_why_select_features.ipynb"
WRONG = '''\
def s2n_scores(X, y):
    """Return the S2N of each column of X."""
    plus, minus = X[y == 1], X[y == -1]
    return (plus.mean(axis=0) - minus.mean(axis=0)) / (plus.std(axis=0) + minus.std(axis=0))


lesson.check("s2n_scores", s2n_scores)'''
_LARGE = {"width": 1150, "height": 828}
_QUIET = """\
c.LabApp.news_url = None
c.LabApp.check_for_updates_class = "jupyterlab.NeverCheckForUpdate"
c.LabApp.extension_manager = "readonly"
c.LabApp.expose_app_in_browser = True
"""
_NO_NEWS = "lab/user-settings/@jupyterlab/apputils-extension/notification.jupyterlab-settings"
_RUN_UP_TO = """async ([first, last]) => {
    const app = window.jupyterapp, book = app.shell.currentWidget.content;
    await app.shell.currentWidget.sessionContext.ready;
    const find = text => book.widgets.findIndex(c => c.model.sharedModel.source.includes(text));
    book.activeCellIndex = find(last) + 1;
    await app.commands.execute("notebook:run-all-above");
    book.deselectAll();
    book.activeCellIndex = find(first);
    for (const pause of [1000, 1000]) {
        await new Promise(done => setTimeout(done, pause));
        await book.scrollToItem(find(first), "start", 0);
    }
}"""


class Camera:
    """Each picture has a method of its name, which gets the reader's current folder."""

    def __init__(self, browser: Any, images: Path) -> None:
        self._browser, self._images = browser, images

    def take(self, name: str, folder: Path) -> None:
        """Renew ``NAME.png``."""
        page = self._browser.new_page(viewport={"width": 1000, "height": 720})
        page.set_default_timeout(300_000)
        local = ("file:", "http://127.0.0.1")
        page.route(
            "**/*", lambda r: r.continue_() if r.request.url.startswith(local) else r.abort()
        )
        picture = Image.open(io.BytesIO(getattr(self, name.replace("-", "_"))(page, folder)))
        page.close()
        small = picture.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE)
        small.save(self._images / f"{name}.png", optimize=True)

    def start_page(self, page: Any, lab: Path) -> bytes:
        with _jupyter(["fslib", "lab"], lab) as address:
            _open(page, address, "start.ipynb")
            page.get_by_text("You have passed").wait_for()
            return page.screenshot()

    def lecture(self, page: Any, lab: Path) -> bytes:
        with _jupyter(["fslib", "lab"], lab) as address:
            _open(page, address, LECTURE)
            page.evaluate(_RUN_UP_TO, ["The best gene, in column", "# Figure: heat maps of 40"])
            return page.screenshot()

    def exercise(self, page: Any, lab: Path) -> bytes:
        book = json.loads((lab / LECTURE).read_bytes())
        cell = next(c for c in book["cells"] if 'check("s2n_scores"' in "".join(c["source"]))
        cell["source"] = WRONG
        (lab / LECTURE).write_text(json.dumps(book), encoding="utf-8")
        with _jupyter(["fslib", "lab"], lab) as address:
            _open(page, address, LECTURE)
            page.evaluate(_RUN_UP_TO, ["### Exercise: score every", 'check("s2n_scores"'])
            return page.screenshot()

    def formgrader(self, page: Any, course: Path) -> bytes:
        from nbgrader.api import Gradebook

        with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as book:
            key = book.find_submission_notebook("hw1", "hw1", "student-002").id
        command = ["jupyterlab", "--allow-root", "--ip=127.0.0.1"]
        with _jupyter(command, course) as address:
            page.goto(f"{address}/api/me?token=pictures")
            page.goto(f"{address}/formgrader/submissions/{key}/")
            guide = page.get_by_text("Marking guide").last
            guide.evaluate("e => e.closest('.nbgrader_cell').scrollIntoView({block: 'center'})")
            page.wait_for_timeout(2000)
            return page.screenshot()

    def overview_page(self, page: Any, course: Path) -> bytes:
        page.set_viewport_size(_LARGE)
        page.goto((course / "overview" / "hw1.html").as_uri())
        return page.screenshot()

    def feedback(self, page: Any, course: Path) -> bytes:
        page.set_viewport_size(_LARGE)
        page.goto((course / "feedback" / "student-002" / "hw1" / "hw1.html").as_uri())
        return page.screenshot()

    def select_report(self, page: Any, folder: Path) -> bytes:
        page.goto((folder / "tumours-select.html").as_uri())
        return page.screenshot()


@contextmanager
def _jupyter(command: list[str], folder: Path) -> Iterator[str]:
    """Run a JupyterLab with settings of its own, and yield its address."""
    port = free_port()
    with tempfile.TemporaryDirectory() as home:
        Path(home, "jupyter_lab_config.py").write_text(_QUIET, encoding="utf-8")
        Path(home, _NO_NEWS).parent.mkdir(parents=True)
        Path(home, _NO_NEWS).write_text('{"fetchNews": "false"}', encoding="utf-8")
        variables = {f"JUPYTER_{kind}_DIR": home for kind in ("CONFIG", "DATA")}
        with subprocess.Popen(
            [sys.executable, "-m", *command, "--no-browser", f"--port={port}"],
            cwd=folder,
            env=environment() | variables | {"JUPYTER_TOKEN": "pictures"},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        ) as server:
            try:
                wait_until_listening(server, port)
                yield f"http://127.0.0.1:{port}"
            finally:
                server.terminate()


def _open(page: Any, address: str, path: str) -> None:
    page.goto(f"{address}/lab/tree/{path}?token=pictures&reset")
    page.locator(".jp-StatusBar-TextItem", has_text="| Idle").wait_for()
    page.evaluate("window.jupyterapp.shell.collapseLeft()")
    page.wait_for_timeout(1000)
