"""Training speed of `ndp` in tokens a second, and its arithmetic as a share of the machine's matrix-multiply rate."""

import argparse
import time
from pathlib import Path

import torch
from torch.utils.flop_counter import FlopCounterMode

import c2t
from c2t.facts.lexicon import Lexicon
from c2t.schema import Schema
from c2t.shards import threads
from c2t.systems import Training
from c2t.tokens import Tokeniser
from decoders.ndp.corpus import prepare
from decoders.ndp.system import Ndp
from neural.settings import NeuralSettings

COUNTED, TIMED = 5, 40  # steps


def multiply_rate(size: int = 1024, repeats: int = 10) -> float:
    """Operations a second of a large float32 product."""
    matrix, times = torch.randn(size, size), []
    for _ in range(repeats):
        started = time.perf_counter()
        torch.mm(matrix, matrix)
        times.append(time.perf_counter() - started)
    return 2 * size**3 / sorted(times)[repeats // 2]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("file", type=Path, help="training data")
    arguments.add_argument("--examples", type=int, default=5000)
    given = arguments.parse_args()
    examples = list(c2t.read(given.file))[: given.examples]
    training = Training(examples, [], Schema.infer(examples), Tokeniser.learn([t for x in examples for t in x.text]))
    lexicon = Lexicon.learn(examples, training.schema, training.tokeniser)
    corpus = prepare(training, lexicon, NeuralSettings(align=False))._replace(dev=[])
    # The counter cannot see inside the fused LSTM, so it counts the same steps without it.
    with torch.backends.mkldnn.flags(enabled=False), FlopCounterMode(display=False) as counter:
        counted = Ndp.fit(training, lexicon, corpus, NeuralSettings(steps=COUNTED, tune=False), 0).run
    run = Ndp.fit(training, lexicon, corpus, NeuralSettings(steps=TIMED, tune=False), 0).run
    speed, peak = run.tokens / run.seconds, multiply_rate()
    rate = speed * counter.get_total_flops() / counted.tokens
    print(
        f"{threads()} thread(s): {speed:.0f} tokens/s, {rate / 1e9:.0f} of {peak / 1e9:.0f} GFLOP/s ({rate / peak:.0%})"
    )


if __name__ == "__main__":
    main()
