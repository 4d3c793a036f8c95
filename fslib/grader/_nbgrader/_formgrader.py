"""What Formgrader's page for marking gains in a course of fslib.

The marker sees the marking guide and the student's files beside each answer, and a mark cannot
replace one that the marker has not seen. Formgrader has no setting for any of this, so `install`
wraps four methods of its handlers. In every other course they do what they did.
"""

import functools
import json
import sys
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import Any

from fslib import grader
from fslib.errors import InputError
from fslib.grader._marking._answers import attached_files, work_digest
from fslib.grader._marking._records import read_record
from fslib.grader._marking._result import Result
from fslib.grader._nbgrader._guide import ATTACHED, SHOWN_IN_PLACE, guide, notice

_PACKAGE = "nbgrader.server_extensions.formgrader"


def _wrap(owner: Any, name: str, ours: Callable[..., Any]) -> None:
    """Put a function in the place of a method. It is given that method as its first argument."""
    stock = getattr(owner, name)

    @functools.wraps(stock)
    def method(handler: Any, *args: Any) -> Any:
        if Path(handler.coursedir.root, "course.toml").is_file():
            return ours(functools.partial(stock, handler), handler, *args)
        return stock(handler, *args)

    setattr(owner, name, method)


def _record(handler: Any, notebook: Any) -> Result | None:
    """Return the record of the hand-in that one of the gradebook's notebooks belongs to."""
    homework, owner = notebook.assignment.assignment.name, notebook.student.id
    return read_record(Path(handler.coursedir.root, "records", homework, f"{owner}.json"))


def _write_page(stock: Any, handler: Any, page: Any) -> None:
    """Add our script to the page, with what it is to show."""
    if handler.get_status() == 200 and isinstance(page, str) and "</body>" in page:
        notebook = handler.gradebook.find_submission_notebook_by_id(handler.path_args[0])
        record, parts = _record(handler, notebook), {}
        try:
            if record:
                parts = guide(grader.Course(handler.coursedir.root), record, notebook.name)
        except InputError as error:
            parts = {"": notice(f"The marking guide cannot be shown. {error}")}
        facts = json.dumps({"work": record and work_digest(record), "parts": parts})
        script = files(__package__).joinpath("static/marking.js").read_text(encoding="utf-8")
        head, end, tail = page.rpartition("</body>")
        facts = facts.replace("<", "\\u003c")
        page = f"{head}<script>const fslib = {facts};\n{script}</script>{end}{tail}"
    stock(page)


def _save(stock: Any, handler: Any, id_: str, *, find: str, fields: tuple[str, ...]) -> Any:
    """Refuse a mark or a comment if the marker's page is out of date."""
    from nbgrader.api import MissingEntry

    sent = handler.get_json_body() if handler.current_user else None
    if not isinstance(sent, dict) or not isinstance(sent.get("seen"), dict):
        return stock(id_)
    handler.gradebook.db.expire_all()  # another Formgrader may have written since
    try:
        row = getattr(handler.gradebook, find)(id_)
    except MissingEntry:
        return stock(id_)
    record, stored = _record(handler, row.notebook), row.to_dict()
    is_new_work = bool(record and work_digest(record) != sent.get("work"))
    if is_new_work or any(stored[field] != sent["seen"].get(field) for field in fields):
        handler.set_status(409)
        return handler.finish({"stored": stored, "new_work": is_new_work})
    return stock(id_)


def _find_file(stock: Any, handler: Any, address: str) -> Any:
    """Lead ``ID/attached/NAME`` to a file that was handed in."""
    id_, _, rest = address.lstrip("/").partition("/")
    path = stock(address)  # this refuses an unknown id
    if not rest.startswith(ATTACHED):
        return path
    record = _record(handler, handler.gradebook.find_submission_notebook_by_id(id_))
    if not record or (name := rest.removeprefix(ATTACHED)) not in attached_files(record):
        return path
    # A student's HTML or SVG must not run its scripts with the rights of the instructor's server.
    handler.set_header("X-Content-Type-Options", "nosniff")
    handler.set_header("Cache-Control", "no-cache")
    if not name.lower().endswith(SHOWN_IN_PLACE):
        handler.set_header("Content-Disposition", "attachment")
    return str(Path(handler.coursedir.root, "submitted", record.student, record.homework, name))


def install() -> None:
    """Extend Formgrader, if it runs in this process."""
    pages, api = (sys.modules.get(f"{_PACKAGE}.{name}") for name in ("handlers", "apihandlers"))
    if pages is None or api is None:
        return
    _wrap(pages.SubmissionHandler, "write", _write_page)
    _wrap(pages.SubmissionFilesHandler, "parse_url_path", _find_file)
    for owner, find, fields in (
        (api.GradeHandler, "find_grade_by_id", ("manual_score", "extra_credit")),
        (api.CommentHandler, "find_comment_by_id", ("manual_comment",)),
    ):
        _wrap(owner, "put", functools.partial(_save, find=find, fields=fields))
