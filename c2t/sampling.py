"""A fixed sample of a long sequence."""

import random
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


def sampled(items: Sequence[T], most: int) -> Sequence[T]:
    """At most so many items, in their order, and the same each time. Taking every nth would not do: files often
    alternate, as day and night forecasts do."""
    if len(items) <= most:
        return items
    return [items[index] for index in sorted(random.Random(0).sample(range(len(items)), most))]
