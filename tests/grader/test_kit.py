"""``fslib course kit``: what is in it, and that a student needs nothing else."""

import io
import json
import os
import re
import shutil
import site
import subprocess
import sys
import zipfile

import pytest

from fslib._core.content import content_folder
from fslib.errors import InputError
from fslib.exercises import lecture_notebooks
from fslib.grader import collect, grade, init_course, make_kit, release
from fslib.grader._pipeline._bundled import CLASS_WHEEL
from fslib.grader._release._master import dump, role
from tests.grader.helpers import answered

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = init_course(tmp_path_factory.mktemp("course"), homework=["hw1", "hw2"])
    release(course, "hw1")
    (course.release("hw1") / "my notes.txt").write_text("For me alone.", encoding="utf-8")
    return course


@pytest.fixture(scope="module")
def kit(course, tmp_path_factory):
    path = tmp_path_factory.mktemp("kit") / "kit.zip"
    assert make_kit(course, path) == ["hw1"]
    return path


def unpacked(content, prefix=""):
    """Return the files of a zip, and those of each zip inside it."""
    files = {}
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for name in archive.namelist():
            inner = archive.read(name)
            is_zip = inner.startswith(b"PK\3\4")
            files |= unpacked(inner, f"{prefix}{name}/") if is_zip else {prefix + name: inner}
    return files


def lines_of(name, content):
    """Return the lines of a file, and those of each text in it if it is JSON."""
    text = content.decode(errors="replace")
    if name.endswith((".ipynb", ".json")):
        text = "\n".join(map(json.loads, re.findall(r'"(?:[^"\\]|\\.)*"', text)))
    return {line.strip() for line in text.splitlines()}


def secret_passages():
    """Yield the longer lines of each solution, model answer and hidden test that fslib has."""
    for path in content_folder("homework").rglob("*.ipynb"):
        for cell in json.loads(path.read_bytes())["cells"]:
            source = "".join(cell["source"])
            found = re.findall("(?s)BEGIN (?:SOLUTION|HIDDEN TESTS)(.*?)### END", source)
            for passage in found or ([source] if role(cell).get("solution") else []):
                lines = {line.strip() for line in passage.splitlines() if len(line.strip()) > 25}
                if len(lines) >= 2:
                    yield f"{path.stem}: {cell['id']}", lines


def leaks(files):
    texts = {name: lines_of(name, content) for name, content in files.items()}
    return [
        (place, name)
        for place, lines in secret_passages()
        for name, text in texts.items()
        if len(lines & text) > len(lines) / 2
    ]


def test_the_kit_holds_no_solution_hidden_test_or_secret(course, kit):
    files = unpacked(kit.read_bytes())
    assert {name.split("/")[2] for name in files if "/homework/" in name} == {"hw1"}
    assert not [name for name in files if re.search("rubrics|my notes|alternatives|secret", name)]
    assert leaks(files) == []
    assert leaks({"hw1.ipynb": (course.source("hw1") / "hw1.ipynb").read_bytes()})  # it can fail
    seed = (course.secret / "seed").read_bytes().strip()
    key = course.key("tests/hw1")
    for secret in (seed, b"%d" % int(seed, 16), b"%x" % key, b"%d" % key, bytes(course.root)):
        assert not [name for name, content in files.items() if secret in content]


def test_each_notebook_names_the_kit_s_wheel_and_no_practice_answers(kit):
    files = unpacked(kit.read_bytes())
    assert sum(name.startswith("kit/lectures/") for name in files) == len(lecture_notebooks())
    for name, content in files.items():
        if name.endswith((".ipynb", "README.txt")):
            text = content.decode()
            assert CLASS_WHEEL in text or name.endswith("start.ipynb"), name
            assert not re.search(r"git\+|grade_here|practice_data", text), name
            assert "/lectures/" in name or "model answers" not in text, name


def test_a_release_that_was_changed_is_refused(course, tmp_path):
    copy = type(course)(shutil.copytree(course.root, tmp_path / "course"))
    shutil.copy(copy.source("hw1") / "hw1.ipynb", copy.release("hw1"))
    for names in (None, ["hw2"]):
        with pytest.raises(InputError, match="First run: fslib course release hw"):
            make_kit(copy, tmp_path / "kit", names)
    assert not (tmp_path / "kit").exists()
    with pytest.raises(InputError, match="not an empty folder"):
        make_kit(course, tmp_path)


@pytest.mark.parametrize(
    "packages",
    [
        pytest.param("borrowed", marks=pytest.mark.thorough),
        pytest.param("installed", marks=pytest.mark.release),
    ],
)
@pytest.mark.skipif(os.name == "nt", reason="follows the lines for macOS and Linux")
def test_a_student_needs_nothing_but_the_kit(course, kit, packages, tmp_path):
    """The quick form takes the packages that fslib depends on from this environment."""
    shutil.unpack_archive(kit, tmp_path)
    folder, home = tmp_path / "kit", tmp_path / "fslib-env"
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}

    def run(line, cwd=folder):
        line = line.replace("~", str(tmp_path)).replace("python3 ", f"{sys.executable} ")
        options = {"cwd": cwd, "env": environment, "capture_output": True, "text": True}
        done = subprocess.run(line, shell=True, **options)
        return done.returncode, done.stdout + done.stderr

    guide = (folder / "README.txt").read_text(encoding="utf-8")
    make, install, start = re.findall(r"(?m)^    ((?:python3|~/).+)", guide)
    assert run(make)[0] == 0
    code, output = run(install + (" --no-deps --no-index" if packages == "borrowed" else ""))
    assert code == 0, output
    if packages == "borrowed":
        own = next(home.glob("lib/*/site-packages"))
        (own / "borrowed.pth").write_text(site.getsitepackages()[0], encoding="utf-8")
    assert str(home) in run("~/fslib-env/bin/python -c 'import fslib; print(fslib.__file__)'")[1]
    code, output = run(f"{start} --copy-only")
    assert code == 0 and "Outdated" not in output, output
    assert [path.name for path in folder.glob("homework/*")] == ["hw1"]
    links = re.findall(r"\]\(([\w/]+\.ipynb)\)", (folder / "start.ipynb").read_text("utf-8"))
    assert "homework/hw1/hw1.ipynb" in links and all((folder / link).exists() for link in links)
    assert "students' version" in run("~/fslib-env/bin/fslib course init ../own")[1]

    environment["PATH"] = os.pathsep.join([str(home / "bin"), environment["PATH"]])
    lecture = f"lectures/{lecture_notebooks()[1].name}"
    code, output = run(f"~/fslib-env/bin/python -m nbconvert --to notebook --execute {lecture}")
    assert code == 0, output

    notebook = folder / "homework" / "hw1" / "hw1.ipynb"
    assert run(f"~/fslib-env/bin/fslib check {notebook}")[0] == 1
    assert "only the instructor" in run(f"~/fslib-env/bin/fslib check --grade {notebook}")[1]
    notebook.write_text(dump(answered(course, homework="hw1")), encoding="utf-8")
    code, output = run(f"~/fslib-env/bin/fslib check {notebook}")
    assert code == 0, output

    (download := tmp_path / "download" / "student-001").mkdir(parents=True)
    shutil.copy(notebook, download)
    ours = type(course)(shutil.copytree(course.root, tmp_path / "course"))
    (ours.root / "roster.csv").write_text("id\nstudent-001\n", encoding="utf-8")
    collect(ours, "hw1", download.parent)
    (result,) = grade(ours, "hw1")
    assert (result.lost, result.errors) == ({}, []) and result.earned > 0
