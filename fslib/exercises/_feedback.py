"""What the reader sees after a check."""

import html
import re
from dataclasses import dataclass

_LOOKS = {
    "passed": ("✓", "#009E73"),
    "failed": ("✗ Not yet.", "#D55E00"),
    "blank": ("Not tried yet.", "#999999"),
    "hint": ("", "#0072B2"),
}


def as_html(text: str) -> str:
    """Escape ``text``, and set what stands in backticks as code."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(text))


def box(status: str, body: str) -> str:
    """Put HTML in a box with the status's mark and colour."""
    mark, colour = _LOOKS[status]
    return (
        f'<div class="tex2jax_ignore mathjax_ignore" style="border-left:4px solid {colour};'
        f'padding:.4em .8em;margin:.3em 0;line-height:1.5"><b>{mark}</b> {body}</div>'
    )


def fold(summary: str, body: str) -> str:
    """Hide HTML until the reader clicks on ``summary``."""
    return (
        f'<details style="margin:.3em 0"><summary style="cursor:pointer">{summary}</summary>'
        f"{body}</details>"
    )


def _code(text: str) -> str:
    # JupyterLab would break a long line inside a name or a number.
    style = "white-space:pre-wrap;word-break:normal;margin:.4em 0"
    return f'<pre style="{style}">{html.escape(text)}</pre>'


@dataclass(frozen=True, repr=False)
class Feedback:
    """The outcome of a check. In a notebook, its hints unfold one at a time, then the solution."""

    #: ``"passed"``, ``"failed"``, ``"blank"`` or ``"hint"``.
    status: str
    message: str
    detail: str = ""
    hints: tuple[str, ...] = ()
    solution: str = ""

    @property
    def passed(self) -> bool:
        """Whether the answer is right."""
        return self.status == "passed"

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"{_LOOKS[self.status][0]} {self.message}\n{self.detail}".strip()

    def _repr_html_(self) -> str:
        title = "Compare with our solution" if self.passed else "Solution"
        folded = fold(title, _code(self.solution)) if self.solution else ""
        for number, hint in reversed(list(enumerate(self.hints, start=1))):
            folded = fold(f"Hint {number}", as_html(hint) + folded)
        detail = _code(self.detail) if self.detail else ""
        return box(self.status, as_html(self.message) + detail + folded)
