"""A small convolutional network in the style of LeNet."""

import math
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import log_softmax, softmax
from sklearn.utils import check_random_state
from tqdm.auto import tqdm

from fslib._core.learning.classifier import Classifier
from fslib._core.learning.scales import refuse_huge_columns
from fslib._core.matrices import FLOATS, column_moments, dense
from fslib._core.shapes import Shape, check_shape, square_shape
from fslib._core.types import Array, Floats, Matrix, Seed
from fslib._core.validation import check_number, encode_classes, validate_features, validate_fit
from fslib.models._fast.layers import backward, forward


def convolutional_layer(image: Floats, mask: Floats, bias: float) -> Floats:
    """Return the map that one filter makes of an image. The sides of the ``mask`` must be odd.

    Examples
    --------
    This filter responds where the image gets brighter from left to right.

    >>> convolutional_layer(np.array([[0.0, 0, 1, 1]]), np.array([[-1.0, 1, 0]]), bias=0)
    array([[0., 0., 1., 0.]])
    """
    height, width = mask.shape
    # Surround the image with zeros, so that the mask can also be centred on its border.
    padded = np.pad(image, [(height // 2, height // 2), (width // 2, width // 2)])
    sums = np.empty(image.shape)
    for row, column in np.ndindex(image.shape):
        # The same weights are used at every place in the image.
        sums[row, column] = np.sum(mask * padded[row : row + height, column : column + width])
    # The rectifier keeps the positive responses only.
    return np.maximum(sums + bias, 0)


class ConvNet(Classifier):
    r"""A network that learns its own convolution masks, in the style of LeNet.

    Each convolutional layer applies its filters, then :math:`\max(0, \cdot)`, then averages blocks
    of 2 × 2 pixels. One dense hidden layer and a softmax follow. Adam minimises the cross-entropy,
    with a learning rate that falls linearly to 0. The pixels may have any common scale.
    `fslib.models.plain.convolutional_layer` shows what one filter computes.

    Parameters
    ----------
    shape : (height, width) or (length,), optional
        The shape of one example. By default a square image if the number of features is a square,
        and else a signal.
    n_filters : tuple of int, default=(8, 16)
        The number of filters in each convolutional layer.
    filter_size : int, default=5
        The side of a filter, in pixels. It must be odd.
    units : int, default=64
        The size of the dense layer.
    n_epochs, batch_size : int, default=8 and 32
        The number of passes over the data, and the number of examples in each step.
    learning_rate : float, default=0.005
        The size of the first step. If it is so large that training diverges, `fit` raises a
        ValueError.
    progress : bool, default=False
        Show a progress bar.
    random_state : int, RandomState or None, default=None
        Draws the first weights and the order of the examples.

    Attributes
    ----------
    filters_ : ndarray of shape (n_filters[0], height, width)
        The first layer's masks.
    coefs_, intercepts_ : list of ndarray
        The weights and biases of every layer.
    loss_curve_ : ndarray of shape (n_epochs,)
        The mean cross-entropy, in nats, during each epoch.

    Notes
    -----
    The network is written in NumPy: a convolution is one matrix product with the patches of the
    image. With its default settings it gets a test BER of 0.45% ± 0.15 on MNIST's fours and nines,
    after 45 s of training on one core (``python -m benchmarks.digits``).

    Training counts as diverged in two cases. In the first, the network gives the same output for
    all training examples, because every unit of one layer has stopped responding. In the second,
    the loss of an epoch was ten times that of guessing, and the trained network is still worse than
    guessing.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> X, y = load_digits(n_class=2, return_X_y=True)
    >>> net = ConvNet(shape=(8, 8), random_state=0).fit(X[:200], y[:200])
    >>> net.score(X[200:], y[200:]) > 0.95
    True
    """

    def __init__(
        self,
        *,
        shape: Shape | None = None,
        n_filters: tuple[int, ...] = (8, 16),
        filter_size: int = 5,
        units: int = 64,
        n_epochs: int = 8,
        batch_size: int = 32,
        learning_rate: float = 0.005,
        progress: bool = False,
        random_state: Seed = None,
    ) -> None:
        self.shape = shape
        self.n_filters = n_filters
        self.filter_size = filter_size
        self.units = units
        self.n_epochs = n_epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.progress = progress
        self.random_state = random_state

    def fit(self, X: Matrix, y: ArrayLike) -> Self:
        """Train from random weights."""
        self._check_settings()
        X, labels = validate_fit(self, X, y, dtype=FLOATS)
        self.classes_, codes = encode_classes(labels)
        m, n = X.shape
        shape = square_shape(n) if self.shape is None else self.shape
        self.shape_ = (1, *check_shape(shape, n))[-2:]
        means, variances = column_moments(X)
        self.offset_ = float(means.mean())
        moved = X if sparse.issparse(X) else X - X.min()  # a common offset does no harm
        refuse_huge_columns(self, moved, "a filter treats all pixels alike, on one scale")
        self.scale_ = math.sqrt(variances.mean() + means.var()) or 1.0
        random = check_random_state(self.random_state)
        self._initialise(random)

        parameters = self.coefs_ + self.intercepts_
        moments = [np.zeros((2, *p.shape), p.dtype) for p in parameters]
        step, n_steps = 0, self.n_epochs * math.ceil(m / self.batch_size)
        self.loss_curve_ = np.zeros(self.n_epochs)
        for epoch in tqdm(range(self.n_epochs), unit="epoch", disable=not self.progress):
            order = random.permutation(m)
            for start in range(0, m, self.batch_size):
                rows = order[start : start + self.batch_size]
                images = self._images(X[rows]).astype(np.float32)
                loss, gradients = backward(images, codes[rows], self.coefs_, self.intercepts_)
                self.loss_curve_[epoch] += loss * len(rows) / m
                rate = self.learning_rate * (1 - step / n_steps)
                step += 1
                for parameter, gradient, moment in zip(parameters, gradients, moments, strict=True):
                    parameter -= rate * _adam_direction(gradient, moment, step)
        self._refuse_divergence(X, codes)
        self.filters_ = self.coefs_[0][:, :, 0].transpose(2, 0, 1)
        return self

    def _refuse_divergence(self, X: Matrix, codes: Array) -> None:
        """Raise an error if steps that were too large have left a useless network."""
        guessing = math.log(len(self.classes_))  # the loss if all classes get the same probability
        if self._ignores_its_input(X):
            cause = (
                "every unit of one layer has stopped responding, "
                "so the network gives the same output for all the examples"
            )
        # A network may recover from a huge loss, so it is judged by its last weights. The
        # comparisons are written so that a loss of NaN fails them.
        elif self.loss_curve_.max() < 10 * guessing or self._loss(X, codes) < guessing:
            return
        else:
            cause = "the loss became huge, and it is still higher than that of guessing"
        raise ValueError(
            f"The training of ConvNet diverged with learning_rate={self.learning_rate:g}: {cause}. "
            f"Try learning_rate={self.learning_rate / 10:g}, or more filters and units."
        )

    def _ignores_its_input(self, X: Matrix) -> bool:
        """Say whether the examples differ, but all get the same output."""
        first_image, first_output = self._images(X[:1]), self._outputs(X[:1])
        examples_differ = False
        for start in range(0, X.shape[0], 32):  # a healthy network stops at the first batch
            batch = X[start : start + 32]
            if not np.allclose(self._outputs(batch), first_output, rtol=1e-9, atol=1e-12):
                return False
            examples_differ |= not np.allclose(self._images(batch), first_image)
        return examples_differ

    def _loss(self, X: Matrix, codes: Array) -> float:
        """Return the mean cross-entropy, in nats."""
        (scores,) = self._layers(X, slice(-1, None))
        return float(-log_softmax(scores, axis=1)[np.arange(len(codes)), codes].mean())

    def _check_settings(self) -> None:
        if np.ndim(self.n_filters) != 1 or not len(self.n_filters):
            raise ValueError(
                f"n_filters needs a count for each layer, as in (8, 16); got {self.n_filters!r}."
            )
        for count in self.n_filters:
            check_number("n_filters", count, low=1, integer=True)
        for name in ("filter_size", "units", "n_epochs", "batch_size"):
            check_number(name, getattr(self, name), low=1, integer=True)
        if self.filter_size % 2 == 0:
            raise ValueError(f"filter_size must be odd; got {self.filter_size}.")
        check_number("learning_rate", self.learning_rate, low=0, high=1, open_low=True)

    def _initialise(self, random: np.random.RandomState) -> None:
        """Draw weights of variance 2 / inputs, so that each layer keeps the signal's size."""
        sides, channels = self.shape_, 1
        shapes: list[Shape] = []
        for count in self.n_filters:
            window = [min(self.filter_size, 2 * side - 1) for side in sides]
            shapes.append((*window, channels, count))
            sides, channels = tuple((side + 1) // 2 for side in sides), count
        shapes += [(math.prod(sides) * channels, self.units), (self.units, len(self.classes_))]
        self.coefs_ = [
            random.normal(0, math.sqrt(2 / math.prod(s[:-1])), s).astype(np.float32) for s in shapes
        ]
        self.intercepts_ = [np.zeros(s[-1], np.float32) for s in shapes]

    def _images(self, X: Matrix) -> Array:
        return ((dense(X) - self.offset_) / self.scale_).reshape(-1, *self.shape_, 1)

    def _layers(self, X: Matrix, wanted: slice) -> list[Array]:
        """Return the outputs of some layers, computed in batches."""
        batches = [
            forward(self._images(X[start : start + 32]), self.coefs_, self.intercepts_)[1][wanted]
            for start in range(0, X.shape[0], 32)
        ]
        return [np.concatenate(parts) for parts in zip(*batches, strict=True)]

    def _outputs(self, X: Matrix) -> Floats:
        (scores,) = self._layers(X, slice(-1, None))
        return np.diff(scores) if scores.shape[1] == 2 else scores

    def predict_proba(self, X: Matrix) -> Floats:
        """Return the softmax of the last layer."""
        return softmax(self._layers(validate_features(self, X), slice(-1, None))[0], axis=1)

    def feature_maps(self, X: Matrix) -> list[Floats]:
        """Return what each convolutional layer sees, with axes (example, filter, row, column)."""
        maps = self._layers(validate_features(self, X), slice(-2))
        return [stack.transpose(0, 3, 1, 2) for stack in maps]


def _adam_direction(gradient: Array, moments: Array, step: int) -> Array:
    """Update the running means of g and g² in place, and return mean(g) / √mean(g²)."""
    moments[0] += 0.1 * (gradient - moments[0])
    moments[1] += 0.001 * (gradient**2 - moments[1])
    if step % 64 == 0:  # a silent unit's means would decay to subnormal numbers, which are slow
        moments[np.abs(moments) < 1e-30] = 0
    return moments[0] / (1 - 0.9**step) / (np.sqrt(moments[1] / (1 - 0.999**step)) + 1e-8)
