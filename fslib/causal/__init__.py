"""Causal networks, tests of conditional independence, and the discovery of causes.

`fslib.causal.plain` holds a short, readable version of each test and each algorithm.
"""

from fslib.causal import plain
from fslib.causal._discovery._hiton import hiton, hiton_mb, hiton_pc
from fslib.causal._discovery._iamb import iamb
from fslib.causal._discovery._pc import pc
from fslib.causal._discovery._results import HitonResult, PCResult
from fslib.causal._graph import Graph
from fslib.causal._independence._base import IndependenceTest
from fslib.causal._independence._choice import independence_test
from fslib.causal._independence._oracle import Oracle
from fslib.causal._linear._ges import ges
from fslib.causal._linear._invariance import InvariantResult, invariant_prediction
from fslib.causal._linear._lingam import LingamResult, lingam
from fslib.causal._measures import (
    blanket_precision_recall,
    edge_precision_recall,
    structural_hamming_distance,
)
from fslib.causal._networks._discrete import BayesianNetwork
from fslib.causal._networks._gaussian import LinearGaussianNetwork
from fslib.causal._networks._lucas import lucas
from fslib.causal._selector import MarkovBlanket
from fslib.causal._steps import Step

__all__ = [
    "BayesianNetwork",
    "Graph",
    "HitonResult",
    "IndependenceTest",
    "InvariantResult",
    "LinearGaussianNetwork",
    "LingamResult",
    "MarkovBlanket",
    "Oracle",
    "PCResult",
    "Step",
    "blanket_precision_recall",
    "edge_precision_recall",
    "ges",
    "hiton",
    "hiton_mb",
    "hiton_pc",
    "iamb",
    "independence_test",
    "invariant_prediction",
    "lingam",
    "lucas",
    "pc",
    "plain",
    "structural_hamming_distance",
]
