"""Content selection and ordering (Wiseman et al. 2017), for statements and for plans."""

from collections.abc import Hashable, Sequence

import numpy as np

from c2t.evaluation.tally import Tally, mean, percent
from c2t.records import Plan, record_of
from c2t.verifier.claims import Claim

Items = Sequence[Hashable]


def selection_and_order(chosen: Sequence[Items], wanted: Sequence[Sequence[Items]]) -> tuple[Tally, Tally, Tally]:
    """Precision, recall and order of each example's items against those of its references.

    Repeats are dropped first. Precision and recall are pooled over examples; order is the mean of one minus the
    normalised optimal string alignment distance. An example's references share its weight equally.
    """
    counts = np.zeros((len(chosen), 5))
    for row, items, references in zip(counts, chosen, wanted, strict=True):
        for reference in references:
            row += np.array(_compare(items, reference)) / len(references)
    return percent(counts[:, [0, 1]]), percent(counts[:, [0, 2]]), percent(counts[:, [3, 4]])


def claim_tallies(claims: Sequence[Sequence[Claim]], wanted: Sequence[Sequence[Sequence[Claim]]]) -> dict[str, Tally]:
    """RG of each text's direct claims, and CS and CO against those of its references, true or false."""

    def facts(found: Sequence[Claim]) -> dict[Hashable, bool]:
        return {claim.fact: claim.true for claim in found if claim.direct}

    stated = [facts(own) for own in claims]
    true = [sum(own.values()) for own in stated]
    tallies = {"rg_count": mean(true), "rg_precision": percent(np.column_stack([true, list(map(len, stated))]))}
    if any(wanted):
        compared = selection_and_order(list(map(list, stated)), [[list(facts(r)) for r in own] for own in wanted])
        tallies |= zip(("cs_precision", "cs_recall", "co"), compared, strict=True)
    return tallies


def plan_tallies(plans: Sequence[Plan], alignments: Sequence[Plan | None]) -> dict[str, Tally]:
    """Plans against alignments: by field where both name nothing but fields, else by record."""
    by_field = not any(isinstance(item, int) for plan in (*plans, *alignments) for part in plan or () for item in part)

    def items(plan: Plan) -> Items:
        return [item if by_field else record_of(item) for sentence in plan for item in sentence]

    wanted = [[] if alignment is None else [items(alignment)] for alignment in alignments]
    tallies = selection_and_order([items(plan) for plan in plans], wanted)
    return dict(zip(("plan_precision", "plan_recall", "plan_order"), tallies, strict=True))


def _compare(items: Items, reference: Items) -> tuple[float, ...]:
    from rapidfuzz.distance import OSA

    symbols: dict[Hashable, int] = {}
    ours, theirs = ([symbols.setdefault(x, len(symbols)) for x in dict.fromkeys(side)] for side in (items, reference))
    return len(set(ours) & set(theirs)), len(ours), len(theirs), OSA.normalized_similarity(ours, theirs), 1
