"""The training examples, searched by how alike their records are."""

import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Self

import msgspec
import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array

from c2t.facts.cells import number_columns, ranks
from c2t.records import Example, Record
from c2t.systems import State
from decoders.baselines.features import Features

_VALUE = 0.3  # a value can be replaced, and a field that is missing cannot
_BATCH = 256


class Neighbours:
    """Euclidean nearest neighbours over record types, filled fields and values. Examples stay compressed until used."""

    def __init__(self, features: Features, names: list[str], arrays: Mapping[str, np.ndarray]) -> None:
        self._features = features
        self._columns = {name: column for column, name in enumerate(names)}
        self._arrays = dict(arrays)
        self._weights = np.array([_VALUE if "=" in name else 1 for name in names], np.float32) ** 2
        self._weighted = (self._matrix(arrays["columns"], arrays["rows"]) * self._weights).tocsr()
        self._sizes = self._weighted.sum(axis=1)

    @classmethod
    def learn(cls, examples: Sequence[Example]) -> Self:
        """Index examples with texts."""
        features = Features.learn(examples)
        columns: dict[str, int] = {}
        rows = [
            np.array([columns.setdefault(name, len(columns)) for name in _named(example.records, features)], np.int32)
            for example in examples
        ]
        packed = [zlib.compress(msgspec.json.encode(Example(x.id, x.records, x.text))) for x in examples]
        arrays = {
            "columns": np.concatenate(rows),
            "rows": _starts(rows),
            "packed": np.frombuffer(b"".join(packed), np.uint8),
            "starts": _starts(packed),
        }
        return cls(features, list(columns), arrays)

    @classmethod
    def restore(cls, state: State) -> Self:
        """The inverse of `state`."""
        return cls(msgspec.convert(state.data["features"], Features), state.data["names"], state.arrays)

    def state(self) -> State:
        """The index, and the examples themselves."""
        return State({"features": self._features, "names": list(self._columns)}, self._arrays)

    def nearest(self, inputs: Sequence[Sequence[Record]], count: int) -> Iterator[Iterator[Example]]:
        """For each input, that many training examples, nearest first; of equals, the earliest."""
        for start in range(0, len(inputs), _BATCH):
            batch = inputs[start : start + _BATCH]
            queries = np.zeros((len(self._columns), len(batch)), np.float32)
            for position, records in enumerate(batch):
                known = [self._columns[name] for name in _named(records, self._features) if name in self._columns]
                queries[known, position] = 1
            for shared in (self._weighted @ queries).T:
                yield map(self._example, np.argsort(self._sizes - 2 * shared, kind="stable")[:count])

    def _example(self, index: int) -> Example:
        start, end = self._arrays["starts"][index : index + 2]
        return msgspec.json.decode(zlib.decompress(self._arrays["packed"][start:end].tobytes()), type=Example)

    def _matrix(self, columns: np.ndarray, rows: np.ndarray) -> csr_array:
        return csr_array((np.ones(len(columns), np.float32), columns, rows), (len(rows) - 1, len(self._columns)))


def counterparts(old: Mapping[int, Record], new: Mapping[int, Record]) -> dict[int, int]:
    """Pair records of one type by their fields and ranks (the top scorer with the top scorer), then by their order."""
    pairs = {}
    for record_type in {record.type for record in old.values()} & {record.type for record in new.values()}:
        ours, theirs = _standings(old, record_type), _standings(new, record_type)
        costs = [
            [_apart(one, other) + 1e-3 * (i - j) ** 2 for j, other in enumerate(theirs.values())]
            for i, one in enumerate(ours.values())
        ]
        for i, j in zip(*linear_sum_assignment(costs), strict=True):
            pairs[list(ours)[i]] = list(theirs)[j]
    return pairs


def _standings(records: Mapping[int, Record], record_type: str) -> dict[int, dict[str, object]]:
    """The fields of one type's records, with each number that has peers replaced by its rank, from 0 to 1."""
    peers = {index: record for index, record in records.items() if record.type == record_type}
    standings: list[dict[str, object]] = [dict(record.fields) for record in peers.values()]
    for name, column in number_columns(list(peers.values()), range(len(peers))).items():
        for position, rank in ranks(column).items():
            standings[position][name] = _Rank((rank - 1) / (len(column) - 1))
    return dict(zip(peers, standings, strict=True))


class _Rank(float):
    """Tells a rank from a number that a field holds."""


def _apart(one: Mapping[str, object], other: Mapping[str, object]) -> float:
    total = 2.0 * len(one.keys() ^ other.keys())
    for name in one.keys() & other.keys():
        a, b = one[name], other[name]
        total += abs(a - b) if isinstance(a, _Rank) and isinstance(b, _Rank) else _VALUE * (a != b)
    return round(total, 9)


def _named(records: Sequence[Record], features: Features) -> list[str]:
    """A feature that recurs is numbered, so that three clicks differ from two."""
    counts: Counter[str] = Counter()
    before = ""
    for record in records:
        counts.update(
            [f"{record.type} {name}" for name in (f"after {before}", *record.fields, *features.values(record))]
        )
        before = record.type
    return [f"{name} {nth}" for name, count in counts.items() for nth in range(count)]


def _starts(parts: Sequence[Sequence[int] | np.ndarray]) -> np.ndarray:
    return np.cumsum([0, *map(len, parts)])
