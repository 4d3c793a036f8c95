"""The website over HTTP: who gets in, what they see, and what is refused."""

import re
import time

import pytest

from fslib.server._storage._accounts import SESSION_SECONDS
from tests.server.helpers import (
    API,
    STUDENTS,
    Visitor,
    add_challenge,
    configure,
    graded_zip,
    noisy,
    words,
    zip_of,
)

A, B, C = STUDENTS


def one_file(name, text):
    return zip_of({name: text})


def routes(app, method):
    for rule in app.url_map.iter_rules():
        if method in rule.methods:
            yield rule.rule.replace("<homework>", "project").replace("<int:number>", "1")


def test_a_student_uploads_chooses_and_sees_the_final_ranks(site, course, first, instructor):
    page = first.upload(noisy(course, 0.0)).text
    assert all(text in page for text in ("Entry 1 is saved", "0.0%", "4 features (20%)", "4 of 5"))
    assert "Best stays 0.0%" in first.upload(noisy(course, 0.2)).text
    assert "it is entry 1" in first.upload(noisy(course, 0.0)).text
    assert "Entry 1 is your final" in first.post("/project/final", number=1).text
    assert graded_zip(site, A) == noisy(course, 0.0)
    assert "no entry final" in first.post("/project/final", withdraw=1).text
    assert "Entry 2 is your final" in first.upload(noisy(course, 0.2), final="on").text
    for path in ("/project/entries", "/project/leaderboard"):
        assert not re.search("AUC|Probes", first.get(path).text)
    assert instructor.post("/project/state").status_code == 400
    assert "Final ranks" in instructor.post("/project/state", state="closed").text
    for path in ("/project/entries", "/project/leaderboard"):
        assert re.search("AUC.*Probes", first.get(path).text, re.DOTALL)
    assert "project is closed" in first.upload(noisy(course, 0.1)).text
    assert first.api("/entries", noisy(course, 0.1)).status_code == 409
    assert "Reopen" in instructor.get("/").text


def test_every_route_needs_a_token(site, course, app, first):
    first.upload(noisy(course, 0.2))
    stranger = Visitor(app)
    for method in ("GET", "POST"):
        for path in set(routes(app, method)) - {"/"}:
            response = stranger.client.open(path, method=method, data={"csrf": stranger.csrf})
            expected = (401, "") if path.startswith("/api") else (303, "/")
            assert (response.status_code, (response.location or "").split("?")[0]) == expected, path
    for token in ("", "wrong", "é"):
        assert "That token is not valid" in stranger.post("/", token=token).text
    assert first.client.get(f"{API}/entries").status_code == 401  # a cookie is no token


def test_nobody_sees_anothers_entries_or_name(course, app, first, second):
    content = noisy(course, 0.2)
    first.upload(content, "private-name.zip")
    assert first.get("/project/entries/1.zip").data == content
    assert second.get("/project/entries/1.zip").status_code == 404
    assert second.post("/project/final", number=1).status_code == 404
    for path in routes(app, "GET"):
        headers = {"Authorization": f"Bearer {second.token}"}
        text = second.client.get(path, headers=headers).text
        assert "private-name" not in text and A not in text, path
    for path in ("/secret/seed", "/static/site.css", f"/project/entries/{10**30}.zip"):
        assert second.get(path).status_code == 404


def test_only_the_instructor_manages_and_only_students_upload(site, course, first, instructor):
    assert first.get("/project/class").status_code == 403
    assert first.post("/project/state", state="closed").status_code == 403
    for path in ("/project/class", "/project/extension"):
        assert first.post(path, student=B).status_code == 403
    assert not site.is_closed("project")
    assert instructor.api("/entries", noisy(course, 0.2)).status_code == 403


def test_every_form_is_protected(site, app, first, second, instructor):
    for path in routes(app, "POST"):
        if not path.startswith("/api"):
            visitor = instructor if path.endswith(("state", "class", "extension")) else first
            visitor = Visitor(app) if path == "/" else visitor
            for csrf, origin in (("é", "none"), (second.csrf, "none"), (visitor.csrf, "same-site")):
                data, headers = {"csrf": csrf, "state": "closed"}, {"Sec-Fetch-Site": origin}
                response = visitor.client.post(path, data=data, headers=headers)
                assert (response.status_code, "out of date" in response.text) == (403, True), path
    assert not site.is_closed("project")


def test_tokens_and_sessions_are_stored_hashed(site, app, first):
    cookie = first.client.get_cookie(app.config["COOKIE"])
    assert (cookie.http_only, cookie.same_site) == (True, "Lax")
    stored = (site.course.secret / "website.db").read_bytes()
    for secret in (first.token, first.token.replace("-", ""), cookie.value):
        assert secret.encode() not in stored
    assert "Your entries" in Visitor(app, f" “{first.token.upper()}”\n").get("/").text


@pytest.mark.parametrize("end", ["sign out", "reissue", "expiry", "dropped"])
def test_a_session_ends(site, app, first, instructor, monkeypatch, end):
    name = app.config["COOKIE"]
    kept = first.client.get_cookie(name).value
    if end == "sign out":
        first.post("/sign-out")
    elif end == "reissue":
        page = instructor.post("/project/class", student=A).text
        assert site.accounts.by_token(re.search(r'"issued">(.*?)<', page)[1]) == A
    elif end == "expiry":
        later = time.time() + SESSION_SECONDS + 1
        monkeypatch.setattr(time, "time", lambda: later)
    else:
        (site.course.root / "roster.csv").write_text(f"id\n{B}\n")
    first.client.set_cookie(name, kept)
    assert "Your token" in first.get("/project/entries").text
    assert first.api("/entries").status_code == (401 if end in ("reissue", "dropped") else 200)


def test_a_bad_entry_gets_its_cause_and_uses_no_quota(site, first):
    configure(site, "attempts_per_minute = 10", "attempts_per_minute = 99")
    for content, cause in (
        (b"", "mine.zip is not a zip file"),
        (one_file("notes.txt", ""), "mine.zip has no file like"),
        (one_file("even_test.resu", "1\n-1\n"), "has 2 lines of predictions"),
        (one_file("even_test.resu", "1\nmaybe\n"), "line 2: 'maybe' is not one number"),
        (one_file("even_train.resu", "1\n" * 20), "no predictions for the test examples"),
        (one_file("arcene_test.resu", "1\n"), "for ARCENE, but project asks for EVEN, RARE"),
        (one_file("even_test.resu", "1\n" * 11_000_000), "unpacks to more than"),
    ):
        page, reply = (
            first.upload(content, "mine.zip"),
            first.api("/entries?name=mine.zip", content),
        )
        assert reply.status_code == 400
        for text in (words(page), reply.json["error"]):
            assert cause in text and re.search(r"rare_test\.resu:? \(?2,000 lines", text)
    assert "Choose a zip" in first.post("/project/entries").text
    assert site.uploads_left(A, "project") == 5


def test_size_is_limited(site, app, first):
    configure(site, "upload_mb = 5", "upload_mb = 0.01")
    for size in (11_000, 100_000):
        page, reply = first.upload(bytes(size), final="on"), first.api("/entries", bytes(size))
        assert "larger than 0.01 MB" in page.text and 'name="final" checked' in page.text
        assert (reply.status_code, "larger than 0.01 MB" in reply.text) == (413, True)
    assert Visitor(app).post("/", token="x" * 100_000).status_code == 413


def test_rate_is_limited_for_each_student(first, second, monkeypatch):
    replies = [first.api("/entries", b"") for _ in range(10)]  # signing in was the first
    assert [reply.status_code for reply in replies] == [400] * 9 + [429]
    assert 0 < int(replies[-1].headers["Retry-After"]) <= 60
    assert first.upload(b"").status_code == 429
    assert first.get("/").status_code == 200
    assert second.api("/entries", b"").status_code == 400
    later = time.monotonic() + 60
    monkeypatch.setattr(time, "monotonic", lambda: later)
    assert first.api("/entries", b"").status_code == 400


def test_text_stays_text(site, course, first, instructor):
    markup = "<img src=x onerror=alert(1)>"
    (site.course.root / "roster.csv").write_text(f"id,name\n{A},{markup}\n")
    for response in (
        first.upload(noisy(course, 0.2), f"{markup}.zip"),
        first.upload(one_file("even_test.resu", f"1\n{markup}\n")),
        first.get(f"/{markup}/entries"),
        instructor.get("/project/class"),
    ):
        assert "<img" not in response.text and "&lt;img" in response.text
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]


def test_a_failed_write_shows_no_detail_and_changes_nothing(site, course, first, monkeypatch):
    def fail(*_):
        raise OSError(f"{site.course.root} is full")

    with monkeypatch.context() as patch:
        patch.setattr("fslib.server._rules._choosing.keep_choice", fail)
        reply = first.api("/entries?final=true", noisy(course, 0.2))
    assert reply.status_code == 500 and str(site.course.root) not in reply.text
    assert (site.receipts(A, "project"), graded_zip(site, A)) == ([], None)
    assert first.api("/entries?final=true", noisy(course, 0.2)).json["number"] == 1
    assert graded_zip(site, A) == noisy(course, 0.2)


def test_several_challenges_are_listed_and_kept_apart(site, course, first):
    add_challenge(site, "second", "[homework.second.entry.even]")
    first.upload(noisy(course, 0.2))
    assert all(
        f'href="/{name}/leaderboard"' in first.get("/").text for name in ("project", "second")
    )
    assert "Nobody has uploaded" in first.get("/second/leaderboard").text
    assert "5 of 5" in first.get("/second/entries").text


def test_a_link_is_followed_after_signing_in(site, app):
    token = site.accounts.issue(A)
    for link, reached in (
        ("/project/leaderboard?dataset=rare", "/project/leaderboard?dataset=rare"),
        ("/project", "/project/entries?"),
        ("/project/", "/project/entries?"),
    ):
        visitor = Visitor(app)
        wanted = re.search(r'name="next" value="(.*?)"', visitor.get(link).text)[1]
        again = visitor.post("/", token="mistyped", next=wanted).text
        assert f'name="next" value="{wanted}"' in again
        assert visitor.post("/", token=token, next=wanted).request.full_path == reached
    for elsewhere in ("//example.invalid", "https://example.invalid", "/\\example.invalid"):
        assert visitor.client.get("/", query_string={"next": elsewhere}).location == "/"


def test_a_second_tab_can_sign_in_too(site, app):
    visitor, token = Visitor(app), site.accounts.issue(A)
    second_tab = visitor.csrf
    visitor.post("/", token=token)
    assert "Your entries" in visitor.post("/", token=token, csrf=second_tab).text
    other = site.accounts.issue(B)
    assert "already signed in" in visitor.post("/", token=other, csrf=second_tab).text
    assert f"You are {site.members[B].alias}" in visitor.post("/", token=other).text


def test_forms_of_an_expired_session_lead_to_the_sign_in_page(site, course, first, monkeypatch):
    later = time.time() + SESSION_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    page = first.post("/sign-out")
    assert page.status_code == 200 and "Your token" in page.text
    assert "nothing was uploaded" in first.upload(noisy(course, 0.2)).text
    assert site.receipts(A, "project") == []
