"""The decoder's words, and the forms in which it copies values."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from decoders.ndp.gold import MARK_WORDS, Script
from neural.batches import PAD, UNKNOWN, Text

_OTHER_FORM = " "
_FORM_COUNT = 4
_MOST_FORMS = 1000
_MOST_WORDS = 50_000


class Vocabulary:
    """Forms are numbered after the words. The first form stands for all the rare ones."""

    def __init__(self, words: Sequence[str], forms: Sequence[str]) -> None:
        self.words, self.forms = list(words), list(forms)
        self.ids = {name: index for index, name in enumerate([*words, *forms])}

    @classmethod
    def learn(cls, scripts: Iterable[Script], min_count: int) -> "Vocabulary":
        counts = Counter(word for script in scripts for word in script.words).most_common()
        words = [word for word, count in counts if count >= min_count and " " not in word]
        forms = [word for word, count in counts if count >= _FORM_COUNT and word.startswith(" ")]
        return cls(MARK_WORDS + words[:_MOST_WORDS], [_OTHER_FORM, *forms[:_MOST_FORMS]])

    def id(self, word: str) -> int:
        return self.ids.get(word, len(self.words) if word.startswith(" ") else UNKNOWN)

    def text(self, script: Script) -> Text[np.ndarray]:
        words = np.array([self.id(word) for word in script.words], np.int32)
        spelled = np.array([self.ids.get(word, PAD) for word in script.spelled], np.int32)
        return Text(words, script.copies, script.dynamic, script.cursors, spelled)
