"""An A1 poster from a journal and the student's own words."""

import os
import textwrap
from pathlib import Path

import matplotlib as mpl
from matplotlib.axes import Axes

from fslib._core.files import atomic_write
from fslib.challenge import Journal, Record
from fslib.errors import InputError
from fslib.plot import COLORS, styled
from fslib.reports._poster_page import HEIGHT, LEADING, WIDTH, Box, Page, wrap
from fslib.reports._poster_text import Block, PosterText, read_text

MAX_SETS = 6
_MARGIN, _TOP, _BOTTOM, _SPLIT = 1.0, 4.4, HEIGHT - 1.3, 10.9
_RIGHT = WIDTH - _MARGIN - _SPLIT


@styled
def make_poster(
    journal: Journal | str | os.PathLike[str],
    output: str | os.PathLike[str] = "poster.pdf",
    *,
    text: str | os.PathLike[str] | None = None,
    encoding: str | None = None,
) -> Path:
    """Write an A1 poster: your text, the results, every experiment and the best pipelines.

    Parameters
    ----------
    journal : Journal or path
    output : path, default="poster.pdf"
        A PDF, a PNG for a preview, or an SVG for a web page.
    text : path, optional
        Markdown: a ``# title``, your name, then ``## headings``, paragraphs, lists and pictures.
    encoding : str, optional
        Such as ``"cp1250"``, if that text is neither Unicode nor Windows-1252.

    Returns
    -------
    Path
        The file written.

    Examples
    --------
    >>> make_poster("journal.jsonl", text="poster.md")  # doctest: +SKIP
    """
    journal, output = journal if isinstance(journal, Journal) else Journal(journal), Path(output)
    if (kind := output.suffix.lower()[1:]) not in ("pdf", "png", "svg"):
        raise InputError(f"{output}: the poster's name must end in .pdf, .png or .svg.")
    if not (best := list(journal.best().values())):
        cause = "has no experiments yet" if journal.path.exists() else "does not exist"
        raise InputError(f"{journal.path} {cause}.")
    if len(best) > MAX_SETS:
        raise InputError(f"{journal.path} has {len(best)} data sets; a poster holds {MAX_SETS}.")
    records = list(journal)
    trials = [
        [r for r in records if (r.data, r.fingerprint) == (b.data, b.fingerprint)] for b in best
    ]
    words, page = PosterText() if text is None else read_text(Path(text), encoding), Page()
    _header(page, words)
    column = Box(_MARGIN, _TOP, _SPLIT - 1.9, _BOTTOM - _TOP)
    if not page.column(words.blocks, column, range(28, 15, -1)):
        raise InputError(f"{text} does not fit. The limit is about 900 words, fewer with pictures.")
    y = _panels(page, best, trials, _table(page, best, trials))
    _pipelines(page, best, y)
    note = "Error bars are one standard error. The best of many cross-validations is optimistic."
    page.text(_MARGIN, _BOTTOM + 0.35, note, 17, color="#555555")
    with mpl.rc_context({"pdf.fonttype": 42}), atomic_write(output) as file:
        page.figure.savefig(file, format=kind, dpi=60 if kind == "png" else 200)
    return output


def _header(page: Page, words: PosterText) -> None:
    width = WIDTH - 2 * _MARGIN
    page.fill(Box(0, 0, WIDTH, _TOP - 0.7), COLORS["blue"])
    for size in range(76, 30, -4):
        lines = wrap(words.title, width, size, bold=True)
        if (height := len(lines) * LEADING * size / 72) <= 1.9:
            break
    else:
        raise InputError(f"The poster's title is too long, at {len(words.title)} characters.")
    y = (_TOP - 0.7 - height - 0.8 * bool(words.author)) / 2
    for line in lines:
        page.text(_MARGIN, y, line, size, color="white", weight="bold")
        y += LEADING * size / 72
    if len(authors := wrap(words.author, width, 30)) > 2:
        raise InputError(
            "The line under the poster's title is for names. Start a ## heading first."
        )
    for line in authors:
        page.text(_MARGIN, y + 0.15, line, 30, color="white")
        y += 0.5


def _heading(page: Page, y: float, text: str) -> float:
    page.text(_SPLIT, y, text, 38, color=COLORS["blue"], weight="bold")
    return y + 0.9


def _label(record: Record) -> str:
    return f"{record.data.upper()[:14]} ({record.source})"


def _table(page: Page, best: list[Record], trials: list[list[Record]]) -> float:
    y = _heading(page, _TOP, "Results, cross-validated")
    rows = [("Data set", "Tried", "First BER", "Best BER", "Features")]
    for record, tried in zip(best, trials, strict=True):
        rate = f"{record.cv_ber:.1%} ± {100 * record.error_bar:.1f}"
        used = f"{record.n_features:,} ({round(100 * record.feature_fraction, 1):g}%)"
        rows.append((_label(record), str(len(tried)), f"{tried[0].cv_ber:.1%}", rate, used))
    for index, row in enumerate(rows):
        if index % 2:
            page.fill(Box(_SPLIT, y - 0.1, _RIGHT, 0.56), "#EAF3F9")
        for x, cell in zip((0.1, 4.5, 6.5, 8.9, _RIGHT - 0.1), row, strict=True):
            options = {"ha": "left" if x < 1 else "right", "weight": "normal" if index else "bold"}
            page.text(_SPLIT + x, y, cell, 21, **options)
        y += 0.56
    return y + 0.5


def _panels(page: Page, best: list[Record], trials: list[list[Record]], y: float) -> float:
    y = _heading(page, y, "Every experiment") + 0.4
    across = min(2, len(best))
    down = -(-len(best) // across)
    width, height = _RIGHT / across, min(7.5, 12.3 / down)
    for index, (record, tried) in enumerate(zip(best, trials, strict=True)):
        left, top = _SPLIT + width * (index % across), y + height * (index // across)
        ax = page.axes(Box(left + 1.15, top, width - 1.45, height - 1.35))
        _experiments(ax, record, tried)
    return y + height * down - 0.1


def _close_together(records: list[Record], gap: float) -> list[list[Record]]:
    """Group the experiments whose numbers would be printed on top of each other."""
    groups: list[list[Record]] = []
    for record in records:
        for group in groups:
            counts = sorted([record.n_features, group[0].n_features])
            if counts[1] <= 1.3 * counts[0] and abs(record.cv_ber - group[0].cv_ber) < gap:
                group.append(record)
                break
        else:
            groups.append([record])
    return groups


def _experiments(ax: Axes, best: Record, tried: list[Record]) -> None:
    for record in tried:
        colour, marker, size = ("vermilion", "*", 26) if record == best else ("blue", "o", 10)
        x, y, bar = record.n_features, record.cv_ber, record.error_bar
        drawn = ax.errorbar(
            x, y, bar, fmt=marker, color=COLORS[colour], ms=size, zorder=2 + (record == best)
        )
        drawn.lines[0].set_clip_on(False)  # a BER of 0 lies on the axis
    highest = 1.15 * max(0.01, *(record.cv_ber + record.error_bar for record in tried))
    for group in _close_together(tried if len(tried) <= 15 else [best], highest / 12):
        label = ", ".join(str(number) for number in sorted(record.number for record in group))
        place = max(record.n_features for record in group), group[0].cv_ber
        ax.annotate(label, place, (11, 5), textcoords="offset points", size=15)
    counts = [record.n_features for record in tried]
    ax.set(xscale="log", xlim=(min(counts) / 3.2, max(counts) * 3.2), ylim=(0, highest))
    ax.set_title(_label(best), size=21, parse_math=False)
    ax.set_xlabel("Features used", size=17)
    ax.set_ylabel("BER", size=17)
    ax.xaxis.set_major_formatter("{x:,g}")
    ax.xaxis.set_minor_formatter("")
    ax.yaxis.set_major_formatter(lambda value, _: f"{100 * value:.3g}%")
    ax.tick_params(labelsize=16)
    ax.grid(axis="y")


def _pipelines(page: Page, best: list[Record], y: float) -> None:
    y = _heading(page, y, "The best pipelines (★)")
    for longest in (900, 500, 300, 150, 60):
        blocks = []
        for record in best:
            name = textwrap.shorten(f": {record.name}", 60) if record.name else ""
            steps = textwrap.shorten(" → ".join(record.steps), longest, placeholder=" …")
            label = f"{record.data.upper()}, experiment {record.number}{name}"
            blocks += [Block("label", label), Block("small", steps)]
        if page.column(blocks, Box(_SPLIT, y, _RIGHT, _BOTTOM - y), range(26, 17, -1)):
            return
