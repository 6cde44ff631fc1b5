"""Texts for a batch of inputs: how many plans and drafts to make, and which to keep."""

from c2t.style import Style
from decoders.ndp.beam import AVOID
from decoders.ndp.choice import by_consensus
from decoders.ndp.text_search import characters
from decoders.ndp.writer import Batch, Draft, Writer

_BUDGETS = 1.15, 0.9, 0.65, 0.35  # a plan's length in characters is a guess, so plans are made for several


def best_drafts(writer: Writer, batch: Batch, style: Style, count: int) -> list[list[Draft]]:
    """For each input from one to `count` drafts, best first."""
    settings = writer.network.settings
    compare = settings.plans > 1 and not writer.habits.long
    plans = max(settings.plans if compare else 1, min(count, settings.beam))
    limit = style.max_characters
    drafts: list[list[Draft]] = [[] for _ in batch.sheets]
    for budget in [limit * share for share in _BUDGETS] if limit and settings.planner else [None]:
        made = writer.drafts(batch, writer.plans(batch, plans, budget), style, compare or count > 1 or bool(style))
        drafts = [own if _fitting(own, limit) else new for own, new in zip(drafts, made, strict=True)]
        if all(_fitting(own, limit) for own in drafts):
            break
    chosen = []
    for own in drafts:
        own = _fitting(own, limit) or own
        sound = [draft for draft in own if draft.score > own[0].score + AVOID / 2]
        chosen.append((by_consensus(sound) if compare else sound)[:count])
    return chosen


def _fitting(drafts: list[Draft], limit: int | None) -> list[Draft]:
    return [draft for draft in drafts if characters(draft.tokens) - 1 <= limit] if limit else drafts
