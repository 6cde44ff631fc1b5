"""Choose the grammar's rules among the steps of the training texts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from c2t.facts import english
from c2t.tokens import key
from grammars.phrases.derivations import Derivation, Step
from grammars.phrases.filler import Pair, Words, filler_words, without_epithets
from grammars.phrases.support import Support, is_content, terms_of
from grammars.phrases.walk import BOUNDARY, START

SENTENCES = ((START, 0), (BOUNDARY, 0))
"""The labels of a rule that is a whole sentence."""

_MOST = 250  # rules between two labels
_PLENTY = 12  # with so many uses of rules that recur, those seen once are left out
_LARGE = 40_000  # and so they are among this many steps in all
_LONGEST = 30
_SOURCES = 5


@dataclass(slots=True)
class Rule:
    """Words that may stand between two labels."""

    left: int
    right: int
    words: Words
    count: float = 0.0
    left_styles: int = 0  # a bit for each style that it was seen beside
    right_styles: int = 0
    sources: list[int] = field(default_factory=list)  # some examples that it came from


def extract(derivations: Sequence[Derivation], support: Support, in_english: bool) -> list[Rule]:
    """The rules. A step that has none takes one that only omits some of its words; if what is wrong with it is a lack
    of support and there is none, its sentence is taken out of `derivations`."""
    counts = _count(derivations)
    if in_english:
        shorter = {pair: without_epithets(bridges, support.predicted) for pair, bridges in counts.items() if pair[1]}
        for step in _steps(derivations):
            step.words = shorter.get((step.left, step.right), {}).get(step.words, step.words)
        counts = _count(derivations)
    is_sound = _judge(derivations, counts, support)
    plentiful = sum(bridges.total() for bridges in counts.values()) > _LARGE
    rules: dict[Pair, dict[Words, Rule]] = {}
    for pair, bridges in counts.items():
        sound = [(words, n) for words, n in bridges.most_common() if is_sound(pair, words)]
        least = 2 if sum(n for _, n in sound if n > 1) >= _PLENTY or plentiful else 1
        rules[pair] = {words: Rule(*pair, words) for words, n in sound[:_MOST] if n >= least}
    nearest = _Nearest(rules)
    for derivation in derivations:
        kept = []
        for sentence in derivation.sentences:
            found = [nearest.rule(step) for step in sentence]
            if all(rule or step.supported for step, rule in zip(sentence, found, strict=True)):
                kept.append(sentence)
                for step, rule in zip(sentence, found, strict=True):
                    if rule:
                        _credit(rule, step, derivation.example)
        derivation.sentences = kept
    return [rule for between in rules.values() for rule in between.values() if rule.count]


def _steps(derivations: Sequence[Derivation]) -> Iterator[Step]:
    return (step for derivation in derivations for sentence in derivation.sentences for step in sentence)


def _count(derivations: Sequence[Derivation]) -> dict[Pair, Counter[Words]]:
    """Only sentences in which every name and number has a cell give rules."""
    counts: dict[Pair, Counter[Words]] = defaultdict(Counter)
    for derivation in derivations:
        for sentence in derivation.sentences:
            if all(step.supported for step in sentence):
                for step in sentence:
                    counts[step.left, step.right][step.words] += 1
    return counts


def _judge(
    derivations: Sequence[Derivation], counts: dict[Pair, Counter[Words]], support: Support
) -> Callable[[Pair, Words], bool]:
    """A test of whether some words say only what the input holds."""
    owners: dict[str, set[int]] = defaultdict(set)
    for derivation in derivations:
        for word in {word for sentence in derivation.sentences for step in sentence for word in step.words}:
            if len(seen := owners[key(word)]) < 2:
                seen.add(derivation.example)
    barred = filler_words(counts, support.predicted, SENTENCES) | support.from_blanks
    if len({derivation.example for derivation in derivations}) > 5:
        barred |= {word for word, seen in owners.items() if len(seen) == 1 and is_content(word)}

    def is_sound(pair: Pair, words: Words) -> bool:
        terms = terms_of(words)
        denials = [term for term in terms if term.split()[0] in english.NEGATIONS]
        if len(words) > _LONGEST or not barred.isdisjoint(terms) or (denials and support.predicted.isdisjoint(denials)):
            return False
        return pair not in SENTENCES or any(term in support.sources for term in terms)

    return is_sound


def _credit(rule: Rule, step: Step, example: int) -> None:
    if step.words == rule.words:
        rule.left_styles |= 1 << step.left_bit
        rule.right_styles |= 1 << step.bit
        if len(rule.sources) < _SOURCES and example not in rule.sources:
            rule.sources.append(example)
    rule.count += 1
    step.words = rule.words


class _Nearest:
    """Finds the longest rule that keeps half or more of a step's words, in order, and adds none."""

    def __init__(self, rules: dict[Pair, dict[Words, Rule]]) -> None:
        self.known: dict[tuple[Pair, Words], Rule | None] = {
            (pair, words): rule for pair, between in rules.items() for words, rule in between.items()
        }
        self.longest_first = {
            pair: [(frozenset(words), rule) for words, rule in sorted(between.items(), key=lambda item: -len(item[0]))]
            for pair, between in rules.items()
        }

    def rule(self, step: Step) -> Rule | None:
        pair = (step.left, step.right)
        if (pair, step.words) not in self.known:
            held, least = frozenset(step.words), min(len(step.words) / 2, len(step.words) - 3)
            within = (rule for words, rule in self.longest_first.get(pair, ()) if words <= held)
            found = next((rule for rule in within if _is_subsequence(rule.words, step.words)), None)
            self.known[pair, step.words] = found if found and len(found.words) >= least else None
        return self.known[pair, step.words]


def _is_subsequence(short: Words, long: Words) -> bool:
    rest = iter(long)
    return all(word in rest for word in short)
