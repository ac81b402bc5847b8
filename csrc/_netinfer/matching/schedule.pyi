from _netinfer.base.monitor import Monitor
from _netinfer.matching.selection import Selection
from _netinfer.matching.tree import PointTree

def scan_points(
    tree: PointTree, selection: Selection, n_threads: int, monitor: Monitor
) -> None: ...
