"""`netinfer compare`: score every kernel and baseline against a known network."""

import sys

import click

from netinfer.cli import options
from netinfer.cli.job import Job


@click.command()
@options.nodes()
@options.reference(required=True)
@click.option(
    "--kernels",
    "node_kernels",
    multiple=True,
    metavar="A,B",
    help="Node kernels to try beside the baselines.  [default: auto and the paper's eight]",
)
@options.edge_count(
    "all", help="Pairs that each method ranks.  [default: all, where that is quick]"
)
@click.option(
    "--score",
    type=click.Choice(["auc", "average_precision", "precision"], case_sensitive=False),
    default="auc",
    show_default=True,
    help="The score in the summary and the picture. The table holds all three.",
)
@options.output("Write the table to a .csv, .tsv or .xlsx file.  [default: standard output]")
@options.plot
@options.jobs
@options.seed
@options.pass_job
def compare(
    job: Job, node_kernels: tuple[str, ...], n_edges: int | str | None, score: str, seed: int
) -> None:
    """Find the attribute and kernel that best recover a known network.

    Tries each node kernel and baseline on each column of NODES, and on all of them together.
    """
    from netinfer.core.pair_space import PairSpace
    from netinfer.evaluation.comparison import compare_kernels
    from netinfer.evaluation.table import summarize
    from netinfer.io.comparison_writer import check_comparison_path, write_comparison
    from netinfer.plotting import plot_comparison, save_figure
    from netinfer.tables import encode_table

    if job.output is not None:
        check_comparison_path(job.output)
    table = job.read_nodes()
    reference = job.read_reference(PairSpace(table.index.to_numpy()))
    assert reference is not None
    job.say(*reference.describe())
    job.say_columns(encode_table(table, standardize=True, column_types=job.column_types).columns)
    comparison = compare_kernels(
        table,
        reference,
        node_kernels=[options.keyword(name) for name in options.split_names(*node_kernels)] or None,
        n_edges=n_edges,
        column_types=job.column_types,
        n_jobs=job.n_jobs,
        progress=job.progress,
        random_state=seed,
    )
    if job.output is not None:
        write_comparison(comparison, job.output)
    if job.plot is not None:
        save_figure(plot_comparison(comparison, score), job.plot)
    if job.output is None:
        write_comparison(comparison, sys.stdout)
        sys.stdout.flush()
    job.say("", *summarize(comparison, score))  # Last, so that it stays on the screen.
    job.say(
        *(f"{verb} {path}." for verb, path in [("Wrote", job.output), ("Drew", job.plot)] if path)
    )
