"""The first features to enter the lasso's path, on many parts of the data at once."""

import numpy as np

from fslib._core.types import Array, Floats

#: The paths of one batch hold about this many numbers in each of their arrays.
BATCH = 2**21


def first_to_enter(Z: Floats, Y: Floats, parts: Array, q: int) -> Array:
    """Mark the first ``q`` features that the lasso takes up, for each row of the mask ``parts``.

    ``Y`` has a column for each class, or only one. The paths of the classes share their penalty.
    """
    (m, n), squares = Z.shape, Z**2
    size = max(1, BATCH // max(n, q * m))
    chosen = np.zeros((len(parts), n), dtype=bool)
    for start in range(0, len(parts), size):
        batch = parts[start : start + size]
        entries = np.max([_Paths(Z, squares, y, batch, q).run() for y in Y.T], axis=0)
        best = np.argpartition(-entries, q - 1, axis=1)[:, :q]
        entered = np.take_along_axis(entries, best, axis=1) > 0
        np.put_along_axis(chosen[start : start + size], best, entered, axis=1)
    return chosen


class _Paths:
    """Least angle regression on each part, standardised within that part.

    All paths move to their next bend together, which takes one product with the whole matrix. Each
    path has q slots for the features that have entered it. The sign of a slot is that of its
    weight, and is 0 while the slot is empty or its feature has left the model.
    """

    def __init__(self, Z: Floats, squares: Floats, y: Floats, parts: Array, q: int) -> None:
        self.Z, self.parts, self.q = Z, parts, q
        share = parts / parts.sum(axis=1, keepdims=True)
        self.means, second = share @ Z, share @ squares
        variances = second - self.means**2
        variances[variances <= 1e-12 * second] = np.inf  # constant within this part
        self.scales = 1 / np.sqrt(variances * parts.sum(axis=1, keepdims=True))
        #: The dot products of the features with the residual. The largest equals the penalty.
        self.pulls = (parts * (y - (share @ y)[:, None])) @ Z * self.scales
        self.penalty = np.abs(self.pulls).max(axis=1)
        self.entries = np.zeros_like(self.pulls)
        self.filled = np.zeros(len(parts), dtype=np.intp)
        self.features = np.full((len(parts), q), -1)
        self.signs, self.weights = np.zeros((2, len(parts), q))
        self.columns, self.gram = np.zeros((len(parts), q, len(Z))), np.zeros((len(parts), q, q))

    def run(self) -> Floats:
        """Return the penalty at which each feature first entered each path, or 0."""
        floor = 1e-9 * self.penalty + 1e-10  # below this, the fit is perfect
        live = np.flatnonzero(self.penalty > floor)
        self._enter(live, np.abs(self.pulls[live]).argmax(axis=1))
        for _ in range(10 * self.q):
            live = np.flatnonzero((self.filled < self.q) & (self.penalty > floor))
            if not len(live):
                break
            self._advance(live, floor[live])
        return self.entries

    def _enter(self, paths: Array, features: Array) -> None:
        known = self.features[paths] == features[:, None]
        new = ~known.any(axis=1)
        slots = np.where(new, self.filled[paths], known.argmax(axis=1))
        self.signs[paths, slots] = np.sign(self.pulls[paths, features])
        paths, features, slots = paths[new], features[new], slots[new]
        self.features[paths, slots] = features
        self.entries[paths, features] = self.penalty[paths]
        self.filled[paths] += 1
        column = np.zeros(self.parts.shape)
        column[paths] = self.Z.T[features] - self.means[paths, features, None]
        column[paths] *= self.parts[paths] * self.scales[paths, features, None]
        self.columns[paths, slots] = column[paths]
        k = self.filled.max()
        products = (self.columns[:, :k] @ column[:, :, None])[paths, :, 0]
        self.gram[paths, slots, :k] = self.gram[paths, :k, slots] = products

    def _advance(self, live: Array, floor: Floats) -> None:
        k, each = self.filled.max(), np.arange(len(live))
        rows = slice(None) if len(live) == len(self.parts) else live  # a slice copies nothing
        signs, penalty = self.signs[rows, :k], self.penalty[rows]
        active = signs != 0
        gram = self.gram[rows, :k, :k] * (active[:, None] & active[:, :, None])
        gram += np.eye(k) * (~active[:, None] + 1e-13)
        # In this direction the pulls of all active features fall as fast as the penalty.
        direction = np.linalg.solve(gram, signs[:, :, None])[:, :, 0]
        slopes = (direction[:, None] @ self.columns[rows, :k])[:, 0] @ self.Z
        slopes *= self.scales[rows]

        # A feature enters when its pull reaches ± the penalty: at the step 1 / speed. The margin
        # keeps out the active features and their copies, for which both differences are 0.
        pulls, top = self.pulls[rows], penalty[:, None] * (1 + 1e-11)
        speeds = (1 - 1e-7 - slopes) / (top - pulls)
        np.maximum(speeds, (1 - 1e-7 + slopes) / (top + pulls), out=speeds)
        entering = speeds.argmax(axis=1)
        pull, slope = pulls[each, entering], slopes[each, entering]
        with np.errstate(divide="ignore", invalid="ignore"):
            enters = np.fmin(
                *(
                    np.where(side * slope < 1 - 1e-7, (penalty - side * pull), np.nan)
                    / (1 - side * slope)
                    for side in (1, -1)
                )
            )
            leaves = np.where(signs * direction < 0, -self.weights[rows, :k] / direction, np.inf)
        leaving = leaves.argmin(axis=1)
        step = np.clip(np.minimum(enters, leaves[each, leaving]), 0, penalty)

        slopes *= step[:, None]
        self.pulls[rows] -= slopes
        self.weights[rows, :k] += step[:, None] * direction
        self.penalty[rows] -= step
        left = leaves[each, leaving] <= step
        self.signs[live[left], leaving[left]] = self.weights[live[left], leaving[left]] = 0
        entered = ~left & (self.penalty[rows] > floor)
        self._enter(live[entered], entering[entered])
