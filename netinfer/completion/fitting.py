"""Fit both stages, and validate them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from netinfer.completion import folds
from netinfer.completion.attributes import AttributeLearner
from netinfer.completion.calibration import Calibrator
from netinfer.completion.edge_lists import log_odds_shifts
from netinfer.completion.model import PairModel
from netinfer.completion.training import TrainingPairs
from netinfer.completion.validation import Trial, Trials, find_importances, score_trials
from netinfer.core.pairs import count_pairs
from netinfer.core.progress import progress_bar
from netinfer.core.resources import require_memory
from netinfer.tables import Attributes

MOST_NODES = 300_000

_BYTES_PER_EDGE = 2000
_BYTES_PER_NODE = 4000
_BYTES_PER_VALUE = 40


@dataclass(frozen=True, eq=False)
class Fit:
    """A model of the unknown pairs, and how it did on held-out ones.

    Attributes
    ----------
    rarity : float
        What the model's log-odds for two seen nodes lose by their not being in an edge list.
    new_trials, seen_trials : list of Trial
        Held-out pairs that resemble the unknown pairs of new nodes, and of seen nodes.
    """

    model: PairModel
    rarity: float
    new_trials: list[Trial]
    seen_trials: list[Trial]
    validation: pd.DataFrame
    importances: pd.DataFrame
    attributes_predict: bool


def fit_model(
    attributes: Attributes,
    training: TrainingPairs,
    missing: float,
    rng: np.random.Generator,
    progress: bool,
) -> Fit:
    n_nodes, n_edges = training.known.n_nodes, len(training.known.edges)
    if n_nodes > MOST_NODES:
        raise ValueError(
            f"Completing {n_nodes:,} nodes means scoring up to {count_pairs(n_nodes):,} pairs. The "
            f"limit is {MOST_NODES:,} nodes. Complete a part of the network at a time, or use "
            "StructuredMetricLearner, which need not score every pair."
        )
    require_memory(
        _BYTES_PER_EDGE * n_edges
        + _BYTES_PER_NODE * n_nodes
        + _BYTES_PER_VALUE * attributes.values.size,
        f"Learning from {n_edges:,} edges among {n_nodes:,} nodes",
        "Complete a part of the network at a time, or use fewer columns.",
    )
    hidden_sets = folds.choose_hidden_nodes(training, rng)
    with progress_bar(progress, len(hidden_sets) + 3, "Learning", "step") as report:
        sample = training.sample(rng)
        learner = AttributeLearner(attributes, rng)
        penalty = folds.choose_penalty(learner, sample, hidden_sets)
        held_out = []
        for done, hidden in enumerate(hidden_sets, 1):
            report(done)
            held_out.append(folds.run_fold(learner, penalty, training, sample, hidden, rng))
        report(len(hidden_sets) + 1)
        evidence = folds.gather_evidence(learner.fit(sample, penalty), training, sample)
        calibrators = folds.calibrate(held_out)
        report(len(hidden_sets) + 2)
        trials = Trials(held_out)

    shifts = log_odds_shifts(training, missing)
    distance = learner.geometry.plain_distance()
    scores = {
        "new nodes": score_trials(trials.new_nodes, distance, 1),
        "seen nodes": score_trials(trials.seen_nodes, distance, np.exp(shifts[0])),
    }
    importances = find_importances(held_out, sample, attributes)
    return Fit(
        PairModel(evidence, list(map(Calibrator.shifted, calibrators, shifts))),
        -shifts[0],
        trials.new_nodes,
        [trial.with_odds_times(np.exp(shifts[0]), rng) for trial in trials.seen_nodes],
        pd.DataFrame.from_dict(scores, orient="index"),
        importances if trials.attributes_predict else importances[:0],
        trials.attributes_predict,
    )
