"""`c2t decode` and `c2t align`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from c2t.commands.options import ModelFolder, Scheduler, SystemName, check_output, reads
from c2t.errors import C2TError
from c2t.readers.options import Reading

if TYPE_CHECKING:
    from c2t.generation import Generation
    from c2t.records import Example

app = typer.Typer()

Input = Annotated[str, typer.Argument(metavar="FILE", help="The records; - reads standard input.")]


@app.command()
@reads
def decode(
    file: Input,
    model: ModelFolder,
    system: SystemName = None,
    n_best: Annotated[int, typer.Option(min=1, metavar="K", help="Up to K texts for each example.")] = 1,
    format: Annotated[Literal["text", "jsonl"], typer.Option(help="jsonl adds each text's plan and spans.")] = "text",
    style: Annotated[Path | None, typer.Option(metavar="FILE.toml", help="Rules that every text obeys.")] = None,
    vary: Annotated[bool, typer.Option("--vary", help="Draw one of the good texts, by the example's id.")] = False,
    plans: Annotated[Path | None, typer.Option(metavar="FILE", help="Follow these plans, as `align` gives.")] = None,
    planner: Annotated[str | None, typer.Option(metavar="NAME", help="Follow this system's plans.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="SHEET", help="Write a review sheet: .xlsx, .csv, .tsv.")] = None,
    scheduler: Scheduler = None,
    *,
    reading: Reading,
) -> None:
    """Write a text for each example, one line each, in input order.

    With --n-best, the texts of one example share its line: separated by tabs, or listed under "n_best" in JSON.
    """
    from c2t import cluster
    from c2t.model import load
    from c2t.readers.batches import batches
    from c2t.readers.plans import Plans
    from c2t.style import Style

    if out:
        _check_sheet(out, file, format)
    rules = Style.load(style) if style else Style()
    given = Plans(str(plans)) if plans else None
    loaded = load(model)
    loaded.part(system)
    reading = loaded.reading(reading)

    def decoded() -> Iterator[tuple["Example", list["Generation"]]]:
        for batch in batches(file, reading):
            examples = list(map(given.planned, batch)) if given else batch
            examples = loaded.planned(examples, planner) if planner else examples
            yield from zip(examples, loaded.n_best(examples, n_best, system, style=rules, vary=vary), strict=True)
            sys.stdout.flush()

    with cluster.connect(scheduler):
        if out:
            from c2t.review import sheet

            sheet.write(out, sheet.entries(decoded(), loaded, system, rules), file, reading)
            return
        for _, texts in decoded():
            if format == "jsonl":
                print(_json(texts[0], texts if n_best > 1 else None))
            else:
                print("\t".join(" ".join(generation.text.split()) for generation in texts))


@app.command()
@reads
def align(file: Input, model: ModelFolder, system: SystemName = None, *, reading: Reading) -> None:
    """Trace the words of the file's own texts to their records, as JSON Lines."""
    from c2t.model import load
    from c2t.readers.batches import batches

    loaded = load(model)
    for batch in batches(file, loaded.reading(reading)):
        for generation in loaded.align(batch, system):
            print(_json(generation))
        sys.stdout.flush()


def _check_sheet(path: Path, file: str, format: str) -> None:
    from c2t.spreadsheets import SUFFIXES

    if path.suffix.lower() not in SUFFIXES or format == "jsonl":
        raise C2TError(f"--out writes a review sheet ({', '.join(SUFFIXES)}); for lines of text or JSON use > FILE")
    check_output(path, [Path(file)])


def _json(generation: "Generation", n_best: list["Generation"] | None = None) -> str:
    import msgspec

    def flat(one: "Generation") -> dict[str, object]:
        fields = msgspec.to_builtins(one)
        details = fields.pop("details", {})
        return fields | details

    line = flat(generation) | ({"n_best": [flat(one) for one in n_best]} if n_best else {})
    return msgspec.json.encode(line).decode()
