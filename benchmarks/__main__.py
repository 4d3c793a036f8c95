"""Run every benchmark beside its peer: ``python -m benchmarks [-k WORD] [--page]``."""

import argparse
import os
from dataclasses import replace
from importlib import import_module
from pathlib import Path

for variable in ("OMP", "OPENBLAS", "MKL", "NUMBA"):  # one thread each, set before NumPy loads
    os.environ[f"{variable}_NUM_THREADS"] = "1"

from benchmarks.measure import Measurement, measure  # noqa: E402
from benchmarks.released import RELEASED  # noqa: E402
from benchmarks.report import SCALES, Row, write_page  # noqa: E402

LIMIT, SCALED_LIMIT = 400, 20  # CPU seconds for one side, at the usual and at the tenfold sizes


def run_case(module: str, index: int, *, scaled: bool, for_page: bool) -> Row:
    case = import_module(module).CASES[index]
    if for_page and case.peer_name == RELEASED:  # the page is about today's fslib alone
        case = replace(case, peer=None, peer_name="", note="")
    row = Row(module.rpartition("_")[2], case)
    for scale, factors in SCALES.items():
        if scale != "usual" and not (scaled and case.scales):
            continue
        shape = (case.shape[0] * factors[0], case.shape[1] * factors[1])
        for side in ("ours", "peer") if case.peer else ("ours",):
            usual = row.results.get(("usual", side))
            if usual and (usual.seconds is None or 10 * usual.seconds > 1.5 * SCALED_LIMIT):
                row.results[scale, side] = Measurement(problem="not tried")
            else:
                limit = SCALED_LIMIT if usual else LIMIT
                row.results[scale, side] = measure(module, index, side, shape, limit)
    return row


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-k", default="", metavar="WORD", help="only cases or modules so named")
    parser.add_argument("--scaled", action="store_true", help="also at the tenfold sizes")
    parser.add_argument("--page", action="store_true", help="write docs/benchmarks.md")
    args = parser.parse_args()
    if args.page and args.k:
        parser.error("the page is made from one whole run, so --page takes no -k")
    rows = []
    for path in sorted(Path(__file__).parent.glob("bench_*.py")):
        module = f"benchmarks.{path.stem}"
        for index, case in enumerate(import_module(module).CASES):
            if args.k.lower() in f"{path.stem} {case.name}".lower():
                rows.append(run_case(module, index, scaled=args.scaled, for_page=args.page))
                print(rows[-1].summary(), flush=True)
    if args.page:
        write_page(rows, Path(__file__).parents[1] / "docs")
    return int(any(row.disagreements() for row in rows))


if __name__ == "__main__":
    raise SystemExit(main())
