import re
from xml.etree import ElementTree

import pytest
from PIL import Image

from fslib.challenge import Journal
from fslib.cli import main
from fslib.reports import _poster_page, make_poster
from fslib.reports._poster_text import read_text
from tests.challenge.helpers import top, toy

TEXT = """# It costs $5 or $x_{
student-007

## Method
One **bold** line
goes on, 2 * 3 * 4.

- an item
![My figure](my figure.png)
"""


@pytest.fixture
def journal(tmp_path):
    journal = Journal(tmp_path / "journal.jsonl")
    journal.run(toy(), top(2), name="$two_{$")
    Image.new("RGB", (40, 20)).save(tmp_path / "my figure.png")
    return journal


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_text_is_parsed(journal, tmp_path, encoding):
    (tmp_path / "poster.md").write_text(TEXT, encoding=encoding, newline="\r\n")
    text = read_text(tmp_path / "poster.md")
    assert (text.title, text.author) == ("It costs $5 or $x_{", "student-007")
    assert [block[:2] for block in text.blocks] == [
        ("heading", "Method"),
        ("paragraph", "One bold line goes on, 2 * 3 * 4."),
        ("item", "• an item"),
        ("picture", "My figure"),
    ]


def test_the_poster_is_a1_and_holds_text_results_and_pipelines(journal, tmp_path, monkeypatch):
    written, write = [], _poster_page.Page.text

    def watch(page, x, y, text, *more, **options):
        written.append(text)
        write(page, x, y, text, *more, **options)

    monkeypatch.setattr(_poster_page.Page, "text", watch)
    (tmp_path / "poster.md").write_text(TEXT, encoding="utf-8")
    raw = make_poster(journal, tmp_path / "p.pdf", text=tmp_path / "poster.md").read_bytes()
    size = re.search(rb"/MediaBox \[ 0 0 (\S+) (\S+)", raw).groups()
    assert [round(float(points) / 72 * 25.4) for points in size] == [594, 841]
    assert {"It costs $5 or $x_{", "TOY (replica)", f"{journal[1].cv_ber:.1%}"} < set(written)
    assert "Rank(n_features_to_select=2) → SVC(shrinkage=1)" in written


def test_a_poster_for_the_web_is_a1_and_holds_its_picture(journal, tmp_path):
    (tmp_path / "poster.md").write_text(TEXT, encoding="utf-8")
    root = ElementTree.parse(make_poster(journal, tmp_path / "p.svg", text=tmp_path / "poster.md"))
    size = [float(root.getroot().get(side).removesuffix("pt")) for side in ("width", "height")]
    assert [round(points / 72 * 25.4) for points in size] == [594, 841]
    assert "data:image/png" in root.find(".//{*}image").get("{http://www.w3.org/1999/xlink}href")


def test_the_command_starts_the_text(journal, tmp_path):
    assert main(["poster", str(journal.path)]) == 0
    assert (tmp_path / "poster.pdf").read_bytes().startswith(b"%PDF")
    assert "## What I found" in (tmp_path / "poster.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("## A\n" + "word " * 5000, "does not fit"),
        ("## A\n\n![x](absent.png)", "line 3: there is no picture"),
        ("![x](journal.jsonl)", "must be a PNG or JPEG"),
        ("| a | b |\n| --- | ---: |\n| 1 | 2 |", "line 1: a poster cannot show a table"),
    ],
    ids=["long", "absent", "no picture", "table"],
)
def test_faults_are_named(journal, tmp_path, capsys, text, message):
    (tmp_path / "poster.md").write_text(text)
    assert main(["poster", str(journal.path)]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "poster.pdf").exists()


def test_other_ways_to_write_markdown(tmp_path):
    (tmp_path / "f.png").touch()
    (tmp_path / "poster.md").write_text(
        "Zoe\u0308 in C#\n===\nstudent-007\n\nMethod\n---\n"
        "#1 is _best_, ***by far***, at n_features_."
        '\n\n---\n1) one\n2) two\n```python\nRank(5)\n```\n![Plot](f.png "hover")\n',
        encoding="utf-8",
    )
    text = read_text(tmp_path / "poster.md")
    assert (text.title, text.author) == ("Zoë in C#", "student-007")
    assert [block[:2] for block in text.blocks] == [
        ("heading", "Method"),
        ("paragraph", "#1 is best, by far, at n_features_."),
        ("item", "1) one"),
        ("item", "2) two"),
        ("paragraph", "Rank(5)"),
        ("picture", "Plot"),
    ]


def test_comments_bullets_links_and_another_code_page(tmp_path):
    text = "# T\n<!-- a\n\nb -->\nDvořák\n## A\n<!-- c -->\nSee [it](https://a.org).\n• x\n  - y\n"
    (tmp_path / "poster.md").write_text(text, encoding="cp1250")
    with pytest.warns(UserWarning, match="Line 5 then has 'Dvoøák'"):
        read_text(tmp_path / "poster.md")
    poster = read_text(tmp_path / "poster.md", "cp1250")
    assert poster.author == "Dvořák"
    assert [b.text for b in poster.blocks] == ["A", "See it (https://a.org).", "• x", "• y"]
