"""The file that `fslib lab` gives each kernel, in a real kernel."""

import json
import os
from pathlib import Path

import pytest
from jupyter_client.manager import start_new_kernel

import fslib.exercises

START = Path(fslib.exercises.__file__).parent / "static" / "kernel_start.py"


@pytest.mark.slow
def test_it_advises_after_a_restart_and_notes_the_code_that_made_the_entry(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "practice.json").write_text("{}")
    sources = {"answer": "def mean(x): ...", "test": "mean(1)", "later": "median = 1"}
    cells = [{"id": key, "cell_type": "code", "source": [text]} for key, text in sources.items()]
    saved = tmp_path / "hw.ipynb"
    saved.write_text(json.dumps({"cells": cells}))
    environment = os.environ | {"PYTHONSTARTUP": str(START), "JPY_SESSION_NAME": str(saved)}
    manager, client = start_new_kernel(120, cwd=tmp_path, env=environment)

    def run(cell, code):
        """Run a cell as JupyterLab does, with its id, and return what it printed."""
        request = client.session.msg("execute_request", {"code": code, "silent": False})
        request["metadata"] = {"cellId": cell}
        client.shell_channel.send(request)
        printed = ""
        while True:
            message = client.get_iopub_msg(timeout=120)
            if message["parent_header"].get("msg_id") == request["header"]["msg_id"]:
                printed += message["content"].get("text", "")
                if message["content"].get("execution_state") == "idle":
                    return printed

    try:
        assert "Run All Above" in run("exercise", "lesson.check('x', 1)")
        assert run("exercise", "import fslib; misspelled") == ""
        assert "A cell above defines mean" in run("test", "mean(1)")
        assert run("test", "median") == ""  # only a cell below defines it
        run("answer", "def average(x): ...")
        assert run("test", "mean(1)") == ""  # the cell has run, so running it again is no help
        assert "To skip this question" in run("answer", "raise NotImplementedError()")
        assert run("answer", "raise NotImplementedError('from a library')") == ""
        run("model", "model = 1")
        run("entry", "from pathlib import Path; Path('entry.zip').write_text('one')")
        run("model", "model = 2")
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    assert json.loads((tmp_path / "data/.entry.json").read_text())["code"]["model"] == "model = 1"
