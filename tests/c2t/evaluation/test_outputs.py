import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from c2t import C2TError, Example, Generation
from c2t.evaluation.outputs import pair, read_outputs

EXAMPLES = [Example("1", []), Example("2", [])]


def written(*ids):
    return [Generation(one, f"text {one}", [], []) for one in ids]


@given(
    st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\r\n\ufeff{"))), st.sampled_from(["\n", "\r\n"])
)
def test_only_line_ends_separate_texts(tmp_path_factory, texts, end):
    path = tmp_path_factory.getbasetemp() / "texts.txt"
    path.write_bytes("".join(text + end for text in texts).encode("utf-8-sig") if texts else b"")
    assert read_outputs(path) == texts


@given(st.lists(st.text(), min_size=1))
def test_json_lines_are_known_by_their_content(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "texts.out"
    path.write_text("".join(json.dumps({"id": i, "text": text}) + "\n" for i, text in enumerate(texts)))
    assert [(one.id, one.text) for one in read_outputs(path)] == [(str(i), text) for i, text in enumerate(texts)]


@pytest.mark.parametrize(
    ("content", "message"),
    [(b'{"text": "a"}\n{"id": 1}\n', r"out:2: .*`text`"), (b"caf\xe9\n", "--encoding")],
)
def test_bad_file_is_named_with_its_fault(tmp_path, content, message):
    (tmp_path / "out").write_bytes(content)
    with pytest.raises(C2TError, match=message):
        read_outputs(tmp_path / "out")


def test_generations_are_joined_by_id():
    assert [one.text for one in pair(written("2", "1"), EXAMPLES, "out")] == ["text 1", "text 2"]


@pytest.mark.parametrize(
    ("output", "message"),
    [
        (["a"], "out has 1 texts, but the data has 2"),
        (["a", "b", "c"], "out has 3 texts"),
        (written("2", "2"), "the id '2' 2 times"),
        (written("2", "3"), "no text with the id '1'"),
    ],
)
def test_output_that_does_not_match_the_data_is_refused(output, message):
    with pytest.raises(C2TError, match=message):
        pair(output, EXAMPLES, "out")
