"""The rules: scores, quota, deadlines, final entries and closing."""

import io
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

from fslib.challenge import Entry
from fslib.errors import InputError
from fslib.grader import WEBSITE_FORMAT, Course, grade
from fslib.metrics import mcnemar
from fslib.server import Site
from fslib.server._ranking._board import Row, ranked
from fslib.server._ranking._ties import mcnemar_z
from fslib.server._storage._aliases import new_alias
from tests.grader.helpers import edit_settings
from tests.server.helpers import STUDENTS, configure, noisy, set_clock, zipped

A, B, C = STUDENTS


def test_answers_are_on_the_public_part_and_final_ranks_on_the_rest(site, course):
    content = noisy(course, 0.2)
    entry, receipt = Entry.read(io.BytesIO(content)), site.submit(A, "project", content)
    (before,) = site.board("project").rows
    assert (before.auc, before.probe_fraction) == (None, None)
    site.close("project")
    for name, answer in receipt.answers.items():
        assert answer.ber == round(course.score(entry, name, "website").ber, 3)
        assert (answer.n_features, answer.feature_fraction) == (4, 0.2)
        (row,), score = site.board("project", name).rows, course.score(entry, name, "graded")
        assert (row.ber, row.error_bar, row.auc) == (score.ber, score.error_bar, score.auc)
        assert row.probe_fraction == 0.25


def test_the_final_entry_reaches_the_gradebook(site, course):
    site.submit(A, "project", noisy(course, 0.0))
    site.submit(A, "project", noisy(course, 0.5), final=True)
    site.mark_final(A, "project", 1)
    site.submit(B, "project", noisy(course, 0.0), final=True)
    site.mark_final(B, "project", None)
    site.submit(B, "project", noisy(course, 0.4))
    site.close("project")
    results = {result.student: result for result in grade(Course(site.course.root), "project")}
    assert (results[A].total, results[A].entry_source) == (20, "website")
    assert results[B].status == "missing"
    assert [round(row.ber, 1) for row in site.board("project").rows] == [0, 0.4]  # B's latest


def test_a_closed_challenge_changes_only_by_reopening(site, course):
    site.submit(A, "project", noisy(course, 0.2), final=True)
    site.close("project")
    site.close("project")
    for change in (
        lambda: site.submit(A, "project", noisy(course, 0.1)),
        lambda: site.mark_final(A, "project", None),
    ):
        with pytest.raises(InputError, match="closed"):
            change()
    site.reopen("project", everyone=True)
    assert site.board("project").rows[0].auc is None
    site.submit(A, "project", noisy(course, 0.0), final=True)
    site.close("project")
    assert site.board("project").rows[0].ber == 0


def test_the_quota_ends_at_the_courses_midnight(site, course, monkeypatch):
    configure(site, 'timezone = "UTC"', 'timezone = "Europe/Zurich"')
    set_clock(monkeypatch, "2026-03-01T23:30+01:00")
    with pytest.raises(InputError, match="not a zip"):
        site.submit(A, "project", b"text")
    for seed in range(5):
        site.submit(A, "project", noisy(course, 0.2, seed))
    with pytest.raises(InputError, match="today's uploads") as refusal:
        site.submit(A, "project", noisy(course, 0.2, 5))
    assert refusal.value.retry_after == 1801
    again = site.submit(A, "project", noisy(course, 0.2, 1), final=True)
    assert (again.number, again.repeated, again.final) == (2, True, True)
    assert site.uploads_left(B, "project") == 5
    set_clock(monkeypatch, "2026-03-02T00:00+01:00")
    assert site.uploads_left(A, "project") == 5


def test_uploads_at_once_cannot_exceed_the_quota(site, course):
    sites, contents = [site, Site(site.course.root)], [noisy(course, 0.2, n) for n in range(10)]
    with ThreadPoolExecutor(10) as pool:
        jobs = [pool.submit(sites[n % 2].submit, A, "project", contents[n]) for n in range(10)]
    assert sorted(job.result().number for job in jobs if not job.exception()) == [1, 2, 3, 4, 5]


def test_each_students_deadline_holds(site, course, monkeypatch):
    rules = f"due = 2026-03-01 17:00:00\nextensions = {{ {B} = 2 }}"
    configure(site, 'title = "The project"', rules)
    set_clock(monkeypatch, "2026-03-01T16:59+00:00")
    site.submit(A, "project", noisy(course, 0.2))
    site.submit(A, "project", noisy(course, 0.1), final=True)
    set_clock(monkeypatch, "2026-03-01T17:01+00:00")
    for change in (
        lambda: site.submit(A, "project", noisy(course, 0.0)),
        lambda: site.submit(A, "project", noisy(course, 0.2), final=True),
        lambda: site.mark_final(A, "project", 1),
    ):
        with pytest.raises(InputError, match="deadline"):
            change()
    site.submit(B, "project", noisy(course, 0.0), final=True)
    site.mark_final(A, "project", None)
    assert site.course.submitters("project") == [B]


def test_a_missing_data_set_counts_as_chance(site, course):
    assert site.submit(A, "project", noisy(course, 0.0, names=["even"])).missing == ["rare"]
    for _ in ("open", "closed"):
        (row,) = site.board("project").rows
        assert (row.ber, row.missing) == (0.25, 1)
        assert site.board("project", "rare").rows == []
        site.close("project")


def test_the_baseline_is_the_one_that_grades_use(site, course):
    entry = Entry.read(io.BytesIO(noisy(course, 0.2)))
    entry.write(site.course.scale_entry("project", "baseline"))
    measured = f"baseline = {course.score(entry, 'even').ber:.5f}"
    configure(site, "baseline = 0.25", measured)
    baseline = site.board("project", "even").baseline
    assert baseline.ber == round(course.score(entry, "even", "website").ber, 3)
    assert (baseline.feature_fraction, baseline.probe_fraction) == (0.2, None)
    configure(site, measured, "baseline = 0.125")
    for _ in ("open", "closed"):
        assert site.board("project", "even").baseline == Row("Baseline", 0.125)
        site.close("project")


def test_ties_are_mcnemars(site, course):
    data, task = site.challenge("project").sets["even"], course.task("even")
    rows = course.test_rows("even")
    entries = [Entry.read(io.BytesIO(noisy(course, 0.2, seed))) for seed in (1, 2)]
    guesses = [entry["even"].labels["test"][rows] for entry in entries]
    losses = [data.losses(data.pack(entry), "graded") for entry in entries]
    assert mcnemar_z(*losses) == pytest.approx(mcnemar(task.y_test[rows], *guesses).z)
    assert losses[0].sum() == pytest.approx(course.score(entries[0], "even").ber)

    def standing(mistakes):  # each has the mistakes of the better ones, so z is the gap's root
        return Row(str(mistakes), mistakes / 100), (np.arange(100) < mistakes) / 100

    found = ranked([standing(n) for n in (14, 10, 30, 13, 17)])
    assert [(row.rank, row.tied) for row in found] == [
        *[(1, True)] * 2,
        *[(3, True)] * 2,
        (5, False),
    ]
    assert [row.place for row in found] == [1, 2, 3, 4, 5]


def test_mistakes_on_the_rare_class_weigh_more_in_a_tie(site, course):
    task = course.task("rare")
    for student, label in ((A, -1), (B, 1)):  # 60 mistakes each: a tie, if only counted
        guess = task.y_test.copy()
        guess[np.flatnonzero((guess == label) & course.test_rows("rare"))[:60]] *= -1
        site.submit(student, "project", zipped(Entry().add_predictions(task, test=guess)))
    site.close("project")
    assert [row.rank for row in site.board("project", "rare").rows] == [1, 2]


def test_changes_to_the_course_are_followed_and_a_faulty_one_is_not(site, course, caplog):
    site.submit(A, "project", noisy(course, 0.2))
    alias = site.members[B].alias
    (site.course.root / "roster.csv").write_text(f"id\n{B}\nstudent-004\n")
    site.refresh()
    assert (list(site.roster), site.members[B].alias) == ([B, "student-004"], alias)
    assert site.board("project").rows == []
    site.course.settings_file.write_text("format = ")
    site.refresh()
    assert "keeps the earlier settings" in caplog.text
    assert site.submit(B, "project", noisy(course, 0.2)).number == 1


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("ladder = true", 'ladder = "no"', "true or false"),
        ("uploads_per_day = 5", "uploads_per_day = 0", "from 1"),
        ("uploads_per_day = 5", "upload_per_day = 5", "Did you mean 'uploads_per_day'"),
        ("upload_mb = 5", "upload_mb = 50", "to 20"),
        ("upload_mb = 5", 'url = "example.edu"', "url must be like"),
    ],
)
def test_a_doubtful_setting_is_refused(folder, old, new, cause):
    with pytest.raises(InputError, match=rf"\[website\].*{cause}"):
        edit_settings(Course(folder), old, new)


def test_a_database_for_other_data_is_refused(site, course):
    site.submit(A, "project", noisy(course, 0.2))
    (site.course.secret / "seed").write_text("ab" * 16)
    with pytest.raises(InputError, match="entries for other"):
        Site(site.course.root)


def test_a_database_that_cannot_be_read_is_left_alone(site):
    path = site.course.secret / "website.db"
    for change, cause in (
        (f"PRAGMA user_version = {WEBSITE_FORMAT + 1}", "Upgrade fslib"),
        ("PRAGMA application_id = 0", "not the database of an fslib website"),
        (None, "damaged"),
    ):
        if change:
            with closing(sqlite3.connect(path)) as db:
                db.execute(change)
        else:
            path.write_bytes(b"Some other file. " * 100)
        before = path.read_bytes()
        with pytest.raises(InputError, match=cause):
            Site(site.course.root)
        assert path.read_bytes() == before


def test_aliases_do_not_run_out():
    taken = set()
    for _ in range(1300):
        taken.add(new_alias(taken))
    assert len(taken) == 1300
