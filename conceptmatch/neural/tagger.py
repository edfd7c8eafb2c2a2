"""The facade: `train` and `Tagger`."""

import os
from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from conceptmatch.annotations import Annotation, Annotations
from conceptmatch.annotator import Annotator
from conceptmatch.documents import Document, Span, covered_text
from conceptmatch.errors import ConceptMatchError
from conceptmatch.evaluation.ids import resolve_gold
from conceptmatch.formats.output.frames import AnnotatesFrames
from conceptmatch.formats.reading import read_gold
from conceptmatch.io.container import is_index
from conceptmatch.io.files import StrPath
from conceptmatch.io.guard import forcing
from conceptmatch.kernels.layout import laid_out
from conceptmatch.kernels.strings import Array
from conceptmatch.neural.extra import require_extra
from conceptmatch.neural.gold import split
from conceptmatch.neural.recipe import Recipe
from conceptmatch.neural.tags import sentences_of
from conceptmatch.ontology import Source, as_ontology
from conceptmatch.systems.system import System, annotate_laid_out

if TYPE_CHECKING:
    from conceptmatch.neural.model import Model

_SENTENCES_AT_ONCE = 1024


class Tagger(System, AnnotatesFrames):
    """A trained Bi-GRU or transformer. Make one with `train`, or open one with `Tagger.load`."""

    def __init__(self, model: "Model") -> None:
        self._model = model

    @property
    def settings(self) -> dict[str, Any]:
        """Every option of the training."""
        return asdict(self._model.recipe)

    @property
    def history(self) -> dict[str, Any]:
        """What the training read, how long it took, and each epoch's loss and held-out F1."""
        return deepcopy(self._model.history)

    def __repr__(self) -> str:
        model = self._model
        kind = (model.recipe.transformer or "Bi-GRU") + " and grounder" * model.recipe.link
        return f"<Tagger ({kind}) of {model.size:,} concepts>"

    def annotate(self, text: str, sentences: Iterable[Span] | None = None) -> Annotations:
        """Annotate one text. With `sentences`, only those spans are read, each as one sentence."""
        return annotate_laid_out(self._annotate, text, sentences)

    def _annotate(self, text: str, given: Array | None) -> Annotations:
        model, pending = self._model, sentences_of(text, None if given is None else given.tolist())
        found = []
        while block := [(text, sentence) for sentence in islice(pending, _SENTENCES_AT_ONCE)]:
            for (_, sentence), some in zip(block, model.predict(block, model.encode(block)), strict=True):
                for id, fragments, score, _, name in some:
                    if score >= model.threshold:
                        spans = sentence.offsets(fragments)
                        covered = covered_text(text, spans)
                        found.append(
                            Annotation(spans[0][0], spans[-1][1], id, name, covered, spans, score=score)
                        )
        return Annotations.of(text, found)

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """Write the model to a folder. An earlier model there stays whole until this one is.

        A folder of other files is written to only with `force`.
        """
        from conceptmatch.neural import storage

        with forcing(force):
            storage.write(self._model, Path(path))

    @classmethod
    def load(cls, path: StrPath, *, device: str | None = None) -> "Tagger":
        """Open a model's folder, on `device` or else on a GPU if there is one."""
        require_extra(f"Opening {path} as a model")
        from conceptmatch.neural import storage
        from conceptmatch.neural.model import choose_device

        model = storage.read(Path(path))
        model.network.to(choose_device(device))
        return cls(model)


def as_lexicon(source: Source, **filters: Any) -> Annotator:
    """The lookup that sets a flag."""
    if isinstance(source, Annotator):
        return source
    if isinstance(source, str | os.PathLike) and is_index(source):
        return Annotator.load(source)
    # Loose matching, since the network learns when to trust a flag.
    loose: dict[str, Any] = {"tokenizer": "unicode", "case_match": "ignore", "synonyms": "all"}
    return Annotator(source, preset="conceptmapper", **loose | filters)


def train(
    ontology: Source,
    gold: StrPath | Iterable[Document],
    *,
    dev: StrPath | Iterable[Document] | None = None,
    output: StrPath | None = None,
    lexicons: Sequence[Source] = (),
    device: str | None = None,
    progress: bool = True,
    keep_unknown_ids: bool = False,
    force: bool = False,
    **options: Any,
) -> Tagger:
    """Train a tagger on gold, stopping early on `dev` or else on a tenth of the documents.

    With `output` the model is saved in that folder, and an interrupted training resumes from there. Each of
    `lexicons` (an ontology, an index or an `Annotator`) sets one flag. If `ontology` is an `Annotator` or
    an index, it sets the ontology's flag, and its filters hold for `link`. docs/tagger.md lists `options`.
    `force` is as for `Tagger.save`.
    """
    recipe = Recipe.of(options)
    require_extra("Training a tagger", *["transformers"] * bool(recipe.encoder or recipe.transformer))
    from torch.random import fork_rng

    from conceptmatch.neural import storage
    from conceptmatch.neural.model import choose_device
    from conceptmatch.neural.training import Training

    if not isinstance(lexicons, list | tuple):
        lexicons = [lexicons]
    if lexicons and recipe.transformer:
        raise ConceptMatchError("lexicons belong to the Bi-GRU. Leave them out, or else transformer.")
    place = choose_device(device)
    if isinstance(ontology, str | os.PathLike) and is_index(ontology):
        ontology = Annotator.load(ontology)
    source = ontology if isinstance(ontology, Annotator) else as_ontology(ontology)
    concepts = source.ontology if isinstance(source, Annotator) else source

    def prepared(given: StrPath | Iterable[Document]) -> list[Document]:
        return list(map(laid_out, resolve_gold(read_gold(given), concepts, keep_unknown_ids).documents))

    documents, held = split(prepared(gold), None if dev is None else prepared(dev), recipe.seed)
    flags = [as_lexicon(one) for one in [*lexicons, *[source] * recipe.ontology_flag]]
    checkpoint = None if output is None else Path(output, storage.CHECKPOINT)
    if checkpoint:
        with forcing(force):
            storage.prepare(checkpoint.parent)
    with fork_rng([place] if place.type == "cuda" else []):
        tagger = Tagger(Training(recipe, source, flags, documents, held, place).run(checkpoint, progress))
    if checkpoint:
        tagger.save(checkpoint.parent, force=force)
        checkpoint.unlink(missing_ok=True)
    return tagger
