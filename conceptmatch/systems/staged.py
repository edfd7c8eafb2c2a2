"""The shape that the NCBO-style and MetaMap-style systems share.

Each works in three stages, so that a sweep can share the first two: read the texts, look them up, and
filter the matches. Offsets are those of the texts joined with a line feed after each.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from conceptmatch.annotations import Annotations
from conceptmatch.documents import Span
from conceptmatch.formats.output.frames import AnnotatesFrames
from conceptmatch.io.files import StrPath
from conceptmatch.kernels.columns import COST, END, ENTRY, START
from conceptmatch.kernels.strings import Array
from conceptmatch.labels import Labels
from conceptmatch.ontology import Ontology, Source, as_ontology
from conceptmatch.runtime.bulk import building
from conceptmatch.settings import presets
from conceptmatch.settings.parameters import Settings
from conceptmatch.systems.system import System, annotate_laid_out

S = TypeVar("S", bound=Settings)


class Stages(ABC, Generic[S]):
    settings_class: ClassVar[Any]
    # The parameters that `look_up` reads.
    lookup_parameters: ClassVar[tuple[str, ...]] = ()
    scored: ClassVar[bool] = False
    labels: Labels

    @abstractmethod
    def __init__(self, ontology: Ontology, settings: S, corpus: Sequence[str] | None = None) -> None:
        """Index the concepts that `settings` select. Given a corpus, serve any other parameters on it."""

    @abstractmethod
    def read(self, texts: Sequence[str], sentences: Array | None = None) -> Any:
        """The work on the texts that no setting changes. `sentences` are the caller's, for a single text."""

    def look_up(self, read: Any, settings: S) -> Any:
        return read

    @abstractmethod
    def keep(self, found: Any, settings: S) -> Array:
        """The finished table of matches. The `COST` column holds their scores."""


def in_order(matches: Array, labels: Labels) -> Array:
    """The rows to keep: by start, end and id, and of duplicates the one with the best score."""
    keys = np.stack([labels.codes[matches[:, ENTRY], 0], matches[:, END], matches[:, START]])
    order = np.lexsort((matches[:, ENTRY], -matches[:, COST], *keys))
    return order[np.diff(keys[:, order], prepend=-1).any(axis=0)]


class StagedAnnotator(System, AnnotatesFrames):
    _stages_class: ClassVar[type[Stages[Any]]]

    def __init__(self, ontology: Source, *, preset: StrPath | None = None, **parameters: Any) -> None:
        self._settings: Settings = presets.resolve(self._stages_class.settings_class, preset, parameters)
        with building():
            self._stages = self._stages_class(as_ontology(ontology), self._settings)

    @property
    def settings(self) -> dict[str, Any]:
        """Every parameter's value."""
        return self._settings.to_dict()

    def annotate(self, text: str, sentences: Iterable[Span] | None = None) -> Annotations:
        """Annotate one text. With `sentences`, only those spans are read, each as one sentence."""
        return annotate_laid_out(self._annotate, text, sentences)

    def _annotate(self, text: str, spans: Array | None) -> Annotations:
        stages = self._stages
        matches = stages.keep(stages.look_up(stages.read([text], spans), self._settings), self._settings)
        return Annotations(
            text, matches, stages.labels, matches[:, COST].astype(float) if stages.scored else None
        )
