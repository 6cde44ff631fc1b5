"""The report of `c2t data check`, for a terminal."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from c2t.review.data import Report


def show(report: Report, most: int) -> None:
    """Print the sizes, the schema, and up to `most` cases of each problem."""
    console = Console(width=None if Console().is_terminal else 200)
    sizes = [(s.file, s.examples, s.texts, s.records_per_example, s.words_per_text) for s in report.sizes]
    console.print(_table(["file", ">examples", ">texts", ">records per example", ">words per text"], sizes))
    fields = [(f.field, f.kind, _percent(f.filled), f.distinct, _percent(f.mentioned), f.values) for f in report.fields]
    console.print(_table(["field", "kind", ">filled", ">distinct", ">mentioned", "values"], fields))
    first = report.sizes[0]
    if not first.texts:
        print(f"{first.file} has no texts: it can be decoded, and not trained on. --text-column names their column.")
    elif report.matched < first.examples:
        print(f"Mentions are counted in {report.matched} of the {first.examples} examples.")
    for title, cases in ({"Errors": report.refused} | report.findings).items():
        if cases:
            more = [f"and {len(cases) - most} more"] if len(cases) > most else []
            print(f"\n{title} ({len(cases)})", *cases[:most], *more, sep="\n  ")
    if not (report.refused or report.findings):
        print("No problems found.")


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    """A heading that starts with > is of a column that is set to the right."""
    columns = [Column(h.lstrip(">"), justify="right" if h[0] == ">" else "left", overflow="fold") for h in headings]
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for row in rows:
        table.add_row(*(Text(str(cell)) for cell in row))
    return table


def _percent(share: float | None) -> str:
    return "" if share is None else "<1%" if 0 < share < 0.01 else f"{share:.0%}"
