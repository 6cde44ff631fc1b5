"""The leaves of the forest: the words that each value can write."""

import re
import zlib
from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from c2t.facts.numbers import numeral
from c2t.tokens import ends_sentence, key
from grammars.alignment.emission import rounded
from grammars.alignment.encoding import NO_COLUMN, Encoder, is_pause
from grammars.alignment.inventory import UNSEEN, spelling
from grammars.alignment.model import AlignmentGrammar
from grammars.alignment.parameters import EXACT, GENERIC, NOISE_UP, OWN
from grammars.dmv.model import DependencyModel
from grammars.lm.model import LanguageModel

NUMBER = "<num>"
PLAIN, PAUSE, FULL_STOP, COPY, GROUPS = range(5)
"""A value's leaves come in groups. The first three are alternatives; the last is a string's tokens, in order."""
NO_TAG = -1
_PUNCTUATION_LEAVES = 3
_DIGITS = re.compile(r"\d+(?:\.\d+)?")

LEAF = np.dtype(
    [
        ("log_p", np.float64),
        ("token", np.uint32),  # a hash, which tells texts apart
        ("word", np.int32),  # the LM's id
        ("tag", np.int32),  # the DMV's
        ("detail", np.int32),  # what wrote it: a word distribution, or below NO_COLUMN a method
        ("states", np.bool_),  # it is the number or the string itself
    ],
    align=True,
)


class Leaves(NamedTuple):
    """Group g of value v is `leaves[first[v * GROUPS + g] : first[v * GROUPS + g + 1]]`."""

    first: np.ndarray
    leaves: np.ndarray  # of LEAF


class _Choice(NamedTuple):
    token: str
    p: float


class _Listed(NamedTuple):
    leaves: bytes
    sizes: list[int]  # of each group
    tokens: list[str]


def for_lm(token: str) -> str:
    """A token as the language model sees it."""
    return token if numeral(key(token)) is None else NUMBER


def _method(value: float, written: float) -> int:
    """The first exact method that writes a number so."""
    return next(method for method in range(NOISE_UP) if rounded(value, method) == written)


class Wording:
    """Lists the leaves of values. No leaf is a number that its value does not hold or round to."""

    def __init__(self, grammar: AlignmentGrammar, lm: LanguageModel, dmv: DependencyModel | None, most: int) -> None:
        self._grammar, self._lm, self._dmv, self._most = grammar, lm, dmv, most
        words = grammar.inventory.words
        self._numbers = np.array([numeral(key(word)) for word in words], np.float64)
        self._groups = np.array([FULL_STOP if ends_sentence(w) else PAUSE if is_pause(w) else PLAIN for w in words])
        self._groups[UNSEEN] = GROUPS
        self._choices: Callable[..., list[list[_Choice]]] = lru_cache(1 << 14)(self._list_choices)
        self._listed: Callable[..., _Listed] = lru_cache(1 << 15)(self._list)

    def lm_id(self, token: str) -> int:
        """A user's own model may know the numbers themselves, and not their class."""
        return self._lm.nearest_id(for_lm(token) if NUMBER in self._lm.index else token)

    def leaves(self, encoder: Encoder) -> tuple[Leaves, list[str]]:
        """The leaves of all the values that an encoder has met, and the token of each."""
        described = encoder.fields, encoder.columns, encoder.spellings, np.isfinite(encoder.numbers).tolist()
        listed = list(map(self._listed, *described, map(tuple, encoder.copies)))
        first = np.cumsum([0, *(size for one in listed for size in one.sizes)])
        leaves = np.frombuffer(bytearray().join(one.leaves for one in listed), LEAF)
        return Leaves(first, leaves), [token for one in listed for token in one.tokens]

    def _list(self, field: int, column: int, text: str, is_number: bool, copy: tuple[str, ...]) -> _Listed:
        groups = self._choices(field, column, "" if column == NO_COLUMN else text)
        stating = self._numerals(field, float(text)) if is_number else []
        own = self._grammar.parameters.sources[field, OWN]
        groups = [stating + groups[PLAIN], groups[PAUSE], groups[FULL_STOP], [_Choice(token, own) for token in copy]]
        tokens = [choice.token for group in groups for choice in group]
        leaves = np.zeros(len(tokens), LEAF)
        leaves["log_p"] = np.log([choice.p for group in groups for choice in group])
        leaves["token"] = [zlib.crc32(token.encode(errors="replace")) for token in tokens]
        leaves["word"] = [self.lm_id(token) for token in tokens]
        leaves["tag"] = self._dmv.tag(tokens) if self._dmv else NO_TAG
        leaves["detail"] = column
        leaves["detail"][: len(stating)] = [NO_COLUMN - 1 - _method(float(text), float(token)) for token, _ in stating]
        leaves["states"][: len(stating)] = leaves["states"][len(tokens) - len(copy) :] = True
        return _Listed(leaves.tobytes(), [len(group) for group in groups], tokens)

    def _list_choices(self, field: int, column: int, text: str) -> list[list[_Choice]]:
        p, inventory = self._grammar.parameters, self._grammar.inventory
        probabilities = p.sources[field, GENERIC] * p.generic
        allowed = np.isnan(self._numbers)
        if column != NO_COLUMN:
            probabilities = probabilities + p.sources[field, OWN] * p.words[:, column]
            for digits in _DIGITS.findall(text):
                allowed |= self._numbers == float(digits)
        elif len(known := [c for (f, _), c in inventory.value_ids.items() if f == field]) > 2:
            # A new category value is copied, among the words that the field's other values have in common.
            probabilities = probabilities + p.sources[field, OWN] * np.median(p.words[:, known], axis=1)
        choices = []
        for group, most in ((PLAIN, self._most), (PAUSE, _PUNCTUATION_LEAVES), (FULL_STOP, _PUNCTUATION_LEAVES)):
            words = np.flatnonzero(allowed & (self._groups == group) & (probabilities > 0))
            best = words[np.argsort(-probabilities[words], kind="stable")[:most]].tolist()
            choices.append([_Choice(inventory.words[word], probabilities[word]) for word in best])
        return choices

    def _numerals(self, field: int, number: float) -> list[_Choice]:
        """Where a training text would miss the number by some noise, the number itself is written."""
        p = self._grammar.parameters
        shares: dict[float, float] = defaultdict(float)
        for method, share in enumerate(p.methods[field]):
            shares[rounded(number, method if method < NOISE_UP else EXACT)] += p.sources[field, OWN] * share
        return [_Choice(spelling(written), share) for written, share in shares.items()]
