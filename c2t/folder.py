"""The model folder on disk: `model.json` with the format version, and one safetensors file for each part.

A part's description is JSON in its file's header. Each file is written aside and renamed into place, so an
interrupted save leaves the earlier part whole, and two saves into one folder need no lock.
"""

import os
import re
import secrets
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from c2t import settings, systems
from c2t.errors import C2TError
from c2t.schema import Schema
from c2t.systems import State, Stored, System
from c2t.tokens import Tokeniser

FORMAT = 1
_MARKER = "model.json"
_SUFFIX = ".safetensors"
_NAME = re.compile(r"\w[\w.+-]{0,99}")
_DATA = "data.json"  # the state's JSON is kept as an array of bytes, since a header has a limit of size


class Description(msgspec.Struct):
    """What a part is, and how it was trained."""

    system: str
    settings: dict[str, Any]
    seed: int
    data_hash: str
    schema: Schema
    tokeniser: Tokeniser
    writes: bool = True  # a verifier or a planner writes no texts


class _Marker(msgspec.Struct):
    format: int


def check_name(name: str) -> None:
    """Refuse a part name that cannot be a file name."""
    if not _NAME.fullmatch(name):
        raise C2TError(f"{name!r} cannot name a system: use letters, digits and . + - _")


def check_writable(folder: Path) -> None:
    """Refuse a place where a model cannot be saved; called before training too, so that no work is lost."""
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not existing.is_dir():
        raise C2TError(f"{existing} is a file, not a folder")
    if not os.access(existing, os.W_OK):
        raise C2TError(f"{existing}: no permission to write there")
    if is_model(folder):
        part_names(folder)


def is_model(folder: Path) -> bool:
    """Whether anything has been saved in a folder."""
    return (folder / _MARKER).exists()


def part_names(folder: Path) -> list[str]:
    """The names of a folder's parts."""
    if not (folder / _MARKER).is_file():
        cause = f"it has no {_MARKER}" if folder.is_dir() else "it is a file" if folder.exists() else "it is not there"
        raise C2TError(f"{folder} is not a model folder: {cause}")
    with _reading(folder / _MARKER):
        version = msgspec.json.decode((folder / _MARKER).read_bytes(), type=_Marker).format
    if version != FORMAT:
        remedy = "upgrade c2t" if version > FORMAT else "train it again in a new folder"
        raise C2TError(f"{folder} has format {version}, and this c2t reads format {FORMAT}: {remedy}")
    # Not every such file is a part: copying from macOS leaves a "._" twin beside each.
    return sorted(path.stem for path in folder.glob(f"*{_SUFFIX}") if _NAME.fullmatch(path.stem) and path.is_file())


def write_part(folder: Path, name: str, description: Description, state: State) -> None:
    """Add a part to a folder, or replace the one of that name."""
    check_writable(folder)
    folder.mkdir(parents=True, exist_ok=True)
    arrays = {key: np.require(array, requirements="C") for key, array in state.arrays.items()}
    arrays[_DATA] = np.frombuffer(msgspec.json.encode(_sets_sorted(state.data)), dtype=np.uint8)
    header = msgspec.json.encode(_sets_sorted(description)).decode()
    metadata = {"c2t": f"{_checksum(header, arrays)} {header}"}
    write_aside(folder / _MARKER, msgspec.json.encode(_Marker(FORMAT)) + b"\n")
    write_aside(folder / f"{name}{_SUFFIX}", safetensors.numpy.save(arrays, metadata))


def read_description(folder: Path, name: str) -> Description:
    """A part's description, without its arrays."""
    path = folder / f"{name}{_SUFFIX}"
    with _reading(path), safe_open(path, "numpy") as file:
        return msgspec.json.decode(file.metadata()["c2t"].partition(" ")[2], type=Description)


def read_part(folder: Path, name: str) -> tuple[Description, State]:
    """A part, checked against its checksum."""
    path = folder / f"{name}{_SUFFIX}"
    with _reading(path), safe_open(path, "numpy") as file:
        checksum, _, header = file.metadata()["c2t"].partition(" ")
        arrays = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118
        if checksum != _checksum(header, arrays):
            raise ValueError("its checksum is wrong")
        data = msgspec.json.decode(arrays.pop(_DATA).tobytes())
        return msgspec.json.decode(header, type=Description), State(data, arrays)


def restore(description: Description, state: State) -> System:
    """The system that a part holds. Its class is an installed one, whatever the folder says."""
    cls = systems.find(description.system)
    chosen: object = settings.build(cls.Settings, description.settings)
    with _reading(f"the saved {description.system} system"):
        return cls.restore(Stored(state, chosen, description.schema, description.tokeniser))


def write_aside(path: Path, content: bytes) -> None:
    """Write a file whole or not at all."""
    aside = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    try:
        with aside.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        aside.replace(path)
    except OSError as error:
        raise C2TError(f"{path} could not be written: {error.strerror}") from None
    finally:
        aside.unlink(missing_ok=True)


def _sets_sorted(value: Any) -> Any:
    """Equal models give equal files. msgspec would sort dictionaries too, whose order has a meaning."""
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    if isinstance(value, dict):
        return {key: _sets_sorted(item) for key, item in value.items()}
    if isinstance(value, msgspec.Struct):
        return msgspec.structs.replace(value, **_sets_sorted(msgspec.structs.asdict(value)))
    return value


def _checksum(header: str, arrays: dict[str, np.ndarray]) -> str:
    total = zlib.crc32(header.encode())
    for key in sorted(arrays):
        total = zlib.crc32(f"{key}{arrays[key].dtype}{arrays[key].shape}".encode(), total)
        total = zlib.crc32(arrays[key].tobytes(), total)
    return f"{total:08x}"


@contextmanager
def _reading(what: Path | str) -> Iterator[None]:
    try:
        yield
    except (SafetensorError, msgspec.DecodeError, ValueError, LookupError, TypeError) as error:
        raise C2TError(f"{what} is damaged ({error}): train it again, or restore a copy") from None
