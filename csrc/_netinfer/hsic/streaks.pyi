from _netinfer.hsic.candidates import Candidates
from _netinfer.hsic.common_neighbors import LowRankNeighborScorer
from _netinfer.hsic.row_bounds import RowBounds

class Streaks(RowBounds):
    def __init__(
        self, scorer: LowRankNeighborScorer, candidates: Candidates, direction: int
    ) -> None: ...
