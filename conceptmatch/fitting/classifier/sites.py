"""The spans of a page that may be mentions: the dictionary's, the chains', and their abbreviations."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from conceptmatch.fitting.classifier.chain import ALONE, BEGIN, LAST, Chances, chances_of
from conceptmatch.fitting.classifier.lookups import CHOSEN, PLAIN_FATE, REJECTED, STANDING
from conceptmatch.fitting.classifier.pages import COLON, LINE_FEED, Page
from conceptmatch.fitting.classifier.tables import MIX, find, places_of, running, runs
from conceptmatch.grounding.context import spelled_out
from conceptmatch.kernels.columns import END, GAP_END, GAP_START, START
from conceptmatch.kernels.strings import Array
from conceptmatch.text.frequency import per_million

# The least chance of a span, and of two fragments together; and the most tokens between those.
_LEAST, _LEAST_PAIR, _WIDEST_GAP = 0.01, 0.003, 20
# The chance that a span needs for the symbol in a bracket after it to be proposed, and to be read as it.
_TO_PROPOSE, _TO_EXPAND = 0.1, 0.3
_SHORT_FORM = re.compile(r"\s?[(\[]\s?([^\W\d_][^\s()\[\],;]{1,11})\s?[)\],;]").match
_OPENS = np.isin(np.arange(256), list(b"(["))
_NO_FORM = -1.0, ""
# By piece and symbol, the chance and text of the likeliest span before it.
ShortForms = dict[int, dict[str, tuple[float, str]]]


class Sites(NamedTuple):
    spans: Array
    """As in a table of matches, in order."""
    pieces: Array
    of_matches: Array
    """The site of each of the page's matches, or -1."""
    queries: list[str]
    """What to link: the distinct texts, with the document's abbreviations spelled out."""
    asks: Array
    """Each site's place among `queries`."""
    keys: Array
    headings: Array
    evidence: Array
    """A row per measure, the first being the chains' chance."""
    tokens: Array
    """The first of each site, and one past the last."""
    frequencies: Array
    """How common each site's text is as an English word."""


def _spans(page: Page, firsts: Array, stops: Array) -> Array:
    rows = np.zeros((len(firsts), GAP_END + 1), np.int64)
    rows[:, START], rows[:, END] = page.starts[firsts], page.ends[stops - 1]
    return rows


def _pairs(page: Page, opening: Chances, closing: Chances) -> Array:
    (firsts, stops, chances), (resumes, finishes, others) = opening.likely(_LEAST), closing.likely(_LEAST)
    reach = np.minimum(stops + _WIDEST_GAP, page.bounds[page.pieces(firsts) + 1])
    ones, twos = runs(resumes.searchsorted(stops + 1), resumes.searchsorted(reach))
    ones, twos = (some[chances[ones] * others[twos] >= _LEAST_PAIR] for some in (ones, twos))
    rows = _spans(page, firsts[ones], finishes[twos])
    rows[:, GAP_START], rows[:, GAP_END] = page.ends[stops[ones] - 1], page.starts[resumes[twos]]
    return rows


def _short_forms(page: Page, firsts: Array, stops: Array, chances: Array) -> ShortForms:
    found: ShortForms = defaultdict(dict)
    before = _OPENS[np.append(page.marks, 0)[stops]]
    columns = (
        page.starts[firsts[before]],
        page.ends[stops[before] - 1],
        page.pieces(firsts[before]),
        chances[before],
    )
    for start, end, piece, chance in zip(*(column.tolist() for column in columns), strict=True):
        if (bracket := _SHORT_FORM(page.text, end)) and not bracket[1][1:].islower():
            found[piece][bracket[1]] = max(
                found[piece].get(bracket[1], _NO_FORM), (chance, page.text[start:end])
            )
    return found


def _uses(page: Page, short_forms: ShortForms) -> Array:
    def occurrences() -> Iterator[tuple[int, int]]:
        for piece, own in short_forms.items():
            start, end = int(page.starts[page.bounds[piece]]), int(page.ends[page.bounds[piece + 1] - 1])
            for short in (short for short, (chance, _) in own.items() if chance > _TO_PROPOSE):
                at = start - 1
                while (at := page.text.find(short, at + 1, end)) >= 0:
                    yield at, at + len(short)

    edges = np.array(list(occurrences()), np.int64).reshape(-1, 2)
    firsts, lasts = find(page.starts, edges[:, 0]), find(page.ends, edges[:, 1])
    whole = (firsts >= 0) & (lasts >= 0)
    return _spans(page, firsts[whole], lasts[whole] + 1)


def _texts(
    page: Page, spans: Array, pieces: Array, short_forms: ShortForms
) -> tuple[list[str], Array, Array]:
    """The queries, each site's place among them, and what its text says of it. A piece's repeats are one."""
    firsts, stops = page.tokens(spans)
    gapped = spans[:, GAP_START] > 0
    # Each spelling counts times its place in the span, so that the order of the words matters.
    plain = running(page.spellings)
    placed = running(page.spellings * np.arange(len(page.spellings), dtype=np.uint64))
    sums = placed[stops] - placed[firsts] - (plain[stops] - plain[firsts]) * (firsts - 1).astype(np.uint64)
    lengths = spans[:, END] - spans[:, START] - spans[:, GAP_END] + spans[:, GAP_START]
    keys = (sums[0] * MIX + sums[1] * gapped) * MIX + (pieces << 32 | lengths).astype(np.uint64)
    _, distinct, asks = np.unique(keys, return_index=True, return_inverse=True)

    text, documents = page.text, page.documents.tolist()
    queries: list[str] = []
    facts: list[float] = []
    for (start, end, _, gap, resume), piece in zip(
        spans[distinct].tolist(), pieces[distinct].tolist(), strict=True
    ):
        query = string = f"{text[start:gap]} {text[resume:end]}" if gap else text[start:end]
        (chance, long_form), capitals, expanded = _NO_FORM, 0, False
        if not string.islower():
            definitions = page.definitions.get(documents[piece], {})
            query = spelled_out(string, definitions) or string
            chance, long_form = short_forms[piece].get(string, _NO_FORM)
            capitals, expanded = sum(map(str.isupper, string)), query != string
            query = spelled_out(long_form, definitions) if chance > _TO_EXPAND else query
        queries.append(query)
        facts += chance, expanded, len(string), capitals / len(string), per_million(string)
    return queries, asks, np.array(facts).reshape(-1, 5)[asks].T


def _evidence(page: Page, spans: Array, keys: Array, whole: Chances, parts: list[Chances]) -> list[Array]:
    """What its tokens say of each span."""
    firsts, stops = page.tokens(spans)
    gapped, first, stop = spans[:, GAP_START] > 0, firsts[0], stops[1]
    halves = [part.of(firsts[k], stops[k]) for k, part in enumerate(parts)] or [np.zeros(len(spans))] * 2
    envelope, pieces = whole.of(first, stop), page.pieces(first)
    chances = np.where(gapped, halves[0] * halves[1], envelope)
    _, same, uses = np.unique(keys * MIX + pieces.astype(np.uint64), return_inverse=True, return_counts=True)
    columns = [chances, envelope, *halves, (np.bincount(same, chances) / uses)[same], uses[same]]
    columns += [whole.tags[first, BEGIN] + whole.tags[first, ALONE]]
    columns += [whole.tags[stop - 1, LAST] + whole.tags[stop - 1, ALONE]]
    before = np.where(first > page.bounds[pieces], first - 1, -1)
    after = np.where(stop < page.bounds[pieces + 1], stop, -1)
    for values in np.append(whole.tags @ np.ones(whole.tags.shape[1]), 0), np.append(page.matched, False):
        sums = running(values)
        columns += [(sums[stop] - sums[first]) / (stop - first), values[before], values[after]]
    return [*columns, stop - first, (firsts[1] - stops[0]) * gapped]


def sites_of(page: Page, chains: Array) -> Sites:
    """A match that the dictionary rejects, with its lessons and without, is no site on its own account."""
    whole, *parts = chances_of(page.features, page.bounds, chains)
    likely, matches = whole.likely(_LEAST), page.matches
    short_forms = _short_forms(page, *likely)
    proposed = [
        _spans(page, *likely[:2]),
        _uses(page, short_forms),
        *([_pairs(page, *parts)] if parts else ()),
    ]
    spans, line_ends = np.vstack(proposed), page.starts[page.marks == LINE_FEED]
    spans = spans[line_ends.searchsorted(spans[:, START]) == line_ends.searchsorted(spans[:, END])]
    standing = matches[:, STANDING] != REJECTED
    spans = np.vstack([spans, matches[standing | (matches[:, PLAIN_FATE] == 0), : GAP_END + 1]])
    places, distinct = np.unique(places_of(spans), return_index=True)
    spans, of_matches = spans[distinct], find(places, places_of(matches))

    firsts, stops = page.tokens(spans)
    pieces, keys = page.pieces(firsts[0]), page.keys(spans)
    queries, asks, (*facts, frequencies) = _texts(page, spans, pieces, short_forms)
    readings, chosen = (
        np.bincount(of_matches[some], minlength=len(spans))
        for some in (standing, matches[:, STANDING] == CHOSEN)
    )
    colons = find(page.starts[page.marks == COLON], page.ends[stops[0] - 1]) >= 0
    evidence = np.vstack([*_evidence(page, spans, keys, whole, parts), *facts, readings, chosen > 0, colons])
    return Sites(
        spans,
        pieces,
        of_matches,
        queries,
        asks,
        keys,
        page.headings[stops[1] - 1],
        evidence,
        np.column_stack([firsts[0], stops[1]]),
        frequencies,
    )
