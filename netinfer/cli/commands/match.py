"""`netinfer match`: an exact b-matching of points, or of weighted edges."""

from __future__ import annotations

import re
import warnings
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from netinfer.cli import options
from netinfer.cli.inputs import Side
from netinfer.cli.job import Job

if TYPE_CHECKING:
    from netinfer.core.edge_table import EdgeTable
    from netinfer.core.pair_space import PairSpace
    from netinfer.matching import Matching
    from netinfer.matching.features import Features

# Each option, and those beside which it means nothing.
_CONFLICTS = {
    "weights": ("metric", "standardize", "caliper"),
    "to": ("directed", "min_degree"),
    "capacity": ("directed", "min_degree"),
    "min_load": ("directed", "min_degree"),
}
_EARTH_RADIUS_KM = 6371.0088  # The mean radius.
_LONGITUDE = re.compile(r"longitude|(?<![a-z])(lon|long|lng)(?![a-z])|^x$", re.IGNORECASE)


def _check_usage(job: Job) -> None:
    if job.nodes is None and not options.given("weights"):
        raise click.UsageError("Give a table of NODES, or --weights EDGES.")
    for name, others in _CONFLICTS.items():
        if (flags := options.given(name)) and (useless := options.given(*others)):
            raise click.UsageError(f"{useless[0]} has no use with {flags[0]}.")
    options.at_most_one("b", "degrees_like", "power_law")
    if job.nodes is None:
        options.refuse_table_options("to")
    if (flags := options.given("capacity", "min_load")) and not options.given("to", "weights"):
        raise click.UsageError(f"{flags[0]} needs a second side: pass --to.")


def _read_weights(
    job: Job, path: str, sides: list[Side], *, has_loads: bool, directed: bool
) -> tuple[EdgeTable, PairSpace]:
    import numpy as np

    from netinfer.matching.forms import nodes_for

    labels = [side.table.index.to_numpy() for side in sides if side.table is not None]
    job.two_mode |= has_loads or len(labels) == 2
    table = job.read_edge_table(path, np.concatenate(labels) if labels else None)
    table, nodes = nodes_for(table, labels, has_sides=job.two_mode, directed=directed)
    if sides[0].groups is not None:
        nodes = nodes.within(np.concatenate([side.groups for side in sides[: len(labels)]]))
    job.say_about(path, table.join(nodes, path).describe())
    if table.required_weights is None:
        job.say_about(path, ["There are no weights, so every edge weighs 1."])
    return table, nodes


def _in_radians(job: Job, points: Features) -> tuple[Features, float]:
    """Places as the library's haversine takes them, and the radius to scale its angles by."""
    import numpy as np

    from netinfer.core.errors import list_some

    used = [column for column in points.columns if column.kind != "ignored"]
    if [column.kind for column in used] != ["number", "number"]:
        raise ValueError("--metric haversine needs two numbers: pass --columns LATITUDE,LONGITUDE.")
    latitude, longitude = (str(column.name) for column in used)
    if _LONGITUDE.search(latitude) and not _LONGITUDE.search(longitude):
        raise ValueError(
            f"--metric haversine needs the latitude first: pass --columns {longitude},{latitude}."
        )
    sizes = np.abs(points.values)
    if (is_wrong := (sizes > [90, 360]).any(axis=1)).any():
        raise ValueError(
            f"--metric haversine needs latitudes in {latitude!r} and longitudes in {longitude!r}, "
            f"in degrees. These nodes are out of range: {list_some(points.labels[is_wrong])}."
        )
    if (sizes <= [np.pi / 2, 2 * np.pi]).all():
        warnings.warn(
            "Every coordinate could be in radians, and is read so. Distances are then angles. If "
            "these are degrees, multiply them by π / 180.",
            stacklevel=1,
        )
        return points, 1
    job.say(f"Latitude is {latitude!r} and longitude is {longitude!r}, in degrees.")
    return replace(points, values=np.radians(points.values)), _EARTH_RADIUS_KM


def _summary(matching: Matching, aim: str, unit: float, partial: bool) -> list[str]:
    from netinfer.core.errors import list_some

    weight, short, n_first = matching.weight * unit, matching.short_nodes, matching.space.n_first
    total = f"{weight:,}" if isinstance(weight, int) else f"{weight:,.12g}"
    lines = [f"{len(matching.edges):,} edges among {len(matching.nodes):,} nodes. {aim}: {total}."]
    if short:
        verb = "is" if len(short) == 1 else "are each"
        lines.append(f"The degrees have an odd sum, so {list_some(short)} {verb} one edge short.")
    if partial and len(alone := matching.nodes[:n_first][matching.degrees[:n_first] == 0]):
        lines.append(f"No matching has more edges. Left without any: {list_some(alone)}.")
    return lines


@click.command()
@options.nodes(required=False)
@click.option(
    "-b",
    metavar="B|COLUMN",
    help="Edges per node: one number, or a column of NODES.  [default: 1 across two sides]",
)
@options.degree_distribution
@click.option(
    "--min-degree", metavar="N|COLUMN", help="Let each node have from this many edges up to B."
)
@click.option(
    "--to",
    type=options.INPUT_FILE,
    metavar="OTHER_NODES",
    help="Give each of NODES its B partners among these, which have the same columns.",
)
@click.option(
    "--capacity", metavar="N|COLUMN", help="Most edges for each of OTHER_NODES.  [default: 1]"
)
@click.option(
    "--min-load", metavar="N|COLUMN", help="Fewest edges for each of OTHER_NODES.  [default: 0]"
)
@click.option(
    "--metric",
    metavar="NAME",
    type=options.keyword,
    default="sqeuclidean",
    show_default=True,
    help="Distance between rows: euclidean, cosine, cityblock or another of SciPy's; or haversine, "
    "for kilometres from latitude and longitude in degrees.",
)
@click.option(
    "--standardize/--no-standardize",
    default=None,
    help="Give numbers the same scale, or use them as given. Required if one column dominates.",
)
@click.option(
    "--caliper",
    type=click.FloatRange(0),
    metavar="D",
    help="Forbid pairs farther apart, under --metric.",
)
@click.option(
    "--partial", is_flag=True, help="If not all can have B edges, take the most possible."
)
@options.groups
@options.directed
@click.option(
    "--weights",
    type=options.NETWORK_FILE,
    metavar="EDGES",
    help="Choose among these weighted edges, for the most weight, or the least distance or cost.",
)
@click.option("--minimize", is_flag=True, help="With --weights, seek the least weight.")
@click.option(
    "--method",
    type=click.Choice(["direct", "reduction"], case_sensitive=False),
    default="direct",
    show_default=True,
    help="Search the graph itself, or a 1-matching on its gadget, which is slower.",
)
@click.option("--verify", is_flag=True, help="Check the proof of optimality against every pair.")
@options.known("Edges to force. Pairs of weight 0 are ruled out.")
@options.reference()
@options.network_output
@options.jobs
@options.pass_job
def match(
    job: Job,
    b: str | None,
    degrees_like: str | None,
    power_law: float | None,
    min_degree: str | None,
    to: str | None,
    capacity: str | None,
    min_load: str | None,
    metric: str,
    standardize: bool | None,
    caliper: float | None,
    partial: bool,
    groups: str | None,
    directed: bool,
    weights: str | None,
    minimize: bool,
    method: str,
    verify: bool,
) -> None:
    """Find the best network in which every node has B edges.

    The rows of NODES are points, and the network has the least total distance over all pairs, or
    with --to over all pairs across the two tables. With --weights it has the most weight among the
    listed edges; tables are then optional, and supply only labels, degrees and groups.
    """
    _check_usage(job)

    from netinfer.core.network import Network
    from netinfer.matching.degrees import read_degrees, read_loads
    from netinfer.matching.features import read_features
    from netinfer.matching.graphs import match_weights
    from netinfer.matching.metrics import check_metric
    from netinfer.matching.points import match_table
    from netinfer.matching.vertices import Vertices
    from netinfer.matching.weights import Reading

    distance = check_metric(metric)
    unit: float = 1
    other_job = job.for_table(to, side=1)
    first = job.read_side(groups, b or "1", min_degree)
    second = other_job.read_side(groups, capacity or "1", min_load or "0")
    sides = [first] if to is None else [first, second]
    tables = [side.table for side in sides]
    if weights is None:
        grouping = first.groups if to is None or groups is None else (first.groups, second.groups)
        points = read_features(
            tables, grouping, metric=distance, directed=directed, column_types=job.column_types
        )
        job.say_columns(points.columns)
        if distance == "haversine":
            points, unit = _in_radians(job, points)
        vertices = points.vertices
    else:
        has_loads = capacity is not None or min_load is not None
        edges, nodes = _read_weights(job, weights, sides, has_loads=has_loads, directed=directed)
        vertices = Vertices.of(nodes)
    nodes = vertices.nodes
    if distribution := job.read_distribution(degrees_like, power_law):
        degrees = read_degrees(nodes, distribution, first.counts[1], partial)
    elif nodes.n_first is not None and min_degree is None:
        degrees = read_loads(nodes, first.counts[0], second.counts[0], second.counts[1], partial)
    elif b is None:
        raise click.UsageError("Missing option '-b'.", click.get_current_context())
    else:
        degrees = read_degrees(nodes, first.counts[0], first.counts[1], partial)
    known = job.read_known(nodes)
    reference = job.read_reference(nodes, known)

    if weights is None:
        aim = f"Least total {distance} distance{' in km' * (unit != 1)}"
        matching = match_table(
            points,
            degrees,
            metric=distance,
            standardize=standardize,
            caliper=caliper and caliper / unit,
            known=known,
            n_jobs=job.n_jobs,
            progress=job.progress,
            method=method,
        )
    else:
        minimize |= edges.are_distances
        aim = "Least total weight" if minimize else "Most total weight"
        reading = Reading(1 if minimize else -1, min_degree is None, nodes.n_first is not None)
        matching = match_weights(edges, vertices, degrees, reading, known, method, job.progress)
    job.say(*_summary(matching, aim, unit, partial))
    if distribution:
        job.say("The nodes with the best pairs got the highest degrees. It is optimal for those.")
    if verify and matching.verify():
        job.say("The proof of optimality holds for every pair.")
    attributes = first.table if nodes.n_first is None else None if to is None else tables
    network = Network(matching.edges, unit * matching.scores, matching.space)
    job.emit(network, attributes=attributes, reference=reference)
