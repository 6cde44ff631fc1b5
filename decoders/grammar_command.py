"""`c2t grammar`."""

import typer

app = typer.Typer(help="Learn and inspect plan grammars.", no_args_is_help=True)
