"""Train the tiny model folder beside this file again: `python tests/formats/rebuild.py`."""

import shutil
from pathlib import Path

import c2t

FOLDER = Path(__file__).with_name("model")
PARTS = {
    "hypergraph": {},
    "paper": {"system": "hypergraph", "preset": "paper"},
    "ndp": {"system": "ndp", "settings": {"width": 8, "steps": 30, "tune": False}},
    "hybrid": {"system": "hybrid", "parts": FOLDER},
    "retrieval": {"system": "retrieval"},
    "template": {"system": "template"},
    "angeli": {"system": "angeli"},
    "verifier": {"system": "verifier", "settings": {"width": 8}},
}


def forecast(town, degrees):
    records = [c2t.Record("place", {"town": town}), c2t.Record("temperature", {"high": degrees})]
    return c2t.Example(f"{town}-{degrees}", records, [f"It is warm in {town}. The high is {degrees} degrees."])


if __name__ == "__main__":
    examples = [forecast(town, 21 + i) for i, town in enumerate(["Ashby", "Brill", "Colne", "Deal"] * 5)]
    shutil.rmtree(FOLDER, ignore_errors=True)
    for name, options in PARTS.items():
        c2t.train(examples, name=name, **options).save(FOLDER)
