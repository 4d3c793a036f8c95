"""Convolutions, and the two smoothing masks of the lectures."""

import math
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft, ndimage
from sklearn.base import OneToOneFeatureMixin

from fslib._core.matrices import FLOATS
from fslib._core.shapes import Shape, check_shape, check_sides, square_shape
from fslib._core.types import Array, Floats, Matrix
from fslib._core.validation import check_choice, check_number, validate_features
from fslib.construction._images import ImageTransformer, map_examples

Size = int | Shape
Sigma = float | tuple[float, ...] | None


def convolve(image: Floats, mask: Floats) -> Floats:
    """Replace each pixel by a weighted sum of its neighbours. The mask's sides must be odd."""
    height, width = mask.shape
    padded = np.pad(image, [(height // 2,), (width // 2,)])  # beyond the border, all is 0
    flipped = mask[::-1, ::-1]  # by definition, a convolution turns the mask round
    result = np.zeros(image.shape)
    for row, column in np.ndindex(image.shape):
        neighbours = padded[row : row + height, column : column + width]  # centred on this pixel
        result[row, column] = np.sum(neighbours * flipped)
    return result


def _mask(profile: Callable[[Floats], Floats], size: Size, sigma: Any) -> Floats:
    sides = check_sides("size", size) * (2 if np.ndim(size) == 0 else 1)
    if sigma is None:
        sigma = [0.2 * side for side in sides]
    sigmas = [sigma] * len(sides) if np.ndim(sigma) == 0 else list(sigma)
    if len(sigmas) != len(sides):
        raise ValueError(f"sigma must be one number, or one for each of {sides}; got {sigma!r}.")
    factors = []
    for side, width in zip(sides, sigmas, strict=True):
        check_number("sigma", width, low=0, open_low=True)
        factors.append(profile((np.arange(side) - (side - 1) / 2) / width))
    return factors[0] if len(factors) == 1 else np.outer(*factors)


def gaussian_mask(size: Size = 9, *, sigma: Sigma = None) -> Floats:
    r"""Build the mask :math:`\exp(-u^2 / 2\sigma_1^2 - v^2 / 2\sigma_2^2)` for `Convolve`.

    Parameters
    ----------
    size : int, (height, width) or (length,), default=9
        One number means a square. Odd sizes have a central pixel, and so shift nothing.
    sigma : float or one float for each side, optional
        The width in pixels; by default a fifth of each side.

    Returns
    -------
    ndarray
        Its peak is 1, not its sum.

    Notes
    -----
    A size of ``(5, 1)`` gives a column, and ``(9,)`` gives a mask for signals. Convolving with a 5
    × 1 mask and then with a 1 × 5 mask is the same as convolving with a 5 × 5 mask.

    Examples
    --------
    >>> gaussian_mask((3,), sigma=1).round(3)
    array([0.607, 1.   , 0.607])
    """
    return _mask(lambda u: np.exp(-(u**2) / 2), size, sigma)


def exponential_mask(size: Size = 9, *, sigma: Sigma = None) -> Floats:
    r"""Build the mask :math:`\exp(-|u| / \sigma_1 - |v| / \sigma_2)` for `Convolve`.

    Parameters
    ----------
    size, sigma
        As in `gaussian_mask`.

    Returns
    -------
    ndarray
        Its peak is 1, not its sum.

    Examples
    --------
    >>> exponential_mask((3,), sigma=1).round(3)
    array([0.368, 1.   , 0.368])
    """
    return _mask(lambda u: np.exp(-np.abs(u)), size, sigma)


class Convolve(OneToOneFeatureMixin, ImageTransformer):
    r"""Convolve each signal or image with a mask, :math:`\phi_k = \sum_j x_j K_{k-j}`.

    The output has the size of the input; beyond the border the input counts as 0.
    `fslib.construction.plain.convolve` shows the sum for one image.

    Parameters
    ----------
    mask : array-like of one or two dimensions, optional
        By default ``gaussian_mask(9)``. On an image, a 1-D mask runs along the rows.
    shape : (height, width) or (length,), optional
        The shape of one example. By default a signal for a 1-D mask, and a square image for a
        2-D one.
    method : {"auto", "direct", "separable", "fft"}, default="auto"
        All give the same result. A mask that is a column times a row is *separable*: two short
        convolutions are enough. The cost of the Fourier route does not grow with the mask.
        ``"auto"`` takes the route with the least estimated cost.

    Attributes
    ----------
    method_ : str
        The route taken.

    Examples
    --------
    >>> Convolve([1, 2, 3]).fit_transform([[0, 0, 1, 0, 0]])
    array([[0., 1., 2., 3., 0.]])
    """

    def __init__(
        self, mask: ArrayLike | None = None, *, shape: Shape | None = None, method: str = "auto"
    ) -> None:
        self.mask = mask
        self.shape = shape
        self.method = method

    def fit(self, X: Matrix, y: Any = None) -> Self:
        """Check the mask and the shape, and choose the route."""
        check_choice("method", self.method, ["auto", "direct", "separable", "fft"])
        n = validate_features(self, X, reset=True, dtype=FLOATS).shape[1]
        mask = gaussian_mask() if self.mask is None else np.array(self.mask, dtype=np.float64)
        if mask.ndim not in (1, 2) or not mask.size or not np.isfinite(mask).all():
            raise ValueError(f"mask must be a finite 1-D or 2-D array; got shape {mask.shape}.")
        shape = self.shape
        if shape is None and mask.ndim == 2 and (shape := square_shape(n)) is None:
            raise ValueError(
                f"The mask is 2-D, but {n} features are no square image. Give shape=(height, "
                f"width), or shape=({n},) for a signal."
            )
        self.shape_ = (1, *check_shape(shape, n))[-2:]  # a signal is an image of one row
        self.mask_ = np.atleast_2d(mask)
        costs = self._costs()
        if self.method == "separable" and "separable" not in costs:
            raise ValueError("method='separable' needs a mask that is a column times a row.")
        self.method_ = min(costs, key=costs.__getitem__) if self.method == "auto" else self.method
        return self

    def _costs(self) -> dict[str, float]:
        """Estimate each route's cost for one pixel, in multiplications of the direct route."""
        padded = math.prod(_padded(self.shape_, self.mask_.shape))
        costs = {
            "direct": 4.0 + self.mask_.size,
            "fft": 1.3 * math.log2(1 + padded) * padded / math.prod(self.shape_),
        }
        if _factors(self.mask_) is not None:
            costs["separable"] = sum(map(_line_cost, self.shape_, self.mask_.shape))
        return costs

    def transform(self, X: Matrix) -> Array:
        """Return the convolved examples."""
        X = validate_features(self, X, dtype=FLOATS)
        route = {"direct": _direct, "separable": _separable, "fft": _through_fft}[self.method_]
        return map_examples(route(self.mask_, self.shape_), X, self.shape_)


def _origin(side: int) -> int:
    """Centre a mask of even size where `scipy.signal.convolve` does."""
    return side % 2 - 1


def _direct(mask: Floats, shape: Shape) -> Callable[[Array], Array]:
    origin = [0, *map(_origin, mask.shape)]
    return lambda stack: ndimage.convolve(stack, mask[None], mode="constant", origin=origin)


def _factors(mask: Floats) -> tuple[Floats, Floats] | None:
    """Return the column and the row whose product is the mask, if there are such."""
    i, j = np.unravel_index(np.abs(mask).argmax(), mask.shape)
    column, row = mask[:, j] / (mask[i, j] or 1), mask[i]
    error = np.abs(np.outer(column, row) - mask).max()
    return (column, row) if error <= 1e-14 * abs(mask[i, j]) else None


#: Along a side up to this long, one product with a banded matrix beats a sliding sum.
SHORT_SIDE = 128


def _line_cost(side: int, length: int) -> float:
    return 1 + side / 16 if side <= SHORT_SIDE else 4 + length / 2


def _separable(mask: Floats, shape: Shape) -> Callable[[Array], Array]:
    def along(line: Floats, axis: int) -> Callable[[Array], Array]:
        def slide(stack: Array) -> Array:
            return ndimage.convolve1d(stack, line, axis, mode="constant", origin=_origin(len(line)))

        if shape[axis] > SHORT_SIDE:
            return slide
        band = slide(np.eye(shape[axis]))  # convolution is linear: this is its matrix
        return lambda stack: band @ stack if axis == -2 else np.tensordot(stack, band, 1)

    down, across = map(along, _factors(mask) or (), (-2, -1))
    return lambda stack: down(across(stack))


def _padded(shape: Shape, sides: Shape) -> list[int]:
    """Return a size at which the ends of a cyclic convolution do not meet."""
    return [fft.next_fast_len(a + b - 1, real=True) for a, b in zip(shape, sides, strict=True)]


def _through_fft(mask: Floats, shape: Shape) -> Callable[[Array], Array]:
    size = _padded(shape, mask.shape)
    spectrum = fft.rfft2(mask, size)
    top, left = ((side - 1) // 2 for side in mask.shape)

    def multiply_spectra(stack: Array) -> Array:
        whole = fft.irfft2(fft.rfft2(stack, size) * spectrum, size)
        return whole[:, top : top + shape[0], left : left + shape[1]]

    return multiply_spectra
