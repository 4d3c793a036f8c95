"""The commands, against a real server on loopback."""

import csv
import json
import re
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
import requests

from fslib.cli import main
from fslib.errors import InputError
from fslib.grader import Course
from fslib.server import Site, submit
from fslib.server._client import website_address
from fslib.server._storage._accounts import INSTRUCTOR
from fslib.server._web._server import create_server, listen
from tests.grader.helpers import edit_settings
from tests.server.helpers import (
    STUDENTS,
    add_challenge,
    configure,
    graded_zip,
    noisy,
    serving,
    set_clock,
    set_rubric,
)

A, B, C = STUDENTS


def read_tokens(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["id"]: row["token"] for row in csv.DictReader(file)}


@contextmanager
def running(site):
    """Serve in a thread, and give the address."""
    with listen("127.0.0.1", 0) as listener:
        server = create_server(site, listener)
        thread = threading.Thread(target=server.run, daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.task_dispatcher.shutdown()
            server.trigger.pull_trigger(lambda: server.asyncore.close_all(server._map))
            thread.join()


def test_tokens_are_issued_once_and_can_be_replaced(site, capsys):
    def tokens(*options):
        status = main(["course", "tokens", "--course", str(site.course.root), *options])
        return status, "".join(capsys.readouterr())

    secret, owner = site.course.secret, site.accounts.by_token
    own = re.search(r"shown only now: (\S+)", tokens()[1])[1]
    old = read_tokens(secret / "tokens.csv")
    assert [owner(token) for token in (own, *old.values())] == [INSTRUCTOR, *STUDENTS]
    assert (secret / "tokens.csv").stat().st_mode & 0o077 == 0
    assert tokens()[1].startswith("Every student has a token")
    for options, cause in (
        (["--reissue", A, "nobody"], "'nobody' is not the id"),
        (["--all", "-o", str(secret / "tokens.csv")], "would be lost"),
        (["--all", "-o", str(secret / "no" / "t.csv")], "No such file"),
    ):
        status, printed = tokens(*options)
        assert status == 2 and cause in printed and owner(old[A]) == A
    tokens("--reissue", A.upper())
    new = read_tokens(secret / "tokens-2.csv")
    assert [owner(token) for token in (old[A], new[A], old[B])] == ["", A, B]
    (site.course.root / "roster.csv").write_text(f"id,name\n{A},\nlate,=É+1\n", encoding="utf-8")
    tokens()
    assert list(read_tokens(secret / "tokens-3.csv")) == ["late"]
    assert "'=É+1" in (secret / "tokens-3.csv").read_text(encoding="utf-8")
    tokens("--instructor")
    assert owner(own) == ""


@pytest.mark.parametrize("terminal", [False, True])
def test_serve_gives_tokens_only_to_a_terminal_or_a_named_file(site, capsys, monkeypatch, terminal):
    def serve(*options):
        assert main(["course", "serve", "--course", str(site.course.root), *options]) == 0
        return re.findall(r"\b\w{5}(?:-\w{5}){4}\b", "".join(capsys.readouterr()))

    monkeypatch.setattr("fslib.server.serve", lambda *_, on_ready: on_ready("http://127.0.0.1"))
    monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
    assert [site.accounts.by_token(token) for token in serve()] == [INSTRUCTOR] * terminal
    assert not list(site.course.root.rglob("tokens*")) and site.without_token() == list(STUDENTS)
    file = site.course.root.parent / "asked.csv"
    assert serve("--tokens", str(file)) == []
    assert list(map(site.accounts.by_token, read_tokens(file).values())) == list(STUDENTS)


def test_submit_close_and_reopen(site, course, tmp_path, capsys, monkeypatch):
    def run(*words):
        return main([str(word) for word in words]), "".join(capsys.readouterr())

    (entry := tmp_path / "entrée.zip").write_bytes(noisy(course, 0.0))
    (other := tmp_path / "other.zip").write_bytes(noisy(course, 0.1))
    (bad := tmp_path / "bad.zip").write_text("text")
    here = ("--course", site.course.root)
    for name in ("FSLIB_URL", "FSLIB_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    with running(site) as url:
        assert "address is needed" in run("submit", entry)[1]
        assert "token is needed" in run("submit", entry, "--url", url)[1]
        monkeypatch.setenv("FSLIB_URL", f"{url}/project/entries")
        monkeypatch.setenv("FSLIB_TOKEN", site.accounts.issue(A))
        status, printed = run("submit", entry)
        assert status == 0 and "EVEN  BER 0.0%, 4 features (20%)" in printed
        receipt = json.loads(run("submit", entry, "--final", "--json")[1])
        assert (receipt["name"], receipt["final"], receipt["uploads_left"]) == (entry.name, True, 4)
        for words, cause in (
            ([bad], "bad.zip is not a zip"),
            ([tmp_path], "is a folder"),
            ([entry, "--token", "wrong"], "not valid"),
            ([entry, "--homework", "hw0"], "Released: project"),
            ([entry, "--url", f"{url}/elsewhere"], "did not answer as a challenge website"),
        ):
            status, printed = run("submit", *words)
            assert status == 2 and cause in printed
        assert "Cannot listen" in run("course", "serve", *here, "--port", url.split(":")[-1])[1]
        assert re.search(rf"1 +{A} +\w+ \w+ +0.00%", run("course", "close", "project", *here)[1])
        page = (site.course.root / "leaderboards" / "project.html").read_text(encoding="utf-8")
        assert site.members[A].alias in page and A not in page
        assert "project is closed" in run("submit", other)[1]
        assert "only with an extension" in run("course", "reopen", "project", *here)[1]
        assert "are fixed" in run("submit", other)[1]
        run("course", "reopen", "project", "--everyone", *here)
        assert "It is not final: entry 1 is your final entry." in run("submit", other)[1]


def test_an_entry_for_a_homework_that_is_over_does_not_go_to_the_next(site, course, tmp_path):
    add_challenge(site, "hw6", "[homework.hw6]\ndue = 2020-01-01\n[homework.hw6.entry.even]")
    (old := tmp_path / "hw6-entry.zip").write_bytes(noisy(course, 0.2, names=["even"]))
    (whole := tmp_path / "entry.zip").write_bytes(noisy(course, 0.1))
    token = site.accounts.issue(A)
    with running(site) as url:
        with pytest.raises(InputError, match=r"hw6 \(over\), project \(open\)"):
            submit(old, url, token, final=True)
        assert submit(whole, url, token, final=True)["homework"] == "project"
        with pytest.raises(InputError, match="lacks what entry 1 has: predictions for RARE"):
            submit(old, url, token, homework="project", final=True)
    assert len(site.receipts(A, "project")) == 1 and graded_zip(site, A) == whole.read_bytes()


def test_after_the_deadline_submit_gives_no_false_advice(site, course, tmp_path, capsys):
    (entry := tmp_path / "entry.zip").write_bytes(noisy(course, 0.2))
    site.submit(A, "project", entry.read_bytes())
    set_rubric(site, "due = 2020-01-01")
    with running(site) as url:
        assert main(["submit", str(entry), "--url", url, "--token", site.accounts.issue(A)]) == 0
    printed = capsys.readouterr().out
    assert "deadline for project has passed" in printed
    assert "--final" not in printed and "Uploads left" not in printed


def test_close_names_a_running_extension_and_asks(site, capsys, monkeypatch):
    set_rubric(site, f"due = 2026-03-01\nextensions = {{ {B} = 3 }}")
    set_clock(monkeypatch, "2026-03-02T12:00+00:00")
    close = ["course", "close", "project", "--course", str(site.course.root)]
    assert main(close) == 2 and f"the extension of {B} runs" in capsys.readouterr().err
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    for reply, closed in (("", False), ("y", True)):
        monkeypatch.setattr("builtins.input", lambda _, reply=reply: reply)
        assert (main(close) == 0) == site.is_closed("project") == closed


def test_a_file_of_40_mb_gets_a_page_that_explains(site):
    with running(site) as url, requests.Session() as browser:
        browser.trust_env = False
        csrf = re.search(r'name="csrf" value="(\w+)"', browser.get(url).text)[1]
        browser.post(url, {"csrf": csrf, "token": site.accounts.issue(A)})
        page = browser.post(f"{url}/project/entries", files={"entry": bytes(40 * 10**6)})
    assert page.ok and "larger than 5 MB" in page.text and "tick it again" in page.text


@pytest.mark.parametrize(
    ("url", "cause"),
    [("http://example.invalid", "not encrypted"), ("example.invalid", "not an address")],
)
def test_a_token_is_not_sent_in_the_clear(url, cause):
    with pytest.raises(InputError, match=cause):
        website_address(url)  # only reads the text


def test_behind_a_proxy_links_and_the_cookie_follow_the_public_address(site):
    configure(site, "upload_mb = 5", 'url = "https://example.invalid/challenge/"')
    with running(site) as url, requests.Session() as session:
        session.trust_env = False
        home = session.get(f"{url}/challenge/")
        moved = session.get(f"{url}/challenge/project/entries", allow_redirects=False)
    assert 'action="/challenge/"' in home.text
    assert {"Secure", "Path=/challenge"} <= set(home.headers["Set-Cookie"].split("; "))
    assert moved.headers["Location"] == "/challenge/?next=/project/entries"


@pytest.mark.slow
def test_an_accepted_entry_survives_a_kill(folder, course, tmp_path):
    edit_settings(Course(folder), "uploads_per_day = 5", "uploads_per_day = 8")
    jobs = [(STUDENTS[n % 3], tmp_path / f"{n}.zip") for n in range(15)]
    for seed, (_, path) in enumerate(jobs):
        path.write_bytes(noisy(course, 0.2, seed))
    accepted = {}
    with serving(folder, "--tokens", tmp_path / "tokens.csv") as (process, url, _):
        tokens = read_tokens(tmp_path / "tokens.csv")

        def send(job):
            if process.poll() is None:
                accepted[job] = submit(job[1], url, tokens[job[0]], final=True)["number"]
            if len(accepted) >= 5:
                process.kill()

        with ThreadPoolExecutor(4) as pool:
            for job in jobs:
                pool.submit(send, job)
    assert 5 <= len(accepted) < len(jobs)
    finals = {s: graded_zip(Site(folder), s) for s in STUDENTS}
    with serving(folder) as (_, url, _):
        again = {job: submit(job[1], url, tokens[job[0]]) for job in jobs}
    assert all(again[job]["repeated"] and again[job]["number"] == n for job, n in accepted.items())
    marked = {s: path.read_bytes() for s, path in jobs if again[s, path]["final"]}
    assert {s: content for s, content in finals.items() if content} == marked != {}
    site = Site(folder)
    for (student, path), receipt in again.items():
        assert site.download(student, "project", receipt["number"]) == path.read_bytes()
    assert [len(site.receipts(student, "project")) for student in STUDENTS] == [5, 5, 5]


def test_replacing_every_token_asks_first(site, monkeypatch):
    token = site.accounts.issue(A)
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr("builtins.input", lambda _: "n")
    command = ["course", "tokens", "--all", "--course", str(site.course.root)]
    assert main(command) == 2 and site.accounts.by_token(token) == A
    assert main([*command, "--yes"]) == 0 and not site.accounts.by_token(token)
