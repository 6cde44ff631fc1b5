"""Scores as a table for the terminal, Markdown or LaTeX."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal

from c2t.evaluation.metrics import METRICS
from c2t.evaluation.scoring import Evaluation
from c2t.evaluation.tally import Score

Style = Literal["table", "markdown", "latex"]
SIGNIFICANT = 0.05

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "±": r"$\pm$", "*": "$^*$"}
_LATEX |= {"<": "$<$", ">": "$>$", "|": r"\textbar{}", "[": "{[}"} | {mark: f"\\{mark}" for mark in "&%$#_{}"}


def table(evaluations: Sequence[Evaluation], style: Style = "table") -> str:
    """A row for each output and a column for each metric, with notes below.

    A terminal gets the metrics as rows, since there are more of them than fit side by side.
    """
    titles = {name: metric.title for name, metric in METRICS.items() if any(name in e.scores for e in evaluations)}
    notes = [f"{METRICS[name].title}: {signature}" for name, signature in evaluations[0].signatures.items()]
    return score_table({e.name: e.scores for e in evaluations}, titles, style, notes)


def score_table(
    scores: Mapping[str, Mapping[str, Score]], titles: Mapping[str, str], style: Style, notes: Sequence[str]
) -> str:
    """Scores by system and column name, under the columns' titles."""
    rows = [["", *titles.values()]]
    rows += [[name, *(_cell(row[c]) if c in row else "-" for c in titles)] for name, row in scores.items()]
    shown = [score for row in scores.values() for score in row.values()]
    legend = ["± is half the width of the 95% bootstrap interval."] if any(s.interval for s in shown) else []
    if any(score.p is not None for score in shown):
        legend.append(f"* differs from {next(iter(scores))} at p < {SIGNIFICANT}, by a paired randomisation test.")
    return {"table": _terminal, "markdown": _markdown, "latex": _latex}[style](rows, [*legend, *notes])


def _cell(score: Score) -> str:
    spread = f" ±{(score.interval[1] - score.interval[0]) / 2:.2f}" if score.interval else ""
    return f"{score.value:.2f}{spread}{'*' if score.p is not None and score.p < SIGNIFICANT else ''}"


def _terminal(rows: list[list[str]], notes: list[str]) -> str:
    columns = [[row[0], *(cell.rjust(len(cell) + 6 - len(cell.split()[0])) for cell in row[1:])] for row in rows[1:]]
    padded = [[cell.ljust(max(map(len, column))) for cell in column] for column in [rows[0], *columns]]
    return "\n".join([*("  ".join(line).rstrip() for line in zip(*padded, strict=True)), "", *notes]).rstrip()


def _markdown(rows: list[list[str]], notes: list[str]) -> str:
    def escape(text: str) -> str:
        return re.sub(r"[\\|*_`<\[]", r"\\\g<0>", text)

    head, *body = (f"| {' | '.join(map(escape, row))} |" for row in rows)
    rule = "| --- |" + " ---: |" * (len(rows[0]) - 1)
    return "\n".join([head, rule, *body, "", *(f"- {escape(note)}" for note in notes)]).rstrip()


def _latex(rows: list[list[str]], notes: list[str]) -> str:
    head, *body = (" & ".join(cell.translate(str.maketrans(_LATEX)) for cell in row) + r" \\" for row in rows)
    begin = rf"\begin{{tabular}}{{l{'r' * (len(rows[0]) - 1)}}}"
    return "\n".join(
        [begin, r"\hline", head, r"\hline", *body, r"\hline", r"\end{tabular}", *(f"% {n}" for n in notes)]
    )
