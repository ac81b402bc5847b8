"""What only the new nodes have: blanks in a column, or any variety in it.

The classifiers learn from hidden seen nodes, so those must be like the new ones.
"""

from typing import Any

import numpy as np

from netinfer.core.types import Booleans, Integers
from netinfer.tables import Attributes

# One seen node in so many borrows blanks, if under a quarter as many have their own.
_SEEN_PER_BORROWER, _FEWEST_BORROWERS = 16, 4


def idle_columns(attributes: Attributes, is_seen: Booleans) -> list[Any]:
    """The columns in which the seen nodes are all alike. They would only set the new ones apart."""
    columns = attributes.columns
    if not is_seen.any() or not isinstance(attributes.values, np.ndarray):
        return []
    varies = np.append(0, np.cumsum(np.ptp(attributes.values[is_seen], axis=0) > 0))
    return [*columns.names[(np.diff(varies[columns.bounds]) == 0) & (columns.kinds != "ignored")]]


def borrowed_blanks(attributes: Attributes, is_seen: Booleans) -> tuple[Integers, Integers]:
    """The rows and columns of seen cells to blank, to learn what the new nodes' blanks mean."""
    seen, blanks = np.flatnonzero(is_seen), attributes.blank_variance > 0
    count = min(max(len(seen) // _SEEN_PER_BORROWER, _FEWEST_BORROWERS), len(seen) // 4)
    blanks = blanks[~is_seen].multiply(4 * blanks[is_seen].sum(axis=0) < count).tocsr()
    lenders, rng = np.flatnonzero(blanks.sum(axis=1)), np.random.default_rng(0)
    rows, columns = blanks[
        np.resize(rng.permutation(lenders), count * bool(len(lenders)))
    ].nonzero()
    return rng.permutation(seen)[rows], columns
