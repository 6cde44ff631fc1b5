"""`c2t train`."""

import shutil
import time
import zlib
from pathlib import Path
from typing import Annotated

import typer

from c2t.commands.options import Scheduler, reads
from c2t.progress import log
from c2t.readers.options import Reading

app = typer.Typer()


@app.command()
@reads
def train(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Records with their texts.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The model folder; its other systems are kept.")],
    system: Annotated[str, typer.Option(help="The system to train.")] = "hypergraph",
    name: Annotated[str | None, typer.Option(help="Keep this variant under a name of its own.")] = None,
    dev: Annotated[Path | None, typer.Option(help="Data to tune on; else training data is held out.")] = None,
    preset: Annotated[str | None, typer.Option(help="`paper` is the system as published.")] = None,
    plan: Annotated[str | None, typer.Option(help="The document plan: markov, rse or rst.")] = None,
    dmv: Annotated[bool, typer.Option("--dmv", help="Score texts with a dependency model too.")] = False,
    rerank: Annotated[bool, typer.Option("--rerank", help="Train the perceptron reranker.")] = False,
    lm: Annotated[Path | None, typer.Option(help="Your own language model.")] = None,
    max_minutes: Annotated[float | None, typer.Option(min=0, help="Fit neural training into this time.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="The seed of every random choice.")] = 0,
    config: Annotated[Path | None, typer.Option(help="A TOML file of settings.")] = None,
    assigned: Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="One setting.")] = None,
    scheduler: Scheduler = None,
    *,
    reading: Reading,
) -> None:
    """Train a system and add it to a model folder."""
    from c2t import cluster, folder, readers, settings, training

    started = time.perf_counter()
    name = name or system
    folder.check_name(name)
    folder.check_writable(out)
    flags = {"plan": plan, "dmv": dmv, "rerank": rerank, "lm": lm and str(lm)}
    chosen = settings.read_toml(config) if config else {}
    chosen |= {key: value for key, value in flags.items() if value} | settings.assignments(assigned or ())
    # The same command finds its checkpoints again, and another that runs beside it leaves them alone.
    run = repr(([file.name for file in files], system, preset, sorted(chosen.items()), seed))
    checkpoints = out / f".{name}.{zlib.crc32(run.encode()):08x}.checkpoints"
    with cluster.connect(scheduler):
        examples = [example for file in files for example in readers.stream(file, reading)]
        model = training.train(
            examples,
            system,
            name=name,
            dev=readers.stream(dev, reading) if dev else (),
            preset=preset,
            settings=chosen,
            seed=seed,
            max_minutes=max_minutes,
            checkpoints=checkpoints,
            parts=out if folder.is_model(out) else None,
        )
    model.save(out)
    shutil.rmtree(checkpoints, ignore_errors=True)
    log.info(
        "trained %s on %d examples in %.1f s; saved in %s", name, len(examples), time.perf_counter() - started, out
    )
