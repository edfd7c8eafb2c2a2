"""The adjectives and verbs that belong to a noun, by English and Latin word formation.

A rule may make a string that is no word. That is harmless, since no text holds it.
"""

from collections.abc import Iterator
from functools import cache, lru_cache

from conceptmatch.runtime import resources
from conceptmatch.text import english
from conceptmatch.text.frequency import per_million

_LONGEST_ENDING = 12
# Times in a million words.
_IN_USE, _EVERYDAY = 0.05, 1.0


@cache
def _rules(name: str) -> dict[str, tuple[str, ...]]:
    return {row[0]: row[1:] for row in resources.rows(name)}


def _derive(noun: str, name: str) -> Iterator[str]:
    """Apply the rule for the whole word, or else for its longest ending."""
    rules = _rules(name)
    if noun in rules:
        yield from rules[noun]
        return
    for cut in range(max(2, len(noun) - _LONGEST_ENDING), len(noun)):
        if (endings := rules.get("-" + noun[cut:])) is not None:
            yield from (noun[:cut] + ending[1:] for ending in endings)
            return


@lru_cache(2**16)
def adjectives(noun: str) -> tuple[str, ...]:
    """ "nucleus" gives "nuclear", and "apoptosis" gives "apoptotic"."""
    return tuple(word for word in _derive(noun, "adjective-endings") if word not in english.lexicon().verb)


@lru_cache(2**16)
def medical_adjectives(noun: str) -> tuple[str, ...]:
    """ "hypotonia" gives "hypotonic", and "hypertension" gives "hypertensive"."""
    return tuple(_derive(noun, "medical-adjectives"))


def irregular_adjectives() -> list[tuple[str, str]]:
    """Nouns with an adjective that no ending gives, such as "kidney" and "renal"."""
    rules = _rules("adjective-endings")
    return [(noun, word) for noun, words in rules.items() if noun[0] != "-" for word in words]


@cache
def _inflections() -> dict[str, list[str]]:
    forms: dict[str, list[str]] = {}
    for form, lemmas in english.lexicon().verb.items():
        for lemma in lemmas.split("/"):
            forms.setdefault(lemma, []).append(form)
    return forms


def _is_verbal(form: str) -> bool:
    """ "signal" and "segments" are nouns far more often than forms of "signaling" and "segmentation"."""
    return form.endswith(("ed", "ing")) or form not in english.lexicon().noun


@lru_cache(2**16)
def verbs(noun: str) -> tuple[str, ...]:
    """Every form of the verb that a noun of action comes from: "expression" gives "expressed" and so on."""
    candidates = list(_derive(noun, "verb-endings"))
    for verb in candidates:
        if verb in _inflections():
            return tuple(form for form in _inflections()[verb] if form != noun and _is_verbal(form))
    for verb in candidates[:1]:
        if verb.endswith(("ate", "ize", "ise", "ose", "yze")) and (
            noun not in english.known_words() or noun.endswith(("ylation", "ization", "isation"))
        ):
            return verb, verb + "s", verb + "d", verb[:-1] + "ing"
    return ()


def is_listed(noun: str) -> bool:
    """Whether a noun's adjectives are listed for it, and do not just follow from its ending."""
    return noun in _rules("adjective-endings")


def is_everyday_verb(forms: tuple[str, ...]) -> bool:
    """Whether a verb with these forms mostly has no technical sense, as "age" and "reproduce" have none."""
    return sum(map(per_million, forms)) >= _EVERYDAY and resources.words("technical-verbs").isdisjoint(forms)


def conjugations(word: str) -> tuple[str, ...]:
    """Every form of the verbs that a word is a form of."""
    lemmas = english.lexicon().verb.get(word, "").split("/")
    return tuple(form for lemma in lemmas for form in _inflections().get(lemma, ()))


@cache
def _inverse(name: str) -> dict[str, list[str]]:
    sources: dict[str, list[str]] = {}
    for source, results in _rules(name).items():
        for result in results:
            sources.setdefault(result, []).append(source)
    return sources


def _underived(word: str, name: str) -> list[str]:
    """The nouns that a rule might have made this word from."""
    inverse = _inverse(name)
    cuts = range(max(2, len(word) - _LONGEST_ENDING), len(word) + 1)
    return inverse.get(word, []) + [
        word[:cut] + end[1:] for cut in cuts for end in inverse.get("-" + word[cut:], ())
    ]


def has_rival_noun(adjective: str, noun: str) -> bool:
    """Whether an adjective is in use, and may as well be that of another noun that is."""
    stem = adjective.removesuffix("ic")
    rivals = _underived(adjective, "adjective-endings") + [f"{stem}y", f"{stem}ics"] * (
        adjective != stem != noun[:-1]
    )
    others = (rival for rival in rivals if noun not in (rival, english.singular(rival)))
    return per_million(adjective) >= _IN_USE and any(per_million(other) >= _IN_USE for other in others)


def nouns_of_adjective(word: str) -> tuple[str, ...]:
    return tuple(noun for noun in _underived(word, "adjective-endings") if word in adjectives(noun))


def nouns_of_verb(word: str) -> tuple[str, ...]:
    lemmas = filter(None, english.lexicon().verb.get(word, "").split("/"))
    return tuple(
        noun for lemma in lemmas for noun in _underived(lemma, "verb-endings") if word in verbs(noun)
    )


def is_action(noun: str) -> bool:
    """Whether a noun names an action, so that "Y X" can be said as "X of Y"."""
    return noun.endswith(("sis", "ism")) or bool(verbs(noun)) or noun in resources.words("action-nouns")
