"""One text with its input, made ready for the network: the same steps in training and in use."""

from collections import defaultdict
from collections.abc import Callable

from c2t.facts.cells import Cell
from c2t.records import Example
from c2t.tokens import Tokeniser
from c2t.verifier.features import Describer, Site
from c2t.verifier.glossary import Glossary
from c2t.verifier.holdings import Key, cells_of, key_of
from c2t.verifier.names import Names
from c2t.verifier.sites import Segmenter, Unit

Held = dict[int | None, dict[int, list[Cell]]]
"""The cells of each named record, and under None those of all other records, by their field's label."""


class Reader:
    """Finds and describes the sites of texts."""

    def __init__(self, glossary: Glossary, names: Names, tokeniser: Tokeniser) -> None:
        self.glossary, self.names, self.tokeniser = glossary, names, tokeniser
        self.whole = [glossary.label_of[label[:2]] for label in glossary.labels]
        self.derived = frozenset(glossary.derived)
        self._segmenter = Segmenter(glossary, names, tokeniser)
        self._describer = Describer(glossary, list(names.parts))

    def read(self, example: Example, text: str, hide: Callable[[], bool] = lambda: False) -> tuple[Held, list[Site]]:
        """What the input holds, and the sites of a text; see `Describer.sites`."""
        cells = cells_of(example, self.derived)
        held: Held = defaultdict(lambda: defaultdict(list))
        for cell in cells:
            record_type = example.records[cell.record].type
            if (label := self.glossary.label_of.get((record_type, cell.field))) is not None:
                held[cell.record if record_type in self.names.parts else None][label].append(cell)
        return held, list(self._describer.sites(self._segmenter.sentences(example, cells, text), hide))

    def group(self, label: int) -> str | None:
        """The type of a label, if it is a named one."""
        record_type = self.glossary.labels[label].type
        return record_type if record_type in self.names.parts else None

    def keys(self, unit: Unit, label: int) -> tuple[Key, ...]:
        """The values of which a site with this label claims one."""
        values = [*unit.meanings.get(label, ())]
        if unit.kind != "wording":
            values.append(unit.literal)
        return tuple(dict.fromkeys(map(key_of, values)))
