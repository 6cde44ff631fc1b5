"""The published generator's speed and memory, for whole commands, and its content selection on RoboCup."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import c2t


class Cost(NamedTuple):
    """Of one command."""

    seconds: float
    cpu_seconds: float
    gib: float
    lines: int


def command(*arguments: object) -> Cost:
    """Run `c2t` in a process of its own."""
    started = time.perf_counter()
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        process = subprocess.Popen([sys.executable, "-m", "c2t", *map(str, arguments)], stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        output.seek(0)
        errors.seek(0)
        if status:
            sys.exit(errors.read().decode())
        seconds = time.perf_counter() - started
        return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**20, len(output.readlines()))


def speed(name: str, train: Path, test: Path, *options: str) -> None:
    """One row of the table."""
    with tempfile.TemporaryDirectory() as model:
        training = command("train", "--preset", "paper", *options, train, "--out", model)
        decoding = command("decode", "--model", model, test)
    print(
        f"| {' '.join([name, *options])} | {training.seconds:.1f} s | {training.cpu_seconds:.1f} s "
        f"| {training.gib:.2f} GiB | {decoding.lines / decoding.seconds:,.0f} "
        f"| {1000 * decoding.cpu_seconds / decoding.lines:.1f} ms |",
        flush=True,
    )


def selection(robocup: Path, **settings: bool) -> float:
    """Of the comments whose gold event is a candidate, the share in which it has the most aligned words."""
    games = [[x for x in c2t.read(game) if x.records] for game in sorted((robocup / "training").iterdir())]
    model = c2t.train([example for game in games for example in game], preset="paper", settings=settings)
    hits: Counter[bool] = Counter()
    for game, path in zip(games, sorted((robocup / "gold").iterdir()), strict=True):
        gold = {example.id: example.records[0] for example in c2t.read(path)}
        examples = [example for example in game if gold.get(example.id) in example.records]
        for example, aligned in zip(examples, model.align(examples), strict=True):
            words = Counter(span.record for span in aligned.spans for _ in aligned.text[span.start : span.end].split())
            hits[any(example.records[record] == gold[example.id] for record, _ in words.most_common(1))] += 1
    return hits[True] / hits.total()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, required=True)
    rows = ("robocup", "atis", "dmv", "rerank", "weathergov", "plans")
    parser.add_argument("--only", nargs="+", choices=rows, default=rows, help="these measurements")
    arguments = parser.parse_args()
    atis, weather = arguments.corpora / "atis", arguments.corpora / "weathergov"
    with tempfile.TemporaryDirectory() as model:  # compiles
        command("train", "--preset", "paper", atis / "test.txt", "--out", model)
        command("decode", "--model", model, atis / "test.txt")
    print("| Corpus | Training | Its CPU time | Its memory | Texts/s | CPU time per text |\n" + "| --- " * 6 + "|")
    flights, forecasts = (atis / "train.txt",) * 2, (weather / "train.txt.gz", weather / "test.txt.gz")
    for row, name, (train, test), options in (
        ("atis", "ATIS", flights, ""),
        ("dmv", "ATIS", flights, "--dmv"),
        ("rerank", "ATIS", flights, "--rerank"),
        ("weathergov", "WeatherGov", forecasts, ""),
        ("plans", "WeatherGov", forecasts, "--plan rse"),
    ):
        if row in arguments.only:
            speed(name, train, test, *options.split())
    if "robocup" in arguments.only:
        robocup = arguments.corpora / "robocup"
        print(f"\nRoboCup's gold event is found in {selection(robocup):.1%} of comments;", end=" ")
        print(f"with single_record, in {selection(robocup, single_record=True):.1%}.")


if __name__ == "__main__":
    main()
