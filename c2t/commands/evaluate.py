"""`c2t evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from c2t.commands.options import reads
from c2t.readers.options import Reading

if TYPE_CHECKING:
    from c2t.evaluation.outputs import Output

app = typer.Typer()

Outputs = Annotated[list[str], typer.Argument(metavar="OUTPUT...", help="A text on each line, or JSON Lines.")]
Data = Annotated[Path, typer.Option(metavar="FILE", help="The records, with any references.")]
Format = Annotated[Literal["table", "json", "markdown", "latex"], typer.Option(help="How to print.")]
AsJson = Annotated[bool, typer.Option("--json", help="Short for --format json.")]


@app.command()
@reads
def evaluate(
    outputs: Outputs,
    data: Data,
    model: Annotated[Path | None, typer.Option(metavar="DIR", help="A folder with a verifier, for RG, CS, CO.")] = None,
    format: Format = "table",
    json: AsJson = False,
    paper_bleu: Annotated[
        bool, typer.Option("--paper-bleu", help="BLEU as the papers give it: cased, on the tokens as they stand.")
    ] = False,
    tokenize: Annotated[str | None, typer.Option(help="BLEU's tokens: 13a, intl, char, zh or none.")] = None,
    resamples: Annotated[int, typer.Option(min=0, max=100_000, help="For intervals and p-values; 0 for none.")] = 1000,
    seed: Annotated[int, typer.Option(min=0, help="The seed of the resampling.")] = 0,
    *,
    reading: Reading,
) -> None:
    """Score outputs against their records and references, and test each against the first."""
    from c2t import evaluation, readers
    from c2t.evaluation.tables import table
    from c2t.model import load

    opened = load(model) if model else None
    evaluations = evaluation.evaluate(
        named_outputs(outputs, reading),
        readers.stream(data, opened.reading(reading) if opened else reading),
        opened,
        paper_bleu=paper_bleu,
        tokenize=tokenize,
        resamples=resamples,
        seed=seed,
    )
    if json or format == "json":
        print_json([one.as_json() for one in evaluations])
    else:
        print(table(evaluations, format))


def named_outputs(paths: list[str], reading: Reading) -> dict[str, "Output"]:
    """The outputs in some files, by path; a path that is given again is numbered."""
    from c2t.evaluation import read_outputs

    names = [f"{path} ({i + 1})" if path in paths[:i] else path for i, path in enumerate(paths)]
    return {name: read_outputs(path, reading.encoding) for name, path in zip(names, paths, strict=True)}


def print_json(value: object) -> None:
    """Print indented JSON."""
    import msgspec

    print(msgspec.json.format(msgspec.json.encode(value)).decode())
