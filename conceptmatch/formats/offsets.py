"""Checking a file's annotations against their text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from conceptmatch.documents import Mention, Span, covered_text
from conceptmatch.errors import ConceptMatchError
from conceptmatch.kernels.strings import Array

# Eighteen digits fit any integer array.
NUMBER = "[0-9]{1,18}"
_SPANS = re.compile(rf"{NUMBER} +{NUMBER}(?: *; *{NUMBER} +{NUMBER})*")
_GAP = re.compile(r"[][.…;]")


class Claim(NamedTuple):
    """An annotation as its file states it."""

    ids: tuple[str, ...]
    spans: tuple[Span, ...]
    quote: str
    """The text that the file says is there; may be empty."""
    where: str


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


def place(claims: Sequence[Claim], text: str | None) -> tuple[Mention, ...]:
    """The mentions in code points of `text`, which is None where the file comes without one.

    Other tools count in other units. One of those is taken only if every quoted text then agrees.
    """
    for claim in claims:
        if not all(0 <= start < end for start, end in claim.spans):
            raise ConceptMatchError(
                f"{claim.where}: the span {spell_spans(claim.spans)} must end after it starts."
            )
    if text is not None and (wrong := next((c for c in claims if not _agrees(c, text)), None)):
        recounts = ([_recount(c, starts) for c in claims] for starts in _other_units(text))
        fitting = next((r for r in recounts if all(c.quote and _agrees(c, text) for c in r)), None)
        if fitting is None:
            raise _disagreement(wrong, text)
        claims = fitting
    return in_order(Mention.of(id, claim.spans) for claim in claims for id in claim.ids)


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
    if any(end > len(text) for _, end in claim.spans):
        return False
    if not (quote := _squeezed(claim.quote)):
        return True
    if len(claim.spans) == 1:
        return covered_text(text, claim.spans).split() == claim.quote.split()
    for spans in claim.spans, sorted(claim.spans), [(min(claim.spans)[0], max(claim.spans)[1])]:
        if _GAP.sub("", quote) == _GAP.sub("", _squeezed(covered_text(text, spans))):
            return True
    return False


def _disagreement(claim: Claim, text: str) -> ConceptMatchError:
    start, offsets = claim.spans[0][0], spell_spans(claim.spans)
    if any(end > len(text) for _, end in claim.spans):
        problem = f"the span {offsets} runs past the end of the text"
    else:
        problem = f"the text at {offsets} is {covered_text(text, claim.spans)!r:.80}, not {claim.quote!r:.80}"
    places = [text.find(claim.quote, start), text.rfind(claim.quote, 0, start + len(claim.quote))]
    if claim.quote and (shifts := [found - start for found in places if found >= 0]):
        shift = min(shifts, key=abs)
        problem += f", which stands {abs(shift)} {'later' if shift > 0 else 'earlier'}"
    return ConceptMatchError(
        f"{claim.where}: {problem}. Offsets count characters from 0. Was the text edited after annotation?"
    )
