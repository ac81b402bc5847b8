import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

class Kernel:
    n_nodes: int
    magnitude: float
    def __init__(
        self,
        features: NDArray[np.float64],
        sparse: csr_array | None = None,
        gram: NDArray[np.float64] | None = None,
        magnitude: float = 0,
    ) -> None: ...
    rest_magnitude: float
    def trace(self) -> float: ...
    def distances(
        self, first: NDArray[np.int64], second: NDArray[np.int64]
    ) -> NDArray[np.float64]: ...
    def distance_grid(
        self, rows: NDArray[np.int64], columns: NDArray[np.int64], weight: float
    ) -> NDArray[np.float64]: ...
    def to_array(self) -> NDArray[np.float64]: ...
    def times(self, vector: NDArray[np.float64]) -> NDArray[np.float64]: ...
