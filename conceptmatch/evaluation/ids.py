"""Bringing the ids of gold and predictions to the ontology's, and saying what that took."""

import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from conceptmatch.documents import Document, Mention
from conceptmatch.errors import ConceptMatchError, ConceptMatchWarning
from conceptmatch.evaluation.checks import check_gold
from conceptmatch.ontology import Ontology


class Resolved(NamedTuple):
    """Documents with primary ids. The counters hold the annotations of each id as it was given."""

    documents: list[Document]
    total: int
    changed: Counter[str]
    unknown: Counter[str]


def resolve_ids(documents: Sequence[Document], ontology: Ontology) -> Resolved:
    """An id that the ontology does not know stays as it is."""
    counts = Counter(mention.id for document in documents for mention in document.mentions)
    primary = {id: ontology.resolve(id) for id in counts}
    changed = Counter({id: count for id, count in counts.items() if primary[id] not in (id, None)})
    unknown = Counter({id: count for id, count in counts.items() if primary[id] is None})

    def renamed(document: Document) -> Document:
        mentions = (Mention(primary[id] or id, spans) for id, spans in document.mentions)
        return replace(document, mentions=tuple(dict.fromkeys(mentions)))

    return Resolved(list(map(renamed, documents) if changed else documents), counts.total(), changed, unknown)


def resolve_gold(documents: Sequence[Document], ontology: Ontology, keep_unknown_ids: bool) -> Resolved:
    """Resolve and report. `keep_unknown_ids` lets mostly unknown ids pass, if any one is known."""
    resolved = resolve_ids(documents, ontology)
    check_gold(resolved.documents, ontology)
    if 2 * resolved.unknown.total() > resolved.total and not keep_unknown_ids:
        raise ConceptMatchError(
            f"Most gold ids are not in the ontology: {resolved.unknown.total():,} of {resolved.total:,}. "
            f"The gold has ids such as {resolved.unknown.most_common(1)[0][0]!r}, and "
            f"{ontology.name or 'the ontology'} has ids such as {next(iter(ontology))!r}. Use the ontology "
            "that the gold was made with, keep one type of mention with --type, or go on with "
            "--keep-unknown-ids."
        )
    report(resolved, ontology, "gold")
    return resolved


def report(resolved: Resolved, ontology: Ontology, side: str) -> None:
    _, total, changed, unknown = resolved
    if changed or unknown:
        examples = (
            ", ".join(f"{id} to {ontology.resolve(id)}" for id, _ in changed.most_common(1)),
            ", ".join(id for id, _ in unknown.most_common(3)),
        )
        to, strangers = (f" (most often {text})" if text else "" for text in examples)
        warnings.warn(
            f"Of {total:,} {side} ids, {changed.total():,} were changed to the ontology's primary id{to}, "
            f"and {unknown.total():,} are unknown to it{strangers}.",
            ConceptMatchWarning,
            stacklevel=4,
        )
