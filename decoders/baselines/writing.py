"""A text put together from words of the training texts and values of the input."""

from collections.abc import Iterable

from c2t.facts.cells import Cell
from c2t.facts.lexicon import Lexicon
from c2t.generation import Generation, TokenSpan, trace
from c2t.records import Example


class Draft:
    """Tokens so far, with the cells that they state."""

    def __init__(self, example: Example, lexicon: Lexicon) -> None:
        self.example = example
        self.tokens: list[str] = []
        self._spans: list[TokenSpan] = []
        self._lexicon = lexicon

    def say(self, tokens: Iterable[str], cell: Cell | None = None) -> None:
        """Add some tokens, which state `cell` if one is given."""
        start = len(self.tokens)
        self.tokens += tokens
        if cell:
            self._spans.append(TokenSpan(start, len(self.tokens), cell.record, cell.field, cell.sources))

    def state(self, cell: Cell, form: str) -> None:
        """Add a cell's value: in `form` if its field is ever written so, else in its likeliest wording."""
        wordings = self._lexicon.wordings(self.example.records[cell.record].type, cell.field, cell.value)
        self.say(next((wording for wording in wordings if wording.form == form), wordings[0]).tokens, cell)

    def finished(self) -> Generation:
        """The text, with its spans and plan."""
        return trace(self.example.id, self.tokens, self._spans, self._lexicon.tokeniser)
