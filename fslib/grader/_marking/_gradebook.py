"""nbgrader's gradebook, read and written through nbgrader's own model of it.

Everything is written in one transaction. nbgrader's `Gradebook` class commits after every grade,
which is slow for a class and leaves half a class graded after a crash. nbgrader takes seconds to
import, so each function here imports it only when it is called.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from fslib.errors import InputError
from fslib.grader._course._folder import Course
from fslib.grader._course._people import Student
from fslib.grader._marking._result import Result
from fslib.grader._release._assignment import Assignment
from fslib.grader._release._master import Master, by_id, is_locked, role


class Mark(NamedTuple):
    """What a person entered for one cell, and whether the cell waits to be looked at."""

    score: float | None = None
    extra: float | None = None
    waiting: bool = False


@dataclass
class HandMarks:
    """What a person entered in Formgrader for one student. A cell is ``(notebook, id)``."""

    marks: dict[tuple[str, str], Mark] = field(default_factory=dict)
    comments: dict[tuple[str, str], str] = field(default_factory=dict)
    flagged: bool = False
    extension: timedelta | None = None


@contextmanager
def _session(course: Course, *, write: bool = False) -> Iterator[Any]:
    """Open the gradebook for one transaction. For reading, yield ``None`` if there is none yet."""
    if not write and not course.gradebook.is_file():
        yield None
        return
    import sqlalchemy as sql
    from sqlalchemy.orm import Session

    address = sql.URL.create("sqlite", database=str(course.gradebook))
    engine = sql.create_engine(address, connect_args={"timeout": 30, "isolation_level": None})
    begin = "BEGIN IMMEDIATE" if write else "BEGIN"
    sql.event.listen(engine, "begin", lambda connection: connection.exec_driver_sql(begin))
    try:
        with Session(engine) as session, session.begin():
            exists = sql.inspect(session.connection()).has_table("grade")
            if write and not exists:
                _create_tables(session.connection())
            yield session if exists or write else None
    except sql.exc.DBAPIError as error:
        raise InputError(f"{course.gradebook}: {error.orig}. The gradebook is as it was.") from None
    finally:
        engine.dispose()


def _create_tables(connection: Any) -> None:
    from alembic.migration import MigrationContext
    from alembic.script import ScriptDirectory
    from nbgrader import api, dbutil

    api.Base.metadata.create_all(connection)
    MigrationContext.configure(connection).stamp(ScriptDirectory(dbutil.ALEMBIC_DIR), "head")


def create_gradebook(course: Course) -> None:
    """Make an empty gradebook, unless there is one.

    Formgrader would make it with the program ``alembic``, and fail where that is not on the path.
    """
    with _session(course, write=True):
        pass


def _of_homework(session: Any, homework: str, *columns: Any) -> Any:
    """Query some columns of each notebook that was handed in for a homework."""
    from nbgrader import api

    query = session.query(api.SubmittedAssignment.student_id, api.Notebook.name, *columns)
    query = query.select_from(api.SubmittedNotebook).join(api.SubmittedNotebook.assignment)
    query = query.join(api.SubmittedNotebook.notebook).join(api.Notebook.assignment)
    return query.filter(api.Assignment.name == homework)


def read_marks(course: Course, homework: str) -> dict[str, HandMarks]:
    """Read what was entered by hand, for each student whose hand-in is in the gradebook."""
    found: dict[str, HandMarks] = defaultdict(HandMarks)
    with _session(course) as session:
        if session is None:
            return {}
        from nbgrader.api import BaseCell, Comment, Grade, SubmittedAssignment, SubmittedNotebook

        columns: Any = SubmittedNotebook.flagged, SubmittedAssignment.extension
        for student, _, flagged, extension in _of_homework(session, homework, *columns):
            found[student].flagged |= bool(flagged)
            found[student].extension = extension
        columns = BaseCell.name, Grade.manual_score, Grade.extra_credit, Grade.needs_manual_grade
        query = _of_homework(session, homework, *columns).join(SubmittedNotebook.grades)
        for student, notebook, cell, *mark in query.join(Grade.cell):
            found[student].marks[notebook, cell] = Mark(*mark)
        query = _of_homework(session, homework, BaseCell.name, Comment.manual_comment)
        query = query.join(SubmittedNotebook.comments).join(Comment.cell)
        for student, notebook, cell, comment in query.filter(Comment.manual_comment != ""):
            found[student].comments[notebook, cell] = comment
    return dict(found)


def read_due(course: Course, homework: str) -> datetime | None:
    """Read the due date that Formgrader shows."""
    with _session(course) as session:
        if session is None:
            return None
        from nbgrader import api

        due = session.query(api.Assignment.duedate).filter_by(name=homework).scalar()
    return due and due.replace(tzinfo=UTC)


def _in_utc(moment: datetime | str | None) -> datetime | None:
    moment = datetime.fromisoformat(moment) if isinstance(moment, str) else moment
    return moment.astimezone(UTC).replace(tzinfo=None) if moment else None


class _Writer:
    """Writes rows in bulk. Loading nbgrader's objects would compute all their totals each time."""

    def __init__(self, session: Any) -> None:
        from nbgrader import api

        self.session, self.api = session, api

    def put(self, model: Any, keys: list[str], rows: list[dict[str, Any]]) -> list[str]:
        """Insert or update the rows with these keys, and return their ids."""
        from sqlalchemy import insert, update

        query = self.session.query(model.id, *(getattr(model, key) for key in keys))
        query = query.select_from(model).filter(
            getattr(model, keys[0]).in_({row[keys[0]] for row in rows})
        )
        known = {tuple(key): id_ for id_, *key in query}
        ids, new, changed = [], [], []
        for row in rows:
            id_ = known.get(tuple(row[key] for key in keys))
            ids.append(id_ or row.get("id") or self.api.new_uuid())
            if id_ is None:
                new.append(row | {"id": ids[-1]})
            elif len(row) > len(keys):
                changed.append(row | {"id": id_})
        for statement, batch in ((insert(model), new), (update(model), changed)):
            if batch:
                self.session.execute(statement, batch)
        return ids

    def _delete(self, model: Any, column: str, ids: Iterable[str]) -> None:
        table = model.__table__
        self.session.execute(table.delete().where(table.c[column].in_(list(ids))))

    def _ids(self, model: Any, column: str, ids: Iterable[str]) -> list[str]:
        query = self.session.query(model.id).filter(getattr(model, column).in_(list(ids)))
        return [id_ for (id_,) in query]

    def _drop_cells(self, notebook: str, place: object, kept: Iterable[str] = ()) -> None:
        """Remove the cells that the source has lost, unless a person has marked one."""
        api, query = self.api, self.session.query
        cells = query(api.BaseCell.id, api.BaseCell.name).filter_by(notebook_id=notebook)
        gone = {id_: name for id_, name in cells if id_ not in kept}
        by_hand = api.Grade.manual_score.is_not(None) | (api.Grade.extra_credit != 0)
        for model, filled in (
            (api.Grade, by_hand),
            (api.Comment, api.Comment.manual_comment != ""),
        ):
            for (id_,) in query(model.cell_id).filter(model.cell_id.in_(gone), filled).limit(1):
                raise InputError(
                    f"{place}: the cell {gone[id_]} is gone, but the gradebook holds marks or "
                    "comments made by hand for it. Put it back (0 points will do), or clear those "
                    "in Formgrader."
                )
            self._delete(model, "cell_id", gone)
        for model in (api.GradeCell, api.SolutionCell, api.TaskCell, api.BaseCell):
            self._delete(model, "id", gone)

    def put_cells(self, master: Master, notebook: str) -> dict[str, dict[str, str]]:
        """Make the gradebook's cells those of the source. Return their rows by kind and name."""
        api, cells, rows = self.api, by_id(master.graded), {}
        models = {"grade": api.GradeCell, "solution": api.SolutionCell, "task": api.TaskCell}
        for kind, model in models.items():
            wanted = {name: cell for name, cell in cells.items() if role(cell).get(kind)}
            values = [{"notebook_id": notebook, "name": name} for name in wanted]
            for row, cell in zip(values, wanted.values(), strict=True):
                if kind != "solution":
                    row |= {"max_score": role(cell)["points"], "cell_type": cell["cell_type"]}
            ids = self.put(model, ["notebook_id", "name"], values)
            rows[kind] = dict(zip(wanted, ids, strict=True))
        self._drop_cells(
            notebook, master.origin, [i for ids in rows.values() for i in ids.values()]
        )
        sources = [
            {"notebook_id": notebook, "name": name, "source": cell["source"]}
            | {"cell_type": "code" if cell["cell_type"] == "code" else "markdown"}
            | {"locked": is_locked(cell), "checksum": role(cell).get("checksum")}
            for name, cell in cells.items()
        ]
        kept = self.put(api.SourceCell, ["notebook_id", "name"], sources)
        present = self._ids(api.SourceCell, "notebook_id", [notebook])
        self._delete(api.SourceCell, "id", set(present) - set(kept))
        return rows

    def drop_other_notebooks(self, assignment: Assignment, row: str, kept: list[str]) -> None:
        api = self.api
        for notebook in set(self._ids(api.Notebook, "assignment_id", [row])) - set(kept):
            self._drop_cells(notebook, assignment.folder)
            self._delete(api.SourceCell, "notebook_id", [notebook])
            self._delete(api.SubmittedNotebook, "notebook_id", [notebook])
            self._delete(api.Notebook, "id", [notebook])

    def drop_hand_ins(self, assignment: str, students: Iterable[str]) -> None:
        api, handed_in = self.api, self.api.SubmittedAssignment
        query = self.session.query(handed_in.id).filter_by(assignment_id=assignment)
        rows = [id_ for (id_,) in query.filter(handed_in.student_id.in_(list(students)))]
        notebooks = self._ids(api.SubmittedNotebook, "assignment_id", rows)
        for model in (api.Grade, api.Comment):
            self._delete(model, "notebook_id", notebooks)
        self._delete(api.SubmittedNotebook, "id", notebooks)
        self._delete(handed_in, "id", rows)

    def put_grades(
        self,
        master: Master,
        cells: Mapping[str, Mapping[str, str]],
        results: Mapping[str, Result],
        rewritten: Mapping[str, Collection[str]],
    ) -> None:
        """Write one notebook's automatic marks. ``results`` are keyed by their hand-ins' rows."""
        grades, comments = [], []
        for row, result in results.items():
            questions = {question.id: question for question in result.questions}
            by_hand = rewritten.get(result.student, ())
            for name, cell in (cells["grade"] | cells["task"]).items():  # type: ignore[operator]
                question = questions[master.prefix + name]
                grade = {"notebook_id": row, "cell_id": cell, "auto_score": question.auto}
                if question.manual is None or question.id in by_hand:
                    grade["needs_manual_grade"] = question.is_unmarked
                if question.id in by_hand:
                    grade |= {
                        "manual_score": question.manual,
                        "extra_credit": question.extra or None,
                    }
                grades.append(grade)
            for name, cell in (cells["solution"] | cells["task"]).items():  # type: ignore[operator]
                comments.append({"notebook_id": row, "cell_id": cell})
                if by_hand and (key := master.question_of(name)) in by_hand:
                    first = questions.pop(key, None)  # a question may have several answer cells
                    comments[-1]["manual_comment"] = (first and first.comment) or None
        self.put(self.api.Grade, ["notebook_id", "cell_id"], grades)
        self.put(self.api.Comment, ["notebook_id", "cell_id"], comments)


def write_gradebook(
    course: Course,
    assignment: Assignment,
    results: Iterable[Result] = (),
    roster: Iterable[Student] = (),
    *,
    due: datetime | None,
    withdrawn: Iterable[str] = (),
    rewritten: Mapping[str, Collection[str]] | None = None,
) -> None:
    """Store a homework and its automatic marks, all or nothing.

    Parameters
    ----------
    course : Course
    assignment : Assignment
    results : iterable of Result
    roster : iterable of Student
    due : datetime or None
    withdrawn : iterable of str
        The students whose hand-ins are gone. Their rows are removed.
    rewritten : mapping, optional
        For some students, the ids of the questions whose answers have changed. Only for these are
        the marks by hand and the comments written, from the results.
    """
    results = list(results)
    with _session(course, write=True) as session:
        writer = _Writer(session)
        api, put = writer.api, writer.put
        put(api.Course, ["id"], [{"id": course.settings.id}])
        values = {"name": assignment.name, "course_id": course.settings.id, "duedate": _in_utc(due)}
        (row,) = put(api.Assignment, ["name"], [values])
        students = {result.student: {"id": result.student} for result in results}
        for student in roster:
            names = {key: getattr(student, key) for key in ("first_name", "last_name", "email")}
            students[student.id] = {"id": student.id} | {k: v for k, v in names.items() if v}
        put(api.Student, ["id"], list(students.values()))
        writer.drop_hand_ins(row, withdrawn)
        hand_ins = [
            {"assignment_id": row, "student_id": r.student, "timestamp": _in_utc(r.timestamp)}
            for r in results
        ]
        handed_in = put(api.SubmittedAssignment, ["assignment_id", "student_id"], hand_ins)
        notebooks: list[str] = []
        for name, master in assignment.notebooks.items():
            kernel = json.dumps(master.graded["metadata"].get("kernelspec", {}))
            values = {"assignment_id": row, "name": name, "kernelspec": kernel}
            notebooks += put(api.Notebook, ["assignment_id", "name"], [values])
            cells = writer.put_cells(master, notebooks[-1])
            submitted = [
                {"notebook_id": notebooks[-1], "assignment_id": id_}
                | {"late_submission_penalty": _penalty(master, result)}
                for id_, result in zip(handed_in, results, strict=True)
            ]
            ids = put(api.SubmittedNotebook, ["notebook_id", "assignment_id"], submitted)
            by_row = dict(zip(ids, results, strict=True))
            writer.put_grades(master, cells, by_row, rewritten or {})
        writer.drop_other_notebooks(assignment, row, notebooks)


def _penalty(master: Master, result: Result) -> Any:
    """Return this notebook's part of the late penalty, or ``None`` if there is none."""
    if not result.late_penalty:
        return None
    questions = (result[rule.id] for rule in master.rules.values())
    return round(sum(result.late_share_of(question) * question.points for question in questions), 2)
