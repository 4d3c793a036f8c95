"""The public names, arguments, flags and routes. ``python tests/test_public.py`` lists them."""

import argparse
import inspect
import pkgutil
from importlib import import_module
from pathlib import Path

from flask import Flask

import fslib
from fslib.cli import _parser
from fslib.server._web._api import api
from fslib.server._web._pages import pages

LISTED = Path(__file__).with_name("public.txt")


def arguments(function):
    """Yield a line for each argument. Its position and its default are part of the promise."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # a class built on one of Python's own
        return
    parameters = [p for p in parameters if p.name not in ("self", "cls")]
    for place, p in enumerate(parameters, 1):
        if not p.name.startswith("_"):
            start = {p.KEYWORD_ONLY: "", p.VAR_KEYWORD: "**", p.VAR_POSITIONAL: "*"}
            plain = isinstance(p.default, bool | int | float | str | None)
            default = "" if p.default is p.empty else f"={p.default!r}" if plain else "=..."
            default = default.replace(" ", "_")
            yield f"{start.get(p.kind, f'{place}:')}{p.name}{default}"


def describe(name, item):
    if inspect.ismodule(item):
        yield name, []
        for member in item.__all__:
            yield from describe(f"{name}.{member}", getattr(item, member))
        return
    item = getattr(item, "__func__", getattr(item, "fn", item))  # class and conditional methods
    yield name, [*arguments(item)] if inspect.isfunction(item) or inspect.isclass(item) else []
    for base in getattr(item, "__mro__", ()):
        for key, member in vars(base).items() if base.__module__.startswith("fslib") else ():
            first = inspect.getattr_static(item, key) is member
            if first and not key.startswith("_") and not key.endswith("_request"):
                yield from describe(f"{name}.{key}", member)


def commands(parser):
    flags, places = [], 0
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for child in action.choices.values():
                yield from commands(child)
        elif not action.option_strings:
            flags.append(f"{(places := places + 1)}:{action.dest}")
        elif action.dest != "help":
            flags += action.option_strings
    yield parser.prog.replace(" ", "/"), flags


def surface():
    found = dict(commands(_parser()))
    del found["fslib"]
    app = Flask(__name__, static_folder=None)
    for blueprint in api, pages:
        app.register_blueprint(blueprint)
    for rule in app.url_map.iter_rules():
        found.setdefault(rule.rule, []).extend(sorted(rule.methods - {"HEAD", "OPTIONS"}))
    for module in pkgutil.iter_modules(fslib.__path__, "fslib."):
        if "._" not in module.name:
            found |= describe(module.name, import_module(module.name))
    return found


def items(names):
    return {*names, *(f"{name} {part}" for name, parts in names.items() for part in parts)}


def test_the_public_surface_is_the_listed_one():
    lines = map(str.split, LISTED.read_text(encoding="utf-8").splitlines())
    listed, found = items({name: parts for name, *parts in lines}), items(surface())
    assert sorted(listed - found) == [], "users' programs rely on these"
    assert sorted(found - listed) == [], f"make these private, or add them to {LISTED.name}"


def test_other_modules_are_private():
    modules = [module.name for module in pkgutil.walk_packages(fslib.__path__, "fslib.")]
    nested = [name for name in modules if name.count(".") > 1 and "._" not in name]
    plain = ["causal", "construction", "embedded", "filters", "models", "search"]
    grader = ["check", "demo", "plugins"]
    expected = [f"fslib.{name}.plain" for name in plain] + [f"fslib.grader.{n}" for n in grader]
    assert sorted(nested) == sorted(expected)


if __name__ == "__main__":
    for name, parts in sorted(surface().items()):
        print(name, *parts)
