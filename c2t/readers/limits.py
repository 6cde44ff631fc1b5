"""The largest input that is read. A ROTOWIRE game has about 30 records, 630 values and 2,000 characters of text."""

from c2t.errors import C2TError
from c2t.records import Example, Value

RECORDS = 5_000  # of one example
VALUES = 50_000  # filled fields of one example
TEXT = 50_000  # characters of one text
VALUE = 10_000  # characters of one value
LINE = 1 << 24  # characters of one line
DOCUMENT = 1 << 29  # characters of a JSON array, or unpacked bytes of a workbook: both are read whole
DEPTH = 20  # of nested JSON objects


def check(example: Example) -> Example:
    """Refuse an example that is past a limit."""
    sizes = (
        ("records", len(example.records), RECORDS),
        ("values", sum([len(record.fields) for record in example.records]), VALUES),
        ("characters in a text", max(map(len, example.text), default=0), TEXT),
    )
    for what, size, limit in sizes:
        if size > limit:
            raise C2TError(f"{example.where}: the example has {size:,} {what}; the limit is {limit:,}")
    return example


def check_value(example: Example, field: str, value: Value) -> None:
    """Refuse a value that is too long to be stated."""
    if type(value) is not int and (size := len(str(value))) > VALUE:
        raise C2TError(f"{example.where}: the field {field!r} has {size:,} characters; the limit is {VALUE:,}")
