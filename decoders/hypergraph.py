"""The `hypergraph` system: a grammar of phrases by default, and the published grammar of words as a preset."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Literal

from c2t.errors import C2TError
from c2t.settings import option
from c2t.systems import Stored, System, Training
from decoders.phrases.system import PhraseGenerator, PhraseSettings
from decoders.published.settings import PublishedSettings


@dataclass(frozen=True)
class HypergraphSettings(PublishedSettings, PhraseSettings):
    """Which grammar to use, and the settings of both."""

    rules: Literal["phrases", "words"] = option(
        "phrases", "Rules are phrases with slots for values, or single words drawn from fields, as published."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        own = {field.name for field in fields(PhraseSettings if self.rules == "phrases" else PublishedSettings)}
        for field in fields(self):
            if field.name not in (*own, "rules") and getattr(self, field.name) != field.default:
                other = "--preset paper" if self.rules == "phrases" else "the default, without --preset paper"
                raise C2TError(
                    f"the setting {field.name!r} has no effect on a grammar of {self.rules}; it needs {other}"
                )


class HypergraphSystem:
    """Trains and restores whichever generator the settings name."""

    Settings: ClassVar[type] = HypergraphSettings
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {"paper": {"rules": "words"}}

    @staticmethod
    def train(training: Training, settings: HypergraphSettings) -> System:
        return _generator(settings).train(training, settings)

    @staticmethod
    def restore(stored: Stored) -> System:
        return _generator(stored.settings).restore(stored)


def _generator(settings: HypergraphSettings) -> type[System]:
    if settings.rules == "phrases":
        return PhraseGenerator
    from decoders.published.system import PublishedGenerator

    return PublishedGenerator
