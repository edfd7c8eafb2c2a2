import warnings

import pytest

from conceptmatch import ConceptMatchWarning, Ontology


@pytest.fixture
def read(tmp_path):
    """Save a file and read it. A warning that the test does not expect is an error."""

    def read(content, name="terms", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return Ontology(tmp_path / name, **options)

    with warnings.catch_warnings(action="error", category=ConceptMatchWarning):
        yield read


def strings(ontology):
    return {c.id: [c.name, *(synonym.text for synonym in c.synonyms)] for c in ontology.concepts}
