"""Progress bars."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(
    enabled: bool, total: int | None, description: str, unit: str
) -> Iterator[Callable[[int], object]]:
    """Yield `report(done)`. A bar with the time left appears once a job has taken a second."""
    if not enabled:
        yield lambda done: None
        return
    from tqdm import tqdm

    with tqdm(total=total, desc=description, unit=unit, delay=1, leave=False, miniters=0) as bar:
        yield lambda done: bar.update(done - bar.n)
