"""The pool: the dictionary's matches and the chains' spans, with their likely concepts and the evidence."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from conceptmatch.dictionary.entries import SCOPES
from conceptmatch.documents import Span
from conceptmatch.grounding.words import hashes_of
from conceptmatch.kernels.strings import Array
from conceptmatch.ranking import chain, memory
from conceptmatch.ranking.linking import WIDTH, Linker, Vocabulary
from conceptmatch.ranking.memory import Memory
from conceptmatch.ranking.pages import Match, Page

Spans = tuple[Span, ...]
_LEAST_CHANCE, _LEAST_PAIR, _WIDEST_GAP = 0.01, 0.003, 20
# So many concepts are looked at for a span, and those this far behind the best are left out.
_LINKS, _BEHIND, _LEAST_LIKENESS = 4, 0.2, 0.3
_SHORT_FORM = re.compile(r"\s?[(\[]\s?([^\W_][^\s()\[\],;]{1,11})\s?[)\],;]").match


class Candidate(NamedTuple):
    spans: Spans
    id: str
    match: Match | None
    nearest: str
    """The string of the ontology or the gold that led to it, if the dictionary did not."""


class _Site(NamedTuple):
    spans: Spans
    query: str
    key: int
    matches: list[Match]
    evidence: list[float]


def _short_forms(page: Page, likely: list[tuple[int, int, float]]) -> dict[str, tuple[float, str]]:
    """Each word in a bracket after a likely span, with the chance and text of the likeliest such span."""
    found: dict[str, tuple[float, str]] = {}
    for first, stop, chance in likely:
        start, end = page.starts[first], page.ends[stop - 1]
        if (
            (bracket := _SHORT_FORM(page.text, end))
            and not bracket[1][1:].islower()
            and bracket[1][0].isalpha()
        ):
            found[bracket[1]] = max(found.get(bracket[1], (0.0, "")), (chance, page.text[start:end]))
    return found


def _sites(page: Page, chains: Array) -> list[_Site]:
    text, starts, ends = page.text, page.starts.tolist(), page.ends.tolist()
    whole, *parts = (chain.Chances(page.features, weights) for weights in chains)
    likely = whole.likely(_LEAST_CHANCE)
    pool: dict[Spans, list[Match]] = {((starts[first], ends[stop - 1]),): [] for first, stop, _ in likely}
    if parts:
        seconds = defaultdict(list)
        for first, stop, chance in parts[1].likely(_LEAST_CHANCE):
            seconds[first].append((stop, chance))
        for first, stop, chance in parts[0].likely(_LEAST_CHANCE) if seconds else ():
            for resume in range(stop + 1, stop + _WIDEST_GAP):
                for finish, other in seconds.get(resume, ()):
                    if chance * other >= _LEAST_PAIR:
                        pool[(starts[first], ends[stop - 1]), (starts[resume], ends[finish - 1])] = []
    short_forms = _short_forms(page, likely)
    if defined := [re.escape(short) for short, (chance, _) in short_forms.items() if chance > 0.1]:
        pool |= {(use.span(),): [] for use in re.finditer(rf"\b(?:{'|'.join(defined)})\b", text)}
    pool = {spans: [] for spans in pool if "\n" not in text[spans[0][0] : spans[-1][1]]}
    for match in page.matches:
        pool.setdefault(match.found.spans, []).append(match)
    if not pool:
        return []

    edges = np.array([(*spans[0], *spans[-1]) for spans in pool])
    firsts = np.minimum(page.ends.searchsorted(edges[:, ::2], "right"), len(starts) - 1)
    stops = np.maximum(page.starts.searchsorted(edges[:, 1::2]), firsts + 1)
    gapped, head, past = edges[:, 0] != edges[:, 2], firsts[:, 0], stops[:, 1]
    halves = [part.of(firsts[:, k], stops[:, k]) for k, part in enumerate(parts)] or [np.zeros(len(pool))] * 2
    envelope = whole.of(head, past)
    chances = np.where(gapped, halves[0] * halves[1], envelope)
    sums = page.sums[stops] - page.sums[firsts]
    keys = sums[:, 0] + sums[:, 1] * gapped
    _, same, uses = np.unique(keys, return_inverse=True, return_counts=True)
    covered = np.append(0, whole.tags.sum(axis=1).cumsum())
    chosen = np.zeros(len(starts) + 1)
    for match in (match for match in page.matches if match.chosen):
        for span in match.found.spans:
            chosen[slice(*page.tokens(span))] = 1
    matched = np.append(0, chosen.cumsum())
    evidence = np.column_stack(
        [
            chances,
            envelope,
            *halves,
            whole.tags[head, chain.BEGIN] + whole.tags[head, chain.ALONE],
            whole.tags[past - 1, chain.LAST] + whole.tags[past - 1, chain.ALONE],
            (covered[past] - covered[head]) / (past - head),
            (matched[past] - matched[head]) / (past - head),
            chosen[head - 1],
            chosen[past],
            (np.bincount(same, chances) / uses)[same],
            uses[same],
            past - head,
            (firsts[:, 1] - stops[:, 0]) * gapped,
        ]
    ).tolist()
    sites = []
    for (spans, matches), key, row in zip(pool.items(), keys.tolist(), evidence, strict=True):
        string = " ".join(text[start:end] for start, end in spans)
        query = page.context.expand(string) or string
        chance, long_form = short_forms.get(string, (-1.0, query))
        row += [
            chance,
            query != string,
            len(string),
            sum(map(str.isupper, string)) / len(string),
            len(matches),
        ]
        row.append(text[spans[0][1] : spans[0][1] + 1] == ":")
        sites.append(
            _Site(spans, page.context.expand(long_form) if chance > 0.3 else query, key, matches, row)
        )
    return sites


def _rivalry(candidates: list[Candidate], strengths: list[float]) -> list[list[float]]:
    """For each candidate of a page, the strongest other that overlaps it, is about it, or has its concept."""
    order = sorted(range(len(candidates)), key=lambda k: candidates[k].spans[0][0])
    rows = [[0.0] * 7 for _ in candidates]
    active: list[tuple[int, int, int, str]] = []
    for k in order:
        spans, id = candidates[k][:2]
        start, end, mine, strength = spans[0][0], spans[-1][1], rows[k], strengths[k]
        active = [other for other in active if other[1] > start]
        for other_start, other_end, other, other_id in active:
            if other_id == id:
                here = there = 0
            elif (other_start, other_end) == (start, end):
                here = there = 1
            else:
                here, there = (2, 3) if other_end >= end else (3, 2) if other_start == start else (4, 4)
            if strengths[other] > mine[here]:
                mine[here] = strengths[other]
            if strength > rows[other][there]:
                rows[other][there] = strength
        active.append((start, end, k, id))
    totals: Counter[str] = Counter()
    for candidate, strength in zip(candidates, strengths, strict=True):
        totals[candidate.id] += strength  # type: ignore[assignment]
    for row, candidate, strength in zip(rows, candidates, strengths, strict=True):
        row[5], row[6] = totals[candidate.id] - strength, strength - max(row[:5])
    return rows


class Pool:
    """Gathers candidates. Mentions whose text is among `forgotten`, in lower case, are not linked to."""

    def __init__(self, vocabulary: Vocabulary, kept: Memory, forgotten: Collection[str] = ()) -> None:
        self._ids, self._numbers, self._memory = vocabulary.ids, vocabulary.numbers, kept
        pairs = zip(kept.ids.tolist(), kept.texts.tolist(), strict=True)
        mentions = [
            (self._numbers[id], text)
            for id, text in pairs
            if id in self._numbers and text.lower() not in forgotten
        ]
        seen = {number for number, _ in mentions}
        self._vocabulary = vocabulary.linker
        self._mentions = Linker([*mentions, *(pair for pair in vocabulary.strings if pair[0] in seen)])

    def _link(self, asked: list[tuple[str, tuple[int, ...]]]) -> list[dict[int, tuple[str, list[float]]]]:
        """For each query and the dictionary's concepts for it: every likely concept, with its measures."""
        queries = [query for query, _ in asked]
        given = np.array([[*concepts, *[-1] * _LINKS][:_LINKS] for _, concepts in asked])
        concepts, texts, measures = self._mentions.link(queries, _LINKS, given)
        extra = np.hstack([concepts, np.where((given[:, :, None] == concepts[:, None]).any(2), -1, given)])
        sides = (
            (self._mentions, concepts, texts, measures),
            (self._vocabulary, *self._vocabulary.link(queries, _LINKS, extra)),
        )
        links = []
        for row, (_, known) in enumerate(asked):
            found = {concept: [0.0] * 2 * WIDTH for concept in known}
            nearest: dict[int, tuple[float, str]] = {}
            for side, (linker, concepts, texts, measures) in enumerate(sides):
                for concept, text, values in zip(
                    concepts[row].tolist(), texts[row].tolist(), measures[row].tolist(), strict=True
                ):
                    if concept >= 0:
                        found.setdefault(concept, [0.0] * 2 * WIDTH)[side * WIDTH : (side + 1) * WIDTH] = (
                            values
                        )
                        nearest[concept] = max(
                            nearest.get(concept, (0.0, "")), (values[0], linker.texts[text])
                        )
            ranked = sorted(found, key=lambda concept: -nearest.get(concept, (0.0,))[0])
            likeness = [nearest.get(concept, (0.0,))[0] for concept in ranked] + [0.0, 0.0]
            tops = [max((values[side] for values in found.values()), default=0) for side in (0, WIDTH)]
            links.append(
                {
                    concept: (
                        nearest.get(concept, (0.0, ""))[1],
                        [
                            likeness[rank],
                            likeness[rank] - likeness[rank == 0],
                            rank,
                            *found[concept],
                            found[concept][0] - tops[0],
                            found[concept][WIDTH] - tops[1],
                        ],
                    )
                    for rank, concept in enumerate(ranked)
                    if concept in known
                    or (rank < _LINKS and likeness[rank] >= max(likeness[0] - _BEHIND, _LEAST_LIKENESS))
                }
            )
        return links

    def gather(self, pages: Sequence[Page]) -> tuple[list[list[Candidate]], Array]:
        """Each page's candidates, and a row of evidence for every one of them."""
        sites = [_sites(page, self._memory.chains) for page in pages]

        def question(site: _Site) -> tuple[str, tuple[int, ...]]:
            return site.query, tuple(self._numbers[match.found.id] for match in site.matches)

        asked = list(dict.fromkeys(question(site) for some in sites for site in some))
        links = dict(zip(asked, self._link(asked) if asked else (), strict=True))
        pooled, rows, keys = [], [], []
        for some in sites:
            candidates, own, strengths = [], [], []
            for site in some:
                matches = {match.found.id: match for match in site.matches}
                for concept, (nearest, measures) in links[question(site)].items():
                    match = matches.get(id := self._ids[concept])
                    candidates.append(Candidate(site.spans, id, match, nearest))
                    how = [0, -1, -1, -1, -1]
                    if match:
                        how = [
                            1 + match.chosen,
                            SCOPES.index(match.found.scope),
                            bool(match.found.rule),
                            match.cost,
                            match.via,
                        ]
                    strengths.append(site.evidence[0] ** 0.5 * measures[0] ** 3)
                    own.append(
                        [*site.evidence, *measures, *how, any(m.chosen for m in site.matches), strengths[-1]]
                    )
                    keys.append(site.key)
            rows += [row + rivals for row, rivals in zip(own, _rivalry(candidates, strengths), strict=True)]
            pooled.append(candidates)
        if not rows:
            return pooled, np.zeros((0, 0), np.float32)
        strings, concepts = np.array(keys, np.uint64), hashes_of([c.id for some in pooled for c in some])
        counts = [self._memory.tally(kind, strings, concepts) for kind in range(memory.CONCEPT + 1)]
        shares = [
            (counts[part] + 0.1) / (counts[whole] + 0.3)
            for part, whole in (
                (memory.MENTIONS, memory.OCCURRENCES),
                (memory.READINGS, memory.MENTIONS),
                (memory.READINGS, memory.OCCURRENCES),
            )
        ]
        return pooled, np.hstack([np.array(rows, np.float32), *counts, *shares], dtype=np.float32)
