"""Table 3 of the NDP paper on ROTOWIRE: every row trained, decoded and scored.

By default each model is `--preset paper`, which wants a GPU. With `--steps N` it has the fast layers and N steps
instead, but as in the paper it is free to ignore its plan and to write any word. Models and texts are kept in `--out`,
and a row that is already there is not made again.
"""

import argparse
import logging
from pathlib import Path
from typing import Any

import c2t
from c2t.evaluation.tables import score_table

ROWS: dict[str, tuple[str, dict[str, Any]]] = {
    "ED+JC": ("ed", {"copy": "joint"}),
    "ED+CC": ("ed", {}),
    "OpAtt": ("ed", {"operations": True}),
    "NCP+JC": ("ncp", {"copy": "joint"}),
    "NCP+CC": ("ncp", {}),
    "NDP": ("ndp", {}),
    "NDP+rec": ("ndp", {"reconstruct": True}),
}
COLUMNS = {"rg_count": "RG #", "rg_precision": "RG P%", "cs_precision": "CS P%", "cs_recall": "CS R%", "co": "CO"}
SMALL = {"follow": False, "delexicalise": False, "tune": False, "patience": 0}


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--corpora", type=Path, required=True)
    arguments.add_argument("--out", type=Path, required=True)
    arguments.add_argument("--steps", type=int)
    arguments.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    arguments.add_argument("--split", choices=("valid", "test"), default="test")
    arguments.add_argument("--games", type=int, help="score only the first so many")
    given = arguments.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    folder, out = given.corpora / "rotowire", given.out
    train = [game for name in ("original", "rebuilt") for game in c2t.read(folder / f"train-{name}.json.gz")]
    dev, games = c2t.read(folder / "valid.json.gz"), list(c2t.read(folder / f"{given.split}.json.gz"))[: given.games]

    def trained(name: str, system: str, **options: Any) -> c2t.Model:
        if not (out / f"{name}.safetensors").exists():
            c2t.train(train, system, name=name, dev=dev, checkpoints=out / f".{name}", **options).save(out)
        return c2t.load(out)

    outputs = {"TEMPL": [text.text for text in trained("TEMPL", "template", preset="paper").generate(games, "TEMPL")]}
    for name in given.rows:
        system, settings = ROWS[name]
        size = {"settings": settings | SMALL | {"steps": given.steps}} if given.steps else {"settings": settings}
        path = out / f"{name}.{given.split}.{len(games)}.txt"
        if not path.exists():
            model = trained(name, system, preset=None if given.steps else "paper", **size)
            path.write_text("".join(f"{text.text}\n" for text in model.generate(games, name)), encoding="utf-8")
        outputs[name] = path.read_text(encoding="utf-8").splitlines()
    scored = c2t.evaluate(outputs, games, trained("verifier", "verifier"), paper_bleu=True, resamples=0)
    print(score_table({one.name: one.scores for one in scored}, COLUMNS | {"bleu": "BLEU"}, "markdown", []))


if __name__ == "__main__":
    main()
