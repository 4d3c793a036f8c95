"""Who may open which page, signing in and out, and the pages that everybody sees."""

import re
from urllib.parse import quote

from flask import Blueprint, g, redirect, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import RequestEntityTooLarge

from fslib.server._errors import Refused
from fslib.server._web import _visit
from fslib.server._web._instructor import instructor
from fslib.server._web._student import student
from fslib.server._web._visit import go, page, site

pages = Blueprint("pages", __name__)
pages.register_blueprint(student)
pages.register_blueprint(instructor)
_OWN_PATH = re.compile(r"(?a)/[\w%-][\w%./-]*(\?[\w%.=&+-]*)?")


@pages.before_request
def _guard() -> ResponseReturnValue | None:
    """Keep every page but the first from those who have not signed in."""
    if account := site().members.get(site().accounts.by_session(_visit.session())):
        _visit.admit(account)
        if request.blueprint == ("pages.student" if account.is_instructor else "pages.instructor"):
            whose = "students" if account.is_instructor else "the instructor"
            raise Refused(f"That page is for {whose}.", 403)
    elif request.endpoint not in ("pages.home", "pages.sign_in"):
        return _ask_to_sign_in()
    if request.method != "POST" or request.endpoint == "pages.sign_in":
        return None
    if is_upload := request.endpoint == "pages.student.upload":
        request.max_content_length = _visit.LARGEST_FORM
    try:
        _visit.require_own_form()
    except RequestEntityTooLarge:
        if not is_upload:
            raise
        return go("student.entries", **(request.view_args or {}), refused="size")
    return None


def _ask_to_sign_in() -> ResponseReturnValue:
    """Remember where the visitor wanted to go."""
    if not (homework := (request.view_args or {}).get("homework")):
        return go("home")
    if request.method == "POST":
        return go("home", next=f"/{quote(homework)}", problem="expired")
    query = request.query_string.decode(errors="replace")
    return go("home", next=quote(request.path) + (f"?{query}" if query else ""))


def _go_on(wanted: str) -> ResponseReturnValue:
    """Go to the page that was asked for before signing in, if it is one of ours."""
    return (
        redirect(request.script_root + wanted, 303) if _OWN_PATH.fullmatch(wanted) else go("home")
    )


@pages.get("/")
def home() -> ResponseReturnValue:
    """Ask for a token, or list the challenges."""
    wanted, problem = request.args.get("next", ""), request.args.get("problem", "")
    if "account" not in g or problem == "other":
        return page("sign_in.html", wanted=wanted, problem=problem, wrong=_visit.WRONG_TOKEN)
    if wanted:
        return _go_on(wanted)
    if len(site().challenges) == 1:
        return start(next(iter(site().challenges)))
    return page("home.html")


@pages.post("/")
def sign_in() -> ResponseReturnValue:
    """Exchange a token for a session."""
    account = site().members.get(site().accounts.by_token(request.form.get("token", "")))
    wanted = request.form.get("next", "")
    if "account" in g and (account is None or not _visit.is_own_form()):
        # The form was opened before another tab signed in.
        if account == g.account:
            return _go_on(wanted)
        return go("home", next=wanted or None, problem="other")
    _visit.require_own_form()
    if account is None:
        return go("home", next=wanted or None, problem="token")
    if "account" not in g:
        _visit.admit(account)
    g.session = site().accounts.sign_in(account.id)
    return _go_on(wanted)


@pages.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    """End the session."""
    site().accounts.sign_out(_visit.session())
    return go("home")


@pages.get("/<homework>")
@pages.get("/<homework>/")
def start(homework: str) -> ResponseReturnValue:
    """Go to the visitor's first page of a challenge."""
    first = "instructor.manage" if g.account.is_instructor else "student.entries"
    return go(first, homework=site().challenge(homework).name)


@pages.get("/<homework>/leaderboard")
def leaderboard(homework: str) -> ResponseReturnValue:
    """Show the ranks, overall or on one data set."""
    dataset, viewer = request.args.get("dataset"), g.account
    own = None if viewer.is_instructor else site().standing(viewer.id, homework)
    return page(
        "leaderboard.html",
        challenge=site().challenge(homework),
        board=site().boards_for(viewer.id, homework, [dataset])[dataset],
        dataset=dataset,
        own_alias=own and own.entrant.alias,
        standing=own,
    )
