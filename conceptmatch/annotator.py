"""The facade: an ontology and settings in, annotations out."""

import threading
import warnings
from collections.abc import Iterable, Iterator
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any

from conceptmatch.annotations import Annotations
from conceptmatch.assertions.cues import Cues
from conceptmatch.documents import Span
from conceptmatch.entries.classifier import FORMAT_VERSION, SECTION, Learned, classifier_of
from conceptmatch.entries.entries import empty_dictionary
from conceptmatch.entries.learned import Lesson, learned_entries
from conceptmatch.entries.lessons import read_lessons
from conceptmatch.entries.plan import Plan, plan
from conceptmatch.errors import ConceptMatchError, ConceptMatchWarning
from conceptmatch.formats.output.frames import AnnotatesFrames
from conceptmatch.io.container import is_index
from conceptmatch.io.files import StrPath
from conceptmatch.io.guard import forcing
from conceptmatch.kernels.columns import END, START
from conceptmatch.kernels.layout import Layout
from conceptmatch.kernels.strings import Array
from conceptmatch.labels import Coded
from conceptmatch.matching import precompile, storage
from conceptmatch.matching.cache import Built, cached, recipe_of
from conceptmatch.matching.index import Dictionary, Index
from conceptmatch.matching.lookup import structures_of
from conceptmatch.matching.matcher import Matcher
from conceptmatch.ontology import Details, Ontology, Source, as_ontology
from conceptmatch.ontology.kept import Kept
from conceptmatch.runtime.bulk import building
from conceptmatch.settings import AnnotatorSettings, presets
from conceptmatch.systems.system import System, annotate_laid_out, check_input, in_batches
from conceptmatch.version import __version__

if TYPE_CHECKING:
    from conceptmatch.assertions.detector import Detector
    from conceptmatch.curation.corrections import Corrections
    from conceptmatch.fitting.classifier.ranker import Ranker


def _by_default(language: str) -> bool:
    """Whether a vocabulary of findings gets assertions unasked."""
    if language != "en":
        warnings.warn(
            f"There are no cues for assertions in the language {language!r}, so these are mentions, and not "
            "findings: some may be negated or another person's. Give cues with --cues (assertions=FILE).",
            ConceptMatchWarning,
            stacklevel=3,
        )
    return language == "en"


def _lessons(learned: StrPath | Iterable[Lesson], source: Ontology, settings: AnnotatorSettings) -> Learned:
    classifier = classifier_of(learned, settings.classifier)
    if isinstance(learned, str | PathLike):
        learned = read_lessons(learned, source, settings.tokenizer)
    return Learned.of(learned, classifier)


def _index_of(planned: Plan, lessons: Learned) -> Index:
    source, settings = planned.ontology, planned.settings
    with building():
        entries = planned.entries()
        entries += learned_entries(lessons, source, planned.teachable()) if lessons else []
        draft = Dictionary(entries, settings.tokenizer).draft(settings)
        del entries  # They are most of the memory that building takes.
        index = draft.finish()
    if not len(index.lexicon.ids):
        raise empty_dictionary(source)
    for structure in structures_of(settings):
        index.structure(structure)
    return index


class Annotator(System, AnnotatesFrames):
    """Finds an ontology's concepts in text. It can be shared between threads and sent to processes.

    `ontology` is a path, an `Ontology`, `{id: name or [names]}`, an obonet graph, or a list of these.
    `preset` is a name or a TOML file, and `parameters` override it; see docs/parameters.md. Without one, each
    source that is recognised gets its own, and the others `general`.
    `learned` is a table that `fit` wrote, or another annotator's `learned`.
    `assertions` is True, False or a table of your own cues. By default, a vocabulary of findings has them;
    see docs/assertions.md.

    With `independent`, `ontology` is a list or `{name: source}`, in which saved indexes and other systems may
    stand too. The result is then a `System` in which each source finds what it would alone.
    """

    _detector: "Detector | None" = None
    _corrections: "Corrections | None" = None
    """Those that it was fitted with."""

    def __init__(
        self,
        ontology: Source,
        *,
        preset: StrPath | None = None,
        learned: StrPath | Iterable[Lesson] = (),
        assertions: Cues | None = None,
        independent: bool = False,
        **parameters: Any,
    ) -> None:
        given = presets.resolve(AnnotatorSettings, preset, parameters)
        precompile.start(given)
        self._assert_by(assertions or False, given.language)
        lessons = Learned()

        def build() -> Built:
            nonlocal lessons
            source = as_ontology(ontology, language=given.language, relations=given.relations)
            planned = plan(source, preset, parameters)
            planned.announce()
            lessons = _lessons(learned, source, planned.settings)
            return _index_of(planned, lessons), planned.settings, Kept(source)

        recipe = recipe_of(given, preset, parameters)
        index, settings, kept = (
            cached(ontology, recipe, build) if type(learned) is tuple and not learned else build()
        )
        if assertions is None and settings.findings:
            self._assert_by(_by_default(settings.language), settings.language)
        self._adopt(index, settings, lessons, kept)

    def __new__(cls, *sources: Any, independent: bool = False, **arguments: Any) -> Any:
        if not independent:
            return super().__new__(cls)
        from conceptmatch.systems.independent import Independent

        [source] = sources or [arguments.pop("ontology")]
        assertions = arguments.pop("assertions", None)
        return Independent.of(source, cls, cls.load, is_index, assertions, arguments)

    # So that help shows the arguments of `__init__`.
    __new__.__wrapped__ = __init__  # type: ignore[attr-defined]

    def _adopt(self, index: Index, settings: AnnotatorSettings, lessons: Iterable[Any], kept: Kept) -> None:
        self.learned = Learned.of(lessons, getattr(lessons, "classifier", None))
        self._index, self._settings, self._kept = index, settings, kept
        self.ontology_name, self.ontology_version = kept.description["name"], kept.description["version"]
        for structure in structures_of(settings):
            index.structure(structure)
        self._local = threading.local()
        self._known: dict[int, tuple[str, ...]] = {}

    def _assert_by(self, cues: Cues, language: str) -> None:
        self._detector = None
        if cues:
            from conceptmatch.assertions.detector import Detector

            self._detector = Detector.of(cues, language)

    @property
    def assertions(self) -> bool:
        """Whether annotations get an `assertion`."""
        return self._detector is not None

    @property
    def settings(self) -> dict[str, Any]:
        """Every parameter's value."""
        return self._settings.to_dict()

    @property
    def ontology(self) -> Ontology:
        """The whole ontology, whatever the settings select. A saved index unpacks it at first use."""
        return self._kept.ontology

    def resolve(self, id: str) -> str | None:
        """As `Ontology.resolve`."""
        return self.ontology.resolve(id)

    def details(self, id: str) -> Details:
        """As `Ontology.details`."""
        return self.ontology.details(id)

    def __repr__(self) -> str:
        return f"<Annotator of {self.ontology_name or 'terms'}: {len(self._index.labels.codes):,} entries>"

    def annotate(self, text: str, sentences: Iterable[Span] | None = None) -> Annotations:
        """Annotate one text. With `sentences`, only those spans are read, each as one sentence."""
        if self._corrections is None and (self._detector is None or self._shares_scan):
            return annotate_laid_out(self._annotate, text, sentences)
        spans = check_input(text, sentences)
        found = annotate_laid_out(self._annotate, text, None if spans is None else spans.tolist())
        if self._detector and found.asserted is None:
            [found] = self._detector.mark([found], spans)
        return self._corrections.apply(found, spans, self._detector) if self._corrections else found

    def annotate_many(self, texts: Iterable[str], jobs: int = 1) -> Iterator[Annotations]:
        """One result per text, in order, on `jobs` threads. `texts` is read a batch ahead of the results."""
        return in_batches(self._annotate_batch, texts, jobs)

    def _matcher(self) -> Matcher:
        if (matcher := getattr(self._local, "matcher", None)) is None:
            matcher = self._local.matcher = Matcher(self._index, self._settings)
        return matcher

    @cached_property
    def _ranker(self) -> "Ranker | None":
        """A fitted dictionary's classifier, whose code is loaded only if there is one."""
        if self.learned.classifier is None:
            return None
        from conceptmatch.fitting.classifier.ranker import Ranker

        return Ranker(self.learned.classifier, self._index, self._settings, self.learned)

    def _annotate(self, text: str, sentences: Array | None) -> Annotations:
        if self._ranker:
            return self._ranker.annotate([text], sentences)[0]
        matches, asserted = self._matches(text, sentences, None)
        found = Annotations(text, matches, self._index.labels, None, self._known)
        found.asserted = asserted
        return found

    @property
    def _shares_scan(self) -> bool:
        """Whether assertions can read the scan that lookup makes."""
        return self.learned.classifier is None and self._settings.tokenizer == "unicode"

    def _matches(
        self, text: str, sentences: Array | None, documents: Array | None
    ) -> tuple[Array, Coded | None]:
        matcher, detector = self._matcher(), self._detector
        reading = matcher.read(text, sentences, documents)
        matches = matcher.lookup.matches(self._settings, reading)
        if not (detector and self._shares_scan):
            return matches, None
        codes = detector.read(reading.scan, matches[:, START : END + 1], sentences is not None)
        return matches, Coded(detector.phrases, codes)

    def _annotate_batch(self, texts: list[str]) -> list[Annotations]:
        results = self._ranker.annotate(texts) if self._ranker else self._look_up(texts)
        if self._detector and not self._shares_scan:
            results = self._detector.mark(results)
        if self._corrections:
            results = [self._corrections.apply(found, None, self._detector) for found in results]
        return results

    def _look_up(self, texts: list[str]) -> list[Annotations]:
        layout, labels, known = Layout(texts), self._index.labels, self._known
        matches, asserted = self._matches(layout.text, None, layout.documents)
        found = zip(texts, layout.restore(matches), strict=True)
        results = [Annotations(text, own, labels, None, known) for text, own in found]
        return self._detector.share(results, asserted.codes) if self._detector and asserted else results

    def save(self, path: StrPath, *, ontology: bool = True, force: bool = False) -> None:
        """Write the index and its settings to one file, with the whole ontology unless told not to.

        A file that is no index is replaced only with `force`.
        """
        for name, value in self.settings.items():
            if callable(value):
                raise ConceptMatchError(
                    f"An index holds no code, so one with your own {name} cannot be saved."
                )
        with forcing(force):
            storage.save(
                path,
                self._index,
                {
                    "made_by": __version__,
                    "ontology": self._kept.description
                    | {"name": self.ontology_name, "version": self.ontology_version},
                    "settings": self.settings,
                    "learned": self.learned,
                }
                | ({"cues": self._detector.tables} if self._detector else {})
                | ({"corrections": self._corrections.packed()} if self._corrections else {}),
                (self._kept.sections if ontology else {})
                | ({SECTION: self.learned.classifier} if self.learned.classifier else {}),
            )

    @classmethod
    def load(cls, path: StrPath, *, assertions: Cues | None = None) -> "Annotator":
        """Open a saved index. Processes share a large one's memory, and the file may then change.

        It gives assertions if it was saved with them, unless `assertions` is False or names other cues.
        """
        index, settings, contents = storage.load(path)
        precompile.start(settings)
        description = contents.description
        annotator: Annotator = cls.__new__(cls)
        learned = Learned.of(description.get("learned", ()), contents.section(SECTION, FORMAT_VERSION))
        contents.sections.pop(SECTION, None)
        annotator._adopt(index, settings, learned, Kept(contents, str(path)))
        if "corrections" in description:
            from conceptmatch.curation.corrections import Corrections

            annotator._corrections = Corrections.unpack(description["corrections"], str(path))
        if "cues" in description and assertions in (None, True):
            from conceptmatch.assertions.detector import Detector

            annotator._detector = Detector(description["cues"])
        else:
            annotator._assert_by(assertions or False, settings.language)
        return annotator

    def __getstate__(self) -> tuple[Any, ...]:
        return (
            storage.flatten(self._index),
            self._settings,
            self.learned,
            self.ontology_name,
            self.ontology_version,
            self._kept,
            self._detector,
            self._corrections,
        )

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        arrays, settings, lessons, name, version, kept, self._detector, self._corrections = state
        self._adopt(storage.assemble(arrays), settings, lessons, kept)
        self.ontology_name, self.ontology_version = name, version
