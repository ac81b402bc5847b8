"""Run the solver for each set of parameters, and keep the iterate that validates best."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from netinfer.core.known import KnownRows
from netinfer.core.progress import progress_bar
from netinfer.core.types import Floats, Integers
from netinfer.metric.geometry import Geometry
from netinfer.metric.inputs import Nodes
from netinfer.metric.settings import candidate_changes, plan
from netinfer.metric.structure import Structure
from netinfer.metric.supervision import mean_parting_distance, parting_distance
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
    geometries: Sequence[Geometry],
    known: Sequence[KnownRows],
    degrees: Sequence[Integers],
    hidden: Sequence[Integers],
    observe: Callable[[Iterate], object],
) -> Selection:
    """The last iterate with the best recall of the `hidden` edges; with none, simply the last."""
    candidates = candidate_changes(params["param_grid"])
    plans = [plan({**params, **changes}, geometries, known, degrees) for changes in candidates]
    records: list[dict[str, Any]] = []
    n_iters, best_recall, done = [], -np.inf, 0
    total = sum(training.max_iter + 1 for _, training in plans)
    with progress_bar(params["progress"], total, "Learning the metric", "step") as report:
        for candidate, (solve, training) in enumerate(plans):
            for iteration, iterate in enumerate(solve(training)):
                record = {**candidates[candidate], "iteration": iteration, "loss": iterate.loss}
                recall = 0.0
                if any(map(len, hidden)):
                    recall = record["validation_recall"] = _recall(training, hidden, iterate.factor)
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


def _recall(training: Training, hidden: Sequence[Integers], factor: Floats) -> float:
    """The share of the `hidden` edges that are predicted under `factor`."""
    hits = []
    networks = zip(training.geometries, training.known, training.degrees, hidden, strict=True)
    for geometry, known, degrees, edges in networks:
        if not len(edges):
            continue
        mapped, threshold = geometry.mapped(factor), None
        if training.family.needs_threshold and len(known.edges):
            threshold = parting_distance(mapped, known)
        elif training.family.needs_threshold:
            threshold = mean_parting_distance(training.geometries, training.known, factor)
        # The known pairs are withheld: they would give away much of the rest, whatever the metric.
        nothing = KnownRows.of(known.space)
        structure = Structure(training.family, nothing, degrees, threshold=threshold)
        hits.append(known.space.are_among(edges, structure.predict(mapped)))
    return float(np.concatenate(hits).mean())
