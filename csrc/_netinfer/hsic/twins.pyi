import numpy as np
from numpy.typing import NDArray

from _netinfer.hsic.candidates import Candidates

class TwinGroups:
    def __init__(
        self,
        twin_of: NDArray[np.int64],
        candidates: Candidates,
        degrees: NDArray[np.float64],
        direction: int,
    ) -> None: ...
