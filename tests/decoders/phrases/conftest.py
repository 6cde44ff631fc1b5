"""A made-up corpus of holiday cabins, with the traps that real tables hold."""

import random
from datetime import date, timedelta

import pytest

import c2t
from c2t.records import Example, Record

TOWNS = ["Aldwick", "Brinley", "Corvane", "Dunmere", "Elsby", "Farrow", "Glenholt", "Hexley", "Irby", "Jarrow Bay"]
EXTRAS = {"sauna": "a sauna", "bikes": "bikes", "open fire": "an open fire", "board games": "board games"}


def listed(items):
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def cabin(number, rng):
    town, ferry = rng.sample(TOWNS, 2)
    beds, acres, price = rng.randint(2, 6), rng.choice([2, 3, 5, 6, 7, 9, 12]), rng.randrange(90, 700) * 1000
    day = date(2026, 1, 1) + timedelta(rng.randrange(365))
    fields = {"town": town, "ferry from": ferry, "bedrooms": beds, "acres": acres, "price": price}
    fields |= {"free from": day.isoformat(), "extras": rng.sample(sorted(EXTRAS), rng.randint(1, 3))}
    if dogs := rng.choice(["yes", "no", None]):
        fields["dogs"] = dogs
    renovated = "newly renovated " * (rng.random() < 0.6)
    sentences = [
        rng.choice(
            [f"This {renovated}cabin in {town} has {beds} bedrooms.", f"In {town} stands a cabin with {beds} bedrooms."]
        ),
        f"It sits on a {acres}-acre plot.",
        rng.choice([f"The ferry leaves from {ferry}.", f"You arrive by ferry from {ferry}."]),
        f"Guests get {listed([EXTRAS[extra] for extra in fields['extras']])}.",
        "Dogs are welcome." if dogs == "yes" else "Dogs are not allowed." * (dogs == "no" or rng.random() < 0.5),
        "The views are stunning." * (rng.random() < 0.7),
        f"It is free from {day:%A} {day.day} {day:%B}.",
        rng.choice([f"The price is £{price:,}.", f"It costs £{price:,}."]),
    ]
    return Example(f"c{number}", [Record("cabin", fields)], [" ".join(filter(None, sentences))])


@pytest.fixture(scope="session")
def cabins():
    rng = random.Random(0)
    return [cabin(number, rng) for number in range(280)]


@pytest.fixture(scope="session")
def model(cabins):
    return c2t.train(cabins[:240])


@pytest.fixture
def changed(cabins):
    """A held-out cabin with other values; None empties a field."""

    def change(plan=None, **values):
        fields = cabins[250].records[0].fields | {name.replace("_", " "): value for name, value in values.items()}
        return Example("new", [Record("cabin", {k: v for k, v in fields.items() if v is not None})], plan=plan)

    return change
