"""The spaCy component: `nlp.add_pipe("conceptmatch", config={"dictionary": "cl.obo"})`.

spaCy imports this module whenever it makes a pipeline, so the annotator is imported only when it is used.
"""

import json
from collections.abc import Iterable, Iterator
from itertools import tee
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans, load_config

import conceptmatch
from conceptmatch.errors import ConceptMatchError

if not Span.has_extension("assertion"):
    Span.set_extension("assertion", default=None)


@Language.factory(
    "conceptmatch",
    assigns=["doc.spans", "doc.ents"],
    default_config={
        "dictionary": None,
        "preset": None,
        "parameters": {},
        "spans_key": "conceptmatch",
        "annotate_ents": False,
    },
)
def make_component(
    nlp: Language,
    name: str,
    dictionary: Any,
    preset: str | None,
    parameters: dict[str, Any],
    spans_key: str,
    annotate_ents: bool,
) -> "Component":
    return Component(dictionary, preset, parameters, spans_key, annotate_ents)


class Component:
    """Fills `doc.spans[spans_key]`. A span's `label_`, `id_` and `kb_id_` are the concept's id.

    The group's `attrs["annotations"]` has each span's name and exact character spans, since a match may
    cover part of a token or have a gap. With assertions, those and `span._.assertion` have each as a dict.
    """

    def __init__(
        self, dictionary: Any, preset: str | None, parameters: dict[str, Any], spans_key: str, ents: bool
    ) -> None:
        self._dictionary, self._preset, self._parameters = dictionary, preset, dict(parameters)
        self._spans_key, self._ents = spans_key, ents
        self._system: Any = None

    @property
    def annotator(self) -> Any:
        """Built at first use: a saved pipeline is made from its config before its index is loaded."""
        if self._system is None:
            if self._dictionary is None:
                raise ConceptMatchError('The component needs a dictionary: config={"dictionary": "cl.obo"}.')
            self._system = conceptmatch.load(self._dictionary, preset=self._preset, **self._parameters)
        return self._system

    def __call__(self, doc: Doc) -> Doc:
        return self._fill(doc, self.annotator.annotate(doc.text))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        """The annotator sizes its own batches, by their length."""
        waiting, ahead = tee(docs)
        for found in self.annotator.annotate_many(doc.text for doc in ahead):
            yield self._fill(next(waiting), found)

    def _fill(self, doc: Doc, annotations: Iterable[Any]) -> Doc:
        spans, details = [], []
        for a in annotations:
            if span := doc.char_span(a.start, a.end, alignment_mode="expand"):
                spans.append(Span(doc, span.start, span.end, label=a.id, kb_id=a.id, span_id=a.id))
                details.append({"id": a.id, "name": a.name, "spans": [list(part) for part in a.spans]})
                if a.assertion is not None:
                    stated = a.assertion._asdict() | {"affirmed": a.assertion.affirmed}
                    spans[-1]._.assertion = details[-1]["assertion"] = stated
                if a.source:
                    details[-1]["source"] = a.source
        doc.spans[self._spans_key] = spans
        doc.spans[self._spans_key].attrs["annotations"] = details
        if self._ents:
            # An entity is one unbroken span, and those of earlier components stay.
            taken = {token.i for entity in doc.ents for token in entity}
            free = [
                span
                for span, detail in zip(spans, details, strict=True)
                if len(detail["spans"]) == 1 and taken.isdisjoint(range(span.start, span.end))
            ]
            doc.set_ents(filter_spans(free), default="unmodified")
        return doc

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        if not hasattr(self.annotator, "save"):
            raise ConceptMatchError(f"A pipeline with a {type(self.annotator).__name__} cannot be saved.")
        self.annotator.save(Path(path, "dictionary"))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "Component":
        """Open the saved index, or build anew if the config was overridden on load."""
        if not (changed := self._overridden(Path(path))):
            self._system = conceptmatch.load(Path(path, "dictionary"))
            return self
        try:
            self._system = conceptmatch.load(self._dictionary, preset=self._preset, **self._parameters)
        except (ConceptMatchError, OSError) as error:
            raise ConceptMatchError(
                f"To override {' and '.join(changed)}, the index must be built again from "
                f"{self._dictionary}, which failed: {error}"
            ) from None
        return self

    def _overridden(self, path: Path) -> list[str]:
        """What differs from the config that the pipeline around `path` was saved with."""
        if self._dictionary is None or not (file := path.parent / "config.cfg").is_file():
            return []
        saved = load_config(file, interpolate=True).get("components", {}).get(path.name)
        own = {"dictionary": self._dictionary, "preset": self._preset, "parameters": self._parameters}
        return [key for key, value in own.items() if saved and _plain(saved.get(key)) != _plain(value)]

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        with TemporaryDirectory() as folder:
            self.to_disk(folder)
            if Path(folder, "dictionary").is_dir():
                raise ConceptMatchError("A model is a folder. Save this pipeline with to_disk.")
            return Path(folder, "dictionary").read_bytes()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "Component":
        # On Windows the index stays mapped, which keeps its file from being removed.
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            Path(folder, "dictionary").write_bytes(data)
            self._system = conceptmatch.load(Path(folder, "dictionary"))
        return self


def _plain(value: Any) -> Any:
    """A value as a config file gives it back."""
    return json.loads(json.dumps(value, default=str))
