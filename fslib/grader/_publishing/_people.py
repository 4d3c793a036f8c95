"""Everyone whom a course knows, for reports."""

from dataclasses import replace

from fslib.grader._course._folder import Course
from fslib.grader._course._people import Student
from fslib.grader._course._roster import read_roster
from fslib.grader._course._teams import Teams
from fslib.grader._intake._store import Store


def known_students(course: Course, homework: list[str]) -> dict[str, Student]:
    """Return the roster and all who handed in, with the platforms' ids that `collect` saw."""
    students = {student.id: student for student in read_roster(course)}
    for name in homework:
        teams = Teams(course, name)
        for sender in (s for s in Store(course, name).senders() if s.id not in teams.all):
            known = students.setdefault(sender.id, sender)
            aliases = tuple(dict.fromkeys(known.aliases + sender.aliases))
            students[sender.id] = replace(known, aliases=aliases)
        for id_ in (m for owner in course.submitters(name) for m in teams.members(owner)):
            students.setdefault(id_, Student(id_))
    return students
