"""How much more memory this process may take."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

_OWN_GROUPS = Path("/proc/self/cgroup")
_MOUNT = Path("/sys/fs/cgroup")
#: By controller, which is "" in version 2: the limit, the usage, and the cache that can be dropped.
_FILES = {
    "": ("memory.max", "memory.current", "inactive_file"),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}


def free_memory() -> int:
    """The least that the machine, a container or batch job, and `ulimit` leave, in bytes."""
    return max(0, min(psutil.virtual_memory().available, *_under_groups(), *_under_ulimit(), 2**63))


def _under_ulimit() -> Iterator[int]:
    process = psutil.Process()
    if hasattr(process, "rlimit"):
        used = process.memory_info()
        for limit, taken in (psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data):
            if (most := process.rlimit(limit)[0]) != psutil.RLIM_INFINITY:
                yield most - taken


def _under_groups() -> Iterator[int]:
    """What is left in our control group, and in each that holds it."""
    for line in _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else ():
        _, controller, path = line.split(":", 2)
        if controller in _FILES:
            limit, usage, cache = _FILES[controller]
            for group in (Path(path), *Path(path).parents):
                folder = _MOUNT / controller / group.relative_to("/")
                with suppress(OSError, ValueError):  # It is not mounted, or its limit is "max".
                    left = int((folder / limit).read_text()) - int((folder / usage).read_text())
                    words = (folder / "memory.stat").read_text().split()
                    yield left + int(words[words.index(cache) + 1])
