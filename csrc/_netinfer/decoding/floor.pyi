import numpy as np
from numpy.typing import NDArray

def draw_lots(keys: NDArray[np.int64]) -> NDArray[np.uint64]: ...
def above_floor(
    block: NDArray[np.float64],
    rows: NDArray[np.int64],
    columns: NDArray[np.int64],
    n_nodes: int,
    directed: bool,
    low: float,
    high: float,
    last_lot: int,
) -> tuple[NDArray[np.int64], NDArray[np.float64]]: ...
