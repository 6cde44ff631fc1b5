"""The `hybrid` system."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, ClassVar, Self

import msgspec

from c2t.generation import Generation
from c2t.progress import log
from c2t.records import Example
from c2t.sampling import sampled
from c2t.settings import build, option
from c2t.shards import ranges
from c2t.systems import Request, State, Stored, Training
from decoders.hybrid.mixture import Mixture
from decoders.hybrid.writer import HybridWriter
from decoders.ndp.system import Ndp
from decoders.phrases.system import PhraseGenerator, PhraseSettings
from neural.settings import NeuralSettings

_BATCH = 128
_LONG = Mixture(word=1.6)  # about what a token costs the decoder, so that it does not just pick the shortest wording


@dataclass(frozen=True)
class HybridSettings:
    """Each neural part can be switched off. To set up a parent otherwise, train it into the folder first."""

    planner: bool = option(True, "Let the neural planner say what to state, and in which order.")
    rescore: bool = option(True, "Let the neural decoder choose among the grammar's texts.")


class Hybrid:
    """Every word is the grammar's, so its texts are as true as the grammar's."""

    Settings: ClassVar[type] = HybridSettings
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {}

    def __init__(self, writer: HybridWriter, is_long: bool) -> None:
        self.writer, self.is_long = writer, is_long

    @classmethod
    def train(cls, training: Training, settings: HybridSettings) -> Self:
        """Take the parents that the model folder has from the same examples, and train those that it lacks."""
        from decoders.hybrid.tuning import tune
        from decoders.phrases.tuning import writes_at_length
        from decoders.tuning import novel

        grammar = next((part for part in training.trained("hypergraph") if isinstance(part, PhraseGenerator)), None)
        neural = next((part for part in training.trained("ndp") if part.writer.network.settings.follow), None)
        for name, part in (("phrase grammar", grammar), ("neural system", neural)):
            log.info("%s the %s", "reusing" if part else "training", name)
        grammar = grammar or PhraseGenerator.train(training, PhraseSettings())
        neural = neural or Ndp.train(training, NeuralSettings())
        writer = HybridWriter(grammar.writer, neural, settings.planner, settings.rescore, Mixture())
        if writes_at_length(grammar.writer, sampled(training.examples, 50)):
            return cls(replace(writer, mixture=_LONG), True)
        return cls(replace(writer, mixture=tune(writer, novel(training.held_out()[1], training.examples))), False)

    def generate(self, examples: Sequence[Example], request: Request) -> list[list[Generation]]:
        """For each example its texts. Of a long document's n-best list, all but the first are the grammar's own."""
        write = self.writer.long_texts if self.is_long else self.writer.short_texts
        written = [
            texts for start, end in ranges(len(examples), _BATCH) for texts in write(examples[start:end], request)
        ]
        if self.is_long and request.n_best > 1:
            for texts, others in zip(written, self.writer.grammar.write(examples, request), strict=True):
                texts += [other for other in others if other.text != texts[0].text][: request.n_best - 1]
        return written

    def state(self) -> State:
        """Both parents, so that the hybrid stays as it is when one of them is trained again."""
        writer = self.writer
        grammar, neural = PhraseGenerator(writer.grammar).state(), State.of(neural=writer.neural.state())
        own = {"mixture": writer.mixture, "long": self.is_long, "width": writer.grammar.beam}
        own["neural_settings"] = asdict(writer.neural.writer.network.settings)
        return State(grammar.data | neural.data | {"hybrid": own}, grammar.arrays | neural.arrays)

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        """The inverse of `state`."""
        own, settings = stored.state.data["hybrid"], stored.settings
        grammar = PhraseGenerator.restore(stored._replace(settings=PhraseSettings(width=own["width"])))
        neural_settings = build(NeuralSettings, own["neural_settings"])
        neural = Ndp.restore(stored._replace(state=stored.state.part("neural"), settings=neural_settings))
        mixture = msgspec.convert(own["mixture"], Mixture)
        return cls(HybridWriter(grammar.writer, neural, settings.planner, settings.rescore, mixture), own["long"])
