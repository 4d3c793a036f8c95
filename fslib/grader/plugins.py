"""The classes that a course's ``nbgrader_config.json`` names, which lead nbgrader to fslib."""

from fslib.grader._nbgrader._converters import Pipeline
from fslib.grader._nbgrader._exchange import Collect, FetchFeedback, ReleaseFeedback, Submit
from fslib.grader._nbgrader._export import Export
from fslib.grader._nbgrader._formgrader import install

__all__ = ["Collect", "Export", "FetchFeedback", "Pipeline", "ReleaseFeedback", "Submit"]

install()
