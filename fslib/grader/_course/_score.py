"""What an entry achieved on the hidden labels."""

from dataclasses import dataclass


@dataclass(frozen=True)
class EntryScore:
    """An entry's result on one part of one data set's test examples."""

    ber: float
    error_bar: float
    auc: float
    n_features: int | None = None
    feature_fraction: float | None = None
    probe_fraction: float | None = None
    claimed_ber: float | None = None
    #: The error bar of an honest cross-validation on the training set.
    claimed_error_bar: float | None = None

    @property
    def overclaimed(self) -> bool:
        """Whether the BER exceeds the claim by over three standard errors of the difference."""
        if self.claimed_ber is None:
            return False
        spread = (self.error_bar**2 + (self.claimed_error_bar or 0.0) ** 2) ** 0.5
        return bool(self.ber - self.claimed_ber > 3 * spread)


@dataclass(frozen=True)
class SelectionScore:
    """What the fixed classifier achieves with a selection, on the graded test examples."""

    ber: float
    error_bar: float
    n_features: int
    #: Probes over features selected; ``None`` where the probes are unknown.
    probe_fraction: float | None
