import re

import c2t
from c2t import sample


def test_the_sample_is_varied_and_always_the_same():
    examples = sample.examples()
    assert examples == sample.examples()
    assert len({example.text[0] for example in examples}) == 400


def test_each_sentence_holds_only_numbers_of_its_aligned_records():
    for example in sample.examples(100, aligned=True):
        for sentence, indexes in zip(example.text[0].split(". "), example.alignment, strict=True):
            values = {str(value) for index in indexes for value in example.records[index].fields.values()}
            assert set(re.findall(r"-?\d+", sentence)) <= values


def test_the_demo_shows_texts_and_keeps_its_model_and_data(cli, tmp_path):
    shown = cli("demo", "--out", tmp_path, "--show", 1).stdout
    held = c2t.read(tmp_path / "test.jsonl")
    name = held[0].records[0].fields["name"]
    assert name in shown
    assert name in c2t.load(tmp_path / "model").generate(held[:1])[0].text
    assert len(c2t.read(tmp_path / "train.jsonl")) + len(held) == 400
