import json

import msgspec
import pytest
from openpyxl import load_workbook

from c2t import C2TError, Example, Record
from c2t.evaluation.human.results import krippendorff_alpha, score_study
from c2t.evaluation.human.sheets import write_sheets
from c2t.evaluation.human.study import design

EXAMPLES = [Example(str(i), [Record("sky", {"low": i})], [f"2 {i}"]) for i in range(30)]
TEXTS = {"alpha": [f"5 {i}" for i in range(30)], "beta": [f"3 {i}" for i in range(30)], "gamma": ["1"] * 30}


def make(folder, method, texts=TEXTS):
    write_sheets(design(method, list(texts), ["Fluency"], 30, 12, 2, 0), texts, EXAMPLES, folder)


def fill(folder, answer):
    """Stand in for the raters: each text starts with its worth."""
    for path in folder.glob("*.xlsx"):
        book = load_workbook(path)
        for row in book.worksheets[0].iter_rows(min_row=2):
            row[-1].value = answer(*(cell.value[0] for cell in row[2:-1]))
        book.save(path)


def rows(path):
    return list(load_workbook(path).worksheets[0].iter_rows(min_row=2, values_only=True))


def test_sheets_are_blind_and_shuffled_for_each_rater(tmp_path):
    make(tmp_path, "best-worst")
    one, other = ([row[2:4] for row in rows(tmp_path / f"rater-{n}.xlsx")] for n in (1, 2))
    assert len(one) == 12 * 3
    assert one != other
    assert sorted(map(sorted, one)) == sorted(map(sorted, other))
    assert 8 < sum(a > b for a, b in one) < 28
    assert "alpha" not in str(rows(tmp_path / "rater-1.xlsx"))


def test_best_worst_scores_run_from_one_to_minus_one(tmp_path):
    make(tmp_path, "best-worst")
    fill(tmp_path, lambda a, b: "a" if a > b else "B")
    results = score_study(tmp_path)
    assert [row["Fluency"].value for row in results.scores.values()] == [1, 0, -1]
    assert results.scores["beta"]["Fluency"].p < 0.01
    assert results.agreement == {"Fluency": 1}


def test_raters_who_always_answer_a_do_not_agree(tmp_path):
    make(tmp_path, "best-worst")
    fill(tmp_path, lambda a, b: "A")
    assert abs(score_study(tmp_path).agreement["Fluency"]) < 0.4


def test_missing_sheet_is_named_and_the_others_are_scored(tmp_path, caplog):
    make(tmp_path, "rating")
    fill(tmp_path, int)
    (tmp_path / "rater-2.xlsx").unlink()
    results = score_study(tmp_path)
    assert [row["Fluency"].value for row in results.scores.values()] == [5, 3, 1]
    assert results.agreement == {"Fluency": None}
    assert "rater-2.xlsx: 36 of 36 answers are missing" in caplog.text


@pytest.mark.parametrize(("answer", "message"), [(6, r"rater-1.xlsx:2: Fluency is '6'"), (None, "no sheet has been")])
def test_bad_or_absent_answers_are_refused(tmp_path, answer, message):
    make(tmp_path, "rating")
    fill(tmp_path, lambda text: answer)
    with pytest.raises(C2TError, match=message):
        score_study(tmp_path)


def test_study_is_never_overwritten(tmp_path):
    make(tmp_path, "rating")
    with pytest.raises(C2TError, match="choose another folder"):
        make(tmp_path, "rating")


def test_text_that_looks_like_a_formula_stays_text(tmp_path):
    make(tmp_path, "rating", {"alpha": ["=1+1"] * 30})
    cell = load_workbook(tmp_path / "rater-1.xlsx").worksheets[0]["C2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


@pytest.mark.parametrize(("ordinal", "alpha"), [(False, 0.743), (True, 0.815)])
def test_alpha_of_krippendorffs_own_example(ordinal, alpha):
    units = ["111", "2232", "3333", "3333", "2222", "1234", "4444", "1121", "2222", "555", "11", "3"]
    assert krippendorff_alpha([list(map(int, unit)) for unit in units], ordinal) == pytest.approx(alpha, abs=5e-4)


def test_commands_go_from_outputs_to_scores(cli, tmp_path):
    (tmp_path / "data.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(EXAMPLES))
    (tmp_path / "out.txt").write_text("\n".join(TEXTS["alpha"]))
    options = ["--method", "rating", "--criterion", "Tone", "--reference", "--out", tmp_path / "study"]
    cli("human", "sheets", tmp_path / "out.txt", "--data", tmp_path / "data.jsonl", *options)
    fill(tmp_path / "study", int)
    scores = json.loads(cli("human", "score", tmp_path / "study", "--json").stdout)["scores"]
    assert [row["Tone"]["value"] for row in scores.values()] == [5, 2]
