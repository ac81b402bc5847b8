import numpy as np
from numpy.typing import NDArray

from _netinfer.matching.graph import Graph

def cheapest_duals(
    n_vertices: int, edges: tuple[NDArray[np.int32], NDArray[np.float64]], unit: float
) -> NDArray[np.int64]: ...
def ranked_prices(
    graph: Graph, rows: NDArray[np.int32], ranks: NDArray[np.int32], duals: NDArray[np.int64]
) -> NDArray[np.int64]: ...
