"""The strings that a grounder knows: the vocabulary's, and the user's examples."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from conceptmatch.documents import Document
from conceptmatch.entries.entries import Exclusions, empty_dictionary
from conceptmatch.entries.selection import select
from conceptmatch.errors import ConceptMatchError
from conceptmatch.evaluation.checks import warn
from conceptmatch.formats.reading import read_gold
from conceptmatch.grounding.context import Context
from conceptmatch.grounding.review import is_mapped, verdicts_in
from conceptmatch.io import names
from conceptmatch.io.cells import as_string
from conceptmatch.io.files import ENCODING, StrPath
from conceptmatch.io.spreadsheets import heading, open_table, trimmed
from conceptmatch.kernels.strings import Array
from conceptmatch.ontology import Ontology
from conceptmatch.settings import AnnotatorSettings

# Gold documents, a table of string and id, or such pairs.
Examples = Any

SCOPES = ("name", "exact", "narrow", "broad", "related", "example")
# The headings of a table of examples, the likeliest first.
_TEXT = ("text", "string", "mention", "subject_label", "label", "term", "synonym", "name")
_ID = ("object_id", "mapped_id", "concept_id", "id", "curie", "code")
_TABLES = (".csv", ".tsv", ".xlsx", ".parquet")


class Entries(NamedTuple):
    ids: list[str]
    names: list[str]
    texts: list[str]
    concepts: Array
    """Per text, its concept's place in `ids`, in rising order."""
    scopes: Array
    uses: Array
    """How many examples give the text that concept."""
    children: Array
    """Per concept, how many are directly below it."""


def _of_documents(documents: Iterable[Document]) -> Iterator[tuple[str, str]]:
    """Each mention once per document, so that one long article does not decide."""
    for document in documents:
        if any(mention.end > len(document.text) for mention in document.mentions):
            raise ConceptMatchError(f"Document {document.id} has annotations past its text. Give its text.")
        context = Context(document.text)
        pairs = [(" ".join(document.text[s:e] for s, e in m.spans), m.id) for m in document.mentions]
        yield from dict.fromkeys([*pairs, *((context.expand(text), id) for text, id in pairs)])


def _of_file(path: StrPath, encoding: str) -> Iterable[tuple[str, str]]:
    """A table of two columns needs no headings that we know. One with offsets is gold."""
    if names.suffix(Path(path)) in (*_TABLES, ".jsonl") and is_mapped(path, encoding):
        # The rows that nobody has judged are our own guesses.
        outcomes = [one.outcome for one in verdicts_in(path, encoding=encoding)]
        if not (pairs := [(one.text, one.id) for one in outcomes if one.keep]):
            raise ConceptMatchError(f"{path} has no examples yet. Write accept as the verdict of right rows.")
        return pairs
    if names.suffix(Path(path)) in _TABLES and Path(path).is_file():
        with open_table(path, encoding) as table:
            if table.has([_TEXT, _ID]) and not table.has([("start", "spans")]):
                return [(row[_TEXT[0]], row[_ID[0]]) for _, row in trimmed(table.rows([_TEXT, _ID]))]
            if {len(row) for row in table.top()} == {2}:
                return [(row["text"], row["id"]) for _, row in trimmed(table.rows(header=["text", "id"]))]
    return _of_documents(read_gold(path, encoding=encoding))


def _of_frame(frame: Any) -> Iterable[tuple[str, str]]:
    columns = {heading(str(column)): column for column in frame.columns}
    chosen = [columns[key] for keys in (_TEXT, _ID) for key in [k for k in keys if k in columns][:1]]
    if len(chosen := chosen if len(chosen) == 2 else list(frame.columns)) != 2:
        raise ConceptMatchError(f"The examples need the columns text and id, and have {', '.join(columns)}.")
    return [(as_string(text), as_string(id)) for text, id in frame[chosen].dropna().itertuples(index=False)]


def read_examples(examples: Examples, encoding: str = ENCODING) -> list[tuple[str, str]]:
    """Pairs of string and id."""
    if isinstance(examples, str | os.PathLike):
        return list(_of_file(examples, encoding))
    if hasattr(examples, "itertuples"):
        return list(_of_frame(examples))
    if isinstance(examples, Mapping):
        examples = examples.items()
    pairs: list[tuple[str, str]] = []
    for example in () if examples is None else examples:
        if isinstance(example, Document):
            pairs += _of_documents([example])
        elif isinstance(example, str | os.PathLike):
            pairs += _of_file(example, encoding)
        else:
            pairs.append((example[0], example[1]))
    return pairs


def gather(ontology: Ontology, settings: AnnotatorSettings, examples: Iterable[tuple[str, str]]) -> Entries:
    """The names and synonyms of the concepts that `settings` select, and the examples of those concepts."""
    taught: dict[str, Counter[str]] = {}
    strange = set()
    for text, id in examples:
        if id and (text := " ".join(text.split())):
            if primary := ontology.resolve(id):
                taught.setdefault(primary, Counter())[text] += 1
            else:
                strange.add(id)
    if strange and not taught:
        raise ConceptMatchError(
            f"No id of the examples is in the ontology. They have ids such as {min(strange)!r}, and it has "
            f"ids such as {next(iter(ontology))!r}. Give each string first, and then its id."
        )
    warn("These ids of the examples are not in the ontology, and are left out", strange)

    exclusions, wanted = (
        Exclusions(settings.exclude),
        {scope: SCOPES.index(scope) for scope in settings.scopes},
    )
    untaught: Counter[str] = Counter()
    ids: list[str] = []
    labels: list[str] = []
    texts: list[str] = []
    concepts: list[int] = []
    scopes: list[int] = []
    uses: list[int] = []
    for concept in select(ontology, settings):
        own, counts = {concept.name: 0}, taught.get(concept.id, untaught)
        for text, scope in concept.synonyms:
            if scope in wanted:
                own[text] = min(wanted[scope], own.get(text, len(SCOPES)))
        for text in counts:
            own.setdefault(text, SCOPES.index("example"))
        if not concept.obsolete and (kept := [text for text in own if text and text not in exclusions]):
            texts += kept
            concepts += [len(ids)] * len(kept)
            scopes += [own[text] for text in kept]
            uses += [counts.get(text, 0) for text in kept]
            ids.append(concept.id)
            labels.append(concept.name)
    if not ids:
        raise empty_dictionary(ontology)
    below = Counter(parent for concept in ontology.concepts for parent in concept.parents)
    columns = concepts, scopes, uses, [below.get(id, 0) for id in ids]
    return Entries(ids, labels, texts, *(np.array(column, np.int32) for column in columns))
