"""Text as sentences of tokens, and mentions as a tag per token."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from conceptmatch.documents import Document, Mention, Span
from conceptmatch.text.sentences import split_sentences

# RESUME begins the second fragment of the mention before it.
TAGS = OUTSIDE, BEGIN, INSIDE, RESUME = range(4)
# A longer sentence is read in pieces, so that text with no sentence ends takes bounded memory.
WINDOW = 256
# Unlike lookup, a tagger learns from punctuation.
_TOKEN = re.compile(r"[^\W_]+|\S")

Fragments = list[range]


class Sentence(NamedTuple):
    words: list[str]
    spans: list[Span]

    def covered(self, span: Span) -> range:
        """The tokens that a span of characters touches."""
        return range(
            bisect_right(self.spans, span[0], key=lambda token: token[1]),
            bisect_left(self.spans, span[1], key=lambda token: token[0]),
        )

    def offsets(self, fragments: Fragments) -> tuple[Span, ...]:
        return tuple((self.spans[tokens[0]][0], self.spans[tokens[-1]][1]) for tokens in fragments)


def sentences_of(text: str, spans: Iterable[Span] | None = None) -> Iterator[Sentence]:
    for start, end in split_sentences(text) if spans is None else spans:
        tokens = _TOKEN.finditer(text, start, end)
        while window := list(islice(tokens, WINDOW)):
            yield Sentence([token[0] for token in window], [token.span() for token in window])


def with_mentions(document: Document) -> Iterator[tuple[Sentence, list[Mention]]]:
    """Each sentence, with the mentions that begin in it or in the space before it."""
    mentions = sorted(set(document.mentions), key=lambda mention: (mention.spans, mention.id))
    first = 0
    for sentence in sentences_of(document.text):
        last = bisect_left(mentions, sentence.spans[-1][1], key=lambda mention: mention.start)
        yield sentence, mentions[first:last]
        first = last


def to_tags(sentence: Sentence, mentions: Iterable[Mention]) -> tuple[list[int], list[str]]:
    """Each token's tag and id. Of mentions that overlap, an unbroken one wins, and then the longest."""
    tags, ids = [OUTSIDE] * len(sentence.words), [""] * len(sentence.words)
    for mention in sorted(mentions, key=lambda m: (len(m.spans), m.start - m.end)):
        fragments = [sentence.covered(span) for span in mention.spans]
        if len(fragments) > 2 or not all(fragments) or any(tags[fragments[0].start : fragments[-1].stop]):
            continue
        for tokens, first in zip(fragments, (BEGIN, RESUME), strict=False):
            for at in tokens:
                tags[at], ids[at] = first if at == tokens.start else INSIDE, mention.id
    return tags, ids


def from_tags(tags: Sequence[int]) -> list[Fragments]:
    """The mentions that tags spell. A tag that has nothing to continue begins a mention."""
    mentions: list[Fragments] = []
    for at, tag in enumerate(tags):
        if tag == OUTSIDE:
            continue
        last = mentions[-1] if mentions else []
        if tag != BEGIN and last and last[-1].stop == at:
            last[-1] = range(last[-1].start, at + 1)
        elif tag == RESUME and len(last) == 1:
            last.append(range(at, at + 1))
        else:
            mentions.append([range(at, at + 1)])
    return mentions
