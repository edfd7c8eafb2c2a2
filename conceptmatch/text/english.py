"""Facts about English words, from lemminflect's table and our own lists."""

import gzip
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from conceptmatch.runtime import resources
from conceptmatch.runtime.bulk import building


class Lexicon(NamedTuple):
    """Per part of speech, the lemmas of each word, joined by "/"."""

    noun: dict[str, str]
    verb: dict[str, str]
    adj: dict[str, str]
    adv: dict[str, str]
    aux: dict[str, str]


@cache
def lexicon() -> Lexicon:
    """lemminflect's table, read from its files, since importing it would import spaCy."""
    spec = find_spec("lemminflect")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("lemminflect is missing. Reinstall conceptmatch.")
    folder = Path(spec.origin).with_name("resources")
    lines = gzip.decompress((folder / "lemma_lu.csv.gz").read_bytes()).decode().splitlines()
    lines += (folder / "lemma_overrides.csv").read_text(encoding="utf-8").lower().splitlines()
    tables: dict[str, dict[str, str]] = {part: {} for part in Lexicon._fields}
    with building():
        for line in lines:
            if line and line[0] != "#":
                word, part, lemmas = line.strip().split(",")
                tables[part][word] = lemmas
    return Lexicon(**tables)


@cache
def known_words() -> frozenset[str]:
    return resources.words("function-words").union(*lexicon())


@cache
def _classical() -> dict[str, str]:
    return {row[0]: row[1] for row in resources.rows("classical-plurals")}


def plural_rules() -> list[tuple[str, str]]:
    """What `singular` does to a word that is not known, as patterns for `rewriting`."""
    regular = {"s": "", "ss": "ss", "us": "us", "is": "is", "..ies": "y"}
    regular |= {ending: ending[:-2] for ending in ("sses", "xes", "ches", "shes", "uses")}
    classical = {end: one for end, one in _classical().items() if end[-1] in "aeis" and 3 < len(end) < 15}
    return [(f"{ending}$", replacement) for ending, replacement in (regular | classical).items()]


def _classical_singular(word: str) -> str | None:
    """A Latin or Greek plural's singular. The list holds endings, so compounds follow their last part."""
    if word[-1] in "aeis":
        endings = _classical()
        for length in range(min(len(word), 14), 3, -1):
            if singular := endings.get(word[-length:]):
                return word[:-length] + singular
    return None


def _regular_singular(word: str) -> str:
    if not word.endswith("s") or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "xes", "ches", "shes", "uses")) else word[:-1]


def _in_case_of(token: str, base: str) -> str:
    """`base`, with the letters that it shares with `token` as they were typed."""
    if token.isupper():
        return base.upper()
    shared = 0
    while shared < min(len(token), len(base)) and token[shared].lower() == base[shared]:
        shared += 1
    return token[:shared] + base[shared:] if shared else base.capitalize() if token[0].isupper() else base


def lemma(token: str) -> str:
    """The alphabetically first lemma over all parts of speech, or else the singular; case is kept."""
    if len(token) <= 3 or not token.isalpha():
        return token
    word = token.lower()
    base = word
    if word in known_words():
        listed = "/".join(table[word] for table in lexicon() if word in table)
        base = min(listed.split("/")) or word
        if base == word:
            base = _classical().get(word, word)
    else:
        base = _classical_singular(word) or _regular_singular(word)
    return token if base == word else base if token == word else _in_case_of(token, base)


def singular(token: str) -> str:
    """A noun's singular. Other words, and tokens that `lemma` leaves alone, stay; case is kept."""
    if len(token) <= 3 or not token.isalpha():
        return token
    word = token.lower()
    if word in resources.words("function-words"):  # "Does" is no plural of "doe".
        return token
    if word in known_words():
        lemmas = lexicon().noun.get(word, word).split("/")
        base = _classical().get(word) or min(lemmas, key=lambda lemma: (lemma == word, lemma != word[:-1]))
        # The table lists some plurals as their own lemmas, and others only as verbs.
        if base == word and (
            (regular := _regular_singular(word)) in lexicon().noun or regular in lexicon().verb
        ):
            base = regular
    else:
        base = _classical_singular(word) or _regular_singular(word)
    return token if base == word else base if token == word else _in_case_of(token, base)


def is_adjective(word: str) -> bool:
    """Whether a word in lower case is mostly one, by its comparative or ending, or as it is no noun."""
    words = lexicon()
    if word not in words.adj:
        return word not in words.noun and word.endswith(("ic", "al", "ous", "ed"))
    return word not in words.noun or f"{word}er" in words.adj or word.endswith(("ic", "al"))
