from collections.abc import Iterator

from c2t.readers import meanings
from c2t.readers.options import Reading
from c2t.readers.sheets import Sheet
from c2t.readers.source import Source
from c2t.records import Example


def read(source: Source, sheet: Sheet, reading: Reading) -> Iterator[Example]:
    grouped: dict[str, Example] = {}
    for line, (meaning, *texts) in sheet.rows:
        if meaning not in grouped:
            record = meanings.record(source, line, str(meaning))
            grouped[str(meaning)] = Example(str(len(grouped)), [record], origin=source.at(line))
        grouped[str(meaning)].text.extend(map(str, texts))
    yield from grouped.values()
