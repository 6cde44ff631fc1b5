"""What the plans' trees teach the rules below them: the words and the length of each record's phrase."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from c2t.progress import log
from c2t.records import Example
from c2t.shards import map_shards
from grammars.alignment import em
from grammars.alignment.encoding import Encoder
from grammars.alignment.model import AlignmentGrammar, encode
from grammars.alignment.parameters import Estimator, Parameters, Stage, type_row
from grammars.alignment.settings import AlignmentSettings
from grammars.plans.documents import Document

_KEPT = 0.02  # of the rules before refitting, for the values that no planned phrase is about
_PRIOR_PHRASES = 3
_LEAST_VARIANCE = 1.0


class Length(NamedTuple):
    """Of a phrase, less the words of its record's strings."""

    mean: float
    variance: float


class Phrases(NamedTuple):
    """The units of some documents, each as a text about its record alone."""

    examples: list[Example]
    texts: list[Sequence[str]]
    places: list[str]


def place(sentence: Sequence[str], position: int) -> str:
    """The name of a leaf in a sentence of a plan."""
    return "\n".join([str(position), *sentence])


def phrases_of(examples: Sequence[Example], documents: Sequence[Document]) -> Phrases:
    found = Phrases([], [], [])
    for example, document in zip(examples, documents, strict=True):
        for units, sentence in zip(document.units, document.sentences, strict=True):
            for position, unit in enumerate(units):
                if unit.end > unit.start:
                    found.examples.append(Example(example.id, [example.records[unit.record]]))
                    found.texts.append(document.tokens[unit.start : unit.end])
                    found.places.append(place(sentence, position))
    return found


def refit(
    grammar: AlignmentGrammar, phrases: Phrases, settings: AlignmentSettings, iterations: int
) -> AlignmentGrammar:
    """EM on the field and word rules with each document's tree fixed. The chain of types stays as it is."""
    shards = encode(Encoder(grammar.inventory, grammar.tokeniser), phrases.examples, phrases.texts)
    for shard in shards:
        shard.texts.pauses[:] = False
    estimator = Estimator(grammar.inventory, replace(settings, single_record=True), np.zeros(1, np.int64))
    old = new = grammar.parameters
    for iteration in range(1, iterations + 1):
        likelihoods, counts = zip(*map_shards(partial(em.expected_counts, new, True), shards), strict=True)
        new = estimator.maximise(
            Parameters(*(np.sum(parts, axis=0) for parts in zip(*counts, strict=True))), Stage(True, True)
        )
        log.info("EM under the plans, iteration %d of %d: log-likelihood %.1f", iteration, iterations, sum(likelihoods))
    mixed = Parameters(*((1 - _KEPT) * a + _KEPT * b for a, b in zip(new, old, strict=True)))
    chain = type_row.py_func(grammar.inventory.first_field, 0)
    mixed.rules[chain:] = old.rules[chain:]
    return replace(grammar, parameters=mixed)


def lengths(grammar: AlignmentGrammar, phrases: Phrases) -> dict[str, Length]:
    """For each type, and for each place that recurs. A place leans towards its type, and a type towards all."""
    encoder = Encoder(grammar.inventory, grammar.tokeniser)
    inputs = encoder.inputs(phrases.examples)
    copied = np.array([len(copy) for copy in encoder.copies])[inputs.slots]
    own = [len(text) for text in phrases.texts] - np.add.reduceat(copied, inputs.first_slot[inputs.first_record[:-1]])
    by_place: dict[tuple[str, str], list[int]] = defaultdict(list)
    by_type: dict[str, list[int]] = defaultdict(list)
    for example, name, words in zip(phrases.examples, phrases.places, own.tolist(), strict=True):
        by_place[example.records[0].type, name].append(words)
        by_type[example.records[0].type].append(words)
    overall = Length(float(own.mean()), float(own.var()) + _LEAST_VARIANCE)
    types = {name: _leaning(by_type[name], overall) for name in grammar.inventory.type_ids if name is not None}
    return types | {name: _leaning(seen, types[t]) for (t, name), seen in by_place.items() if len(seen) > 1}


def _leaning(seen: list[int], prior: Length) -> Length:
    total = len(seen) + _PRIOR_PHRASES
    mean = (sum(seen) + _PRIOR_PHRASES * prior.mean) / total
    squares = sum((words - mean) ** 2 for words in seen) + _PRIOR_PHRASES * (prior.variance + (prior.mean - mean) ** 2)
    return Length(mean, max(squares / total, _LEAST_VARIANCE))
