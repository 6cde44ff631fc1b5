"""Plan grammars in the text form of NLTK's `PCFG.fromstring`, which users can edit."""

import re
from collections import defaultdict
from graphlib import CycleError
from itertools import pairwise
from pathlib import Path
from urllib.parse import quote, unquote

import numpy as np

from c2t.errors import C2TError, suggestion
from grammars.plans.pcfg import Pcfg, Production, Rule, unary_order
from grammars.plans.symbols import START, STOP, is_terminal, name_of, terminal

LONGEST_RULE = 200

_HEADER = f"""\
# A plan grammar. {START} is a document, a quoted name is a record type or a field, and '.' ends a sentence.
# Add, change or delete rules; the weights of each left-hand side are scaled to sum to 1 when c2t reads them.
"""


def write_pcfg(grammar: Pcfg) -> str:
    """One rule a line."""
    lines = (f"{production(rule.lhs, *rule.rhs)} [{_decimal(rule.probability)}]\n" for rule in grammar.rules)
    return _HEADER + "".join(lines)


def production(lhs: str, *rhs: str) -> str:
    """A rule without its weight. NLTK's terminals have no escapes, so quotes and line ends are written as in a URL."""
    return " ".join([lhs, "->", *(f"'{_escaped(name_of(s))}'" if is_terminal(s) else s for s in rhs)])


def read_pcfg(path: Path) -> Pcfg:
    """The grammar in a file, less the rules that lead to no complete plan."""
    from nltk.grammar import read_grammar, standard_nonterm_parser

    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except UnicodeDecodeError as error:
        raise C2TError(f"{path}: not UTF-8 text ({error.reason})") from None
    counts: dict[Production, float] = defaultdict(float)
    places: dict[str, str] = {}
    for number, line in enumerate(lines, 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        where = f"{path}:{number}"
        try:
            _, parsed = read_grammar([line], standard_nonterm_parser, probabilistic=True)
        except ValueError as error:
            cause = str(error).rpartition("\n")[2]
            raise C2TError(f"{where}: not a rule such as {START} -> SENT 'wind' '.' [0.5] ({cause})") from None
        if len(re.findall(r"\[[\d.]+\]\s*(?:\||$)", line)) < len(parsed):
            raise C2TError(f"{where}: a rule must end with its weight, such as [0.5]")
        for rule in parsed:
            rhs = tuple(terminal(unquote(s)) if isinstance(s, str) else s.symbol() for s in rule.rhs())
            if not 0 < len(rhs) <= LONGEST_RULE:
                raise C2TError(f"{where}: a rule must have from 1 to {LONGEST_RULE} symbols on its right")
            counts[rule.lhs().symbol(), rhs] += rule.prob()
            for symbol in rhs:
                places.setdefault(symbol, where)
    _check_defined(counts, places)
    grammar = Pcfg.from_counts(_complete(counts))
    _check_plans(grammar.rules, path)
    return grammar


def _escaped(name: str) -> str:
    return re.sub(r"['%\n\r]", lambda match: quote(match[0]), name)


def _decimal(probability: float) -> str:
    """NLTK reads no exponents."""
    return np.format_float_positional(probability, precision=6, fractional=False, trim="0")


def _check_defined(counts: dict[Production, float], places: dict[str, str]) -> None:
    defined = {lhs for lhs, _ in counts}
    for symbol, where in places.items():
        if not is_terminal(symbol) and symbol not in defined:
            raise C2TError(
                f"{where}: no rule has {symbol} on its left{suggestion(symbol, defined)}; a record type goes in quotes"
            )


def _complete(counts: dict[Production, float]) -> dict[Production, float]:
    """The rules with weight whose nonterminals all derive something."""
    done: set[str] = set()
    while True:
        kept = {p: w for p, w in counts.items() if w > 0 and all(is_terminal(s) or s in done for s in p[1])}
        if done == (done := {lhs for lhs, _ in kept}):
            return kept


def _check_plans(rules: list[Rule], path: Path) -> None:
    if not any(rule.lhs == START for rule in rules):
        raise C2TError(f"{path}: no rule for the start symbol {START} leads to a complete plan")
    try:
        unary_order(rules)
    except CycleError as error:
        raise C2TError(f"{path}: the rules {' -> '.join(reversed(error.args[1]))} go round for ever") from None
    firsts, lasts = _outermost(rules, 0), _outermost(rules, -1)
    if unended := sorted(lasts[START] - {STOP}):
        raise C2TError(f"{path}: a plan can end with {name_of(unended[0])!r}, but its last sentence must end with '.'")
    for lhs, rhs, _ in rules:
        neighbours = pairwise((STOP, *rhs) if lhs == START else rhs)
        if any(STOP in lasts[left] and STOP in firsts[right] for left, right in neighbours):
            raise C2TError(f"{path}: {production(lhs, *rhs)} can give a sentence with no record")


def _outermost(rules: list[Rule], side: int) -> dict[str, set[str]]:
    """The terminals that each symbol can start with, or end with."""
    found = defaultdict(set, {s: {s} for rule in rules for s in rule.rhs if is_terminal(s)})
    while growing := [rule for rule in rules if not found[rule.rhs[side]] <= found[rule.lhs]]:
        for rule in growing:
            found[rule.lhs] |= found[rule.rhs[side]]
    return found
