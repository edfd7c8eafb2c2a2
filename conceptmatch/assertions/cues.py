"""The table of cues: ours, and what a user adds to it or takes from it."""

import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import product
from os import PathLike
from typing import NamedTuple

from conceptmatch.annotations import ASSERTED
from conceptmatch.assertions.punctuation import GRAMMAR
from conceptmatch.errors import ConceptMatchError, ConceptMatchWarning, unknown
from conceptmatch.io.files import StrPath
from conceptmatch.io.spreadsheets import heading, read_table
from conceptmatch.runtime import resources

OURS = resources.FOLDER / "cues.tsv"
ROLES = ("before", "after", "both", "answer", "heading", "false", "end", "off", *GRAMMAR)
SIDES = ROLES[:3]
REACHES = ("word", "phrase", "sentence")
EVERY = "*"
_CHOSEN_FROM = ("role", ROLES), ("reach", REACHES)
_MOST_PHRASES = 10_000
_CHOICES = re.compile(r"\(([^()|]*\|[^()]*)\)")


class Cue(NamedTuple):
    """A row of the table; docs/assertions.md explains the columns."""

    cue: str
    kind: str = ""
    role: str = "before"
    reach: str = ""

    def phrases(self) -> Iterator[str]:
        """What the cue stands for, once each of its choices, as in "(is|was|) absent", is made."""
        parts = [part.split("|") if k % 2 else [part] for k, part in enumerate(_CHOICES.split(self.cue))]
        for count, chosen in enumerate(product(*parts)):
            phrase = " ".join("".join(chosen).split())
            if count == _MOST_PHRASES:
                raise ConceptMatchError(f"The cue {self.cue!r} stands for over {count:,} phrases. Split it.")
            if "|" in phrase:
                raise ConceptMatchError(f"In the cue {self.cue!r}, put choices in brackets, as in (is|was).")
            if phrase:
                yield phrase


# What `assertions` takes: True for our cues, or a table or its rows, which extend them.
Cues = bool | StrPath | Iterable[Sequence[str]]


def _checked(row: Cue, place: str) -> Cue:
    """The row in its plain spelling."""
    written = re.sub(r"(?i)other[ -]person", "other_person", row.kind)
    kinds = [heading(kind) for kind in re.split(r"[\s,;+|]+", written) if kind]
    cue = Cue(row.cue.strip(), " ".join(kinds), heading(row.role) or "before", heading(row.reach))
    try:
        for kind in kinds:
            if kind not in (*ASSERTED, "all"):
                raise unknown("kind", kind, (*ASSERTED, "all"))
        if cue.role not in ROLES:
            raise unknown("role", row.role, ROLES)
        if cue.reach and cue.reach not in REACHES:
            raise unknown("reach", row.reach, REACHES)
        if cue.role in SIDES and not kinds:
            raise ConceptMatchError(f"The cue {cue.cue!r} needs a kind: {', '.join(ASSERTED)}.")
        if cue.reach and cue.role not in SIDES:
            raise ConceptMatchError("Only a cue whose role is before, after or both has a reach.")
        if not list(cue.phrases()):
            raise ConceptMatchError("The cue is empty.")
    except ConceptMatchError as error:
        raise ConceptMatchError(f"{place}: {error}") from None
    return cue


def _read(path: StrPath) -> tuple[Cue, ...]:
    rows = read_table(path, [("cue", "phrase", "trigger"), ("kind", "category")])
    cues = []
    unread: dict[str, None] = {}
    for line, row in rows:
        for key in (key for key, cell in row.items() if cell and key not in (*Cue._fields, "note")):
            # To leave out a role or a reach under another heading would change what the cue means.
            if any(own not in row and heading(row[key]) in values for own, values in _CHOSEN_FROM):
                raise ConceptMatchError(f"{path}: {unknown('column', key, (*Cue._fields, 'note'))}")
            unread[key] = None
        cues.append(_checked(Cue(*(row.get(field, "") for field in Cue._fields)), f"{path}, line {line}"))
    if unread:
        message = f"{path}: left out the column(s) {', '.join(unread)}, which say nothing of a cue."
        warnings.warn(message, ConceptMatchWarning, stacklevel=2)
    return tuple(cues)


@cache
def _ours() -> tuple[Cue, ...]:
    return _read(OURS)


def cue_tables(cues: Cues) -> tuple[tuple[Cue, ...], ...]:
    """Our table and the user's, in that order; only the user's if it switches all of ours off."""
    if isinstance(cues, bool):
        return (_ours(),)
    if isinstance(cues, str | PathLike):
        own = _read(cues)
    else:
        own = tuple(_checked(_row(row), f"Cue {number}") for number, row in enumerate(cues, 1))
    kept = tuple(cue for cue in own if (cue.cue, cue.role) != (EVERY, "off"))
    return (_ours(), own) if kept == own else (kept,)


def _row(row: Sequence[str]) -> Cue:
    if isinstance(row, str) or not 2 <= len(row) <= len(Cue._fields):
        raise ConceptMatchError(f'A cue is a row such as ("nil", "negated", "before"), not {row!r}.')
    return Cue(*row)
