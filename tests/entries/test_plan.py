"""With no preset named, each source gets its own."""

import pytest

from conceptmatch import Annotator, Ontology
from conceptmatch.settings import AnnotatorSettings, presets

HPO = {"HP:0000118": "Phenotypic abnormality", "HP:0012823": "Clinical modifier"}
BELOW = {
    "HP:1": ("Microcephaly", "HP:0000118"),
    "HP:2": ("Severe", "HP:0012823"),
    "HP:3": ("Short neck", "HP:0000118"),
}


def obo(path, terms, header=""):
    rows = ((id, *((value, None) if isinstance(value, str) else value)) for id, value in terms.items())
    stanzas = (
        f"[Term]\nid: {id}\nname: {name}\n" + f"is_a: {parent}\n" * bool(parent) for id, name, parent in rows
    )
    path.write_text(f"format-version: 1.2\n{header}\n\n" + "\n".join(stanzas))
    return path


def ids(annotator, text):
    return [a.id for a in annotator.annotate(text)]


def test_a_vocabulary_is_recognised_whatever_its_name_and_one_line_says_so(tmp_path, caplog):
    file = obo(tmp_path / "download.obo", HPO | BELOW)
    assert ids(Annotator(file), "severe microcephally") == ["HP:1"]
    [line] = caplog.messages
    assert all(
        part in line for part in ("preset hpo", "2 of its concepts", "'Severe'", "general turns this off")
    )
    assert ids(Annotator(file, preset="general"), "severe microcephally") == ["HP:2"]
    assert len(caplog.messages) == 1


def test_a_table_of_meshs_chemicals_is_recognised_but_not_mesh_itself(tmp_path):
    terms = {"MESH:D1": "Lead", "MESH:D2": "Caffeine", "MESH:D3": "Folic Acid"}
    assert ids(Annotator(terms), "Caffeine may lead to folate loss") == ["MESH:D2", "MESH:D3"]
    assert not Annotator(obo(tmp_path / "all.obo", terms, "ontology: mesh")).settings["ions"]


def test_a_file_s_name_alone_recognises_nothing(tmp_path, caplog):
    (tmp_path / "hp.csv").write_text("id,name\nX:1,microcephaly\nX:2,severe\nHP:1,fever\n")
    assert Annotator(tmp_path / "hp.csv").settings["typos"] == 0
    assert not caplog.messages


def test_a_table_with_such_ids_keeps_all_its_terms(tmp_path):
    (tmp_path / "mine.csv").write_text("id,name\nHP:1,Microcephaly\nHP:2,Severe\nOWN:1,Poor eye contact\n")
    assert ids(Annotator(tmp_path / "mine.csv"), "severe microcephally, poor eye contact") == [
        "HP:2",
        "HP:1",
        "OWN:1",
    ]
    assert ids(Annotator({"CL:1": "neuron", "CL:2": "rod", "GO:1": "axon"}), "an axon") == ["GO:1"]


def test_an_ontology_that_imports_more_than_it_has_reports_its_own(tmp_path):
    file = obo(tmp_path / "x.obo", {"CL:1": "neuron", "GO:1": "axon", "UBERON:1": "brain"}, "ontology: cl")
    assert ids(Annotator(file), "a neuron in the brain") == ["CL:1"]
    assert ids(Annotator(file, root="UBERON:1"), "a neuron in the brain") == ["UBERON:1"]


def test_the_user_s_choices_go_on_top(tmp_path):
    file = obo(tmp_path / "x.obo", HPO | BELOW)
    assert ids(Annotator(file, root="HP:0012823"), "severe microcephaly") == ["HP:2"]
    assert ids(Annotator(file, exclude_root="HP:3"), "severe microcephaly, short neck") == ["HP:1"]


def test_joined_sources_keep_their_own_presets_also_when_saved(tmp_path):
    other = obo(tmp_path / "other.obo", {"X:1": "lymphocyte", "X:2": "cell plate", "X:3": "rod cell"})
    joined = Annotator([obo(tmp_path / "x.obo", HPO | BELOW), other])
    joined.save(tmp_path / "index")
    text = "Severe microcephally; neck is short; short and wide neck. "
    text += "A lymphocite; a plate in cells; rod and cone cells."
    for annotator in joined, Annotator.load(tmp_path / "index"):
        found = [a.text for a in annotator.annotate(text)]
        assert found == ["microcephally", "neck is short", "short and wide neck", "rod ... cells"]


@pytest.mark.parametrize("name", [name for name in presets.names() if "recognise" in presets.shipped(name)])
def test_a_recognised_preset_can_share_an_index_with_any_other(name):
    own, general = (presets.resolve(AnnotatorSettings, preset, {}) for preset in (name, "general"))
    shared = (
        "search_strategy",
        "case_match",
        "stop_words",
        "tokenizer",
        "find_all_matches",
        "order_independent",
    )
    assert [getattr(own, key) for key in shared] == [getattr(general, key) for key in shared]
    assert not own.optional_modifiers, "CRAFT's conventions are never applied unasked."


def test_diseases_are_told_from_other_branches_of_mesh_by_their_names():
    diseases = Ontology({"MESH:D1": "Down Syndrome", "MESH:D2": "Hepatitis", "MESH:D3": "Gout"})
    assert Annotator(diseases).settings["fill_gaps"]
    assert not Annotator({"MESH:D1": "Femur", "MESH:D2": "Liver"}).settings["fill_gaps"]
