"""The text decoder (section 3.2): a two-layer LSTM with attention over the plan, and a copy mechanism."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid

from neural.dynamic import DynamicPlanner, log_tau
from neural.encoder import Encoded
from neural.layers import Dropout, hide, pick
from neural.settings import NeuralSettings

LAYERS = 2


class Memory(NamedTuple):
    """What the decoder reads: the encoded plan, or without a planner the table."""

    records: Tensor  # [B, K, D] h^s
    hidden: Tensor  # [B, 1, K] from `layers.hide`
    read: Tensor  # [B, K, D] what a position adds to the input once it is copied
    ahead: Tensor  # [B, K, D] what it adds while the cursor is on it
    aside: Tensor  # [B, M, D]
    aside_hidden: Tensor  # [B, 1, M]


class Inputs(NamedTuple):
    """What the decoder knows of the step before; each is [B, T]."""

    words: Tensor
    copies: Tensor
    cursors: Tensor


class Recurrent(NamedTuple):
    """The state of W hypotheses for each example."""

    h: Tensor  # [B, W, LAYERS, D]
    c: Tensor  # [B, W, LAYERS, D]
    fed: Tensor  # [B, W, D] the last attentional state


class Attended(NamedTuple):
    """The decoder's view at T steps of one text, or at one step of T hypotheses."""

    states: Tensor  # [B, T, D] the top layer's h
    output: Tensor  # [B, T, D] h^att
    scores: Tensor  # [B, T, K] the logits of beta
    dynamic: Tensor  # [B, T, K] the logits of Eq. 7; K is 0 without dynamic planning


class Choices(NamedTuple):
    """Log probabilities of every action, which together sum to one. A followed plan has one copy: the next due."""

    words: Tensor  # [B, T, V] to which `word_share` must be added
    word_share: Tensor  # [B, T, 1]
    copies: Tensor  # [B, T, K], or [B, T, 1]


class TextDecoder(nn.Module):
    """The fast form has no input feeding, so that a whole text goes through the LSTM in one call."""

    def __init__(self, words: int, forms: int, settings: NeuralSettings) -> None:
        super().__init__()
        width, fast = settings.width, settings.layers == "fast"
        self.settings, self.fast, self.words = settings, fast, words
        self.dynamic_on = settings.dynamic  # off in the first stage of a warm start
        self.embedding = nn.Embedding(words + forms, width, _weight=torch.randn(words + forms, width) * 0.1)
        between = 0.0 if fast else settings.dropout
        self.lstm = nn.LSTM(width if fast else 2 * width, width, LAYERS, batch_first=True, dropout=between)
        self.read = nn.Linear(width, width) if settings.delexicalise else None
        self.ahead = nn.Linear(width, width) if settings.follow else None
        self.planner = DynamicPlanner(width, interact=fast) if settings.dynamic else None
        self.query = nn.Linear(width, width, bias=False)
        self.aside = nn.Linear(width, width + 1) if fast or settings.operations else None
        self.combine = nn.Linear(2 * width, width, bias=False)
        self.vocabulary = None if fast else nn.Linear(width, words, bias=False)  # the fast form reuses the embeddings
        self.bias = nn.Parameter(torch.zeros(words))
        self.norm = nn.LayerNorm(width) if fast else nn.Identity()
        self.finish = nn.Sequential(nn.GELU(), nn.Linear(width, width)) if fast else nn.Tanh()
        self.gate = nn.Linear(width, 1)
        self.form = nn.Linear(2 * width, forms)
        self.dropout = Dropout(settings.dropout, shared=fast)

    def memory(self, records: Tensor, present: Tensor, encoded: Encoded) -> Memory:
        """Work out once what every step reads."""
        read = self.read(records) if self.read else records
        ahead = self.ahead(records) if self.ahead else records
        return Memory(records, hide(present), read, ahead, encoded.aside, hide(encoded.aside_present))

    def forward(self, memory: Memory, inputs: Inputs, start: Recurrent) -> Attended:
        """Along whole texts."""
        if self.fast:
            embedded = self._embed(memory, inputs)
            states = self.norm(self.lstm(embedded, (_by_layer(start.h), _by_layer(start.c)))[0] * 2 + embedded)
            return self._attend(memory, states, states, inputs.cursors)
        steps, state = [], start
        for t in range(inputs.words.shape[1]):
            if t and self.settings.truncation and t % self.settings.truncation == 0:
                state = Recurrent(*(part.detach() for part in state))
            attended, state = self.step(memory, Inputs(*(part[:, t : t + 1] for part in inputs)), state)
            steps.append(attended)
        return Attended(*(torch.cat(parts, 1) for parts in zip(*steps, strict=True)))

    def step(self, memory: Memory, inputs: Inputs, state: Recurrent) -> tuple[Attended, Recurrent]:
        """Eq. 12, for one step of W hypotheses: the inputs are [B, W]."""
        embedded = self._embed(memory, inputs)
        if not self.fast:
            embedded = torch.cat([embedded, state.fed], 2)
        h, c = lstm_step(self.lstm, embedded, state.h, state.c)
        states = self.norm(h[:, :, -1] * 2 + embedded) if self.fast else h[:, :, -1]
        guide = states if self.fast else state.c[:, :, -1]  # the paper's D_i is the memory cell of the step before
        attended = self._attend(memory, states, guide, inputs.cursors)
        return attended, Recurrent(h, c, attended.output)

    def choices(self, attended: Attended) -> Choices:
        """Eq. 13 to 15, before actions that write the same word are summed; or joint copy's single softmax."""
        weight = self.vocabulary.weight if self.vocabulary else self.embedding.weight[: self.words]
        logits = nn.functional.linear(attended.output, weight, self.bias).float()
        gate = self.gate(attended.output).float()
        scores = gate if self.settings.follow else attended.scores
        if self.settings.copy == "joint":
            gate = scores.logsumexp(2, keepdim=True) - logits.logsumexp(2, keepdim=True)
        return Choices(logits.log_softmax(2), logsigmoid(-gate), logsigmoid(gate) + scores.log_softmax(2))

    def forms(self, output: Tensor, records: Tensor) -> Tensor:
        """Log probabilities [..., forms] of the ways to word copied records [..., D], given h^att [..., D]."""
        return self.form(torch.cat([output, records], -1)).float().log_softmax(-1)

    def _embed(self, memory: Memory, inputs: Inputs) -> Tensor:
        embedded = self.embedding(inputs.words.clamp(min=0))
        if self.fast:
            embedded = embedded * 4  # as output weights they must be small, and as inputs they would be drowned
        if self.read:
            embedded = embedded + pick(memory.read, inputs.copies) * (inputs.copies >= 0)[..., None]
        if self.ahead:
            embedded = embedded + pick(memory.ahead, inputs.cursors)
        return self.dropout(embedded)

    def _attend(self, memory: Memory, states: Tensor, guide: Tensor, cursors: Tensor) -> Attended:
        scores = (self.query(states) @ memory.records.mT).float() * (states.shape[2] ** -0.5 if self.fast else 1)
        dynamic, tau = scores[..., :0], None
        if self.planner and self.dynamic_on:
            dynamic = self.planner(guide, memory.records, cursors)
            if self.fast:  # tau as a prior on attention, which unlike Eq. 9 does not shrink the context
                scores = scores + logsigmoid(dynamic)
            else:  # Eq. 9: h^d = tau h^s, in both the scores and the context
                tau = log_tau(dynamic, memory.hidden).exp()
                scores = scores * tau
        scores = scores + memory.hidden
        beta = scores.softmax(2)
        context = (beta if tau is None else beta * tau) @ memory.records
        if self.aside:
            query, share = self.aside(states).tensor_split([states.shape[2]], 2)
            other = (
                torch.baddbmm(memory.aside_hidden, query, memory.aside.mT, alpha=query.shape[2] ** -0.5).softmax(2)
                @ memory.aside
            )
            context = context + share.sigmoid() * (other - context)
        output = self.finish(self.combine(torch.cat([states, context], 2)))
        output = output + states if self.fast else output
        return Attended(states, self.dropout(output), scores, dynamic)


def lstm_step(lstm: nn.LSTM, inputs: Tensor, h: Tensor, c: Tensor) -> tuple[Tensor, Tensor]:
    """One step for inputs [B, W, D] and states [B, W, layers, D]."""
    shape = inputs.shape[:2]
    _, (h, c) = lstm(inputs.flatten(0, 1)[:, None], (_by_layer(h), _by_layer(c)))
    return h.transpose(0, 1).unflatten(0, shape), c.transpose(0, 1).unflatten(0, shape)


def _by_layer(state: Tensor) -> Tensor:
    return state.flatten(0, 1).transpose(0, 1).contiguous()
