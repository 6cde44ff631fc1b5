"""`c2t data`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from c2t.commands.options import reads
from c2t.errors import C2TError
from c2t.readers.options import Reading

app = typer.Typer(name="data", help="Convert, check and download data.", no_args_is_help=True)

Files = Annotated[list[str], typer.Argument(metavar="FILE...", help="Files or folders; - reads standard input.")]


@app.command()
@reads
def convert(files: Files, *, reading: Reading) -> None:
    """Print the examples of files in any format as JSON Lines."""
    from c2t.readers import native, stream

    for file in files:
        for example in stream(file, reading):
            sys.stdout.buffer.write(native.encode(example))
            if file == "-":
                sys.stdout.buffer.flush()


@app.command()
@reads
def check(
    files: Files,
    show: Annotated[int, typer.Option(min=0, metavar="N", help="How many cases of each problem to show.")] = 10,
    json: Annotated[bool, typer.Option("--json", help="Print the whole report as JSON.")] = False,
    *,
    reading: Reading,
) -> None:
    """Show the schema, sizes and problems of training data, and what further files share with it."""
    from c2t.commands.evaluate import print_json
    from c2t.readers import stream
    from c2t.review import data, display

    report = data.check({file: list(stream(file, reading)) for file in files})
    if json:
        print_json(report)
    else:
        display.show(report, show)
    if report.refused:
        raise C2TError(report.refused[0])


@app.command()
def fetch(
    name: Annotated[str, typer.Argument(metavar="NAME", help="atis, e2e, robocup, rotowire or weathergov.")],
    cache: Annotated[
        Path | None,
        typer.Option(metavar="DIR", envvar="C2T_CACHE", help="Where corpora are kept; else the user's cache."),
    ] = None,
    mirror: Annotated[
        str | None, typer.Option(metavar="URL", envvar="C2T_MIRROR", help="A server that holds a copy of a cache.")
    ] = None,
) -> None:
    """Download a public corpus, unless the cache holds it, and print the paths of its files."""
    from c2t import corpora

    print(*corpora.fetch(name, cache, mirror), sep="\n")
