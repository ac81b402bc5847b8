"""The Hilbert-Schmidt independence criterion of two kernel matrices."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from netinfer.core.errors import require_two_nodes
from netinfer.core.types import Floats

_LAST_DIGITS = 1e3 * float(np.finfo(np.float64).eps)
# Generous, because a kernel may have been computed in single precision.
_SYMMETRY_TOLERANCE = 1e-6


def hsic(K: ArrayLike, L: ArrayLike) -> float:
    """The empirical HSIC, tr(K H L H) / (n - 1)², where H centres a matrix.

    Parameters
    ----------
    K, L : (n, n) symmetric arrays
        Two kernels on the same nodes. Neither need be centred.

    Notes
    -----
    A linear kernel on values far from 0, such as timestamps, loses their differences as soon as it
    is formed in floating point. Such a matrix is refused: centre the values first, or pass it as
    integers, which are centred exactly.

    References
    ----------
    .. [1] A. Gretton, O. Bousquet, A. Smola and B. Schölkopf, "Measuring statistical dependence
       with Hilbert-Schmidt norms", ALT, 2005.

    Examples
    --------
    >>> K = np.outer([1, 2, 3], [1, 2, 3])
    >>> round(hsic(K, K), 9)
    1.0
    """
    first = check_kernel_matrix(K, "K")
    second = check_kernel_matrix(L, "L", len(first))
    return float((centre(first, "K") * centre(second, "L")).sum() / (len(first) - 1) ** 2)


def check_kernel_matrix(matrix: Any, name: str, n_nodes: int | None = None) -> NDArray[Any]:
    """A square, finite and symmetric array of integers or doubles, for at least two nodes."""
    values = np.asarray(matrix.toarray() if hasattr(matrix, "toarray") else matrix)
    if values.dtype.kind not in "biuf":
        raise TypeError(f"{name} must hold real numbers, not {values.dtype}.")
    if n_nodes is not None and values.shape != (n_nodes, n_nodes):
        raise ValueError(f"{name} has shape {values.shape}, but there are {n_nodes:,} nodes.")
    if values.ndim != 2 or values.shape[0] != values.shape[1]:
        raise ValueError(f"{name} must be a square matrix, but has shape {values.shape}.")
    require_two_nodes(len(values), name)
    floats = values.astype(np.float64, copy=False)
    if not np.isfinite(floats).all():
        row, column = np.argwhere(~np.isfinite(floats))[0]
        kind = "NaN" if np.isnan(floats[row, column]) else "infinity"
        raise ValueError(f"{name} holds {kind} in row {row}, column {column}.")
    asymmetry = floats - floats.T
    if asymmetry.max() > _SYMMETRY_TOLERANCE * largest_size(floats):
        row, column = divmod(int(asymmetry.argmax()), len(values))
        raise ValueError(
            f"{name} is not symmetric: entry ({row}, {column}) is {floats[row, column]:g}, "
            f"but ({column}, {row}) is {floats[column, row]:g}."
        )
    return values if values.dtype.kind in "iu" else floats


def centre(matrix: NDArray[Any], name: str) -> Floats:
    """H K H, exactly symmetric, as a new array."""
    # Moving the origin to node 0 is exact for close values, and H K H does not see it.
    centred = _from_first_node(matrix.astype(np.float64))
    spread, size = largest_size(centred), largest_size(matrix)
    if matrix.dtype.kind in "iu":
        if spread < 2**62:
            centred = _from_first_node(matrix.astype(np.int64)).astype(np.float64)
    elif np.ptp(matrix) < _LAST_DIGITS * size:
        return np.zeros_like(centred)  # A constant, but for rounding.
    elif 0 < spread < _LAST_DIGITS * size:
        raise ValueError(
            f"{name} keeps only its last digits once centred, so rounding would decide the "
            "result. Centre the attributes before computing the kernel."
        )
    centred += centred.T.copy()
    centred /= 2
    offsets = centred.mean(axis=1) - centred.mean() / 2
    centred -= offsets[:, None] + offsets
    return centred


def largest_size(values: Any) -> float:
    """The largest absolute value in a dense or sparse array, or 0."""
    return max(float(values.max()), -float(values.min())) if values.size else 0.0


def _from_first_node(matrix: NDArray[Any]) -> NDArray[Any]:
    matrix -= matrix[:1].copy()
    matrix -= matrix[:, :1].copy()
    return matrix
