"""`c2t grammar`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from c2t.commands.options import SystemName, check_output, reads
from c2t.progress import log
from c2t.readers.options import Reading

app = typer.Typer(help="Learn plan grammars, and look inside them.", no_args_is_help=True)

_Format = Literal["text", "pcfg", "graphml", "svg"]
_FORMATS: dict[str, _Format] = {".pcfg": "pcfg", ".graphml": "graphml", ".svg": "svg"}


@app.command()
@reads
def induce(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Records with their texts, aligned or not.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the grammar.")],
    plan: Annotated[Literal["rse", "rst"], typer.Option(help="Record sequences, or discourse trees.")] = "rse",
    dev: Annotated[Path | None, typer.Option(help="Also report the likelihood and coverage of this file.")] = None,
    trees: Annotated[Path | None, typer.Option(metavar="DIR", help="Your own RST trees, named by example id.")] = None,
    assigned: Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="One setting.")] = None,
    *,
    reading: Reading,
) -> None:
    """Learn a grammar of document plans, and report its held-out likelihood and coverage."""
    from c2t import folder, readers, settings
    from c2t.training import with_texts
    from decoders.planned import standalone
    from grammars.plans.listing import summary
    from grammars.plans.settings import PlanSettings

    flags = {"plan": plan, "plan_trees": trees and str(trees)}
    chosen = settings.build(PlanSettings, flags | settings.assignments(assigned or ()))
    if chosen.plan == "markov":
        raise typer.BadParameter("a plan grammar is rse or rst")
    folder.check_writable(out)
    examples = with_texts([example for file in files for example in readers.stream(file, reading)])
    grammar, fit = standalone.learn(examples, with_texts(list(readers.stream(dev, reading))) if dev else [], chosen)
    standalone.save(grammar, out)
    print("\n".join(summary(grammar, {dev.name: fit} if dev and fit else {})))
    log.info("saved in %s; the rules are in %s", out, out / standalone.RULES)


@app.command()
def show(
    path: Annotated[Path | None, typer.Argument(metavar="DIR", help="A model, or what `induce` wrote.")] = None,
    model: Annotated[Path | None, typer.Option(metavar="DIR", help="The same as DIR.")] = None,
    system: SystemName = None,
    format: Annotated[
        _Format | None,
        typer.Option(help="NLTK's PCFG text, GraphML, or one plan's tree; by default as the suffix of --out says."),
    ] = None,
    top: Annotated[int, typer.Option(min=1, metavar="N", help="How many plans, rules and phrases to list.")] = 10,
    number: Annotated[int, typer.Option(min=1, metavar="N", help="Which plan of the list to draw.")] = 1,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write here, not to standard output.")] = None,
) -> None:
    """List the likeliest plans, rules and phrases with examples; export the rules; or draw a plan."""
    source = path or model
    if source is None or (path and model):
        raise typer.BadParameter("name one folder, as DIR or with --model")
    from c2t.folder import write_aside
    from decoders.planned import showing

    if out:
        check_output(out, [*source.glob("*.json"), *source.glob("*.safetensors")])
    text = showing.show(source, system, format or _FORMATS.get(out.suffix.lower() if out else "", "text"), top, number)
    if out:
        write_aside(out, text.encode())
    else:
        sys.stdout.write(text)
