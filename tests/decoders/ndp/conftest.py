from random import Random

import pytest

import c2t
from c2t import Example, Record

NAMES = [f"{first} {last}" for first in ("Ada", "Bo", "Cy", "Di", "Ed") for last in ("Ash", "Elm", "Fir", "Oak", "Yew")]


def match(seed):
    """Six players, of whom the text reports the two best."""
    rng = Random(seed)
    points, names = rng.sample(range(10, 40), 6), rng.sample(NAMES, 6)
    records = [
        Record("player", {"points": score, "assists": rng.randrange(41, 60)}, name)
        for score, name in zip(points, names, strict=True)
    ]
    best, second = sorted(records, key=lambda record: -record.fields["points"])[:2]
    verb = "scored" if seed % 3 else "made"
    text = f"{best.entity} {verb} {best.fields['points']} points, with {best.fields['assists']} assists. "
    text += f"Then {second.entity} added {second.fields['points']} points."
    return Example(f"match-{seed}", records, [text + " A crowd of 9731 came." * (seed % 4 == 0)])


@pytest.fixture(scope="session")
def matches():
    return [match(seed) for seed in range(70)]


@pytest.fixture(scope="session")
def tiny():
    """Train a very small model."""

    def train(examples, system="ndp", preset=None, checkpoints=None, **settings):
        settings = {"width": 32, "align": False, "tune": False, "batch": 10} | settings
        return c2t.train(examples, system, preset=preset, settings=settings, checkpoints=checkpoints)

    return train


@pytest.fixture(scope="session")
def model(matches, tiny):
    return tiny(matches[:60], steps=90)
