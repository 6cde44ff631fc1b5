"""`c2t human sheets` and `c2t human score`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from c2t.commands.evaluate import AsJson, Data, Format, Outputs, named_outputs, print_json
from c2t.commands.options import reads
from c2t.errors import C2TError
from c2t.progress import log
from c2t.readers.options import Reading

app = typer.Typer()
human = typer.Typer(help="Human evaluation: write sheets for raters, and score them.", no_args_is_help=True)
app.add_typer(human, name="human")


@human.command()
@reads
def sheets(
    outputs: Outputs,
    data: Data,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A folder for the sheets and their key.")],
    method: Annotated[Literal["best-worst", "rating"], typer.Option(help="Pairs, or 1 to 5.")] = "best-worst",
    sample: Annotated[int, typer.Option(min=1, help="How many examples to draw.")] = 50,
    raters: Annotated[int, typer.Option(min=1, max=1000, help="How many sheets to write.")] = 3,
    criterion: Annotated[list[str] | None, typer.Option(help="Ask this instead of the papers' criteria.")] = None,
    reference: Annotated[bool, typer.Option("--reference", help="Show the first reference as one more text.")] = False,
    seed: Annotated[int, typer.Option(min=0, help="The seed of the sample and the shuffling.")] = 0,
    *,
    reading: Reading,
) -> None:
    """Write a blinded, shuffled spreadsheet for each rater, and the key that unblinds them."""
    from c2t.evaluation.human.sheets import write_sheets
    from c2t.evaluation.human.study import KEY, design
    from c2t.evaluation.outputs import pair
    from c2t.readers import stream

    examples = list(stream(data, reading))
    named = named_outputs(outputs, reading)
    texts = {name: [one.text for one in pair(output, examples, name)] for name, output in named.items()}
    if reference:
        if bare := next((example for example in examples if not example.text), None):
            raise C2TError(f"{bare.where}: the example has no reference to show")
        texts["(reference)"] = [example.text[0] for example in examples]
    write_sheets(
        design(method, list(texts), criterion or (), len(examples), sample, raters, seed), texts, examples, out
    )
    log.info("wrote %d sheets in %s; give each rater one, and keep %s from them", raters, out, KEY)


@human.command()
def score(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder with the key and the filled sheets.")],
    format: Format = "table",
    json: AsJson = False,
) -> None:
    """Score filled sheets, with intervals, significance against the first output, and the raters' agreement."""
    from c2t.evaluation.human.results import score_study
    from c2t.evaluation.tables import score_table

    results = score_study(folder)
    if json or format == "json":
        scores = {name: {c: score._asdict() for c, score in row.items()} for name, row in results.scores.items()}
        print_json(results._asdict() | {"scores": scores})
        return
    alphas = ", ".join(f"{c} {'undefined' if a is None else round(a, 2)}" for c, a in results.agreement.items())
    notes = [f"{results.answers} answers. Krippendorff's alpha: {alphas}."]
    print(score_table(results.scores, {criterion: criterion for criterion in results.agreement}, format, notes))
