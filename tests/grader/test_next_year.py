"""``fslib course init DIR --from OLD``."""

import shutil
from pathlib import Path

import pytest

from fslib.cli import main
from fslib.errors import InputError
from fslib.grader import Course, collect, next_course, release
from fslib.grader._course._nbgrader_config import read_config, setting
from tests.grader.helpers import add_settings, answered, edit_settings, hand_in, light_course


def contents(root):
    files = (path for path in root.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in files}


def add_config(course, text):
    with (course.root / "nbgrader_config.py").open("a", encoding="utf-8") as file:
        file.write(text)


def test_the_questions_and_settings_stay_and_the_class_goes(tmp_path):
    old = light_course(tmp_path / "old")
    old = edit_settings(old, "per_day = 0.0 ", "per_day = 0.25")
    old = edit_settings(old, "[homework.light]\n", "[homework.light]\ndue = 2026-03-01 17:00:00\n")
    old = add_settings(old, "[homework.light.extensions]\nstudent-042 = 2  # student-042 was ill")
    (old.root / "roster.csv").write_text("id\nstudent-042\n", encoding="utf-8")
    (old.source("light") / "notes.txt").write_text("Read this first.", encoding="utf-8")
    release(old, "light")
    hand_in(old, "student-042", answered(old))
    collect(old, "light", shutil.copytree(old.root / "submitted", tmp_path / "download"))
    shutil.copytree(old.release("light") / "data", old.source("light") / "data")
    before = contents(old.root)

    assert not main(["course", "init", str(tmp_path / "new"), "--from", str(old.root)])
    new, files = Course(tmp_path / "new"), contents(tmp_path / "new")
    assert contents(old.root) == before
    assert {name for name in files if name.startswith("source/")} == {
        "source/light/light.ipynb",
        "source/light/notes.txt",
    }
    assert files["source/light/light.ipynb"] == before["source/light/light.ipynb"]
    assert new.settings.late_rules.per_day == 0.25
    assert (new.homework("light").due, new.homework("light").extensions) == (None, {})
    assert not [name for name in files if b"student-042" in files[name] + name.encode()]
    assert files["secret/seed"] != before["secret/seed"]
    assert new.released() == []
    release(new, "light")
    assert new.data_digest("toy") != old.data_digest("toy")
    assert setting(read_config(new.root), "Exchange.root", "") == str(new.root / "exchange")


def test_nbgrader_is_kept_from_the_earlier_folder_and_hand_ins(tmp_path):
    old, exchange = light_course(tmp_path / "old"), tmp_path / "exchange"
    (exchange / "fslib" / "inbound").mkdir(parents=True)
    add_config(old, f"c.Exchange.root = {str(exchange)!r}\n")
    add_config(old, f"c.CourseDirectory.root = {str(old.root)!r}\n")
    add_config(old, f"c.CourseDirectory.db_url = {f'sqlite:///{old.gradebook}'!r}\n")
    new = next_course(tmp_path / "2028", old.root)
    config = read_config(new.root).CourseDirectory
    assert (Path(config.root), config.course_id) == (new.root, "fslib-2028")
    assert Path(config.db_url.removeprefix("sqlite:///")) == new.gradebook


def test_a_folder_that_is_in_use_is_refused(tmp_path):
    old = light_course(tmp_path / "old")
    for folder, cause in ((old.root, "not an empty folder"), (old.root / "next", "inside")):
        with pytest.raises(InputError, match=cause):
            next_course(folder, old.root)
