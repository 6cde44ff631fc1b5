"""Which values a corpus's texts mention, and which of their words no value supports."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from c2t.facts.cells import CellValue, Field, given_cells
from c2t.facts.lexicon import Lexicon
from c2t.records import Example
from c2t.sampling import sampled
from c2t.schema import Schema
from c2t.tokens import Tokeniser

_MOST_EXAMPLES, _MOST_RECORDS = 3000, 12_000  # of the sample that is matched
_OFTEN = 5  # uses of a value, from which its never being mentioned is no chance
_CONTEXT = 3  # tokens on each side


class Mentions:
    """The result of matching a sample of the examples with their first texts."""

    def __init__(self, examples: Sequence[Example], schema: Schema) -> None:
        records = sum(len(example.records) for example in examples)
        sample = sampled(examples, min(_MOST_EXAMPLES, len(examples) * _MOST_RECORDS // max(records, 1) + 1))
        self.count = len(sample)
        self._unsupported: dict[str, list[str]] = defaultdict(list)  # the places of each phrase
        self._used: dict[Field, Counter[CellValue]] = defaultdict(Counter)
        self._said: dict[Field, Counter[CellValue]] = defaultdict(Counter)
        if sample:
            lexicon = Lexicon.learn(sample, schema, Tokeniser.learn([example.text[0] for example in sample]))
            for example in sample:
                self._match(example, lexicon)

    def share(self, field: Field) -> float | None:
        """The share of a field's filled cells that the texts state, if the sample has any."""
        return self._said[field].total() / self._used[field].total() if self._used[field] else None

    def silent_values(self, field: Field) -> Iterator[tuple[CellValue, int]]:
        """The common values of a field that no text mentions, with their counts."""
        for value, count in self._used[field].most_common():
            if count >= _OFTEN and not self._said[field][value]:
                yield value, count

    def unsupported(self) -> Iterator[str]:
        """Each name, number or word for a value that its records lack, where it first stands.

        Names and numbers come first, being the surest, and among them the commonest.
        """
        for _, (first, *others) in sorted(
            self._unsupported.items(), key=lambda item: (item[0].islower(), -len(item[1]))
        ):
            yield f"{first} (and {len(others)} more like it)" if others else first

    def _match(self, example: Example, lexicon: Lexicon) -> None:
        text = example.text[0]
        tokens = lexicon.tokeniser.split(text)
        mentions = lexicon.mentions(example, tokens)
        said = {(mention.cell.record, mention.cell.field) for mention in mentions}
        said |= {mention.cell.sources[0] for mention in mentions if len(mention.cell.sources) == 1}
        for cell in given_cells(example):
            field = example.records[cell.record].type, cell.field
            self._used[field][cell.value] += 1
            self._said[field][cell.value] += (cell.record, cell.field) in said
        positions = lexicon.unsupported(example, tokens, mentions)
        offsets = lexicon.tokeniser.offsets(text) if positions else []
        for _, run in groupby(enumerate(positions), lambda pair: pair[1] - pair[0]):
            inside = [position for _, position in run]
            start, end = offsets[inside[0]][0], offsets[inside[-1]][1]
            before = text[offsets[max(inside[0] - _CONTEXT, 0)][0] : start].lstrip(".,;:!? ")
            after = text[end : offsets[min(inside[-1] + _CONTEXT, len(offsets) - 1)][1]]
            self._unsupported[text[start:end]].append(f"{example.where}: {before}[{text[start:end]}]{after}")
