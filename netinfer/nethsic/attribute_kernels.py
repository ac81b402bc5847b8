"""The kernels that compare nodes by their attributes."""

import inspect
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import pairwise
from sklearn.preprocessing import normalize as to_unit_length

from netinfer.core.errors import option, quote
from netinfer.core.types import Booleans, Floats
from netinfer.core.validation import check_count, check_number
from netinfer.nethsic.centred_kernel import require_square_memory
from netinfer.nethsic.criterion import check_kernel_matrix

#: A column with values this many times the usual is in other units, and would swamp a correlation.
OFF_SCALE = 10
TEXT_KERNELS = ("spectrum", "words")
ATTRIBUTE_KERNELS = (
    *sorted(pairwise.kernel_metrics()),
    "delta",
    "lagged",
    *TEXT_KERNELS,
    "precomputed",
)
# Inner punctuation keeps a code such as GO:0008150 whole.
_WORD = re.compile(r"\w+(?:[:.'-]\w+)*")
_DISTANCE_OF = {"rbf": "sqeuclidean", "laplacian": "cityblock"}


def parameters_of(kernel: str | Callable[..., Any]) -> Collection[str] | None:
    """The names of a kernel's parameters, or None if any name may do."""
    if callable(kernel):
        return None
    if kernel in TEXT_KERNELS:
        return ("k", "normalize") if kernel == "spectrum" else ("normalize",)
    return ("max_lag",) if kernel == "lagged" else sorted(pairwise.KERNEL_PARAMS.get(kernel, ()))


def own_dimensions(variances: Floats) -> sparse.csr_array:
    """A feature for each node with blanks, which no other node shares.

    Distances then include the variance that filling a blank left out, so that two nodes with the
    same blanks are as far apart as two nodes drawn at random.
    """
    rows = np.flatnonzero(variances)
    cells = (np.sqrt(variances[rows]), (rows, np.arange(len(rows))))
    return sparse.csr_array(cells, shape=(len(variances), len(rows)))


def text_features(
    texts: "pd.Series[Any]", kernel: str, k: int = 3, normalize: bool = True
) -> list[Any]:
    """How often each string holds each word, or each run of `k` characters, in any case."""
    k = check_count("The spectrum kernel's k", k, minimum=1)
    cells = texts.astype(object).where(texts.notna(), "")
    if strays := [cell for cell in cells if not isinstance(cell, str)]:
        raise ValueError(
            f"The {kernel} kernel needs text, but column {quote(texts.name)} holds "
            f"{quote(strays[0])}. Choose it for the columns of text alone."
        )

    def runs(string: str) -> list[str]:
        # A string shorter than k is its own single run.
        return [string[at : at + k] for at in range(max(len(string) - k + 1, bool(string)))]

    split = _WORD.findall if kernel == "words" else runs
    strings = [cell.strip().casefold() for cell in cells]
    if not any(map(split, strings)):
        raise ValueError(f"The {kernel} kernel needs text, but {quote(texts.name)} has none.")
    counts = sparse.csr_array(CountVectorizer(analyzer=split, dtype=float).fit_transform(strings))
    if normalize:
        counts = sparse.csr_array(to_unit_length(counts))
    norms = counts.multiply(counts).sum(axis=1)
    return [counts, own_dimensions((norms == 0) * norms[norms > 0].mean())]


def lagged_correlations(series: Floats, max_lag: int = 1) -> Floats:
    """The highest cross-correlation of two rows, over shifts of up to `max_lag` columns.

    As in the usual estimator, a blank counts as its row's mean, and so does a time beyond the ends.
    """
    n_rows, n_times = series.shape
    if check_count("max_lag", max_lag) > n_times - 2:
        raise ValueError(f"max_lag is {max_lag}, but the series have only {n_times} columns.")
    require_square_memory(n_rows, 4)
    filled = np.ma.masked_invalid(series)
    filled = filled - filled.min(axis=1, keepdims=True)  # A constant row becomes exactly 0.
    series = to_unit_length((filled - filled.mean(axis=1, keepdims=True)).filled(0))
    best = series @ series.T
    for lag in range(1, max_lag + 1):
        np.maximum(best, series[:, lag:] @ series[:, :-lag].T, out=best)
    np.fill_diagonal(best, 1)
    return np.asarray(np.maximum(best, best.T))


def leaps_in_scale(series: Floats) -> Booleans:
    """Which columns dwarf the usual one, and one beside them, as steady growth would not."""
    sizes = np.abs(np.nan_to_num(series))
    peaks = np.pad(sizes.max(axis=0), 1, mode="edge")
    floors = np.maximum(np.median(peaks), np.minimum(peaks[:-2], peaks[2:]))
    return np.asarray(np.median(sizes, axis=0) > OFF_SCALE * floors)


def kernel_matrix(
    kernel: str | Callable[..., Any], values: Any, variances: Floats, parameters: Mapping[str, Any]
) -> NDArray[Any]:
    """A kernel other than the linear one, on rows whose blanks have the given total variances."""
    require_square_memory(values.shape[0], 4)
    if variances.any():
        extra = own_dimensions(variances)
        is_sparse = sparse.issparse(values)
        values = (
            sparse.hstack([values, extra], "csr") if is_sparse else np.c_[values, extra.toarray()]
        )
    if callable(kernel):
        matrix = _call(kernel, values, parameters)
        return check_kernel_matrix(matrix, "The attribute kernel", values.shape[0])
    if kernel.endswith("chi2") and values.min() < 0:
        raise ValueError(
            f"The {kernel} kernel needs values of at least 0, such as counts. Pass "
            f"{option('standardize', False)} if yours are."
        )
    if kernel in _DISTANCE_OF:
        return _exponential(values, _DISTANCE_OF[kernel], **parameters)
    with np.errstate(over="ignore", invalid="ignore"):
        matrix = pairwise.pairwise_kernels(values, metric=kernel, **parameters)
    return check_kernel_matrix(matrix, f"The {kernel} kernel")


def _exponential(values: Any, metric: str, gamma: float | None = None) -> Floats:
    """exp(-gamma * distance), by default with 1 / gamma the median of the non-zero distances."""
    if sparse.issparse(values):
        is_squared = metric == "sqeuclidean"
        square = pairwise.pairwise_distances(values, metric="l2" if is_squared else "l1")
        distances = squareform(square, checks=False) ** (1 + is_squared)
        distances[distances < 1e-12 * distances.max()] = 0  # Rounding, between equal rows.
    else:
        distances = pdist(values, metric)  # type: ignore[call-overload]
    if not np.isfinite(distances).all():
        raise ValueError(
            f"The attributes are too large to square. Use {option('standardize', True)}."
        )
    if gamma is None:
        distances /= np.median(distances[distances > 0]) if distances.any() else 1
    else:
        distances *= check_number("gamma", gamma, minimum=0)
    # K - 1 centres to the same matrix as K, and keeps its digits when gamma is small.
    return np.asarray(squareform(np.expm1(-distances)), dtype=np.float64)


def _call(kernel: Callable[..., Any], values: Any, parameters: Mapping[str, Any]) -> Any:
    """scikit-learn has three conventions: a table, two tables, or two rows."""
    try:
        inspect.signature(kernel).bind(values, **parameters)
    except (TypeError, ValueError):
        pass
    else:
        return kernel(values, **parameters)
    try:
        takes_tables = np.shape(kernel(values[[0, 1]], values[[0, 1, 0]], **parameters)) == (2, 3)
    except (TypeError, ValueError, IndexError):
        takes_tables = False
    if takes_tables:
        return kernel(values, values, **parameters)
    return pairwise.pairwise_kernels(values, metric=kernel, **parameters)
