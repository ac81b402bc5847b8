"""`netinfer evaluate`: score a ranking that is in a file."""

from dataclasses import replace

import click

from netinfer.cli import options
from netinfer.cli.job import Job

_MEASURES = ("auc", "average_precision", "precision", "recall", "pvalue")


@click.command()
@click.argument("ranking", type=options.NETWORK_FILE)
@options.reference(required=True)
@click.option(
    "--nodes",
    "node_file",
    type=options.INPUT_FILE,
    metavar="NODES",
    help="The table of nodes, so that pairs of nodes that neither file names are scored too.",
)
@options.known("Pairs that the method was given, which are not scored.")
@options.directed
@options.groups
@click.option(
    "--shuffle",
    type=click.Choice(["nodes", "pairs"], case_sensitive=False),
    default="nodes",
    show_default=True,
    help="What the p-value shuffles. pairs is the NETHSIC paper's test, and is too lenient.",
)
@options.id_column
@options.text_format
@options.plot
@options.seed
@options.pass_job
def evaluate(
    job: Job,
    ranking: str,
    node_file: str | None,
    directed: bool,
    groups: str | None,
    shuffle: str,
    seed: int,
) -> None:
    """Score a ranking of edges against a reference network.

    RANKING is ordered by its rank column, else by falling weight or score, else as it stands.
    Pairs that it leaves out tie for last place, and edges whose status is "known" are not scored.
    The scores go to standard output as CSV.
    """
    import numpy as np

    from netinfer.core.known import KnownRows
    from netinfer.evaluation import scores
    from netinfer.evaluation.ranking import join_ranking
    from netinfer.evaluation.reference import join_reference

    assert job.reference is not None
    labels = membership = None
    if node_file is None:
        options.refuse_table_options()
    elif groups is not None:
        job.nodes, job.columns = node_file, (groups,)
        table, membership, _ = job.read_side(groups)
        labels = table.index.to_numpy()
    else:
        labels = job.read_labels(node_file)
    ranked = job.read_ranking(ranking, labels)
    true = job.read_edge_table(job.reference, ranked.nodes if labels is None else labels)
    network, notes = join_ranking(ranked, true, labels, directed=directed)
    job.say_about(ranking, notes)
    space = network.space.within(membership)
    known = job.read_known(space) or KnownRows.of(space)
    if network.is_known is not None:
        given = network.edges[network.is_known & space.allows(*network.edges.T)]
        note = f"Edges whose status is 'known', not scored: {len(given):,}."
        if job.known is None:
            note += " To leave out all the pairs that the method was given, pass --known."
        job.say_about(ranking, [note])
        known = replace(known, edges=space.unique(np.vstack([known.edges, given])))
    reference = join_reference(true, space, exclude=known)
    result = scores.evaluate(network, reference, shuffle=shuffle, random_state=seed)
    job.say(*result.summary())
    job.draw(network, reference=reference)
    click.echo(",".join(_MEASURES))
    click.echo(",".join(str(float(getattr(result, name))) for name in _MEASURES))
