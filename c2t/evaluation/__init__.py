"""Scores for outputs: overlap with references, style, content, their uncertainty, and human evaluation.

Every metric is a `Tally`, counts for each example and a formula over their sums, so that intervals and significance
are written once.
"""

from c2t.evaluation.metrics import METRICS
from c2t.evaluation.outputs import read_outputs
from c2t.evaluation.scoring import Evaluation, evaluate
from c2t.evaluation.tally import Score

__all__ = ["METRICS", "Evaluation", "Score", "evaluate", "read_outputs"]
