"""A command's input files: the options on how to read them, and what the summary says of them."""

from __future__ import annotations

import io
import re
import sys
import warnings
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import click

if TYPE_CHECKING:
    import pandas as pd

    from netinfer.core.edge_table import EdgeTable
    from netinfer.core.known import KnownRows
    from netinfer.core.pair_space import PairSpace
    from netinfer.core.types import Labels
    from netinfer.evaluation.reference import Reference

STANDARD_STREAM = "-"


class Side(NamedTuple):
    """A table of nodes, its --groups column and its degrees. Whatever is not given is None."""

    table: Any
    groups: Any
    counts: list[Any]


@dataclass
class Inputs:
    """The values of the options on reading, which `netinfer.cli.options` fills in."""

    #: The path of every input file, whichever option named it.
    inputs: list[str] = field(default_factory=list)
    #: Those of them that hold networks.
    networks: list[str] = field(default_factory=list)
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
    transpose: bool = False
    source: str | None = None
    target: str | None = None
    weight: str | None = None
    where: dict[str, list[str]] = field(default_factory=dict)
    two_mode: bool = False
    color: str | None = None
    quiet: bool = False
    #: Which side of a two-mode network `nodes` lists: 0 or 1.
    side: int = 0
    # Copies for further tables share these, since `replace` does not copy them.
    _colors: dict[int, pd.Series[Any]] = field(default_factory=dict)
    _networks_read: list[str] = field(default_factory=list)
    _applied: set[str] = field(default_factory=set)
    _groups: set[str] = field(default_factory=set)
    _piped: list[bytes] = field(default_factory=list)

    def say(self, *lines: str) -> None:
        """Add lines to the summary."""
        for line in () if self.quiet else lines:
            click.echo(line, err=True)

    def say_about(self, path: str, notes: list[str]) -> None:
        """Add lines about a file."""
        name = "Standard input" if path == STANDARD_STREAM else path
        self.say(*(f"{name}: {note}" for note in notes))

    def for_table(self, path: str | None, side: int) -> Self:
        """A copy that reads another table with the same options."""
        return replace(self, nodes=path, side=side, column_types=dict(self.column_types))

    def split_off_partners(self, path: str) -> Self:
        """A copy for a second side with columns of its own.

        --type and --color go to each table that has the column, and --columns to the first.
        """
        assert self.nodes is not None
        named = {*self.column_types, *filter(None, [self.color])}
        theirs = {name for name in named if self._has_column(path, name)}
        ours = {name for name in named if name not in theirs or self._has_column(self.nodes, name)}
        other = replace(self, nodes=path, side=1, columns=())
        for inputs, names in (self, ours), (other, theirs):
            inputs.column_types = {k: v for k, v in inputs.column_types.items() if k in names}
            inputs.color = inputs.color if inputs.color in names else None
        return other

    def read_nodes(self) -> pd.DataFrame:
        """The NODES table. Pass `column_types` on to the estimator, after this call."""
        from netinfer.io.table_reader import match_names

        assert self.nodes is not None
        # The --color column is read even where it is no attribute.
        color = (self.color or "").casefold()
        extra = () if self.color is None or not self.columns else (self.color,)
        kinds = {
            name: kind
            for name, kind in self.column_types.items()
            if (name.casefold(), kind) != (color, "ignored")
        }
        table = self._read_table(
            self.nodes,
            columns=self.columns + extra or None,
            column_types=kinds,
            decimal=self.decimal,
            date_order=self.date_order,
        )
        if self.color is not None:
            name = table.columns[match_names(list(table.columns), [self.color])[0]]
            self._colors[self.side] = table[name]
            is_unlisted = self.columns and color not in map(str.casefold, self.columns)
            if is_unlisted or kinds != self.column_types:
                del table[name]
        names = list(table.columns)
        kept = {name.casefold() for name in names}
        self.column_types = {
            names[match_names(names, [name])[0]]: kind
            for name, kind in self.column_types.items()
            if kind != "ignored" and name.casefold() in kept
        }
        heading = "" if table.index.name is None else f", labelled by column {table.index.name!r}"
        self.say_about(self.nodes, [f"{len(table):,} nodes{heading}.", *table.attrs.pop("notes")])
        return table

    def node_colors(self, space: PairSpace) -> pd.Series[Any] | None:
        """The --color of each node in turn. It is blank on a side that lacks the column."""
        import pandas as pd

        if not self._colors:
            return None
        blank = next(iter(self._colors.values())).iloc[:0]
        parts = [
            self._colors.get(side, blank).reindex(space.labels[rows])
            for side, rows in enumerate(space.sides[: 1 if space.n_first is None else 2])
        ]
        return pd.Series(pd.concat(parts), name=blank.name)

    def read_side(self, groups: str | None, *counts: str | None) -> Side:
        """The NODES table, without the columns that `groups` and `counts` name.

        Each of `counts` is a whole number or the name of a column of them.
        """
        from netinfer.io.table_reader import match_names

        values: list[Any] = [_count_or_name(text) for text in counts]
        kinds = {name: "number" for name in values if isinstance(name, str)}
        if self.nodes is None:
            if kinds:
                raise ValueError(
                    f"The degree {next(iter(kinds))!r} is not a whole number, and there is no "
                    "NODES."
                )
            return Side(None, None, values)
        is_declared = (groups or "").casefold() in map(str.casefold, self.column_types)
        kinds = kinds if groups is None else {groups: "category"} | kinds
        self.columns += tuple(kinds) if self.columns else ()
        self.column_types |= kinds
        table = self.read_nodes()
        names = list(table.columns)
        taken = {name: table[names[match_names(names, [name])[0]]] for name in kinds}
        for column in taken.values():
            self.column_types.pop(str(column.name), None)
        return Side(
            table.drop(columns=[column.name for column in taken.values()]),
            None if groups is None else self._as_groups(taken[groups], merge=not is_declared),
            [_as_counts(taken[value]) if value in taken else value for value in values],
        )

    def read_labels(self, path: str) -> Labels:
        """The labels alone of a table of nodes."""
        table = self._read_table(path, columns=())
        self.say_about(path, table.attrs["notes"])
        return table.index.to_numpy()

    def read_edge_table(self, path: str, labels: Labels | PairSpace | None = None) -> EdgeTable:
        """A network file as it stands. The `labels`, if any, help to recognise its header."""
        from netinfer.core.errors import list_some

        table = self._read_network(path, labels)
        self.say_about(path, table.notes)
        nodes: Any = getattr(labels, "labels", labels)
        is_joined = self.nodes and len(table.nodes) and not table.by_position
        if is_joined and nodes is not None and {*nodes}.isdisjoint(table.nodes):
            raise ValueError(
                f"No label in {path} ({list_some(table.nodes, 3)}) is a node "
                f"({list_some(nodes, 3)}). If they are in another column of {self.nodes}, name "
                "it with --id."
            )
        return table

    def read_ranking(self, path: str, labels: Labels | None) -> EdgeTable:
        """A ranking. --where does not drop its known edges, which would then count as misses."""
        table = self.read_edge_table(path, labels)
        if table.is_known is None or "status" not in self.where:
            return table
        where = {name: values for name, values in self.where.items() if name != "status"}
        # A copy, so that this reading does not count as that of another file.
        return replace(self, where=where, quiet=True, _networks_read=[])._read_network(path, labels)

    def read_distribution(self, like: str | None, power_law: float | None) -> Any:
        """The DegreeDistribution that --degrees-like or --power-law gives, or None."""
        from netinfer.core.distribution import DegreeDistribution

        if like is None:
            return None if power_law is None else DegreeDistribution.power_law(power_law)
        example = self.read_edge_table(like)
        join = example.join(example.own_space(), like)
        self.say_about(like, join.describe())
        return DegreeDistribution.from_network(join.network())

    def read_pair_table(self, path: str, space: PairSpace) -> pd.DataFrame:
        """A table of pairs and their attributes, with labels spelled as the nodes are."""
        from netinfer.io.pair_reader import read_pair_table

        options = self._opening(path)
        options.update(decimal=self.decimal, date_order=self.date_order)
        table = read_pair_table(nodes=space.labels, **options)
        self.say_about(path, table.attrs.pop("notes"))
        return table

    def read_reference(self, space: PairSpace, known: KnownRows | None = None) -> Reference | None:
        """The --reference network without the `known` pairs; None without the option."""
        if self.reference is None:
            return None
        from netinfer.evaluation.hits import require_both_outcomes
        from netinfer.evaluation.reference import join_reference

        table = self.read_edge_table(self.reference, space)
        reference = join_reference(table, space, exclude=known)
        require_both_outcomes(reference)
        return reference

    def read_known(
        self, space: PairSpace | None, *, surveyed: bool = False, directed: bool = False
    ) -> KnownRows | None:
        """The pairs that --known and --respondents give; None without them.

        With `surveyed`, no edge is missing among the nodes that the file names. Without a `space`,
        those are all the nodes.
        """
        if self.known is None:
            if self.respondents is not None:
                raise click.UsageError("--respondents needs their edges, in --known.")
            return None
        from netinfer.core.known import KnownPairs, join_known, resolve_known
        from netinfer.io.label_lists import read_label_list

        table = self.read_edge_table(self.known, space)
        if space is None:
            space = table.own_space()
            space = replace(space, directed=directed and space.n_first is None)
        known, join = join_known(table, space, self.known)
        self.say_about(self.known, join.describe())
        if table.is_known is not None and (n_predicted := (~table.is_known).sum()):
            warnings.warn(
                f"{self.known} marks {n_predicted:,} of its edges as predicted, but all are taken "
                "as known. To leave those out, pass --where status=known.",
                stacklevel=2,
            )
        if surveyed:
            # A matrix with non-edges may also name nodes of which it knows nothing.
            known = known.covering(known.has_known_pair() if known.n_non_edges else join.named)
        if self.respondents is not None:
            listed = KnownPairs(
                respondents=read_label_list(**self._opening(self.respondents), nodes=space.labels)
            )
            marks = resolve_known(listed, space, self.respondents).respondents
            known = known.covering(respondents=marks)
        return known

    def _as_groups(self, cells: pd.Series[Any], *, merge: bool) -> Any:
        """Spellings of a group are one, as those of a level are, in this table and any other."""
        from netinfer.tables.cells import Notation, TextColumn

        assert self.nodes is not None
        column = TextColumn(cells.name, cells)
        if merge and column.kind == "date":
            days = column.read("date", Notation(date_order=self.date_order), Notation())
            return days.dt.strftime("%Y-%m-%d %H:%M:%S.%f").to_numpy(dtype=object)
        groups = column.as_categories(self._groups, merge=merge)
        self._groups.update(groups.dropna())
        if column.merged:
            self.say_about(self.nodes, [f"In column {cells.name!r}: {column.describe_merges()}."])
        return groups.to_numpy()

    def _has_column(self, path: str, name: str) -> bool:
        from netinfer.io.table_reader import NoSuchColumnError

        try:
            self._read_table(path, columns=(), column_types={name: "ignored"})
        except NoSuchColumnError:
            return False
        return True

    def _read_table(self, path: str, **options: Any) -> pd.DataFrame:
        from netinfer.io.table_reader import read_table

        if self.no_labels and self.id_column is not None:
            raise click.UsageError("--id and --no-labels cannot be used together.")
        options |= {"header": self.header, "transpose": self.transpose} | self._opening(path)
        return read_table(id_column=False if self.no_labels else self.id_column, **options)

    def _read_network(self, path: str, labels: Labels | PairSpace | None) -> EdgeTable:
        """An option that names a column is skipped for a file without it, unless all lack it."""
        from netinfer.io.network_reader import read_edge_table
        from netinfer.io.table_reader import NoSuchColumnError

        self._networks_read.append(path)
        is_last = len(self._networks_read) >= len(self.networks)
        given = {"source": self.source, "target": self.target, "weight": self.weight}
        options: dict[str, Any] = {k: v for k, v in {**given, "where": self.where}.items() if v}
        while True:
            opening = self._opening(path)
            opening.update(decimal=self.decimal, two_mode=self.two_mode)
            try:
                table = read_edge_table(nodes=labels, **opening, **options)
            except NoSuchColumnError as error:
                unfit = (
                    {"source", "target"} if error.option in ("source", "target") else {error.option}
                )
                if is_last and not unfit <= self._applied:
                    raise
                self.say_about(path, [f"It lacks the column that --{error.option} names."])
                options = {key: value for key, value in options.items() if key not in unfit}
            else:
                self._applied |= set(options)
                return table

    def _opening(self, name: str) -> dict[str, Any]:
        """The arguments that point a reader at a file."""
        path, sheet = split_sheet(name)
        file: Any = path
        if path == STANDARD_STREAM:
            if not self._piped:
                self._piped.append(sys.stdin.buffer.read())  # It may have to be read again.
            file = io.BytesIO(self._piped[0])
            file.name = "<stdin>"
        return {"file": file, "sheet": sheet, "encoding": self.encoding}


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
