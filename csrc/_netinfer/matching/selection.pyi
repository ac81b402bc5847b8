import numpy as np
from numpy.typing import NDArray

from _netinfer.matching.graph import Graph
from _netinfer.matching.nesting import Nesting

CLOSED_POTENTIAL: int
HIGHEST_LIMIT: int

class Rules:
    def __init__(
        self,
        skipped: Graph,
        partners: NDArray[np.int32],
        coverage: NDArray[np.uint8],
        cover_cost: float,
        caliper: float,
        unit: float,
    ) -> None: ...

class Selection:
    def __init__(
        self,
        rules: Rules,
        listed: Graph,
        rows: NDArray[np.int32],
        quotas: NDArray[np.int32],
        limits: NDArray[np.int64],
        potentials: NDArray[np.int64],
    ) -> None: ...
    def allow_for_blossoms(self, nesting: Nesting) -> None: ...
    def scan_block(
        self,
        first: int,
        costs: NDArray[np.float64],
        lines: NDArray[np.int32],
        first_column: int,
        n_threads: int,
    ) -> None: ...
    def found(self) -> tuple[NDArray[np.int32], NDArray[np.float64]]: ...

def deal_partners(
    rules: Rules,
    listed: Graph,
    rows: NDArray[np.int32],
    columns: NDArray[np.int32],
    spans: NDArray[np.int64],
    blossoms: NDArray[np.int32],
    quota: int,
) -> NDArray[np.int32]: ...
