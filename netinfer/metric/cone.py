"""Positive semidefinite metrics Q, and their factors P with Q = PᵀP.

A diagonal matrix is held as the vector of its diagonal, and every function here takes either form.
"""

from functools import partial

import numpy as np

from netinfer.core.types import Floats
from netinfer.metric.interruptible import awaited, product

# Up to this order, an eigendecomposition is over in a moment.
_QUICK_ORDER = 500


def identity(size: int, diagonal: bool) -> Floats:
    """The Euclidean metric."""
    return np.ones(size) if diagonal else np.eye(size)


def map_rows(rows: Floats, factor: Floats) -> Floats:
    """P·x for each x along the last axis."""
    if factor.ndim == 1:
        return rows * factor
    return product(rows.reshape(-1, rows.shape[-1]), factor.T).reshape(
        *rows.shape[:-1], len(factor)
    )


def compose(second: Floats, first: Floats) -> Floats:
    """The factor that applies `first`, then `second`."""
    return second * first if first.ndim == 1 else product(second, first)


def sum_outer(left: Floats, right: Floats, diagonal: bool) -> Floats:
    """The sum of the outer products of corresponding rows."""
    total: Floats = np.einsum("ij,ij->j", left, right) if diagonal else product(left.T, right)
    return total


def spectrum(matrix: Floats) -> tuple[Floats, Floats]:
    """The eigenvalues, and the factor that maps onto their eigenvectors."""
    if matrix.ndim == 1:
        return matrix, np.ones(len(matrix))
    decompose = partial(np.linalg.eigh, matrix)
    is_quick = len(matrix) <= _QUICK_ORDER
    values, vectors = decompose() if is_quick else awaited(decompose, uses_blas=True)
    return values, vectors.T


def stretch(axes: Floats, lengths: Floats) -> Floats:
    """The factor that maps onto `axes`, then multiplies each coordinate by its length."""
    return (axes.T * lengths).T


def project(matrix: Floats, max_norm: float = np.inf) -> tuple[Floats, Floats]:
    """The nearest metric whose Frobenius norm is at most `max_norm`, and a factor of it."""
    values, axes = spectrum(matrix)
    values = np.maximum(values, 0)
    if (norm := np.linalg.norm(values)) > max_norm:
        values *= max_norm / norm
    factor = stretch(axes, np.sqrt(values))
    return compose(factor.T, factor), factor
