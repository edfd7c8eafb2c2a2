"""Counting a table of annotations."""

import warnings
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from conceptmatch.analysis import tallies
from conceptmatch.analysis.chunks import Wanted, chunks
from conceptmatch.analysis.evidence import Evidence
from conceptmatch.analysis.mentions import gather
from conceptmatch.analysis.pairs import Pairs, pairs
from conceptmatch.analysis.targets import lineage, slim_of, targets_of
from conceptmatch.annotations import ASSERTED
from conceptmatch.errors import ConceptMatchError, ConceptMatchWarning, unknown
from conceptmatch.io.files import ENCODING
from conceptmatch.io.spreadsheets import heading
from conceptmatch.kernels.strings import Array
from conceptmatch.ontology import Ontology, Source, as_ontology

UNITS = ("sentence", "document")
NOT_AFFIRMED = ("negated", "uncertain", "hypothetical", "other_person")
OUTSIDE = "outside the slim"
# More pairs than this are not held in memory to be sorted.
_MOST_SORTED = 10**6
_PIECE = 2**14
Names = str | Iterable[str]


def _names(given: Names) -> list[str]:
    lists = [given] if isinstance(given, str) else given
    return list(dict.fromkeys(name.strip() for one in lists for name in one.split(",") if name.strip()))


def _kinds(given: Names) -> list[str]:
    kinds = [heading(name) for name in _names(given) if name.lower() != "none"]
    for kind in kinds:
        if kind not in ASSERTED:
            raise unknown("assertion to leave out", kind, (*ASSERTED, "none"))
    return kinds


def _ontology(source: Source, relations: Names, encoding: str) -> Ontology:
    source = getattr(source, "ontology", source)
    return as_ontology(
        source if isinstance(source, Ontology) else Ontology(source, encoding=encoding), relations=relations
    )


def _pieces(blocks: Iterable[tuple[Array, ...]]) -> Iterator[list[Array]]:
    """The same columns, in pieces whose strings take little memory."""
    for block in blocks:
        for low in range(0, len(block[0]), _PIECE):
            yield [column[low : low + _PIECE] for column in block]


class Counts:
    """A table, read and ready to be counted. It takes the arguments of `count`."""

    def __init__(
        self,
        found: Any,
        ontology: Source = None,
        *,
        by: Names = (),
        roll_up: bool = False,
        slim: Any = None,
        relations: Names = (),
        pairs: str | None = None,
        min_count: int = 1,
        leave_out: Names | None = None,
        document_column: str = "document",
        encoding: str = ENCODING,
    ) -> None:
        rolled = roll_up or slim is not None
        if pairs not in (None, *UNITS):
            raise unknown("unit for pairs", pairs, UNITS)
        if rolled and ontology is None:
            raise ConceptMatchError("Rolling up needs the ontology, as in -d go.obo.")
        if relations and not rolled:
            raise ConceptMatchError("Relations are followed only when rolling up. Add --roll-up or --slim.")
        self.by, self.pairs, self.least = _names(by), pairs, min_count
        self.unit = f"{pairs or 'document'}s"
        named = heading(document_column) != "document" and pairs != "sentence"
        self.counted = f"values of {document_column}" if named else self.unit
        own: dict[str, type] = {"id": str, "name": str, "mentions": int, self.unit: int}
        if pairs:
            own = dict.fromkeys(("id_a", "name_a", "id_b", "name_b"), str)
            own |= {self.unit: int, f"{self.unit}_a": int, f"{self.unit}_b": int, "npmi": float}
        keys = list(map(heading, self.by))
        for key in set(keys) & set(own):
            raise ConceptMatchError(
                f"The counts have a column {key} of their own, so they cannot be split by it."
            )
        self.columns = dict.fromkeys(self.by, str) | own

        self.ontology = None if ontology is None else _ontology(ontology, relations, encoding)
        members = None if slim is None or self.ontology is None else slim_of(slim, self.ontology, encoding)
        asked = [] if leave_out is None else _kinds(leave_out)
        kinds = [kind for kind in NOT_AFFIRMED if kind not in keys] if leave_out is None else asked
        unit = [heading(document_column), *["sentence"] * (pairs == "sentence")]
        optional = ["name", "document", "start", "end", "text", "sentence", "negated", *kinds]
        wanted = Wanted(["id", *unit, *keys, *asked], optional)
        self.mentions, self.tables = gather(chunks(found, wanted, encoding), unit, keys, kinds)
        self.targets = targets_of(self.mentions.ids, self.mentions.names, self.ontology, roll_up, members)
        self._reach = self.targets.of[self.mentions.concepts]
        self._related = lineage(self.targets, self.ontology) if pairs and rolled and self.ontology else None
        self.left_out = dict(self.tables.left_out)
        if outside := int((np.diff(self._reach.indptr) == 0)[self.mentions.wordings].sum()):
            self.left_out[OUTSIDE] = outside
        self.unasserted = self.tables.unasserted if "negated" in (*kinds, *keys) else {}
        shown = (["words_a", "words_b"] if pairs else ["words"]) * ("text" in self.tables.columns)
        shown += ["sentence"] * ("sentence" in self.tables.columns)
        self._shown = [name for name in shown if name not in keys]
        self.columns |= dict.fromkeys(self._shown, str)
        if self.tables.shared_ids:
            warnings.warn(
                f"{self.tables.shared_ids:,} document id(s) are in more than one table, and each counts as "
                "one document. If they stand for different texts, annotate those in one run.",
                ConceptMatchWarning,
                stacklevel=3,
            )

    def caveat(self) -> str:
        """What is to be said where some rows have no assertions."""
        if not self.unasserted:
            return ""
        size, tables = sum(self.unasserted.values()), list(self.unasserted)
        where = ", ".join(tables[:3]) + ", ..." * (len(tables) > 3)
        lack = "the table has" if size == self.tables.rows else f"{size:,} annotation(s) ({where}) have"
        remedy = "To leave them out, annotate with --assertions."
        return f"Negated mentions are counted, since {lack} no assertions. {remedy}"

    def summary(self) -> str:
        total, lost = self.tables.rows, sum(self.left_out.values())
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in self.left_out.items())
        return (
            f"Counted {total - lost:,} of {total:,} annotation(s)"
            + f"; left out {lost:,}: {reasons}" * bool(lost)
            + f". {self.caveat()}".rstrip()
        )

    def group_values(self, groups: Array) -> list[Array]:
        """For each column counted by, the value of each of some groups."""
        distinct, rows = np.unique(groups, return_inverse=True)
        places, columns = self.mentions.places, self.mentions.values
        return [np.array(values.take(places[distinct]), object)[rows] for values in columns]

    def tallies(self) -> Iterator[tallies.Tally]:
        for tally in tallies.tallies(self.mentions, self._reach):
            yield tallies.Tally._make(column[tally.units >= self.least] for column in tally)

    def paired(self) -> Iterator[Pairs]:
        blocks = pairs(self.mentions, self._reach, self._related, self.least)
        held, size = [], 0
        for block in blocks:
            held.append(block)
            if (size := size + len(block.both)) > _MOST_SORTED:
                yield from chain(held, blocks)
                return
        if held:
            whole = Pairs._make(map(np.concatenate, zip(*held, strict=True)))
            order = np.lexsort((-whole.npmi, -whole.both, whole.groups))
            yield Pairs._make(column[order] for column in whole)

    def blocks(self) -> Iterator[list[Array]]:
        """The `columns`, for some rows at a time."""
        ids, names = np.array(self.targets.ids, object), np.array(self.targets.names, object)
        evidence = Evidence(self.mentions, self._reach)
        if self.pairs:
            for groups, a, b, *numbers, row_a, row_b in _pieces(self.paired()):
                columns = [*self.group_values(groups), ids[a], names[a], ids[b], names[b], *numbers]
                columns += (
                    evidence.words(groups, t) for n, t in (("words_a", a), ("words_b", b)) if n in self._shown
                )
                yield (
                    [*columns, evidence.sentences_at(row_a, row_b)] if "sentence" in self._shown else columns
                )
            return
        for groups, targets, *numbers in _pieces(self.tallies()):
            columns = [*self.group_values(groups), ids[targets], names[targets], *numbers]
            makers = {"words": evidence.words, "sentence": evidence.sentence}
            yield [*columns, *(makers[name](groups, targets) for name in self._shown)]

    def rows(self) -> Iterator[tuple[Any, ...]]:
        for block in self.blocks():
            yield from zip(*(column.tolist() for column in block), strict=True)

    def to_pandas(self) -> pd.DataFrame:
        empty: list[Array] = [np.zeros(0, object if kind is str else kind) for kind in self.columns.values()]
        columns = map(np.concatenate, zip(empty, *self.blocks(), strict=True))
        frame = pd.DataFrame(dict(zip(self.columns, columns, strict=True)))
        frame.attrs = {"annotations": self.tables.rows, "left_out": self.left_out}
        frame.attrs["without_assertions"] = sum(self.unasserted.values())
        return frame
