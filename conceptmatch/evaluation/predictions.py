"""Whatever can be scored, as documents with mentions: a system, a function, or saved predictions."""

import os
from collections.abc import Iterable, Mapping, Sequence
from operator import index
from typing import Any

from conceptmatch.annotations import Annotations
from conceptmatch.annotator import Annotator
from conceptmatch.documents import Document, Mention
from conceptmatch.errors import ConceptMatchError
from conceptmatch.evaluation.gold import require_text
from conceptmatch.evaluation.lists import is_listed, read_found
from conceptmatch.formats.inputs import affirms
from conceptmatch.formats.reading import read_predictions
from conceptmatch.io.container import is_index
from conceptmatch.systems.system import System

# A `System` or any object with `annotate`; a function of a text; a saved index; or predictions, as a path,
# `Document`s or `{document id: annotations}`.
Predicted = Any
_FIELDS = ("start", "end", "id")


def _mention(item: Any) -> Mention:
    if isinstance(item, Mapping):
        start, end, id = (item[field] for field in _FIELDS)
        spans = item.get("spans")
    elif hasattr(item, "id"):
        id, spans = item.id, getattr(item, "spans", None)
        start, end = spans[0] if spans else (item.start, item.end)
    else:
        (start, end, id), spans = item, None
    if not isinstance(id, str):
        raise TypeError
    return Mention.of(id, ((index(start), index(end)) for start, end in spans or [(start, end)]))


def _is_affirmed(item: Any) -> bool:
    if isinstance(item, Mapping):
        return affirms(item)
    return getattr(getattr(item, "assertion", None), "affirmed", True)


def _mentions(found: Any, document: str, length: int | None, listed: bool) -> tuple[Mention, ...]:
    """Against `listed` gold, only what is affirmed counts, and an id alone will do."""
    if isinstance(found, Annotations) and not listed:
        return found.mentions()
    if hasattr(found, "to_dict") and hasattr(found, "columns"):
        found = found.to_dict("records")
    wanted = "Give (start, end, id) for each annotation, with whole numbers and a string."
    if isinstance(found, str | Mapping) or not isinstance(found, Iterable):
        raise ConceptMatchError(f"The predictions for {document} are {found!r:.80}, not a list. {wanted}")
    mentions = []
    for item in filter(_is_affirmed, found) if listed else found:
        try:
            mention = Mention(item, ()) if listed and isinstance(item, str) else _mention(item)
        except (TypeError, ValueError, KeyError, AttributeError):
            raise ConceptMatchError(f"The predictions for {document} hold {item!r:.80}. {wanted}") from None
        if not all(0 <= start <= end <= (length or end) for start, end in mention.spans):
            raise ConceptMatchError(
                f"The predictions for {document} hold {item!r:.80}, which is no span of its text. "
                "Count characters from 0, with the end exclusive."
            )
        mentions.append(mention)
    return tuple(mentions)


def opened(predicted: Predicted) -> Predicted:
    """The annotator, if this is the path of a saved index."""
    saved = isinstance(predicted, str | os.PathLike) and is_index(predicted)
    return Annotator.load(predicted) if saved else predicted


def predict(predicted: Predicted, gold: Sequence[Document], owner: str, **options: Any) -> list[Document]:
    """Run a system on the gold's texts, or read what one found. `options` are those of the reader.

    `owner` is the column by which gold with no offsets is kept.
    """
    listed = is_listed(gold)
    if isinstance(predicted, Mapping):
        return [Document(str(id), "", _mentions(found, id, None, listed)) for id, found in predicted.items()]
    if listed and isinstance(predicted, str | os.PathLike):
        return read_found(predicted, owner, options["encoding"]) or read_predictions(
            predicted, only_affirmed=True, **options
        )
    function: Any = getattr(predicted, "annotate", predicted)
    if not callable(function):
        if not isinstance(predicted, str | os.PathLike | Iterable):
            raise ConceptMatchError(
                f"Cannot score {predicted!r:.80}. Give a function from text to (start, end, id), an object "
                "with annotate, or saved predictions."
            )
        return read_predictions(predicted, **options)
    require_text(gold)
    texts = (document.text for document in gold)
    results = predicted.annotate_many(texts) if isinstance(predicted, System) else map(function, texts)
    return [
        Document(document.id, document.text, _mentions(found, document.id, len(document.text), listed))
        for document, found in zip(gold, results, strict=True)
    ]
