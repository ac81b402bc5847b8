"""Numbers as people type them: `1,234.5`, `1.234,5`, `1 234`, `(12)`, `$5`, `7%`, `3 kg`."""

import re
from collections.abc import Sequence
from itertools import chain, compress

_MOST_DIGITS = 300  # An integer this long still has a finite double.
_PLAIN = re.compile(r"[-+.0-9eE]*")
_BARE = re.compile(r"[-+]?[\d.,][\d.,' ]*(?:[eE][-+]?\d+)?", re.ASCII)
_CHOICES = re.compile(r"[1-9]\d?(?:,[1-9]\d?)?")
_CURRENCY = r"[A-Z]{0,2}[$¢£¤¥\u20a0-\u20c0]"
# Only these may touch their number: `5k` and `5m` may be multiples, and `5A` a code.
_UNIT = r"[kmµn]g|[kcmµn]m|m[lLs]|lbs?|oz|ft|min|hrs?|yrs?|bp|kDa"
_WORD = r"(?![QqWw]\d)[^\W\d_][\w/²³]{0,9}"  # But for a year's quarter or week.
_DECORATED = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<prefix>{_CURRENCY}|(?:USD|EUR|GBP|CHF|JPY)(?= ))? *(?P<inner>[-+]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?)"
    rf"(?: ?(?P<symbol>%|°[CF]?|{_CURRENCY}|{_UNIT})| (?P<word>{_WORD}))?"
    r"(?P<trailing>-?)"
)
_ACCOUNTING = re.compile(rf"({_CURRENCY}) *(?:\((.+)\)|-)")  # Excel's `$(3)`, and `$ -` for 0.
_TYPOGRAPHY = str.maketrans("−–’\u00a0\u2009\u202f", "--'   ")
_TYPOGRAPHY |= {code + 0xFEE0: code for code in range(ord("!"), ord("~"))}  # Full-width forms.
_WORDS = {"true": "1", "false": "0", "∞": "inf", "-∞": "-inf"}


def _grammar(decimal: str, group: str) -> re.Pattern[str]:
    lakhs = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if group == "," else ""
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{group}' ]\d{{3}})+{lakhs})"
    unsigned = rf"(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:e[-+]?\d+)?"
    return re.compile(rf"[-+]?(?:{unsigned}|inf(?:inity)?)", re.IGNORECASE | re.ASCII)


_GRAMMAR = {".": _grammar(".", ","), ",": _grammar(",", ".")}
_TO_PYTHON = {".": str.maketrans("", "", ",' "), ",": str.maketrans(",", ".", ".' ")}


class NumberTexts:
    """The distinct texts of one column, seen as numbers.

    Attributes
    ----------
    is_number : list of bool
        Whether each text is a number with either decimal mark.
    marks : set of str
        The decimal marks under which all of those are numbers.
    units : set of str
    """

    def __init__(self, texts: Sequence[str]) -> None:
        self._bare = list(texts)
        self._unit_of: dict[int, str] = {}
        self._plain = _plain_values(texts)
        if self._plain is None:
            self._strip_units(texts)
            point, comma = (grammar.fullmatch for grammar in _GRAMMAR.values())
            self.is_number = [bool(point(text) or comma(text)) for text in self._bare]
        else:
            self.is_number = [True] * len(texts)
        self.units = set(self._unit_of.values())
        self.marks = {
            mark
            for mark, grammar in _GRAMMAR.items()
            if (mark == "." and self._plain is not None)
            or all(map(grammar.fullmatch, compress(self._bare, self.is_number)))
        }

    def _strip_units(self, texts: Sequence[str]) -> None:
        for at, text in enumerate(texts):
            if not _BARE.fullmatch(text):
                self._bare[at], unit = _undecorate(text)
                if unit:
                    self._unit_of[at] = unit
        if sum(unit.isalpha() for unit in set(self._unit_of.values())) > 1:
            # Not measurements, but texts that start with a number, such as addresses.
            for at in self._unit_of:
                self._bare[at] = texts[at]
            self._unit_of = {}
        if all(text.endswith("-") for text in texts):  # Bands such as `50-`, not debts.
            self._bare, self._unit_of = list(texts), {}

    def first_misfit(self, decimal: str) -> int | None:
        """The first text that is no number with this decimal mark."""
        fits = _GRAMMAR[decimal].fullmatch
        return next((at for at, text in enumerate(self._bare) if not fits(text)), None)

    def first_with_mark(self) -> int | None:
        """The first text whose value depends on the decimal mark."""
        return next((at for at, text in enumerate(self._bare) if "." in text or "," in text), None)

    def first_list_of_choices(self) -> int | None:
        """The first text such as `1,3`, if all could be the codes of answers that were ticked.

        Such codes rise within a cell, and nearly fill a range from 1. Halves are far likelier.
        """
        if not all(map(_CHOICES.fullmatch, self._bare)):
            return None
        answers = [[*map(int, text.split(","))] for text in self._bare]
        pairs, codes = [each for each in answers if each[1:]], {*chain(*answers)}
        are_halves = all(second == 5 for _, second in pairs)
        if are_halves or len(pairs) == len(answers) or 4 * len(codes) < 3 * max(codes):
            return None
        return self.first_with_mark() if all(first < second for first, second in pairs) else None

    def first_in_other_unit(self) -> int | None:
        """The first text whose unit is at odds with the rest: `5` beside `7%` or `7 M`."""
        if not self.units:
            return None
        usual = next(iter(self._unit_of.values()))
        implied = usual if re.fullmatch(f"{_CURRENCY}|°.?", usual) else ""
        if not implied and 2 * len(self._unit_of) < len(self._bare) - 1:
            return next(iter(self._unit_of))  # The few with a unit are the odd ones.
        odd = (at for at in range(len(self._bare)) if self._unit_of.get(at, implied) != usual)
        return next((at for at in odd if self._bare[at].strip("0.,")), None)

    def values(self, decimal: str) -> list[int] | list[float]:
        """The numbers, as integers if all are written so."""
        if decimal == "." and self._plain and not all(map(float.is_integer, self._plain)):
            return self._plain
        plain = "\n".join(self._bare).translate(_TO_PYTHON[decimal]).split("\n")
        if "%" in self.units:
            return [float(text if "e" in text.lower() else text + "e-2") for text in plain]
        if all(len(text) < _MOST_DIGITS and text.lstrip("+-").isdigit() for text in plain):
            return list(map(int, plain))
        return list(map(float, plain))


def _plain_values(texts: Sequence[str]) -> list[float] | None:
    """The values, if all are written as a program writes them. Most large files are."""
    try:
        return list(map(float, texts)) if _PLAIN.fullmatch("".join(texts)) else None
    except ValueError:
        return None


def _undecorate(text: str) -> tuple[str, str]:
    """Split a text into a signed number and its unit. Other texts come back as they are."""
    text = text.translate(_TYPOGRAPHY).removeprefix("'")
    if account := _ACCOUNTING.fullmatch(text):
        text = f"({account[1]}{account[2]})" if account[2] else f"{account[1]}0"
    in_brackets = text.startswith("(") and text.endswith(")")  # An accountant's minus.
    parts = _DECORATED.fullmatch(text[1:-1] if in_brackets else text) if len(text) < 60 else None
    if parts is None:
        return _WORDS.get(text.lower(), text), ""
    sign = "-" * in_brackets + parts["sign"] + parts["inner"] + parts["trailing"]
    unit = (parts["prefix"] or "") + (parts["symbol"] or parts["word"] or "")
    return sign + parts["digits"], unit
