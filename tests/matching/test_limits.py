"""Jobs that are too large, that are long, or that are interrupted."""

import re
import tracemalloc
from functools import partial
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from tqdm import tqdm

from netinfer import match_points, max_weight_b_matching
from tests.matching.oracles import gaussian


@pytest.mark.parametrize(
    ("job", "advice"),
    [
        (lambda: match_points(gaussian(20_000, 2), 10_000), "Lower b"),
        (lambda: max_weight_b_matching(np.broadcast_to(1.0, (10**5, 10**5)), 1), "sparse matrix"),
        (
            lambda: match_points(gaussian(1500, 2), 700, min_degree=300, method="reduction"),
            "direct",
        ),
    ],
)
def test_a_job_that_cannot_fit_is_refused_with_its_size(monkeypatch, job, advice):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=2e9))
    with pytest.raises(ValueError, match=f"needs about .* GB of memory, but 2.0 GB is .*{advice}"):
        job()


@pytest.mark.parametrize("metric", ["sqeuclidean", "cityblock", "braycurtis"])
def test_memory_grows_with_the_edges_and_not_the_pairs(metric):
    points = np.abs(gaussian(20_000, 5))
    tracemalloc.start()
    match_points(points, 4, metric=metric)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2000 * len(points)


@pytest.mark.parametrize("metric", ["sqeuclidean", "canberra", "jensenshannon"])
def test_progress_shows_the_time_left(monkeypatch, capsys, metric):
    monkeypatch.setattr(
        "tqdm.tqdm", lambda **settings: tqdm(**settings | {"delay": 0, "mininterval": 0})
    )
    points = np.abs(gaussian(500, 3))
    match_points(points, 3, metric=metric)
    assert capsys.readouterr().err == ""
    match_points(points, 3, metric=metric, progress=True)
    shown = capsys.readouterr().err
    assert re.search(r"Scanning pairs.*500/500 \[[\d:]+<00:00", shown)
    assert "Searching" in shown


def long_scan():
    return partial(match_points, gaussian(100_000, 60), 5, n_jobs=1)


def long_rows():
    return partial(match_points, gaussian(30_000, 600), 5, metric="canberra")


def long_blocks():
    return partial(match_points, np.abs(gaussian(30_000, 60)), 5, metric="jensenshannon")


def long_search():
    return partial(match_points, gaussian(300_000, 2), 1)


@pytest.mark.parametrize("prepare", [long_scan, long_rows, long_blocks, long_search])
def test_ctrl_c_stops_the_call(prepare, interrupt):
    interrupt(prepare())
