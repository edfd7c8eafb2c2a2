"""Words in another sense, and the edges of a term."""

import json
from functools import cache

import pytest

from benchmarks.corpora import CORPORA
from conceptmatch import Annotator


def texts(terms, text, **parameters):
    terms = {f"X:{n}": term for n, term in enumerate([terms] if isinstance(terms, str) else terms)}
    return [a.text for a in Annotator(terms, **parameters).annotate(text)]


@pytest.mark.parametrize(
    ("terms", "text", "expected"),
    [
        (
            "5'-nucleotidase",
            "5-nucleotidase, 5′-nucleotidase, 5’-nucleotidase",
            ["5′-nucleotidase", "5’-nucleotidase"],
        ),
        ("2'-deoxyuridine", "2''-deoxyuridine", []),
        ("type 2", "the so-called 'type 2' form", ["type 2"]),
        ("TUB", "alpha-TUB, γ‐TUB, but anti-TUB", ["TUB"]),
        (["Hers disease", "doe"], "Does her disease differ from Hers disease?", ["Hers disease"]),
        ("SMAD3", "TGF-β-SMAD3 signalling", ["SMAD3"]),
        ("NIH", "ftp://NIH/x, me@NIH.gov, NIH@example.org, www.NIH.gov; the NIH/FDA", ["NIH"]),
        ("B cell", "RAW264-B cells and anti-B cell serum", ["B cell"]),
        ("osteoporosis", "osteo-\r\nporosis and osteopor- \nosis", ["osteo-\r\nporosis", "osteopor- \nosis"]),
        ("cell", "the cell-\nular matrix, cell-\nfree", ["cell-\nular", "cell"]),
        ("cap", "a cap-\ntain", []),
        ("CDK4", "Cyclin-dependent kinase 4 (CDK4). CDK4 rose.", ["CDK4", "CDK4"]),
        ("P-2", "at P = 2, or P<2", []),
        ("Down syndrome", "a syndrome of Down (DS). DS is common", ["syndrome of Down", "DS", "DS"]),
        (["iron", "radium", "electron"], "an ironic, radial, electronic remark", []),
        (["aging", "learning", "reproduction"], "We learned that aged men reproduce", []),
        (["phosphorylation", "secretion"], "phosphorylated and secreted", ["phosphorylated", "secreted"]),
        (["genome", "kinesis"], "genomics, kinetics, a genomic test", ["genomic"]),
        (
            ["catalytic activity", "PDF activity", "kinase activity"],
            "a catalytic kinase in a PDF",
            ["kinase"],
        ),
        (["cell plate", "cell activation"], "cells plated, active cells", []),
        ([["gout, tophaceous", "FORMERLY"]], "formerly known", []),
    ],
)
def test_a_kind_of_nonsense(terms, text, expected):
    assert texts(terms, text) == expected


def test_a_note_may_put_a_side_or_a_degree_inside_a_term():
    terms, text = (
        ["swelling of the foot", "left heart failure"],
        "swelling of the right foot; failure of the right heart",
    )
    assert texts(terms, text, preset="hpo") == ["swelling of the right foot"]
    assert texts(terms, text) == []


def test_only_a_state_may_change_places_with_its_adjective():
    terms = ["pelvic kidney", "hypoplastic kidney", "2-3 toe syndactyly"]
    text = "renal pelvis, renal hypoplasia, 2-3 syndactyly of the toes"
    assert texts(terms, text, preset="hpo") == ["renal hypoplasia", "2-3 syndactyly of the toes"]


def test_two_surnames_stand_for_their_syndrome():
    assert texts(["von Hippel-Lindau disease", "Hippel-Lindau disease"], "von Hippel-Lindau") == [
        "von Hippel-Lindau"
    ]
    assert texts(["Prader-Willi syndrome", "Long-Term Disease"], "Prader-Willi, long-term") == [
        "Prader-Willi"
    ]


def test_an_ambiguous_word_needs_another_name_of_its_concept():
    terms = [["lead", "plumbum"], "iron"]
    assert texts(terms, "Iron may lead to it", ambiguous=["lead"]) == ["Iron"]
    assert texts(terms, "Lead, or plumbum", ambiguous=["lead"]) == ["Lead", "plumbum"]


def test_a_word_that_differs_as_real_words_do_is_no_typing_error():
    assert texts(["poliosis", "exostoses"], "peliosis, exostosed, polioses, polisis", typos=1) == [
        "polioses",
        "polisis",
    ]


def cases(shared, name):
    return map(json.loads, (shared / f"cases/{name}.jsonl").read_text(encoding="utf-8").splitlines())


def test_the_reported_boundaries(shared):
    for case in cases(shared, "boundaries"):
        annotations = Annotator(case["terms"], **case["params"]).annotate(case["text"])
        assert [[a.start, a.end, a.id] for a in annotations] == case["expect"], case["text"]


def test_the_reported_senses(shared):
    files = {"CHEBI": "CHEBI-2013", "GO": "GO-2013", "HPO": "HP-2025-01-16"}

    @cache
    def annotator(name):
        corpus = CORPORA["ncbi-disease" if name == "MEDIC" else "craft-2012"]
        return Annotator(
            shared / f"stand-ins/{files[name]}.obo.gz" if name in files else corpus.ontology_path(name)
        )

    for case in cases(shared, "senses"):
        found = {a.id for a in annotator(case["vocabulary"]).annotate(case["text"])}
        assert found >= case["present"].keys(), case["text"]
        assert not (found if case["absent"] == "all" else found & case["absent"].keys()), case["text"]
