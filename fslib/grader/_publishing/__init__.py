"""Stage 5, publish: feedback for the students, and the overview and exports."""

from fslib.grader._publishing._export import export
from fslib.grader._publishing._next import NextStep, next_steps
from fslib.grader._publishing._overview import write_overview
from fslib.grader._publishing._publish import publish
from fslib.grader._publishing._readiness import withheld_until
from fslib.grader._publishing._returning import feedback_zip
from fslib.grader._publishing._targets import Export
from fslib.grader._publishing._totals import Total, term_totals

__all__ = [
    "Export",
    "NextStep",
    "Total",
    "export",
    "feedback_zip",
    "next_steps",
    "publish",
    "term_totals",
    "withheld_until",
    "write_overview",
]
