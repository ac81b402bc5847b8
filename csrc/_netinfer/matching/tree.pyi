import numpy as np
from numpy.typing import NDArray

class PointTree:
    order: NDArray[np.int64]
    def __init__(
        self,
        points: NDArray[np.float64],
        cells: NDArray[np.int64],
        spreads: NDArray[np.float64] | None,
        mismatch: NDArray[np.float64],
        beside_blank: NDArray[np.float64],
        norm: float,
        take_root: bool,
        on_sphere: bool,
    ) -> None: ...
    @property
    def largest_cost(self) -> float: ...
    def costs(self, pairs: NDArray[np.int32]) -> NDArray[np.float64]: ...
