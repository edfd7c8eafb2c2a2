"""The ways in which writers put the name of a gene, a species or a chemical."""

import re
from collections.abc import Iterator
from itertools import product
from operator import add

from conceptmatch.entries.entries import Entry
from conceptmatch.entries.support import is_word
from conceptmatch.entries.variants import Rule, Stock, rule
from conceptmatch.text import english

_NUMBERED = re.compile(r"([A-Za-z]{3,})-?(\d{1,2})").fullmatch
_CODED = re.compile(r"([A-Z])-?(\d{3,4})").fullmatch
_LETTERED = re.compile(r"([A-Z]{2,}\d*)([ABG])(\d?)").fullmatch
_AT_GREEK = re.compile("-?(alpha|beta|gamma|delta|epsilon|kappa|zeta)-?").split
_GREEK = {"A": "alpha", "B": "beta", "G": "gamma"}
_MODELS = {"Arabidopsis thaliana", "Drosophila melanogaster", "Xenopus laevis"}
_ADJECTIVES = {
    "Eukaryota": "eukaryotic", "Mammalia": "mammalian", "Aves": "avian", "Mus musculus": "murine",
    "Sus scrofa": "porcine", "Ovis aries": "ovine", "Equus caballus": "equine", "Felis catus": "feline",
}  # fmt: skip
_ACID = re.compile("ic [Aa]cid$").sub
_CHARGES = {
    "lithium": "Li", "sodium": "Na", "potassium": "K", "magnesium": "Mg2", "calcium": "Ca2",
    "barium": "Ba2", "manganese": "Mn2", "iron": "Fe2 Fe3", "cobalt": "Co2", "nickel": "Ni2",
    "copper": "Cu2", "zinc": "Zn2", "cadmium": "Cd2", "mercury": "Hg2", "lead": "Pb2", "aluminum": "Al3",
}  # fmt: skip
_IONS = {
    metal: tuple(
        form for ion in own.split() for form in (f"{ion}+", re.sub(r"(\d?)$", r"(\1+)", ion, count=1))
    )
    for metal, own in _CHARGES.items()
}
_SPECIES_LETTERS = {"9606": "h", "10090": "m"}


def _respelled(entry: Entry) -> Iterator[str]:
    text, concept = entry.text, entry.concept
    # `symbol_variants` leaves alone the stems that are words or one letter.
    numbered = _NUMBERED(text) or _CODED(text)
    if numbered and (len(numbered[1]) == 1 or is_word(numbered[1])) and not text.islower():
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
    others = {name: [adjective] for name, adjective in _ADJECTIVES.items()}
    for entry in stock.entries:
        if len(entry.text) < 16 and (spellings := list(_respelled(entry))):
            others.setdefault(entry.text, []).extend(spellings)
    return lambda text: others.get(text, ())


@rule
def species_only(_stock: Stock) -> Rule:
    """Where no genus takes part, that of a model organism stands for it."""
    return lambda text: (text.partition(" ")[0],) if text in _MODELS else ()


def _ions(text: str) -> tuple[str, ...]:
    if text.endswith(("ic acid", "ic Acid")):
        return (_ACID("ate", text).replace("ulfurate", "ulfate").replace("hosphorate", "hosphate"),)
    return _IONS.get(text.lower(), ()) if len(text) < 10 else ()


@rule
def ions(stock: Stock) -> Rule:
    """Only those that the vocabulary lacks, since ChEBI tells an ion from its acid or its element."""
    listed = {entry.text.lower() for entry in stock.entries if entry.text.endswith(("ate", "+", "+)"))}
    listed |= english.lexicon().verb.keys()  # "Integric acid" does not integrate.

    def apply(text: str) -> tuple[str, ...]:
        found = _ions(text)
        return found if found and listed.isdisjoint(map(str.lower, found)) else ()

    return apply
