"""`netinfer learn`: learn a distance from known edges, and predict the rest."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from netinfer.cli import options
from netinfer.cli.job import Job
from netinfer.cli.partial_networks import known_option, predicted_only_option, read_known

if TYPE_CHECKING:
    from netinfer.core.known import KnownRows
    from netinfer.core.pair_space import PairSpace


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
    "-b", metavar="B|COLUMN", help="Edges per node, or the column of them.  [default: estimated]"
)
@options.directed
@click.option(
    "--solver",
    type=click.Choice(["subgradient", "extragradient", "subnetworks", "iid"], case_sensitive=False),
    default="subgradient",
    show_default=True,
    help="How to learn.",
)
@click.option(
    "--structure",
    type=options.keyword,
    metavar="NAME",
    default="b_matching",
    show_default=True,
    help="How to turn distances into edges: b_matching, knn, top_k, tree or cliques.",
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
    b: str | None,
    folds: int,
    all_pairs: bool,
    predicted_only: bool,
    seed: int,
    **parameters: Any,
) -> None:
    """Learn a distance from known edges, and predict the rest.

    The result holds the known edges and the predicted ones, closest first. The summary compares
    the recall of held-out edges with the Euclidean distance's, and names the attributes that
    weigh most.
    """
    from netinfer.core.pair_space import PairSpace
    from netinfer.evaluation.recall import held_out_recall
    from netinfer.metric import StructuredMetricLearner

    if folds == 1:
        raise ValueError("--folds must be at least 2, or 0 to skip the held-out recall.")
    table, _, [degrees] = job.read_side(None, b)
    space = PairSpace(table.index.to_numpy(), parameters["directed"])
    known = _read_known(job, space, surveyed)
    reference = job.read_reference(space, known)
    learner = StructuredMetricLearner(
        degrees,
        column_types=job.column_types,
        n_jobs=job.n_jobs,
        progress=job.progress,
        random_state=seed,
        **parameters,
    ).fit(table, known)
    network = (learner.rank_pairs if all_pairs else learner.predict_network)(table, known)
    predicted = known.unknown_part(network)

    job.say_columns(learner.columns_)
    job.say(*learner.summary(), *network.notes)
    if folds and not job.quiet:
        job.say(*held_out_recall(learner, table, known, folds, seed).summary())
    if not all_pairs:
        job.say(f"Edges: {len(known.edges):,} known, {len(predicted.edges):,} predicted.")
        if not len(predicted.edges) and learner.structure not in ("tree", "cliques"):
            job.say("The known pairs leave no room for another edge at this degree.")
    result = predicted if predicted_only else known.marked(network)
    job.emit(result, attributes=table, reference=reference)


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
