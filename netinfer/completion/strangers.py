"""What only the new nodes have: blanks in a column, any variety in it, or another range.

The classifiers learn from hidden seen nodes, so those must be like the new ones.
"""

from typing import Any

import numpy as np

from netinfer.completion.blanks import cells_of
from netinfer.core.types import Booleans, Floats, Integers
from netinfer.tables import Attributes

# One seen node in so many borrows blanks, if under a quarter as many have their own.
_SEEN_PER_BORROWER, _FEWEST_BORROWERS = 16, 4
_SEEN_PER_EXCEPTION = 16
# In a wider table, such as one of words, the columns that only new nodes use still show likeness.
_FEW_FEATURES = 64
# A column has left its range if so many cells, and this share of them all, lie outside it.
_FEWEST_CELLS, _SHARE_OUTSIDE = 10, 0.8


def idle_columns(attributes: Attributes, is_seen: Booleans) -> list[Any]:
    """The columns in which the seen nodes are alike. They would only set the new ones apart."""
    if is_seen.all() or not is_seen.any() or attributes.values.shape[1] > _FEW_FEATURES:
        return []
    used = np.flatnonzero(attributes.columns.kinds != "ignored").tolist()
    return [
        attributes.columns[at].name for at in used if _is_idle(cells_of(attributes, at), is_seen)
    ]


def _is_idle(cells: Floats, is_seen: Booleans) -> bool:
    """Blanks aside, no seen node stands out; or a few do, and most of the new ones."""
    is_filled = ~np.isnan(cells)
    values, counts = np.unique(cells[is_seen & is_filled], return_counts=True)
    if len(values) < 2:
        return True
    stands_out = is_filled & (cells != values[counts.argmax()])
    n_seen, of_new = stands_out[is_seen].sum(), stands_out[~is_seen]
    is_rare = n_seen * _SEEN_PER_EXCEPTION < is_seen.sum() and 4 * n_seen < of_new.sum()
    return bool(is_rare and of_new.mean() > 0.5)


def displaced_columns(fitted: Attributes, attributes: Attributes) -> list[Any]:
    """The columns whose numbers have left the fitted range, as they would in another unit."""
    names = []
    for at in np.flatnonzero(fitted.columns.kinds == "number")[:_FEW_FEATURES].tolist():
        before, cells = cells_of(fitted, at), cells_of(attributes, at)
        is_outside = (cells < np.nanmin(before)) | (cells > np.nanmax(before))
        if is_outside.sum() >= max(_FEWEST_CELLS, _SHARE_OUTSIDE * np.isfinite(cells).sum()):
            names.append(fitted.columns[at].name)
    return names


def borrowed_blanks(attributes: Attributes, is_seen: Booleans) -> tuple[Integers, Integers]:
    """The rows and columns of seen cells to blank, to learn what the new nodes' blanks mean."""
    seen, blanks = np.flatnonzero(is_seen), attributes.blank_variance > 0
    count = min(max(len(seen) // _SEEN_PER_BORROWER, _FEWEST_BORROWERS), len(seen) // 4)
    blanks = blanks[~is_seen].multiply(4 * blanks[is_seen].sum(axis=0) < count).tocsr()
    lenders, rng = np.flatnonzero(blanks.sum(axis=1)), np.random.default_rng(0)
    lenders = np.resize(rng.permutation(lenders), count if len(lenders) else 0)
    rows, columns = blanks[lenders].nonzero()
    return rng.permutation(seen)[rows], columns
