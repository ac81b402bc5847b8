"""`netinfer learn`: learn a distance from known edges, and predict the rest."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from netinfer.cli import options
from netinfer.cli.job import Job
from netinfer.cli.partial_networks import known_option, predicted_only_option, read_known

if TYPE_CHECKING:
    import pandas as pd

    from netinfer.core.known import KnownRows
    from netinfer.core.pair_space import PairSpace
    from netinfer.learning.metric import StructuredMetricLearner

_MOST_ATTRIBUTES = 8


@click.command()
@options.nodes()
@known_option
@click.option(
    "--surveyed/--not-surveyed",
    default=None,
    help="Whether EDGES holds every edge among the nodes that it names.  [default: no if "
    "missing edges explain the nodes that it leaves out; else you are asked]",
)
@click.option(
    "-b", type=click.IntRange(1), metavar="B", help="Edges per node.  [default: estimated]"
)
@click.option(
    "--solver",
    type=click.Choice(["subgradient", "extragradient", "subnetworks", "iid"], case_sensitive=False),
    default="subgradient",
    show_default=True,
    help="How to learn.",
)
@click.option(
    "--structure",
    type=click.Choice(["b_matching", "knn", "top_k"], case_sensitive=False),
    default="b_matching",
    show_default=True,
    help="How to turn distances into edges.",
)
@click.option("--diagonal", is_flag=True, help="Learn one weight per attribute, and no mixtures.")
@click.option(
    "--folds",
    type=click.IntRange(0),
    metavar="N",
    default=5,
    show_default=True,
    help="Folds for the held-out recall; 0 skips it.",
)
@click.option("--all-pairs", is_flag=True, help="Rank every pair, the predicted edges first.")
@predicted_only_option
@options.reference()
@options.network_output
@options.jobs
@options.seed
@options.pass_job
def learn(
    job: Job,
    surveyed: bool | None,
    b: int | None,
    solver: str,
    structure: str,
    diagonal: bool,
    folds: int,
    all_pairs: bool,
    predicted_only: bool,
    seed: int,
) -> None:
    """Learn a distance from known edges, and predict the rest.

    The result holds the known edges and the predicted ones, closest first. The summary compares
    the recall of held-out edges with the Euclidean distance's, and names the attributes that
    weigh most.
    """
    import numpy as np

    from netinfer.core.network import Network
    from netinfer.core.pair_space import PairSpace
    from netinfer.learning.metric import StructuredMetricLearner

    if folds == 1:
        raise ValueError("--folds must be at least 2, or 0 to skip the held-out recall.")
    table = job.read_nodes()
    labels = table.index.to_numpy()
    known = _read_known(job, PairSpace(labels), surveyed)
    reference = job.read_reference(known.space, known)
    learner = StructuredMetricLearner(
        b,
        solver=solver,
        structure=structure,
        diagonal=diagonal,
        column_types=job.column_types,
        n_jobs=job.n_jobs,
        progress=job.progress,
        random_state=seed,
    ).fit(table, known)
    network = (learner.rank_pairs if all_pairs else learner.predict_network)(table, known)

    job.say_columns(learner.columns_)
    if b is None:
        job.say(f"Edges per node: {learner.b_}, estimated from the known pairs. -b sets it.")
    if folds and not job.quiet:
        job.say(*_held_out_recall(learner, table, known, folds, seed))
    job.say("Attributes that weigh most:", *_heaviest_attributes(learner))
    known_rows = known
    if not all_pairs:
        n_known = len(known_rows.edges)
        job.say(f"Edges: {n_known:,} known, {len(network.edges) - n_known:,} predicted.")
        if len(network.edges) == n_known:
            job.say("The known pairs leave no room for another edge at this degree.")
    if predicted_only:
        is_new = np.isnan(known_rows.status(network.edges))
        network = Network(network.edges[is_new], network.scores[is_new], labels)
    job.emit(network, attributes=table, reference=reference)


def _read_known(job: Job, space: PairSpace, surveyed: bool | None) -> KnownRows:
    """The --known pairs. A plain list is a sample of the edges, unless the user says otherwise."""
    from netinfer.core.surveys import doubt_about_unnamed, fair_sample

    known = read_known(job, space, surveyed=bool(surveyed))
    if surveyed is None and fair_sample(known) is None:
        if doubt := doubt_about_unnamed(known):
            raise ValueError(
                f"{doubt} If those nodes are new, and no edge is missing among the others, pass "
                "--surveyed. If any pair that is not listed may be an edge, pass --not-surveyed."
            )
        job.say(
            "Taken as a sample: any pair that --known leaves out may be an edge. If none is "
            "missing among the nodes that it names, pass --surveyed."
        )
    return known


def _held_out_recall(
    learner: StructuredMetricLearner, table: pd.DataFrame, known: KnownRows, folds: int, seed: int
) -> list[str]:
    import numpy as np
    from sklearn.base import clone

    from netinfer.core.known import KnownPairs, resolve_known
    from netinfer.core.pairs import count_pairs
    from netinfer.core.progress import progress_bar
    from netinfer.evaluation.splits import NodeSplit
    from netinfer.learning.metric.prediction import euclidean_predictor

    n_linked = len(np.unique(known.edges))
    splits = NodeSplit(min(folds, n_linked), random_state=seed).split(table, known)
    usable = [fold for fold in splits if len(fold.train.edges) and len(fold.test_edges)]
    if not usable:
        return ["Too few edges are known to hold any out."]

    refit = clone(learner).set_params(b=learner.b_, progress=False)
    learned = []
    with progress_bar(learner.progress, len(usable), "Holding out nodes", "fold") as report:
        for fold in usable:
            learned.append(refit.fit(table, fold.train).predict_network(table))
            report(len(learned))
    networks = {"learned metric": learned}
    for name, standardize in {"Euclidean": False, "Euclidean, standardised": True}.items():
        predictor = euclidean_predictor(
            table,
            learner.structure,
            learner.b_,
            standardize=standardize,
            column_types=learner.column_types,
        )
        networks[name] = [predictor.network()] * len(usable)

    hidden = [resolve_known(KnownPairs(fold.test_edges), known.space).edges for fold in usable]
    recalls = {}
    for name, per_fold in networks.items():
        hits = [
            network.adjacency[tuple(edges.T)]
            for network, edges in zip(per_fold, hidden, strict=True)
        ]
        recalls[name] = np.concatenate(hits).mean()
    recalls["random pairs"] = np.mean([len(own.edges) for own in learned]) / count_pairs(len(table))

    lines = [f"Held-out recall, over {len(usable)} folds of the nodes:"]
    lines += [f"  {recall:.3f}  {name}" for name, recall in recalls.items()]
    if recalls["learned metric"] < max(recalls.values()):
        advice = "" if learner.diagonal else " --diagonal needs fewer known edges."
        lines.append(
            f"Learning did not pay here.{advice} `netinfer complete` also suits networks with "
            "hubs, or in which unlike nodes link."
        )
    return lines


def _heaviest_attributes(learner: StructuredMetricLearner) -> list[str]:
    shares = [
        (learner.feature_importances_[column.features].sum(), column.name)
        for column in learner.columns_
        if column.kind != "ignored"
    ]
    shares.sort(key=lambda entry: -entry[0])
    return [f"  {share:5.0%}  {name}" for share, name in shares[:_MOST_ATTRIBUTES]]
