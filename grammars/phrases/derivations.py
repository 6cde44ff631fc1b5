"""Cut training texts into steps, at the values that they state and the ends of their sentences."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from c2t.facts.forms import NEAR
from c2t.records import Example
from c2t.tokens import ends_sentence, key
from grammars.phrases.inputs import Batch, Encoder
from grammars.phrases.slots import Passage
from grammars.phrases.walk import BARRED, BOUNDARY, FIRST_SLOT, MISQUOTED, START, STOP, label_paths, new_walk


@dataclass(slots=True)
class Step:
    """Some words, and the cell or full stop that they lead to."""

    words: tuple[str, ...]
    unsupported: tuple[str, ...]  # the keys of the names and numbers among them that have no cell
    left: int
    left_bit: int  # the styles on either side, as `Slot.style` numbers them
    cell: int = STOP
    bit: int = 0
    wording: int = -1
    style: int = -1
    right: int = 0
    phrase: int = -1  # the style of its wording, if that is a phrase with its own grammar


@dataclass(slots=True)
class Derivation:
    """One training text."""

    example: int
    sentences: list[list[Step]]


def derive(
    examples: Sequence[Example], passages: Sequence[Passage], encoder: Encoder, batch: Batch
) -> list[Derivation]:
    """The steps of each passage, without the sentences that the grammar cannot derive."""
    endings = Counter(passage.tokens[-1] if ends_sentence(passage.tokens[-1]) else "" for passage in passages)
    stop = endings.most_common(1)[0][0]
    derivations = []
    for passage in passages:
        if stop and not ends_sentence(passage.tokens[-1]):
            passage = passage._replace(tokens=[*passage.tokens, stop])
        sentences = list(_sentences(examples[passage.example], passage, encoder, batch))
        derivations.append(Derivation(passage.example, sentences))
    relabel(derivations, batch)
    return derivations


def relabel(derivations: Sequence[Derivation], batch: Batch) -> None:
    """Set each step's right label, and take out the sentences that break the rules of `walk`."""
    steps = [step for derivation in derivations for sentence in derivation.sentences for step in sentence]
    starts = np.cumsum([0, *(sum(map(len, derivation.sentences)) for derivation in derivations)])
    owners = np.array([derivation.example for derivation in derivations], np.int64)
    cells, labels = np.array([step.cell for step in steps], np.int64), np.zeros(len(steps), np.int64)
    label_paths(new_walk(batch.inputs), batch.inputs, owners, starts, cells, labels)
    for step, label in zip(steps, labels.tolist(), strict=True):
        step.right = label
    for derivation in derivations:
        derivation.sentences = [sentence for sentence in derivation.sentences if sentence[0].right != BARRED]


def _sentences(example: Example, passage: Passage, encoder: Encoder, batch: Batch) -> Iterator[list[Step]]:
    tokens = passage.tokens
    first, last = batch.inputs.examples["cell"][passage.example : passage.example + 2].tolist()
    numbers = dict(zip(batch.cells[first:last], range(first, last), strict=True))
    mentions = {mention.start: mention for mention in passage.mentions if mention.cell in numbers}
    unsupported = encoder.lexicon.unsupported(example, tokens, list(mentions.values()))

    def faults(start: int, end: int) -> tuple[str, ...]:
        return tuple(key(tokens[at]) for at in unsupported if start <= at < end) if unsupported else ()

    ends = {end for _, end in encoder.lexicon.tokeniser.sentences(tokens)}
    sentence: list[Step] = []
    left, left_bit, done = START, 0, 0
    for position in sorted(ends | mentions.keys()):
        if position in ends and position >= done:
            yield [*sentence, Step(tuple(tokens[done:position]), faults(done, position), left, left_bit)]
            sentence, left, left_bit, done = [], BOUNDARY, 0, position
        if mention := mentions.get(position):
            words = tokens[done:position]
            if encoder.lexicon.tokeniser.english and words[-1:] == ["an"]:
                words[-1] = "a"
            cell = numbers[mention.cell]
            step = Step(tuple(words), faults(done, position), left, left_bit, cell)
            slot, _, _, _, _, start, end, _ = batch.inputs.cells[cell].item()
            written = tokens[position : mention.end]
            keys = list(map(key, written))
            for index in range(start, end):
                if mention.form == NEAR or list(map(key, batch.wordings[index].tokens)) == keys:
                    step.wording = MISQUOTED if mention.form == NEAR else index
                    step.style, step.bit = batch.inputs.wordings[index].item()[:2]
                    break
            else:
                step.bit = encoder.slots.slots[slot].style(mention.cell.value, written, mention.form)
            bound = encoder.slots.slots[slot].bound
            step.phrase = step.bit if step.bit < len(bound) and bound[step.bit] else -1
            sentence.append(step)
            left, left_bit, done = FIRST_SLOT + slot, step.bit, mention.end
