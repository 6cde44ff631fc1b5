"""How to read a file. Every command that reads data takes these as options."""

from dataclasses import dataclass
from typing import Literal

from c2t.settings import option


@dataclass(frozen=True)
class Reading:
    """What a file does not say about itself."""

    text_column: str | None = option(None, "The column of the texts, unless it is text, description or summary.")
    group_by: str | None = option(None, "Rows that agree in this column are the records of one example.")
    type_column: str | None = option(None, "The column that gives each row's record type.")
    entity_column: str | None = option(None, "The column that names what each row is about.")
    sheet: str | None = option(None, "The sheet of a workbook; else the first with a table.")
    decimal: Literal["point", "comma"] | None = option(None, "The decimal mark, where the numbers leave it open.")
    date_order: Literal["dmy", "mdy"] | None = option(None, "Day or month first, where the dates leave it open.")
    encoding: str = option("utf-8", "The encoding of the input files.")
    fields: frozenset[str] = frozenset()  # columns that a model knows as fields, whatever their names suggest
