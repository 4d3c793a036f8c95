"""Make the project's model poster, from real experiments on three sets of gene expression data.

Run ``python -m scripts.model_poster``, with ``FSLIB_DATA`` set or the data downloaded. Every result
in the text comes from the runs. The argument is fixed, so read the poster again after a change.
"""

import tempfile
from pathlib import Path

import numpy as np
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer

from fslib import plot
from fslib._core.types import Array
from fslib.challenge import Journal, Record
from fslib.construction import Standardize
from fslib.datasets import Task, load
from fslib.embedded import RFE
from fslib.filters import Rank, score
from fslib.metrics import ber, ber_error_bar
from fslib.models import SVC
from fslib.reports import make_poster

OUTPUT = Path(__file__).parents[1] / "homework" / "project" / "model-poster.svg"
NAMES = ("colon", "leukemia", "prostate")
#: By the name of each experiment: its selection, and what it should find out.
IDEAS = {
    "all genes": ([], "Where do we start?"),
    "256 genes": ([Rank("s2n", 256)], "Does dropping the weak genes help?"),
    "16 genes": ([Rank("s2n", 16)], "Is a short list enough?"),
    "1 gene": ([Rank("s2n", 1)], "Is there a single marker?"),
    "16 by RFE": ([RFE(SVC(shrinkage=10), 16, step=0.2)], "Do less redundant genes help?"),
}
TEXT = """\
# Sixteen genes can be enough, but they are not always the same sixteen
A model poster, made with fslib from public data

## The question
A clinic cannot measure thousands of genes. How short can the list be? And would a second study
publish the same list?

## What I did
Each data set has 38 to 102 samples and thousands of genes. With so few samples, I used a linear
SVM. I took logarithms, because the intensities span several powers of ten. I chose genes by the
signal-to-noise ratio (S2N), inside each of ten folds. I tried all genes, then 256, 16 and 1. Last,
I tried 16 by recursive feature elimination (RFE).

## What I found
Each number below is a rise in BER, in points, with its paired error bar. The order is colon,
leukemia, prostate.

- Going from all genes to 16 costs {sixteen}. None of these reaches two error bars.
- Going to one gene costs {one}. The last two losses are clear.
- One idea failed. RFE avoids redundant genes, so I expected it to beat S2N. It does not: it costs
  {rfe}.

![Two halves of the samples agree on fewer than half of their 16 genes. Each bar is the mean of
100 random splits.](overlap.png)

## How far can you trust this?
My error bars could hide a loss of several points. Each star is the best of five tries, so it is
optimistic: the leukemia star made no mistake in cross-validation, but its BER on 34 new and more
varied samples is {tested}. Some colon samples share a patient, and my folds ignore that. Half a
study is also less stable than a whole one.

## Conclusion
A short list can make a useful test. It does not name the genes of the disease.

The data was collected and labelled by Alon et al. (1999), Golub et al. (1999) and Singh et al.
(2002).
"""


def clipped_log(X: Array) -> Array:
    """Take logarithms. Intensities below 20 are noise, and some are negative."""
    return np.log(np.maximum(X, 20))


def model(idea: str) -> Pipeline:
    """Return the pipeline of one experiment."""
    steps = [FunctionTransformer(clipped_log), Standardize(), *IDEAS[idea][0]]
    return make_pipeline(*steps, SVC(shrinkage=10, balance=True))


def overlap(task: Task) -> float:
    """Return how many of their best 16 genes two halves of the samples share, on average."""
    X, y, rng, counts = clipped_log(task.X_train), task.y_train, np.random.default_rng(0), []
    for _ in range(100):
        rows = np.lexsort((rng.random(len(y)), y))  # by class, and at random within each
        lists = [
            np.argsort(-score(X[half], y[half], "s2n"))[:16] for half in (rows[::2], rows[1::2])
        ]
        counts.append(len(np.intersect1d(*lists)))
    return float(np.mean(counts))


def main() -> None:
    """Run the experiments, draw the figure and write the poster."""
    tasks = {name: load(name, source="original") for name in NAMES}
    with tempfile.TemporaryDirectory() as folder:
        journal = Journal(Path(folder, "journal.jsonl"))
        runs: dict[tuple[str, str], Record] = {
            (name, idea): journal.run(task, model(idea), name=idea, note=note, cv=10)
            for name, task in tasks.items()
            for idea, (_, note) in IDEAS.items()
        }

        def rises(after: str, before: str) -> str:
            gaps = [journal.compare(runs[name, after], runs[name, before]) for name in NAMES]
            a, b, c = (f"{100 * g.ber:z.1f} ± {100 * g.error_bar:.1f}" for g in gaps)
            return f"{a}, {b} and {c}".replace("-", "\u2212")

        plot.use_style()
        shared = {name.capitalize(): overlap(task) for name, task in tasks.items()}
        ax = plot.bars(shared, xlabel="Genes that are on both lists, out of 16", xlim=(0, 16))
        ax.figure.set_size_inches(5, 1.8)
        ax.figure.savefig(Path(folder, "overlap.png"), dpi=200)

        leukemia = tasks["leukemia"]
        star = model(journal.best()["leukemia"].name).fit(leukemia.X_train, leukemia.y_train)
        test = leukemia.y_test, star.predict(leukemia.X_test)
        text = TEXT.format(
            sixteen=rises("16 genes", "all genes"),
            one=rises("1 gene", "all genes"),
            rfe=rises("16 by RFE", "16 genes"),
            tested=f"{ber(*test):.1%} ± {100 * ber_error_bar(*test):.1f}",
        )
        Path(folder, "poster.md").write_text(text, encoding="utf-8")
        print(f"Wrote {make_poster(journal, OUTPUT, text=Path(folder, 'poster.md'))}.")


if __name__ == "__main__":
    main()
