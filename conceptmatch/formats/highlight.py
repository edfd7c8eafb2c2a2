"""A text with its matches highlighted, as HTML with no script and nothing to fetch."""

import zlib
from collections.abc import Iterable
from html import escape
from itertools import pairwise
from typing import Protocol

from conceptmatch.documents import Span

STYLE = """<style>
.conceptmatch { white-space: pre-wrap; overflow-wrap: anywhere; line-height: 2.1; }
.conceptmatch mark { color: #111; background: hsl(var(--hue) 85% 86%); padding: .1em 0;
  border-bottom: 2px solid hsl(var(--hue) 55% 42%); print-color-adjust: exact; }
.conceptmatch mark.gapped { border-bottom-style: dotted; }
.conceptmatch mark.unaffirmed { background: none; outline: 1px dashed #555; }
.conceptmatch mark.several { background: hsl(var(--hue) 75% 76%); border-bottom: 5px double #333; }
.conceptmatch [data-id]::after { content: attr(data-id); font: .68em ui-monospace, monospace; color: #111;
  background: hsl(var(--hue) 85% 92%); border: 1px solid hsl(var(--hue) 45% 55%); border-radius: .4em;
  padding: 0 .3em; margin-left: .25em; display: inline-block; line-height: 1.4; vertical-align: .5em; }
</style>"""


class Match(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def spans(self) -> tuple[Span, ...]: ...


def to_html(text: str, matches: Iterable[Match]) -> str:
    """The view with its style, as a notebook shows it."""
    return STYLE + highlighted(text, matches)


def highlighted(text: str, matches: Iterable[Match]) -> str:
    """The text, once, cut wherever a match starts or ends. Ids are drawn by the style, so it copies clean."""
    starting: dict[int, list[tuple[int, Match]]] = {}
    cuts = {0, len(text)}
    for match in matches:
        for start, end in match.spans:
            starting.setdefault(start, []).append((end, match))
            cuts |= {start, end}
    pieces: list[str] = []
    over: list[tuple[int, Match]] = []
    for start, end in pairwise(sorted(cuts)):
        over = [(last, match) for last, match in over + starting.get(start, []) if last > start]
        piece = _escaped(text[start:end])
        if over:
            kind = "several" if len(over) > 1 else "gapped" if len(over[0][1].spans) > 1 else "one"
            kind += " unaffirmed" * (len(over) == 1 and bool(_said(over[0][1]).keys() - {"historical"}))
            piece = f'<mark class="{kind}" {_attributes([match for _, match in over])}>{piece}</mark>'
        pieces.append(piece)
        pieces += [
            f'<span data-id="{_escaped(_tag(match))}" {_attributes([match])}></span>'
            for last, match in over
            if last == end == match.spans[-1][1]
        ]
    # The classes keep a notebook from typesetting the text between two dollar signs.
    return f'<div class="conceptmatch tex2jax_ignore mathjax_ignore">{"".join(pieces)}</div>'


def _said(match: Match) -> dict[str, str]:
    """Each kind of assertion that holds, with its cue."""
    fields = assertion._asdict() if (assertion := getattr(match, "assertion", None)) else {}
    return {kind: fields[f"{kind}_cue"] for kind, value in fields.items() if value is True}


def _tag(match: Match) -> str:
    return " · ".join([match.id, *(kind.replace("_", " ") for kind in _said(match))])


def _title(match: Match) -> str:
    remarks = _said(match) | ({"source": source} if (source := getattr(match, "source", "")) else {})
    return "; ".join([f"{match.id} {match.name}", *(f"{key}: {value}" for key, value in remarks.items())])


def _attributes(matches: list[Match]) -> str:
    hue = zlib.crc32(matches[-1].id.encode(errors="replace")) % 360
    title = "\n".join(map(_title, matches))
    return f'style="--hue:{hue}" title="{_escaped(title)}"'


def _escaped(text: str) -> str:
    # Neither a NUL nor a lone surrogate can stand in a page.
    return escape(text).replace("\0", "\ufffd").encode(errors="replace").decode()
