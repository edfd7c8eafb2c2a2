"""MetaMap-style lookup: phrases, variants, scored candidates and the best mapping, then filters."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from conceptmatch.entries.entries import Entry, empty_dictionary, plain_entries
from conceptmatch.kernels.columns import COST, END, START, WIDTH
from conceptmatch.kernels.compiled import frozen, offsets_of
from conceptmatch.kernels.strings import Array
from conceptmatch.matching import trie
from conceptmatch.matching.index import Dictionary
from conceptmatch.ontology import Ontology
from conceptmatch.runtime import resources
from conceptmatch.settings import SYNONYM_SCOPES, AnnotatorSettings, MetaMapSettings
from conceptmatch.systems import mapping, variants
from conceptmatch.systems.phrases import LONGEST, Phrases, is_simple, phrases_of, word_kind
from conceptmatch.systems.staged import StagedAnnotator, Stages, in_order
from conceptmatch.text.scan import Scan, scan, scan_joined
from conceptmatch.text.wordtable import Interner, find

_SHORTEST = 3
_WORD = re.compile(r"[^\W_]+")
_WORDS = re.compile(r"[^\W_]+").findall
_NOT_ONE_PHRASE = re.compile(r"[,;:] ").search
# An acronym with more expansions than this says nothing, and is left out.
_MOST_EXPANSIONS = 10
# The least value of `acronyms` that admits an entry.
_ACRONYM_LEVELS = {"none": 0, "default": 0, "unique": 1, "all": 2}
_DERIVATION_KINDS = {"none": variants.INFLECTED, "adj_noun": variants.ADJ_NOUN, "all": variants.DERIVED}


def _acronyms(entries: Sequence[Entry]) -> Iterator[tuple[Entry, int]]:
    """The initials of each name of two to six words as an entry, with its level."""
    expansions: dict[str, list[Entry]] = {}
    for entry in entries:
        if (
            entry.scope == "name"
            and 2 <= len(words := entry.text.split()) <= 6
            and all(map(str.isalpha, words))
        ):
            expansions.setdefault("".join(word[0] for word in words), []).append(entry)
    for letters, group in expansions.items():
        for entry in group if len(group) <= _MOST_EXPANSIONS else ():
            yield entry._replace(text=variants.acronym_key(letters), rule="acronyms"), 1 + (len(group) > 1)


class _Read(NamedTuple):
    scan: Scan
    word_kinds: Array
    variants: mapping.Variants
    variant_kinds: Array
    phrases: dict[tuple[bool, bool], Phrases]


class MetaMapStages(Stages[MetaMapSettings]):
    settings_class = MetaMapSettings
    lookup_parameters = ("model", "gaps", "word_order", "acronyms", "derivational_variants")
    scored = True

    def __init__(
        self, ontology: Ontology, settings: MetaMapSettings, corpus: Sequence[str] | None = None
    ) -> None:
        plain = plain_entries(ontology, settings, SYNONYM_SCOPES, _SHORTEST)
        words = list({word for entry in plain for word in _WORD.findall(entry.text)})
        spelled = dict(zip(words, variants.respell(words), strict=True))
        entries = [Entry(_WORD.sub(lambda m: spelled[m[0]], entry.text), *entry[1:]) for entry in plain]
        simple = [is_simple(_WORDS(entry.text)) and not _NOT_ONE_PHRASE(entry.text) for entry in entries]
        acronyms = list(_acronyms(entries))
        self._simple = np.array(simple + [True] * len(acronyms))
        self._levels = np.array([0] * len(entries) + [level for _, level in acronyms])
        skipped = tuple(word for word in resources.words("function-words") if len(word) > 1)
        lookup = AnnotatorSettings(
            tokenizer="unicode",
            case_match="ignore",
            stemmer="plural",
            stop_words=skipped,
            prefer_closest=True,
        )
        index = Dictionary(entries + [entry for entry, _ in acronyms], lookup.tokenizer).index(lookup)
        self.labels, self._vocabulary, self._lexicon = index.labels, index.vocabulary, index.lexicon
        if not len(index.lexicon.ids):
            raise empty_dictionary(ontology, "that a name has three characters or more")
        offsets, sizes = index.lexicon.offsets, np.diff(index.lexicon.offsets)
        at_ends = np.zeros(len(index.lexicon.ids), bool)
        at_ends[offsets[:-1][sizes > 0]] = at_ends[offsets[1:][sizes > 0] - 1] = True
        ends = index.lexicon._replace(
            offsets=offsets_of(np.minimum(sizes, 2)).astype(np.int32), ids=index.lexicon.ids[at_ends]
        )
        self._ends = trie.build(frozen(ends), index.vocabulary_size)

    def read(self, texts: Sequence[str], sentences: Array | None = None) -> _Read:
        interner = Interner()
        scanned = (
            scan_joined(texts, "unicode", interner)
            if sentences is None
            else scan(texts[0], "unicode", interner, sentences)
        )
        words = interner.words().tolist()
        listed = [variants.variants(word) for word in words]
        forms, distances, kinds = zip(*(variant for own in listed for variant in own), strict=True)
        table = mapping.Variants(
            offsets_of(np.array([len(own) for own in listed])),
            find(self._vocabulary, list(forms)),
            np.array(distances),
            find(self._vocabulary, variants.respell(words)),
        )
        return _Read(scanned, np.array([word_kind(word) for word in words]), table, np.array(kinds), {})

    def look_up(self, read: _Read, settings: MetaMapSettings) -> Array:
        shape = settings.acronyms != "none", settings.model == "relaxed"
        if shape not in read.phrases:
            read.phrases[shape] = phrases_of(read.scan, read.word_kinds, *shape)
        phrases, table = read.phrases[shape], read.variants
        kept = (table.ids > 0) & (read.variant_kinds <= _DERIVATION_KINDS[settings.derivational_variants])
        table = mapping.Variants(
            offsets_of(kept)[table.offsets], table.ids[kept], table.distances[kept], table.spellings
        )
        allowed = (self._levels <= _ACRONYM_LEVELS[settings.acronyms]) & (
            self._simple | (settings.model == "relaxed")
        )
        search = mapping.Search(
            self._lexicon, self._ends, allowed, table, settings.gaps, settings.word_order == "ignore"
        )
        space = mapping.Space(np.zeros((LONGEST, LONGEST), np.int64), *np.zeros((2, LONGEST + 1), np.int64))
        out = np.zeros((len(phrases.words), WIDTH), np.int64)
        while (count := mapping.map_phrases(search, phrases, space, out)) > len(out):
            out = np.zeros((count, WIDTH), np.int64)
        matches = out[:count]
        for side, column in enumerate((START, END)):
            matches[:, column] = read.scan.buffer.to_points(
                read.scan.spans[phrases.tokens[matches[:, column]], side]
            )
        return np.asarray(matches[in_order(matches, self.labels)])

    def keep(self, found: Array, settings: MetaMapSettings) -> Array:
        long_enough = found[:, END] - found[:, START] >= settings.min_term_size
        return np.asarray(found[long_enough & (found[:, COST] >= settings.score_filter)])


class MetaMapAnnotator(StagedAnnotator):
    """A re-implementation of MetaMap's mapping. It takes an ontology as `Annotator` does.

    Each annotation's `score` runs from 0 to 1000.
    """

    _stages_class = MetaMapStages
