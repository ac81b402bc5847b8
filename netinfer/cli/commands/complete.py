"""`netinfer complete`: predict the rest of a partly known network."""

import click

from netinfer.cli import options
from netinfer.cli.job import Job
from netinfer.cli.partial_networks import known_option, predicted_only_option, read_known


@click.command()
@options.nodes()
@known_option
@click.option(
    "--surveyed", is_flag=True, help="No edge is missing among the nodes that EDGES names."
)
@click.option(
    "--missing",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    metavar="SHARE",
    help="Share of their edges that is missing.  [default: 0.1]",
)
@click.option(
    "--new-nodes/--no-new-nodes",
    default=None,
    help="Whether a node that EDGES never names is new, or else probably isolated.  [default: "
    "new if missing edges explain such nodes; else you are asked]",
)
@click.option(
    "-b",
    "--degrees",
    metavar="B|COLUMN",
    help="Final degree of every node, or the column of NODES that holds each one's.",
)
@click.option(
    "--degrees-like",
    type=options.INPUT_FILE,
    metavar="EDGES",
    help="Take the degree distribution of this network.",
)
@click.option(
    "--power-law",
    type=click.FloatRange(0),
    metavar="EXPONENT",
    help="Give the degrees this power law.",
)
@predicted_only_option
@click.option(
    "--keep",
    type=click.IntRange(min=1),
    metavar="M",
    help="Filter instead: write the M most credible known edges.",
)
@options.reference()
@options.network_output
@options.jobs
@options.seed
@options.pass_job
def complete(
    job: Job,
    surveyed: bool,
    missing: float | None,
    new_nodes: bool | None,
    degrees: str | None,
    degrees_like: str | None,
    power_law: float | None,
    predicted_only: bool,
    keep: int | None,
    seed: int,
) -> None:
    """Predict the rest of a partly known network.

    Writes the known edges, with score 1, then the predicted ones with their probabilities. Nodes
    that have no known edge get edges too.
    """
    _at_most_one(surveyed=surveyed or None, missing=missing)
    _at_most_one(degrees=degrees, degrees_like=degrees_like, power_law=power_law, keep=keep)
    _at_most_one(predicted_only=predicted_only or None, keep=keep)

    from netinfer.completion import NetworkCompleter
    from netinfer.core.network import Network
    from netinfer.core.pair_space import PairSpace
    from netinfer.decoding.distribution import DegreeDistribution

    table, [wanted] = job.read_nodes_and_counts(degrees)
    labels = table.index.to_numpy()
    known = read_known(job, PairSpace(labels), surveyed=surveyed)
    if surveyed and new_nodes is False:
        known = known.covering(surveyed=True)
    # A filter chooses among the known edges, so those are what the reference must judge.
    unscored = known if keep is None else None
    reference = job.read_reference(known.space, unscored)
    model = NetworkCompleter(
        new_nodes=new_nodes,
        column_types=job.column_types,
        n_jobs=job.n_jobs,
        progress=job.progress,
        random_state=seed,
    )
    if missing is not None:
        model.missing = missing
    if degrees is not None:
        model.degrees = wanted
    elif degrees_like is not None:
        example = job.read_edge_table(degrees_like)
        join = example.join(PairSpace(example.nodes), degrees_like)
        job.say_about(degrees_like, join.describe())
        model.degrees = DegreeDistribution.from_network(join.network())
    elif power_law is not None:
        model.degrees = DegreeDistribution.power_law(power_law)
    model.fit(table, known)

    job.say_columns(model.columns_)
    job.say(*model.summary(decoding=keep is None))
    result = model.predicted_ if predicted_only else model.network_
    if keep is not None:
        kept = result.edges[: min(keep, len(result.edges) - len(model.predicted_.edges))]
        result = Network(kept, model.score_pairs(kept), labels)
        job.say(f"Kept only the {len(kept):,} most credible of the known edges.")
    job.emit(result, attributes=table, reference=reference)


def _at_most_one(**values: object) -> None:
    given = [f"--{name.replace('_', '-')}" for name, value in values.items() if value is not None]
    if len(given) > 1:
        raise click.UsageError(f"{given[0]} and {given[1]} cannot be used together.")
