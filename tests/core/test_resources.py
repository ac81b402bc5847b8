"""Forks, threads and limits on memory."""

import os
import subprocess
import sys

import joblib
import numpy as np
import pytest

from netinfer import NetHSIC
from netinfer.core import memory
from netinfer.core.resources import require_memory, thread_count, worker_count

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux")

FORK = """
import ctypes, os, signal, sys
import numpy as np
{early}
from _netinfer.base import cpu
from threadpoolctl import threadpool_info
task = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(lambda _: None)
for library in threadpool_info():
    if library["prefix"] == "libgomp":
        ctypes.CDLL(library["filepath"]).GOMP_parallel(task, None, 2, 0)
if os.fork() == 0:
    signal.alarm(60)
    import netinfer
    netinfer.match_points(np.random.default_rng(0).random((2000, 5)), 2, n_jobs=2)
    os._exit(0)
sys.exit(os.wait()[1] != 0)
"""


def run(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)


@on_linux
@pytest.mark.parametrize("early", ["import netinfer", ""])
def test_a_fork_after_another_librarys_openmp_does_not_hang(early):
    done = run(FORK.format(early=early))
    assert done.returncode == 0, done.stderr


@on_linux
@pytest.mark.skipif("asan" in os.environ.get("LD_PRELOAD", ""), reason="it maps terabytes")
def test_ulimit_counts_against_the_free_memory():
    done = run(
        "import psutil, resource, numpy, netinfer\n"
        "model = netinfer.NetHSIC(attribute_kernel='rbf')\n"
        "most = psutil.Process().memory_info().vms + 10**9\n"
        "resource.setrlimit(resource.RLIMIT_AS, (most, most))\n"
        "model.fit(numpy.arange(9000.0)[:, None])"
    )
    assert "needs about 2.6 GB of memory" in done.stderr


@pytest.mark.parametrize(
    ("line", "folder", "names"),
    [
        ("0::/job/step", "job", "memory.max memory.current inactive_file"),
        (
            "4:memory:/docker/1f",
            "memory",
            "memory.limit_in_bytes memory.usage_in_bytes total_inactive_file",
        ),
    ],
)
def test_a_control_groups_limit_counts_against_the_free_memory(
    tmp_path, monkeypatch, line, folder, names
):
    limit, usage, cache = names.split()
    (tmp_path / "job" / "step").mkdir(parents=True)
    (tmp_path / "job" / "step" / limit).write_text("max\n")
    (group := tmp_path / folder).mkdir(exist_ok=True)
    (group / limit).write_text("900000000\n")
    (group / usage).write_text("800000000\n")
    (group / "memory.stat").write_text(f"active_file 7\n{cache} 200000000\n")
    (tmp_path / "cgroup").write_text(f"3:cpu:/other\n{line}\n")
    monkeypatch.setattr(memory, "_OWN_GROUPS", tmp_path / "cgroup")
    monkeypatch.setattr(memory, "_MOUNT", tmp_path)
    require_memory(2e8, "A job", "")
    with pytest.raises(ValueError, match=r"0\.4 GB of memory, but 0\.3 GB is free"):
        require_memory(4e8, "A job", "")


OVERLAP = """
from concurrent.futures import ThreadPoolExecutor
from threadpoolctl import threadpool_info, threadpool_limits
from netinfer.core.threads import thread_limits
import scipy.linalg

def report():
    print({each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"})

with ThreadPoolExecutor(1) as thread:
    thread.submit(threadpool_limits, 2, "blas").result()
fits = [(ThreadPoolExecutor(1), thread_limits(None)) for _ in range(2)]
for thread, limits in fits:
    thread.submit(limits.__enter__).result()
for thread, limits in fits:
    report()
    thread.submit(limits.__exit__, None, None, None).result()
report()
"""


def test_overlapping_fits_give_blas_its_threads_back():
    assert run(OVERLAP).stdout.split() == ["{1}", "{1}", "{2}"]


def test_joblibs_configuration_is_obeyed():
    with joblib.parallel_config(n_jobs=1):
        assert thread_count(None) == worker_count(None, is_long=True) == 1


def test_a_search_of_weeks_is_refused_whatever_the_kernel():
    with pytest.raises(ValueError, match=r"regularized_laplacian .* days"):
        NetHSIC("all", node_kernel="regularized_laplacian").fit(np.arange(2000.0)[:, None])
