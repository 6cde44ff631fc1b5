"""The second stage: beam search for the words of a text. An action is a word, or after the words a copy."""

from collections.abc import Sequence
from typing import Generic, NamedTuple

import torch
from torch import Tensor

from c2t.tokens import GLUE, ends_sentence, key
from decoders.ndp.beam import AVOID, NEVER, Found, beam_search
from neural.batches import BREAK, END, MARKS, PAD, UNKNOWN, A
from neural.decoder import Choices, Inputs, Memory, Recurrent, TextDecoder
from neural.layers import pick

WORD, COPY, CURSOR, OPTION, SYMBOL = range(5)
"""The columns of the trail. A symbol is a word, or the cell that a copy states."""

_TEXT_GRAM, _GAP_GRAM = 6, 3  # runs of this many symbols are not repeated in a text, or between two copies
_LEAST_FORM = -4.0  # the model may expect a wording that the value does not have


class Copyable(NamedTuple, Generic[A]):
    """What each of K positions can write, in O ways; with tensors, for a batch."""

    cells: A  # [K] its position in the table
    options: A  # [K, O] the id that the decoder reads next, or PAD
    sizes: A  # [K, O] characters
    following: A  # [K + 1] with a followed plan, the first position from this one on that must be written
    reserve: A  # [K + 1] the fewest characters that the positions from this one on still need
    once: A  # [K] it is not copied twice
    required: A  # [K]


class Given(NamedTuple):
    memory: Memory
    copyable: Copyable[Tensor]
    least: Tensor  # [B] steps
    most: Tensor  # [B]


class Manner(NamedTuple):
    """How every text of a search is to be written."""

    bonus: float  # for each word
    gap: int
    closed: bool  # it ends with a stop
    banned: list[tuple[str, ...]]
    characters: int | None


class _State(NamedTuple):
    recurrent: Recurrent
    inputs: Inputs  # [B, W]
    used: Tensor  # [B, W, K]
    idle: Tensor  # [B, W] words since the last copy or break
    stopped: Tensor  # [B, W] this sentence has its full stop
    characters: Tensor  # [B, W]
    pointed: Tensor  # [B, W, K] the copies' log probabilities, less those of the same words from the vocabulary


class TextSearch:
    def __init__(self, decoder: TextDecoder, words: list[str], manner: Manner) -> None:
        self.decoder, self.settings, self.manner, self.count = decoder, decoder.settings, manner, len(words)
        self.stops = torch.tensor([ends_sentence(word) for word in words])
        self.sizes = torch.tensor([0] * (UNKNOWN + 1) + [characters([word]) for word in words[UNKNOWN + 1 :]])
        self.bias = torch.tensor([0.0] * MARKS + [NEVER] + [manner.bonus] * (len(words) - UNKNOWN - 1))
        keys = [key(word) for word in words] if manner.banned else []
        self.banned = [torch.tensor([[word == part for word in keys] + [False] for part in p]) for p in manner.banned]

    def run(self, given: Given, start: Recurrent, margin: float) -> list[list[Found]]:
        zero = torch.zeros(len(start.h), 1, dtype=torch.long)
        inputs = Inputs(zero + END, zero + PAD, given.copyable.following[:, :1])
        none = torch.zeros_like(given.copyable.once)[:, None]
        state = _State(start, inputs, none, zero, zero.bool(), zero, none.float())
        trail = torch.zeros(len(zero), 1, 0, SYMBOL + 1, dtype=torch.int32)
        return beam_search(self, given, state, trail, self.settings.beam, margin)

    def expand(self, given: Given, state: _State, trail: Tensor) -> tuple[Tensor, _State]:
        attended, recurrent = self.decoder.step(given.memory, state.inputs, state.recurrent)
        choices = self.decoder.choices(attended)
        words, copies = choices.words + choices.word_share, choices.copies
        if not self.settings.delexicalise:
            words, copies, pointed = _sum_alike(choices, given.copyable)
            state = state._replace(pointed=pointed)
        words += self.bias
        if self.settings.delexicalise:
            self._block_repeats(words, trail[..., SYMBOL], state.idle)
        self._obey_style(given, state, words, trail[..., SYMBOL])
        if self.settings.follow:
            copies = self._follow(given, state, words, copies)
        else:
            copies = self._roam(given, state, words, copies, trail.shape[2])
        return torch.cat([words, copies], 2), state._replace(recurrent=recurrent)

    def advance(self, given: Given, state: _State, actions: Tensor) -> tuple[Tensor, _State, Tensor]:
        copyable, cursors, follow = given.copyable, state.inputs.cursors, self.settings.follow
        copied = actions >= self.count
        positions = cursors if follow else (actions - self.count).clamp(min=0)
        if not self.settings.delexicalise:
            gain, alike = state.pointed.masked_fill(copyable.options[:, None, :, 0] != actions[..., None], NEVER).max(2)
            positions, copied = torch.where(copied, positions, alike), copied | (gain > 0)
        options = pick(copyable.options, positions)
        extra, option = torch.zeros(actions.shape), torch.zeros_like(actions)
        if self.settings.delexicalise:
            forms = self.decoder.forms(state.recurrent.fed, pick(given.memory.records, positions))
            scores = forms.gather(2, (options - self.count).clamp(min=0)).masked_fill(options < 0, NEVER)
            extra, option = scores.max(2)
            extra = extra.clamp(min=_LEAST_FORM) * copied
        written = actions.clamp(max=self.count - 1)
        words = torch.where(copied, options.gather(2, option[..., None])[..., 0], actions)
        moves = copied | (actions == BREAK)
        following = pick(copyable.following, positions + 1)
        size = pick(copyable.sizes, positions).gather(2, option[..., None])[..., 0]
        inputs = Inputs(words, torch.where(copied, positions, PAD), torch.where(moves, following, cursors))
        new = state._replace(
            inputs=inputs,
            used=state.used | (torch.arange(state.used.shape[2]) == inputs.copies[..., None]),
            idle=(state.idle + 1) * ~moves,
            stopped=(state.stopped | self.stops[written]) & ~moves,
            characters=state.characters + torch.where(copied, size, self.sizes[written]),
        )
        symbols = torch.where(copied, self.count + pick(copyable.cells, positions), actions)
        return extra, new, torch.stack([words, inputs.copies, cursors, option, symbols], 2)

    def _follow(self, given: Given, state: _State, words: Tensor, copies: Tensor) -> Tensor:
        """Only the item that is due can be written, and a sentence ends where the plan says."""
        due = pick(given.copyable.cells, state.inputs.cursors)
        words[..., self.stops] += NEVER * ((due >= MARKS) | state.stopped)[..., None]
        words[..., MARKS:] += NEVER * (state.idle > self.manner.gap)[..., None]
        words[..., BREAK] += NEVER * (due != BREAK) + AVOID * ~state.stopped
        words[..., END] += NEVER * (due != END) + AVOID * (
            ~state.stopped if self.manner.closed else state.characters == 0
        )
        return copies + NEVER * (due < MARKS)[..., None]

    def _roam(self, given: Given, state: _State, words: Tensor, copies: Tensor, step: int) -> Tensor:
        """Any position can be copied, and the text ends when the model says, within the bounds."""
        copyable, over = given.copyable, (step >= given.most)[:, None, None]
        missing = (copyable.required[:, None] & ~state.used).sum(2)
        words[..., MARKS:] += NEVER * over
        words[..., BREAK] = NEVER
        words[..., END] += AVOID * (missing + (step < given.least.clamp(min=1))[:, None])
        closed = (copyable.options[:, None, :, 0] < 0) | (copyable.once[:, None] & state.used) | over
        if self.manner.characters:
            closed |= state.characters[..., None] + copyable.sizes[:, None, :, 0] > self.manner.characters
        return copies.masked_fill(closed, NEVER) + self.manner.bonus

    def _block_repeats(self, words: Tensor, symbols: Tensor, idle: Tensor) -> None:
        """Discourage the word that would complete a repeat, and the word just written."""
        steps = symbols.shape[2]
        if not steps:
            return
        # At place i, `same` says that the symbols just before i equal the latest ones.
        places = torch.arange(steps)
        same, repeats = torch.ones_like(symbols, dtype=torch.bool), torch.zeros_like(symbols, dtype=torch.bool)
        for back in range(1, min(_TEXT_GRAM, steps)):
            same[..., back - 1] = False
            same[..., back:] &= symbols[..., :-back] == symbols[..., -back, None]
            if back == _GAP_GRAM - 1:
                repeats = same & (places - back >= steps - idle[..., None])
            elif back == _TEXT_GRAM - 1:
                repeats |= same
        repeats[..., -1] = True
        rows, columns, at = (repeats & (symbols > UNKNOWN) & (symbols < self.count)).nonzero(as_tuple=True)
        words[rows, columns, symbols[rows, columns, at].long()] += AVOID

    def _obey_style(self, given: Given, state: _State, words: Tensor, symbols: Tensor) -> None:
        for phrase in self.banned:
            begun = torch.full(words.shape[:2], symbols.shape[2] >= len(phrase) - 1)
            for back in range(1, min(len(phrase), symbols.shape[2] + 1)):
                begun &= phrase[-1 - back][symbols[..., -back].long().clamp(max=self.count)]
            words[..., phrase[-1, :-1]] += NEVER * begun[..., None]
        if self.manner.characters:
            room = self.manner.characters + 1 - state.characters - pick(given.copyable.reserve, state.inputs.cursors)
            words += 2 * AVOID * ((self.sizes > room[..., None]) & (self.sizes > 0) & ~self.stops)


def characters(tokens: Sequence[str]) -> int:
    """How much some tokens add to a text, with the space before them."""
    return sum(len(token) + 1 - 2 * token.count(GLUE) for token in tokens)


def _sum_alike(choices: Choices, copyable: Copyable[Tensor]) -> tuple[Tensor, Tensor, Tensor]:
    """Eq. 15: a word and the copies that spell it are one action. Also gives `_State.pointed`."""
    spelled = copyable.options[:, None, :, 0].expand_as(choices.copies)
    known, words = spelled > UNKNOWN, choices.words + choices.word_share
    summed = words.exp().scatter_add_(2, spelled.clamp(min=0), choices.copies.exp() * known)
    pointed = (choices.copies - words.gather(2, spelled.clamp(min=0))).masked_fill(~known, NEVER)
    return summed.clamp(min=1e-30).log(), choices.copies.masked_fill(known, NEVER), pointed
