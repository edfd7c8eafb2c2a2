"""What the server has loaded."""

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from conceptmatch.annotations import Annotation, Annotations
from conceptmatch.annotator import Annotator
from conceptmatch.assertions.cues import Cues
from conceptmatch.assertions.detector import Asserting, Detector, language_of
from conceptmatch.curation.corrections import Corrections
from conceptmatch.curation.explanation import _Explainer
from conceptmatch.errors import ConceptMatchError, unknown
from conceptmatch.grounding.grounder import Grounder
from conceptmatch.io.files import ENCODING
from conceptmatch.ontology import Ontology, Source
from conceptmatch.settings.parameters import Settings
from conceptmatch.systems.independent import named_sources, split_name
from conceptmatch.systems.loading import is_saved, load
from conceptmatch.systems.ncbo import NcboAnnotator
from conceptmatch.systems.system import System

T = TypeVar("T")


class Vocabulary:
    """One `-d`: its system, and what is made from that for the requests that need it."""

    def __init__(self, name: str, acronym: str, system: System, ontology: Ontology, cues: Cues) -> None:
        self.name, self.acronym, self.system, self.ontology = name, acronym, system, ontology
        self.detector: Detector = (not cues and getattr(system, "_detector", None)) or Detector.of(
            cues or True
        )
        self.asserts = bool(cues or getattr(system, "assertions", False))
        self.has_cues = self.asserts or language_of(system) == "en"
        self.is_quick = isinstance(system, Annotator) and not system.learned.classifier
        self.nested = _nested(system) if isinstance(system, Annotator) and self.is_quick else system
        self._made: dict[str, Any] = {}
        self._making = threading.Lock()
        ontology.resolve("")  # Reads its notes, once for all workers.

    def _once(self, name: str, make: Callable[[], T]) -> T:
        if name not in self._made:
            with self._making:
                if name not in self._made:
                    self._made[name] = make()
        made: T = self._made[name]
        return made

    @property
    def _selection(self) -> dict[str, Any]:
        settings = getattr(self.system, "settings", {})
        return {name: settings[name] for name in Settings.parameters() if name in settings}

    @property
    def grounder(self) -> Grounder:
        if isinstance(self.system, Annotator):
            return self._once("grounder", lambda: Grounder(self.system))
        return self._once("grounder", lambda: Grounder(self.ontology, **self._selection))

    def explain(self, text: str, id: str | None) -> str:
        if not isinstance(self.system, Annotator):
            raise ConceptMatchError(f"{self.name} is served by a system that cannot be explained.")
        return "\n".join(
            _Explainer(self.system, self.ontology, text, None if id else self.grounder).lines(id)
        )

    def inside_words(self, text: str, corrections: Corrections | None) -> list[Annotation]:
        """Every literal occurrence of a name or synonym, whole word or not."""
        found = self._once(
            "literal", lambda: NcboAnnotator(self.ontology, whole_word_only=False, **self._selection)
        ).annotate(text)
        for some in filter(None, (getattr(self.system, "_corrections", None), corrections)):
            found = some.apply(found)
        return [a for a in found if a.source in ("", self.name)]

    def annotate(
        self, texts: Sequence[str], nested: bool = False, assertions: bool = False
    ) -> list[Annotations]:
        system = self.nested if nested else self.system
        if assertions and getattr(system, "_detector", None) is not self.detector:
            system = Asserting(system, self.detector)
        results = [system.annotate(texts[0])] if len(texts) == 1 else list(system.annotate_many(texts))
        for found in () if assertions else results:
            found.asserted = None
        return results

    def sourced(self, found: Iterable[Annotation]) -> list[Annotation]:
        return [a._replace(source=self.name) for a in found]


def _nested(annotator: Annotator) -> Annotator:
    """One that shares its index, and reports the matches inside others too."""
    twin = object.__new__(Annotator)
    vars(twin).update(vars(annotator), _detector=None)
    settings = annotator._settings.replace(find_all_matches=True)
    twin._adopt(annotator._index, settings, annotator.learned, annotator._kept)
    return twin


class Vocabularies(tuple[Vocabulary, ...]):
    @classmethod
    def open(
        cls, sources: Source, cues: Cues = False, encoding: str = ENCODING, **settings: Any
    ) -> "Vocabularies":
        """`sources` and `settings` are as for `load` with `independent`."""
        named = named_sources(sources)
        typed = named if isinstance(sources, Mapping) else [split_name(source)[0] for source in sources]
        if len({name.casefold() for name in named}) < len(named):
            raise ConceptMatchError(f"Two of {', '.join(named)} differ only in case. Name each: NAME=FILE.")
        language = settings.get("language")
        # An `Annotator` reads its own ontology, or finds it in the cache. Other systems keep none.
        as_given = settings.get("system") in (None, "conceptmapper")
        read = {
            name: source
            if as_given or is_saved(source)
            else Ontology(source, encoding=encoding, language=language)
            for name, source in named.items()
        }
        systems = load(read, independent=True, encoding=encoding, **settings).systems  # type: ignore[attr-defined]
        opened = []
        for name, system in systems.items():
            if isinstance(system, Asserting):  # Since another has assertions. Each request asks for its own.
                system = system.system
            if (ontology := getattr(system, "ontology", read[name])) is None or is_saved(ontology):
                raise ConceptMatchError(
                    f"{name} holds no ontology, which a server needs to tell of concepts."
                )
            opened.append(Vocabulary(name, name if name in typed else name.upper(), system, ontology, cues))
        return cls(opened)

    def chosen(self, names: Iterable[str]) -> "Vocabularies":
        """Those of these names, in any case, or all if there are none."""
        if not (wanted := {name.casefold(): name for name in names}):
            return self
        for key in wanted.keys() - {one.name.casefold() for one in self}:
            raise unknown("ontology", wanted[key][:100], [one.acronym for one in self])
        return Vocabularies(one for one in self if one.name.casefold() in wanted)

    def owner(self, id: str) -> tuple[Vocabulary, str]:
        """The first that has a concept, and its own id for it."""
        for one in self:
            if primary := one.ontology.resolve(id):
                return one, primary
        raise ConceptMatchError(f"{id[:200]!r} is no concept of {', '.join(one.name for one in self)}.")
