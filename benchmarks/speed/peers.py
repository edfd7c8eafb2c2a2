"""Ours and the peers behind one interface: given strings, each returns whole-word offsets and ids.

The peers ignore case, which is as near as they come to our settings, and none of them stems. Each does the
least work that yields the offsets, in its own fastest way.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

from conceptmatch import Annotator, Mention, Ontology
from conceptmatch.entries.build import build_entries
from conceptmatch.settings import AnnotatorSettings

# The ids of each lower-cased string.
Terms = dict[str, list[str]]
Found = list[tuple[int, int, list[str]]]


class Matcher(NamedTuple):
    find: Callable[[str], Any]
    """What is timed."""
    mentions: Callable[[Any], Iterable[Mention]]
    """From what `find` returns to what is scored."""


def _longest(found: Found) -> Iterable[Mention]:
    reach = 0
    for start, end, ids in sorted(found, key=lambda match: (match[0], -match[1])):
        if start >= reach:
            reach = end
            yield from (Mention(id, ((start, end),)) for id in ids)


def _padded(text: str) -> str:
    """Lower case with the offsets kept, and a space that serves as the neighbour of both ends."""
    return text.replace("İ", "I").lower() + " "


def ahocorasick_rs(terms: Terms, dfa: bool = False) -> Matcher:
    from ahocorasick_rs import AhoCorasick, Implementation, MatchKind

    kind = Implementation.DFA if dfa else Implementation.ContiguousNFA
    automaton = AhoCorasick(list(terms), MatchKind.LeftmostLongest, False, kind)
    ids = list(terms.values())

    def find(text: str) -> Found:
        lower = _padded(text)
        return [
            (start, end, ids[pattern])
            for pattern, start, end in automaton.find_matches_as_indexes(lower)
            if not (lower[start - 1].isalnum() or lower[min(end, len(text))].isalnum())
        ]

    return Matcher(find, _longest)


def pyahocorasick(terms: Terms) -> Matcher:
    import ahocorasick

    automaton = ahocorasick.Automaton()
    for string, ids in terms.items():
        automaton.add_word(string, (len(string), ids))
    automaton.make_automaton()

    def find(text: str) -> Found:
        lower = _padded(text)
        return [
            (last + 1 - length, last + 1, ids)
            for last, (length, ids) in automaton.iter_long(lower)
            if not (lower[last - length].isalnum() or lower[min(last + 1, len(text))].isalnum())
        ]

    return Matcher(find, _longest)


def flashtext2(terms: Terms) -> Matcher:
    from flashtext2 import KeywordProcessor

    processor = KeywordProcessor(case_sensitive=True)
    for string in terms:
        processor.add_keyword(string)
    return Matcher(
        # Its offsets are right only in ASCII text, so every other character becomes a question mark.
        lambda text: processor.extract_keywords_with_span(text.encode("ascii", "replace").decode().lower()),
        lambda found: _longest([(start, end, terms[string]) for string, start, end in found]),
    )


def phrase_matcher(terms: Terms) -> Matcher:
    import spacy
    from spacy.matcher import PhraseMatcher

    nlp = spacy.blank("en")
    matcher = PhraseMatcher(nlp.vocab, attr="LOWER")
    ids = {}
    for string, pattern in zip(terms, map(nlp.make_doc, terms), strict=True):
        matcher.add(string, [pattern])
        ids[nlp.vocab.strings[string]] = terms[string]

    def find(text: str) -> Found:
        spans: Sequence[Any] = matcher(nlp.make_doc(text), as_spans=True)
        return [(span.start_char, span.end_char, ids[span.label]) for span in spans]

    return Matcher(find, _longest)


PEERS: dict[str, Callable[[Terms], Matcher]] = {
    "ahocorasick-rs": ahocorasick_rs,
    "ahocorasick-rs (DFA)": partial(ahocorasick_rs, dfa=True),
    "pyahocorasick": pyahocorasick,
    "flashtext2": flashtext2,
    "PhraseMatcher": phrase_matcher,
}


def ours(annotator: Annotator, read: bool = True) -> Matcher:
    """Read, each result becomes a tuple as the peers' do."""
    if not read:
        return Matcher(annotator.annotate, lambda annotations: annotations.mentions())
    return Matcher(
        lambda text: [(a.id, a.spans) for a in annotator.annotate(text)],
        lambda found: map(Mention._make, found),
    )


def terms_of(ontology: Ontology, selection: dict[str, Any]) -> Terms:
    """The strings that our conceptmapper preset looks for."""
    terms: Terms = {}
    for entry in build_entries(ontology, AnnotatorSettings(**selection)):
        ids = terms.setdefault(entry.text.lower(), [])
        if entry.concept.id not in ids:
            ids.append(entry.concept.id)
    return terms
