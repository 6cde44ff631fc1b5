"""The reranker's oracle: the base model's Viterbi derivation of a training text, as a derivation of the forest."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from decoders.published.cube import STEP
from decoders.published.features import WORD
from decoders.published.leaves import GROUPS
from decoders.published.search import Found, Search
from decoders.published.writer import Writer
from grammars.alignment.chart import CONTINUED, NEW_RECORD, Corpus
from grammars.alignment.model import NO_SLOT, AlignmentGrammar, best_steps
from grammars.alignment.parameters import STOP, first_field_row, type_row


class Oracle(NamedTuple):
    """The derivation to learn for one input of a search."""

    input: int
    words: np.ndarray  # of WORD
    score: float  # under the grammar and the LM


def oracles_of(writer: Writer, search: Search, texts: Sequence[Sequence[str]]) -> Iterator[Oracle]:
    """The oracles that the forests hold. No weights reach one that uses a value twice, or a word with no leaf."""
    first_field, encoded = writer.grammar.inventory.first_field, search.encoder.texts(texts)
    aligned = best_steps(writer.grammar.parameters, Corpus(first_field, search.values, search.inputs, encoded))
    first_leaf, held = search.leaves.first[::GROUPS].tolist(), search.inputs.slots.tolist()
    for index, (start, end) in enumerate(pairwise(encoded.first_token.tolist())):
        steps = []
        for (slot, opens), token in zip(aligned[start:end].tolist(), texts[index], strict=True):
            offered = search.tokens[first_leaf[held[slot]] : first_leaf[held[slot] + 1]]
            if slot != NO_SLOT and token in offered:
                steps.append((slot, opens, first_leaf[held[slot]] + offered.index(token)))
        used = [slot for slot, opens, _ in steps if opens != CONTINUED and held[slot] >= len(first_field) - 1]
        if len(steps) == end - start and len(used) == len(set(used)):
            found = Found(0.0, np.array(steps, STEP))
            words = derivation(search, found)
            emitted = search.leaves.leaves["log_p"][found.steps["leaf"]].sum()
            lm = writer.lm.score(writer.lm.words[word] for word in words["word"])
            chains = _chains(writer.grammar, search.types(index), words)
            yield Oracle(index, words, chains + emitted + writer.settings.lm_weight * lm)


def derivation(search: Search, found: Found) -> np.ndarray:
    """What the reranker's features see of a derivation."""
    words, leaves = np.empty(len(found.steps), WORD), search.leaves.leaves[found.steps["leaf"]]
    words["word"], words["detail"], words["opens"] = leaves["word"], leaves["detail"], found.steps["opens"]
    words["field"] = search.values.field[search.inputs.slots[found.steps["slot"]]]
    return words


def _chains(grammar: AlignmentGrammar, types: Sequence[int], words: np.ndarray) -> float:
    """The log probability of a derivation's records and fields, for an input with records of these types."""
    rules, first_field = grammar.log_rules, grammar.inventory.first_field
    total, record_type, row = 0.0, len(first_field) - 1, None
    for field, opens in words[["field", "opens"]].tolist():
        if opens == NEW_RECORD:
            previous, record_type = record_type, grammar.inventory.fields[field].type
            total += 0.0 if row is None else rules[row, STOP]
            total += rules[type_row.py_func(first_field, previous), 1 + record_type] - math.log(
                types.count(record_type)
            )
            row = first_field_row.py_func(first_field, record_type)
        if opens != CONTINUED:
            total, row = total + rules[row, 1 + field - first_field[record_type]], field
    return total + rules[row, STOP] + rules[type_row.py_func(first_field, record_type), STOP]
