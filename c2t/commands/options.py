"""Options that several commands share."""

import dataclasses
import inspect
import os
from collections.abc import Callable, Iterable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from c2t.errors import C2TError
from c2t.readers.options import Reading

ModelFolder = Annotated[Path, typer.Option("--model", metavar="DIR", help="The model folder.")]
SystemName = Annotated[
    str | None, typer.Option("--system", metavar="NAME", help="Which system of the folder, if it holds several.")
]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Spread the work over this Dask cluster.")]


def reads(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command one option for each option of `Reading`, and pass them to it as its `reading` parameter."""
    fields = [field for field in dataclasses.fields(Reading) if field.metadata]
    signature = inspect.signature(command)
    added = [
        inspect.Parameter(
            field.name,
            inspect.Parameter.KEYWORD_ONLY,
            default=field.default,
            annotation=Annotated[field.type, typer.Option(help=field.metadata["help"])],
        )
        for field in fields
    ]
    parameters = [parameter for parameter in signature.parameters.values() if parameter.name != "reading"] + added

    @wraps(command)
    def with_reading(**arguments: Any) -> None:
        reading = Reading(**{field.name: arguments.pop(field.name) for field in fields})
        command(**arguments, reading=reading)

    with_reading.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    with_reading.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return with_reading


def check_output(path: Path, inputs: Iterable[Path]) -> None:
    """Refuse a place where a result cannot go, before the time to make it is spent."""
    if path.is_dir():
        raise C2TError(f"{path} is a folder; --out takes a file name")
    if path.resolve() in [given.resolve() for given in inputs]:
        raise C2TError(f"{path} is an input, and the result would replace it")
    path.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(path.parent, os.W_OK):
        raise C2TError(f"{path.parent}: no permission to write there")
