"""Dates as people type them: `2024-03-31`, `31/03/2024`, `3/31/24 9:30`, `31 March 2024`."""

import re
from collections.abc import Sequence

import pandas as pd

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_YEAR = r"(?:\d{4}|\d\d)"
_TIME = r"(?:(?:T|,? )\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?(?: ?(?:Z|UTC|GMT|[-+][\d:]+))?)?"
_YEAR_LAST = re.compile(rf"(\d\d?)([-/.]) ?(\d\d?)\2 ?({_YEAR}{_TIME})", re.IGNORECASE)
_SELF_EVIDENT = re.compile(
    rf"(?:\d{{4}}([-/.])\d\d?\1\d\d?|(?:19|20)\d\d-(?:0[1-9]|1[0-2])|{_MONTH}[- ]\d{{4}}"
    rf"|\d{{4}}[- ]{_MONTH}(?:[- ]{_DAY})?"
    rf"|(?:[a-z]{{3}}(?:[a-z]*day)?,? )?"
    rf"(?:{_DAY}\.?[- /]?{_MONTH}[- /]?{_YEAR}|{_MONTH} {_DAY},? {_YEAR})){_TIME}",
    re.IGNORECASE,
)
_QUARTER = re.compile(r"(\d{4})[- ]?Q([1-4])|Q([1-4])[- ](\d{4})", re.IGNORECASE)
_SHORT_YEAR = re.compile(rf"\A(?!\d{{4}})([^:]*?[^\d:])(\d\d)(?={_TIME}\Z)", re.IGNORECASE)


class DateTexts:
    """The distinct texts of one column, seen as dates.

    Attributes
    ----------
    is_date : list of bool
        Whether each text has the form of a date.
    orders : set of str
        Those of "dmy" and "mdy" that the texts allow.
    """

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts = [_without_quarter(text) for text in texts]
        self._year_last = {
            at: parts for at, text in enumerate(texts) if (parts := _YEAR_LAST.fullmatch(text))
        }
        self.is_date = [
            at in self._year_last or bool(_SELF_EVIDENT.fullmatch(text))
            for at, text in enumerate(texts)
        ]
        self.orders = {"dmy", "mdy"}
        for parts in self._year_last.values():
            if int(parts[1]) > 12:
                self.orders.discard("mdy")
            if int(parts[3]) > 12:
                self.orders.discard("dmy")
        if len(self.orders) == 2 and any(parts[2] == "." for parts in self._year_last.values()):
            self.orders = {"dmy"}  # Wherever dates are written with dots, the day comes first.

    def first_ambiguous(self) -> int | None:
        """The first text whose date depends on the order of day and month."""
        both_ways = (at for at, parts in self._year_last.items() if int(parts[1]) != int(parts[3]))
        return next(both_ways, None)

    def values(self, order: str) -> "pd.DatetimeIndex":
        """The dates, in UTC where a zone is given. NaT marks a text that is no date."""
        texts = [text if fits else "" for text, fits in zip(self._texts, self.is_date, strict=True)]
        for at, parts in self._year_last.items():
            day, month = (parts[1], parts[3]) if order == "dmy" else (parts[3], parts[1])
            # pandas would swap an impossible month with the day.
            texts[at] = f"{month}/{day}/{parts[4]}" if int(month) <= 12 else ""
        texts = [_SHORT_YEAR.sub(_full_year, text, count=1) for text in texts]
        return pd.to_datetime(texts, format="mixed", errors="coerce", utc=True).tz_localize(None)


def _without_quarter(text: str) -> str:
    """A quarter as its first day, and any other text as it is."""
    if parts := _QUARTER.fullmatch(text):
        return f"{parts[1] or parts[4]}-{3 * int(parts[2] or parts[3]) - 2}-1"
    return text


def _full_year(parts: re.Match[str]) -> str:
    """1930 to 2029, as in spreadsheets. pandas' choice would move with today's date."""
    return f"{parts[1]}{20 if int(parts[2]) < 30 else 19}{parts[2]}"
