"""The entries of an `Annotator`."""

from conceptmatch.dictionary.entries import Entry, plain_entries
from conceptmatch.ontology import Ontology
from conceptmatch.settings import AnnotatorSettings

# The parameters that `build_entries` reads. Settings that agree on them share their entries.
PARAMETERS = (
    "namespace",
    "id_prefix",
    "root",
    "exclude_ids",
    "exclude",
    "synonyms",
    "min_length",
    "match_obsolete",
)


def build_entries(ontology: Ontology, settings: AnnotatorSettings) -> list[Entry]:
    return plain_entries(ontology, settings, settings.scopes, settings.min_length, settings.match_obsolete)
