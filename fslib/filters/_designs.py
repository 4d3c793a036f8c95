"""Experiments on a black box: which settings of its knobs to try, and which knobs do nothing."""

import itertools
import math
import numbers
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fslib._core.types import Array
from fslib._core.validation import check_choice, check_features, check_number

#: A design holds at most this many numbers: the full one for 20 two-level factors just fits.
MAX_CELLS = 20 * 2**20


def _read_levels(levels: Any, n_factors: int) -> list[Array]:
    """Return the values that each factor can take."""
    if isinstance(levels, numbers.Number):
        check_number("levels", levels, low=2, high=MAX_CELLS, integer=True)
        count = int(levels)  # type: ignore[call-overload]
        return [np.array([-1, 1]) if count == 2 else np.linspace(-1, 1, count)] * n_factors
    values = [np.asarray(level) for level in levels]
    if all(level.ndim == 0 for level in values):
        values = [np.array(values)] * n_factors
    if len(values) != n_factors or any(
        v.ndim != 1 or len(v) < 2 or v.dtype.kind not in "biuf" for v in values
    ):
        raise ValueError(
            f"levels must be a count, a list of at least two numbers, or such a list for each of "
            f"the {n_factors} factors; got {levels!r}."
        )
    return values


def _check_size(n_runs: int, n_factors: int) -> None:
    if n_runs * n_factors > MAX_CELLS:
        raise ValueError(
            f"This design for {n_factors} factors needs at least 2^{n_runs.bit_length() - 1} runs, "
            f"which is beyond the limit of {MAX_CELLS:,} numbers. Ask for a fraction, such as "
            "resolution=4, or for fewer factors."
        )


def _generators(n_factors: int, resolution: int) -> list[int]:
    """Make each factor a product of base factors, written as a bit mask.

    Multiplying ±1 columns is XOR on their masks. Resolution R means that no product of fewer than
    R factors is constant, so each factor takes the least mask that is no product of R − 2 others.
    """
    cost = np.zeros(1, dtype=np.int64)  # cost[mask]: the fewest factors whose product it is
    masks = []
    for _ in range(n_factors):
        free = np.flatnonzero(cost > resolution - 2)
        if free.size:
            masks.append(int(free[0]))
            cost = np.minimum(cost, cost[np.arange(len(cost)) ^ masks[-1]] + 1)
        else:  # a new base factor, which doubles the runs
            _check_size(2 * len(cost), n_factors)
            masks.append(len(cost))
            cost = np.r_[cost, cost + 1]
    return masks


def factorial_design(n_factors: int, *, levels: Any = 2, resolution: int | None = None) -> Array:
    """Return the settings of a full or fractional factorial experiment, one run a row.

    Parameters
    ----------
    n_factors : int
        The number of knobs.
    levels : int, list of numbers or list of such lists, default 2
        How many positions from −1 to 1 each knob has; or the positions, for all knobs or for each.
    resolution : int, optional
        By default every combination is run. A resolution gives a regular two-level fraction:
        with 3, no main effect is confounded with another; with 4, nor with an interaction of two
        factors; with 5, nor are two such interactions confounded. Resolutions 3 and 4 take the
        fewest runs that a regular fraction can; higher ones may take more.

    Returns
    -------
    ndarray of shape (n_runs, n_factors)

    Notes
    -----
    For n knobs with two levels, the full design has 2ⁿ runs, and n may be at most 20. It can still
    miss an effect that lies between the levels. With resolution 3, the number of runs is the least
    power of two above n. With resolution 4, it is the least power of two that is at least 2n.

    Examples
    --------
    >>> factorial_design(3).shape, factorial_design(100, resolution=3).shape
    ((8, 3), (128, 100))
    >>> factorial_design(3, resolution=3)  # the third column is the product of the others
    array([[-1, -1,  1],
           [ 1, -1, -1],
           [-1,  1, -1],
           [ 1,  1,  1]])
    """
    check_number("n_factors", n_factors, low=1, high=4095, integer=True)
    values = _read_levels(levels, n_factors)
    if resolution is None:
        n_runs = math.prod(len(level) for level in values)
        _check_size(n_runs, n_factors)
        strides = np.cumprod([1, *(len(level) for level in values[:-1])])
        runs = np.arange(n_runs)
        return np.column_stack(
            [v[runs // s % len(v)] for v, s in zip(values, strides, strict=True)]
        )
    check_number("resolution", resolution, low=3, integer=True)
    if any(len(level) != 2 for level in values):
        raise ValueError(f"A fractional design needs two levels for each factor; got {levels!r}.")
    masks = _generators(n_factors, resolution)
    low_bases = ~np.arange(2 ** max(masks).bit_length())
    # A product of ±1 is high if an even number of its terms is low.
    return np.column_stack(
        [
            v[1 - np.bitwise_count(low_bases & mask) % 2]
            for v, mask in zip(values, masks, strict=True)
        ]
    )


def find_distracters(
    black_box: Callable[[Array], Any],
    design: int | ArrayLike,
    *,
    method: str = "tweak",
    levels: Any = None,
    resolution: int | None = None,
    tolerance: float = 1e-9,
) -> Array:
    """Return the indices of the knobs that do not change a black box's output.

    A distracter changes nothing for *any* position of the other knobs. Only the full design can
    prove that. A smaller one is cheaper, and can be wrong in the ways that ``method`` describes.

    Parameters
    ----------
    black_box : callable
        Takes one setting, an array with a value for each knob. Returns a number, a label or an
        array. It is called at most once for each setting.
    design : int or array of shape (n_runs, n_factors)
        The settings to try, or the number of knobs for `factorial_design`.
    method : {"tweak", "main_effects"}, default "tweak"
        - "tweak": from each run, turn each knob alone to its other positions. A knob that is found
          relevant is so, but one may be missed if its joint effect lies away from the design. A
          design of a single run is the experiment "one knob at a time".
        - "main_effects": use the design's runs only, and compare the mean output at each position
          of a knob. This misses pure interactions such as XOR, and a fraction can credit a
          distracter with the effect that it is confounded with.
    levels : optional
        As in `factorial_design`. By default ±1, or the values in the columns of a given design.
    resolution : int, optional
        As in `factorial_design`.
    tolerance : float, default 1e-9
        Changes up to this size count as none. Raise it for a noisy box.

    Examples
    --------
    >>> def lamp(knobs):
    ...     return knobs[0] > 0 and knobs[2] > 0
    >>> find_distracters(lamp, 4)
    array([1, 3])
    >>> find_distracters(lamp, [[-1, -1, -1, -1]], levels=2)  # one knob at a time fails
    array([0, 1, 2, 3])
    """
    check_choice("method", method, ["tweak", "main_effects"])
    check_number("tolerance", tolerance, low=0)
    runs, values = _read_design(design, levels, resolution)
    outputs: dict[bytes, Array] = {}

    def output(setting: Array) -> Array:
        if (key := setting.tobytes()) not in outputs:
            result = black_box(setting.copy())
            outputs[key] = np.array(result)
            if result is None or (outputs[key].dtype.kind == "f" and np.isnan(outputs[key]).any()):
                raise ValueError(f"The black box returned {result} for the setting {setting}.")
        return outputs[key]

    def differ(a: Array, b: Array) -> bool:
        if a.shape == b.shape and {a.dtype.kind, b.dtype.kind} <= set("biuf"):
            return bool(np.any((a > np.add(b, tolerance)) | (b > np.add(a, tolerance))))
        return not np.array_equal(a, b)

    def tweak_matters(knob: int) -> bool:
        for run, value in itertools.product(runs, values[knob]):
            if value != run[knob]:
                turned = run.copy()
                turned[knob] = value
                if differ(output(run), output(turned)):
                    return True
        return False

    if method == "tweak":
        return np.flatnonzero([not tweak_matters(knob) for knob in range(len(values))])
    results = np.array([output(run) for run in runs])
    if results.dtype.kind not in "biuf":  # for labels, compare how often each comes out
        results = results[..., None] == np.unique(results)
    means = [[results[knob == value].mean(axis=0) for value in np.unique(knob)] for knob in runs.T]
    return np.flatnonzero([np.ptp(effects, axis=0).max() <= tolerance for effects in means])


def _read_design(design: Any, levels: Any, resolution: int | None) -> tuple[Array, list[Array]]:
    """Return the runs, and the values that each knob can take."""
    if np.ndim(design) == 0:
        design = factorial_design(
            design, levels=2 if levels is None else levels, resolution=resolution
        )
    elif resolution is not None:
        raise ValueError("resolution applies to a number of knobs, not to a design that is given.")
    runs = check_features(design, accept_sparse=False, dtype="numeric")
    values = (
        [np.unique(knob) for knob in runs.T]
        if levels is None
        else _read_levels(levels, runs.shape[1])
    )
    for knob, positions in enumerate(values):
        if len(positions) < 2:
            raise ValueError(f"The design never turns knob {knob}. Give its positions in levels.")
    return runs.astype(np.result_type(runs, *{v.dtype for v in values})), values
