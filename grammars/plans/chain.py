"""A smoothed chain of record types, written as a grammar. It derives every plan, and stands in where no rule does."""

from collections import defaultdict
from collections.abc import Mapping

from grammars.plans.pcfg import Pcfg, Production
from grammars.plans.symbols import REST, START, STOP, String, annotated, name_of, plain

_ANY = annotated(REST, ["/"])
_UNSEEN = 0.1


def type_chain(strings: Mapping[String, int]) -> Pcfg:
    """Each step draws a type, and whether the sentence or the text ends there, given the step before (Witten-Bell)."""
    counts: dict[Production, float] = defaultdict(float)
    rhs: String
    for symbol in sorted({symbol for string in strings for symbol in string} - {STOP}):
        for rhs in ((symbol, _after(symbol, False)), (symbol, STOP, _after(symbol, True)), (symbol, STOP)):
            counts[_ANY, rhs] = _UNSEEN
        for state in (_after(symbol, False), _after(symbol, True)):
            counts[state, (_ANY,)] = _UNSEEN
    for string, frequency in strings.items():
        state = START
        for i, symbol in enumerate(string):
            if symbol != STOP:
                closes = string[i + 1] == STOP
                rhs = (symbol, *[STOP] * closes, *[_after(symbol, closes)] * (i + 2 < len(string)))
                if (state, rhs) not in counts:
                    counts[state, (_ANY,)] += 1
                    counts[_ANY, rhs] += 1
                counts[state, rhs] += frequency
                state = _after(symbol, closes)
    return Pcfg.from_counts(counts)


def _after(symbol: str, closes: bool) -> str:
    return annotated(REST, [plain(name_of(symbol)) + "^" * closes])
