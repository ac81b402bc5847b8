"""Ctrl-C, wherever it lands, must leave no worker waiting."""

import subprocess
import sys

import pytest

# An alarm stands in for Ctrl-C, since it can arrive at any instruction. A thread's signal cannot.
PRESSES = """
import random, signal
import numpy as np
from netinfer.core.threads import in_threads

signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGALRM, lambda *_: signal.raise_signal(signal.SIGINT))
numbers, rng = np.ones(20_000), random.Random(0)
n_interrupted = 0
for _ in range(600):
    try:
        signal.setitimer(signal.ITIMER_REAL, rng.uniform(0.002, 0.004))
        for _ in in_threads(lambda _: np.sqrt(numbers).sum(), range(2000), 2):
            pass
        signal.setitimer(signal.ITIMER_REAL, 0)
    except KeyboardInterrupt:
        n_interrupted += 1
assert n_interrupted
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs an alarm")
def test_ctrl_c_never_leaves_a_pool_hanging():
    assert subprocess.run([sys.executable, "-c", PRESSES], timeout=60, check=False).returncode == 0
