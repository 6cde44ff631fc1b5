"""The one exception that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches
from importlib import import_module
from types import ModuleType


class C2TError(Exception):
    """A fault in the user's input or request. The command line prints the message and exits with status 1."""


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest known one, if any is near."""
    near = get_close_matches(name, list(known), n=1)
    return f" (did you mean {near[0]!r}?)" if near else ""


def extra(package: str, purpose: str) -> ModuleType:
    """Import a package that only one feature needs, or say how to get it."""
    try:
        return import_module(package)
    except ImportError:
        raise C2TError(f"{purpose} needs the {package} package: pip install {package}") from None
