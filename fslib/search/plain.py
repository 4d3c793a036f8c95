"""Each search strategy as a short function that reads like its pseudo-code.

A strategy takes a `fslib.search.Walk`, which scores subsets and records the steps. The estimators
call these very functions. To run one with no shortcut at all, write
``Search(model, forward, fast=False)``.

`stability_selection` and `first_of_lasso` take arrays. `fslib.search.StabilitySelection` is tested
against them.
"""

from fslib.search._stability_selection import first_of_lasso, stability_selection
from fslib.search._strategies._annealing import annealing
from fslib.search._strategies._beam import beam
from fslib.search._strategies._exhaustive import exhaustive
from fslib.search._strategies._floating import floating_backward, floating_forward
from fslib.search._strategies._genetic import genetic
from fslib.search._strategies._greedy import backward, forward
from fslib.search._strategies._plus_take_away import plus_take_away

__all__ = [
    "annealing",
    "backward",
    "beam",
    "exhaustive",
    "first_of_lasso",
    "floating_backward",
    "floating_forward",
    "forward",
    "genetic",
    "plus_take_away",
    "stability_selection",
]
