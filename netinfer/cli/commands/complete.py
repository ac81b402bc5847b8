"""`netinfer complete`: predict the rest of a partly known network."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from netinfer.cli import options
from netinfer.cli.inputs import Side
from netinfer.cli.job import Job
from netinfer.cli.partial_networks import known_option, predicted_only_option, read_known

if TYPE_CHECKING:
    from netinfer.completion import NetworkCompleter
    from netinfer.core.known import KnownRows
    from netinfer.core.network import Network
    from netinfer.core.pair_space import PairSpace

_MOST_EXPLAINED, _MOST_REASONS = 20, 4
_MOST_RANKED = 2_000_000


@click.command()
@options.nodes(required=False)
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
    help="Whether a node that EDGES never names is new, or else has few edges.  [default: the "
    "second if missing edges explain such nodes; else you are asked]",
)
@options.directed
@options.groups
@click.option(
    "--partners",
    type=options.INPUT_FILE,
    metavar="NODES",
    help="A second side, with columns of its own. Edges join the two sides.",
)
@click.option(
    "--similarities", is_flag=True, help="The tables are square matrices of similarities."
)
@click.option(
    "--pair-attributes",
    type=options.INPUT_FILE,
    metavar="FILE",
    help="A table of a source, a target and further columns.",
)
@options.edge_count(
    "all", least=0, help="How many edges to predict.  [default: as many as are expected]"
)
@click.option(
    "-b",
    "--degrees",
    metavar="B|COLUMN",
    help="Final degree of every node, or the column of NODES that holds each one's.",
)
@options.degree_distribution
@click.option(
    "--structure",
    type=click.Choice(["tree", "cliques"], case_sensitive=False),
    help="Complete to a spanning tree, or to a union of cliques.",
)
@click.option(
    "--apply-to",
    type=options.INPUT_FILE,
    metavar="NODES",
    help="Predict the network of these nodes instead, given any known edges among them.",
)
@click.option("--explain", is_flag=True, help="Say why the best pairs are predicted, and how sure.")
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
    directed: bool,
    groups: str | None,
    partners: str | None,
    similarities: bool,
    pair_attributes: str | None,
    n_edges: int | str | None,
    degrees: str | None,
    degrees_like: str | None,
    power_law: float | None,
    structure: str | None,
    apply_to: str | None,
    explain: bool,
    predicted_only: bool,
    keep: int | None,
    seed: int,
) -> None:
    """Predict the rest of a partly known network.

    Writes the known edges, with score 1, then the predicted ones with their probabilities. Nodes
    that have no known edge get edges too. Without NODES, the known edges alone decide.
    """
    options.at_most_one("surveyed", "missing")
    options.at_most_one("n_edges", "degrees", "degrees_like", "power_law", "structure", "keep")
    options.at_most_one("directed", "partners")
    for other in "predicted_only", "apply_to":
        options.at_most_one(other, "keep")
    for other in "explain", "pair_attributes":
        options.at_most_one(other, "apply_to")
    if partners is not None:
        options.at_most_one("apply_to", "groups")
    if job.nodes is None:
        options.refuse_table_options("partners", "similarities", "apply_to")

    from netinfer.completion import NetworkCompleter
    from netinfer.core.network import Network
    from netinfer.core.surveys import USUAL_MISSING

    sides: list[Side] = []
    column_types: dict[str, str] = {}
    job.two_mode |= partners is not None
    for each in [job] if partners is None else [job, job.split_off_partners(partners)]:
        sides.append(each.read_side(groups, degrees))
        column_types |= each.column_types
    first, second = sides[0].table, None if partners is None else sides[1].table
    space = None if first is None else _space_of(sides, directed)
    known = read_known(job, space, surveyed=surveyed, directed=directed)
    if surveyed and new_nodes is False:
        known = known.covering(surveyed=True)
    space, target = known.space, known
    if apply_to is not None:
        sides[0] = job.for_table(apply_to, side=0).read_side(groups, degrees)
        target = _known_among(_space_of(sides, directed), known)
    # A filter chooses among the known edges, so those are what the reference must judge.
    reference = job.read_reference(target.space, target if keep is None else None)
    pairs = None if pair_attributes is None else job.read_pair_table(pair_attributes, space)

    decoding = {
        "degrees": job.read_distribution(degrees_like, power_law)
        if degrees is None
        else _degrees_of(sides),
        "n_edges": n_edges if keep is None else 0,
        "structure": structure,
    }
    model = NetworkCompleter(
        directed=space.directed,
        attribute_kernel="precomputed" if similarities else None,
        missing=USUAL_MISSING if missing is None else missing,
        new_nodes=new_nodes,
        column_types=column_types,
        n_jobs=job.n_jobs,
        progress=job.progress,
        random_state=seed,
    )
    model.set_params(**(decoding if apply_to is None else {"n_edges": 0}))
    model.fit(first, known, partners=second, pair_attributes=pairs, groups=space.groups)
    if len(model.columns_):
        job.say_columns(model.columns_)
    job.say(*model.summary(decoding=keep is None and apply_to is None))

    result, ranking = model.network_, None
    if apply_to is not None:
        first, model.new_nodes = sides[0].table, new_nodes is not False
        model.set_params(**decoding)
        result = model.predict_network(first, target, partners=second, groups=target.space.groups)
        n_predicted = len(result.edges) - len(target.edges)
        job.say(f"Predicted {n_predicted:,} edges among the nodes of {apply_to}.")
        if len(target.edges):
            job.say(f"Known edges that carry over to them, by label: {len(target.edges):,}.")
    elif keep is not None:
        kept, offsets = result.edges[:keep], [0, space.sides[1].start]
        result = Network(kept, model.score_pairs(kept - offsets), space)
        job.say(f"Kept only the {len(kept):,} most credible of the known edges.")
    elif reference is not None and n_edges != "all":
        ranking = model.rank_pairs(_MOST_RANKED if space.n_pairs > 5 * _MOST_RANKED else None)
    if explain:
        job.say(*_explanations(model, model.predicted_ if keep is None else result))
    result = target.unknown_part(result) if predicted_only else result
    attributes = None if similarities else first if second is None else (first, second)
    job.emit(result, attributes=attributes, reference=reference, ranking=ranking)


def _space_of(sides: list[Side], directed: bool) -> PairSpace:
    import numpy as np

    from netinfer.core.pair_space import PairSpace

    groups = None if sides[0].groups is None else np.concatenate([side.groups for side in sides])
    return PairSpace.of(*(side.table.index for side in sides), directed=directed).within(groups)


def _degrees_of(sides: list[Side]) -> Any:
    """One degree for all, or the degree of each node in turn."""
    import numpy as np

    degrees = [side.counts[0] for side in sides]
    return degrees[0] if isinstance(degrees[0], int) else np.concatenate(degrees)


def _known_among(space: PairSpace, known: KnownRows) -> KnownRows:
    """The known pairs that carry over, by label, to the nodes of `space`."""
    import numpy as np

    first_rows, second_rows = space.find(known.space.labels)
    is_first = np.arange(known.n_nodes) < known.space.sides[0].stop
    return known.moved(space, np.where(is_first, first_rows, second_rows))


def _explanations(model: NetworkCompleter, network: Network) -> list[str]:
    from netinfer.core.errors import quote

    frame = model.explain(network.nodes[network.edges[:_MOST_EXPLAINED]])
    lines = ["The best pairs, with 95% intervals and what most moves their log-odds:"]
    for at, pair in enumerate(frame.index):
        (chance, low, high), terms = frame.iloc[at, :3], frame.iloc[at, 4:]
        chief = terms[terms.abs().nlargest(_MOST_REASONS).index]
        reasons = ", ".join(f"{topic} {term:+.1f}" for topic, term in chief.items())
        ends = (" → " if network.directed else " – ").join(map(quote, pair))
        lines.append(f"  {ends}: {chance:.2f} ({low:.2f} to {high:.2f}); {reasons}")
    return lines
