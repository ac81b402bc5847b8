"""Edge lists and matrices in files: the rules for data frames, on cells that may still be text."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from netinfer.core.edge_table import EdgeTable, Matrix
from netinfer.core.errors import list_some, option
from netinfer.core.frames import (
    ROLE,
    TableRules,
    is_like_adjacency,
    is_weight,
    named_ends,
    paired_names,
    plain,
)
from netinfer.core.resources import thread_count
from netinfer.core.threads import in_threads
from netinfer.core.types import Numbers
from netinfer.io.formulas import restore_text
from netinfer.io.grid import TOTAL, Grid, is_filled, label_texts, pairs_without_total
from netinfer.io.rows import HEADER
from netinfer.io.source import Source
from netinfer.io.spelling import NodeLabels, in_full, loosely
from netinfer.io.table_reader import NoSuchColumnError, match_names
from netinfer.io.titles import LABEL_HEADING, SAMPLE
from netinfer.tables.cells import LINE, Notation, TextColumn, is_blank, is_number

_TICKS = {"x": "1", "yes": "1", "y": "1", "✓": "1", "no": "0", "n": "0"}
_LIKE_BLANKS = frozenset({"-", "NA", "N/A", "#N/A", "NaN", "nan", "NULL", "null"})
_LINES_FOR_THREADS = 2**16
_ARROW = re.compile(r"<?[-–—]{1,2}>?|[→↔]")


@dataclass(kw_only=True)
class FileRules(TableRules):
    """The options of `read_network`, and the parsing that a file's cells need."""

    nodes: NodeLabels
    ends: tuple[Any, Any] = (None, None)
    weight: Any = None
    where: Mapping[Any, Any] = field(default_factory=dict)
    given: Notation = field(default_factory=Notation)
    presumed: Notation = field(default_factory=Notation)
    _lines: Any = None  # A matrix's line numbers, since `TableRules` numbers its rows from 0.

    def read_grid(self, grid: Grid, source: Source, names: Sequence[str] = ()) -> EdgeTable:
        """The network in a table. `names` stand in for a header, if there is none."""
        self.presumed, has_header = grid.notation, self._has_header(grid, source)
        first_comment = " ".join(grid.above[0]).split()[:2] if grid.above else []
        self.two_mode |= first_comment == ["%", "bip"]  # KONECT declares its networks' kinds.
        frame = self._named_frame(grid, names, has_header=has_header)
        if tuple(frame.columns[:4]) == HEADER:
            self.two_mode |= tuple(frame.columns[4:5]) == ("two_mode",)
            frame = frame.drop(columns="two_mode", errors="ignore")
            table = self.edge_list(frame, [0, 1])
            if grid.is_text:
                table.nodes = np.fromiter(map(restore_text, table.nodes), object)
            return table
        if self.ends != (None, None):
            form: EdgeTable | Matrix = self.edge_list(frame, self.find_ends(frame))
        elif _has_arrows(frame[:200]):
            form = self.edge_list(frame.drop(columns=frame.columns[1]), [0, 1])
        elif (ends := _cytoscape_ends(frame)) is not None:
            form = self.edge_list(pd.concat([ends, frame], axis=1), [0, 1])
        elif has_header:
            form = self.read(frame)
        else:
            self._refuse_bare_matrix(frame)
            marks = label_texts(frame.iloc[:, 2].unique()[:3]) if frame.shape[1] == 3 else ()
            if set(map(loosely, marks)) == {"0", "1"}:
                self.weight = self.weight or 3  # Such a list marks its edges and non-edges.
            form = self.edge_list(frame, self.find_ends(frame))
        if isinstance(form, Matrix):
            # A matrix has no column for `where` or `weight` to name, so this refuses them.
            self.chosen_weight(self.filtered(pd.DataFrame(columns=["the cells of a matrix"])))
            return listed(form)
        if first_comment == ["%", "asym"]:
            form.directed = True
        if "e+" in " ".join(form.nodes):
            form = relabelled(form, [in_full(label) for label in form.nodes])
        return form

    def read(self, frame: pd.DataFrame) -> EdgeTable | Matrix:
        if not named_ends(frame.columns):
            block = self._without_margins(self._without_r_names(frame))
            self._lines = block.index
            if (matrix := self.matrix(block.set_axis(pd.RangeIndex(len(block))))) is not None:
                return self._without_totals(matrix)
        if _counts_columns(frame.columns):
            self._refuse_bare_matrix(frame)
        return self.edge_list(frame, self.find_ends(frame))

    def find_ends(self, frame: pd.DataFrame) -> list[int]:
        source, target = self.ends
        if self.ends != (None, None):
            if source is None or target is None or source == target:
                raise self.ask_for_ends("An edge has two different ends.")
            return [self.position(frame, "source", source), self.position(frame, "target", target)]
        if frame.shape[1] < 2:
            raise ValueError("There is only one column, but an edge has a source and a target.")
        return super().find_ends(frame)

    def holds_numbers(self, cells: "pd.Series[Any]") -> bool:
        if cells.dtype.kind != "O":
            return cells.dtype.kind in "biuf"
        texts = [text for text in label_texts(cells[:200]) if not is_blank(text)]
        n_numbers = sum(is_number(text) or text.lower() in _TICKS for text in texts)
        return 2 * n_numbers > len(texts) or not texts

    def numbers(self, cells: Any) -> Numbers:
        block = pd.DataFrame(cells)
        lines = block.index if block.index.name == LINE else self._lines[: len(block)]
        is_text = np.array([dtype.kind not in "biuf" for dtype in block.dtypes], dtype=bool)
        values = np.empty(block.shape)
        values[:, ~is_text] = block.loc[:, ~is_text].to_numpy(np.float64, na_value=np.nan)
        if is_text.any():  # As one column, so that all of a matrix has one decimal mark.
            texts = pd.Series(block.loc[:, is_text].to_numpy(dtype=object).ravel(), dtype=object)
            texts.index = pd.Index(np.repeat(lines, is_text.sum()), name=LINE)
            column = TextColumn(cells.name if cells.ndim == 1 else None, texts, _TICKS)
            column.advice = "Correct that cell"
            read = column.read("number", self.given, self.presumed)
            values[:, is_text] = read.to_numpy(float, na_value=np.nan).reshape(-1, is_text.sum())
        for line in lines[np.nonzero(np.isinf(values))[0][:1]]:
            raise ValueError(f"Line {line} holds infinity.")
        return values.reshape(cells.shape)

    def weights(self, cells: "pd.Series[Any]") -> Numbers:
        values = self.numbers(cells)
        for line in cells.index[np.isnan(values)][:1]:
            raise ValueError(
                f"Line {line} has no number in column {cells.name!r}. Fill it in, or delete the "
                "line."
            )
        return values

    def labels(self, values: Any) -> Any:
        return label_texts(values)

    def ask_for_ends(self, problem: str) -> ValueError:
        return ValueError(
            f"{problem} Name the columns of the two ends with {option('source')} and "
            f"{option('target')}."
        )

    def edge_list(self, frame: pd.DataFrame, ends: list[int]) -> EdgeTable:
        frame = self.filtered(pairs_without_total(frame, ends, self.notes))
        source, target = (frame.iloc[:, at] for at in ends)
        if self.two_mode:
            (first, left), (second, right) = _factorized(source), _factorized(target)
            pairs = np.column_stack([first, np.where(second < 0, -1, second + len(left))])
            nodes = np.concatenate([left, right])
            is_second = np.arange(len(nodes)) >= len(left)
        else:
            pairs, nodes = _numbered_ends(source, target)
            is_second = None
        if pairs.min(initial=0) < 0:  # A lone label is a node without edges.
            for line in frame.index[pairs.max(axis=1) < 0][:1]:
                raise ValueError(f"Line {line} has neither a source nor a target.")
            if pairs[:, 0].max() < 0:
                raise self.ask_for_ends(f"Column {source.name!r} holds no labels.")
            is_lone, has_no_source = pairs.min(axis=1) < 0, pairs[:, 0] < 0
            rest = frame[has_no_source].iloc[:, np.delete(np.arange(frame.shape[1]), ends)]
            if rest.size and all(is_filled(cells).all() for _, cells in rest.items()):
                raise ValueError(
                    f"Line {rest.index[0]} lacks only its source. If that is the one above, as "
                    "under a merged cell, fill it in on every line."
                )
            self.notes.append(
                f"Lines with one label, which give a node but no edge: {is_lone.sum():,}, from "
                f"line {frame.index[is_lone][0]}."
            )
            frame, pairs = frame[~is_lone], pairs[~is_lone]
        # R writes NA for a missing end, and BioGRID a dash. With nodes given, the join tells.
        are_numbers = source.dtype.kind == target.dtype.kind == "i"
        if not (len(self.nodes) or are_numbers) and (blanks := _LIKE_BLANKS.intersection(nodes)):
            self.notes.append(f"Read as labels, not as blanks: {list_some(sorted(blanks))}.")
        for label in nodes if len(self.nodes) and not self.nodes.exact.issuperset(nodes) else ():
            parts = [part.strip() for part in re.split("[,;|:]", label)]
            if len(parts) > 1 and label not in self.nodes and all(p in self.nodes for p in parts):
                raise ValueError(
                    f"The cell {label!r} lists several nodes, but an edge list has one edge on "
                    "each line."
                )
        table = EdgeTable(nodes=nodes, is_second=is_second, pairs=pairs, has_every_node=False)
        return self.with_columns(table, frame, ends, self.chosen_weight(frame))

    def filtered(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The lines that `where` asks for."""
        for name, wanted in self.where.items():
            cells = frame.iloc[:, self.position(frame, "where", name)]
            codes, levels = _factorized(cells)
            spelled, keep = NodeLabels(levels), np.zeros(len(levels) + 1, dtype=bool)
            for value in label_texts([wanted] if np.isscalar(wanted) else list(wanted)):
                if (level := spelled.find(value)) is None:
                    raise ValueError(
                        f"No line has {value!r} in {cells.name!r}, only {list_some(levels)}."
                    )
                keep[:-1] |= levels == level
            frame = frame[keep[codes]]
            self.notes.append(f"Lines kept for their {cells.name!r}: {len(frame):,}.")
        return frame

    def position(self, frame: pd.DataFrame, option_name: str, column: Any) -> int:
        """The column that an option names. One without a name goes by its number, from 1."""
        names = [str(each).lstrip("# ") for each in frame.columns]
        column = f"column {column}" if f"column {column}" in names else str(column).lstrip("# ")
        try:
            return match_names(names, [column])[0]
        except NoSuchColumnError as error:
            error.option = option_name
            raise

    def chosen_weight(self, frame: pd.DataFrame) -> int | None:
        return None if self.weight is None else self.position(frame, "weight", self.weight)

    def _named_frame(self, grid: Grid, names: Sequence[str], *, has_header: bool) -> pd.DataFrame:
        # The names may be in a comment: `# source target weight`.
        for row in grid.above[-1:]:
            row = row[row[0] in "#%" :]
            if len(row) == grid.cells.shape[1] and any(map(is_weight, plain(row[2:]))):
                names = names or row

        def named(frame: pd.DataFrame) -> pd.DataFrame:
            headings = [*(frame.columns if has_header else names), *[""] * frame.shape[1]]
            headings = [
                name or (f"column {at + 1}" if at or not has_header else "")
                for at, name in enumerate(headings[: frame.shape[1]])
            ]
            return frame.set_axis(pd.Index(headings, dtype=object), axis=1)

        top = plain(grid.cells[0])
        is_list = not has_header or len(top) < 3 or bool(named_ends(top)) or is_weight(top[2])
        first_rows = pd.DataFrame(grid.cells[has_header:], columns=grid.cells[0], dtype=object)
        labels = self._label_columns(named(first_rows))
        return named(grid.frame(header=has_header, labels=labels, lone_labels=is_list))

    def _label_columns(self, first_rows: pd.DataFrame) -> list[int]:
        """The columns that must stay as typed, since `1.1` and `1.10` may be two labels."""
        columns = [0, 1, *[2] * _has_arrows(first_rows)][: first_rows.shape[1]]
        with suppress(ValueError):  # The whole table will raise it, if it is a list of edges.
            columns += [self.position(first_rows, "where", name) for name in self.where]
            columns += replace(self, notes=[]).find_ends(first_rows)
        return columns

    def _has_header(self, grid: Grid, source: Source) -> bool:
        top, below, names = grid.cells[0], grid.cells[1:], plain(grid.cells[0])
        asked = plain(name for name in [*self.ends, self.weight, *self.where] if name is not None)
        if grid.has_names or not top[0] or any(n in names and not n.isdecimal() for n in asked):
            return True
        if named_ends(top) and not (len(top) == 2 and all(name in self.nodes for name in top)):
            return True
        if not asked and _counts_columns(top) and _is_an_array(below):
            self.notes.append(f"Line {grid.lines[0]} is taken as a header.")
            return True
        is_wide = len(top) + grid.is_indented > 3  # A matrix's corner may be empty.
        if not len(below) and is_wide and not asked and not any(map(is_number, top)):
            raise ValueError("There are no rows below the header.")
        for at in range(2, min(len(top), 8)):
            is_word = not (is_blank(top[at]) or is_number(top[at]) or names[at] in _TICKS)
            is_ticked = not _TICKS.keys().isdisjoint(plain(below[:, at]))
            if is_word and (is_weight(names[at]) or grid.holds_numbers(at) or is_ticked):
                return True
        side = set(below[:, 0])
        is_corner = not is_number(top[0]) and top[0] not in side
        if len(top) > 2 and len(below) == len(side) > 1 and is_corner and side <= set(top[1:]):
            return self.holds_numbers(pd.Series(below[:, 1]))  # A matrix's labels are on both axes.
        ends = top[:3:2] if len(top) > 2 and _ARROW.fullmatch(top[1]) else top[:2]
        if any(end in self.nodes for end in ends) or (asked and all(map(str.isdecimal, asked))):
            return False
        if any(end in below[:, :2] for end in ends):
            return False
        is_named = all(ROLE.fullmatch(name) or is_weight(name) for name in names[:2])
        is_paired = paired_names(names[:2]) and not any(
            label.casefold().startswith(names[0][:-1] or names[0]) for label in below[:5, 0]
        )
        is_over_numbers = len(top) > 1 and grid.holds_numbers(1) and not is_number(top[0])
        is_over_numbers &= not is_number(top[-1]) or bool(LABEL_HEADING.fullmatch(top[0]))
        is_over_numbers |= grid.holds_numbers(0) and not any(map(is_number, ends))
        if len(self.nodes) or is_named or is_paired or is_over_numbers:
            self.notes.append(f"Line {grid.lines[0]} is taken as a header.")
            return True
        # Numbers and codes such as `n1` are no column's name.
        if all(ends) and len(below) and not re.search(r"\d", "".join(top)):
            source.note(
                f"Line {grid.lines[0]} is taken as an edge: {list_some(ends)}. If it is a header, "
                f"name its columns with {option('source')} and {option('target')}.",
                source.doubts,
            )
        return False

    def _without_r_names(self, frame: pd.DataFrame) -> pd.DataFrame:
        """R respells a matrix's labels along the top: `Ann Lee` as `Ann.Lee`, `101` as `X101`."""
        if self.two_mode or not 1 < len(frame) == frame.shape[1] - 1:
            return frame
        side, top = [*label_texts(frame.iloc[:, 0])], [*frame.columns[1:]]
        in_r = [re.sub(r"[^\w.]", ".", "X" * (not name[:1].isalpha()) + name) for name in side]
        is_respelled = top == in_r != side
        if side == [str(row + 1) for row in range(len(side))]:
            # Beside 1 and 2, X1 and X2, or V1 and V2, are R's names for any columns.
            is_respelled = (
                len(side) > 2
                and top in (in_r, [f"V{name}" for name in side])
                and top[0] not in self.nodes
                and all(self.holds_numbers(cells) for _, cells in frame.iloc[:, 1:4].items())
                and is_like_adjacency(self.numbers(frame.iloc[:50, 1:51]))
            )
        if not is_respelled:
            return frame
        self.notes.append("The labels along the top are those down the side, as R respells them.")
        return frame.set_axis([frame.columns[0], *side], axis=1)

    def _without_margins(self, frame: pd.DataFrame) -> pd.DataFrame:
        """A square matrix without its totals and remarks, and with its labels in front, alike."""
        for at in (0, frame.shape[1] - 1) if len(frame) < frame.shape[1] + 3 else ():
            side = label_texts(frame.iloc[:, at])
            spelled = NodeLabels(side)
            top = np.array([spelled.find(name) for name in frame.columns], dtype=object)
            top[at] = None
            rows, columns = pd.Index(side).isin(top), np.flatnonzero(pd.notna(top))
            margins = [*side[~rows], *np.delete(frame.columns, [at, *columns])]
            remarks = [name for name in margins if not TOTAL.fullmatch(name)]
            cells = frame.loc[:, frame.columns.isin(remarks)], frame[pd.Index(side).isin(remarks)]
            texts = (label_texts(part.to_numpy(dtype=object).ravel()) for part in cells)
            if (
                len(columns) < 2
                or self.two_mode
                or not self.holds_numbers(frame.iloc[:, columns[0]])
            ):
                continue
            is_square = len(columns) > 2 or not (margins or at)
            if is_square and not any(any(map(is_number, part)) for part in texts):
                self.notes += [f"Skipped {list_some(margins)}, beside the matrix."] * bool(margins)
                block: pd.DataFrame = frame.iloc[rows, [at, *columns]]
                return block.set_axis(["", *top[columns]], axis=1)
            is_two_mode = self.space is not None and self.space.n_first is not None
            if remarks and len(margins) <= len(columns) and not (is_two_mode or is_number(side[0])):
                raise ValueError(
                    "This looks like an adjacency matrix, but these labels are not both along the "
                    f"top and down the side: {list_some(sorted(remarks))}. If its rows and columns "
                    f"are two sets of nodes, pass {option('two_mode', True)}."
                )
        return frame

    def _without_totals(self, matrix: Matrix) -> Matrix:
        values, nodes, is_second = matrix.values, matrix.nodes, matrix.is_second
        n_rows, n_columns = values.shape
        keep = np.ones(len(nodes), dtype=bool)
        for at, cells in ((n_rows - 1, values), (len(nodes) - 1, values.T)):
            if TOTAL.fullmatch(nodes[at]):
                sums = np.nansum(cells[:-1, :-1], axis=0)
                keep[at] = not np.allclose(cells[-1, :-1], sums, rtol=0.005, atol=0)
        if not keep.all():
            self.notes.append(f"Skipped {list_some(nodes[~keep])}, which sums up the others.")
            values = values[keep[:n_rows]][:, keep[-n_columns:]]
        sides = None if is_second is None else is_second[keep]
        return replace(matrix, nodes=nodes[keep], is_second=sides, values=values)

    def _refuse_bare_matrix(self, frame: pd.DataFrame) -> None:
        has_side = frame.shape[1] > 3 and frame.iloc[:200, 0].is_unique
        for body in [frame, frame.iloc[:, 1:]][: 1 + has_side]:
            columns = [cells for _, cells in body.iloc[:, :9].items()]
            if len(columns) < 3 or not all(map(self.holds_numbers, columns)):
                continue
            corner = self.numbers(body.iloc[:50, :50])
            if np.isin(corner, (0, 1)).all() or (
                len(body) == body.shape[1] and (len(body) > 5 or is_like_adjacency(corner))
            ):
                raise self.ask_for_ends(
                    "This looks like a matrix, which needs the nodes' labels along the top and "
                    "down the side. Is it an edge list?"
                )


def listed(matrix: Matrix) -> EdgeTable:
    """Where zeros mark the non-edges, a blank is unknown. Otherwise only the edges are given."""
    table = matrix.edge_table(zeros=True)
    has_zeros = (~table.present & (table.pairs[:, 0] != table.pairs[:, 1])).any()
    return table if has_zeros else replace(table, is_filled=None)


def relabelled(table: EdgeTable, labels: Sequence[str]) -> EdgeTable:
    """The table with new labels. Nodes of one side that now share a label become one."""
    sides = np.zeros(len(labels), dtype=bool) if table.is_second is None else table.is_second
    keys = 2 * pd.factorize(nodes := np.array(labels, dtype=object))[0] + sides
    firsts = ~pd.Index(keys).duplicated()
    is_second = None if table.is_second is None else sides[firsts]
    pairs = pd.factorize(keys)[0][table.pairs]
    return replace(table, nodes=nodes[firsts], is_second=is_second, pairs=pairs)


def _counts_columns(names: Any) -> bool:
    """Whether a row is 0, 1, 2 and so on, as pandas heads the columns of an array."""
    return all(name == str(at) for at, name in enumerate(names))


def _is_an_array(rows: Any) -> bool:
    """Whether the first rows under 0, 1, 2 and so on could not go on from an edge 0–1."""
    if not any(map(is_number, rows[:, :2].flat)):
        return len(rows) > 0
    # Of a wide array, only the first few rows are at hand.
    is_square = (len(rows) == rows.shape[1] or rows.shape[1] >= SAMPLE) and all(rows[:, -1])
    return rows.shape[1] > 3 and (is_square or {*rows.flat} <= {"0", "1", "0.0", "1.0"})


def _has_arrows(frame: pd.DataFrame) -> bool:
    """Whether the second cell is an arrow, in every line but those of a lone node."""
    if frame.shape[1] < 3:
        return False
    middles, targets = (label_texts(frame.iloc[:, at]) for at in (1, 2))
    middles = middles[(middles != "") | (targets != "")]
    return len(middles) > 0 and all(map(_ARROW.fullmatch, middles))


def _cytoscape_ends(frame: pd.DataFrame) -> pd.DataFrame | None:
    """Cytoscape's table of edges has their ends only in their names: `a (binds) b`."""
    names = plain(frame.columns)
    if named_ends(names) or paired_names(names) or not {"name", "interaction"} <= {*names}:
        return None
    cells, kinds = (label_texts(frame.iloc[:, names.index(n)]) for n in ("name", "interaction"))
    ends = [cell.split(f" ({kind}) ") for cell, kind in zip(cells, kinds, strict=True)]
    if {*map(len, ends)} != {2}:
        return None
    return pd.DataFrame(ends, frame.index, ["source", "target"], dtype=object)


def _numbered_ends(source: Any, target: Any) -> tuple[Any, Any]:
    """As `_factorized`, for pairs of cells. Nodes are numbered as the lines name them."""
    if source.dtype == target.dtype == np.int64:
        codes, labels = _factorized(np.column_stack([source, target]).ravel())
        return codes.reshape(-1, 2), labels
    # Hashing text is the slow step, so each column has a thread.
    n_threads = thread_count(None) if len(source) > _LINES_FOR_THREADS else 1
    columns: Any = in_threads(pd.factorize, [source, target], n_threads)
    (first, left), (second, right) = columns
    if left.dtype != right.dtype:
        left, right = left.astype(object), right.astype(object)
    positions, labels = _factorized(left.append(right))
    # Codes count up as they appear, so their running maximum shows each one's first line.
    lines = [
        np.searchsorted(np.maximum.accumulate(codes), np.arange(len(distinct)))
        for codes, distinct in ((first, left), (second, right))
    ]
    order = pd.unique(positions[np.argsort(np.concatenate(lines), kind="stable")])
    order = order[order >= 0]
    numbers = np.append(np.argsort(order), -1)[positions]
    of_left, of_right = (np.append(part, -1) for part in np.split(numbers, [len(left)]))
    return np.column_stack([of_left[first], of_right[second]]), labels[order]


def _factorized(cells: Any) -> tuple[Any, Any]:
    """Each cell's position among the labels, or -1 for an empty one, and the labels."""
    codes, distinct = pd.factorize(cells)
    labels = label_texts(distinct)
    if cells.dtype.kind == "i":
        return codes, labels
    if isinstance(cells.dtype, pd.StringDtype) and labels.all():
        return codes, labels
    labels = np.where(labels == "", np.array(None), labels)
    positions, labels = pd.factorize(labels)  # 7 and "7" are one.
    return np.append(positions, -1)[codes], labels
