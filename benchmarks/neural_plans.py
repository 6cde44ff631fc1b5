"""Gold static plans, as `--preset paper` extracts them, against the published plans of ROTOWIRE's validation games."""

import argparse
from pathlib import Path

import c2t
from c2t.facts.lexicon import Lexicon
from c2t.schema import Schema
from c2t.tokens import Tokeniser
from decoders.ndp import gold
from decoders.ndp.corpus import link
from decoders.ndp.tables import Tables
from neural.settings import PAPER, NeuralSettings


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--corpora", type=Path, required=True)
    folder = arguments.parse_args().corpora / "rotowire"
    train, valid = list(c2t.read(folder / "train-original.json.gz")), list(c2t.read(folder / "valid.json.gz"))
    schema, settings = Schema.infer(train), NeuralSettings(**PAPER)
    lexicon = Lexicon.learn(train, schema, Tokeniser.learn([game.text[0] for game in train]))
    tables = Tables(schema, lexicon, settings)
    indices = map(int, (folder / "extracted/valid.plans.index.txt").read_text().split())
    plans = (folder / "extracted/valid.plans.txt").read_text(encoding="utf-8").splitlines()
    both = ours = theirs = 0
    for index, line in zip(indices, plans, strict=True):
        game, sheet = valid[index], tables.sheet(valid[index])
        plan = gold.script(sheet, link(sheet, game.text[0], lexicon)[0], lexicon, settings).plan
        cells = [sheet.cell(position) for position in plan.cells[:-1].tolist()]
        found = {(game.records[cell.record].entity, cell.field) for cell in cells}
        published = {(parts[1].replace("_", " "), parts[2]) for parts in (item.split("￨") for item in line.split())}
        both, ours, theirs = both + len(found & published), ours + len(found), theirs + len(published)
        if index == 1:
            print("The paper's example:", ", ".join(f"{cell.value} ({cell.field})" for cell in cells))
    print(f"precision {100 * both / ours:.1f}, recall {100 * both / theirs:.1f}, F1 {200 * both / (ours + theirs):.1f}")


if __name__ == "__main__":
    main()
