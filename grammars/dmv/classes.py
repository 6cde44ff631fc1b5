"""Word classes for a corpus without tags, by the exchange algorithm (Kneser and Ney 1993).

Words move between classes to raise the likelihood of a class bigram model:
sum N(c, d) log N(c, d) - 2 sum N(c) log N(c).
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numba import njit

_MOST_WORDS = 2000
_PASSES = 12


def induce_classes(sentences: Sequence[Sequence[str]], classes: int) -> dict[str, int]:
    """A class below `classes` for each of the commonest words. The rarer words act as one more class."""
    frequencies = Counter(word for sentence in sentences for word in sentence)
    words = [word for word, _ in frequencies.most_common(_MOST_WORDS)]
    ids = {word: i for i, word in enumerate(words)}
    rare, boundary, size = len(words), len(words) + 1, len(words) + 2
    stream = [boundary]
    for sentence in sentences:
        stream += [ids.get(word, rare) for word in sentence]
        stream.append(boundary)
    flat = np.array(stream)
    bigrams = np.bincount(flat[:-1] * size + flat[1:], minlength=size * size).reshape(size, size).astype(np.float64)
    assigned = np.concatenate([np.minimum(np.arange(len(words)), classes - 1), [classes, classes + 1]])
    members = np.eye(classes + 2)[assigned]
    between = members.T @ bigrams @ members
    for _ in range(_PASSES):
        if not _exchange(bigrams, assigned, between):
            break
    return dict(zip(words, assigned[: len(words)].tolist(), strict=True))


@njit(cache=True, nogil=True)
def _gain(count: float, added: float) -> float:
    """How much n log n rises."""
    return (count + added) * np.log(max(count + added, 1.0)) - count * np.log(max(count, 1.0)) if added else 0.0


@njit(cache=True, nogil=True)
def _shift(between: np.ndarray, c: int, after: np.ndarray, before: np.ndarray, own: float, sign: float) -> None:
    """Add a word's bigrams to those of class `c`, or take them away."""
    for d in range(len(after)):
        between[c, d] += sign * after[d]
        between[d, c] += sign * before[d]
    between[c, c] += sign * own


@njit(cache=True, nogil=True)
def _exchange(bigrams: np.ndarray, assigned: np.ndarray, between: np.ndarray) -> int:
    """Move each word to its best class, and count the moves. The last two words and classes stay as they are."""
    size, moves = len(between), 0
    for word in range(len(assigned) - 2):
        after, before, own = np.zeros(size), np.zeros(size), bigrams[word, word]
        for other in range(len(assigned)):
            if other != word:
                after[assigned[other]] += bigrams[word, other]
                before[assigned[other]] += bigrams[other, word]
        _shift(between, assigned[word], after, before, own, -1.0)
        best, best_gain = 0, -np.inf
        for c in range(size - 2):
            gain = _gain(between[c, c], after[c] + before[c] + own)
            total, frequency = before[c], own
            for d in range(size):
                total += between[c, d]
                frequency += after[d]
                if d != c:
                    gain += _gain(between[c, d], after[d]) + _gain(between[d, c], before[d])
            gain -= 2 * _gain(total, frequency)
            if gain > best_gain:
                best, best_gain = c, gain
        moves += best != assigned[word]
        assigned[word] = best
        _shift(between, best, after, before, own, 1.0)
    return moves
