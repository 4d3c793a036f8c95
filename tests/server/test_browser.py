"""The website in Chromium, on a desktop and on a phone. Pictures are left in ``tmp_path``."""

import io
import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from fslib.challenge import Entry
from fslib.datasets import load, with_fingerprint
from fslib.server import Site
from tests.helpers import chromium
from tests.server.helpers import (
    STUDENTS,
    configure,
    files_of,
    graded_zip,
    noisy,
    serving,
    set_rubric,
    small_course,
    zip_of,
    zipped,
)

pytestmark = pytest.mark.release
SIZES = {"desktop": {"width": 1200, "height": 800}, "phone": {"width": 360, "height": 740}}
NAMES = ("dexter", "dorothea")
SELECTION = "[homework.project.selection.dexter]\nmax_features = 3\n"


def a_site(folder, students):
    site = Site(small_course(folder, students, 500, NAMES, n_valid=200).root)
    first = "[homework.project.entry.dexter]"
    configure(site, first, SELECTION + first)
    configure(site, "uploads_per_day = 5", "uploads_per_day = 20")
    configure(site, "attempts_per_minute = 10", "attempts_per_minute = 200")
    return site


def entry_files(site, error, seed, features=range(230, 260), selection="1\n500\n"):
    content = noisy(site.course, error, seed, NAMES, features)
    return files_of(content) | {"dexter.select": selection}


class Person:
    """Somebody who has signed in, and who uses the keyboard."""

    def __init__(self, browser, url, token, pictures, size="desktop"):
        self.page, self.pictures, self.faults = browser.new_page(viewport=SIZES[size]), pictures, []
        page, self.size = self.page, size
        page.set_default_timeout(120_000)
        page.route(lambda to: not to.startswith(url), lambda r: (self.faults.append(r), r.abort()))
        page.on("console", lambda m: "Content Security" in m.text and self.faults.append(m.text))
        page.goto(f"{url}/project")
        page.get_by_label("Your token").fill(token)
        self.press("button", "Sign in")

    def look(self, name, sizes=SIZES):
        for size in sizes:
            self.page.set_viewport_size(SIZES[size])
            self.page.screenshot(path=self.pictures / f"{name}-{size}.png", full_page=True)
            for box in self.page.locator("html, .scroll").all():
                if box.evaluate("box => box.scrollWidth > box.clientWidth"):
                    self.faults.append(f"{name} is too wide for a {size}")
        self.page.set_viewport_size(SIZES[self.size])

    def press(self, role, name):
        """Reach a control with Tab alone, and use it."""
        has_focus = self.page.get_by_role(role, name=name).and_(self.page.locator(":focus"))
        for _ in range(40):
            self.page.keyboard.press("Tab")
            if has_focus.count():
                break
        else:
            pytest.fail(f"Tab does not reach {name}")
        with self.page.expect_navigation():
            self.page.keyboard.press("Enter")

    def upload(self, content, name="entry.zip"):
        """Return the words of the answer."""
        (file := self.pictures / name).write_bytes(content)
        self.page.get_by_label("Zip file").set_input_files(file)
        self.page.get_by_label("Zip file").focus()
        self.press("button", "Upload")
        answer = self.page.locator("[role=alert], [role=status]")
        assert answer.bounding_box()["y"] < SIZES[self.size]["height"] / 2
        return answer.inner_text()


@pytest.mark.parametrize("size", SIZES)
def test_a_student_recovers_from_each_wrong_upload(tmp_path, size):
    """Each remedy takes the names and numbers that it needs from the page's words."""
    site = a_site(tmp_path / "course", STUDENTS)

    def renamed(files, old, new):
        return {name.replace(old, new): text for name, text in files.items()}

    def for_other_data(source):
        def wrong(_):
            task = with_fingerprint(replace(site.course.task("dexter"), source=source), "0123abcd")
            return zipped(Entry().add_predictions(task, test=task.y_test))

        def mend(said, _):
            folder = site.course.release("project") / re.search("Put the '(.*?)' folder", said)[1]
            entry = Entry()
            for task in (load(name, source="course", folder=folder) for name in NAMES):
                outputs = task.X_test[:, 0].copy()
                outputs[: len(source)] *= -1  # so that the two cases give two entries
                entry.add_predictions(task, test=outputs)
            return files_of(zipped(entry)) | {"dexter.select": "1\n"}

        return wrong, mend

    def cut_short(files):
        lines = files["dexter_test.resu"].splitlines(keepends=True)
        conf = {"dexter_test.conf": "1\n" * len(lines)}
        return zip_of(files | conf | {"dexter_test.resu": "".join(lines[:-10])})

    def lengthen(said, files):
        assert "missing lines in the .resu file" in said
        name = re.search(r"(\S+\.resu) has 1990 lines", said)[1]
        needed = int(re.search(rf"{name}: ([\d,]+) lines", said)[1].replace(",", ""))
        assert files[name].count("\n") == needed
        return files

    def zip_what_is_listed(said, files):
        return {name: files[name] for name in re.findall(r"^(\S+\.\w+): .* lines", said, re.M)}

    def rename_data_set(said, files):
        old, new = re.search(r"begin with (\w+), so that they begin with (\w+)", said).groups()
        return renamed(misspelt(files), old, new)

    def misspelt(files):
        sets = {n: text for n, text in files.items() if n != "fslib.json"}
        return renamed(sets, "dorothea", "dorotea")

    def rename_file(said, files):
        old = re.search(r"(\S+) would not be read", said)[1]
        new = re.search(r"to (\S+) if it lists the features", said)[1]
        return renamed(renamed(files, "dexter.feat", "dexter_features.txt"), old, new)

    def shorten(said, files):
        name, most = re.search(r"(\S+) lists 4 features, but at most (\d+)", said).groups()
        return files | {name: "".join(f"{n + 1}\n" for n in range(int(most)))}

    data = np.random.default_rng(0).bytes(40 * 10**6)
    cases = {
        "practice-data": for_other_data("replica"),
        "other-course": for_other_data("course"),
        "short": (cut_short, lengthen),
        "submission-csv": (lambda _: zip_of({"submission.csv": "1\n"}), zip_what_is_listed),
        "bare-resu": (lambda files: files["dexter_test.resu"].encode(), zip_what_is_listed),
        "misspelt": (lambda files: zip_of(misspelt(files)), rename_data_set),
        "features": (
            lambda f: zip_of(renamed(f, "dexter.feat", "dexter_features.txt")),
            rename_file,
        ),
        "selection": (lambda files: zip_of(files | {"dexter.select": "1\n2\n3\n4\n"}), shorten),
        "40-mb": (lambda _: data, zip_what_is_listed),
    }
    with chromium() as browser, serving(site.course.root) as (_, url, _):
        student = Person(browser, url, site.accounts.issue(STUDENTS[0]), tmp_path, size)
        page = student.page
        for number, (case, (wrong, mend)) in enumerate(cases.items(), start=1):
            files = entry_files(site, 0.2, number)
            page.get_by_label("Also mark it final").check()
            name = "dexter_test.resu" if case == "bare-resu" else "entry.zip"
            said = student.upload(wrong(files), name)
            assert said.startswith("Not accepted"), case
            student.look(case, [size])
            if "tick it again" in said:
                page.get_by_label("Also mark it final").check()
            said = student.upload(content := zip_of(mend(said, files)))
            assert f"Entry {number} is saved" in said and "has no" not in said, case
            assert f"Entry {number} is your final entry" in said
            assert graded_zip(site, STUDENTS[0]) == content
            page.go_back()
            assert page.get_by_role("alert").inner_text().startswith("Not accepted")
            page.go_forward()

        files = entry_files(site, 0.01, 50)
        said = student.upload(zip_of({"dexter_test.resu": files["dexter_test.resu"]}))
        assert "no predictions for DOROTHEA" in said and "put everything into one zip" in said
        student.look("incomplete", [size])
        assert "has no" not in student.upload(zip_of(files))
        said = student.upload(zip_of(renamed(files, "dexter.feat", "dexter_feat.txt")))
        assert said.count("30 features") == 2  # that name has one meaning, so the file is read
    assert not student.faults


def test_a_challenge_from_the_first_upload_to_the_final_ranks(tmp_path):
    students = [f"student-{n:03}" for n in range(1, 29)]
    site, rng = a_site(tmp_path / "course", students), np.random.default_rng(0)
    course, today = site.course, datetime.now(UTC).date()
    baseline = Entry.read(io.BytesIO(noisy(course, 0.13, 99, NAMES, range(300))))
    baseline.write(course.scale_entry("project", "baseline"))
    for name, old in zip(NAMES, ("0.25", "0.3"), strict=True):
        configure(site, f"baseline = {old}", f"baseline = {course.score(baseline, name).ber:.5f}")
    for seed, student in enumerate(students[1:]):
        used = rng.choice(500, int(500 ** rng.uniform(0.3, 1)), replace=False)
        error = rng.uniform(0.05, 0.17) if seed else 0.5
        content = zip_of(entry_files(site, error, seed, used, f"{1 + 10 * seed}\n"))
        site.submit(student, "project", content, final=seed > 2)

    with chromium() as browser, serving(course.root) as (_, url, _):
        student = Person(browser, url, site.accounts.issue(students[0]), tmp_path, "phone")
        page = student.page
        for error in (0.2, 0.08, 0.41):
            said = student.upload(zip_of(entry_files(site, error, 50)))
        assert "No clear gain" in said
        student.look("entries")
        student.press("link", "Leaderboard")
        place = page.locator("#standing").bounding_box()
        assert place["y"] + place["height"] < SIZES["phone"]["height"]
        assert page.locator(".plot .dot").count() == 29 and "Probes" not in page.content()
        page.locator(".plot .own .dot").click()
        page.mouse.move(0, 0)
        assert page.locator(".plot .own .tapped").is_visible()
        student.look("leaderboard")
        student.press("link", "Your entries")
        student.press("button", re.compile("Mark final.*entry 2"))

        set_rubric(site, f"due = {today - timedelta(2)}\nextensions = {{ gone = 1 }}")
        page.reload()
        student.press("button", re.compile("Unmark"))
        student.look("ask-withdraw")
        student.press("link", "No, change nothing")
        student.look("late", ["phone"])

        teacher = Person(browser, url, site.issue_instructor_token(), tmp_path)
        desk = teacher.page
        desk.locator("#extended").select_option(students[4])
        desk.get_by_label("New deadline").fill(f"{today + timedelta(2)}T17:00")
        teacher.press("button", "Save the extension")
        teacher.look("class")
        desk.locator("#student").select_option(students[1])
        teacher.press("button", "Issue a new token")
        teacher.press("button", "Yes, issue")
        desk.reload()
        assert site.accounts.by_token(desk.locator("#issued").inner_text()) == students[1]
        teacher.press("button", "Close the challenge")
        assert students[4] in desk.locator("form [role=alert]").inner_text()
        teacher.look("ask-close")
        teacher.press("button", "Yes, close it anyway")
        desk.get_by_role("heading", name="Final ranks").wait_for()

        site.close("project")  # wait for the selections
        student.press("link", "Leaderboard")
        student.press("link", "DEXTER")
        score = course.score(Entry.read(io.BytesIO(graded_zip(site, students[0]))), "dexter")
        row = page.locator("#you").inner_text()
        assert f"{score.ber:.2%}" in row and f"{score.auc:.3f}" in row and "33%" in row
        student.look("final-ranks")
        student.press("link", "Your entries")
        page.emulate_media(color_scheme="dark")
        student.look("final-result")
    assert not student.faults + teacher.faults
    assert graded_zip(site, students[0]) == zip_of(entry_files(site, 0.08, 50))
