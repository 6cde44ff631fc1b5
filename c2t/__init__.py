"""Learn to write text from records.

This package is the ground that every system stands on: records, tokens, readers, facts, the model folder, the
evaluator and the command line. It finds systems through entry points and imports none of them.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from c2t.errors import C2TError
    from c2t.evaluation import evaluate
    from c2t.generation import Generation
    from c2t.model import Model, load
    from c2t.readers import read
    from c2t.records import Example, Record
    from c2t.style import Style
    from c2t.training import train
    from c2t.verifier.checking import verify

__all__ = [
    "C2TError",
    "Example",
    "Generation",
    "Model",
    "Record",
    "Style",
    "evaluate",
    "load",
    "read",
    "train",
    "verify",
]

_HOMES = {
    "C2TError": "errors",
    "Example": "records",
    "Generation": "generation",
    "Model": "model",
    "Record": "records",
    "Style": "style",
    "evaluate": "evaluation",
    "load": "model",
    "read": "readers",
    "train": "training",
    "verify": "verifier.checking",
}


def __getattr__(name: str) -> Any:
    """Import on use, so that the command line starts quickly."""
    if name not in _HOMES:
        raise AttributeError(f"module 'c2t' has no attribute {name!r}")
    return getattr(import_module(f"c2t.{_HOMES[name]}"), name)
