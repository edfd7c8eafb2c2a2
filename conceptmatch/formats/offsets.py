"""Checking a file's annotations against their text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from conceptmatch.documents import Mention, Span, covered_text
from conceptmatch.errors import ConceptMatchError
from conceptmatch.kernels.strings import Array

# Eighteen digits fit any integer array.
NUMBER = "[0-9]{1,18}"
_SPANS = re.compile(rf"{NUMBER} +{NUMBER}(?: *; *{NUMBER} +{NUMBER})*")
ADVICE = " Offsets count characters from 0. Was the text edited after annotation?"
_STAND_IN = re.compile(r"[a-z]+|[ -~]{1,3}")
_GAP = re.compile(r"[][.…;]")


class Claim(NamedTuple):
    """An annotation as its file states it."""

    ids: tuple[str, ...]
    spans: tuple[Span, ...]
    quote: str
    """The text that the file says is there; may be empty."""
    where: str
    kind: str = ""
    """The mention's type, where the file has types."""
    affirmed: bool = True


@dataclass
class Notes:
    """What the readers of one source of annotations passed over or doubted, to be reported together."""

    claims: int = 0
    kinds: set[str] = field(default_factory=set)
    skipped: list[str] = field(default_factory=list)
    """Where a malformed line of predictions is."""
    unnamed: list[str] = field(default_factory=list)
    """Where a mention has a placeholder for its id."""
    respelled: list[str] = field(default_factory=list)
    """Where a quote differs from the text only in its spelling."""
    doubts: list[str] = field(default_factory=list)
    """A message for each slip, of which a large corpus may have a few."""


def parse_number(value: object, where: str) -> int:
    # A spreadsheet or data frame may have made 12 into 12.0.
    if not (match := re.fullmatch(rf"({NUMBER})(?:[.,]0{{1,2}})?", str(value).strip())):
        raise ConceptMatchError(f"{where}: an offset must be a whole number from 0 up, not {value!r:.40}.")
    return int(match[1])


def parse_spans(value: str) -> tuple[Span, ...] | None:
    """Fragments written as `3 8;12 17`, or None if they are not."""
    if not _SPANS.fullmatch(value.strip()):
        return None
    numbers = [int(number) for number in re.findall("[0-9]+", value)]
    return tuple(zip(numbers[::2], numbers[1::2], strict=True))


def spell_spans(spans: Iterable[Span]) -> str:
    return ";".join(f"{start} {end}" for start, end in spans)


def in_order(mentions: Iterable[Mention]) -> tuple[Mention, ...]:
    return tuple(sorted(set(mentions), key=lambda mention: (mention.spans, mention.id)))


def shifted(mentions: Iterable[Mention], by: int) -> list[Mention]:
    return [Mention(id, tuple((start + by, end + by) for start, end in spans)) for id, spans in mentions]


def place(
    claims: Sequence[Claim], text: str | None, notes: Notes | None = None, base: int = 0
) -> list[Claim]:
    """The claims in code points of `text`, which is None where the file comes without one.

    Other tools count in other units. One of those is taken only if every quoted text then agrees. A quote
    that is not the text is an error, unless `notes` can take it and most others agree. The file's own offsets
    are higher by `base`.
    """
    for claim in claims:
        if not all(0 <= start < end for start, end in claim.spans):
            raise ConceptMatchError(
                f"{claim.where}: the span {spell_spans(claim.spans)} must end after it starts."
            )
    if text is None or all(_agrees(claim, text) for claim in claims):
        return list(claims)
    counts = [list(claims)]
    if all(claim.quote for claim in claims):
        counts += ([_recount(claim, starts) for claim in claims] for starts in _other_units(text))
    tests = (_agrees, _is_respelled) if notes else (_agrees,)
    fits = (c for test in tests for c in counts if all(_agrees(x, text) or test(x, text) for x in c))
    chosen = next(fits, counts[0])
    differing = [claim for claim in chosen if not _agrees(claim, text)]
    wrong = [claim for claim in differing if not (notes and _is_respelled(claim, text))]
    if wrong and (not notes or len(wrong) > max(2, len(claims) // 4) or _ends_past(wrong, text)):
        raise ConceptMatchError(_disagreement(wrong[0], text, base) + ADVICE)
    if notes:
        notes.respelled += (claim.where for claim in differing if _is_respelled(claim, text))
        notes.doubts += (_disagreement(claim, text, base) for claim in wrong)
    return chosen


def mentions_of(claims: Iterable[Claim]) -> tuple[Mention, ...]:
    return in_order(Mention.of(id, claim.spans) for claim in claims for id in claim.ids)


def _ends_past(claims: Iterable[Claim], text: str) -> bool:
    return any(end > len(text) for claim in claims for _, end in claim.spans)


def _is_respelled(claim: Claim, text: str) -> bool:
    """Whether the quote is the text in another case, or in ASCII, as PubTator has b or beta for β."""
    there = covered_text(text, claim.spans)
    if _ends_past([claim], text) or len(there) > 200:
        return False
    quote, reached = claim.quote.lower(), {0}
    for character in there.lower():
        if character.isascii() and character not in "\"'":
            reached = {n + 1 for n in reached if quote[n : n + 1] == character}
        else:
            same = {n + 1 for n in reached if quote[n : n + 1] == character}
            ends = ((n, end) for n in reached for end in range(n + 1, min(n + 7, len(quote)) + 1))
            reached = same | {end for n, end in ends if _STAND_IN.fullmatch(quote, n, end)}
    return len(quote) in reached


def _other_units(text: str) -> Iterator[Array]:
    """Where each character starts with CR LF as one, in UTF-16 units (Java), and in UTF-8 bytes."""
    points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    crlf = (points == 10) & (np.roll(points, 1) == 13)
    for widths in (
        1 - crlf,
        1 + (points > 0xFFFF),
        1 + np.searchsorted([0x80, 0x800, 0x10000], points, "right"),
    ):
        yield np.concatenate([[0], np.cumsum(widths)])


def _recount(claim: Claim, starts: Array) -> Claim:
    spans = (np.searchsorted(starts, claim.spans, "right") - 1).tolist()
    past = max(end for _, end in claim.spans) > starts[-1]
    return claim._replace(spans=tuple((start, end + past) for start, end in spans))


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _agrees(claim: Claim, text: str) -> bool:
    """Tools differ in the white space of a quote, and in what they put for a gap."""
    if _ends_past([claim], text):
        return False
    if not (quote := _squeezed(claim.quote)):
        return True
    if len(claim.spans) == 1:
        return covered_text(text, claim.spans).split() == claim.quote.split()
    for spans in claim.spans, sorted(claim.spans), [(min(claim.spans)[0], max(claim.spans)[1])]:
        if _GAP.sub("", quote) == _GAP.sub("", _squeezed(covered_text(text, spans))):
            return True
    return False


def _disagreement(claim: Claim, text: str, base: int) -> str:
    start, offsets = claim.spans[0][0], spell_spans((a + base, b + base) for a, b in claim.spans)
    if _ends_past([claim], text):
        problem = f"the span {offsets} runs past the end of the text"
    else:
        problem = f"the text at {offsets} is {covered_text(text, claim.spans)!r:.80}, not {claim.quote!r:.80}"
    places = [text.find(claim.quote, start), text.rfind(claim.quote, 0, start + len(claim.quote))]
    if claim.quote and (shifts := [found - start for found in places if found not in (-1, start)]):
        shift = min(shifts, key=abs)
        problem += f", which stands {abs(shift)} {'later' if shift > 0 else 'earlier'}"
    return f"{claim.where}: {problem}."
