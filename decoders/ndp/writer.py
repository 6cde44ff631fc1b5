"""Both stages of decoding: from sheets to plans, and from plans to drafts."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from msgspec import Struct

from c2t.facts import english
from c2t.facts.lexicon import Wording
from c2t.style import Style
from decoders.ndp import gold, plan_search, rules, text_search
from decoders.ndp.beam import take
from decoders.ndp.corpus import Habits
from decoders.ndp.tables import FIELD, Sheet, Tables
from decoders.ndp.text_search import Copyable, characters
from decoders.ndp.vocabulary import Vocabulary
from neural.batches import MARKS, PAD, UNKNOWN, Plan, pad, stack_plans, stack_tables
from neural.encoder import Encoded
from neural.network import Network

CPU = torch.device("cpu")
_BATCH_CELLS, _BATCH_INPUTS = 40_000, 128
_OPTIONS = 8
_MARGIN = 4.0  # in log probability: how much worse than the best an alternative may be


class Lengths(Struct, frozen=True):
    """Beam search prefers short texts; these make up for it."""

    floor: float = 0.0  # the least length of a plan, or without one of a text, as a share of the usual
    bonus: float = 0.0  # added to a text's score for each word
    stretch: float = 1.0  # of the length that expected BLEU asks for


class Planned(NamedTuple):
    plan: Plan[np.ndarray]
    score: float


class Draft(NamedTuple):
    """A text as the search left it."""

    plan: Plan[np.ndarray]
    trail: np.ndarray  # see `text_search`
    pieces: list[tuple[str, ...]]  # the tokens of each step
    score: float

    @property
    def tokens(self) -> list[str]:
        return [token for piece in self.pieces for token in piece]


class Batch(NamedTuple):
    """Inputs of about one size, encoded."""

    indices: list[int]
    sheets: list[Sheet]
    roles: list[rules.Roles[np.ndarray]]
    encoded: Encoded


class Writer(NamedTuple):
    """A trained model. It is never changed, so threads may share it."""

    network: Network
    tables: Tables
    vocabulary: Vocabulary
    stated: np.ndarray  # see `Corpus`
    bias: np.ndarray  # by feature: what the plan search adds to the cells of each field
    habits: Habits
    lengths: Lengths

    def batches(self, sheets: Sequence[Sheet], style: Style) -> Iterator[Batch]:
        order = sorted(range(len(sheets)), key=lambda index: -len(sheets[index].cells))
        while order:
            size = int(np.clip(_BATCH_CELLS // len(sheets[order[0]].table.rows), 1, _BATCH_INPUTS))
            indices, order = order[:size], order[size:]
            chosen = [sheets[index] for index in indices]
            roles = [rules.roles(sheet, self.tables.lexicon, self.stated, style) for sheet in chosen]
            yield Batch(indices, chosen, roles, self.network.encode(stack_tables([s.table for s in chosen], CPU)))

    def plans(self, batch: Batch, count: int, budget: float | None = None) -> list[list[Planned]]:
        """Up to `count` plans for each input, best first, for texts of about `budget` characters at most."""
        network, habits = self.network, self.habits
        if not network.planner:
            return [[Planned(Plan(np.zeros(1, np.int32), np.zeros(1, np.int32)), 0.0)] for _ in batch.sheets]
        table = stack_tables([sheet.table for sheet in batch.sheets], CPU)
        pairs = zip(batch.sheets, batch.roles, strict=True)
        steps = [rules.steps(sheet, roles.names, network.settings.follow) for sheet, roles in pairs]
        sizes = torch.tensor([len(sheet.table.rows) for sheet in batch.sheets])
        usual = habits.items * sizes / habits.cells
        costs = pad([self._costs(sheet) for sheet in batch.sheets], CPU, 0) if budget else torch.zeros(table.rows.shape)
        most = torch.minimum(2 * sizes, 3 * usual + 40) + torch.tensor([len(one.takes) for one in steps])
        given = plan_search.Given(
            table,
            batch.encoded,
            rules.Roles(*(pad(column, CPU, 0) for column in zip(*batch.roles, strict=True))),
            rules.Steps(*(pad(_widened(column, int(sizes.max())), CPU, 0) for column in zip(*steps, strict=True))),
            torch.tensor(self.bias)[table.features[..., FIELD]],
            torch.tensor([sheet.example.plan is not None for sheet in batch.sheets]),
            plan_search.Limits(self.lengths.floor * usual - 1, most, costs, torch.full_like(usual, budget or 1)),
        )
        found = plan_search.PlanSearch(network.planner, network.settings).run(given, _MARGIN * (count > 1))
        return [[Planned(Plan(*one.trail.T), one.score) for one in _near(best)[:count]] for best in found]

    def drafts(self, batch: Batch, plans: Sequence[Sequence[Planned]], style: Style, many: bool) -> list[list[Draft]]:
        """The texts of all of an input's plans, best first; with `many`, those that fall a little short too."""
        owners = [index for index, own in enumerate(plans) for _ in own]
        flat = [planned for own in plans for planned in own]
        encoded = take(batch.encoded, torch.tensor(owners))
        memory, start = self.network.begin(encoded, stack_plans([planned.plan for planned in flat], CPU))
        made = [
            self._copyable(batch.sheets[i], batch.roles[i], p.plan, style) for i, p in zip(owners, flat, strict=True)
        ]
        columns = zip(*(copyable for copyable, _ in made), [PAD] * 5 + [False] * 2, strict=True)
        copyable = Copyable(*(pad(arrays, CPU, fill) for *arrays, fill in columns))
        settings, habits = self.network.settings, self.habits
        floor = self.lengths.floor * habits.words * (0.5 if settings.planner else 1)
        most = torch.tensor([habits.longest + 4 * len(p.plan.cells) for p in flat])
        given = text_search.Given(memory, copyable, torch.full((len(flat),), floor), most)
        banned = style.banned_keys(self.tables.lexicon.tokeniser)
        manner = text_search.Manner(self.lengths.bonus, habits.gap, habits.closed, banned, style.max_characters)
        search = text_search.TextSearch(self.network.decoder, self.vocabulary.words, manner)
        drafts: list[list[Draft]] = [[] for _ in plans]
        found = search.run(given, start, _MARGIN * many)
        for owner, planned, (_, wordings), texts in zip(owners, flat, made, found, strict=True):
            for score, trail in texts if many else texts[:1]:
                drafts[owner].append(Draft(planned.plan, trail, self._pieces(trail, wordings), planned.score + score))
        return [sorted(own, key=lambda draft: -draft.score) for own in drafts]

    def _pieces(self, trail: np.ndarray, wordings: Sequence[Sequence[Wording]]) -> list[tuple[str, ...]]:
        steps = trail[:, [text_search.WORD, text_search.COPY, text_search.OPTION]].tolist()
        words = self.vocabulary.words
        pieces = [
            wordings[copy][option].tokens if copy >= 0 else (words[word],) * (word > UNKNOWN)
            for word, copy, option in steps
        ]
        if self.network.settings.delexicalise and self.tables.lexicon.tokeniser.english:
            for at in np.flatnonzero(trail[1:, text_search.COPY] >= 0).tolist():  # the decoder cannot hear a value
                if pieces[at] in (("a",), ("an",)) and steps[at][1] < 0:
                    pieces[at] = (english.article(pieces[at + 1][0]),)
        return pieces

    def _costs(self, sheet: Sheet) -> np.ndarray:
        own = [characters(self._wordings(sheet, at, Style())[0].tokens) for at in range(MARKS, len(sheet.table.rows))]
        return np.array([0] * MARKS + own, np.float32) + np.float32(self.habits.characters)

    def _wordings(self, sheet: Sheet, position: int, style: Style) -> list[Wording]:
        lexicon, cell = self.tables.lexicon, sheet.cell(position)
        if not self.network.settings.delexicalise:
            return [Wording(gold.verbatim(sheet, position, lexicon), 1.0, "")]
        wordings = lexicon.wordings(*sheet.field(cell), cell.value)
        allowed = [w for w in wordings if not style.banned_in(lexicon.tokeniser.join(w.tokens)[0])] if style.ban else []
        return (allowed or wordings)[:_OPTIONS]

    def _copyable(
        self, sheet: Sheet, roles: rules.Roles[np.ndarray], plan: Plan[np.ndarray], style: Style
    ) -> tuple[Copyable[np.ndarray], list[list[Wording]]]:
        settings = self.network.settings
        cells = plan.cells if settings.planner else np.arange(len(sheet.table.rows))
        wordings = [self._wordings(sheet, cell, style) if cell >= MARKS else [] for cell in cells.tolist()]
        options, sizes = np.full((2, len(cells), _OPTIONS), PAD)
        for position, ways in enumerate(wordings):
            for index, way in enumerate(ways):
                name = gold.form_name(way) if settings.delexicalise else " ".join(way.tokens)
                options[position, index], sizes[position, index] = self.vocabulary.id(name), characters(way.tokens)
        following, reserve = np.arange(len(cells) + 1), np.zeros(len(cells) + 1, np.int64)
        if settings.follow:
            following = np.append(gold.next_due(plan.alluded), len(cells) - 1)
            reserve[:-1] = np.cumsum(((sizes[:, 0] + 2) * (plan.alluded == 0))[::-1])[::-1]
        once = ~roles.repeats[cells] & settings.delexicalise
        return Copyable(cells, options, sizes, following, reserve, once, roles.required[cells]), wordings


def _widened(masks: Sequence[np.ndarray], width: int) -> list[np.ndarray]:
    return [np.pad(mask, ((0, 0), (0, width - mask.shape[1]))) for mask in masks]


def _near(found: Sequence[plan_search.Found]) -> list[plan_search.Found]:
    return [one for one in found if one.score >= found[0].score - _MARGIN]
