"""Several vocabularies on one text, none of which hides another's matches."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, pairwise
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from conceptmatch.annotations import Annotations
from conceptmatch.assertions.cues import Cues
from conceptmatch.documents import Span
from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.output.frames import AnnotatesFrames
from conceptmatch.io.files import StrPath
from conceptmatch.kernels.columns import END, ENTRY, START
from conceptmatch.kernels.strings import PADDING, Array, Strings
from conceptmatch.labels import Coded, Labels
from conceptmatch.ontology import Details, Ontology, Source
from conceptmatch.ontology.readers.inputs import VocabularyFile
from conceptmatch.systems.system import System, check_input, in_batches

_NAMED = re.compile(r"(\w[\w .+-]*)=(.+)")


def split_name(source: Source) -> tuple[str, Source]:
    """The name and the rest of "CL=cl.obo". The name is empty if there is none, or a file is called so."""
    if isinstance(source, VocabularyFile):
        name, path = split_name(source.path)
        return name, replace(source, path=path)
    if not isinstance(source, str) or not (named := _NAMED.fullmatch(source)) or Path(source).exists():
        return "", source
    return named[1], named[2]


def _own_name(source: Source) -> str:
    if isinstance(source, str | PathLike):
        name = re.sub(r"(?i)^obo:|\.(gz|zip)$", "", Path(source).name)
        return Path(name).stem
    return str(getattr(source, "ontology_name", "") or getattr(source, "name", ""))


def named_sources(sources: Source) -> dict[str, Source]:
    """Each source by the name that it was given, or else that of its file or ontology, or else its number."""
    if isinstance(sources, Mapping) and not isinstance(sources, Ontology):
        return {str(name): source for name, source in sources.items()}
    named: dict[str, Source] = {}
    for number, given in enumerate(sources if isinstance(sources, list | tuple) else [sources], 1):
        name, source = split_name(given)
        if (name := name or _own_name(source) or str(number)) in named:
            raise ConceptMatchError(f"Two sources are called {name}. Name each, as in NAME=FILE.")
        named[name] = source
    return named


def _joined(columns: Sequence[Strings]) -> Strings:
    pools = [column.pool[column.offsets[0] : column.offsets[-1]] for column in columns]
    sizes = np.concatenate([[0], *(np.diff(column.offsets) for column in columns)])
    return Strings(np.concatenate([*pools, np.zeros(PADDING, np.uint8)]), np.cumsum(sizes))


class _Key:
    """The labels and cues of several systems, end to end."""

    def __init__(self, labels: Sequence[Labels], cues: Sequence[Sequence[str]]) -> None:
        self.parts = [*labels, *cues]
        sizes = np.array([[part.ids.size, *(column.size for column in part[2:5])] for part in labels])
        firsts = np.cumsum(sizes, axis=0) - sizes
        codes = np.concatenate([part.codes + first for part, first in zip(labels, firsts, strict=True)])
        strings = [_joined([part[k] for part in labels]) for k in range(5)]  # type: ignore[misc]
        self.labels = Labels._make([*strings, codes.astype(np.int32)])
        self.entries = np.cumsum([0, *(len(part.codes) for part in labels)])
        shared = all(part is cues[0] for part in cues)
        self.cues = cues[0] if cues and shared else tuple(chain.from_iterable(cues))
        self.first_cues = np.cumsum([0, *(0 if shared else len(part) for part in cues)])
        self.known: dict[int, tuple[str, ...]] = {}


class Independent(System, AnnotatesFrames):
    """What each of `systems` finds alone, ordered by start, end, id and then as the sources were given."""

    def __init__(self, systems: Mapping[str, System]) -> None:
        if not systems:
            raise ConceptMatchError("Name at least one source.")
        self.systems, self.sources = dict(systems), tuple(systems)
        self.assertions = all(getattr(system, "assertions", False) for system in systems.values())
        self._key: _Key | None = None

    @classmethod
    def of(
        cls,
        sources: Source,
        build: Callable[..., System],
        open_saved: Callable[..., System],
        is_saved: Callable[[StrPath], bool],
        assertions: Cues | None,
        settings: Mapping[str, Any],
    ) -> "Independent":
        """Build each ontology with `settings`, and open what is saved. If any gives assertions, all do."""
        systems, built = {}, False
        for name, source in named_sources(sources).items():
            if hasattr(source, "annotate"):
                systems[name] = source
            elif isinstance(source, str | PathLike) and is_saved(source):
                systems[name] = open_saved(source, assertions=False if assertions is False else None)
            else:
                systems[name], built = (
                    build(source, assertions=None if assertions is None else False, **settings),
                    True,
                )
        if (
            systems
            and not built
            and (given := [name for name, value in settings.items() if value is not None])
        ):
            raise ConceptMatchError(
                f"Each of {', '.join(systems)} holds its own settings, so {', '.join(given)} cannot be given."
            )
        if assertions or (assertions is None and any(getattr(s, "assertions", 0) for s in systems.values())):
            from conceptmatch.assertions.detector import Asserting, Detector, language_of

            own = None if assertions in (None, True) else Detector.of(assertions)
            for name, system in systems.items():
                if not (getattr(system, "assertions", False) and assertions in (None, True)):
                    systems[name] = Asserting(system, own or Detector.of(True, language_of(system)))
        return cls(systems)

    def __reduce__(self) -> tuple[Any, ...]:
        return Independent, (self.systems,)

    def __repr__(self) -> str:
        return f"<Independent sources: {', '.join(self.sources)}>"

    @property
    def settings(self) -> dict[str, Any]:
        """Each source's settings, by its name."""
        return {name: getattr(system, "settings", {}) for name, system in self.systems.items()}

    @cached_property
    def ontology(self) -> Ontology:
        """The ontologies of the sources, joined."""
        return Ontology([s.ontology for s in self.systems.values() if hasattr(s, "ontology")])

    def resolve(self, id: str) -> str | None:
        """As `Ontology.resolve`."""
        return self.ontology.resolve(id)

    def details(self, id: str) -> Details:
        """As `Ontology.details`."""
        return self.ontology.details(id)

    def save(self, path: StrPath) -> None:
        raise ConceptMatchError(
            "An index holds one source. Save each of `systems`, and load them with independent=True."
        )

    def annotate(self, text: str, sentences: Iterable[Span] | None = None) -> Annotations:
        """Annotate one text. With `sentences`, only those spans are read, each as one sentence."""
        checked = check_input(text, sentences)
        spans = None if checked is None else checked.tolist()
        return self._merge([[system.annotate(text, spans)] for system in self.systems.values()])[0]

    def annotate_many(self, texts: Iterable[str], jobs: int = 1) -> Iterator[Annotations]:
        """One result per text, in order, on `jobs` threads. `texts` is read a batch ahead of the results."""
        return in_batches(self._annotate_batch, texts, jobs)

    def _annotate_batch(self, texts: list[str]) -> list[Annotations]:
        results = [list(system.annotate_many(texts)) for system in self.systems.values()]
        if all(found._labels is own[0]._labels for own in results for found in own):
            return self._merge(results)
        return [self._merge([[found] for found in each])[0] for each in zip(*results, strict=True)]

    def _key_for(self, results: list[list[Annotations]]) -> _Key:
        """A dictionary's labels never change, so they are joined once. A tagger's are new for each text."""
        labels = [own[0]._labels for own in results]
        cues = [own[0].asserted.values for own in results if own[0].asserted and self.assertions]
        key = self._key
        if key is None or any(a is not b for a, b in zip(key.parts, [*labels, *cues], strict=True)):
            key = self._key = _Key(labels, cues)
        return key

    def _merge(self, results: list[list[Annotations]]) -> list[Annotations]:
        """One result per text, from each system's results, which share their labels."""
        key, every, texts = self._key_for(results), list(chain.from_iterable(results)), len(results[0])
        sizes = [len(found._matches) for found in every]
        sources, documents = np.divmod(np.repeat(np.arange(len(every)), sizes), texts)
        matches = np.concatenate([found._matches for found in every]).astype(np.int64)
        matches[:, ENTRY] += key.entries[sources]
        order = _in_order(documents, matches, key.labels)
        matches, sources = matches[order], sources[order].astype(np.int32)
        scores = cues = None
        if any(own[0]._scores is not None for own in results):
            parts = [
                np.full(len(found), np.nan) if found._scores is None else found._scores for found in every
            ]
            scores = np.concatenate(parts)[order]
        if self.assertions:
            cues = np.concatenate([found.asserted.codes for found in every if found.asserted])[order]
            cues += (cues != 0) * key.first_cues[sources, None].astype(np.int32)
        merged = []
        bounds = np.searchsorted(documents[order], np.arange(texts + 1)).tolist()
        for first, (low, high) in zip(results[0], pairwise(bounds), strict=True):
            own = None if scores is None else scores[low:high]
            merged.append(found := Annotations(first.text, matches[low:high], key.labels, own, key.known))
            found.sources = Coded(self.sources, sources[low:high])
            found.asserted = None if cues is None else Coded(key.cues, cues[low:high])
        return merged


def _in_order(documents: Array, matches: Array, labels: Labels) -> Array:
    """The rows by document, start, end and id. Only the ids of matches that share a span are read."""
    order = np.lexsort((matches[:, END], documents << 40 | matches[:, START]))
    spans = np.column_stack([documents, matches[:, START], matches[:, END]])[order]
    same = (spans[1:] == spans[:-1]).all(axis=1)
    if same.any():
        tied = np.flatnonzero(np.append(same, False) | np.append(False, same))
        concepts, places = np.unique(labels.codes[matches[order[tied], ENTRY], 0], return_inverse=True)
        ranks = np.unique(np.array(labels.ids.take(concepts), object), return_inverse=True)[1]
        order[tied] = order[tied][np.lexsort((ranks[places], np.append(0, np.cumsum(~same))[tied]))]
    return order
