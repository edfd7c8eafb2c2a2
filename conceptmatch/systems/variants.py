"""A word's variants for the MetaMap-style system, by rule, where MetaMap has the SPECIALIST lexicon."""

from functools import lru_cache

from conceptmatch.text import derivations, english
from conceptmatch.text.folding import transliterate
from conceptmatch.text.rewriting import rewrite

# The kinds of variant, in the order in which `derivational_variants` admits them, and MetaMap's distances.
INFLECTED, ADJ_NOUN, DERIVED = range(3)
INFLECTION, ACRONYM, DERIVATION = 1, 2, 3


def respell(texts: list[str]) -> list[str]:
    """Lower case and American spelling: spelling variants are one word, at distance 0."""
    return rewrite("spellings", [(t if t.isascii() else transliterate(t)).lower() for t in texts])


def acronym_key(letters: str) -> str:
    """The made-up word under which an acronym is indexed, so that only a word in capitals reaches it."""
    return f"0{letters.lower()}0"


@lru_cache(2**16)
def variants(word: str) -> tuple[tuple[str, int, int], ...]:
    """The singular of each variant of a word as typed, with its distance and kind; the nearest first."""
    [spelled] = respell([word])
    base = english.singular(spelled)
    found = {base: (0, INFLECTED)}

    def add(forms: tuple[str, ...], distance: int, kind: int) -> None:
        for form in forms:
            found.setdefault(english.singular(form), (distance, kind))

    if word.removesuffix("s").isupper() and word.isalpha():
        found[acronym_key(word.removesuffix("s"))] = ACRONYM, INFLECTED
        add((spelled[:-1],) * word.endswith("s"), INFLECTION, INFLECTED)
    if spelled.isalpha() and 3 < len(spelled) < 60:
        add(derivations.conjugations(spelled), INFLECTION, INFLECTED)
        add(derivations.adjectives(base) + derivations.nouns_of_adjective(base), DERIVATION, ADJ_NOUN)
        add(derivations.verbs(base) + derivations.nouns_of_verb(spelled), DERIVATION, DERIVED)
    return tuple((form, *found[form]) for form in found)
