"""The ways to write a value by rule. Which of them a field uses is learnt."""

import re
from collections.abc import Sequence
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache

from c2t.facts import english
from c2t.facts.cells import CellValue, as_date

COPY = "copy"
LEARNT = "learnt"
"""The form of a wording that no rule gives."""
NEAR = "near"
"""The form of a number in a training text that is close to its field's value; it is never written."""
ORDINALS = ("ordinal", "nth")

_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d{0,8}[1-9])?")
_TIME = re.compile(r"(?!0\d\d$)([01]?\d|2[0-3]):?([0-5]\d)")
_SEPARATORS = {"": ("", "."), ",": (",", "."), ".": (".", ","), " ": (" ", ","), "decimal comma": ("", ",")}
_UNITS = {"k": 10**3, "m": 10**6, " million": 10**6, "bn": 10**9, " billion": 10**9}


def is_rounding(form: str) -> bool:
    """Whether a form may lose digits."""
    return form.startswith("round")


def number_in(value: CellValue) -> Decimal | None:
    """The number that a value is, or spells plainly; "007" is no number."""
    if type(value) in (int, float) or (isinstance(value, str) and _PLAIN_NUMBER.fullmatch(value)):
        number = Decimal(str(value))
        return number.normalize() if number.is_finite() and abs(number) < 10**18 else None
    return None


@lru_cache(maxsize=1 << 16, typed=True)
def renderings(value: CellValue) -> dict[str, str]:
    """Each form that applies to a single value, with its text. The first is `COPY`."""
    if isinstance(value, bool):
        return {COPY: "yes" if value else "no"}
    if (number := number_in(value)) is not None:
        return _numbers(number) | _clock(str(value))
    if isinstance(value, str) and (day := as_date(value)):
        return _dates(day)
    text = " ".join(str(value).split())
    spaced = text.replace("_", " ")
    title = " ".join(word[:1].upper() + word[1:] for word in spaced.split())
    return {COPY: text, "spaced": spaced, "lower": spaced.lower(), "title": title, "upper": spaced.upper()} | _clock(
        text
    )


def listing(
    items: Sequence[Sequence[str]], between: Sequence[str], last: Sequence[str], pair: Sequence[str]
) -> list[str]:
    """The tokens of a list, given those of its items and what stands between two, before the last, and in a pair."""
    tokens = list(items[0])
    for position, item in enumerate(items[1:], start=2):
        tokens += [*(between if position < len(items) else last if position > 2 else pair), *item]
    return tokens


def _numbers(number: Decimal) -> dict[str, str]:
    amounts = {"": number, "fixed 1": _rounded(number, "0.1"), "fixed 2": _rounded(number, "0.01")}
    amounts = {name: amount for name, amount in amounts.items() if amount == number}
    amounts |= {"round": _rounded(number, "1"), "round 0.1": _rounded(number, "0.1")}
    amounts |= {"round 0.01": _rounded(number, "0.01")}
    amounts |= {
        f"round {step}": _rounded(number / step, "1") * step
        for step in (5, 10, 100, 1000)
        if step < 100 or abs(number) > step
    }
    if 0 <= number <= 1:
        amounts["percent"] = (number * 100).normalize()
    forms = {}
    for name, amount in amounts.items():
        for style, marks in _SEPARATORS.items():
            forms[f"{name} [{style}]" if style else name or COPY] = _digits(amount, *marks)
    for unit, size in _UNITS.items():
        if size <= abs(number) < 1000 * size:
            forms[f"in {unit.strip()}"] = _digits((number / size).normalize(), "", ".") + unit
            forms[f"round in {unit.strip()}"] = _digits(_rounded(number / size, "0.1").normalize(), "", ".") + unit
    if number == int(number) and number >= 0:
        whole = int(number)
        forms["nth"] = english.nth(whole)
        if whole < 100:
            forms |= {"words": english.cardinal(whole), "hyphenated": english.cardinal(whole).replace(" ", "-")}
        if 0 < whole < 100:
            forms["ordinal"] = english.ordinal(whole)
    return forms


def _clock(text: str) -> dict[str, str]:
    """A time of day, given as 17:30 or 1730, on the twelve-hour clock."""
    if not (match := _TIME.fullmatch(text)):
        return {}
    hour, minutes = int(match[1]), match[2]
    half, shown = "am" if hour < 12 else "pm", hour % 12 or 12
    times = {mark: f"{shown}{mark}{minutes}" if int(minutes) else str(shown) for mark in (":", ".", "")}
    return {f"clock h{mark}mm{gap}": f"{time}{gap}{half}" for mark, time in times.items() for gap in ("", " ")}


def _rounded(number: Decimal, step: str) -> Decimal:
    return number.quantize(Decimal(step), ROUND_HALF_UP) + 0  # adding 0 takes the sign off a negative zero


def _digits(number: Decimal, group: str, point: str) -> str:
    return f"{number:,f}".translate({ord(","): group, ord("."): point})


def _dates(day: date) -> dict[str, str]:
    month = english.MONTHS[day.month - 1]
    parts = {"d": day.day, "dd": f"{day.day:02}", "dth": english.nth(day.day), "m": day.month, "mm": f"{day.month:02}"}
    parts |= {"month": month, "mon": month[:3], "y": day.year, "yy": f"{day.year % 100:02}"}
    layouts = [f"{{{d}}} {{{m}}}{y}" for d in ("d", "dth") for m in ("month", "mon") for y in (" {y}", "")]
    layouts += [f"{{{m}}} {{{d}}}{y}" for d in ("d", "dth") for m in ("month", "mon") for y in (", {y}", "")]
    layouts += ["{dd}/{mm}/{y}", "{d}/{m}/{y}", "{mm}/{dd}/{y}", "{m}/{d}/{y}", "{dd}/{mm}/{yy}", "{mm}/{dd}/{yy}"]
    layouts += ["{dd}.{mm}.{y}", "{d}.{m}.{y}", "{d}. {m}. {y}", "{dd}-{mm}-{y}", "{y}/{mm}/{dd}"]
    return {COPY: day.isoformat()} | {layout: layout.format(**parts) for layout in layouts}
