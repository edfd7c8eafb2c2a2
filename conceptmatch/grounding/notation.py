"""Notation that carries meaning, put into words, since tokens keep no punctuation.

So "CD16+" is "CD16 positive", and "3'-UTR" is "3 prime UTR". Each line of a text is a string of its own.
"""

import re
from collections.abc import Callable

from conceptmatch.text import english

_TYPED_AS = {"-": "−–⁻₋", "+": "⁺₊＋", "+/-": "±", "'": "′’‘ʹ´", "''": "″"}
# What ends in these can take a sign: "CD16", "Sca-1", "(2", "IgD", "Lin". A word's hyphen is no sign.
_SYMBOL = re.compile(r"(?:[^\W\d_]-?\d+[^\W_]*|\(\d|[A-Z][^\W_]?|\b(?P<word>[A-Z][a-z]{2}))$").search
_NUMBERED = re.compile(r"\b(?:[A-Za-z]+\d[^\W_]*|Lin)$").search
_MARKER = r"[A-Za-z]+\d[^\W_]{0,9}"
_SUSPENDED = r"(?:, \w+-){0,5},? (?:and|or|to) \w+-\w"  # "T-, B- and NK-cell"
_RATIO = re.compile(r"\bratios?\b", re.IGNORECASE).search
_KIND = re.compile(r"(?:type|stage|grade|class|group|form|factor|phase)[ _-]$", re.IGNORECASE).search
_REACH = 60


def _before(found: re.Match[str]) -> str:
    return found.string[max(found.start() - _REACH, 0) : found.start()].rpartition("\n")[2]


def _is_symbol(text: str) -> bool:
    symbol = _SYMBOL(text[-16:])
    return bool(symbol and (symbol["word"] or "").lower() not in english.known_words())


def _plus(found: re.Match[str]) -> str:
    """Between spaces it is an "and", unless a marker stands before it, as in "CD4 + T cell"."""
    before = _before(found)
    return " and " if before.endswith(" ") and not _NUMBERED(before[:-1]) else " positive "


def _colon(found: re.Match[str]) -> str:
    """It is a "to" in a ratio, as a slash is."""
    after = found.string[found.end() : found.end() + _REACH].partition("\n")[0]
    return " to " if _RATIO(f"{_before(found)} {after}") else " "


def _numeral(found: re.Match[str]) -> str:
    """Part a Roman numeral from the letter after it: "type Ib" and "IIIA", but not "via" or "IVC"."""
    numeral, letter = found[0], found.string[found.end()]
    sure = numeral.lower() in ("ii", "iii") or (numeral.isupper() and letter in "abc" and numeral not in "VX")
    return numeral + " " * (sure or bool(_KIND(_before(found))))


# Each pattern starts with a literal, which is what makes a search of a whole vocabulary quick.
_RULES: list[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]] = [
    (re.compile(pattern), words)
    for pattern, words in (
        (r"'(?<!\S')([^'\n]{1,200})'(?![\w-])", r" \1 "),  # Quotes.
        (r"'[sS]\b", ""),
        (r"\((?<=[a-z]\()s\)", ""),
        (r"'(?:(?<=\d')|(?<=\b[CNOS]'))'{0,3}", lambda found: " prime " * len(found[0])),
        (r"\+/?-(?![^\W_])", " plusminus "),
        (r"\+ve\b", " positive "),
        (r"-(?:ve\b|/-|(?<=\(-)(?=\)))", " negative "),
        # "CD4-CD8+"
        (
            rf"-(?=(?:{_MARKER}-){{0,9}}{_MARKER}(?:\+|-(?!\w)|bright|dim))",
            lambda found: " negative " if _NUMBERED(_before(found)) else "-",
        ),
        (
            rf"-(?=[\s,;/)]|$)(?!{_SUSPENDED})",
            lambda found: " negative " if _is_symbol(_before(found)) else "-",
        ),
        (r"\++", _plus),
        (r"w/o\b", "without"),
        (r"o\.(?<=\b[Nn]o\.) ?(?=of\b|\d)", "umber "),  # "No. of children"
        (r"[:/]", _colon),
        (r"[IVXivx](?<![^\W_].)[IVXivx]{0,3}(?=[a-hA-H]\b)", _numeral),
    )
]
# These are slower, so they are tried only on a text that has their cue.
_PHRASES = [
    (cue, re.compile(pattern.replace(" ", "[ _]"), re.IGNORECASE), words)
    for cue, pattern, words in (
        ("elsewhere", "not elsewhere classified", "unspecified"),
        ("otherwise", "not otherwise specified", "unspecified"),
        ("elsewhere", "in (?:other )?diseases classified elsewhere", "other"),
    )
]


def in_words(text: str) -> str:
    if not text.isascii():
        for plain, others in _TYPED_AS.items():
            for other in others:
                text = text.replace(other, plain)
    for pattern, words in _RULES:
        text = pattern.sub(words, text)
    lowered = text.lower()
    for cue, pattern, words in _PHRASES:
        text = pattern.sub(words, text) if cue in lowered else text
    return text
