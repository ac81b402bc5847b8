"""Forward selection in vectorised NumPy, with cached gains and bounds that skip most rows.

Each function takes the centred kernel and yields the edges, best first.
"""

from collections.abc import Iterator

import numpy as np

from netinfer.core.types import Floats


def degree(kernel: Floats) -> Iterator[tuple[int, int]]:
    potentials, coupled = kernel.diagonal().copy(), 2 * kernel
    np.fill_diagonal(coupled, -np.inf)
    ceilings = coupled.max(axis=1)
    while True:
        u, v = _take_best(potentials, coupled, ceilings)
        yield u, v
        potentials += 2 * (kernel[u] + kernel[v])


def degree_delta(kernel: Floats) -> Iterator[tuple[int, int]]:
    nodes, degrees = np.arange(len(kernel)), np.zeros(len(kernel), dtype=int)
    class_sums = np.zeros((len(kernel) + 1, len(kernel)))
    class_sums[0] = kernel.sum(axis=0)
    coupled = 4 * kernel
    np.fill_diagonal(coupled, -np.inf)
    ceilings = coupled.max(axis=1)
    while True:
        own = 2 * (class_sums[degrees + 1, nodes] - class_sums[degrees, nodes] + kernel.diagonal())
        u, v = _take_best(own, coupled, ceilings)
        yield u, v
        for end in (u, v):
            class_sums[degrees[end]] -= kernel[end]
            degrees[end] += 1
            class_sums[degrees[end]] += kernel[end]
            gaps = np.abs(degrees - degrees[end])
            row = (4 * (gaps == 0) - 2 * (gaps == 1)) * kernel[end]
            _set_row(coupled, ceilings, end, np.where(np.isinf(coupled[end]), -np.inf, row))


def common_neighbors(kernel: Floats) -> Iterator[tuple[int, int]]:
    gains = kernel.diagonal()[:, None] + kernel.diagonal()
    np.fill_diagonal(gains, -np.inf)
    ceilings = gains.max(axis=1)
    while True:
        while (highest := gains[u := int(ceilings.argmax())].max()) < ceilings[u]:
            ceilings[u] = highest
        v = int(gains[u].argmax())
        gains[u, v] = gains[v, u] = -np.inf
        yield min(u, v), max(u, v)
        for end, other in ((u, v), (v, u)):
            _set_row(gains, ceilings, end, gains[end] + 2 * kernel[other])


def _set_row(matrix: Floats, ceilings: Floats, node: int, row: Floats) -> None:
    matrix[node] = matrix[:, node] = row
    np.maximum(ceilings, row, out=ceilings)
    ceilings[node] = row.max()


def _take_best(potentials: Floats, coupled: Floats, ceilings: Floats) -> tuple[int, int]:
    """Visit rows by falling potential, until no two of the others could beat the best so far."""
    left, hopes, best, pair = potentials.copy(), potentials + ceilings, -np.inf, (0, 0)
    while left[u := int(left.argmax())] + hopes.max() > best:
        row = coupled[u] + potentials
        if (gain := potentials[u] + row[v := int(row.argmax())]) > best:
            best, pair = gain, (min(u, v), max(u, v))
        left[u] = hopes[u] = -np.inf
    coupled[pair] = coupled[pair[::-1]] = -np.inf
    return pair
