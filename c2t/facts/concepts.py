"""Set training texts up for the linker, and keep those of its wordings that identify a value."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

from c2t.facts import english, wordings
from c2t.facts.cells import Cell, Field, as_date, given_cells, is_number
from c2t.facts.lexicon import Lexicon
from c2t.facts.matching import Matcher, Mention
from c2t.facts.usage import Usage, value_key
from c2t.facts.wordings import Concept, Link
from c2t.records import Example
from c2t.sampling import sampled
from c2t.tokens import Tokeniser, key

_CLOSED = 20  # values of a field with up to so many may share wordings, as the points of a compass do
_STATED = 0.4  # a value that texts state less often than this has correlates, and no wordings
_UNMET = 7.0  # the surprise, in nats, of a phrase never meeting a value
_USUAL = 20  # uses of a wording; a rarer one may have escaped that test
_PURE = 0.75  # the least share of a field's mentions from which its value can be told


class Sample(NamedTuple):
    """A training text, with the values found in it so far."""

    example: Example
    tokens: list[str]
    mentions: list[Mention]

    def field(self, cell: Cell) -> Field:
        """The type and field of one of the example's cells."""
        return self.example.records[cell.record].type, cell.field


def add_wordings(usage: Usage, texts: Sequence[Sample], tokeniser: Tokeniser) -> None:
    """Fill in `learnt`. What only loosely goes with a value, as "chance of rain" does with cloud, is left as words."""
    lexicon = Lexicon(usage, Matcher({}, {}, {}, {}, {}), Tokeniser())
    twins = _twin_fields(texts)
    cells = list(_concepts(texts, lexicon, twins))
    prepared = []
    held: Counter[tuple[Field, str]] = Counter()
    copied: Counter[tuple[Field, str]] = Counter()
    for text, concepts in zip(texts, cells, strict=True):
        said = {mention.cell for mention in text.mentions}
        names = {cell.value for cell in said if not lexicon.field(*text.field(cell)).few_valued}
        said |= {cell for own in concepts.values() for cell in own if type(cell.value) is str and cell.value in names}
        tokens: list[str | None] = list(text.tokens)
        for mention in text.mentions:
            tokens[mention.start : mention.end] = [None] * (mention.end - mention.start)
        unsaid = {concept for concept, own in concepts.items() if concept.decoy or said.isdisjoint(own)}
        prepared.append(wordings.Text(tokens, unsaid, set(concepts) - unsaid))
        for cell in (cell for concept, own in concepts.items() if not concept.decoy for cell in own):
            held[text.field(cell), value_key(cell.value)] += 1
            copied[text.field(cell), value_key(cell.value)] += cell in said
    found: dict[tuple[Field, str], Counter[str]] = defaultdict(Counter)
    pooled: dict[str, Counter[str]] = defaultdict(Counter)
    for index, start, end, concept in _about_one_field(wordings.link(prepared), prepared):
        wording = " ".join(texts[index].tokens[start:end])
        for cell in cells[index][concept]:
            found[texts[index].field(cell), value_key(cell.value)][wording] += 1
        if concept.pooled:
            pooled[str(concept.value)][wording] += 1
    pooling = {text.field(own[0]) for text, one in zip(texts, cells, strict=True) for c, own in one.items() if c.pooled}
    pooling |= twins
    vague = _vague_fields(found, copied)
    for (field, value), count in held.items():
        own = found.get((field, value), Counter())
        if field not in vague and copied[field, value] + own.total() >= _STATED * count:
            shared = pooled.get(value, Counter()) if field in pooling else Counter()
            own = _with_hyphens(_plainest(own), tokeniser) if lexicon.field(*field).few_valued else own
            if own | shared:
                lexicon.field(*field).learnt[value] = dict(own | shared)


def _about_one_field(links: Sequence[Link], texts: Sequence[wordings.Text]) -> Iterator[Link]:
    """Leave out a phrase that a value of another field rules out: "neutered" is said of males, but not of all.

    One that shares a word with a wording that stays is kept too: it is some writers' habit.
    """
    held = [{c for c in text.unsaid | text.copied if not (c.pooled or c.decoy)} for text in texts]
    beside: dict[Concept, Counter[Concept]] = defaultdict(Counter)
    for concepts in sampled(held, 2000):
        for concept in concepts:
            beside[concept].update(concepts)
    uses: dict[tuple[Concept, tuple[str, ...]], list[Link]] = defaultdict(list)
    for link in links:
        uses[link.concept, tuple(key(token or "") for token in texts[link.text].tokens[link.start : link.end])].append(
            link
        )
    general: dict[Concept, set[str]] = defaultdict(set)
    sound = set()
    for (concept, words), own in uses.items():
        met, usual = set().union(*(held[link.text] for link in own)), beside[concept]
        shares = (count / (usual[concept] + 1) for other, count in usual.items() if other not in met)
        if -len(own) * math.log(1 - max(shares, default=0)) < _UNMET:
            sound.add((concept, words))
            general[concept].update(filter(_describes, words) if len(own) >= _USUAL else ())
    for (concept, words), own in uses.items():
        if (concept, words) in sound or not general[concept].isdisjoint(words):
            yield from own


def _describes(word: str) -> bool:
    return word.isalpha() and word not in english.FUNCTION_WORDS and word not in english.NEGATIONS


def _plainest(counts: Counter[str]) -> Counter[str]:
    """Without those that add to another what the value does not hold: "private garden" beside "garden"."""
    words = {wording: set(map(key, wording.split(" "))) for wording in counts}

    def adds_to(long: str, short: str) -> bool:
        plain = english.NEGATIONS.isdisjoint(words[long] - words[short]) and words[short] - english.NEGATIONS
        return bool(plain) and f" {short} ".lower() in f" {long} ".lower() and 2 * counts[short] >= counts[long]

    common = [wording for wording, _ in counts.most_common(8)]
    return Counter(
        {w: n for w, n in counts.items() if not any(adds_to(w, other) for other in common if words[other] != words[w])}
    )


def _with_hyphens(counts: Counter[str], tokeniser: Tokeniser) -> Counter[str]:
    """A usual wording of two words is recognised with a hyphen too. It is written so only if texts turn out to."""
    pairs = (wording.split(" ") for wording, count in counts.items() if count >= _USUAL and wording.count(" ") == 1)
    return counts | Counter(" ".join(tokeniser.pieces("-".join(pair))) for pair in pairs if all(map(_describes, pair)))


def _vague_fields(found: dict[tuple[Field, str], Counter[str]], copied: Counter[tuple[Field, str]]) -> set[Field]:
    total: Counter[Field] = Counter()
    likeliest: dict[Field, Counter[str]] = defaultdict(Counter)
    for (field, _), counts in found.items():
        total[field] += counts.total()
        likeliest[field] |= counts
    copies: Counter[Field] = Counter()
    for (field, _), count in copied.items():
        copies[field] += count
    return {f for f in total if likeliest[f].total() + copies[f] < _PURE * (total[f] + copies[f])}


def _concepts(texts: Sequence[Sample], lexicon: Lexicon, twins: set[Field]) -> Iterator[dict[Concept, list[Cell]]]:
    """For each text, the concepts of its input, with the cells that hold them."""
    context, fixed, cuts = _context_fields(texts), _fixed_types(texts), _quartiles(texts)
    for text in texts:
        concepts: dict[Concept, list[Cell]] = defaultdict(list)
        peers = Counter(record.type for record in text.example.records)
        for cell in lexicon.cells(text.example):
            field, value = text.field(cell), value_key(cell.value)
            use, several = lexicon.field(*field), peers[field[0]] > 1
            if (several and text.example.records[cell.record].entity) or type(cell.value) is tuple or as_date(value):
                continue
            if isinstance(cell.value, int | float) and not use.few_valued:
                concept = Concept((field, "range"), bisect_left(cuts.get(field, []), cell.value), decoy=True)
                concepts[concept].append(cell)
            if field in context or (several and field[0] in fixed and use.few_valued):
                concept = Concept(field[1] if field in context else field, value, decoy=True)
            elif field in twins:
                concept = Concept("", value, pooled=True)
            elif use.few_valued or (field[0] in fixed and use.values <= _CLOSED and not is_number(cell.value)):
                concept = Concept(field, value)
            elif not is_number(cell.value):
                concept = Concept("", value, pooled=True)
            elif cell.value == 0 and not (use.inexact or use.derived) and use.values <= 2 * _CLOSED:
                concept = Concept("", field, pooled=True)
            else:
                continue
            concepts[concept].append(cell)
        yield concepts


def _twin_fields(texts: Sequence[Sample]) -> set[Field]:
    """Fields that draw on the same names, as an origin and a destination do. They share their wordings."""
    values: dict[Field, set[str]] = defaultdict(set)
    for text in sampled(texts, 300):
        for cell in given_cells(text.example):
            if isinstance(cell.value, str):
                values[text.field(cell)].add(cell.value)
    sets = {field: own for field, own in values.items() if len(own) > 4}
    return {a for a, b in permutations(sets, 2) if a[0] == b[0] and len(sets[a] & sets[b]) >= 0.7 * len(sets[a])}


def _quartiles(texts: Sequence[Sample]) -> dict[Field, list[float]]:
    numbers: dict[Field, list[float]] = defaultdict(list)
    for text in sampled(texts, 300):
        for cell in given_cells(text.example):
            if isinstance(cell.value, int | float):
                numbers[text.field(cell)].append(cell.value)
    return {field: sorted(seen)[len(seen) // 4 :: len(seen) // 4 + 1] for field, seen in numbers.items()}


def _context_fields(texts: Sequence[Sample]) -> set[Field]:
    """Fields that records of many types share, such as a period. No words belong to one of those records."""
    shared: Counter[Field] = Counter()
    total: Counter[Field] = Counter()
    for text in sampled(texts, 300):
        types: dict[tuple[str, str], set[str]] = defaultdict(set)
        for cell in given_cells(text.example):
            types[cell.field, value_key(cell.value)].add(text.field(cell)[0])
        for (name, _), holders in types.items():
            total.update((holder, name) for holder in holders)
            shared.update((holder, name) for holder in holders if len(holders) > 3)
    return {field for field, count in shared.items() if count > 0.8 * total[field]}


def _fixed_types(texts: Sequence[Sample]) -> set[str]:
    """Types of which nearly every input has the same number of records, so that their order has a meaning."""
    counts = Counter(pair for text in texts for pair in Counter(r.type for r in text.example.records).items())
    return {record_type for (record_type, _), count in counts.items() if count > 0.8 * len(texts)}
