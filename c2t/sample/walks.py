"""The records of a walk: its route and weather, and often a bus, a hut and a hazard."""

from random import Random

from c2t.records import Record, Value

_STEMS = (
    *("Alder", "Ash", "Birch", "Bracken", "Crow", "Curlew", "Elder", "Falcon", "Fern", "Fox", "Gorse", "Hare"),
    *("Hawk", "Hazel", "Heron", "Holly", "Juniper", "Kestrel", "Larch", "Linnet", "Otter", "Raven", "Rowan", "Wren"),
)
_ROUTES = ("Ridge", "Edge", "Pass", "Horseshoe", "Trail", "Loop", "Way", "Gorge")
_HUTS = ("Hut", "Lodge", "Barn", "Refuge")
_TOWNS = (
    *("Applegarth", "Brindle Bridge", "Caldermoor", "Dunwick", "Eskby", "Fellbeck", "Garrow", "Highmere"),
    *("Kirkwater", "Langholt", "Marlow Cross", "Netherby", "Ousefield", "Stonethorpe", "Thornwick", "Westerdale"),
)


def walk(rng: Random) -> list[Record]:
    """The records of one walk on one day."""
    route, weather = _route(rng), _weather(rng)
    records = [route, weather]
    if rng.random() < 0.6:
        town = rng.choice([town for town in _TOWNS if town != route.fields["start"]])
        records.append(Record("bus", {"line": rng.randint(20, 99), "from": town, "every": rng.choice((20, 30, 45))}))
    if rng.random() < 0.6:
        name = f"{rng.choice(_STEMS)} {rng.choice(_HUTS)}"
        status = rng.choice(("open", "open", "open", "closed"))
        records.append(Record("hut", {"name": name, "status": status, "beds": rng.randrange(12, 50, 2)}))
    if rng.random() < 0.5:
        kinds = ("ice", "rockfall") if weather.fields["sky"] == "snow" else ("mud", "rockfall", "cattle")
        place = rng.choice(("summit", "footbridge", "quarry", "reservoir"))
        records.append(Record("hazard", {"kind": rng.choice(kinds), "near": place}))
    return records


def _route(rng: Random) -> Record:
    distance = rng.randint(4, 24)
    ascent = 10 * round(distance * rng.uniform(1, 6.5))
    fields: dict[str, Value] = {
        "name": f"{rng.choice(_STEMS)} {rng.choice(_ROUTES)}",
        "start": rng.choice(_TOWNS),
        "km": distance,
        "ascent": ascent,
        "grade": "easy" if ascent < 350 else "moderate" if ascent < 700 else "hard",
    }
    return Record("route", fields)


def _weather(rng: Random) -> Record:
    sky = rng.choices(("sun", "cloud", "rain", "fog", "snow"), (4, 3, 3, 1, 1))[0]
    fields: dict[str, Value] = {
        "sky": sky,
        "high": rng.randint(*{"sun": (12, 31), "snow": (-4, 3)}.get(sky, (5, 19))),
        "wind": rng.randrange(5, 20 if sky == "fog" else 70, 5),
        "direction": rng.choice(("N", "E", "S", "W")),
    }
    return Record("weather", fields)
