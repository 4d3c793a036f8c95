"""Wrappers: they train a model on many subsets of the features, and keep the best subset.

`fslib.search.plain` has each search strategy as a short function that you can read.
"""

from fslib.search._base import Search
from fslib.search._bound import complexity_bound
from fslib.search._nested import NestedSubsets
from fslib.search._stability import Stability, stability
from fslib.search._stability_selection import StabilitySelection
from fslib.search._strategies._annealing import Annealing
from fslib.search._strategies._beam import Beam
from fslib.search._strategies._exhaustive import Exhaustive
from fslib.search._strategies._floating import FloatingBackward, FloatingForward
from fslib.search._strategies._genetic import Genetic
from fslib.search._strategies._greedy import Backward, Forward
from fslib.search._strategies._plus_take_away import PlusTakeAway
from fslib.search._walk import Walk

__all__ = [
    "Annealing",
    "Backward",
    "Beam",
    "Exhaustive",
    "FloatingBackward",
    "FloatingForward",
    "Forward",
    "Genetic",
    "NestedSubsets",
    "PlusTakeAway",
    "Search",
    "Stability",
    "StabilitySelection",
    "Walk",
    "complexity_bound",
    "stability",
]
