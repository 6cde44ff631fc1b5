"""The names by which a text tells records of one type apart: players, products, cities."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, Self

from msgspec import Struct

from c2t.facts import english
from c2t.records import Example, Record
from c2t.sampling import sampled
from c2t.tokens import Tokeniser, key

_SAMPLE = 3000
_LONGEST = 6
_IGNORED = re.compile(r"(?<=.)(?:['’]s?$|(?<!\d)\.)")  # possessives, and the stops of initials


class Name(NamedTuple):
    """The tokens `start:end` name a record; `record` is None for one that the input lacks."""

    start: int
    end: int
    type: str
    record: int | None
    entity: str
    nickname: bool


class _Owners(NamedTuple):
    records: tuple[int, ...]
    whole: bool  # these words are a whole name, not one word of it
    nickname: bool = False


class Names(Struct):
    """What is known of names. Only types of which an input has several records with entities are named."""

    parts: dict[str, list[str]]  # for each named type, the fields that are written beside its entity
    known: dict[str, str] = {}  # the names of training records, with their type
    nicknames: dict[str, str] = {}  # words that stand for an entity

    @classmethod
    def learn(cls, examples: Sequence[Example], tokeniser: Tokeniser) -> Self:
        """Learn from examples with texts."""
        counts = Counter(
            (record_type, size > 1)
            for example in examples
            for record_type, size in Counter(r.type for r in example.records if r.entity).items()
        )
        named = sorted(t for t, several in counts if several and counts[t, True] > 0.25 * counts[t, False])
        sample = sampled(examples, _SAMPLE) if named else []
        names = cls({record_type: _parts(record_type, sampled(sample, 300)) for record_type in named})
        for example in examples if named else ():
            for record in example.records:
                names.known.update(dict.fromkeys(names._whole(record), record.type))
        names.known = {_words(name, tokeniser): record_type for name, record_type in names.known.items()}
        names.nicknames = names._nicknames(sample, tokeniser)
        return names

    def find(self, example: Example, tokens: Sequence[str], tokeniser: Tokeniser) -> list[Name]:
        """The names in a text, in its order. Words that fit several records go to the one named last."""
        if not self.parts:
            return []
        aliases = self._aliases(example, tokeniser)
        words = [_plain(token) for token in tokens]
        found: list[Name] = []
        owners: set[int] = set()
        for start, end, alias in self._spans(aliases, words, tokens, tokeniser):
            if alias not in aliases:
                if found and found[-1].end == start and found[-1][2:4] == (self.known[alias], None):
                    start = found.pop().start
                found.append(Name(start, end, self.known[alias], None, " ".join(tokens[start:end]), False))
                continue
            records, _, nickname = aliases[alias]
            if found and found[-1].end == start and found[-1].record is not None and owners & set(records):
                before = found.pop()
                start, nickname, owners = before.start, nickname and before.nickname, owners & set(records)
            else:
                owners = set(records)
                if found and found[-1].end == start and found[-1][2:4] == (example.records[records[0]].type, None):
                    start = found.pop().start  # a city that the input spells otherwise
            index = next((n.record for n in reversed(found) if n.record in owners), None) if len(owners) > 1 else None
            index = min(owners) if index is None else index
            found.append(
                Name(start, end, example.records[index].type, index, example.records[index].entity or "", nickname)
            )
        return found

    def _spans(
        self, aliases: dict[str, _Owners], words: Sequence[str], tokens: Sequence[str], tokeniser: Tokeniser
    ) -> Iterator[tuple[int, int, str]]:
        done = 0
        for start, token in enumerate(tokens):
            small = token.islower() and token[0].isalpha() and not tokeniser.lowercase
            if start < done or (small and words[start] not in aliases):
                continue
            for end in range(min(start + _LONGEST, len(words)), start, -1):
                alias = " ".join(words[start:end])
                foreign = alias in self.known and not _one_owner(words[start:end], aliases)
                if (aliases[alias].whole or not small) if alias in aliases else foreign:
                    yield start, end, alias
                    done = end
                    break

    def _whole(self, record: Record) -> list[str]:
        if record.type not in self.parts or not record.entity:
            return []
        parts = [str(record.fields[name]) for name in self.parts[record.type] if name in record.fields]
        return [record.entity, *(part for part in parts if part not in record.entity)]

    def _aliases(self, example: Example, tokeniser: Tokeniser) -> dict[str, _Owners]:
        wholes: dict[str, list[int]] = defaultdict(list)
        pieces: dict[str, list[int]] = defaultdict(list)
        entities = {}
        for index, record in enumerate(example.records):
            for name in self._whole(record):
                entities[name] = index
                wholes[words := _words(name, tokeniser)].append(index)
                for word in words.split():
                    if len(word) > 1 and word not in english.FUNCTION_WORDS and not word.isdigit():
                        pieces[word].append(index)
        aliases = {word: _Owners((entities[e],), False, True) for word, e in self.nicknames.items() if e in entities}
        aliases |= {word: _Owners(tuple(records), False) for word, records in pieces.items()}
        return aliases | {words: _Owners(tuple(records), True) for words, records in wholes.items()}

    def _nicknames(self, examples: Sequence[Example], tokeniser: Tokeniser) -> dict[str, str]:
        """Capitalised words that stand alone, mostly where one entity is in the input: "Sixers"."""
        texts: Counter[str] = Counter()
        inputs: Counter[str] = Counter()
        together: dict[str, Counter[str]] = defaultdict(Counter)
        named = {word for name in self.known for word in name.split()}
        for example in examples:
            entities = [record.entity for record in example.records if record.type in self.parts and record.entity]
            inputs.update(entities)
            tokens = ["", *tokeniser.split(example.text[0]), ""]
            alone = (b for a, b, c in zip(tokens, tokens[1:], tokens[2:], strict=False) if (a + c).islower())
            for word in {key(token) for token in alone if token[0].isupper()} - named:
                texts[word] += 1
                together[word].update(entities)
        nicknames = {}
        for word in sorted(word for word, count in texts.items() if count >= 8):
            entity, count = together[word].most_common(1)[0]
            if count >= 0.6 * texts[word] and inputs[entity] < 0.2 * len(examples):
                nicknames[word] = entity
        return nicknames


def _one_owner(words: Sequence[str], aliases: dict[str, _Owners]) -> bool:
    """Whether the words all belong to one name of the input, as "Otto Porter" does to "Otto Porter Jr."."""
    return bool(set.intersection(*(set(aliases[word].records) if word in aliases else set() for word in words)))


def _words(name: str, tokeniser: Tokeniser) -> str:
    return " ".join(map(_plain, tokeniser.pieces(name)))


@lru_cache(maxsize=1 << 16)
def _plain(token: str) -> str:
    return _IGNORED.sub("", key(token))


def _parts(record_type: str, examples: Sequence[Example]) -> list[str]:
    """Fields that are part of an entity's name, or often written next to it: the city of a team."""
    beside: Counter[str] = Counter()
    named = 0
    for example in examples:
        for record in example.records:
            if record.type == record_type and (entity := record.entity) and entity in (text := example.text[0]):
                named += 1
                for name, value in record.fields.items():
                    if isinstance(value, str) and len(value) > 1 and not value.islower():
                        beside[name] += value in entity or f"{value} {entity}" in text or f"{entity} {value}" in text
    return sorted(name for name, count in beside.items() if count > 0.3 * named)
