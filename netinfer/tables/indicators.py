"""A category as features: a 0/1 column for each level, in which a blank holds the level's share."""

from typing import Any

import numpy as np
from scipy import sparse

from netinfer.core.resources import require_memory
from netinfer.core.types import Floats, Integers

_FEW_LEVELS = 64


def indicators(codes: Integers, shares: Floats) -> sparse.csr_array:
    """One row per code: its level's indicator or, for -1, each level's share."""
    n_levels = len(shares)
    require_memory(
        24 * n_levels * int(np.count_nonzero(codes < 0)),
        f"Filling the blanks of a category with {n_levels:,} levels",
        "Leave that column out, or merge its rare levels.",
    )
    choices = sparse.vstack([sparse.eye_array(n_levels), sparse.csr_array(shares[None])], "csr")
    return sparse.csr_array(choices[codes])


def is_worth_rotating(n_levels: int, blank_share: float) -> bool:
    """Whether `rotated_indicators` fill far fewer cells."""
    return n_levels > _FEW_LEVELS and blank_share * n_levels > 2 * n_levels.bit_length()


def rotated_indicators(codes: Integers, shares: Floats) -> sparse.csr_array:
    """The `indicators` in a Haar basis: a blank fills one cell, and a level one for each halving.

    The first axis points at the blank. Each other contrasts two neighbouring runs of levels.
    """
    levels, length = np.arange(len(shares)), np.linalg.norm(shares)
    axes: list[Any] = [sparse.csr_array(np.append(shares / length, length)[:, None])]
    for depth in range((len(levels) - 1).bit_length()):
        runs = levels >> depth
        lengths, n_axes = np.sqrt(np.bincount(runs, np.square(shares))), (runs[-1] + 1) // 2
        paired = levels[runs < 2 * n_axes]
        own, other = lengths[runs[paired]], lengths[runs[paired] ^ 1]
        values = (-1) ** runs[paired] * shares[paired] / own * other / np.hypot(own, other)
        cells = values, (paired, runs[paired] // 2)
        axes.append(sparse.csr_array(cells, shape=(len(levels) + 1, n_axes)))
    return sparse.csr_array(sparse.hstack(axes, "csr")[codes])
