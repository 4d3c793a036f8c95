"""What a homework's test cells call: ``from fslib.grader import check``.

In Jupyter a case prints whether it passed. The grader runs each case by itself and awards its
weight if nothing is raised: no printed value counts.
"""

import hashlib
import inspect
import os
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

__all__ = ["case", "close", "entry", "equal", "from_scratch", "selection"]

_LIBRARIES = ("fslib", "sklearn")
# Base classes and input checks. Their decorators also wrap the very calls that are forbidden.
_PLUMBING = (
    "fslib._core.",
    "sklearn._config.",
    "sklearn.base.",
    "sklearn.callback.",
    "sklearn.exceptions.",
    "sklearn.externals.",
    "sklearn.feature_selection._base.",
    "sklearn.utils.",
)
_PACKAGES = ("numpy.", "pandas.", "scipy.", "sklearn.", *_PLUMBING)
_NOT_THE_STUDENT = ("<frozen importlib", f"{Path(__file__).parent}{os.sep}")  # print() comes here


def _generator(key: int | str, title: str) -> np.random.Generator:
    return np.random.default_rng(list(hashlib.sha256(f"{key}/{title}".encode()).digest()))


def _failure(text: str, mark: str) -> AssertionError:
    """Return a failure that is no wrong value, so that no hint about one follows it."""
    error = AssertionError(text)
    setattr(error, f"fslib_{mark}", True)
    return error


def _explain(error: Exception, hint: str) -> str:
    """Put an exception into words for a student in Jupyter."""
    inner = traceback.extract_tb(error.__traceback__)[2:]  # below `case` and the test's own line
    own = [frame for frame in inner if Path(frame.filename).parent.name.startswith("ipykernel")]
    if isinstance(error, AssertionError):
        raised_by_student = bool(own) and (own[-1].line or "").startswith("assert")
        wrong_value = not raised_by_student and not vars(error)
        text = str(error).strip() or "The result is not the expected one."
        return f"{text} {hint}".rstrip() if wrong_value else text
    if isinstance(error, NotImplementedError):
        return "Not answered yet: the code stopped at `raise NotImplementedError()`."
    if isinstance(error, NameError) and not own:
        return f"{error}. Check the spelling, and run the cell that defines it."
    where = f"\n  It happened in line {own[-1].lineno}: {own[-1].line}" if own else ""
    return f"{type(error).__name__}: {error}".rstrip(": ") + where


@contextmanager
def case(title: str, *, weight: float = 1, hint: str = "") -> Iterator[np.random.Generator]:
    """One named check, which earns its share of the cell's points if its block raises nothing.

    Parameters
    ----------
    title : str
        What is checked. The feedback shows it, for a hidden case too.
    weight : float, default=1
        The case earns ``weight`` over the sum of the cell's weights. Give 0 to a visible example
        whose answer could be copied.
    hint : str, optional
        Shown when the answer gives a wrong value, but not when it raises an error.

    Yields
    ------
    numpy.random.Generator
        For the inputs. When graded it is seeded from the course, and equal for all students.

    Notes
    -----
    A case takes from the student only the names that the solution defines. So ``max``, ``np`` and
    the helpers of the given cells stay what they were, even after ``from numpy import *``.

    A name that hidden code assigns is known to later cases, and does not disturb the student's
    code. The exception is a global name that the solution's functions read. If a hidden case sets
    ``rate = 10``, the student's function sees that value until the cell ends.

    No printed or returned value counts, and a warning costs nothing.

    Examples
    --------
    >>> with case("sorts ten numbers") as rng:
    ...     x = rng.normal(size=10)
    ...     close(sorted(x), np.sort(x), "sorted(x)")
    Passed: sorts ten numbers
    """
    try:
        yield _generator(0, title)
    except Exception as error:
        # On stderr, so that stock nbgrader also sees a failure.
        print(f"FAILED: {title}\n  {_explain(error, hint)}", file=sys.stderr)
    else:
        print(f"Passed: {title}")


def _same_shape(got: Any, expected: Any, what: str, dtype: Any) -> tuple[np.ndarray, np.ndarray]:
    if got is None:
        raise _failure(f"{what} is None. Is a return missing?", "not_a_value")
    try:
        mine = np.asarray(got.toarray() if hasattr(got, "toarray") else got, dtype=dtype)
    except (TypeError, ValueError):
        raise _failure(f"{what} is a {type(got).__name__}, not numbers.", "not_a_value") from None
    right = np.asarray(expected, dtype=dtype)
    if mine.shape != right.shape:
        raise AssertionError(f"{what} has shape {mine.shape}, but should have {right.shape}.")
    return mine, right


def _report(wrong: np.ndarray, mine: np.ndarray, right: np.ndarray, what: str) -> None:
    if not np.any(wrong):
        return
    at = np.unravel_index(np.argmax(wrong), mine.shape)
    found, wanted = (
        f"{x:.7g}" if isinstance(x, float | complex) else repr(x)
        for x in (mine.item(at), right.item(at))
    )
    if mine.size == 1:
        raise AssertionError(f"{what} is {found}, but should be {wanted}.")
    raise AssertionError(
        f"{what} is wrong in {np.sum(wrong)} of {mine.size} places. "
        f"At {[int(i) for i in at]} it is {found}, but should be {wanted}."
    )


def close(
    got: Any,
    expected: ArrayLike,
    what: str = "The result",
    *,
    rtol: float = 1e-6,
    atol: float = 1e-9,
) -> None:
    """Require the same shape and nearly the same numbers, or say where they differ.

    Examples
    --------
    >>> close([1, 2], [1, 3], "f(x)")
    Traceback (most recent call last):
    AssertionError: f(x) is wrong in 1 of 2 places. At [1] it is 2, but should be 3.
    """
    mine, right = _same_shape(got, expected, what, complex)
    if not (mine.imag.any() or right.imag.any()):
        mine, right = mine.real, right.real
    _report(~np.isclose(mine, right, rtol=rtol, atol=atol, equal_nan=True), mine, right, what)


def equal(got: Any, expected: Any, what: str = "The result") -> None:
    """Require equal integers, strings or sequences of them; if ``expected`` is a set, in any order.

    Examples
    --------
    >>> equal(np.array([3, 1]), {1, 3})
    """
    if isinstance(expected, set | frozenset):
        items = got.tolist() if isinstance(got, np.ndarray) else got
        if not isinstance(items, Iterable) or set(items) != expected:
            raise AssertionError(f"{what} is {items!r}, but should hold {sorted(expected)!r}.")
        return
    mine, right = _same_shape(got, expected, what, None)
    if mine.dtype == object and right.dtype != object:  # an object may claim to equal anything
        mine = np.array(mine.tolist())
        if mine.dtype == object:
            raise AssertionError(f"{what} should hold plain numbers or strings.")
    _report(np.asarray(mine != right), mine, right, what)


def _within(frame: FrameType, modules: tuple[str, ...]) -> bool:
    return f"{frame.f_globals.get('__name__')}.".startswith(modules)


def _excused(frame: FrameType, top: FrameType, allowed: tuple[str, ...]) -> bool:
    """Tell whether a forbidden call was made by an import, the plumbing or an allowed module."""
    is_method = _within(frame, ("fslib.", "sklearn.")) and not _within(frame, _PLUMBING)
    direct = True  # no code of the student's lies between the call and this caller
    caller: FrameType | None = frame
    while caller and caller is not top:
        if caller.f_code.co_filename.startswith(_NOT_THE_STUDENT) or _within(caller, allowed):
            return True
        direct = direct and _within(caller, _PACKAGES)
        # The only method that the plumbing calls for itself is the metric of an inherited score().
        own_need = not is_method or caller.f_code.co_name == "score"
        if direct and own_need and _within(caller, _PLUMBING):
            return True
        caller = caller.f_back
    return False


def from_scratch(
    function: Callable[..., Any],
    *,
    forbid: Iterable[str | Callable[..., Any]] = (),
    allow: Iterable[str] = (),
) -> Callable[..., Any]:
    """Wrap a student's function so that it fails if it calls fslib or scikit-learn.

    Calls are watched as they happen, so no alias or indirect import escapes. scikit-learn's base
    classes and input checks are always allowed.

    Parameters
    ----------
    function : callable
        For a class, wrap a function that uses it: ``lambda X, y: Hebb().fit(X, y).coef_``.
    forbid : iterable of str or callable
        Further modules, by name, or functions. A NumPy ufunc or an operator cannot be watched.
    allow : iterable of str
        Modules that may be called after all, with whatever they call in turn.

    Examples
    --------
    >>> from_scratch(np.std, forbid=[np.std])([1, 2])
    Traceback (most recent call last):
    AssertionError: Write this yourself: it calls numpy.std.
    """
    banned = [*_LIBRARIES, *forbid]
    modules = tuple(f"{name}." for name in banned if isinstance(name, str))
    allowed = tuple(f"{name}." for name in allow)
    python, native = {}, {}
    for item in (item for item in banned if not isinstance(item, str)):
        name = f"{getattr(item, '__module__', '')}.{getattr(item, '__name__', item)}"
        if hasattr(inner := inspect.unwrap(item), "__code__"):
            python[inner.__code__] = name
        elif inspect.isbuiltin(item):
            native[id(item)] = name
        else:
            raise TypeError(f"Calls of {name} cannot be watched: forbid its module by name.")

    def guarded(*args: Any, **kwargs: Any) -> Any:
        calls: list[str] = []
        top = sys._getframe()

        def watch(frame: FrameType, event: str, called: Any) -> None:
            name = None
            if event == "call" and not calls:
                name = python.get(frame.f_code)
                if name is None and _within(frame, modules):
                    name = f"{frame.f_globals['__name__'].split('._')[0]}.{frame.f_code.co_name}"
            elif event == "c_call":
                name = native.get(id(called))
            if name and not _excused(frame, top, allowed):
                calls.append(name)

        before = sys.getprofile()
        sys.setprofile(watch)
        try:
            result = function(*args, **kwargs)
        finally:
            sys.setprofile(before)
        if calls:
            raise _failure(f"Write this yourself: it calls {calls[0]}.", "forbidden")
        return result

    return guarded


def entry(name: str, path: str | os.PathLike[str] = "entry.zip") -> None:
    """Say whether the entry has test predictions that fit the course's data set ``name``.

    This gives no points. The grader scores the entry in its own process, on labels that no
    notebook sees.
    """
    from fslib.challenge import Entry
    from fslib.datasets import load
    from fslib.errors import InputError

    with case(f"the predictions for {name.upper()} in {path}"):
        if os.environ.get("NBGRADER_EXECUTION") == "autograde":
            raise AssertionError("nbgrader cannot score an entry. Run: fslib course grade")
        if not Path(path).is_file():
            raise AssertionError("There is no such file yet.")
        try:
            written = Entry.read(path)
            written.check(load(name, source="course"))
        except InputError as error:
            raise AssertionError(str(error)) from None
        if "test" not in written[name].labels:
            raise AssertionError("There are none for the test examples.")
        if written[name].claimed_ber is None:
            raise AssertionError("They can be scored, but the entry states no claimed_ber.")


def selection(name: str, path: str | os.PathLike[str] = "entry.zip") -> None:
    """Say whether the entry has a selection of features that the grader will accept.

    This gives no points. The grader trains `fslib.challenge.selection_classifier` on the selected
    features of the data set ``name`` in its own process, and tests it on the hidden labels.
    """
    from fslib.challenge import Entry
    from fslib.datasets import load
    from fslib.errors import InputError
    from fslib.grader._release._manifest import MANIFEST, read_manifest

    with case(f"the selection for {name.upper()} in {path}"):
        if os.environ.get("NBGRADER_EXECUTION") == "autograde":
            raise AssertionError("nbgrader cannot score a selection. Run: fslib course grade")
        if not Path(path).is_file():
            raise AssertionError("There is no such file yet.")
        is_released = Path("data", MANIFEST).is_file()  # the instructor's source folder is not
        try:
            most = read_manifest(Path("data")).max_features.get(name) if is_released else None
            Entry.read(path, predictions=False).selection(load(name, source="course"), most)
        except InputError as error:
            raise AssertionError(str(error)) from None
