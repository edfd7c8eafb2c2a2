"""The MetaMap-style kernels: a phrase's candidates, their scores, and the best disjoint mapping."""

from typing import NamedTuple

from conceptmatch.kernels.columns import COST, END, ENTRY, START
from conceptmatch.kernels.compiled import i64, inlined, kernel
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.arrays import FOLDED, Lexicon
from conceptmatch.matching.trie import Trie, child
from conceptmatch.systems.phrases import Phrases
from conceptmatch.systems.variants import INFLECTION

UNMATCHED = -1


class Variants(NamedTuple):
    """Per distinct word of a text, the dictionary's tokens that it may stand for."""

    offsets: Array
    ids: Array
    distances: Array
    spellings: Array
    """Per word, its own row in the vocabulary, which tells an inflection from the word itself."""


class Search(NamedTuple):
    lexicon: Lexicon
    ends: Trie
    """The entries by their first and last token."""
    allowed: Array
    variants: Variants
    gaps: bool
    any_order: bool


class Space(NamedTuple):
    """Working memory for one phrase, of up to `LONGEST` words."""

    weights: Array
    """Per first and last word, the greatest weight of a candidate."""
    totals: Array
    starts: Array


@inlined
def _distance(search: Search, word: int, token: int) -> int:
    """How far a text's word is from the entry token at this offset, or `UNMATCHED`."""
    variants = search.variants
    for k in range(variants.offsets[word], variants.offsets[word + 1]):
        if variants.ids[k] == search.lexicon.ids[token]:
            inflected = variants.spellings[word] != search.lexicon.forms[token, FOLDED]
            return int(variants.distances[k] or INFLECTION * inflected)
    return UNMATCHED


@inlined
def _runs(bits: int) -> int:
    """The sum of the squared lengths of the runs of set bits."""
    total = run = 0
    while bits or run:
        total, run = (total, run + 1) if bits & 1 else (total + run * run, 0)
        bits >>= 1
    return total


@kernel
def _evaluate(
    search: Search, words: Array, head: int, entry: int, first: int, last: int
) -> tuple[int, int, int, int]:
    """Match an entry whose end words are at `first` and `last`.

    Returns its score, its number of matched words, and the first and last of them; 0 for no candidate.
    """
    offset = search.lexicon.offsets[entry]
    size, phrase = search.lexicon.offsets[entry + 1] - offset, len(words)
    if size > (62 if search.gaps else phrase):
        return 0, 0, 0, 0
    used, covered, matched, variation, previous = 1 << first | 1 << last, 0, 0, 0.0, first
    low, high = min(first, last), max(first, last)
    for k in range(size):
        at = first if k == 0 else last
        distance = _distance(search, words[at], offset + k)
        if 0 < k < size - 1:
            distance = UNMATCHED
            # In any order, the words nearest to the others are tried first.
            for step in range(phrase if search.any_order else last - previous - 1):
                at = (
                    (low + 1 + step if low + 1 + step < phrase else phrase - 1 - step)
                    if search.any_order
                    else previous + 1 + step
                )
                distance = UNMATCHED if used >> at & 1 else _distance(search, words[at], offset + k)
                if distance != UNMATCHED:
                    break
        if distance != UNMATCHED:
            used, covered, matched, previous = used | 1 << at, covered | 1 << k, matched + 1, at
            low, high, variation = min(low, at), max(high, at), variation + 4 / (distance + 4)
        elif not search.gaps:
            return 0, 0, 0, 0
    if high - low + 1 > matched and not search.gaps:
        return 0, 0, 0, 0
    coverage = (
        (matched / phrase + matched / size) / 2 if search.any_order else ((high - low + 1) / phrase + 2) / 3
    )
    cohesiveness = (_runs(used) / phrase**2 + 2 * _runs(covered) / size**2) / 3
    score = 1000 * ((used >> head & 1) + variation / matched + 2 * coverage + 2 * cohesiveness) / 6
    return i64(score + 0.5), matched, low, high


@kernel
def _candidates(
    search: Search, words: Array, head: int, space: Space, out: Array, count: int, emit: bool
) -> int:
    """Weigh every span by its best candidate or, with `emit`, record the best of the chosen spans."""
    variants, ends = search.variants, search.ends
    for first in range(len(words)):
        for one in variants.ids[variants.offsets[words[first]] : variants.offsets[words[first] + 1]]:
            opening = child(ends, 0, one)
            for last in range(0 if search.any_order else first, len(words) if opening else 0):
                start = variants.offsets[words[last]]
                for other in variants.ids[
                    start : variants.offsets[words[last] + 1] if last != first else start + 1
                ]:
                    node = child(ends, opening, other) if last != first else opening
                    for entry in ends.entries[ends.offsets[node] : ends.offsets[node + 1]]:
                        if not search.allowed[entry]:
                            continue
                        score, matched, low, high = _evaluate(search, words, head, entry, first, last)
                        if not emit:
                            space.weights[low, high] = max(space.weights[low, high], score * matched)
                        elif (
                            score
                            and space.starts[high] == low
                            and score * matched == space.weights[low, high]
                        ):
                            if count < len(out):
                                out[count, START], out[count, END] = low, high
                                out[count, ENTRY], out[count, COST] = entry, score
                            count += 1
    return count


@inlined
def _choose(size: int, space: Space) -> bool:
    """Leave in `starts`, at the last word of each span of the heaviest disjoint set, that span's first."""
    weights, totals, starts = space.weights, space.totals, space.starts
    totals[0] = 0
    for high in range(size):
        totals[high + 1], starts[high] = totals[high], UNMATCHED
        for low in range(high + 1):
            if weights[low, high] and totals[low] + weights[low, high] > totals[high + 1]:
                totals[high + 1], starts[high] = totals[low] + weights[low, high], low
    high = size - 1
    while high >= 0:
        low = high if starts[high] == UNMATCHED else starts[high]
        for inside in range(low, high):
            starts[inside] = UNMATCHED
        high = low - 1
    return bool(totals[size] > 0)


@kernel
def map_phrases(search: Search, phrases: Phrases, space: Space, out: Array) -> int:
    """Record each phrase's best mapping, in content words, and return the number of rows that it needs.

    A mapping's worth is the sum of its candidates' scores, each times its number of matched words.
    Candidates that tie for a span are all kept.
    """
    count = 0
    for phrase in range(len(phrases.bounds)):
        start = phrases.bounds[phrase, 0]
        words, head = phrases.words[start : phrases.bounds[phrase, 1]], phrases.bounds[phrase, 2] - start
        for low in range(len(words)):
            for high in range(low, len(words)):
                space.weights[low, high] = 0
        _candidates(search, words, head, space, out, count, False)
        if _choose(len(words), space):
            before, count = count, _candidates(search, words, head, space, out, count, True)
            for row in range(before, min(count, len(out))):
                out[row, START] += start
                out[row, END] += start
    return count
