"""Dates as spreadsheets write them. Where 01/02/2027 could be either, nothing is guessed."""

import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from typing import Literal

from dateutil import parser

from accessctl.errors import UserError

DateOrder = Literal["day-first", "month-first"]

_YEAR_LAST = re.compile(r"(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)\b")
_SERIAL = re.compile(r"[3-7]\d{4}([.,]\d+)?")
_SERIAL_ZERO = date(1899, 12, 30)
_FILLERS = [datetime.fromisoformat(text) for text in ("2000-01-01", "2004-03-03")]


def order_shown_by(texts: Iterable[str]) -> DateOrder | None:
    """One date such as 31/01/2027 settles the order for a whole file."""
    shown: set[DateOrder] = set()
    for text in texts:
        if found := _YEAR_LAST.match(text):
            if int(found[1]) > 12 or found[2] == ".":
                shown.add("day-first")
            if int(found[3]) > 12:
                shown.add("month-first")
    return shown.pop() if len(shown) == 1 else None


def read_date(text: str, order: DateOrder | None) -> date:
    if _SERIAL.fullmatch(text):
        return _SERIAL_ZERO + timedelta(days=int(text[:5]))
    try:
        return _year_last(found, order) if (found := _YEAR_LAST.match(text)) else _spelled_out(text)
    except (ValueError, ArithmeticError):
        raise UserError(f'"{text}" is not a date. Write it like 2027-01-31.') from None


def _year_last(found: re.Match[str], order: DateOrder | None) -> date:
    first, second, year = int(found[1]), int(found[3]), int(found[4])
    if order is None and first != second:
        raise UserError(f'"{found[0]}" could be day-first or month-first. Choose the date order.')
    month, day = (first, second) if order == "month-first" else (second, first)
    return date(year + 2000 if year < 100 else year, month, day)


def _spelled_out(text: str) -> date:
    """The parser fills in what is missing, so a whole date is one that no filler changes."""
    if not re.search(r"\d{4}|[^\W\d]{3}", text):
        raise ValueError
    one, other = (parser.parse(text, default=filler, ignoretz=True).date() for filler in _FILLERS)
    if one != other:
        raise ValueError
    return one
