"""What a marker needs beside an answer: the guide, the student's files, and an earlier mark."""

from urllib.parse import quote

from markupsafe import Markup

from fslib.grader._course._folder import Course
from fslib.grader._course._teams import Teams
from fslib.grader._marking._answers import Answers, attached_files, files_for
from fslib.grader._marking._result import Result
from fslib.grader._publishing._model_answers import model_html, model_text
from fslib.grader._publishing._work import prose
from fslib.grader._release._assignment import Assignment
from fslib.grader._release._master import Cell, by_id, role

#: The address of a student's files, below that of the page.
ATTACHED = "attached/"
#: The files that a browser may open. All others are downloaded.
SHOWN_IN_PLACE = (".pdf", ".png", ".jpg", ".jpeg")
_MOST_FILES = 50


def notice(text: str) -> Markup:
    """Return a sentence in a coloured box."""
    return Markup('<p class="alert alert-warning">{}</p>').format(text)


def _link(name: str) -> Markup:
    return Markup('<a href="{}" target="_blank">{}</a>').format(ATTACHED + quote(name), name)


def _document(name: str) -> Markup:
    html, address = Markup("<p>Open {}.</p>").format(_link(name)), ATTACHED + quote(name)
    if name.lower().endswith(".pdf"):
        viewer = '<object data="{}" type="application/pdf" width="100%" height="600"></object>'
        return html + Markup(viewer).format(f"{address}#navpanes=0")
    if name.lower().endswith(SHOWN_IN_PLACE):
        return html + Markup('<img src="{}" alt="" style="max-width: 100%">').format(address)
    return html


def _marking_guide(solved: Cell) -> Markup:
    """Return a model answer with its mark scheme."""
    if not (text := model_text(solved)):
        return Markup()
    is_code = solved["cell_type"] == "code"
    html = model_html(solved) if is_code else prose(text, solved.get("attachments") or {})
    return Markup(
        '<details open><summary style="display: list-item"><b>Model answer and marking guide</b>'
        '</summary><div class="rendered_html">{}</div></details>'
    ).format(html)


def guide(course: Course, record: Result, notebook: str) -> dict[str, Markup]:
    """Return the HTML that goes with each cell, by its id. The id "" is the top of the page."""
    assignment = Assignment.read(course, record.homework)
    if (master := assignment.notebooks.get(notebook)) is None:
        return {}
    wanted, earlier = Answers(assignment).wanted, record.provenance.get("earlier_marks", {})
    solved, parts = by_id(master.solution), {"": Markup()}
    if team := Teams(course, record.homework).of(record.student):
        parts[""] += Markup("<p>This is a team's work. Your marks count for its {}.</p>").format(
            "one member" if len(team.members) == 1 else f"{len(team.members)} members"
        )
    if names := attached_files(record)[:_MOST_FILES]:
        links = Markup(", ").join(map(_link, names))
        parts[""] += Markup("<p>Handed in with the notebook: {}.</p>").format(links)
    for key, rule in master.rules.items():
        html = Markup()
        if old := earlier.get(rule.id):
            comment = f', with the comment "{old["comment"]}"' if old["comment"] else ""
            html += notice(
                f"This answer has changed. Its earlier version got {old['points']:g}{comment}."
            )
        if role(solved[key]).get("solution"):  # a task's own text has its mark scheme
            html += _marking_guide(solved[key])
        for name in wanted[rule.id]:
            documents = Markup().join(map(_document, files_for(name, record)[:3]))
            html += documents or notice(f"{name} was not handed in.")
        parts[key] = html
    return {key: html for key, html in parts.items() if html}
