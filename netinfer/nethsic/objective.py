"""tr(K L) as a function of the graph, in the compiled forms that the searches take."""

from dataclasses import dataclass

import numpy as np

from _netinfer.base.monitor import Monitor
from _netinfer.hsic.candidates import Candidates
from _netinfer.hsic.common_neighbors import LowRankNeighborScorer
from _netinfer.hsic.degree import DegreeScorer
from _netinfer.hsic.degree_delta import DegreeDeltaScorer
from _netinfer.hsic.finder import Finder
from _netinfer.hsic.lasting_list import LastingList
from _netinfer.hsic.leading_nodes import LeadingNodes
from _netinfer.hsic.scorer import Scorer
from _netinfer.hsic.streaks import Streaks
from netinfer.core.known import KnownRows
from netinfer.core.types import Floats
from netinfer.nethsic.centred_kernel import CentredKernel, number_rows
from netinfer.nethsic.node_kernels import NodeKernel

ADD, REMOVE = 1, -1


@dataclass(frozen=True, eq=False)
class Objective:
    """The kernels behind a scorer. Unlike a scorer it pickles, so a worker can make its own."""

    kernel: CentredKernel
    node_kernel: NodeKernel
    n_threads: int = 1
    #: Added to K times the degrees, for the degree kernel: see `hubs`.
    head_start: Floats | None = None

    def scorer(self, monitor: Monitor) -> Scorer:
        """A scorer that holds the empty graph."""
        more = {} if self.head_start is None else {"head_start": self.head_start}
        return self.node_kernel.make_scorer(self.kernel, monitor, self.n_threads, **more)

    def finder(
        self, scorer: Scorer, candidates: Candidates, direction: int, known: KnownRows
    ) -> Finder:
        if isinstance(scorer, DegreeScorer | DegreeDeltaScorer):
            starts = [] if self.head_start is None else [self.head_start]
            strata = known.space.strata(known.surveyed)
            twins = number_rows(np.column_stack([self.kernel.twins, strata, *starts]))
            if isinstance(scorer, DegreeScorer):
                return LastingList(scorer, candidates, direction, twins)
            return LeadingNodes(scorer, candidates, direction, twins)
        if isinstance(scorer, LowRankNeighborScorer):
            return Streaks(scorer, candidates, direction)
        return self.node_kernel.finder(scorer, candidates, direction)
