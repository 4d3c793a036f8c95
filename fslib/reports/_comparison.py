"""The outcome of a comparison of selectors, as data, text or a page."""

import os
import textwrap
from pathlib import Path
from typing import Any

from fslib._core.files import write_text
from fslib.reports._findings import (
    BEST,
    TITLES,
    Findings,
    cautions,
    description,
    target_name,
    verdict,
)

FORMAT = 1


class Comparison(Findings):
    """What `compare_selectors` found. Print it for a summary.

    Attributes
    ----------
    selector, predictor : str
        What the procedure chooses when it is run on all rows.
    ranking : DataFrame
        That selector's best features in order: whether each is ``chosen``, and its ``stability``,
        the share of resamples in which the whole procedure chooses it.
    stability_index : float
        1 if all resamples choose the same features, about 0 if they choose at random.
    results : DataFrame
        The nested ``error``, its ``error_bar`` (one standard error) and the median ``n_features``,
        for the whole procedure (``automatic``), each selector and ``all_features``. The error is
        the BER for classes, and 1 − R² for regression.
    curves : DataFrame
        Each selector's error in the outer folds at each fixed number of features.
    chance : float
        The error of guessing.
    better_than_chance : bool
        Whether the error of the whole procedure is three standard errors below that.
    suspects : dict
        The chosen columns that may be identifiers or copies of the target, each with the reason.
    fold_sizes : tuple of int
        The number of features that the procedure kept in each outer fold.
    n_groups : int or None
        The number of groups that the folds kept whole, whether given or found.
    """

    def to_dict(self) -> dict[str, Any]:
        """Return what ``fslib select --json`` prints. Errors are fractions.

        - ``features``: the chosen columns, best first.
        - ``ranking``, ``stability``: the best columns up to ``max_features``, and the stability of
          each.
        - ``error``, ``error_bar``: the error of the whole procedure.
        - ``metric``: ``"ber"`` or ``"unexplained_variance"``.
        - ``results``: the ``error``, the ``error_bar`` and the median ``n_features`` of the whole
          procedure (``automatic``), of each selector and of ``all_features``.
        - ``selector``, ``predictor``, ``stability_index``, ``chance``, ``better_than_chance``,
          ``suspects``, ``n_groups``: the attributes of the same names.
        - ``target``, ``task``, ``n_rows``, ``n_columns``, ``warnings``: how the table was read.
        - ``n_folds``, ``seed``: the settings.
        - ``format``: the version of this layout, which is 1.
        """
        return {
            "format": FORMAT,
            "target": target_name(self),
            "task": self.table.task,
            "n_rows": len(self.table.X),
            "n_columns": self.table.X.shape[1],
            "features": [str(name) for name in self.features],
            "ranking": [str(name) for name in self.ranking.index],
            "stability": {str(name): share for name, share in self.ranking["stability"].items()},
            "stability_index": round(self.stability_index, 6),
            "selector": self.selector,
            "predictor": self.predictor,
            "metric": "ber" if self.table.task == "classes" else "unexplained_variance",
            "error": round(self.error, 6),
            "error_bar": round(float(self.results.loc[BEST, "error_bar"]), 6),
            "chance": round(self.chance, 6),
            "better_than_chance": self.better_than_chance,
            "results": self.results.round(6).to_dict("index"),
            "suspects": {str(name): reason for name, reason in self.suspects.items()},
            "n_groups": self.n_groups,
            "n_folds": self.n_folds,
            "seed": self.random_state,
            "warnings": list(self.warnings),
        }

    def write_html(self, path: str | os.PathLike[str]) -> Path:
        """Write the report as one file, which needs no network and runs no script."""
        from fslib.reports._page import render  # needs matplotlib, which is slow to import

        write_text(path, render(self))
        return Path(path)

    def __repr__(self) -> str:
        lines = [description(self), ""]
        for paragraph in [verdict(self), *cautions(self)]:
            lines += [textwrap.fill(paragraph, 88, break_on_hyphens=False), ""]
        lines.append(f"{'Selector':<20}{'Error':>8}{'':9}{'Features':>9}")
        lines += [
            f"{TITLES[name]:<20}{error:>8.1%} ± {bar:<6.1%}{count:>9,}"
            for name, error, bar, count in self.results.itertuples()
        ]
        lines.append("Each fold chooses its own number of features; this is the median.")
        lines += ["", "Rank  Stability  Feature"]
        shares = self.ranking["stability"][self.ranking["chosen"]]
        for rank, (name, share) in enumerate(shares.items(), 1):
            doubt = f"  ({self.suspects[name]})" if name in self.suspects else ""
            lines.append(f"{rank:>4}{share:>11.0%}  {name}{doubt}")
        lines.append("Stability is how often the whole procedure chose the feature in resamples.")
        return "\n".join(lines)
