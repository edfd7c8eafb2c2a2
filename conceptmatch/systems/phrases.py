"""Phrases for the MetaMap-style system, found by punctuation and word lists in place of a parser."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from conceptmatch.kernels.compiled import i64, kernel
from conceptmatch.kernels.strings import Array
from conceptmatch.runtime import resources
from conceptmatch.text import english
from conceptmatch.text.abbreviations import LONG_FIRST, LONG_LAST, SHORT_FIRST, SHORT_LAST, find_definitions
from conceptmatch.text.scan import Scan
from conceptmatch.text.sentences import token_ranges

# A longer run of content words is cut, which bounds the work on one phrase.
LONGEST = 24
CONTENT, MODIFIER, VERB, OF, ARTICLE, PREPOSITION, BREAK = range(7)
_FUNCTION_KINDS = {"of": OF} | dict.fromkeys(("the", "a", "an"), ARTICLE)
_FUNCTION_KINDS |= dict.fromkeys(
    ("to", "in", "by", "via", "from", "for", "during", "with", "on"), PREPOSITION
)
_JOINERS = np.array([byte in b" \t\r\n-/+'_.\xff" for byte in range(256)])


class Phrases(NamedTuple):
    """The content words of a text."""

    tokens: Array
    """Per content word, the token that stands for it in the text."""
    words: Array
    """Its row among the distinct words: for a short form, that of one word of the long form."""
    bounds: Array
    """Per phrase: its first content word, the one after its last, and its head."""


def word_kind(word: str) -> int:
    lower = word.lower()
    if lower in resources.words("function-words") and (word[1:].islower() or word == "a"):
        return _FUNCTION_KINDS.get(lower, BREAK)
    lexicon = english.lexicon()
    verbal = lower in lexicon.verb or lower in lexicon.adv
    if verbal and lower not in lexicon.noun and lower not in lexicon.adj and not lower.endswith("ing"):
        return MODIFIER if lower.endswith("ed") else VERB
    return MODIFIER if word.isdigit() or len(word) == 1 else CONTENT


def is_simple(words: Sequence[str]) -> bool:
    """Whether an entry's words make one plain phrase."""
    return resources.words("function-words").isdisjoint(word for word in words if len(word) > 1)


@kernel
def _split(
    data: Array,
    spans: Array,
    kinds: Array,
    tokens: Array,
    ranges: Array,
    joiners: Array,
    out: tuple[Array, Array],
) -> tuple[int, int]:
    """Write the content words and the phrases. "of" goes on with a phrase but fixes its head."""
    content, bounds = out
    size = count = 0
    for sentence in range(len(ranges)):
        opened = fixed = False
        for at in range(ranges[sentence, 0], ranges[sentence, 1]):
            kind, hyphenated = kinds[at], False
            if at > ranges[sentence, 0]:
                for byte in data[i64(spans[tokens[at - 1], 1]) : i64(spans[tokens[at], 0])]:
                    opened &= joiners[byte]
                    hyphenated |= byte == 45
            if kind == BREAK or (kind == ARTICLE and not fixed) or (kind == VERB and not hyphenated):
                opened = False
            if kind >= OF:
                fixed |= kind == OF
                continue
            if not opened or size - bounds[count - 1, 0] == LONGEST:
                bounds[count, 0] = bounds[count, 2] = size
                count += 1
                opened, fixed = True, False
            if not fixed and kind != MODIFIER:
                bounds[count - 1, 2] = size
            content[size] = at
            size += 1
            bounds[count - 1, 1] = size
            opened &= kind != VERB or hyphenated
    return size, count


def _expanded(scan: Scan, ranges: Array) -> tuple[Array, Array]:
    """Per token of the text with its short forms spelled out: the text's token, and the one it reads as."""
    sizes, sources = np.ones(len(scan.words), np.int64), np.arange(len(scan.words))
    definitions = np.empty((len(scan.words) // 2 + 1, 4), np.int32)
    documents = np.searchsorted(scan.sentences[:, 0], scan.documents)
    for low, high in zip(documents[:-1].tolist(), documents[1:].tolist(), strict=True):
        found = definitions[: find_definitions(scan.buffer.data, scan.spans, ranges[low:high], definitions)]
        found = found[found[:, SHORT_FIRST] == found[:, SHORT_LAST]]
        if len(found):
            words, first = np.unique(scan.words[found[:, SHORT_FIRST]], return_index=True)
            start, stop = ranges[low, 0], ranges[low:high, 1].max()
            uses = start + np.flatnonzero(np.isin(scan.words[start:stop], words))
            chosen = found[first[np.searchsorted(words, scan.words[uses])]]
            sources[uses] = chosen[:, LONG_FIRST]
            sizes[uses] = chosen[:, LONG_LAST] + 1 - chosen[:, LONG_FIRST]
    tokens = np.repeat(np.arange(len(sizes)), sizes)
    return tokens, sources[tokens] + np.arange(len(tokens)) - (np.cumsum(sizes) - sizes)[tokens]


def phrases_of(scan: Scan, kinds: Array, expand: bool, composite: bool) -> Phrases:
    """`kinds` has each distinct word's kind. With `expand`, defined short forms read as their long forms.

    A `composite` phrase goes on through any preposition as it does through "of".
    """
    kinds = np.where(kinds == PREPOSITION, OF if composite else BREAK, kinds)
    ranges = token_ranges(scan.spans, scan.sentences)
    tokens = sources = np.arange(len(scan.words))
    if expand:
        tokens, sources = _expanded(scan, ranges)
        ranges = np.searchsorted(tokens, ranges)
    words, most = scan.words[sources], int(np.diff(ranges).sum()) + 1
    content, bounds = np.empty(most, np.int64), np.zeros((most, 3), np.int64)
    size, count = _split(
        scan.buffer.data, scan.spans, kinds[words], tokens, ranges, _JOINERS, (content, bounds)
    )
    return Phrases(tokens[content[:size]], words[content[:size]], bounds[:count])
