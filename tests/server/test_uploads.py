"""What a zip may hold, what its sender is told, and entries with a selection."""

import io
import re
import threading
from dataclasses import replace

import numpy as np
import pytest

from fslib.challenge import Entry
from fslib.datasets import with_fingerprint
from fslib.errors import InputError
from fslib.grader import Course
from tests.server.helpers import (
    STUDENTS,
    add_challenge,
    configure,
    files_of,
    graded_zip,
    noisy,
    words,
    zip_of,
    zipped,
)

A, B, C = STUDENTS
LABELS = "1\n-1\n" * 1000


@pytest.fixture
def selecting(site):
    """The project also asks for at most three features of EVEN."""
    rubric = "[homework.project.selection.even]\nmax_features = 3\n"
    configure(site, "[homework.project.entry.even]", rubric + "[homework.project.entry.even]")
    return site


def with_selection(course, text):
    return zip_of(files_of(noisy(course, 0.2)) | {"even.select": text})


@pytest.mark.parametrize(
    ("files", "advice"),
    [
        ({"raer_test.resu": LABELS}, "begin with raer, .* as in rare_test.resu"),
        ({"arcene_test.resu": LABELS}, "entry of another homework"),
        ({"rare_test.txt": LABELS}, "rare_test.txt would not be read .* to rare_test.resu"),
        ({"out/Rare valid.csv": LABELS}, "Rename it to rare_valid.resu"),
        ({"even_features.txt": "1\n"}, "Rename it to even.feat"),
        ({"rare_test.resu": LABELS[25:], "rare_test.conf": "1\n" * 2000}, "in the .resu file"),
    ],
)
def test_no_file_that_was_meant_to_count_is_ignored(site, files, advice):
    with pytest.raises(InputError, match=advice):
        site.submit(A, "project", zip_of({"even_test.resu": LABELS} | files))
    assert site.uploads_left(A, "project") == 5


def test_a_name_with_one_meaning_is_read_and_other_kinds_of_file_do_no_harm(site):
    others = ["README.txt", "poster.pdf", "project.ipynb", "__MACOSX/._even_test.resu", ".DS_Store"]
    files = {"even_test.resu": LABELS, "even_feat.txt": "1\n2\n"} | dict.fromkeys(others, "text")
    assert site.submit(A, "project", zip_of(files)).answers["even"].n_features == 2


@pytest.mark.parametrize(
    ("source", "named"), [("replica", "practice data"), ("course", "another course")]
)
def test_an_entry_for_other_data_is_told_what_to_do(course, first, source, named):
    task = with_fingerprint(replace(course.task("even"), source=source), "0123456789abcdef")
    page = words(first.upload(zipped(Entry().add_predictions(task, test=task.y_test))))
    assert named in page and "Put the 'data' folder that came with this homework beside" in page


def test_the_tick_stays_and_each_receipt_says_which_entry_is_final(site, course, first):
    def receipt(page):
        return re.search(r'role="(?:status|alert)">(.*?)</section>', page.text, re.DOTALL)[1]

    assert "marked no entry final" in receipt(first.upload(noisy(course, 0.3)))
    assert "Entry 2 is your final" in receipt(first.upload(noisy(course, 0.2), final="on"))
    assert "not final. Entry 2 is your final" in receipt(first.upload(noisy(course, 0.1)))
    for fields in ({"final": "on"}, {}):
        page = first.upload(b"1\n-1\n", "even_test.resu", **fields)
        assert page.request.method == "GET"  # so Back and Reload send nothing again
        assert "is not a zip file" in receipt(page) and "Entry 2 is your final" in receipt(page)
        assert ('name="final" checked' in page.text) == bool(fields)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1\n2\n3\n4\n", "lists 4 features, but at most 3"),
        ("1\n21\n", "line 2: .* numbered from 1 to 20"),
        ("2\n2\n", "line 2: .* twice"),
        ("0\n1\n", "counts from 1"),
        ("", "is empty"),
    ],
)
def test_a_faulty_selection_is_refused(selecting, course, text, cause):
    with pytest.raises(InputError, match=rf"even\.select.*{cause}"):
        selecting.submit(A, "project", with_selection(course, text))


def test_a_selection_is_scored_and_shown_only_after_the_closing(
    selecting, course, first, second, instructor, monkeypatch
):
    trained, score, go_on = [], Course.score_selection, threading.Event()

    def slowly(*arguments):
        trained.append(go_on.wait(60))
        return score(*arguments)

    monkeypatch.setattr(Course, "score_selection", slowly)
    page = words(first.upload(noisy(course, 0.2), final="on"))
    assert "Entry 1 has no selection for EVEN, and earns nothing there" in page
    page = words(first.upload(with_selection(course, "1\n20\n"), final="on"))
    assert "Entry 2 has a selection for EVEN" in page and "Scored after the closing" in page
    second.upload(with_selection(course, "19\n20\n"))
    assert "lacks what entry 2 has" in words(first.upload(noisy(course, 0.1), final="on"))
    assert first.api("/leaderboard").json["selections"] == {} and not trained

    instructor.post("/project/state", state="closed")  # the request does not wait for the training
    assert "It is being scored" in words(first.get("/"))
    go_on.set()
    selecting.close("project")
    # Feature 1 is the label itself, and features 11 to 20 are constant probes.
    rows = selecting.board("project", "even").selections["even"].rows
    assert [(row.place, row.ber, row.probe_fraction) for row in rows] == [(1, 0, 0.5), (2, 0.5, 1)]
    assert re.search(r"EVEN selection 0.00% .* Place 1 of 2 .* Probes 50%", words(first.get("/")))
    assert "Selections: EVEN" in (selecting.course.root / "leaderboards/project.html").read_text()
    assert len(trained) == 2
    assert list(Entry.read(io.BytesIO(graded_zip(selecting, A))).selected) == ["even"]


def test_a_homework_with_only_a_selection_is_a_challenge(site, course, first):
    add_challenge(site, "hw7", "[homework.hw7.selection.rare]\nmax_features = 2")
    content = zipped(Entry().select(course.task("rare"), np.array([0, 1])))
    assert site.submit(A, "hw7", content, final=True).selections == {"rare": 2}
    assert "no ranks yet" in first.get("/hw7/leaderboard").text
    site.close("hw7")
    assert "RARE selection 0.00%" in words(first.get("/hw7"))
    assert "(you)" in first.get("/hw7/leaderboard").text


def test_what_counts_follows_a_change_of_the_rubric(site, course, first):
    first.upload(with_selection(course, "1\n2\n3\n"), final="on")
    assert "selection for" not in words(first.get("/"))
    rubric = "[homework.project.selection.even]\nmax_features = 3\n"
    configure(site, "[homework.project.entry.even]", rubric + "[homework.project.entry.even]")
    assert "Entry 1 has a selection for EVEN" in words(first.get("/"))
    configure(site, "max_features = 3", "max_features = 2")
    assert "Entry 1 has no selection for EVEN, and earns nothing" in words(first.get("/"))
