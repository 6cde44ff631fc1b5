"""Plans for `decode --plans`: JSON Lines with `id` and `plan`, as `c2t align` writes them."""

from collections import defaultdict, deque

import msgspec
from msgspec import structs

from c2t.errors import C2TError
from c2t.readers.source import opened
from c2t.records import Example, Plan


class _Line(msgspec.Struct):
    id: str | int
    plan: Plan


class Plans:
    """The plans of a file, in any order. Examples that share an id take its plans in turn."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._plans: dict[str, deque[Plan]] = defaultdict(deque)
        with opened(path, "utf-8") as source:
            for number, text in source.lines():
                if not text.isspace():
                    try:
                        line = msgspec.json.decode(text, type=_Line)
                    except msgspec.DecodeError as error:
                        raise source.error(number, f"expected a line of `c2t align`: {error}") from None
                    self._plans[str(line.id)].append(line.plan)

    def planned(self, example: Example) -> Example:
        """An example with its plan. An empty plan, from a text that aligns with nothing, leaves the system free."""
        if not self._plans[example.id]:
            raise C2TError(f"{example.where}: {self._path} has no plan with the id {example.id!r}")
        return structs.replace(example, plan=self._plans[example.id].popleft() or None)
