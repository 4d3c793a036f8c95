"""The commands of the README and the manual. tests/grader/test_manual.py runs the instructor's."""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import pytest

from fslib.challenge import Journal, baseline
from fslib.cli import _parser
from fslib.datasets import load, make_linear
from fslib.grader import collect, grade, init_course, release
from fslib.grader._release._master import dump
from fslib.server import Site
from scripts.tutorials.walk import TUTORIALS
from tests.grader import helpers
from tests.helpers import free_port, wait_until_listening

ROOT = Path(__file__).parents[2]
TEXT = {p.stem: p.read_text("utf-8") for p in (ROOT / "README.md", *ROOT.glob("docs/*.md"))}
COMMANDS = {page: re.findall(r"^ *\$ (.+)", text, re.M) for page, text in TEXT.items()}
STUDENTS = [f"student-00{number}" for number in range(1, 5)]


def subcommands(parser):
    found = (a.choices for a in parser._actions if isinstance(a, argparse._SubParsersAction))
    return next(found, {})


@pytest.mark.parametrize("page", sorted(TEXT))
def test_each_command_and_flag_that_is_mentioned_exists(page):
    for line in re.findall(r"`fslib ([a-z][^`]*)`", TEXT[page]):
        parser, words = _parser(), line.split()
        while words and subcommands(parser):
            parser = subcommands(parser)[words.pop(0)]
        flags = {word for word in words if re.fullmatch(r"--?[a-z-]+", word)}
        assert flags <= set(parser._option_string_actions), line
    for line in COMMANDS[page]:
        if line.startswith("fslib "):
            _parser().parse_args(shlex.split(line, comments=True)[1:])


@pytest.mark.parametrize("page", sorted(TEXT))
def test_each_make_target_that_is_mentioned_exists(page):
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text("utf-8"), re.M)
    assert set(re.findall(r"(?:`|\$ )make ([\w-]+)", TEXT[page])) <= set(targets)


def a_class(folder, *names):
    """Release a light homework under each name; return the course and a solved notebook."""
    course = helpers.light_course(folder)
    for name in names:
        rubric = helpers.RUBRIC.replace("homework.light", f"homework.{name}")
        rubric = rubric[rubric.index("[homework") :]
        course = helpers.add_homework(course, name, helpers.LIGHT, rubric)
        release(course, name)
    pd.DataFrame({"id": STUDENTS}).to_excel(folder / "class.xlsx", index=False)
    with zipfile.ZipFile(folder / "submissions.zip", "w") as archive:
        for student in STUDENTS[:3]:
            solved = dump(helpers.answered(course, homework=names[0]))
            archive.writestr(f"{student}/{names[0]}.ipynb", solved)
        archive.writestr("scan.pdf", "%PDF-1.4")
    return course


def a_collected_class(folder, *names):
    course = a_class(folder, *names)
    collect(course, names[0], folder / "submissions.zip", roster=folder / "class.xlsx")
    return course


def for_exporting(folder):
    grade(a_collected_class(folder, "hw1"), "hw1")
    rows = "Student,ID,SIS Login ID,Section,hw1 (17)\nPoints Possible,,,,10\nOne,1,student-001,A,\n"
    (folder / "from-canvas.csv").write_text(rows, encoding="utf-8")


def for_website(folder):
    course = a_collected_class(folder, "project", "hw6")
    helpers.perfect_entry(course).write(folder / "entry.zip")
    return {"FSLIB_TOKEN": Site(folder).accounts.issue(STUDENTS[0])}


def for_students(folder):
    course = init_course(folder / "term", homework=["hw5"])
    helpers.add_settings(course, "[datasets.gisette]\nn_train = 400\nn_valid = 100\nn_test = 400\n")
    release(type(course)(course.root), "hw5")
    shutil.copytree(course.release("hw5"), folder / "homework/hw5")
    (folder / "homework/hw5" / "hw5.ipynb").write_text(
        dump(helpers.answered(course, homework="hw5")), "utf-8"
    )
    shutil.copy(course.scale_entry("hw5", "full"), folder / "homework/hw5" / "entry.zip")


def for_records(folder):
    Journal(folder / "journal.jsonl").run(load("dexter"), baseline("dexter"))


def for_select(folder):
    X, y, _ = make_linear(80, n_features=12, random_state=0)
    pd.DataFrame(X).add_prefix("x").assign(status=y).to_csv(folder / "trial.csv", index=False)


PREPARE = {
    "README": for_select,
    "collecting": lambda folder: a_class(folder, "hw1"),
    "exporting": for_exporting,
    "grading": lambda folder: a_collected_class(folder, "hw5"),
    "records": for_records,
    "select": for_select,
    "students": for_students,
    "website": for_website,
}
# These reach the internet or are the tests themselves. tests/datasets fetches from loopback.
ELSEWHERE = ("fslib data fetch", "make ", "export FSLIB_URL")


@pytest.mark.release
@pytest.mark.parametrize("page", sorted(page for page in TEXT.keys() - TUTORIALS if COMMANDS[page]))
def test_the_commands_run(page, tmp_path):
    port = free_port()
    (folder := tmp_path / "here").mkdir()
    prepared = PREPARE.get(page, lambda folder: None)(folder)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "FSLIB_URL": f"http://127.0.0.1:{port}"}
    options = {"cwd": folder, "env": environment | (prepared if page == "website" else {})}
    added = {
        "fslib lab": ["--copy-only"],  # tests/lectures opens it in a browser
        "fslib course serve": [f"--port={port}"],
        "dask scheduler": [f"--port={port}", "--no-dashboard", "--dashboard-address=127.0.0.1:0"],
    }
    lines = sorted(COMMANDS[page], key=lambda line: line != "fslib course serve")
    with ExitStack() as stack:
        for line in (line for line in lines if not line.startswith(ELSEWHERE)):
            words = shlex.split(line.replace("8786", str(port)).rstrip("&"), comments=True)
            if not shutil.which(words[0], path=path):
                pytest.skip(f"needs {words[0]}")
            words += next((more for start, more in added.items() if line.startswith(start)), [])
            if not line.endswith(("&", "serve")):
                subprocess.run(words, check=True, **options)
                continue
            server = stack.enter_context(subprocess.Popen(words, **options))
            stack.callback(server.terminate)
            wait_until_listening(server, port)
