"""Small made-up corpora, and a verifier trained on each."""

import random

import pytest

import c2t
from c2t.records import Example, Record

TOWNS = ["Ashby", "Brill", "Corfe", "Dent", "East Meon"]
PLAYERS = ["Ann Reed", "Bea Stone", "Cleo Marsh", "Dee Holt", "Eve Lamb", "Fay North", "Gia Pike", "Hope Vance"]


def row(**fields):
    return Example("1", [Record("row", fields)])


def house(rng):
    rooms, baths, town = rng.randint(1, 9), rng.randint(1, 4), rng.choice(TOWNS)
    price, area, garden = rng.randrange(90, 900) * 1000, rng.randrange(400, 3000), rng.choice(["yes", "no"])
    extras = rng.sample(["loft", "cellar", "sauna", "porch"], 2)
    sentences = [
        rng.choice([f"It has {rooms} rooms and {baths} baths.", f"There are {baths} baths and {rooms} rooms."]),
        f"It covers about {round(area + 0.1, -2):.0f} square feet.",
        f"The price is £{price:,}.",
        f"The shops are {rng.randint(1, 9)} minutes away.",
        f"Extras: {' and '.join(extras)}.",
        *["It has a garden."] * (garden == "yes"),
    ]
    rng.shuffle(sentences)
    example = row(town=town, rooms=rooms, baths=baths, price=price, area=area, garden=garden, extras=extras)
    example.text = [" ".join([f"This house is in {town}.", *sentences])]
    return example


def flat(rng):
    rooms, rent = rng.randint(1, 4), rng.randrange(60000, 250000, 50) / 100
    balcony, lift, heating = rng.choice(["ja", "nein"]), rng.randint(0, 1), rng.choice(["Gas", "Öl", "Fernwärme"])
    amount = f"{rent:,.2f}".translate(str.maketrans(",.", ".,"))
    sentences = [
        f"Die Wohnung hat {['ein', 'zwei', 'drei', 'vier'][rooms - 1]} Zimmer.",
        f"Die Miete beträgt {amount} Euro.",
        f"Geheizt wird mit {heating}.",
        "Es gibt einen Balkon." if balcony == "ja" else "Es gibt keinen Balkon.",
        "Ein Aufzug ist vorhanden." if lift else "Ein Aufzug ist nicht vorhanden.",
    ]
    rng.shuffle(sentences)
    example = row(zimmer=rooms, miete=rent, balkon=balcony, aufzug=lift, heizung=heating)
    example.text = [" ".join(sentences)]
    return example


def match(rng):
    records = [
        Record("player", {"goals": rng.randint(0, 30), "fouls": rng.randint(0, 30)}, name)
        for name in rng.sample(PLAYERS, 4)
    ]
    (a, one), (b, two), (c, three) = ((record.entity, record.fields) for record in rng.sample(records, 3))
    sentences = [
        f"{a} scored {one['goals']} goals, while {b.split()[1]} scored {two['goals']} goals.",
        f"{c} made {three['fouls']} fouls. She scored {three['goals']} goals.",
        f"{b} averages {rng.randint(0, 30)} goals this season.",
    ]
    rng.shuffle(sentences)
    return Example("1", records, [" ".join(sentences)])


def trained(make, count):
    rng = random.Random(0)
    return c2t.train([make(rng) for _ in range(count)], "verifier")


@pytest.fixture(scope="session")
def houses():
    return trained(house, 120)


@pytest.fixture(scope="session")
def few_houses():
    return trained(house, 20)


@pytest.fixture(scope="session")
def flats():
    return trained(flat, 80)


@pytest.fixture(scope="session")
def matches():
    return trained(match, 150)
