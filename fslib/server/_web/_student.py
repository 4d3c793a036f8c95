"""A student's pages: upload, look back, and choose the final entry."""

from typing import Any

from flask import Blueprint, Response, g, request
from flask.typing import ResponseReturnValue
from werkzeug.utils import secure_filename

from fslib.server._errors import FaultyEntry, Refused
from fslib.server._web._visit import go, notice, page, site, tell

student = Blueprint("student", __name__)


def _refusal(error: Refused, *, ticked: bool | None) -> dict[str, Any]:
    """Describe a refused upload. ``ticked`` is ``None`` if its form could not be read."""
    cause = error.cause if isinstance(error, FaultyEntry) else str(error)
    return {"problem": cause, "file_at_fault": error.status in (400, 413), "ticked": ticked}


@student.get("/<homework>/entries")
def entries(homework: str) -> ResponseReturnValue:
    """Show the form for uploads, what counts, and the student's own entries."""
    challenge, standing = site().challenge(homework), site().standing(g.account.id, homework)
    boards = {}
    if standing.closed:  # the key None is for the mean over all data sets
        names = [None, *challenge.data] if len(challenge.sets) > 1 else [*challenge.data]
        boards = site().boards_for(g.account.id, homework, names)
    is_too_large = request.args.get("refused") == "size"  # a proxy may send the browser here too
    shown = request.args.get("entry", type=int)
    return page(
        "entries.html",
        challenge=challenge,
        standing=standing,
        boards=boards,
        received=next((each for each in standing.history.receipts if each.number == shown), None),
        repeated="repeated" in request.args,
        **(_refusal(site().too_large(), ticked=None) if is_too_large else notice()),
    )


@student.post("/<homework>/entries")
def upload(homework: str) -> ResponseReturnValue:
    """Take an entry from the form."""
    final = "final" in request.form
    try:
        if not (file := request.files.get("entry")) or not file.filename:
            raise Refused("Choose a zip file first.")
        receipt = site().submit(
            g.account.id, homework, file.read(), name=file.filename, final=final
        )
    except Refused as error:
        return tell("student.entries", homework, **_refusal(error, ticked=final))
    repeated = receipt.repeated or None
    return go("student.entries", homework=homework, entry=receipt.number, repeated=repeated)


@student.get("/<homework>/entries/<int:number>.zip")
def download(homework: str, number: int) -> ResponseReturnValue:
    """Give a student's own entry back."""
    content = site().download(g.account.id, homework, number)
    name = secure_filename(f"{homework}-entry-{number}.zip")
    headers = {"Content-Disposition": f"attachment; filename={name}"}
    return Response(content, mimetype="application/zip", headers=headers)


@student.get("/<homework>/final")
def ask_to_withdraw(homework: str) -> ResponseReturnValue:
    """Ask before a mark is withdrawn that cannot be made again."""
    standing = site().standing(g.account.id, homework)
    if not (standing.history.final and standing.late and standing.may_withdraw):
        return go("student.entries", homework=homework)
    return page("ask_withdraw.html", challenge=site().challenge(homework), standing=standing)


@student.post("/<homework>/final")
def mark_final(homework: str) -> ResponseReturnValue:
    """Choose the final entry, or withdraw the choice."""
    number = request.form.get("number", type=int)
    if number is None and "withdraw" not in request.form:
        raise Refused("Choose one of your entries.")
    standing = site().standing(g.account.id, homework)
    is_for_good = number is None and standing.late and standing.may_withdraw
    if is_for_good and "confirmed" not in request.form:
        return go("student.ask_to_withdraw", homework=homework)
    try:
        site().mark_final(g.account.id, homework, number)
    except Refused as error:
        if error.status != 409:
            raise
        return tell("student.entries", homework, unchanged=str(error))
    return go("student.entries", homework=homework)
