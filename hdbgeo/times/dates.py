"""Calendar dates in text. A log has few different ones, so each is parsed alone."""

import datetime
import re

import numpy as np

from hdbgeo.arrays import Floats
from hdbgeo.errors import InputError

DAY_S = 86_400
_EPOCH = datetime.datetime(1970, 1, 1)
_YEAR_LAST = re.compile(r"(\d\d?)([-/. ]) ?(\d\d?)\2 ?(\d\d|\d{4})")
_YEAR_FIRST = re.compile(r"(\d{4})\D? ?(\d\d?)\D? ?(\d\d?)\D?")


def day_comes_first(texts: list[str], order: str | None, name: str) -> bool:
    """In dates such as 03/04/2026. One date with a 13th or later settles it for all."""
    if order:
        return order == "dmy"
    found = [match for text in texts if (match := _YEAR_LAST.fullmatch(text))]
    day_first = sum(12 < int(match[1]) <= 31 and int(match[3]) <= 12 for match in found)
    month_first = sum(12 < int(match[3]) <= 31 and int(match[1]) <= 12 for match in found)
    # Nobody writes the month first with points.
    doubtful = [m[0] for m in found if m[2] != "." and int(m[1]) != int(m[3])]
    if doubtful and bool(day_first) == bool(month_first):
        raise InputError(
            f"in dates such as {doubtful[0]!r}, in column {name!r}, day and month cannot be told "
            "apart. Pass --date-order dmy or --date-order mdy"
        )
    return not month_first


def midnights(texts: list[str], day_first: bool) -> Floats:
    """In seconds since 1970; NaN for what is no whole date."""
    dates = (_date(text, day_first) for text in texts)
    return np.array([np.nan if d is None else (d - _EPOCH).total_seconds() for d in dates], float)


def _date(text: str, day_first: bool) -> datetime.datetime | None:
    try:
        if match := _YEAR_LAST.fullmatch(text):
            day, month = (match[1], match[3]) if day_first else (match[3], match[1])
            year = "%y" if len(match[4]) == 2 else "%Y"
            return datetime.datetime.strptime(f"{day} {month} {match[4]}", f"%d %m {year}")
        if match := _YEAR_FIRST.fullmatch(text):
            return datetime.datetime(int(match[1]), int(match[2]), int(match[3]))
        return _in_words(text) if re.search("[A-Za-z]{3}", text) and len(text) < 50 else None
    except (ValueError, OverflowError):
        return None


def _in_words(text: str) -> datetime.datetime | None:
    """dateutil takes what is missing from a default, so a whole date is the same under two."""
    from dateutil.parser import parse

    one, other = (
        parse(text, default=datetime.datetime(2000 + n, n, n), dayfirst=True, ignoretz=True)
        for n in (1, 2)
    )
    return one if one == other else None
