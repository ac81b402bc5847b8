import os
import signal
import threading
import time

import pytest
from hypothesis import HealthCheck, settings

from _netinfer.base import cpu
from benchmarks.data import DATA_FOLDER

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_folder():
    """The real networks, which are not part of the repository."""
    if not DATA_FOLDER.is_dir():
        pytest.skip(f"no data sets in {DATA_FOLDER}: set NETINFER_DATA")
    return DATA_FOLDER


@pytest.fixture
def on_every_path():
    """`on_every_path(f)` lists the results of `f()` on each instruction path of this machine."""

    def run(function):
        results = []
        for path in cpu.instruction_paths():
            cpu.select_instruction_path(path)
            results.append(function())
        return results

    yield run
    cpu.select_instruction_path(cpu.instruction_paths()[-1])


@pytest.fixture
def interrupt():
    """`interrupt(job)` presses Ctrl-C during a job that would run for minutes, which must stop."""

    def run(job, after=0.5):
        handler = signal.getsignal(signal.SIGINT)
        pressed_at = []

        def press():
            pressed_at.append(time.process_time())
            signal.raise_signal(signal.SIGINT)

        timer = threading.Timer(after, press)
        timer.start()
        try:
            with pytest.raises(KeyboardInterrupt):
                job()
        finally:
            timer.cancel()
        # A second on every core, in processor time, which other work does not stretch.
        assert time.process_time() - pressed_at[0] < os.cpu_count()
        assert signal.getsignal(signal.SIGINT) is handler

    # A shell starts a background command with the signal ignored.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield run
    signal.signal(signal.SIGINT, inherited)
