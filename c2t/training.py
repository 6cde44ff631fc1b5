"""Train one system on examples."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec

from c2t import folder, systems
from c2t.errors import C2TError
from c2t.model import Model, Part, load
from c2t.progress import log
from c2t.records import Example
from c2t.schema import Schema, check_example
from c2t.settings import build
from c2t.tokens import Tokeniser

_SEEDS = 1 << 32


def train(
    examples: Iterable[Example],
    system: str = "hypergraph",
    *,
    name: str | None = None,
    dev: Iterable[Example] = (),
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    max_minutes: float | None = None,
    checkpoints: str | PathLike[str] | None = None,
    parts: Model | str | PathLike[str] | None = None,
) -> Model:
    """A model that holds one newly trained system, called `name` or else as the system is.

    `settings` override the preset, which overrides the system's defaults. A system that is made of others takes them
    from `parts`, a model or its folder, if they were trained on the same examples.
    """
    name = name or system
    folder.check_name(name)
    if not 0 <= seed < _SEEDS:
        raise C2TError(f"the seed must be from 0 to {_SEEDS - 1}, not {seed}")
    if max_minutes is not None and not max_minutes >= 0:
        raise C2TError(f"the minutes must be 0 or more, not {max_minutes}")
    cls = systems.find(system)
    presets = {"default": {}, **cls.presets}
    if (preset or "default") not in presets:
        raise C2TError(f"the system {system!r} has no preset {preset!r}; it has {', '.join(presets)}")
    chosen: Any = build(cls.Settings, {**presets[preset or "default"], **(settings or {})})
    usable = with_texts(list(examples))
    if not usable:
        raise C2TError("there is nothing to learn from: no example has a text; in a table, --text-column names them")
    schema = Schema.infer(usable)
    if (unified := schema.unified(usable)) is not usable:
        usable, schema = unified, Schema.infer(unified)
    tokeniser = Tokeniser.learn([text for example in usable for text in example.text])
    warned: set[str] = set()
    held = [schema.conform(example, warned) for example in with_texts(list(dev))]
    scratch = Path(checkpoints) if checkpoints else None
    digest = data_hash(usable)

    def trained_before(kind: str) -> Iterator[systems.System]:
        model = parts if isinstance(parts, Model) else load(parts) if parts else Model({})
        for other, description in model.descriptions.items():
            if (description.system, description.data_hash) == (kind, digest):
                yield model.part(other).system

    training = systems.Training(usable, held, schema, tokeniser, seed, max_minutes, scratch, trained_before)
    trained = cls.train(training, chosen)
    writes = isinstance(trained, systems.Generator)
    description = folder.Description(system, asdict(chosen), seed, digest, schema, tokeniser, writes)
    return Model({name: Part(description, trained)})


def data_hash(examples: Sequence[Example]) -> str:
    """A digest of the records and texts, whichever file they came from."""
    digest = hashlib.sha256()
    for example in examples:
        digest.update(msgspec.json.encode((example.records, example.text)))
    return digest.hexdigest()


def with_texts(examples: list[Example]) -> list[Example]:
    """The examples that can be learnt from, without their blank references."""
    usable, skipped = [], []
    for example in examples:
        texts = [text for text in example.text if text.strip()]
        if texts:
            check_example(example)
            usable.append(example if texts == example.text else msgspec.structs.replace(example, text=texts))
        else:
            skipped.append(example)
    if usable and skipped:
        log.warning("%d examples have no text and are not learnt from; the first is %s", len(skipped), skipped[0].where)
    return usable
