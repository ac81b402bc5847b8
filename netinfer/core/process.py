"""Whether this process is a fork. `import netinfer` loads this at once, to note the parent."""

import os
from contextlib import suppress
from functools import cache

_IMPORTING_PROCESS = os.getpid()
_FORKED_WITHOUT_EXEC = 0x40  # PF_FORKNOEXEC, among the flags in proc_pid_stat(5).


def is_forked() -> bool:
    """GNU OpenMP hangs in a forked child once any library of the parent has used it."""
    return os.getpid() != _IMPORTING_PROCESS or _was_forked_before_import()


@cache
def _was_forked_before_import() -> bool:
    with suppress(OSError), open("/proc/self/stat", "rb") as stat:
        return bool(int(stat.read().rpartition(b")")[2].split()[6]) & _FORKED_WITHOUT_EXEC)
    return False
