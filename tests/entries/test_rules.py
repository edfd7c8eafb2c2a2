"""The options of the default preset, one kind of fault at a time."""

import pytest

from conceptmatch import Annotator, Ontology
from conceptmatch.ontology.concept import Concept, Release, Synonym
from conceptmatch.settings import AnnotatorSettings, presets


def found(terms, text, **parameters):
    terms = {"X:1": terms} if isinstance(terms, str) else terms
    return [(a.text, a.id) for a in Annotator(terms, **parameters).annotate(text)]


@pytest.mark.parametrize(
    ("option", "off", "entry", "text"),
    [
        ("optional_heads", (), "protein kinase activity", "protein kinases"),
        ("any_order", False, "regulation of transcription", "transcription regulation"),
        ("any_order", False, "protein localization", "localization of the protein"),
        ("derivations", "none", "nucleus", "nuclear"),
        ("derivations", "none", "apoptosis", "apoptotic"),
        ("derivations", "adjectives", "secretion", "secreted"),
        ("drop_tags", False, "cone cell (sensu Vertebrata)", "cone cells"),
        ("genus_initials", False, "Drosophila melanogaster", "D. melanogaster"),
        ("symbol_variants", False, "BMP4", "Bmp-4"),
        ("symbol_variants", False, "PGC-1-alpha", "PGC-1α"),
        ("case_match", "sensitive", "mast cell", "MAST CELLS"),
        ("stemmer", "none", "mRNA", "mRNAs"),
        ("stemmer", "none", "mouse", "mice"),
        ("stemmer", "none", "lens", "lenses"),
        ("stemmer", "none", "abscess", "abscesses"),
        ("genus_initials", False, "Leishmania major", "L. major"),
        ("signs", False, "Cl-", "Cl−"),
    ],
)
def test_an_option_finds_a_spelling(option, off, entry, text):
    assert found(entry, text) == [(text, "X:1")]
    assert (text, "X:1") not in found(entry, text, **{option: off})


@pytest.mark.parametrize(
    ("entry", "text"),
    [
        ("organ", "organization"),
        ("reduction", "reduced"),
        ("fat cell", "fat; cell"),
        ("cell, fat cell", "cell, fat (cell)"),
        ("CD4-CD8+ T cell", "CD4+CD8+ T cell"),
        ("position", "positive"),
        ("signaling", "signals"),
        ("malE", "male"),
        ("CO2", "Co2"),
        ("NaCl", "nacl"),
        ("cat", "CAT"),
        ("HRAS", "HRA"),
        ("PGC", "PGC-1α"),
        ("A band", "a band"),
        ("CD4+ T cell", "CD4- T cell"),
        ("CD4-", "CD4-positive"),
        ("CA2", "Ca2+"),
        ("(+)-catechin", "(-)-catechin"),
        ("response to activity", "in response to light"),
        ("mum", "10 μm"),
        ("mug", "3 µg"),
        ("Mus", "20 μs"),
    ],
)
def test_a_look_alike_is_no_match(entry, text):
    assert found(entry, text) == []
    assert found(entry, entry) == [(entry, "X:1")]


def test_micro_and_mu_are_one_letter():
    assert found("5 μm pore", "5 µm pore") == [("5 µm pore", "X:1")]
    assert found("muOR", "µOR") == [("µOR", "X:1")]


@pytest.mark.parametrize("invisible", "\u00ad\u200c\u200d\u2060")
def test_a_typesetting_hint_does_not_split_a_word(invisible):
    word = f"mela{invisible}no{invisible}cytes"
    assert found({"X:1": "melanocyte", "X:2": "cyte"}, f"{invisible} two {word}") == [(word, "X:1")]
    assert found(word, "melanocytes") == [("melanocytes", "X:1")]


def test_everyday_words_make_no_entry():
    terms = {"X:1": ["This", "[In]", "liver"], "X:2": "Cancer"}
    assert found(terms, "This cancer in liver") == [("cancer", "X:2"), ("liver", "X:1")]
    assert found(terms, "This cancer", common_words="strict") == []
    assert found(terms, "This", common_words="keep") == [("This", "X:1")]


def test_signs_and_brackets_are_part_of_the_span():
    terms = {"X:1": "Ca(2+)", "X:2": "CD4-", "X:3": "CD4+", "X:4": "CD4", "X:5": "iron(III)"}
    assert found(terms, "Ca²⁺, Ca(2+), CD4− or CD4+ or CD4; iron(III).") == [
        *[
            ("Ca²⁺", "X:1"),
            ("Ca(2+)", "X:1"),
            ("CD4−", "X:2"),
            ("CD4+", "X:3"),
            ("CD4", "X:4"),
            ("iron(III)", "X:5"),
        ]
    ]


def test_a_rejected_long_candidate_hides_nothing():
    for strategy in "contiguous", "skip_any":
        terms = {"X:1": "CD4+ T cell", "X:2": "CD4"}
        assert found(terms, "CD4 T cell", search_strategy=strategy) == [("CD4", "X:2")]


def test_a_defined_short_form_is_found_in_its_document_alone():
    annotator = Annotator({"X:1": "neural crest cell", "X:2": "embryonic stem cell"})
    text = "Neural crest cells (NCCs) and embryonic stem (ES) cells. An NCC is no ES cell, nor ES."
    assert [a.text for a in annotator.annotate(text)] == [
        *["Neural crest cells", "NCCs", "embryonic stem ... cells", "ES ... cells", "NCC", "ES cell"]
    ]
    assert annotator.annotate(text)[1].rule == "abbreviations"
    assert not annotator.annotate("An NCC.")


def test_a_definition_rejects_the_wrong_reading_and_keeps_the_right():
    terms = {"X:1": ["gastricsin", "PGC"], "X:2": ["primordial germ cell", "PGC"]}
    assert found(terms, "Primordial germ clusters (PGC). PGC") == [("PGC", "X:2")] * 2
    assert found(terms, "A pale green coat (PGC). PGC") == []
    assert len(found(terms, "PGC")) == 2


@pytest.mark.parametrize("bracket", ["(Nel, 2004)", "(Nel et al., 2004)", "(Nel 2004)", "[Nel]", "(12)"])
def test_a_citation_defines_nothing(bracket):
    assert found("neural cell", f"A neural cell {bracket}. Nel saw 12.") == [("neural cell", "X:1")]


def test_ambiguity():
    assert found({"X:1": "ventricle", "X:2": ["chamber", "ventricle"]}, "ventricle") == [("ventricle", "X:1")]
    assert found({"X:1": "Brca1", "X:2": "BRCA1"}, "BRCA1") == [("BRCA1", "X:2")]
    species = {"X:1": "Escherichia coli", "X:2": "Entamoeba coli"}
    assert found(species, "E. coli") == [("E. coli", "X:1"), ("E. coli", "X:2")]
    assert found(species, "E. coli is Entamoeba coli") == [("E. coli", "X:2"), ("Entamoeba coli", "X:2")]


def test_coordination():
    terms = {
        "X:1": "rod cell",
        "X:2": "cone cell",
        "X:3": "glial cell",
        "X:4": "cell growth",
        "X:5": "cell death",
    }
    terms["X:6"] = "death"
    rod, cone = Annotator(terms).annotate("the rod and cone cells")
    assert (rod.spans, rod.text, rod.rule, cone.text) == (
        ((4, 7), (17, 22)),
        "rod ... cells",
        "coordination",
        "cone cells",
    )
    assert [text for text, _ in found(terms, "glial, rod, or cone cells")] == [
        "glial ... cells",
        "rod ... cells",
        "cone cells",
    ]
    assert found(terms, "cell growth and death") == [("cell growth", "X:4"), ("cell ... death", "X:5")]
    assert found(terms, "a rod and the cells") == found(terms, "A rod. And other cells") == []


def test_related_symbols_count_where_they_are_the_rule():
    gene = Concept("G:1", "sonic hedgehog", (Synonym("SHH", "related"), Synonym("spiky one", "related")))
    others = [Concept(f"G:{n}", f"gene {n}") for n in (2, 3)]
    assert found(Ontology(Release([gene])), "Shh, the spiky one") == [("Shh", "G:1")]
    assert found(Ontology(Release([gene, *others])), "SHH") == []


def test_a_loose_synonym_that_was_asked_for_is_kept():
    ontology = Ontology(Release([Concept("X:1", "band form neutrophil", (Synonym("band", "narrow"),))]))
    assert found(ontology, "band", synonyms="all") == [("band", "X:1")]


def test_the_process_preset_supplies_the_usual_participant():
    terms = {"X:1": "gene expression", "X:2": "cell cycle"}
    assert found(terms, "expressed in a cycle", preset="GO_BP", namespace=None) == [("expressed", "X:1")]


def test_an_excluded_string_has_no_variants():
    assert found({"X:1": ["nucleus", "karyon"]}, "nuclear nuclei", exclude=["nucleus"]) == []


def test_a_preset_name_may_have_a_number_and_any_case():
    for name, full in ("general", "general-2"), ("PRO", "pr-1"), ("GO_MF", "go-mf-1"):
        assert presets.resolve(AnnotatorSettings, name, {}) == presets.resolve(AnnotatorSettings, full, {})


def test_high_precision_goes_on_top_of_the_recognised_preset():
    terms = {"HP:1": "retinal cyst", "HP:2": "rod cell"}
    text = "a cyst of the retina; rod and cone cells; retinal cysts"
    assert len(found(terms, text)) == 3
    assert found(terms, text, preset="high-precision") == [("retinal cysts", "HP:1")]
    assert Annotator(terms, preset="high-precision").assertions


def test_a_term_of_another_taxon_keeps_its_tag():
    assert found("cone cell (sensu Endopterygota)", "cone cells") == []


@pytest.mark.parametrize(
    ("entries", "text", "expected"),
    [
        (
            ["type I collagen", "type II collagen"],
            "type I and II collagen",
            ["type I ... collagen", "type ... II collagen"],
        ),
        (["vitamin A", "vitamin D"], "vitamins A and D", ["vitamins A", "vitamins ... D"]),
        (["CD4+ T cell"], "CD4+ and CD8+ T cells", ["CD4 ... T cells"]),
        (["CD4- T cell"], "CD4- and CD8-positive T cells", []),
        (["rod cell"], "rod and/or cone cells", ["rod ... cells"]),
        (
            ["cell growth", "cell migration"],
            "cell growth, migration and death",
            ["cell growth", "cell ... migration"],
        ),
        (["blood cell", "cell"], "We took blood and counted cells", ["cells"]),
        (["blood cell"], "We drew blood, and immune cells were sorted", []),
    ],
)
def test_forms_of_coordination(entries, text, expected):
    assert [text for text, _ in found({f"X:{n}": entry for n, entry in enumerate(entries)}, text)] == expected


@pytest.mark.parametrize(
    ("names", "text", "expected"),
    [
        (["cyclic AMP", "cAMP"], "cyclic adenosine monophosphate (cAMP); cAMP", ["cAMP", "cAMP"]),
        (["dimethyl sulfoxide", "DMSO"], "dimethylsulfoxide (DMSO)", ["DMSO"]),
        (["neuron"], "Neurons (NeuN) lose NeuN", ["Neurons"]),
    ],
)
def test_a_long_form_in_other_words_confirms_and_a_marker_defines_nothing(names, text, expected):
    assert [text for text, _ in found({"X:1": names}, text)] == expected
