"""A language model: its words and its n-grams."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, count
from typing import Self

import numpy as np

from c2t.errors import C2TError
from c2t.systems import State
from c2t.tokens import GLUE, key
from grammars.lm.kneser_ney import estimate
from grammars.lm.tables import BEGIN, EMPTY, END, UNKNOWN, Ngrams, compile_tables, score_words

SPECIAL_WORDS = ("<unk>", "<s>", "</s>")
MAX_ORDER = 6


class LanguageModel:
    """An n-gram model with back-off. Kernels query `tables` with `grammars.lm.tables.advance`."""

    def __init__(self, words: Sequence[str], ngrams: Ngrams) -> None:
        self.words = list(words)
        self.ngrams = ngrams
        self.tables = compile_tables(ngrams)
        self.index = {word: i for i, word in enumerate(words) if i not in (BEGIN, END)}

    @classmethod
    def train(cls, sentences: Iterable[Iterable[str]], order: int = 3) -> Self:
        """The Kneser-Ney model of some token sequences."""
        if not 1 <= order <= MAX_ORDER:
            raise C2TError(f"the order of a language model must be from 1 to {MAX_ORDER}, not {order}")
        # The boundaries are not strings here, so that a text which holds "<s>" cannot forge one.
        index: dict[object, int] = defaultdict(count(len(SPECIAL_WORDS)).__next__)
        index.update({BEGIN: BEGIN, END: END} | dict.fromkeys(SPECIAL_WORDS, UNKNOWN))
        tokens = chain.from_iterable((BEGIN, *sentence, END) for sentence in sentences)
        ids = np.fromiter(map(index.__getitem__, tokens), np.int32)
        if not len(ids):
            raise C2TError("a language model needs at least one text")
        words = [*SPECIAL_WORDS, *(str(word) for word, i in index.items() if i > END)]
        return cls(words, estimate(ids, len(words), order))

    def ids(self, tokens: Iterable[str]) -> np.ndarray:
        """The ids of tokens, exactly as they are spelt; `UNKNOWN` for those that the model lacks."""
        return np.array([self.index.get(token, UNKNOWN) for token in tokens], np.int32)

    def nearest_id(self, token: str) -> int:
        """The id of a token, in the nearest of its `spellings` that the model has."""
        return next((self.index[spelling] for spelling in spellings(token) if spelling in self.index), UNKNOWN)

    def log_probabilities(self, tokens: Iterable[str], whole: bool = True) -> np.ndarray:
        """ln p of each token. A whole text follows `<s>`, and has one more entry for `</s>`."""
        words = np.append(self.ids(tokens), np.int32(END)) if whole else self.ids(tokens)
        log_p = np.empty(len(words))
        score_words(self.tables, self.tables.start if whole else EMPTY, words, log_p)
        return log_p

    def score(self, tokens: Iterable[str], whole: bool = True) -> float:
        """ln p of a token sequence."""
        return float(self.log_probabilities(tokens, whole).sum())

    def state(self) -> State:
        return State({"words": self.words}, self.ngrams._asdict())

    @classmethod
    def restore(cls, state: State) -> Self:
        return cls(state.data["words"], Ngrams(**state.arrays))


def spellings(token: str) -> tuple[str, ...]:
    """A token, and then without its case or glue, which a user's own model will lack."""
    return token, token.lower(), token.strip(GLUE), key(token)
