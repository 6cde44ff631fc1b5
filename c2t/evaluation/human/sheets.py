"""A study's spreadsheets: written empty, read back filled."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from zipfile import BadZipFile

import msgspec
from openpyxl import Workbook, load_workbook
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from c2t.errors import C2TError
from c2t.evaluation.human.study import ANSWERS, ITEM, KEY, QUESTIONS, Item, Study
from c2t.records import Example
from c2t.spreadsheets import CELL_LIMIT, fill

_TASKS = {
    "best-worst": 'For each criterion, enter the better text of the row: A or B, or "same" if you cannot choose.',
    "rating": "For each criterion, rate the text of the row from 1 (worst) to 5 (best).",
}


def write_sheets(study: Study, texts: Mapping[str, Sequence[str]], examples: Sequence[Example], folder: Path) -> None:
    """A workbook for each rater, and the key. An earlier study in the folder is never overwritten."""
    for name in (KEY, *study.sheets):
        if (folder / name).exists():
            raise C2TError(f"{folder / name} exists, and may belong to a study under way: choose another folder")
    books = {name: _workbook(study, items, texts, examples) for name, items in study.sheets.items()}
    folder.mkdir(parents=True, exist_ok=True)
    for name, book in books.items():
        book.save(folder / name)
    (folder / KEY).write_bytes(msgspec.json.encode(study))


def read_study(folder: Path) -> Study:
    """The key of the study in a folder."""
    try:
        return msgspec.json.decode((folder / KEY).read_bytes(), type=Study)
    except msgspec.DecodeError as error:
        raise C2TError(f"{folder / KEY} is not the key of a study: {error}") from None


def read_answers(study: Study, path: Path) -> Iterator[tuple[Item, str, int]]:
    """The item, criterion and points of each filled cell. Raters may have sorted the rows or moved the columns."""
    try:
        book = load_workbook(path, data_only=True)
    except (BadZipFile, KeyError) as error:
        raise C2TError(f"{path} is not an xlsx workbook ({error})") from None
    header, *rows = [*book.worksheets[0].iter_rows(values_only=True)] or [()]
    for title in (ITEM, *study.criteria):
        if title not in header:
            raise C2TError(f"{path}: the first row has no column {title!r}")
    due = {str(number): item for number, item in study.sheets[path.name].items()}
    points = {answer.lower(): value for answer, value in ANSWERS[study.method].items()}
    for line, values in enumerate(rows, 2):
        row = {title: str(value).strip() for title, value in zip(header, values, strict=True) if value is not None}
        if not (answers := {criterion: row[criterion] for criterion in study.criteria if row.get(criterion)}):
            continue
        if (item := due.pop(row.get(ITEM, ""), None)) is None:
            raise C2TError(f"{path}:{line}: item {row.get(ITEM, '')!r} comes twice, or is not one of this rater's")
        for criterion, answer in answers.items():
            if answer.lower() not in points:
                allowed = ", ".join(ANSWERS[study.method])
                raise C2TError(f"{path}:{line}: {criterion} is {answer!r}, but must be one of {allowed}")
            yield item, criterion, points[answer.lower()]


def _workbook(
    study: Study, items: Mapping[int, Item], texts: Mapping[str, Sequence[str]], examples: Sequence[Example]
) -> Workbook:
    titles = ["Text A", "Text B"] if study.method == "best-worst" else ["Text"]
    rows = [[ITEM, "Records", *titles, *study.criteria]]
    for number, item in items.items():
        shown = [_records(examples[item.example]), *(texts[system][item.example] for system in item.systems)]
        if max(map(len, shown)) > CELL_LIMIT:
            raise C2TError(f"{examples[item.example].where}: a sheet's cell holds {CELL_LIMIT} characters at most")
        rows.append([str(number), *shown])
    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title = "Texts"
    fill(sheet, rows, [7, *[60] * (1 + len(titles)), *[14] * len(study.criteria)])
    choices = DataValidation("list", f'"{",".join(ANSWERS[study.method])}"', allowBlank=True, showErrorMessage=True)
    choices.add(f"{get_column_letter(len(titles) + 3)}2:{get_column_letter(len(rows[0]))}{len(rows)}")
    sheet.add_data_validation(choices)
    questions = [[criterion, QUESTIONS.get(criterion, "")] for criterion in study.criteria]
    fill(book.create_sheet("Instructions"), [["Task", _TASKS[study.method]], *questions], [14, 100])
    return book


def _records(example: Example) -> str:
    return "\n".join(
        f"{record.entity or record.type}: {', '.join(f'{name} {value}' for name, value in record.fields.items())}"
        for record in example.records
    )
