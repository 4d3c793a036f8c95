"""Write the feedback pages and the overview of a homework."""

from fslib.grader._course._folder import Course
from fslib.grader._course._roster import read_roster
from fslib.grader._course._storage import update_text
from fslib.grader._marking._by_hand import record_marks
from fslib.grader._marking._result import Result
from fslib.grader._marking._standing import by_hand_in
from fslib.grader._publishing._feedback import FeedbackPages
from fslib.grader._publishing._overview import write_overview
from fslib.grader._publishing._readiness import (
    as_published,
    is_held_back,
    unfinished_policy,
    withheld_until,
    without_secrets,
)


def publish(
    course: Course, homework: str, results: list[Result], unfinished: str | None = None
) -> list[str]:
    """Write each student's page and the instructor's. The caller holds the course's lock.

    Parameters
    ----------
    course : Course
    homework : str
    results : list of Result
        The whole class, as `results` gives it.
    unfinished : {"wait", "provisional", "zero"}, optional
        What becomes of a grade that is not final. By default, as ``course.toml`` says.

    Returns
    -------
    list of str
        Sentences that tell the instructor what the feedback leaves out for now.
    """
    policy, until = unfinished_policy(course, unfinished), withheld_until(course, homework)
    pages, n_waiting = FeedbackPages(course, homework, by_hand_in(results), read_roster(course)), 0
    record_marks(course, homework, results)
    for result in (as_published(each, policy) for each in results):
        path = course.feedback(homework, result.student)
        if result.status == "missing":
            path.unlink(missing_ok=True)
        elif is_held_back(result, policy):
            n_waiting += 1
            if result.status != "pending" or path.exists():  # an older page must not stay
                update_text(path, pages.render_waiting(result))
        else:
            shown = without_secrets(result) if until else result
            update_text(path, pages.render(shown, provisional=bool(result.unfinished)))
    notices = []
    if n_waiting:
        notices.append(
            f"{n_waiting} of the grades are not finished, so their feedback shows no points yet."
        )
        if policy == "wait" and any(result.unmarked for result in results):
            notices[0] += (
                " Mark the written answers in Formgrader. To return the automatic results first, "
                "add --provisional; to count unmarked answers as 0, add --unmarked-as-zero."
            )
    if until:
        notices.append(
            f"The feedback leaves out expected values and the graded BER until {until}. "
            f"An entry's points wait too. Then run this again: fslib course grade {homework}"
        )
    write_overview(course, homework, results, notices)
    return notices
