"""The `retrieval` system: the nearest training text, with the input's values put in."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from c2t.errors import C2TError
from c2t.facts.cells import Cell
from c2t.facts.forms import LEARNT
from c2t.facts.lexicon import Lexicon
from c2t.facts.matching import Mention
from c2t.generation import Generation
from c2t.records import Example, Record
from c2t.settings import option
from c2t.systems import Request, State, Stored, Training
from decoders.baselines.neighbours import Neighbours, counterparts
from decoders.baselines.planned import planned_cells, planned_records
from decoders.baselines.writing import Draft

_USUALLY = 0.7  # a field that texts state this often is missed when it is left out


@dataclass(frozen=True)
class RetrievalSettings:
    """Settings of the `retrieval` system."""

    neighbours: int = option(5, "How many near examples to try for a text that fits the input.")

    def __post_init__(self) -> None:
        if self.neighbours < 1:
            raise C2TError("the setting `neighbours` must be 1 or more")


class Retrieval:
    """Reuses a training text. Whatever it cannot replace stays as it was, so its texts can be false."""

    Settings: ClassVar[type] = RetrievalSettings
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {}

    def __init__(self, neighbours: Neighbours, lexicon: Lexicon, settings: RetrievalSettings) -> None:
        self._neighbours = neighbours
        self._lexicon = lexicon
        self._settings = settings

    @classmethod
    def train(cls, training: Training, settings: RetrievalSettings) -> Self:
        """Index the examples, and learn which words state which values."""
        lexicon = Lexicon.learn(training.examples, training.schema, training.tokeniser)
        return cls(Neighbours.learn(training.examples), lexicon, settings)

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        """The inverse of `state`."""
        lexicon = Lexicon.restore(stored.state.part("lexicon"), stored.schema, stored.tokeniser)
        return cls(Neighbours.restore(stored.state.part("neighbours")), lexicon, stored.settings)

    def state(self) -> State:
        """The lexicon and every training example."""
        return State.of(lexicon=self._lexicon.state(), neighbours=self._neighbours.state())

    def generate(self, examples: Sequence[Example], request: Request) -> list[list[Generation]]:
        """The texts with the fewest flaws; of equals, the nearest."""
        inputs = [planned_records(example) for example in examples]
        count = max(self._settings.neighbours, request.n_best)
        nearest = self._neighbours.nearest([list(records.values()) for records in inputs], count)
        return [_best(self._rewritten(*one), request.n_best) for one in zip(examples, inputs, nearest, strict=True)]

    def _rewritten(
        self, example: Example, records: Mapping[int, Record], neighbours: Iterable[Example]
    ) -> Iterator[tuple[Generation, int]]:
        """Each text of each neighbour about the new records, with its flaws: values not replaced well, or not said."""
        cells = planned_cells(example, self._lexicon)
        expected = {(r, f) for r, f in cells if self._lexicon.field(example.records[r].type, f).stated > _USUALLY}
        for neighbour in neighbours:
            pairs = counterparts(dict(enumerate(neighbour.records)), records)
            old_cells = self._lexicon.cells(neighbour)
            for text in neighbour.text:
                tokens = self._lexicon.tokeniser.split(text)
                draft, done, stale = Draft(example, self._lexicon), 0, 0
                for mention in self._lexicon.mentions(neighbour, tokens, old_cells):
                    cell = cells.get((pairs.get(mention.cell.record, -1), mention.cell.field))
                    draft.say(tokens[done : mention.start])
                    if cell and cell.value != mention.cell.value:
                        draft.state(cell, mention.form)
                    else:
                        draft.say(tokens[mention.start : mention.end], cell)
                    done, stale = mention.end, stale + (cell is None or self._clashes(neighbour, mention, cell))
                draft.say(tokens[done:])
                written = draft.finished()
                yield written, stale + len(expected - {(span.record, span.field) for span in written.spans})

    def _clashes(self, neighbour: Example, mention: Mention, cell: Cell) -> bool:
        """One description seldom fits in the place of another: "there is a [no garden]"."""
        usage = self._lexicon.field(neighbour.records[mention.cell.record].type, cell.field)
        return mention.form == LEARNT and usage.few_valued and cell.value != mention.cell.value


def _best(candidates: Iterable[tuple[Generation, int]], count: int) -> list[Generation]:
    found: dict[str, tuple[Generation, int]] = {}
    for generation, flaws in candidates:
        found.setdefault(generation.text, (generation, flaws))
        if sum(not left for _, left in found.values()) == count:
            break
    return [generation for generation, _ in sorted(found.values(), key=lambda pair: pair[1])[:count]]
