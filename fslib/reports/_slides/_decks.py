"""Write the decks, the files that they share, and a page that lists them."""

import html
import os
import re
from collections.abc import Iterable
from pathlib import Path

import jinja2
from markupsafe import Markup

from fslib._core.files import write_bytes, write_text
from fslib._core.pages import environment, markdown, package_templates
from fslib.errors import InputError
from fslib.reports._slides._notebook import read_cells
from fslib.reports._slides._outline import outline

_TEMPLATES = package_templates("fslib.reports._slides")
_STATIC = _TEMPLATES.with_name("static")
#: Every page that is written here starts with this mark, and then its title.
_MARK = re.compile(rb'<meta name="generator" content="fslib slides">\s*<title>(.*?)</title>')


def make_slides(
    notebooks: Iterable[str | os.PathLike[str]], folder: str | os.PathLike[str]
) -> list[Path]:
    """Write a deck of slides for each notebook, and ``index.html``, which lists the decks.

    The figures come from the notebooks' saved outputs, so nothing is run. The decks use reveal.js,
    which is copied into the folder, and they need no network.

    Parameters
    ----------
    notebooks : iterable of paths
        For the whole course, ``fslib.exercises.lecture_notebooks().values()``.
    folder : path
        It is created if need be. Earlier decks of the same notebooks are replaced.

    Returns
    -------
    list of Path
        The decks, which have the names of their notebooks.

    Raises
    ------
    InputError
        If a notebook cannot be read, or if a page that is not a deck would be replaced. Nothing
        is written in these cases.

    Notes
    -----
    This is what the parts of a notebook become on the slides.

    A heading
        The title of the slides that follow. If its text gives no other slide, its first sentences
        are shown as a list.
    A list of short lines under ``"slide"`` in a Markdown cell's metadata
        Those lines in large type, with the cell's formula or table or the figure beside it if there
        is room. Without such lines, a whole sentence in bold is used.
    A displayed formula, a table or a list
        A slide, with the words that lead to it. A long list or table goes on to the next slide, and
        a long item is cut after its first sentences.
    A saved figure
        A slide. A first line ``# Figure: …`` in its cell gives the caption. A figure that is higher
        than the screen is cut in two if it is blank across its middle.
    A paragraph that starts with **Your guess.**, and its folds
        A question with choices. The right choice is the one whose reply starts with "Yes" or "That
        is right".
    An exercise
        A slide if it is short and on paper, and otherwise a line in the list at the end.
    Code
        A slide only if it is short, prints something, and stands in a section without figures or
        formulas.
    A cell with the tag ``no-slide``
        Nothing but the notes.
    """
    folder, pages = Path(folder), environment(_TEMPLATES)
    pages.filters["inline"] = _inline
    index, decks = folder / "index.html", {}
    for notebook in map(Path, notebooks):
        deck = folder / f"{notebook.stem}.html"
        if deck in decks or deck == index:
            raise InputError(
                f"{notebook}: another page is called {deck.name}. Rename the notebook."
            )
        decks[deck] = _render(pages, notebook)
    for page in (*decks, index):
        if page.exists() and _title(page) is None:
            raise InputError(
                f"{page} exists, and fslib slides did not write it. Choose another folder."
            )
    for source in filter(Path.is_file, _STATIC.rglob("*")):
        write_bytes(folder / "fslib-slides" / source.relative_to(_STATIC), source.read_bytes())
    for deck, text in decks.items():
        write_text(deck, text)
    found = sorted(folder.glob("*.html"), key=lambda page: (page.name[0].isdigit(), page.name))
    titles = {page.name: _title(page) for page in found if page != index and page.is_file()}
    write_text(index, pages.get_template("index.html").render(titles=titles))
    return list(decks)


def _render(pages: jinja2.Environment, notebook: Path) -> str:
    slides = outline(read_cells(notebook), notebook.stem)
    return pages.get_template("deck.html").render(slides=slides)


def _title(page: Path) -> str | None:
    """Return the title of a page that was written here, and ``None`` for any other file."""
    with page.open("rb") as file:
        mark = _MARK.search(file.read(4096))
    return html.unescape(mark[1].decode(errors="replace")) if mark else None


def _inline(text: str) -> Markup:
    """Render one line of Markdown, such as "1. Genes", as words and not as a list or paragraph."""
    page = str(markdown("x " + " ".join(text.split())))
    return Markup(page.removeprefix("<p>x").removesuffix("</p>").strip())
