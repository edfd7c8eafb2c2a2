"""Running many settings of a system over one corpus, sharing the work between them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from threading import Lock
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from conceptmatch.annotations import Annotations
from conceptmatch.entries import build
from conceptmatch.entries.entries import empty_dictionary
from conceptmatch.kernels.columns import END, GAP_END, GAP_START, START
from conceptmatch.kernels.strings import Array
from conceptmatch.labels import Labels
from conceptmatch.matching.index import Dictionary, Index
from conceptmatch.matching.lookup import Lookup, structures_of
from conceptmatch.matching.words import Words, normaliser_of
from conceptmatch.ontology import Ontology
from conceptmatch.runtime.bulk import building
from conceptmatch.settings import AnnotatorSettings
from conceptmatch.settings.parameters import Settings
from conceptmatch.systems.metamap import MetaMapStages
from conceptmatch.systems.ncbo import NcboStages
from conceptmatch.systems.staged import Stages
from conceptmatch.text.scan import Scan, scan_joined
from conceptmatch.text.wordtable import Interner
from conceptmatch.tuning.counting import text_starts

S = TypeVar("S", bound=Settings)
V = TypeVar("V")


class Memo(Generic[V]):
    """The last few results, each made by one thread while any others that want it wait."""

    def __init__(self, size: int) -> None:
        self._size, self._lock = size, Lock()
        self._values: dict[Hashable, tuple[Any, list[V]]] = {}

    def get(self, key: Hashable, make: Callable[[], V]) -> V:
        with self._lock:
            lock, box = self._values[key] = self._values.pop(key, (Lock(), []))
            if len(self._values) > self._size:
                del self._values[next(iter(self._values))]
        with lock:
            if not box:
                box.append(make())
        return box[0]


def key_of(settings: Settings, names: Sequence[str]) -> tuple[Any, ...]:
    return tuple(getattr(settings, name) for name in names)


class Engine(ABC, Generic[S]):
    """Gives, for any settings, the matches that the system gives on each text alone."""

    # Settings that agree on the first list of parameters share the most work, then on the second.
    sharing: tuple[Sequence[str], Sequence[str]]

    def __init__(self, ontology: Ontology, texts: list[str]) -> None:
        self.ontology, self.texts = ontology, texts

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.ontology, self.texts)

    def batches(self, settings: Sequence[S]) -> list[list[int]]:
        """The settings' numbers, in the groups and the order that share the most work."""
        groups: dict[Any, dict[Any, list[int]]] = {}
        for row, one in enumerate(settings):
            outer, inner = (key_of(one, names) for names in self.sharing)
            groups.setdefault(outer, {}).setdefault(inner, []).append(row)
        return [batch for group in groups.values() for batch in group.values()]

    @abstractmethod
    def run(self, batch: list[S]) -> Iterator[tuple[Array, Labels]]:
        """The matches of each setting of a batch, at the offsets of the joined texts."""

    def annotate(self, settings: S) -> list[Annotations]:
        matches, labels = next(self.run([settings]))
        starts = text_starts(self.texts)
        bounds = np.searchsorted(matches[:, START], starts)
        shifts = np.repeat(starts[:-1], np.diff(bounds))
        matches = matches.copy()
        for column in START, END, GAP_START, GAP_END:
            matches[:, column] = np.maximum(matches[:, column] - shifts, 0)
        return [
            Annotations(text, matches[bounds[n] : bounds[n + 1]], labels) for n, text in enumerate(self.texts)
        ]


class AnnotatorEngine(Engine[AnnotatorSettings]):
    sharing = (AnnotatorSettings.of_stage("entries"), ("case_match", "stemmer"))

    def __init__(self, ontology: Ontology, texts: list[str]) -> None:
        super().__init__(ontology, texts)
        self._scans: Memo[tuple[Scan, Words]] = Memo(2)
        self._dictionaries: Memo[Dictionary] = Memo(2)
        self._usable: Memo[Dictionary] = Memo(24)

    def _scan(self, tokenizer: str) -> tuple[Scan, Words]:
        interner = Interner()
        return scan_joined(self.texts, tokenizer, interner), Words(interner.words().tolist(), remember=12)

    def _dictionary(self, settings: AnnotatorSettings) -> Dictionary:
        if not (entries := build.build_entries(self.ontology, settings)):
            raise empty_dictionary(self.ontology)
        return Dictionary(entries, settings.tokenizer)

    def _index(self, settings: AnnotatorSettings, batch: list[AnnotatorSettings], words: Words) -> Index:
        """An index without the entries that need a word the corpus lacks."""
        outer, inner = (key_of(settings, names) for names in self.sharing)

        def whole() -> Dictionary:
            return self._dictionaries.get(outer, lambda: self._dictionary(settings))

        if any(callable(one.search_strategy) for one in batch):
            return whole().index(settings)  # A user's strategy may match any entry.
        variety = frozenset((one.stop_words, one.abbreviations) for one in batch)
        return self._usable.get((outer, inner, variety), lambda: whole().within(words, batch)).index(settings)

    def run(self, batch: list[AnnotatorSettings]) -> Iterator[tuple[Array, Labels]]:
        tokenizer = batch[0].tokenizer
        scan, words = self._scans.get(tokenizer, lambda: self._scan(tokenizer))
        prepared = {}
        for settings in batch:
            if (key := key_of(settings, AnnotatorSettings.of_stage("index"))) not in prepared:
                built = self._index(settings, batch, words)
                for structure in {name for one in batch for name in structures_of(one)}:
                    built.structure(structure)
                encoded, normal = built.encode(words, settings), words.normal(normaliser_of(settings))
                lookup = Lookup(built)
                prepared[key] = lookup, lookup.read(settings, scan, encoded, normal)
            lookup, reading = prepared[key]
            yield lookup.matches(settings, reading), lookup.index.labels


class StagedEngine(Engine[Any]):
    """One index and one reading of the corpus serve every setting, and one lookup serves every filter."""

    stages: ClassVar[type[Stages[Any]]]

    def __init__(self, ontology: Ontology, texts: list[str]) -> None:
        super().__init__(ontology, texts)
        self._read: Memo[tuple[Stages[Any], Any]] = Memo(1)
        self.sharing = tuple(Settings.parameters()), self.stages.lookup_parameters

    def _prepare(self, settings: Settings) -> tuple[Stages[Any], Any]:
        with building():
            stages = self.stages(self.ontology, settings, self.texts)
            return stages, stages.read(self.texts)

    def run(self, batch: list[Any]) -> Iterator[tuple[Array, Labels]]:
        stages, read = self._read.get(key_of(batch[0], self.sharing[0]), lambda: self._prepare(batch[0]))
        found = stages.look_up(read, batch[0])
        for settings in batch:
            yield stages.keep(found, settings), stages.labels


class NcboEngine(StagedEngine):
    stages = NcboStages


class MetaMapEngine(StagedEngine):
    stages = MetaMapStages


ENGINES: dict[str, type[Engine[Any]]] = {
    "conceptmapper": AnnotatorEngine,
    "ncbo": NcboEngine,
    "metamap": MetaMapEngine,
}
