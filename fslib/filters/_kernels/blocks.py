"""The kernel matrices of HSIC Lasso, within small blocks of examples."""

import numpy as np
from scipy import sparse

from fslib._core.design import clip_outliers, standardised
from fslib._core.matrices import dense
from fslib._core.types import Array, Floats, Matrix
from fslib.filters._criteria.hsic import centred
from fslib.filters._shared.columns import slices


def draw_blocks(m: int, block_size: int, n_shuffles: int, seed: int) -> Array:
    """Shuffle the examples several times, and cut each order into blocks, one for each row.

    The blocks grow beyond ``block_size`` where that leaves out fewer examples.
    """
    n_blocks = m // block_size
    order, blocks = np.arange(m), []
    if n_blocks < 2:
        return order[None]
    for shuffle in range(n_shuffles):
        order = np.random.RandomState((seed + shuffle) % 2**32).permutation(order)
        blocks.append(order[: m - m % n_blocks].reshape(n_blocks, -1))
    return np.vstack(blocks)


def _scaled(X: Matrix) -> Floats:
    """Return the columns in a unit in which the kernel is exp(−d²)."""
    return standardised(clip_outliers(dense(X))) / np.sqrt(2)


class BlockKernels:
    """Turns features into vectors, whose dot products are those of their normalised kernels.

    A dot product of two kernel matrices is the same whether one or both are centred. So `raw`,
    which is needed for every feature, skips the centring. It stores K − 1, which is symmetric and
    has 0 on its diagonal, so the pairs above the diagonal are enough.
    """

    def __init__(self, X: Matrix, blocks: Array) -> None:
        self.X, self.blocks = X.tocsc() if sparse.issparse(X) else X, blocks
        self.first, self.second = np.triu_indices(blocks.shape[1], 1)
        n_pairs = len(self.first)
        self.length = n_pairs * len(blocks)
        places = np.r_[self.first, self.second], np.tile(np.arange(n_pairs), 2)
        self.row_sums = sparse.csr_array((np.ones(2 * n_pairs, np.float32), places))

    def raw(self, columns: Array) -> Array:
        """Return a row for each feature: its kernels, divided by their norms after centring."""
        n_blocks, size = self.blocks.shape
        result = np.empty((len(columns), len(self.first), n_blocks), np.float32)
        for part in slices(len(columns), self.length, 2**18):
            Z = _scaled(self.X[:, columns[part]])[self.blocks.T].transpose(0, 2, 1)
            # Measuring from the block's first example keeps single precision exact enough.
            Z = (Z - Z[0]).astype(np.float32, order="C").reshape(size, -1)
            K, start = np.empty((len(self.first), Z.shape[1]), np.float32), 0
            for i in range(1, size):
                np.subtract(Z[i:], Z[i - 1], out=K[start : start + size - i])
                start += size - i
            np.square(K, out=K)
            np.expm1(np.negative(K, out=K), out=K)
            sums = self.row_sums @ K
            squares = 2 * np.einsum("ij,ij->j", K, K) - 2 / size * np.einsum("ij,ij->j", sums, sums)
            squares += (sums.sum(axis=0) / size) ** 2
            scale = np.where(squares > 1e-30, squares, np.inf) ** -0.5
            by_feature = K.reshape(len(K), -1, n_blocks).transpose(1, 0, 2)
            np.multiply(by_feature, scale.reshape(-1, 1, n_blocks), out=result[part])
        return result.reshape(len(columns), -1)

    def partner(self, K: Floats) -> Array:
        """Return the vector to multiply `raw` by, for kernels of shape (blocks, size, size)."""
        K = centred(K - K[:, :1, :1])  # a constant block becomes exactly 0
        norms = np.linalg.norm(K, axis=(1, 2))
        scale = 2 / len(K) / np.where(norms > 1e-15, norms, np.inf)
        return (K[:, self.first, self.second].T * scale).astype(np.float32).ravel()

    def of_quantity(self, column: Matrix) -> Array:
        """Return the partner of a matrix with one column."""
        z = _scaled(column)[self.blocks, 0]
        return self.partner(np.expm1(-((z[:, :, None] - z[:, None]) ** 2)))

    def of_feature(self, column: int) -> Array:
        """Return the partner of one feature."""
        return self.of_quantity(self.X[:, [column]])

    def of_classes(self, codes: Array) -> Array:
        """Return the partner of class labels."""
        same = codes[self.blocks][:, :, None] == codes[self.blocks][:, None]
        return self.partner(same / same.sum(axis=2, keepdims=True))
