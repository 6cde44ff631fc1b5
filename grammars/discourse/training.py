"""Train the discourse parser. `python -m grammars.discourse.training GUM_FOLDER` rebuilds the packaged weights."""

import argparse
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse, special

from c2t.tokens import SENTENCE_ENDS
from grammars.discourse.features import ENDS, LABEL_FEATURES, SPLIT_FEATURES, encode, extract
from grammars.discourse.parser import WEIGHTS, Parser, crosses
from grammars.discourse.reading import read_tree
from grammars.discourse.trees import Edu, Tree

CC_BY_GENRES = ("academic", "court", "interview", "news")  # weights trained on these may be passed on, with credit

_SPLIT_BUCKETS, _LABEL_BUCKETS = 32_749, 8191
_SPLIT_L2, _LABEL_L2 = 5.0, 3.0
_CLOSERS = frozenset("\"'”’)]")


class Annotated(NamedTuple):
    """A text with its gold tree."""

    units: list[Edu]
    tree: Tree


def read_gum(folder: Path, genres: Sequence[str]) -> list[Annotated]:
    """The documents of some genres, with GUM's relations reduced to their 15 classes."""
    documents = []
    for path in sorted(path for genre in genres for path in folder.glob(f"GUM_{genre}_*.dis")):
        units, tree = read_tree(path)
        classes = [n if n.relation == "same-unit" else n._replace(relation=n.relation.split("-")[0]) for n in tree]
        documents.append(Annotated(_with_sentence_ends([unit.split() for unit in units]), classes))
    return documents


def train(documents: Sequence[Annotated]) -> Parser:
    """Two log-linear models, each fitted on the spans of the gold trees."""
    labels = sorted({(node.relation, node.nuclearity) for _, tree in documents for node in tree})
    candidates, chosen, groups, named, names = [], [], [0], [], []
    for units, tree in documents:
        rows = encode(units)
        for start, split, end, relation, nuclearity in tree:
            across = crosses(rows, start, end)
            named.append(np.empty(LABEL_FEATURES, dtype=np.int64))
            extract(rows, start, split, end, across, _LABEL_BUCKETS, named[-1])
            names.append(labels.index((relation, nuclearity)))
            allowed = [k for k in range(start + 1, end) if rows[k - 1, ENDS] or not across]
            if len(allowed) > 1 and split in allowed:
                chosen.append(groups[-1] + allowed.index(split))
                groups.append(groups[-1] + len(allowed))
                for k in allowed:
                    candidates.append(np.empty(SPLIT_FEATURES, dtype=np.int64))
                    extract(rows, start, k, end, across, _SPLIT_BUCKETS, candidates[-1])
    cuts = _fit_choice(_matrix(candidates, _SPLIT_BUCKETS), np.array(groups), np.array(chosen))
    naming = _fit_classes(_matrix(named, _LABEL_BUCKETS), np.array(names), len(labels))
    return Parser(cuts, naming, labels)


def _with_sentence_ends(units: list[list[str]]) -> list[Edu]:
    """`.dis` marks no sentences. One ends at a stop or, as headings do, before a common word with a capital."""
    small = {word for unit in units for word in unit if word.islower()}

    def ends(unit: list[str], following: list[str]) -> bool:
        last = next((word for word in reversed(unit) if word not in _CLOSERS), "")
        opens = following[0].istitle() and following[0].lower() in small and following[0] != "I"
        return last in SENTENCE_ENDS or (opens and last != ",")

    return [*(Edu(unit, ends(unit, following)) for unit, following in pairwise(units)), Edu(units[-1], True)]


def _matrix(rows: list[np.ndarray], buckets: int) -> sparse.csr_array:
    columns = np.concatenate(rows)
    starts = np.arange(len(rows) + 1) * len(rows[0])
    return sparse.csr_array((np.ones(len(columns)), columns, starts), shape=(len(rows), buckets))


def _fit_choice(features: sparse.csr_array, groups: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """A softmax over the rows of each group."""

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = features @ weights
        totals = np.logaddexp.reduceat(scores, groups[:-1])
        errors = np.exp(scores - np.repeat(totals, np.diff(groups)))
        errors[chosen] -= 1
        return totals.sum() - scores[chosen].sum(), features.T @ errors

    return _minimise(loss, features.shape[1], _SPLIT_L2)


def _fit_classes(features: sparse.csr_array, names: np.ndarray, classes: int) -> np.ndarray:
    """Multinomial logistic regression."""
    gold = np.arange(len(names)), names

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logs = special.log_softmax(features @ weights.reshape(-1, classes), axis=1)
        errors = np.exp(logs)
        errors[gold] -= 1
        return -logs[gold].sum(), (features.T @ errors).ravel()

    return _minimise(loss, features.shape[1] * classes, _LABEL_L2).reshape(-1, classes)


def _minimise(loss: Callable[[np.ndarray], tuple[float, np.ndarray]], size: int, l2: float) -> np.ndarray:
    def penalised(weights: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = loss(weights)
        return value + l2 / 2 * weights @ weights, gradient + l2 * weights

    best = optimize.minimize(penalised, np.zeros(size), jac=True, method="L-BFGS-B", options={"maxiter": 80})
    return best.x.astype(np.float32)


def main() -> None:
    """Rebuild the weights."""
    arguments = argparse.ArgumentParser(description="Train the discourse parser on GUM's CC BY genres.")
    arguments.add_argument("gum", type=Path, help="the folder of binary GUM_*.dis trees")
    arguments.add_argument("--out", type=Path, default=WEIGHTS, help="where to write the weights")
    given = arguments.parse_args()
    documents = read_gum(given.gum, CC_BY_GENRES)
    if not documents:
        arguments.error(f"{given.gum} holds no GUM_*.dis files of the genres {', '.join(CC_BY_GENRES)}")
    train(documents).save(given.out)
    print(f"trained on {len(documents)} documents; saved in {given.out}")


if __name__ == "__main__":
    main()
