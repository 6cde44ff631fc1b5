"""What a cell's own spelling says about it, whatever else its column holds."""

import re
import unicodedata

import regex

from c2t.records import Scalar, Value

ROW = "row"
"""The type of a record that nothing gives another."""

_TRUTHS = {"yes": True, "true": True, "y": True, "no": False, "false": False, "n": False}
_BLANKS = frozenset({"", "-", "--", "–", "—", "n/a", "null", "nan", "#n/a"})
_ERROR = re.compile(r"#(?:DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!|SPILL!|#{2,})|[-+]?(?:inf|Infinity)")
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\0-\x08\x0e-\x1b\u00ad\u200b\ufeff]")
_BRACKETED = re.compile(r"""\[(?:(?:"[^"]*"|'[^']*'|[-\d.]+)(?:, ?|(?=\])))*\]""")
_BRACKETED_ITEM = re.compile(r""""([^"]*)"|'([^']*)'|([-\d.]+)""")
_SEPARATOR = regex.compile(r"(?<!&#?\w{2,6});|\|")  # not the end of an HTML entity
_WEAK_SEPARATOR = regex.compile(r",(?!\d)|(?<!\d),|\n")
_ITEM_WORDS = 6


def tidy(text: str) -> str:
    """One spelling for what looks the same: composed accents, single spaces, nothing invisible. Lines are kept."""
    if text.isascii() and text.isprintable() and "  " not in text:
        return text.strip()
    lines = unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).splitlines()
    return "\n".join(" ".join(line.split()) for line in lines if line.strip())


def label(record_type: str, field: str) -> str:
    """How a report names a field."""
    return field if record_type == ROW else f"{record_type}.{field}"


def spelling(value: Value) -> Scalar:
    """The cell that holds a value."""
    if isinstance(value, list):
        return "; ".join(str(spelling(item)) for item in value)
    return ("yes" if value else "no") if isinstance(value, bool) else value


def is_blank(text: str) -> bool:
    """Whether a cell says that it has no value."""
    return len(text) < 5 and text.lower() in _BLANKS


def is_error(text: str) -> bool:
    """Whether a cell shows a calculation that failed."""
    return bool(_ERROR.fullmatch(text))


def truth(text: str) -> bool | None:
    """The meaning of a word for yes or no."""
    return _TRUTHS.get(text.lower())


def listed(text: str) -> list[str] | None:
    """The items of a cell that can only be a list: `a; b`, `a|b` or `["a", "b"]`."""
    if text.startswith("[") and _BRACKETED.fullmatch(text):
        return ["".join(groups) for groups in _BRACKETED_ITEM.findall(text)]
    return _items(text, _SEPARATOR) if ";" in text or "|" in text else None


def maybe_listed(text: str) -> list[str] | None:
    """The items of a cell that may be a list, or else an address or a phrase: commas or lines part them."""
    return _items(text, _WEAK_SEPARATOR) if "," in text or "\n" in text else None


def _items(text: str, separator: regex.Pattern[str]) -> list[str] | None:
    items = [item.strip() for item in separator.split(text)]
    if len(items) < 2 or any(item.count(" ") >= _ITEM_WORDS for item in items):
        return None
    return [item for item in items if item]
