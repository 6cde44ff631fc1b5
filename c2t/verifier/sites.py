"""Cut a text into units: names of records, sites that may state a value, and other words.

The input supplies spellings, so that its unseen names are found whole. It never says which field a site is about.
"""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from c2t.facts import english
from c2t.facts.cells import Cell
from c2t.facts.numbers import numeral, read_numbers
from c2t.records import Example, Scalar
from c2t.tokens import GLUE, Tokeniser, ends_sentence, key
from c2t.verifier.glossary import LONGEST, Glossary, Meanings, Phrase, is_code
from c2t.verifier.holdings import items
from c2t.verifier.names import Name, Names

Kind = Literal["word", "name", "number", "quantity", "copy", "wording", "unknown"]
"""A `quantity` implies a number, a `copy` spells a value, a `wording` words one, and `unknown` looks like a name."""

_SIGNS = (f"-{GLUE}", f"−{GLUE}")


class Unit(NamedTuple):
    """The tokens `start:end` of a text."""

    start: int
    end: int
    kind: Kind
    words: str
    literal: Scalar = ""  # what a site states if its label is not among the phrase's meanings
    phrase: Phrase | None = None
    name: Name | None = None

    @property
    def meanings(self) -> Meanings:
        return self.phrase.meanings if self.phrase else {}


class Segmenter(NamedTuple):
    """All that is needed to find the units of a text."""

    glossary: Glossary
    names: Names
    tokeniser: Tokeniser

    def sentences(self, example: Example, cells: Sequence[Cell], text: str) -> list[list[Unit]]:
        """The units of each sentence. They cover the text and do not overlap: the longer one wins."""
        tokens = self.tokeniser.pieces(text)
        words = [key(token) for token in tokens]
        own = self._own_phrases(example, cells)
        found = [Unit(n.start, n.end, "name", n.type, name=n) for n in self.names.find(example, tokens, self.tokeniser)]
        found += [*self._numbers(tokens, words), *self._phrases(tokens, words, own)]
        units: list[Unit | None] = [None] * len(tokens)
        for unit in sorted(found, key=lambda unit: (unit.kind != "name", unit.start - unit.end)):
            if not any(units[unit.start : unit.end]):
                units[unit.start : unit.end] = [unit] * (unit.end - unit.start)
        for unit in self._unknown(self.tokeniser.split(text), units, own) if self.glossary.proper else ():
            units[unit.start : unit.end] = [unit] * (unit.end - unit.start)
        filled = [unit or Unit(at, at + 1, "word", words[at]) for at, unit in enumerate(units)]
        sentences = self.tokeniser.sentences(tokens)
        return [[unit for at in range(start, end) if (unit := filled[at]).start == at] for start, end in sentences]

    def _own_phrases(self, example: Example, cells: Sequence[Cell]) -> dict[str, Phrase]:
        phrases: dict[str, Phrase] = {}
        for cell in cells:
            if isinstance(cell.value, str | tuple):
                label = self.glossary.label_of.get((example.records[cell.record].type, cell.field))
                for item in items(cell.value) if label in self.glossary.kin else ():
                    self.glossary.add_copies(phrases, label, item, self.tokeniser)  # type: ignore[arg-type]
        return phrases

    def _numbers(self, tokens: Sequence[str], words: Sequence[str]) -> Iterator[Unit]:
        for start, end, value in read_numbers(tokens):
            while self.tokeniser.natural and words[start].isdigit() and len(words[start]) < 4 and end < len(words):
                group = tokens[end][:3]  # of a number written with spaces: 1 250 000
                if not (len(group) == 3 and group.isdigit() and tokens[end][3:4] in ("", ",")):
                    break
                value, end = numeral("".join(words[start : end + 1])) or value, end + 1
            if start and tokens[start - 1] in _SIGNS:
                start, value = start - 1, -value
            written = " ".join(words[start:end])
            yield Unit(start, end, "number", written, value, self.glossary.phrases.get(written))
        for at, word in enumerate(words) if self.tokeniser.english else ():
            if word in english.QUANTITIES and word not in self.glossary.phrases:
                yield Unit(at, at + 1, "quantity", word, english.QUANTITIES[word])

    def _phrases(self, tokens: Sequence[str], words: Sequence[str], own: dict[str, Phrase]) -> Iterator[Unit]:
        starts = {phrase.partition(" ")[0] for phrase in own}
        for start, word in enumerate(words):
            if word not in self.glossary.starts and word not in starts:
                continue
            for end in range(start + 1, min(start + LONGEST, len(words)) + 1):
                written = " ".join(words[start:end])
                if phrase := _either(self.glossary.phrases.get(written), own.get(written)):
                    literal = self._text(tokens[start:end])
                    yield Unit(start, end, "copy" if phrase.copy else "wording", written, literal, phrase)

    def _unknown(self, tokens: Sequence[str], units: Sequence[Unit | None], own: dict[str, Phrase]) -> list[Unit]:
        """Runs of capitalised words and codes. One that is part of a value of the input stands for that value."""
        runs: list[list[int]] = []
        for at, token in enumerate(tokens):
            word = token.strip(GLUE)
            if not units[at] and (word[0].isupper() or is_code(word)) and not ends_sentence(token):
                if runs and runs[-1][1] == at:
                    runs[-1][1] += 1
                else:
                    runs.append([at, at + 1])
        found = []
        for start, end in runs:
            written = " ".join(map(key, tokens[start:end]))
            whole = (p for words, p in own.items() if f" {written} " in f" {words} " and 2 * len(written) > len(words))
            found.append(Unit(start, end, "unknown", written, self._text(tokens[start:end]), next(whole, None)))
        return found

    def _text(self, tokens: Sequence[str]) -> str:
        return Tokeniser(self.tokeniser.natural).join(tokens)[0]


def _either(known: Phrase | None, own: Phrase | None) -> Phrase | None:
    if known and own and not own.meanings.keys() <= known.meanings.keys():
        return Phrase(own.meanings | known.meanings, True, known.common)
    return known or own
