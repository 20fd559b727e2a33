"""Dates as people type them. A date that could mean two days is refused, never guessed at."""

from __future__ import annotations

import datetime
import re
import unicodedata

_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_TIME = re.compile(r"(?:t|,? )\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[ap]m)? ?(?:z|utc|gmt|[+-]\d\d:?\d\d)?$")
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_NAME = r"(?P<month>[a-z]{3,9})"
_YEAR = r"(?P<year>\d{4})"
_FORMS = (
    rf"{_YEAR} ?[-/.年] ?(?P<month>\d{{1,2}}) ?[-/.月] ?{_DAY} ?[日号.]?",
    rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)",
    rf"{_DAY}[-/. ]*(?:of )?{_NAME}[-/., ]*{_YEAR}",
    rf"{_NAME}[-/. ]*{_DAY}[-/., ]+{_YEAR}",
    rf"{_YEAR}[-/. ]{_NAME}[-/. ]{_DAY}",
)
_YEAR_LAST = r"(\d{1,2})[-/.] ?(\d{1,2})[-/.] ?(\d{4})"


def parse(text: str) -> datetime.date:
    """The day that the text names. The ValueError's message is written for people."""
    typed = " ".join(text.split())
    plain = re.sub("[‐-―−]", "-", unicodedata.normalize("NFKC", typed).lower())
    plain = _TIME.sub("", _WEEKDAY.sub("", plain))
    for form in _FORMS:
        if (match := re.fullmatch(form, plain)) and (month := _month(match["month"])) is not None:
            return _day(typed, int(match["year"]), month, int(match["day"]))
    if match := re.fullmatch(_YEAR_LAST, plain):
        first, second, year = map(int, match.groups())
        low, high = sorted((first, second))
        if low != high <= 12:
            one, other = _day(typed, year, second, first), _day(typed, year, first, second)
            raise ValueError(
                f"`{typed}` is ambiguous: write {one} if the day comes first, {other} if the month"
            )
        return _day(typed, year, low, high)
    raise ValueError(f"`{typed}` is not a date: write it as YYYY-MM-DD, with a four-digit year")


def _month(word: str) -> int | None:
    if word.isdigit():
        return int(word)
    return next((number for number, name in enumerate(_MONTHS, 1) if name.startswith(word)), None)


def _day(typed: str, year: int, month: int, day: int) -> datetime.date:
    try:
        return datetime.date(year, month, day)
    except ValueError:
        raise ValueError(f"`{typed}` is not a day in the calendar: write it as YYYY-MM-DD") from None
