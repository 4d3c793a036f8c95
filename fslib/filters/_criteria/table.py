"""The table of ranking criteria."""

import difflib
from collections.abc import Mapping
from dataclasses import dataclass, field
from types import MappingProxyType

from fslib.filters._criteria import count_formulas as counts
from fslib.filters._criteria import moment_formulas as moments
from fslib.filters._criteria.summaries import (
    ConfusionSummary,
    FitSummary,
    Formula,
    GroupSummary,
    KernelSummary,
    PresenceSummary,
    RankSummary,
    Summary,
    TableSummary,
)


@dataclass(frozen=True)
class Criterion:
    """The description of one entry of `CRITERIA`.

    Attributes
    ----------
    name : str
        What `score` calls it.
    title : str
        What the literature calls it.
    formula : str
        Its definition, in LaTeX.
    features : tuple of str
        The kinds of feature for which it is defined, of "binary", "categorical" and "continuous".
    targets : tuple of str
        The same for the target.
    discretisation : str
        What is done to a feature of another kind.
    symmetric : bool
        Whether it treats the classes alike, so that exchanging the labels changes nothing.
    test : str or None
        The tabulated test that `p_values` uses, if there is one.
    comment : str
        When to use it, and what to beware of.

    Examples
    --------
    >>> CRITERIA["chi2"].features
    ('binary', 'categorical')
    """

    name: str
    title: str
    formula: str
    features: tuple[str, ...]
    targets: tuple[str, ...]
    discretisation: str
    symmetric: bool
    test: str | None
    comment: str
    _summary: type[Summary] = field(repr=False)
    _value: Formula = field(repr=False)
    _p_value: Formula | None = field(repr=False)
    #: The value below which a two-class formula speaks for the other class.
    _neutral: float = field(repr=False)


_BINARY, _DISCRETE, _ORDERED = ("binary",), ("binary", "categorical"), ("binary", "continuous")
_KINDS = {
    TableSummary: (_DISCRETE, _DISCRETE, "n_bins bins"),
    ConfusionSummary: (_BINARY, _BINARY, "cut at the median"),
    PresenceSummary: (_BINARY, _BINARY, "cut at 0"),
    GroupSummary: (_ORDERED, _BINARY, "none"),
    RankSummary: (_ORDERED, _BINARY, "none"),
    FitSummary: (_ORDERED, (*_DISCRETE, "continuous"), "none"),
    KernelSummary: (_ORDERED, (*_DISCRETE, "continuous"), "none"),
}
_F_TEST, _G_TEST = ("F", moments.f_test), ("G", counts.g_test)


def _row(
    name: str,
    title: str,
    summary: type[Summary],
    value: Formula,
    formula: str,
    comment: str,
    test: tuple[str, Formula] | None = None,
    *,
    symmetric: bool = True,
    neutral: float = 0.0,
) -> Criterion:
    test_name, p_value = test or (None, None)
    return Criterion(
        name,
        title,
        formula,
        *_KINDS[summary],
        symmetric,
        test_name,
        comment,
        summary,
        value,
        p_value,
        neutral,
    )


# A table reads better packed than with an argument on each line.
# fmt: off
_ROWS = (
    # The 23 rows of the lecture's table, in its order
    _row("bayesian_accuracy", "Bayesian accuracy", TableSummary, counts.bayesian_accuracy,
         r"A = \sum_x \max_y P",
         "The best accuracy of any rule on this feature. Ties often when one class dominates."),
    _row("balanced_accuracy", "Balanced accuracy", ConfusionSummary, counts.balanced_accuracy,
         r"(\mathit{tpr} + 1 - \mathit{fpr}) / 2",
         "For unbalanced classes. Equals the AUC of a binary feature.", neutral=0.5),
    _row("bi_normal_separation", "Bi-normal separation", ConfusionSummary,
         counts.bi_normal_separation, r"\Phi^{-1}(\mathit{tpr}) - \Phi^{-1}(\mathit{fpr})",
         "For text. The rates are clipped to [0.0005, 0.9995]."),
    _row("f_measure", "F-measure", ConfusionSummary, counts.f_measure,
         r"2\mathit{tp} / (2\mathit{tp} + \mathit{fp} + \mathit{fn})",
         "For text. Rewards only features that are high in the positive class.", symmetric=False),
    _row("odds_ratio", "Odds ratio", ConfusionSummary, counts.odds_ratio,
         r"\mathit{tp} \cdot \mathit{tn} / (\mathit{fp} \cdot \mathit{fn})",
         "For text; favours rare features. A 0 in the denominator counts as 1.", neutral=1.0),
    _row("means_separation", "Means separation", GroupSummary, moments.s2n,
         r"(\mu_+ - \mu_-) / (\sigma_+ + \sigma_-)", "The same as s2n."),
    _row("t_statistic", "T statistic", GroupSummary, moments.t_statistic,
         r"(\mu_+ - \mu_-) / (s \sqrt{1/m_+ + 1/m_-})",
         "Pools the variances. Ranks two classes as Pearson's correlation does.",
         ("Student", moments.t_test)),
    _row("pearson", "Pearson correlation", FitSummary, moments.pearson,
         r"R = \operatorname{cov}(x, y) / (\sigma_x \sigma_y)",
         "Sees linear dependence only.", _F_TEST),
    _row("group_correlation", "Group correlation", FitSummary, moments.pearson,
         r"k \, r_{xy} / \sqrt{k + k(k-1) \, r_{xx}}",
         "Pearson's for one feature. The function group_correlation scores a subset.", _F_TEST),
    _row("chi2", "Chi-squared", TableSummary, counts.chi2,
         r"m \sum (P - Q)^2 / Q",
         "Grows with the number of examples and of values.", ("Chi-squared", counts.chi2_test)),
    _row("relief", "ReliefX", TableSummary, counts.relief,
         r"(\sum P^2 - S_x S_y) / (S_y (1 - S_y))",
         "Relief without neighbours, so univariate. The class Relief sees interactions."),
    _row("separability_split_value", "Separability split value", TableSummary,
         counts.separability_split_value,
         r"\max_{\text{cut}} \sum_y [2 L_y (U - U_y) - \min(L_y, U_y)]",
         "A decision tree's index. Cuts between bins, and takes categories in numeric order."),
    _row("kolmogorov_distance", "Kolmogorov distance", TableSummary, counts.kolmogorov_distance,
         r"\sum \lvert P - Q \rvert", "Little swayed by rare values."),
    _row("bayesian_measure", "Bayesian measure", TableSummary, counts.bayesian_measure,
         r"B = \sum P(x) P(y \mid x)^2", "One less Vajda's entropy. Ranks as gini does."),
    _row("kullback_leibler", "Kullback-Leibler divergence", TableSummary,
         counts.mutual_information, r"\sum P \log (P / Q)",
         "The same as mutual_information.", _G_TEST),
    _row("jeffreys_matusita", "Jeffreys-Matusita distance", TableSummary, counts.jeffreys_matusita,
         r"\sum (\sqrt{P} - \sqrt{Q})^2", "Twice the squared Hellinger distance."),
    _row("value_difference_metric", "Value difference metric", TableSummary,
         counts.value_difference_metric,
         r"\sum_{x < x'} \sum_y (P(y \mid x) - P(y \mid x'))^2",
         "Weighs rare values like common ones, and grows with their number."),
    _row("mutual_information", "Mutual information", TableSummary, counts.mutual_information,
         r"I = H(X) + H(Y) - H(X, Y)",
         "Sees any dependence. Favours features with many values.", _G_TEST),
    _row("gain_ratio", "Information gain ratio", TableSummary, counts.gain_ratio,
         r"I / H(X)", "Corrects for many values, but favours nearly constant features."),
    _row("symmetrical_uncertainty", "Symmetrical uncertainty", TableSummary,
         counts.symmetrical_uncertainty, r"2 I / (H(X) + H(Y))",
         "From 0 to 1. Little bias towards many values."),
    _row("j_measure", "J-measure", TableSummary, counts.j_measure,
         r"\max_x \sum_y P \log (P / Q)", "The information in the feature's best single rule."),
    _row("weight_of_evidence", "Weight of evidence", TableSummary, counts.weight_of_evidence,
         r"\sum Q \, \lvert \log (\operatorname{odds}(y \mid x) / \operatorname{odds}(y)) \rvert",
         "A count of 0 in the odds becomes one half."),
    _row("mdl", "Minimum description length", TableSummary, counts.mdl,
         r"(\ell(\text{all}) - \sum_x \ell(\text{examples with } x)) / m",
         "Charges for each value, so noise tends to score below a constant's 0."),
    # From the other slides, and the usual variants
    _row("s2n", "Signal to noise", GroupSummary, moments.s2n,
         r"(\mu_+ - \mu_-) / (\sigma_+ + \sigma_-)",
         "Golub's ratio, which is half of CLOP's. Three of the five baselines use it."),
    _row("fisher", "Fisher's criterion", GroupSummary, moments.fisher,
         r"(\mu_+ - \mu_-)^2 / (\sigma_+^2 + \sigma_-^2)", "Weighs both classes alike."),
    _row("fisher_regression", "Fisher score of a regression", FitSummary,
         moments.fisher_regression, r"R^2 / (1 - R^2)",
         "Explained over residual variance.", _F_TEST),
    _row("f_statistic", "F statistic", FitSummary, moments.f_statistic,
         r"R^2 (m - d - 1) / ((1 - R^2) \, d)",
         "Analysis of variance or of a regression. The square of t for two classes.", _F_TEST),
    _row("welch_t", "Welch's t", GroupSummary, moments.welch_t,
         r"(\mu_+ - \mu_-) / \sqrt{\sigma_+^2 / (m_+ - 1) + \sigma_-^2 / (m_- - 1)}",
         "For classes of unequal variance.", ("Welch", moments.welch_test)),
    _row("auc", "Area under the ROC curve", RankSummary, moments.auc,
         r"\Pr(x_+ > x_-) + \Pr(x_+ = x_-) / 2", "Uses only ranks, so outliers do little harm.",
         ("Mann-Whitney", moments.mann_whitney_test), neutral=0.5),
    _row("true_positives", "True-positive count", PresenceSummary, counts.true_positives,
         r"\mathit{tp}", "Ignores the negatives. DOROTHEA's baseline uses it.", symmetric=False),
    _row("bayesian_relevance", "Bayesian relevance", TableSummary, counts.bayesian_relevance,
         r"(A - \max_y P(y)) / (1 - \max_y P(y))", "Bayesian accuracy, rescaled from 0 to 1."),
    _row("gini", "Gini gain", TableSummary, counts.gini,
         r"B - S_y", "The index of CART's trees."),
    # Beyond the slides
    _row("hsic", "Hilbert-Schmidt independence criterion", KernelSummary, lambda value: value,
         r"\operatorname{tr}(KHLH) / m^2",
         "Sees any dependence, without bins. Wild values are clipped first."),
)
# fmt: on

#: Every criterion that `score` and `Rank` know, by name.
CRITERIA: Mapping[str, Criterion] = MappingProxyType({row.name: row for row in _ROWS})


def look_up(name: object) -> Criterion:
    """Return a criterion, or raise an error that suggests the nearest name."""
    if isinstance(name, str) and name in CRITERIA:
        return CRITERIA[name]
    close = difflib.get_close_matches(str(name).lower(), CRITERIA, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    if isinstance(name, int | float):
        hint = f" To keep that many features, write n_features_to_select={name}."
    raise ValueError(
        f"Unknown criterion {name!r}.{hint} Give a function of (X, y) or one of: "
        f"{', '.join(sorted(CRITERIA))}."
    )
