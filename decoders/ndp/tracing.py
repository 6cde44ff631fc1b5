"""From drafts to finished texts with their spans, and from finished texts back to what the decoder can score."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate, groupby

import numpy as np
import torch

from c2t.facts.lexicon import Lexicon
from c2t.generation import Generation, TokenSpan, trace
from c2t.records import Plan as Sentences
from decoders.ndp import gold
from decoders.ndp.beam import take
from decoders.ndp.gold import Link, Linked
from decoders.ndp.tables import Sheet
from decoders.ndp.text_search import COPY, CURSOR, WORD
from decoders.ndp.writer import CPU, Batch, Draft, Writer
from neural.batches import BREAK, MARKS, UNKNOWN, Plan, Text, stack_plans, stack_texts
from neural.dynamic import log_tau
from neural.layers import hide

_READ_TOKENS = 8000  # in one pass of the decoder


def generations(writer: Writer, batch: Batch, drafts: Sequence[Sequence[Draft]]) -> list[list[Generation]]:
    """The dynamic plan is read off a second pass, which is cheaper than carrying it through the beam."""
    owners = [index for index, own in enumerate(drafts) for _ in own]
    flat = [draft for own in drafts for draft in own]
    weights: Sequence[np.ndarray | None] = [None] * len(flat)
    if writer.network.settings.dynamic:
        trails, unused = [draft.trail.T for draft in flat], np.zeros(1, np.int32)
        texts = [Text(trail[WORD], trail[COPY], unused, trail[CURSOR], unused) for trail in trails]
        weights = [tau for _, tau in _read(writer, batch, owners, [draft.plan for draft in flat], texts)]
    made: list[list[Generation]] = [[] for _ in drafts]
    for owner, draft, tau in zip(owners, flat, weights, strict=True):
        made[owner].append(_generation(writer, batch.sheets[owner], draft, tau))
    return made


def scores(writer: Writer, batch: Batch, candidates: Sequence[Sequence[Generation]]) -> list[list[float]]:
    """log p(text | plan) of each candidate. A word that the decoder lacks is one of as many again as it has."""
    lexicon, settings = writer.tables.lexicon, writer.network.settings
    owners = [index for index, own in enumerate(candidates) for _ in own]
    scripts = [
        gold.script(sheet, _linked(sheet, candidate, lexicon), lexicon, settings)
        for sheet, own in zip(batch.sheets, candidates, strict=True)
        for candidate in own
    ]
    texts = [writer.vocabulary.text(script) for script in scripts]
    read = _read(writer, batch, owners, [script.plan for script in scripts], texts)
    totals: list[list[float]] = [[] for _ in candidates]
    for owner, text, (log_p, _) in zip(owners, texts, read, strict=True):
        rare = int(((text.words == UNKNOWN) & (text.copies < 0)).sum())
        totals[owner].append(log_p - rare * float(np.log(len(writer.vocabulary.words))))
    return totals


def sentences(sheet: Sheet, plan: Plan[np.ndarray]) -> Sentences:
    """A plan as the cells of each sentence."""
    runs = groupby(plan.cells[:-1].tolist(), lambda position: position == BREAK)
    return [[sheet.cell(position)[:2] for position in run] for breaks, run in runs if not breaks]


def _read(
    writer: Writer, batch: Batch, owners: list[int], plans: list[Plan[np.ndarray]], texts: list[Text[np.ndarray]]
) -> list[tuple[float, np.ndarray]]:
    """The log probability of each text, and its tau [T, K]."""
    results = {}
    order = sorted(range(len(texts)), key=lambda index: -len(texts[index].words))
    while order:
        size = max(_READ_TOKENS // len(texts[order[0]].words), 1)
        part, order = order[:size], order[size:]
        plan, encoded = stack_plans([plans[i] for i in part], CPU), take(batch.encoded, torch.tensor(owners)[part])
        log_p, attended = writer.network.read(encoded, plan, stack_texts([texts[i] for i in part], CPU))
        tau = log_tau(attended.dynamic, hide(plan.cells >= 0)).exp() if attended.dynamic.numel() else attended.dynamic
        for index, total, weights in zip(part, log_p.sum(1).tolist(), tau.numpy(), strict=True):
            results[index] = total, weights[: len(texts[index].words), : len(plans[index].cells)]
    return [results[index] for index in range(len(texts))]


def _generation(writer: Writer, sheet: Sheet, draft: Draft, tau: np.ndarray | None) -> Generation:
    settings, tokeniser, plan = writer.network.settings, writer.tables.lexicon.tokeniser, draft.plan
    about = draft.trail[:, COPY]
    if tau is not None:  # words belong to the alluded cell that the dynamic planner puts first
        first = tau.argmax(1)
        about = np.where((about < 0) & (plan.alluded[first] > 0), first, about)
    starts, spans, step = [0, *accumulate(map(len, draft.pieces))], [], 0
    for place, run in groupby(about.tolist()):
        start, step = starts[step], step + len(list(run))
        if place >= 0 and start < starts[step]:
            cell = sheet.cell(int(plan.cells[place]) if settings.planner else place)
            spans.append(TokenSpan(start, starts[step], cell.record, cell.field, cell.sources))
    generation = trace(sheet.example.id, draft.tokens, spans, tokeniser)
    generation.score = round(draft.score, 4)
    if settings.follow:
        generation.plan = sentences(sheet, plan)
        if len(sheet.example.records) > 1:
            generation.plan = [list(dict.fromkeys(record for record, _ in items)) for items in generation.plan]  # type: ignore[misc]
    if tau is not None:
        planned = plan.cells >= MARKS
        weights = tau[:, planned].repeat(list(map(len, draft.pieces)), 0).astype(np.float64).round(3)
        items = [list(sheet.cell(position)[:2]) for position in plan.cells[planned].tolist()]
        words = [generation.text[start:end] for start, end in tokeniser.join(draft.tokens)[1]]
        generation.details = {"dynamic_plan": {"items": items, "tokens": words, "weights": weights.tolist()}}
    return generation


def _linked(sheet: Sheet, candidate: Generation, lexicon: Lexicon) -> Linked:
    """A span that is a wording of its cell is a copy. Other spans are read as plain words."""
    tokens, positions = lexicon.tokeniser.split(candidate.text), sheet.positions()
    offsets = lexicon.tokeniser.offsets(candidate.text)
    starts, ends = [start for start, _ in offsets], [end for _, end in offsets]
    links: list[Link] = []
    for span in sorted(candidate.spans, key=lambda span: span.start):
        start, end = bisect_right(ends, span.start), bisect_left(starts, span.end)
        position = positions.get((span.record, span.field or ""))
        if position and (links[-1].end if links else 0) <= start < end:
            cell = sheet.cell(position)
            wording = gold.wording_of(tokens[start:end], lexicon.wordings(*sheet.field(cell), cell.value))
            links += [Link(start, end, position, gold.form_name(wording))] if wording else []
    return Linked(tokens, links, gold.whole_sentences(lexicon.tokeniser.sentences(tokens), links))
