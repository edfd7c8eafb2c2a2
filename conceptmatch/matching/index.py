"""Building an index: entries in, flat integer arrays out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from conceptmatch.annotations import Labels
from conceptmatch.dictionary.entries import SCOPES, Entry, labels_of
from conceptmatch.kernels.compiled import frozen, offsets_of
from conceptmatch.kernels.strings import Array
from conceptmatch.matching import arrays, skip_any, trie, unordered
from conceptmatch.matching.arrays import STOP, Lexicon
from conceptmatch.matching.signs import read_signs
from conceptmatch.runtime import limits, resources
from conceptmatch.settings import AnnotatorSettings
from conceptmatch.text.normalise import Normaliser
from conceptmatch.text.scan import scan_joined
from conceptmatch.text.traits import traits
from conceptmatch.text.wordtable import Interner, Table, find

# The parameters that turn entries into an index. Settings that agree on them share it.
PARAMETERS = (
    "case_match",
    "stemmer",
    "stop_words",
    "signs",
    "punctuation",
    "prefer_closest",
    "abbreviations",
    "coordination",
)
# The structures that strategies search, each with its type and its builder.
STRUCTURES: dict[str, tuple[Any, Any]] = {
    "trie": (trie.Trie, trie.build),
    "bags": (trie.Trie, unordered.build),
    "anchors": (skip_any.Anchors, skip_any.build),
}


_SCOPE_COST = {"learned": 0, "name": 0, "exact": 3, "narrow": 8, "related": 8, "broad": 8}


def normaliser_of(settings: AnnotatorSettings) -> Normaliser:
    return Normaliser(settings.tokenizer, settings.case_match, settings.stemmer)


class Words:
    """Distinct words. They remember their last normal forms, which the next settings often share."""

    def __init__(self, words: list[str], remember: int = 1) -> None:
        self.words, self._remember = words, remember
        self._normal: dict[Normaliser, list[str]] = {}

    def normal(self, normaliser: Normaliser) -> list[str]:
        if (normal := self._normal.get(normaliser)) is None:
            normal = normaliser(self.words)
            self._normal = dict([*self._normal.items(), (normaliser, normal)][-self._remember :])
        return normal


class Encoded(NamedTuple):
    """Per distinct word: its token id and, if matches are checked, its stricter forms."""

    ids: Array
    forms: Array


def encode(words: Words, settings: AnnotatorSettings, checks: int, number: Any) -> Encoded:
    """Encode the words of entries or of a text; `number` gives a list of strings their vocabulary rows."""
    normaliser = normaliser_of(settings)
    normal = words.normal(normaliser)
    ids = number(normal)
    if stop_words := {word.lower() for word in resources.stop_words(settings.stop_words)}:
        ids[[k for k, word in enumerate(normal) if word.lower() in stop_words]] = STOP
    forms = np.zeros((len(normal) if checks else 0, 4), np.int32)
    if checks:
        spellings = normaliser.spell(words.words)
        forms[:, arrays.SPELLING] = number(spellings)
        forms[:, arrays.FOLDED] = number([spelling.lower() for spelling in spellings])
        forms[:, arrays.TRAITS] = list(map(traits, spellings))
    return Encoded(ids, forms)


@dataclass
class Index:
    vocabulary: Table
    lexicon: Lexicon
    labels: Labels
    structures: dict[str, Any] = field(default_factory=dict)

    @property
    def vocabulary_size(self) -> int:
        return len(self.vocabulary.keys)

    def structure(self, name: str) -> Any:
        if name not in self.structures:
            self.structures[name] = STRUCTURES[name][1](self.lexicon, self.vocabulary_size)
        return self.structures[name]

    def encode(self, words: Words, settings: AnnotatorSettings) -> Encoded:
        return encode(words, settings, self.lexicon.checks, lambda strings: find(self.vocabulary, strings))


def _keeping(lexicon: Lexicon, kept: Array) -> Lexicon:
    """A lexicon with only some of its tokens."""
    offsets = offsets_of(kept)[lexicon.offsets].astype(np.int32)
    forms = lexicon.forms[kept] if lexicon.checks else lexicon.forms
    return frozen(lexicon._replace(offsets=offsets, ids=lexicon.ids[kept], forms=forms))


def _looseness(entry: Entry) -> int:
    """What counts against an entry when several match one span; a token's case counts 1, its ending 2."""
    return (
        _SCOPE_COST[entry.scope]
        + 4 * bool(entry.rule)
        + 4 * entry.rule.count("+")
        + 1024 * entry.concept.obsolete
    )


class Dictionary:
    """Entries, tokenised once for any number of indexes."""

    def __init__(self, entries: Sequence[Entry], tokenizer: str) -> None:
        self.entries = entries
        interner = Interner()
        self._scan = scan_joined([entry.text for entry in entries], tokenizer, interner, split=False)
        self._words = Words(interner.words().tolist())
        self._offsets = np.searchsorted(self._scan.spans[:, 0], self._scan.documents)
        self._learned = [n for n, entry in enumerate(entries) if entry.scope == "learned"]
        if entries:
            longest = int(np.diff(self._offsets).argmax())
            size = int(self._offsets[longest + 1] - self._offsets[longest])
            limits.ENTRY.check(size, f"An entry of {entries[longest].concept.id}")

    @cached_property
    def labels(self) -> Labels:
        return labels_of(self.entries)

    def within(self, corpus: Words, batch: Sequence[AnnotatorSettings]) -> "Dictionary":
        """Only the entries that a corpus has the words for, under settings that normalise alike."""
        normaliser = normaliser_of(batch[0])
        present = set(corpus.normal(normaliser))
        skipped = {word.lower() for one in batch for word in resources.stop_words(one.stop_words)}
        lacking = [w not in present and w.lower() not in skipped for w in normaliser(self._words.words)]
        alive = np.diff(offsets_of(np.array(lacking)[self._scan.words])[self._offsets]) == 0
        entries = [self.entries[n] for n in np.flatnonzero(alive).tolist()]
        if any(one.abbreviations for one in batch):  # A short form is judged by its concept's other names.
            ids = {entry.concept.id for entry in entries}
            entries = [entry for entry in self.entries if entry.concept.id in ids]
        return Dictionary(entries, normaliser.tokenizer)

    @cached_property
    def _signs(self) -> Array:
        signs = np.zeros(len(self._scan.spans), np.int32)
        read_signs(self._scan.buffer.data, self._scan.spans, signs)
        return signs

    def index(self, settings: AnnotatorSettings) -> Index:
        checks = (
            arrays.PER_ENTRY * (settings.case_match == "per_entry")
            | arrays.SIGNS * settings.signs
            | arrays.PAUSES * settings.punctuation
            | arrays.CLOSEST * settings.prefer_closest
            | arrays.RANKED * (settings.abbreviations or settings.coordination or bool(self._learned))
        )
        interner = Interner(len(self._words.words) + 1)
        ids, forms = encode(self._words, settings, checks, interner.add_words)
        if checks:
            forms = forms[self._scan.words]
            forms[:, arrays.SIGN] = self._signs
        terms = np.zeros((len(self.entries), 6), np.int32)
        terms[:, arrays.CONCEPT], terms[:, arrays.HIDDEN] = (
            self.labels.codes[:, 0],
            [entry.concept.obsolete for entry in self.entries],
        )
        terms[:, arrays.RANK] = arrays.LISTED * arrays.TIER
        if checks:
            loose = self.labels.codes[self.labels.codes[:, 2] == SCOPES.index("related"), 0]
            terms[:, arrays.LOOSE] = np.isin(terms[:, arrays.CONCEPT], loose)
        if settings.prefer_closest:
            terms[:, arrays.RANK] += np.fromiter(map(_looseness, self.entries), np.int32)
        for number in self._learned:
            entry = self.entries[number]
            terms[number, arrays.RANK] = arrays.TIER * (arrays.IN_CONTEXT if entry.rule else arrays.LEARNED)
        for column, words in (arrays.BEFORE, "before"), (arrays.AFTER, "after"):
            if rows := [number for number in self._learned if getattr(self.entries[number], words)]:
                context = [getattr(self.entries[number], words) for number in rows]
                terms[rows, column] = interner.add_words(normaliser_of(settings)(context))
        lexicon = Lexicon(self._offsets, ids[self._scan.words], forms, terms, checks)
        return Index(frozen(interner.table()), _keeping(lexicon, lexicon.ids != STOP), self.labels)
