"""Run a tutorial's commands and Python, in order, and put the real outputs into its text."""

import io
import os
import re
import subprocess
import sys
import tomllib
from collections.abc import Callable
from contextlib import chdir, redirect_stdout
from pathlib import Path
from typing import Any

from scripts.tutorials.by_hand import STEPS, edit_settings

DOCS = Path(__file__).parents[2] / "docs"
TUTORIALS = ("first-hour", "first-homework", "own-data")
LINES = 40  # of one command's output
_PARTS = re.compile(
    r"^```(?P<language>\w+)\n(?P<code>.*?)^```$"
    r"|<!-- step: (?P<step>[^>]*) -->"
    r"|!\[[^]]*\]\(images/(?P<picture>[\w-]+)\.png\)",
    re.M | re.S,
)


def environment() -> dict[str, str]:
    """Return the variables under which a command finds this fslib, and downloads nothing."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return os.environ | {"PATH": path, "FSLIB_OFFLINE": "1"}


class _Reader:
    """A reader's terminal and Python session."""

    def __init__(self, home: Path) -> None:
        self.home = self.folder = home
        self.names: dict[str, Any] = {}
        self.printed = ""

    def type(self, line: str) -> list[str]:
        """Run one command, and return the lines that it printed."""
        if line.startswith("cd "):
            self.folder = (self.folder / line.removeprefix("cd ")).resolve(strict=True)
            return []
        opens_lab = line == "fslib lab"
        done = subprocess.run(
            f"{line} --copy-only" if opens_lab else line,
            shell=True,
            cwd=self.folder,
            env=environment() | {"FSLIB_CACHE": str(self.home / ".cache")},
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise RuntimeError(f"`{line}` failed:\n{done.stdout}{done.stderr}")
        if opens_lab:  # the reader goes on in JupyterLab's terminal
            self.folder /= "fslib-lab"
        lines = [each.rstrip() for each in done.stdout.replace(str(self.home), "~").splitlines()]
        return lines if len(lines) <= LINES else [*lines[: LINES - 1], "…"]

    def follow(self, language: str, code: str) -> str:
        """Do what a block says, and return its new content."""
        if language == "console":
            commands = re.findall(r"(?m)^\$ (.+)", code)
            return "".join("\n".join([f"$ {line}", *self.type(line), ""]) for line in commands)
        if language == "text":
            return self.printed
        if language == "toml":
            edit_settings(self.folder, tomllib.loads(code))
        else:
            with chdir(self.folder), redirect_stdout(io.StringIO()) as output:
                exec(code, self.names)
            self.printed = output.getvalue()
        return code


def walk(name: str, home: Path, photograph: Callable[[str, Path], None] | None = None) -> str:
    """Follow a tutorial in an empty folder, and return its text with the outputs of this run."""
    reader = _Reader(home)

    def follow(part: re.Match[str]) -> str:
        if language := part["language"]:
            return f"```{language}\n{reader.follow(language, part['code'])}```"
        if part["step"]:
            STEPS[part["step"]](reader.folder)
        elif photograph:
            photograph(part["picture"], reader.folder)
        return part[0]

    return _PARTS.sub(follow, (DOCS / f"{name}.md").read_text(encoding="utf-8"))
