"""The spans of a page that may be mentions: the dictionary's, the chains', and their abbreviations."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from conceptmatch.documents import Span
from conceptmatch.fitting.classifier.chain import ALONE, BEGIN, LAST, Chances
from conceptmatch.fitting.classifier.pages import LINE_END, Match, Page
from conceptmatch.kernels.strings import Array

Spans = tuple[Span, ...]
# The least chance of a span, and of two fragments together; and the most tokens between those.
_LEAST, _LEAST_PAIR, _WIDEST_GAP = 0.01, 0.003, 20
_SHORT_FORM = re.compile(r"\s?[(\[]\s?([^\W\d_][^\s()\[\],;]{1,11})\s?[)\],;]").match
_BREAKS = re.compile(LINE_END).search


class Sites(NamedTuple):
    spans: list[Spans]
    matches: list[list[Match]]
    queries: list[str]
    """What to link: the text, with the document's abbreviations spelled out."""
    keys: Array
    headings: Array
    evidence: Array
    """A row each, which opens with the chains' chance."""


def _pairs(page: Page, firsts: Chances, seconds: Chances) -> Iterator[Spans]:
    resuming = defaultdict(list)
    for resume, finish, chance in seconds.likely(_LEAST):
        resuming[resume].append((finish, chance))
    for first, stop, chance in firsts.likely(_LEAST) if resuming else ():
        for resume in range(stop + 1, stop + _WIDEST_GAP):
            for finish, other in resuming.get(resume, ()):
                if chance * other >= _LEAST_PAIR:
                    yield page.span(first, stop), page.span(resume, finish)


def _short_forms(text: str, likely: dict[Span, float]) -> dict[str, tuple[float, str]]:
    """Each symbol in a bracket after a span, with the chance and text of the likeliest such span."""
    found: dict[str, tuple[float, str]] = {}
    for (start, end), chance in likely.items():
        if (bracket := _SHORT_FORM(text, end)) and not bracket[1][1:].islower():
            found[bracket[1]] = max(found.get(bracket[1], (0.0, "")), (chance, text[start:end]))
    return found


def _evidence(page: Page, spans: list[Spans], whole: Chances, parts: list[Chances]) -> tuple[Array, ...]:
    """The key of each span's string and of its line's heading, and what its tokens say of it."""
    edges = np.array([(*one[0], *one[-1]) for one in spans])
    firsts = np.minimum(page.ends.searchsorted(edges[:, ::2], "right"), len(page.ends) - 1)
    stops = np.maximum(page.starts.searchsorted(edges[:, 1::2]), firsts + 1)
    gapped, first, stop = edges[:, 0] != edges[:, 2], firsts[:, 0], stops[:, 1]
    halves = [part.of(firsts[:, k], stops[:, k]) for k, part in enumerate(parts)] or [
        np.zeros(len(spans))
    ] * 2
    envelope = whole.of(first, stop)
    chances = np.where(gapped, halves[0] * halves[1], envelope)
    sums = page.sums[stops] - page.sums[firsts]
    keys = sums[:, 0] + sums[:, 1] * gapped
    _, same, uses = np.unique(keys, return_inverse=True, return_counts=True)
    tagged, matched = np.append(whole.tags.sum(axis=1), 0), np.append(page.matched, False)
    columns = [chances, envelope, *halves, (np.bincount(same, chances) / uses)[same], uses[same]]
    columns += [whole.tags[first, BEGIN] + whole.tags[first, ALONE]]
    columns += [whole.tags[stop - 1, LAST] + whole.tags[stop - 1, ALONE]]
    for values in tagged, matched:
        running = np.append(0, values.cumsum())
        columns += [(running[stop] - running[first]) / (stop - first), values[first - 1], values[stop]]
    columns += [stop - first, (firsts[:, 1] - stops[:, 0]) * gapped]
    return keys, page.headings[stop - 1], np.column_stack(columns)


def sites_of(page: Page, chains: Array) -> Sites | None:
    text = page.text
    whole, *parts = (Chances(page.features, weights) for weights in chains)
    likely = {page.span(first, stop): chance for first, stop, chance in whole.likely(_LEAST)}
    short_forms = _short_forms(text, likely)
    proposed: list[Spans] = [*((span,) for span in likely), *(_pairs(page, *parts) if parts else ())]
    if defined := [re.escape(short) for short, (chance, _) in short_forms.items() if chance > 0.1]:
        proposed += ((use.span(),) for use in re.finditer(rf"\b(?:{'|'.join(defined)})\b", text))
    pool: dict[Spans, list[Match]] = {one: [] for one in proposed if not _BREAKS(text, one[0][0], one[-1][1])}
    for match in page.matches:
        pool.setdefault(match.found.spans, []).append(match)
    if not pool:
        return None

    queries, rows = [], []
    for spans, matches in pool.items():
        string, end = " ".join(text[start:end] for start, end in spans), spans[0][1]
        query = page.context.expand(string) or string
        chance, long_form = short_forms.get(string, (-1.0, ""))
        queries.append(page.context.expand(long_form) if chance > 0.3 else query)
        capitals, chosen = sum(map(str.isupper, string)) / len(string), any(m.chosen for m in matches)
        rows.append(
            [chance, query != string, len(string), capitals, len(matches), chosen, text.startswith(":", end)]
        )
    keys, headings, evidence = _evidence(page, list(pool), whole, parts)
    return Sites(list(pool), list(pool.values()), queries, keys, headings, np.hstack([evidence, rows]))
