"""From examples to texts, with trained models."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import groupby, product

import numpy as np
from msgspec import structs

from c2t.errors import C2TError
from c2t.generation import Generation, trace
from c2t.progress import log
from c2t.records import Example, Plan, record_of
from c2t.shards import map_threads, ranges
from decoders.planned.planner import Planner
from decoders.published import records
from decoders.published.features import NO_WEIGHTS, Weights
from decoders.published.hypotheses import Scorer
from decoders.published.leaves import NUMBER, Wording, for_lm
from decoders.published.records import CLOSED, EITHER, OPEN, Automaton
from decoders.published.search import Found, Search
from decoders.published.settings import PublishedSettings
from grammars.alignment.model import AlignmentGrammar
from grammars.dmv.model import DependencyModel
from grammars.dmv.tables import join
from grammars.length import LengthModel
from grammars.lm.external import KenLM
from grammars.lm.model import LanguageModel

_SHARD = 128
_PARSED, _PARSE_WEIGHT = 3, 0.25
_PLAN_BEAM = 1.4  # hypotheses under different plans have different costs ahead of them
_WORDS_PER_ITEM = 2, 6  # the least and most, on average, for each item of a plan that the user fixes


@dataclass(frozen=True)
class Writer:
    """The models that write a text together. Those after `full_stops` are options."""

    settings: PublishedSettings
    grammar: AlignmentGrammar
    length: LengthModel
    lm: LanguageModel
    full_stops: bool  # the training texts end their sentences with one
    kenlm: KenLM | None = None
    dmv: DependencyModel | None = None
    dmv_weight: float = 0.0
    planner: Planner | None = None
    weights: Weights = NO_WEIGHTS

    @cached_property
    def wording(self) -> Wording:
        """What lists each value's words."""
        return Wording(self.grammar, self.lm, self.dmv, self.settings.field_words)

    @cached_property
    def scorer(self) -> Scorer:
        """The non-local models, as kernels read them."""
        tags = len(self.dmv.tags) if self.dmv else 0
        attachments, left_governs = np.zeros((tags, tags, 2)), np.zeros((tags, tags, 2), np.bool_)
        if self.dmv:
            for left, right, adjacent in product(range(tags), range(tags), range(2)):
                p, left_governs[left, right, adjacent] = join.py_func(self.dmv.tables, left, right, adjacent)
                attachments[left, right, adjacent] = p
        return Scorer(self.lm.tables, self.settings.lm_weight, self.dmv_weight, attachments, left_governs, self.weights)

    @cached_property
    def markov(self) -> Callable[[tuple[int, ...]], Automaton]:
        """The chain over records of some types."""
        return lru_cache(1 << 12)(partial(records.markov, self.grammar))

    def search(self, examples: Sequence[Example]) -> Search:
        """A search over some inputs."""
        beam = self.settings.beam * (_PLAN_BEAM if self.planner else 1)
        return Search(self.grammar, self.wording, self.settings.k, beam, examples)

    def write(self, examples: Sequence[Example], n: int) -> list[list[Generation]]:
        """Up to n texts for each example, best first."""
        shards = [examples[start:end] for start, end in ranges(len(examples), _SHARD)]
        return [texts for shard in map_threads(partial(self._write_shard, n), shards) for texts in shard]

    def _write_shard(self, n: int, examples: Sequence[Example]) -> list[list[Generation]]:
        search = self.search(examples)
        lengths = self.length.predict(search.values, search.inputs).tolist()
        written = []
        for index, (example, length) in enumerate(zip(examples, lengths, strict=True)):
            if not any(record.type in self.grammar.inventory.type_ids for record in example.records):
                log.warning("%s: no record type of the example is known, so its text is empty", example.where)
                written.append([Generation(example.id, "", [], [])])
                continue
            if example.plan:
                written.append(self._follow(example, example.plan, length, n))
                continue
            texts = []
            if self.planner:
                lattice = self.planner.lattice(example, length)
                plans = records.planned(lattice, search.positions(index), search.copied(index), self.full_stops)
                texts = self._texts(search, index, example, plans, length, n)
                for text in texts:
                    text.details["plan_tree"] = self.planner.tree(example, text.plan)
            texts = texts or self._texts(search, index, example, self.markov(search.types(index)), length, n)
            if not texts:
                raise C2TError(f"{example.where}: the grammar has no text for these records")
            written.append(texts)
        return written

    def _follow(self, example: Example, plan: Plan, length: int, n: int) -> list[Generation]:
        """Texts about the records of a plan, in its order. An item with a field leaves its record only that field."""
        chosen, positions, endings = [], [], []
        for sentence in filter(None, plan):
            for position, items in groupby(sentence, record_of):
                record = example.records[position]
                if record.type not in self.grammar.inventory.type_ids:
                    raise C2TError(f"{example.where}: the plan names a record of the unknown type {record.type!r}")
                names = [None if isinstance(item, int) else item[1] for item in items]
                fields = {name: value for name, value in record.fields.items() if name in names or None in names}
                chosen.append(structs.replace(record, fields=fields))
                positions.append(position)
                endings.append(OPEN if self.full_stops else EITHER)
            endings[-1] = CLOSED if self.full_stops else EITHER
        size = sum(len(record.fields) if len(example.records) == 1 else 1 for record in chosen) or 1
        length = min(max(length, _WORDS_PER_ITEM[0] * size), _WORDS_PER_ITEM[1] * size)
        narrowed = structs.replace(example, records=chosen)
        texts = self._texts(self.search([narrowed]), 0, narrowed, records.sequence(endings), length, n)
        if not texts:
            raise C2TError(f"{example.where}: the grammar has no text that follows the plan")
        for text in texts:
            text.plan = [list(dict.fromkeys(positions[record_of(item)] for item in items)) for items in text.plan]
            for span in text.spans:
                span.record = positions[span.record]
        return texts

    def _texts(
        self, search: Search, index: int, example: Example, automaton: Automaton, length: int, n: int
    ) -> list[Generation]:
        wanted = max(n, self.settings.k) if self.kenlm else n
        choose = partial(self._best_parsed, search)
        found = search.best(self.scorer, index, automaton, length, self.settings.length_slack, wanted, choose)
        if self.kenlm:
            found = sorted((self._rescored(self.kenlm, search, one) for one in found), key=lambda one: -one.score)[:n]
        texts = []
        for one in found:
            tokens = search.words(one)
            texts.append(trace(example.id, tokens, search.spans(one), self.grammar.tokeniser))
            texts[-1].score = one.score
            texts[-1].details = {"dependencies": self.dmv.dependencies(tokens)} if self.dmv else {}
        return texts

    def _best_parsed(self, search: Search, found: list[Found]) -> Found:
        """A join sees two heads of one record. The few best whole texts also get the DMV's mean score of a word."""
        if not self.dmv or not self.dmv_weight or len(found) == 1:
            return found[0]
        texts = [search.words(one) for one in found[:_PARSED]]
        means = self.dmv.log_probabilities(texts) / list(map(len, texts))
        return found[np.argmax([one.score for one in found[:_PARSED]] + _PARSE_WEIGHT * len(texts[0]) * means)]

    def _rescored(self, kenlm: KenLM, search: Search, found: Found) -> Found:
        """With the binary model's score in place of the one that the search used."""
        tokens = search.words(found)
        classed = [for_lm(token) for token in tokens]
        gain = kenlm.score(classed if NUMBER in kenlm else tokens) - self.lm.score(classed)
        return found._replace(score=found.score + self.settings.lm_weight * gain)
