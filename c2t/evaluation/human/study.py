"""The design of a study: who sees which texts, in which order. It is the key that raters must not see."""

from collections.abc import Sequence
from itertools import combinations
from random import Random
from typing import Literal

from msgspec import Struct

from c2t.errors import C2TError

Method = Literal["best-worst", "rating"]
KEY = "key.json"
ITEM = "Item"  # the title of the column that ties a row to the key

QUESTIONS = {
    "Fluency": "Is the text grammatical and easy to read?",
    "Conciseness": "Does the text avoid repeating itself?",
    "Fidelity": "Does the text avoid saying what the records contradict?",
    "Overall": "How good is the text as a whole?",
    "Correctness": "Does the text mean what the records say?",
    "Coherence": "Do the sentences follow one another in a sensible order?",
}
CRITERIA: dict[Method, list[str]] = {
    "best-worst": ["Fluency", "Conciseness", "Fidelity", "Overall"],
    "rating": ["Fluency", "Correctness", "Coherence"],
}
ANSWERS: dict[Method, dict[str, int]] = {
    "best-worst": {"A": 1, "B": -1, "same": 0},  # the points of text A; text B gets the opposite
    "rating": {str(points): points for points in range(1, 6)},
}


class Item(Struct):
    """One row of a sheet: an example, by its position in the data, and the systems whose texts are shown, in order."""

    example: int
    systems: list[str]


class Study(Struct):
    """For each sheet's file name, its items by their numbers."""

    method: Method
    criteria: list[str]
    systems: list[str]
    sheets: dict[str, dict[int, Item]]


def design(
    method: Method, systems: Sequence[str], criteria: Sequence[str], examples: int, sample: int, raters: int, seed: int
) -> Study:
    """Every rater sees the same sample: each text alone for ratings, each pair of systems for Best-Worst Scaling.

    The order of rows, and of the texts in a pair, is drawn anew for each rater.
    """
    shown = 2 if method == "best-worst" else 1
    if len(systems) < shown:
        raise C2TError("Best-Worst Scaling compares texts: give two outputs or more, or add --reference")
    if not examples:
        raise C2TError("there are no examples to show")
    rng = Random(seed)
    chosen = rng.sample(range(examples), min(sample, examples))
    sheets = {}
    for rater in range(raters):
        items = [
            Item(example, rng.sample(group, shown)) for example in chosen for group in combinations(systems, shown)
        ]
        rng.shuffle(items)
        sheets[f"rater-{rater + 1}.xlsx"] = dict(enumerate(items, rater * len(items) + 1))
    return Study(method, list(dict.fromkeys(criteria or CRITERIA[method])), list(systems), sheets)
