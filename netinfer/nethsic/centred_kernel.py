"""The centred attribute kernel, held in whichever form is cheapest."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from _netinfer.hsic.kernel import Kernel
from netinfer.core.errors import option
from netinfer.core.resources import require_memory
from netinfer.core.types import Floats, Integers
from netinfer.nethsic.criterion import centre, largest_size

# Up to this many features, computing a row of K costs little more than reading it.
_NARROW = 32
# In a search, one sparse feature costs about as much as this many dense ones.
_DENSE_PER_THIN = 3
# Up to this many nodes, n × n is too small to be worth avoiding.
_FEW_NODES = 4096
# An array in which fewer than one cell in so many is not zero costs less as a sparse matrix.
_FILLED = 8
_LARGEST_FEATURE = 1e130


@dataclass(frozen=True, eq=False)
class CentredKernel:
    """K = scale * `gram` if that is set, or else scale * (dense dense' + thin thin'), centred.

    `dense` and `thin` hold the dense and the sparse features, with a row for each node.
    The scale is a power of two that brings the parts near 1, so that no sum can overflow.
    `magnitude` is the size that `gram` had before centring, which bounds its accuracy.
    """

    dense: Floats
    thin: sparse.csr_array | None = None
    gram: Floats | None = None
    scale: float = 1.0
    magnitude: float = 0.0

    @property
    def n_nodes(self) -> int:
        return len(self.dense)

    @property
    def is_low_rank(self) -> bool:
        return self.thin is None and self.gram is None

    @property
    def most_rank(self) -> int:
        rank = self.dense.shape[1] + (0 if self.thin is None else self.thin.shape[1])
        return min(rank, self.n_nodes) if self.gram is None else self.n_nodes

    @property
    def width(self) -> int:
        """How many dense features would cost about as much."""
        of_thin = 0 if self.thin is None else dense_equivalent(self.thin.nnz, self.n_nodes)
        return self.dense.shape[1] + of_thin if self.gram is None else _NARROW

    def compile(self) -> Kernel:
        """The compiled form, without the scale."""
        return Kernel(self.dense, self.thin, self.gram, self.magnitude)

    def to_array(self) -> Floats:
        """The n × n matrix, without the scale."""
        require_square_memory(self.n_nodes, 3)
        return self.compile().to_array() if self.gram is None else self.gram

    def quadratic_forms(self, vectors: Floats) -> Floats:
        """v K v' for each row v, which must sum to 0, without the scale."""
        if self.gram is not None:
            return np.asarray(np.einsum("ij,ij->i", vectors @ self.gram, vectors))
        parts: list[Any] = [self.dense] if self.thin is None else [self.dense, self.thin]
        return np.asarray(sum(np.square(vectors @ part).sum(axis=1) for part in parts))

    @cached_property
    def signed_features(self) -> tuple[Floats, Floats]:
        """F and signs such that K = scale * F diag(signs) F'."""
        if self.is_low_rank:
            return self.dense, np.ones(self.dense.shape[1])
        values, vectors = np.linalg.eigh(self.to_array())
        noise = 4 * np.finfo(np.float64).eps * max(largest_size(values), self.magnitude)
        kept = np.abs(values) > noise
        return vectors[:, kept] * np.sqrt(np.abs(values[kept])), np.sign(values[kept])

    @cached_property
    def twins(self) -> Integers:
        """Numbers from 0 up, equal for nodes with the same row of K."""
        if self.gram is not None:
            keys = [blake2b(row).digest() for row in self.gram]
        elif self.thin is not None:
            cells = np.column_stack([self.thin.indices, self.thin.data])
            runs = np.split(cells, self.thin.indptr[1:-1])
            keys = [
                row.tobytes() + run.tobytes() for row, run in zip(self.dense, runs, strict=True)
            ]
        else:
            return number_rows(self.dense)
        return pd.factorize(np.array(keys, dtype=object))[0].astype(np.int64)


def dense_equivalent(n_cells: int, n_nodes: int) -> int:
    """How many dense features cost about as much as sparse ones with so many filled cells."""
    return _FILLED * n_cells // n_nodes


def number_rows(table: NDArray[Any]) -> Integers:
    """Numbers from 0 up, equal for equal rows."""
    keys = np.ascontiguousarray(table).view(f"V{table[0].nbytes}").ravel().astype(object)
    return pd.factorize(keys)[0].astype(np.int64)


def sum_kernels(
    n_nodes: int, features: Sequence[Any], grams: Sequence[NDArray[Any]]
) -> CentredKernel:
    """The centred sum of linear kernels on dense or sparse `features`, and of `grams`."""
    sizes = [*map(largest_size, features), *(largest_size(gram) ** 0.5 for gram in grams)]
    if max(sizes, default=0) > _LARGEST_FEATURE:
        raise ValueError(
            "The attributes are too large to multiply in floating point. Rescale them, or use "
            f"{option('standardize', True)}."
        )
    exponent = int(np.frexp(max(sizes, default=1))[1])
    dense, thin = _split_by_density(n_nodes, features)
    dense = np.ldexp(dense - dense[0], -exponent)
    dense -= dense.mean(axis=0)
    thin.data = np.ldexp(thin.data, -exponent)
    scale = float(np.ldexp(1.0, 2 * exponent))

    if grams or _is_quicker_in_full(n_nodes, dense.shape[1], thin.nnz / n_nodes):
        require_square_memory(n_nodes, 3)
        gram = np.ascontiguousarray(dense @ dense.T)
        if thin.nnz:
            gram += Kernel(dense[:, :0], thin).to_array()
        for term in grams:
            gram += np.ldexp(centre(term, "The attribute kernel"), -2 * exponent)
        inexact = [largest_size(term) for term in grams if term.dtype.kind == "f"]
        magnitude = float(np.ldexp(sum(inexact), -2 * exponent - 4))
        kernel = CentredKernel(dense[:, :0], None, gram, scale, magnitude)
    else:
        kernel = CentredKernel(dense, thin if thin.nnz else None, None, scale)
    if not (largest_size(kernel.dense if kernel.gram is None else kernel.gram) or thin.nnz):
        raise ValueError("The attribute kernel is constant, so it cannot tell the nodes apart.")
    return kernel


def require_square_memory(n_nodes: int, n_matrices: int) -> None:
    """Refuse a kernel that has to be held in full, if it cannot be."""
    require_memory(
        8 * n_matrices * n_nodes**2,
        f"A full attribute kernel on {n_nodes:,} nodes",
        "A linear kernel on a few numeric columns needs no n × n matrix.",
    )


def _is_quicker_in_full(n_nodes: int, n_dense: int, n_thin: float) -> bool:
    """Whether K is worth its n × n memory, for so many features of each kind in a row."""
    if n_nodes <= 8 * n_dense:
        return n_dense + n_thin > _NARROW
    return n_nodes <= _FEW_NODES and n_dense / _DENSE_PER_THIN + n_thin > _NARROW


def _split_by_density(n_nodes: int, features: Sequence[Any]) -> tuple[Floats, sparse.csr_array]:
    """Columns that are well filled, or few, are held dense: quicker, and centred exactly."""
    dense, parts, thin = [np.empty((n_nodes, 0))], [], sparse.csr_array((n_nodes, 0))
    for part in features:
        if not isinstance(part, np.ndarray):
            parts.append(part)
        elif part.shape[1] <= _NARROW or np.count_nonzero(part) > part.size / _FILLED:
            dense.append(part)
        else:
            parts.append(sparse.csc_array(part))
    if parts:
        columns = sparse.csc_array(sparse.hstack(parts, format="csc", dtype=np.float64))
        counts = np.diff(columns.indptr)
        is_narrow = sum(part.shape[1] for part in dense) + np.count_nonzero(counts) <= _NARROW
        fills = counts > (0 if is_narrow else n_nodes / _FILLED)
        dense.append(columns[:, fills].toarray())
        thin = sparse.csr_array(columns[:, ~fills & (counts > 0)])
    return np.hstack(dense), thin
