"""gilda, from its own package, over the strings of any vocabulary."""

from collections.abc import Callable, Iterable
from importlib import import_module

from conceptmatch.entries.entries import concept_entries
from conceptmatch.ontology import Concept


def tagger(
    concepts: Iterable[Concept], scopes: tuple[str, ...]
) -> Callable[[str], list[tuple[int, int, str]]]:
    """Its best id for each span. It is told each gene's species, and then prefers the human one."""
    gilda, normalize = import_module("gilda"), import_module("gilda.process").normalize
    terms = [
        gilda.Term(
            *(normal, entry.text, "X", concept.id, concept.name),
            *("name" if entry.scope == "name" else "synonym", "x"),
            organism=concept.namespace if concept.namespace.isdigit() else None,
        )
        for concept in concepts
        if not concept.obsolete
        for entry in concept_entries(concept, scopes)
        if (normal := normalize(entry.text)).strip()
    ]
    organisms = sorted({term.organism for term in terms} - {None}, key=lambda taxon: taxon != "9606")
    grounder, annotate = gilda.Grounder(terms), import_module("gilda.ner").annotate
    # Its models of word senses know only its own lexicon's ids, and it would download them.
    grounder.adeft_disambiguators, grounder.gilda_disambiguators = {}, {}
    return lambda text: [
        (a.start, a.end, a.matches[0].term.id)
        for a in annotate(text, grounder=grounder, organisms=organisms or None)
    ]
