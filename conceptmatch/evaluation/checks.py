"""Whether gold, predictions and an ontology belong together."""

import warnings
from collections.abc import Collection, Sequence

from conceptmatch.documents import Document
from conceptmatch.errors import ConceptMatchError, ConceptMatchWarning
from conceptmatch.ontology import Ontology


def warn(problem: str, items: Collection[str]) -> None:
    """Warn of a problem, if any item has it, and name the first few."""
    if items:
        more = f" and {len(items) - 5:,} more" if len(items) > 5 else ""
        warnings.warn(f"{problem}: {', '.join(sorted(items)[:5])}{more}.", ConceptMatchWarning, stacklevel=3)


def concept_ids(documents: Sequence[Document]) -> set[str]:
    return {mention.id for document in documents for mention in document.mentions}


def check_gold(gold: Sequence[Document], ontology: Ontology) -> None:
    """Refuse gold that was made with other ids than the ontology's."""
    ids = concept_ids(gold)
    if ids and not any(id in ontology for id in ids):
        raise ConceptMatchError(
            f"No gold id is in the ontology. The gold has ids such as {min(ids)!r}, and "
            f"{ontology.name or 'the ontology'} has ids such as {next(iter(ontology), '')!r}. "
            "Use the ontology that the gold was made with, and spell the ids alike."
        )
