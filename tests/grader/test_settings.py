"""course.toml is read as meant, or refused with the place and the cause."""

import json
import pickle
from dataclasses import asdict, replace

import pytest

from fslib.errors import InputError
from fslib.grader._course._settings import Scale, read_settings

GOOD = """format = 1
[course]
title = "Sélection"
[limits]
test_seconds = 5
[homework.hw1.limits]
memory_mb = 900
[homework.hw1.entry.madelon]
baseline = 0.2
full = 0.1
"""


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "course.toml").write_bytes(text.encode(encoding))
    return read_settings(tmp_path / "course.toml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_any_way_of_saving_reads_alike(tmp_path, encoding, newline):
    settings = read(tmp_path, GOOD.replace("\n", newline), encoding)
    homework = settings.homework["hw1"]
    assert settings.title == "Sélection" and homework.datasets == ("madelon",)
    assert (homework.limits.test_seconds, homework.limits.memory_mb) == (5, 900)
    assert homework.entries == {"madelon": Scale(baseline=0.2, full=0.1)}


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("format = 1", "format = 3", "newer"),
        ("format = 1", "", "format = 2"),
        ("test_seconds", "test_second", r"\[limits\].*Did you mean 'test_seconds'"),
        ("= 5", '= "5 s"', "without quotes"),
        ("= 5", "=\xa05", "no-break"),
        ("= 5", "= true", "must be a number"),
        ("= 5", "= nan", "must be a number"),
        ("= 900", "= 4", "memory_mb must be from 200"),
        ("0.2", "20", "0.05 for 5%"),
        ("0.2", "0,2", "line 9.*0,2"),
        ("0.2", "0.05", "full <= baseline"),
        ('"Sélection"', "“Sélection”", "straight quotes"),
        ("[limits]", 'timezone = "Zurich"\n[limits]', "Europe/Zurich"),
        ("[limits]", "[homework.a]\ndue = 2026-03-01 17:00\n[limits]", "with the seconds"),
        ("[limits]", "[homework.a]\ndue = 01.03.2026\n[limits]", "2026-03-01 17:00:00"),
        ("[limits]", "[homework.a.extensions]\na.b@example.org = 2\n[limits]", "needs quotes"),
        ("[limits]", "[homework.a.extensions]\nzoë = 2\n[limits]", "needs quotes"),
        ("[limits]", "[course]\n[limits]", "has this already"),
        ("hw1.limits", '"../x".limits', "not a name"),
        ("[homework.hw1.limits]", "[[homework.hw1.limits]]", "must be a table"),
        ("[limits]", "[datasets.madelom]\nn_test = 500\n[limits]", "Did you mean 'madelon'"),
        ("[limits]", "[datasets.a]\nn_test = 1.000\n[limits]", "n_test must be"),
        ("[limits]", "[grading]\nisolation = 'no'\n[limits]", 'must be "require" or "off"'),
        ("[limits]", "[grading]\nunfinished = 0\n[limits]", r"\[grading\]: unfinished must be"),
        ("[limits]", "[late]\nper_day = 10\n[limits]", r"\[late\]: per_day must be a fraction"),
        ("[limits]", "[late]\nper_day = 0.1\nper_hour = 0.1\n[limits]", "not both"),
        ("[limits]", "[website]\nladder = 'yes'\n[limits]", "true or false"),
        ("[limits]", "[website]\nurl = 'example.edu'\n[limits]", "url must be like"),
        ("[limits]", "[homework.a]\ndatasets = 'madelon'\n[limits]", "must be a list"),
        ("[limits]", "[homework.a]\ndatasets = ['A b']\n[limits]", "not a name"),
        ("[limits]", "[homework.a]\npoints = 3\n[limits]", r"headed \[homework.a.points\]"),
        ("[limits]", "[homework.a.points]\nq = -1\n[limits]", "q must be from 0"),
        ("[limits]", "[limit]", "Did you mean 'limits'"),
    ],
)
def test_a_doubtful_setting_is_refused(tmp_path, old, new, words):
    with pytest.raises(InputError, match=rf"course\.toml.*{words}"):
        read(tmp_path, GOOD.replace(old, new))


def test_a_scale_whose_baseline_earns_full_marks():
    scale = Scale(baseline=0.1, full=0.1)
    assert [scale.credit(ber) for ber in (0.1, 0.3, 0.5)] == pytest.approx([1, 0.3, 0])


def test_a_homework_inherits_what_it_does_not_set(tmp_path):
    late = "[late]\nper_day = 0.1\nmaximum = 0.5\n[homework.Assign_1.late]\nper_hour = 0.02\n"
    settings = read(tmp_path, GOOD + late)
    rules = settings.homework["Assign_1"].late_rules
    assert (rules.per_day, rules.per_hour, rules.maximum) == (0, 0.02, 0.5)
    assert settings.homework["hw1"].late_rules.per_day == 0.1
    assert (settings.grading.isolation, settings.grading.unfinished) == ("require", "wait")


def test_limits_travel_to_workers_and_into_records_as_written(tmp_path):
    limits = pickle.loads(pickle.dumps(read(tmp_path, GOOD).homework["hw1"].limits))
    assert json.dumps(asdict(replace(limits, disk_mb=1.5))) == (
        '{"cell_seconds": 300, "test_seconds": 5, "notebook_seconds": 1200, "memory_mb": 900, '
        '"output_mb": 5, "disk_mb": 1.5}'
    )
