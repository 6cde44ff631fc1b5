"""A folder that an earlier commit wrote still works. After a deliberate change of format, run `rebuild.py`."""

from pathlib import Path

import pytest

import c2t
from c2t.verifier.checking import verify

FOLDER = Path(__file__).with_name("model")
EXAMPLE = c2t.Example("new", [c2t.Record("place", {"town": "Brill"}), c2t.Record("temperature", {"high": 27})])


@pytest.mark.parametrize("name", ["hypergraph", "paper", "ndp", "hybrid", "retrieval", "template", "angeli"])
def test_a_kept_system_states_its_input(name):
    [written] = c2t.load(FOLDER).generate([EXAMPLE], name)
    assert "Brill" in written.text
    assert "27" in written.text


def test_the_kept_verifier_tells_true_from_false():
    texts = [f"It is warm in Brill. The high is {degrees} degrees." for degrees in (27, 35)]
    checked = verify(texts, [EXAMPLE] * 2, c2t.load(FOLDER))
    assert [all(claim.true for claim in claims) for claims in checked] == [True, False]
