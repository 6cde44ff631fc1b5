"""The English extra. In other languages these words do not occur, and their counterparts are learnt or left alone."""

import re

UNITS = [
    *["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"],
    *["thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"],
]
TENS = dict(enumerate(["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"], start=2))
MONTHS = [
    *["January", "February", "March", "April", "May", "June"],
    *["July", "August", "September", "October", "November", "December"],
]
WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
NEGATIONS = frozenset(["no", "not", "non", "never", "without", "nor", "neither", "none", "t", "n't", "lacks"])
QUANTITIES = {"a": 1, "an": 1, "pair": 2, "couple": 2, "trio": 3, "dozen": 12}
"""Words that may imply a number: "a steal", "a pair of blocks"."""
FRACTIONS = frozenset(["half", "quarter", "quarters", "thirds", "tenths"])
ARTICLES = frozenset(["a", "an", "the"])
YES_NO = frozenset(["yes", "no", "y", "n", "true", "false"])

RELATIVES = frozenset(["who", "which", "while", "but", "also"])
EXCLUSIVES = frozenset(["only", "other", "lone", "sole", "next", "another"])
"""Words that make a claim about the records that a sentence does not name."""
_CONNECTIVES = "this its and or but with of in on at to from for by near called named located situated that which also"
CONNECTIVES = ARTICLES | {*_CONNECTIVES.split(), "not", "close", "next"}
"""A sentence with no other words of its own lacks a verb."""

_FUNCTION_WORDS = """
    a an the this that these those some any each all both another other such
    i me my we us our you your he him his she her it its they them their there here who which what where when how
    is are was were be been being am s 's d 'd ll m re i'd i'm what's has have had having do does did
    can could will would shall should may might must
    and or but so as if then than also too while with of in on at to from for by into onto about around near between
    before after during under over up out through per via please
    show list give tell find get like want need know see go going called named
    located situated found
"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())
"""Words that describe nothing: the closed classes, and the verbs of asking, naming and placing."""

_IRREGULAR_ORDINALS = {"one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth"}
_IRREGULAR_ORDINALS |= {"nine": "ninth", "twelve": "twelfth"}
_VOWEL_SOUND = re.compile(
    r"(?i:hour|honest|honou?r|heir|[ai]|e(?!u|we)|o(?!ne\b|nce)|u(?![bcfklrst][aeiou]|ni|kr))"
    r"|8|1[18](?:,?\d{3})*(?![\d,])|[FHLMNRSX](?![a-z])(?![A-Z]{3})"
)


def cardinal(number: int) -> str:
    """A number from 0 to 99 in words, with a space after the tens."""
    if number < len(UNITS):
        return UNITS[number]
    return TENS[number // 10] + (f" {UNITS[number % 10]}" if number % 10 else "")


def ordinal(number: int) -> str:
    """An ordinal from 1 to 99 in words."""
    *tens, last = cardinal(number).split()
    return " ".join([*tens, _IRREGULAR_ORDINALS.get(last) or re.sub("y$", "ie", last) + "th"])


def nth(number: int) -> str:
    """An ordinal in digits: 21st."""
    return f"{number}{'th' if 10 < number % 100 < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"


def article(word: str) -> str:
    """The indefinite article before a word or number: "an 8", "an hour", "a European"."""
    return "an" if _VOWEL_SOUND.match(word) and not re.match(r"U[A-Z]", word) else "a"


def singular(word: str) -> str:
    """The singular of a regular plural; any other word as it is."""
    if len(word) < 4 or not word.islower() or word in FUNCTION_WORDS or not re.search(r"[^siu]s$", word):
        return word
    return re.sub(r"(?<=ss|ch|sh)es$|(?<=x)es$|s$", "", re.sub(r"(?<=[^aeiou]{1}[^aeiouv])ies$|(?<=r)ies$", "y", word))
