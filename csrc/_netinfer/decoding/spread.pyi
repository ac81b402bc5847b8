import numpy as np
from numpy.typing import NDArray

def take_in_order(
    pairs: NDArray[np.int64],
    run_stops: NDArray[np.int64],
    degrees: NDArray[np.int64],
    room: NDArray[np.int64],
    n_wanted: int,
) -> NDArray[np.int64]: ...
