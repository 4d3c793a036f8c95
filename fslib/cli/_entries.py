"""``fslib baseline`` and ``fslib score``."""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fslib.errors import InputError

if TYPE_CHECKING:
    from fslib.challenge import Score
    from fslib.datasets import Task


def register(commands: Any) -> None:
    """Add both commands."""
    data_help = "a folder of original or course data (default: FSLIB_DATA, the cache, or replicas)"
    parser = commands.add_parser("baseline", help="train the baselines and write a challenge entry")
    parser.add_argument("names", nargs="*", metavar="NAME", help="data sets (default: all five)")
    parser.add_argument("--data", type=Path, metavar="DIR", help=data_help)
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="ENTRY.zip", help="the entry to write"
    )
    parser.set_defaults(run=_baseline)

    parser = commands.add_parser("score", help="check and score a challenge entry")
    parser.add_argument("entry", type=Path, metavar="ENTRY.zip", help="the entry, a zip file")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--data", type=Path, metavar="DIR", help=data_help)
    where.add_argument("--course", type=Path, metavar="DIR", help="use a course's hidden labels")
    parser.add_argument("--json", action="store_true", help="print JSON, with rates as fractions")
    parser.set_defaults(run=_score)


def _find_task(name: str, folder: Path | None, recorded: str | None = None) -> Task:
    """Load from ``folder`` and nowhere else, or else from the source that an entry ``recorded``."""
    from fslib.datasets import load

    if folder is None:
        return load(name, source=recorded if recorded in ("replica", "course") else "auto")
    released = (folder / "practice.json").is_file() or (folder / f"{name}.npz").is_file()
    return load(name, source="course" if released else "original", folder=folder)


def _available(names: Iterable[str], find: Callable[[str], Task]) -> Iterator[Task]:
    """Yield each data set that can be loaded, and say why the others are left out."""
    problems, found = [], False
    for name in names:
        try:
            task = find(name)
        except InputError as error:
            problems.append((name, str(error)))
        else:
            found = True
            yield task
    if not found:
        raise InputError("\n".join(dict.fromkeys(message for _, message in problems)))
    for name, message in problems:
        print(f"{name.upper()} is left out. {message}", file=sys.stderr)


def _baseline(args: argparse.Namespace) -> None:
    from fslib.challenge import Entry, baseline
    from fslib.datasets import CHALLENGE

    if args.output.is_dir():
        raise InputError(f"{args.output} is a folder. Give -o a file name, such as entry.zip.")
    models = {name.lower(): baseline(name) for name in args.names or CHALLENGE}
    entry = Entry()
    for task in _available(list(models), lambda name: _find_task(name, args.data)):
        entry.add(task, models.pop(task.name).fit(task.X_train, task.y_train))
        print(f"Trained on {task.label}: {task.X_train.shape[0]:,} examples.", flush=True)
    entry.write(args.output)
    print(f"Wrote {args.output}.")


def _score(args: argparse.Namespace) -> None:
    from fslib.challenge import Entry

    entry = Entry.read(args.entry)
    if not entry:
        raise InputError(
            f"{args.entry} holds a selection of features, but no predictions to score. To check "
            "the selection, run `fslib check` on the homework's notebook."
        )
    if args.course:
        from fslib.grader import Course

        tasks = _available(entry, Course(args.course).task)
    else:
        tasks = _available(entry, lambda name: _find_task(name, args.data, entry[name].source))
    scores = {task.name: entry.score(task) for task in tasks}
    if args.json:
        print(json.dumps({name: score.to_dict() for name, score in scores.items()}, indent=2))
    else:
        print(_table(scores))


def _table(scores: dict[str, Score]) -> str:
    lines = [f"{'Data set':<24}{'Split':<7}{'BER':>15}{'AUC':>9}{'Features':>18}{'Probes':>9}"]
    for name, score in scores.items():
        title = f"{name.upper()} ({score.source})"
        probes = "unknown" if score.probe_fraction is None else f"{score.probe_fraction:.1%}"
        used = f"{score.n_features:,} ({score.feature_fraction:.1%})"
        tail = f"{used:>18}{probes:>9}"
        if not score.splits:
            lines.append(f"{title:<24}{'fits, but its labels are hidden':<31}{tail}")
        for split, result in score.splits.items():
            rate = f"{result.ber:.2%} ± {100 * result.error_bar:.2f}"
            lines.append(f"{title:<24}{split:<7}{rate:>15}{result.auc:>9.2%}{tail}")
            title = tail = ""
    return "\n".join(lines)
