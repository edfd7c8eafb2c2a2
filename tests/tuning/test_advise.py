import pytest

from benchmarks.corpora import CORPORA
from conceptmatch import Annotator, ConceptMatchError, Ontology, advise
from conceptmatch.ontology.concept import Concept, Release, Synonym
from conceptmatch.settings import AnnotatorSettings, presets
from tests.gold import lay_out


def ontology(*names, prefix="X", **fields):
    return Ontology(Release([Concept(f"{prefix}:{n}", name, **fields) for n, name in enumerate(names)]))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            ontology("cell death", "growth"),
            {"stemmer": "porter", "case_match": "insensitive", "stop_words": "none"},
        ),
        (ontology("Danio rerio", "Xenopus laevis", "This"), {"stemmer": "lemma", "stop_words": "pubmed"}),
        (
            ontology("paired box 6", synonyms=(Synonym("Pax6", "related"),)),
            {"stemmer": "none", "case_match": "fold_digit", "synonyms": "all"},
        ),
        (
            ontology("furfurol", synonyms=(Synonym("C5H4O2", "related"),)),
            {"stemmer": "lemma", "synonyms": "exact"},
        ),
    ],
)
def test_settings_follow_the_terms(source, expected):
    advice = advise(source)
    assert expected.items() <= advice.settings.items()
    assert advice.settings.keys() == advice.reasons.keys() == AnnotatorSettings.grid().keys()
    assert Annotator(source, preset="conceptmapper", **advice.settings).annotate(source["X:0"].name)


def test_a_recognised_ontology_gets_the_preset_that_the_default_takes():
    assert advise(ontology("cell", prefix="CL")).preset == "cl"
    assert advise(ontology("binding", prefix="GO", namespace="molecular_function")).preset == "go"
    assert advise({"a": "cell"}).preset == "general"
    assert advise([{"CL:1": "cell"}, {"a": "gene"}]).preset is None


def test_phenotypes_and_diseases_get_their_preset_and_root():
    def tree(root, name, prefix):
        below = [Concept(f"{prefix}:{n}", f"thing {n}", parents=(root,)) for n in range(10, 14)]
        return Ontology(Release([Concept(root, name), *below, Concept("Y:1", "severe")]))

    for source, preset, root in (
        (tree("HP:0000118", "Phenotypic abnormality", "HP"), "hpo", "HP:0000118"),
        (tree("MONDO:0700096", "human disease", "MONDO"), "disease", "MONDO:0700096"),
        (tree("X:4", "Disease", "X"), "general", "X:4"),
        (ontology("gout", "scurvy", prefix="DOID"), "disease", None),
        (ontology("Down syndrome", "gout", "hepatitis", prefix="MESH"), "disease", None),
        (ontology("aspirin", "caffeine", prefix="MESH"), "chemical", None),
        (ontology("ptosis", prefix="HP"), "hpo", None),
    ):
        advice = advise(source)
        assert (advice.preset, advice.root) == (presets.shipped_name(preset), root)
        assert Annotator(source, preset=advice.preset, root=advice.root)
    assert advise(tree("X:4", "Disease", "X"), root="X:10").root is None


def test_mistakes():
    with pytest.raises(ConceptMatchError, match="empty"):
        advise(ontology("cell", obsolete=True))
    with pytest.raises(ConceptMatchError, match=r"stemmer.*namespace"):
        advise(ontology("cell"), stemmer="none")


def test_measures_agree_with_the_papers_table_1(shared):
    described = advise(CORPORA["craft-2012"].ontology("CL")).characteristics.described()
    rows = "concepts", "characters in a name", "names with punctuation", "names with numerals"
    assert [described[row] for row in rows] == ["838", "20.0 ± 9.5", "11.6%", "4.8%"]


def test_the_printed_commands_run(run, tmp_path):
    lay_out(tmp_path)
    lines = run("advise", "-d", "cl.obo", "--id-prefix", "XCL").stdout.splitlines()
    commands = [line.split()[1:-1] for line in lines if line.startswith("  conceptmatch annotate")]
    assert ["--preset" in command for command in commands] == [False, True]
    for command in commands:
        assert "XCL:3" in run(*command, "gold/sample-01.txt").stdout
