"""Fill in the pages' templates. All text is escaped, and a page needs no other file."""

import base64
import hashlib
from datetime import datetime
from importlib.resources import files
from typing import Any

from markupsafe import Markup

from fslib._core.pages import STYLE, environment, package_templates
from fslib.server._challenge._ladder import error_bar
from fslib.server._ranking._plot import axes_for, name_sides

_PACKAGE = "fslib.server._views"
_STYLE = STYLE + (files(_PACKAGE) / "static" / "site.css").read_text(encoding="utf-8")
_STYLE_HASH = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()
#: No script runs, nothing is fetched, and no style holds but ours.
POLICY = (
    f"default-src 'none'; style-src 'sha256-{_STYLE_HASH}'; img-src data:; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'"
)


def _share(value: float | None) -> str:
    """Write three significant digits, so that 10 features of 100,000 do not read as none."""
    return "–" if value is None else f"{100 * value:.3g}%"


def _moment(time: datetime) -> str:
    return f"{time:%a} {time.day} {time:%b %Y, %H:%M %Z}"


def _count(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


_environment = environment(package_templates(_PACKAGE))
_environment.filters |= {"share": _share, "moment": _moment, "counted": _count}
_environment.globals |= {
    "style": Markup(_STYLE),
    "axes_for": axes_for,
    "name_sides": name_sides,
    "error_bar": error_bar,
}


def render(template: str, **facts: Any) -> str:
    """Return a page."""
    return _environment.get_template(template).render(**facts)
