import numpy as np
from numpy.typing import NDArray

from _netinfer.hsic.finder import Finder
from _netinfer.hsic.scorer import Scorer

def make_best_moves(finder: Finder, n_moves: int) -> NDArray[np.int64]: ...
def rank_pairs(scorer: Scorer, given: NDArray[np.int64]) -> NDArray[np.int64]: ...
