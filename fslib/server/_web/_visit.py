"""One request: whose it is, whether it is allowed, and the page that answers it."""

import hashlib
import hmac
import secrets
from typing import Any

from flask import Response, current_app, g, redirect, request, url_for
from flask.typing import ResponseReturnValue

from fslib.server._errors import Refused
from fslib.server._rules._site import Site
from fslib.server._storage._accounts import SESSION_SECONDS, Account
from fslib.server._views._render import render

#: Above any ``upload_mb``. A form up to this size is read, so that a refusal can keep its tick.
LARGEST_FORM = 21 * 2**20
READS_PER_MINUTE = 240
WRONG_TOKEN = "That token is not valid. If yours is lost, your instructor can issue a new one."


def site() -> Site:
    """Return the site that is being served."""
    return current_app.config["SITE"]


def admit(account: Account) -> None:
    """Take the request as this account's, within its limits of rate."""
    g.account = account
    if request.method == "POST" and not account.is_instructor:
        limit = site().course.settings.website.attempts_per_minute
        if request.endpoint != "pages.sign_out":
            current_app.config["CHANGES"].count(account.id, limit)
    else:
        current_app.config["READS"].count(account.id, READS_PER_MINUTE)


def session() -> str:
    """Return the browser's secret. One that has none gets one, to protect the sign-in form."""
    if "session" not in g:
        g.session = request.cookies.get(current_app.config["COOKIE"]) or secrets.token_urlsafe(32)
    return g.session


def keep_session(response: Response) -> None:
    """Send the cookie, if it is new."""
    name = current_app.config["COOKIE"]
    if "session" in g and g.session != request.cookies.get(name):
        public = site().course.settings.website.url or ""
        response.set_cookie(
            name,
            g.session,
            max_age=SESSION_SECONDS,
            path=request.script_root or "/",
            secure=request.is_secure or public.startswith("https:"),
            httponly=True,
            samesite="Lax",
        )


def _csrf_token() -> str:
    return hmac.new(session().encode(), b"csrf", hashlib.sha256).hexdigest()


def is_own_form() -> bool:
    """Tell whether a form comes from a page which this browser got from this website."""
    foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    sent = request.form.get("csrf", "").encode(errors="replace")
    return not foreign and hmac.compare_digest(sent, _csrf_token().encode())


def require_own_form() -> None:
    """Refuse a form of another website, or of an earlier session."""
    if not is_own_form():
        has_cookie = current_app.config["COOKIE"] in request.cookies
        raise Refused(
            "That form is out of date, or not from this website, so nothing was changed. Load the "
            "page again, and repeat it."
            + (
                "" if has_cookie else " If this message comes back, allow cookies for this website."
            ),
            403,
        )


def go(endpoint: str, **values: Any) -> ResponseReturnValue:
    """Send the browser to a page. Every form ends so, which makes Reload and Back harmless."""
    return redirect(url_for(f"pages.{endpoint}", **values), 303)


def tell(endpoint: str, homework: str, **facts: Any) -> ResponseReturnValue:
    """Send the browser to a page that shows a message, which `notice` gives there."""
    return go(
        endpoint, homework=homework, notice=current_app.config["NOTICES"].put(session(), facts)
    )


def notice() -> dict[str, Any]:
    """Return the facts that `tell` left for this page."""
    return current_app.config["NOTICES"].get(session(), request.args.get("notice", ""))


def page(template: str, **facts: Any) -> str:
    """Render a page for this visitor."""
    visitor = {"account": g.get("account"), "csrf": _csrf_token()}
    return render(template, site=site(), url_for=url_for, **visitor, **facts)
