"""How much work a search takes, judged by its size. The unit is about a nanosecond on one core."""

from netinfer.nethsic.inference import Inference

_DAY = 86_400e9
_MOST_DAYS = 3


def check_time(inference: Inference, n_free: int) -> None:
    """Refuse a search for `n_free` edges that would take days."""
    kernel, constraints = inference.node_kernel, inference.constraints
    is_backward = inference.search == "backward"
    n_steps = constraints.n_unknown_pairs / 2 if is_backward else n_free
    rank = min(inference.table.most_rank, constraints.n_nodes)
    days = n_steps * kernel.work(constraints.n_nodes, rank) / _DAY
    days /= inference.n_threads if kernel.is_threaded else 1
    if days > _MOST_DAYS:
        raise ValueError(
            f"With the {kernel.name} node kernel, this search on {constraints.n_nodes:,} nodes "
            f"would take roughly {days:,.0f} days, and the limit is {_MOST_DAYS}. Try "
            f"{'forward search' if is_backward else 'fewer edges'}, a sample of the nodes, or the "
            "auto or random_walk kernel."
        )
