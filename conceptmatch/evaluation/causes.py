"""Why each false positive and each miss came about."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from conceptmatch.annotations import Annotation
from conceptmatch.assertions.detector import detect_assertions
from conceptmatch.documents import Document, Mention, covered_text
from conceptmatch.evaluation.metrics import overlapping
from conceptmatch.ontology import Ontology

# An error gets the first cause that fits.
CAUSES = {
    "discontinuous": "The gold annotation has a gap, which the match lacks.",
    "wrong boundary": "The right concept was found over other characters.",
    "ancestor or descendant": "A more general or more specific concept was found in that place.",
    "ambiguous string": "The same characters were given to another concept.",
    "loose synonym": "The string is a broad, narrow or related synonym.",
    "no entry": "The text is no name or synonym of its concept.",
    "entry not matched": "The text is an entry, but its case, a filter or a longer match hid it.",
    "not in the gold": "An entry matched where the gold has no related concept.",
}
# The same for gold with no offsets.
LISTED_CAUSES = {
    "not affirmed": "The concept was found, but as negated, uncertain, hypothetical or another person's.",
    "ancestor or descendant": "The other side has a more general or more specific concept for the document.",
    "not found": "No entry of the concept matched in the document.",
    "not in the gold": "An entry matched, and the document's list has no related concept.",
}
_LOOSE = ("broad", "narrow", "related")
LONGEST_TERM = 5


class Error(NamedTuple):
    missed: bool
    """Whether this is gold that was not found, as opposed to a false positive."""
    cause: str
    document: Document
    mention: Mention
    text: str
    entry: str
    """The entry that matched there; for a miss, the one that matched instead or else the one not matched."""


def _folded(text: str) -> str:
    return " ".join(text.replace("_", " ").lower().split())


def _describe(found: Annotation) -> str:
    return f"{found.synonym} ({', '.join(filter(None, (found.scope, found.rule)))})"


def _confusion(gold: Mention, predicted: Mention, ancestors: Callable[[str], dict[str, int]]) -> str | None:
    """How two overlapping mentions that differ are related, if they are."""
    if gold.id == predicted.id:
        return "discontinuous" if len(gold.spans) > 1 else "wrong boundary"
    if gold.id in ancestors(predicted.id) or predicted.id in ancestors(gold.id):
        return "ancestor or descendant"
    return "ambiguous string" if gold.spans == predicted.spans else None


def find_errors(
    ontology: Ontology, documents: Sequence[Document], results: Iterable[Iterable[Annotation]]
) -> list[Error]:
    """Every strict false positive and miss, with its cause."""
    ancestors, order = cache(ontology.ancestors), list(CAUSES).index

    @cache
    def entry_for(id: str, text: str) -> tuple[str, str]:
        strings = [(ontology[id].name, "name"), *ontology[id].synonyms] if id in ontology else []
        for string, scope in sorted(strings, key=lambda entry: entry[1] in _LOOSE):
            if _folded(string) == _folded(text):
                return "loose synonym" if scope in _LOOSE else "entry not matched", f"{string} ({scope})"
        return "no entry", ""

    errors = []
    for document, result in zip(documents, results, strict=True):
        found = {Mention(a.id, a.spans): a for a in result}
        gold, predicted = list(dict.fromkeys(document.mentions)), list(found)
        right = found.keys() & gold
        readings = Counter(mention.spans for mention in predicted)
        clues: dict[Mention, list[tuple[str, str]]] = defaultdict(list)
        for g, p, _ in overlapping(gold, predicted):
            if gold[g] != predicted[p] and (cause := _confusion(gold[g], predicted[p], ancestors)):
                for mention in gold[g], predicted[p]:
                    clues[mention].append((cause, _describe(found[predicted[p]])))
        for mention in (m for m in [*predicted, *gold] if m not in right):
            text, options = covered_text(document.text, mention.spans), clues.get(mention, [])
            if annotation := found.get(mention):
                cause = "loose synonym" if annotation.scope in _LOOSE else "not in the gold"
                options.append(
                    ("ambiguous string" if readings[mention.spans] > 1 else cause, _describe(annotation))
                )
            else:
                options.append(
                    ("discontinuous", "") if len(mention.spans) > 1 else entry_for(mention.id, text)
                )
            cause, entry = min(options, key=lambda option: order(option[0]))
            errors.append(Error(annotation is None, cause, document, mention, text, entry))
    return errors


def find_listed_errors(
    ontology: Ontology, documents: Sequence[Document], results: Iterable[Iterable[Annotation]]
) -> list[Error]:
    """Every id that a document has on one side only, with its cause and its first mention."""
    ancestors, errors = cache(ontology.ancestors), []
    for document, result in zip(documents, results, strict=True):
        found, gold = list(result), dict.fromkeys(mention.id for mention in document.mentions)
        said = detect_assertions(document.text, found)
        affirmed = {a.id: a for a, own in zip(found[::-1], said[::-1], strict=True) if own.affirmed}
        mentioned = {a.id: a for a in found[::-1]} | affirmed
        for missed, own, others in (False, affirmed, gold), (True, gold, affirmed):
            for id in (id for id in own if id not in others):
                if missed and id in mentioned:
                    cause = "not affirmed"
                elif any(id in ancestors(other) or other in ancestors(id) for other in others):
                    cause = "ancestor or descendant"
                else:
                    cause = "not found" if missed else "not in the gold"
                a = mentioned.get(id)
                spans, text, entry = (a.spans, a.text, _describe(a)) if a else ((), "", "")
                errors.append(Error(missed, cause, document, Mention(id, spans), text, entry))
    return errors


def found_by_length(
    ontology: Ontology, documents: Sequence[Document], errors: Iterable[Error]
) -> dict[int, tuple[int, int]]:
    """By the words in a concept's name (0 if unknown, at most `LONGEST_TERM`): gold found, and all gold."""

    @cache
    def length(id: str) -> int:
        return min(len(_folded(ontology[id].name).split()), LONGEST_TERM) if id in ontology else 0

    gold = Counter(length(mention.id) for document in documents for mention in set(document.mentions))
    missed = Counter(length(error.mention.id) for error in errors if error.missed)
    return {words: (gold[words] - missed[words], gold[words]) for words in sorted(gold)}
