from typing import Any

import numpy as np
from numpy.typing import NDArray

from _netinfer.matching.auction import Auction
from _netinfer.matching.graph import Graph

class GraphAuction(Auction):
    def __init__(self, graph: Graph, *args: Any) -> None: ...

class MatrixAuction(Auction):
    def __init__(
        self,
        matrix: NDArray[np.float64],
        transposed: NDArray[np.float64],
        partners: NDArray[np.int32],
        *args: Any,
    ) -> None: ...
