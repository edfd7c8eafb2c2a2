"""Gold, split and tagged for training."""

import random
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from conceptmatch.documents import Document, Mention
from conceptmatch.errors import ConceptMatchError
from conceptmatch.evaluation.checks import warn
from conceptmatch.neural.features import Words
from conceptmatch.neural.tags import Sentence, to_tags, with_mentions
from conceptmatch.ontology import Ontology

_LEAST_MENTIONS = 10


class Example(NamedTuple):
    words: Words
    tags: list[int]
    ids: list[str]


class Marked(NamedTuple):
    document: str
    sentence: Sentence
    mentions: list[Mention]


def split(
    gold: Sequence[Document], dev: Sequence[Document] | None, seed: int
) -> tuple[list[Document], list[Document]]:
    """The documents to learn from and those to stop on: `dev`, or else a tenth of the annotated ones."""
    for document in [*gold, *(dev or ())]:
        if any(mention.end > len(document.text) for mention in document.mentions):
            raise ConceptMatchError(f"Document {document.id} has annotations past its text. Give its text.")
    if dev is None:
        annotated = [document for document in gold if document.mentions]
        if len(annotated) < 2:
            raise ConceptMatchError(
                f"Too little gold: training needs 2 annotated documents, one to hold out, and has "
                f"{len(annotated)}. Annotate more, or split a long one."
            )
        dev = random.Random(seed).sample(annotated, max(1, round(len(annotated) / 10)))
    if not any(document.mentions for document in dev):
        raise ConceptMatchError("The dev documents have no annotations, so they cannot tell when to stop.")
    held = {document.text for document in dev}
    rest = [document for document in gold if document.text not in held]
    if (count := sum(len(document.mentions) for document in rest)) < _LEAST_MENTIONS:
        raise ConceptMatchError(
            f"Too little gold: training needs {_LEAST_MENTIONS} annotations outside the held-out documents, "
            f"and has {count}. Annotate more, or use the dictionary, which needs none."
        )
    return rest, list(dev)


def marked_of(documents: Sequence[Document]) -> list[Marked]:
    return [Marked(document.text, *pair) for document in documents for pair in with_mentions(document)]


def example_of(marked: Marked) -> Example:
    return Example(marked.sentence.words, *to_tags(marked.sentence, marked.mentions))


def examples_of(documents: Sequence[Document]) -> list[Example]:
    return list(map(example_of, marked_of(documents)))


def concepts_of(examples: Sequence[Example], ontology: Ontology) -> dict[str, str]:
    """The name of each tagged id."""
    ids = sorted({id for example in examples for id in example.ids} - {""})
    if not ids:
        raise ConceptMatchError("No annotation of the gold covers a word. Check its offsets.")
    warn("These gold ids are not in the ontology, and are learned without a name", set(ids) - set(ontology))
    return {id: ontology[id].name if id in ontology else "" for id in ids}


def instructive(examples: Sequence[Example]) -> list[bool]:
    """Whether each sentence has a mention, or a word that is often part of one."""
    seen = Counter(word.lower() for example in examples for word in example.words)
    tagged = Counter(w.lower() for e in examples for w, tag in zip(e.words, e.tags, strict=True) if tag)
    telling = {word for word, count in tagged.items() if count >= 0.2 * seen[word]}
    return [any(e.tags) or not telling.isdisjoint(map(str.lower, e.words)) for e in examples]
