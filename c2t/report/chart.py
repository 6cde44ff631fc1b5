"""The layout of the chart of fluency against truth, in the units of its SVG."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from c2t.evaluation import Score

WIDTH, HEIGHT = 400, 270
LEFT, RIGHT, TOP, BOTTOM = 42, 382, 12, 232
_LETTER, _LINE = 7.0, 14  # the room that a label takes
_LONGEST_LABEL = 24
_TICKS = 5


class Axis(NamedTuple):
    """Round values, and the stretch of the drawing that they cover."""

    ticks: list[float]
    start: float
    end: float

    def at(self, value: float) -> float:
        """Where a value lies."""
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self.start + share * (self.end - self.start), 1)


class Box(NamedTuple):
    """What a label or a dot covers."""

    left: float
    top: float
    width: float
    height: float

    def meets(self, other: "Box") -> bool:
        """Whether the two overlap."""
        across = self.left < other.left + other.width and other.left < self.left + self.width
        return across and self.top < other.top + other.height and other.top < self.top + self.height


class Point(NamedTuple):
    """A system: its dot, the ends of its intervals, and its label."""

    x: float
    y: float
    across: Sequence[float]
    upright: Sequence[float]
    label: str
    box: Box


class Chart(NamedTuple):
    """Truth runs across and fluency up."""

    x: Axis
    y: Axis
    points: dict[str, Point]


def chart(scores: Mapping[str, tuple[Score, Score]]) -> Chart:
    """Lay out each system's (truth, fluency), both in percent, so that no label covers another or a dot."""
    x = _axis([100, *(end for truth, _ in scores.values() for end in _ends(truth))], LEFT, RIGHT)
    y = _axis([end for _, fluency in scores.values() for end in _ends(fluency)], BOTTOM, TOP)
    taken = [Box(x.at(truth.value) - 5, y.at(fluency.value) - 5, 10, 10) for truth, fluency in scores.values()]
    points = {}
    for name, (truth, fluency) in scores.items():
        at = x.at(truth.value), y.at(fluency.value)
        label = name if len(name) <= _LONGEST_LABEL else f"…{name[1 - _LONGEST_LABEL :]}"
        taken.append(_free_place(*at, _LETTER * len(label), taken))
        points[name] = Point(*at, [*map(x.at, _ends(truth))], [*map(y.at, _ends(fluency))], label, taken[-1])
    return Chart(x, y, points)


def _ends(score: Score) -> tuple[float, float]:
    low, high = score.interval or (score.value, score.value)
    return min(low, score.value), max(high, score.value)


def _axis(values: Sequence[float], start: float, end: float) -> Axis:
    low, high = min(values), max(values)
    step = next(step for step in (0.5, 1, 2, 5, 10, 20) if step * _TICKS >= high - low or step == 20)
    first, last = math.floor(low / step), math.ceil(round(high / step, 6))
    first, last = (first, last) if first < last else (max(first - 1, 0), max(last, 1))
    return Axis([step * tick for tick in range(first, last + 1)], start, end)


def _free_place(x: float, y: float, width: float, taken: Sequence[Box]) -> Box:
    """The nearest place beside a dot that is inside the chart and free; failing that, the nearest inside it."""
    tops = [top for lines in range(HEIGHT // _LINE) for top in (y - _LINE - 2 - lines * _LINE, y + 2 + lines * _LINE)]
    places = [Box(left, top, width, _LINE) for top in tops for left in (x + 7, x - 7 - width)]
    inside = [box for box in places if LEFT <= box.left <= WIDTH - width and 0 <= box.top <= BOTTOM - _LINE]
    return next((box for box in inside if not any(map(box.meets, taken))), inside[0])
