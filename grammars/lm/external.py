"""A user's own language model: an ARPA file, which the search can use, or a KenLM binary file, which rescores."""

import math
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np

from c2t.errors import C2TError, extra
from c2t.systems import State
from grammars.lm.model import spellings

_MAGIC = b"mmap lm "


def is_binary(path: Path) -> bool:
    """Whether a file is in KenLM's binary format."""
    try:
        with path.open("rb") as file:
            return file.read(len(_MAGIC)) == _MAGIC
    except OSError as error:
        raise C2TError(f"{path} could not be read: {error.strerror}") from None


class KenLM:
    """A model that only KenLM can query. The model folder keeps its file, so that decoding needs nothing else."""

    def __init__(self, path: Path) -> None:
        kenlm = extra("kenlm", "reading a binary language model")
        config = kenlm.Config()
        config.show_progress, config.load_method = False, kenlm.LoadMethod.READ
        try:
            self._model = kenlm.Model(str(path), config)
        except OSError:
            raise C2TError(f"{path} is not a language model that this version of KenLM can read") from None
        self._file = np.fromfile(path, np.uint8)

    def __contains__(self, word: str) -> bool:
        return word in self._model

    def score(self, tokens: Sequence[str]) -> float:
        """ln p of a whole text."""
        words = (next((s for s in spellings(token) if s in self._model), "<unk>") for token in tokens)
        return self._model.score(" ".join(words)) * math.log(10)

    def state(self) -> State:
        """The bytes of the file."""
        return State({}, {"file": self._file})

    @classmethod
    def restore(cls, state: State) -> Self:
        """The inverse of `state`."""
        with tempfile.TemporaryDirectory() as folder:
            state.arrays["file"].tofile(path := Path(folder, "lm.binary"))
            return cls(path)
