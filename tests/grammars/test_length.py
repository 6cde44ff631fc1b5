import numpy as np

from c2t.records import Example, Record
from c2t.schema import Schema
from c2t.tokens import Tokeniser
from grammars.alignment.encoding import Encoder
from grammars.alignment.inventory import Inventory
from grammars.length import LengthModel

SCHEMA = Schema({"step": {"name": "string"}, "sky": {"mode": "category", "wind": "number"}})


def example(names, mode, wind):
    return Example(
        "", [*(Record("step", {"name": name}) for name in names), Record("sky", {"mode": mode, "wind": wind})]
    )


def test_length_follows_counts_strings_categories_and_numbers():
    rng = np.random.default_rng(0)
    cases = [
        (["w " * rng.integers(1, 4) for _ in range(rng.integers(4))], rng.choice(["dry", "wet"]).item(), 10 * i % 40)
        for i in range(500)
    ]
    examples = [example(*case) for case in cases]
    lengths = [
        1 + sum(2 + len(n.split()) for n in names) + 5 * (mode == "wet") + wind // 10 for names, mode, wind in cases
    ]
    known = Inventory.learn(examples, [["w"]], SCHEMA, False)
    encoder = Encoder(known, Tokeniser())
    inputs = encoder.inputs(examples)
    model = LengthModel.restore(LengthModel.fit(known, encoder.values(), inputs, np.array(lengths)).state())
    inputs = encoder.inputs([example(["a b", "c"], "wet", 20), example([], "dry", 10**9), example([], "new", -(10**9))])
    assert model.predict(encoder.values(), inputs).tolist() == [15, max(lengths), min(lengths)]
