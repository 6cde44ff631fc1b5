"""Choose the grammar's rules among the steps of the training texts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from c2t.facts import english
from c2t.tokens import key
from grammars.phrases.derivations import Derivation, Step
from grammars.phrases.filler import Pair, Words, filler_words, without_epithets
from grammars.phrases.habits import Habits
from grammars.phrases.support import Support, is_content, terms_of
from grammars.phrases.walk import BOUNDARY, START

SENTENCES = ((START, 0), (BOUNDARY, 0))
"""The labels of a rule that is a whole sentence."""

_MOST = 250  # rules between two labels
_PLENTY = 12  # with so many uses of rules that recur, those seen once are left out
_LARGE = 40_000  # and so they are among this many steps in all
_LONGEST = 30
_VERB = 1  # content words that may link values without support; more than a verb is a story
_SOURCES = 5
_SLIP = 0.2
_Styles = tuple[Counter[int], Counter[int]]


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


def extract(
    derivations: Sequence[Derivation], support: Support, habits: Habits, named: bool, in_english: bool
) -> list[Rule]:
    """The rules. Steps that say too much take the words of a rule that does not, where there is one.

    Texts about `named` records tell stories about them, so there a rule's words must be accounted for one by one.
    """
    for derivation in derivations:
        derivation.sentences = [sentence for sentence in derivation.sentences if _is_grounded(sentence, support)]
    supported = support.predicted | habits.field_words
    if in_english:
        counts = _count(derivations)
        shorter = {pair: without_epithets(bridges, supported) for pair, bridges in counts.items() if pair[1]}
        for step in _steps(_sentences(derivations)):
            step.words = shorter.get((step.left, step.right), {}).get(step.words, step.words)
    rare = _rare_words(derivations)
    judge = _Judge(support, filler_words(_sentences(derivations), supported) | support.from_blanks | rare)
    _cut_rare_stretches(derivations, rare, judge)
    if named:
        judge.barred |= english.EXCLUSIVES
        judge.explained = habits.labels | habits.field_words | support.licensed
    counts = _count(derivations)
    plentiful = sum(bridges.total() for bridges in counts.values()) > _LARGE
    rules: dict[Pair, dict[Words, Rule]] = {}
    for pair, bridges in counts.items():
        sound = [(words, n) for words, n in bridges.most_common() if judge.is_sound(pair, words)]
        least = 2 if plentiful or sum(n for _, n in sound if n > 1) >= _PLENTY else 1
        rules[pair] = {words: Rule(*pair, words) for words, n in sound[:_MOST] if n >= least}
    nearest = _Nearest(rules, judge)
    beside: dict[Pair, dict[Words, _Styles]] = defaultdict(lambda: defaultdict(lambda: (Counter(), Counter())))
    for derivation in derivations:
        for step in _steps(derivation.sentences):
            if rule := nearest.rule(step):
                if step.words == rule.words:
                    left, right = beside[step.left, step.right][step.words]
                    left[step.left_bit] += 1
                    right[step.bit] += 1
                    if len(rule.sources) < _SOURCES and derivation.example not in rule.sources:
                        rule.sources.append(derivation.example)
                rule.count += 1
                step.words = rule.words
    for pair, seen in beside.items():
        lefts, rights = (_usual_styles([styles[side] for styles in seen.values()]) for side in (0, 1))
        for words, left_styles, right_styles in zip(seen, lefts, rights, strict=True):
            rules[pair][words].left_styles, rules[pair][words].right_styles = left_styles, right_styles
    return [rule for between in rules.values() for rule in between.values()]


def _sentences(derivations: Sequence[Derivation]) -> Iterator[list[Step]]:
    return (sentence for derivation in derivations for sentence in derivation.sentences)


def _steps(sentences: Iterable[list[Step]]) -> Iterator[Step]:
    return (step for sentence in sentences for step in sentence)


def _is_grounded(sentence: Sequence[Step], support: Support) -> bool:
    """Whether the records hold most of what a sentence says."""
    if len(sentence) == 1:
        return support.backs(sentence[0].words)
    return sum(len(step.unsupported) for step in sentence) < len(sentence) - 1


def _count(derivations: Sequence[Derivation]) -> dict[Pair, Counter[Words]]:
    """A step gives a rule only if it and its neighbours hold no name or number without a cell."""
    counts: dict[Pair, Counter[Words]] = defaultdict(Counter)
    for sentence in _sentences(derivations):
        tainted = {at + side for at, step in enumerate(sentence) if step.unsupported for side in (-1, 0, 1)}
        for at, step in enumerate(sentence):
            if at not in tainted:
                counts[step.left, step.right][step.words] += 1
    return counts


def _rare_words(derivations: Sequence[Derivation]) -> set[str]:
    """A content word that only one example has is most likely about that example."""
    owners: dict[str, set[int]] = defaultdict(set)
    for derivation in derivations:
        for word in {word for step in _steps(derivation.sentences) for word in step.words}:
            if len(seen := owners[key(word)]) < 2:
                seen.add(derivation.example)
    few = len({derivation.example for derivation in derivations}) <= 5
    return set() if few else {word for word, seen in owners.items() if len(seen) == 1 and is_content(word)}


@dataclass
class _Judge:
    support: Support
    barred: set[str]
    explained: set[str] | None = None  # where records have names: the words that make no claim of their own

    def is_sound(self, pair: Pair, words: Words) -> bool:
        """Whether some words say only what the input holds. A denial must go with a value."""
        terms = terms_of(words)
        denials = [term for term in terms if term.split()[0] in english.NEGATIONS]
        if len(words) > _LONGEST or not self.barred.isdisjoint(terms):
            return False
        if denials and self.support.predicted.isdisjoint(denials):
            return False
        if self.explained is not None and len({w for w in map(key, words) if is_content(w)} - self.explained) > _VERB:
            return False
        return pair not in SENTENCES or self.support.backs(words)


def _cut_rare_stretches(derivations: Sequence[Derivation], rare: set[str], judge: _Judge) -> None:
    """Where most steps to a slot have words of their own after an article, "select the *show pictures* {box}", the
    words up to that article are the rule."""
    steps: dict[int, list[Step]] = defaultdict(list)
    for step in _steps(_sentences(derivations)):
        if step.right:
            steps[step.right].append(step)
    for own in steps.values():
        faulty = [step for step in own if step.unsupported or not rare.isdisjoint(map(key, step.words))]
        for step in faulty if 2 * len(faulty) > len(own) else ():
            keys = list(map(key, step.words))
            first = next((at for at, word in enumerate(keys) if word in rare or word in step.unsupported), 0)
            cut = max((at + 1 for at in range(first) if keys[at] in english.ARTICLES), default=0)
            if cut and judge.is_sound((step.left, step.right), step.words[:cut]):
                step.words, step.unsupported = step.words[:cut], ()


def _usual_styles(counts: Sequence[Counter[int]]) -> list[int]:
    """For each rule of a pair of labels, the styles that it meets at near their share: the rest are slips."""
    overall = sum(counts, Counter())
    least = {bit: _SLIP * count / overall.total() for bit, count in overall.items()}
    return [sum(1 << bit for bit, count in own.items() if count >= least[bit] * own.total()) for own in counts]


class _Nearest:
    """Finds the longest rule that is a step less some words: those at fault, and any that describe nothing."""

    def __init__(self, rules: dict[Pair, dict[Words, Rule]], judge: _Judge) -> None:
        self.barred = judge.barred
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
            self.known[pair, step.words] = self._search(pair, step)
        return self.known[pair, step.words]

    def _search(self, pair: Pair, step: Step) -> Rule | None:
        faults = {word for word in step.words if key(word) in self.barred or key(word) in step.unsupported}
        if not faults and pair not in SENTENCES:
            return None
        held = frozenset(step.words)
        within = (rule for words, rule in self.longest_first.get(pair, ()) if words <= held)
        if not (found := next((rule for rule in within if _is_subsequence(rule.words, step.words)), None)):
            return None
        if pair in SENTENCES:
            return found if 3 * len(found.words) > len(step.words) else None
        return None if any(map(is_content, map(key, held - faults - set(found.words)))) else found


def _is_subsequence(short: Words, long: Words) -> bool:
    rest = iter(long)
    return all(word in rest for word in short)
