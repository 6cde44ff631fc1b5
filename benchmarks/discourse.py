"""The discourse parser against a right-branching tree, on held-out GUM documents and on the how-to guides."""

import argparse
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from grammars.discourse.parser import packaged
from grammars.discourse.training import CC_BY_GENRES, Annotated, read_gum, train
from grammars.discourse.trees import Tree, parseval, right_branching

FOLDS = 5


def report(name: str, documents: Sequence[Annotated], parsed: Sequence[Tree], commonest: tuple[str, str]) -> None:
    """Two rows of the table."""
    baseline = [right_branching(len(units), *commonest) for units, _ in documents]
    for system, trees in (("parser", parsed), (f"right-branching, {'-'.join(commonest)}", baseline)):
        scores = parseval((document.tree for document in documents), trees)
        print(f"| {name} ({len(documents)}) | {system} | " + " | ".join(f"{score:.1f}" for score in scores) + " |")


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--corpora", type=Path, required=True)
    gum = arguments.parse_args().corpora / "gum"
    documents, guides = read_gum(gum, CC_BY_GENRES), read_gum(gum, ["whow"])
    commonest = Counter((n.relation, n.nuclearity) for _, tree in documents for n in tree).most_common(1)[0][0]
    held, parsed = [], []
    for fold in range(FOLDS):
        parser = train([document for i, document in enumerate(documents) if i % FOLDS != fold])
        held += documents[fold::FOLDS]
        parsed += parser.parse([units for units, _ in documents[fold::FOLDS]])
    print("| Documents | System | Span | Nuclearity | Relation |\n| --- | --- | --- | --- | --- |")
    report(f"held out, {FOLDS} folds", held, parsed, commonest)
    report("whow", guides, packaged().parse([units for units, _ in guides]), commonest)


if __name__ == "__main__":
    main()
