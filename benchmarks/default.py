"""The default grammar on held-out parts of the training data: its learning curve, whether roles hold, and what the
published models add on top."""

import argparse
import random
from pathlib import Path

from msgspec import structs

import c2t
from c2t.records import Example

SIZES = (50, 100, 200, 500, 1000)
ON_TOP = {"none": {}, "--plan rse": {"plan": "rse"}, "--dmv": {"dmv": True}, "--rerank": {"rerank": True}}


def splits(corpora: Path) -> dict[str, tuple[list[Example], list[Example]]]:
    atis = c2t.read(corpora / "atis" / "train.txt")
    e2e = c2t.read(corpora / "e2e" / "trainset.csv.gz")
    weather = c2t.read(corpora / "weathergov" / "train.txt.gz")
    return {
        "ATIS": ([x for i, x in enumerate(atis) if i % 10], atis[::10]),
        "E2E": ([structs.replace(x, text=x.text[:1]) for x in e2e], c2t.read(corpora / "e2e" / "devset.csv")),
        "WeatherGov": ([x for i, x in enumerate(weather) if i % 49], weather[::49]),
    }


def bleu(model: c2t.Model, held: list[Example]) -> str:
    return f"{c2t.evaluate(model.generate(held), held, resamples=0)[0].scores['bleu'].value:.1f}"


def curve(corpora: Path) -> None:
    print(f"| Examples | {' | '.join(map(str, SIZES))} |\n|{' --- |' * (len(SIZES) + 1)}")
    for name, (train, held) in splits(corpora).items():
        order = random.Random(0).sample(train, max(SIZES))
        cells = [
            " / ".join(bleu(c2t.train(order[:n], system), held) for system in ("hypergraph", "retrieval"))
            for n in SIZES
        ]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def on_top(corpora: Path) -> None:
    print(f"| On top | {' | '.join(ON_TOP)} |\n|{' --- |' * (len(ON_TOP) + 1)}")
    for name, (train, held) in splits(corpora).items():
        some = random.Random(0).sample(train, 4000)
        print(
            f"| {name} | {' | '.join(bleu(c2t.train(some, settings=s), held) for s in ON_TOP.values())} |", flush=True
        )


def roles(corpora: Path) -> None:
    """Roles hold if each value comes after the same word, and in the same order, as its field's value did before."""
    games = [c2t.read(path) for path in sorted((corpora / "robocup" / "gold").glob("*-gold"))]
    cases = {
        "ATIS": (*splits(corpora)["ATIS"], "flight", "from", "to"),
        "RoboCup": ([x for game in games[1:] for x in game], games[0], "pass", "arg1", "arg2"),
    }
    for name, (train, held, record_type, first, second) in cases.items():
        model, before, after = c2t.train(train), [], []
        for example in held:
            peers = [record for record in example.records if record.type == record_type]
            if len(peers) == 1 and len({peers[0].fields.get(first), peers[0].fields.get(second), None}) == 3:
                fields = peers[0].fields | {first: peers[0].fields[second], second: peers[0].fields[first]}
                records = [structs.replace(r, fields=fields) if r is peers[0] else r for r in example.records]
                before.append(example)
                after.append(structs.replace(example, records=records))

        def settings(text: c2t.Generation, wanted: tuple[str, str] = (first, second)) -> list[tuple]:
            return [(s.field, text.text[: s.start].split()[-1:]) for s in text.spans if s.field in wanted]

        pairs = zip(model.generate(before), model.generate(after), strict=True)
        kept = sum(
            settings(old) == settings(new) and len(settings(new)) >= 2 and old.text != new.text for old, new in pairs
        )
        print(f"{name}: {100 * kept / len(before):.1f}% of {len(before)} swaps")


def main() -> None:
    parts = {"curve": curve, "roles": roles, "on-top": on_top}
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--corpora", type=Path, required=True)
    arguments.add_argument("part", choices=parts)
    given = arguments.parse_args()
    parts[given.part](given.corpora)


if __name__ == "__main__":
    main()
