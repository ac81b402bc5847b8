"""Options that commands share. Their values go to the `Job`, not to the command's function.

@click.command()
@options.nodes()
@options.reference()
@options.network_output
@options.pass_job
def example(job: Job) -> None: ...
"""

import csv
import re
from collections.abc import Callable
from functools import partial, reduce, wraps
from typing import Any, TypeAlias

import click
from click.core import ParameterSource

from netinfer.cli.inputs import split_sheet
from netinfer.cli.job import Job
from netinfer.cli.wording import spell_option

Function: TypeAlias = Callable[..., Any]
Decorator: TypeAlias = Callable[[Function], Function]


class _InputFile(click.Path):
    """A file, `FILE.xlsx:SHEET` or `-`. The job remembers it, so that no output overwrites it."""

    def __init__(self, *, is_network: bool) -> None:
        super().__init__(exists=True, dir_okay=False, allow_dash=True)
        self.is_network = is_network

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        path = super().convert(split_sheet(str(value))[0], param, ctx)
        if ctx is not None:
            job = ctx.ensure_object(Job)
            job.inputs.append(str(path))
            if self.is_network:
                job.networks.append(str(path))
        return str(value)


INPUT_FILE, NETWORK_FILE = _InputFile(is_network=False), _InputFile(is_network=True)


def assignments(values: tuple[str, ...], form: str) -> dict[str, str]:
    """The mapping that repeated NAME=VALUE options spell. `form` shows the user one."""
    mapping = {}
    for value in values:
        name, _, setting = value.rpartition("=")
        if not name.strip() or not setting.strip():
            raise click.BadParameter(f"{value!r} is not of the form {form}.")
        mapping[name.strip()] = setting.strip()
    return mapping


def split_names(*values: str) -> tuple[str, ...]:
    """The names in lists such as `a,b,"c, d"`."""
    names = tuple(name for row in csv.reader(values, skipinitialspace=True) for name in row if name)
    if values and not names:
        raise click.BadParameter("Name at least one column.")
    return names


def keyword(text: str) -> str:
    """A kernel's or a method's name, however it was typed: `Random-Walk` is `random_walk`."""
    return re.sub(r"[-\s]+", "_", text.strip().lower())


def _column_types(values: tuple[str, ...]) -> dict[str, str]:
    kinds = assignments(values, "COLUMNS=KIND")
    return {name: keyword(kind) for names, kind in kinds.items() for name in split_names(names)}


def _conditions(values: tuple[str, ...]) -> dict[str, list[str]]:
    wanted: dict[str, list[str]] = {}
    for value in values:
        for name, setting in assignments((value,), "COLUMN=VALUE").items():
            wanted.setdefault(name, []).append(setting)
    return wanted


def _shared(
    *declarations: str, parse: Function = lambda value: value, **settings: Any
) -> Decorator:
    """An option or argument whose value is stored in the `Job`."""

    def store(ctx: click.Context, param: click.Parameter, value: Any) -> None:
        setattr(ctx.ensure_object(Job), str(param.name), parse(value))

    kind: Any = click.option if declarations[0].startswith("-") else click.argument
    decorator: Decorator = kind(*declarations, expose_value=False, callback=store, **settings)
    return decorator


def _together(*decorators: Decorator) -> Decorator:
    return lambda function: reduce(lambda done, each: each(done), reversed(decorators), function)


id_column = _together(
    _shared("--id", "id_column", metavar="COLUMN", help="Column of labels.  [default: the first]"),
    _shared("--no-labels", is_flag=True, help="NODES has no labels: number its rows from 1."),
    _shared(
        "--header/--no-header", default=None, help="Whether NODES has a header, if that is unclear."
    ),
    _shared("--transpose", is_flag=True, help="The nodes are the columns of NODES, not its rows."),
)
#: How the files are written, and what a network's columns mean. `nodes` includes these.
text_format = _together(
    _shared(
        "--decimal", type=click.Choice([".", ","]), help="Decimal mark, if a file leaves it open."
    ),
    _shared("--encoding", metavar="NAME", help="Encoding, if the detected one is wrong."),
    _shared("--source", metavar="COLUMN", help="An edge list's column of sources."),
    _shared("--target", metavar="COLUMN", help="An edge list's column of targets."),
    _shared("--weight", metavar="COLUMN", help="An edge list's column of weights."),
    _shared(
        "--where",
        metavar="COLUMN=VALUE",
        multiple=True,
        parse=_conditions,
        help="Keep only the edges with this value. Repeatable.",
    ),
    _shared("--two-mode", is_flag=True, help="Sources and targets are two sets of nodes."),
)


def nodes(*, required: bool = True) -> Decorator:
    """The NODES argument, and the options on how to read it. See `Job.read_nodes`."""
    return _together(
        _shared("nodes", type=INPUT_FILE, required=required),
        id_column,
        _shared(
            "--columns",
            metavar="A,B",
            multiple=True,
            parse=lambda values: split_names(*values),
            help="Attributes to use.  [default: all]",
        ),
        _shared(
            "--type",
            "column_types",
            metavar="COLUMNS=KIND",
            multiple=True,
            parse=_column_types,
            help="Read columns as number, category, date or ignored. Repeatable.",
        ),
        _shared(
            "--date-order",
            type=click.Choice(["dmy", "mdy"]),
            help="Order of day and month, if NODES leaves it open.",
        ),
        text_format,
    )


def reference(*, required: bool = False) -> Decorator:
    """--reference. See `Job.read_reference`."""
    meaning = "Score the result against this network."
    return _shared(
        "--reference", type=NETWORK_FILE, metavar="EDGES", required=required, help=meaning
    )


def known(meaning: str, *, required: bool = False) -> Decorator:
    """--known, with its help text, and --respondents. See `Job.read_known`."""
    return _together(
        _shared("--known", type=NETWORK_FILE, metavar="EDGES", required=required, help=meaning),
        _shared(
            "--respondents",
            type=INPUT_FILE,
            metavar="FILE",
            help="Nodes, one on each line, all of whose edges are in --known.",
        ),
    )


directed = click.option("--directed", is_flag=True, help="Edges go from a source to a target.")
groups = click.option(
    "--groups", metavar="COLUMN", help="Allow only pairs that share their value in this column."
)


degree_distribution = _together(
    click.option(
        "--degrees-like",
        type=NETWORK_FILE,
        metavar="EDGES",
        help="Take the degree distribution of this network.",
    ),
    click.option(
        "--power-law",
        type=click.FloatRange(0),
        metavar="EXPONENT",
        help="Give the degrees this power law.",
    ),
)


def given(*names: str) -> list[str]:
    """Which of these parameters the user typed, spelled as flags."""
    context = click.get_current_context()
    flags = {each.name: each.opts[-1] for each in context.command.params}
    typed = ParameterSource.COMMANDLINE
    return [flags[name] for name in names if context.get_parameter_source(name) == typed]


def at_most_one(*names: str) -> None:
    """Refuse two of these parameters together."""
    if len(flags := given(*names)) > 1:
        raise click.UsageError(f"{flags[0]} and {flags[1]} cannot be used together.")


def refuse_table_options(*names: str) -> None:
    """For a run without NODES: refuse the options on its columns, and these parameters."""
    shared = "id_column", "no_labels", "header", "transpose", "columns", "column_types", "groups"
    if flags := given(*names, *shared):
        raise click.UsageError(f"{flags[0]} needs a table of NODES.")


def edge_count(*words: str, help: str, least: int = 1) -> Decorator:
    """--edges, passed as `n_edges`: a count, or one of `words`."""

    def parse(text: str) -> int | str:
        if keyword(text) in words:
            return keyword(text)
        is_count = re.fullmatch(r"\d+|[1-9]\d{0,2}(?:[,_]\d{3})+", text)
        if not is_count or int(text.replace(",", "")) < least:
            choices = " or ".join(map(repr, words))
            raise ValueError(f"{text!r} is not a whole number{' above 0' * least}, nor {choices}.")
        return int(text.replace(",", ""))

    return click.option(
        "--edges", "n_edges", type=parse, metavar="|".join(["M", *words]), help=help
    )


def output(meaning: str) -> Decorator:
    """-o, for a result that is not a network. The command checks the extension and the folder."""
    return _shared("-o", "--output", metavar="FILE", help=meaning)


plot = _shared("--plot", metavar="FILE", help="Draw the result, as .png, .svg or .pdf.")
_color = _shared(
    "--color", metavar="COLUMN", help="Colour the nodes of --plot by a column of NODES."
)
jobs = _shared("--jobs", "n_jobs", type=int, metavar="N", help="Cores to use.  [default: all]")
seed = click.option(
    "--seed",
    type=click.IntRange(0, 2**32 - 1),
    metavar="N",
    default=0,
    show_default=True,
    help="Seed of the random choices.",
)


def network_output(function: Function) -> Function:
    """-o and --plot. See `Job.emit`."""

    def store(ctx: click.Context, param: click.Parameter, value: str | None) -> None:
        job = ctx.ensure_object(Job)
        job.output, job.writes_network = value, True

    return click.option(
        "-o",
        "--output",
        metavar="FILE",
        expose_value=False,
        callback=store,
        help="Write to a .csv, .tsv, .xlsx, .graphml or .gexf file.  [default: standard output]",
    )(plot(_color(function)))


def pass_job(function: Function) -> Function:
    """Add --quiet, check the paths, and pass the `Job` first. Put this next to the function."""

    @wraps(function)
    def run(**arguments: Any) -> None:
        context = click.get_current_context()
        job = context.ensure_object(Job)
        from netinfer.core.errors import option_spelling

        token = option_spelling.set(partial(spell_option, context.command))
        context.call_on_close(lambda: option_spelling.reset(token))
        flags = given("source", "target", "weight", "where", "two_mode")
        if flags and not job.networks:
            raise click.UsageError(f"{flags[0]} applies to a file of edges, and there is none.")
        at_most_one("directed", "two_mode")
        job.check_paths()
        function(job, **arguments)

    return _shared("-q", "--quiet", is_flag=True, help="Print no summary or progress.")(run)
