import numpy as np
from numpy.typing import NDArray

def add_line(
    knots: NDArray[np.float64],
    bends: NDArray[np.float64],
    values: NDArray[np.float64],
    totals: NDArray[np.float64],
) -> None: ...
def sum_ramps(
    values: NDArray[np.float64],
    sources: NDArray[np.int64],
    targets: NDArray[np.int64],
    lows: NDArray[np.float64],
    highs: NDArray[np.float64],
    offsets: NDArray[np.float64],
) -> NDArray[np.float64]: ...
