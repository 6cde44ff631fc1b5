"""The text of a walk. What it mentions depends on the values, as it would for a person who wrote it."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Any, NamedTuple

from c2t.records import Record

_GRADES = {
    "easy": ("an easy", "an easy", "a gentle"),
    "moderate": ("a moderate", "a moderate", "a steady"),
    "hard": ("a hard", "a demanding", "a strenuous"),
}
_ROUTE = (
    "The {name} is {grade} walk of {km} km from {start}",
    "The {name} is {grade} {km} km walk that starts in {start}",
    "Starting in {start}, the {name} is {grade} walk of {km} km",
    "Today's walk is the {name}, {grade} route of {km} km from {start}",
)
_ASCENT_CLAUSES = (", with {ascent} metres of ascent", ", climbing {ascent} metres in all")
_ASCENT = ("The path climbs {ascent} metres", "There are {ascent} metres of ascent along the way")
_SKIES = {
    "sun": ("It will be sunny", "Expect clear skies", "The day will be dry and bright"),
    "cloud": ("It will be cloudy", "Expect grey skies", "The day will be overcast"),
    "rain": ("It will be wet", "Expect rain", "Showers are likely"),
    "fog": ("It will be foggy", "Expect thick fog", "Fog will cover the tops"),
    "snow": ("It will be snowy", "Expect snow", "Snow will fall on the tops"),
}
_HIGH = (", with a high of {high} degrees", ", with temperatures up to {high} degrees")
_COMPASS = {"N": "north", "E": "east", "S": "south", "W": "west"}
_WIND = (
    "A strong {direction} wind will reach {wind} km/h",
    "Gusts from the {direction} may reach {wind} km/h",
    "The wind will blow from the {direction} at up to {wind} km/h",
)
_HEAT = ("Carry plenty of water", "Take a hat and plenty of water")
_HAZARDS = {
    "ice": ("The path is icy near the {near}", "Take care on the ice near the {near}"),
    "mud": ("The path is muddy near the {near}", "Watch out for deep mud near the {near}"),
    "rockfall": ("Beware of falling rocks near the {near}", "There has been a rockfall near the {near}"),
    "cattle": ("Cattle are grazing near the {near}", "Keep dogs away from the cattle near the {near}"),
}
_HUTS = {
    "open": (
        "{name} is open and has {beds} beds",
        "You can stay at {name}, which has {beds} beds",
        "There are {beds} beds at {name} for those who want to stay the night",
    ),
    "closed": ("{name} is closed", "Note that {name} is closed", "{name} is closed, so bring your own food"),
}
_BUS = (
    "Bus {line} runs from {from} every {every} minutes",
    "To reach the start, take bus {line} from {from}",
    "Bus {line} leaves {from} for {start} every {every} minutes",
)
_STEEP, _STRONG, _HOT = 500, 40, 26  # the metres, km/h and degrees from which a writer remarks on them


class Sentence(NamedTuple):
    """A sentence, and the indexes of the records that it mentions."""

    text: str
    records: list[int]


def bulletin(rng: Random, records: Sequence[Record]) -> list[Sentence]:
    """The route comes first and warnings follow the weather; the hut and the bus close the text in either order."""
    later = list(range(2, len(records)))
    rng.shuffle(later)
    later.sort(key=lambda index: records[index].type != "hazard")
    route = records[0].fields
    sentences = []
    for index in [0, 1, *later]:
        values: dict[str, Any] = {"start": route["start"], **records[index].fields}
        for pattern in _patterns(rng, records[index].type, values):
            grade, direction = rng.choice(_GRADES[str(route["grade"])]), _COMPASS.get(values.get("direction", ""))
            text = pattern.format_map(values | {"grade": grade, "direction": direction})
            sentences.append(Sentence(f"{text}.", [index, 0] if index and "{start}" in pattern else [index]))
    return sentences


def _patterns(rng: Random, record_type: str, values: dict[str, Any]) -> Iterator[str]:
    match record_type:
        case "route" if values["ascent"] < _STEEP:
            yield rng.choice(_ROUTE)
        case "route" if rng.random() < 0.5:
            yield rng.choice(_ROUTE) + rng.choice(_ASCENT_CLAUSES)
        case "route":
            yield from (rng.choice(_ROUTE), rng.choice(_ASCENT))
        case "weather":
            yield rng.choice(_SKIES[values["sky"]]) + rng.choice(_HIGH)
            if values["wind"] >= _STRONG:
                yield rng.choice(_WIND)
            if values["high"] >= _HOT:
                yield rng.choice(_HEAT)
        case "hazard":
            yield rng.choice(_HAZARDS[values["kind"]])
        case "hut":
            yield rng.choice(_HUTS[values["status"]])
        case "bus":
            yield rng.choice(_BUS)
