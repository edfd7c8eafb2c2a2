"""Obeying a curator's corrections, whatever system found the annotations. See docs/corrections.md."""

import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import ahocorasick
import numpy as np

from conceptmatch.annotations import Annotation, Annotations, Coded
from conceptmatch.curation.sheets import FORMAT_VERSION, Correction
from conceptmatch.documents import Document, Mention, Span, covered_text
from conceptmatch.errors import ConceptMatchError, ConceptMatchWarning
from conceptmatch.formats.offsets import in_order
from conceptmatch.formats.output.frames import AnnotatesFrames
from conceptmatch.formats.places import Places
from conceptmatch.kernels.strings import Array
from conceptmatch.ontology import Ontology
from conceptmatch.systems.system import System, check_input, in_batches

Spans = tuple[Span, ...]
Judged = tuple[Annotation, Correction | None]

SCOPE = "corrected"
_LONGEST_SYMBOL = 4


def _lower(text: str) -> str:
    """Lower case that keeps every offset."""
    return text.replace("İ", "i").lower().replace("ς", "σ")


def _wording(text: str) -> str:
    """What is compared everywhere: the words in any case, but for a short symbol, since WAS is not "was"."""
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST_SYMBOL and text[1:] != text[1:].lower() else _lower(text)


def _pattern(text: str) -> re.Pattern[str]:
    """The words, whole, in a text in lower case."""
    before, after = r"(?<![^\W_])" * text[0].isalnum(), r"(?![^\W_])" * text[-1].isalnum()
    return re.compile(before + r"\s+".join(map(re.escape, _lower(text).split())) + after)


def named(
    corrections: Iterable[Correction], ontologies: Mapping[str, Ontology], warn: bool = True
) -> list[Correction]:
    """Each with its concept's own id, name and source. One that adds an unknown concept is left out."""
    known: list[Correction] = []
    strangers = []
    for one in corrections:
        ids = ((source, one.id and ontology.resolve(one.id)) for source, ontology in ontologies.items())
        if owners := [(source, id) for source, id in ids if id]:
            known += (one._replace(id=id, name=ontologies[s][id].name, source=s) for s, id in owners[:1])
        elif one.keep and ontologies:
            strangers.append(f"{one.id} in {one.where}")
        else:
            known.append(one._replace(name=one.text))
    if strangers and warn:
        warnings.warn(
            f"Left out {len(strangers)} correction(s) whose concept is in no vocabulary here: "
            f"{'; '.join(strangers[:3])}{'; ...' * (len(strangers) > 3)}.",
            ConceptMatchWarning,
            stacklevel=2,
        )
    return known


class Corrections:
    """A decision on one mention outranks one for everywhere. Otherwise the later one holds."""

    def __init__(self, rows: Iterable[Sequence[Any]]) -> None:
        self.rows = [Correction(*row) for row in rows]
        self._everywhere: dict[str, dict[str, Correction]] = {}
        self._here: dict[str, list[Correction]] = {}
        for one in self.rows:
            if one.everywhere:
                self._everywhere.setdefault(_wording(one.text), {})[one.id] = one
            if one.place:
                self._here.setdefault(one.place.partition(":")[0], []).append(one)

    def __reduce__(self) -> tuple[Any, ...]:
        return Corrections, (list(map(tuple, self.rows)),)

    def packed(self) -> dict[str, Any]:
        """As an index holds them."""
        return {"version": FORMAT_VERSION, "rows": [one._replace(where="A correction") for one in self.rows]}

    @classmethod
    def unpack(cls, packed: Mapping[str, Any], name: str) -> "Corrections":
        if packed["version"] > FORMAT_VERSION:
            raise ConceptMatchError(f"The corrections in {name} need a newer conceptmatch.")
        return cls(packed["rows"])

    @cached_property
    def _first_words(self) -> Any:
        """An automaton from the first word of each wording that is added to its length and wordings."""
        groups: dict[str, list[tuple[str, re.Pattern[str]]]] = {}
        for wording, own in self._everywhere.items():
            if any(one.keep for one in own.values()):
                groups.setdefault(_lower(wording).split()[0], []).append((wording, _pattern(wording)))
        automaton = ahocorasick.Automaton()
        for word, group in groups.items():
            automaton.add_word(word, (len(word), group))
        automaton.make_automaton()
        return automaton if groups else None

    def _added_everywhere(self, text: str) -> Iterator[tuple[Spans, Correction]]:
        if self._first_words is None:
            return
        lower = _lower(text)
        for last, (size, group) in self._first_words.iter(lower):
            for wording, pattern in group:
                match = pattern.match(lower, last + 1 - size)
                if match and _wording(text[match.start() : match.end()]) == wording:
                    yield from (((match.span(),), one) for one in self._everywhere[wording].values())

    def _decided_here(self, text: str) -> dict[tuple[Spans, str], Correction]:
        here: dict[tuple[Spans, str], Correction] = {}
        places = Places(text)
        for one in self._here.get(places.digest, ()) if self._here else ():
            if ":" in one.place:
                located = list(filter(None, [places.spans(one.place)]))
            else:
                matches = _pattern(one.text).finditer(_lower(text))
                located = [(match.span(),) for match in matches if one.start in (-1, match.start())]
            if not located:
                message = f"{one.where}: its document does not have those words there, so it is left out."
                warnings.warn(message, ConceptMatchWarning, stacklevel=2)
            for spans in located:
                here[spans, one.id] = one
                if one.everywhere:  # It takes back what was decided on the mention that it was made on.
                    del here[spans, one.id]
        return here

    def judge(self, text: str, found: Iterable[Annotation]) -> list[Judged]:
        """The annotations, and then those that the curator adds, each with the decision on it, if any."""
        here, every = self._decided_here(text), list(found)
        present = {(a.spans, a.id) for a in every}
        for spans, one in [*((key[0], one) for key, one in here.items()), *self._added_everywhere(text)]:
            if one.keep and (spans, one.id) not in present:
                present.add((spans, one.id))
                said = one.id, one.name, covered_text(text, spans), spans, one.text, SCOPE
                every.append(Annotation(spans[0][0], spans[-1][1], *said, source=one.source))

        def decision(a: Annotation) -> Correction | None:
            own = self._everywhere.get(_wording(a.text), {})
            return here.get((a.spans, a.id)) or here.get((a.spans, "")) or own.get(a.id) or own.get("")

        return [(a, decision(a)) for a in every]

    def apply(self, found: Annotations, sentences: Array | None = None) -> Annotations:
        """Nothing is added outside `sentences`. If anything is, assertions must be detected again."""
        if not self._everywhere and Places(found.text).digest not in self._here:
            return found
        judged, size = self.judge(found.text, found), len(found)
        kept = [one is None or one.keep for _, one in judged]
        added = [a for (a, _), keep in zip(judged[size:], kept[size:], strict=True) if keep]
        if sentences is not None:
            added = [a for a in added if ((sentences[:, 0] <= a.start) & (a.end <= sentences[:, 1])).any()]
        if not all(kept[:size]):
            rows, whole = np.flatnonzero(kept[:size]), found
            scores = None if whole._scores is None else whole._scores[rows]
            found = Annotations(whole.text, whole._matches[rows], whole._labels, scores, whole._known)
            found.asserted, found.sources = (c and Coded(c.values, c.codes[rows]) for c in whole._optional())
        if added:
            found = Annotations.of(found.text, [*found, *added])
            found.asserted = None
        return found

    def amend(self, document: Document) -> Document:
        """Gold, as the curator would have it."""
        text = document.text
        marked = [
            Annotation(m.start, m.end, m.id, "", covered_text(text, m.spans), m.spans)
            for m in document.mentions
        ]
        kept = (Mention(a.id, a.spans) for a, one in self.judge(text, marked) if one is None or one.keep)
        return replace(document, mentions=in_order(kept))


class Corrected(System, AnnotatesFrames):
    """A system that obeys corrections. All else about it is the system's own."""

    def __init__(self, system: System, corrections: Corrections) -> None:
        self.system, self._corrections = system, corrections
        first = next(iter(getattr(system, "systems", {"": system}).values()))
        self._detector = getattr(first, "_detector", None)

    @classmethod
    def of(cls, system: System, corrections: Iterable[Correction]) -> "Corrected":
        parts = getattr(system, "systems", {"": system})
        ontologies = {name: getattr(part, "ontology", None) for name, part in parts.items()}
        known = {name: ontology for name, ontology in ontologies.items() if ontology is not None}
        return cls(system, Corrections(named(corrections, known)))

    def __getattr__(self, name: str) -> Any:
        # What `save` wrote would not obey.
        if name.startswith("_") or name in ("system", "save"):
            raise AttributeError(name)
        return getattr(self.system, name)

    def _obeying(self, found: Annotations, sentences: Array | None = None) -> Annotations:
        found = self._corrections.apply(found, sentences)
        if self._detector and found.asserted is None:
            self._detector.mark([found], sentences)
        return found

    def annotate(self, text: str, sentences: Iterable[Span] | None = None) -> Annotations:
        """Annotate one text. With `sentences`, only those spans are read, each as one sentence."""
        spans = check_input(text, sentences)
        return self._obeying(self.system.annotate(text, None if spans is None else spans.tolist()), spans)

    def annotate_many(self, texts: Iterable[str], jobs: int = 1) -> Iterator[Annotations]:
        """One result per text, in order, on `jobs` threads. `texts` is read a batch ahead of the results."""
        return in_batches(
            lambda batch: list(map(self._obeying, self.system.annotate_many(batch))), texts, jobs
        )
