"""Formgrader, in a real browser."""

import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest
from matplotlib.figure import Figure

from fslib.cli import main
from fslib.grader import Course, grade, release, results
from fslib.grader._release._master import dump
from tests.grader.helpers import (
    LIGHT,
    POSTER,
    add_homework,
    answered,
    edit_settings,
    hand_in,
    light_course,
    perfect_entry,
)
from tests.grader.stock import Student, jupyter_environment
from tests.helpers import chromium, free_port, wait_until_listening

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("bubblewrap")]


@contextmanager
def formgrader(course, home):
    """Yield a browser's page, and the address of Formgrader in the course folder."""
    port = free_port()
    options = ["--ip=127.0.0.1", f"--port={port}", "--allow-root", "--IdentityProvider.token=test"]
    command = [sys.executable, "-m", "jupyter_server", *options, "--port-retries=0"]
    offline = "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"
    command += [offline, "--LabApp.extension_manager=readonly"]
    server = subprocess.Popen(command, cwd=course.root, env=jupyter_environment(home))
    address = f"http://127.0.0.1:{port}/"
    try:
        with chromium() as browser:
            wait_until_listening(server, port)
            page = browser.new_page()
            page.set_default_timeout(120_000)
            page.route("**/*", lambda r: r.continue_() if address in r.request.url else r.abort())
            page.goto(f"{address}api/me?token=test")  # logs in; Formgrader's own pages cannot
            yield page, f"{address}formgrader"
    finally:
        server.kill()
        server.wait()


def press(page, address, row, button, outcome="success"):
    """Press a button in a row of one of Formgrader's tables, and return what its dialog says."""
    page.goto(address)
    page.locator("#main-table tr", has_text=row).locator(f"td.{button} a").click()
    dialog = page.locator("#success-modal, #error-modal")
    dialog.wait_for()
    assert dialog.get_attribute("id") == f"{outcome}-modal", dialog.inner_text()
    return dialog.inner_text()


def test_the_buttons_alone_take_a_homework_from_source_to_returned_feedback(tmp_path):
    course = edit_settings(light_course(tmp_path / "course"), "per_day = 0.0", "per_day = 0.2")
    # This answer is right only where the code cannot see the course, that is, in the sandbox.
    hidden = f"import os\nassert not os.path.exists({str(course.secret / 'seed')!r})\n"
    answers = {"spread": hidden + "def spread(x):\n    return max(x) - min(x)"}
    answers["why"] = "It is linear. <img src=x onerror='window.taken = 1'>"
    right = {"light.ipynb": dump(answered(course, answers))}
    partly = {"light.ipynb": dump(answered(course, answers | {"mean": "mean = lambda x: 3"}))}
    on_time, late = "2027-03-01 11:00:00.000000 UTC", "2027-03-01 13:00:00.000000 UTC"
    work = {
        "right": (right, on_time),
        "partly": (partly, on_time),
        "late": (right, late),
        "entry-only": ({}, on_time),
    }

    with formgrader(course, tmp_path) as (page, address):
        page.goto(address)
        page.locator("td.edit a").click()
        page.fill(".modal-duedate", "2027-03-01T12:00")
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.get_by_role("button", name="Save").click()
        press(page, address, "light", "assign")
        press(page, address, "light", "release")

        students = {name: Student(course, tmp_path / name, "light") for name in work}
        (students["entry-only"].folder / "light.ipynb").unlink()
        for name, (files, time) in work.items():
            perfect_entry(course).write(students[name].folder / "entry.zip")
            students[name].submit(files, time)

        press(page, address, "light", "collect")
        before_grading = shutil.copytree(course.root, tmp_path / "copy")
        for name in work:
            press(page, f"{address}/manage_submissions/light", name, "autograde")
        page.screenshot(path=tmp_path / "autograde.png")

        for row in page.request.get(f"{address}/api/submitted_notebooks/light/light").json():
            if row["student"] == "entry-only":
                continue
            page.goto(f"{address}/submissions/{row['id']}/")
            page.wait_for_function("document.getElementById('entry-toy').placeholder == '10'")
            for field, text, saved in (
                ("why", "3", "/grade/"),
                ("why-comment", "Yes.", "/comment/"),
            ):
                with page.expect_response(
                    lambda r, s=saved: s in r.url and r.request.method == "PUT"
                ):
                    page.fill(f"#{field}", text)
                    page.locator(f"#{field}").blur()
            assert page.evaluate("window.taken") is None
        press(page, address, "light", "generate-feedback")
        press(page, address, "light", "release-feedback")
        page.screenshot(path=tmp_path / "feedback.png")

        edit_settings_text(course, "per_day = 0.2", "per_day = 20")
        refusal = press(page, f"{address}/manage_submissions/light", "late", "autograde", "error")
        assert "per_day must be a fraction" in refusal
        edit_settings_text(course, "per_day = 20", "per_day = 0.2")

    ours = {result.student: result for result in results(Course(course.root), "light")}
    totals = {name: result.total for name, result in ours.items()}
    assert totals == {"right": 19, "partly": 15, "late": pytest.approx(15.2), "entry-only": 10}
    for name in ("right", "partly", "late"):
        returned = students[name].feedback()
        assert returned == course.feedback("light", name).read_bytes() and b"Yes." in returned
    assert students["entry-only"].feedback() == course.feedback("light", "entry-only").read_bytes()

    assert main(["course", "grade", "light", "--course", str(before_grading)]) == 0
    for result in results(Course(before_grading), "light"):
        pressed = ours[result.student]
        assert [q.auto for q in result.questions] == [q.auto for q in pressed.questions]
        assert result.late_share == pressed.late_share


def edit_settings_text(course, old, new):
    text = course.settings_file.read_text(encoding="utf-8")
    course.settings_file.write_text(text.replace(old, new), encoding="utf-8")


@pytest.mark.release
def test_formgrader_opens_the_demonstrations_gradebook(demo, tmp_path):
    course = demo[0]
    with formgrader(course, tmp_path) as (page, address):
        page.goto(address.replace("formgrader", "lab"))
        page.get_by_role("menuitem", name="Nbgrader").click()
        page.get_by_role("menuitem", name="Formgrader").first.click()
        frame = page.frame_locator("iframe").first
        frame.get_by_role("link", name="Manual Grading").click()
        frame.locator("a[href$='/gradebook/hw5']").click()
        frame.locator("a[href$='/gradebook/hw5/hw5']").click()
        frame.get_by_text("Submission #1").wait_for()
        listing = page.request.get(f"{address}/api/submitted_notebooks/hw5/hw5").json()
    ours = {r.student: r.earned for r in results(course, "hw5") if r.status != "missing"}
    assert {row["student"]: row["score"] for row in listing} == pytest.approx(ours, abs=0.01)


@pytest.mark.thorough
def test_a_marker_sees_the_guide_and_the_poster_and_is_told_of_another_marker(tmp_path):
    course = add_homework(light_course(tmp_path / "course"), "light", LIGHT + POSTER, rubric="")
    release(course, "light")
    for student in "ab":
        hand_in(course, student, answered(course, {"why": "First."}), perfect_entry(course))
    poster = course.submitted("light", "a") / "My poster.pdf"
    Figure().savefig(poster)
    poster.with_name("notes.html").write_text("<script>go()</script>", encoding="utf-8")
    grade(course, "light")

    def enter(page, field, text):
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.fill(f"#{field}", text)
            page.locator(f"#{field}").blur()

    def why():
        return results(course, "light")[0]["why"]

    with formgrader(course, tmp_path) as (first, address):
        rows = first.request.get(f"{address}/api/submitted_notebooks/light/light").json()
        pages = {row["student"]: f"{address}/submissions/{row['id']}/" for row in rows}
        second = first.context.browser.new_context(storage_state=first.context.storage_state())
        second = second.new_page()
        second.set_default_timeout(120_000)
        second.route(
            "**/*", lambda r: r.continue_() if "//127.0.0.1:" in r.request.url else r.abort()
        )

        def visit(page, student):
            page.goto(pages[student])
            page.wait_for_function("formgrader.grades?.loaded && formgrader.comments?.loaded")

        visit(first, "b")
        assert "poster.pdf was not handed in" in first.inner_text(".nbgrader_cell:has(#poster)")
        visit(first, "a")
        visit(second, "a")
        assert "Because the mean is linear." in first.inner_text(".nbgrader_cell:has(#why)")
        beside = first.locator(".nbgrader_cell:has(#poster)")
        assert "five points for one clear message" in beside.inner_text()
        link = beside.get_by_role("link", name="My poster.pdf").get_attribute("href")
        assert first.request.get(pages["a"] + link).body() == poster.read_bytes()
        download = first.request.get(pages["a"] + "attached/notes.html")
        assert download.headers["content-disposition"] == "attachment"

        first.evaluate("$('#why').val(1).change().val(2).change()")  # quick saves do not conflict
        first.wait_for_function("waiting === 0")
        enter(first, "why", "4")
        enter(first, "why-comment", "Good.")
        assert not first.get_by_role("alert").count()
        second.fill("#why", "3")
        second.locator("li.next a").click()  # the page must stay, or nobody would be told
        assert "Another marker has given this 4" in second.get_by_role("alert").inner_text()
        enter(second, "why-comment", "Weak.")
        assert "Yours was: Weak." in second.inner_text(".fslib-comment")
        assert (why().manual, why().comment, second.input_value("#why")) == (4, "Good.", "4")
        second.screenshot(path=tmp_path / "told.png", full_page=True)
        enter(second, "why", "3")
        assert why().manual == 3

        hand_in(course, "a", answered(course, {"why": "Second."}))
        grade(course, "light")
        enter(first, "poster", "9")
        assert "a new hand-in has been graded" in first.get_by_role("alert").inner_text()
        visit(first, "a")
        assert "earlier version got 3" in first.inner_text(".nbgrader_cell:has(#why)")
        assert first.input_value("#why") == ""
