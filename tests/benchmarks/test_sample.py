import numpy as np
import pytest

from benchmarks.corpora import ONTOLOGIES
from conceptmatch import tune
from conceptmatch.documents import covered_text
from conceptmatch.settings import SYSTEMS
from tests.gold import SAMPLE


def _inert(system, ontology):
    """The parameters that change no count, whatever the others are."""
    grid = SYSTEMS[system].grid()
    frame = tune(SAMPLE.ontology(ontology), SAMPLE.documents(ontology), system=system, jobs=1)
    counts = frame[["tp", "fp"]].to_numpy().reshape(*map(len, grid.values()), 2)
    return {name for axis, name in enumerate(grid) if not np.ptp(counts, axis=axis).any()}


@pytest.mark.parametrize("ontology", ONTOLOGIES)
def test_every_conceptmapper_parameter_changes_the_result(ontology):
    assert not _inert("conceptmapper", ontology)


@pytest.mark.parametrize("system", ["ncbo", "metamap"])
def test_every_parameter_of_the_other_systems_changes_some_result(system):
    inert = set(SYSTEMS[system].grid())
    for ontology in reversed(ONTOLOGIES):
        inert = inert and inert & _inert(system, ontology)
    assert not inert


def test_splits_part_the_documents():
    splits = [[d.id for d in SAMPLE.documents("CL", split)] for split in ("train", "dev", "test")]
    assert list(map(len, splits)) == [12, 3, 5]
    assert [id for split in splits for id in split] == [d.id for d in SAMPLE.documents("CL")]
    assert all(any(d.mentions for d in SAMPLE.documents(name, "dev")) for name in ONTOLOGIES)


def test_marks_nest_and_leave_gaps():
    document = SAMPLE.documents("CL")[2]
    assert [covered_text(document.text, m.spans) for m in document.mentions[:2]] == ["T ... cells", "B cells"]
    assert not any(set(d.text) & set("[]|") for d in SAMPLE.documents("CL"))
