"""Filters: rank and select features without training the predictor.

`fslib.filters.plain` has each method once more, as a short function that is written to be read.
"""

from fslib.filters import plain
from fslib.filters._criteria.rank import Rank
from fslib.filters._criteria.score import group_correlation, s2n, score
from fslib.filters._criteria.table import CRITERIA, Criterion
from fslib.filters._criteria.weigh import Weigh
from fslib.filters._designs import factorial_design, find_distracters
from fslib.filters._forward.cmim import CMIM
from fslib.filters._forward.gram_schmidt import GramSchmidt
from fslib.filters._forward.mrmr import MRMR
from fslib.filters._information.distracters import EliminateDistracters
from fslib.filters._information.measures import (
    conditional_mutual_information,
    entropy,
    expected_mutual_information,
    mutual_information,
)
from fslib.filters._kernels.hsic_lasso import HSICLasso
from fslib.filters._relief.relief import Relief
from fslib.filters._relief.relieff import ReliefF
from fslib.filters._relief.simba import Simba
from fslib.filters._shared.columns import discretize
from fslib.filters._significance.knockoffs import Knockoffs
from fslib.filters._significance.p_values import (
    Significant,
    bonferroni,
    false_discovery_rate,
    null_distribution,
    p_values,
)
from fslib.filters._significance.probe import Probe, make_probes

__all__ = [
    "CMIM",
    "CRITERIA",
    "MRMR",
    "Criterion",
    "EliminateDistracters",
    "GramSchmidt",
    "HSICLasso",
    "Knockoffs",
    "Probe",
    "Rank",
    "Relief",
    "ReliefF",
    "Significant",
    "Simba",
    "Weigh",
    "bonferroni",
    "conditional_mutual_information",
    "discretize",
    "entropy",
    "expected_mutual_information",
    "factorial_design",
    "false_discovery_rate",
    "find_distracters",
    "group_correlation",
    "make_probes",
    "mutual_information",
    "null_distribution",
    "p_values",
    "plain",
    "s2n",
    "score",
]
