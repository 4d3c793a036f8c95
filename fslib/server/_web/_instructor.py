"""The instructor's pages. What cannot be undone has a page that asks first."""

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from fslib.errors import InputError
from fslib.grader import Student
from fslib.server._errors import Refused
from fslib.server._rules._closing import running_extensions
from fslib.server._web._visit import go, notice, page, site, tell

instructor = Blueprint("instructor", __name__)


def _chosen_student() -> Student:
    if not (found := site().roster.get(request.values.get("student", ""))):
        raise Refused("Choose a student on the roster.")
    return found


@instructor.get("/<homework>/class")
def manage(homework: str) -> ResponseReturnValue:
    """Show the deadlines, who is who, and how far each has come."""
    return page(
        "class.html",
        challenge=site().challenge(homework),
        closed=site().is_closed(homework),
        progress=site().progress(homework),
        tokens=site().accounts.with_token(),
        due=site().snapshot.deadlines[homework].due,
        **notice(),
    )


@instructor.post("/<homework>/extension")
def extend(homework: str) -> ResponseReturnValue:
    """Give a student, and with them their team, a later deadline."""
    student = _chosen_student()
    try:
        site().extend(student.id, homework, request.form.get("until", ""))
    except (InputError, OSError) as error:  # the instructor may see the names of the course's files
        return tell("instructor.manage", homework, problem=f"No extension was given. {error}")
    return tell("instructor.manage", homework, extended=student.id)


@instructor.get("/<homework>/state")
def ask_to_set_state(homework: str) -> ResponseReturnValue:
    """Say whom closing or reopening would affect."""
    standings = site().standings(homework)
    return page(
        "ask_reopen.html" if site().is_closed(homework) else "ask_close.html",
        challenge=site().challenge(homework),
        standings=standings,
        running=running_extensions(standings),
        due=site().snapshot.deadlines[homework].due,
    )


@instructor.post("/<homework>/state")
def set_state(homework: str) -> ResponseReturnValue:
    """Close the challenge, or open it again."""
    if (state := request.form.get("state")) not in ("open", "closed"):
        raise Refused("Choose whether to close or to reopen the challenge.")
    if state == "open":
        site().reopen(homework, everyone="everyone" in request.form)
        return go("instructor.manage", homework=homework)
    # The question must have named everybody who is cut off, or else it is asked again.
    running = running_extensions(site().standings(homework))
    if not {each.entrant.alias for each in running} <= set(request.form.getlist("cut_off")):
        return go("instructor.ask_to_set_state", homework=homework)
    site().close(homework, cut_off=bool(running), wait=False)
    return go("leaderboard", homework=homework)


@instructor.get("/<homework>/token")
def ask_to_reissue(homework: str) -> ResponseReturnValue:
    """Ask before a token is ended."""
    student = _chosen_student()
    return page(
        "ask_token.html",
        challenge=site().challenge(homework),
        student=student,
        has_token=student.id in site().accounts.with_token(),
    )


@instructor.post("/<homework>/class")
def reissue(homework: str) -> ResponseReturnValue:
    """Replace a student's token, and show the new one."""
    site().challenge(homework)
    student = _chosen_student().id
    return tell("instructor.manage", homework, issued=(student, site().accounts.issue(student)))
