"""Building the `Hints` of an index."""

import re
from collections.abc import Callable, Sequence
from itertools import groupby
from operator import attrgetter

import numpy as np

from conceptmatch.entries.entries import SCOPES, Entry, by_rule
from conceptmatch.entries.support import CUED_RULE, DOUBTED_RULE, is_protein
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
# In points of cost: twice the synonyms, an id of one digit less, a working gene, and its official symbol.
_DOUBLING, _DIGIT_OF_ID, _WORKING, _OFFICIAL = 2, 3, 8, 8
# A name that a species shares with its genus or a subspecies is the species'.
_SPECIES = 6
# Beside an acronym, these show it to be a disease's, as do the endings of states.
_DISEASES = ["syndrome", "disease", "cancer", "tumor", "retardation", "patients", "family", "families"]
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
    return not (word.islower() or is_protein(word) or english.singular(word.lower()) in organisms)


def _mark_symbols(entries: Sequence[Entry], rows: Array, built: Hints, terms: Array, number: Number) -> None:
    """A name of one word has no plural, and changes its case from species to species."""
    organisms = resources.words("organisms")
    texts = list(map(attrgetter("text"), entries))
    proper = [k for k in rows.tolist() if " " not in texts[k] and _is_proper(texts[k], organisms)]
    words, chosen = [texts[k] for k in proper], np.array(proper, np.int64)
    sizes = np.array(list(map(len, words)), int)
    numbered = np.array([bool(_DIGIT(word)) for word in words], bool)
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


def _nearness(entry: Entry) -> float:
    """How far an alias is its gene's official symbol: "Il-6" is Il6, and "VEGF" all but VEGFA."""
    text, symbol = entry.text.lower().replace("-", ""), entry.concept.name.lower()
    return 1 if text == symbol else 0.75 * (text == symbol[:-1])


def _rank(entries: Sequence[Entry], rows: Array, built: Hints, labels: Labels, taxa: bool) -> None:
    """Fill in the fame and the species. What is studied most has many synonyms, and got its id early."""
    _, first, places = np.unique(labels.codes[rows, 0], return_index=True, return_inverse=True)
    concepts = [entries[k].concept for k in rows[first].tolist()]
    synonyms, digits = (
        np.array(list(map(len, map(attrgetter(name), concepts))), int)[places] for name in ("synonyms", "id")
    )
    working = np.array([concept.kind == "protein-coding" for concept in concepts], bool)[places]
    points = _DOUBLING * np.log2(1 + synonyms) - _DIGIT_OF_ID * np.minimum(digits, 100) + _WORKING * working
    symbols = working & (built.flags[rows] & hints.PROPER > 0)
    points[symbols] += _OFFICIAL * np.array([_nearness(entries[k]) for k in rows[symbols].tolist()])
    if taxa:
        points += _SPECIES * np.array([concept.name.count(" ") == 1 for concept in concepts], bool)[places]
    built.fame[rows] = hints.FAME_OF_COST * points
    spaces = list(map(attrgetter("namespace"), concepts))
    if len(known := set(filter(str.isdigit, set(spaces)))) > 1:
        lines = {row[0]: line for line, row in enumerate(resources.rows("species-words"), 1)}
        own = [lines.get(taxon, hints.OTHER_SPECIES * (taxon in known)) for taxon in spaces]
        built.species[rows] = np.array(own)[places]


def _orthologs(entries: Sequence[Entry], built: Hints, labels: Labels) -> Array:
    """Genes of several species are taken for the same where their symbols differ only in case."""
    if not built.species.any():
        return np.zeros(0, np.int32)
    listed = (built.species > 0) & (built.species < hints.OTHER_SPECIES)
    rings: dict[str, list[int]] = {}
    for k in np.flatnonzero(listed & (built.flags & hints.OFFICIAL > 0)).tolist():
        if entries[k].text == entries[k].synonym:
            rings.setdefault(entries[k].text.upper(), []).append(k)
    following = np.full(labels.ids.size, -1, np.int32)
    for ring in rings.values():
        if len(ring) > 1:
            following[labels.codes[ring, 0]] = ring[1:] + ring[:1]
    return np.where(listed, following[labels.codes[:, 0]], np.int32(-1))


def _words(cues: list[tuple[str, ...]], present: Array, number: Number) -> Array:
    lines = resources.rows("species-words")
    marks = [(hints.CUES, number(list(words)), 1 << bit) for bit, words in enumerate(cues)]
    marks.append((hints.CUES, number(_DISEASES), hints.DISEASE))
    for species in present[present < hints.OTHER_SPECIES].tolist():
        marks.append((hints.SPECIES, number(list(lines[species - 1][1:])), 1 << species))
    words = np.zeros((max(int(ids.max()) for _, ids, _ in marks) + 1, 2), np.int32)
    for column, ids, bit in marks:
        words[ids, column] |= bit
    return words


def hints_of(
    entries: Sequence[Entry],
    labels: Labels,
    shared: AnnotatorSettings,
    specific: Array,
    terms: Array,
    interner: Interner,
) -> Hints | None:
    """None if no entry has a rule for names. It adds to the vocabulary, and to the `FLAGS` of `terms`.

    The entries that `prefer_general` finds too `specific` are left to lose by their cost.
    """
    joined = bool(entries and entries[0].own)
    if not (shared.has_names or joined) or not (chosen := _rows_of(entries, shared)):
        return None

    def number(words: list[str]) -> Array:
        return interner.add_words(normaliser_of(shared)(words))

    kinds = np.uint8, np.uint8, np.uint8, np.int16, np.int32
    built = Hints._make([*(np.zeros(len(entries), kind) for kind in kinds), None, None, None])
    cues = list(dict.fromkeys(own.cue_words for own in chosen if own.cue_words))
    scopes, uncued = labels.codes[:, 2], by_rule(labels, DOUBTED_RULE)
    initials = by_rule(labels, "genus_initials")
    doubted = uncued | by_rule(labels, CUED_RULE) | (terms[:, arrays.FLAGS] & arrays.UNSURE > 0)
    official = (scopes == SCOPES.index("name")) & ~by_rule(labels, "proper_names")
    flags = hints.NAMED | hints.OFFICIAL * official | hints.DOUBTED * doubted
    for own, members in chosen.items():
        rows = np.flatnonzero(members & (scopes != SCOPES.index("learned")))
        single = own.one_concept & ~(own.prefer_general & specific[rows])
        built.flags[rows] = flags[rows] | hints.SINGLE * single
        terms[rows, arrays.FLAGS] &= ~arrays.UNSURE
        if own.cue_words:
            built.cues[rows[~uncued[rows]]] = 1 << cues.index(own.cue_words)
        if own.proper_names:
            _mark_symbols(entries, rows, built, terms, number)
            built.flags[rows[initials[rows]]] |= hints.PROPER
        if own.needs_support == "aliases":
            aliases = rows[built.flags[rows] & (hints.PROPER | hints.OFFICIAL) == hints.PROPER]
            built.flags[[k for k in aliases.tolist() if entries[k].text.isalpha()]] |= hints.ALIAS
        if own.one_concept:
            _rank(entries, rows, built, labels, own.genus_initials)
            genera = {k: entries[k].synonym.partition(" ")[0] for k in rows[initials[rows]].tolist()}
            _set_heads(built, genera, number)
            built.flags[[k for k in genera if not entries[k].concept.synonyms]] |= hints.OBSCURE
    present = np.flatnonzero(np.bincount(built.species)[1:]) + 1
    orthologs, words = _orthologs(entries, built, labels), _words(cues, present, number)
    return frozen(built._replace(orthologs=orthologs, words=words, present=present))
