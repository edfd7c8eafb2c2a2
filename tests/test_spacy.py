"""The spaCy component."""

import pickle
import subprocess
import sys
from importlib.metadata import entry_points

import pytest

from conceptmatch import Annotation, Annotations, ConceptMatchError

spacy = pytest.importorskip("spacy", reason="needs the spacy extra")
pytest.importorskip("conceptmatch.spacy_component")

TEXT = "β: mast cells and CD4/neurons"
EXPECTED = [("mast cells", "CL:1"), ("cells", "CL:2"), ("CD4", "PR:1"), ("neurons", "CL:3")]
TERMS = "id,name\nCL:1,mast cell\nCL:2,cell\nCL:3,neuron\nPR:1,CD4\n"


@pytest.fixture
def pipeline(tmp_path):
    def pipeline(**config):
        (tmp_path / "terms.csv").write_text(TERMS)
        nlp = spacy.blank("en")
        source = {"dictionary": str(tmp_path / "terms.csv"), "preset": "conceptmapper"}
        nlp.add_pipe("conceptmatch", config=source | {"parameters": {"find_all_matches": True}} | config)
        return nlp

    return pipeline


def spans(doc, key="conceptmatch"):
    return [(span.text, span.kb_id_) for span in doc.spans[key]]


def test_it_fills_a_span_group(pipeline):
    doc = pipeline(spans_key="sc")(TEXT)
    assert spans(doc, "sc") == EXPECTED
    assert doc.spans["sc"].attrs["annotations"][0] == {"id": "CL:1", "name": "mast cell", "spans": [[3, 13]]}
    assert not doc.ents
    assert spans(pipeline()("")) == []


def test_a_match_inside_a_token_takes_the_token(pipeline):
    nlp = pipeline()
    doc = nlp(spacy.tokens.Doc(nlp.vocab, ["anti-CD4"]))
    assert spans(doc) == [("anti-CD4", "PR:1")]
    assert doc.spans["conceptmatch"].attrs["annotations"][0]["spans"] == [[5, 8]]


def test_entities_do_not_overlap_and_earlier_ones_stay(pipeline):
    nlp = pipeline(annotate_ents=True)
    nlp.add_pipe("entity_ruler", first=True).add_patterns([{"label": "GENE", "pattern": "CD4"}])
    entities = [(entity.text, entity.label_) for entity in nlp(TEXT).ents]
    assert entities == [("mast cells", "CL:1"), ("CD4", "GENE"), ("neurons", "CL:3")]


def test_a_discontinuous_match_is_a_span_but_no_entity(pipeline, monkeypatch):
    gapped = Annotation(0, 16, "CL:1", "mast cell", "mast ... cells", ((0, 4), (11, 16)))
    monkeypatch.setattr("conceptmatch.Annotator.annotate", lambda _, text: Annotations.of(text, [gapped]))
    doc = pipeline(annotate_ents=True)("mast and T cells")
    assert spans(doc) == [("mast and T cells", "CL:1")]
    assert doc.spans["conceptmatch"].attrs["annotations"][0]["spans"] == [[0, 4], [11, 16]]
    assert not doc.ents


def test_a_saved_pipeline_needs_no_ontology(pipeline, tmp_path):
    nlp = pipeline()
    nlp.to_disk(tmp_path / "saved")
    (tmp_path / "terms.csv").unlink()
    from_bytes = spacy.blank("en").from_config(nlp.config).from_bytes(nlp.to_bytes())
    for copy in spacy.load(tmp_path / "saved"), from_bytes, pickle.loads(pickle.dumps(nlp)):
        assert spans(copy(TEXT)) == EXPECTED


def test_two_processes(pipeline):
    docs = list(pipeline(annotate_ents=True).pipe([TEXT, "nothing"] * 4, n_process=2, batch_size=2))
    assert [spans(doc) for doc in docs] == [EXPECTED, []] * 4
    assert docs[0].spans["conceptmatch"].attrs["annotations"][0]["name"] == "mast cell"


def test_mistakes_are_named(pipeline):
    with pytest.raises(ConceptMatchError, match="needs a dictionary"):
        pipeline(dictionary=None)(TEXT)
    with pytest.raises(ConceptMatchError, match="Choose from"):
        pipeline(parameters={"stemer": "none"})(TEXT)


def test_spacy_finds_it_by_entry_point_without_loading_the_kernels():
    if not entry_points(group="spacy_factories", name="conceptmatch"):
        pytest.skip("needs conceptmatch to be installed")
    code = "import spacy, sys; spacy.blank('en').add_pipe('conceptmatch'); assert 'numba' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_overrides_on_load_are_applied_or_refused(pipeline, tmp_path):
    pipeline().to_disk(tmp_path / "saved")
    (tmp_path / "other.csv").write_text("id,name\nX:1,neuron\n")

    def load(**config):
        return spacy.load(tmp_path / "saved", config={"components": {"conceptmatch": config}})

    assert spans(load(dictionary=str(tmp_path / "other.csv"))(TEXT)) == [("neurons", "X:1")]
    assert spans(load(parameters={"id_prefix": ["PR"]})(TEXT)) == [("CD4", "PR:1")]
    (tmp_path / "terms.csv").unlink()
    assert spans(load(spans_key="sc")(TEXT), "sc") == EXPECTED
    with pytest.raises(ConceptMatchError, match=r"override preset.*terms\.csv"):
        load(preset="general-1")


def test_a_pipe_gives_what_calls_give_with_assertions(pipeline):
    nlp = pipeline(parameters={"assertions": True})
    texts = ["No mast cells.", "", "A neuron."] * 50
    docs = list(nlp.pipe(iter(texts)))
    assert [(doc.text, spans(doc)) for doc in docs] == [(text, spans(nlp(text))) for text in texts]
    restored = spacy.tokens.Doc(nlp.vocab).from_bytes(docs[0].to_bytes())
    for doc, negated in (docs[0], True), (restored, True), (docs[2], False):
        group = doc.spans["conceptmatch"]
        assert (
            group[0]._.assertion["negated"]
            is group.attrs["annotations"][0]["assertion"]["negated"]
            is negated
        )
