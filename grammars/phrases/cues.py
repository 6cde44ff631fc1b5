"""Find the trait that best tells whether a field is stated: a forecast for the night gives the low, not the high."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from c2t.facts.association import incidence, significance, threshold
from c2t.sampling import sampled
from grammars.phrases.inputs import Batch
from grammars.phrases.slots import Passage, Slots
from grammars.phrases.traits import SINGLE

_SAMPLE = 4000


def add_cues(slots: Slots, passages: Sequence[Passage], batch: Batch, traits: int) -> None:
    """Set `cue` for the fields of records that are alone of their type, where one trait makes a clear difference."""
    sample = sampled(passages, _SAMPLE)
    holds = incidence([batch.descriptions[passage.example].shared for passage in sample], traits)
    cases: dict[int, list[tuple[int, bool]]] = defaultdict(list)
    cells, starts = batch.inputs.cells, batch.inputs.examples["cell"]
    single = np.flatnonzero(batch.inputs.records["mode"][cells["record"]] == SINGLE)
    for row, passage in enumerate(sample):
        said = {mention.cell for mention in passage.mentions}
        own = single[slice(*np.searchsorted(single, starts[passage.example : passage.example + 2]))]
        for index, slot in zip(own.tolist(), cells["slot"][own].tolist(), strict=True):
            cases[slot].append((row, batch.cells[index] in said))
    for slot, found in cases.items():
        rows, stated = map(np.array, zip(*found, strict=True))
        held, both, uses = holds[rows].sum(0), holds[rows[stated]].sum(0), stated.sum()
        score = significance(both, uses, held, len(rows)) + significance(held - both, len(rows) - uses, held, len(rows))
        best = int(score.argmax())
        rates = ((uses - both[best] + 0.5) / (len(rows) - held[best] + 1), (both[best] + 0.5) / (held[best] + 1))
        if score[best] > threshold(traits) and abs(rates[1] - rates[0]) > 0.3 and not slots.slots[slot].rates:
            slots.slots[slot].cue = (best, float(rates[0]), float(rates[1]))
