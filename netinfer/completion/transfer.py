"""A fit, applied to nodes that it never saw."""

from dataclasses import replace

import numpy as np

from netinfer.completion import folds, settings
from netinfer.completion.blanks import count_fillings
from netinfer.completion.candidates import likely_pairs
from netinfer.completion.classifier import Classifier
from netinfer.completion.evidence import EvidenceSource
from netinfer.completion.fitting import Fit, draw_unlisted, model_of
from netinfer.completion.folds import FoldRunner
from netinfer.completion.inputs import Reader, Tables
from netinfer.completion.model import Averaged, PairModel
from netinfer.completion.sampling import Sample
from netinfer.completion.scored import Scored
from netinfer.completion.training import TrainingPairs, find_seen_nodes
from netinfer.core.known import KnownRows
from netinfer.core.pairs import NO_PAIRS
from netinfer.core.threads import in_workers
from netinfer.core.types import Integers

# Another network is as dense as the fitted one, if within this factor or so many deviations.
_LIKE_DENSITY, _LIKE_Z_SCORE = 1.25, 3


def apply_fit(
    fit: Fit,
    reader: Reader,
    tables: Tables,
    known: KnownRows,
    training: TrainingPairs,
    missing: float,
    n_threads: int,
) -> Scored:
    """Other tables under the fit. Blanks that it did not meet are filled in several ways."""
    first, is_filled = reader.filled(tables, 0)
    settings.require_room(known, n_fillings := count_fillings(is_filled))
    source = EvidenceSource(reader.nodes(first, n_threads), n_threads)
    if not (len(known.edges) or source.nodes.has_attributes):
        raise ValueError("These nodes have neither attributes nor known edges to go by.")
    if tables.pair_table and fit.pair_coverage is not None:
        settings.warn_of_shortfall(tables.pair_table, known, fit.pair_coverage)
    likely = likely_pairs(source, training.known, fit.first_stage, n_threads)
    unlisted = draw_unlisted(training, likely)
    classifiers = _levelled(fit, source, training, likely, n_threads)

    def model_for(filled: EvidenceSource) -> PairModel:
        evidence = filled.evidence(training.known, fit.first_stage, n_threads)
        model = model_of(evidence, classifiers, training, missing, unlisted)
        return model if len(known.edges) else replace(model, shifts=fit.shifts_for_strangers)

    models = [model_for(source)]
    for seed in range(1, n_fillings):
        nodes = reader.nodes(reader.filled(tables, seed)[0], n_threads)
        models.append(model_for(EvidenceSource(nodes, n_threads)))
    scores = Averaged(models, is_filled) if models[1:] else models[0]
    return Scored(fit, source, known, training, models[0], scores)


def _levelled(
    fit: Fit,
    source: EvidenceSource,
    training: TrainingPairs,
    likely: list[Integers],
    n_threads: int,
) -> list[Classifier]:
    """The fitted classifiers, levelled on held-out pairs if this network is known otherwise.

    They have only met one density and one mean of known degrees. They would not follow another,
    and may even go against it.
    """
    n_edges, n_non_edges = len(training.known.edges), training.known.n_non_edges
    n_seen = np.count_nonzero(find_seen_nodes(training.known))
    foretold = fit.density * (n_edges + n_non_edges), fit.mean_degree * n_seen / 2
    is_alike = all(
        more <= max(_LIKE_DENSITY * fewer, fewer + _LIKE_Z_SCORE * np.sqrt(more))
        for fewer, more in (sorted([n_edges, each]) for each in foretold)
    )
    if is_alike or not (n_edges and n_non_edges):
        return fit.classifiers
    rng = np.random.default_rng(0)
    planned = folds.plan_folds(training, folds.choose_hidden_nodes(training, rng), likely, rng)
    runner = FoldRunner(source, training, None, Sample.of(NO_PAIRS, False), fitted=fit.first_stage)
    held_out = [*in_workers(runner.run, [each for each in planned if not each.round], n_threads)]
    of_pairs = folds.pooled([each for each in held_out if each.fold.nodes is None])
    of_nodes = folds.pooled([each for each in held_out if each.fold.nodes is not None])
    return [*map(Classifier.levelled, fit.classifiers, (of_pairs, of_nodes, of_nodes))]
