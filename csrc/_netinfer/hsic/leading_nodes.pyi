import numpy as np
from numpy.typing import NDArray

from _netinfer.hsic.candidates import Candidates
from _netinfer.hsic.degree_delta import DegreeDeltaScorer
from _netinfer.hsic.shortlist import Shortlist

class LeadingNodes(Shortlist):
    def __init__(
        self,
        scorer: DegreeDeltaScorer,
        candidates: Candidates,
        direction: int,
        twin_of: NDArray[np.int64],
    ) -> None: ...
