"""Independent sources give what each would alone."""

import pickle
import random

import pytest

from conceptmatch import Annotations, Annotator, ConceptMatchError, load
from conceptmatch.documents import Text

CELLS = "id,name\nCL:1,neuron\nCL:2,cell\nCL:3,absent cell\n"
PROCESSES = "id,name\nGO:1,neuron differentiation\nAA:2,cell\nCL:2,cell\nGO:3,cell death\n"
WORDS = ["neuron", "neurons", "differentiation", "cell", "Cell", "death", "no", "absent", "é", ".", "nie"]


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cl.csv").write_text(CELLS)
    (tmp_path / "go.csv").write_text(PROCESSES)


def test_a_longer_match_of_one_source_hides_none_of_another(files):
    text = "neuron differentiation"
    assert [a.id for a in Annotator(["cl.csv", "go.csv"]).annotate(text)] == ["GO:1"]
    for make in Annotator, load:
        found = make(["cl.csv", "GO=go.csv"], independent=True).annotate(text)
        assert [(a.source, a.id) for a in found] == [("cl", "CL:1"), ("GO", "GO:1")]
        assert list(found.to_pandas().source) == ["cl", "GO"]


class Rebuilt:
    """A system whose every result has labels of its own, as a tagger's have."""

    def __init__(self, system):
        self.system = system

    def annotate(self, text, sentences=None):
        return Annotations.of(text, self.system.annotate(text, sentences))

    def annotate_many(self, texts, jobs=1):
        return map(self.annotate, texts)


@pytest.mark.parametrize("assertions", [False, True])
@pytest.mark.parametrize("last", [lambda system: system, Rebuilt])
def test_each_gives_what_it_would_alone(files, assertions, last):
    cues = [("nie", "negated", "before")] if assertions else False
    Annotator("cl.csv", stemmer="porter", find_all_matches=True, assertions=cues).save("cl.index")
    sources = {"a": "cl.index", "b": "go.csv", "c": last(load("go.csv", system="ncbo"))}
    together = load(sources, independent=True, case_match="sensitive")
    alone = {
        "a": load("cl.index"),
        "b": load("go.csv", case_match="sensitive", assertions=assertions),
        "c": load(sources["c"], assertions=assertions),
    }
    rng = random.Random(0)
    texts = [" ".join(rng.choices(WORDS, k=rng.randrange(12))) for _ in range(100)]
    texts.append(Text("no neuroncell death", [9]))
    for text, found in zip(texts, together.annotate_many(texts), strict=True):
        expected = [a._replace(source=name) for name, system in alone.items() for a in system.annotate(text)]
        assert list(found) == sorted(expected, key=lambda a: (a.start, a.end, a.id))
        assert found == together.annotate(text)
    assert together.sources == ("a", "b", "c") and together.assertions == assertions
    assert pickle.loads(pickle.dumps(together)).annotate(texts[-1]) == together.annotate(texts[-1])


def test_what_cannot_be_done_is_refused(files):
    Annotator("cl.csv").save("cl.index")
    with pytest.raises(ConceptMatchError, match="Two sources are called cl"):
        load(["cl.csv", "cl.index"], independent=True)
    with pytest.raises(ConceptMatchError, match="stemmer cannot be given"):
        Annotator(["cl.index"], independent=True, stemmer="porter")
    with pytest.raises(ConceptMatchError, match="--independent"):
        load(["cl.index", "go.csv"])
    with pytest.raises(ConceptMatchError, match="Save each"):
        load(["cl.index", "go.csv"], independent=True).save("both.index")
