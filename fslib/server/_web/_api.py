"""The JSON routes that ``fslib submit`` uses. They take a token, never a cookie."""

from dataclasses import asdict
from typing import Any

from flask import Blueprint, g, request
from werkzeug.exceptions import RequestEntityTooLarge

from fslib.server._client import API
from fslib.server._errors import Refused
from fslib.server._storage._history import Receipt
from fslib.server._web import _visit
from fslib.server._web._visit import site

api = Blueprint("api", __name__, url_prefix=API)


@api.before_request
def _guard() -> None:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    account = site().members.get(site().accounts.by_token(token))
    if scheme.lower() != "bearer" or account is None:
        raise Refused(_visit.WRONG_TOKEN, 401)
    _visit.admit(account)


def _as_json(receipt: Receipt) -> dict[str, Any]:
    received = site().local_time(receipt.received).isoformat(timespec="seconds")
    return asdict(receipt) | {"received": received}


@api.get("/challenges")
def challenges() -> dict[str, Any]:
    """List the challenges."""
    listed = [
        {
            "name": name,
            "title": challenge.title,
            "datasets": list(challenge.data),
            "open": site().state(name, g.account.id) == "Open",
        }
        for name, challenge in site().challenges.items()
    ]
    limit = site().course.settings.website.upload_mb
    return {"alias": g.account.alias, "upload_mb": limit, "challenges": listed}


@api.post("/challenges/<homework>/entries")
def upload(homework: str) -> tuple[dict[str, Any], int]:
    """Take the body as an entry."""
    if (final := request.args.get("final", "false")) not in ("true", "false"):
        raise Refused("final must be true or false.")
    request.max_content_length = _visit.LARGEST_FORM
    try:
        content = request.get_data()
    except RequestEntityTooLarge:
        raise site().too_large() from None
    name, student = request.args.get("name", ""), g.account.id
    receipt = site().submit(student, homework, content, name=name, final=final == "true")
    standing = site().standing(student, homework)
    chosen = standing.history.final
    facts = {
        "homework": homework,
        "ladder": site().course.settings.website.ladder,
        "uploads_left": standing.uploads_left,
        "final_number": chosen and chosen.number,
        "obstacle": standing.obstacle,
    }
    return _as_json(receipt) | facts, 200 if receipt.repeated else 201


@api.get("/challenges/<homework>/entries")
def entries(homework: str) -> dict[str, Any]:
    """List the caller's own entries."""
    return {"entries": [_as_json(receipt) for receipt in site().receipts(g.account.id, homework)]}


@api.get("/challenges/<homework>/leaderboard")
def leaderboard(homework: str) -> dict[str, Any]:
    """Give what the leaderboard's page shows."""
    dataset = request.args.get("dataset")
    return asdict(site().boards_for(g.account.id, homework, [dataset])[dataset])
