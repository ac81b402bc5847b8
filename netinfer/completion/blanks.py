"""Blanks that a fit did not meet, filled from its table. The model averages over several fillings.

A classifier learns what a blank means only from the blanks of its own table. To one that had none,
a node with a blank is far from every other, and would get hardly any edge.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from netinfer.core.types import Booleans, Floats, Integers
from netinfer.decoding.batches import dense
from netinfer.tables import Attributes
from netinfer.tables.cells import TextColumn

_FEWEST_FILLINGS, _MOST_FILLINGS, _ROWS_IN_ALL = 8, 32, 32_000
# A column may be blank this many times as often as in the fit, and still be read as it is.
_FAMILIAR = 2


@dataclass(frozen=True, eq=False)
class Donors:
    """The fitted table, and how it was read."""

    table: Any
    attributes: Attributes

    def fill(self, table: Any, attributes: Attributes, seed: int) -> tuple[Any, Booleans]:
        """Another table with such blanks filled, and which of its rows had any.

        A row takes its cells from one donor, which keeps the columns' correlations. Rows of one
        new level take the same level, so that they stay alike.
        """
        n_rows, n_donors, rng = table.shape[0], self.table.shape[0], np.random.default_rng(seed)
        is_filled, columns = np.zeros(n_rows, dtype=bool), attributes.columns
        usual = self.attributes.columns.n_blank / n_donors
        if not len(unfamiliar := np.flatnonzero(columns.n_blank / n_rows > _FAMILIAR * usual)):
            return table, is_filled
        given, table = as_frame(self.table, columns.names), as_frame(table, columns.names)
        by_row = rng.integers(n_donors, size=n_rows)
        for at, name in zip(unfamiliar.tolist(), columns.names[unfamiliar], strict=True):
            rows, donors = attributes.blank_variance[:, [at]].nonzero()[0], by_row.copy()
            if at in attributes.categories:
                texts = TextColumn(name, table[name].iloc[rows]).as_categories(merge=True)
                levels = pd.factorize(texts)[0]
                spare = self._one_per_level(at, attributes.categories[at].codes, rng)
                donors[rows[levels >= 0]] = spare[levels[levels >= 0] % len(spare)]
            cells = table[name].to_numpy(object, copy=True)
            cells[rows], is_filled[rows] = given[name].to_numpy(object)[donors[rows]], True
            table[name] = cells
        return table, is_filled

    def without(self, rows: Integers, columns: Integers) -> Any:
        """The fitted table with these cells blank."""
        table = as_frame(self.table, self.attributes.columns.names)
        for at in np.unique(columns).tolist():
            is_blank = np.isin(np.arange(len(table)), rows[columns == at])
            table.isetitem(at, table.iloc[:, at].astype(object).mask(is_blank).to_numpy())
        return table

    def _one_per_level(self, at: int, in_use: Integers, rng: np.random.Generator) -> Integers:
        """A donor of each level, in random order, but with the levels `in_use` last."""
        levels, donors = np.unique(self.attributes.categories[at].codes, return_index=True)
        order = np.lexsort((rng.random(len(levels)), np.isin(levels, in_use)))
        return donors[order[levels[order] >= 0]]


def cells_of(attributes: Attributes, at: int) -> Floats:
    """A column's numbers, or its category's codes, with NaN for a blank."""
    if at in attributes.categories:
        codes = attributes.categories[at].codes
        return np.where(codes < 0, np.nan, codes)
    cells = dense(attributes.values[:, attributes.columns[at].features]).ravel()
    if attributes.columns[at].n_blank:
        return np.where(dense(attributes.blank_variance[:, [at]]).ravel() > 0, np.nan, cells)
    return cells


def count_fillings(is_filled: Booleans) -> int:
    """More fillings leave less noise in the mean, so a small table gets more."""
    count = np.clip(_ROWS_IN_ALL // len(is_filled), _FEWEST_FILLINGS, _MOST_FILLINGS)
    return int(count) if is_filled.any() else 1


def as_frame(table: Any, names: "pd.Index") -> pd.DataFrame:
    """A copy that has the fitted columns' names, however the encoder matched them."""
    if not isinstance(table, pd.DataFrame):
        return pd.DataFrame(dense(table), columns=names)
    return table.set_axis(names, axis=1) if isinstance(names, pd.RangeIndex) else table.copy()
