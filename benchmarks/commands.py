"""Wall-clock seconds of every command beside its Python call, on a small and a large part of the sample corpus.

A command is timed in a new process, with its kernels compiled beforehand; a call in this one, with its imports done.
`data fetch` and `human score` are left out, since they wait for a network or for raters.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir
from functools import partial
from pathlib import Path

import c2t
from c2t import report, sample
from c2t.readers import native
from c2t.review.data import check
from c2t.verifier.checking import verify

Case = tuple[str, Callable[[], object] | None]

SIZES = {"small": (100, 1), "large": (2000, 500)}  # examples to learn from, and to describe
SYSTEMS = ("hypergraph", "retrieval", "template", "angeli", "ndp", "hybrid")
STEPS = 100  # of neural training, which would otherwise run until it stops gaining


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def command(words: str, *paths: Path) -> float:
    line = [sys.executable, "-m", "c2t", *words.split(), *paths]
    started = time.perf_counter()
    done = subprocess.run(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(f"c2t {words}: {done.stderr}")
    return time.perf_counter() - started


def write(name: str, examples: Sequence[c2t.Example]) -> None:
    Path(name).write_bytes(b"".join(map(native.encode, examples)))


def cases(learnt: list[c2t.Example], new: list[c2t.Example], systems: Sequence[str]) -> Iterator[Case]:
    """Each command's words and its call, in an order in which each finds the files that it needs."""
    write("train.jsonl", learnt)
    write("new.jsonl", new)
    yield "--help", None
    yield "demo", None
    yield "data convert train.jsonl", lambda: c2t.read("train.jsonl")
    yield "data check train.jsonl", lambda: check({"train": learnt})
    for system in (*systems, "verifier"):
        settings = {"steps": STEPS} if system == "ndp" else {}
        options = {"settings": settings, "parts": "m" if system == "hybrid" else None}
        words = f"train train.jsonl --out m --system {system}" + "".join(f" --set {k}={v}" for k, v in settings.items())
        yield words, partial(c2t.train, learnt, system, **options)
    model = c2t.load("m")
    for system in systems:
        model.generate(learnt[:1], system)
        yield f"decode new.jsonl --model m --system {system}", partial(model.generate, new, system)
    texts = [generation.text for generation in model.generate(new, "hypergraph")]
    Path("texts.txt").write_text("".join(f"{text}\n" for text in texts), "utf-8")
    yield "decode new.jsonl --model m --out sheet.xlsx", None
    yield "align new.jsonl --model m", lambda: model.align(new)
    yield "grammar induce train.jsonl --out g", None
    yield "grammar show g", None
    yield "evaluate texts.txt --data new.jsonl", lambda: c2t.evaluate(texts, new)
    yield "evaluate texts.txt --data new.jsonl --model m", lambda: c2t.evaluate(texts, new, model)
    yield "verify texts.txt --data new.jsonl --model m", lambda: verify(texts, new, model)
    yield (
        "compare new.jsonl --model m --system hypergraph,retrieval --out page.html",
        lambda: report.html(report.compare(new, model, ["hypergraph", "retrieval"])),
    )
    yield "human sheets texts.txt --data new.jsonl --reference --out sheets", None


def every_command(systems: Sequence[str]) -> None:
    rows: dict[str, list[str]] = {}
    for size, (learnt, new) in SIZES.items():
        examples = sample.examples(learnt + new)
        Path(size).mkdir()
        with chdir(size):
            for words, call in cases(examples[:learnt], examples[learnt:], systems):
                if call and size == "small":
                    call()  # imports and compiles
                rows.setdefault(words, []).extend([f"{command(words):.2f}", f"{seconds(call):.3f}" if call else ""])
                print(size, words, *rows[words][-2:], file=sys.stderr)
    print("| Command |", *(f"{size}: command | {size}: call |" for size in SIZES))
    print("| --- |" + " --- |" * 2 * len(SIZES))
    for words, cells in rows.items():
        print(f"| `c2t {words}` |", *(f"{cell} |" for cell in cells))


def one_text(atis: Path) -> None:
    command("train --out atis", atis / "train.txt")
    examples = c2t.read(atis / "test.txt")
    write("one.jsonl", examples[:1])
    cold = statistics.median(command("decode one.jsonl --model atis") for _ in range(5))
    model = c2t.load("atis")
    model.generate(examples[:1])
    times = sorted(1000 * seconds(partial(model.generate, [example])) for example in examples)
    print(f"\nOne ATIS text: {cold:.2f} s from a cold command (median of 5); from a loaded model, ", end="")
    print(f"median {statistics.median(times):.1f} ms, 95th percentile {times[len(times) * 95 // 100]:.1f} ms.")


def scale(train: Path) -> None:
    once, tenfold = (command("train --out weather", *[train] * copies) for copies in (1, 10))
    print(f"\nTraining on WeatherGov: {once:.0f} s; on ten copies, {tenfold:.0f} s ({tenfold / once:.1f} times).")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=lambda path: Path(path).resolve(), help="also time one ATIS text")
    parser.add_argument("--scale", action="store_true", help="also train on WeatherGov, once and ten times over")
    parser.add_argument("--quick", action="store_true", help="leave out the slow systems: angeli, ndp and hybrid")
    arguments = parser.parse_args()
    if arguments.scale and not arguments.corpora:
        parser.error("--scale needs --corpora")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        command("demo")  # compiles
        every_command(SYSTEMS[:3] if arguments.quick else SYSTEMS)
        if arguments.corpora:
            one_text(arguments.corpora / "atis")
        if arguments.scale:
            scale(arguments.corpora / "weathergov" / "train.txt.gz")


if __name__ == "__main__":
    main()
