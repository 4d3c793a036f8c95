"""``fslib course serve``, ``tokens``, ``close`` and ``reopen``: the challenge website."""

import argparse
import logging
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fslib._core.reading.cells import some
from fslib.cli._course import printable
from fslib.cli._options import add_course_option
from fslib.errors import InputError

if TYPE_CHECKING:
    from fslib.server import Site

_LISTED = 30
_NO_ROSTER = (
    "the course has no roster, so no student can sign in. Save your class list as {path} (a column "
    "headed id is enough), and run: fslib course tokens"
)


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"expected a port from 0 to 65535, not {text!r}")
    return int(text)


def register(course_commands: Any) -> None:
    """Add the website's commands to ``fslib course``."""

    def add(name: str, run: Any, text: str) -> Any:
        step = course_commands.add_parser(name, help=text, description=f"{text.capitalize()}.")
        add_course_option(step)
        step.set_defaults(run=run)
        return step

    serve = add("serve", _serve, "run the challenge website")
    serve.add_argument(
        "--host", default="127.0.0.1", help="the address to listen on (default: this machine only)"
    )
    serve.add_argument(
        "--port", type=_port, default=8000, help="the port (default: 8000), or 0 for any free one"
    )
    serve.add_argument(
        "--tokens",
        type=Path,
        metavar="FILE",
        help="write tokens for students who have none to FILE",
    )
    tokens = add("tokens", _tokens, "issue the website's tokens to students who have none")
    tokens.add_argument(
        "--reissue", nargs="+", metavar="STUDENT", help="replace these students' tokens instead"
    )
    tokens.add_argument("--all", action="store_true", help="replace every student's token")
    tokens.add_argument(
        "--instructor",
        action="store_true",
        help="replace your own token, which is printed and not saved",
    )
    tokens.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FILE",
        help="the file to write (default: secret/tokens.csv)",
    )
    for step in (serve, tokens):
        step.add_argument(
            "--encoding", help="the roster's encoding, if it is not Unicode, such as cp1250"
        )
    close = add("close", _close, "close a challenge, and show its final ranks")
    reopen = add("reopen", _reopen, "take entries for a closed challenge again")
    for step in (close, reopen):
        step.add_argument("homework", help="the homework's name, such as project")
    close.add_argument(
        "--yes", action="store_true", help="do not ask, and close even while an extension runs"
    )
    tokens.add_argument("--yes", action="store_true", help="do not ask before --all")
    reopen.add_argument(
        "--everyone",
        action="store_true",
        help="after a closing by mistake: let all who have not seen their final score go on",
    )


def _confirm(args: argparse.Namespace, question: str) -> bool:
    """Ask at a terminal, and stop unless the answer is yes. Return whether a yes was given."""
    if args.yes or not (sys.stdin and sys.stdin.isatty()):
        return bool(args.yes)
    with suppress(EOFError):
        if input(f"{question} [y/N] ").strip().lower() in ("y", "yes"):
            return True
    raise InputError("Nothing was changed.")


def _warn(text: str) -> None:
    print(f"Warning: {text}", file=sys.stderr)


def _open_site(args: argparse.Namespace) -> "Site":
    from fslib.grader import Course, update_roster
    from fslib.server import Site

    for warning in update_roster(Course(args.course), encoding=args.encoding):
        _warn(warning)
    return Site(args.course)


def _print_own_token(site: "Site") -> None:
    print(f"Instructor's token, shown only now: {site.issue_instructor_token()}")


def _announce(path: Path) -> None:
    print(f"Students' tokens: {path}")
    print("Send each student theirs, then delete that file: the website keeps only hashes.")


def _offer_tokens(site: "Site", file: Path | None) -> None:
    """Give tokens only to a terminal or a file that was asked for: other output may be a log."""
    if not site.has_instructor_token():
        if sys.stdout.isatty():
            _print_own_token(site)
        else:
            print("You cannot sign in yet. In a terminal, run: fslib course tokens --instructor")
    if waiting := site.without_token():
        if file:
            site.issue_tokens(path=file)
            _announce(file)
        else:
            print(f"{len(waiting)} of the students cannot sign in yet. Run: fslib course tokens")


def _serve(args: argparse.Namespace) -> None:
    from fslib.server import serve

    logging.basicConfig(format="%(asctime)s %(message)s")
    site = _open_site(args)

    def introduce(address: str) -> None:
        for left in sorted(site.course.secret.glob("tokens*.csv")):
            _warn(f"{left} holds readable tokens. Delete it once they are sent.")
        if not site.roster:
            _warn(_NO_ROSTER.format(path=site.course.root / "roster.csv"))
        if not site.challenges:
            _warn("there is no challenge yet. Release a homework that asks for an entry.")
        _offer_tokens(site, args.tokens)
        for name in site.challenges:
            print(f"{name}: {site.state(name).lower()}")
        public = site.course.settings.website.url
        print(f"Serving on {address}{f', for a proxy at {public}' if public else ''}")
        print("Stop with Ctrl+C.", flush=True)

    serve(site, args.host, args.port, on_ready=introduce)


def _tokens(args: argparse.Namespace) -> None:
    if args.all + args.instructor + bool(args.reissue) > 1:
        raise InputError("Give only one of --reissue, --all and --instructor.")
    site = _open_site(args)
    if args.instructor:
        return _print_own_token(site)
    if not site.roster:
        raise InputError(_NO_ROSTER.format(path=site.course.root / "roster.csv"))
    if args.all and len(site.without_token()) < len(site.roster):
        _confirm(args, "Every token that a student has will stop working. Go on?")
    path = site.issue_tokens(site.roster if args.all else args.reissue, args.output)
    if not site.has_instructor_token():
        _print_own_token(site)
    if path:
        return _announce(path)
    print("Every student has a token. To replace one: fslib course tokens --reissue STUDENT")


def print_board(site: "Site", homework: str) -> None:
    """Print the top of a leaderboard for the instructor, with the students' ids."""
    board = site.board(homework)
    if not board.datasets:
        return
    entrants = [standing.entrant for standing in site.standings(homework)]
    ids = {each.alias: printable(each.team or each.members[0]) for each in entrants}
    rows = board.rows[:_LISTED] + ([board.baseline] if board.baseline else [])
    width = max(map(len, ["Student", *ids.values()]))
    kind, names = "final" if board.closed else "public", ", ".join(board.datasets).upper()
    print(f"Leaderboard: {kind} BER on {names} (course data); ties are by McNemar's test")
    for row in sorted(rows, key=lambda row: row.ber):
        who = f"{row.place or '':>4}   {ids.get(row.alias, ''):{width}}  {row.alias:20}"
        bar = "" if row.error_bar is None else f" ± {100 * row.error_bar:.2f}"
        tie = f"  tied with {row.rank}" if row.rank != row.place else ""
        print(f"{who}{row.ber:7.2%}{bar}{tie}")
    if len(board.rows) > _LISTED:
        print(f"       and {len(board.rows) - _LISTED} more")


def _ask_to_close(site: "Site", args: argparse.Namespace) -> None:
    """Name those who could still upload. Only a yes cuts off an extension."""
    early = [each for each in site.standings(args.homework) if each.due and not each.obstacle]
    for each in early:
        if each.has_extension:
            names = printable(", ".join(each.entrant.members))
            _warn(f"the extension of {names} runs until {each.due:%Y-%m-%d %H:%M %Z}.")
    if due := next((each.due for each in early if not each.has_extension), None):
        _warn(f"the class can still upload: its deadline is {due:%Y-%m-%d %H:%M %Z}.")
    question = "Whoever sees their final score can never change their entry again. Close?"
    if not _confirm(args, question) and any(each.has_extension for each in early):
        raise InputError(
            f"{args.homework} was not closed, because that would cut off an extension and show its "
            "student the final scores. Wait until it is over, or add --yes."
        )


def _close(args: argparse.Namespace) -> None:
    from fslib.server import Site

    site = Site(args.course)
    if not site.is_closed(args.homework):
        _ask_to_close(site, args)
    if site.challenge(args.homework).selections:
        print("Scoring the selections, which may take a few minutes.", flush=True)
    site.close(args.homework, cut_off=True)
    print_board(site, args.homework)
    progress = site.progress(args.homework)
    if undecided := [p.student.id for p in progress if p.uploads and not p.has_final]:
        names = printable(some(undecided, _LISTED))
        print(
            f"These students marked no entry final, so the one that they hand in is graded: {names}"
        )
    print(f"As a page: {site.course.root / 'leaderboards' / f'{args.homework}.html'}")
    print(f"{args.homework} is closed. Next: fslib course grade {args.homework}")


def _reopen(args: argparse.Namespace) -> None:
    from fslib.server import Site

    site = Site(args.course)
    site.reopen(args.homework, everyone=args.everyone)
    fixed = [p for p in site.progress(args.homework) if p.standing.fixed]
    print(f"{args.homework} is open.")
    if seen := [p.student.id for p in fixed if p.standing.has_seen_score]:
        names = printable(some(seen, _LISTED))
        print(f"These students have seen their final score, so their choice stays fixed: {names}")
    if len(fixed) > len(seen):
        print(
            f"Those who were scored and have not looked ({len(fixed) - len(seen)}) can go on only "
            "with an extension. If you closed it by mistake, add --everyone."
        )
