"""Fit both stages, and validate them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from operator import call
from typing import Any

import numpy as np
import pandas as pd

from netinfer.completion import folds, validation
from netinfer.completion.attributes import AttributeLearner, AttributeModel
from netinfer.completion.candidates import likely_pairs
from netinfer.completion.classifier import Classifier, trees_for, with_bends, with_trees
from netinfer.completion.edge_lists import Shifts, log_odds_shifts, shifts_for_strangers
from netinfer.completion.evidence import Evidence, EvidenceSource
from netinfer.completion.folds import FoldRunner, HeldOut
from netinfer.completion.lines import fit_lines
from netinfer.completion.model import BARE, NEW, SEEN, PairModel
from netinfer.completion.sampling import Examples, Sample, draw_edges, draw_non_edges
from netinfer.completion.training import TrainingPairs, find_seen_nodes, in_group_with_edges
from netinfer.completion.validation import Trial
from netinfer.core.progress import progress_bar
from netinfer.core.threads import in_threads, in_workers
from netinfer.core.types import Floats, Integers

_FIRST_STAGE_EDGES, _FIRST_STAGE_NON_EDGES = 8000, (8000, 20_000)
_SAMPLE_FOR_TOTAL = (8000, 200_000)
_N_REFITS = 5


@dataclass(frozen=True, eq=False)
class Fit:
    """What was learned, which holds for other nodes too, and how it did on held-out pairs.

    Attributes
    ----------
    first_stage : AttributeModel or None
    refits : list of AttributeModel
        The same, each without some of the nodes.
    classifiers : list of Classifier
        One for each of the cases of `model`.
    new_trials, seen_trials : list of Trial
        Held-out pairs that resemble the unknown pairs of new nodes, and of seen nodes.
    density, mean_degree : float
        The share of edges among the pairs that it learned from, and their number for a seen node.
    shifts_for_strangers : Shifts
        From that density to the one to expect of nodes with no known edge among them.
    pair_coverage : array or None
        For each attribute of pairs, the share of the known pairs that had it.
    """

    first_stage: AttributeModel | None
    refits: list[AttributeModel]
    classifiers: list[Classifier]
    new_trials: list[Trial]
    seen_trials: list[Trial]
    validation: pd.DataFrame
    importances: pd.DataFrame
    attributes_predict: bool
    density: float
    mean_degree: float
    shifts_for_strangers: Shifts
    pair_coverage: Floats | None


def fit_model(
    source: EvidenceSource,
    taught: EvidenceSource,
    training: TrainingPairs,
    missing: float,
    rng: np.random.Generator,
    n_threads: int,
    progress: bool,
) -> tuple[Fit, PairModel, Examples]:
    """The fit, its model of these nodes, and the values that each edge had while it was hidden.

    It learns from `taught`, which is the `source` but for any borrowed blanks.
    """
    known, nodes = training.known, taught.nodes
    n_non_edges = np.clip(2 * len(known.edges), *_FIRST_STAGE_NON_EDGES)
    sample = Sample.join(
        [draw_edges(known, _FIRST_STAGE_EDGES, rng), draw_non_edges(known, n_non_edges, rng)]
    )
    hidden_nodes = folds.choose_hidden_nodes(training, rng)
    learner = AttributeLearner(nodes.points, nodes.has_order) if nodes.points else None
    runner = FoldRunner(taught, training, learner, sample)
    runner = runner.with_best_penalty(hidden_nodes[0], n_threads)
    first_stage = runner.first_stage()
    likely = likely_pairs(source, known, first_stage, n_threads)
    planned, held_out = folds.plan_folds(training, hidden_nodes, likely, rng), list[HeldOut]()
    unlisted = draw_unlisted(training, likely)
    del likely  # Large, as are the folds' edges: both are freed before the evidence is built.
    with progress_bar(progress, len(planned) + 2, "Learning", "step") as report:
        for each in in_workers(runner.run, planned, n_threads):
            held_out.append(each)
            report(len(held_out))
        edges = Examples.join(each.edges for each in held_out if each.edges)
        held_out = [replace(each, edges=None) for each in held_out]
        edges = edges[np.argsort(known.space.keys(edges.sample.pairs))]
        evidence = source.evidence(known, first_stage, n_threads)
        of_pairs = [each for each in held_out if each.fold.nodes is None]
        of_nodes = [each for each in held_out if each.fold.nodes is not None]
        # On wide, sparse tables the trees add much time and little accuracy.
        has_trees = not (nodes.points and nodes.points.is_sparse)
        weigh = partial(validation.find_importances, of_nodes, sample, nodes.points)
        classifiers, trials, importances = _learn(
            evidence, of_pairs, of_nodes, has_trees, weigh, n_threads
        )
    model = model_of(evidence, classifiers, training, missing, unlisted)

    factor = np.exp(model.shifts.by_new_ends[0])
    scores = {
        "new nodes": validation.score_trials(trials[NEW], nodes, 1),
        "seen nodes": validation.score_trials(trials[SEEN], nodes, factor),
    }
    # A node that is no longer a respondent keeps some edges, which would pass for attributes.
    judged = trials[BARE if known.respondents.any() else NEW]
    predict = nodes.has_attributes and validation.attributes_predict(judged)
    fit = Fit(
        first_stage,
        [each.model for each in of_nodes[:_N_REFITS] if each.model],
        classifiers,
        trials[NEW],
        [trial.with_odds_times(factor, rng) for trial in trials[SEEN]],
        pd.DataFrame.from_dict(scores, orient="index"),
        importances if predict else importances[:0],
        predict,
        len(known.edges) / (len(known.edges) + known.n_non_edges),
        2 * len(known.edges) / np.count_nonzero(find_seen_nodes(known)),
        shifts_for_strangers(training, missing),
        nodes.pair_table.coverage(known) if nodes.pair_table else None,
    )
    return fit, model, edges


def draw_unlisted(training: TrainingPairs, likely: list[Integers]) -> Sample:
    """A sample of the pairs that a plain edge list lacks, if that is what is known."""
    size = np.clip(2 * len(training.known.edges), *_SAMPLE_FOR_TOTAL) * training.is_edge_list
    sample = draw_non_edges(training.known, size, np.random.default_rng(0), likely)
    return sample[~training.known.space.are_among(sample.pairs, training.ruled_out)]


def model_of(
    evidence: Evidence,
    classifiers: list[Classifier],
    training: TrainingPairs,
    missing: float,
    unlisted: Sample,
) -> PairModel:
    """The fitted classifiers, applied to the evidence of one network."""
    known, space = training.known, training.known.space
    logits = classifiers[SEEN].logits(evidence.describe(unlisted.pairs))
    shifts = log_odds_shifts(training, missing, logits, unlisted.counts)
    has_edges = in_group_with_edges(known) | ~evidence.is_new
    kinds = np.where(has_edges, np.where(evidence.is_new, NEW, SEEN), BARE)
    return PairModel(evidence, classifiers, kinds, shifts, space.directed)


def _learn(
    evidence: Evidence,
    of_pairs: list[HeldOut],
    of_nodes: list[HeldOut],
    has_trees: bool,
    find_importances: Callable[[], pd.DataFrame],
    n_threads: int,
) -> tuple[list[Classifier], list[list[Trial]], pd.DataFrame]:
    """The classifier of each case, its trials, and the importances, all found side by side."""
    owners, pooled = evidence.owners, [folds.pooled(each) for each in (of_pairs, of_nodes)]
    learn_lines = partial(_learn_lines, evidence)
    jobs: dict[tuple[str, int], Any] = {}
    for case, held_out in (NEW, of_nodes), (SEEN, of_pairs):
        jobs["lines", case] = partial(learn_lines, held_out, pooled[case], owners)
        if has_trees:
            jobs["trees", case] = partial(trees_for, pooled[case], owners)
    of_attributes = owners[owners < evidence.n_of_attributes]
    jobs["lines", BARE] = partial(learn_lines, of_nodes, pooled[NEW], of_attributes)
    jobs["importances", NEW] = find_importances
    done: dict[Any, Any] = dict(zip(jobs, in_threads(call, jobs.values(), n_threads), strict=True))
    classifiers, trials = ([done["lines", case][at] for case in (SEEN, NEW, BARE)] for at in (0, 1))
    for case in SEEN, NEW:
        if trees := done.get(("trees", case)):
            classifiers[case] = with_trees(classifiers[case], trees, pooled[case])
    return classifiers, trials, done["importances", NEW]


def _learn_lines(
    evidence: Evidence, held_out: list[HeldOut], examples: Examples, owners: Integers
) -> tuple[Classifier, list[Trial]]:
    """A classifier of the first so many columns, and its trials on the first round of folds."""
    examples = Examples(examples.sample, examples.values[:, : len(owners)])
    splits = [*folds.validation_splits(held_out, examples.sample)]
    parts = [split[1:] for split in splits]
    lines, logits = fit_lines(examples, owners, evidence.doubts, evidence.floors, parts)
    counts = examples.sample.counts
    classifier = Classifier(lines, counts @ examples.values / (counts.sum() or 1))
    unpooled = Sample.join([each.examples.sample for each in held_out])
    tested = np.concatenate([np.flatnonzero(split[2]) for split in splits])
    classifier = with_bends(classifier, examples.sample[tested], np.concatenate(logits))
    trials = [
        Trial(nodes, unpooled[is_tested], classifier.bent(own))
        for (nodes, _, is_tested), own in zip(splits, logits, strict=True)
    ]
    return classifier, trials
