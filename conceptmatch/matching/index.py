"""Building an index: entries in, flat integer arrays out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from conceptmatch.entries.entries import SCOPES, UNSURE_RULES, Entry, by_rule, labels_of
from conceptmatch.kernels.compiled import frozen, offsets_of
from conceptmatch.kernels.strings import Array
from conceptmatch.labels import Labels
from conceptmatch.matching import arrays, kin, kinship, skip_any, trie, unordered
from conceptmatch.matching.arrays import STOP, Lexicon
from conceptmatch.matching.generality import needlessly_specific
from conceptmatch.matching.names.build import hints_of
from conceptmatch.matching.names.hints import Hints
from conceptmatch.matching.reading import without_stop_words
from conceptmatch.matching.runs import row_of_token
from conceptmatch.matching.signs import POSSESSIVE, read_signs
from conceptmatch.matching.words import Encoded, Words, encode, normaliser_of, stop_words_of, ways_of
from conceptmatch.runtime import limits, resources
from conceptmatch.settings import AnnotatorSettings
from conceptmatch.text.bits import HOMOGRAPH, LINK, TYPO
from conceptmatch.text.derivations import irregular_adjectives
from conceptmatch.text.languages import language
from conceptmatch.text.scan import scan_joined
from conceptmatch.text.typos import Speller
from conceptmatch.text.wordtable import Interner, WordTable, find

# The structures that strategies search, each with its type and its builder.
STRUCTURES: dict[str, tuple[Any, Any]] = {
    "trie": (trie.Trie, trie.build),
    "bags": (trie.Trie, unordered.build),
    "anchors": (skip_any.Anchors, skip_any.build),
    "loose": (kin.Loose, None),  # It needs the entries' words, so it is built with the index.
    "names": (Hints, None),
}


_TOO_SPECIFIC = 4
_SCOPE_COST = {"learned": 0, "name": 0, "exact": 3, "narrow": 8, "related": 8, "broad": 8}


@dataclass
class Index:
    vocabulary: WordTable
    lexicon: Lexicon
    labels: Labels
    structures: dict[str, Any] = field(default_factory=dict)
    _speller: Speller | None = None
    quantities: Any = None
    """What `measurements` derives from the labels, once for all threads."""

    @property
    def vocabulary_size(self) -> int:
        return len(self.vocabulary.keys)

    def structure(self, name: str) -> Any:
        if name not in self.structures:
            self.structures[name] = STRUCTURES[name][1](self.lexicon, self.vocabulary_size)
        return self.structures[name]

    def encode(self, words: Words, settings: AnnotatorSettings) -> Encoded:
        """Encode the words of a text."""
        meant: list[str | None] = []
        if settings.typos:
            normaliser = normaliser_of(settings)
            meant = list(
                map(self.speller(settings).correct, normaliser.spell(words.words), words.normal(normaliser))
            )
            words = Words([new or old for new, old in zip(meant, words.words, strict=True)])
        encoded = encode(words, settings, self.lexicon.checks, lambda strings: find(self.vocabulary, strings))
        encoded.forms[np.flatnonzero([bool(word) for word in meant]), arrays.TRAITS] |= TYPO
        if "loose" in self.structures:
            forms, of_roots = encoded.forms, self.structures["loose"].kin
            forms[:, arrays.KIN] = np.where(_is_link(forms), kin.LINKING, of_roots[forms[:, arrays.ROOT]])
        return encoded

    def speller(self, settings: AnnotatorSettings) -> Speller:
        if self._speller is None:
            words, lexicon = self.vocabulary.words.tolist(), self.lexicon
            own = by_rule(self.labels, "")
            own = own[row_of_token(lexicon.offsets)]
            ids = dict(
                zip(lexicon.forms[own, arrays.FOLDED].tolist(), lexicon.ids[own].tolist(), strict=True)
            )
            ids |= {id: id for id in ids.values()}
            known = [words[row] for row in np.unique(lexicon.ids).tolist()]
            self._speller = Speller(
                {words[row]: id for row, id in ids.items()}, known, language(settings.language)
            )
        return self._speller


def _is_link(forms: Array) -> Array:
    """The "A" of "vitamin A" is none."""
    return np.asarray(forms[:, arrays.TRAITS] & (LINK | HOMOGRAPH) == LINK)


def _looseness(labels: Labels) -> Array:
    """What counts against each entry when several match one span; a token's case counts 1, its ending 2."""
    of_rules = np.array([4 * bool(rule) + 4 * rule.count("+") for rule in labels.rules.tolist()], np.int32)
    of_scopes = np.array([_SCOPE_COST[scope] for scope in SCOPES], np.int32)
    return np.asarray(of_scopes[labels.codes[:, 2]] + of_rules[labels.codes[:, 3]])


class Draft(NamedTuple):
    """All that an index needs of its entries, whose memory can be given back before it is finished."""

    settings: AnnotatorSettings
    interner: Interner
    lexicon: Lexicon
    labels: Labels
    roots: Array
    hints: Hints | None

    def finish(self) -> Index:
        structures: dict[str, Any] = {"loose": self._loose()} if self.settings.is_loose else {}
        structures |= {"names": self.hints} if self.hints else {}
        return Index(frozen(self.interner.table()), self.lexicon, self.labels, structures)

    def _loose(self) -> kin.Loose:
        settings, interner, lexicon, labels, roots, _ = self
        scopes = labels.codes[:, 2]
        usable = (scopes != SCOPES.index("learned")) & (lexicon.terms[:, arrays.HIDDEN] == 0)
        usable &= ~by_rule(labels, "derivations", "genus_initials", "symbol_variants")
        pairs: list[tuple[int, int]] = []
        if settings.language == "en":
            rows = resources.rows("same-words") if settings.word_synonyms else ()
            listed = [(row[0], word) for row in rows for word in row[1:]]
            listed += irregular_adjectives() if settings.adjective_forms else []
            normaliser = normaliser_of(settings)
            words = normaliser([word for pair in listed for word in pair])
            words = normaliser.roots(words) if settings.adjective_forms else words
            pairs += map(tuple, interner.add_words(words).reshape(-1, 2).tolist())
        if settings.word_synonyms and len(roots):
            own = usable & (scopes <= SCOPES.index("exact")) & by_rule(labels, "")
            pairs += kinship.synonym_pairs(lexicon, roots, own)
        return kinship.build(lexicon, roots, usable, pairs, len(interner))


class Dictionary:
    """Entries, tokenised once for any number of indexes."""

    def __init__(self, entries: Sequence[Entry], tokenizer: str) -> None:
        self.entries = entries
        interner = Interner()
        scan = scan_joined([entry.text for entry in entries], tokenizer, interner, split=False)
        self._scan = scan._replace(text="")  # Its bytes are enough, and memory is at its peak here.
        self._words = Words(interner.words().tolist())
        self._offsets = np.searchsorted(self._scan.spans[:, 0].copy(), self._scan.documents.astype(np.uint32))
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
        if (
            batch[0].is_loose
            or batch[0].typos
            or batch[0].spelling_variants
            or any(one.measurements or one.has_names for one in batch)
        ):
            return self  # A word of the corpus may stand for another.
        normaliser = normaliser_of(batch[0])
        present = set(corpus.normal(normaliser))
        skipped = {word for one in batch for word in stop_words_of(one)}
        lacking = [w not in present and w.lower() not in skipped for w in normaliser(self._words.words)]
        alive = np.diff(offsets_of(np.array(lacking)[self._scan.words])[self._offsets]) == 0
        entries = [self.entries[n] for n in np.flatnonzero(alive).tolist()]
        if any(one.abbreviations for one in batch):  # A short form is judged by its concept's other names.
            ids = {entry.concept.id for entry in entries}
            entries = [entry for entry in self.entries if entry.concept.id in ids]
        return Dictionary(entries, normaliser.tokenizer)

    @cached_property
    def _signs(self) -> Array:
        signs = np.zeros(len(self._scan.spans), np.int16)
        read_signs(self._scan.buffer.data, self._scan.spans, signs)
        return signs

    def _switched_off(self, shared: AnnotatorSettings) -> Array:
        """Per entry, the flags for what its own vocabulary's settings lack."""

        def flags(own: AnnotatorSettings | None) -> int:
            if own is None:
                return 0
            off = (ways_of(shared) & ~ways_of(own)) << arrays.WAYS_OFF
            return (
                off | arrays.UNINFLECTED * (own.stemmer == "none") | arrays.KEEPS_GAPS * (not own.fill_gaps)
            )

        runs = [(flags(own), len(list(run))) for own, run in groupby(map(attrgetter("own"), self.entries))]
        values, sizes = np.array(runs, np.int32).reshape(-1, 2).T
        return np.repeat(values, sizes)

    def index(self, settings: AnnotatorSettings) -> Index:
        return self.draft(settings).finish()

    def draft(self, settings: AnnotatorSettings) -> Draft:
        ranked = (
            settings.abbreviations,
            settings.coordination,
            settings.is_loose,
            settings.prefer_general,
            settings.typos,
            settings.hyphens,
            settings.has_names,
            self._learned,
        )
        checks = (
            arrays.PER_ENTRY * (settings.case_match == "per_entry")
            | arrays.SIGNS * settings.signs
            | arrays.PAUSES * settings.punctuation
            | arrays.CLOSEST * settings.prefer_closest
            | arrays.IN_CAPITALS * settings.capitals
            | arrays.MARKS * (settings.signs or settings.punctuation)
            | arrays.SUPPORT * (settings.acronym_support != "none")
            | arrays.RANKED * any(ranked)
        )
        interner = Interner(len(self._words.words) + 1)
        encoded = encode(self._words, settings, checks, interner.add_words)
        data, spans, words = self._scan.buffer.data, self._scan.spans, self._scan.words
        kept, _, own = without_stop_words(data, spans, words, encoded.ids, encoded.clitic)
        ids = np.full(len(words), STOP, np.int32)
        ids[np.searchsorted(spans[:, 0].copy(), kept[:, 0]) if len(own) < len(ids) else slice(None)] = own
        del kept, own
        terms = np.zeros((len(self.entries), 6), np.int32)
        terms[:, arrays.CONCEPT], terms[:, arrays.HIDDEN] = (
            self.labels.codes[:, 0],
            [entry.concept.obsolete for entry in self.entries],
        )
        terms[:, arrays.RANK] = arrays.LISTED * arrays.TIER
        if checks:
            related = self.labels.codes[self.labels.codes[:, 2] == SCOPES.index("related"), 0]
            terms[:, arrays.FLAGS] = arrays.RELATED * np.isin(terms[:, arrays.CONCEPT], related)
            terms[:, arrays.FLAGS] |= arrays.UNSURE * by_rule(self.labels, *UNSURE_RULES)
            # An adjective has no plural: "kinetics" is not "kinetic".
            terms[:, arrays.FLAGS] |= arrays.UNINFLECTED * by_rule(self.labels, "derivations")
            terms[:, arrays.FLAGS] |= self._switched_off(settings)
        if settings.prefer_closest:
            terms[:, arrays.RANK] += _looseness(self.labels) + 1024 * terms[:, arrays.HIDDEN]
        for number in self._learned:
            entry = self.entries[number]
            terms[number, arrays.RANK] = arrays.TIER * (arrays.IN_CONTEXT if entry.rule else arrays.LEARNED)
            terms[number, arrays.HIDDEN] *= arrays.VETO if entry.concept.id else 1
        for column, side in (arrays.BEFORE, "before"), (arrays.AFTER, "after"):
            if rows := [number for number in self._learned if getattr(self.entries[number], side)]:
                context = [getattr(self.entries[number], side) for number in rows]
                terms[rows, column] = interner.add_words(normaliser_of(settings)(context))
        specific = np.zeros(len(terms), bool)
        if settings.prefer_general:
            specific[needlessly_specific(self.entries, self.labels.codes[:, 0], self._offsets, ids)] = True
            terms[specific, arrays.RANK] += _TOO_SPECIFIC
        hints = hints_of(self.entries, self.labels, settings, specific, terms, interner)
        # The tokens' forms are the largest array, so they are made last, and only of those that stay.
        stays, forms = ids != STOP, np.ascontiguousarray(encoded.forms[:, : arrays.SIGN + 1])
        if checks:
            signs, stops = self._signs.copy(), np.flatnonzero(~stays)
            clitics = stops[encoded.ids[words[stops]] == encoded.clitic]
            signs[clitics - 1] = POSSESSIVE | signs[clitics]
            forms = forms.take(words[stays], axis=0)
            forms[:, arrays.SIGN] = signs[stays]
        offsets = offsets_of(stays)[self._offsets].astype(np.int32)
        lexicon = frozen(Lexicon(offsets, ids[stays], forms, terms, checks))
        roots = np.zeros(0, np.int32)
        if settings.is_loose:
            roots = np.where(_is_link(encoded.forms), kin.LINKING, encoded.forms[:, arrays.ROOT])
            roots = roots[words[stays]]
        return Draft(settings, interner, lexicon, self.labels, roots, hints)
