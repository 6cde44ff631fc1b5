"""`c2t compare`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from c2t.commands.options import check_output, reads
from c2t.progress import log
from c2t.readers.options import Reading

app = typer.Typer()


@app.command()
@reads
def compare(
    file: Annotated[str, typer.Argument(metavar="FILE", help="The records, with references if there are any.")],
    outputs: Annotated[
        list[Path] | None, typer.Argument(metavar="[OUTPUT]...", help="Texts from elsewhere: lines, or JSON Lines.")
    ] = None,
    model: Annotated[Path | None, typer.Option(metavar="DIR", help="The model folder whose systems are run.")] = None,
    systems: Annotated[
        list[str] | None, typer.Option("--system", metavar="NAME", help="Run only these; repeat it, or use commas.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="PAGE.html", help="Write the side-by-side page here.")] = None,
    format: Annotated[Literal["table", "markdown", "latex"], typer.Option(help="How to print the scores.")] = "table",
    paper_bleu: Annotated[
        bool, typer.Option("--paper-bleu", help="BLEU as the papers give it: cased, on the tokens as they stand.")
    ] = False,
    tokenize: Annotated[str | None, typer.Option(help="BLEU's tokens: 13a, intl, char, zh or none.")] = None,
    *,
    reading: Reading,
) -> None:
    """Run a folder's systems side by side with any outside outputs, and test each against the first."""
    from c2t import folder, readers, report
    from c2t.evaluation import read_outputs
    from c2t.model import load

    paths = list(dict.fromkeys(outputs or ()))
    if out:
        check_output(out, [Path(file), *paths])
    loaded = load(model) if model else None
    taken = [*(loaded.generators if loaded else ()), *(path.stem for path in paths)]
    comparison = report.compare(
        readers.stream(file, loaded.reading(reading) if loaded else reading),
        loaded,
        [name.strip() for listed in systems or () for name in listed.split(",") if name.strip()],
        {p.stem if taken.count(p.stem) == 1 else str(p): read_outputs(p, reading.encoding) for p in paths},
        paper_bleu=paper_bleu,
        tokenize=tokenize,
    )
    if out:
        page = report.html(comparison, "Standard input" if file == "-" else Path(file).name).encode()
        folder.write_aside(out, page)
        log.info("wrote %s (%.1f MB)", out, len(page) / 1e6)
    print(comparison.table(format))
