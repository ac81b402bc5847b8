import numpy as np
from numpy.typing import NDArray

class Auction:
    def __init__(
        self,
        degrees: NDArray[np.int32],
        n_spare: NDArray[np.int32],
        penalties: NDArray[np.float64],
        duals: NDArray[np.float64],
    ) -> None: ...
    def run(self, epsilon: float, most_work: int) -> int: ...
    def held(self) -> tuple[NDArray[np.int32], NDArray[np.float64]]: ...
