"""One page for each public module, with its classes, their inherited methods, and its constants."""

import sys
from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec
from inspect import ismodule

from sphinx.pycode import ModuleAnalyzer

PACKAGES = (
    "metrics construction models filters search embedded causal datasets challenge plot "
    "exercises reports grader server errors"
)
#: Methods that come from these classes are the same everywhere, and are left out.
PLAIN_BASES = "object, BaseEstimator, _MetadataRequester, _SetOutputMixin, BaseException, Exception"
PLAIN_BASES += ", ValueError, tuple, str, dict, Mapping, Sequence"


def _comment(package: str, name: str) -> list[str]:
    """Return the comment that describes a constant in the module that defines it."""
    value = getattr(import_module(package), name)
    for home, module in sorted(sys.modules.items()):
        if home.startswith("fslib.") and vars(module).get(name) is value:
            comments = ModuleAnalyzer.for_module(home).find_attr_docs()
            if ("", name) in comments:
                return comments["", name]
    raise LookupError(f"{package}.{name} needs a comment that begins with #:")


def _entry(package: str, name: str) -> list[str]:
    item = getattr(import_module(package), name)
    if ismodule(item):
        return [f".. automodule:: {package}.{name}", "", f".. currentmodule:: {package}"]
    if isinstance(item, type):
        return [f".. autoclass:: {name}", f"   :inherited-members: {PLAIN_BASES}"]
    if hasattr(item, "__name__") and item.__module__.startswith("fslib"):
        return [f".. autofunction:: {name}"]
    value = [f"   :value: {item!r}"] if len(repr(item)) < 80 else []
    return [f".. py:data:: {name}", *value, "", *(f"   {x}" for x in _comment(package, name))]


def pages() -> Iterator[tuple[str, str]]:
    """Yield the file name and the text of each page."""
    for package in (f"fslib.{name}" for name in PACKAGES.split()):
        module = import_module(package)
        lines = [package, "=" * len(package), "", f".. automodule:: {package}", "   :no-members:"]
        for name in sorted(set(module.__all__) - {"plain"}, key=str.lower):
            lines += ["", *_entry(package, name)]
        yield f"{package}.rst", "\n".join(lines) + "\n"
        if hasattr(module, "__path__") and find_spec(plain := f"{package}.plain"):
            yield f"{plain}.rst", f"{plain}\n{'=' * len(plain)}\n\n.. automodule:: {plain}\n"
