"""The facade: a string in, ranked concepts out."""

import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from conceptmatch.annotator import Annotator
from conceptmatch.curation.corrections import Corrections
from conceptmatch.curation.naming import named
from conceptmatch.errors import ConceptMatchError, ConceptMatchWarning, unknown
from conceptmatch.grounding import storage
from conceptmatch.grounding.context import Context, context_of
from conceptmatch.grounding.entries import SCOPES, Entries, Examples, gather, read_examples
from conceptmatch.grounding.ranking import SAME_WORDS, Ranker
from conceptmatch.grounding.review import read_verdicts
from conceptmatch.grounding.words import Phrases
from conceptmatch.io.container import is_index
from conceptmatch.io.files import StrPath
from conceptmatch.io.guard import forcing
from conceptmatch.kernels.strings import Array
from conceptmatch.neural.sentences import SentenceEncoder
from conceptmatch.ontology import Ontology, Source, as_ontology
from conceptmatch.ontology.concept import Concept, Release
from conceptmatch.runtime.bulk import building
from conceptmatch.settings import AnnotatorSettings, presets
from conceptmatch.settings.parameters import Settings

FILTERS = (*Settings.parameters(), "synonyms")
# Strings times candidates.
_BATCH = 2**12
# So many strings are encoded again on opening, and must come this near to their stored vectors.
_PROBES, _SAME_VECTOR = 8, 0.999


class Candidate(NamedTuple):
    """A concept that a string may name."""

    id: str
    name: str
    synonym: str
    """The name, synonym or example that matched."""
    score: float
    """At least 0.9 if the words are the same. Below that, an estimate of the chance that it is right."""


class Grounder:
    """Ranks an ontology's concepts for any string. It can be shared between threads. See docs/ground.md.

    `source` is whatever `Annotator` takes, or an annotator or saved index with its filters and lessons.
    `examples` is gold documents, or strings with their ids: a table, a mapping or pairs.
    `encoder` is a sentence encoder's folder, or its name on Hugging Face.
    `filters` are the parameters that choose concepts and synonyms, such as `root`. So are a `preset`'s.
    `language` chooses the vocabulary's names, as for `Ontology`.
    `corrections` is one table of a curator's decisions or several, such as a reviewed output of `map`.
    """

    def __init__(
        self,
        source: Source,
        examples: Examples = None,
        encoder: StrPath | None = None,
        *,
        preset: StrPath | None = None,
        language: str | None = None,
        corrections: StrPath | Sequence[StrPath] = (),
        **filters: Any,
    ) -> None:
        for name in filters.keys() - FILTERS:
            raise unknown("filter", name, FILTERS)
        pairs = read_examples(examples)
        chosen = presets.resolve(AnnotatorSettings, preset, {}).to_dict() if preset else {}
        if isinstance(source, str | os.PathLike) and storage.is_grounder(source):
            raise ConceptMatchError(f"{source} is a saved grounder. Open it with Grounder.load.")
        if isinstance(source, str | os.PathLike) and is_index(source):
            source = Annotator.load(source)
        own = getattr(source, "_corrections", None)
        if isinstance(source, Annotator):
            general = (one for one in source.learned if not (one.before or one.after or one.vetoed))
            pairs += [(lesson.text, lesson.id) for lesson in general]
            chosen, source = chosen or source.settings, source.ontology
        # Lookup must fear a loose synonym, but a ranking only puts it lower.
        inherited = {name: chosen[name] for name in Settings.parameters() if chosen} | {"synonyms": "all"}
        settings = AnnotatorSettings().replace(**inherited | filters)
        opened = None if encoder is None else SentenceEncoder(os.fspath(encoder))
        ontology = as_ontology(source, language=language or chosen.get("language"))
        decided = named(read_verdicts(corrections, ontology), {"": ontology})
        with building():
            entries = gather(ontology, settings, pairs)
        self._adopt(entries, ontology.name, ontology.version, opened, None)
        self._obey(Corrections([*(own.rows if own else ()), *decided]))

    def _adopt(
        self,
        entries: Entries,
        name: str,
        version: str,
        encoder: SentenceEncoder | None,
        vectors: Array | None,
    ) -> None:
        self.ontology_name, self.ontology_version = name, version
        self._corrections = Corrections(())
        if encoder and vectors is None:
            # Rounded as they are stored, so that saving changes no score.
            vectors = encoder(entries.texts, progress=True).astype(np.float16).astype(np.float32)
        with building():
            self._ranker = Ranker(entries, encoder, vectors)

    @cached_property
    def _names(self) -> dict[str, str]:
        return dict(zip(self._ranker.entries.ids, self._ranker.entries.names, strict=True))

    def _obey(self, corrections: Corrections) -> None:
        """Add corrections. A concept that they accept is given even if the filters leave it out."""
        if rows := [one for one in corrections.rows if one.everywhere]:
            self._corrections = Corrections([*self._corrections.rows, *rows])
            self._names = {one.outcome.id: one.name for one in rows if one.outcome.keep} | self._names

    def _obeying(self, corrections: Corrections | None) -> "Grounder":
        """A twin that also obeys these, of which some may be about other vocabularies."""
        if not corrections:
            return self
        twin = copy(self)
        twin._names, twin._corrections = (
            self._names,
            Corrections([*self._corrections.rows, *corrections.rows]),
        )
        return twin

    def __repr__(self) -> str:
        entries = self._ranker.entries
        return (
            f"<Grounder of {self.ontology_name or 'terms'}: {len(entries.ids):,} concepts, "
            f"{len(entries.texts):,} strings>"
        )

    def ground(self, text: str, top: int = 5, context: str | None = None) -> list[Candidate]:
        """Up to `top` concepts that `text` may name, best first. `context` is the document around it."""
        return self.ground_many([text], top, [context])[0]

    def ground_many(
        self, texts: Iterable[str], top: int = 5, contexts: Iterable[str | None] | str | None = None
    ) -> list[list[Candidate]]:
        """`ground` for each text, much faster. `contexts` has one for each, or is one for all.

        A missing value, such as an empty cell of a data frame, has no candidates.
        """
        if isinstance(texts, str):
            raise TypeError("ground_many takes a list of strings. For one string, call ground.")
        if not isinstance(top, int | np.integer) or top < 1:
            raise ConceptMatchError(f"top must be a whole number from 1 up, not {top!r}.")
        strings = list(map(_string, texts))
        if contexts is None or isinstance(contexts, str):
            contexts = [contexts] * len(strings)
        if len(documents := list(map(_string, contexts))) != len(strings):
            raise ConceptMatchError(
                f"There are {len(strings)} texts but {len(documents)} contexts. Give one each."
            )
        pairs = list(zip(strings, documents, strict=True))
        with building():
            verdicts = {text: said for text in strings if (said := self._verdicts(text))}
            spare = max(map(len, verdicts.values()), default=0)
            found = dict(self._grounded(dict.fromkeys(pairs), int(top) + spare))
            for pair in found if verdicts else ():
                found[pair] = self._judged(pair[0], found[pair], verdicts.get(pair[0], {}))
            return [found[pair][:top] for pair in pairs]

    def _verdicts(self, text: str) -> dict[str, bool]:
        return self._corrections.verdicts(text) if self._corrections.rows else {}

    def _judged(self, text: str, found: list[Candidate], verdicts: dict[str, bool]) -> list[Candidate]:
        """What the curator accepts comes first, and what they reject goes. The id "" stands for any other."""
        accepted = [id for id in dict.fromkeys([*(one.id for one in found), *verdicts]) if verdicts.get(id)]
        others = [] if "" in verdicts else [one for one in found if one.id not in verdicts]
        synonyms = {one.id: one.synonym for one in found if one.score >= SAME_WORDS}
        return [
            Candidate(id, self._names[id], synonyms.get(id, text), 1.0)
            for id in accepted
            if id in self._names
        ] + others

    def _grounded(self, pairs: Iterable[tuple[str, str]], top: int) -> Iterator[tuple[Any, list[Candidate]]]:
        ids, names, texts, *_ = self._ranker.entries
        make = tuple.__new__  # It takes a third of the time of Candidate's own.
        rest, read = iter(pairs), lru_cache(_BATCH)(context_of)
        while batch := list(islice(rest, max(1, _BATCH // top))):
            contexts: Sequence[Context | None] = [
                read(document) if document else None for _, document in batch
            ]
            for pair, hits in zip(
                batch, self._ranker.rank([t for t, _ in batch], contexts, top), strict=True
            ):
                if ":" in (id := pair[0].strip()) and id in self._names:
                    yield pair, [Candidate(id, self._names[id], id, 1.0)]
                else:
                    yield pair, [make(Candidate, (ids[c], names[c], texts[e], score)) for score, c, e in hits]

    def _scope_of(self, candidate: Candidate) -> str:
        """That of its synonym, or "" if it was found by its id or by a curator."""
        ranker, entries = self._ranker, self._ranker.entries
        (equals,) = ranker.index.equals(Phrases.of([candidate.synonym]))
        found = (e for e in equals if (entries.ids[entries.concepts[e]], entries.texts[e]) == candidate[::2])
        return next((str(SCOPES[entries.scopes[entry]]) for entry in found), "")

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """Write one file, which needs neither the ontology nor the examples. It names the encoder.

        A file that is no grounder is replaced only with `force`.
        """
        ranker = self._ranker
        about: dict[str, Any] = {"name": self.ontology_name, "version": self.ontology_version}
        about["encoder"] = ranker.encoder and ranker.encoder.name
        about["corrections"] = self._corrections.packed()
        with forcing(force):
            storage.write(path, ranker.entries, about, ranker.vectors)

    @classmethod
    def load(
        cls, path: StrPath, *, encoder: StrPath | None = None, corrections: StrPath | Sequence[StrPath] = ()
    ) -> "Grounder":
        """Open a saved grounder. `encoder` says where its encoder is now, if that has moved.

        `corrections` are obeyed beside those that were saved.
        """
        entries, about, vectors = storage.read(path)
        opened = None
        if vectors is not None:
            opened = SentenceEncoder(os.fspath(encoder or about["encoder"]))
            if not _gives(opened, entries.texts, vectors):
                if about["format"] > 1:
                    raise ConceptMatchError(
                        f"{path} was not made with the encoder {opened.name}. Give its own, or build it "
                        "again."
                    )
                # Format 1 has vectors that lack an encoder's dense layers, and may lack its pooling.
                message = f"The vectors in {path} are not those of {opened.name}, so they are made again."
                warnings.warn(f"{message} Save the grounder to keep them.", ConceptMatchWarning, stacklevel=2)
                vectors = None
        elif encoder:
            raise ConceptMatchError(f"{path} was made without an encoder. Build it again to add one.")
        grounder = cls.__new__(cls)
        grounder._adopt(entries, about["name"], about["version"], opened, vectors)
        if "corrections" in about:
            grounder._obey(Corrections.unpack(about["corrections"], str(path)))
        if corrections:
            known = Ontology(Release([Concept(*pair) for pair in grounder._names.items()], about["name"]))
            grounder._obey(Corrections(named(read_verdicts(corrections, known), {"": known})))
        return grounder


def _gives(encoder: SentenceEncoder, texts: list[str], vectors: Array) -> bool:
    step = -(-len(texts) // _PROBES)
    made, stored = encoder(texts[::step]), vectors[::step]
    return made.shape == stored.shape and bool((made * stored).sum(1).min() > _SAME_VECTOR)


def _string(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None or str(value) in ("nan", "<NA>"):
        return ""
    raise TypeError(f"Text must be a str, not {type(value).__name__}.")
