"""Ridge regression from features to class scores, with leave-one-out scores in closed form."""

import numpy as np
from scipy import linalg, sparse

from altext.arrays import TINY, Floats
from altext.model.features.linear import Features, GramColumns, Weights

# The variance allowed to each class's offset. It keeps skewed labels from bending the other weights.
OFFSET = 0.03
# Above this share of rows, a sparse feature is multiplied faster as a dense one.
DENSE_SHARE = 0.04


def kernel_ridge(features: Features, targets: Floats, penalty: float) -> tuple[Weights, Floats]:
    """Weights, and each row's score as if it had been left out of the fit, which is how new rows score."""
    columns = GramColumns.used_by(features.grams)
    grams, dense = columns.narrow(features.grams), np.hstack([features.embeddings, features.topics])
    dual, left_out = _solve(_kernel(grams, dense), targets, penalty)
    return Weights(columns, grams.T @ dual, features.embeddings.T @ dual, features.topics.T @ dual), left_out


def dense_ridge(rows: Floats, targets: Floats, penalty: float) -> tuple[Floats, Floats]:
    """The same fit for dense rows, in time linear in their number."""
    padded = np.hstack([rows, np.full((len(rows), 1), OFFSET**0.5, np.float32)])
    influence = padded @ regularised_inverse(padded, penalty)
    weights = influence.T @ targets
    leverage = np.einsum("ij,ij->i", influence, padded)[:, None]
    errors = (targets - padded @ weights) / (1 - leverage)
    left_out = rows @ weights[:-1] - np.einsum("ij,ij->i", influence[:, :-1], rows)[:, None] * errors
    return weights[:-1], left_out


def iterative_ridge(features: Features, targets: Floats, penalty: float, iterations: int) -> Weights:
    """For many rows, without their topics: conjugate gradients on the normal equations of all classes."""
    columns = GramColumns.used_by(features.grams)
    grams, embeddings, split = columns.narrow(features.grams), features.embeddings, len(columns)

    def gather(errors: Floats) -> Floats:
        errors = errors - errors.mean(axis=0)
        return np.hstack([(grams.T @ errors).T, errors.T @ embeddings])

    residual = direction = gather(targets)
    weights, size = np.zeros_like(residual), _row_products(residual, residual)
    for _ in range(iterations):
        scores = grams @ direction[:, :split].T + embeddings @ direction[:, split:].T
        curved = gather(scores) + penalty * direction
        step = size / (_row_products(direction, curved) + TINY)
        weights, residual = weights + step * direction, residual - step * curved
        size_before, size = size, _row_products(residual, residual)
        direction = residual + size / (size_before + TINY) * direction
    return Weights(columns, weights[:, :split].T.copy(), weights[:, split:].T.copy(), targets[:0])


def _row_products(left: Floats, right: Floats) -> Floats:
    products: Floats = np.einsum("ij,ij->i", left, right)[:, None]
    return products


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
