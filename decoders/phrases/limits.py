"""What a search may not do: the grammar's guards and a style's rules, as arrays."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import pairwise
from operator import or_

import numpy as np

from c2t.facts.forms import LEARNT
from c2t.records import Example, Record, record_of
from c2t.style import Style
from c2t.tokens import GLUE, ends_sentence, key
from decoders.phrases.beam import BRIDGE, Limits
from grammars.phrases.bounds import Bound
from grammars.phrases.comparisons import numbers_of
from grammars.phrases.grammar import PhraseGrammar
from grammars.phrases.habits import bits_of
from grammars.phrases.inputs import NAME, Batch
from grammars.phrases.slots import ONE
from grammars.phrases.support import LEFT, RIGHT, WHOLE, rule_terms

ALWAYS = 0.8
"""A cell that training texts state this often is always stated."""
UNLIMITED = 1 << 30
_OMITTED, _DEMANDED = 20.0, 45.0
_OPENING, _CLOSING = frozenset("([{（“«"), frozenset(")]}）”»")
_Masks = tuple[list[float], list[int]]
"""Bounds in rising order, and from each place on, the bits of their bridges."""


class Limiter:
    """Makes the `Limits` of batches."""

    def __init__(self, grammar: PhraseGrammar) -> None:
        self.grammar = grammar
        learnt = grammar.learnt
        listed = (terms for guards in learnt.guards for terms in (*guards.bans.values(), *guards.needs.values()))
        ids = {term: index for index, term in enumerate(dict.fromkeys(term for terms in listed for term in terms))}
        for threshold in learnt.thresholds:
            ids.setdefault(threshold.term, len(ids))
        self.thresholds = [(t.column, t.sign, t.least, 1 << ids[t.term]) for t in learnt.thresholds]
        self.bounds = _bound_masks(learnt.bounds, ids)
        self.bytes = len(ids) // 8 + 1
        self.bans = [
            {trait: _bits(map(ids.__getitem__, terms)) for trait, terms in g.bans.items()} for g in learnt.guards
        ]
        self.needs: list[dict[str, dict[int, int]]] = [
            {} for _ in learnt.guards
        ]  # a record needs only its type's traits
        for side, guards in enumerate(learnt.guards):
            for trait, needy in guards.needs.items():
                record_type = "" if side == WHOLE else learnt.traits.known[trait].type
                self.needs[side].setdefault(record_type, {})[trait] = _bits(map(ids.__getitem__, needy))
        rules = zip(
            grammar.rules.left.tolist(), grammar.rules.right.tolist(), grammar.rules.bridge.tolist(), strict=True
        )
        terms = [
            [ids[t] for t in (*rule_terms(left, right, learnt.bridges[bridge]), _term(bridge)) if t in ids]
            for left, right, bridge in rules
        ]
        self.term_starts = np.cumsum([0, *map(len, terms)])
        self.terms = np.array([term for own in terms for term in own], np.int32)
        rows = []
        for words, verb in zip(learnt.bridges, learnt.verbs, strict=True):
            final, once = not (words and ends_sentence(words[-1])), bits_of(words, learnt.once)
            rows.append(
                (
                    len(words),
                    _characters(words),
                    *_brackets(words),
                    final,
                    verb,
                    once,
                    bits_of(words, learnt.once_in_all),
                )
            )
        self.bridges = np.array(rows, BRIDGE)
        bound = [(_bits(np.flatnonzero(slot.bound).tolist()), slot.styles) for slot in learnt.slots.slots]
        closed = [(bits, bits | _bits(i for i, name in enumerate(styles) if name == ONE)) for bits, styles in bound]
        self.bound = np.array(closed, np.uint64).reshape(-1, 2)

    def limits(self, examples: Sequence[Example], batch: Batch, style: Style) -> Limits:
        """The limits of a batch. A banned wording loses its probability in `batch`."""
        banned = [self._banned(WHOLE, description.shared) for description in batch.descriptions]
        for index, example in enumerate(examples) if self.thresholds else ():
            numbers = numbers_of(example, ())
            short = (
                bit for column, sign, least, bit in self.thresholds if sign * numbers.get(column, sign * least) < least
            )
            banned[index] = reduce(or_, short, banned[index])
        for example, description in zip(examples, batch.descriptions, strict=True):
            for record, own in zip(example.records, description.own, strict=True):
                banned += [self._banned(side, own) | self._beyond(side, record) if own else 0 for side in (LEFT, RIGHT)]
        bits = np.frombuffer(b"".join(mask.to_bytes(self.bytes, "little") for mask in banned), np.uint8)
        costs = np.zeros((len(examples), len(self.bridges)), np.float32)
        if phrases := style.banned_keys(self.grammar.lexicon.tokeniser):
            costs[:, _holding(self.grammar.learnt.bridges, phrases)] = np.inf
            batch.inputs.wordings["log_p"][_holding([wording.tokens for wording in batch.wordings], phrases)] = -1e4
        cells, starts = batch.inputs.cells, batch.inputs.examples["cell"]
        rates = cells["rate"] * (cells["kind"] != NAME)
        missing = np.where(rates >= ALWAYS, _OMITTED, 0.0)
        expected = np.array([rates[start:end].sum() for start, end in pairwise(starts)], np.float64)
        for index, example in enumerate(examples):
            if example.plan or style.require:
                part = slice(starts[index], starts[index + 1])
                _demand(example, batch, part, style, missing[part])
                expected[index] *= not example.plan
        most = style.max_characters + 1 if style.max_characters else UNLIMITED
        table = bits.reshape(-1, self.bytes)
        fixed = (
            self.bridges,
            self.term_starts,
            self.terms,
            self.bound,
            self.grammar.sequels,
            self.grammar.learnt.fragment,
        )
        once = self.grammar.learnt.once_in_all
        phrases_once = np.array([bits_of(w.tokens, once) if w.form == LEARNT else 0 for w in batch.wordings], np.uint64)
        return Limits(*fixed, table, phrases_once, costs, missing, expected, most)

    def _banned(self, side: int, traits: Sequence[int]) -> int:
        held, bans = set(traits), self.bans[side]
        needs = self.needs[side].get("" if side == WHOLE else self.grammar.learnt.traits.known[traits[0]].type, {})
        lacking = (terms for trait, terms in needs.items() if trait not in held)
        return reduce(or_, (bans[trait] for trait in held.intersection(bans)), reduce(or_, lacking, 0))

    def _beyond(self, side: int, record: Record) -> int:
        """The bridges whose bounds a record breaks."""
        broken = 0
        for (field, sign), (limits, masks) in self.bounds.get((side, record.type), {}).items():
            if isinstance(value := record.fields.get(field), int | float):
                broken |= masks[bisect_right(limits, sign * value)]
        return broken


def _term(bridge: int) -> str:
    """A whole bridge as a term."""
    return f"<{bridge}>"


def _bound_masks(bounds: Sequence[Bound], ids: dict[str, int]) -> dict[tuple[int, str], dict[tuple[str, int], _Masks]]:
    """By side and record type, then by field and sign. The bridges join `ids`."""
    found: dict[tuple[int, str], dict[tuple[str, int], _Masks]] = {}
    for bound in sorted(bounds, key=lambda bound: -bound.least):
        limits, masks = found.setdefault((bound.side, bound.type), {}).setdefault((bound.field, bound.sign), ([], [0]))
        if limits[:1] != [bound.least]:
            limits.insert(0, bound.least)
            masks.insert(0, masks[0])
        masks[0] |= 1 << ids.setdefault(_term(bound.bridge), len(ids))
    return found


def _demand(example: Example, batch: Batch, own: slice, style: Style, missing: np.ndarray) -> None:
    """A plan replaces the usual demands, but for the records that it names as a whole; a style adds to them."""
    cells = batch.cells[own]
    if example.plan:
        items = [item for sentence in example.plan for item in sentence]
        whole = {record_of(item) for item in items if isinstance(item, int)}
        missing *= [cell.record in whole for cell in cells]
    rates = batch.inputs.cells["rate"][own]
    for record, field in style.required(example):
        fitting = [
            index
            for index, cell in enumerate(cells)
            if cell.record == record and (field in (None, cell.field) or cell.sources == ((record, field),))
        ]
        if fitting:
            missing[max(fitting, key=rates.__getitem__)] = _DEMANDED


def _bits(positions: Iterable[int]) -> int:
    return sum(1 << position for position in positions)


def _characters(words: Sequence[str]) -> int:
    """With a space for each word, less those that glue takes away."""
    return sum(len(word.strip(GLUE)) + 1 - word.startswith(GLUE) - word.endswith(GLUE) for word in words)


def _brackets(words: Sequence[str]) -> tuple[int, int]:
    """How many brackets some words leave open, and how many earlier ones they close."""
    opens = closes = 0
    for word in map(key, words):
        if word in _CLOSING and not opens:
            closes += 1
        else:
            opens += (word in _OPENING) - (word in _CLOSING)
    return opens, closes


def _holding(texts: Sequence[Sequence[str]], phrases: Sequence[Sequence[str]]) -> list[int]:
    wanted = [f" {' '.join(phrase)} " for phrase in phrases]
    joined = (f" {' '.join(map(key, text))} " for text in texts)
    return [index for index, text in enumerate(joined) if any(phrase in text for phrase in wanted)]
