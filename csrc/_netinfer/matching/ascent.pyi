import numpy as np
from numpy.typing import NDArray

class Ascent:
    def __init__(
        self,
        edges: tuple[NDArray[np.int32], NDArray[np.float64]],
        degrees: NDArray[np.int32],
        duals: NDArray[np.int64],
        unit: float,
    ) -> None: ...
    def sweep(self, step: float) -> int: ...
    def duals(self) -> NDArray[np.int64]: ...
