"""Good records: every experiment, with its entry, in a file that only grows."""

import hashlib
import io
import os
import time
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone

from fslib import __version__
from fslib._core.files import file_digest, write_bytes
from fslib._core.matrices import stack_rows
from fslib._core.types import Array, Matrix
from fslib._core.validation import check_number
from fslib.challenge import _record
from fslib.challenge._cross_validation import held_out_predictions
from fslib.challenge._entry import Entry
from fslib.challenge._journal_file import append_record, read_records
from fslib.challenge._predictions import signs
from fslib.challenge._record import Record
from fslib.datasets import Task
from fslib.errors import InputError
from fslib.metrics import ber, ber_error_bar, mcnemar

_COLUMNS = ["data", "source", "name", "cv_ber", "error_bar", "n_features", "seconds", "note"]


class Difference(NamedTuple):
    """Two experiments compared on the same held-out examples."""

    #: The first's cross-validated BER minus the second's: above 0, the second is better.
    ber: float
    #: One standard error of that paired difference.
    error_bar: float
    #: From McNemar's exact test, which counts errors without regard to their class.
    p_value: float


class Journal:
    """A record of experiments: it lists them, compares them and gives back the best entry.

    Parameters
    ----------
    path : path, default="journal.jsonl"
        The file has one line of JSON for each experiment. The entries are kept in a folder beside
        it, such as ``journal-entries``.

    Notes
    -----
    ``journal[3]`` gives the `Record` with that number. Each line of the file states the version of
    its format. Lines are only added, and never rewritten. If a crash cuts a line short, that line
    is left out with a warning, and the other experiments keep their numbers. A journal may have up
    to 100 MB.

    Examples
    --------
    >>> import tempfile
    >>> from fslib.challenge import baseline
    >>> from fslib.datasets import load
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     journal = Journal(f"{folder}/journal.jsonl")
    ...     record = journal.run(load("dexter", source="replica"), baseline("dexter"))
    ...     record.n_features, journal.best_entry()
    (300, Entry(dexter: train, valid, test))
    """

    def __init__(self, path: str | os.PathLike[str] = "journal.jsonl") -> None:
        self.path = Path(path).absolute()

    def __iter__(self) -> Iterator[Record]:
        return iter(self._read())

    def __len__(self) -> int:
        return len(self._read())

    def __getitem__(self, number: int) -> Record:
        for record in (records := self._read()):
            if record.number == number:
                return record
        raise InputError(f"{self.path.name} has no experiment {number!r}; it has {len(records)}.")

    def __repr__(self) -> str:
        return self._shown().to_string() if len(self) else f"{self.path.name}: no experiments yet"

    def _repr_html_(self) -> str | None:
        return self._shown().to_html() if len(self) else None

    def run(
        self,
        task: Task,
        model: Any,
        *,
        name: str = "",
        note: str = "",
        cv: int = 5,
        random_state: int = 0,
        with_valid: bool = False,
        images: bool = False,
    ) -> Record:
        """Cross-validate a model, fit it, and keep the result with its entry.

        An experiment that repeats an earlier one exactly, as under "Run all", is not added again.

        Parameters
        ----------
        task : Task
        model : classifier or pipeline
            It is cloned, and stays as it is.
        name, note : str, optional
            A short name, and what you meant to find out.
        cv, random_state : int
            The number of folds and their seed, as for `cv_ber`.
        with_valid : bool, default=False
            Add the validation examples to the training examples, as for a final entry.
        images : bool, default=False
            The model takes the task's images, not ``X``.

        Returns
        -------
        Record
        """
        check_number("cv", cv, low=2, integer=True)
        check_number("random_state", random_state, low=0, integer=True)
        self._read()  # a file that is no journal is refused before the work, not after it
        start, (X, y) = time.perf_counter(), _examples(task, with_valid, images)
        groups = None if with_valid else task.groups_train
        held_out = held_out_predictions(model, X, y, cv, groups, random_state)
        fitted, entry, zipped = clone(model).fit(X, y), Entry(), io.BytesIO()
        seconds = time.perf_counter() - start
        entry.add(task, fitted, claimed_ber=ber(y, held_out), images=images).write(zipped)
        features = entry[task.name].features
        n_features = task.n_features if features is None else len(features)
        record = Record(
            number=0,
            name=str(name),
            note=str(note),
            steps=_record.describe(fitted),
            data=task.name,
            source=task.source,
            fingerprint=task.fingerprint,
            with_valid=bool(with_valid),
            folds=int(cv),
            seed=int(random_state),
            cv_ber=ber(y, held_out),
            error_bar=ber_error_bar(y, held_out),
            n_features=n_features,
            feature_fraction=n_features / task.n_features,
            seconds=round(seconds, 2),
            entry_hash=hashlib.sha256(zipped.getvalue()).hexdigest(),
            date=datetime.now(UTC).isoformat(timespec="seconds"),
            version=__version__,
            _held_out=_record.encode_held_out(signs(task, y), signs(task, held_out)),
        )
        write_bytes(self._entry_path(record), zipped.getvalue())
        if self._find(record) is None:
            append_record(self.path, record)
        return self._find(record) or record

    def table(self) -> pd.DataFrame:
        """Return all experiments, one in each row, indexed by their numbers."""
        names = [name for name in Record.__dataclass_fields__ if not name.startswith("_")]
        return pd.DataFrame(map(vars, self), columns=names).set_index("number")

    def compare(self, first: int | Record, second: int | Record) -> Difference:
        """Compare two experiments, given as records or numbers, example by example."""
        a, b = (r if isinstance(r, Record) else self[r] for r in (first, second))
        if (a.fingerprint, a.with_valid) != (b.fingerprint, b.with_valid):
            raise InputError(
                f"Experiments {a.number} and {b.number} did not use the same examples."
            )
        (truth, one), (_, other) = _record.decode_held_out(a), _record.decode_held_out(b)
        change = (one != truth).astype(float) - (other != truth)
        variance = sum(change[truth == c].var() / np.sum(truth == c) for c in (0, 1))
        p_value = mcnemar(truth, one, other, exact=True).p_value
        return Difference(a.cv_ber - b.cv_ber, float(np.sqrt(variance) / 2), p_value)

    def best(self) -> dict[str, Record]:
        """Return each data set's record with the lowest cross-validated BER, then fewest features.

        Only experiments on the same data as that set's latest count, so that a trial on a replica
        is never handed in for a course's data. The lowest of many estimates is optimistic.
        """
        records = self._read()
        latest = {record.data: record.fingerprint for record in records}
        return {
            data: min(
                (r for r in records if (r.data, r.fingerprint) == (data, fingerprint)),
                key=lambda r: (r.cv_ber, r.n_features),
            )
            for data, fingerprint in sorted(latest.items())
        }

    def entry(self, *experiments: int | Record) -> Entry:
        """Return one entry that holds the predictions of the given experiments."""
        merged = Entry()
        for record in (r if isinstance(r, Record) else self[r] for r in experiments):
            path = self._entry_path(record)
            if not path.is_file() or file_digest(path) != record.entry_hash:
                raise InputError(
                    f"{path} is missing or changed. Run experiment {record.number} again."
                )
            if record.data in merged:
                raise InputError(
                    f"An entry holds one experiment per data set, but two are on {record.data}."
                )
            merged._parts |= Entry.read(path)._parts
        return merged

    def best_entry(self) -> Entry:
        """Return one entry with the `best` experiment on each data set."""
        if not (best := self.best()):
            raise InputError(f"{self.path} has no experiments yet.")
        return self.entry(*best.values())

    def _shown(self) -> pd.DataFrame:
        table = self.table()[_COLUMNS]
        return table.assign(**{c: table[c].map("{:.1%}".format) for c in ("cv_ber", "error_bar")})

    def _entry_path(self, record: Record) -> Path:
        return self.path.with_name(f"{self.path.stem}-entries") / f"{record.entry_hash[:16]}.zip"

    def _find(self, record: Record) -> Record | None:
        timeless = replace(record, number=0, seconds=0, date="")
        return next((r for r in self if replace(r, number=0, seconds=0, date="") == timeless), None)

    def _read(self) -> list[Record]:
        return read_records(self.path)


def _examples(task: Task, with_valid: bool, images: bool) -> tuple[Matrix, Array]:
    splits = ("train", "valid") if with_valid else ("train",)
    parts = [getattr(task, f"{'images' if images else 'X'}_{split}") for split in splits]
    labels = [getattr(task, f"y_{split}") for split in splits]
    if any(part is None for part in parts + labels):
        missing = "images" if parts[0] is None else "labelled validation examples"
        raise InputError(f"{task.label} has no {missing}.")
    if not with_valid:
        return parts[0], labels[0]
    return stack_rows(parts), np.concatenate(labels)
