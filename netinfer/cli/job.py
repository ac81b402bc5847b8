"""What every command does around its method: read the files, report, and write the result."""

from __future__ import annotations

import os
import re
import shlex
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import click

from netinfer.cli.wording import join_names, without_python

if TYPE_CHECKING:
    import pandas as pd

    from netinfer.core.edge_table import EdgeTable
    from netinfer.core.known import KnownRows
    from netinfer.core.network import Network
    from netinfer.core.pair_space import PairSpace
    from netinfer.core.types import Floats, Labels
    from netinfer.evaluation.reference import Reference

STANDARD_STREAM = "-"
_MOST_CODES = 9
_MOST_HINTS = 10


@dataclass
class Job:
    """The values of the shared options, which `netinfer.cli.options` fills in."""

    inputs: list[str] = field(default_factory=list)
    nodes: str | None = None
    id_column: str | None = None
    no_labels: bool = False
    header: bool | None = None
    columns: tuple[str, ...] = ()
    column_types: dict[str, str] = field(default_factory=dict)
    decimal: str | None = None
    date_order: str | None = None
    encoding: str | None = None
    reference: str | None = None
    known: str | None = None
    respondents: str | None = None
    output: str | None = None
    plot: str | None = None
    writes_network: bool = False
    n_jobs: int | None = None
    quiet: bool = False
    _possible_codes: list[str] = field(default_factory=list)

    @property
    def progress(self) -> bool:
        """Whether to show progress bars."""
        return not self.quiet and sys.stderr.isatty()

    def say(self, *lines: str) -> None:
        """Add lines to the summary."""
        for line in () if self.quiet else lines:
            click.echo(line, err=True)

    def say_about(self, path: str, notes: list[str]) -> None:
        """Add lines about a file."""
        name = "Standard input" if path == STANDARD_STREAM else path
        self.say(*(f"{name}: {without_python(note)}" for note in notes))

    def say_columns(self, columns: Any) -> None:
        """Say how each column was read, given an estimator's `columns_`."""
        from netinfer.tables import describe_columns

        self.say("Columns:", *(f"  {line}" for line in describe_columns(columns)))
        numbers = {column.name for column in columns if column.kind == "number"}
        codes = [name for name in self._possible_codes if name in numbers - {*self.column_types}]
        if 0 < len(codes) <= _MOST_HINTS:
            self.say(
                "If these numbers are codes for categories, pass "
                f"--type {shlex.quote(join_names(codes) + '=category')}"
            )

    def check_paths(self) -> None:
        """Refuse now, before any long work, what could not be read or written afterwards."""
        if self.inputs.count(STANDARD_STREAM) > 1:
            raise ValueError("Only one file can come from standard input.")
        if self.output == STANDARD_STREAM:
            self.output = None
        is_one_table = self.nodes and not self.nodes.lower().endswith((".xlsx", ".xlsm"))
        if is_one_table and self.nodes in (self.reference, self.known):
            raise ValueError(f"{self.nodes} cannot be both the table of nodes and a network.")
        inputs = [path for path in self.inputs if path != STANDARD_STREAM]
        for path in filter(None, (self.output, self.plot)):
            target = Path(os.path.realpath(Path(path).expanduser()))  # As the writers find it.
            if target.exists() and (
                any(map(target.samefile, inputs)) or self._is_standard_input(target)
            ):
                raise ValueError(
                    f"Writing to {path} would overwrite an input. Choose another name."
                )
        if self.output is not None and self.writes_network:
            from netinfer.io.network_writer import check_network_path

            check_network_path(self.output)
        if self.plot is not None:
            from netinfer.plotting import check_figure_path

            check_figure_path(self.plot)

    def read_nodes(self) -> pd.DataFrame:
        """The NODES table. Pass `column_types` on to the estimator, after this call."""
        from netinfer.core.errors import list_some
        from netinfer.io.table_reader import match_names, read_table

        assert self.nodes is not None
        table = read_table(
            **self._opening(self.nodes),
            id_column=self._label_column(),
            header=self.header,
            columns=self.columns or None,
            column_types=self.column_types,
            decimal=self.decimal,
            date_order=self.date_order,
        )
        names = list(table.columns)
        kept = {name.casefold() for name in names}
        self.column_types = {
            names[match_names(names, [name])[0]]: kind
            for name, kind in self.column_types.items()
            if kind != "ignored" and name.casefold() in kept
        }
        heading = "" if table.index.name is None else f", labelled by column {table.index.name!r}"
        self.say_about(self.nodes, [f"{len(table):,} nodes{heading}.", *table.attrs.pop("notes")])
        if names and len(empty := table.index[table.isna().all(axis=1)]):
            self.say_about(self.nodes, [f"Nodes that are blank throughout: {list_some(empty)}."])
        self._possible_codes = [name for name in names if _may_be_codes(table[name])]
        return table

    def read_grouped_nodes(
        self, groups: str | None, *counts: str | None
    ) -> tuple[pd.DataFrame, Any, list[Any]]:
        """As `read_nodes_and_counts`, with the --groups column between the two, or None."""
        if groups is None:
            table, values = self.read_nodes_and_counts(*counts)
            return table, None, values
        from netinfer.io.table_reader import match_names

        self.columns += (groups,) if self.columns else ()
        self.column_types[groups] = "category"
        table, values = self.read_nodes_and_counts(*counts)
        name = list(table.columns)[match_names(list(table.columns), [groups])[0]]
        del self.column_types[name]
        return table.drop(columns=name), table[name].to_numpy(), values

    def read_nodes_and_counts(self, *counts: str | None) -> tuple[pd.DataFrame, list[Any]]:
        """The NODES table, and the values of options that are a whole number or a column of them.

        Such a column is not an attribute.
        """
        from netinfer.io.table_reader import match_names

        values: list[Any] = [_count_or_name(text) for text in counts]
        names = tuple(name for name in values if isinstance(name, str))
        self.columns += names if self.columns else ()
        self.column_types |= dict.fromkeys(names, "number")
        table = self.read_nodes()
        taken = set()
        for at, name in enumerate(values):
            if isinstance(name, str):
                column = table.iloc[:, match_names(list(table.columns), [name])[0]]
                values[at] = _as_counts(column)
                taken.add(str(column.name))
                self.column_types.pop(str(column.name), None)
        return table.drop(columns=list(taken)), values

    def read_labels(self, path: str) -> Labels:
        """The labels alone of a table of nodes."""
        from netinfer.io.table_reader import read_table

        table = read_table(
            **self._opening(path), id_column=self._label_column(), header=self.header, columns=()
        )
        self.say_about(path, table.attrs["notes"])
        return table.index.to_numpy()

    def read_edge_table(self, path: str, labels: Labels | None = None) -> EdgeTable:
        """A network file as it stands. The `labels`, if any, help to recognise its header."""
        from netinfer.core.errors import list_some
        from netinfer.io.network_reader import read_edge_table

        table = read_edge_table(**self._opening(path), nodes=labels, decimal=self.decimal)
        self.say_about(path, table.notes)
        is_joined = self.nodes and labels is not None and len(table.nodes)
        if is_joined and labels is not None and {*labels}.isdisjoint(table.nodes):
            raise ValueError(
                f"No label in {path} ({list_some(table.nodes, 3)}) is a node "
                f"({list_some(labels, 3)}). If they are in another column of {self.nodes}, name "
                "it with --id."
            )
        return table

    def read_reference(self, space: PairSpace, known: KnownRows | None = None) -> Reference | None:
        """The --reference network without the `known` pairs; None without the option."""
        if self.reference is None:
            return None
        from netinfer.evaluation.hits import require_both_outcomes
        from netinfer.evaluation.reference import join_reference

        table = self.read_edge_table(self.reference, space.labels)
        reference = join_reference(table, space, exclude=known)
        require_both_outcomes(reference)
        return reference

    def read_known(self, space: PairSpace, *, surveyed: bool = False) -> KnownRows | None:
        """The pairs that --known and --respondents give; None without them.

        With `surveyed`, no edge is missing among the nodes that the file names, unless it lists
        non-edges of its own.
        """
        if self.known is None:
            if self.respondents is not None:
                raise click.UsageError("--respondents needs their edges, in --known.")
            return None
        from netinfer.core.known import KnownPairs, join_known, resolve_known

        table = self.read_edge_table(self.known, space.labels)
        known, join = join_known(table, space, self.known)
        self.say_about(self.known, join.describe())
        if surveyed and not known.n_non_edges:
            known = known.covering(surveyed=join.named)
        if self.respondents is not None:
            listed = KnownPairs(respondents=self._read_list(self.respondents, space.labels))
            marks = resolve_known(listed, space, self.respondents).respondents
            known = known.covering(respondents=marks)
        return known

    def emit(
        self,
        network: Network,
        *,
        attributes: Any = None,
        reference: Reference | None = None,
        hsic_path: Floats | None = None,
    ) -> None:
        """Score the network on the reference's pairs, write it, and draw it."""
        if reference is not None:
            from netinfer.evaluation.scores import evaluate

            if len(reference.excluded.edges) or reference.excluded.n_non_edges:
                self.say("The scores leave out the known pairs.")
            self.say(*evaluate(network, reference).summary())
        if self.output is not None:
            network.write(self.output, attributes=attributes)
            self.say(f"Wrote {len(network.edges):,} edges to {self.output}.")
        self.draw(network, reference=reference, hsic_path=hsic_path)
        if self.output is None:  # Last, because a reader such as `head` may end the program.
            network.write(sys.stdout)
            sys.stdout.flush()

    def draw(
        self,
        network: Network,
        *,
        reference: Reference | None,
        hsic_path: Floats | None = None,
    ) -> None:
        """Draw the network, if --plot was given."""
        if self.plot is not None:
            from netinfer.plotting import plot_overview, save_figure

            save_figure(plot_overview(network, reference, hsic_path), self.plot)
            self.say(f"Drew {self.plot}.")

    def _read_list(self, path: str, labels: Labels) -> Labels:
        """The labels in a file's first column, which may have a heading."""
        from netinfer.io.table_reader import read_table

        listed = read_table(**self._opening(path), header=False, columns=()).index.to_numpy()
        return listed if listed[0] in {*labels} else listed[1:]

    def _opening(self, name: str) -> dict[str, Any]:
        """The arguments that point a reader at a file."""
        path, sheet = split_sheet(name)
        file = sys.stdin.buffer if path == STANDARD_STREAM else path
        return {"file": file, "sheet": sheet, "encoding": self.encoding}

    def _label_column(self) -> str | Literal[False] | None:
        if self.no_labels and self.id_column is not None:
            raise click.UsageError("--id and --no-labels cannot be used together.")
        return False if self.no_labels else self.id_column

    def _is_standard_input(self, path: Path) -> bool:
        stream = Path("/dev/stdin")
        return STANDARD_STREAM in self.inputs and stream.exists() and path.samefile(stream)


def split_sheet(name: str) -> tuple[str, str | None]:
    """`book.xlsx:Friends` as a path and a sheet, whose name can hold no colon or slash."""
    parts = re.fullmatch(r"(.+\.xls[xm]):([^:/\\]+)", name, re.IGNORECASE)
    return (parts[1], parts[2]) if parts else (name, None)


def _count_or_name(text: str | None) -> int | str | None:
    if text is None or not re.fullmatch(r"[-+.,\d]+", text):
        return text
    if not text.isdecimal():
        raise ValueError(f"{text} is neither a whole number of at least 0 nor a column's name.")
    return int(text)


def _as_counts(column: pd.Series[Any]) -> pd.Series[int]:
    rule = f"Column {column.name!r} must hold a whole number of at least 0 for each node"
    if column.dtype.kind not in "if":
        raise ValueError(f"{rule}.")
    if len(faulty := column.index[(column % 1 != 0) | (column < 0)]):
        raise ValueError(f"{rule}, but does not for {faulty[0]!r}.")
    return column.clip(upper=2**31).astype("int64")


def _may_be_codes(cells: pd.Series[Any]) -> bool:
    """Whether a column holds only 1, 2, 3 and the like. Two codes work as well as numbers."""
    values = set(cells.dropna().unique()) if cells.dtype.kind in "if" else set()
    return 2 < len(values) <= len(cells) / 3 and values <= set(range(_MOST_CODES + 1))
