"""The tutorials' commands and Python run in order, and end where their text says."""

import csv
import re
import shutil

import pytest

from fslib.grader import isolation_problem
from scripts.tutorials.walk import DOCS, walk

pytestmark = [pytest.mark.thorough, pytest.mark.skipif(not shutil.which("sh"), reason="needs sh")]


def totals(text):
    return re.findall(r"[\d.]+ of [\d.]+", text)


def test_the_first_hour(tmp_path):
    text = walk("first-hour", tmp_path)
    assert totals(text) == totals((DOCS / "first-hour.md").read_text("utf-8")) != []
    assert (tmp_path / "fslib-lab/homework/hw1/hw1-feedback.html").is_file()


def test_the_first_homework(tmp_path):
    if problem := isolation_problem():
        pytest.skip(problem)
    walk("first-homework", tmp_path)
    with (tmp_path / "hw1.csv").open(encoding="utf-8-sig") as file:
        solved, mistaken, absent = csv.DictReader(file)
    assert 0 < float(solved["score"]) - float(mistaken["score"]) <= 20
    assert float(solved["score"]) > 60  # the automatic points, and some marks by hand
    assert absent["status"] == "missing"


def test_own_data(tmp_path):
    text = walk("own-data", tmp_path)
    printed = re.compile(r"(?ms)^```text\n.*?^```")
    assert printed.findall(text) == printed.findall((DOCS / "own-data.md").read_text("utf-8"))
    assert (tmp_path / "tumours-select.html").is_file()
