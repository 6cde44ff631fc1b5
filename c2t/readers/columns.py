"""The cells of tables and plain objects become values.

A cell's spelling decides nearly all of its value, so that one row reads as it would among many. Its column decides
only what `Schema.conform` can put right from the training data (a code or a number, a word or a truth value, one
item or a list), and which of two readings of a number or date holds. Where nothing settles that, it is an error.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice

from c2t.errors import C2TError
from c2t.progress import log
from c2t.readers import cells
from c2t.readers.dates import read_date, serial_date
from c2t.readers.numbers import Spelt, plain_number, read_number
from c2t.readers.options import Reading
from c2t.records import Example, Scalar, Value

LOOKAHEAD = 5_000  # rows or objects from which a file's conventions are learnt
_REMEMBERED = 10_000  # cells of one column whose values are kept
_CODE_NAME = re.compile(r"(?:^|[\W_])(?:id|zip|zipcode|postcode|plz|code|phone|telephone|sku|isbn|ref)$")
_ZERO_LED = re.compile(r"0\d+").fullmatch
_POINT_CURRENCIES = ("£", "$", "¥", "₹")  # written where a comma parts thousands


def typed(drafts: Iterator[Example], reading: Reading, lookahead: int, semicolons: bool = False) -> Iterator[Example]:
    """Examples whose fields hold values, from ones whose fields hold cells. Semicolons hint at decimal commas."""
    first = list(islice(drafts, lookahead))
    samples: dict[str, Counter[Scalar]] = defaultdict(Counter)
    for record in (record for example in first for record in example.records):
        for name, cell in record.fields.items():
            if not isinstance(cell, list):
                samples[name][cell] += 1
    conventions = _Conventions(reading, semicolons)
    columns = {name: _Column(name, sample, conventions) for name, sample in samples.items()}
    for example in chain(first, drafts):
        for record in example.records:
            fields = {}
            for name, cell in record.fields.items():
                column = columns.get(name) or _Column(name, Counter(), conventions)
                if (value := column.value(cell, example.origin)) is not None:
                    fields[name] = value
            record.fields = fields
        yield example


class _Conventions:
    """What holds for a whole file."""

    def __init__(self, reading: Reading, semicolons: bool) -> None:
        self.reading = reading
        self.semicolons = semicolons
        self.marks: set[str] = set()  # the decimal marks and orders of dates that some cell proves
        self.orders: set[str] = set()
        self.warned: set[tuple[str, str]] = set()


class _Column:
    def __init__(self, name: str, given: Counter[Scalar], file: _Conventions) -> None:
        sample = Counter({cell: count for cell, count in given.items() if isinstance(cell, str)})
        self._name, self._file = name, file
        self._values: dict[str, Value | None] = {}
        texts = [text for text in map(cells.tidy, sample) if not cells.is_blank(text) and not cells.is_error(text)]
        self._codes = bool(_CODE_NAME.search(name)) or any(map(_ZERO_LED, texts))
        numbers = [] if self._codes else [number for text in texts if (number := read_number(text))]
        self._marks = _proved(number.values for number in numbers)
        self._orders = _proved(map(read_date, texts))
        file.marks |= self._marks
        file.orders |= self._orders
        self._numeric = sum(count for cell, count in sample.items() if not read_number(cell)) < given.total() / 2
        self._dated = sum(count for cell, count in sample.items() if read_date(cell)) > given.total() / 2
        self._unit = ""
        # A lone "N" may be north.
        self._truths = all(cells.truth(text) is not None for text in texts) and {*map(str.lower, texts)} != {"n"}
        self._lists = any(cells.listed(text) is not None for text in texts)
        self._comma_lists = not (self._lists or numbers) and _are_comma_lists(sample)

    def value(self, cell: Value, where: str) -> Value | None:
        """None for an empty cell."""
        if isinstance(cell, list):
            return self._items(cell, where)
        if not isinstance(cell, str):
            return self._scalar(cell, where)
        if cell in self._values:
            return self._values[cell]
        value = self._read(cells.tidy(cell), where)
        if len(self._values) < _REMEMBERED:
            self._values[cell] = value
        return value

    def _read(self, text: str, where: str) -> Value | None:
        items = cells.listed(text)
        if items is None and (self._lists or self._comma_lists):
            items = (cells.maybe_listed(text) if self._comma_lists else None) or [text]
        return self._scalar(text, where) if items is None else self._items(items, where)

    def _items(self, items: Iterable[Scalar], where: str) -> Value | None:
        values = (self._scalar(cells.tidy(item) if isinstance(item, str) else item, where) for item in items)
        return [value for value in values if value is not None] or None

    def _scalar(self, cell: Scalar, where: str) -> Scalar | None:
        if isinstance(cell, bool):
            return cell
        if not isinstance(cell, str):
            number = plain_number(cell) if isinstance(cell, float) else cell
            return str(number) if self._codes else (self._dated and serial_date(number)) or number
        if cells.is_blank(cell):
            return None
        if cells.is_error(cell):
            self._warn(where, "error", f"shows the error {cell}; such cells are taken as empty")
            return None
        if self._truths and (truth := cells.truth(cell)) is not None:
            return truth
        if not self._codes and (spelt := read_number(cell)):
            number = self._number(cell, spelt, where)
            return (self._dated and serial_date(number)) or number
        if dates := read_date(cell):
            return self._date(cell, dates, where)
        if self._dated or (self._numeric and not self._codes):
            held = "dates" if self._dated else "numbers"
            self._warn(where, "word", f"holds {held}, but this cell is {cell[:40]!r}; it is kept as words")
        return cell

    def _number(self, cell: str, spelt: Spelt, where: str) -> int | float:
        if spelt.unit and self._unit not in ("", spelt.unit):
            self._warn(where, "unit", f"mixes {self._unit} and {spelt.unit}, and only the numbers are kept")
        self._unit = self._unit or spelt.unit
        values = spelt.values
        if len(set(values.values())) == 1:
            return next(iter(values.values()))
        if mark := self._file.reading.decimal or _only(self._marks) or self._likely_mark(cell, spelt.unit):
            return values[mark]
        raise C2TError(
            f"{where}: {cell!r} in {self._name!r} can be {values['point']} or {values['comma']}; "
            "say which with --decimal point or --decimal comma"
        )

    def _likely_mark(self, cell: str, unit: str) -> str | None:
        """The decimal mark of a column that has only numbers such as 1,234 or 1.234."""
        if self._marks:
            return None
        if unit in _POINT_CURRENCIES and "," in cell:
            return "point"
        if self._file.semicolons or self._file.marks == {"comma"}:
            return _only(self._file.marks)
        money_with_point = unit not in ("", "%") and "." in cell and "point" not in self._file.marks
        return None if "comma" in self._file.marks or money_with_point else "point"

    def _date(self, cell: str, dates: dict[str, str], where: str) -> str:
        if len(set(dates.values())) == 1:
            return next(iter(dates.values()))
        if order := self._file.reading.date_order or _only(self._orders or self._file.orders):
            return dates[order]
        raise C2TError(
            f"{where}: {cell!r} in {self._name!r} can be {dates['dmy']} or {dates['mdy']}; "
            "say which with --date-order dmy or --date-order mdy"
        )

    def _warn(self, where: str, cause: str, message: str) -> None:
        if (self._name, cause) not in self._file.warned:
            self._file.warned.add((self._name, cause))
            log.warning("%s: the column %r %s", where, self._name, message)


def _proved(readings: Iterable[Mapping[str, Scalar]]) -> set[str]:
    """The conventions without which some cell could not be read."""
    return {next(iter(reading)) for reading in readings if len(reading) == 1}


def _only(conventions: set[str]) -> str | None:
    return next(iter(conventions)) if len(conventions) == 1 else None


def _are_comma_lists(sample: Counter[str]) -> bool:
    """What ends one list also starts another; what ends an address, a town or a country, does not."""
    lists = [items for cell in sample if (items := cells.maybe_listed(cell))]
    first = {items[0].lower() for items in lists} | {cell.lower() for cell in sample}
    return len(lists) >= 3 and sum(items[-1].lower() in first for items in lists) > len(lists) / 2
