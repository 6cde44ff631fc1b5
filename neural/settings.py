"""The settings of the neural systems. The paper's model and the baselines are other values of the same settings."""

from dataclasses import dataclass
from typing import Any, Literal

from c2t.errors import C2TError
from c2t.settings import option

_PLANNER = "Plan before writing; without it the decoder attends to the whole table."
_DYNAMIC = "Weigh the plan's records anew at each word (dynamic content planning)."
_FOLLOW = "Plan every mention and sentence break, and hold the decoder to that plan."


@dataclass(frozen=True)
class NeuralSettings:
    """The defaults are those of `ndp`."""

    planner: bool = option(True, _PLANNER)
    dynamic: bool = option(True, _DYNAMIC)
    follow: bool = option(True, _FOLLOW)
    reconstruct: bool = option(False, "Also learn to rebuild the plan's records from the decoder's states (NDP+rec).")
    copy: Literal["conditional", "joint"] = option("conditional", "Copy through a gate, or in one softmax with words.")
    operations: bool = option(False, "Attend separately to derived facts, with quantised results (OpAtt).")
    delexicalise: bool = option(True, "Write names and numbers only by copying; leave out unsupported sentences.")
    align: bool = option(True, "Plan values that texts do not spell out too, as the EM aligner finds them.")
    layers: Literal["fast", "paper"] = option("fast", "`paper` has the published equations, with input feeding.")
    width: int = option(0, "The size of embeddings and states; 0 sizes it for the corpus and the machine.")
    min_count: int = option(0, "Rarer words are never written; 0 sizes it for the corpus.")
    dropout: float = option(-1.0, "The dropout rate; below 0 sizes it for the corpus.")
    dynamic_weight: float = option(0.3, "The weight of the dynamic planner's loss (lambda 2).")
    reconstruction_weight: float = option(0.3, "The weight of the reconstruction loss (lambda 4).")
    regulariser: float = option(0.0, "The weight of the regularisers of Eq. 16 and 18 (gamma).")
    optimiser: Literal["muon", "adagrad"] = option("muon", "Muon with averaged weights, or the paper's Adagrad.")
    rate: float = option(0.012, "The learning rate.")
    batch: int = option(0, "Texts in a batch; 0 fills batches to a number of tokens that suits the corpus.")
    truncation: int = option(0, "With input feeding, cut gradients every so many tokens; 0 never does.")
    warm_start: bool = option(False, "Train in stages: NCP, then NDP, then with reconstruction.")
    epochs: int = option(60, "The most passes over the data in a stage.")
    patience: int = option(3, "Stop after this many development scores without a gain; 0 never stops early.")
    steps: int | str = option(0, "Train for this many steps, whatever the time; with warm starts, a comma list.")
    device: Literal["auto", "cpu", "cuda"] = option("auto", "Where to train; `auto` takes CUDA if it is there.")
    beam: int = option(5, "The beam's width, in both stages.")
    plans: int = option(3, "How many plans of a short text are written out and compared; 1 takes the likeliest text.")
    tune: bool = option(True, "After training, choose the length of texts by BLEU on the development data.")

    def __post_init__(self) -> None:
        for name in ("beam", "plans", "epochs", "rate"):
            if not getattr(self, name) > 0:
                raise C2TError(f"bad setting: {name} must be more than 0")
        for name in ("width", "min_count", "batch", "truncation", "patience", "regulariser"):
            if getattr(self, name) < 0:
                raise C2TError(f"bad setting: {name} cannot be negative")
        if self.width % 2 or self.dropout >= 1:
            raise C2TError("bad setting: width must be even, and dropout less than 1")
        if not self.planner and (self.dynamic or self.follow or self.reconstruct):
            raise C2TError("bad setting: dynamic, follow and reconstruct need planner=true")
        if self.follow and not self.delexicalise:
            raise C2TError("bad setting: follow needs delexicalise=true")
        numbers = all(count.strip().isdecimal() for count in str(self.steps).split(","))
        if not numbers or len(self.stage_steps) not in (0, len(self.stages)):
            raise C2TError(f"bad setting: steps must be {len(self.stages)} whole number(s), one for each stage")

    @property
    def stages(self) -> list[str]:
        """The models that are trained in turn, each starting from the one before."""
        stages = ["ncp" if self.planner else "ed"] + ["ndp"] * self.dynamic + ["+rec"] * self.reconstruct
        return stages if self.warm_start else stages[-1:]

    @property
    def stage_steps(self) -> list[int]:
        """`steps` for each stage; empty if it is not set."""
        counts = [int(count) for count in str(self.steps).split(",")]
        return counts if any(counts) else []


@dataclass(frozen=True)
class NcpSettings(NeuralSettings):
    """The defaults of `ncp`."""

    dynamic: bool = option(False, _DYNAMIC)


@dataclass(frozen=True)
class EncoderDecoderSettings(NcpSettings):
    """The defaults of `ed`."""

    planner: bool = option(False, _PLANNER)
    follow: bool = option(False, _FOLLOW)


PAPER: dict[str, Any] = {
    "follow": False,
    "delexicalise": False,
    "layers": "paper",
    "width": 600,
    "min_count": 1,
    "dropout": 0.3,
    "dynamic_weight": 0.05,
    "reconstruction_weight": 1.0,
    "regulariser": 0.05,
    "optimiser": "adagrad",
    "rate": 0.15,
    "batch": 5,
    "truncation": 100,
    "warm_start": True,
    "epochs": 25,
    "patience": 0,
    "plans": 1,
    "tune": False,
}
