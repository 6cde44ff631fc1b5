"""Dates as people type them into cells. The names of months are read in English only."""

import re
from datetime import date, datetime, timedelta

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:length]: i for i, name in enumerate(_MONTHS.split(), 1) for length in (3, 4, 9)}
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_NAME = r"(?P<month>[a-z]{3,9})\.?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_TIME = (
    r"(?:(?:T|,? (?:at )?)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?"
    r" ?(?P<half>[ap]m)?(?P<zone>Z|[-+]\d\d:?\d\d)?)?"
)


def _form(pattern: str) -> re.Pattern[str]:
    return re.compile(_WEEKDAY + pattern + _TIME, re.IGNORECASE)


_CERTAIN = (
    _form(r"(?P<year>\d{4})[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)日?"),
    _form(rf"{_DAY}(?: of |[- /]){_NAME},?[- /]{_YEAR}"),
    _form(rf"{_NAME} {_DAY},? (?P<year>\d{{4}})"),
    _form(r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4}|(?<=\d\d\.\d\d\.)\d\d)"),  # "1.2.10" is a version
)
_EITHER_ORDER = _form(r"(?P<day>\d\d?)[-/](?P<month>\d\d?)[-/](?P<year>\d{4}|(?<=/)\d\d)")
_CENTURY_PIVOT = 69  # POSIX: 68 is 2068, and 69 is 1969


def read_date(text: str) -> dict[str, str]:
    """The ISO date that a cell means under each order ("dmy", "mdy") in which it is one."""
    if not 6 <= len(text) <= 50:
        return {}
    if match := _EITHER_ORDER.fullmatch(text):
        orders = {"dmy": _iso(match, "day", "month"), "mdy": _iso(match, "month", "day")}
        return {order: day for order, day in orders.items() if day}
    for form in _CERTAIN:
        if (match := form.fullmatch(text)) and (day := _iso(match, "day", "month")):
            return {"dmy": day, "mdy": day}
    return {}


def serial_date(number: float) -> str | None:
    """The day, from 1927 to 2119, that a spreadsheet shows as a number when its cell has lost its format."""
    return (date(1899, 12, 30) + timedelta(number)).isoformat() if 10_000 <= number < 80_000 else None


def _iso(match: re.Match[str], day: str, month: str) -> str | None:
    year = int(match["year"])
    if len(match["year"]) == 2:
        year += 2000 if year < _CENTURY_PIVOT else 1900
    hour, minute, second = (int(match[part] or 0) for part in ("hour", "minute", "second"))
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"].lower() == "pm")
    try:
        number = _MONTH_NUMBERS.get(match[month].lower()) or int(match[month])
        moment = datetime(year, number, int(match[day]), hour, minute, second)
    except ValueError:
        return None
    return moment.isoformat() + (match["zone"] or "").upper() if hour or minute or second else moment.date().isoformat()
