"""Numbers as people type them into cells: "£450,000", "1.234,5 €", "45 %", "(12)"."""

import math
import re
from decimal import Decimal
from typing import NamedTuple

import regex

_CURRENCY = r"(?:[A-Z]{0,2}\p{Sc}|EUR|USD|GBP|CHF|JPY|CAD|AUD|INR|SEK|NOK|DKK|PLN|kr\.?|zł)"
_NUMBER = regex.compile(
    rf"(?P<sign>[-+−–]?)(?:(?P<currency>{_CURRENCY}) ?(?P<sign>-)?)?"
    r"(?P<digits>[.,]?\d(?:[\d.,'’ ]*\d)?)(?:[.,]-)?(?P<exponent>[eE][-+]\d{1,3}|(?<=\.\d+)[eE]\d{1,2})?"
    rf"(?(currency)(?P<scale>[kKmM]|bn)?| ?(?P<currency>{_CURRENCY}|%)?)"
)
_SCALES = {None: 1, "k": 10**3, "K": 10**3, "m": 10**6, "M": 10**6, "bn": 10**9}
_WITH_POINT = re.compile(r"(?!0[\d,'’ ])(?:\d{1,3}(?:[,'’ ]\d{3})+|\d{1,2}(?:,\d\d)+,\d{3}|\d{0,15})(?:\.\d+)?")
_SWAP_MARKS = str.maketrans(".,", ",.")
_NO_GROUPING = str.maketrans("", "", ",'’ ")
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF20)}  # full-width digits and signs
_DEBIT = re.compile(r"\((.+)\)|(.*[^.,])-")  # an accountant's minus; "45,-" is a price
_LONGEST = 40
_TELEPHONE = re.compile(r"\+[\d ]{8,}")


class Spelt(NamedTuple):
    """What a cell means under each decimal mark by which it can be read."""

    values: dict[str, int | float]
    unit: str  # a currency, "%" or ""


def read_number(text: str) -> Spelt | None:
    """None for what is no number. That includes codes: digits with a leading zero, or too many to count anything."""
    text = text.translate(_NARROW)
    debit = _DEBIT.fullmatch(text)
    if len(text) > _LONGEST or not (match := _NUMBER.fullmatch(debit[1] or debit[2] if debit else text)):
        return None
    if _TELEPHONE.fullmatch(text):
        return None
    factor = _SCALES[match["scale"]] * (-1 if debit or match["sign"] not in ("", "+") else 1)
    values: dict[str, int | float] = {}
    for mark, digits in (("point", match["digits"]), ("comma", match["digits"].translate(_SWAP_MARKS))):
        if _WITH_POINT.fullmatch(digits):
            number = float(Decimal(digits.translate(_NO_GROUPING) + (match["exponent"] or "")) * factor)
            if math.isfinite(number):
                values[mark] = plain_number(number)
    return Spelt(values, match["currency"] or "") if values else None


def plain_number(number: float) -> int | float:
    """12.0 is 12."""
    return int(number) if number.is_integer() and abs(number) < 2**53 else number
