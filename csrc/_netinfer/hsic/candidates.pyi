import numpy as np
from numpy.typing import NDArray

class Candidates:
    def __init__(
        self,
        closed: NDArray[np.int64],
        surveyed: NDArray[np.bool_],
        room: NDArray[np.int64],
        groups: NDArray[np.int64] | None = None,
    ) -> None: ...
