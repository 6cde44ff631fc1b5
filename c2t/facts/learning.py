"""Learn a lexicon: match values by rule, find the other wordings among what is left, match again, and count."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from c2t.facts import english
from c2t.facts.cells import CellValue, Field, as_date, given_cells, is_number, items_of
from c2t.facts.concepts import Sample, add_wordings
from c2t.facts.forms import LEARNT, NEAR, is_rounding, number_in
from c2t.facts.frames import find_frames
from c2t.facts.lexicon import Lexicon
from c2t.facts.matching import Matcher, Mention
from c2t.facts.numbers import read_numbers
from c2t.facts.sites import LIST, Site
from c2t.facts.usage import FEW_VALUES, FieldUsage, Usage, size_of, value_key
from c2t.facts.vocabulary import add_word_classes
from c2t.records import Example
from c2t.sampling import sampled
from c2t.schema import Schema
from c2t.tokens import Tokeniser, key

_MOST_TOKENS = 160_000  # the lexicon is learnt from a sample of about this size
_MOST_TEXTS = 8000


def learn_lexicon(examples: Sequence[Example], schema: Schema, tokeniser: Tokeniser) -> Lexicon:
    """See `Lexicon.learn`."""
    pairs = [(example, text) for example in examples for text in example.text]
    size = sum(len(text) for _, text in pairs) / 5
    sample = sampled(pairs, min(_MOST_TEXTS, int(len(pairs) * _MOST_TOKENS / max(size, 1)) + 1))
    texts = [Sample(example, tokeniser.split(text), []) for example, text in sample]
    usage = _sizes(texts)
    texts, rules = _match(Lexicon(usage, Matcher({}, {}, {}, {}, {}), tokeniser, learning=True), texts)
    _add_habits(usage, texts, rules)
    add_wordings(usage, texts, tokeniser)
    _add_articles(usage, texts, rules)
    texts, lexicon = _match(Lexicon(usage, Matcher({}, {}, {}, {}, {}), tokeniser), texts)
    usage.frames = find_frames(texts, lexicon)
    if usage.frames:
        texts = [text._replace(mentions=lexicon.mentions(text.example, text.tokens)) for text in texts]
    _count(usage, texts, lexicon)
    return Lexicon(usage, lexicon.matcher, tokeniser)


def _match(lexicon: Lexicon, texts: Sequence[Sample]) -> tuple[list[Sample], Lexicon]:
    sites = [lexicon.sites(text.example, text.tokens) for text in texts]
    lexicon.matcher = Matcher.learn((text.tokens, found) for text, found in zip(texts, sites, strict=True))
    matched = [
        text._replace(mentions=lexicon.matcher.mentions(text.tokens, found))
        for text, found in zip(texts, sites, strict=True)
    ]
    return matched, lexicon


def _sizes(texts: Sequence[Sample]) -> Usage:
    """How many values each field has."""
    values: dict[Field, set[str]] = defaultdict(set)
    for text in texts:
        for cell in given_cells(text.example):
            values[text.field(cell)].add(value_key(cell.value))
    usage = Usage()
    for (record_type, name), seen in values.items():
        fields = usage.fields.setdefault(record_type, {})
        fields[name] = FieldUsage(values=len(seen), listed=_are_lists(seen))
        for part in ("weekday", "month") if all(map(as_date, seen)) else ():  # for wordings in another language
            fields[f"{name}.{part}"] = FieldUsage(values=FEW_VALUES + 1, derived=True)
    return usage


def _are_lists(values: set[str]) -> bool:
    """Lists share their items, in any place; "Paris, France" is no list."""
    split = [items_of(value) for value in values if not value.startswith("(")]
    heads, tails = {items[0] for items in split}, {item for items in split for item in items[1:]}
    several = sum(len(items) > 1 for items in split)
    return several >= max(4, 0.3 * len(values)) and len(heads & tails) >= max(2, 0.25 * len(tails))


def _add_habits(usage: Usage, texts: Sequence[Sample], rules: Lexicon) -> None:
    """Which derived facts the texts state, and which fields they round or misquote."""
    forms: dict[Field, Counter[str]] = defaultdict(Counter)
    fits: dict[Field, Counter[str]] = defaultdict(Counter)
    for text in texts:
        for mention in text.mentions:
            forms[text.field(mention.cell)][mention.form] += 1
            if is_rounding(mention.form):
                fits[text.field(mention.cell)].update(_fitting(rules, text, mention))
    for record_type, name in sorted(_stated_derived(texts)):
        usage.fields[record_type][name] = FieldUsage(values=FEW_VALUES + 1, derived=True)
    for field in forms:
        if (use := usage.fields[field[0]].get(field[1])) is None:
            continue
        total = forms[field].total()
        best, count = next(iter(fits[field].most_common(1)), ("", 0))
        use.rounding = best if count >= max(2, 0.1 * total) else None
        near = sum(n for form, n in forms[field].items() if form == NEAR or is_rounding(form)) - count * bool(
            use.rounding
        )
        use.inexact = max(5, 0.1 * total) <= near <= 0.85 * total


def _stated_derived(texts: Sequence[Sample]) -> set[Field]:
    """So many derived numbers are at hand that some match by chance. A true one has a context that it fills."""
    numbers: Counter[tuple[str, ...]] = Counter()
    filled: dict[tuple[Field, tuple[str, ...]], list[str]] = defaultdict(list)
    for text in texts:
        words = ["", *map(key, text.tokens), ""]
        numbers.update((words[start], words[end + 1]) for start, end, _ in read_numbers(text.tokens))
        for start, end, cell, form in text.mentions:
            if cell.sources and not is_rounding(form):
                context = (words[start], words[end + 1]) if is_number(cell.value) else ()
                filled[text.field(cell), context].append(value_key(cell.value))
    return {
        field
        for (field, context), seen in filled.items()
        if len(seen) >= max(3, 0.005 * len(texts), 0.7 * numbers[context])
        and len(set(seen)) >= 3 - field[1].endswith(".year")
    }


def _fitting(lexicon: Lexicon, text: Sample, mention: Mention) -> list[str]:
    """The forms that give a mention's words. Case cannot be told at the start of a sentence."""
    written = tuple(text.tokens[mention.start : mention.end])
    ruled = lexicon.by_rule(text.field(mention.cell), mention.cell.value)
    if written in ruled and not _starts_sentence(text, mention.start):
        return ruled[written]
    return [
        form for tokens, forms in ruled.items() if list(map(key, tokens)) == list(map(key, written)) for form in forms
    ]


def _starts_sentence(text: Sample, position: int) -> bool:
    return position == 0 or key(text.tokens[position - 1]) in ".!?"


def _count(usage: Usage, texts: Sequence[Sample], lexicon: Lexicon) -> None:
    """Fill in what the final mentions show."""
    cells: Counter[Field] = Counter()
    mentioned: Counter[Field] = Counter()
    stated: Counter[Field] = Counter()
    fits: dict[tuple[Field, str], Counter[str]] = defaultdict(Counter)
    chances: dict[tuple[Field, str], Counter[str]] = defaultdict(Counter)
    values: dict[Field, set[str]] = defaultdict(set)
    for text in texts:
        for cell in lexicon.cells(text.example):
            cells[text.field(cell)] += 1
            if lexicon.field(*text.field(cell)).few_valued:
                values[text.field(cell)].add(value_key(cell.value))
        stated.update(map(text.field, {mention.cell for mention in text.mentions}))
        for mention in text.mentions:
            field, value = text.field(mention.cell), mention.cell.value
            mentioned[field] += 1
            if mention.form in (NEAR, LIST):
                continue
            written = text.tokens[mention.start : mention.end]
            if mention.form != LEARNT:
                ruled = lexicon.by_rule(field, value)
                fitting = _fitting(lexicon, text, mention)
                written = list(next(tokens for tokens, forms in ruled.items() if forms[0] in fitting))
                for size in (size_of(value), ""):
                    fits[field, size].update(fitting)
                    chances[field, size].update(form for forms in ruled.values() for form in forms)
            else:
                written = _usual(lexicon.field(*field), value, written)
            counts = lexicon.field(*field).written.setdefault(value_key(value), {})
            counts[" ".join(written)] = counts.get(" ".join(written), 0) + 1
    for (field, size), counts in fits.items():
        lexicon.field(*field).forms[size] = {
            form: round(n / (chances[field, size][form] + 1), 4) for form, n in counts.items()
        }
    for field in stated:
        use = lexicon.field(*field)
        use.stated, use.repeated = stated[field] / cells[field], 1 - stated[field] / mentioned[field]
        _prune(use, values[field])
    add_word_classes(usage, texts, lexicon.tokeniser)
    usage.joiners = _joiners(texts, lexicon)


def _usual(use: FieldUsage, value: CellValue, written: list[str]) -> list[str]:
    """A learnt wording with its commonest capitals and hyphens."""
    keys, learnt = list(map(key, written)), use.learnt[value_key(value)]
    alike = (wording for wording in learnt if wording.count(" ") == len(keys) - 1)
    return max((w for w in alike if list(map(key, w.split(" "))) == keys), key=learnt.__getitem__).split(" ")


def _prune(use: FieldUsage, values: set[str]) -> None:
    """Keep for writing the learnt wordings that are usual and unmistakable, and no count that rules would give."""
    totals = {value: sum(counts.values()) for value, counts in use.written.items()}
    rates: Counter[str] = Counter()
    for value, counts in use.written.items():
        rates.update({wording: count / totals[value] for wording, count in counts.items()})
    for value, counts in list(use.written.items()):
        learnt = use.learnt.get(value, {})
        copied = sum(count for wording, count in counts.items() if wording not in learnt) >= 0.15 * totals[value]
        top = max(counts.values())
        for wording in [wording for wording in counts if wording in learnt]:
            rate = counts[wording] / totals[value]
            rare = rate < 0.2 if copied else counts[wording] < 0.05 * top
            shared = rate < (0.9 if value in english.YES_NO else 0.25) * rates[wording]
            bare = key(wording.rpartition(" ")[2]) in english.YES_NO | english.NEGATIONS and counts[wording] < top
            if rare or shared or bare or (use.few_valued and _names_another(wording, value, values)):
                del counts[wording]
        if not counts or (not learnt and (number_in(value) is not None or totals[value] < 3)):
            del use.written[value]


def _names_another(wording: str, value: str, values: set[str]) -> bool:
    """One value is never worded with another, or with a number that it lacks: "cheap" as "under £20"."""
    words = f" {' '.join(map(key, wording.split(' ')))} "
    digits = any(word.isdigit() and word not in value for word in words.split())
    return digits or any(f" {other} " in words for other in values - english.YES_NO if other not in value)


def _items(text: Sample, mention: Mention, lexicon: Lexicon) -> list[Site]:
    """Where the items of a list stand within its mention."""
    items = [mention.cell._replace(value=item) for item in mention.cell.value]  # type: ignore[union-attr]
    return [
        site for site in lexicon.sites(text.example, text.tokens[mention.start : mention.end], items) if site.options
    ]


def _add_articles(usage: Usage, texts: Sequence[Sample], lexicon: Lexicon) -> None:
    """A short word that mostly comes between a list's joiner and a certain item is part of it: "a conservatory"."""
    seen: dict[tuple[Field, str], Counter[str]] = defaultdict(Counter)
    for text in texts:
        for mention in (mention for mention in text.mentions if mention.form == LIST):
            tokens = text.tokens[mention.start : mention.end]
            for before, site in pairwise(_items(text, mention, lexicon)):
                word = tokens[site.start - 1]
                joins = site.start - before.end < 2 or not word.isalpha() or len(word) > 4 or word in ("and", "or")
                wording = "" if joins else " ".join(tokens[site.start - 1 : site.end])
                seen[text.field(mention.cell), value_key(site.options[0].cell.value)][wording] += 1
    for ((record_type, name), item), counts in seen.items():
        wording, count = counts.most_common(1)[0]
        if wording and count >= 0.8 * counts.total():
            use = usage.fields[record_type][name]
            use.learnt[item], use.written[item] = {wording: count}, {wording: count}


def _joiners(texts: Sequence[Sample], lexicon: Lexicon) -> tuple[list[str], list[str], list[str]]:
    """What stands between a list's items, before its last, and in a pair."""
    comma = tuple(lexicon.tokeniser.pieces("a, b" if lexicon.tokeniser.natural else "a , b")[1:-1])
    gaps: list[Counter[tuple[str, ...]]] = [Counter(), Counter(), Counter()]
    for text in texts:
        for mention in (mention for mention in text.mentions if isinstance(mention.cell.value, tuple)):
            tokens, sites = text.tokens[mention.start : mention.end], _items(text, mention, lexicon)
            for index, (left, right) in enumerate(pairwise(sites), start=2):
                gaps[0 if index < len(sites) else 1 if index > 2 else 2][tuple(tokens[left.end : right.start])] += 1
    between, last, pair = (next((gap for gap, _ in seen.most_common() if gap), ()) for seen in gaps)
    return list(between or comma), list(last or pair or comma), list(pair or last[-1:] or comma)
