"""Texts for a batch of inputs: how many plans and drafts to make, and which to keep."""

from c2t.style import Style
from c2t.tokens import key
from decoders.ndp.beam import AVOID
from decoders.ndp.text_search import characters
from decoders.ndp.writer import Batch, Draft, Writer
from decoders.phrases.consensus import expected_bleu

_BUDGETS = 1.15, 0.9, 0.65, 0.35  # a plan's length in characters is a guess, so plans are made for several
_SHARPNESS = 0.5


def best_drafts(writer: Writer, batch: Batch, style: Style, count: int) -> list[list[Draft]]:
    """For each input from one to `count` different drafts, best first. Short texts are ranked by expected BLEU."""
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
        sound: dict[tuple[str, ...], Draft] = {}
        for draft in own:
            if draft.score > own[0].score + AVOID / 2:
                sound.setdefault(tuple(map(key, draft.tokens)), draft)
        gains = [draft.score for draft in sound.values()]
        gains = expected_bleu(list(sound), gains, _SHARPNESS, stretch=writer.lengths.stretch) if compare else gains
        ranked = sorted(zip(gains, sound.values(), strict=True), key=lambda pair: -pair[0])
        chosen.append([draft for _, draft in ranked[:count]])
    return chosen


def _fitting(drafts: list[Draft], limit: int | None) -> list[Draft]:
    return [draft for draft in drafts if characters(draft.tokens) - 1 <= limit] if limit else drafts
