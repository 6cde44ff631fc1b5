"""Records and texts as the arrays that kernels read."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from c2t.facts.cells import is_number
from c2t.facts.numbers import numeral
from c2t.records import Example, Value
from c2t.tokens import GLUE, Tokeniser, ends_sentence, key
from grammars.alignment.inventory import UNSEEN, Inventory, cells, spelling

NO_COLUMN = NULL_RECORD = -1
_PAUSES = frozenset({",", "--", "(", ")", "，", "、"})


class Values(NamedTuple):
    """The distinct values of some inputs. Value t is the null field of type t."""

    field: np.ndarray  # int32[values]
    column: np.ndarray  # int32[values]: its word distribution, or NO_COLUMN for a number or a string
    number: np.ndarray  # float64[values]: NaN unless it is a number
    first_key: np.ndarray  # int32[values + 1]
    keys: np.ndarray  # int32: the tokens of each string


class Inputs(NamedTuple):
    """Inputs back to back. A slot is a field that a record can draw: its null field, then each that is not empty."""

    first_record: np.ndarray  # int32[inputs + 1]
    position: np.ndarray  # int32[records]: where the record stands in its example, or NULL_RECORD
    first_slot: np.ndarray  # int32[records + 1]
    slots: np.ndarray  # int32[slots]: values; so a record's first is also the number of its type


class Texts(NamedTuple):
    """Texts back to back."""

    first_token: np.ndarray  # int32[texts + 1]
    words: np.ndarray  # int32[tokens]
    keys: np.ndarray  # int32[tokens]: what is compared with the tokens of a string
    numbers: np.ndarray  # float64[tokens]: NaN unless it is a numeral
    pauses: np.ndarray  # bool[tokens]: punctuation, which can only be the last word of a record
    bigrams: np.ndarray  # int32[tokens]: the token with the one before it; 0 for a pair that is not modelled


class Encoder:
    """Numbers values as it meets them, so that all the `Inputs` that it makes share one table of `Values`."""

    def __init__(self, inventory: Inventory, tokeniser: Tokeniser) -> None:
        self.inventory, self.tokeniser = inventory, tokeniser
        types = len(inventory.kinds)
        self.fields: list[int] = inventory.first_field[:-1].tolist()
        self.columns = list(range(types))
        self.numbers = [math.nan] * types
        self.spellings = [""] * types
        self.copies: list[list[str]] = [[] for _ in range(types)]
        self._keys: dict[str, int] = defaultdict(count().__next__)
        self._slots: dict[Hashable, list[int]] = {}
        self._values: dict[tuple[int, str, bool], int] = {}

    def inputs(self, examples: Sequence[Example]) -> Inputs:
        """Records and fields that the grammar does not know are left out."""
        type_ids, known = self.inventory.type_ids, self._slots
        first_record, positions, records = [0], [], []
        for example in examples:
            for position, record in enumerate(example.records):
                if record.type in type_ids:
                    held = cells(record)
                    try:
                        slots = known[content := (record.type, *held.items())]
                    except KeyError:
                        slots = known[content] = self._record(type_ids[record.type], held)
                    except TypeError:  # a list is not hashable
                        slots = self._record(type_ids[record.type], held)
                    positions.append(position)
                    records.append(slots)
            if None in type_ids:
                positions.append(NULL_RECORD)
                records.append([type_ids[None]])
            first_record.append(len(records))
        return Inputs(np.array(first_record, np.int32), np.array(positions, np.int32), *packed(records))

    def texts(self, texts: Sequence[Sequence[str]]) -> Texts:
        """Texts with no bigram modelled."""
        distinct: dict[str, int] = defaultdict(count().__next__)
        first_token, ids = packed([list(map(distinct.__getitem__, text)) for text in texts])
        return Texts(
            first_token,
            np.array([self.inventory.word_ids.get(token, UNSEEN) for token in distinct], np.int32)[ids],
            np.array([self._keys[key(token)] for token in distinct], np.int32)[ids],
            np.array([numeral(key(token)) for token in distinct], np.float64)[ids],
            np.array([is_pause(token) for token in distinct], np.bool_)[ids],
            np.zeros(len(ids), np.int32),
        )

    def values(self) -> Values:
        """The values of all the inputs so far."""
        keys = packed([[self._keys[key(token)] for token in copy] for copy in self.copies])
        return Values(np.array(self.fields, np.int32), np.array(self.columns, np.int32), np.array(self.numbers), *keys)

    def _record(self, record_type: int, held: dict[str, Value]) -> list[int]:
        fields = ((self.inventory.field_ids.get((record_type, name)), value) for name, value in held.items())
        filled = [(f, value) for f, value in fields if f is not None and spelling(value).strip()]
        return [record_type, *(self._value(f, value) for f, value in sorted(filled))]

    def _value(self, field: int, value: Value) -> int:
        kind, text = self.inventory.fields[field].kind, spelling(value)
        counted = kind == "number" and is_number(value) and len(text) < 19 and math.isfinite(float(text))
        if (field, text, counted) not in self._values:
            self._values[field, text, counted] = len(self.fields)
            column = self.inventory.value_ids.get((field, text), NO_COLUMN)
            written = text.replace("_", " ") if kind == "category" else text
            self.fields.append(field)
            self.columns.append(column)
            self.numbers.append(float(text) if counted else math.nan)
            self.spellings.append(text)
            self.copies.append([] if counted or column != NO_COLUMN else self._tokens(written))
        return self._values[field, text, counted]

    def _tokens(self, text: str) -> list[str]:
        return self.tokeniser.pieces(text.lower() if self.tokeniser.lowercase else text)


def is_pause(token: str) -> bool:
    """Whether a token is punctuation that ends a record's phrase."""
    return ends_sentence(token) or token.strip(GLUE) in _PAUSES


def packed(lists: Sequence[Sequence[int]]) -> tuple[np.ndarray, np.ndarray]:
    """Where each list starts, with one more entry for the end, and their items back to back."""
    starts = np.cumsum(np.fromiter(chain([0], map(len, lists)), np.int32), dtype=np.int32)
    return starts, np.fromiter(chain.from_iterable(lists), np.int32)
