"""Gold static and dynamic content plans (section 4.2), read off a text and its links to cells."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from c2t.facts.cells import ENTITY
from c2t.facts.forms import LEARNT
from c2t.facts.lexicon import Lexicon, Wording
from c2t.facts.matching import Mention
from c2t.tokens import key
from decoders.ndp.tables import Sheet, naming_cells
from neural.batches import BREAK, END, MARKS, PAD, Plan
from neural.settings import NeuralSettings

MARK_WORDS = ["<a break>", "<the end>", "<rare word>"]
"""BREAK, END and UNKNOWN. No token holds a space."""


class Link(NamedTuple):
    """The tokens `start:end` are about the cell at a position of the table."""

    start: int
    end: int
    position: int
    form: str | None  # the name of the wording; None if the words only allude to the cell


class Linked(NamedTuple):
    """A text with its links, which are in order and do not overlap."""

    tokens: Sequence[str]
    links: list[Link]
    sentences: list[tuple[int, int]]  # those to learn from


class Script(NamedTuple):
    """A plan, and the text as actions: a `neural.batches.Text` whose words are not yet numbered."""

    plan: Plan[np.ndarray]
    words: list[str]
    copies: np.ndarray
    dynamic: np.ndarray
    cursors: np.ndarray
    spelled: list[str]


def form_name(wording: Wording) -> str:
    """What the decoder chooses when it copies: a rule's name, or a learnt wording itself. It starts with a space."""
    return " " + (f"={' '.join(wording.tokens)}" if wording.form == LEARNT else wording.form)


def verbatim(sheet: Sheet, position: int, lexicon: Lexicon) -> tuple[str, ...]:
    """The tokens that the published copy mechanism writes for a cell."""
    cell = sheet.cell(position)
    if isinstance(cell.value, tuple):
        return lexicon.wordings(*sheet.field(cell), cell.value)[0].tokens
    return next(iter(lexicon.by_rule(sheet.field(cell), cell.value)), ()) or ("-",)


def wording_of(tokens: Sequence[str], wordings: Sequence[Wording]) -> Wording | None:
    """The wording that some tokens are, in any letter case."""
    keys = list(map(key, tokens))
    return next((wording for wording in wordings if list(map(key, wording.tokens)) == keys), None)


def links_of(sheet: Sheet, tokens: Sequence[str], mentions: Iterable[Mention], lexicon: Lexicon) -> list[Link]:
    """Mentions as links. A number that the text misquotes counts as the value's usual wording."""
    positions, links = sheet.positions(), []
    for start, end, cell, form in mentions:
        wordings = lexicon.wordings(*sheet.field(cell), cell.value)
        other = Wording(tuple(tokens[start:end]), 0, LEARNT) if form == LEARNT else wordings[0]
        links.append(Link(start, end, positions[cell[:2]], form_name(wording_of(tokens[start:end], wordings) or other)))
    return links


def with_allusions(links: Sequence[Link], allusions: Iterable[Link], tokens: Sequence[str]) -> list[Link]:
    """Add, for each cell that no link states, the first run of free words that alludes to it."""
    merged = list(links)
    taken, stated = {at for link in links for at in range(link.start, link.end)}, {link.position for link in links}
    for link in allusions:
        runs = groupby(range(link.start, link.end), lambda at: at not in taken and any(map(str.isalpha, tokens[at])))
        if link.position not in stated and (run := next((list(run) for free, run in runs if free), None)):
            merged.append(link._replace(start=run[0], end=run[-1] + 1))
            stated.add(link.position)
    return sorted(merged, key=lambda link: link.start)


def whole_sentences(sentences: Sequence[tuple[int, int]], links: Sequence[Link]) -> list[tuple[int, int]]:
    """The full stop in "St. Louis" ends no sentence."""
    inside = {at for link in links for at in range(link.start + 1, link.end)}
    starts = [start for start, _ in sentences if start not in inside]
    return list(zip(starts, [*starts[1:], sentences[-1][1]], strict=True)) if sentences else []


def anchored(text: Linked) -> Linked:
    """Without the sentences that have no link."""
    linked = [(start, end) for start, end in text.sentences if any(start <= one.start < end for one in text.links)]
    return text._replace(sentences=linked)


def script(sheet: Sheet, text: Linked, lexicon: Lexicon, settings: NeuralSettings) -> Script:
    """A followed plan lists every link and sentence break; the paper's lists each cell once, where it first occurs."""
    links, names = (text.links, {}) if settings.delexicalise else _published(sheet, text, lexicon)
    starts = {link.start: link for link in links}
    plan: list[tuple[int, bool]] = []
    places: dict[int, int] = {}
    steps: list[tuple[str, int, int]] = []  # the word, the position copied, and the one that the word is about
    for at, end in text.sentences:
        if steps and settings.follow:
            steps.append((MARK_WORDS[BREAK], PAD, len(plan)))
            plan.append((BREAK, False))
        while at < end:
            if not (link := starts.get(at)):
                steps.append((text.tokens[at], PAD, PAD))
                at += 1
                continue
            for position in names.pop(sheet.cell(link.position).record, ()):
                places[position] = len(plan)
                plan.append((position, False))
            if settings.follow or link.position not in places:
                places[link.position] = len(plan)
                plan.append((link.position, settings.follow and link.form is None))
            place = places[link.position] if settings.planner else link.position
            if link.form is None:
                steps += [(token, PAD, place) for token in text.tokens[at : link.end]]
            else:
                steps.append((link.form, place, place))
            at = link.end
    steps.append((MARK_WORDS[END], PAD, len(plan) if settings.planner else END))
    plan.append((END, False))
    cells, alluded = np.array(plan, np.int32).T
    words, copied, about = map(list, zip(*steps, strict=True))
    copies, dynamic = np.array(copied, np.int32), _next_known(np.array(about, np.int32))
    if settings.follow:
        cursors = next_due(alluded)[dynamic]
    else:
        latest = np.maximum.accumulate(np.where(copies >= 0, np.arange(len(copies)), 0))
        cursors = np.concatenate([[0], copies[latest][:-1] + 1]).astype(np.int32)
    sums_alike = settings.copy == "joint" and not settings.delexicalise
    spelled = spellings(sheet, cells.tolist() if settings.planner else None, lexicon) if sums_alike else [""]
    return Script(Plan(cells, alluded), words, copies, dynamic, cursors, spelled)


def spellings(sheet: Sheet, plan: Sequence[int] | None, lexicon: Lexicon) -> list[str]:
    """What copying each position of a plan, or else of the table, writes in the published models."""
    positions = range(len(sheet.table.rows)) if plan is None else plan
    return [" ".join(verbatim(sheet, position, lexicon)) if position >= MARKS else "" for position in positions]


def next_due(alluded: np.ndarray) -> np.ndarray:
    """For each position of a plan, the first from there on that must be written."""
    return _next_known(np.where(alluded > 0, PAD, np.arange(len(alluded), dtype=np.int32)))


def _next_known(values: np.ndarray) -> np.ndarray:
    """Each PAD takes the next value that is not PAD, as a word takes the record of the next word that matches one."""
    known = np.flatnonzero(values >= 0)
    return values[known[np.searchsorted(known, np.arange(len(values)))]]


def _published(sheet: Sheet, text: Linked, lexicon: Lexicon) -> tuple[list[Link], dict[int, list[int]]]:
    """The links that section 4.2 keeps, and for each record the names that come before its first cell in the plan.

    A value counts only in a sentence that names its entity. Only a value's own spelling is a copy, so "five" is
    generated, and a name is copied in the parts that its record has.
    """
    records, naming = sheet.example.records, naming_cells(sheet, lexicon)
    names: dict[int, list[int]] = defaultdict(list)
    for position in sorted(naming):
        names[sheet.cell(position).record].append(position)
    names = {record: [p for p in own if sheet.cell(p).field != ENTITY] or own for record, own in names.items()}
    facts = []
    for start, end in text.sentences:
        inside = [(link, sheet.cell(link.position).record) for link in text.links if start <= link.start < end]
        named = {record for link, record in inside if link.position in naming}
        facts += [link for link, r in inside if link.position not in naming and (r in named or not records[r].entity)]
    discussed = {sheet.cell(link.position).record for link in facts}
    links = []
    for link in facts + [one for one in text.links if one.position in naming]:
        tokens, record = tuple(text.tokens[link.start : link.end]), sheet.cell(link.position).record
        parts = {verbatim(sheet, position, lexicon): position for position in names.get(record, ())}
        own = verbatim(sheet, link.position, lexicon)
        if record not in discussed:
            continue
        if link.position in naming and all((token,) in parts for token in tokens):
            links += [Link(at, at + 1, parts[token,], token) for at, token in enumerate(tokens, link.start)]
        else:
            links.append(link._replace(form=" ".join(own) if wording_of(tokens, [Wording(own, 1, "")]) else None))
    return links, names
