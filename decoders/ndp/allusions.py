"""Words that are about a value without being a wording of it ("cloudy"), as the EM aligner finds them."""

from collections.abc import Sequence

from c2t.generation import TokenSpan
from c2t.records import Example
from c2t.sampling import sampled
from c2t.systems import Training

_FITTED_TEXTS = 2500
_MOST_VALUES = 200  # in an input, on average. Larger tables are of numbers, which texts spell out


def find_allusions(training: Training, examples: Sequence[Example]) -> list[list[TokenSpan]]:
    """For each reference of the examples in turn, the aligner's segments for fields that are not numbers."""
    from grammars.alignment.model import AlignmentGrammar
    from grammars.alignment.settings import AlignmentSettings

    tokeniser, types = training.tokeniser, training.schema.types
    owners = [example for example in examples for _ in example.text]
    values = sum(len(record.fields) for example in examples for record in example.records)
    if values > _MOST_VALUES * len(examples):
        return [[] for _ in owners]
    texts = [tokeniser.split(text) for example in examples for text in example.text]
    inputs, fitted = zip(*sampled(list(zip(owners, texts, strict=True)), _FITTED_TEXTS), strict=True)
    grammar = AlignmentGrammar.fit(inputs, fitted, training.schema, tokeniser, AlignmentSettings())

    def is_worded(example: Example, span: TokenSpan) -> bool:
        return types.get(example.records[span.record].type, {}).get(span.field or "") in ("category", "symbol")

    aligned = zip(owners, grammar.spans(owners, texts), strict=True)
    return [[span for span in spans if is_worded(example, span)] for example, spans in aligned]
