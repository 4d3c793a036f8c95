"""A small course with a website, entries of known quality, and visitors."""

import html
import io
import re
import subprocess
import sys
import time
import zipfile
from contextlib import contextmanager
from datetime import datetime

import numpy as np

from fslib.challenge import Entry
from fslib.datasets import Task, save_task
from fslib.grader import FinalEntries, init_course, release
from tests.grader.helpers import add_homework, edit_settings

STUDENTS = ["student-001", "student-002", "student-003"]
API = "/api/v1/challenges/project"
NOTEBOOK = """
%% locked setup
from fslib.grader import check
%% test entry-even 10
check.entry("even")
%% test entry-rare 10
check.entry("rare")
"""
RUBRIC = """
[datasets.even]
file = "secret/even.npz"
[datasets.rare]
file = "secret/rare.npz"
[homework.project]
title = "The project"
[homework.project.entry.even]
baseline = 0.25
full = 0.05
[homework.project.entry.rare]
baseline = 0.3
full = 0.1
"""


def small_course(folder, students=STUDENTS, n_features=20, names=("even", "rare"), n_valid=0):
    """Two sets of 2,000 test examples: one with even classes, one with 10% positives."""
    course = init_course(folder, homework=[], seed=1)
    settings = course.settings_file.read_text(encoding="utf-8")
    for name in names:  # a new course may have sizes for a data set of this name
        settings = re.sub(rf"\[datasets\.{name}\]\n(\w.*\n)*", "", settings)
    course.settings_file.write_text(settings, encoding="utf-8")
    for name, period in zip(names, (2, 10), strict=True):
        y = np.where(np.arange(2020) % period == 0, 1, -1)
        X = np.outer(y, np.arange(n_features) < n_features // 2).astype(float)
        more = {"X_test": X[20:], "y_test": y[20:], "is_probe": X[0] == 0}
        more |= {"X_valid": X[:n_valid], "y_valid": y[:n_valid]} if n_valid else {}
        save_task(Task(name, "replica", X[:20], y[:20], **more), course.secret)
    (course.root / "roster.csv").write_text("\n".join(["id", *students]) + "\n")
    texts = (
        text.replace("even", names[0]).replace("rare", names[1]) for text in (NOTEBOOK, RUBRIC)
    )
    course = add_homework(course, "project", *texts)
    release(course, "project")
    return course


def add_challenge(site, name, rubric):
    """Release a homework for the website alone, which never reads the notebook."""
    site.course.release(name).mkdir()
    (site.course.release(name) / f"{name}.ipynb").write_text("{}")
    configure(site, "[homework.project]", f"{rubric}\n[homework.project]")


def set_rubric(site, lines):
    configure(site, 'title = "The project"', f'title = "The project"\n{lines}')


def set_clock(monkeypatch, text):
    monkeypatch.setattr(time, "time", lambda: datetime.fromisoformat(text).timestamp())


def graded_zip(site, *members):
    """Return the final entry as the grader finds it, or None."""
    entry = FinalEntries(site.course, "project").of(members)
    return entry and entry.read()


def files_of(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def zip_of(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def words(response):
    """Return what a reader sees of a page."""
    text = re.sub(r"<style>.*?</style>|<[^>]*>", "", response.text, flags=re.DOTALL)
    return " ".join(html.unescape(text).split())


def configure(site, old, new):
    edit_settings(site.course, old, new)
    site.refresh()


def zipped(entry):
    entry.write(buffer := io.BytesIO())
    return buffer.getvalue()


def noisy(course, error, seed=0, names=("even", "rare"), features=(0, 1, 2, 19)):
    """Return a zip whose predictions are each wrong with this probability."""
    rng, entry = np.random.default_rng(seed), Entry()
    for name in names:
        task = course.task(name)
        guess = task.y_test * np.where(rng.random(len(task.y_test)) < error, -1, 1)
        entry.add_predictions(task, test=guess, features=list(features))
        if task.y_valid is not None:
            wrong = np.arange(len(task.y_valid)) < round(error * len(task.y_valid))
            valid = task.y_valid * np.where(wrong, -1, 1)
            entry.add_predictions(task, test=guess, valid=valid, features=list(features))
    return zipped(entry)


class Visitor:
    """A browser without pictures. Its forms carry the protection of the last page that it saw."""

    def __init__(self, app, token=None):
        self.client, self.token = app.test_client(), token
        self.get("/")
        if token:
            self.post("/", token=token)

    def _seen(self, response):
        if found := re.search(rb'name="csrf" value="(\w+)"', response.data):
            self.csrf = found[1].decode()
        return response

    def get(self, path):
        return self._seen(self.client.get(path, follow_redirects=True))

    def post(self, path, **fields):
        data = {"csrf": self.csrf} | fields
        return self._seen(self.client.post(path, data=data, follow_redirects=True))

    def upload(self, content, name="entry.zip", **fields):
        return self.post("/project/entries", entry=(io.BytesIO(content), name), **fields)

    def api(self, path, content=None):
        method = "GET" if content is None else "POST"
        headers = {"Authorization": f"Bearer {self.token}"}
        return self.client.open(f"{API}{path}", method=method, data=content, headers=headers)


@contextmanager
def serving(folder, *options):
    """Run ``fslib course serve``; give its process, its address and what it printed."""
    command = [sys.executable, "-m", "fslib", "course", "serve", "--course", folder, "--port", "0"]
    with subprocess.Popen([*command, *options], stdout=subprocess.PIPE, text=True) as process:
        try:
            printed = ""
            for line in process.stdout:
                printed += line
                if line.startswith("Stop with"):
                    break
            yield process, re.search(r"Serving on (http://127\.0\.0\.1:\d+)", printed)[1], printed
        finally:
            process.kill()
