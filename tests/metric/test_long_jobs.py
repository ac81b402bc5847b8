"""Progress, Ctrl-C and cost."""

import threading
import tracemalloc
from functools import partial

import numpy as np
import pytest
from joblib import Parallel
from numpy.testing import assert_allclose
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from benchmarks.suite.metric import partly_known_cliques
from netinfer import StructuredMetricLearner
from netinfer.core.resources import thread_count
from netinfer.metric import interruptible, subnetworks
from netinfer.metric.settings import SOLVERS
from tests.metric import oracles
from tests.metric.oracles import BY_DEGREE

X, TRUTH, Y = oracles.cliques()


@pytest.mark.parametrize("structure", BY_DEGREE)
@pytest.mark.parametrize("enabled", [False, True])
def test_progress_is_shown_on_request(structure, enabled, monkeypatch, capsys):
    monkeypatch.setattr("tqdm.tqdm", lambda **given: tqdm(**{**given, "delay": 0}))
    learner = StructuredMetricLearner(structure=structure, max_iter=2, progress=enabled).fit(X, Y)
    shown = capsys.readouterr().err
    assert ("Imputing pairs" in shown, "Learning the metric" in shown) == (enabled, enabled)
    learner.predict_network(X)
    assert (" pairs:" in capsys.readouterr().err) == enabled


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.filterwarnings("ignore:.*may take roughly")
def test_ctrl_c_stops_a_fit_and_leaves_the_last_one_whole(solver, interrupt):
    learner = StructuredMetricLearner(solver=solver, max_iter=2).fit(X, Y)
    expected = learner.transform(X)
    table, known = partly_known_cliques(2_000)
    interrupt(lambda: learner.set_params(max_iter=10**5).fit(table, known))
    assert_allclose(learner.transform(X), expected)


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_long_fit_says_so_before_it_starts(solver):
    learner = StructuredMetricLearner(solver=solver, max_iter=10_000)
    with pytest.raises(UserWarning, match="on 2,000 nodes may take roughly"):
        learner.fit(*partly_known_cliques(2_000), callback=pytest.fail)


def test_all_cores_but_one_leaves_out_one(monkeypatch):
    monkeypatch.setattr("netinfer.core.resources._core_count", lambda: 4)
    counts = []

    def spy(n_jobs, **options):
        counts.append(n_jobs)
        return Parallel(1)

    monkeypatch.setattr(subnetworks, "Parallel", spy)
    monkeypatch.setattr(subnetworks, "_PAIRS_PER_JOB", 1)
    learner = StructuredMetricLearner(solver="subnetworks", subnetwork_size=8, max_iter=1)
    with threadpool_limits(4, "openmp"):
        learner.set_params(n_jobs=-2).fit(X, Y)
        assert counts == [thread_count(-2)]


@pytest.mark.parametrize("uses_blas", [False, True])
def test_ctrl_c_does_not_wait_for_a_call_that_cannot_be_split(uses_blas, interrupt):
    released, finished, delays_exit = threading.Event(), threading.Event(), []

    def work():
        delays_exit.append(not threading.current_thread().daemon)
        released.wait(30)
        finished.set()

    interrupt(lambda: interruptible.awaited(work, uses_blas=uses_blas), after=0.1)
    assert not finished.is_set()
    assert delays_exit == [uses_blas]
    released.set()


def test_an_awaited_call_returns_and_raises_as_a_plain_one():
    assert interruptible.awaited(partial(int, "7"), uses_blas=False) == 7
    with pytest.raises(ValueError, match="seven"):
        interruptible.awaited(partial(int, "seven"), uses_blas=False)


def test_a_product_in_parts_is_the_product(monkeypatch):
    monkeypatch.setattr(interruptible, "_OPERATIONS_PER_CALL", 50)
    left, right = np.random.default_rng(0).standard_normal((2, 4, 11))
    assert_allclose(interruptible.product(left.T, right[:, :3]), left.T @ right[:, :3])


def test_the_default_solver_never_lists_the_pairs_of_a_survey():
    table, known = partly_known_cliques(4_000, n_features=4)
    learner = StructuredMetricLearner(9, max_iter=1)
    tracemalloc.start()
    try:
        learner.fit(table, known)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 8 * len(known.surveyed) ** 2 / 2
