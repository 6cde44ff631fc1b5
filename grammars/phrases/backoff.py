"""Rules for pairs of labels that no training text had, spliced from those that it did."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from c2t.tokens import ends_sentence
from grammars.phrases.filler import Words
from grammars.phrases.rules import Rule
from grammars.phrases.walk import BOUNDARY, FIRST_SLOT, START

_COUNT = 0.05
_LABELS = 80  # only the commonest labels are spliced, as the pairs grow with their square
_TRIED = 2


def spliced(rules: Sequence[Rule]) -> Iterator[Rule]:
    """What usually follows the left slot ("bedrooms"), then what usually leads to the right one ("and costs")."""
    outgoing: dict[int, list[Rule]] = defaultdict(list)
    for rule in rules:
        outgoing[rule.left].append(rule)
    seen = {(rule.left, rule.right) for rule in rules}
    for left, other in ((START, BOUNDARY), (BOUNDARY, START)):
        for rule in outgoing.pop(left, ()):
            if rule.right and (other, rule.right) not in seen and rule.count:
                yield Rule(other, rule.right, rule.words, _COUNT * min(rule.count, 3), 1, rule.right_styles)
    tails = {left: _tail(own) for left, own in outgoing.items()}
    leads: dict[int, Counter[Words]] = defaultdict(Counter)
    styles: dict[tuple[int, Words], int] = defaultdict(int)
    for rule in rules:
        if rule.left >= FIRST_SLOT and rule.words[: len(tail := tails[rule.left][0])] == tail:
            lead = rule.words[len(tail) :]
            leads[rule.right][lead] += 1 + rule.count**0.25
            styles[rule.right, lead] |= rule.right_styles
    lefts = sorted(outgoing, key=lambda left: -sum(rule.count for rule in outgoing[left]))[:_LABELS]
    for right in sorted(leads, key=lambda right: -leads[right].total())[:_LABELS]:
        best = [lead for lead, _ in leads[right].most_common(_TRIED) if not right or not any(map(ends_sentence, lead))]
        for left in lefts:
            if (left, right) not in seen:
                tail, left_styles = tails[left]
                for rank, lead in enumerate(best if right else best[:1]):
                    yield Rule(left, right, tail + lead, _COUNT / (1 + rank), left_styles, styles[right, lead])


def _tail(rules: Sequence[Rule]) -> tuple[Words, int]:
    """The words that most rules after a slot start with, whatever comes next, and the styles that they follow."""
    tail: Words = ()
    while True:
        counts: dict[str, float] = defaultdict(float)
        for rule in rules:
            if len(rule.words) > len(tail):
                counts[rule.words[len(tail)]] += rule.count
        word = max(counts, key=counts.__getitem__, default="")
        longer = [rule for rule in rules if rule.words[len(tail) : len(tail) + 1] == (word,)]
        ending = [rule for rule in rules if not rule.right]
        # A word belongs to the slot, and not to what follows, if it also comes when the sentence ends there.
        own = any(not rule.right for rule in longer) if ending else len({rule.right for rule in longer}) > 1
        if not own or ends_sentence(word) or counts[word] < 0.5 * sum(rule.count for rule in rules):
            styles = 0
            for rule in rules:
                styles |= rule.left_styles
            return tail, styles
        tail, rules = (*tail, word), longer
