"""The Python examples of the README and the manual, and the names and links in their text."""

import os
import pkgutil
import re
from pathlib import Path

import pytest

from scripts.tutorials.walk import TUTORIALS

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TEXT = {page: page.read_text(encoding="utf-8") for page in PAGES}
EXAMPLES = {
    page: re.findall(r"^```(python|py)\n(.*?)^```", TEXT[page], re.M | re.S) for page in PAGES
}


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.stem)


@pytest.mark.slow
@each([page for page in PAGES if EXAMPLES[page] and page.stem not in TUTORIALS])
def test_the_examples_run_in_order(page, tmp_path, monkeypatch):
    """A block marked ``py`` starts a cluster, and is left to the release tests."""
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__example__"}
    for language, code in EXAMPLES[page]:
        if language == "python":
            exec(compile(code, page.name, "exec"), names)


@pytest.mark.release
@each([page for page in PAGES if "py" in dict(EXAMPLES[page])])
def test_the_examples_with_a_cluster_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(code for _, code in EXAMPLES[page]), {"__name__": "__example__"})


@each(PAGES)
def test_names_exist_and_are_public(page):
    for name in re.findall(r"`(fslib(?:\.\w+)+)", TEXT[page]):
        if name != "fslib.json":
            assert "._" not in name
            pkgutil.resolve_name(name)


@each(PAGES)
def test_links_lead_somewhere(page):
    prose = re.sub(r"^```.*?^```|`[^`\n]*`", "", TEXT[page], flags=re.M | re.S)
    for link, _, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(#([^)]+))?\)", prose):
        if link in ("api/commands.md", "api/settings.md") and page.stem != "README":
            continue  # the site generates these
        folder = ROOT if link.startswith("lectures/") else page.parent
        target = Path(os.path.normpath(folder / link)) if link else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.+)", TEXT[target].lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_every_page_is_in_the_readme_and_the_contents():
    contents = TEXT[ROOT / "docs" / "index.md"].splitlines()
    for page in PAGES[1:]:
        if page.stem != "index":
            assert page.stem in contents
            assert f"(docs/{page.name})" in TEXT[PAGES[0]]
