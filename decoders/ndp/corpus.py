"""Examples as training items, with the vocabulary, the features and the habits that are learnt from them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from c2t.errors import C2TError
from c2t.facts import english
from c2t.facts.lexicon import Lexicon
from c2t.generation import TokenSpan
from c2t.progress import log, progress
from c2t.records import Example
from c2t.sampling import sampled
from c2t.systems import Training
from c2t.tokens import ends_sentence
from decoders.ndp import gold
from decoders.ndp.allusions import find_allusions
from decoders.ndp.gold import Link, Linked, Script
from decoders.ndp.support import Endings, learn_endings, supported
from decoders.ndp.tables import FIELD, FIELD_VALUE, RESERVED, Sheet, Tables
from decoders.ndp.vocabulary import Vocabulary
from neural.batches import MARKS, Item, Plan, Table
from neural.settings import NeuralSettings

_DEV_TOKENS = 30_000  # more would only slow the development scores
_ENDINGS_SAMPLE = 3000
_USUAL_WORDS = 2000
_FEATURE_COUNT = 3
_STATED_PRIOR = 5  # a value is stated as often as its field, until it has been seen about this many times
_LONG_TEXT, _LONG_PLAN = 100, 30


class Habits(Struct, frozen=True):
    """What the training texts are like. It bounds the searches."""

    words: float  # steps of a text, on average
    items: float  # items of a plan, on average
    cells: float
    characters: float  # that an item adds to a text, beside its own wording
    gap: int  # the longest run of words without a copy or a sentence break
    longest: int  # the most steps of a text
    closed: bool = False  # most texts end with a stop

    @property
    def long(self) -> bool:
        """Whether texts are documents, which a beam search would end too soon."""
        return self.words > _LONG_TEXT or self.items > _LONG_PLAN


class Corpus(NamedTuple):
    train: list[Item[np.ndarray]]
    dev: list[Item[np.ndarray]]
    vocabulary: Vocabulary
    features: list[str]
    stated: np.ndarray  # for each feature, the share of its cells that texts state
    habits: Habits


class _Read(NamedTuple):
    """One reference."""

    table: Table[np.ndarray]
    script: Script
    outline: Plan[np.ndarray]
    characters: int  # of the words outside copies
    sentences: int
    left_out: int


def prepare(training: Training, lexicon: Lexicon, settings: NeuralSettings) -> Corpus:
    """Match the texts with their records, and number everything."""
    fitted, held = training.held_out()
    sizes = np.cumsum([sum(len(text) for text in example.text) / 5 for example in held])
    held = held[: int(np.searchsorted(sizes, _DEV_TOKENS)) + 1]
    tables = Tables(training.schema, lexicon, settings)
    allusions = iter(find_allusions(training, [*fitted, *held]) if settings.align and settings.planner else ())
    sample = sampled(fitted, _ENDINGS_SAMPLE)
    endings = learn_endings(lexicon.tokeniser.split(example.text[0]) for example in sample)
    read, dev = (_read(part, tables, allusions, endings) for part in (fitted, held))
    kept = [one for one in read if one.left_out < one.sentences]
    if not kept:
        raise C2TError(
            "every training sentence holds a name or a number that its records lack, so there is nothing to learn; "
            "add those values to the records, or set delexicalise=false and follow=false"
        )
    if left_out := sum(one.left_out for one in read):
        share = 100 * left_out / sum(one.sentences for one in read)
        log.info("%d training sentences (%.1f%%) say what their records lack, and are left out", left_out, share)
    scripts = [one.script for one in kept]
    vocabulary = Vocabulary.learn(scripts, settings.min_count or _min_count(scripts))
    least = _FEATURE_COUNT if settings.layers == "fast" and len(fitted) > 10 * _FEATURE_COUNT else 1
    features = _drop_rare_features(list(tables.ids), read, dev, least)

    def items(part: Sequence[_Read]) -> list[Item[np.ndarray]]:
        usable = (one for one in part if one.left_out < one.sentences)
        return [Item(one.table, one.script.plan, vocabulary.text(one.script), one.outline) for one in usable]

    return Corpus(items(kept), items(dev), vocabulary, features, _stated(read, len(features)), _habits(kept))


def link(sheet: Sheet, text: str, lexicon: Lexicon, allusions: Sequence[Link] = ()) -> tuple[Linked, list[int]]:
    """A reference with its links, and the positions of the tokens that nothing supports. Among many named records, "the
    only other" is a claim about all of them."""
    tokens = lexicon.tokeniser.split(text)
    mentions = lexicon.mentions(sheet.example, tokens, sheet.cells)
    links = gold.with_allusions(gold.links_of(sheet, tokens, mentions, lexicon), allusions, tokens)
    sentences = gold.whole_sentences(lexicon.tokeniser.sentences(tokens), links)
    unsupported = lexicon.unsupported(sheet.example, tokens, mentions)
    if lexicon.tokeniser.english and sum(bool(record.entity) for record in sheet.example.records) > 2:
        within = {at for one in links for at in range(one.start, one.end)}
        claims = {at for at, token in enumerate(tokens) if token in english.EXCLUSIVES} - within
        unsupported = sorted(claims.union(unsupported))
    return Linked(tokens, links, sentences), unsupported


def _read(
    examples: Sequence[Example], tables: Tables, allusions: Iterator[list[TokenSpan]], endings: Endings
) -> list[_Read]:
    read, lexicon, settings = [], tables.lexicon, tables.settings
    with progress("matching texts with records", len(examples)) as advance:
        for example in examples:
            sheet = tables.sheet(example)
            for text in example.text:
                spans = next(allusions, [])
                positions = sheet.positions() if spans else {}
                found = [
                    Link(s.start, s.end, at, None) for s in spans if (at := positions.get((s.record, s.field or "")))
                ]
                linked, unsupported = link(sheet, text, lexicon, found)
                outline = gold.script(sheet, gold.anchored(linked), lexicon, settings).plan
                kept = supported(linked, unsupported, endings) if settings.delexicalise else linked
                script = gold.script(sheet, kept, lexicon, settings)
                characters = sum(len(word) + 1 for word in script.words if " " not in word)
                total = len(linked.sentences)
                read.append(_Read(sheet.table, script, outline, characters, total, total - len(kept.sentences)))
            advance(1)
    return read


def _min_count(scripts: Sequence[Script]) -> int:
    """The output layer is the dearest part, so a large vocabulary is cut. Tiny corpora keep every word."""
    counts = np.unique([hash(word) for script in scripts for word in script.words], return_counts=True)[1]
    cut = int(np.sort(counts)[-_USUAL_WORDS]) + 1 if len(counts) > _USUAL_WORDS else 1
    return max(cut, 1 if counts.sum() < 2000 else 2)


def _drop_rare_features(names: list[str], read: Sequence[_Read], dev: Sequence[_Read], least: int) -> list[str]:
    """Renumber the tables in place. A feature's count is of the inputs that have it; every field is kept."""
    fitted, held = ({id(one.table): one.table.features for one in part}.values() for part in (read, dev))
    keep = np.bincount(np.concatenate([np.unique(features) for features in fitted]), minlength=len(names)) >= least
    keep[: len(RESERVED)] = True
    keep[np.concatenate([features[:, FIELD] for features in fitted])] = True
    numbers = np.cumsum(keep, dtype=np.int32) * keep - keep
    for features in (*fitted, *held):
        features[:] = numbers[features]
    return [name for name, kept in zip(names, keep, strict=True) if kept]


def _stated(read: Sequence[_Read], count: int) -> np.ndarray:
    columns = [FIELD, FIELD_VALUE]
    held = np.concatenate([one.table.features[MARKS:, columns] for one in read])
    said = np.concatenate([one.table.features[np.unique(one.outline.cells)][:, columns] for one in read])
    seen, stated = (np.bincount(ids.ravel(), minlength=count) for ids in (held, said))
    field = np.arange(count)
    field[held[:, 1]] = held[:, 0]
    of_field = (stated / np.maximum(seen, 1))[field]
    return ((stated + _STATED_PRIOR * of_field) / (seen + _STATED_PRIOR)).astype(np.float32)


def _habits(read: Sequence[_Read]) -> Habits:
    words = [len(one.script.words) for one in read]
    gaps = [np.diff(np.flatnonzero(np.diff(one.script.cursors, prepend=-1, append=-1))).max() for one in read]
    return Habits(
        words=float(np.mean(words)),
        items=float(np.mean([len(one.outline.cells) for one in read])),
        cells=float(np.mean([len(one.table.rows) for one in read])),
        characters=sum(one.characters for one in read) / sum(len(one.script.plan.cells) for one in read),
        gap=int(max(gaps)),
        longest=max(words),
        closed=bool(np.mean([ends_sentence(one.script.words[-2]) for one in read]) > 0.8),
    )
