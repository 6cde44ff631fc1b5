"""`c2t verify`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from c2t.commands.options import ModelFolder, reads
from c2t.errors import C2TError
from c2t.progress import log
from c2t.readers.options import Reading

if TYPE_CHECKING:
    from c2t.verifier.claims import Claim

app = typer.Typer()


@app.command()
@reads
def verify(
    data: Annotated[Path, typer.Option(metavar="FILE", help="The records.")],
    model: ModelFolder,
    output: Annotated[
        str | None, typer.Argument(help="A text on each line, or JSON Lines; without it, the data's own texts.")
    ] = None,
    format: Annotated[Literal["text", "jsonl"], typer.Option(help="How to print.")] = "text",
    only_false: Annotated[bool, typer.Option("--only-false", help="Leave out what is true.")] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with status 1 if any statement is false.")] = False,
    fail_under: Annotated[
        float, typer.Option(min=0, max=100, metavar="PERCENT", help="Exit with status 1 if fewer statements are true.")
    ] = 0,
    *,
    reading: Reading,
) -> None:
    """Check each statement of some texts against their records."""
    import msgspec

    from c2t import readers
    from c2t.evaluation.outputs import pair, read_outputs
    from c2t.model import load
    from c2t.verifier import checking

    opened = load(model)
    examples = list(readers.stream(data, opened.reading(reading)))
    if output:
        texts = [one.text for one in pair(read_outputs(output, reading.encoding), examples, output)]
    elif bare := next((example for example in examples if not example.text), None):
        raise C2TError(f"{bare.where}: the example has no text; name a file of texts to verify")
    else:
        texts = [example.text[0] for example in examples]
    checked = checking.verify(texts, examples, opened)
    for example, text, claims in zip(examples, texts, checked, strict=True):
        shown = [claim for claim in claims if not (only_false and claim.true)]
        if format == "jsonl":
            print(msgspec.json.encode({"id": example.id, "claims": shown}).decode())
        elif shown or not only_false:
            print(f"{example.id}: {' '.join(text.split())}", *(_line(claim, text) for claim in shown), sep="\n")
    total, false = sum(map(len, checked)), sum(not claim.true for claims in checked for claim in claims)
    summary = f"{false} of {total} statements are false"
    if (strict and false) or 100 * (total - false) < fail_under * total:
        raise C2TError(summary)
    if not total and (strict or fail_under):
        raise C2TError("no statement was found in any text, so nothing could be checked")
    log.info("%s", summary)


def _line(claim: "Claim", text: str) -> str:
    words = " ".join(text[claim.start : claim.end].split())
    line = f'  {"true " if claim.true else "FALSE"} {claim.entity or claim.type}, {claim.field}: "{words}"'
    if claim.true:
        return line
    if claim.record is None:
        return f"{line}, but there is no such record"
    actual = ", ".join(map(str, claim.actual)) if isinstance(claim.actual, list) else claim.actual
    actual = ("no", "yes")[actual] if isinstance(actual, bool) else actual
    return f"{line}, but the field is empty" if actual is None else f"{line}, but the record has {actual}"
