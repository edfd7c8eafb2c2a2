"""Scanned texts as the classifier sees them: a page at a time, with words, marks, features and matches.

A page holds whole pieces. A piece is a document, or some sentences of a long one, and nothing but the
document's abbreviations and the lookup's choices reaches from one piece into another.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from conceptmatch.fitting.classifier import features, lookups
from conceptmatch.fitting.classifier.features import MATCH, NORMAL, NOTHING, SPELLING, Usage
from conceptmatch.fitting.classifier.lookups import CHOSEN, COVERED, REJECTED, STANDING, Looked, Lookups
from conceptmatch.fitting.classifier.tables import MIX, find, fragments, running, runs
from conceptmatch.grounding.context import defined
from conceptmatch.grounding.words import hashes_of, words_of
from conceptmatch.kernels.columns import GAP_START
from conceptmatch.kernels.layout import Layout
from conceptmatch.kernels.strings import Array
from conceptmatch.text.abbreviations import find_definitions
from conceptmatch.text.scan import Scan
from conceptmatch.text.sentences import token_ranges
from conceptmatch.text.wordtable import Interner

# In bytes. Most articles are one piece.
PIECE = 2**17
_BETWEEN_TEXTS = len(Layout(["", ""]).text)
LINE_FEED, COLON = b"\n:"
_IS_MARK = np.array(
    [b < 128 and not chr(b).isalnum() and (b == LINE_FEED or not chr(b).isspace()) for b in range(256)]
)
# A line of this many bytes that goes on in lower case was only wrapped.
_LONG_LINE = 40
# So many tokens before a colon may head a line.
_LONGEST_HEADING = 5


class Page(NamedTuple):
    """Offsets are code points of `text`, which all pages of a batch share."""

    text: str
    bounds: Array
    """The first token of each piece, and one past the last."""
    documents: Array
    """Per piece, its document's number."""
    definitions: dict[int, dict[str, str]]
    """By document, each short form's long form."""
    starts: Array
    ends: Array
    marks: Array
    """Per token, its character if it is punctuation or a line's end, else 0."""
    features: Array
    sums: Array
    """Running sums of the tokens' keys, so that a string's key is the same in any order of its words."""
    spellings: Array
    headings: Array
    """Per token, the key of the word that heads its line, as in "Ears: small"; or 0."""
    matched: Array
    """Per token, whether the dictionary alone would report it."""
    matches: Array
    species: Array
    """Per token, the species that it speaks of, or 0."""
    words: Array
    """Per token, its number among the vocabulary's words, from 1; or 0."""

    def tokens(self, rows: Array) -> tuple[Array, Array]:
        """For the first and last fragment of each row, the first token under it and one past the last."""
        return _tokens(self.starts, self.ends, rows)

    def pieces(self, tokens: Array) -> Array:
        return np.asarray(self.bounds.searchsorted(tokens, "right") - 1)

    def keys(self, rows: Array) -> Array:
        """The key of each row's string."""
        firsts, stops = self.tokens(rows)
        sums = self.sums[stops] - self.sums[firsts]
        return np.asarray(sums[0] + sums[1] * (rows[:, GAP_START] > 0))


def _tokens(starts: Array, ends: Array, rows: Array) -> tuple[Array, Array]:
    edges = fragments(rows)
    firsts = np.minimum(ends.searchsorted(edges[0], "right"), len(ends) - 1)
    return firsts, np.maximum(starts.searchsorted(edges[1]), firsts + 1)


def _pieces(scan: Scan, word_starts: Array) -> Array:
    """The first byte, the end and the document of each piece."""
    starts, ends = scan.documents[:-1], np.append(scan.documents[1:-1] - _BETWEEN_TEXTS, scan.documents[-1])
    cuts, sentence_starts = [], scan.sentences[:, 0].astype(np.int64)
    for document in np.flatnonzero(ends - starts > PIECE).tolist():
        at, end = int(starts[document]), int(ends[document])
        while (wanted := at + PIECE) + PIECE // 2 < end:
            # Before a sentence, or else a word, or else anywhere but inside a character.
            near = (some[some.searchsorted(wanted) :][:1] for some in (sentence_starts, word_starts))
            at = next((int(one[0]) for one in near if len(one) and one[0] < wanted + PIECE // 2), 0)
            at = at or int(scan.buffer.to_bytes(scan.buffer.to_points(np.array(wanted))))
            cuts.append(at)
    firsts = np.sort(np.append(starts, cuts).astype(np.int64))
    documents = starts.searchsorted(firsts, "right") - 1
    return np.column_stack([firsts, np.minimum(np.append(firsts[1:], ends[-1]), ends[documents]), documents])


def _definitions(looked: Looked) -> dict[int, dict[str, str]]:
    scan, text = looked.reading.scan, looked.text
    rows = np.empty((text.count("(") + text.count("[") + text.count("（"), 4), np.int32)
    sentences = token_ranges(scan.spans, scan.sentences)
    edges = scan.spans[rows[: find_definitions(scan.buffer.data, scan.spans, sentences, rows)], [0, 1, 0, 1]]
    documents, pairs = scan.documents.searchsorted(edges[:, 0], "right") - 1, defaultdict(list)
    for document, (a, b, c, d) in zip(documents.tolist(), scan.buffer.to_points(edges).tolist(), strict=True):
        pairs[document].append((text[a:b], text[c:d]))
    return {document: defined(own) for document, own in pairs.items()}


def _with_marks(scan: Scan, words: slice, pieces: Array) -> tuple[Array, Array, Array, Array]:
    """The scan's words with the marks between them: starts, ends, rows among the descriptions, and pieces."""
    data, (first, end) = scan.buffer.data, (pieces[0, 0], pieces[-1, 1])
    starts, ends = scan.spans[words].T.astype(np.int64)
    marks = first + np.flatnonzero(_IS_MARK[data[first:end]])
    places = starts.searchsorted(marks, "right")
    between = np.append(0, ends)[places] <= marks
    marks, places = marks[between], places[between]
    rows = np.insert(scan.words[words].astype(np.int64) + 128, places, data[marks])
    starts, ends = np.insert(starts, places, marks), np.insert(ends, places, marks + 1)
    owners = pieces[:, 0].searchsorted(starts, "right") - 1
    kept = starts < pieces[owners, 1]

    feeds = np.flatnonzero(rows[:-1] == LINE_FEED)
    lines = np.maximum(np.append(-1, starts[feeds])[:-1], pieces[owners[feeds], 0] - 1)
    lead, trail = data[starts[feeds + 1]], data[starts[feeds + 1] + 1]
    lower = (lead >= ord("a")) & (lead <= ord("z")) | (lead == 0xC3) & (trail >= 0x9F)  # Or "ß" to "ÿ".
    kept[feeds[lower & (starts[feeds] - lines > _LONG_LINE) & (owners[feeds] == owners[feeds + 1])]] = False
    return *(scan.buffer.to_points(edge[kept]) for edge in (starts, ends)), rows[kept], owners[kept]  # type: ignore[return-value]


def _tag_matches(table: Array, matches: Array, firsts: Array, stops: Array) -> None:
    """A tag says of what kind a match is, and whether the token is its first, last, only or another."""
    gapped, standings = matches[:, GAP_START] > 0, matches[:, STANDING]
    kinds = 5 * (matches[:, lookups.SCOPE] == lookups.LEARNED) + 10 * gapped
    kinds += 20 * matches[:, lookups.FATE] * (standings == REJECTED)
    order = np.lexsort((kinds, stops[1], firsts[0]))
    for standing, column in (REJECTED, features.NESTED), (COVERED, features.NESTED), (CHOSEN, MATCH):
        some = order[standings[order] == standing]
        first, stop = firsts[:, some].T.ravel(), stops[:, some].T.ravel()
        owners, tokens = runs(first, stop)
        opens, closes = tokens == first[owners], tokens == stop[owners] - 1
        table[column, tokens] = kinds[some[owners // 2]] + 1 + opens + 2 * closes


def _add_openings(table: Array, marks: Array, bounds: Array) -> None:
    """Give each token the words that open its clause and its sentence, and its line's heading."""
    places = np.arange(len(marks))

    def opening(closers: bytes) -> Array:
        closes = np.zeros(256, bool)
        closes[list(closers)] = True
        opens = np.append(True, closes[marks])
        opens[bounds] = True
        return np.maximum.accumulate(places * opens[:-1])

    table[features.CLAUSE] = table[NORMAL, opening(b"\n:.;,")]
    table[features.SENTENCE] = table[NORMAL, opening(b"\n:.;")]
    lines = opening(b"\n")
    colons = np.maximum.accumulate(places * ((marks == COLON) & (places - lines < _LONGEST_HEADING)))
    table[features.HEADING] = table[NORMAL, colons - 1] * (colons > lines)


@lru_cache(2**14)
def _normal_form(word: str) -> str:
    return " ".join(words_of(word) or [word])


class Reader:
    """Makes pages, on one thread. Each distinct word is described once."""

    def __init__(self, usage: Usage, lookups: Lookups) -> None:
        self._usage, self._lookups = usage, lookups
        self._interner: Interner | None = None
        self._described, self._known = usage.marks, 0

    def _learn_new_words(self) -> None:
        """The descriptions are those of the 128 marks, and then of the interner's words."""
        if (interner := self._lookups.matcher.interner) is not self._interner:
            self._interner, self._described, self._known = interner, self._usage.marks, 0
        if (size := len(interner)) > self._known:
            if (lacking := 128 + size - self._described.shape[1]) > 0:
                self._described = np.pad(self._described, ((0, 0), (0, lacking + size // 2)))
            new = self._usage.describe(interner.words(self._known).tolist())
            self._described[:, 128 + self._known : 128 + size], self._known = new, size

    def pages(self, layout: Layout, sentences: Array | None = None) -> Iterator[Page]:
        """Those that have any token. Read them all before the next call."""
        looked = self._lookups.look(layout, sentences)
        scan, definitions = looked.reading.scan, _definitions(looked)
        word_starts = scan.spans[:, 0].astype(np.int64)
        pieces = _pieces(scan, word_starts)
        self._learn_new_words()
        firsts = np.unique(pieces[:, 0] // PIECE, return_index=True)[1].tolist()
        for first, stop in pairwise([*firsts, len(pieces)]):
            own = pieces[first:stop]
            words = slice(*word_starts.searchsorted([own[0, 0], own[-1, 1]]))
            starts, ends, rows, owners = _with_marks(scan, words, own)
            if not len(rows):
                continue
            bounds = running(np.bincount(owners, minlength=len(own)))
            marks, matches = (
                (rows * (rows < 128)).astype(np.uint8),
                self._lookups.matches(looked, own[0, 0], own[-1, 1]),
            )
            table = np.zeros((NOTHING + 1, len(rows)), np.uint64)
            self._described.take(rows, axis=1, out=table[:MATCH], mode="clip")
            _tag_matches(table, matches, *_tokens(starts, ends, matches))
            table[features.PAIRED, self._usage.paired(table[features.NUMBER])] = 1
            table[features.PAIRED, bounds[bounds < len(rows)]] = 0
            self._add_long_forms(table, own[owners, 2], definitions)
            _add_openings(table, marks, bounds)
            yield Page(
                *(looked.text, bounds, own[:, 2], definitions, starts, ends, marks),
                *(features.hashed(table, bounds), running(table[features.KEY])),
                *(table[SPELLING].copy(), table[features.HEADING].copy(), table[MATCH] > 0, matches),
                table[features.SPECIES].astype(np.uint8),
                table[features.NUMBER].astype(np.int32),
            )

    def _add_long_forms(self, table: Array, documents: Array, definitions: dict[int, dict[str, str]]) -> None:
        """Give each short form the last word of its long form."""
        listed = [
            (document, short, (long or short).split()[-1])
            for document in range(documents[0], documents[-1] + 1)
            for short, long in definitions.get(document, {}).items()
        ]
        if listed:
            owners, shorts, lasts = zip(*listed, strict=True)
            keys = np.array(owners, np.uint64) * MIX + hashes_of(shorts)
            order = keys.argsort()
            places = find(keys[order], documents.astype(np.uint64) * MIX + table[SPELLING])
            normal = hashes_of(list(map(_normal_form, lasts)))
            table[features.LONG_FORM] = np.append(normal[order], np.uint64(0))[places]
