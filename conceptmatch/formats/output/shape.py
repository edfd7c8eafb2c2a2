"""Which columns a table of annotations has."""

from collections.abc import Iterable
from typing import NamedTuple

from conceptmatch.annotations import ASSERTED, Annotations
from conceptmatch.documents import Document
from conceptmatch.errors import unknown
from conceptmatch.io.spreadsheets import heading

Result = tuple[Document, Annotations]

DEFAULT = {"document": str, "start": int, "end": int, "id": str, "name": str, "text": str, "spans": str}
EXTRA = {
    "sentence": str,
    "section": str,
    "page": int,
    "synonym": str,
    "rule": str,
    "score": float,
    "iri": str,
}
REVIEW = dict.fromkeys(("sentence", "verdict", "scope", "new_id", "new_text", "new_status", "place"), str) | {
    "format_version": int
}


def extra_columns(given: str | Iterable[str]) -> tuple[str, ...]:
    """The names in lists such as "sentence, IRI", checked and once each."""
    lists = [given] if isinstance(given, str) else given
    names = tuple(dict.fromkeys(name for one in lists for name in one.lower().replace(",", " ").split()))
    for name in names:
        if name not in EXTRA:
            raise unknown("column", name, EXTRA)
    return names


class Shape(NamedTuple):
    """What a table holds beside the default columns."""

    sources: bool = False
    assertions: bool = False
    extra: tuple[str, ...] = ()
    kept: tuple[str, ...] = ()
    """The names of the documents' own fields."""

    def own_types(self) -> dict[str, type]:
        types: dict[str, type] = DEFAULT | ({"source": str} if self.sources else {})
        if self.assertions:
            types |= dict.fromkeys(ASSERTED, bool) | {f"{kind}_cue": str for kind in ASSERTED}
        return types | {name: (EXTRA | REVIEW)[name] for name in self.extra}

    def kept_headings(self) -> list[str]:
        """A field that is called like one of our columns gets `input_` before its name."""
        ours, headings = self.own_types(), []
        for name in self.kept:
            if heading(name) in ours:
                while name in self.kept or name in headings:
                    name = f"input_{name}"
            headings.append(name)
        return headings

    def types(self) -> dict[str, type]:
        return self.own_types() | dict.fromkeys(self.kept_headings(), str)
