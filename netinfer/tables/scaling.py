"""Column means and spreads that neither overflow nor cancel, and the limits of usual values."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from netinfer.core.types import Booleans, Floats

_ROUNDING = 4 * np.finfo(np.float64).eps
#: Up to one value in so many, at either end of a column, may be a slip or a code such as -999.
ONE_IN = 20
# A value is far out beyond this many spans of the rest: 5.8 deviations, if those are normal.
_FAR_OUT = 1.25


@dataclass(frozen=True)
class Moments:
    """Each column's mean and standard deviation, without its blanks.

    They are those of `x / unit - origin`. The unit is a power of two near the largest value, so
    that squares stay finite, and the origin is the smallest value, so that timestamps keep their
    differences. Both steps are exact for values that lie close together.
    """

    unit: Floats
    origin: Floats
    mean: Floats
    deviation: Floats
    is_constant: Booleans
    is_centred: Booleans

    def standardize(self, numbers: Any) -> None:
        """Turn a matrix into z-scores, in place. A column that was sparse is only scaled."""
        deviation = np.where(self.is_constant, np.inf, self.deviation)
        is_sparse = sparse.issparse(numbers)
        values, at = (numbers.data, numbers.indices) if is_sparse else (numbers, slice(None))
        values /= self.unit[at]
        values -= (self.origin * self.is_centred)[at]
        values -= (self.mean * self.is_centred)[at]
        values /= deviation[at]

    def in_given_units(self) -> tuple[Floats, Floats]:
        """The means and variances of the columns as they were given."""
        with np.errstate(over="ignore"):
            return (self.origin + self.mean) * self.unit, (self.deviation * self.unit) ** 2


def measure(numbers: Any) -> Moments:
    """The moments of a dense matrix, in which NaN is a blank, or of a csr_array."""
    n_rows, n_columns = numbers.shape
    is_sparse = not isinstance(numbers, np.ndarray)
    if is_sparse:
        low, high = (extreme(axis=0).toarray().ravel() for extreme in (numbers.min, numbers.max))
    else:
        low, high = (np.nan_to_num(extreme.reduce(numbers)) for extreme in (np.fmin, np.fmax))
    largest = np.maximum(high, -low)
    unit = np.ldexp(1.0, np.frexp(largest)[1] - 1)
    origin = low / unit
    spread = high / unit - origin
    exact_integers = (largest <= 2**53) & (low == np.rint(low)) & (high == np.rint(high))
    is_constant = spread <= np.where(exact_integers, 0, _ROUNDING * (largest / unit))

    if is_sparse:
        at = numbers.indices
        n_zeros = n_rows - np.bincount(at, minlength=n_columns)
        shifted = numbers.data / unit[at] - origin[at]
        mean = (np.bincount(at, shifted, n_columns) - n_zeros * origin) / n_rows
        squares = np.bincount(at, (shifted - mean[at]) ** 2, n_columns)
        variance = (squares + n_zeros * (origin + mean) ** 2) / n_rows
        is_centred = n_zeros == 0
    else:
        shifted = numbers / unit
        shifted -= origin
        blank = np.isnan(shifted)
        count = np.maximum(n_rows - blank.sum(axis=0), 1)
        shifted[blank] = 0
        mean = shifted.sum(axis=0) / count
        shifted -= mean
        shifted[blank] = 0
        variance = np.einsum("ij,ij->j", shifted, shifted) / count
        is_centred = np.ones(n_columns, dtype=bool)
    return Moments(unit, origin, mean, np.sqrt(variance), is_constant, is_centred)


def fences(numbers: Floats, *, spares_tails: bool = False) -> tuple[Any, Any]:
    """Each column's limits, beyond which a value is far out. One of mostly one value has none.

    With `spares_tails`, a skewed column has wider limits, to take in its tail.
    """
    ranks = [len(numbers) // ONE_IN, len(numbers) // 2, -1 - len(numbers) // ONE_IN]
    low, median, high = np.partition(numbers, ranks, axis=0)[ranks]
    with np.errstate(all="ignore"):
        short, long = np.sort([median - low, high - median], axis=0)
        reach = _FAR_OUT * (high - low) * (long / short if spares_tails else 1)
        reach = np.where(reach > 0, reach, np.inf)
        return low - reach, high + reach
