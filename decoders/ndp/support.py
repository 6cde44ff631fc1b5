"""Leave out of a training text what its records do not support, so that the decoder never learns to say it."""

from collections import Counter
from collections.abc import Iterable, Sequence

from c2t.tokens import GLUE, ends_sentence
from decoders.ndp.gold import Linked

Endings = dict[tuple[str, ...], str]
"""Words that often end a sentence, with the stop that follows them."""

_CONTEXT = 3
_ENDS, _LEAST = 0.25, 4  # words are an ending if a stop follows them this share of the time, and this often


def learn_endings(texts: Iterable[Sequence[str]]) -> Endings:
    seen: Counter[tuple[str, ...]] = Counter()
    stopped: Counter[tuple[tuple[str, ...], str]] = Counter()
    for tokens in texts:
        shapes = list(map(_shape, tokens))
        contexts = list(zip(*(shapes[i:] for i in range(_CONTEXT)), strict=False))
        seen.update(contexts)
        stopped.update(pair for pair in zip(contexts, tokens[_CONTEXT:], strict=False) if ends_sentence(pair[1]))
    return {context: stop for (context, stop), count in stopped.items() if count >= max(_LEAST, _ENDS * seen[context])}


def supported(text: Linked, unsupported: Sequence[int], endings: Endings) -> Linked:
    """A sentence with an unsupported token goes, unless half or more of it can end before that token.

    So "The Heat beat the Magic 98 - 90 on Friday at the Amway Center ." is learnt without its last four words.
    """
    tokens, sentences, cuts = list(text.tokens), [], set()
    inside = {at for link in text.links for at in range(link.start + 1, link.end)}
    for start, end in text.sentences:
        first = next((at for at in unsupported if start <= at < end), None)
        if first is None:
            sentences.append((start, end))
            continue
        for cut in range(first, max((start + end) // 2, start + 2 * _CONTEXT) - 1, -1):
            if cut not in inside and (stop := endings.get(tuple(map(_shape, tokens[cut - _CONTEXT : cut])))):
                tokens[cut] = stop
                sentences.append((start, cut + 1))
                cuts.add(cut)
                break
    return Linked(tokens, [link for link in text.links if link.start not in cuts], sentences)


def _shape(token: str) -> str:
    first = token.lstrip(GLUE)[:1]
    return "0" if first.isdigit() else "A" if first.isupper() else token
