"""Put the pages and the JSON routes together as one WSGI application."""

from flask import Flask, Response, jsonify, request
from werkzeug.exceptions import HTTPException

from fslib.server._client import API
from fslib.server._errors import Refused
from fslib.server._rules._site import Site
from fslib.server._views._render import POLICY
from fslib.server._web import _visit
from fslib.server._web._api import api
from fslib.server._web._notices import Notices
from fslib.server._web._pages import pages
from fslib.server._web._rate import RateLimit

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": POLICY,
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_CAUSES = {
    404: "There is no such page.",
    405: "That address cannot be opened in this way.",
    413: "The request is too large.",
    500: "The website failed, and has logged why. Try again: no entry is ever counted twice.",
}


def _refusal(error: Refused) -> Response:
    if request.path.startswith(f"{API}/"):
        response = jsonify(error=str(error))
    else:
        response = Response(_visit.page("error.html", problem=str(error)))
    response.status_code = error.status
    if error.retry_after:
        response.headers["Retry-After"] = str(error.retry_after)
    if error.status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _failure(error: HTTPException) -> Response:
    status = error.code or 500
    return _refusal(Refused(_CAUSES.get(status, "The request could not be read."), status))


def _finish(response: Response) -> Response:
    response.headers.update(_HEADERS)
    _visit.keep_session(response)
    return response


def create_app(site: Site) -> Flask:
    """Return the website as a WSGI application, for a server of your own choice.

    Parameters
    ----------
    site : Site

    Returns
    -------
    flask.Flask
        Limits of rate and recent messages are kept in memory, so
        run it in one process, with threads.
    """
    app = Flask(__name__, static_folder=None)
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.config.update(
        SITE=site,
        READS=RateLimit(),
        CHANGES=RateLimit(),
        NOTICES=Notices(),
        # Cookies ignore the port, so two courses on one machine need two names.
        COOKIE=f"fslib-{site.course.key('cookie') % 16**8:08x}",
        MAX_CONTENT_LENGTH=2**14,  # raised for an upload, once its sender is known
        MAX_FORM_PARTS=10,
    )
    app.before_request(site.refresh)
    app.after_request(_finish)
    app.register_blueprint(pages)
    app.register_blueprint(api)
    app.register_error_handler(Refused, _refusal)
    app.register_error_handler(HTTPException, _failure)
    return app
