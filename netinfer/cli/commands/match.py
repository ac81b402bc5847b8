"""`netinfer match`: an exact b-matching of points, or of weighted edges."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from netinfer.cli import options
from netinfer.cli.job import Job

if TYPE_CHECKING:
    from netinfer.core.types import Labels
    from netinfer.matching import Matching
    from netinfer.matching.weights import Weights


def _count(text: str | None) -> int | None:
    """A degree, when there is no table whose column it could name."""
    if text is not None and not text.strip().isdecimal():
        raise ValueError(f"The degree {text!r} is not a whole number, and there is no NODES.")
    return None if text is None else int(text)


def _read_weights(
    job: Job, path: str, labels: Labels | None, sign: int, *, may_shift: bool
) -> Weights:
    import numpy as np

    from netinfer.core.pair_space import PairSpace
    from netinfer.matching.problem import EXACT_LIMIT
    from netinfer.matching.weights import read_edges

    table = job.read_edge_table(path, labels)
    labels = table.nodes if labels is None else labels
    join = table.join(PairSpace(labels), path)
    job.say_about(path, join.describe())
    if (given := table.required_weights) is None:
        job.say_about(path, ["There are no weights, so every edge weighs 1."])
    weights: Any = np.ones(len(join.lines)) if given is None else given[join.lines]
    if ((weights == np.rint(weights)) & (np.abs(weights) < EXACT_LIMIT)).all():
        weights = weights.astype(np.int64)
    return read_edges(labels, join.pairs, weights, sign, may_shift=may_shift)


def _summary(matching: Matching, aim: str) -> list[str]:
    total = (
        f"{matching.weight:,}" if isinstance(matching.weight, int) else f"{matching.weight:,.12g}"
    )
    lines = [f"{len(matching.edges):,} edges among {len(matching.nodes):,} nodes. {aim}: {total}."]
    if matching.short_node is not None:
        lines.append(f"The degrees have an odd sum, so {matching.short_node!r} is one edge short.")
    return lines


@click.command()
@options.nodes(required=False)
@click.option(
    "-b",
    metavar="B|COLUMN",
    required=True,
    help="Edges per node: one number, or a column of NODES.",
)
@click.option(
    "--min-degree",
    metavar="N|COLUMN",
    help="Let each node have from this many edges up to B.",
)
@click.option(
    "--metric",
    metavar="NAME",
    type=options.keyword,
    default="sqeuclidean",
    show_default=True,
    help="Distance between rows: euclidean, cosine, cityblock or another of SciPy's. seuclidean "
    "gives every column the same scale.",
)
@click.option(
    "--weights",
    type=options.INPUT_FILE,
    metavar="EDGES",
    help="Choose among these weighted edges, for the most weight.",
)
@click.option("--minimize", is_flag=True, help="With --weights, seek the least weight.")
@click.option("--verify", is_flag=True, help="Check the proof of optimality against every pair.")
@options.known("Edges to force. Pairs of weight 0 are ruled out.")
@options.reference()
@options.network_output
@options.jobs
@options.pass_job
def match(
    job: Job,
    b: str,
    min_degree: str | None,
    metric: str,
    weights: str | None,
    minimize: bool,
    verify: bool,
) -> None:
    """Find the best network in which every node has B edges.

    The rows of NODES are points, used as given, and the network has the least total distance over
    all pairs. With --weights it has the most weight among the listed edges; NODES is then optional,
    and supplies only labels and degrees.
    """
    context = click.get_current_context()
    if job.nodes is None and weights is None:
        raise click.UsageError("Give a table of NODES, or --weights EDGES.", context)
    if weights is not None and context.get_parameter_source("metric") != ParameterSource.DEFAULT:
        raise click.UsageError("--metric is for points, and has no use with --weights.", context)

    from netinfer.core.pair_space import PairSpace
    from netinfer.matching.graphs import match_weights
    from netinfer.matching.metrics import check_metric
    from netinfer.matching.points import match_table, read_points

    distance = check_metric(metric)
    if job.nodes is None:
        table, counts = None, [_count(b), _count(min_degree)]
    else:
        table, counts = job.read_nodes_and_counts(b, min_degree)
    degrees: dict[str, Any] = {"b": counts[0], "min_degree": counts[1]}
    labels = None if table is None else table.index.to_numpy()
    if weights is not None:
        sign = 1 if minimize else -1
        graph = _read_weights(job, weights, labels, sign, may_shift=min_degree is None)
        labels = graph[0]
    assert labels is not None
    known = job.read_known(PairSpace(labels))
    reference = job.read_reference(PairSpace(labels), known)

    if weights is not None:
        matching = match_weights(
            graph, **degrees, known=known, method="direct", progress=job.progress
        )
        aim = "Least total weight" if minimize else "Most total weight"
    else:
        assert table is not None
        points = read_points(table, job.column_types)
        job.say_columns(points.columns)
        matching = match_table(
            points,
            **degrees,
            metric=distance,
            known=known,
            n_jobs=job.n_jobs,
            progress=job.progress,
        )
        aim = f"Least total {distance} distance"
    job.say(*_summary(matching, aim))
    if verify and matching.verify():
        job.say("The proof of optimality holds for every pair.")
    job.emit(matching, attributes=table, reference=reference)
