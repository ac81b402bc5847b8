"""The solvers by name, and the check of the estimator's parameters."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.model_selection import ParameterGrid

from netinfer.core.known import KnownRows
from netinfer.core.resources import thread_count
from netinfer.core.validation import check_choice, check_count, check_number, check_seed
from netinfer.metric import extragradient, iid, subgradient, subnetworks
from netinfer.metric.inputs import resolve_family
from netinfer.metric.screening import PartlyKnown
from netinfer.metric.training import Solver, Training


class SolverFacts(NamedTuple):
    solve: Solver
    #: Roughly the nanoseconds of an iteration on a network with so many features, on two cores.
    step_work: Callable[[KnownRows, int], float]
    max_iter: int
    margin: float

    def work(self, training: Training) -> float:
        """Roughly the nanoseconds of a whole run."""
        width = training.geometries[0].n_features
        steps = sum(self.step_work(known, width) for known in training.known)
        return training.max_iter * (steps + (0 if training.diagonal else width**3 / 4))


SOLVERS = {
    "subgradient": SolverFacts(subgradient.solve, subgradient.work, max_iter=30, margin=0.3),
    "extragradient": SolverFacts(extragradient.solve, extragradient.work, max_iter=100, margin=1.0),
    "subnetworks": SolverFacts(subnetworks.solve, subnetworks.work, max_iter=50, margin=1.0),
    "iid": SolverFacts(iid.solve, iid.work, max_iter=100, margin=1.0),
}
_TUNABLE = (
    "solver",
    "max_iter",
    "step_size",
    "margin",
    "shrinkage",
    "max_loss",
    "max_norm",
    "subnetwork_size",
)


def candidate_changes(param_grid: Any) -> list[dict[str, Any]]:
    """Each set of parameter values to try."""
    changes = list(ParameterGrid({} if param_grid is None else param_grid))
    if not changes:
        raise ValueError("param_grid is an empty list; pass None to try no other values.")
    for name in sorted(set().union(*changes)):
        check_choice("name in param_grid", name, _TUNABLE)
    return changes


def plan(
    params: Mapping[str, Any], networks: Sequence[PartlyKnown]
) -> tuple[SolverFacts, Training]:
    """The solver that the estimator's `params` name, and its input."""
    solver = SOLVERS[check_choice("solver", params["solver"], SOLVERS)]
    max_iter = solver.max_iter if params["max_iter"] is None else params["max_iter"]
    max_norm = params["max_norm"]

    def positive(name: str, default: float | None = None) -> float:
        if params[name] is None and default is not None:
            return default
        if (value := check_number(name, params[name], minimum=0)) == 0:
            raise ValueError(f"{name} must be above 0.")
        return value

    if params["max_loss"] is not None and params["solver"] not in ("extragradient", "subnetworks"):
        raise ValueError("Only the extragradient and subnetworks solvers take max_loss.")
    family = resolve_family(params["structure"], params["directed"])
    return solver, Training(
        [each.geometry for each in networks],
        [each.known for each in networks],
        [each.degrees for each in networks],
        family,
        bool(params["diagonal"]),
        max_iter=check_count("max_iter", max_iter),
        step_size=positive("step_size"),
        margin=positive("margin", 1.0 if family.needs_threshold else solver.margin),
        shrinkage=check_number("shrinkage", params["shrinkage"], minimum=0),
        max_loss=positive("max_loss", np.inf),
        max_norm=np.inf if max_norm is None else check_number("max_norm", max_norm, minimum=1),
        subnetwork_size=check_count("subnetwork_size", params["subnetwork_size"], minimum=4),
        n_threads=thread_count(params["n_jobs"]),
        progress=bool(params["progress"]),
        seed=int(check_seed(params["random_state"]).integers(2**63)),
    )
