import re
import shutil
from pathlib import Path

import pytest

from fslib.grader import export, results
from fslib.grader._marking._result import Case
from fslib.grader._publishing import publish
from fslib.server import Site
from tests.grader.helpers import add_settings, edit_settings
from tests.grader.outputs.conftest import mark_by_hand

OLD_TEMPLATE = Path(__file__).with_name("feedback-format-1.html.j2")


def page(course, student):
    html = course.feedback("hw1", student).read_text(encoding="utf-8")
    return html.partition("</style>")[2]


def published(course, student, unfinished="zero", found=None):
    publish(course, "hw1", found or results(course, "hw1"), unfinished)
    return page(course, student)


def total(html):
    found = re.search(r'class="total">([\d.]+)', html)
    return found and float(found[1])


@pytest.fixture(params=["ours", "of format 1"])
def any_template(course, request):
    if request.param != "ours":
        (course.root / "templates").mkdir()
        shutil.copy(OLD_TEMPLATE, course.root / "templates" / "feedback.html.j2")


def test_an_unfinished_grade_is_given_out_only_on_request(course, any_template):
    waiting = published(course, "007", None)
    assert "1 written answer is not marked yet" in waiting
    assert "16" not in waiting and "test-square" not in waiting
    provisional = published(course, "007", "provisional")
    assert total(provisional) == 16 and provisional.count("Provisional.") == 1
    zero = published(course, "007", "zero")
    assert total(zero) == 16 and "Provisional" not in zero and "counts as 0" in zero
    assert total(published(course, "s04", None)) == 0  # a blank answer needs no marker


def test_the_setting_chooses_too(course):
    course = add_settings(course, '[grading]\nunfinished = "provisional"')
    assert "Provisional." in published(course, "007", None)


def test_an_export_brings_the_pages_up_to_date(course):
    mark_by_hand(course, 2.5, comment="**Good**: $H_{ii} \\le 1$ <script>alert(1)</script>")
    export(course, "hw1")
    html = page(course, "007")
    assert total(html) == 18.5
    assert "<strong>Good</strong>" in html and "<msub>" in html and "<script" not in html
    (course.submitted("hw1", "007") / "util.py").write_text("x = 1", encoding="utf-8")
    export(course, "hw1")
    assert total(page(course, "007")) is None and "has changed" in page(course, "007")


def test_extra_credit_on_an_unmarked_answer_counts(course):
    mark_by_hand(course, None, extra=1.5)
    assert total(published(course, "007", "provisional")) == 17.5


def secrets_shown(course):
    found = results(course, "hw1")
    found[1]["test-square"].cases[1].message = "Expected 49, not -1."
    html = published(course, "s02", found=found)
    assert total(html) == (9 if "Test BER" in html else 1.5)  # the entry's points wait with it
    shown = {"Expected 49" in html, f"{found[1].entries['toy'].ber:.2%}" in html, "AUC" in html}
    assert len(shown) == 1
    return shown.pop()


def test_expected_values_and_the_ber_wait_for_the_last_extension(course, any_template):
    assert secrets_shown(course)
    course = edit_settings(course, "17:00:00", "17:00:00\nextensions.s05 = 2999-01-01")
    assert not secrets_shown(course)
    assert "2999-01-01" in (course.root / "overview" / "hw1.html").read_text(encoding="utf-8")


def test_they_also_wait_until_the_challenge_is_closed(course):
    site = Site(course.root)
    assert not secrets_shown(course)
    site.close("hw1")
    assert secrets_shown(course)


def test_a_shared_reason_is_said_once_with_the_students_line(course):
    found, where = results(course, "hw1"), "line 2 of your cell: return x <b> 2"
    found[0]["test-square"].cases = [
        Case(f"case {n}", 1, True, False, "`y` is not defined.", "error", where) for n in range(7)
    ]
    html = published(course, "007", found=found)
    assert html.count("<code>y</code> is not defined") == html.count("return x &lt;b&gt; 2") == 1
    assert all(f"case {n}" in html for n in range(7))
