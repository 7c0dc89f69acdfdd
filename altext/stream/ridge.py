"""Ridge regression from features to class scores, with leave-one-out scores in closed form."""

import numpy as np
from scipy import linalg, sparse

from altext.arrays import Floats
from altext.stream.features import Columns, Features, Weights

# The variance allowed to each class's offset. It keeps skewed labels from bending the other weights.
OFFSET = 0.03
# Above this share of rows, a sparse feature is multiplied faster as a dense one.
DENSE_SHARE = 0.04


def kernel_ridge(features: Features, targets: Floats, penalty: float) -> tuple[Weights, Floats]:
    """Weights, and each row's score as if it had been left out of the fit, which is how new rows score."""
    columns = Columns.used_by(features.grams)
    grams, dense = columns.narrow(features.grams), features.dense
    dual, left_out = _solve(_kernel(grams, dense), targets, penalty)
    return Weights(columns, grams.T @ dual, dense.T @ dual), left_out


def dense_ridge(rows: Floats, targets: Floats, penalty: float) -> tuple[Floats, Floats]:
    """The same fit for dense rows, in time linear in their number."""
    padded = np.hstack([rows, np.full((len(rows), 1), OFFSET**0.5, np.float32)])
    influence = padded @ regularised_inverse(padded, penalty)
    weights = influence.T @ targets
    leverage = np.einsum("ij,ij->i", influence, padded)[:, None]
    errors = (targets - padded @ weights) / (1 - leverage)
    left_out = rows @ weights[:-1] - np.einsum("ij,ij->i", influence[:, :-1], rows)[:, None] * errors
    return weights[:-1], left_out


def regularised_inverse(rows: Floats, penalty: float) -> Floats:
    inverse: Floats = linalg.inv(
        rows.T @ rows + penalty * np.eye(rows.shape[1], dtype=np.float32), assume_a="pos"
    )
    return inverse


def _kernel(grams: sparse.csr_array, dense: Floats) -> Floats:
    """The inner products of all rows; those of `grams` have length one, or are empty."""
    holders = np.bincount(grams.indices, minlength=grams.shape[1])
    common = holders > max(1, DENSE_SHARE * grams.shape[0])
    rare = grams[:, np.flatnonzero((holders > 1) & ~common)]
    block = np.hstack([dense, grams[:, np.flatnonzero(common)].toarray()])
    kernel: Floats = block @ block.T + (rare @ rare.T).toarray()
    np.fill_diagonal(kernel, (np.diff(grams.indptr) > 0) + np.square(dense).sum(axis=1))
    return kernel


def _solve(kernel: Floats, targets: Floats, penalty: float) -> tuple[Floats, Floats]:
    kernel += OFFSET
    kernel[np.diag_indices_from(kernel)] += penalty
    factor = linalg.cholesky(kernel.T, lower=True, overwrite_a=True, check_finite=False)
    half, _ = linalg.lapack.strtri(factor, lower=True, overwrite_c=True)
    dual = half.T @ (half @ targets)
    errors = dual / np.einsum("ij,ij->j", half, half)[:, None]
    # The offsets are no part of a score, so take out the ones that each row's own fit would have had.
    offsets = OFFSET * (dual.sum(axis=0) - (half.T @ half.sum(axis=1))[:, None] * errors)
    return dual, targets - errors - offsets
