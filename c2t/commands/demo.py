"""`c2t demo`."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from c2t.progress import log

if TYPE_CHECKING:
    from c2t.records import Example

app = typer.Typer()

_HELD_OUT = 40


@app.command()
def demo(
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Keep the model and the data files here.")] = None,
    show: Annotated[int, typer.Option(min=1, max=_HELD_OUT, metavar="N", help="How many texts to show.")] = 5,
) -> None:
    """Train on a synthetic sample corpus, and show new texts beside their records."""
    from c2t import folder, sample, training
    from c2t.readers import native

    if out:
        folder.check_writable(out / "model")
    examples = sample.examples()
    learnt, held = examples[:-_HELD_OUT], examples[-_HELD_OUT:]
    log.info("training on %d synthetic bulletins for hill walks; the first run also compiles code", len(learnt))
    started = time.perf_counter()
    model = training.train(learnt)
    texts = [generation.text for generation in model.generate(held[:show])]
    _show(held[:show], texts)
    log.info(
        "trained, and wrote %d texts for records held out of training, in %.1f s", show, time.perf_counter() - started
    )
    if not out:
        log.info("`c2t demo --out DIR` keeps the model and the data; `c2t data check FILE` starts on your own")
        return
    model.save(out / "model")
    for name, part in (("train.jsonl", learnt), ("test.jsonl", held)):
        folder.write_aside(out / name, b"".join(map(native.encode, part)))
    log.info("next: c2t decode --model %s %s", out / "model", out / "test.jsonl")


def _show(examples: list["Example"], texts: list[str]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.HORIZONTALS, show_lines=True, expand=True)
    table.add_column("Records", ratio=1)
    table.add_column("Generated text", ratio=1)
    for example, text in zip(examples, texts, strict=True):
        records = Table.grid(padding=(0, 1))
        for record in example.records:
            fields = ", ".join(f"{name}: {value}" for name, value in record.fields.items())
            records.add_row(Text(record.type, "bold"), Text(fields))
        table.add_row(records, Text(text))
    Console().print(table)
