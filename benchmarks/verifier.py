"""How far the verifier agrees with work done elsewhere, and how well it catches values swapped on purpose.

python benchmarks/verifier.py --corpora DIR [--models DIR] [--show] [CORPUS...]
"""

import argparse
import csv
import random
import re
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import c2t
from c2t.evaluation import evaluate, read_outputs
from c2t.evaluation.tables import table
from c2t.facts.numbers import read_numbers
from c2t.model import Model
from c2t.records import Example
from c2t.verifier.checking import verify
from c2t.verifier.claims import Claim

SPLITS = {
    "rotowire": (["train-original.json.gz", "train-rebuilt.json.gz"], "test.json.gz"),
    "atis": (["train.txt"], "test.txt"),
    "e2e": (["trainset.csv.gz"], "testset_w_refs.csv"),
    "weathergov": (["train.txt.gz"], "test.txt.gz"),
}
OUTPUTS = ("template", "ed_cc", "hier", "macro", "li2021")


def published_tuples(path: Path, games: Sequence[Example]) -> list[set[tuple[str | None, str, float]]]:
    """The published extractor's (entity, field, number) in each game, with a name expanded to the record's."""
    found: list[set[tuple[str | None, str, float]]] = []
    for line in path.read_text(encoding="utf-8").splitlines():
        if not line.strip():
            found.append(set())
            continue
        name, number, field = line.split("|")
        words = set(name.split())
        scores = {
            record.entity: len(words & {*record.entity.split(), *str(record.fields.get("TEAM-CITY", "")).split()})
            for record in games[len(found) - 1].records
            if record.entity and (record.type == "team") == field.startswith("TEAM")
        }
        entity = max(scores, key=scores.__getitem__) if any(scores.values()) else None
        value = next((value for _, _, value in read_numbers(number.split())), -1)
        found[-1].add((entity, field.removeprefix("PLAYER-"), value))
    return found


def tuples_of(claims: Sequence[Claim]) -> set[tuple[str | None, str, object]]:
    """Claims as the published extractor would give them."""
    return {(c.entity if c.record is not None else None, c.field, c.stated) for c in claims if c.direct}


def agreement(model: Model, folder: Path) -> None:
    """F1 against the published extractor on the validation references."""
    games = c2t.read(folder / "valid.json.gz")
    started = time.process_time()
    claims = verify([game.text[0] for game in games], games, model)
    print(f"read {len(games)} texts in {time.process_time() - started:.1f} s of CPU")
    ours, theirs = [tuples_of(own) for own in claims], published_tuples(folder / "extracted/valid.tuples.txt", games)
    both = sum(len(a & b) for a, b in zip(ours, theirs, strict=True))
    mine, published = sum(map(len, ours)), sum(map(len, theirs))
    true = [claim.true for own in claims for claim in own if claim.direct]
    print(f"against the published tuples: P {both / mine:.1%}, R {both / published:.1%}, ", end="")
    print(f"F1 {2 * both / (mine + published):.1%}; {sum(true) / len(true):.1%} of ours agree with the table")


def marked_errors(model: Model, folder: Path) -> None:
    """Against the errors that the annotators of Thomson and Reiter (2020) marked in 60 generated texts."""
    test = c2t.read(folder / "test.json.gz")
    with (folder / "errors/games.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    marked = defaultdict(list)
    with (folder / "errors/gsml.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            tokens = set(range(int(row["DOC_TOKEN_START"]), int(row["DOC_TOKEN_END"]) + 1))
            marked[row["TEXT_ID"].removesuffix(".txt")].append((tokens, row["TYPE"]))
    texts = [row["GENERATED_TEXT"] for row in rows]
    counts: Counter[str] = Counter()
    checked = verify(texts, [test[int(row["LINE_ID_FROM_TEST_SET"])] for row in rows], model)
    for row, text, claims in zip(rows, texts, checked, strict=True):
        flags = {len(text[: claim.start].split()) + 1 for claim in claims if not claim.true}
        numbers = [tokens for tokens, kind in marked[row["TEXT_ID"]] if kind == "NUMBER"]
        counts.update(numbers=len(numbers), found=sum(bool(tokens & flags) for tokens in numbers), flags=len(flags))
        blamed = {
            text.split()[: min(tokens)].count(".")
            for tokens, kind in marked[row["TEXT_ID"]]
            if kind in ("NAME", "CONTEXT")
        }
        unmarked = flags.difference(*(tokens for tokens, _ in marked[row["TEXT_ID"]]))
        counts.update(beside=sum(text.split()[:flag].count(".") in blamed for flag in unmarked))
        counts.update(right=len(flags - unmarked))
    print(
        f"marked errors: {counts['found'] / counts['numbers']:.1%} of {counts['numbers']} wrong numbers found; ", end=""
    )
    print(f"{counts['right'] / counts['flags']:.1%} of {counts['flags']} flags fall on a marked error")
    print(f"{counts['beside']} of the other {counts['flags'] - counts['right']} share a sentence with a marked name")


def released_outputs(model: Model, folder: Path) -> None:
    """Every metric of the systems' released outputs."""
    outputs = {name: read_outputs(folder / f"outputs/test.{name}.txt") for name in OUTPUTS}
    print(table(evaluate(outputs, c2t.read(folder / "test.json.gz"), model, paper_bleu=True, resamples=0), "markdown"))


class Statement(NamedTuple):
    """A value that a reference spells out, found without the verifier."""

    start: int
    end: int
    field: tuple[str, str]
    value: str


# The usual words for WeatherGov's numbers: a number there often equals some other field by chance.
_FORECAST = {
    r"(?i:low) around (\d+)": ("temperature", "min"),
    r"(?i:high) near (\d+)": ("temperature", "max"),
    r"between (\d+) and \d+ mph": ("windSpeed", "min"),
    r"between \d+ and (\d+) mph": ("windSpeed", "max"),
    r"as high as (\d+) mph": ("gust", "max"),
    r"(?:precipitation is (?=\d)|A (?=\d+ percent))(\d+)": ("precipPotential", "max"),
}


def statements(example: Example, text: str) -> Iterator[Statement]:
    """Values that stand once in the text, word for word, and in one cell; in a forecast, by their usual words."""
    cells = [((r.type, name), value) for r in example.records for name, value in r.fields.items()]
    if ("temperature", "min") in (held := dict(cells)):
        for pattern, field in _FORECAST.items():
            for match in re.finditer(pattern, text) if field in held else ():
                step = {"precipPotential": 10, "temperature": 1}.get(field[0], 5)
                if int(match[1]) in (held[field], (held[field] + step // 2) // step * step):  # type: ignore[operator]
                    yield Statement(*match.span(1), field, match[1])
        return
    spelled = [(field, str(value).replace("_", " ")) for field, value in cells]
    for field, value in spelled:
        found = list(re.finditer(rf"(?<![\w-]){re.escape(value)}(?![\w-])", text, re.IGNORECASE))
        alone = sum(value.lower() in other.lower() for _, other in spelled) == 1
        if len(found) == 1 and alone and value not in ("yes", "no"):
            yield Statement(*found[0].span(), field, value)


def swaps(model: Model, examples: Sequence[Example], show: bool = False) -> None:
    """Put another value of the same field in place of one statement of each reference.

    Fields count if at least ten references spell them out. A number moves by 3 or more.
    """
    rng = random.Random(0)
    pairs = [(example, text, list(statements(example, text))) for example in examples for text in example.text[:3]]
    values = defaultdict(list)
    for statement in (statement for _, _, found in pairs for statement in found):
        values[statement.field].append(statement.value)
    counts: Counter[str] = Counter()
    for example, text, found in pairs:
        found = [statement for statement in found if len(values[statement.field]) >= 10]
        held = {str(v).replace("_", " ").lower() for r in example.records for v in r.fields.values() if type(v) is str}
        [claims] = verify([text], [example], model)
        for statement in found:
            counts.update(statements=1, alarms=(alarm := _flagged(claims, statement.start, statement.end)))
            if alarm and show:
                print("alarm:", statement, text, [claim for claim in claims if not claim.true])
        if found:
            start, end, field, value = rng.choice(found)
            others = [v for v in values[field] if v.lower() not in held and _differs(v, value)]
            if others:
                swapped = text[:start] + (other := rng.choice(others)) + text[end:]
                caught = _flagged(verify([swapped], [example], model)[0], start, start + len(other))
                counts.update(swaps=1, caught=caught)
                if show and not caught:
                    print(f"missed: {field} {value} -> {other}: {swapped}")
    print(f"swaps: {counts['caught'] / counts['swaps']:.1%} of {counts['swaps']} caught; ", end="")
    print(f"false alarms on {counts['alarms'] / counts['statements']:.1%} of {counts['statements']} true statements")


def _differs(one: str, other: str) -> bool:
    return abs(int(one) - int(other)) >= 3 if one.isdigit() and other.isdigit() else one != other


def _flagged(claims: Sequence[Claim], start: int, end: int) -> bool:
    return any(not claim.true and claim.start < end and start < claim.end for claim in claims)


def trained(files: Sequence[Path], folder: Path) -> Model:
    """The verifier in a folder, trained first if it is not there."""
    if not folder.exists():
        started = time.process_time()
        c2t.train([example for file in files for example in c2t.read(file)], "verifier").save(folder)
        print(f"trained in {time.process_time() - started:.0f} s of CPU")
    return c2t.load(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, required=True, help="the folder that holds a folder for each corpus")
    parser.add_argument("--models", type=Path, help="keep the verifiers here, and use those that are here already")
    parser.add_argument("--show", action="store_true", help="print each missed swap and each false alarm")
    parser.add_argument("corpus", nargs="*", help=f"of {', '.join(SPLITS)}; else all")
    arguments = parser.parse_args()
    if unknown := set(arguments.corpus) - SPLITS.keys():
        parser.error(f"unknown corpus {min(unknown)!r}")
    with tempfile.TemporaryDirectory() as scratch:
        for corpus in arguments.corpus or SPLITS:
            print(f"\n{corpus}")
            folder, (training, test) = arguments.corpora / corpus, SPLITS[corpus]
            model = trained([folder / name for name in training], (arguments.models or Path(scratch)) / corpus)
            if corpus == "rotowire":
                for measure in (agreement, marked_errors, released_outputs):
                    measure(model, folder)
            else:
                swaps(model, c2t.read(folder / test), arguments.show)


if __name__ == "__main__":
    main()
