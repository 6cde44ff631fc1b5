"""Tune the phrase grammar's search on held-out examples."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from c2t.records import Example
from c2t.sampling import sampled
from c2t.systems import Request
from decoders.phrases.beam import Weights
from decoders.phrases.writer import Writer
from decoders.tuning import Change, Judge

_CHARACTERS = 100_000  # of the first references that are tuned on
FEWEST = 30
_SHORT_GRIDS = {"word": (0.0, 0.15, 0.5, 0.7), "coverage": (3.0,)}
_LONG_START = Weights(word=0.6, coverage=3.0, reuse=1.0, fullness=1.0)
_LONG_GRIDS = {"fullness": (1.35, 1.7), "word": (0.3, 0.8), "reuse": (0.3,)}
_LONG = 15  # facts in a text; in longer ones the likeliest text is too short, and repeats itself
_DOUBT = 7.0  # over the root of the number of examples: the BLEU that a change must gain
_LONG_WORTH = 17  # a long text is as much evidence as so many short ones
_AGREEMENT = 0.4
_RESCORING = (0.05, 0.15, 0.4, 1.0)


def tune(writer: Writer, held: Sequence[Example]) -> Writer:
    """The writer with the weights that give the best BLEU. A change must gain more than chance would on so few."""
    if len(held) < FEWEST:
        return writer
    judge = Judge(sampled(held, len(held) * _CHARACTERS // sum(len(example.text[0]) for example in held) + 1))
    is_long = writes_at_length(writer, judge.inputs)
    return judge.climb(
        replace(writer, weights=_LONG_START, sharpness=0.0) if is_long else writer,
        _changes(writer, is_long),
        lambda candidate: [best.text for best, *_ in candidate.write(judge.inputs, Request())],
        _DOUBT / (len(judge.inputs) * (_LONG_WORTH if is_long else 1)) ** 0.5,
    )


def writes_at_length(writer: Writer, examples: Sequence[Example]) -> bool:
    """Whether texts about such examples are long documents."""
    return bool(writer.grammar.encoder.encode(examples).inputs.cells["rate"].sum() > _LONG * len(examples))


def _changes(writer: Writer, is_long: bool) -> Iterator[Change[Writer]]:
    for name, values in (_LONG_GRIDS if is_long else _SHORT_GRIDS).items():
        yield partial(_with_weight, name), values
    if not is_long:
        yield lambda start, value: replace(start, agreement=value), (_AGREEMENT,)
        yield lambda start, value: replace(start, sharpness=value), (1.0,)
    for name, least in writer.rescorer.weights.items():
        yield partial(_with_rescoring, name), [value for value in _RESCORING if value > least]


def _with_weight(name: str, writer: Writer, value: float) -> Writer:
    return replace(writer, weights=writer.weights._replace(**{name: value}))


def _with_rescoring(name: str, writer: Writer, value: float) -> Writer:
    return replace(writer, rescorer=replace(writer.rescorer, weights=writer.rescorer.weights | {name: value}))
