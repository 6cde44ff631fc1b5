"""`c2t data`."""

import sys
from typing import Annotated

import typer

from c2t.commands.options import reads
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
