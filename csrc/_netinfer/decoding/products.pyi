from typing import Any

import numpy as np
from numpy.typing import NDArray

def dense_products(
    left: NDArray[np.floating[Any]],
    right: NDArray[np.floating[Any]],
    first: NDArray[np.int64],
    second: NDArray[np.int64],
) -> NDArray[np.float64]: ...
def sparse_products(
    left_starts: NDArray[Any],
    left_columns: NDArray[Any],
    left_values: NDArray[np.float64],
    right_starts: NDArray[Any],
    right_columns: NDArray[Any],
    right_values: NDArray[np.float64],
    width: int,
    first: NDArray[np.int64],
    second: NDArray[np.int64],
) -> NDArray[np.float64]: ...
def sparse_times_sparse(
    left_starts: NDArray[Any],
    left_columns: NDArray[Any],
    left_values: NDArray[np.float64],
    right_starts: NDArray[Any],
    right_columns: NDArray[Any],
    right_values: NDArray[np.float64],
    width: int,
) -> NDArray[np.float64]: ...
def sparse_times_dense(
    starts: NDArray[Any],
    columns: NDArray[Any],
    values: NDArray[np.float64],
    right: NDArray[np.float32],
) -> NDArray[np.float32]: ...
