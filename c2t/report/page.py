"""A comparison as one HTML file that needs nothing else."""

import base64
import hashlib
import zlib
from itertools import islice
from pathlib import Path

import jinja2
import msgspec

from c2t.evaluation.tables import SIGNIFICANT
from c2t.facts.cells import ENTITY
from c2t.report import chart
from c2t.report.comparison import Comparison
from c2t.report.examples import shown_examples

_ASSETS = Path(__file__).parent / "assets"
_SCRIPTS = ("data", "pointing", "records", "texts", "plans", "browse")
_CHUNK = 16  # examples that are compressed together; opening the page unpacks one chunk
_HUES = 8  # the `hue-N` classes of the style sheet


def html(comparison: Comparison, title: str = "Comparison") -> str:
    """The page. Its content security policy lets only its own script run, and lets nothing be fetched."""
    rows, chunks = [], []
    examples = shown_examples(comparison)
    while batch := list(islice(examples, _CHUNK)):
        rows += [example.row for example in batch]
        chunks.append(base64.b64encode(zlib.compress(msgspec.json.encode([one.detail for one in batch]))).decode())
    script = "\n".join((_ASSETS / f"{name}.js").read_text(encoding="utf-8") for name in _SCRIPTS)
    scores = comparison.scores
    plotted = {name: (s["rg_precision"], s["bleu"]) for name, s in scores.items() if {"rg_precision", "bleu"} <= {*s}}
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_ASSETS), autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template("page.html").render(
        title=title,
        scores=scores,
        metrics=comparison.metrics,
        best=_best(comparison),
        notes=comparison.notes,
        significant=SIGNIFICANT,
        hues={name: position % _HUES for position, name in enumerate(scores)},
        chart=chart.chart(plotted) if plotted else None,
        frame=chart,
        index={"systems": list(scores), "rows": rows, "chunk": _CHUNK, "hues": _HUES, "entity": ENTITY},
        chunks=chunks,
        style=(_ASSETS / "page.css").read_text(encoding="utf-8"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _best(comparison: Comparison) -> dict[str, float]:
    """The best value, as shown, of each metric that has a direction and on which the systems differ."""
    best = {}
    for name, metric in comparison.metrics.items():
        values = {round(own[name].value, 1) for own in comparison.scores.values() if name in own}
        if metric.better and len(values) > 1:
            best[name] = max(values) if metric.better > 0 else min(values)
    return best
