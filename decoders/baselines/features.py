"""Records as named features, for the baselines that learn."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from typing import Self

import numpy as np
from msgspec import Struct

from c2t.facts.usage import value_key
from c2t.records import Example, Record
from c2t.sampling import sampled

_SAMPLE = 2000
_CUTS = 15  # so that halving the bins again and again keeps them equally full
_WIDTHS = (1, 4)


class Features(Struct):
    """A number is named by its place among its field's quantiles, coarsely and finely, so that near ones overlap."""

    cuts: dict[str, dict[str, list[float]]]

    @classmethod
    def learn(cls, examples: Sequence[Example]) -> Self:
        """Find the quantiles of each field that holds numbers."""
        numbers: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        for example in sampled(examples, _SAMPLE):
            for record in example.records:
                for name, value in record.fields.items():
                    if type(value) is int or type(value) is float:
                        numbers[record.type][name].append(value)
        shares = np.linspace(0, 1, _CUTS + 2)[1:-1]
        return cls(
            {
                record_type: {
                    name: np.quantile(np.array(seen, float), shares).tolist() for name, seen in fields.items()
                }
                for record_type, fields in numbers.items()
            }
        )

    def values(self, record: Record) -> list[str]:
        """What the record's fields hold."""
        cuts = self.cuts.get(record.type, {})
        named = []
        for name, value in record.fields.items():
            if name in cuts and isinstance(value, int | float):
                place = bisect_left(cuts[name], value)
                named += [f"{name}/{width}={place // width}" for width in _WIDTHS]
            else:
                named += [f"{name}={value_key(item)}" for item in (value if isinstance(value, list) else [value])]
        return named
