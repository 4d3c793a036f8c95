"""The commands and settings of docs/instructors.md, in order, on small data."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
import tomlkit

from fslib.grader import Course, results
from fslib.grader._release._master import dump
from fslib.grader.demo import DATA, SIZES
from tests.grader.helpers import answered

PAGE = Path(__file__).parents[2] / "docs" / "instructors.md"
CANVAS = """\
Student,ID,SIS Login ID,Section,Homework 5 (17)
Points Possible,,,,100
One,1,student-001,A,
Two,2,student-002,A,
"""


def merge(table, changes):
    for key, value in changes.items():
        if isinstance(value, dict) and key in table:
            merge(table[key], value)
        else:
            table[key] = value


def edit(root, changes):
    document = tomlkit.parse((root / "course.toml").read_text(encoding="utf-8"))
    merge(document, changes)
    (root / "course.toml").write_text(tomlkit.dumps(document), encoding="utf-8")


def download(course, folder):
    """Write what the instructor would fetch from the platform."""
    solved = dump(answered(course, homework="hw5"))
    with zipfile.ZipFile(folder / "submissions.zip", "w") as archive:
        for student, point, day in (("student-001", "full", 24), ("student-002", "baseline", 25)):
            archive.writestr(f"{student}/hw5.ipynb", solved)
            archive.writestr(f"{student}/timestamp.txt", f"2026-03-{day} 12:00:00 UTC")
            archive.write(course.scale_entry("hw5", point), f"{student}/entry.zip")
        archive.write(course.release("hw5") / "hw5.ipynb", "untitled.ipynb")
    roster = "id\n" + "".join(f"student-00{number}\n" for number in range(1, 5))
    (folder / "class.csv").write_text(roster, encoding="utf-8")
    (folder / "from-canvas.csv").write_text(CANVAS, encoding="utf-8")


@pytest.mark.release
@pytest.mark.skipif(not shutil.which("sh"), reason="needs a shell")
def test_a_term_as_the_manual_tells_it(tmp_path):
    blocks = re.findall(r"^```(sh|toml)\n(.*?)^```", PAGE.read_text("utf-8"), re.DOTALL | re.M)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    root = tmp_path / "term"
    for language, text in blocks:
        if language == "toml":
            edit(root, tomllib.loads(text))
            continue
        if "course release" in text:
            edit(root, {"datasets": {DATA: SIZES}})
        if "--roster" in text:
            download(Course(root), tmp_path)
        here = root if root.exists() else tmp_path
        subprocess.run(["sh", "-ec", text], cwd=here, env=os.environ | {"PATH": path}, check=True)

    late, extended, blank, absent = results(Course(root), "hw5")
    assert (late.lost, late.late_share, extended.late_share) == ({}, 0.1, 0)
    entry = extended[f"entry-{DATA}"]
    assert entry.points == pytest.approx(0.7 * entry.max_points, abs=0.02)
    assert (blank.total, absent.status) == (0, "missing")
    filled = (root / "exports" / "hw5-canvas.csv").read_text(encoding="utf-8").splitlines()[2]
    assert float(filled.split(",")[-1]) == pytest.approx(
        100 * late.total / late.max_points, abs=0.01
    )
    assert (tmp_path / "grades.xlsx").is_file()
    assert "hw5/hw5.ipynb" in zipfile.ZipFile(tmp_path / "hw5.zip").namelist()


def test_the_manual_warns_against_none_of_formgraders_buttons():
    for page in PAGE.parent.glob("*.md"):
        for paragraph in page.read_text(encoding="utf-8").split("\n\n"):
            if re.search(r"button|\*(Autograde|Generate|Manual Grading)", paragraph):
                warning = r"(?i)use only|(do not|don't|never) (press|use|click)|without isolation"
                assert "Formgrader" not in paragraph or not re.search(warning, paragraph), page.name
