"""Read a table of nodes from a file."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from difflib import get_close_matches
from typing import Any, Literal

import numpy as np
import pandas as pd

from netinfer.core.errors import list_some, option
from netinfer.core.frames import named_ends, plain
from netinfer.core.validation import check_choice
from netinfer.io.delimited import tidy
from netinfer.io.grid import TOTAL, Grid, is_filled, label_texts
from netinfer.io.source import PathOrStream, open_source
from netinfer.io.titles import LABEL_HEADING
from netinfer.tables.cells import Notation, TextColumn, is_blank, is_number, shown_notation
from netinfer.tables.codes import may_be_codes
from netinfer.tables.columns import KINDS
from netinfer.tables.numbers import NumberTexts

_YEAR = re.compile(r"(?:1[7-9]|2[01])\d\d")
_NAMELESS = ("", "Unnamed: 0")
# A gene's place and number, which matrices of counts give before their samples.
_LOCUS = r"chr(?:om(?:osome)?)?|start|end|strand|length|width|entrez.*|(?:gene|probe)[\W_]?id"
_MOST_HINTS, _WIDE = 10, 500


class NoSuchColumnError(ValueError):
    """An option names a column that the file does not have."""

    option = ""


def read_table(
    file: PathOrStream,
    *,
    id_column: str | Literal[False] | None = None,
    header: bool | None = None,
    columns: Iterable[str] | None = None,
    column_types: Mapping[str, str] | None = None,
    transpose: bool = False,
    sheet: str | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read a table of nodes as a spreadsheet saved it.

    The separator, the encoding, the header's place and the way numbers and dates are written are
    found from the file. Where it could be read in two ways, a ValueError says what to pass.

    Parameters
    ----------
    file : path or open file
        Delimited text, which may be compressed, an .xlsx workbook, or Parquet.
    id_column : str or False, optional
        The column of labels; by default, the first. With False there is none, and the rows are
        numbered from 1.
    header : bool, optional
        Whether the table's first row names the columns. Needed only if that is ambiguous.
    columns : iterable of str, optional
        The attributes to keep. By default, all.
    column_types : mapping, optional
        "number", "category", "date" or "ignored" for some columns, in place of what they seem.
    transpose : bool
        The nodes are the file's columns, as in many expression matrices. The other parameters
        then speak of the table after it is turned.
    sheet : str, optional
        By default, the sheet named "nodes", or else the first that holds a table.
    decimal : {".", ","}, optional
    date_order : {"dmy", "mdy"}, optional
    encoding : str, optional
        Needed only if the one that is detected is wrong.

    Returns
    -------
    DataFrame
        Indexed by the labels, which are text as typed: `NA` and `007` stay so. Its
        `attrs["notes"]` lists whatever was skipped or interpreted.

    Examples
    --------
    >>> table = read_table(io.StringIO("id;height\\n007;1,80\\nNA;1,65"))
    >>> table["height"].to_dict()
    {'007': 1.8, 'NA': 1.65}
    """
    given, types = Notation(decimal, date_order), column_types or {}
    wanted = None if columns is None else [columns] if isinstance(columns, str) else [*columns]
    with open_source(file, encoding) as source:
        grid, notes = Grid(source, sheet, "nodes", decimal), source.notes
        if grid.cells.shape[1] < 2 and wanted != [] and id_column is not False:
            raise ValueError(
                "There is only one column, but a table needs labels and at least one attribute, "
                "separated by commas, semicolons or tabs."
            )
        if header is None:
            is_named = not {id_column, *(wanted or ())}.isdisjoint(grid.cells[0])
            header = is_named or transpose or grid.has_names or _has_header(grid, notes)
        as_typed = {tidy(str(name)).casefold() for name in [id_column, *types]}
        texts = [at for at, name in enumerate(grid.cells[0]) if name.casefold() in as_typed]
        texts += [0, 1] if grid.cells[0, 0] in _NAMELESS and grid.cells.shape[1] > 1 else [0]
        frame = grid.frame(header=header, labels=texts)
        frame = _transposed(frame, notes) if transpose else frame
        if not len(frame):
            raise ValueError("There are no rows below the header.")
        names = [
            " ".join(name.split()) or f"column {at}" for at, name in enumerate(frame.columns, 1)
        ]
        if id_column is False:
            names = ["", *names]
            frame.insert(0, "", np.arange(1, len(frame) + 1), allow_duplicates=True)
        first = _usual_label_column(frame, notes) if id_column is None else 0
        label_at = match_names(names, [id_column])[0] if id_column else first
        others = [at for at in range(first, len(names)) if at != label_at]
        chosen = others if wanted is None else list(dict.fromkeys(match_names(names, wanted)))
        if len(chosen) > 1 and label_at in chosen:
            chosen.remove(label_at)  # It was listed as a column to keep, not as an attribute.
        kinds = {
            at: check_choice("column type", kind, KINDS)
            for at, kind in zip(match_names(names, types), types.values(), strict=True)
        }
        frame = _without_totals(frame, label_at, notes)
        labels = _labels(frame, names, label_at)
        kept = [at for at in chosen if kinds.get(at) != "ignored"]
        table = typed_columns(
            frame.set_axis(names, axis=1), kept, others, kinds, given, grid, notes
        )
    table.index = labels
    table.attrs["notes"] = notes + _remarks(table, {names[at] for at in kinds})
    return table


def match_names(names: Sequence[str], wanted: Iterable[str]) -> list[int]:
    """The position of each wanted column. Letter case matters only where it tells two apart."""
    exact = {name: at for at, name in reversed(list(enumerate(names)))}
    positions = []
    for name in (tidy(str(name)) for name in wanted):
        if name not in exact:
            alike = [other for other in exact if other.casefold() == name.casefold()]
            if len(alike) != 1:
                near = get_close_matches(name, names, n=1)
                hint = f" Did you mean {near[0]!r}?" if near else ""
                raise NoSuchColumnError(
                    f"There is no column {name!r}. The columns are {list_some(names, 20)}.{hint}"
                )
            name = alike[0]
        positions.append(exact[name])
    return positions


def typed_columns(
    frame: pd.DataFrame,
    kept: list[int],
    witnesses: list[int],
    kinds: Mapping[int, str],
    given: Notation,
    grid: Grid,
    notes: list[str],
) -> pd.DataFrame:
    """The `kept` columns, with their text read. The `witnesses` show the file's conventions."""
    table = frame.iloc[:, kept]
    for name in table.columns[table.columns.duplicated()][:1]:
        raise ValueError(f"Two columns are named {name!r}. Rename one.")
    is_text = [each.kind == "O" and each.name != "category" for each in frame.dtypes]
    unread = [at for at in kept if is_text[at] or kinds.get(at) == "category"]
    texts = {
        at: TextColumn(frame.columns[at], frame.iloc[:, at])
        for at in {*unread, *(at for at in witnesses if is_text[at] and unread)}
    }
    shown = shown_notation((texts[at] for at in witnesses if at in texts), grid.notation)
    read: dict[Any, Any] = {}
    for column, kind in ((texts[at], kinds.get(at)) for at in unread):
        if kind == "category":
            read[column.name] = column.as_categories(merge=False).astype("category")
        else:
            read[column.name] = column.read(kind or column.kind, given, shown)
        if column.merged:
            notes.append(f"In column {column.name!r}: {column.describe_merges()}.")
    if read:
        parts = [table.drop(columns=list(read)), pd.DataFrame(read)]
        table = pd.concat(parts, axis=1)[table.columns]
    return table


def _remarks(table: pd.DataFrame, declared: set[str]) -> list[str]:
    remarks = []
    is_empty = np.asarray(table.isna().to_numpy().all(axis=1))
    if table.size and len(empty := table.index[is_empty]):
        remarks.append(f"Nodes that are blank throughout: {list_some(empty)}.")
    names = [name for name in table if name not in declared] if table.shape[1] < _WIDE else []
    codes = [name for name in names if may_be_codes(str(name), table[name].to_numpy())]
    if 0 < len(codes) <= _MOST_HINTS:
        setting = option("column_types", dict.fromkeys(codes, "category"))
        remarks.append(f"If these numbers are codes for categories, pass {setting}")
    return remarks


def _transposed(frame: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """The header becomes the first column, and the first column the header."""
    body = frame.iloc[:, 1:]
    is_remark = np.array([dtype.kind == "O" for dtype in body.dtypes], dtype=bool)
    is_remark[is_remark] = [
        not any(map(is_number, label_texts(cells))) and is_filled(cells).any()
        for _, cells in body.iloc[:200, is_remark].items()
    ]
    is_locus = np.array([bool(re.fullmatch(_LOCUS, name)) for name in plain(body.columns)], bool)
    is_remark = is_remark & (2 * (is_remark & ~is_locus).sum() < (~is_locus).sum()) | is_locus
    if is_remark.any():
        notes.append(f"Skipped {list_some(body.columns[is_remark])}, which describes the rows.")
        body = body.loc[:, ~is_remark]
    turned = body.T.set_axis(pd.Index(label_texts(frame.iloc[:, 0]), dtype=object), axis=1)
    turned.insert(0, frame.columns[0], turned.index, allow_duplicates=True)
    notes.append("The nodes are the file's columns.")
    return turned.rename_axis(index=None)


def _no_labels() -> str:
    return f"If the table has no labels, pass {option('id_column', False)}."


def _usual_label_column(frame: pd.DataFrame, notes: list[str]) -> int:
    """The first, unless pandas or R put nameless row numbers before one that is named as labels."""
    sample = label_texts(frame.iloc[:200, 0])
    is_counted = all(map(str.isdecimal, sample))
    if not is_counted and all(map(is_number, sample[:20])):
        notes.append(f"The labels, such as {sample[0]!r}, look like measurements. {_no_labels()}")
    is_nameless = frame.shape[1] > 2 and frame.columns[0] in _NAMELESS
    if not (is_nameless and is_counted and _could_label(frame, 1)):
        return 0
    notes.append("Skipped the first column, which holds row numbers and has no name.")
    return 1


def _could_label(frame: pd.DataFrame, at: int) -> bool:
    is_named = LABEL_HEADING.fullmatch(frame.columns[at])
    return bool(is_named) and len({*label_texts(frame.iloc[:, at])} - {""}) == len(frame)


def _has_header(grid: Grid, notes: list[str]) -> bool:
    """Whether the first row is a header. One with numbers wherever the rest do may not be."""
    top, below = grid.cells[0, :20], grid.cells[1:, :20]
    if not top[0] or not len(below) or LABEL_HEADING.fullmatch(top[0]):
        return True
    numeric = [at for at in range(len(top)) if grid.holds_numbers(at)]
    cells = [cell for cell in top[numeric] if not is_blank(cell)]
    if not cells or not all((numbers := NumberTexts(cells)).is_number):
        return True
    shares_a_word = np.delete((below == top) & (top != ""), [0, *numeric], axis=1).any()
    if 0 not in numeric and not shares_a_word:
        if all(map(_YEAR.fullmatch, cells)) and not _YEAR.fullmatch(below[0, numeric[0]]):
            return True
        # Doses, hours and wavelengths only rise or only fall.
        steps = np.sign(np.diff(numbers.values(max(numbers.marks)) if numbers.marks else []))
        if abs(steps.sum()) == len(steps) > 0:
            raise ValueError(
                f"Line {grid.lines[0]} could be a node, {top[0]!r}, or a header with the names "
                f"{list_some(cells, 3)}. Say which, with {option('header', False)} or "
                f"{option('header', True)}."
            )
    note = f"Line {grid.lines[0]} is taken as a node."
    notes.append(f"{note} If it is a header, pass {option('header', True)}.")
    return False


def _without_totals(frame: pd.DataFrame, label_at: int, notes: list[str]) -> pd.DataFrame:
    """Drop last rows that are named as totals and add up as such. A firm may be called Total."""
    labels, start = label_texts(frame.iloc[-20:, label_at]), 0
    while -start < len(labels) - 2 and TOTAL.fullmatch(labels[start - 1] or "total"):
        start -= 1
    if not start:
        return frame
    n_compared, n_equal = np.zeros((2, len(frame)), dtype=np.int64)
    for _, cells in frame.iloc[:, :50].items():
        with suppress(ValueError), np.errstate(all="ignore"):
            if cells.dtype.kind not in "if":
                cells = TextColumn(None, cells).read("number", Notation(), Notation())
            above, below = cells.iloc[:start].astype(float), cells.to_numpy(float)[start:, None]
            if above.nunique() > 1:
                summaries = [above.sum(), above.mean()]
                n_compared[start:] += ~np.isnan(below[:, 0])
                n_equal[start:] += np.isclose(below, summaries, rtol=0.005, atol=0).any(axis=1)
    is_total = 3 * n_equal > n_compared  # Ratios do not add up, and one column may by chance.
    notes += [f"Skipped line {line}, which sums up the others." for line in frame.index[is_total]]
    if labels[-1] and not is_total[-1]:
        notes.append(f"{labels[-1]!r} is kept as a node, because it does not sum up the others.")
    return frame[~is_total]


def _labels(frame: pd.DataFrame, names: Sequence[str], at: int) -> "pd.Index[Any]":
    cells, lines = frame.iloc[:, at], frame.index
    is_text = isinstance(cells.dtype, pd.StringDtype)
    texts: pd.Index[Any] = pd.Index(cells if is_text else label_texts(cells))
    if not (filled := is_filled(cells)).all():
        problem = f"Line {lines[~filled][0]} has no label in column {names[at]!r}. Give it one"
    elif (cells if is_text else texts).nunique() < len(texts):
        repeated = texts[texts.duplicated()][0]
        first, second = lines[texts == repeated][:2]
        problem = (
            f"Lines {first} and {second} have the same label, {repeated!r}, in column "
            f"{names[at]!r}. Each node needs its own"
        )
    else:
        return texts.rename(frame.columns[at] or None)
    if named_ends(names):
        raise ValueError("This is an edge list, but a table with one row per node is needed here.")
    likely = [name for other, name in enumerate(names[:200]) if _could_label(frame, other)]
    such_as = f", such as {likely[0]!r}" if likely else ""
    raise ValueError(
        f"{problem}. If the labels are in another column{such_as}, name it with "
        f"{option('id_column')}. {_no_labels()}"
    )
