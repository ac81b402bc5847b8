"""Our own threads, and the limits on those of other libraries."""

import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from itertools import chain, islice
from threading import Lock, current_thread, main_thread
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from netinfer.core.resources import thread_count

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_threads(
    work: Callable[[Item], Result], items: Iterable[Item], n_threads: int
) -> Iterator[Result]:
    """`map`, a few items at a time, so that results do not pile up and Ctrl-C waits little."""
    remaining = iter(items)
    first = list(islice(remaining, 4 * n_threads))
    if min(n_threads, len(first)) < 2:
        yield from map(work, chain(first, remaining))
        return
    pool = ThreadPoolExecutor(n_threads)
    try:
        with ctrl_c_held():
            running = deque(pool.submit(work, item) for item in first)
        while running:
            result = result_of(running.popleft())
            for item in islice(remaining, 1):
                with ctrl_c_held():
                    running.append(pool.submit(work, item))
            yield result
    finally:
        pool.shutdown(cancel_futures=True)


def result_of(future: Future[Result]) -> Result:
    """Wait for a result, and let Ctrl-C through ten times a second."""
    while True:
        with ctrl_c_held():
            with suppress(TimeoutError):
                future.exception(timeout=0.1)
            if future.done():
                return future.result()


@contextmanager
def ctrl_c_held() -> Iterator[None]:
    """Put Ctrl-C off until the block ends.

    Inside `threading`, a KeyboardInterrupt can leave a lock taken, and a worker then waits forever.
    """
    usual = signal.getsignal(signal.SIGINT)
    if current_thread() is not main_thread() or not callable(usual):
        yield
        return
    presses: list[Any] = []
    signal.signal(signal.SIGINT, lambda *press: presses.append(press))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
        if presses:
            usual(*presses[0])


def in_workers(
    work: Callable[[Item], Result], items: Sequence[Item], n_threads: int
) -> Iterator[Result]:
    """As `in_threads`, unless `joblib.parallel_config` names a backend, such as Dask."""
    parallel = sys.modules.get("joblib.parallel")
    backend = parallel and parallel.get_active_backend(prefer="threads")[0]
    if not parallel or getattr(backend, "uses_threads", False) or len(items) < 2:
        return in_threads(work, items, n_threads)
    size, shared = -(-len(items) // (4 * parallel.effective_n_jobs(None))), _SharedWork(work)
    parts = (items[at : at + size] for at in range(0, len(items), size))
    tasks = (parallel.delayed(_work_through)(shared, part) for part in parts)
    return chain.from_iterable(parallel.Parallel(return_as="generator")(tasks))


class _SharedWork:
    """Claims to be large, so that Dask sends it to each worker once, and not with every task."""

    def __init__(self, work: Callable[[Any], Any]) -> None:
        self.work = work

    def __sizeof__(self) -> int:
        return 2**20


def _work_through(shared: _SharedWork, items: Sequence[Any]) -> list[Any]:
    with thread_limits(1):
        return [shared.work(item) for item in items]


@contextmanager
def thread_limits(n_jobs: int | None) -> Iterator[None]:
    """BLAS gets one thread: its rounding depends on their number, and can tip a prediction."""
    with one_blas_thread, _thread_pools("openmp").limit(limits=thread_count(n_jobs)):
        yield


class _SharedLimit:
    """BLAS has one limit for the whole process, so only the last thread to leave may restore it."""

    def __init__(self) -> None:
        self._lock, self._n_holders = Lock(), 0
        self._before: list[int] = []

    def __enter__(self) -> None:
        with self._lock:
            if not self._n_holders:
                self._before = [each.num_threads for each in _thread_pools("blas").lib_controllers]
                self._set([1] * len(self._before))
            self._n_holders += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._n_holders -= 1
            if not self._n_holders:
                self._set(self._before)

    @staticmethod
    def _set(counts: list[int]) -> None:
        pools = _thread_pools("blas")
        for library, count in zip(pools.lib_controllers, counts, strict=True):
            library.set_num_threads(count)
        # threadpoolctl 3.8 ignores other threads until this one has left a limit of its own.
        with pools.limit():
            pass


one_blas_thread = _SharedLimit()


@cache
def _thread_pools(user_api: str) -> Any:
    """Cached, because finding the loaded libraries takes longer than a small fit."""
    import scipy.linalg  # noqa: F401  SciPy brings a BLAS of its own, which must be found too.

    return ThreadpoolController().select(user_api=user_api)
