"""The scores of a filled study."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from c2t.errors import C2TError
from c2t.evaluation.human.sheets import read_answers, read_study
from c2t.evaluation.human.study import Item, Study
from c2t.evaluation.tally import Score, ratio, summarise
from c2t.progress import log


class Results(NamedTuple):
    """Mean ratings from 1 to 5, or Best-Worst scores from -1 (always worst) to 1 (always best)."""

    scores: dict[str, dict[str, Score]]  # by system and criterion
    agreement: dict[str, float | None]  # Krippendorff's alpha by criterion; None where it is undefined
    answers: int


def score_study(folder: Path, resamples: int = 1000, seed: int = 0) -> Results:
    """Score the sheets that are in the folder. Examples are resampled, with all their raters' answers."""
    study = read_study(folder)
    answers: dict[str, list[tuple[Item, int]]] = {criterion: [] for criterion in study.criteria}
    for name, items in study.sheets.items():
        filled = list(read_answers(study, folder / name)) if (folder / name).exists() else []
        if len(filled) < (due := len(items) * len(study.criteria)):
            log.warning("%s: %d of %d answers are missing", folder / name, due - len(filled), due)
        for item, criterion, points in filled:
            answers[criterion].append((item, points))
    if not any(answers.values()):
        raise C2TError(f"{folder}: no sheet has been filled in yet")
    scores: dict[str, dict[str, Score]] = {system: {} for system in study.systems}
    for criterion, given in answers.items():
        for system, score in _scores(study, given, resamples, seed).items():
            scores[system][criterion] = score
    ordinal = study.method == "rating"
    agreement = {criterion: krippendorff_alpha(_units(given), ordinal) for criterion, given in answers.items()}
    return Results(scores, agreement, sum(map(len, answers.values())))


def krippendorff_alpha(units: Iterable[Sequence[int]], ordinal: bool) -> float | None:
    """One minus observed over expected disagreement, of the values that raters gave to each unit.

    The values are ordinal or else nominal. Without two raters on one unit, or two different values, it is undefined.
    """
    paired = [unit for unit in units if len(unit) > 1]
    values = sorted({value for unit in paired for value in unit})
    if len(values) < 2:
        return None
    counts = np.array([[unit.count(value) for value in values] for unit in paired])  # (units, values)
    totals = counts.sum(axis=0)
    ranks = totals.cumsum() - totals / 2
    distance = (ranks[:, None] - ranks) ** 2 if ordinal else 1 - np.eye(len(values))
    observed = (((counts @ distance) * counts).sum(axis=1) / (counts.sum(axis=1) - 1)).sum()
    return float(1 - observed / (totals @ distance @ totals / (totals.sum() - 1)))


def _scores(study: Study, answers: Sequence[tuple[Item, int]], resamples: int, seed: int) -> dict[str, Score]:
    rows = {example: row for row, example in enumerate(sorted({item.example for item, _ in answers}))}
    counts = {system: np.zeros((len(rows), 2)) for system in study.systems}
    for item, points in answers:
        for system, sign in zip(item.systems, (1, -1), strict=False):
            counts[system][rows[item.example]] += (sign * points, 1)
    tallies = {system: ratio(own) for system, own in counts.items() if own.any()}
    first = tallies.get(study.systems[0])
    return {name: summarise(own, None if own is first else first, resamples, seed) for name, own in tallies.items()}


def _units(answers: Sequence[tuple[Item, int]]) -> Iterable[list[int]]:
    """The raters' points for each item; a pair counts once from each side, so that neither is the first."""
    units = defaultdict(list)
    for item, points in answers:
        units[item.example, *item.systems].append(points)
        if len(item.systems) == 2:
            units[item.example, *reversed(item.systems)].append(-points)
    return units.values()
