"""Settings are frozen dataclasses with a line of help for each field; this builds them from users' words."""

import dataclasses
import math
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from c2t.errors import C2TError, suggestion

T = TypeVar("T")


def option(default: T, help: str) -> T:
    """A field of a settings class."""
    return dataclasses.field(default=default, metadata={"help": help})


def build(cls: type[T], values: Mapping[str, Any]) -> T:
    """Settings from names and values, which may be the text of a command line ("3", "true")."""
    known = [field.name for field in dataclasses.fields(cls)]  # type: ignore[arg-type]
    for name in values:
        if name not in known:
            listing = ", ".join(known) or "none"
            raise C2TError(f"unknown setting {name!r}{suggestion(name, known)}; this system's settings: {listing}")
    try:
        built = msgspec.convert(dict(values), cls, strict=False)
    except msgspec.ValidationError as error:
        raise C2TError(f"bad setting: {str(error).replace('`$.', '`')}") from None
    for name in values:
        if isinstance(value := getattr(built, name), float) and not math.isfinite(value):  # JSON could not keep it
            raise C2TError(f"bad setting: `{name}` must be a finite number")
    return built


def read_toml(path: Path) -> dict[str, Any]:
    """The table in a TOML file."""
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise C2TError(f"{path}: {error}") from None


def assignments(pairs: Iterable[str]) -> dict[str, str]:
    """The `key=value` words of `--set`."""
    values = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise C2TError(f"--set takes key=value, not {pair!r}")
        values[name.strip().replace("-", "_")] = value
    return values
