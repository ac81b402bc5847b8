"""`netinfer infer`: rank edges by HSIC."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from netinfer.cli import options
from netinfer.cli.job import Job

if TYPE_CHECKING:
    from netinfer.core.known import KnownRows
    from netinfer.nethsic.estimator import NetHSIC

_SEARCHES = {
    "forward": "forward selection",
    "backward": "backward elimination",
    "stepwise": "stepwise selection",
    "swap": "forward selection and exchanges",
    "anneal": "simulated annealing",
}


def _parameters(*declarations: str, metavar: str = "NAME=VALUE", help: str) -> options.Decorator:
    def parse(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> Any:
        return {name: _value(text) for name, text in options.assignments(values, metavar).items()}

    return click.option(
        *declarations, metavar=metavar, multiple=True, callback=parse, help=f"{help} Repeatable."
    )


def _value(text: str) -> Any:
    readers: tuple[Callable[[str], Any], ...] = (int, float, click.BOOL)
    for read in readers:
        with suppress(ValueError, click.BadParameter):
            return read(text)
    raise click.BadParameter(f"{text!r} is not a number, 'true' or 'false'.")


def _choices(
    ctx: click.Context, param: click.Parameter, choices: tuple[str, ...]
) -> dict[tuple[str, ...], str]:
    """The choice for each group of columns. The empty group stands for all the others."""
    overall = [options.keyword(choice) for choice in choices if "=" not in choice]
    if len(overall) > 1:
        raise click.BadParameter("Only one choice can go without COLUMNS=.")
    named = options.assignments(tuple(each for each in choices if "=" in each), "COLUMNS=NAME")
    groups = {options.split_names(group): options.keyword(name) for group, name in named.items()}
    return groups | {(): overall[0]} if overall else groups


@click.command()
@options.nodes()
@click.option(
    "--kernel",
    "node_kernel",
    type=options.keyword,
    metavar="NAME",
    default="auto",
    show_default=True,
    help="Node kernel. auto joins nodes that are alike and large or, in a wide table, whose "
    "profiles go together. The others are laplacian, random_walk, common_neighbors, degree, "
    "degree_delta, closeness, betweenness, shortest_path, p_step, regularized_laplacian, diffusion "
    "and inverse_cosine.",
)
@click.option(
    "--role",
    "column_roles",
    metavar="[COLUMNS=]ROLE",
    multiple=True,
    callback=_choices,
    help="What some columns, or all, say of an edge under auto: likeness, contrast, size or "
    "profile. Repeatable.  [default: as the summary says]",
)
@_parameters(
    "--kernel-param",
    "node_kernel_params",
    help="a or p for p_step; sigma for regularized_laplacian or diffusion.",
)
@options.edge_count(
    "all",
    "significance",
    help="How many edges: a count, every pair, or as many as a test supports.  [default: twice the "
    "number of nodes]",
)
@click.option(
    "--min-gain",
    type=float,
    metavar="SCORE",
    help="Stop before the first edge that gains less than this.",
)
@click.option(
    "--alpha",
    type=click.FloatRange(1e-4, 1, max_open=True),
    metavar="LEVEL",
    help="Level of the test for --edges significance.  [default: 0.05]",
)
@click.option(
    "--search",
    type=click.Choice(list(_SEARCHES), case_sensitive=False),
    default="forward",
    show_default=True,
    help="How to search for the network.",
)
@_parameters("--search-param", "search_params", help="n_steps or n_restarts for anneal.")
@click.option(
    "--attribute-kernel",
    metavar="[COLUMNS=]NAME",
    multiple=True,
    callback=_choices,
    help="Kernel for some columns, or for all the others: linear, rbf or another of "
    "scikit-learn's, delta (equal or not), spectrum (sequences), words (lists of words or tags), "
    "lagged (time series) or precomputed. Repeatable.  [default: linear]",
)
@_parameters(
    "--attribute-param",
    "attribute_kernel_params",
    metavar="[COLUMN:]NAME=VALUE",
    help="A parameter of the attribute kernels, such as gamma=0.5, or of one column's.",
)
@click.option(
    "--standardize/--no-standardize", default=True, help="Use z-scores of numbers.  [default: on]"
)
@click.option(
    "--hubs",
    type=click.Choice(["auto", "high", "low"], case_sensitive=False),
    default="auto",
    show_default=True,
    help="Whether high or low values make the hubs, under the auto and degree kernels.",
)
@click.option(
    "--max-degree",
    metavar="N|COLUMN",
    help="Most edges that a node may have, or the column that holds each node's limit.",
)
@options.known("Edges to keep. Pairs of weight 0 are ruled out.")
@options.groups
@options.reference()
@options.network_output
@options.jobs
@options.seed
@options.pass_job
def infer(
    job: Job,
    attribute_kernel: dict[tuple[str, ...], str],
    attribute_kernel_params: dict[str, Any],
    column_roles: dict[tuple[str, ...], str],
    groups: str | None,
    max_degree: str | None,
    alpha: float | None,
    seed: int,
    **parameters: Any,
) -> None:
    """Infer a ranked network from a table of attributes.

    NODES is a CSV, TSV or .xlsx file with one row per node, or - for standard input. Any
    workbook may be given as FILE.xlsx:SHEET. Edges are chosen so that the network depends on the
    attributes as much as it can, by HSIC.
    """
    if alpha is not None:
        if parameters["n_edges"] != "significance":
            raise click.UsageError("--alpha applies only with --edges significance.")
        parameters["alpha"] = alpha

    from netinfer.core.pair_space import PairSpace
    from netinfer.nethsic.estimator import NetHSIC

    attribute_kernel.setdefault((), "linear")
    if job.columns:
        job.columns += tuple(name for group in attribute_kernel for name in group)
    texts = dict.fromkeys(_text_columns(attribute_kernel, job.columns), "category")
    job.column_types = texts | job.column_types
    table, membership, [limits] = job.read_side(groups, max_degree)
    space, names = PairSpace(table.index.to_numpy()).within(membership), list(table.columns)
    known = job.read_known(space)
    reference = job.read_reference(space, known)
    kernels = _attribute_kernels(attribute_kernel, names)
    model = NetHSIC(
        attribute_kernel=kernels,
        attribute_kernel_params=_keyed_by_kernel(attribute_kernel_params, kernels, names),
        column_roles=_roles(column_roles, names),
        max_degree=limits,
        column_types=job.column_types,
        n_jobs=job.n_jobs,
        progress=job.progress,
        random_state=seed,
        **parameters,
    ).fit(table, known, groups=membership)
    job.say_columns(model.columns_)
    job.say(*_settings(model, known), *model.summary())
    job.emit(
        model.network_ if known is None else known.marked(model.network_),
        attributes=None if kernels == "precomputed" else table,
        reference=reference,
        hsic_path=model.hsic_path_,
    )


def _text_columns(choices: dict[tuple[str, ...], str], listed: tuple[str, ...]) -> list[str]:
    """The columns that a kernel takes as text, even where `19 811` could be a number."""
    from netinfer.nethsic.attribute_kernels import TEXT_KERNELS

    named = {name.casefold() for group in choices for name in group}
    others = tuple(name for name in listed if name.casefold() not in named)
    groups = (group or others for group, kernel in choices.items() if kernel in TEXT_KERNELS)
    return [name for group in groups for name in group]


def _attribute_kernels(choices: dict[tuple[str, ...], str], names: Sequence[str]) -> Any:
    """One kernel for the whole table, or a kernel for each group of its columns."""
    from netinfer.io.table_reader import match_names

    kernels = {
        tuple(names[at] for at in match_names(names, group)): kernel
        for group, kernel in choices.items()
        if group
    }
    if not kernels:
        return choices[()]
    taken = {name for group in kernels for name in group}
    others = tuple(name for name in names if name not in taken)
    return kernels | {others: choices[()]} if others else kernels


def _roles(choices: dict[tuple[str, ...], str], names: Sequence[str]) -> Any:
    """One role for the whole table, or a role for some of its columns."""
    from netinfer.io.table_reader import match_names

    if () in choices:
        if len(choices) > 1:
            raise click.UsageError("A --role without COLUMNS= is for all, so give no other.")
        return choices[()]
    return {names[at]: role for group, role in choices.items() for at in match_names(names, group)}


def _keyed_by_kernel(settings: dict[str, Any], kernels: Any, names: Sequence[str]) -> Any:
    """Give each COLUMN:NAME to the kernel that has that column."""
    from netinfer.io.table_reader import match_names

    parameters: dict[Any, Any] = {}
    for key, value in settings.items():
        column, _, name = key.rpartition(":")
        if not column:
            parameters[name] = value
            continue
        if isinstance(kernels, str):
            raise click.UsageError(
                f"{key} needs a kernel of that column's own: add --attribute-kernel {column}=NAME."
            )
        column = names[match_names(names, [column])[0]]
        for group in kernels:
            if column in group:
                parameters.setdefault(group, {})[name] = value
    return parameters


def _settings(model: NetHSIC, known: KnownRows | None) -> list[str]:
    """What was asked for, and what came of it."""
    import numpy as np

    from netinfer.core.errors import list_some

    network, kernels = model.network_, model.attribute_kernel
    if isinstance(kernels, dict):
        kernels = "; ".join(f"{name} on {list_some(group)}" for group, name in kernels.items())
    lines = [f"Node kernel: {model.node_kernel}. Attribute kernel: {kernels}."]
    if known is not None:
        lines.append(
            f"Known edges, which come first: {len(known.edges):,}. Pairs ruled out: "
            f"{known.n_non_edges:,}."
        )
    n_inferred = len(network.edges) - (len(known.edges) if known else 0)
    search = _SEARCHES[model.search]
    if n_inferred and model.n_edges == "all":
        peak = int(np.argmax(model.hsic_path_))
        lines.append(
            f"Pairs ranked by {search}: {n_inferred:,}. HSIC is highest, at "
            f"{model.hsic_path_[peak]:.4g}, after {peak + 1:,}."
        )
    elif n_inferred:
        lines.append(f"Edges inferred by {search}: {n_inferred:,}. HSIC {model.hsic_:.4g}.")
    elif model.min_gain is not None:
        lines.append("No edges were inferred: the first would gain less than --min-gain.")
    elif model.n_edges == "all" or (known is None and model.n_edges is None):
        lines.append("No edges were inferred: --groups, --max-degree or --known leave no pair.")
    elif model.n_edges != "significance":
        lines.append(
            "No edges were inferred: --edges counts the known ones, and leaves no room. Pass more "
            f"than {len(network.edges):,}."
        )
    degrees = network.degrees
    if model.max_degree is not None:
        n_full = np.count_nonzero(degrees >= np.asarray(model.max_degree))
        lines.append(f"Nodes that reached --max-degree: {n_full:,} of {len(degrees):,}.")
    if degrees.any() and not degrees.all():
        lines.append(f"Nodes without an edge: {np.sum(degrees == 0):,} of {len(degrees):,}.")
    return lines
