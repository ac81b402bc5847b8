import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from _netinfer.base.monitor import Monitor
from _netinfer.matching.selection import Selection

class Rows:
    def costs(self, pairs: NDArray[np.int32]) -> NDArray[np.float64]: ...
    def mean_costs(self, rows: NDArray[np.int32], n_columns: int) -> NDArray[np.float64]: ...
    def scan(self, selection: Selection, n_threads: int, monitor: Monitor) -> None: ...

class BitRows(Rows):
    def __init__(self, bits: sparse.csr_array, weights: tuple[float, float, float]) -> None: ...

class DenseRows(Rows):
    def __init__(self, points: NDArray[np.float64], metric: str) -> None: ...

class SparseRows(Rows):
    def __init__(
        self,
        full: NDArray[np.float64],
        rest: sparse.csr_array,
        lengths: NDArray[np.float64],
        take_root: bool,
    ) -> None: ...
