"""Each filter as one short function that reads like its formula or its pseudo-code.

These functions are for reading. In a notebook, run ``from fslib.filters import plain``, and then
``plain.relief??`` shows the source. They take NumPy arrays, check nothing and are slow. The
library's fast versions are tested against them.

In the signatures, ``Floats`` means an array of real numbers, and ``Array`` means any array.

Examples
--------
>>> import numpy as np
>>> x, y = np.array([0, 2, 4, 6]), np.array([-1, -1, 1, 1])
>>> print(s2n(x, y))
2.0
"""

from fslib.filters._criteria.hsic import centred, class_kernel, gaussian_kernel, hsic
from fslib.filters._criteria.plain_tables import (
    balanced_accuracy,
    bayesian_accuracy,
    bayesian_measure,
    bayesian_relevance,
    bi_normal_separation,
    chi2,
    conditional_mutual_information,
    count_table,
    entropy,
    f_measure,
    frequencies,
    gain_ratio,
    gini,
    j_measure,
    jeffreys_matusita,
    kolmogorov_distance,
    mdl,
    mutual_information,
    odds_ratio,
    relief_x,
    separability_split_value,
    symmetrical_uncertainty,
    true_positives,
    value_difference_metric,
    weight_of_evidence,
)
from fslib.filters._criteria.rank import (
    auc,
    f_statistic,
    fisher,
    pearson,
    s2n,
    t_statistic,
    welch_t,
)
from fslib.filters._forward.cmim import cmim
from fslib.filters._forward.gram_schmidt import gram_schmidt
from fslib.filters._forward.mrmr import mrmr
from fslib.filters._information.distracters import eliminate_distracters
from fslib.filters._kernels.hsic_lasso import hsic_lasso
from fslib.filters._relief.relief import relief
from fslib.filters._relief.relieff import relieff
from fslib.filters._relief.simba import simba
from fslib.filters._significance.knockoff_sampler import gaussian_knockoffs
from fslib.filters._significance.knockoffs import knockoff_statistics, knockoff_threshold
from fslib.filters._significance.p_values import benjamini_hochberg, permutation_test
from fslib.filters._significance.probe import probe_method

__all__ = [
    "auc",
    "balanced_accuracy",
    "bayesian_accuracy",
    "bayesian_measure",
    "bayesian_relevance",
    "benjamini_hochberg",
    "bi_normal_separation",
    "centred",
    "chi2",
    "class_kernel",
    "cmim",
    "conditional_mutual_information",
    "count_table",
    "eliminate_distracters",
    "entropy",
    "f_measure",
    "f_statistic",
    "fisher",
    "frequencies",
    "gain_ratio",
    "gaussian_kernel",
    "gaussian_knockoffs",
    "gini",
    "gram_schmidt",
    "hsic",
    "hsic_lasso",
    "j_measure",
    "jeffreys_matusita",
    "knockoff_statistics",
    "knockoff_threshold",
    "kolmogorov_distance",
    "mdl",
    "mrmr",
    "mutual_information",
    "odds_ratio",
    "pearson",
    "permutation_test",
    "probe_method",
    "relief",
    "relief_x",
    "relieff",
    "s2n",
    "separability_split_value",
    "simba",
    "symmetrical_uncertainty",
    "t_statistic",
    "true_positives",
    "value_difference_metric",
    "weight_of_evidence",
    "welch_t",
]
