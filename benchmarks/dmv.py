"""The time that the dependency model takes for 100 iterations of EM on the tagged ATIS texts."""

import argparse
import time
from pathlib import Path

import c2t
from c2t.tokens import Tokeniser
from grammars.dmv.model import DependencyModel


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--corpora", type=Path, required=True)
    atis = arguments.parse_args().corpora / "atis"
    print("| Tags | Texts | Seconds | CPU seconds |\n| --- | --- | --- | --- |")
    for name, file in (("the corpus's", "train.tagged.txt"), ("induced classes", "train.txt")):
        examples = c2t.read(atis / file)
        tokeniser = Tokeniser.learn([example.text[0] for example in examples])
        DependencyModel.learn(examples[:20], tokeniser, iterations=1)  # compiles
        wall, cpu = time.perf_counter(), time.process_time()
        DependencyModel.learn(examples, tokeniser, iterations=100)
        print(f"| {name} | {len(examples)} | {time.perf_counter() - wall:.1f} | {time.process_time() - cpu:.1f} |")


if __name__ == "__main__":
    main()
