"""Columns of text become numbers, dates or tidy text, with their blanks marked.

A column is judged as a whole. Where it can be read in two ways (`1.234`, `01/02/2024`), the file's
conventions decide; where they do not, it is an error.
"""

import re
import unicodedata
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from string import ascii_lowercase
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from netinfer.core.errors import option, quote
from netinfer.core.validation import check_choice
from netinfer.tables.dates import DateTexts
from netinfer.tables.numbers import NumberTexts

BLANKS = frozenset(
    {"", "-", "--", "–", "—", ".", "..", "...", "…", "?", ":", "n/a", "n.a.", "nan", "nat", "null"}
    | {"<na>", "\\n", "#n/a", "#na", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
)
# Blank among numbers or dates, but possibly an answer among words.
_NO_NUMBER = BLANKS | {"na", "none", "nil", "missing", "unknown", "nd", "n.d.", "tbd"}
_NO_NUMBER |= {f".{letter}" for letter in ascii_lowercase}  # Stata's reasons for a blank.
_YES_OR_NO = {"yes": "yes", "y": "yes", "no": "no", "n": "no"}
_VARIED = 5
_PADDED_CODE = re.compile(r"0\d+")
_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0")
_GENOTYPE = re.compile(r".|(?:(.)\1[ /]?)+")
#: An index with this name holds line numbers, which messages then cite.
LINE = "line of the file"


@dataclass(frozen=True)
class Notation:
    """How a table writes numbers and dates. None leaves it to the cells to show.

    `separator` is that of the file the table came from: `1,234` is a thousand in a file
    separated by commas, but need not be in one separated by semicolons.
    """

    decimal: str | None = None
    date_order: str | None = None
    separator: str = ","

    def __post_init__(self) -> None:
        if self.decimal is not None:
            check_choice("decimal mark", self.decimal, (".", ","))
        if self.date_order is not None:
            check_choice("date order", self.date_order, ("dmy", "mdy"))


class StoredNumber(str):
    """The text of a number that a workbook held as one. Its point is surely a decimal point."""

    __slots__ = ()


def as_text(cell: object) -> str:
    """A cell as a spreadsheet shows it: 7.0 is `7`."""
    if isinstance(cell, float | np.floating) and cell.is_integer() and abs(float(cell)) < 1e16:
        return str(int(cell))
    return str(cell)


def is_blank(text: str) -> bool:
    """Whether a text stands for a missing number."""
    return text.lower() in _NO_NUMBER


def is_number(text: str) -> bool:
    """Whether a text, taken alone, could be a number."""
    return NumberTexts([text]).is_number[0]


class TextColumn:
    """A column of text, or of mixed objects. Each distinct cell is looked at once.

    `words` maps texts, in lower case, to those that they stand for.
    """

    def __init__(
        self, name: Hashable, cells: "pd.Series[Any]", words: Mapping[str, str] | None = None
    ) -> None:
        self.name, self._labels = name, cells.index
        self.advice = (
            "Correct or empty that cell, or make the column 'category' or 'ignored' with "
            + option("column_types")
        )
        self.merged: dict[str, str] = {}
        self.decimal: str | None = None  # The mark that the cells proved, once they are read.
        try:
            self._codes, distinct = pd.factorize(cells.to_numpy(dtype=object))
        except TypeError:
            raise TypeError(
                f"Column {quote(name)} holds lists or other containers, but each cell must be a "
                "string, a number or a date."
            ) from None
        self._texts = [cell.strip() if type(cell) is str else as_text(cell) for cell in distinct]
        if words:
            self._texts = [words.get(text.lower(), text) for text in self._texts]
        self._has_stored_fractions = any(
            isinstance(cell, StoredNumber) or (isinstance(cell, float) and not cell.is_integer())
            for cell in distinct
        )
        is_filled = [lower not in _NO_NUMBER for lower in map(str.lower, self._texts)]
        self._filled = np.flatnonzero(is_filled)
        self._filled_texts = list(compress(self._texts, is_filled))

    @cached_property
    def numbers(self) -> NumberTexts:
        return NumberTexts(self._filled_texts)

    @cached_property
    def dates(self) -> DateTexts:
        return DateTexts(self._filled_texts)

    @cached_property
    def kind(self) -> str:
        """What most of the cells are: "number", "date" or "category"."""
        if self._mostly(self.numbers.is_number):
            texts = self._filled_texts  # Postcodes and the like keep their leading zeros.
            is_code = all(map(str.isalnum, texts)) and any(map(_PADDED_CODE.fullmatch, texts))
            return "category" if is_code else "number"
        return "date" if self._mostly(self.dates.is_date) else "category"

    def read(self, kind: str, given: Notation, shown: Notation) -> "pd.Series[Any]":
        """The column as `kind`. The notation `given` binds; the one `shown` settles doubts."""
        if kind == "number":
            return self._spread(self._filled, self._as_numbers(given, shown))
        if kind == "date":
            return self._spread(self._filled, self._as_dates(given, shown))
        return self.as_categories(merge=True)

    def as_categories(self, known: Collection[str] = (), *, merge: bool) -> "pd.Series[Any]":
        """The cells as text. `known` levels are never blank, and never merged with another.

        With `merge`, `Red` and `red.` take the commonest spelling, and `merged` records it.
        """
        texts = [unicodedata.normalize("NFC", " ".join(text.split())) for text in self._texts]
        blanks = {text for text in texts if text.lower() in BLANKS}
        blanks |= {na for na in ("NA", "na") if na in texts and not _is_a_code(na, texts)}
        blanks.difference_update(known, ["-"] if "+" in texts else [])
        kept = np.flatnonzero([text not in blanks for text in texts])
        if merge:
            answers = {texts[at].lower() for at in kept}.union(map(str.lower, known))
            is_yes_or_no = answers <= _YES_OR_NO.keys() and not answers <= {"y", "n"}
            key = (lambda text: _YES_OR_NO.get(text.lower())) if is_yes_or_no else _spelling_key
            usual = {key(level): level for level in known}
            for at in kept[np.argsort(-self._counts[kept], kind="stable")].tolist():
                level = usual.setdefault(key(texts[at]), texts[at])
                if level != texts[at] and texts[at] not in known:
                    self.merged[texts[at]] = level
            texts = [self.merged.get(text, text) for text in texts]
        return self._spread(kept, np.array(texts, dtype=object)[kept])

    def describe_merges(self) -> str:
        """The first few spellings that `as_categories` merged."""
        return ", ".join(f"{odd!r} read as {usual!r}" for odd, usual in [*self.merged.items()][:3])

    def _as_numbers(self, given: Notation, shown: Notation) -> Any:
        numbers = self.numbers
        if not self._filled_texts:
            return np.empty(0)
        if not all(numbers.is_number):
            self._refuse(numbers.is_number.index(False), f"is not a number. {self.advice}")
        decimal = "." if self._has_stored_fractions else given.decimal or self._decimal_mark(shown)
        if numbers.marks == {decimal}:
            self.decimal = decimal
        if decimal not in numbers.marks:
            self._refuse(
                numbers.first_misfit(decimal),
                f"is not a number if the decimal mark is {decimal!r}. Write all alike",
            )
        if (odd := numbers.first_in_other_unit()) is not None:
            self._refuse(odd, f"is not in the unit of the other cells. {self.advice}")
        values = numbers.values(decimal)
        is_huge = isinstance(values[0], int) and max(map(abs, values)) >= 2**63
        return np.array(values, dtype=object if is_huge else None)

    def _decimal_mark(self, shown: Notation) -> str:
        """Other columns may answer or raise a question, but never turn one value into another."""
        marks = self.numbers.marks
        if shown.separator != ";" and (at := self.numbers.first_list_of_choices()) is not None:
            self._refuse(
                at,
                f"may be a fraction or two answers. For fractions, pass {option('decimal', ',')} "
                f"when reading. {self.advice}",
            )
        if len(marks) < 2 or (at := self.numbers.first_with_mark()) is None:
            return _only(marks) or "."
        has_commas = any("," in text for text in self._filled_texts)
        if shown.separator == ";" or (shown.separator != "," and has_commas):
            mark = shown.decimal
        else:
            # Three decimals in every cell are how a program writes measurements.
            is_plain = shown.separator == "," and all("." in text for text in self._filled_texts)
            mark = "." if is_plain or shown.decimal != "," else None
        return mark or self._refuse(
            at,
            "may have a decimal mark or a thousands separator. Say which the decimal mark is, with "
            f"{option('decimal', '.')} or {option('decimal', ',')} when reading",
        )

    def _as_dates(self, given: Notation, shown: Notation) -> Any:
        dates = self.dates
        order = given.date_order or _only(dates.orders) or shown.date_order
        if order is None and dates.orders and (at := dates.first_ambiguous()) is not None:
            self._refuse(
                at,
                f"may have the day or the month first. Say which, with "
                f"{option('date_order', 'dmy')} or {option('date_order', 'mdy')} when reading",
            )
        values = dates.values(order or "dmy")
        if values.hasnans:
            self._refuse(
                int(np.argmax(values.isna())),
                f"is not a date, or orders day and month unlike the rest. {self.advice}",
            )
        return values.to_numpy()

    @cached_property
    def _counts(self) -> Any:
        return np.bincount(self._codes + 1, minlength=len(self._texts) + 1)[1:]

    def _mostly(self, fits: Sequence[bool]) -> bool:
        counts = self._counts[self._filled]
        counts_that_fit = counts[np.array(fits, dtype=bool)]
        # Many different numbers beside one frequent word, such as BDL, are still measurements.
        is_varied = len(counts_that_fit) >= max(_VARIED, 0.8 * len(counts))
        return bool(is_varied or 2 * counts_that_fit.sum() > counts.sum())

    def _spread(self, kept: Any, values: Any) -> "pd.Series[Any]":
        """A value for each row, from those of the distinct cells `kept`. The rest are blank."""
        position = np.full(len(self._texts) + 1, -1)
        position[kept] = np.arange(len(kept))
        rows = position[self._codes]
        if values.dtype.kind == "i" and (rows < 0).any() and np.abs(values).max() > 2**53:
            values = pd.array(values)  # Floats could mark the blanks, but would round the rest.
        cells = pd.api.extensions.take(values, rows, allow_fill=True)
        return pd.Series(cells, index=self._labels, name=self.name)

    def _refuse(self, at: Any, problem: str) -> NoReturn:
        label = self._labels[int(np.argmax(self._codes == self._filled[at]))]
        row = f"line {label}" if self._labels.name == LINE else f"row {quote(label)}"
        text = self._filled_texts[at][:60]
        place = row if self.name is None else f"column {quote(self.name)}, {row}"
        raise ValueError(f"In {place}, {text!r} {problem}.")


def shown_notation(columns: Iterable[TextColumn], presumed: Notation) -> Notation:
    """The notation on which all the columns that can be read in only one way agree."""
    marks, orders = set(), set()
    for column in columns:
        if column.kind == "number":
            marks.add(_only(column.numbers.marks))
        elif column.kind == "date":
            orders.add(_only(column.dates.orders))
    return replace(
        presumed,
        decimal=_only(marks - {None}) or presumed.decimal,
        date_order=_only(orders - {None}) or presumed.date_order,
    )


def _only(options: Collection[str | None]) -> str | None:
    return next(iter(options)) if len(options) == 1 else None


def _spelling_key(text: str) -> str:
    key = unicodedata.normalize("NFKC", text).casefold().rstrip(".")
    if whole := _WHOLE_NUMBER.fullmatch(key):  # pandas writes 1.0 in a column that has blanks.
        return whole[1]
    return text if _GENOTYPE.fullmatch(key[:40]) else key  # Case tells AA from Aa, and A from a.


def _is_a_code(na: str, texts: Iterable[str]) -> bool:
    """`NA` is North America beside `EU` and `AS`, but a blank beside `red` and `blue`."""
    same_case = str.isupper if na.isupper() else str.islower
    others = {text for text in texts if text != na and text.lower() not in BLANKS}
    if not others.isdisjoint({"YES", "yes"}) or not all(map(same_case, others)):
        return False
    n_codes = sum(len(text) == 2 and text.isalpha() for text in others)
    return n_codes > 0 and 4 * n_codes >= len(others)
