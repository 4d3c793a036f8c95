"""The NIPS 2003 feature selection challenge: baselines, entries and their scores."""

from fslib.challenge._baselines import baseline
from fslib.challenge._classifier import selection_classifier
from fslib.challenge._committee import Committee
from fslib.challenge._cross_validation import cv_ber
from fslib.challenge._entry import Entry
from fslib.challenge._features import selected_features
from fslib.challenge._journal import Difference, Journal
from fslib.challenge._predictions import Predictions, Score, SplitScore
from fslib.challenge._predictions import signs as signs  # for fslib's other packages
from fslib.challenge._record import Record
from fslib.challenge._references import reference

__all__ = [
    "Committee",
    "Difference",
    "Entry",
    "Journal",
    "Predictions",
    "Record",
    "Score",
    "SplitScore",
    "baseline",
    "cv_ber",
    "reference",
    "selected_features",
    "selection_classifier",
]
