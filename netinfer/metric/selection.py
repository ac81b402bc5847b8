"""Run the solver for each set of parameters, and keep the iterate that validates best."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from netinfer.core.known import KnownRows
from netinfer.core.progress import progress_bar
from netinfer.core.resources import require_time
from netinfer.core.types import Floats, Integers
from netinfer.metric.inputs import Nodes
from netinfer.metric.screening import PartlyKnown
from netinfer.metric.settings import candidate_changes, plan
from netinfer.metric.structure import Structure
from netinfer.metric.supervision import mean_parting_distance
from netinfer.metric.training import Iterate, Training


@dataclass(frozen=True, eq=False)
class Selection:
    """The iterate to keep, how it came about, and the record of all that were tried."""

    iterate: Iterate
    iteration: int
    n_iter: int
    changes: dict[str, Any]
    history: pd.DataFrame


def validation_edges(validation: Any, known: KnownRows, nodes: Nodes) -> Integers:
    """The edges of `validation` that training does not see."""
    edges = nodes.known(validation, "validation").edges
    status = known.status(edges)
    if (status == 0).any():
        pair = known.space.name(*edges[status == 0][0])
        raise ValueError(
            f"validation is contradictory: {pair} is an edge there and a non-edge in y."
        )
    return edges[np.isnan(status)]


def select(
    params: Mapping[str, Any],
    taught: Sequence[PartlyKnown],
    whole: Sequence[PartlyKnown],
    hidden: Sequence[Integers],
    observe: Callable[[Iterate], object],
) -> Selection:
    """The last iterate with the best recall of the `hidden` edges; with none, simply the last.

    The solvers see the `taught` part of each network, and the edges are sought in the `whole`.
    """
    candidates = candidate_changes(params["param_grid"])
    plans = [plan({**params, **changes}, taught) for changes in candidates]
    require_time(
        sum(solver.work(training) for solver, training in plans),
        f"Learning a metric on {sum(each.known.n_nodes for each in taught):,} nodes",
        "Try fewer columns, fewer iterations, or a part of the network.",
    )
    records: list[dict[str, Any]] = []
    n_iters, best_recall, done = [], -np.inf, 0
    total = sum(training.max_iter + 1 for _, training in plans)
    with progress_bar(params["progress"], total, "Learning the metric", "step") as report:
        for candidate, (solver, training) in enumerate(plans):
            for iteration, iterate in enumerate(solver.solve(training)):
                record = {**candidates[candidate], "iteration": iteration, "loss": iterate.loss}
                recall = 0.0
                if any(map(len, hidden)):
                    recall = _recall(training, whole, hidden, iterate.factor)
                    record["validation_recall"] = recall
                if recall >= best_recall:
                    best_recall, best = recall, (iterate, iteration, candidate)
                records.append(record)
                observe(iterate)
                report(done + iteration + 1)
            n_iters.append(iteration)
            done += training.max_iter + 1
    iterate, iteration, candidate = best
    history = pd.DataFrame(records)
    return Selection(iterate, iteration, n_iters[candidate], candidates[candidate], history)


def _recall(
    training: Training, networks: Sequence[PartlyKnown], hidden: Sequence[Integers], factor: Floats
) -> float:
    """The share of the `hidden` edges that are predicted under `factor`."""
    hits, threshold = [], None
    if training.family.needs_threshold:
        threshold = mean_parting_distance(training.geometries, training.known, factor)
    for network, edges in zip(networks, hidden, strict=True):
        if not len(edges):
            continue
        # The known pairs are withheld: they would give away much of the rest, whatever the metric.
        space = network.known.space
        structure = Structure(
            training.family, KnownRows.of(space), network.degrees, threshold=threshold
        )
        hits.append(space.are_among(edges, structure.predict(network.geometry.mapped(factor))))
    return float(np.concatenate(hits).mean())
