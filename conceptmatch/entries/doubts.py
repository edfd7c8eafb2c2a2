"""The entries that seldom mean their concept: those to drop, and those that need the document's support."""

import re
from collections import defaultdict
from itertools import groupby

from conceptmatch.entries.entries import Entry, Exclusions
from conceptmatch.entries.variants import Stock
from conceptmatch.runtime import resources
from conceptmatch.settings import AnnotatorSettings
from conceptmatch.text import english
from conceptmatch.text.folding import GREEK_NAMES
from conceptmatch.text.languages import language

# No longer entry is an everyday word.
_SHORT = 20
# An acronym that a vocabulary uses in so many of its names, as ChEBI does DNA, is a word of its field.
_ESTABLISHED = 3
_WORDS = re.compile(r"[^\W_]+(?:\+|-$)?").findall
_LONG_WORD_FIRST = re.compile(r"([^\W_]{5,}+)[\W_]+[^\W_]").match
_NUMERAL = re.compile("(?i)i{2,3}[abc]?|iv[ab]?|vi{1,3}|ix|x(?:i{1,3}|iv|vi{0,3}|ix)").fullmatch
_ACRONYM = re.compile(r"[A-Z][A-Z0-9-]{1,7}").fullmatch
# Up to three capitals, two letters that are no element's, or a number and a capital, as in "16S".
_ELEMENT = "|".join(sorted(resources.words("elements")))
_THREE_LETTERS = re.compile(rf"[A-Z][A-Z-]?[A-Z]|(?!(?:{_ELEMENT})$)[A-Z][a-z]|\d\d?[A-Z]").fullmatch


def _misleads(entry: Entry, settings: AnnotatorSettings) -> bool:
    """Whether a short entry is, or comes down to, everyday words."""
    tongue, words = language(settings.language), _WORDS(entry.text)
    plain = [word.lower() if word[1:].islower() else word for word in words]
    if all(
        word in tongue.function_words or (len(word) < 4 and word.rstrip("+-").isdigit()) for word in plain
    ):
        return True
    is_numeral = settings.spelling_variants and _NUMERAL(words[-1])
    if is_numeral and tongue.function_words.issuperset(map(str.lower, words[:-1])):
        return True
    if len(words) > 1:
        return False
    # A loose synonym that the user asked for by its scope is trusted like an exact one.
    [word], loose = plain, entry.scope == "related" and settings.synonyms == "specific"
    if len(word) < (3 if (loose or entry.rule) and "+" not in word else settings.min_length):
        return True
    if word in GREEK_NAMES or english.singular(word) == "fig":
        return True
    if "optional_heads" in entry.rule and english.is_adjective(word):
        return True  # "Poor" is no "poor concentration", nor "catalytic" a "catalytic activity".
    unwanted = settings.common_words == "drop" or (settings.common_words == "strict" and plain != words)
    return (loose or unwanted) and word in tongue.known_words


def without_everyday_words(entries: list[Entry], settings: AnnotatorSettings) -> list[Entry]:
    function_words = language(settings.language).function_words
    return [
        entry
        for entry in entries
        if not (entry.rule and entry.text.rpartition(" ")[2] in function_words)
        and (
            len(entry.text) > _SHORT
            or ((first := _LONG_WORD_FIRST(entry.text)) and first[1].lower() not in function_words)
            or not _misleads(entry, settings)
        )
    ]


def _abbreviates(acronym: str, names: list[str]) -> bool:
    """Whether it has only letters, and these stand in one of the names, the first as an initial."""
    letters = acronym.replace("-", "").lower()
    spelled = re.compile(rf"\b{letters[0]}" + "".join(f"[^{one}]*+{one}" for one in letters[1:])).search
    return letters.isalpha() and any(
        spelled(name) or set(letters) <= {w[0] for w in _WORDS(name)} for name in names
    )


def _marked(entry: Entry, rule: str) -> Entry:
    return entry._replace(rule=f"{rule}+{entry.rule}".rstrip("+"))


def with_support(entries: list[Entry], stock: Stock) -> list[Entry]:
    """Mark the entries that count only beside another name of their concept, and add the short acronyms."""
    settings, ambiguous = stock.settings, Exclusions(map(english.singular, stock.settings.ambiguous))
    level, waiting = settings.acronym_support, defaultdict(list)
    is_doubtful = {"all": _ACRONYM, "three-letter": _THREE_LETTERS}.get(level, lambda _: None)
    for entry in stock.entries:
        if len(entry.text) < settings.min_length and _ACRONYM(entry.text):
            waiting[entry.concept.id].append(_marked(entry, "acronym_support"))

    def needs_support(entry: Entry) -> bool:
        if "optional_heads" in entry.rule:
            doubtful = level != "none" and _THREE_LETTERS(entry.text)
        else:
            doubtful = entry.scope != "name" and is_doubtful(entry.synonym)
        if not doubtful or entry.synonym in settings.sure_acronyms:
            return False
        return "optional_heads" in entry.rule or stock.uses[entry.text.lower()] < _ESTABLISHED

    def doubt(entry: Entry) -> str:
        if ambiguous.strings and english.singular(entry.text) in ambiguous:
            return "ambiguous"
        return "acronym_support" if not entry.text[0].islower() and needs_support(entry) else ""

    short = {
        n: rule for n, entry in enumerate(entries) if len(entry.text) <= _SHORT and (rule := doubt(entry))
    }
    if not (short or waiting):
        return entries
    marked = []
    for id, group in groupby(enumerate(entries), lambda pair: pair[1].concept.id):
        own = list(group)
        for number, entry in own:
            if not (rule := short.get(number, "")):
                marked.append(entry)
            elif rule == "ambiguous" or level != "all" or "optional_heads" in entry.rule:
                marked.append(_marked(entry, rule))
            elif not (names := [e.text.lower() for _, e in own if not _ACRONYM(e.synonym)]):
                marked.append(entry)
            # A disease shares the others, such as "HFE" and "WT1", with its gene, which they mostly mean.
            elif _abbreviates(entry.synonym, names):
                marked.append(_marked(entry, rule))
        marked += waiting.pop(id, [])
    return marked
