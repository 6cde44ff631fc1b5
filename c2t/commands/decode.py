"""`c2t decode` and `c2t align`."""

import sys
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from c2t.commands.options import ModelFolder, Scheduler, SystemName, reads
from c2t.readers.options import Reading

if TYPE_CHECKING:
    from c2t.generation import Generation
    from c2t.records import Example

app = typer.Typer()

Input = Annotated[str, typer.Argument(metavar="FILE", help="The records; - reads standard input.")]
_BATCH = 1024


@app.command()
@reads
def decode(
    file: Input,
    model: ModelFolder,
    system: SystemName = None,
    n_best: Annotated[int, typer.Option(min=1, metavar="K", help="Up to K texts for each example.")] = 1,
    format: Annotated[Literal["text", "jsonl"], typer.Option(help="jsonl adds each text's plan and spans.")] = "text",
    scheduler: Scheduler = None,
    *,
    reading: Reading,
) -> None:
    """Write a text for each example, one line each, in input order.

    With --n-best, the texts of one example share its line: separated by tabs, or listed under "n_best" in JSON.
    """
    from c2t import cluster
    from c2t.model import load

    loaded = load(model)
    loaded.part(system)
    with cluster.connect(scheduler):
        for batch in _batches(file, reading):
            for texts in loaded.n_best(batch, n_best, system):
                if format == "jsonl":
                    print(_json(texts[0], texts if n_best > 1 else None))
                else:
                    print("\t".join(" ".join(generation.text.split()) for generation in texts))
            sys.stdout.flush()


@app.command()
@reads
def align(file: Input, model: ModelFolder, system: SystemName = None, *, reading: Reading) -> None:
    """Trace the words of the file's own texts to their records, as JSON Lines."""
    from c2t.model import load

    loaded = load(model)
    for batch in _batches(file, reading):
        for generation in loaded.align(batch, system):
            print(_json(generation))
        sys.stdout.flush()


def _batches(file: str, reading: Reading) -> Iterator[list["Example"]]:
    """A pipe is answered line by line, since its writer may wait for each text."""
    from c2t.readers import stream

    examples = stream(file, reading)
    size = 1 if file == "-" and not sys.stdin.seekable() else _BATCH
    while batch := list(islice(examples, size)):
        yield batch


def _json(generation: "Generation", n_best: list["Generation"] | None = None) -> str:
    import msgspec

    def flat(one: "Generation") -> dict[str, object]:
        fields = msgspec.to_builtins(one)
        details = fields.pop("details", {})
        return fields | details

    line = flat(generation) | ({"n_best": [flat(one) for one in n_best]} if n_best else {})
    return msgspec.json.encode(line).decode()
