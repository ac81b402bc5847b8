"""Blank numbers, predicted from the other numbers of their row.

A metric may give much weight to the gap between two columns that go together, such as a height in
centimetres and in inches. A column's mean would put its node far out along that gap.
"""

import numpy as np

from netinfer.core.resources import row_blocks
from netinfer.core.threads import one_blas_thread
from netinfer.core.types import Booleans, Floats

_MOST_COLUMNS, _MOST_ROWS = 128, 4_096
# With fewer rows than this for each column, a regression adds more noise than it removes.
_ROWS_PER_COLUMN = 5
_ROUNDS = 6
_RIDGE = 1e-4


class BlankModel:
    """A normal distribution of the rows, by expectation-maximisation from the columns' means."""

    def __init__(self, numbers: Floats, is_blank: Booleans) -> None:
        self._centres = numbers.mean(axis=0)
        self._units = np.abs(numbers - self._centres).max(axis=0)
        step = len(numbers) // _MOST_ROWS + 1
        rows, is_blank = ((numbers - self._centres) / self._units)[::step], is_blank[::step]
        ridge = np.diag(_RIDGE * np.maximum(rows.var(axis=0), 1 / len(numbers)))
        unseen: Floats = 0 * ridge
        with one_blas_thread:
            for _ in range(_ROUNDS if is_blank.any() else 1):
                self._precision = np.linalg.inv((rows.T @ rows + unseen) / len(rows) + ridge)
                rows, _, unseen = self._condition(rows, is_blank)

    @staticmethod
    def suits(n_rows: int, n_columns: int) -> bool:
        return 2 <= n_columns <= min(_MOST_COLUMNS, n_rows / _ROWS_PER_COLUMN)

    def fill(self, numbers: Floats, is_blank: Booleans) -> tuple[Floats, Floats]:
        """The numbers with each blank's expected value, and the variance of each cell."""
        with one_blas_thread:
            rows, variances, _ = self._condition((numbers - self._centres) / self._units, is_blank)
        filled = np.where(is_blank, self._centres + rows * self._units, numbers)
        return filled, (np.sqrt(variances) * self._units) ** 2

    def _condition(self, rows: Floats, is_blank: Booleans) -> tuple[Floats, Floats, Floats]:
        """The expected rows, each cell's variance, and the sum of the rows' covariances."""
        rows = np.where(is_blank, 0, rows)
        pulls, counts = rows @ self._precision, is_blank.sum(axis=1)
        variances, total = np.zeros_like(rows), np.zeros_like(self._precision)
        for count in np.unique(counts[counts > 0]).tolist():
            alike = np.flatnonzero(counts == count)
            for block in row_blocks(len(alike), count**2):
                columns = np.nonzero(is_blank[alike[block]])[1].reshape(-1, count)
                cells, square = (
                    (alike[block, None], columns),
                    (columns[..., None], columns[:, None]),
                )
                covariances = np.linalg.inv(self._precision[square])
                rows[cells] = -np.einsum("ijk,ik->ij", covariances, pulls[cells])
                variances[cells] = np.einsum("ijj->ij", covariances)
                np.add.at(total, square, covariances)
        return rows, variances, total
