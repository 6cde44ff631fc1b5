"""A back-off language model as an automaton in a hash table.

A state is the longest end of the text so far that some listed n-gram continues, so two texts with one state have the
same future and can be recombined. All scores are natural logarithms.
"""

from typing import NamedTuple

import numpy as np

from grammars.engine.jit import inlined, int64, kernel

EMPTY = 0
"""The state with no words of context."""
UNKNOWN, BEGIN, END = 0, 1, 2
"""The ids of `<unk>`, `<s>` and `</s>`."""
WORD_BITS = 32

_MIX = 0x9E3779B97F4A7C15
_ENTRY = np.dtype([("key", np.int64), ("log_p", np.float32), ("state", np.int32)])
_CONTEXT = np.dtype([("backoff", np.float32), ("shorter", np.int32)])


class Ngrams(NamedTuple):
    """The listed n-grams, sorted by key. Number 0 is the empty n-gram, and word w's unigram is number w + 1."""

    keys: np.ndarray  # int64: the number of the n-gram without its last word, shifted by WORD_BITS, plus that word
    log_p: np.ndarray  # float32
    backoff: np.ndarray  # float32

    def levels(self) -> list[tuple[int, int]]:
        """The `start, end` numbers of the unigrams, the bigrams and so on."""
        bounds = [(0, 1)]
        while bounds[-1][1] < len(self.keys):
            start = bounds[-1][1]
            bounds.append((start, int(np.searchsorted(self.keys, start << WORD_BITS))))
        return bounds[1:]


class Tables(NamedTuple):
    """What kernels query."""

    unigrams: np.ndarray  # [word] of _ENTRY
    slots: np.ndarray  # longer n-grams, with linear probing; a free slot has key -1
    contexts: np.ndarray  # [state] of _CONTEXT
    shift: int  # leaves the bits of a hash that choose a slot
    start: int  # the state after `<s>`
    order: int


@inlined
def advance(tables: Tables, state: int, word: int) -> tuple[float, int]:
    """log p(word | state), and the state after the word. For kernels only."""
    context = int64(state)
    backoff = 0.0
    while context != EMPTY:
        key = (context << WORD_BITS) + word
        slot = int64((np.uint64(key) * np.uint64(_MIX)) >> np.uint64(tables.shift))
        while tables.slots[slot].key >= 0:
            entry = tables.slots[slot]
            if entry.key == key:
                return backoff + entry.log_p, int64(entry.state)
            slot += 1
        backoff += tables.contexts[context].backoff
        context = int64(tables.contexts[context].shorter)
    entry = tables.unigrams[word]
    return backoff + entry.log_p, int64(entry.state)


@kernel
def score_words(tables: Tables, state: int, words: np.ndarray, log_p: np.ndarray) -> int:
    """Write each word's log p into `log_p`, reading on from `state`; returns the last state."""
    for i in range(len(words)):
        log_p[i], state = advance(tables, state, words[i])
    return state


def split_keys(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The context and the last word of each key."""
    return keys >> WORD_BITS, keys & ((1 << WORD_BITS) - 1)


def find(keys: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Where each wanted key stands among sorted keys, or -1."""
    places = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return np.where(keys[places] == wanted, places, -1)


def compile_tables(ngrams: Ngrams) -> Tables:
    """The automaton of some n-grams."""
    levels = ngrams.levels()
    shorter = _longest_suffixes(ngrams, levels)
    is_state = ngrams.backoff != 0
    is_state[ngrams.keys[1:] >> WORD_BITS] = True
    states = np.arange(len(ngrams.keys))
    for start, end in levels:
        states[start:end] = np.where(is_state[start:end], states[start:end], states[shorter[start:end]])
    entries = np.empty(len(states), _ENTRY)
    entries["key"], entries["log_p"], entries["state"] = ngrams.keys, ngrams.log_p, states
    contexts = np.empty(states.max() + 1, _CONTEXT)
    contexts["backoff"], contexts["shorter"] = ngrams.backoff[: len(contexts)], states[shorter[: len(contexts)]]
    first_bigram = levels[0][1]
    slots, shift = _hash_table(entries[first_bigram:])
    return Tables(entries[1:first_bigram].copy(), slots, contexts, shift, int(states[BEGIN + 1]), len(levels))


def _longest_suffixes(ngrams: Ngrams, levels: list[tuple[int, int]]) -> np.ndarray:
    """For each n-gram, its longest listed proper suffix. A pruned model may lack the one that is a word shorter."""
    shorter = np.zeros(len(ngrams.keys), np.int64)
    for start, end in levels[1:]:
        pending = np.arange(start, end)
        contexts, words = split_keys(ngrams.keys[start:end])
        while len(pending):
            contexts = shorter[contexts]
            shorter[pending] = find(ngrams.keys, (contexts << WORD_BITS) + words)
            missing = shorter[pending] < 0
            pending, contexts, words = pending[missing], contexts[missing], words[missing]
    return shorter


def _hash_table(entries: np.ndarray) -> tuple[np.ndarray, int]:
    """A table at most a third full. Probes run on past its end instead of wrapping round."""
    bits = (3 * len(entries) + 1).bit_length()
    homes = ((entries["key"].astype(np.uint64) * np.uint64(_MIX)) >> np.uint64(64 - bits)).astype(np.int64)
    order = np.argsort(homes, kind="stable")
    ranks = np.arange(len(entries))
    places = np.maximum.accumulate(homes[order] - ranks) + ranks
    slots = np.zeros(max(1 << bits, places.max(initial=0) + 1) + 1, _ENTRY)
    slots["key"] = -1
    slots[places] = entries[order]
    return slots, 64 - bits
