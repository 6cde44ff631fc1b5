"""`c2t evaluate`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from c2t.commands.options import reads
from c2t.readers.options import Reading

app = typer.Typer()


@app.command()
@reads
def evaluate(
    outputs: Annotated[list[str], typer.Argument(metavar="OUTPUT...", help="A text on each line, or JSON Lines.")],
    data: Annotated[Path, typer.Option(metavar="FILE", help="The records and references.")],
    model: Annotated[Path | None, typer.Option(metavar="DIR", help="A folder with a verifier, for RG, CS, CO.")] = None,
    format: Annotated[Literal["table", "json", "markdown", "latex"], typer.Option(help="How to print.")] = "table",
    json: Annotated[bool, typer.Option("--json", help="Short for --format json.")] = False,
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
    import msgspec

    from c2t import evaluation, readers
    from c2t.evaluation.tables import table
    from c2t.model import load

    names = [path if path not in outputs[:i] else f"{path} ({i + 1})" for i, path in enumerate(outputs)]
    evaluations = evaluation.evaluate(
        {name: evaluation.read_outputs(path, reading.encoding) for name, path in zip(names, outputs, strict=True)},
        readers.stream(data, reading),
        load(model) if model else None,
        paper_bleu=paper_bleu,
        tokenize=tokenize,
        resamples=resamples,
        seed=seed,
    )
    if json or format == "json":
        print(msgspec.json.format(msgspec.json.encode([one.as_json() for one in evaluations])).decode())
    else:
        print(table(evaluations, format))
