"""The trained alignment grammar."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from typing import Self

import numpy as np

from c2t.errors import C2TError
from c2t.generation import TokenSpan
from c2t.progress import log, progress
from c2t.records import Example
from c2t.schema import Schema
from c2t.shards import map_shards, ranges
from c2t.systems import State
from c2t.tokens import Tokeniser
from grammars.alignment import chart, em
from grammars.alignment.chart import CONTINUED, STEP, Corpus
from grammars.alignment.encoding import NULL_RECORD, Encoder, Inputs, Values
from grammars.alignment.inventory import Inventory
from grammars.alignment.parameters import Estimator, Parameters
from grammars.alignment.settings import AlignmentSettings

NO_SLOT = -1
_SHARD_WORK = 2_000_000  # words times records; each shard has its own tables of counts, so few are better
_MOST_SHARDS = 16
_MOST_EDGES = 200_000_000


@dataclass(frozen=True)
class AlignmentGrammar:
    """Probabilities for the rules, learnt from texts with no alignments given."""

    inventory: Inventory
    parameters: Parameters
    tokeniser: Tokeniser

    @classmethod
    def learn(
        cls, examples: Sequence[Example], schema: Schema, tokeniser: Tokeniser, settings: AlignmentSettings
    ) -> Self:
        """Run EM on every reference of the examples."""
        return cls.fit(*references(examples, tokeniser), schema, tokeniser, settings)

    @classmethod
    def fit(
        cls,
        examples: Sequence[Example],
        texts: Sequence[Sequence[str]],
        schema: Schema,
        tokeniser: Tokeniser,
        settings: AlignmentSettings,
    ) -> Self:
        """Run EM on tokenised texts, each with the example that it describes."""
        iterations = len(em.stages(settings))
        if not iterations:
            raise C2TError("word_iterations, field_iterations and record_iterations cannot all be 0")
        inventory = Inventory.learn(examples, texts, schema, settings.null_record)
        shards = encode(Encoder(inventory, tokeniser), examples, texts)
        contexts = np.zeros(1, np.int64)
        if settings.word_bigrams:
            contexts = em.number_bigrams(shards, len(inventory.words), len(inventory.fields))
        if settings.single_record:
            for shard in shards:
                shard.texts.pauses[:] = False
        with progress("EM", iterations) as advance:
            for i, result in enumerate(em.iterate(Estimator(inventory, settings, contexts), shards, settings), 1):
                log_likelihood, parameters = result
                log.info("EM iteration %d of %d: log-likelihood %.1f", i, iterations, log_likelihood)
                advance(1)
        return cls(inventory, parameters._replace(bigrams=parameters.bigrams[:1].copy()), tokeniser)

    @cached_property
    def log_rules(self) -> np.ndarray:
        """The logarithms of the two chains' probabilities."""
        with np.errstate(divide="ignore"):
            return np.log(self.parameters.rules)

    def state(self) -> State:
        """The grammar as plain data."""
        inventory = self.inventory
        data = {"kinds": inventory.kinds, "words": inventory.words, "values": inventory.values}
        return State(data, self.parameters._asdict())

    @classmethod
    def restore(cls, state: State, schema: Schema, tokeniser: Tokeniser) -> Self:
        """The inverse of `state`."""
        values = [(field, text) for field, text in state.data["values"]]
        return cls(Inventory(state.data["kinds"], state.data["words"], values), Parameters(**state.arrays), tokeniser)

    def spans(self, examples: Sequence[Example], texts: Sequence[Sequence[str]]) -> list[list[TokenSpan]]:
        """The field segments in the best derivation of each tokenised text. Words of the null record have none."""
        shards = encode(Encoder(self.inventory, self.tokeniser), examples, texts)
        spans: list[list[TokenSpan]] = []
        for shard, steps in zip(shards, map_shards(partial(best_steps, self.parameters), shards), strict=True):
            reader = SpanReader(self.inventory, shard.values, shard.inputs)
            slots, opens = steps["slot"].tolist(), steps["opens"].tolist()
            spans += [reader.spans(slots[a:b], opens[a:b]) for a, b in pairwise(shard.texts.first_token.tolist())]
        return spans


class SpanReader:
    """Reads derivations about some inputs as spans."""

    def __init__(self, inventory: Inventory, values: Values, inputs: Inputs) -> None:
        self._names = [field.name for field in inventory.fields]
        self._fields: list[int] = values.field[inputs.slots].tolist()
        self._records: list[int] = np.repeat(inputs.position, np.diff(inputs.first_slot)).tolist()

    def spans(self, slots: Sequence[int], opens: Sequence[int]) -> list[TokenSpan]:
        """The field segments of one derivation, given each word's slot and what begins with it."""
        cuts = [i for i, opened in enumerate(opens) if opened != CONTINUED]
        return [
            TokenSpan(start, end, self._records[slot], self._names[self._fields[slot]])
            for start, end in pairwise([*cuts, len(slots)])
            if (slot := slots[start]) != NO_SLOT and self._records[slot] != NULL_RECORD
        ]


def references(examples: Sequence[Example], tokeniser: Tokeniser) -> tuple[list[Example], list[list[str]]]:
    """The tokens of every reference, and beside them the example of each."""
    pairs = [(x, tokens) for x in examples for text in x.text if (tokens := tokeniser.split(text))]
    if not pairs:
        raise C2TError("there is nothing to learn from: no text has a word")
    return [example for example, _ in pairs], [tokens for _, tokens in pairs]


def encode(encoder: Encoder, examples: Sequence[Example], texts: Sequence[Sequence[str]]) -> list[Corpus]:
    """Shards that depend on the data alone."""
    work = sum(len(example.records) * len(text) for example, text in zip(examples, texts, strict=True))
    count = min(2 * (1 + work // _SHARD_WORK), _MOST_SHARDS)
    cuts = ranges(len(examples), len(examples) // count + 1)
    parts = [(encoder.inputs(examples[start:end]), encoder.texts(texts[start:end])) for start, end in cuts]
    for (start, _), (inputs, encoded) in zip(cuts, parts, strict=True):
        pairs = np.cumsum(np.append(0, np.diff(inputs.first_slot).astype(np.int64) ** 2))
        edges = np.diff(pairs[inputs.first_record]) * np.diff(encoded.first_token)
        if edges.max() > _MOST_EDGES:
            raise C2TError(
                f"{examples[start + int(edges.argmax())].where}: aligning the text would take {edges.max():,} steps "
                f"(its words times each record's pairs of fields); the limit is {_MOST_EDGES:,}"
            )
    values = encoder.values()
    return [Corpus(encoder.inventory.first_field, values, *part) for part in parts]


def best_steps(parameters: Parameters, shard: Corpus) -> np.ndarray:
    """The Viterbi derivation of each text of a shard. The words of a text that has none get NO_SLOT."""
    steps = np.full(len(shard.texts.words), np.array((NO_SLOT, chart.NEW_RECORD), STEP))
    chart.viterbi(parameters, shard, chart.allocate(shard), steps)
    return steps
