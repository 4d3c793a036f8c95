"""What the searches refuse or warn of, because their result would mislead."""

import warnings
from collections.abc import Iterable, Sequence

from fslib._core.types import Array
from fslib._core.validation import check_number
from fslib.causal._independence._base import IndependenceTest
from fslib.causal._steps import Name, Step, listed, name_key


def check_alpha(alpha: float) -> None:
    """Refuse a level that is not strictly between 0 and 1."""
    check_number("alpha", alpha, low=0, high=1, open_low=True)
    if alpha == 1:
        raise ValueError("alpha must be below 1, or no test could ever find independence.")


def require_conditional_tests(test: IndependenceTest, target: int, candidates: Array) -> None:
    """Refuse to look for a blanket if none of the candidates can be tested given another."""
    if len(candidates) > 1 and (shortage := test._shortage(target, candidates)):
        raise ValueError(
            f"There are too few examples for any conditional test. {len(candidates)} variables "
            f"depend on {test.names[target]!r}, and only a test of one given another can tell "
            f"which are in its Markov blanket. {shortage} Use fewer categories or more examples. "
            "If the categories are bins of measurements, pass the measurements themselves, with "
            "test='mixed'."
        )


def warn_if_untested(untested: Iterable[Name]) -> None:
    """Name the chosen variables that a test with more examples might have dropped."""
    if names := sorted(untested, key=name_key):
        warnings.warn(
            f"There are too few examples to test {len(names)} of the chosen variables fully: "
            f"{listed(map(repr, names[:10]))}{', …' if len(names) > 10 else '.'} "
            "With more examples, they might be dropped.",
            stacklevel=3,
        )


def describe_redundant(names: Sequence[Name], redundant: dict[int, tuple[int, ...]]) -> str:
    """Name the first few columns that repeat others, for a message."""
    parts = [
        f"column {names[column]!r} is "
        f"{'a copy' if len(sources) == 1 else 'a linear combination'} of "
        f"{listed(repr(names[source]) for source in sources)}"
        for column, sources in list(redundant.items())[:5]
    ]
    return "; ".join(parts) + (f"; and {len(redundant) - 5} more" if len(redundant) > 5 else "")


def warn_if_determined(test: IndependenceTest, steps: Iterable[Step]) -> None:
    """Warn if a variable was found independent only because those given leave it no freedom."""
    for step in steps:
        if step.given and step.p_value == 1:
            given = [test._position(name) for name in step.given]
            for name, other in ((step.x, step.y), (step.y, step.x)):
                if test._determines(given, test._position(name)):
                    warnings.warn(
                        f"In this data, column {name!r} is an exact function of "
                        f"{listed(map(repr, step.given))}. Once those are given, it looks "
                        f"independent of everything, so a true edge to {other!r} or to another "
                        "variable may be missing.",
                        stacklevel=3,
                    )
                    return


def warn_of_repeats(
    test: IndependenceTest, repeats: dict[int, tuple[int, ...]], chosen: list[int]
) -> None:
    """Name the columns that were left out although they could stand in for chosen ones."""
    rivals = {column: sources for column, sources in repeats.items() if set(sources) & {*chosen}}
    if rivals:
        warnings.warn(
            f"Columns that repeat others were left out: {describe_redundant(test.names, rivals)}. "
            "The data cannot tell which of them belongs in the blanket.",
            stacklevel=3,
        )
