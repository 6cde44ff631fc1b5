"""The lexicon: how a corpus words its values. It writes a value truly, and finds the values in a text."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple, Self

import msgspec

from c2t.facts import english
from c2t.facts.cells import RANK, Cell, CellValue, Field, derived_cells, given_cells, items_of, sole_numbers
from c2t.facts.forms import COPY, LEARNT, NEAR, ORDINALS, is_rounding, listing, number_in, renderings
from c2t.facts.matching import Matcher, Mention
from c2t.facts.numbers import frame_of, idiom_frames, read_numbers
from c2t.facts.sites import LIST, Keys, Site, SiteFinder, Surface
from c2t.facts.usage import FieldUsage, Usage, size_of, value_key
from c2t.records import Example
from c2t.schema import Schema
from c2t.systems import State
from c2t.tokens import Tokeniser, key

_UNUSED = FieldUsage()
_HABIT = 0.9  # a form that fits this share of a field's mentions is the only one that it is written in


class Wording(NamedTuple):
    """A true way to write a value."""

    tokens: tuple[str, ...]
    probability: float
    form: str


class Lexicon:
    """What has been learnt of a corpus's wordings, with the means to use it."""

    def __init__(self, usage: Usage, matcher: Matcher, tokeniser: Tokeniser, learning: bool = False) -> None:
        """While `learning`, every form, derived fact and inexact number is still considered."""
        self.usage, self.matcher, self.tokeniser, self._learning = usage, matcher, tokeniser, learning
        self._fields = {(t, name): use for t, fields in usage.fields.items() for name, use in fields.items()}
        self._derived = {field for field, use in self._fields.items() if use.derived}
        self._listed = {field for field, use in self._fields.items() if use.listed}
        self._wordings: Callable[..., list[Wording]] = lru_cache(maxsize=1 << 16, typed=True)(self._list_wordings)
        near = None if learning else {field for field, use in self._fields.items() if use.inexact}
        self._finder = SiteFinder(tokeniser, lru_cache(maxsize=1 << 17, typed=True)(self._surfaces), near)

    @classmethod
    def learn(cls, examples: Sequence[Example], schema: Schema, tokeniser: Tokeniser) -> "Lexicon":
        """Learn from examples with texts; no alignments are needed."""
        from c2t.facts.learning import learn_lexicon

        return learn_lexicon(examples, schema, tokeniser)

    def state(self) -> State:
        """The lexicon as plain data."""
        return State({"usage": self.usage, "matcher": self.matcher})

    @classmethod
    def restore(cls, state: State, schema: Schema, tokeniser: Tokeniser) -> Self:
        """The inverse of `state`."""
        return cls(
            msgspec.convert(state.data["usage"], Usage), msgspec.convert(state.data["matcher"], Matcher), tokeniser
        )

    def field(self, record_type: str, field: str) -> FieldUsage:
        """How the training texts use a field."""
        return self._fields.get((record_type, field), _UNUSED)

    def cells(self, example: Example) -> list[Cell]:
        """The given cells, then the derived ones of the kinds that training texts state."""
        cells = given_cells(example)
        if self._listed:
            cells = [c._replace(value=self._value((example.records[c.record].type, c.field), c.value)) for c in cells]
        if self._learning:
            return cells + [c for c in derived_cells(example) if not c.field.endswith(RANK) or c.value in range(13)]
        return cells + (derived_cells(example, self._derived) if self._derived else [])

    def wordings(self, record_type: str, field: str, value: CellValue | list) -> list[Wording]:
        """The true ways to write a value, likeliest first. A value not seen in training is copied."""
        return self._wordings((record_type, field), self._value((record_type, field), value))

    def sites(self, example: Example, tokens: Sequence[str], cells: Sequence[Cell] | None = None) -> list[Site]:
        """The numbers and wordings of a text, each with every cell that it could state."""
        return self._finder.find(example, self.cells(example) if cells is None else cells, tokens)

    def mentions(self, example: Example, tokens: Sequence[str], cells: Sequence[Cell] | None = None) -> list[Mention]:
        """The values that a text states, in its order. Pass `cells` where they are at hand."""
        sites = self.sites(example, tokens, cells)
        mentions = self.matcher.mentions(tokens, sites)
        return self._framed(example, tokens, sites, mentions) if self.usage.frames else mentions

    def unsupported(self, example: Example, tokens: Sequence[str], mentions: Sequence[Mention]) -> list[int]:
        """The positions of numbers, names and words for values that stand outside every mention."""
        suspect = {at for start, end, _ in read_numbers(tokens) for at in range(start, end)}
        suspect.update(at for at, token in enumerate(tokens) if self.states_value(token))
        suspect.update(at for at, token in enumerate(tokens) if token in english.FRACTIONS)
        if self.usage.idioms:
            frames = ((at, frame) for at in suspect for frame in idiom_frames(tokens, at))
            suspect -= {at for at, frame in frames if frame.replace("_", key(tokens[at]), 1) in self.usage.idioms}
        for at, (token, following) in enumerate(pairwise(tokens)) if self.usage.units else ():
            if token in english.QUANTITIES and (token not in english.ARTICLES or following in self.usage.units):
                suspect.update([at] * ("-" not in map(key, tokens[at + 2 : at + 3])))  # not "a game-high 30"
        return sorted(suspect.difference(*(range(mention.start, mention.end) for mention in mentions)))

    def states_value(self, token: str) -> bool:
        """Whether a word holds a digit, is a name, or mostly stands for some value: only a cell can support it."""
        word = key(token)
        if word in self.usage.value_words:
            return True
        return word not in self.usage.plain_words and (token != token.lower() or any(map(str.isdigit, word)))

    def by_rule(self, field: Field, value: CellValue) -> dict[tuple[str, ...], list[str]]:
        """The tokens that rules give for a single value, each with the forms that give them."""
        grouped = _by_rule(self.tokeniser.natural, self.tokeniser.lowercase, value)
        if field[1].endswith(RANK):
            return {tokens: forms for tokens, forms in grouped.items() if forms[0] in ORDINALS} or grouped
        return grouped

    def _framed(
        self, example: Example, tokens: Sequence[str], sites: Sequence[Site], mentions: list[Mention]
    ) -> list[Mention]:
        """With a mention for each number that is left in a field's frame, unless the text states that cell already."""
        found = {mention.start: mention for mention in mentions}
        for start, end, numeric, options in sites:
            if numeric and start not in found and (field := self.usage.frames.get(frame_of(tokens, start, end))):
                for cell in sole_numbers(example):
                    is_own = (example.records[cell.record].type, cell.field) == field
                    if is_own and all(mention.cell != cell for mention in found.values()):
                        form = next((option.form for option in options if option.cell == cell), NEAR)
                        found[start] = Mention(start, end, cell, form)
        return [found[start] for start in sorted(found)]

    def _value(self, field: Field, value: CellValue | list) -> CellValue:
        if isinstance(value, str) and field in self._listed:
            return items_of(value)
        return tuple(value) if isinstance(value, list) else value

    def _surfaces(self, field: Field, value: CellValue) -> list[Surface]:
        use = self.field(*field)
        found: dict[Keys, Surface] = {}
        for tokens, forms in self.by_rule(field, value).items():
            keys = tuple(map(key, tokens))
            allowed = self._learning or not is_rounding(forms[0]) or use.rounding in forms
            if allowed and keys and not _says_nothing(keys, value, use):
                found.setdefault(keys, Surface(keys, forms[0], 1.0))
        learnt = use.learnt.get(value_key(value), {})
        for wording, count in learnt.items():
            keys = tuple(map(key, wording.split(" ")))
            found.setdefault(keys, Surface(keys, LEARNT, (count / sum(learnt.values())) ** 0.5))
        return list(found.values())

    def _list_wordings(self, field: Field, value: CellValue) -> list[Wording]:
        use = self.field(*field)
        if isinstance(value, tuple):
            items = [self._wordings(field, item)[0].tokens for item in value]
            return [Wording(tuple(listing(items, *self.usage.joiners)), 1.0, LIST)]
        rates = use.forms.get(size_of(value)) or use.forms.get("") or {}
        ruled = {}
        for tokens, forms in self.by_rule(field, value).items():
            allowed = [form for form in forms if not is_rounding(form) or form == use.rounding]
            if allowed and tokens:
                ruled[tokens] = max(allowed, key=lambda form: rates.get(form, 0))
        top = max((rates.get(form, 0) for form in ruled.values()), default=0)
        least = top if top >= _HABIT else 0.2 * top
        shares = {tokens: rates.get(form, 0) ** 2 for tokens, form in ruled.items() if rates.get(form, 0) >= least > 0}
        shares = shares or {next(iter(ruled), ("-",)): 1.0}
        weights: dict[tuple[str, ...], float] = defaultdict(float)
        seen = Counter({tuple(w.split(" ")): n for w, n in use.written.get(value_key(value), {}).items()})
        copies = sum(count for tokens, count in seen.items() if tokens in ruled)
        if copies or not seen:
            for tokens, share in shares.items():
                weights[tokens] = share / sum(shares.values()) * (copies + 1 if number_in(value) is not None else 1)
        for tokens, count in seen.items():
            if tokens not in ruled or number_in(value) is None:
                weights[tokens] += count
        total = sum(weights.values())
        forms_of = {tokens: ruled.get(tokens, LEARNT if tokens in seen else COPY) for tokens in weights}
        return sorted(
            (Wording(t, weight / total, forms_of[t]) for t, weight in weights.items()), key=lambda w: -w.probability
        )


@lru_cache(maxsize=1 << 16, typed=True)
def _by_rule(natural: bool, lowercase: bool, value: CellValue) -> dict[tuple[str, ...], list[str]]:
    texts: dict[str, list[str]] = defaultdict(list)
    for form, text in renderings(value).items():
        texts[text.lower() if lowercase else text].append(form)
    pieces = Tokeniser(natural).pieces
    return {tuple(pieces(text)): forms for text, forms in texts.items()}


def _says_nothing(keys: Keys, value: CellValue, use: FieldUsage) -> bool:
    """The word "no" in a text is no copy of the value "no", nor the article of the value "a"."""
    if len(keys) > 1 or number_in(value) is not None:
        return False
    return (keys[0] in english.YES_NO and use.few_valued) or value in ("a", "i") or not any(map(str.isalnum, keys[0]))
