"""Learn the wordings that no rule gives: "milwaukee" for `mke`, "not family friendly" for `no`.

This is competitive linking. A phrase is proposed for the values of one column if it hardly occurs without them. The
most significant proposals take their occurrences first, and the rest are judged again on what is left: once
"no garden" has gone to `no`, what remains of "garden" belongs to `yes`.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from c2t.facts import english
from c2t.facts.association import incidence, significance, threshold
from c2t.tokens import GLUE, ends_sentence, key

_LONGEST = 5
_ROUNDS = 6
_GAP = 3
_RIVAL = 0.7  # a phrase goes to no column that explains it less than this much as well as the best one does
_MISSES = 0.25  # a phrase may miss its values at most this share of the times that chance would


class Concept(NamedTuple):
    """A value in a column. Values compete within a column; in a `pooled` one a phrase can word only one of them.

    A `decoy`, such as a range of a number, gets no wording: it keeps from other columns the phrases that it explains.
    """

    column: Hashable
    value: Hashable
    pooled: bool = False
    decoy: bool = False


class Text(NamedTuple):
    """A training text, with None for the tokens that copy a value, and the concepts of its input."""

    tokens: list[str | None]
    unsaid: set[Concept]
    copied: set[Concept]


class Link(NamedTuple):
    """The tokens `start:end` of one text word a concept."""

    text: int
    start: int
    end: int
    concept: Concept


def link(texts: Sequence[Text]) -> list[Link]:
    """Find the wordings in some texts."""
    linker = _Linker(texts)
    for _ in range(_ROUNDS):
        if not linker.round():
            break
    return list(_extended(texts, linker.links))


class _Linker:
    def __init__(self, texts: Sequence[Text]) -> None:
        self.concepts = sorted({c for text in texts for c in text.unsaid | text.copied}, key=repr)
        ids = {concept: index for index, concept in enumerate(self.concepts)}
        columns = {column: index for index, column in enumerate(dict.fromkeys(c.column for c in self.concepts))}
        self.column = np.array([columns[c.column] for c in self.concepts], dtype=np.int64)
        self.pooled = np.array([c.pooled for c in self.concepts])
        self.decoy = np.array([c.decoy for c in self.concepts])
        self.open = [{ids[c] for c in text.unsaid} for text in texts]
        self.totals = np.bincount([ids[c] for text in texts for c in text.unsaid | text.copied], minlength=len(ids))
        self.linked = np.zeros(len(ids))
        self.worded: list[set[int]] = [set() for _ in texts]  # the columns that each text has a link for
        self.free = [bytearray(token is not None for token in text.tokens) for text in texts]
        places: dict[tuple[str, ...], list[tuple[int, int]]] = defaultdict(list)
        for index, text in enumerate(texts):
            for start, phrase in _phrases(text.tokens):
                places[phrase].append((index, start))
        self.phrases = [(phrase, found) for phrase, found in places.items() if len(found) > 1]
        self.links: list[Link] = []

    def round(self) -> bool:
        """Propose and link once; whether anything was linked."""
        before = len(self.links)
        live = [{t: s for t, s in found if all(self.free[t][s : s + len(phrase)])} for phrase, found in self.phrases]
        for index, concepts, expected in self._proposals(live) if live and self.concepts else ():
            size = len(self.phrases[index][0])
            found = [(t, s, c) for t, s in live[index].items() for c in sorted(concepts & self.open[t])[:1]]
            found = [(t, s, c) for t, s, c in found if all(self.free[t][s : s + size])]
            if len(found) < 0.7 * expected:
                continue  # a better proposal took them: judge it again in the next round
            for text, start, concept in found:
                self.free[text][start : start + size] = bytes(size)
                self.open[text].remove(concept)
                if not self.pooled[concept]:
                    self.worded[text].add(self.column[concept])
                    self.linked[concept] += 1
                self.links.append(Link(text, start, start + size, self.concepts[concept]))
        return len(self.links) > before

    def _proposals(self, live: list[dict[int, int]]) -> Iterator[tuple[int, set[int], int]]:
        """A phrase, the concepts that it would word and its count with them, best first."""
        count, width = len(self.open), int(self.column.max()) + 1
        occurs = incidence(live, count)
        joint = (occurs @ incidence(self.open, len(self.concepts))).tocoo()
        seen = joint.data > 1
        phrase, concept, together = joint.row[seen].astype(np.int64), joint.col[seen], joint.data[seen]
        if not len(phrase):
            return
        groups, group = np.unique(phrase * width + self.column[concept], return_inverse=True)
        pooled, left = self.pooled[concept], (self.totals - self.linked)[concept]
        strength = np.where(pooled, together / (left + 20) ** 0.5, together / (left + 2))
        best = np.zeros(len(groups))
        np.maximum.at(best, group, strength)
        member = strength >= np.where(pooled, 1.0, 0.2) * best[group]
        # A column is judged on the texts that have no wording of it yet: in the others, a phrase may be part of one.
        worded = incidence(self.worded, width)
        texts = count - worded.sum(0)[groups % width]
        explained = (occurs @ worded).toarray()[groups // width, groups % width]
        uses = np.maximum(np.array([len(texts) for texts in live])[groups // width] - explained, 1)
        base = np.minimum(np.bincount(group, left * member), texts)
        hits = np.minimum(np.bincount(group, together * member), np.minimum(uses, base))
        score = significance(hits, uses, base, texts)
        rival = np.zeros(len(live))
        np.maximum.at(rival, phrase, significance(together, uses[group], left, texts[group]))
        np.maximum.at(rival, groups // width, score)
        values = np.bincount(self.column, self.totals >= 3)[groups % width]
        tells_apart = (values < 2) | (np.bincount(group, member & (self.totals[concept] >= 3)) < values)
        single = np.bincount(group, member & pooled) < 2
        good = tells_apart & single & (uses - hits <= _MISSES * uses * (1 - base / np.maximum(texts, 1)))
        good &= (score > threshold(len(live))) & (score >= _RIVAL * rival[groups // width])
        good &= ((hits >= 5) | (hits >= 0.2 * base)) & (np.bincount(group, self.decoy[concept]) == 0)
        members: dict[int, set[int]] = defaultdict(set)
        for index, one in zip(
            group[member & good[group]].tolist(), concept[member & good[group]].tolist(), strict=True
        ):
            members[index].add(one)
        sizes = np.array([len(words) for words, _ in self.phrases])[groups // width]
        for index in np.argsort(-score * (0.4 + 0.6 * sizes), kind="stable").tolist():
            if good[index]:
                yield int(groups[index] // width), members[index], int(hits[index])


def _is_edge(word: str) -> bool:
    """Whether a phrase may start or end with this word."""
    return (word in english.NEGATIONS or word not in english.FUNCTION_WORDS) and any(
        character.isalnum() for character in word
    )


def _phrases(tokens: Sequence[str | None]) -> Iterator[tuple[int, tuple[str, ...]]]:
    keys = [None if token is None or ends_sentence(token) or key(token) == "," else key(token) for token in tokens]
    edges = [word is not None and _is_edge(word) for word in keys]
    for start in range(len(keys)):
        phrase: tuple[str, ...] = ()
        for end, word in enumerate(keys[start : start + _LONGEST * edges[start]], start):
            if word is None:
                break
            phrase += (word,)
            if edges[end]:
                yield start, phrase


def _extended(texts: Sequence[Text], links: Sequence[Link]) -> Iterator[Link]:
    """Grow each link over nearby words of its column's other wordings: "not" takes in "family friendly"."""
    topic: dict[Hashable, Counter[str]] = defaultdict(Counter)
    taken = [[token is None for token in text.tokens] for text in texts]
    for text, start, end, concept in links:
        taken[text][start:end] = [True] * (end - start)
        topic[concept.column].update(filter(_is_edge, map(key, filter(None, texts[text].tokens[start:end]))))
    for text, start, end, concept in links:
        if not concept.pooled:
            start = _reach(texts[text].tokens, taken[text], start, -1, topic[concept.column])
            end = _reach(texts[text].tokens, taken[text], end - 1, 1, topic[concept.column]) + 1
            taken[text][start:end] = [True] * (end - start)
        yield Link(text, start, end, concept)


def _reach(tokens: Sequence[str | None], taken: list[bool], edge: int, step: int, topic: Counter[str]) -> int:
    at = edge + step
    while 0 <= at < len(tokens) and not taken[at] and abs(at - edge) <= _GAP:
        token = tokens[at] or ""
        if ends_sentence(token) or key(token) in (",", "and", "but"):
            break
        if key(token) in topic or (abs(at - edge) == 1 and key(token) != "-" and _inside_word(tokens, at, step)):
            edge = at
        at += step
    return edge


def _inside_word(tokens: Sequence[str | None], at: int, step: int) -> bool:
    """Whether no space parts a token from the one that it was reached from, as in "isn't" or "£20"."""
    left, right = sorted((at, at - step))
    return (tokens[left] or "").endswith(GLUE) or (
        (tokens[right] or "").startswith(GLUE) and (tokens[right] or "").endswith(GLUE)
    )
