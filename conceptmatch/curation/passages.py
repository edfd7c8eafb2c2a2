"""The words around a mention, and where a mention is after its text was edited."""

import re
from bisect import bisect_right
from difflib import SequenceMatcher

from conceptmatch.documents import Span
from conceptmatch.text.sentences import split_sentences

_REACH = 200
_TOKEN = re.compile(r"[^\W_]+|\S")
# Comparing more than this many tokens between the first and the last edit could take minutes.
_MOST_COMPARED = 30_000


def sentence_at(text: str, start: int, end: int) -> Span:
    """The sentence that holds a span. A long one is cut between words, some way to either side."""
    edges = (0, *getattr(text, "blocks", ()), len(text))
    first = max(edge for edge in edges if edge <= start)
    last = min(edge for edge in edges if edge >= end)
    low, high = max(first, start - _REACH), min(last, end + _REACH)
    if low > first:
        low = text.find(" ", low, start) + 1 or low
    if high < last:
        high = max(text.rfind(" ", end, high), end)
    touched = [
        span for span in split_sentences(text[low:high]) if span[0] < end - low and start - low < span[1]
    ]
    if not touched:
        return start, end
    return min(low + touched[0][0], start), max(low + touched[-1][1], end)


def sentence_of(text: str, start: int, end: int) -> str:
    """That sentence, on one line."""
    return " ".join(text[slice(*sentence_at(text, start, end))].split())


def _shared(one: list[str], other: list[str]) -> int:
    """How many tokens two texts start with alike."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((k for k, (a, b) in pairs if a != b), min(len(one), len(other)))


class Edit:
    """What became of each word of a text. One that has lost most of its words is another text."""

    def __init__(self, old: str, new: str) -> None:
        self._old, self._new = ([token.span() for token in _TOKEN.finditer(text)] for text in (old, new))
        before, after = _TOKEN.findall(old), _TOKEN.findall(new)
        head = _shared(before, after)
        tail = _shared(before[head:][::-1], after[head:][::-1])
        blocks = [(0, 0, head), (len(before) - tail, len(after) - tail, tail)]
        middle = before[head : len(before) - tail], after[head : len(after) - tail]
        if max(map(len, middle)) <= _MOST_COMPARED:
            matching = SequenceMatcher(None, *middle).get_matching_blocks()
            blocks += [(head + a, head + b, size) for a, b, size in matching]
        is_same_text = 2 * sum(size for *_, size in blocks) >= len(before)
        self._places = {a + k: b + k for a, b, size in blocks for k in range(size) if is_same_text}

    def moved(self, span: Span) -> Span | None:
        """Where a span is now, unless its words were changed."""
        first, last = (
            bisect_right(self._old, at, key=lambda token: token[0]) - 1 for at in (span[0], span[1] - 1)
        )
        if (place := self._places.get(first)) is None or any(
            self._places.get(first + k) != place + k for k in range(last - first + 1)
        ):
            return None
        return (
            span[0] + self._new[place][0] - self._old[first][0],
            span[1] + self._new[place + last - first][0] - self._old[last][0],
        )
