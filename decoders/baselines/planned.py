"""What the input's `plan` leaves of an example, for systems that choose among whole records."""

from msgspec import structs

from c2t.facts.cells import ENTITY, TYPE, Cell
from c2t.facts.lexicon import Lexicon
from c2t.records import Example, Record, record_of


def planned_records(example: Example) -> dict[int, Record]:
    """Records by index: those that the plan names, in its order and with only the fields it names; else all."""
    if example.plan is None:
        return dict(enumerate(example.records))
    items = [item for sentence in example.plan for item in sentence]
    named = set(items)
    records = {}
    for index in map(record_of, items):
        record = example.records[index]
        fields = {name: value for name, value in record.fields.items() if index in named or (index, name) in named}
        records[index] = structs.replace(record, fields=fields)
    return records


def planned_cells(example: Example, lexicon: Lexicon) -> dict[tuple[int, str], Cell]:
    """The cells that may be stated, by record and field. A record that is planned at all may be named."""
    cells = {(cell.record, cell.field): cell for cell in lexicon.cells(example)}
    if example.plan is None:
        return cells
    named = {item for sentence in example.plan for item in sentence}
    named |= {(record_of(item), field) for item in named for field in (ENTITY, TYPE)}
    return {place: cell for place, cell in cells.items() if place in named or cell.record in named}
