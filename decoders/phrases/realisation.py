"""From a path to its tokens and spans."""

from collections.abc import Sequence
from typing import NamedTuple

from c2t.facts import english
from c2t.facts.cells import ENTITY, TYPE, Cell, given_cells
from c2t.facts.forms import LEARNT
from c2t.generation import TokenSpan
from c2t.records import Example
from c2t.tokens import GLUE, ends_sentence, key
from grammars.phrases.grammar import PhraseGrammar
from grammars.phrases.inputs import Batch
from grammars.phrases.slots import ONE
from grammars.phrases.support import is_content
from grammars.phrases.traits import Trait

Step = tuple[int, int, int, int, int]
"""A row of `walk.STEP`."""


class Draft(NamedTuple):
    """A finished path."""

    score: float
    steps: list[Step]


class Realiser(NamedTuple):
    """Writes out the paths found for a batch."""

    grammar: PhraseGrammar
    batch: Batch

    def words(self, draft: Draft) -> list[str]:
        """A path's tokens, before articles and plurals are made to agree."""
        bridges, wordings = self.grammar.learnt.bridges, self.batch.wordings
        tokens: list[str] = []
        for cell, wording, _, _, bridge in draft.steps:
            tokens += bridges[bridge]
            if cell >= 0:
                tokens += wordings[wording].tokens
        return tokens

    def realise(self, example: Example, draft: Draft, lacking: Sequence[int]) -> tuple[list[str], list[TokenSpan]]:
        """A path's tokens and spans. The cells that it is `lacking` follow plainly; so do all, if it is empty."""
        in_english = self.grammar.lexicon.tokeniser.english
        tokens: list[str] = []
        spans: list[TokenSpan] = []
        left = -1
        for index, wording, _, rule, bridge in draft.steps:
            words = list(self.grammar.learnt.bridges[bridge])
            if in_english and left >= 0 and self._is_new_to_one(left, rule):
                _make_singular(words)
            spans += reports(self.grammar, example, words, len(tokens))
            tokens += words
            if index >= 0:
                written = self.batch.wordings[wording].tokens
                if in_english and words[-1:] == ["a"]:
                    tokens[-1:] = (
                        []
                        if key(written[0]) in english.ARTICLES and len(written) > 1
                        else [english.article(written[0])]
                    )
                _state(tokens, spans, self.batch.cells[index], written)
            left = index
        for cell in [self.batch.cells[index] for index in lacking] if tokens else given_cells(example):
            self._state_plainly(example, cell, tokens, spans)
        return tokens, spans

    def _is_new_to_one(self, index: int, rule: int) -> bool:
        """Whether a rule follows the number 1 although training never had it there."""
        value = self.batch.cells[index].value
        if value != 1 or value is True:
            return False
        styles = self.grammar.learnt.slots.slots[self.batch.inputs.cells[index]["slot"]].styles
        return ONE not in styles or not int(self.grammar.rules.left_styles[rule]) >> styles.index(ONE) & 1

    def _state_plainly(self, example: Example, cell: Cell, tokens: list[str], spans: list[TokenSpan]) -> None:
        lexicon, record = self.grammar.lexicon, example.records[cell.record]
        glue = GLUE * lexicon.tokeniser.natural
        stop = next((words[-1] for words in self.grammar.learnt.bridges if words and ends_sentence(words[-1])), None)
        if stop and cell.field not in (ENTITY, TYPE):
            name = cell.field if len(example.records) == 1 else f"{record.entity or record.type} {cell.field}"
            tokens += [*lexicon.tokeniser.pieces(name.replace("_", " ")), f"{glue}:"]
        opens = not any(span.record == cell.record for span in spans)
        written = lexicon.wordings(record.type, cell.field, cell.value)[0]
        plain = stop and written.form == LEARNT and lexicon.field(record.type, cell.field).few_valued
        _state(tokens, spans, cell, next(iter(lexicon.by_rule(("", ""), cell.value))) if plain else written.tokens)
        if stop:
            tokens.append(stop)
        elif (
            opens
            and cell.field != TYPE
            and not any(slot.type == record.type for slot in self.grammar.learnt.slots.slots)
        ):
            tokens += lexicon.tokeniser.pieces(record.type.replace("_", " "))


def reports(grammar: PhraseGrammar, example: Example, words: Sequence[str], offset: int) -> list[TokenSpan]:
    """Spans for the words between values that report a value themselves, as "cloudy" does."""
    sources, known = grammar.learnt.sources, grammar.learnt.traits.known
    spans: list[TokenSpan] = []
    joins = False
    for position, word in enumerate(map(key, words), offset):
        if word in sources and is_content(word) and (place := _holder(example, known[sources[word]])):
            start = spans.pop().start if joins and spans[-1][2:4] == place else position
            spans.append(TokenSpan(start, position + 1, *place))
            joins = True
        joins &= word[0].isalnum()
    return spans


def _state(tokens: list[str], spans: list[TokenSpan], cell: Cell, written: Sequence[str]) -> None:
    spans.append(TokenSpan(len(tokens), len(tokens) + len(written), cell.record, cell.field, cell.sources))
    tokens += written


def _make_singular(words: list[str]) -> None:
    for at, word in enumerate(words[:2]):
        if not word.isalpha() or word in english.FUNCTION_WORDS:
            return
        words[at] = english.singular(word)
        if words[at] != word:
            return


def _holder(example: Example, trait: Trait) -> tuple[int, str | None] | None:
    """The record that a trait is of, with its field if that is filled."""
    peers = [index for index, record in enumerate(example.records) if record.type == trait.type]
    holders = [
        index for index in peers[trait.place :] if not trait.field or trait.field in example.records[index].fields
    ]
    return (holders[0], trait.field or None) if holders else None
