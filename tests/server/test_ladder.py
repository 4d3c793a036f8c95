"""Tuning an entry to the answers gains little, and nothing else answers in the Ladder's place."""

import io
import shutil
from functools import partial

import numpy as np
import pytest

from fslib.challenge import Entry
from fslib.server import Site, create_app
from fslib.server._challenge._ladder import answer
from tests.server.helpers import STUDENTS, Visitor, configure, noisy, small_course, words, zipped

A, B, C = STUDENTS
UPLOADS = 150  # a month of the default quota


def honest_start(truth, rng):
    """A model that is right on 70% of the examples, and knows that it guesses on the others."""
    unsure = rng.permutation(len(truth))[: 3 * len(truth) // 10]
    guess = truth.copy()
    guess[unsure] = rng.choice([-1, 1], len(unsure))
    return guess, unsure


def climb(ask, guess, unsure, rng, flips):
    """Flip some guesses, and keep them if the answer falls."""
    best = ask(guess)
    for _ in range(UPLOADS - 1):
        trial = guess.copy()
        trial[rng.choice(unsure, flips, replace=False)] *= -1
        if (told := ask(trial)) < best:
            guess, best = trial, told
    return guess


def boost(ask, guess, unsure, rng):
    """Guess afresh each time, and let the trials vote by how good their answers were."""
    trials = np.tile(guess, (UPLOADS, 1))
    trials[:, unsure] = rng.choice([-1, 1], (UPLOADS, len(unsure)))
    told = np.array([ask(trial) for trial in trials])
    votes = (told.mean() - told) @ trials[:, unsure]
    guess = guess.copy()
    guess[unsure] = np.where(votes > 0, 1, -1)
    return guess


def simulated_gain(strategy, seed, *, ladder):
    rng, truth = np.random.default_rng(seed), np.tile([1, -1], 1000)
    best = None

    def public(guess):
        return np.mean(guess[:500] != truth[:500])

    def ask(guess):
        nonlocal best
        told, improved = answer(public(guess), best, [250, 250], ladder=ladder)
        best = told if improved else best
        return told

    start, unsure = honest_start(truth, rng)
    return public(start) - public(strategy(ask, start, unsure, rng))


def test_the_best_strategy_gains_far_less_with_the_ladder():
    strategies = {f"flip {n}": partial(climb, flips=n) for n in (2, 8, 30, 100, 300)}
    gains = {
        ladder: {
            name: np.mean([simulated_gain(strategy, seed, ladder=ladder) for seed in range(20)])
            for name, strategy in (strategies | {"boost": boost}).items()
        }
        for ladder in (False, True)
    }
    for name, gain in gains[False].items():
        print(f"{name}: gains {gain:.2%} without the Ladder, {gains[True][name]:.2%} with it")
    assert max(gains[True].values()) < max(gains[False].values()) / 2


@pytest.mark.slow
def test_hill_climbing_on_the_website_gains_far_less_with_the_ladder(site, course):
    configure(site, "uploads_per_day = 5", f"uploads_per_day = {UPLOADS}")
    task, rows = course.task("even"), course.test_rows("even", "website")

    def gain(student):
        def ask(guess):
            content = zipped(Entry().add_predictions(task, test=guess))
            return site.submit(student, "project", content).answers["even"].ber

        start, unsure = honest_start(task.y_test, rng := np.random.default_rng(0))
        end = climb(ask, start, unsure, rng, flips=8)
        return np.mean((start != task.y_test)[rows]) - np.mean((end != task.y_test)[rows])

    with_ladder = gain(A)
    configure(site, "ladder = true", "ladder = false")
    without = gain(B)
    print(f"On the website: gains {without:.2%} without the Ladder, {with_ladder:.2%} with it")
    assert without > 0.03
    assert with_ladder < without / 4


def test_a_real_improvement_is_shown(site, course):
    entries = [noisy(course, error, seed) for seed, error in enumerate((0.3, 0.4, 0.1))]
    one, two, three = (site.submit(A, "project", entry).answers["even"] for entry in entries)
    assert (one.improved, two.improved, three.improved) == (True, False, True)
    assert three.ber < two.ber == one.ber
    assert site.board("project", "even").rows[0].ber == three.ber


def test_no_page_or_json_tells_apart_entries_that_took_no_step(site, course, tmp_path, monkeypatch):
    monkeypatch.setattr("time.time", lambda: 1.8e9)
    task = course.task("even")
    start, _ = honest_start(task.y_test, np.random.default_rng(0))
    site.submit(A, "project", zipped(Entry().add_predictions(task, test=start)))
    site.submit(B, "project", noisy(course, 0.13))
    token = site.accounts.issue(A)
    better = start.copy()
    better[np.flatnonzero((start != task.y_test) & course.test_rows("even", "website"))[:6]] *= -1

    def everything_seen(guess, name):
        copy = Site(shutil.copytree(site.course.root, tmp_path / name))
        visitor = Visitor(create_app(copy), token)
        receipt = visitor.api("/entries", zipped(Entry().add_predictions(task, test=guess)))
        boards = ["/leaderboard", "/leaderboard?dataset=even"]
        seen = [receipt, *(visitor.api(path) for path in ["/entries", *boards])]
        seen += [visitor.get(f"/project{path}") for path in ["/entries?entry=2", *boards]]
        assert all(response.status_code < 300 for response in seen)
        own = (receipt.json["sha256"], visitor.csrf)
        return [response.text.replace(own[0], "").replace(own[1], "") for response in seen]

    slightly_better = everything_seen(better, "better")
    assert slightly_better == everything_seen(-task.y_test, "all wrong")
    assert slightly_better != everything_seen(task.y_test, "all right")


def test_the_error_bar_does_not_tell_which_class_erred(site, course):
    task, rows = course.task("even"), course.test_rows("even", "website")
    for student, mistakes in ((A, {1: 100}), (B, {1: 50, -1: 50})):
        guess = task.y_test.copy()
        for label, count in mistakes.items():
            guess[np.flatnonzero((task.y_test == label) & rows)[:count]] *= -1
        site.submit(student, "project", zipped(Entry().add_predictions(task, test=guess)))
    one, other = site.board("project", "even").rows
    assert (one.ber, one.error_bar) == (other.ber, other.error_bar)


def test_without_the_ladder_earlier_entries_show_their_own_ber(site, course):
    entries = [noisy(course, 0.03), noisy(course, 0.41)]
    for content in entries:
        site.submit(A, "project", content)
    good, bad = (course.score(Entry.read(io.BytesIO(c)), "even", "website").ber for c in entries)
    for old, new, shown in (("true", "false", bad), ("false", "true", good)):
        configure(site, f"ladder = {old}", f"ladder = {new}")
        assert site.receipts(A, "project")[1].answers["even"].ber == pytest.approx(shown, abs=5e-4)
        (row,) = site.board("project", "even").rows
        assert (row.ber, row.borrowed) == (pytest.approx(shown, abs=5e-4), new == "true")


def test_a_far_worse_final_entry_is_not_passed_off_as_the_best(tmp_path):
    course = small_course(tmp_path / "course", n_valid=100)
    site = Site(course.root)
    student = Visitor(create_app(site), site.accounts.issue(A))
    student.upload(noisy(course, 0.03))
    page = words(student.upload(noisy(course, 0.4), final="on"))
    assert "or far worse" in page
    assert "Validation BER 40.0%" in page  # 20 of 50 in each class of EVEN
    board = words(student.get("/project/leaderboard"))
    assert "if entry 2, your final entry, is as good as" in board and "may be far worse" in board
    student.post("/project/final", number=1)
    assert "far worse" not in words(student.get("/project/leaderboard"))


def test_the_open_board_ranks_one_entry_and_not_the_best_of_each_data_set(site, course, first):
    site.submit(B, "project", noisy(course, 0.2))
    for name in ("even", "rare"):
        page = words(first.upload(noisy(course, 0.0, names=[name])))
    assert "Entry 2 has no predictions for EVEN. Your other entries do not fill the gap" in page
    for _ in ("open", "closed"):
        last = site.board("project").rows[-1]
        assert (last.alias, last.place, last.ber) == (site.members[A].alias, 2, 0.25)
        assert "Place 2 of 2" in words(first.get("/project/leaderboard"))
        site.close("project")
