"""The whole model (Figure 1). The baselines are this network with parts off."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from neural import losses
from neural.batches import ELEMENTS, END, MARKS, PAD, Batch, Plan, Table, Text
from neural.decoder import LAYERS, Attended, Inputs, Memory, Recurrent, TextDecoder
from neural.encoder import Encoded, Operations, RecordEncoder, RowEncoder
from neural.layers import BiLSTM, pick, shift
from neural.planner import Planner
from neural.reconstructor import Reconstructor
from neural.settings import NeuralSettings


class Sizes(NamedTuple):
    """How many ids of each sort the data has."""

    features: int
    words: int
    forms: int


class Losses(NamedTuple):
    """Sums over a batch."""

    objective: Tensor  # Eq. 21
    plan: Tensor  # -log p of the plans
    text: Tensor  # -log p of the texts


class Network(nn.Module):
    """Record encoder, static planner, plan encoder, text decoder with its dynamic planner, and reconstructor."""

    def __init__(self, sizes: Sizes, settings: NeuralSettings) -> None:
        super().__init__()
        width, fast = settings.width, settings.layers == "fast"
        self.settings = settings
        self.reconstruct_on = settings.reconstruct  # off in the early stages of a warm start
        self.encoder = (RowEncoder if fast else RecordEncoder)(sizes.features, width, settings.dropout)
        self.operations = Operations(width) if settings.operations else None
        self.planner = Planner(width, settings.dropout, relative=fast) if settings.planner else None
        self.plan_encoder = nn.ModuleList(BiLSTM(width) for _ in range(settings.planner * (1 if fast else LAYERS)))
        self.decoder = TextDecoder(sizes.words, sizes.forms, settings)
        self.reconstructor = Reconstructor(sizes.features, width) if settings.reconstruct else None
        if not fast:
            for parameter in self.parameters():
                nn.init.uniform_(parameter, -0.1, 0.1)

    @property
    def device(self) -> torch.device:
        return self.decoder.bias.device

    def enter(self, stage: str) -> None:
        """Switch on the parts that one of `NeuralSettings.stages` has."""
        self.decoder.dynamic_on = self.settings.dynamic and stage != "ncp"
        self.reconstruct_on = stage == "+rec"

    def encode(self, table: Table[Tensor]) -> Encoded:
        encoded = self.encoder(table)
        return self.operations(table, encoded) if self.operations else encoded

    def begin(self, encoded: Encoded, plan: Plan[Tensor]) -> tuple[Memory, Recurrent]:
        """Eq. 6: what the decoder reads, and its first state. Without a planner, `plan` is not looked at."""
        records, present, last = encoded.cells, encoded.present, [encoded.summary]
        if self.planner:
            present, last = plan.cells >= 0, []
            records = items = self.planner.inputs(encoded, plan)
            for layer in self.plan_encoder:
                records, state = layer(records, present.sum(1))
                last.append(state)
            if self.decoder.fast:
                records = records + items
        start = torch.stack(last, 1).expand(-1, LAYERS, -1)[:, None]
        return self.decoder.memory(records, present, encoded), Recurrent(start, start, torch.zeros_like(start[:, :, 0]))

    def read(self, encoded: Encoded, plan: Plan[Tensor], text: Text[Tensor]) -> tuple[Tensor, Attended]:
        """The log probability of each action of given texts [B, T], 0 in the padding, with the decoder's states."""
        memory, start = self.begin(encoded, plan)
        attended = self.decoder(memory, Inputs(shift(text.words, END), shift(text.copies, PAD), text.cursors), start)
        sum_alike = self.settings.copy == "joint" and not self.settings.delexicalise
        log_p = losses.action_log_probabilities(self.decoder.choices(attended), text, sum_alike)
        if self.settings.delexicalise:
            copied = (text.copies >= 0).nonzero(as_tuple=True)
            forms = self.decoder.forms(attended.output[copied], memory.records[copied[0], text.copies[copied]])
            worded = forms.gather(1, text.words[copied][:, None] - self.decoder.words)[:, 0]
            log_p = log_p.index_put(copied, worded, accumulate=True)
        return log_p * (text.words >= 0), attended

    def forward(self, batch: Batch) -> Losses:
        """Eq. 21. As in NCP's training a text counts by its length, so losses that are means are multiplied by T."""
        table, plan, text, _ = batch
        settings, written = self.settings, text.words >= 0
        encoded = self.encode(table)
        log_p, attended = self.read(encoded, plan, text)
        means = losses.text_loss(log_p, written, settings.regulariser)
        if self.decoder.dynamic_on:
            dynamic = losses.dynamic_plan_loss(attended.dynamic, text.dynamic, plan.cells >= 0)
            means = means + settings.dynamic_weight * dynamic
        if self.reconstructor and self.reconstruct_on:
            rebuilt = self.reconstructor(attended.states, written, pick(table.features[..., :ELEMENTS], plan.cells))
            loss = losses.reconstruction_loss(rebuilt, plan.cells >= MARKS, settings.regulariser)
            means = means + settings.reconstruction_weight * loss
        planning = self._planning_loss(encoded, batch)
        return Losses(planning + (means * written.sum(1)).sum(), planning, -log_p.sum())

    def _planning_loss(self, encoded: Encoded, batch: Batch) -> Tensor:
        if not self.planner:
            return torch.zeros((), device=self.device)
        table, plan = batch.table, batch.outline
        pointers, alludes = self.planner(encoded, table, plan)
        loss = losses.static_plan_loss(pointers, plan.cells).sum()
        if not self.settings.follow:
            return loss
        weights = (plan.cells >= MARKS).float()
        gold = plan.alluded.clamp(min=0).float()
        return loss + nn.functional.binary_cross_entropy_with_logits(alludes, gold, weights, reduction="sum")
