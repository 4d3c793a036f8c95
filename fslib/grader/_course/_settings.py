"""Read and check ``course.toml``. An unknown or doubtful setting is refused, never ignored."""

import math
import re
import tomllib
from dataclasses import dataclass, field, fields, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

import pydantic
from pydantic import AfterValidator, Field, TypeAdapter, ValidationError, model_validator

from fslib._core.files import check_format, decode_text
from fslib.errors import InputError

FORMAT = 2
#: The name of a homework, which also names folders. nbgrader's exchange cannot take a ``+``.
HOMEWORK_NAME = re.compile(r"\w([\w .-]{0,62}[\w-])?")
HOMEWORK_NAME_RULE = "use letters, digits, spaces and . - _"


def _explained(wanted: str) -> pydantic.WrapValidator:
    """Replace pydantic's message, and keep the value as it was written: 300 stays an int."""

    def validate(value: Any, check: Any) -> Any:
        try:
            check(value)
        except ValidationError:
            raise ValueError(f"must be {wanted}, not {value!r}.") from None
        return value

    return pydantic.WrapValidator(validate)


def _between(low: float, high: float) -> AfterValidator:
    def validate(value: float) -> float:
        if not low <= value <= high:
            wanted = f"from {low:g} to {high:,.0f}"
            wanted = "a fraction from 0 to 1 (0.05 for 5%)" if high == 1 else wanted
            raise ValueError(f"must be {wanted}, not {value!r}.")
        return value

    return AfterValidator(validate)


def _matching(pattern: str | re.Pattern[str], complaint: str) -> AfterValidator:
    def validate(value: str) -> str:
        if not re.fullmatch(pattern, value):
            raise ValueError(complaint.format(value))
        return value

    return AfterValidator(validate)


def _known_timezone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f'{name!r} is unknown. Write it like "Europe/Zurich".') from None
    return name


Number = Annotated[
    float, Field(strict=True, allow_inf_nan=False), _explained("a number without quotes or units")
]
Whole = Annotated[int, Field(strict=True), _explained("a whole number")]
Switch = Annotated[bool, Field(strict=True), _explained("true or false, without quotes")]
Text = Annotated[str, Field(strict=True, pattern=r"\S"), _explained("some text in quotes")]
Fraction = Annotated[Number, _between(0, 1)]
Amount = Annotated[Number, _between(0.01, 1e6)]
Count = Annotated[Whole, _between(1, 1e6)]
Examples = Annotated[Whole, _between(20, 1e6)]
HomeworkName = Annotated[
    str, _matching(HOMEWORK_NAME, f"{{!r}} is not a name: {HOMEWORK_NAME_RULE}")
]
DataName = Annotated[
    Text,
    _matching(
        r"[a-z0-9][a-z0-9_-]{0,63}", "{!r} is not a name: use lower-case letters, digits, - and _."
    ),
]
Address = Annotated[
    Text,
    _matching(
        r"(?a)https?://[\w.:\[\]-]+(/[\w.~-]+)*/?",
        'must be like "https://example.edu/challenge", not {!r}.',
    ),
    AfterValidator(lambda url: url.rstrip("/")),
]


class _TableError(ValueError):
    """A fault of a table as a whole, and not of one of its values."""


@pydantic.dataclasses.dataclass(frozen=True)
class _Table:
    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown(cls, values: Any) -> Any:
        known = [each.name for each in fields(cls)]
        for key in values if isinstance(values, dict) else ():
            if key not in known:
                near = get_close_matches(key.lower(), known, 1)
                advice = f"Did you mean {near[0]!r}?" if near else f"Known: {', '.join(known)}."
                raise _TableError(f"unknown setting {key!r}. {advice}")
        return values


@pydantic.dataclasses.dataclass(frozen=True)
class Limits(_Table):
    """What one submission may use."""

    cell_seconds: Amount = 300
    test_seconds: Amount = 30
    notebook_seconds: Amount = 1200
    memory_mb: Annotated[Number, _between(200, 1e6)] = 4096  # NumPy does not start in less
    output_mb: Amount = 5
    disk_mb: Amount = 512


@pydantic.dataclasses.dataclass(frozen=True)
class Scale(_Table):
    """Turns an entry's BER into a share of its points. Unmeasured points are ``None``."""

    chance: Fraction = 0.5
    baseline: Fraction | None = None
    full: Fraction | None = None
    baseline_credit: Fraction = 0.6
    full_from: Literal["reference", "solution"] = "reference"
    overclaim_penalty: Fraction = 0.0
    #: Written by `release`: the points that it measured, and ``on`` what.
    measured: dict[str, Any] = field(default_factory=dict, compare=False)

    @property
    def is_complete(self) -> bool:
        """Whether no point remains to be measured."""
        return None not in (self.baseline, self.full)

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        given = [ber for ber in (self.full, self.baseline) if ber is not None]
        if given != sorted(given) or any(ber >= self.chance for ber in given):
            raise _TableError("these are error rates, so they must run full <= baseline < chance.")
        return self

    def credit(self, ber: float) -> float:
        """Interpolate: 0 at chance, ``baseline_credit`` at the baseline, 1 at ``full``.

        Examples
        --------
        >>> scale = Scale(baseline=0.1, full=0.05)
        >>> [round(scale.credit(ber), 2) for ber in (0.6, 0.3, 0.1, 0.075, 0.01)]
        [0.0, 0.3, 0.6, 0.8, 1.0]
        """
        if self.baseline is None or self.full is None:
            raise ValueError("The scale has not been measured.")
        if ber <= self.full:
            return 1.0
        if ber <= self.baseline:
            gain = (self.baseline - ber) / (self.baseline - self.full)
            return self.baseline_credit + (1 - self.baseline_credit) * gain
        return self.baseline_credit * max(0.0, (self.chance - ber) / (self.chance - self.baseline))


@pydantic.dataclasses.dataclass(frozen=True)
class SelectionScale(_Table):
    """Turns a selection's BER into a share of its points. Unmeasured points are ``None``."""

    max_features: Count
    chance: Fraction | None = None
    #: The BER of a plain ranking. It counts only if it lies between ``full`` and ``chance``.
    baseline: Fraction | None = None
    full: Fraction | None = None
    baseline_credit: Fraction = 0.5
    #: Written by `release`: the points that it measured, and ``on`` what.
    measured: dict[str, Any] = field(default_factory=dict, compare=False)

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.chance is not None and (self.full or 0.0) >= self.chance:
            raise _TableError("these are error rates, so full must be below chance.")
        return self

    @property
    def is_complete(self) -> bool:
        """Whether no point remains to be measured."""
        return None not in (self.chance, self.baseline, self.full)

    def credit(self, ber: float) -> float:
        """Interpolate the BER's logarithm: 0 at ``chance``, and 1 at ``full``.

        Each halving of the error thus earns the same. Where the baseline would earn more than
        ``baseline_credit``, the line is bent down to pass through that point.

        Examples
        --------
        >>> scale = SelectionScale(max_features=5, chance=0.4, baseline=0.4, full=0.05)
        >>> [round(scale.credit(ber), 2) for ber in (0.5, 0.2, 0.1, 0.05)]
        [0.0, 0.33, 0.67, 1.0]
        >>> scale = replace(scale, baseline=0.1)
        >>> [round(scale.credit(ber), 2) for ber in (0.5, 0.2, 0.1, 0.05)]
        [0.0, 0.25, 0.5, 1.0]
        """
        if self.chance is None or self.baseline is None or self.full is None:
            raise ValueError("The scale has not been measured.")
        if not self.full < ber < self.chance:
            return float(ber <= self.full)
        span = math.log(self.chance / max(self.full, min(ber, 0.001)))  # 0 has no logarithm
        gain = math.log(self.chance / ber) / span
        if not self.full < self.baseline < self.chance:
            return gain
        bend = math.log(self.chance / self.baseline) / span
        if bend <= self.baseline_credit:
            return gain
        if gain <= bend:
            return self.baseline_credit * gain / bend
        return 1 - (1 - self.baseline_credit) * (1 - gain) / (1 - bend)


@pydantic.dataclasses.dataclass(frozen=True)
class LateRules(_Table):
    """What lateness costs, as a share of the points earned."""

    per_day: Fraction = 0.0
    per_hour: Fraction = 0.0
    maximum: Fraction = 1.0
    grace_minutes: Annotated[Number, _between(0, 1e6)] = 0.0
    cutoff_days: Annotated[Number, _between(0, 1e4)] | None = None

    @model_validator(mode="after")
    def _one_rate(self) -> Self:
        if self.per_day and self.per_hour:
            raise _TableError("give per_day or per_hour, not both.")
        return self


@pydantic.dataclasses.dataclass(frozen=True)
class DataSettings(_Table):
    """Where a course's data set comes from, and its sizes."""

    replica: Text = ""  #: by default, the data set's own name
    file: Text | None = None
    n_train: Examples | None = None
    n_valid: Examples | None = None
    n_test: Examples | None = None


@pydantic.dataclasses.dataclass(frozen=True)
class Website(_Table):
    """The rules of the challenge website."""

    uploads_per_day: Count = 5
    attempts_per_minute: Count = 10
    upload_mb: Annotated[Number, _between(0.01, 20)] = 5
    ladder: Switch = True
    url: Address | None = None


@pydantic.dataclasses.dataclass(frozen=True)
class Grading(_Table):
    """Whether hand-ins need a sandbox, and what is published of an unfinished grade."""

    isolation: Literal["require", "off"] = "require"
    unfinished: Literal["wait", "provisional", "zero"] = "wait"


@pydantic.dataclasses.dataclass(frozen=True)
class _CourseTable(_Table):
    title: Text = "Feature selection and causal discovery"
    id: Text = "fslib"
    timezone: Annotated[Text, AfterValidator(_known_timezone)] = "UTC"


@pydantic.dataclasses.dataclass(frozen=True)
class _HomeworkTable(_Table):
    title: Text | None = None
    datasets: tuple[DataName, ...] = ()
    entry: dict[DataName, Scale] = field(default_factory=dict)
    selection: dict[DataName, SelectionScale] = field(default_factory=dict)
    weight: Annotated[Number, _between(0, 1e6)] = 1.0
    teams: Switch = False
    points: dict[str, Annotated[Number, _between(0, 1e6)]] = field(default_factory=dict)
    limits: Limits = field(default_factory=Limits)
    due: Any = None
    extensions: dict[str, Any] = field(default_factory=dict)
    late: LateRules = field(default_factory=LateRules)
    always_release: tuple[Text, ...] = ()
    never_release: tuple[Text, ...] = ()


@pydantic.dataclasses.dataclass(frozen=True)
class _File(_Table):
    format: int
    course: _CourseTable = field(default_factory=_CourseTable)
    grading: Grading = field(default_factory=Grading)
    limits: Limits = field(default_factory=Limits)
    late: LateRules = field(default_factory=LateRules)
    website: Website = field(default_factory=Website)
    datasets: dict[DataName, DataSettings] = field(default_factory=dict)
    homework: dict[HomeworkName, _HomeworkTable] = field(default_factory=dict)


@dataclass(frozen=True)
class Homework:
    """One homework's rubric, with what it inherits from the course.

    Deadlines are kept as written, since they are checked against the roster where they are used.
    """

    name: str
    title: str
    limits: Limits
    late_rules: LateRules
    datasets: tuple[str, ...] = ()
    entries: dict[str, Scale] = field(default_factory=dict)
    points: dict[str, float] = field(default_factory=dict)
    due: Any = None
    extensions: dict[str, Any] = field(default_factory=dict)
    #: Patterns of files in the source folder, which overrule the search for solutions in them.
    always_release: tuple[str, ...] = ()
    never_release: tuple[str, ...] = ()
    selections: dict[str, SelectionScale] = field(default_factory=dict)
    #: Its share of the term's grade, relative to the other homework.
    weight: float = 1.0
    #: Whether it is done in teams.
    teams: bool = False

    @property
    def takes_entry(self) -> bool:
        """Whether an ``entry.zip`` earns points, by its predictions or by its selections."""
        return bool(self.entries or self.selections)

    @property
    def unmeasured(self) -> list[str]:
        """The tables, such as ``entry.gisette``, whose scale is still to be measured."""
        tables = [f"entry.{name}" for name, s in self.entries.items() if not s.is_complete]
        return tables + [f"selection.{n}" for n, s in self.selections.items() if not s.is_complete]

    def scale_lines(self) -> list[str]:
        """Describe each measured scale in a sentence."""
        lines = [
            f"{name}: baseline BER {scale.baseline:.2%}, full marks at {scale.full:.2%}."
            for name, scale in self.entries.items()
        ]
        return lines + [
            f"{name}, {scale.max_features} features: no marks at a BER of {scale.chance:.2%}, "
            f"full marks at {scale.full:.2%}."
            for name, scale in self.selections.items()
        ]


@dataclass(frozen=True)
class Settings:
    """The whole of ``course.toml``."""

    format: int
    title: str
    id: str
    timezone: str
    grading: Grading
    limits: Limits
    late_rules: LateRules
    website: Website
    datasets: dict[str, DataSettings]
    homework: dict[str, Homework]


def _refusal(path: Path, place: tuple[Any, ...], cause: str) -> InputError:
    table = f", [{'.'.join(place)}]" if place else ""
    return InputError(f"{path}{table}: {cause}")


def _in_plain_words(error: ValidationError, path: Path) -> InputError:
    """Describe the first of pydantic's findings by its table and key."""
    found = error.errors()[0]
    place = tuple(part for part in found["loc"] if isinstance(part, str))
    value, details = found["input"], found.get("ctx", {})
    if isinstance(details.get("error"), _TableError):
        return _refusal(path, place, str(details["error"]))
    if place[-1] == "[key]":
        return _refusal(path, place[:-2], str(details["error"]))
    if "error" in details:
        cause = str(details["error"])
    elif "expected" in details:
        cause = f"must be {details['expected']}, not {value!r}.".replace("'", '"')
    elif found["type"] == "missing":
        cause = "is missing."
    elif found["type"] == "tuple_type":
        cause = f'must be a list, such as ["one", "two"], not {value!r}.'
    else:
        cause = f"must be a table, headed [{'.'.join(place)}], not {value!r}."
    return _refusal(path, place[:-1], f"{place[-1]} {cause}")


def _homework(name: str, file: _File, written: dict[str, Any]) -> Homework:
    table, late = file.homework[name], written.get("late", {})
    # A homework's rate replaces the course's, whichever unit each has.
    no_rate = {"per_day": 0.0, "per_hour": 0.0} if {"per_day", "per_hour"} & late.keys() else {}
    return Homework(
        name=name,
        title=table.title or name,
        limits=replace(file.limits, **written.get("limits", {})),
        late_rules=replace(file.late, **(no_rate | late)),
        datasets=tuple(dict.fromkeys([*table.datasets, *table.entry, *table.selection])),
        entries=table.entry,
        points={cell: float(points) for cell, points in table.points.items()},
        due=table.due,
        extensions=table.extensions,
        always_release=table.always_release,
        never_release=table.never_release,
        selections=table.selection,
        weight=float(table.weight),
        teams=table.teams,
    )


def _dataset(name: str, file: _File, used: set[str], path: Path) -> DataSettings:
    table, place = file.datasets[name], ("datasets", name)
    if table.file and table.replica:
        raise _refusal(path, place, "give either file or replica, not both.")
    near = get_close_matches(name, used - file.datasets.keys(), 1, cutoff=0.8)
    if near and name not in used and not (table.file or table.replica):  # its sizes would be lost
        cause = f"no homework uses a data set of this name. Did you mean {near[0]!r}?"
        raise _refusal(path, place, cause)
    return replace(table, replica=table.replica or name)


# Common slips in a line of TOML, each with its remedy.
_SLIPS = (
    ("[“”‘’]", 'Use straight quotes (").'),
    ("\xa0", "Retype its no-break spaces as plain ones."),
    (
        r"=\s*(\d{4}-\d+-\d+[ T]\d+(:\d+)?(?![:\d])|\d+[./]\d+[./]\d)",
        "Write a date and time in full, with the seconds, as in 2026-03-01 17:00:00.",
    ),
    (
        r"^[A-Za-z0-9_.-]*([@+&]|[^\W\x00-\x7f])[^\s=]*\s*=",
        'An id with such characters needs quotes, as in "ann@example.edu" = 2.',
    ),
)


def _parse(text: str, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        found = re.search(r"line (\d+)", str(error))
        line = text.split("\n")[int(found[1]) - 1].strip() if found else ""
        advice = "".join(f" {remedy}" for slip, remedy in _SLIPS if re.search(slip, line))
        if re.match("Cannot (declare|overwrite)", str(error)):
            advice += " The file has this already, higher up: make your change there."
        raise InputError(f"{path}: {error}{f': {line!r}' if line else ''}.{advice}") from None


def read_settings(path: Path) -> Settings:
    """Read a course's settings, or raise `InputError` with the place and the cause."""
    if path.stat().st_size > 1_000_000:
        raise InputError(f"{path}: larger than 1 MB, so not a course's settings.")
    return parse_settings(decode_text(path.read_bytes()), path)


def parse_settings(text: str, path: Path) -> Settings:
    """Check the text of a ``course.toml``; ``path`` is for the messages."""
    written = _parse(text, path)
    if "format" not in written:
        raise InputError(f"{path}: the file must begin with the line: format = {FORMAT}")
    check_format(written["format"], FORMAT, path)
    try:
        file = TypeAdapter(_File).validate_python(written)
    except ValidationError as error:
        raise _in_plain_words(error, path) from None
    homework = {name: _homework(name, file, written["homework"][name]) for name in file.homework}
    used = {name for each in homework.values() for name in each.datasets}
    return Settings(
        format=file.format,
        title=file.course.title,
        id=file.course.id,
        timezone=file.course.timezone,
        grading=file.grading,
        limits=file.limits,
        late_rules=file.late,
        website=file.website,
        datasets={name: _dataset(name, file, used, path) for name in file.datasets},
        homework=homework,
    )
