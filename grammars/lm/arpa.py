"""Language models in the ARPA text format, whose scores are base-10 logarithms."""

import gzip
import math
import re
import zlib
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from c2t.errors import C2TError
from grammars.lm.model import MAX_ORDER, SPECIAL_WORDS, LanguageModel
from grammars.lm.tables import WORD_BITS, Ngrams, find, split_keys

_LN_10 = math.log(10)
_UNLISTED = -100.0  # for a special word that the file lacks, as in KenLM
_DECLARATION = re.compile(rb"ngram\s+(\d{1,9})\s*=\s*(\d{1,18})")


@dataclass
class _Section:
    """The n-grams of one order, in the file's order."""

    order: int
    words: array = field(default_factory=lambda: array("q"))
    scores: array = field(default_factory=lambda: array("d"))  # log p and back-off, by turns
    lines: array = field(default_factory=lambda: array("q"))


class _Malformed(Exception):
    """Its arguments are a line number and a cause."""


def read_arpa(path: Path) -> LanguageModel:
    """The model in an ARPA file, which is gzipped if its name ends in `.gz`."""
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            words, sections = _parse(file)
        return LanguageModel(words, _assemble(len(words), sections))
    except _Malformed as error:
        raise C2TError(f"{path}:{error.args[0]}: {error.args[1]}") from None
    except (OSError, EOFError, zlib.error) as error:
        raise C2TError(f"{path} could not be read: {getattr(error, 'strerror', None) or error}") from None


def write_arpa(model: LanguageModel, path: Path) -> None:
    """Write a model as an ARPA file."""
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in _lines(model))


def _lines(model: LanguageModel) -> Iterator[str]:
    levels = model.ngrams.levels()
    yield "\\data\\"
    yield from (f"ngram {order}={end - start}" for order, (start, end) in enumerate(levels, 1))
    contexts, words = (part.tolist() for part in split_keys(model.ngrams.keys))
    log_p, backoff = (model.ngrams.log_p / _LN_10).tolist(), (model.ngrams.backoff / _LN_10).tolist()
    names = [""]
    for order, (start, end) in enumerate(levels, 1):
        yield f"\n\\{order}-grams:"
        for i in range(start, end):
            names.append(f"{names[contexts[i]]} {model.words[words[i]]}")
            yield f"{log_p[i]:.7g}\t{names[i][1:]}" + (f"\t{backoff[i]:.7g}" if backoff[i] else "")
    yield "\n\\end\\"


def _parse(file: Iterable[bytes]) -> tuple[list[str], list[_Section]]:
    lines = ((number, line.strip()) for number, line in enumerate(file, 1) if not line.isspace())
    number = next((number for number, line in lines if line == b"\\data\\"), 0)
    if not number:
        raise _Malformed(1, "this is not an ARPA file: it has no \\data\\ line")
    index = {word.encode(): i for i, word in enumerate(SPECIAL_WORDS)}
    declared: dict[int, int] = {}
    sections: list[_Section] = []
    for number, line in lines:
        if line == b"\\end\\":
            _check_sizes(number, declared, sections)
            return [word.decode(errors="replace") for word in index], sections
        if line == b"\\%d-grams:" % (len(sections) + 1):
            if len(sections) == MAX_ORDER:
                raise _Malformed(number, f"the highest order that can be used is {MAX_ORDER}")
            sections.append(_Section(len(sections) + 1))
        elif sections:
            _add(sections[-1], index, number, line.split())
        elif match := _DECLARATION.fullmatch(line):
            declared[int(match[1])] = int(match[2])
        else:
            raise _Malformed(number, "expected `ngram N=COUNT` or `\\1-grams:`")
    raise _Malformed(number, "the file ends before its \\end\\ line")


def _add(section: _Section, index: dict[bytes, int], number: int, parts: list[bytes]) -> None:
    order = section.order
    try:
        log_p, backoff = float(parts[0]), float(parts[-1]) if len(parts) == order + 2 else 0.0
    except ValueError:
        log_p = backoff = math.nan
    if not (order < len(parts) <= order + 2 and log_p <= 0 and backoff < -_UNLISTED):
        raise _Malformed(number, f"expected a log probability, {order} word(s) and perhaps a back-off weight")
    if order == 1:
        index.setdefault(parts[1], len(index))
    try:
        section.words.extend([index[word] for word in parts[1 : order + 1]])
    except KeyError as error:
        raise _Malformed(number, f"{error.args[0].decode(errors='replace')!r} is not among the unigrams") from None
    section.scores.extend((max(log_p, _UNLISTED), max(backoff, _UNLISTED)))
    section.lines.append(number)


def _check_sizes(number: int, declared: dict[int, int], sections: list[_Section]) -> None:
    listed = {section.order: len(section.lines) for section in sections}
    if not listed.get(1):
        raise _Malformed(number, "the file lists no unigrams")
    for order in sorted(declared.keys() | listed.keys()):
        if declared.get(order, 0) != listed.get(order, 0):
            counts = f"declares {declared.get(order, 0)} {order}-grams, but the file lists {listed.get(order, 0)}"
            raise _Malformed(number, f"the header {counts}")


def _assemble(vocabulary_size: int, sections: list[_Section]) -> Ngrams:
    keys = np.arange(-1, vocabulary_size)
    scores = np.tile([_UNLISTED, 0.0], (len(keys), 1))
    for section in sections:
        words = np.array(section.words).reshape(-1, section.order)
        level = words[:, 0]
        for column in words.T[1:]:
            level = (find(keys, level) << WORD_BITS) + column
            _refuse(section, np.flatnonzero(level < 0), "the n-gram's context is not listed")
        order = np.argsort(level, kind="stable")
        _refuse(section, order[1:][np.diff(level[order]) == 0], "the n-gram is listed twice")
        listed = np.array(section.scores).reshape(-1, 2)
        if section.order == 1:
            scores[level + 1] = listed
        else:
            keys, scores = np.concatenate([keys, level[order]]), np.concatenate([scores, listed[order]])
    log_p, backoff = np.ascontiguousarray(scores.T * _LN_10, np.float32)
    backoff[len(keys) - len(sections[-1].lines) if len(sections) > 1 else 0 :] = 0
    return Ngrams(keys, log_p, backoff)


def _refuse(section: _Section, faulty: np.ndarray, cause: str) -> None:
    if len(faulty):
        raise _Malformed(section.lines[faulty[0]], cause)
