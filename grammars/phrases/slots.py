"""Slots: the fields that texts state, and the styles of wording that fill them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple, Self

from msgspec import Struct

from c2t.facts.cells import ENTITY, Cell, CellValue, is_number
from c2t.facts.forms import LEARNT, NEAR
from c2t.facts.lexicon import Lexicon
from c2t.facts.matching import Mention
from c2t.facts.usage import FEW_VALUES, value_key
from c2t.records import Example
from c2t.sampling import sampled
from c2t.tokens import key

ONE = "one"
"""The style of the number 1, after which a noun is singular."""
MOST_STYLES = 63
"""A rule keeps the styles that it was seen beside as the bits of one word."""

_RATED = 20  # text fields with up to so many more values than a few have a rate for each
_REPEATED = 0.015
_OWN_STYLE = 0.03  # a wording with this share of its field's mentions is a style of its own


class Passage(NamedTuple):
    """A training text with the values that it states."""

    example: int
    tokens: list[str]
    mentions: list[Mention]


class Slot(Struct, omit_defaults=True):
    """A field that texts state."""

    type: str
    field: str
    rate: float  # the share of its cells that are stated
    rates: dict[str, float]  # the same for each value, where the field has few
    styles: list[str]  # forms, and whole wordings such as "no\tnot family friendly"
    bound: list[bool]  # such a style is a phrase with its own grammar: it fits only where it was seen
    repeats: bool  # it is a name that a text may come back to
    shares: list[float] = []  # of each style among its mentions
    cue: tuple[int, float, float] | None = (
        None  # the trait that best tells if it is stated; the rate without, and with it
    )

    def style(self, value: CellValue, tokens: Sequence[str], form: str) -> int:
        """The number of a wording's style; `MOST_STYLES` for one that training did not have."""
        names = (_own_style(value, tokens), ONE if value == 1 else form, form)
        return next((self.styles.index(name) for name in names if name in self.styles), MOST_STYLES)


class Slots(Struct, dict=True):
    """All slots, numbered."""

    slots: list[Slot]

    def __post_init__(self) -> None:
        self.ids = {(slot.type, slot.field): index for index, slot in enumerate(self.slots)}
        self.first_style = [0]
        for slot in self.slots:
            self.first_style.append(self.first_style[-1] + len(slot.styles) + 1)

    @classmethod
    def learn(cls, examples: Sequence[Example], passages: Sequence[Passage], lexicon: Lexicon) -> Self:
        """Count how the passages state each field."""
        forms: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        own: dict[tuple[str, str], Counter[tuple[str, bool]]] = defaultdict(Counter)
        for passage in passages:
            records = examples[passage.example].records
            for start, end, cell, form in passage.mentions:
                field = (records[cell.record].type, cell.field)
                forms[field][ONE if cell.value == 1 and type(cell.value) is not bool else form] += 1
                if (form == LEARNT or not is_number(cell.value)) and type(cell.value) is not tuple:
                    own[field][_own_style(cell.value, passage.tokens[start:end]), form == LEARNT] += 1
        held, stated = _rates(examples, sampled(passages, 4000), lexicon)
        slots = []
        for field, seen in sorted(forms.items()):
            use = lexicon.field(*field)
            least = 1 if use.few_valued else max(3, _OWN_STYLE * seen.total())
            styles = {form: use.few_valued and form == LEARNT for form, _ in seen.most_common(20) if form != NEAR}
            for (name, learnt), count in own[field].most_common(MOST_STYLES - len(styles)):
                if count >= least and (learnt or not use.is_name):
                    styles[name] = learnt and use.few_valued
            rate = (stated[field].total() + 0.5) / (held[field].total() + 0.6)
            rates = {
                value: 0.0
                if count >= 2 + (rate < 0.5) and not stated[field][value]
                else (stated[field][value] + 2 * rate) / (count + 2)
                for value, count in held[field].items()
                if value
            }
            repeats = use.is_name and use.repeated >= _REPEATED
            uses = seen + Counter({name: count for (name, _), count in own[field].items()})
            shared = 1 - sum(uses[name] for name in styles if name not in seen) / seen.total()
            shares = [uses[name] / seen.total() * (shared if name in seen else 1) for name in styles]
            slots.append(Slot(*field, rate, rates, list(styles), list(styles.values()), repeats, shares))
        return cls(slots)


def is_name(cell: Cell, entity: str | None, repeated: float) -> bool:
    """Whether a cell of a named record is a way to refer to it: its entity, part of that, or text that recurs."""
    if cell.field == ENTITY or not isinstance(cell.value, str):
        return cell.field == ENTITY
    return repeated >= 0.3 or (len(cell.value) > 1 and f" {cell.value} " in f" {entity} ")


def _own_style(value: CellValue, tokens: Sequence[str]) -> str:
    return f"{value_key(value)}\t{' '.join(map(key, tokens))}"


def _rates(
    examples: Sequence[Example], passages: Sequence[Passage], lexicon: Lexicon
) -> tuple[dict[tuple[str, str], Counter[str]], dict[tuple[str, str], Counter[str]]]:
    """How often each field holds, and is stated with, each value; "" stands for the values of a field with many."""
    held: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    stated: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    budget = 300_000
    for passage in passages:
        example = examples[passage.example]
        said = {mention.cell for mention in passage.mentions}
        cells = lexicon.cells(example)
        for cell in cells:
            field = (example.records[cell.record].type, cell.field)
            value = (
                value_key(cell.value)
                if lexicon.field(*field).values <= _RATED * (type(cell.value) is str) + FEW_VALUES
                else ""
            )
            held[field][value] += 1
            stated[field][value] += cell in said
        if (budget := budget - len(cells)) < 0:
            break
    return held, stated
