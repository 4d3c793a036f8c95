"""Say how a learner's result differs from the expected one."""

from collections.abc import Mapping, Set
from typing import Any

import numpy as np
from scipy import sparse


def difference(got: Any, expected: Any, tolerance: float) -> str | None:
    """Say how ``got`` differs from ``expected``, or return ``None`` if it does not."""
    if isinstance(got, Exception) or isinstance(expected, Exception):
        return None if type(got) is type(expected) else "One of the two raised an error."
    if isinstance(expected, tuple):
        if not isinstance(got, tuple | list | np.ndarray) or _length(got) != len(expected):
            return f"Return {len(expected)} values, separated by commas."
        problems = (difference(a, b, tolerance) for a, b in zip(got, expected, strict=True))
        return next((f"Value {i}: {p}" for i, p in enumerate(problems, start=1) if p), None)
    if isinstance(expected, Mapping):
        if not isinstance(got, Mapping) or set(got) != set(expected):
            return f"Return a dictionary with the keys {show(list(expected))}."
        return difference(tuple(got[k] for k in expected), tuple(expected.values()), tolerance)
    if isinstance(expected, Set):
        return _set_difference(got, expected)
    if (wanted := _numbers(expected)) is not None:
        if (values := _numbers(got)) is None:
            return f"Return numbers, not {show(got)}."
        return _numeric_difference(values, wanted, tolerance)
    if isinstance(expected, list) and isinstance(got, list | tuple | np.ndarray):
        same = _length(got) == len(expected) and not difference(got, tuple(expected), tolerance)
    else:
        same = np.array_equal(np.asarray(got, dtype=object), np.asarray(expected, dtype=object))
    return None if same else "The result differs from the expected one."


def _length(values: Any) -> int:
    return -1 if getattr(values, "ndim", 1) == 0 else len(values)


def _set_difference(got: Any, expected: Set[Any]) -> str | None:
    try:
        members = set(got)
    except TypeError:
        return "Return a set."
    parts = [f"Missing: {show(expected - members)}."] if expected - members else []
    parts += [f"Too many: {show(members - set(expected))}."] if members - set(expected) else []
    return " ".join(parts) or None


def _numbers(value: Any) -> Any:
    try:
        array = np.asarray(value.toarray() if sparse.issparse(value) else value)
    except (TypeError, ValueError):
        return None
    return array + 0.0 if array.dtype.kind in "biufc" else None


def _numeric_difference(got: Any, expected: Any, tolerance: float) -> str | None:
    def close(a: Any, b: Any) -> bool:
        return bool(np.allclose(a, b, rtol=tolerance, atol=tolerance / 100, equal_nan=True))

    if got.shape != expected.shape:
        if expected.ndim == 0:
            return f"Return one number, not an array of shape {got.shape}."
        return f"The result has shape {got.shape}, but should have {expected.shape}."
    if close(got, expected):
        return None
    if not np.isfinite(got).all() and np.isfinite(expected).all():
        return "The result holds NaN or infinity. Look for a division by 0 or the log of 0."
    if close(got, -expected):
        return "The sign is reversed."
    if got.ndim == 1 and close(got[::-1], expected):
        return "The order is reversed."
    if np.count_nonzero(expected) > 1 and np.isfinite(expected).all():
        factor = np.vdot(expected, got).real / np.vdot(expected, expected).real
        if factor and close(got, factor * expected):
            return f"Every value is {factor:.4g} times what it should be: check the constants."
    return "The result differs from the expected one. Try this input by hand."


def rounded_difference(got: Any, expected: Any, within: float) -> str | None:
    """Compare a result that the reader typed in, and do not give the expected one away."""
    wanted, values = _numbers(expected), _numbers(got)
    if wanted is None:
        if isinstance(got, str) and isinstance(expected, str):
            got, expected = got.strip().casefold(), expected.casefold()
        return f"{show(got)} is not the answer." if difference(got, expected, 1e-9) else None
    if values is None or values.shape != wanted.shape:
        form = f"an array or a list of shape {wanted.shape}" if wanted.ndim else "one number"
        if isinstance(expected, bool | np.bool_):
            form = "True or False"
        advice = f"Give {form}, not {show(got)}."
        if form == "one number" and isinstance(got, tuple) and len(got) == 2:
            advice += " Python writes decimals with a point, not with a comma: 1.5, and not 1,5."
        return advice
    if np.allclose(values, wanted, rtol=1e-9, atol=within):
        return None
    if np.allclose(values / 100, wanted, rtol=1e-9, atol=within) and (abs(values) > 1).any():
        return "That looks like a percentage. Divide it by 100 to get a fraction."
    return f"{show(got)} is not the answer."


def show(value: Any) -> str:
    """Write a value on one short line."""
    if (
        getattr(value, "ndim", 0)
        and np.prod(value.shape) > 24
        and not isinstance(value, np.generic)
    ):
        return f"<{type(value).__name__} of shape {value.shape}>"
    if isinstance(value, tuple):
        return f"({', '.join(map(show, value))})"
    if isinstance(value, np.ndarray):
        text = np.array2string(value, precision=4, separator=", ", suppress_small=True)
    elif isinstance(value, float | np.floating):
        text = f"{value:.6g}"
    elif isinstance(value, np.generic):
        text = repr(value.item())
    else:
        text = getattr(value, "__name__", None) or repr(value)
    text = " ".join(text.split())
    return text if len(text) <= 240 else text[:240] + "…"
