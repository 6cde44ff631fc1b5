"""What the page shows of each example, in the form that its scripts read."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any, Literal, NamedTuple

import numpy as np
from msgspec import Struct
from rapidfuzz.distance import Indel

from c2t.evaluation.surface import repeated_sentences
from c2t.facts.cells import ENTITY
from c2t.generation import Generation
from c2t.records import Example, Record, Value
from c2t.report.comparison import Comparison
from c2t.tokens import Tokeniser, key
from c2t.verifier.claims import Claim

Cell = tuple[int, str | None]
Verdict = Literal["true", "false", "repeated"]

_GLIMPSE = 60  # characters
_LONG_TABLE = 8  # rows


class Marked(NamedTuple):
    """A statement in a text."""

    start: int
    end: int
    record: int | None
    field: str | None
    verdict: Verdict


class Text(Struct, omit_defaults=True):
    """A text with its marks, which count code points, and its plans."""

    text: str
    spans: list[tuple[int, int, int, str | None, Sequence[Cell]]]
    claims: list[Marked]
    repeats: list[tuple[int, int]]  # whole sentences
    omitted: list[Cell]
    plan: list[list[Cell]]
    tree: str | None = None
    heat: dict[str, Any] | None = None
    dependencies: list[tuple[str, str, int]] | None = None

    @property
    def faults(self) -> dict[str, int]:
        """How many of each kind. A repeated sentence counts once, whatever it states."""
        alone = [c for c in self.claims if not any(start <= c.start < end for start, end in self.repeats)]
        return {
            "false": sum(claim.verdict == "false" for claim in self.claims),
            "omitted": len(self.omitted),
            "repeated": len(self.repeats) + sum(claim.verdict == "repeated" for claim in alone),
        }


class Shown(NamedTuple):
    """One example: its line in the list, which the page reads at once, and what it unpacks on demand."""

    row: dict[str, Any]
    detail: dict[str, Any]


def shown_examples(comparison: Comparison) -> Iterator[Shown]:
    """Each example, in the file's order."""
    evaluations, outputs = comparison.evaluations, list(comparison.outputs.values())
    references = [text for example in comparison.examples for text in example.text]
    tokeniser = Tokeniser.learn(references or [one.text for output in outputs for one in output])
    bleus = [one.per_example("bleu") for one in evaluations if "bleu" in one.scores]
    for i, example in enumerate(comparison.examples):
        claims = [one.claims[i] if one.claims else [] for one in evaluations]
        wanted = evaluations[0].reference_claims[i] if evaluations[0].reference_claims else []
        written = [output[i] for output in outputs]
        tokens = [tokeniser.pieces(one.text) for one in written]
        texts = [_text(one, own, wanted, tokeniser) for one, own in zip(written, claims, strict=True)]
        faults = [text.faults for text in texts]
        row = {
            "id": example.id,
            "glimpse": (example.text[0] if example.text else texts[0].text)[:_GLIMPSE],
            "disagreement": round(disagreement(tokens, claims), 3),
            "bleu": [round(bleu[i], 1) for bleu in bleus] or None,
        } | {fault: [counts[fault] for counts in faults] for fault in faults[0]}
        detail = {"tables": tables(example.records), "references": _references(example, wanted), "outputs": texts}
        yield Shown(row, detail)


def disagreement(tokens: Sequence[Sequence[str]], claims: Sequence[Sequence[Claim]]) -> float:
    """From 0 to 1, the mean over pairs of systems: half for words that differ, half for facts that only one states."""
    words = [list(map(key, own)) for own in tokens]
    facts = [{claim.fact for claim in own} for own in claims]
    distances = []
    for a, b in combinations(range(len(words)), 2):
        wording, either = Indel.normalized_distance(words[a], words[b]), facts[a] | facts[b]
        distances.append((wording + len(facts[a] ^ facts[b]) / len(either)) / 2 if either else wording)
    return sum(distances) / max(len(distances), 1)


def omissions(generation: Generation, claims: Sequence[Claim], wanted: Sequence[Sequence[Claim]]) -> list[Cell]:
    """Cells that half of the references or more state truly, and the text does not speak of.

    A value that the text traces to its cell and spells out is not omitted, even where the verifier misses it.
    """
    traced = {(s.record, s.field, generation.text[s.start : s.end].lower()) for s in generation.spans}
    stated = {(claim.record, claim.field) for claim in claims}
    stated |= {
        (c.record, c.field) for own in wanted for c in own if (c.record, c.field, str(c.actual).lower()) in traced
    }
    facts = {claim.fact for claim in claims}
    votes: Counter[Cell] = Counter()
    for reference in wanted:
        missed = [(c.record, c.field) for c in reference if c.true and c.record is not None and c.fact not in facts]
        votes.update(dict.fromkeys(missed, 1))
    return [cell for cell, count in votes.items() if 2 * count >= len(wanted) and cell not in stated]


def tables(records: Sequence[Record]) -> list[dict[str, Any]]:
    """One table for each record type. Long ones come last, or they would hide the rest."""
    by_type = defaultdict(list)
    for index, record in enumerate(records):
        by_type[record.type].append((index, record))
    made = []
    for record_type, members in sorted(by_type.items(), key=lambda pair: len(pair[1]) > _LONG_TABLE):
        fullest_first = sorted((record.fields for _, record in members), key=len, reverse=True)
        fields = list(dict.fromkeys(name for own in fullest_first for name in own))
        rows = [
            {"record": index, "entity": record.entity, "values": [_shown(record.fields.get(name)) for name in fields]}
            for index, record in members
        ]
        made.append({"type": record_type, "fields": fields, "rows": rows})
    return made


def _shown(value: Value | None) -> str | None:
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return None if value is None else str(value)


def _references(example: Example, wanted: Sequence[Sequence[Claim]]) -> list[Text]:
    """References are linked to their cells but not judged: they may rightly say what the records do not hold."""
    texts = [text for text in example.text if text.strip()]
    return [
        Text(text, [], [Marked(c.start, c.end, c.record, c.field, "true") for c in claims if c.true], [], [], [])
        for text, claims in zip(texts, wanted or [[]] * len(texts), strict=True)
    ]


def _text(
    generation: Generation, claims: Sequence[Claim], wanted: Sequence[Sequence[Claim]], tokeniser: Tokeniser
) -> Text:
    repeats = repeated_sentences(tokeniser.pieces(generation.text), tokeniser)
    offsets = tokeniser.offsets(generation.text) if repeats else []
    details = generation.details
    return Text(
        generation.text,
        [(span.start, span.end, span.record, span.field, span.sources) for span in generation.spans],
        list(_verdicts(claims)),
        [(offsets[start][0], offsets[end - 1][1]) for start, end in repeats],
        omissions(generation, claims, wanted),
        [[(item, None) if isinstance(item, int) else item for item in sentence] for sentence in generation.plan],
        details.get("plan_tree"),
        _heat(**details["dynamic_plan"]) if "dynamic_plan" in details else None,
        [(word["word"], word["tag"], word["head"]) for word in details.get("dependencies", ())] or None,
    )


def _verdicts(claims: Sequence[Claim]) -> Iterator[Marked]:
    said = set()
    for claim in claims:
        again = claim.fact in said and claim.field != ENTITY
        verdict: Verdict = "false" if not claim.true else "repeated" if again else "true"
        said.add(claim.fact)
        yield Marked(claim.start, claim.end, claim.record, claim.field, verdict)


def _heat(items: list[Cell], tokens: list[str], weights: list[list[float]]) -> dict[str, Any] | None:
    """Weights (tokens, items) as one byte each."""
    levels = np.rint(255 * np.clip(weights, 0, 1)).astype(np.uint8)
    return {"items": items, "tokens": tokens, "weights": levels.tobytes()} if levels.size else None
