"""The ways in which writers respell the symbol of a gene."""

import re
from collections.abc import Iterator
from itertools import product
from operator import add

from conceptmatch.entries.entries import Entry
from conceptmatch.entries.support import is_word
from conceptmatch.entries.variants import Rule, Stock, rule

_NUMBERED = re.compile(r"([A-Za-z]{3,})-?(\d{1,2})").fullmatch
_LETTERED = re.compile(r"([A-Z]{2,}\d*)([ABG])(\d?)").fullmatch
_AT_GREEK = re.compile("-?(alpha|beta|gamma|delta|epsilon|kappa|zeta)-?").split
_GREEK = {"A": "alpha", "B": "beta", "G": "gamma"}
_SPECIES_LETTERS = {"9606": "h", "10090": "m"}


def _respelled(entry: Entry) -> Iterator[str]:
    text, concept = entry.text, entry.concept
    if (numbered := _NUMBERED(text)) and is_word(numbered[1]) and not text.islower():
        yield from (numbered[1] + numbered[2], f"{numbered[1]}-{numbered[2]}")
    if concept.kind != "protein-coding":
        return
    if len(pieces := list(filter(None, _AT_GREEK(text)))) in (2, 3) and " " not in text:
        for joints in product(("", "-"), repeat=len(pieces) - 1):
            yield "".join(map(add, pieces, (*joints, "")))
    if lettered := _LETTERED(text.upper()):
        stem, letter, number = lettered.groups()
        if any(_GREEK[letter] in name for name, _ in concept.synonyms):
            stem = text[: len(stem)]
            yield from (f"{stem}{joint}{_GREEK[letter]}{number}" for joint in ("", "-"))
            yield f"{stem}-{letter.lower()}{number}"
    letter = _SPECIES_LETTERS.get(concept.namespace, "")
    if letter and entry.scope == "name" and len(text) > 2 and not is_word(letter + text):
        yield letter + text


@rule
def proper_names(stock: Stock) -> Rule:
    """ "WISP2" is "WISP-2", "TGFB1" is "TGF-beta1" if it is a beta, and a human "DAXX" is "hDAXX"."""
    others: dict[str, list[str]] = {}
    for entry in stock.entries:
        if len(entry.text) < 16 and (spellings := list(_respelled(entry))):
            others.setdefault(entry.text, []).extend(spellings)
    return lambda text: others.get(text, ())
