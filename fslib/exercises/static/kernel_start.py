"""Runs when a kernel of ``fslib lab`` starts. It imports no fslib, and leaves no name behind."""


def _watch_cells() -> None:
    import builtins
    import contextlib
    import hashlib
    import json
    import os
    import re
    import sys
    from pathlib import Path
    from typing import Any

    shell: Any = getattr(builtins, "get_ipython", lambda: None)()
    if not hasattr(shell, "kernel"):  # Python in a terminal
        return
    entry, record = Path("entry.zip").absolute(), Path("data", ".entry.json").absolute()
    code: dict[str, str] = {}
    written = [0]
    blank = "raise NotImplementedError()"
    notebook = Path(os.environ.get("JPY_SESSION_NAME", "")).absolute()

    def defined_above(name: str, failed_cell: str | None) -> bool:
        """Decide whether a saved cell above the failed one defines this name, and has not run."""
        definition = re.compile(rf"^(def {name}\(|class {name}\b|{name} = )", re.MULTILINE)
        with contextlib.suppress(OSError, ValueError, KeyError):
            cells = json.loads(notebook.read_bytes())["cells"]
            above = cells[: [cell["id"] for cell in cells].index(failed_cell)]
            waiting = (c for c in above if c["cell_type"] == "code" and c["id"] not in code)
            return any(definition.search("".join(cell["source"])) for cell in waiting)
        return False

    def advice(error: BaseException | None, info: Any) -> str:
        """Return what to do about an error that comes from how a notebook is run."""
        if isinstance(error, NameError) and "fslib" not in sys.modules:
            return (
                "Python has started afresh, so it does not know what the cells above define. "
                "Choose Run → Run All Above Selected Cell, and then run this cell again."
            )
        if isinstance(error, NameError) and error.name:
            if defined_above(error.name, getattr(info, "cell_id", None)):
                return (
                    f"A cell above defines {error.name}, but you have not run that cell yet. "
                    "Run it, and then run this cell again."
                )
        elif isinstance(error, NotImplementedError) and blank in info.raw_cell:
            return (
                f"Python stopped at the line `{blank}`. Replace that line with your answer. To "
                "skip this question, click the next cell and choose Run → Run Selected Cell and "
                "All Below."
            )
        return ""

    def advise(result: Any) -> None:
        if text := advice(result.error_in_exec, result.info):
            print(text, file=sys.stderr)

    def entry_time() -> int:
        return entry.stat().st_mtime_ns if entry.is_file() else 0

    def before(info: Any) -> None:
        written[0] = entry_time()
        if key := getattr(info, "cell_id", None):
            code[key] = info.raw_cell

    def note_entry(_: Any) -> None:
        """Record the code that made a practice entry, so that grading can tell if it is stale."""
        with contextlib.suppress(OSError):
            if code and entry_time() != written[0] and record.with_name("practice.json").exists():
                digest = hashlib.sha256(entry.read_bytes()).hexdigest()
                record.write_text(json.dumps({"format": 1, "entry": digest, "code": code}))

    shell.events.register("pre_run_cell", before)
    shell.events.register("post_run_cell", advise)
    shell.events.register("post_run_cell", note_entry)


_watch_cells()
del _watch_cells
