"""Each test and each algorithm of causal discovery as a short function, written to be read.

These functions follow the lecture step by step. They are slow, and they do not check their input.
The library's fast versions are tested against them.

A test takes a DataFrame and returns a p-value. PC, HITON and IAMB take the names of the variables
and a function ``p_value(a, b, S)``, which tests whether a and b are independent given those in S.
GES, LiNGAM and invariant prediction take a DataFrame of measurements.

Examples
--------
>>> from functools import partial
>>> from fslib.causal import LinearGaussianNetwork
>>> network = LinearGaussianNetwork({("a", "c"): 1, ("b", "c"): 1, ("c", "d"): 1})
>>> data = network.sample(1000, random_state=0)
>>> neighbours, separators = pc_skeleton(list(data), partial(fisher_z_test, data), alpha=0.01)
>>> sorted(meek_rules(neighbours, pc_colliders(neighbours, separators)))
[('a', 'c'), ('b', 'c'), ('c', 'd')]
"""

from fslib.causal._discovery._hiton import hiton_blanket, hiton_neighbours
from fslib.causal._discovery._iamb import iamb_blanket
from fslib.causal._discovery._pc import meek_rules, pc_colliders, pc_skeleton
from fslib.causal._independence._counts import chi2_test, g2_test
from fslib.causal._independence._fisher import fisher_z_test
from fslib.causal._independence._mixed import f_test, mixed_test, residual_test
from fslib.causal._linear._ges import equivalent_dags, ges_search, local_bic
from fslib.causal._linear._invariance import invariance_test, invariant_causes
from fslib.causal._linear._lingam import lingam_order, lingam_parents, non_gaussianity

__all__ = [
    "chi2_test",
    "equivalent_dags",
    "f_test",
    "fisher_z_test",
    "g2_test",
    "ges_search",
    "hiton_blanket",
    "hiton_neighbours",
    "iamb_blanket",
    "invariance_test",
    "invariant_causes",
    "lingam_order",
    "lingam_parents",
    "local_bic",
    "meek_rules",
    "mixed_test",
    "non_gaussianity",
    "pc_colliders",
    "pc_skeleton",
    "residual_test",
]
