"""The comparison in Konstas's talk: test BLEU of each published system on its four corpora, as a Markdown table.

Lengths are predicted. RoboCup tests each game once, and WinHelp (a stand-in) each of ten folds.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import c2t
from c2t import Example

Fold = tuple[list[Example], list[Example]]

SYSTEMS: dict[str, dict[str, Any]] = {
    "1-best": {"k": 1, "lm_weight": 0},
    "k-best-LM": {},
    "k-best-LM-DMV": {"dmv": True},
    "G_RSE": {"plan": "rse"},
    "G_RST": {"plan": "rst"},
    "BASE+ALIGN": {"rerank": True, "rerank_features": "align"},
    "+LEX": {"rerank": True, "rerank_features": "lex"},
    "+STR": {"rerank": True, "rerank_features": "str"},
}
CORPORA = ("robocup", "atis", "weathergov", "winhelp")
SHORTCUTS = {"weathergov": {"rerank_texts": 400}}  # on the usual 5,000, each reranker would take some ten minutes


def folds(corpora: Path, name: str) -> list[Fold]:
    """The training and test examples of a corpus under its standard protocol."""
    folder = corpora / name
    if name == "atis":
        return [(c2t.read(folder / "train.txt"), c2t.read(folder / "test.txt"))]
    if name == "weathergov":
        return [(c2t.read(folder / "train.txt.gz"), c2t.read(folder / "test.txt.gz"))]
    if name == "robocup":
        parts = [c2t.read(game) for game in sorted((folder / "gold").iterdir())]
    else:
        documents = c2t.read(folder / "documents.txt")
        parts = [documents[fold::10] for fold in range(10)]
    return [([x for other in parts if other is not part for x in other], part) for part in parts]


def bleu(tasks: Sequence[Fold], settings: dict[str, Any]) -> float:
    """Over the test examples of all the folds together."""
    texts = []
    for train, test in tasks:
        texts += [generation.text for generation in c2t.train(train, preset="paper", settings=settings).generate(test)]
    (evaluation,) = c2t.evaluate(texts, [example for _, test in tasks for example in test], resamples=0)
    return evaluation["bleu"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, required=True)
    parser.add_argument("--only", nargs="+", choices=CORPORA, default=CORPORA, help="these corpora")
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=list(SYSTEMS), help="these systems")
    arguments = parser.parse_args()
    tasks = {name: folds(arguments.corpora, name) for name in arguments.only}
    print("| System |", *(f"{name} |" for name in arguments.only))
    print("| --- " * (1 + len(tasks)) + "|")
    for system in arguments.systems:
        scores = (bleu(task, SYSTEMS[system] | SHORTCUTS.get(name, {})) for name, task in tasks.items())
        print(f"| {system} |", *(f"{score:.1f} |" for score in scores), flush=True)


if __name__ == "__main__":
    main()
