"""Side-by-side timing, and peak memory."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter, sleep


@dataclass(frozen=True)
class Race:
    """One job done by netinfer and by a peer. `run` returns their seconds, ours first.

    `target` is the least acceptable ratio of the peer's time to ours, so 0.25 allows us four times
    the peer's time.
    """

    work: str
    peer: str
    target: float
    run: Callable[[], tuple[float, float]]


def best_time(
    work: Callable[[], object], *, repeats: int = 5, budget: float = 10.0, least: float = 2.0
) -> float:
    """The least seconds of `repeats` runs, or of as many as start within `budget` seconds.

    Short work is repeated for `least` seconds, to outlast a busy moment on the machine.
    """
    sleep(0.3)  # The last contestant's idle BLAS and OpenMP threads spin for a while.
    times: list[float] = []
    while sum(times) < (budget if len(times) < repeats else least):
        start = perf_counter()
        work()
        times.append(perf_counter() - start)
    return min(times)


def peak_gigabytes() -> float:
    """The most memory that this process has held."""
    import resource  # Windows lacks it, and the tests import this module.

    bytes_per_count = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * bytes_per_count / 1e9
