from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from _netinfer.matching.nesting import Nesting

_Edges: TypeAlias = tuple[NDArray[np.int32], NDArray[np.float64]]

def reach_of(
    edges: _Edges, degrees: NDArray[np.int32], duals: NDArray[np.int64], unit: float, rank: int
) -> tuple[NDArray[np.float32], NDArray[np.int32]]: ...

class ReducedCostFixing:
    def __init__(
        self, edges: _Edges, duals: NDArray[np.int64], unit: float, reach: NDArray[np.float32]
    ) -> None: ...
    def searched(self) -> _Edges: ...
    def fixed(self) -> _Edges: ...
    def recall(self, duals: NDArray[np.int64], nesting: Nesting) -> list[_Edges]: ...
