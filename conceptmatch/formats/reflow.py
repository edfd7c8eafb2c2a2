"""From words on pages to paragraphs. A PDF does not say which of its line ends are only wraps.

Distances are in points, or in ems: multiples of the size of the type.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from conceptmatch.formats.paragraphs import Paragraphs
from conceptmatch.text.frequency import counts

_BULLET = re.compile(r"[•◦▪■●○‣∙·*–☐☑☒\ufffd-]|[0-9]{1,2}[.)]|\(?[a-z]\)")
_PAGE_NUMBER = re.compile(r"(?i)\W*(page )?0( ?(of|/) ?0)?\W*")
_UNFINISHED = re.compile(r"(?:[^\W\d_][\xad-]|\b(?:an|and|by|for|from|in|of|or|the|to|with|without))$")
_LABEL = re.compile(r"[A-Z][\w /]{0,30}:")
_HALVES = re.compile(r"([^\W\d_]+)-\n([^\W\d_]+)")
# How many lines before and after a line are looked at, to find its column.
_NEAR = 25


class Word(NamedTuple):
    text: str
    left: float
    right: float
    baseline: float
    size: float
    bold: bool
    direction: int
    """In quarter turns. The other measures are those of the page turned so that the word is upright."""
    spaced: bool
    """Whether a space comes before it."""


@dataclass
class Line:
    """Words side by side. A row of a table has one for each cell."""

    words: list[Word]
    page: int
    page_width: float

    def __post_init__(self) -> None:
        main = max(self.words, key=lambda word: len(word.text))
        self.size, self.baseline, self.direction = main.size, main.baseline, main.direction
        self.left, self.right = self.words[0].left, self.words[-1].right
        self.bold = all(word.bold for word in self.words)
        self.pieces = [self.words[0].text, *(" " * _apart(a, b) + b.text for a, b in pairwise(self.words))]
        self.text = "".join(self.pieces)


def _apart(a: Word, b: Word) -> bool:
    return b.spaced or b.left - a.right > 0.12 * max(a.size, b.size)


def lines_of(words: Sequence[Word], page: int, width: float) -> list[Line]:
    rows: list[list[Word]] = []
    for word in words:
        last = rows[-1][-1] if rows else None
        if (
            last
            and last.direction == word.direction
            and abs(last.baseline - word.baseline) < 0.6 * max(last.size, word.size)
            and word.left > last.left - word.size
        ):
            rows[-1].append(word)
        else:
            rows.append([word])
    return [Line(cell, page, width) for row in rows for cell in _cells(row)]


def _cells(row: list[Word]) -> Iterator[list[Word]]:
    """A gap ends a cell if it is much wider than the row's spaces. Justified text stretches all alike."""
    gaps = [(b.left - a.right) / max(a.size, b.size) for a, b in pairwise(row)]
    spaces = [gap for gap in gaps if gap > 0.12] or [0]
    stretched = len(spaces) > 1 and max(spaces) < min(1.05 * min(spaces), 4)
    widest = 4 if stretched else min(max(2.2 * min(spaces), 0.7), 1.6)
    start = 0
    for end, gap in enumerate(gaps, 1):
        if gap > widest and not (end == start + 1 and _BULLET.fullmatch(row[start].text)):
            yield row[start:end]
            start = end
    yield row[start:]


def _without_running_heads(pages: list[list[Line]]) -> Iterator[tuple[list[Line], list[Line]]]:
    """Each page's body, and what stands above or below it: its number, or what other pages have there too."""

    def key(line: Line) -> tuple[str, int]:
        return re.sub("[0-9]+", "0", line.text), round(line.baseline / 4)

    repeats = Counter(found for page in pages for found in set(map(key, page)))
    for page in pages:
        rows = sorted({key(line)[1] for line in page})
        outer = {*rows[:2], *rows[-2:]}
        body, heads = list[Line](), list[Line]()
        for line in page:
            text, row = key(line)
            is_head = row in outer and (repeats[text, row] > 1 or _PAGE_NUMBER.fullmatch(text))
            (heads if is_head else body).append(line)
        yield body, heads


def _goes_on(line: Line, following: Line) -> bool:
    """Whether the words themselves say that a sentence is unfinished."""
    return bool(following.text[0].islower() or line.text.endswith(",") or _UNFINISHED.search(line.text[-10:]))


def _wraps(lines: list[Line], at: int, first: Line) -> bool:
    """Whether the line after `at` continues its paragraph, which starts with `first`."""
    line, following = lines[at : at + 2]
    em, goes_on = line.size, _goes_on(line, following)
    if abs(following.size - em) > 0.1 * em or following.direction != line.direction:
        return False
    if _BULLET.fullmatch(following.words[0].text) and not _UNFINISHED.search(line.text[-10:]):
        return False
    if not goes_on and (line.bold != following.bold or _LABEL.match(following.text)):
        return False
    around = range(max(at - _NEAR, 0), min(at + _NEAR, len(lines) - 1))
    near = [(lines[n], lines[n + 1]) for n in around if lines[n].page == line.page]
    column = [(a, b) for a, b in near if abs(a.left - line.left) < 3 * em and abs(a.size - em) < 0.1 * em]
    # The next cell or column, or else the page's margin, is as far as the line could reach.
    walls = [
        other.left - em
        for other in (lines[n] for n in (*around, around.stop))
        if other.page == line.page
        and other.left > line.right
        and line.baseline - em < other.baseline < first.baseline + em
    ]
    wall = min(walls, default=line.page_width - min(a.left for a, _ in near))
    beside = [a for a, _ in [*column, (following, line)] if a.page == line.page and a.left < line.right]
    margin = max(a.right for a in [line, *beside])
    margin = min(margin, wall) if walls else margin
    reach = line.right + 0.4 * em + following.words[0].right - following.left - line.left
    filled = reach / max(margin - line.left, 1)

    drop = line.baseline - following.baseline
    if following.page != line.page or drop < -6 * em:  # The top of the next page or column.
        return goes_on and filled > 0.85 and len(line.text) > 20
    # The lines of a paragraph are the closest of their column.
    pitch = min((d for a, b in column if (d := a.baseline - b.baseline) > 0.8 * em), default=drop)
    if not 0.5 * em < drop < min(pitch * (1.5 if goes_on else 1.2), 2.8 * em):
        return False
    if following.left > line.right or following.right < line.left:
        return False
    if goes_on:
        return filled > 0.6 or bool(_UNFINISHED.search(line.text[-10:]))
    if line is not first and line.text[-1].isalnum():  # Running text would end in a full stop.
        return filled > 0.9
    # The longest item of a list fills its column too, so the column must be one of running text.
    is_prose = margin - line.left > 0.85 * (wall - line.left) or any(
        a.right > margin - 3 * em and b.text[0].islower() and b.baseline < a.baseline for a, b in column
    )
    return filled > 0.98 and is_prose and len(line.text) > 20


def _is_split(before: str, after: str, words: set[str]) -> bool:
    """Whether a hyphen only splits a word, as in "hypo-tonia", or belongs there, as in "X-linked"."""
    halves = _HALVES.search(f"{before[-40:]}\n{after[:40]}")
    if not halves or len(halves[1]) < 2 or halves[1].isupper() != halves[2].isupper():
        return False
    if not (halves[2].islower() or halves[2].isupper()):
        return False
    first, second = halves[1].lower(), halves[2].lower()
    if first + second in words or f"{first}-{second}" in words:
        return first + second in words
    # "Pro-" and "cardio-" start a word far more often than they stand before a hyphen.
    is_prefix = len(first) < 3 or first.endswith("o")
    english = counts("en")
    return first + second in english or is_prefix or first not in english or second not in english


def _blocks(pages: list[list[Line]]) -> Iterator[list[Line]]:
    """The lines of each paragraph. Running heads wait for an edge, so that they split no sentence."""
    parted = list(_without_running_heads(pages))
    lines = [line for body, _ in parted for line in body]
    waiting = [line for _, heads in parted for line in heads][::-1]
    block: list[Line] = []
    for at, line in enumerate(lines):
        if block and not _wraps(lines, at - 1, block[0]):
            yield block
            block = []
        while not block and waiting and waiting[-1].page <= line.page:
            yield [waiting.pop()]
        block.append(line)
    yield from filter(None, [block, *([line] for line in waiting[::-1])])


def reflowed(pages: list[list[Line]]) -> tuple[list[tuple[str, str]], tuple[int, ...]]:
    """The paragraphs, and where each page starts in the text that they make."""
    words = {word for page in pages for line in page for word in re.findall(r"[\w-]+", line.text.lower())}
    paragraphs, starts = Paragraphs(), list[int]()
    for block in _blocks(pages):
        for line, following in zip(block, [*block[1:], None], strict=True):
            starts += [paragraphs.size] * (line.page + 1 - len(starts))
            pieces = list(line.pieces)
            if following and not re.search(r"\S[\xad–/-]$", line.text[-2:]):
                pieces[-1] += " "
            elif following and _is_split(line.text, following.text, words):
                pieces[-1] = pieces[-1][:-1]
            for word, piece in zip(line.words, pieces, strict=True):
                raised = word.baseline > line.baseline + 0.15 * line.size
                paragraphs.add(piece, raised)
        paragraphs.end("paragraph")
    return paragraphs.finished, tuple(starts)
