"""Sphinx settings. The site builds offline, and shows its formulas offline too."""

import re
import shutil
import sys
from pathlib import Path

from docutils import nodes

import fslib
from fslib.exercises import lecture_notebooks
from fslib.reports import make_slides

DOCS = Path(__file__).parent
sys.path.insert(0, str(DOCS))

project = "fslib"
release = fslib.__version__
copyright = "the fslib developers"
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx-mathjax-offline"]
exclude_patterns = ["_build", "_reference"]
html_theme = "furo"
html_title = "fslib: feature selection and causal discovery"
html_static_path = []
default_role = "py:obj"
autodoc_typehints = "none"
autodoc_member_order = "bysource"
autodoc_default_options = {
    "members": True,
}
napoleon_use_ivar = True
strip_signature_backslash = True  # or `order_` would show as `order`
myst_enable_extensions = ["deflist", "dollarmath"]
myst_heading_anchors = 3

nb_execution_mode = "off"  # a lecture's saved outputs come from the real data, and are kept
nb_merge_streams = True
nb_code_prompt_show = "Show the code that draws this"
nb_code_prompt_hide = "Hide the code"
nb_ipywidgets_js = {}


def gather(app):
    """Copy the lectures beside the pages, and write the pages of the reference."""
    from _reference import commands, packages, settings

    for name in ("lectures", "api"):
        shutil.rmtree(DOCS / name, ignore_errors=True)
        (DOCS / name).mkdir()
    for path in lecture_notebooks().values():
        shutil.copy2(path, DOCS / "lectures")
    pages = {"commands.md": commands.page(), "settings.md": settings.page()}
    for name, text in [*pages.items(), *packages.pages()]:
        (DOCS / "api" / name).write_text(text, encoding="utf-8")


def keep_bars(app, what, name, item, options, lines):
    """Show the bars of an absolute value, which reStructuredText would read as a substitution."""
    for i, line in enumerate(lines):
        if ".plain" in name and not line.startswith((">>>", "...", " ")):
            lines[i] = re.sub(r"`+[^`]*`+|\|", lambda m: r"\|" if m[0] == "|" else m[0], line)


def drop_foreign_links(app, what, name, item, options, lines):
    """Keep the words of a link in an inherited docstring, whose target is on another site."""
    lines[:] = [re.sub(r":(?:ref|term):`([^`<]+?)\s*(?:<[^`]*>)?`", r"\1", line) for line in lines]


def join_names(app, what, name, item, options, lines):
    """Keep attributes that share a description together; Sphinx reads a first word as a type."""
    for i, line in enumerate(lines):
        if field := re.match(r"\s*:(?:ivar|vartype) [^:]+:", line):
            lines[i] = field[0].replace(", ", ",") + line[field.end() :]


def skip_routing(app, what, name, item, skip, options):
    """Leave out the methods that scikit-learn adds to every estimator for routing metadata."""
    return True if re.fullmatch(r"set_\w+_request|get_metadata_routing", name) else None


def link_deck(app, doctree):
    """Put a link to its slides below the title of each lecture."""
    folder, _, name = app.env.docname.partition("/")
    if folder == "lectures" and (section := doctree.next_node(nodes.section)):
        link = nodes.reference(text="Open this lecture as slides", refuri=f"../decks/{name}.html")
        section.insert(1, nodes.paragraph("", "", link))


def write_decks(app, error):
    if error is None and app.builder.format == "html":
        make_slides(lecture_notebooks().values(), Path(app.outdir, "decks"))


def setup(app):
    app.connect("builder-inited", gather)
    app.connect("autodoc-process-docstring", keep_bars, priority=400)  # before Napoleon
    app.connect("autodoc-process-docstring", drop_foreign_links)
    app.connect("autodoc-process-docstring", join_names, priority=600)  # after Napoleon
    app.connect("autodoc-skip-member", skip_routing)
    app.connect("doctree-read", link_deck)
    app.connect("build-finished", write_decks)
