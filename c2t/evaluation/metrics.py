"""The metrics by name, in the order of a table's columns."""

from typing import NamedTuple


class Metric(NamedTuple):
    """How a metric is shown. `better` is 1 if higher is better, -1 if lower is, and 0 if neither."""

    title: str
    better: int
    meaning: str


METRICS = {
    "bleu": Metric("BLEU", 1, "corpus BLEU-4 against all references"),
    "chrf": Metric("chrF", 1, "character n-gram F-score against the best reference"),
    "rg_count": Metric("RG #", 1, "different true statements in a text"),
    "rg_precision": Metric("RG P", 1, "percent of statements that are true"),
    "cs_precision": Metric("CS P", 1, "percent of statements that a reference makes too"),
    "cs_recall": Metric("CS R", 1, "percent of a reference's statements that the text makes"),
    "co": Metric("CO", 1, "how near the order of statements is to a reference's"),
    "plan_precision": Metric("Plan P", 1, "percent of the plan's items that are in the alignment"),
    "plan_recall": Metric("Plan R", 1, "percent of the alignment's items that are in the plan"),
    "plan_order": Metric("Plan order", 1, "how near the plan's order is to the alignment's"),
    "stated": Metric("Stated", 0, "percent of input values that the text spells out"),
    "repeats": Metric("Repeats", -1, "percent of sentences that repeat an earlier one of the same text"),
    "alike": Metric("Alike", 0, "percent of a text's word trigrams that another text, picked at random, has too"),
    "length": Metric("Length", 0, "tokens in a text"),
}
