"""The page of all commands, from the parser that ``--help`` uses."""

import argparse
from collections.abc import Iterator

from fslib.cli import _parser

_HEAD = """# Commands

Each command shows the same with `--help`. It ends with the status 0 when all went well, and with 2
after a mistake in its input.
"""


def commands(
    parser: argparse.ArgumentParser, summary: str = ""
) -> Iterator[tuple[argparse.ArgumentParser, str]]:
    """Yield each command that does something, with its description."""
    groups = [a for a in parser._actions if isinstance(a, argparse._SubParsersAction)]
    if not groups:
        yield parser, parser.description or f"{summary[0].upper()}{summary[1:]}."
    for group in groups:
        for choice in group._choices_actions:
            yield from commands(group.choices[choice.dest], choice.help or "")


def _escaped(text: str) -> str:
    return text.replace("%%", "%").replace("<", "&lt;").replace("|", r"\|").replace("*", r"\*")


def page() -> str:
    """Return the page as Markdown."""
    parts = [_HEAD]
    for parser, description in commands(_parser()):
        formatter, rows = parser.formatter_class(parser.prog, width=88), []
        formatter.add_usage(None, parser._actions, parser._mutually_exclusive_groups, prefix="")
        for action in parser._actions[1:]:  # the first is --help
            if not action.help:
                raise LookupError(f"{parser.prog}: {action.dest} needs a help text.")
            if action.help != argparse.SUPPRESS:
                text = _escaped(formatter._expand_help(action)).rstrip(".")
                name = formatter._format_action_invocation(action)
                rows.append(f"| `{name}` | {text[0].upper()}{text[1:]}. |")
        parts += [f"## {parser.prog}\n", f"{_escaped(description)}\n"]
        parts += [f"```text\n{formatter.format_help().strip()}\n```\n"]
        parts += ["| Argument | Meaning |", "| --- | --- |", *rows, ""] if rows else []
    return "\n".join(parts)
