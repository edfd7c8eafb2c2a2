"""Rules for the ways in which vocabularies and writers put the same words down."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from conceptmatch.entries.variants import Rule, Stock, rule
from conceptmatch.runtime import resources
from conceptmatch.text import english
from conceptmatch.text.abbreviations import definitions_in
from conceptmatch.text.frequency import per_million
from conceptmatch.text.languages import language

_FEW_WORDS = 4
# Times in a million words.
_EVERYDAY = 1.5
_LETTERS = re.compile(r"[^\W\d_]+")
# "Not otherwise specified", as classifications abbreviate it in English, Spanish, French, German and the
# rest; behaviour that is left open; and SNOMED CT's tags.
_UNSPECIFIED = re.compile(
    r"(?:, ?| \(| (?![A-Z]{3} ))(?:NOS|SAI|SOE|NAS|NNO"
    r"|o\. ?n\. ?A\.|[Nn]ot [Oo]therwise [Ss]pecified)\)?(?=$|[ ,])"
    r"|(?:, | \()(?:[Uu]nspecified|nicht näher bezeichnet|sans précision|no especificad[oa])\)?$"
    r"|,? (?:uncertain whether|of (?:uncertain|unknown)(?: or unknown)? behaviou?r)\b.*"
    r"|,? (?:de )?benignidad o malignidad\b.*"
    r"| \((?:morphologic abnormality|body structure|procedure|substance|product|organism|situation|event)\)$"
)
_MAY_BE_QUALIFIED = re.compile(r"[,(\[]| (?:[NS][A-Z]|o\.|[Nn]ot |un[ck]|benig)").search
_EPONYM = re.compile(r"((?i:v[ao]n |de )?([A-Z][a-z]+(?:-[A-Z][a-z]+)+)) (?i:syndrome|disease)").fullmatch
_BARE = (" NOS", " SAI", " SOE", " NAS", " NNO")
_BRACKETED = re.compile(r" [(\[]([A-Za-z][\w-]{1,11})[)\]]")
_COUNTED = "type|class|grade|stage|factor|complex|group|phase|subunit|nerve|collagen|tipo|typ|grado|grad"
_ROMAN = re.compile(
    rf"(?:\b(?i:{_COUNTED})[ -](?=[IVX])|(?<=[a-z] )(?<!^protein )(?=I))([IVX])(?=[A-Ca-c]?(?:$|[ ,]))"
)
_ARABIC = re.compile(rf"\b(?i:{_COUNTED})[ -](1|5|10)(?=[A-Ca-c]?(?:$|[ ,]))")
_LABEL = r"((?i:type|grade|stage|class) (?:[IVX]+|[A-Z]?[0-9]{1,2}|[A-Z])[A-Da-d]?)"
_LABEL_FIRST = re.compile(rf"{_LABEL} ((?:[^ ,]+ ){{0,3}}[^ ,]+)").fullmatch
_LABEL_LAST = re.compile(rf"((?:[^ ,]+ ){{0,3}}[^ ,]+),? {_LABEL}").fullmatch
_NUMERALS = {"I": "1", "V": "5", "X": "10", "1": "I", "5": "V", "10": "X"}
_NUMERAL = re.compile(r"[ -](?:[IVX15]|10)[A-Ca-c]?(?:$|[ ,])").search


@rule
def drop_qualifiers(stock: Stock) -> Rule:
    """In a synonym such as "neuronal NOS", letters with no comma before them are a symbol."""
    symbols = {
        e.text for e in stock.entries if e.scope != "name" and e.text[-4:] in _BARE and e.text[-5:-4] != ","
    }

    def apply(text: str) -> Iterable[str]:
        if _MAY_BE_QUALIFIED(text):
            return () if text in symbols else _unqualified(text)
        return _eponym(text) if "-" in text else ()

    return apply


def _eponym(text: str) -> list[str]:
    """Two surnames are enough for what is called after them: "Prader-Willi"."""
    named = _EPONYM(text)
    return [named[1]] if named and english.known_words().isdisjoint(named[2].lower().split("-")[:2]) else []


def _unqualified(text: str) -> Iterator[str]:
    if (plain := _UNSPECIFIED.sub("", text)) != text:
        yield plain
    for short in _BRACKETED.finditer(plain):
        before, after = plain[: short.start()], plain[short.end() :]
        if sum(map(str.isupper, short[1])) > 1 and (long := dict(definitions_in(plain)).get(short[1])):
            yield before + after
            if (start := before.removesuffix(long)) or after:
                yield start + short[1] + after


@rule
def spelling_variants(stock: Stock) -> Rule:
    """The numerals that are letters too. All else is respelled word by word, in entries and texts alike."""
    return _numerals


def _numerals(text: str) -> list[str]:
    if not _NUMERAL(text):
        return []
    return [form.sub(lambda m: m[0][: -len(m[1])] + _NUMERALS[m[1]], text) for form in (_ROMAN, _ARABIC)]


@rule
def any_order(stock: Stock) -> Rule:
    """ "Type 2 diabetes" is "diabetes type 2", and the other way round. Lookup would keep the head last."""
    return _moved_label


def _moved_label(text: str) -> list[str]:
    if "ype " not in text and "rade " not in text and "tage " not in text and "lass " not in text:
        return []
    if first := _LABEL_FIRST(text):
        return [f"{first[2]} {first[1]}", f"{first[2]}, {first[1]}"]
    last = _LABEL_LAST(text)
    return [f"{last[2]} {last[1]}", f"{last[1]} {last[2]}", f"{last[1]}, {last[2]}"] if last else []


@rule
def capitals(stock: Stock) -> Rule:
    """Ordinary words in capitals. One short word alone is a symbol, unless the whole list is so typed."""
    known = language(stock.settings.language).known_words
    names = [entry.text for entry in stock.entries if entry.scope == "name"]
    shouted = [name for name in names if name.isupper()]
    wordy = sum(bool(re.search(r"[A-Z]{8}|[A-Z]{4} [A-Z]{4}", name)) for name in shouted)
    habit = 2 * len(shouted) > len(names) and 10 * wordy >= len(names)

    def lowered(word: str, alone: bool) -> str:
        if word.lower() in known:
            # Alone, an everyday word in capitals is a symbol or a scrap of a longer string: "INCLUDED".
            technical = len(word) > 7 and per_million(word) < _EVERYDAY
            ordinary = len(word) > 1 and (habit or not alone or technical)
        else:
            ordinary = len(word) > 4 + alone and len(re.findall("[AEIOUY]", word)) > 1
        return word.lower() if ordinary else word

    def apply(text: str) -> list[str]:
        if not text.isupper():
            return []
        return [re.sub(r"\b[^\W\d_]+\b", lambda word: lowered(word[0], " " not in text), text)]

    return apply


@rule
def hyphens(stock: Stock) -> Rule:
    prefixes, tongue = resources.words("prefixes"), language(stock.settings.language)
    proper_names = stock.settings.proper_names

    @cache
    def split(word: str) -> list[str]:
        if not 6 < len(word) < 50 or not word[1:].islower():
            return []
        lower, known, places = word.lower(), tongue.known_words, []
        for at in range(2, len(word) - 3):
            first = lower[:at]
            if lower[at:] in known and len(word) - at > 3 + (at < 3):
                if first in prefixes or (at > 3 and first[-1] == "o") or (at > 2 and first in known):
                    places.append(at)
            elif first in prefixes and (first == "non" or (at > 2 and lower not in known)):
                places.append(at)
        return [f"{word[:at]}-{word[at:]}" for at in places]

    @cache
    def forms(piece: str) -> list[str]:
        """Of what stands between two spaces."""
        if piece.isalpha():
            return split(piece)
        found, known, parts = [], tongue.known_words, piece.split("-")
        # German and its kin may write any compound solid.
        if not tongue.is_english and all(part.isalpha() and part[1:].islower() for part in parts):
            return [parts[0] + "".join(parts[1:]).lower()]
        for word in _LETTERS.finditer(piece):
            before, after = piece[: word.start()], piece[word.end() :]
            found += [before + form + after for form in split(word[0])]
            joins = word[0].lower() in prefixes or (len(word[0]) > 3 and word[0][-1] == "o")
            whole = not before and len(word[0]) > 1 and word[0].lower() in known and after[1:] in known
            if (joins or whole) and after[:1] == "-" and after[1:4].isalpha():
                found.append(before + word[0] + after[1:])
        return found

    def apply(text: str) -> list[str]:
        # In a long entry only "non" is worth a copy, since it turns the meaning of the rest around.
        if text.count(" ") >= _FEW_WORDS and "non" not in text and "Non" not in text:
            return []
        if proper_names and text[0].isupper():  # "Streptococcus" is never "Strepto-coccus".
            return []
        pieces = text.split(" ")
        if not any(others := list(map(forms, pieces))):
            return []
        return [
            " ".join([*pieces[:k], form, *pieces[k + 1 :]]) for k, own in enumerate(others) for form in own
        ]

    return apply
