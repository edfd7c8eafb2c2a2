"""Building the `Hints` of an index."""

import re
from collections.abc import Callable, Sequence
from itertools import groupby
from operator import attrgetter

import numpy as np

from conceptmatch.entries.entries import SCOPES, Entry, by_rule
from conceptmatch.entries.support import CUED_RULE, DOUBTED_RULE
from conceptmatch.kernels.compiled import frozen
from conceptmatch.kernels.strings import Array
from conceptmatch.labels import Labels
from conceptmatch.matching import arrays
from conceptmatch.matching.names import hints
from conceptmatch.matching.names.hints import Hints
from conceptmatch.matching.words import normaliser_of
from conceptmatch.runtime import resources
from conceptmatch.settings import AnnotatorSettings
from conceptmatch.text import english
from conceptmatch.text.wordtable import Interner

_STEM = re.compile(r"([A-Za-z]{2,})\d{1,2}|([A-Z]{2,}\d+)[A-Z]").fullmatch
_DIGIT = re.compile(r"\d").search
# In points of cost: what twice the synonyms count for, a working gene, and its official symbol.
_DOUBLING, _WORKING, _OFFICIAL = 2, 8, 8
Number = Callable[[list[str]], Array]


def _rows_of(entries: Sequence[Entry], shared: AnnotatorSettings) -> dict[AnnotatorSettings, Array]:
    """Whether each entry has these settings, for those that have any rule for names."""
    rows: dict[AnnotatorSettings, Array] = {}
    start = 0
    for own, run in groupby(map(attrgetter("own"), entries)):
        stop = start + len(list(run))
        if (settings := own or shared).has_names:
            rows.setdefault(settings, np.zeros(len(entries), bool))[start:stop] = True
        start = stop
    return rows


def _is_proper(word: str, organisms: frozenset[str]) -> bool:
    if word.isupper() or _DIGIT(word):
        return True
    return not word.islower() and english.singular(word.lower()) not in organisms


def _mark_symbols(entries: Sequence[Entry], rows: Array, built: Hints, terms: Array, number: Number) -> None:
    """A name of one word has no plural, and changes its case from species to species."""
    organisms = resources.words("organisms")
    texts = list(map(attrgetter("text"), entries))
    proper = [k for k in rows.tolist() if " " not in texts[k] and _is_proper(texts[k], organisms)]
    words, chosen = [texts[k] for k in proper], np.array(proper, np.int64)
    sizes, numbered = (
        np.array(list(map(len, words)), int),
        np.array(list(map(bool, map(_DIGIT, words))), bool),
    )
    flags = built.flags[chosen]
    firm = (sizes > 3) & (numbered | (flags & hints.OFFICIAL > 0)) & (flags & hints.DOUBTED == 0)
    built.flags[chosen] = flags | hints.PROPER | hints.FIRM * firm
    terms[chosen, arrays.FLAGS] |= arrays.UNINFLECTED | arrays.RELATED * (sizes > 2)
    stems = {k: found[1] or found[2] for k in chosen[numbered].tolist() if (found := _STEM(texts[k]))}
    _set_heads(built, stems, number)


def _set_heads(built: Hints, heads: dict[int, str], number: Number) -> None:
    if distinct := list(dict.fromkeys(heads.values())):
        ids = dict(zip(distinct, number(distinct).tolist(), strict=True))
        built.heads[list(heads)] = list(map(ids.__getitem__, heads.values()))


def _rank(entries: Sequence[Entry], rows: Array, built: Hints, labels: Labels) -> None:
    """Fill in the fame and the species."""
    _, first, places = np.unique(labels.codes[rows, 0], return_index=True, return_inverse=True)
    concepts = [entries[k].concept for k in rows[first].tolist()]
    synonyms = np.array([len(concept.synonyms) for concept in concepts], int)[places]
    working = np.array([concept.kind == "protein-coding" for concept in concepts], bool)[places]
    official = (built.flags[rows] & hints.OFFICIAL > 0) & by_rule(labels, "")[rows]
    points = _DOUBLING * np.log2(1 + synonyms) + working * (_WORKING + _OFFICIAL * official)
    taxa = list(map(attrgetter("namespace"), concepts))
    if len(known := set(filter(str.isdigit, set(taxa)))) > 1:
        lines = {row[0]: line for line, row in enumerate(resources.rows("species-words"), 1)}
        own = [lines.get(taxon, hints.OTHER_SPECIES * (taxon in known)) for taxon in taxa]
        built.species[rows] = np.array(own)[places]
    built.fame[rows] = hints.FAME_OF_COST * (points - built.species[rows] / 2)


def _words(cues: list[tuple[str, ...]], present: Array, number: Number) -> Array:
    lines = resources.rows("species-words")
    marks = [(hints.CUES, number(list(words)), bit) for bit, words in enumerate(cues)]
    marks += [(hints.SPECIES, number(list(lines[n - 1][1:])), n) for n in present.tolist() if n <= len(lines)]
    words = np.zeros((max((int(ids.max()) for _, ids, _ in marks), default=0) + 1, 2), np.int32)
    for column, ids, bit in marks:
        words[ids, column] |= 1 << bit
    return words


def hints_of(
    entries: Sequence[Entry], labels: Labels, shared: AnnotatorSettings, terms: Array, interner: Interner
) -> Hints | None:
    """None if no entry has a rule for names. It adds to the vocabulary, and to the `FLAGS` of `terms`."""
    joined = bool(entries and entries[0].own)
    if not (shared.has_names or joined) or not (chosen := _rows_of(entries, shared)):
        return None

    def number(words: list[str]) -> Array:
        return interner.add_words(normaliser_of(shared)(words))

    kinds = np.uint8, np.uint8, np.uint8, np.int16, np.int32
    built = Hints._make([*(np.zeros(len(entries), kind) for kind in kinds), None, None])
    cues = list(dict.fromkeys(own.cue_words for own in chosen if own.cue_words))
    scopes, uncued = labels.codes[:, 2], by_rule(labels, DOUBTED_RULE)
    initials = by_rule(labels, "genus_initials")
    doubted = uncued | by_rule(labels, CUED_RULE) | (terms[:, arrays.FLAGS] & arrays.UNSURE > 0)
    flags = hints.NAMED | hints.OFFICIAL * (scopes == SCOPES.index("name")) | hints.DOUBTED * doubted
    for own, members in chosen.items():
        rows = np.flatnonzero(members & (scopes != SCOPES.index("learned")))
        built.flags[rows] = flags[rows] | hints.SINGLE * own.one_concept
        terms[rows, arrays.FLAGS] &= ~arrays.UNSURE
        if own.cue_words:
            built.cues[rows[~uncued[rows]]] = 1 << cues.index(own.cue_words)
        if own.proper_names:
            _mark_symbols(entries, rows, built, terms, number)
            built.flags[rows[initials[rows]]] |= hints.PROPER
        if own.one_concept:
            _rank(entries, rows, built, labels)
            genera = {k: entries[k].synonym.partition(" ")[0] for k in rows[initials[rows]].tolist()}
            _set_heads(built, genera, number)
    present = np.flatnonzero(np.bincount(built.species)[1:]) + 1
    return frozen(built._replace(words=_words(cues, present, number), present=present))
